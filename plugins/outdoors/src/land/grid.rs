//! Numbers at the corners of square cells, and the ways to read between them.

use fourfold::glam::{IVec2, UVec2, Vec2};

use crate::mix;

/// Rows along +X, which follow each other along +Z.
#[derive(Clone)]
pub(crate) struct Grid {
    /// The place of its first value.
    pub(crate) min: Vec2,
    pub(crate) cell: f32,
    /// How many values a row has, and how many rows there are.
    pub(crate) samples: UVec2,
    pub(crate) values: Vec<f32>,
}

impl Grid {
    /// `value` is given each sample's number and its place.
    pub(crate) fn from_fn(min: Vec2, cell: f32, samples: UVec2, mut value: impl FnMut(IVec2, Vec2) -> f32) -> Self {
        let mut values = Vec::with_capacity(samples.element_product() as usize);
        for z in 0..samples.y as i32 {
            values
                .extend((0..samples.x as i32).map(|x| IVec2::new(x, z)).map(|at| value(at, min + at.as_vec2() * cell)));
        }
        Self { min, cell, samples, values }
    }

    /// Another with the same samples.
    pub(crate) fn map(&self, value: impl FnMut(IVec2, Vec2) -> f32) -> Self {
        Self::from_fn(self.min, self.cell, self.samples, value)
    }

    /// With its cells made larger until no side has more than so many. It may reach a little beyond this one.
    pub(crate) fn coarsened(&self, cells: u32) -> Self {
        let stride = (self.samples.max_element() - 1).div_ceil(cells);
        let samples = (self.samples + stride - 2) / stride + 1;
        Self::from_fn(self.min, self.cell * stride as f32, samples, |at, _| self.get(at * stride as i32))
    }

    pub(crate) fn part(&self, first: UVec2, samples: UVec2) -> Self {
        Self::from_fn(self.min + first.as_vec2() * self.cell, self.cell, samples, |at, _| {
            self.get(at + first.as_ivec2())
        })
    }

    pub(crate) fn size(&self) -> Vec2 {
        (self.samples - 1).as_vec2() * self.cell
    }

    pub(crate) fn contains(&self, place: Vec2) -> bool {
        place.cmpge(self.min).all() && place.cmple(self.min + self.size()).all()
    }

    /// Where a sample is among the values. Beyond the edge it is the nearest one.
    #[inline]
    pub(crate) fn index(&self, at: IVec2) -> usize {
        let at = at.max(IVec2::ZERO).as_uvec2().min(self.samples - 1);
        (at.y * self.samples.x + at.x) as usize
    }

    #[inline]
    pub(crate) fn get(&self, at: IVec2) -> f32 {
        self.values[self.index(at)]
    }

    /// The cell that holds a place, and how far across it that is.
    #[inline]
    fn locate(&self, place: Vec2) -> (IVec2, Vec2) {
        let at = ((place.as_dvec2() - self.min.as_dvec2()) / f64::from(self.cell)).max(Default::default());
        let cell = at.as_uvec2().min(self.samples - 2);
        (cell.as_ivec2(), (at - cell.as_dvec2()).as_vec2().min(Vec2::ONE))
    }

    #[inline]
    fn corners(&self, cell: IVec2) -> [f32; 4] {
        let (first, row) = (self.index(cell), self.samples.x as usize);
        [first, first + 1, first + row, first + row + 1].map(|index| self.values[index])
    }

    /// The height and the slope of its triangles at a place. Cells are cut as a `Shape::HeightField`'s are, and as `land.wgsl` has them.
    pub(crate) fn triangle_at(&self, place: Vec2) -> (f32, Vec2) {
        let (cell, within) = self.locate(place);
        let [first, right, below, last] = self.corners(cell);
        let (corner, rise, way) = match within.element_sum() <= 1.0 {
            true => (first, Vec2::new(right - first, below - first), within),
            false => (last, Vec2::new(last - below, last - right), within - 1.0),
        };
        (corner + rise.dot(way), rise / self.cell)
    }

    #[inline]
    pub(crate) fn bilinear(&self, place: Vec2) -> f32 {
        let (cell, within) = self.locate(place);
        let [first, right, below, last] = self.corners(cell);
        mix(mix(first, right, within.x), mix(below, last, within.x), within.y)
    }

    /// A Catmull-Rom surface through its values.
    pub(crate) fn bicubic(&self, place: Vec2) -> f32 {
        let spline = |[a, b, c, d]: [f32; 4], t: f32| {
            b + t / 2.0 * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
        };
        let (cell, within) = self.locate(place);
        spline(
            [-1, 0, 1, 2].map(|z| spline([-1, 0, 1, 2].map(|x| self.get(cell + IVec2::new(x, z))), within.x)),
            within.y,
        )
    }

    /// The slope at a sample, from its neighbours.
    #[inline]
    pub(crate) fn slope(&self, at: IVec2) -> Vec2 {
        let (low, high) = ((at - 1).max(IVec2::ZERO), (at + 1).min(self.samples.as_ivec2() - 1));
        let rise = Vec2::new(
            self.get(at.with_x(high.x)) - self.get(at.with_x(low.x)),
            self.get(at.with_y(high.y)) - self.get(at.with_y(low.y)),
        );
        rise / ((high - low).as_vec2() * self.cell)
    }

    /// Each value as the mean of itself, counted twice, and of those some samples away, along each axis in turn.
    pub(crate) fn blurred(&self, reach: i32) -> Self {
        let along = |grid: &Self, way: IVec2| {
            grid.map(|at, _| (grid.get(at - way) + 2.0 * grid.get(at) + grid.get(at + way)) / 4.0)
        };
        along(&along(self, IVec2::X * reach), IVec2::Y * reach)
    }
}
