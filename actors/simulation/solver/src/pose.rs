//! A place without scale.

use std::ops::Mul;

use glam::{Quat, Vec2, Vec3};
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

    /// Whether it shows its back to +Z, as a sprite does that has been turned to face the other way.
    pub fn is_flipped(self) -> bool {
        let [x, y, z, w] = self.rotation.to_array();
        x * x + y * y > z * z + w * w
    }

    /// As a 2D solver has it: in the XY plane, and turned only about Z. One that is flipped first takes a half turn about
    /// its own Y.
    #[must_use]
    pub fn flattened(self) -> Self {
        let [x, y, z, w] = self.rotation.to_array();
        let twist = if self.is_flipped() { Vec2::new(-x, y) } else { Vec2::new(z, w) }.normalize_or(Vec2::Y);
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
