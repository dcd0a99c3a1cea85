//! Cameras and rays.

use std::f32::consts::{FRAC_PI_4, PI};

use fourfold_core::{Extent, Layers, Result, require};
use glam::camera::rh::proj::directx;
use glam::{Mat4, Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

/// How a camera maps space to the picture. The width follows the picture's shape.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Projection {
    /// Far things look smaller.
    Perspective {
        /// The angle from the bottom of the picture to its top, in radians.
        fov: f32,
    },
    /// Size does not change with distance.
    Orthographic {
        /// The distance from the bottom of the picture to its top.
        height: f32,
    },
    /// Orthographic, and just large enough to hold a rectangle, whatever the picture's shape.
    Fit {
        /// The rectangle's width.
        width: f32,
        /// Its height.
        height: f32,
    },
    /// One unit is one pixel.
    Screen {
        /// Where the camera's own place is in the picture.
        origin: ScreenOrigin,
        /// Whether the pixels are the display's own, and not logical ones.
        physical: bool,
    },
    /// Orthographic, with depth drawn on a slant, as in a cabinet drawing.
    Oblique {
        /// The distance from the bottom of the picture to its top.
        height: f32,
        /// How far right and up a thing moves for each unit that it is farther away.
        slant: Vec2,
        /// The distance at which things do not move.
        distance: f32,
    },
    /// A matrix from the camera's space to clip space, with +Y up and depth from 0 near to 1 far. It sets its own range
    /// and aspect.
    Custom(Mat4),
}

/// Where a screen camera's origin is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ScreenOrigin {
    /// At the top left, with +Y down.
    #[default]
    TopLeft,
    /// At the bottom left, with +Y up.
    BottomLeft,
    /// In the middle, with +Y up.
    Center,
}

/// How light that is brighter than the display is brought within its range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ToneMapping {
    /// Leaves colours under 0.8 as they are, and rolls brighter ones off towards white.
    #[default]
    Gentle,
    /// Khronos PBR Neutral, which shows a product's base colour truly under even light.
    Neutral,
    /// A fit to the ACES film curve, with more contrast.
    Aces,
    /// Cuts each channel off at white.
    None,
}

/// A component that makes its node a point of view, looking along -Z.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Camera {
    /// How space maps to the picture.
    pub projection: Projection,
    /// Nothing nearer is drawn. The default is 0.1.
    pub near: f32,
    /// Nothing farther is drawn. The default is 1,000.
    pub far: f32,
    /// The layers that it draws. The default is all.
    pub layers: Layers,
    /// What a luminance in nits is multiplied by to give the picture's light, in which 1 is white. The default is 1.
    pub exposure: f32,
    /// How that light is brought within the display's range. Unlit materials and 2D content are left as they are.
    pub tone_mapping: ToneMapping,
    /// Whether every other camera comes before it, unless it is chosen. The cameras of a model are spare.
    pub spare: bool,
    /// Whether the depth of what is opaque is drawn first, so that each pixel is shaded once. It doubles the draws, and pays where
    /// costly materials overlap much. The picture is the same.
    #[serde(default)]
    pub depth_prepass: bool,
}

impl Camera {
    /// A perspective camera that sees 45 degrees from bottom to top.
    pub const fn perspective() -> Self {
        let (projection, tone_mapping) = (Projection::Perspective { fov: FRAC_PI_4 }, ToneMapping::Gentle);
        Self {
            projection,
            near: 0.1,
            far: 1000.0,
            layers: Layers::ALL,
            exposure: 1.0,
            tone_mapping,
            spare: false,
            depth_prepass: false,
        }
    }

    /// An orthographic camera that sees `height` units from bottom to top.
    pub const fn orthographic(height: f32) -> Self {
        Self { projection: Projection::Orthographic { height }, ..Self::perspective() }
    }

    /// A camera for 2D that always has a rectangle of this size in view. It sees 1,000 units behind it too, so it can
    /// stay at the origin.
    pub const fn fit(width: f32, height: f32) -> Self {
        Self::perspective().projection(Projection::Fit { width, height }).clip(-1000.0, 1000.0)
    }

    /// A camera for 2D whose unit is a logical pixel. It sees 1,000 units behind it too.
    pub const fn screen(origin: ScreenOrigin) -> Self {
        Self::perspective().projection(Projection::Screen { origin, physical: false }).clip(-1000.0, 1000.0)
    }

    /// Sets how space maps to the picture.
    #[must_use]
    pub const fn projection(self, projection: Projection) -> Self {
        Self { projection, ..self }
    }

    /// Makes it a perspective camera with this vertical angle, in radians.
    #[must_use]
    pub const fn fov(self, fov: f32) -> Self {
        Self { projection: Projection::Perspective { fov }, ..self }
    }

    /// Sets the nearest and farthest distances that are drawn.
    #[must_use]
    pub const fn clip(self, near: f32, far: f32) -> Self {
        Self { near, far, ..self }
    }

    /// Sets the layers that it draws.
    #[must_use]
    pub const fn layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    /// Sets what luminances are multiplied by.
    #[must_use]
    pub const fn exposure(self, exposure: f32) -> Self {
        Self { exposure, ..self }
    }

    /// Sets the exposure as a photographer does, at ISO 100: about 15 in sunlight, and 7 indoors.
    #[must_use]
    pub fn ev100(self, value: f32) -> Self {
        self.exposure(libm::exp2f(-value) / 1.2)
    }

    /// Sets how bright light is brought within the display's range.
    #[must_use]
    pub const fn tone_mapping(self, tone_mapping: ToneMapping) -> Self {
        Self { tone_mapping, ..self }
    }

    /// Sets whether every other camera comes before it, unless it is chosen.
    #[must_use]
    pub const fn spare(self, spare: bool) -> Self {
        Self { spare, ..self }
    }

    /// Sets whether the depth of what is opaque is drawn first.
    #[must_use]
    pub const fn depth_prepass(self, depth_prepass: bool) -> Self {
        Self { depth_prepass, ..self }
    }

    /// From its space to clip space, with depth reversed.
    #[doc(hidden)]
    pub fn matrix(&self, extent: Extent) -> Mat4 {
        let (Self { near, far, .. }, size) = (*self, extent.size.as_vec2());
        let across = |low: Vec2, high: Vec2| directx::orthographic(low.x, high.x, low.y, high.y, far, near);
        let centred = |height: f32| across(size / size.y * -height / 2.0, size / size.y * height / 2.0);
        match self.projection {
            Projection::Perspective { fov } => directx::perspective(fov, size.x / size.y, far, near),
            Projection::Orthographic { height } => centred(height),
            Projection::Fit { width, height } => centred(height.max(width * size.y / size.x)),
            Projection::Oblique { height, slant, distance } => {
                let (z_axis, w_axis) = ((-slant).extend(1.0).extend(0.0), (-slant * distance).extend(0.0).extend(1.0));
                centred(height) * Mat4::from_cols(Vec4::X, Vec4::Y, z_axis, w_axis)
            }
            Projection::Screen { origin, physical } => {
                let size = if physical { size } else { extent.logical() };
                match origin {
                    ScreenOrigin::TopLeft => across(size.with_x(0.0), size.with_y(0.0)),
                    ScreenOrigin::BottomLeft => across(Vec2::ZERO, size),
                    ScreenOrigin::Center => centred(size.y),
                }
            }
            Projection::Custom(matrix) => Mat4::from_cols(Vec4::X, Vec4::Y, Vec4::NEG_Z, Vec4::Z + Vec4::W) * matrix,
        }
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        let Self { near, far, exposure, .. } = *self;
        require!(exposure >= 0.0 && exposure.is_finite(), "the camera's exposure {exposure} is negative or not finite");
        require!((far - near).is_finite() && near < far, "the camera's range {near} to {far} is empty or not finite");
        match self.projection {
            Projection::Perspective { fov } => {
                require!(fov > 0.0 && fov < PI, "the camera's angle {fov} is not between 0 and pi radians");
                require!(near > 0.0, "a perspective camera's near distance must be positive, not {near}");
            }
            Projection::Orthographic { height } | Projection::Oblique { height, .. } => {
                require!(height > 0.0 && height.is_finite(), "the camera's height must be positive, not {height}");
            }
            Projection::Fit { width, height } => {
                require!(width > 0.0 && height > 0.0, "the camera's size must be positive, not {width} by {height}");
            }
            Projection::Screen { .. } | Projection::Custom(_) => {}
        }
        let matrix = self.matrix(Extent { size: fourfold_core::Size::new(1, 1), scale_factor: 1.0 }).as_dmat4();
        require!(matrix.determinant().is_normal(), "the camera's projection is flat or not finite");
        Ok(())
    }
}

/// A half-line in world space.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Where it heads. Any length but zero will do.
    pub direction: Vec3,
}

impl Ray {
    /// A ray from `origin` along `direction`.
    pub const fn new(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, direction }
    }
}
