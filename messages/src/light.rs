//! Lights, and the surroundings that light a scene from all sides.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::{Color, Result, require};

/// A component that lights the scene with parallel rays.
///
/// Four lights shine at once, and the first that casts shadows is the only one that does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Light {
    /// The colour.
    pub color: Color,
    /// The illuminance on a surface that faces it. At pi, a matt white surface shows as white.
    pub intensity: f32,
    /// The way that the light travels, in its node's space.
    pub direction: Vec3,
    /// How far from the camera shadows reach, or `None` for no shadows. A shorter reach gives sharper ones.
    pub shadows: Option<f32>,
}

impl Light {
    /// How many lights shine at once.
    pub const LIMIT: usize = 4;

    /// A warm afternoon sun, with shadows out to 50 units.
    pub const fn sun() -> Self {
        Self {
            color: Color::linear(1.0, 0.95, 0.86),
            intensity: 2.8,
            direction: Vec3::new(0.55, -0.9, -0.5),
            shadows: Some(50.0),
        }
    }

    /// Sets the colour.
    #[must_use]
    pub const fn color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// Sets the intensity.
    #[must_use]
    pub const fn intensity(self, intensity: f32) -> Self {
        Self { intensity, ..self }
    }

    /// Sets the way that the light travels.
    #[must_use]
    pub const fn direction(self, direction: Vec3) -> Self {
        Self { direction, ..self }
    }

    /// Casts shadows out to this distance from the camera.
    #[must_use]
    pub const fn shadows(self, reach: f32) -> Self {
        Self { shadows: Some(reach), ..self }
    }

    /// Casts no shadows.
    #[must_use]
    pub const fn no_shadows(self) -> Self {
        Self { shadows: None, ..self }
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        let Self { color, intensity, direction, shadows } = *self;
        require!(color.is_valid(), "the light's {color:?} is negative or not finite");
        require!(
            intensity >= 0.0 && intensity.is_finite(),
            "the light's intensity {intensity} is negative or not finite"
        );
        require!(direction.try_normalize().is_some(), "the light's direction {direction} is zero or not finite");
        let reach = shadows.unwrap_or(1.0);
        require!(reach > 0.0 && reach.is_finite(), "the reach of shadows must be positive, not {reach}");
        Ok(())
    }
}

/// How translucent colours, and the edges of shapes, mix with what is under them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Blending {
    /// As light does, which suits a lit scene.
    #[default]
    Linear,
    /// As sRGB numbers, as in a browser or a drawing program. It costs one more pass over the picture.
    Srgb,
}

/// What is behind the scene, and the soft light that reaches it from above and below.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Environment {
    /// The background at the top of the picture. Its alpha shows in screenshots and textures, and not in windows.
    pub top: Color,
    /// The background at the bottom of the picture.
    pub bottom: Color,
    /// The light from above.
    pub sky: Color,
    /// The light from below.
    pub ground: Color,
    /// How colours mix.
    pub blending: Blending,
}

impl Default for Environment {
    fn default() -> Self {
        Self {
            top: Color::linear(0.018, 0.028, 0.06),
            bottom: Color::linear(0.11, 0.14, 0.2),
            sky: Color::linear(0.36, 0.42, 0.54),
            ground: Color::linear(0.14, 0.125, 0.11),
            blending: Blending::Linear,
        }
    }
}

impl Environment {
    /// Sets the background to a gradient. Give one colour twice for a flat one.
    #[must_use]
    pub const fn background(self, top: Color, bottom: Color) -> Self {
        Self { top, bottom, ..self }
    }

    /// Sets the light from above and from below.
    #[must_use]
    pub const fn ambient(self, sky: Color, ground: Color) -> Self {
        Self { sky, ground, ..self }
    }

    /// Sets how colours mix.
    #[must_use]
    pub const fn blending(self, blending: Blending) -> Self {
        Self { blending, ..self }
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        for color in [self.top, self.bottom, self.sky, self.ground] {
            require!(color.is_valid(), "the environment's {color:?} is negative or not finite");
        }
        Ok(())
    }
}
