//! Seeded noise. It uses whole numbers, sums and products alone, so every platform gives the same values.

use std::f32::consts::FRAC_1_SQRT_2;

use fourfold::glam::{IVec2, Vec2};

use crate::mix;

/// Unit vectors at sixteenths of a turn.
const GRADIENTS: [Vec2; 16] = {
    let (parts, mut all, mut index) = ([1.0, 0.923_88, FRAC_1_SQRT_2, 0.382_68, 0.0], [Vec2::ZERO; 16], 0);
    while index < 4 {
        let (x, y) = (parts[index], parts[4 - index]);
        (all[index], all[index + 4], all[index + 8], all[index + 12]) =
            (Vec2::new(x, y), Vec2::new(-y, x), Vec2::new(-x, -y), Vec2::new(y, -x));
        index += 1;
    }
    all
};
/// Turns and doubles each octave, so that their grids do not line up.
const OCTAVE: Vec2 = Vec2::new(1.62, 1.21);

/// One field of noise.
#[derive(Clone, Copy)]
pub(crate) struct Noise(u32);

impl Noise {
    pub(crate) fn new(seed: u64) -> Self {
        Self(0).other(seed as u32).other((seed >> 32) as u32)
    }

    /// A field that is unrelated to this one.
    pub(crate) fn other(self, number: u32) -> Self {
        Self(self.bits(IVec2::new(number as i32, 0x5bd1)))
    }

    fn bits(self, cell: IVec2) -> u32 {
        let mixed = self.0
            ^ (cell.x as u32).wrapping_mul(0x9e37_79b1)
            ^ (cell.y as u32).wrapping_mul(0x85eb_ca77).rotate_left(13);
        let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d);
        let mixed = (mixed ^ mixed >> 12).wrapping_mul(0x297a_2d39);
        mixed ^ mixed >> 15
    }

    /// Four unrelated numbers from 0 to 1 for a cell.
    pub(crate) fn shares(self, cell: IVec2) -> [f32; 4] {
        self.bits(cell).to_le_bytes().map(|byte| (f32::from(byte) + 0.5) / 256.0)
    }

    /// Gradient noise from about -1 to 1, whose cells are numbered by `wrap`.
    pub(crate) fn wrapped(self, at: Vec2, wrap: impl Fn(IVec2) -> IVec2) -> f32 {
        // Truncating is far faster than `floor` where that is a call.
        let cell = IVec2::new(at.x as i32 - i32::from(at.x < 0.0), at.y as i32 - i32::from(at.y < 0.0));
        let within = at - cell.as_vec2();
        let slope = |x, y| {
            let corner = IVec2::new(x, y);
            GRADIENTS[self.bits(wrap(cell.wrapping_add(corner))) as usize & 15].dot(within - corner.as_vec2())
        };
        let eased = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
        mix(mix(slope(0, 0), slope(1, 0), eased.x), mix(slope(0, 1), slope(1, 1), eased.x), eased.y) * 1.5
    }

    pub(crate) fn at(self, at: Vec2) -> f32 {
        self.wrapped(at, |cell| cell)
    }

    /// A sum of octaves, each half as wide and as high as the last.
    pub(crate) fn fractal(self, mut at: Vec2, octaves: u32) -> f32 {
        let (mut sum, mut height) = (0.0, 0.7);
        for _ in 0..octaves {
            sum += self.at(at) * height;
            (at, height) = (OCTAVE.rotate(at) + 17.3, height * 0.5);
        }
        sum
    }

    /// Musgrave's ridged multifractal, from 0 to about 1. Its valleys are smooth and its crests are rough.
    pub(crate) fn ridges(self, mut at: Vec2, octaves: u32) -> f32 {
        let (mut sum, mut height, mut weight) = (0.0, 0.58, 1.0_f32);
        for _ in 0..octaves {
            let crest = 1.0 - self.at(at).abs().min(1.0);
            sum += crest * crest * weight * height;
            (at, height, weight) = (OCTAVE.rotate(at) + 17.3, height * 0.46, (crest * crest * weight * 1.7).min(1.0));
        }
        sum
    }
}
