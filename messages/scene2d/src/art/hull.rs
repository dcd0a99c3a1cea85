//! Strips that hold an outline more tightly than its box does, so that a long or hollow stroke does not cost its whole box.
//!
//! The box is a grid of 64 by 64 cells, cut into slabs of four rows. At each edge between slabs, a hull has four counts of cells:
//! where it begins, the two sides of a hole, and where it ends. Those of the hole are zero where there is none. A slab is the two
//! trapezoids between its edges, and holds all that is in it or within a row of it.

use fourfold_core::Rect;
use glam::{Vec2, Vec2Swizzles};

use super::outline::Curve;

pub(super) const SLABS: usize = 16;
const CELLS: usize = 64;
/// A hull that covers more of the box than this saves less than its triangles cost.
const MOST_COVERED: f32 = 0.7;

pub(super) struct Hull {
    /// Whether its slabs are columns.
    pub(super) is_transposed: bool,
    pub(super) edges: [[u8; 4]; SLABS + 1],
}

/// The cells that curves pass through, as a bit for each in rows, and again in columns.
fn touched(curves: &[Curve], bounds: Rect) -> [[u64; CELLS]; 2] {
    let mut grids = [[0; CELLS]; 2];
    for curve in curves {
        let [start, control, end] = curve.map(|point| (point - bounds.min) / bounds.size() * CELLS as f32);
        let blossom = |s: f32, t: f32| start.lerp(control, s).lerp(control.lerp(end, s), t);
        let pieces = (((control - start).abs() + (end - control).abs()).min_element() / 2.0).ceil().max(1.0);
        for piece in 0..pieces as usize {
            let (s, t) = (piece as f32 / pieces, (piece + 1) as f32 / pieces);
            let [a, b, c] = [blossom(s, s), blossom(s, t), blossom(t, t)];
            let [low, high] =
                [a.min(b).min(c), a.max(b).max(c)].map(|it| it.to_array().map(|at| (at as usize).min(CELLS - 1)));
            for (across, grid) in grids.iter_mut().enumerate() {
                let bits = (u64::MAX << low[across]) & (u64::MAX >> (CELLS - 1 - high[across]));
                grid[low[1 - across]..=high[1 - across]].iter_mut().for_each(|row| *row |= bits);
            }
        }
    }
    grids
}

/// The start and the end of the longest run of clear bits that is between set ones and `is_empty`.
fn widest_hole(bits: u64, is_empty: impl Fn(f32) -> bool) -> Option<[u8; 2]> {
    let mut starts = !bits & bits << 1;
    let runs = std::iter::from_fn(|| {
        let start = starts.trailing_zeros();
        starts &= starts.wrapping_sub(1);
        bits.checked_shr(start).filter(|&rest| rest != 0).map(|rest| [start, start + rest.trailing_zeros()])
    });
    let holes = runs.filter(|[start, end]| end - start >= 8 && is_empty((start + end) as f32 / 2.0));
    holes.max_by_key(|[start, end]| end - start).map(|hole| hole.map(|cell| cell as u8))
}

/// `is_empty` takes a point in cells.
fn edges_of(rows: &[u64; CELLS], is_empty: impl Fn(Vec2) -> bool) -> [[u8; 4]; SLABS + 1] {
    let mut slabs = [(0, None::<[u8; 2]>); SLABS];
    for index in 0..SLABS {
        let bits = rows[(4 * index).saturating_sub(1)..(4 * index + 5).min(CELLS)].iter().fold(0, |all, row| all | row);
        let hole = widest_hole(bits, |x| is_empty(Vec2::new(x, 4.0 * index as f32 + 2.0)));
        let before = slabs[index.saturating_sub(1)].1;
        // Neighbours share an edge, which must be in the holes of both.
        slabs[index] = (bits, hole.filter(|own| before.is_none_or(|it| it[0] <= own[1] && own[0] <= it[1])));
    }
    std::array::from_fn(|edge| {
        let [(below, first), (above, second)] = [slabs[edge.saturating_sub(1)], slabs[edge.min(SLABS - 1)]];
        let [left, right] = match (first, second) {
            (Some(a), Some(b)) => [a[0].max(b[0]), a[1].min(b[1])],
            (Some([start, end]), None) | (None, Some([start, end])) => [start.midpoint(end); 2],
            (None, None) => [0; 2],
        };
        let bits = below | above;
        [bits.trailing_zeros() as u8 % 64, left, right, 64 - bits.leading_zeros() as u8]
    })
}

impl Hull {
    /// Unless it would save little. The curves include the level ones.
    pub(super) fn of(curves: &[Curve], bounds: Rect, is_empty: impl Fn(Vec2) -> bool) -> Option<Self> {
        let grids = (bounds.size().min_element() > 0.0).then(|| touched(curves, bounds))?;
        let both = [false, true].map(|is_transposed| {
            let point = |cells: Vec2| {
                bounds.min + bounds.size() * if is_transposed { cells.yx() } else { cells } / CELLS as f32
            };
            Self { is_transposed, edges: edges_of(&grids[usize::from(is_transposed)], |cells| is_empty(point(cells))) }
        });
        both.into_iter()
            .min_by(|a, b| a.covered().total_cmp(&b.covered()))
            .filter(|hull| hull.covered() <= MOST_COVERED)
    }

    /// Its share of the box.
    fn covered(&self) -> f32 {
        let widths = self.edges.map(|[start, left, right, end]| f32::from((end - start) - (right - left)));
        widths.windows(2).map(|pair| pair[0].midpoint(pair[1])).sum::<f32>() / (SLABS * CELLS) as f32
    }
}
