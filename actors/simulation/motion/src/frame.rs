//! A rigid pose with its motion, in double precision.

use fourfold_core::{Result, require};
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// A place and its motion as seen from another, in `f64`.
///
/// As a component it makes its node a moving frame, such as a ship's deck. The node moves by its velocity and spin in
/// each step, and what is below it keeps its precision however far out it goes. Its parent must be another frame, or
/// none. A `PhysicsWorld` on the same node feels it accelerate, turn and tilt.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct ReferenceFrame {
    /// Where its origin is.
    pub origin: DVec3,
    /// How it is turned.
    pub rotation: DQuat,
    /// The velocity of its origin.
    pub velocity: DVec3,
    /// The axis, along the outer frame's axes, times the radians that it turns in a second.
    pub spin: DVec3,
    /// Whether what is in it takes it to be at rest and level, as people do the Earth.
    pub inertial: bool,
}

impl Default for ReferenceFrame {
    fn default() -> Self {
        Self::at(DVec3::ZERO)
    }
}

impl ReferenceFrame {
    /// At rest at a place, and not turned.
    pub const fn at(origin: DVec3) -> Self {
        Self { origin, rotation: DQuat::IDENTITY, velocity: DVec3::ZERO, spin: DVec3::ZERO, inertial: false }
    }

    /// Sets the rotation.
    pub const fn rotation(self, rotation: DQuat) -> Self {
        Self { rotation, ..self }
    }

    /// Sets the velocity.
    pub const fn velocity(self, velocity: DVec3) -> Self {
        Self { velocity, ..self }
    }

    /// Sets the spin.
    pub const fn spin(self, spin: DVec3) -> Self {
        Self { spin, ..self }
    }

    /// Has what is in it feel none of its motion or tilt, nor those of the frames around it.
    pub const fn inertial(self) -> Self {
        Self { inertial: true, ..self }
    }

    /// One of its points, in the outer frame.
    pub fn point(&self, point: DVec3) -> DVec3 {
        self.origin + self.rotation * point
    }

    /// One of its directions, in the outer frame.
    pub fn direction(&self, direction: DVec3) -> DVec3 {
        self.rotation * direction
    }

    /// The velocity, in the outer frame, of something that is at rest at one of its points.
    pub fn velocity_at(&self, point: DVec3) -> DVec3 {
        self.velocity + self.spin.cross(self.rotation * point)
    }

    /// Something in this frame, as the outer frame sees it.
    pub fn outwards(&self, inner: Self) -> Self {
        Self {
            origin: self.point(inner.origin),
            rotation: self.rotation * inner.rotation,
            velocity: self.velocity_at(inner.origin) + self.rotation * inner.velocity,
            spin: self.spin + self.rotation * inner.spin,
            ..inner
        }
    }

    /// Something in the outer frame, as this one sees it.
    pub fn inwards(&self, outer: Self) -> Self {
        let (back, arm) = (self.rotation.conjugate(), outer.origin - self.origin);
        Self {
            origin: back * arm,
            rotation: back * outer.rotation,
            velocity: back * (outer.velocity - self.velocity - self.spin.cross(arm)),
            spin: back * (outer.spin - self.spin),
            ..outer
        }
    }

    /// Where its motion takes it in this many seconds.
    pub fn advanced(self, seconds: f64) -> Self {
        let turned = || (DQuat::from_scaled_axis(self.spin * seconds) * self.rotation).normalize();
        let rotation = if self.spin == DVec3::ZERO { self.rotation } else { turned() };
        Self { origin: self.origin + self.velocity * seconds, rotation, ..self }
    }

    /// Sets the motion that takes it to a pose in this many seconds, or with zero stops it. To pose a frame by a rule,
    /// call this before each step with the next pose, so that its riders feel the way there.
    pub fn head_for(&mut self, origin: DVec3, rotation: DQuat, seconds: f64) {
        let (turn, rate) = (rotation * self.rotation.conjugate(), if seconds == 0.0 { 0.0 } else { seconds.recip() });
        let angle = 2.0 * libm::atan2(turn.xyz().length(), turn.w.abs()).copysign(turn.w);
        (self.velocity, self.spin) = ((origin - self.origin) * rate, turn.xyz().normalize_or_zero() * angle * rate);
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        for (name, vector) in [("origin", self.origin), ("velocity", self.velocity), ("spin", self.spin)] {
            require!(
                vector.abs().cmplt(DVec3::splat(1e30)).all(),
                "the frame's {name} {vector} is too large or not finite"
            );
        }
        let rotation = self.rotation;
        require!(
            (rotation.length_squared() - 1.0).abs() < 1e-6,
            "the frame's rotation {rotation} is not of unit length"
        );
        Ok(())
    }
}
