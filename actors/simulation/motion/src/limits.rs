//! Reaching a goal as fast as a highest speed and acceleration allow.

use fourfold_core::{Result, require};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// A highest speed, and perhaps a highest acceleration.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// The highest speed.
    pub speed: f32,
    /// The highest acceleration.
    pub acceleration: Option<f32>,
}

impl Limits {
    /// Refuses a limit that allows no motion.
    pub fn check(self) -> Result<()> {
        for limit in self.acceleration.into_iter().chain([self.speed]) {
            require!(limit > 0.0 && limit.is_finite(), "a highest speed or acceleration must be positive, not {limit}");
        }
        Ok(())
    }

    /// The velocity for the next step that is nearest to `wanted`.
    pub fn towards(self, velocity: Vec3, wanted: Vec3, delta: f32) -> Vec3 {
        let wanted = wanted.clamp_length_max(self.speed);
        match self.acceleration.map(|most| most * delta) {
            Some(most) if wanted.distance(velocity) > most => velocity + (wanted - velocity).clamp_length_max(most),
            _ => wanted,
        }
    }

    /// The highest velocity along `offset` from which whole steps of braking end exactly there.
    pub fn closing(self, offset: Vec3, delta: f32) -> Vec3 {
        let in_one_step = offset.length() / delta;
        let speed = self.acceleration.map_or(in_one_step, |most| {
            let change = most * delta;
            let steps = ((0.25 + 2.0 * in_one_step / change).sqrt() - 0.5).floor();
            in_one_step / (steps + 1.0) + change * steps / 2.0
        });
        offset.normalize_or_zero() * speed.min(self.speed)
    }

    /// The velocity for the next step, on the way to a stop at `offset`.
    pub fn approach(self, velocity: Vec3, offset: Vec3, delta: f32) -> Vec3 {
        self.towards(velocity, self.closing(offset, delta), delta)
    }
}
