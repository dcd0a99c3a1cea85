//! Simulation time.

use serde::{Deserialize, Serialize};

/// Time as a step sees it. It derives from the count of steps, never from a clock.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Time {
    pub step: u64,
    pub delta: f64,
}

impl Default for Time {
    fn default() -> Self {
        Self { step: 0, delta: 1.0 / 60.0 }
    }
}

impl Time {
    /// How many steps have finished.
    #[inline]
    pub fn step(self) -> u64 {
        self.step
    }

    /// The length of a step in seconds. The time scale does not change it.
    #[inline]
    pub fn delta(self) -> f32 {
        self.delta as f32
    }

    /// The same exactly, as `Builder::fixed_step` takes it.
    #[inline]
    pub fn fixed_step(self) -> f64 {
        self.delta
    }

    /// The seconds that the finished steps add up to.
    #[inline]
    pub fn elapsed(self) -> f64 {
        self.step as f64 * self.delta
    }
}
