//! Erosion by running water, which cuts branching valleys into slopes.

use fourfold::glam::IVec2;

use super::Grid;

const ROUNDS: usize = 6;
const NEIGHBOURS: [(i32, i32); 8] = [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)];

/// Lowers each sample by its slope times the root of the area that drains through it, which is the stream power law. Returns how
/// many cells drain through each.
pub(super) fn erode(heights: &mut Grid) -> Grid {
    let (mut flow, row) = (heights.clone(), heights.samples.x as i32);
    let inner = (1..heights.samples.y as i32 - 1).flat_map(|z| (1..row - 1).map(move |x| IVec2::new(x, z)));
    let mut order: Vec<(u32, u32)> =
        inner.map(|at| (0, heights.index(at) as u32)).filter(|it| heights.values[it.1 as usize] > 0.0).collect();
    for _ in 0..ROUNDS {
        // The bits of positive numbers sort as the numbers do.
        order.iter_mut().for_each(|(key, index)| *key = !heights.values[*index as usize].max(0.0).to_bits());
        order.sort_unstable();
        flow.values.fill(1.0);
        let mut cuts = heights.map(|_, _| 0.0);
        for &(_, index) in &order {
            let (here, water) = (heights.values[index as usize], flow.values[index as usize]);
            let drops = NEIGHBOURS.map(|(x, z)| {
                let other = (index as i32 + z * row + x) as usize;
                (other, (here - heights.values[other]).max(0.0) * if x * z == 0 { 1.0 } else { 0.7 })
            });
            let weight = |drop: f32| (drop * drop) * (drop * drop);
            let (total, steepest) =
                drops.iter().fold((0.0, 0.0_f32), |(sum, most), it| (sum + weight(it.1), most.max(it.1)));
            if total > 0.0 {
                drops.iter().for_each(|&(other, drop)| flow.values[other] += water * weight(drop) / total);
                cuts.values[index as usize] = (steepest * (0.16 * (water.sqrt() - 1.0)).min(0.85)).min(here * 0.1);
            }
        }
        let wide = cuts.blurred(1);
        for ((height, cut), wide) in heights.values.iter_mut().zip(cuts.values).zip(wide.values) {
            *height -= 0.3 * cut + 0.7 * wide;
        }
    }
    flow
}
