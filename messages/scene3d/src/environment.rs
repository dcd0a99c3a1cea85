//! What is behind the scene, and the surroundings that light it from all sides.

use fourfold_core::{Color, Result, Up, require, setters};
use serde::{Deserialize, Serialize};

use crate::{Fog, Panorama};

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

/// What lights a scene from all sides, and shows in what is glossy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum EnvironmentLight {
    /// One colour above the horizon and one below.
    Horizon {
        /// The light from above.
        sky: Color,
        /// The light from below.
        ground: Color,
    },
    /// A picture of every direction.
    Panorama(Panorama),
}

/// What is behind the scene, and the light that reaches it from all sides. The default is a dark gradient, and the
/// light of [`Panorama::studio`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Environment {
    /// The background at the top of the picture. Its alpha shows in screenshots and textures, and not in windows.
    pub top: Color,
    /// The background at the bottom of the picture.
    pub bottom: Color,
    /// What lights the scene from all sides.
    pub surroundings: EnvironmentLight,
    /// What their light is multiplied by, to give nits. The default is 1.
    pub intensity: f32,
    /// How far they are turned about the axis that is up, in radians.
    pub rotation: f32,
    /// If it is set, the surroundings take the place of the background, blurred by this much from 0 to 1.
    pub backdrop: Option<f32>,
    /// How colours mix.
    pub blending: Blending,
    /// What hides the distance. It lies over meshes and 2D content in the world, and over the background as if that were at the
    /// camera's far distance.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fog: Option<Fog>,
    /// The world's, which `World::set_up` chooses.
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "Up::is_y")]
    pub up: Up,
}

impl Default for Environment {
    fn default() -> Self {
        Self {
            top: Color::linear(0.018, 0.028, 0.06),
            bottom: Color::linear(0.11, 0.14, 0.2),
            surroundings: EnvironmentLight::Panorama(Panorama::studio()),
            intensity: 1.0,
            rotation: 0.0,
            backdrop: None,
            blending: Blending::Linear,
            fog: None,
            up: Up::Y,
        }
    }
}

impl Environment {
    /// Sets the background to a gradient. Give one colour twice for a flat one.
    pub fn background(self, top: Color, bottom: Color) -> Self {
        Self { top, bottom, backdrop: None, ..self }
    }

    /// Lights the scene with one colour from above and one from below.
    pub fn ambient(self, sky: Color, ground: Color) -> Self {
        Self { surroundings: EnvironmentLight::Horizon { sky, ground }, ..self }
    }

    /// Lights the scene with a panorama.
    pub fn panorama(self, panorama: Panorama) -> Self {
        Self { surroundings: EnvironmentLight::Panorama(panorama), ..self }
    }

    setters! {
        /// Sets what the light of the surroundings is multiplied by.
        intensity: f32;
        /// Turns the surroundings about Y.
        rotation: f32;
        /// Shows the surroundings behind the scene, blurred by this much from 0 to 1.
        backdrop: f32 => Some;
        /// Sets how colours mix.
        blending: Blending;
        /// Sets the fog.
        fog: Fog => Some;
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        let Self { top, bottom, intensity, rotation, backdrop, .. } = *self;
        let horizon =
            if let EnvironmentLight::Horizon { sky, ground } = self.surroundings { Some([sky, ground]) } else { None };
        for color in horizon.into_iter().flatten().chain([top, bottom]) {
            require!(color.is_valid(), "the environment's {color:?} is negative or not finite");
        }
        require!(intensity >= 0.0 && intensity.is_finite(), "the environment's intensity {intensity} is not valid");
        require!(rotation.is_finite(), "the environment's rotation is not finite");
        require!(backdrop.is_none_or(|blur| (0.0..=1.0).contains(&blur)), "the backdrop's blur is not between 0 and 1");
        self.fog.iter().try_for_each(Fog::check)
    }
}
