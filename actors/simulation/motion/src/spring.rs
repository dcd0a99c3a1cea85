//! The damped spring, solved exactly.

use std::ops::{Add, Mul, Sub};

use fourfold_core::{Result, require};
use serde::{Deserialize, Serialize};

/// Pulls a number or a vector towards a target. It is solved exactly, so it is stable at any stiffness and step.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct SpringDamper {
    frequency: f32,
    damping_ratio: f32,
}

#[derive(Deserialize)]
struct Unchecked {
    frequency: f32,
    damping_ratio: f32,
}

#[doc(hidden)]
impl TryFrom<Unchecked> for SpringDamper {
    type Error = fourfold_core::Error;

    fn try_from(Unchecked { frequency, damping_ratio }: Unchecked) -> Result<Self> {
        Self::new(frequency, damping_ratio)
    }
}

impl SpringDamper {
    /// A spring that would swing at `frequency` radians a second if it were not damped. With a ratio under 1 it
    /// overshoots, at 1 it is as quick as it can be without, and over 1 it creeps.
    ///
    /// # Errors
    ///
    /// The frequency is not positive, the ratio is negative, or either is not finite.
    pub fn new(frequency: f32, damping_ratio: f32) -> Result<Self> {
        require!(frequency > 0.0 && frequency.is_finite(), "a spring's frequency must be positive, not {frequency}");
        require!(
            damping_ratio >= 0.0 && damping_ratio.is_finite(),
            "the damping ratio {damping_ratio} is negative or not finite"
        );
        Ok(Self { frequency, damping_ratio })
    }

    /// A spring that does not overshoot, and trails a steadily moving target by this many seconds.
    pub fn trailing(seconds: f32) -> Result<Self> {
        require!(seconds > 0.0 && seconds.is_normal(), "a spring's lag must be positive, not {seconds}");
        Self::new(2.0 / seconds, 1.0)
    }

    /// A value and its velocity, `delta` seconds on.
    pub fn step<V>(self, (value, velocity): (V, V), target: V, delta: f32) -> (V, V)
    where
        V: Copy + Add<Output = V> + Sub<Output = V> + Mul<f32, Output = V>,
    {
        let ([[a, b], [c, d]], offset) = (self.transition(delta.into()), value - target);
        (target + offset * a as f32 + velocity * b as f32, offset * c as f32 + velocity * d as f32)
    }

    /// How far something moves in `delta` seconds, and its velocity then, if its target is at `offset` from it.
    #[doc(hidden)]
    pub fn travel(self, velocity: glam::Vec3, offset: glam::Vec3, delta: f32) -> (glam::Vec3, glam::Vec3) {
        let [[a, b], [c, d]] = self.transition(delta.into());
        (offset * (1.0 - a) as f32 + velocity * b as f32, velocity * d as f32 - offset * c as f32)
    }

    /// What each unit of offset and of velocity adds to the acceleration.
    pub(crate) fn gains(self) -> [f64; 2] {
        let frequency = f64::from(self.frequency);
        [-frequency * frequency, -2.0 * frequency * f64::from(self.damping_ratio)]
    }

    /// The rows of the matrix that takes an offset and a velocity through `time`.
    pub(crate) fn transition(self, time: f64) -> [[f64; 2]; 2] {
        let (frequency, ratio) = (f64::from(self.frequency), f64::from(self.damping_ratio));
        let (decay, beat) = (frequency * ratio, frequency * (1.0 - ratio * ratio).abs().sqrt());
        let (even, odd) = if ratio > 1.0 {
            let (slow, fast) = (libm::exp((beat - decay) * time), libm::exp(-(beat + decay) * time));
            ((slow + fast) / 2.0, (slow - fast) / (2.0 * beat))
        } else {
            let (left, (sin, cos)) = (libm::exp(-decay * time), libm::sincos(beat * time));
            (left * cos, left * if ratio < 1.0 { sin / beat } else { time })
        };
        [[even + decay * odd, odd], [-frequency * frequency * odd, even - decay * odd]]
    }
}
