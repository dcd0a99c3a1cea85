//! Between straight alpha, which images have, and sRGB bytes of light that is multiplied by alpha, which filtering and
//! blending need.

use std::borrow::Cow;
use std::sync::LazyLock;

use fourfold_core::Color;

/// By alpha, and then by byte.
type Table = Vec<[u8; 256]>;

fn table(scale: fn(f32, f32) -> f32) -> Table {
    let light: [f32; 256] = std::array::from_fn(|byte| Color::hex(byte as u32).b);
    let row = |alpha: u8| {
        light.map(|light| Color::linear(scale(light, f32::from(alpha) / 255.0), 0.0, 0.0).to_srgb_bytes()[0])
    };
    (0..=u8::MAX).map(row).collect()
}

fn convert<'a>(mut rgba: Cow<'a, [u8]>, table: &LazyLock<Table>) -> Cow<'a, [u8]> {
    if rgba.as_chunks::<4>().0.iter().any(|pixel| pixel[3] < u8::MAX) {
        for [color @ .., alpha] in rgba.to_mut().as_chunks_mut::<4>().0 {
            *color = color.map(|byte| table[usize::from(*alpha)][usize::from(byte)]);
        }
    }
    rgba
}

pub(crate) fn multiplied(rgba: &[u8]) -> Cow<'_, [u8]> {
    static TABLE: LazyLock<Table> = LazyLock::new(|| table(|light, alpha| light * alpha));
    convert(rgba.into(), &TABLE)
}

/// The same for bytes that are linear.
pub(crate) fn multiplied_linear(rgba: &[u8]) -> Cow<'_, [u8]> {
    static TABLE: LazyLock<Table> = LazyLock::new(|| {
        (0..256).map(|alpha| std::array::from_fn(|byte| ((byte * alpha + 127) / 255) as u8)).collect()
    });
    convert(rgba.into(), &TABLE)
}

pub(crate) fn straightened(rgba: Vec<u8>) -> Vec<u8> {
    static TABLE: LazyLock<Table> =
        LazyLock::new(|| table(|light, alpha| if alpha > 0.0 { light / alpha } else { 0.0 }));
    convert(rgba.into(), &TABLE).into_owned()
}
