//! Finding the points near a point.

use glam::{IVec3, Vec3};

/// Points in a hashed grid of cubes. Rebuilding reuses its memory, and the order of a search depends only on the
/// points.
#[derive(Debug, Default)]
pub struct Neighbours {
    side: f32,
    /// Where each bucket begins in `entries`, and where the last ends.
    starts: Vec<u32>,
    entries: Vec<(Vec3, IVec3, u32)>,
}

impl Neighbours {
    fn cell(&self, point: Vec3) -> IVec3 {
        (point / self.side).floor().clamp(Vec3::splat(-1e9), Vec3::splat(1e9)).as_ivec3()
    }

    fn bucket(&self, cell: IVec3) -> usize {
        let mixed = cell.wrapping_mul(IVec3::new(73_856_093, 19_349_663, 83_492_791));
        (mixed.x ^ mixed.y ^ mixed.z) as u32 as usize & (self.starts.len() - 2)
    }

    /// Takes these points, for searches that reach as far as `radius`.
    pub fn rebuild(&mut self, points: impl ExactSizeIterator<Item = Vec3> + Clone, radius: f32) {
        self.side = radius;
        self.starts.clear();
        self.starts.resize((points.len() * 2).next_power_of_two() + 1, 0);
        self.entries.resize(points.len(), Default::default());
        for point in points.clone() {
            let bucket = self.bucket(self.cell(point));
            self.starts[bucket] += 1;
        }
        (1..self.starts.len()).for_each(|bucket| self.starts[bucket] += self.starts[bucket - 1]);
        for (index, point) in (0..).zip(points) {
            let cell = self.cell(point);
            let bucket = self.bucket(cell);
            self.starts[bucket] -= 1;
            self.entries[self.starts[bucket] as usize] = (point, cell, index);
        }
    }

    /// Visits the index of each point within `radius`, and the way to it.
    #[inline]
    pub fn around(&self, center: Vec3, radius: f32, mut visit: impl FnMut(usize, Vec3)) {
        let middle = self.cell(center);
        for cell in (0..27).map(|n| middle + IVec3::new(n % 3, n / 3 % 3, n / 9) - 1) {
            let bucket = self.bucket(cell);
            for &(point, own, index) in &self.entries[self.starts[bucket] as usize..self.starts[bucket + 1] as usize] {
                if (point - center).length_squared() <= radius * radius && own == cell {
                    visit(index as usize, point - center);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_finds_what_trying_every_point_finds() {
        let scatter = |n: i32| (IVec3::new(n * 37 % 101, n * 53 % 89, n * 71 % 97) - 48).as_vec3() * 0.21;
        let (points, mut index) = ((0..500).map(scatter).collect::<Vec<_>>(), Neighbours::default());
        index.rebuild(points.iter().copied(), 3.0);
        for &center in &points {
            let mut found = Vec::new();
            index.around(center, 2.5, |other, _| found.push(other));
            found.sort_unstable();
            let near = |other: &usize| points[*other].distance_squared(center) <= 6.25;
            assert_eq!(found, (0..500).filter(near).collect::<Vec<_>>());
        }
    }
}
