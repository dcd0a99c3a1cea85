//! Strips that hold an outline more tightly than its box does, so that a long or hollow stroke does not cost its whole box.
//!
//! The box is a grid of 64 by 64 cells, cut into slabs of four rows. At each edge between slabs, a hull has four counts of cells:
//! where it begins, the two sides of a hole, and where it ends. Those of the hole are zero where there is none, and the
//! other two count from 64 cells before the box. A slab is the two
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
        let pieces = (((control - start).abs() + (end - control).abs()).min_element()).ceil().max(1.0);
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

/// For each edge, a count of cells such that no row has a bit before the straight lines between them.
fn side_before(rows: [u64; CELLS]) -> [i32; SLABS + 1] {
    let least = |from: usize, end: usize| {
        let bits = rows[from.saturating_sub(1)..(end + 1).min(CELLS)].iter().fold(0, |all, row| all | row);
        (bits != 0).then(|| bits.trailing_zeros() as i32)
    };
    let around = |edge: usize, reach: usize| least((4 * edge).saturating_sub(reach), 4 * edge + reach);
    let upright: [i32; SLABS + 1] = std::array::from_fn(|edge| around(edge, 4).unwrap_or(CELLS as i32 / 2));
    // Lines through what is nearest to each edge, which are then moved out until they are clear.
    let near: [i32; SLABS + 1] = std::array::from_fn(|edge| around(edge, 1).unwrap_or(upright[edge]));
    let overlap = |slab: usize| {
        let line = |quarters: usize| near[slab] + ((near[slab + 1] - near[slab]) * quarters as i32 + 3).div_euclid(4);
        let each =
            (0..4).filter_map(|row| Some(line(row).max(line(row + 1)) - least(4 * slab + row, 4 * slab + row + 1)?));
        each.fold(0, i32::max)
    };
    let slanted =
        std::array::from_fn(|edge| near[edge] - overlap(edge.saturating_sub(1)).max(overlap(edge.min(SLABS - 1))));
    std::cmp::max_by_key(upright, slanted, |side| side.iter().sum::<i32>())
}

/// `is_empty` takes a point in cells.
fn edges_of(rows: &[u64; CELLS], is_empty: impl Fn(Vec2) -> bool) -> [[u8; 4]; SLABS + 1] {
    let mut holes = [None::<[u8; 2]>; SLABS];
    for index in 0..SLABS {
        let bits = rows[(4 * index).saturating_sub(1)..(4 * index + 5).min(CELLS)].iter().fold(0, |all, row| all | row);
        let hole = widest_hole(bits, |x| is_empty(Vec2::new(x, 4.0 * index as f32 + 2.0)));
        let before = holes[index.saturating_sub(1)];
        // Neighbours share an edge, which must be in the holes of both.
        holes[index] = hole.filter(|own| before.is_none_or(|it| it[0] <= own[1] && own[0] <= it[1]));
    }
    let [starts, ends] = [*rows, rows.map(u64::reverse_bits)].map(side_before);
    std::array::from_fn(|edge| {
        let hole = match (holes[edge.saturating_sub(1)], holes[edge.min(SLABS - 1)]) {
            (Some(a), Some(b)) => Some([a[0].max(b[0]), a[1].min(b[1])]),
            (Some([start, end]), None) | (None, Some([start, end])) => Some([start.midpoint(end); 2]),
            (None, None) => None,
        };
        let (start, end) = (starts[edge], CELLS as i32 - ends[edge]);
        let [start, end] =
            hole.map_or([start.min(end), end], |[left, right]| [start.min(left.into()), end.max(right.into())]);
        let ([left, right], [start, end]) =
            (hole.unwrap_or_default(), [start, end].map(|cell| (cell + CELLS as i32) as u8));
        [start, left, right, end]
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

#[cfg(test)]
mod tests {
    use super::*;

    fn polygon(corners: &[Vec2]) -> Vec<Curve> {
        corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&a, &b)| [a, a.midpoint(b), b]).collect()
    }

    #[test]
    fn a_hull_holds_every_point_within_a_row_of_its_outline_and_little_else_of_a_diagonal() {
        let (bounds, mut seed) = (Rect { min: Vec2::ZERO, max: Vec2::splat(64.0) }, 1_u32);
        let mut random = || {
            seed = seed.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
            (seed >> 8) as f32 / (1 << 18) as f32
        };
        for _ in 0..2000 {
            let there: [Vec2; 3] = std::array::from_fn(|_| Vec2::new(random(), random()));
            let curves = polygon(&[there[0], there[1], there[2], there[1]]);
            let Some(hull) = Hull::of(&curves, bounds, |_| true) else { continue };
            for (&[start, _, end], step) in curves.iter().flat_map(|curve| (0..=150).map(move |step| (curve, step))) {
                let point = start.lerp(end, step as f32 / 150.0);
                let Vec2 { x, y } = if hull.is_transposed { point.yx() } else { point };
                let along = (y + (step % 3 - 1) as f32 * 0.99).clamp(0.0, 63.99) / 4.0;
                let [below, above] =
                    [0, 1].map(|next| glam::Vec4::from(hull.edges[along as usize + next].map(f32::from)));
                let [first, left, right, last] = below.lerp(above, along.fract()).to_array();
                assert!(
                    (first - 64.001..=last - 63.999).contains(&x) && !(left + 1e-3..right - 1e-3).contains(&x),
                    "{there:?}"
                );
            }
        }
        let diagonal = Hull::of(&polygon(&[Vec2::ZERO, Vec2::splat(64.0)]), bounds, |_| true).unwrap();
        assert!(diagonal.covered() < 0.12, "{}", diagonal.covered());
    }
}
