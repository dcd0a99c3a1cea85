//! A place without scale.

use std::ops::Mul;

use glam::{Quat, Vec2, Vec3};
use serde::{Deserialize, Serialize};

/// A place and a rotation, without scale.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// Where its origin is.
    pub position: Vec3,
    /// How it is turned.
    pub rotation: Quat,
}

impl Pose {
    /// At the origin, and not turned.
    pub const IDENTITY: Self = Self { position: Vec3::ZERO, rotation: Quat::IDENTITY };

    /// In the XY plane, with the cosine and the sine of its angle about Z.
    pub fn in_plane(position: Vec2, Vec2 { x: cos, y: sin }: Vec2) -> Self {
        let half = if cos >= 0.0 { Vec2::new(sin, 1.0 + cos) } else { Vec2::new(1.0 - cos, sin) }.normalize();
        Self { position: position.extend(0.0), rotation: Quat::from_xyzw(0.0, 0.0, half.x, half.y) }
    }

    /// The cosine and the sine of its angle about Z, once it is [flattened](Self::flattened).
    pub fn turn_in_plane(self) -> Vec2 {
        let half = self.flattened().rotation;
        Vec2::new(half.w * half.w - half.z * half.z, 2.0 * half.w * half.z)
    }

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
