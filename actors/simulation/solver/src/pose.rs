//! A place without scale.

use std::ops::Mul;

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    pub position: Vec3,
    pub rotation: Quat,
}

impl Pose {
    pub const IDENTITY: Self = Self { position: Vec3::ZERO, rotation: Quat::IDENTITY };

    /// This pose as seen from `frame`.
    #[must_use]
    pub fn relative_to(self, frame: Self) -> Self {
        let back = frame.rotation.conjugate();
        Self { position: back * (self.position - frame.position), rotation: (back * self.rotation).normalize() }
    }

    /// As a 2D solver has it: in the XY plane, and turned only about Z.
    #[must_use]
    pub fn flattened(self) -> Self {
        let twist = glam::Vec2::new(self.rotation.z, self.rotation.w).normalize_or(glam::Vec2::Y);
        Self { position: self.position.with_z(0.0), rotation: Quat::from_xyzw(0.0, 0.0, twist.x, twist.y) }
    }
}

impl Mul for Pose {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        Self { position: self * inner.position, rotation: self.rotation * inner.rotation }
    }
}

impl Mul<Vec3> for Pose {
    type Output = Vec3;

    fn mul(self, point: Vec3) -> Vec3 {
        self.position + self.rotation * point
    }
}
