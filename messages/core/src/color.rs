//! Colours, held in linear light.

use std::str::FromStr;

use glam::Vec4;
use serde::{Deserialize, Serialize, de};

use crate::scene_names::{TextOr, refusal};
use crate::{Error, ErrorCode, two_forms};

/// A colour in linear light with sRGB primaries, and straight alpha.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color {
    /// Red.
    pub r: f32,
    /// Green.
    pub g: f32,
    /// Blue.
    pub b: f32,
    /// Alpha: 0 is clear and 1 is solid.
    pub a: f32,
}

impl Color {
    /// White.
    pub const WHITE: Self = Self::linear(1.0, 1.0, 1.0);
    /// Black.
    pub const BLACK: Self = Self::linear(0.0, 0.0, 0.0);

    /// Black with no alpha.
    pub const TRANSPARENT: Self = Self::BLACK.alpha(0.0);

    /// From linear components.
    pub const fn linear(r: f32, g: f32, b: f32) -> Self {
        Self { r, g, b, a: 1.0 }
    }

    /// From sRGB components between 0 and 1, as a colour picker shows them.
    pub fn srgb(r: f32, g: f32, b: f32) -> Self {
        let decode = |c: f32| if c <= 0.04045 { c / 12.92 } else { libm::powf((c + 0.055) / 1.055, 2.4) };
        Self::linear(decode(r), decode(g), decode(b))
    }

    /// From sRGB written as `0xRRGGBB`.
    pub fn hex(rgb: u32) -> Self {
        let [_, r, g, b] = rgb.to_be_bytes().map(|byte| f32::from(byte) / 255.0);
        Self::srgb(r, g, b)
    }

    /// Sets alpha.
    #[must_use]
    pub const fn alpha(self, a: f32) -> Self {
        Self { a, ..self }
    }

    /// Its red, green and blue as sRGB from 0 to 1, and its alpha.
    pub fn to_srgb(self) -> [f32; 4] {
        let encode = |c: f32| if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * libm::powf(c, 1.0 / 2.4) - 0.055 };
        [encode(self.r), encode(self.g), encode(self.b), self.a].map(|part| part.clamp(0.0, 1.0))
    }

    /// The same as bytes.
    pub fn to_srgb_bytes(self) -> [u8; 4] {
        self.to_srgb().map(|part| (part * 255.0).round() as u8)
    }

    /// The colour a share of the way to another, in linear light.
    #[must_use]
    pub fn mix(self, other: Self, share: f32) -> Self {
        Vec4::from(self).lerp(other.into(), share).to_array().into()
    }

    #[doc(hidden)]
    pub fn is_valid(self) -> bool {
        let parts = Vec4::from(self);
        parts.is_finite() && parts.min_element() >= 0.0
    }
}

/// Reads a CSS colour, such as `#4466ff`, `tomato` or `rgb(0 0 0 / 50%)`.
impl FromStr for Color {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let refusal = |_| Error::new(ErrorCode::InvalidValue, format!("{text:?} is not a colour of CSS"));
        let [r, g, b, a] = csscolorparser::parse(text).map_err(refusal)?.clamp().to_array();
        Ok(Self::srgb(r, g, b).alpha(a))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Color")]
struct Plain {
    r: f32,
    g: f32,
    b: f32,
    a: f32,
}

impl Color {
    /// As CSS, if that is exact.
    #[doc(hidden)]
    pub fn css(&self) -> Option<String> {
        let bytes = u32::from_be_bytes(self.to_srgb_bytes());
        let css = if self.a == 1.0 { format!("#{:06x}", bytes >> 8) } else { format!("#{bytes:08x}") };
        (css.parse().ok() == Some(*self)).then_some(css)
    }

    fn written(&self) -> TextOr<[f32; 4]> {
        self.css().map_or(TextOr::Or(Vec4::from(*self).into()), TextOr::Text)
    }

    fn read<E: de::Error>(written: TextOr<Vec<f32>>) -> Result<Self, E> {
        match written {
            TextOr::Text(css) => css.parse().map_err(refusal),
            TextOr::Or(parts) => match parts[..] {
                [r, g, b] => Ok(Self::linear(r, g, b)),
                [r, g, b, a] => Ok(Self { r, g, b, a }),
                _ => Err(E::invalid_length(parts.len(), &"three or four numbers")),
            },
        }
    }
}

two_forms!(Color, Plain, Color::written, Color::read);

impl From<Color> for Vec4 {
    #[inline]
    fn from(color: Color) -> Self {
        Self::new(color.r, color.g, color.b, color.a)
    }
}

impl From<[f32; 4]> for Color {
    fn from([r, g, b, a]: [f32; 4]) -> Self {
        Self { r, g, b, a }
    }
}
