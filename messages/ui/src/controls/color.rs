//! A control for a colour.

use fourfold_core::{Color, setters};
use glam::{Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

/// A control with a square of saturation and brightness over bars of hue and opacity. It emits `ColorChanged`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct ColorPicker {
    /// Its name, for screen readers and tests. It is not shown.
    pub label: String,
    /// The colour.
    pub color: Color,
    /// Whether it has the bar of opacity.
    pub has_alpha: bool,
    /// The hue and the saturation that the user last chose, which a grey or a black does not tell.
    chosen: Vec2,
}

impl ColorPicker {
    /// With this colour, and no bar of opacity.
    pub fn new(label: impl Into<String>, color: Color) -> Self {
        Self { label: label.into(), color, has_alpha: false, chosen: Vec2::ZERO }
    }

    setters! {
        /// Sets whether it has the bar of opacity.
        has_alpha: bool;
    }

    /// The colour of a hue, a saturation, a value and an alpha in sRGB, each from 0 to 1.
    #[doc(hidden)]
    pub fn from_hsva(hsva: Vec4) -> Color {
        let turns = (Vec3::splat(hsva.x) + Vec3::new(1.0, 2.0 / 3.0, 1.0 / 3.0)).fract();
        let pure = ((turns * 6.0 - 3.0).abs() - 1.0).clamp(Vec3::ZERO, Vec3::ONE);
        let srgb = Vec3::ONE.lerp(pure, hsva.y) * hsva.z;
        Color::srgb(srgb.x, srgb.y, srgb.z).alpha(hsva.w)
    }

    #[doc(hidden)]
    pub fn hsva(&self) -> Vec4 {
        let [r, g, b, alpha] = self.color.to_srgb().map(|part| part.clamp(0.0, 1.0));
        let (value, least) = (r.max(g).max(b), r.min(g).min(b));
        let chosen = Vec4::new(self.chosen.x, self.chosen.y, value, alpha);
        if Vec4::from(Self::from_hsva(chosen)).abs_diff_eq(self.color.into(), 1e-5) {
            return chosen;
        }
        let range = value - least;
        let sixths = match range {
            ..=1e-6 => return chosen.with_y(0.0),
            _ if value == r => (g - b) / range,
            _ if value == g => (b - r) / range + 2.0,
            _ => (r - g) / range + 4.0,
        };
        Vec4::new((sixths / 6.0).rem_euclid(1.0), range / value, value, alpha)
    }

    pub(super) fn choose(&mut self, hsva: Vec4) {
        let hsva = hsva.clamp(Vec4::ZERO, Vec4::ONE);
        (self.color, self.chosen) = (Self::from_hsva(hsva), Vec2::new(hsva.x, hsva.y));
    }

    pub(super) fn is_sound(&self) -> bool {
        self.color.is_valid() && self.chosen.clamp(Vec2::ZERO, Vec2::ONE) == self.chosen
    }
}
