//! Finding a way around obstacles.

use fourfold_core::{Result, require};
use glam::{IVec2, Vec2, Vec3};
use pathfinding::directed::astar::astar;
use serde::{Deserialize, Serialize};

/// Something that finds routes, such as a [`GridPlanner`] or the application's own navigation mesh. For a run to
/// replay, the same question must get the same answer.
pub trait PathPlanner {
    /// The corners of a route, with `from` first and `to` last, or `None` if there is no way.
    fn plan(&self, from: Vec3, to: Vec3) -> Result<Option<Vec<Vec3>>>;
}

const CELL_LIMIT: f32 = 16_777_216.0;
const STRAIGHT: u64 = 1000;
const DIAGONAL: u64 = 1414;

/// Plans by A* over square cells that are open or blocked, then cuts each corner that a straight line can.
///
/// A route keeps out of blocked cells and no further, so block a margin as wide as whatever is to follow it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GridPlanner {
    corner: Vec3,
    /// The axis of the rows. Columns are along X.
    across: Vec3,
    side: f32,
    size: IVec2,
    blocked: Vec<bool>,
}

impl GridPlanner {
    /// Open cells of this side between two corners of a rectangle that lies in an XZ plane or an XY one.
    ///
    /// # Errors
    ///
    /// The rectangle is in neither plane or has no area, or there would be over 4,096 by 4,096 cells in all.
    pub fn new(low: Vec3, high: Vec3, side: f32) -> Result<Self> {
        require!(side > 0.0 && side.is_finite(), "the side of a cell must be positive, not {side}");
        require!(low.y == high.y || low.z == high.z, "the grid from {low} to {high} is in no XZ or XY plane");
        let across = if low.y == high.y { Vec3::Z } else { Vec3::Y };
        let size = (Vec2::new(high.x - low.x, (high - low).dot(across)) / side).ceil();
        require!(size.cmpge(Vec2::ONE).all(), "the grid from {low} to {high} is empty or not finite");
        require!(size.x * size.y <= CELL_LIMIT, "{} by {} cells is over the limit of {CELL_LIMIT}", size.x, size.y);
        let blocked = vec![false; size.x as usize * size.y as usize];
        Ok(Self { corner: low, across, side, size: size.as_ivec2(), blocked })
    }

    /// Blocks each cell for whose middle `blocked` is true, and opens the others.
    pub fn survey(&mut self, mut blocked: impl FnMut(Vec3) -> bool) {
        for index in 0..self.blocked.len() as i32 {
            self.blocked[index as usize] = blocked(self.middle(IVec2::new(index % self.size.x, index / self.size.x)));
        }
    }

    /// Blocks or opens the cell that holds a point.
    pub fn set_blocked(&mut self, point: Vec3, blocked: bool) -> Result<()> {
        let cell = self.cell(point)?;
        self.blocked[(cell.y * self.size.x + cell.x) as usize] = blocked;
        Ok(())
    }

    /// Whether a point is in a blocked cell, or off the grid.
    pub fn is_blocked(&self, point: Vec3) -> bool {
        !self.cell(point).is_ok_and(|cell| self.is_open(cell))
    }

    fn flat(&self, point: Vec3) -> Vec2 {
        Vec2::new(point.x - self.corner.x, (point - self.corner).dot(self.across)) / self.side
    }

    fn cell(&self, point: Vec3) -> Result<IVec2> {
        let at = self.flat(point);
        require!(at.cmpge(Vec2::ZERO).all() && at.cmple(self.size.as_vec2()).all(), "{point} is off the grid");
        Ok(at.as_ivec2().min(self.size - 1))
    }

    fn middle(&self, cell: IVec2) -> Vec3 {
        let at = (cell.as_vec2() + 0.5) * self.side;
        self.corner + Vec3::X * at.x + self.across * at.y
    }

    fn is_open(&self, cell: IVec2) -> bool {
        cell.min_element() >= 0
            && cell.cmplt(self.size).all()
            && !self.blocked[(cell.y * self.size.x + cell.x) as usize]
    }

    /// Whether every cell that a line touches is open, column by column.
    fn sees(&self, from: Vec3, to: Vec3) -> bool {
        const TOUCH: f32 = 1e-3;
        let (from, to) = (self.flat(from), self.flat(to));
        let (left, right) = if from.x <= to.x { (from, to) } else { (to, from) };
        let span = |low: f32, high: f32, count: i32| (low - TOUCH) as i32..=((high + TOUCH) as i32).min(count - 1);
        span(left.x, right.x, self.size.x).all(|column| {
            let height = |x: f32, upright: f32| {
                let share = (x - left.x) / (right.x - left.x);
                left.y + (right.y - left.y) * if right.x - left.x > TOUCH { share.clamp(0.0, 1.0) } else { upright }
            };
            let (enters, leaves) = (height(column as f32, 0.0), height(column as f32 + 1.0, 1.0));
            span(enters.min(leaves), enters.max(leaves), self.size.y).all(|row| self.is_open(IVec2::new(column, row)))
        })
    }
}

impl PathPlanner for GridPlanner {
    /// A start in a blocked cell may step out of it. A point off the grid is an error.
    fn plan(&self, from: Vec3, to: Vec3) -> Result<Option<Vec<Vec3>>> {
        let (start, goal) = (self.cell(from)?, self.cell(to)?);
        let moves = |&cell: &IVec2| {
            let steps = (0..9).map(|n| IVec2::new(n % 3, n / 3) - 1).filter(|&step| step != IVec2::ZERO);
            let is_clear = move |step: &IVec2| {
                let beside = [step.with_x(0), step.with_y(0)];
                self.is_open(cell + step) && beside.iter().all(|&side| side == IVec2::ZERO || self.is_open(cell + side))
            };
            steps
                .filter(is_clear)
                .map(move |step| (cell + step, if step.x * step.y == 0 { STRAIGHT } else { DIAGONAL }))
        };
        let least = |cell: &IVec2| {
            let gap = (goal - cell).abs();
            gap.max_element() as u64 * STRAIGHT + gap.min_element() as u64 * (DIAGONAL - STRAIGHT)
        };
        let found = self.is_open(goal).then(|| astar(&start, moves, least, |&cell| cell == goal)).flatten();
        let Some((cells, _)) = found else { return Ok(None) };
        let mut route = vec![from];
        let mut points = cells.into_iter().map(|cell| self.middle(cell)).chain([to]).peekable();
        while let Some(point) = points.next() {
            if !points.peek().is_some_and(|&next| self.sees(route[route.len() - 1], next)) {
                route.push(point);
            }
        }
        Ok(Some(route))
    }
}
