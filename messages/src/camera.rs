//! Cameras, and the view that a frame was drawn from.

use std::f32::consts::{FRAC_PI_4, PI};

use glam::camera::rh::proj::directx;
use glam::{Affine3A, Mat4, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::{CameraRig, Layers, NodeId, Result, Sight, Size, require};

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
}

impl Camera {
    /// A perspective camera that sees 45 degrees from bottom to top.
    pub const fn perspective() -> Self {
        Self { projection: Projection::Perspective { fov: FRAC_PI_4 }, near: 0.1, far: 1000.0, layers: Layers::ALL }
    }

    /// An orthographic camera that sees `height` units from bottom to top.
    pub const fn orthographic(height: f32) -> Self {
        Self { projection: Projection::Orthographic { height }, ..Self::perspective() }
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

    /// Half the picture's height, in scene units, at a distance from the camera.
    #[doc(hidden)]
    pub fn half_height_at(&self, distance: f32) -> f32 {
        match self.projection {
            Projection::Perspective { fov } => distance * libm::tanf(fov / 2.0),
            Projection::Orthographic { height } => height / 2.0,
        }
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        let Self { near, far, .. } = *self;
        require!((far - near).is_finite() && near < far, "the camera's range {near} to {far} is empty or not finite");
        match self.projection {
            Projection::Perspective { fov } => {
                require!(fov > 0.0 && fov < PI, "the camera's angle {fov} is not between 0 and pi radians");
                require!(near > 0.0, "a perspective camera's near distance must be positive, not {near}");
            }
            Projection::Orthographic { height } => {
                require!(height > 0.0 && height.is_finite(), "the camera's height must be positive, not {height}");
            }
        }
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

/// What is on screen: the camera as it was posed for a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub node: NodeId,
    pub camera: Camera,
    /// From the camera's space to the picture's, without scale.
    pub pose: Affine3A,
    /// The reference frame that the camera is in.
    pub frame: Option<NodeId>,
    /// From the camera's space to that frame's, or with none to the world's.
    pub pose_in_frame: Affine3A,
    /// As the scene has it, before any steering.
    pub rig: Option<CameraRig>,
    /// Counts the times that the scene has changed its camera or set its rig.
    pub rig_count: u64,
    pub size: Size,
}

impl View {
    pub fn aspect(&self) -> f32 {
        self.size.width as f32 / self.size.height as f32
    }

    /// From world space to clip space. Depth is reversed, 1 near and 0 far, which suits a float depth buffer.
    pub fn clip_from_world(&self) -> Mat4 {
        let Camera { near, far, .. } = self.camera;
        let projection = match self.camera.projection {
            Projection::Perspective { fov } => directx::perspective(fov, self.aspect(), far, near),
            Projection::Orthographic { height } => {
                let half = Vec2::new(self.aspect(), 1.0) * height / 2.0;
                directx::orthographic(-half.x, half.x, -half.y, half.y, far, near)
            }
        };
        projection * Mat4::from(self.pose.inverse())
    }

    /// The ray through a pixel, starting on the near plane.
    pub fn sight(&self, pixel: Vec2) -> Sight {
        let size = Vec2::new(self.size.width as f32, self.size.height as f32);
        let across = (pixel / size * 2.0 - 1.0) * Vec2::new(self.aspect(), -1.0);
        let at = |distance: f32| (across * self.camera.half_height_at(distance)).extend(-distance);
        let direction = self.pose_in_frame.transform_vector3(at(1.0) - at(0.0)).normalize();
        Sight { ray: Ray::new(self.pose_in_frame.transform_point3(at(self.camera.near)), direction), frame: self.frame }
    }
}
