//! The rigid body component.

use fourfold_messages::{Result, require};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// What moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum BodyKind {
    /// Nothing. It stays with its node, and jumps if the node is moved.
    Static,
    /// Gravity, impulses and collisions.
    Dynamic,
    /// Its node. It travels to wherever the node is put, and pushes dynamic bodies on the way.
    KinematicPosition,
    /// Its velocity, which nothing but the application changes.
    KinematicVelocity,
}

impl BodyKind {
    /// Whether the solver moves the node, and not the other way round.
    #[doc(hidden)]
    pub fn moves_its_node(self) -> bool {
        matches!(self, Self::Dynamic | Self::KinematicVelocity)
    }
}

/// A component that makes its node a rigid body.
///
/// Its shape and mass come from the colliders on its node and below it. With none, it is as heavy and as hard to
/// turn as a ball of 1 kg and 1 m across.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Body {
    /// What moves it.
    pub kind: BodyKind,
    /// The velocity that it starts with, in world space. A change to either initial velocity applies at once.
    pub initial_velocity: Vec3,
    /// The angular velocity that it starts with, in radians a second about world axes.
    pub initial_angular_velocity: Vec3,
    /// Whether it stops being simulated while it lies still. The default is true.
    pub can_sleep: bool,
}

impl Body {
    /// A body of a kind, at rest.
    pub const fn new(kind: BodyKind) -> Self {
        Self { kind, initial_velocity: Vec3::ZERO, initial_angular_velocity: Vec3::ZERO, can_sleep: true }
    }

    /// A body that falls and collides.
    pub const fn dynamic() -> Self {
        Self::new(BodyKind::Dynamic)
    }

    /// A static body.
    pub const fn fixed() -> Self {
        Self::new(BodyKind::Static)
    }

    /// A body that follows its node.
    pub const fn kinematic_position() -> Self {
        Self::new(BodyKind::KinematicPosition)
    }

    /// A body that keeps the velocity that it is given.
    pub const fn kinematic_velocity() -> Self {
        Self::new(BodyKind::KinematicVelocity)
    }

    /// Sets the velocity that it starts with.
    #[must_use]
    pub const fn velocity(self, initial_velocity: Vec3) -> Self {
        Self { initial_velocity, ..self }
    }

    /// Sets the angular velocity that it starts with.
    #[must_use]
    pub const fn angular_velocity(self, initial_angular_velocity: Vec3) -> Self {
        Self { initial_angular_velocity, ..self }
    }

    /// Sets whether it may sleep.
    #[must_use]
    pub const fn can_sleep(self, can_sleep: bool) -> Self {
        Self { can_sleep, ..self }
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        for velocity in [self.initial_velocity, self.initial_angular_velocity] {
            require!(
                velocity.length_squared().is_finite(),
                "the body's velocity {velocity} is too large or not finite"
            );
        }
        Ok(())
    }
}
