//! Motion by velocity and acceleration, without physics.

use fourfold_messages::{NodeId, Result, WarningCode, require};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::scene::{Behaviour, Site};
use crate::{AnyComponent, Authority, World};

/// A component that moves and turns its node, in its parent's axes, and collides with nothing.
///
/// In each step a velocity becomes `(velocity + acceleration * dt) / (1 + damping * dt)`, is held to its limit, and
/// then moves the node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Motion {
    /// In units a second.
    pub velocity: Vec3,
    /// The axis times the radians turned in a second.
    pub angular_velocity: Vec3,
    /// The change of velocity in a second.
    pub acceleration: Vec3,
    /// The change of angular velocity in a second.
    pub angular_acceleration: Vec3,
    /// How fast velocity dies away, per second.
    pub damping: f32,
    /// How fast angular velocity dies away, per second.
    pub angular_damping: f32,
    /// The highest speed.
    pub max_speed: Option<f32>,
    /// The highest angular speed.
    pub max_angular_speed: Option<f32>,
}

impl Motion {
    /// Moving at a velocity.
    pub fn moving(velocity: Vec3) -> Self {
        Self { velocity, ..Self::default() }
    }

    /// Turning at an angular velocity.
    pub fn turning(angular_velocity: Vec3) -> Self {
        Self { angular_velocity, ..Self::default() }
    }

    /// Sets the angular velocity.
    #[must_use]
    pub const fn angular_velocity(self, angular_velocity: Vec3) -> Self {
        Self { angular_velocity, ..self }
    }

    /// Sets the acceleration.
    #[must_use]
    pub const fn acceleration(self, acceleration: Vec3) -> Self {
        Self { acceleration, ..self }
    }

    /// Sets the angular acceleration.
    #[must_use]
    pub const fn angular_acceleration(self, angular_acceleration: Vec3) -> Self {
        Self { angular_acceleration, ..self }
    }

    /// Sets the damping.
    #[must_use]
    pub const fn damping(self, damping: f32) -> Self {
        Self { damping, ..self }
    }

    /// Sets the angular damping.
    #[must_use]
    pub const fn angular_damping(self, angular_damping: f32) -> Self {
        Self { angular_damping, ..self }
    }

    /// Sets the highest speed.
    #[must_use]
    pub const fn max_speed(self, speed: f32) -> Self {
        Self { max_speed: Some(speed), ..self }
    }

    /// Sets the highest angular speed.
    #[must_use]
    pub const fn max_angular_speed(self, speed: f32) -> Self {
        Self { max_angular_speed: Some(speed), ..self }
    }

    fn accelerate(&mut self, dt: f32) {
        let next = |velocity: Vec3, acceleration: Vec3, damping: f32, limit: Option<f32>| {
            let velocity = (velocity + acceleration * dt) / (1.0 + damping * dt);
            limit.map_or(velocity, |limit| velocity.clamp_length_max(limit))
        };
        self.velocity = next(self.velocity, self.acceleration, self.damping, self.max_speed);
        self.angular_velocity =
            next(self.angular_velocity, self.angular_acceleration, self.angular_damping, self.max_angular_speed);
    }
}

impl AnyComponent for Motion {}

impl Behaviour for Motion {
    const TYPE_NAME: &'static str = "Motion";

    fn validate(&self, _: &World, _: Site) -> Result<()> {
        for vector in [self.velocity, self.angular_velocity, self.acceleration, self.angular_acceleration] {
            require!(vector.is_finite(), "the motion's velocity or acceleration {vector} is not finite");
        }
        for value in
            [self.damping, self.angular_damping].into_iter().chain(self.max_speed).chain(self.max_angular_speed)
        {
            require!(
                value >= 0.0 && value.is_finite(),
                "the motion's damping or limit {value} is negative or not finite"
            );
        }
        Ok(())
    }

    fn changed(world: &mut World, node: NodeId, _: Option<&Self>) {
        if world.has::<Self>(node) {
            world.nodes.claim(node.slot(), Authority::Kinematic);
        } else {
            world.nodes.release(node.slot(), Authority::Kinematic);
        }
    }
}

impl World {
    pub(crate) fn integrate_motion(&mut self) {
        let Some(store) = self.stores.get_mut::<Motion>() else { return };
        let (nodes, dt) = (&mut self.nodes, self.time.delta());
        let (mut refused, mut overflowed) = (Vec::new(), Vec::new());
        for (node, motion) in store.iter_mut() {
            let slot = node.slot();
            if !nodes.is_active(slot) {
                continue;
            }
            if !nodes.claim(slot, Authority::Kinematic) {
                refused.push(slot);
                continue;
            }
            motion.accelerate(dt);
            let (mut transform, turn) = (*nodes.local(slot), motion.angular_velocity * dt);
            transform.position += motion.velocity * dt;
            if turn != Vec3::ZERO {
                transform.rotation = (Quat::from_scaled_axis(turn) * transform.rotation).normalize();
            }
            if let Ok(transform) = transform.checked() {
                nodes.write(slot, transform);
                nodes.note_turn(slot, turn);
            } else {
                *motion = Motion::default();
                overflowed.push(node);
            }
        }
        for slot in refused {
            self.may_write(slot, Authority::Kinematic);
        }
        for node in overflowed {
            self.warn(
                WarningCode::NonFinite,
                Some(node),
                "its motion left the range of finite numbers, and was stopped",
            );
        }
    }
}
