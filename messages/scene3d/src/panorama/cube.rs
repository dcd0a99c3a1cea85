//! Light on the six faces of a cube, laid out as GPUs have them.

use glam::{Vec2, Vec3A};

/// For each face, the way to its middle, along its rows and down its columns.
const FACES: [[Vec3A; 3]; 6] = [
    [Vec3A::X, Vec3A::NEG_Z, Vec3A::NEG_Y],
    [Vec3A::NEG_X, Vec3A::Z, Vec3A::NEG_Y],
    [Vec3A::Y, Vec3A::X, Vec3A::Z],
    [Vec3A::NEG_Y, Vec3A::X, Vec3A::NEG_Z],
    [Vec3A::Z, Vec3A::X, Vec3A::NEG_Y],
    [Vec3A::NEG_Z, Vec3A::NEG_X, Vec3A::NEG_Y],
];

pub(super) struct Cube {
    pub(super) side: usize,
    pub(super) texels: Vec<Vec3A>,
}

/// `at` is not negative, and is measured from the middle of the first texel.
#[inline]
pub(super) fn bilinear(at: Vec2, texel: impl Fn(usize, usize) -> Vec3A) -> Vec3A {
    let (x, y) = (at.x as i32, at.y as i32);
    let row = |y: i32| texel(x as usize, y as usize).lerp(texel(x as usize + 1, y as usize), at.x - x as f32);
    row(y).lerp(row(y + 1), at.y - y as f32)
}

/// The middle of each texel of a cube whose faces are one unit from its centre.
pub(super) fn middles(side: usize) -> impl Iterator<Item = Vec3A> {
    let offset = move |index: usize| (2 * index + 1) as f32 / side as f32 - 1.0;
    FACES.into_iter().flat_map(move |[out, right, down]| {
        (0..side * side).map(move |texel| out + right * offset(texel % side) + down * offset(texel / side))
    })
}

/// The face that a way leads to, and the place on it from -1 to 1.
#[inline]
pub(super) fn locate(way: Vec3A) -> (usize, Vec2) {
    let axis = way.abs().max_position();
    let face = axis * 2 + usize::from(way[axis] < 0.0);
    (face, Vec2::new(way.dot(FACES[face][1]), way.dot(FACES[face][2])) / way[axis].abs())
}

impl Cube {
    pub(super) fn from_fn(side: usize, light: impl Fn(Vec3A) -> Vec3A) -> Self {
        Self { side, texels: middles(side).map(|middle| light(middle.normalize())).collect() }
    }

    pub(super) fn halved(&self) -> Self {
        let (side, all) = (self.side / 2, &self.texels);
        let mean = |texel: usize| {
            let at = texel / side * 2 * self.side + texel % side * 2;
            (all[at] + all[at + 1] + all[at + self.side] + all[at + self.side + 1]) / 4.0
        };
        Self { side, texels: (0..6 * side * side).map(mean).collect() }
    }

    /// The light at a place that [`locate`] gave.
    #[inline]
    pub(super) fn at(&self, (face, across): (usize, Vec2)) -> Vec3A {
        let side = self.side;
        let at = ((across + 1.0) * (side as f32 / 2.0) - 0.5).max(Vec2::ZERO);
        bilinear(at, |x, y| self.texels[(face * side + y.min(side - 1)) * side + x.min(side - 1)])
    }
}
