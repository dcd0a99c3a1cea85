//! Inverse kinematics, by the Levenberg-Marquardt method within the joints' limits.

use std::array::from_fn;
use std::f64::consts::{PI, TAU};

use fourfold_core::{Error, ErrorCode, Result, Transform, require};
use fourfold_multibody::log;
use glam::{Quat, Vec3};

use crate::{Configuration, JointValues, RobotJoint, RobotJointKind};

/// The error that a solution may have, in radians and as a share of the chain's length.
const TOLERANCE: f64 = 1e-5;
const ITERATIONS: usize = 100;
/// If the present positions lead to no solution, up to so many others are tried, until so many solutions are found.
const RESTARTS: usize = 128;
const SOLUTIONS: usize = 12;
/// The most that a joint moves in one iteration. A longer step could land on another branch.
const STEP_LIMIT: f64 = 0.4;

/// Where a link should be. It is made from a `Transform`, or from a `Vec3` if it may be turned any way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct IkTarget {
    position: Vec3,
    rotation: Option<Quat>,
}

impl From<Vec3> for IkTarget {
    fn from(position: Vec3) -> Self {
        Self { position, rotation: None }
    }
}

impl From<Transform> for IkTarget {
    fn from(transform: Transform) -> Self {
        Self { position: transform.position, rotation: Some(transform.rotation) }
    }
}

/// A position error over the chain's length, and a rotation error.
type Miss = [f64; 6];

fn square(vector: &[f64]) -> f64 {
    vector.iter().map(|part| part * part).sum()
}

/// Solves a symmetric, positive definite system.
fn solve(mut matrix: [[f64; 6]; 6], mut right: [f64; 6]) -> [f64; 6] {
    for pivot in 0..6 {
        for row in (0..6).filter(|&row| row != pivot) {
            let factor = matrix[row][pivot] / matrix[pivot][pivot];
            matrix[row] = from_fn(|column| matrix[row][column] - factor * matrix[pivot][column]);
            right[row] -= factor * right[pivot];
        }
    }
    from_fn(|row| right[row] / matrix[row][row])
}

/// One link that is to reach one target.
struct Problem<'a, 'b> {
    start: &'b Configuration<'a>,
    link: usize,
    target: IkTarget,
    /// The joints that move the link and mimic no other, by their links.
    unknowns: Vec<(usize, &'a RobotJoint)>,
    /// The length of the chain, which makes distances comparable with angles.
    length: f64,
}

impl<'a, 'b> Problem<'a, 'b> {
    fn new(start: &'b Configuration<'a>, link: &str, target: IkTarget) -> Result<Self> {
        let is_turned_soundly = target.rotation.is_none_or(|it| it.length_squared().is_normal());
        require!(
            target.position.length_squared().is_finite() && is_turned_soundly,
            "the target is too far or not finite"
        );
        let (tree, link) = (start.tree, start.tree.link_index(link)?);
        let leaders: Vec<_> = tree.moving(link).map(|(index, it)| it.mimic.map_or(index, |it| it.leader)).collect();
        let unknowns = tree.movable().filter(|(index, _)| leaders.contains(index)).collect();
        let (mut length, mut last) = (0.0, start.poses[link].position);
        for (index, _) in tree.moving(link) {
            length += std::mem::replace(&mut last, start.poses[index].position).distance(start.poses[index].position);
        }
        Ok(Self { start, link, target, unknowns, length: if length > 1e-6 { length } else { 1.0 } })
    }

    /// How far a joint moves for a unit of its unknown.
    fn unit(&self, joint: &RobotJoint) -> f64 {
        if joint.kind == RobotJointKind::Prismatic { self.length } else { 1.0 }
    }

    /// The robot with each unknown at a position, or at the limit that is nearest to it.
    fn posed(&self, position: impl Fn(usize, usize, &RobotJoint) -> f64) -> Configuration<'a> {
        let mut all = self.start.positions.clone();
        let values =
            self.unknowns.iter().enumerate().map(|(rank, &(link, it))| (link, it, it.clamp(position(rank, link, it))));
        self.start.tree.assign(&mut all, &Vec::from_iter(values), true);
        self.start.moved(all)
    }

    fn miss(&self, at: &Configuration<'_>) -> Miss {
        let pose = at.poses[self.link];
        let gap = (self.target.position.as_dvec3() - pose.position) / self.length;
        let turn = self.target.rotation.map(|it| log(it.as_dquat().normalize() * pose.rotation.conjugate()));
        let turn = turn.unwrap_or_default();
        [gap.x, gap.y, gap.z, turn.x, turn.y, turn.z]
    }

    /// The target has 32 bits, so one that is far from the origin is known less well.
    fn is_solved(&self, at: &Configuration<'_>) -> bool {
        let rounding = f64::from(self.target.position.length() * f32::EPSILON) / self.length;
        square(&self.miss(at)).sqrt() <= TOLERANCE + rounding
    }

    /// How the miss shrinks for each unknown.
    fn columns(&self, at: &Configuration<'_>) -> Vec<Miss> {
        let angular = if self.target.rotation.is_some() { 1.0 } else { 0.0 };
        let mut columns = vec![[0.0; 6]; self.unknowns.len()];
        for (index, joint) in at.tree.moving(self.link) {
            let (leader, factor) = joint.mimic.map_or((index, 1.0), |it| (it.leader, it.multiplier));
            let rank = self.unknowns.partition_point(|(link, _)| *link < leader);
            let (own, factor) = (at.column(index, joint, self.link), factor * self.unit(self.unknowns[rank].1));
            let weight = |row: usize| if row < 3 { self.length.recip() } else { angular };
            columns[rank] = from_fn(|row| columns[rank][row] + own[row] * factor * weight(row));
        }
        columns
    }

    /// The damped least-squares step. A joint that it would push past the limit that it is at takes no part.
    fn step(&self, at: &Configuration<'_>, miss: Miss, damping: f64) -> Vec<f64> {
        let mut columns = self.columns(at);
        loop {
            let entry = |row: usize, column: usize| {
                columns.iter().map(|it| it[row] * it[column]).sum::<f64>() + if row == column { damping } else { 0.0 }
            };
            let weights = solve(from_fn(|row| from_fn(|column| entry(row, column))), miss);
            let step: Vec<f64> = columns.iter().map(|it| (0..6).map(|row| it[row] * weights[row]).sum()).collect();
            let is_stopped = |(&(link, joint), &change): (&(usize, &RobotJoint), &f64)| {
                let now = at.positions[link];
                joint.limits.is_some_and(|[low, high]| (change < 0.0 && now <= low) || (change > 0.0 && now >= high))
            };
            match self.unknowns.iter().zip(&step).position(is_stopped) {
                Some(rank) => columns[rank] = [0.0; 6],
                None => return step,
            }
        }
    }

    fn descend(&self, mut at: Configuration<'a>) -> Configuration<'a> {
        let (mut miss, mut damping) = (self.miss(&at), 1e-2);
        for _ in 0..ITERATIONS {
            let step = self.step(&at, miss, damping);
            let share = STEP_LIMIT / step.iter().fold(STEP_LIMIT, |most, it| most.max(it.abs()));
            let next = self.posed(|rank, link, joint| at.positions[link] + step[rank] * share * self.unit(joint));
            let (before, next_miss) = (square(&miss), self.miss(&next));
            if square(&next_miss) < before {
                (at, miss, damping) = (next, next_miss, (damping / 4.0).max(1e-12));
                if square(&miss) < 1e-18 || square(&miss) > before * (1.0 - 1e-7) {
                    break;
                }
            } else if damping > 1e4 {
                break;
            } else {
                damping *= 8.0;
            }
        }
        at
    }

    fn descend_from_start(&self) -> Configuration<'a> {
        self.descend(self.posed(|_, link, _| self.start.positions[link]))
    }

    /// One of a fixed series of positions that are spread over the joints' ranges.
    fn restart(&self, number: usize) -> Configuration<'a> {
        self.posed(|rank, link, joint| {
            let share = ((number + 1) as f64 * (rank as f64 * 4.0 + 2.0).sqrt()).fract();
            let (now, span) = (joint.clamp(self.start.positions[link]), PI * self.unit(joint));
            let [low, high] =
                joint.limits.filter(|[low, high]| high - low < 2.0 * span).unwrap_or([now - span, now + span]);
            low + (high - low) * share
        })
    }

    /// The same pose, with each hinge as few whole turns from where it began as its limits allow.
    fn unwound(&self, at: &Configuration<'a>) -> Configuration<'a> {
        let unwound = self.posed(|_, link, joint| {
            let position = at.positions[link];
            let turns = ((self.start.positions[link] - position) / TAU).round();
            let bounds =
                joint.limits.map(|[low, high]| (((low - position) / TAU).ceil(), ((high - position) / TAU).floor()));
            let turns = bounds.map_or(turns, |(least, most)| turns.max(least).min(most));
            if joint.kind == RobotJointKind::Revolute { position + turns * TAU } else { position }
        });
        // A joint that mimics one of them may not have made whole turns.
        if self.is_solved(&unwound) { unwound } else { at.clone() }
    }

    fn travel(&self, at: &Configuration<'_>) -> f64 {
        let moves =
            self.unknowns.iter().map(|&(link, it)| (at.positions[link] - self.start.positions[link]) / self.unit(it));
        square(&Vec::from_iter(moves))
    }

    fn values(&self, at: &Configuration<'_>) -> JointValues {
        self.unknowns.iter().map(|&(link, joint)| (joint.name.clone(), at.positions[link])).collect()
    }
}

impl Configuration<'_> {
    /// Positions within their limits that put a link at a target, for the joints that move it. It looks first near the present
    /// ones, and then everywhere. It does not look for collisions.
    ///
    /// # Errors
    ///
    /// It finds none. The message says how near it came.
    pub fn inverse_kinematics(&self, link: &str, target: impl Into<IkTarget>) -> Result<JointValues> {
        let problem = Problem::new(self, link, target.into())?;
        let mut nearest = problem.descend_from_start();
        if problem.is_solved(&nearest) {
            return Ok(problem.values(&nearest));
        }
        let mut solutions = Vec::new();
        for number in 0..RESTARTS {
            let found = problem.descend(problem.restart(number));
            if problem.is_solved(&found) {
                solutions.push(problem.unwound(&found));
            } else if square(&problem.miss(&found)) < square(&problem.miss(&nearest)) {
                nearest = found;
            }
            if solutions.len() == SOLUTIONS {
                break;
            }
        }
        let best = solutions.iter().min_by(|a, b| problem.travel(a).total_cmp(&problem.travel(b)));
        best.map(|best| problem.values(best)).ok_or_else(|| {
            let miss = problem.miss(&nearest);
            let (distance, angle) = (square(&miss[..3]).sqrt() * problem.length, square(&miss[3..]).sqrt());
            let turn = if angle == 0.0 { String::new() } else { format!(" and {angle:.5} rad") };
            let message = format!("the link {link:?} cannot reach the target. It comes within {distance:.5} m{turn}");
            Error::new(ErrorCode::InvalidValue, message)
        })
    }

    /// The positions that take a link as near to a target as it can come from the present ones, whether or not it gets there.
    /// They change smoothly with the target, which suits one that is dragged.
    pub fn closest_reach(&self, link: &str, target: impl Into<IkTarget>) -> Result<JointValues> {
        let problem = Problem::new(self, link, target.into())?;
        Ok(problem.values(&problem.descend_from_start()))
    }
}
