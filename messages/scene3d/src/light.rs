//! Lights and their shadows.

use std::f32::consts::FRAC_PI_2;

use fourfold_core::{Color, Layers, Result, require, setters};
use glam::{Affine3A, Vec3};
use serde::{Deserialize, Serialize};

/// How a light spreads, which also gives the unit of its intensity.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum LightKind {
    /// The same from all sides. The intensity is a luminance, in nits.
    Ambient,
    /// The light's colour from the half of the sky that it travels from, and another from the rest. In nits.
    Hemisphere {
        /// The colour from the other half.
        ground: Color,
    },
    /// Parallel rays. The intensity is the illuminance on a surface that faces them, in lux.
    Directional,
    /// From its node, in all directions. The intensity is in candelas, which is the lux at a distance of one.
    Point,
    /// From its node, in a cone. In candelas.
    Spot {
        /// The angle from the axis at which it starts to dim, in radians.
        inner: f32,
        /// The angle at which it ends, up to a right angle.
        outer: f32,
    },
    /// From one face of a rectangle that is centred on its node and scales with it. In nits.
    Rectangle {
        /// Its side that is level, if the light does not travel along Y, and otherwise that along X.
        width: f32,
        /// Its other side.
        height: f32,
    },
}

/// How a light casts shadows.
///
/// All lights share one atlas of up to 4,096 texels a side. If their maps do not fit, all are halved until they do.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Shadows {
    /// How far from the camera they reach. The default is 50. A shorter reach gives a directional light sharper ones.
    pub reach: f32,
    /// The side of the light's share of the atlas: a power of two from 128 to 4,096. The default is 2,048.
    pub resolution: u32,
    /// Into how many maps, from near to far, a directional light may split that, from 1 to 4. The default is 4. A
    /// scene that is small beside the reach gets one map that just holds it.
    pub cascades: u32,
    /// How far a surface is moved towards the light before it is tested, in texels. The default is 0.
    pub bias: f32,
    /// How far it is moved along its normal, in texels. The default is 1.5. More of either cures speckles on lit
    /// surfaces, and less closes the gap between a thing and its shadow.
    pub normal_bias: f32,
    /// How wide the blur at their edges is, from 0 to 8 texels. The default is 1.25, and more costs more.
    pub softness: f32,
}

impl Default for Shadows {
    fn default() -> Self {
        Self::new()
    }
}

impl Shadows {
    /// How many lights cast shadows in one picture. The directional and then the nearest are chosen.
    pub const LIMIT: usize = 16;

    /// The defaults.
    pub const fn new() -> Self {
        Self { reach: 50.0, resolution: 2048, cascades: 4, bias: 0.0, normal_bias: 1.5, softness: 1.25 }
    }

    setters! {
        /// Sets how far from the camera they reach.
        reach: f32;
        /// Sets the side of the light's share of the atlas.
        resolution: u32;
        /// Sets the most maps that a directional light has.
        cascades: u32;
        /// Sets how far a surface is moved towards the light.
        bias: f32;
        /// Sets how far a surface is moved along its normal.
        normal_bias: f32;
        /// Sets how wide their edges are.
        softness: f32;
    }

    /// Refuses the values that a light would refuse, for a component that holds shadows of its own.
    pub fn check(&self) -> Result<()> {
        let Self { reach, resolution, cascades, bias, normal_bias, softness } = *self;
        require!(reach > 0.0 && reach.is_finite(), "the reach of shadows must be positive, not {reach}");
        require!(
            resolution.is_power_of_two() && (128..=4096).contains(&resolution),
            "the shadows' resolution {resolution} is not a power of two from 128 to 4096"
        );
        require!((1..=4).contains(&cascades), "shadows have from 1 to 4 cascades, not {cascades}");
        require!(bias.is_finite() && normal_bias.is_finite(), "the shadows' bias is not finite");
        require!((0.0..=8.0).contains(&softness), "the shadows' softness {softness} is not between 0 and 8");
        Ok(())
    }
}

/// A component that lights the scene.
///
/// Intensities are in physical units, and the camera's [`exposure`](crate::Camera::exposure) scales them. At the default
/// exposure of 1, a luminance of one nit is white, and so is a matt white surface under pi lux.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Light {
    /// How it spreads.
    pub kind: LightKind,
    /// The colour.
    pub color: Color,
    /// How bright it is, in the unit of its kind.
    pub intensity: f32,
    /// The way that the light travels, in its node's space.
    pub direction: Vec3,
    /// The distance at which a point, spot or rectangular light has faded out. With `None` it falls with the square of
    /// the distance until it is too faint to see. A short range makes many lights cheap.
    pub range: Option<f32>,
    /// It lights the nodes that are on one of these, and only they cast its shadows. The default is all.
    pub layers: Layers,
    /// Its shadows, if it casts any. A rectangle casts them from its centre, and ambient and hemisphere lights cannot.
    pub shadows: Option<Shadows>,
}

impl Light {
    /// How many ambient, hemisphere and directional lights shine at once.
    pub const DISTANT_LIMIT: usize = 16;
    /// How many other lights shine in one picture. The nearest are chosen.
    pub const LOCAL_LIMIT: usize = 1024;

    const fn new(kind: LightKind, intensity: f32, direction: Vec3) -> Self {
        Self { kind, color: Color::WHITE, intensity, direction, range: None, layers: Layers::ALL, shadows: None }
    }

    /// A warm afternoon sun for the default exposure, with shadows.
    pub const fn sun() -> Self {
        let light = Self::new(LightKind::Directional, 2.8, Vec3::new(0.55, -0.9, -0.5));
        Self { color: Color::linear(1.0, 0.95, 0.86), shadows: Some(Shadows::new()), ..light }
    }

    /// White light from all sides.
    pub const fn ambient(nits: f32) -> Self {
        Self::new(LightKind::Ambient, nits, Vec3::NEG_Y)
    }

    /// One colour from above and another from below, at one nit.
    pub const fn hemisphere(sky: Color, ground: Color) -> Self {
        Self { color: sky, ..Self::new(LightKind::Hemisphere { ground }, 1.0, Vec3::NEG_Y) }
    }

    /// White parallel rays along its node's -Z.
    pub const fn directional(lux: f32) -> Self {
        Self::new(LightKind::Directional, lux, Vec3::NEG_Z)
    }

    /// A white point.
    pub const fn point(candelas: f32) -> Self {
        Self::new(LightKind::Point, candelas, Vec3::NEG_Z)
    }

    /// A white cone along its node's -Z, which dims between two angles from that axis.
    pub const fn spot(candelas: f32, inner: f32, outer: f32) -> Self {
        Self::new(LightKind::Spot { inner, outer }, candelas, Vec3::NEG_Z)
    }

    /// A white panel that shines along its node's -Z.
    pub const fn rectangle(nits: f32, width: f32, height: f32) -> Self {
        Self::new(LightKind::Rectangle { width, height }, nits, Vec3::NEG_Z)
    }

    setters! {
        /// Sets the colour.
        color: Color;
        /// Sets the intensity.
        intensity: f32;
        /// Sets the way that the light travels.
        direction: Vec3;
        /// Sets the distance at which it has faded out.
        range: f32 => Some;
        /// Sets the layers that it lights.
        layers: Layers;
        /// Has it cast shadows.
        shadows: Shadows => Some;
    }

    /// Casts no shadows.
    pub const fn no_shadows(self) -> Self {
        Self { shadows: None, ..self }
    }

    /// Half of each side of a rectangle, once it is placed.
    #[doc(hidden)]
    pub fn half_sides(&self, placement: &Affine3A) -> Option<[Vec3; 2]> {
        let LightKind::Rectangle { width, height } = self.kind else { return None };
        let way = self.direction.normalize();
        let right = way.cross(Vec3::Y).normalize_or(Vec3::X);
        Some([right * width, right.cross(way) * height].map(|side| placement.transform_vector3(side / 2.0)))
    }

    /// Whether it is the same everywhere.
    #[doc(hidden)]
    pub const fn is_distant(&self) -> bool {
        matches!(self.kind, LightKind::Ambient | LightKind::Hemisphere { .. } | LightKind::Directional)
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        let Self { kind, color, intensity, direction, range, shadows, .. } = *self;
        require!(color.is_valid(), "the light's {color:?} is negative or not finite");
        require!(
            intensity >= 0.0 && intensity.is_finite(),
            "the light's intensity {intensity} is negative or not finite"
        );
        require!(direction.try_normalize().is_some(), "the light's direction {direction} is zero or not finite");
        if let Some(range) = range {
            require!(range > 0.0 && range.is_finite(), "the light's range must be positive, not {range}");
            require!(!self.is_distant(), "only a point, spot or rectangular light has a range");
        }
        match kind {
            LightKind::Hemisphere { ground } => require!(ground.is_valid(), "the light's {ground:?} is not valid"),
            LightKind::Spot { inner, outer } => require!(
                (0.0..=outer).contains(&inner) && outer > 0.0 && outer <= FRAC_PI_2,
                "a spot's angles must rise from 0 to at most a right angle, and these are {inner} and {outer}"
            ),
            LightKind::Rectangle { width, height } => require!(
                width > 0.0 && height > 0.0 && (width * height).is_finite(),
                "the light's size must be positive, not {width} by {height}"
            ),
            LightKind::Ambient | LightKind::Directional | LightKind::Point => {}
        }
        let is_wide = matches!(kind, LightKind::Ambient | LightKind::Hemisphere { .. });
        require!(!is_wide || shadows.is_none(), "an ambient or hemisphere light cannot cast shadows");
        shadows.iter().try_for_each(Shadows::check)
    }
}
