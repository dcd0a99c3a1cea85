//! The world's random numbers.

use std::ops::Range;

use glam::{Quat, Vec3};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};
use serde::{Deserialize, Serialize};

/// A seeded generator, whose state is part of the state hash.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Random(Pcg32);

impl Default for Random {
    fn default() -> Self {
        Self::seeded(0)
    }
}

impl Random {
    /// The generator for a seed.
    pub fn seeded(seed: u64) -> Self {
        Self(Pcg32::seed_from_u64(seed))
    }

    /// A number spread evenly over a range.
    pub fn range(&mut self, range: Range<f32>) -> f32 {
        let unit = (self.0.next_u32() >> 8) as f32 / (1 << 24) as f32;
        range.start * (1.0 - unit) + range.end * unit
    }

    /// A number under `count`, or zero if `count` is.
    pub fn index(&mut self, count: usize) -> usize {
        ((u128::from(self.0.next_u64()) * count as u128) >> 64) as usize
    }

    /// A point spread evenly over the box between two corners.
    pub fn point(&mut self, low: Vec3, high: Vec3) -> Vec3 {
        Vec3::from_array([0, 1, 2].map(|axis| self.range(low[axis]..high[axis])))
    }

    /// A rotation spread evenly over all of them.
    pub fn rotation(&mut self) -> Quat {
        loop {
            let inside = Quat::from_array([(); 4].map(|()| self.range(-1.0..1.0)));
            if (1e-4..=1.0).contains(&inside.length_squared()) {
                return inside.normalize();
            }
        }
    }
}
