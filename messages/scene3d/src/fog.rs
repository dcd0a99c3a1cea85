//! Fog, which hides what is far away.

use fourfold_core::{Color, Result, require};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// The natural logarithm of 20. Visibility is the distance through which a twentieth of the light passes.
const VISIBLE_DEPTH: f32 = 2.995_732_3;

/// Air that is not clear, for [`Environment::fog`](crate::Environment::fog). It is the sum of a part that is the same everywhere and
/// a layer on the ground. Through a length `d` of density `k`, the share `exp(-k * d)` of a thing's own colour is left.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Fog {
    /// What things fade to. As with the background, the camera's exposure does not change it.
    pub color: Color,
    /// The density of the part that is the same everywhere, for each unit of length.
    pub density: f32,
    /// The density of the layer, at and below its level. The default is 0.
    pub ground_density: f32,
    /// The layer's level along the world's Y.
    pub ground_level: f32,
    /// Above that level, the layer thins by a factor of e in each height of this. The default is 10.
    pub ground_falloff: f32,
    /// What is added to its colour as one looks towards a light. The default is black.
    pub glow: Color,
    /// The direction to that light.
    pub glow_direction: Vec3,
}

impl Fog {
    /// Even fog, in which a twentieth of a thing's colour is left at the distance `visibility`. That may be infinite.
    pub fn new(color: Color, visibility: f32) -> Self {
        Self {
            color,
            density: VISIBLE_DEPTH / visibility,
            ground_density: 0.0,
            ground_level: 0.0,
            ground_falloff: 10.0,
            glow: Color::BLACK,
            glow_direction: Vec3::Y,
        }
    }

    /// Adds a layer that has this visibility up to a level, and thins by a factor of e in each `falloff` above it.
    pub fn ground(self, visibility: f32, level: f32, falloff: f32) -> Self {
        Self { ground_density: VISIBLE_DEPTH / visibility, ground_level: level, ground_falloff: falloff, ..self }
    }

    /// Has it glow round a direction, as it does round the sun.
    pub fn glow(self, glow: Color, direction: Vec3) -> Self {
        Self { glow, glow_direction: direction, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let Self { color, density, ground_density, ground_level, ground_falloff, glow, glow_direction } = *self;
        require!(color.is_valid() && glow.is_valid(), "a colour of the fog is negative or not finite");
        for density in [density, ground_density] {
            require!(
                density >= 0.0 && density.is_finite(),
                "the fog's density {density} is negative or not finite. Its visibility must be positive"
            );
        }
        require!(ground_level.is_finite(), "the fog's level is not finite");
        require!(
            ground_falloff.is_normal() && ground_falloff > 0.0,
            "the fog's falloff {ground_falloff} is not positive"
        );
        require!(glow_direction.try_normalize().is_some(), "the direction of the fog's glow is zero or not finite");
        Ok(())
    }
}
