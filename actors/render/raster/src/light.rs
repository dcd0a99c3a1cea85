//! Between light and sRGB numbers, by tables. A `Vec4` is a colour that is multiplied by its alpha, unless it is called straight.

use std::sync::LazyLock;

use fourfold_core::Color;
use glam::{Vec3, Vec4};

pub(crate) const LUMA: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);
const STEPS: usize = 4096;

pub(crate) struct Tables {
    /// The light of each byte.
    pub(crate) of_byte: [f32; 256],
    /// By an sRGB number.
    decoded: [f32; STEPS],
    /// By the root of some light, which spaces the steps as the eye needs them.
    encoded: [f32; STEPS],
    /// By a byte of coverage, what it counts for in black text and in white. Blending in linear light would otherwise make the
    /// one thin and the other bold.
    pub(crate) glyph_coverage: [[f32; 2]; 256],
}

pub(crate) static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let share = |index: usize| index as f32 / (STEPS - 1) as f32;
    Tables {
        of_byte: std::array::from_fn(|byte| Color::hex(byte as u32).b),
        decoded: std::array::from_fn(|index| Color::srgb(share(index), 0.0, 0.0).r),
        encoded: std::array::from_fn(|index| Color::linear(share(index) * share(index), 0.0, 0.0).to_srgb()[0]),
        glyph_coverage: std::array::from_fn(|byte| byte as f32 / 255.0)
            .map(|it| [1.0 - (1.0 - it).powf(1.8), it.powf(1.3)]),
    }
});

#[inline]
pub(crate) fn multiplied(straight: Vec4) -> Vec4 {
    straight.with_w(1.0) * straight.w.clamp(0.0, 1.0)
}

#[inline]
pub(crate) fn straightened(color: Vec4) -> Vec4 {
    (color * color.w.max(1e-6).recip()).with_w(color.w)
}

#[inline]
fn look_up(table: &[f32; STEPS], shares: Vec4, alpha: f32) -> Vec4 {
    let [r, g, b, _] = (shares * (STEPS - 1) as f32 + 0.5).to_array().map(|at| table[(at as usize).min(STEPS - 1)]);
    Vec4::new(r, g, b, alpha)
}

#[inline]
pub(crate) fn bytes(straight: Vec4) -> [u8; 4] {
    (straight * 255.0 + 0.5).to_array().map(|part| part as u8)
}

impl Tables {
    /// From straight sRGB numbers to straight light.
    #[inline]
    pub(crate) fn decode(&self, srgb: Vec4) -> Vec4 {
        look_up(&self.decoded, srgb, srgb.w)
    }

    /// The reverse.
    #[inline]
    pub(crate) fn encode(&self, light: Vec4) -> Vec4 {
        look_up(&self.encoded, light.max(Vec4::ZERO).map(f32::sqrt), light.w)
    }

    /// Light as a picture that blends sRGB numbers has it.
    #[inline]
    pub(crate) fn blendable(&self, light: Vec4) -> Vec4 {
        multiplied(self.encode(straightened(light)))
    }
}
