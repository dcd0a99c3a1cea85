//! Noise that depends only on a seed, the step and its place in a reading. So it takes nothing from the world's random numbers.

use std::f64::consts::TAU;

use fourfold_core::{NodeId, Result, require};
use fourfold_graph::SceneGraph;
use glam::Vec3;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The noise of one reading.
#[derive(Clone, Copy)]
pub(super) struct Noise(u64);

pub(super) fn check_deviation(deviation: f32) -> Result<()> {
    require!((0.0..1e15).contains(&deviation), "the sensor's noise {deviation} is negative or not finite");
    Ok(())
}

impl Noise {
    /// A sensor with no seed has its node's slot for one.
    pub(super) fn new(graph: &SceneGraph, node: NodeId, kind: &str, seed: Option<u64>) -> Self {
        let own = xxh3_64_with_seed(kind.as_bytes(), seed.unwrap_or(!u64::from(node.slot())));
        Self(xxh3_64_with_seed(&graph.time.step().to_le_bytes(), own))
    }

    /// A normal deviate, by the Box-Muller transform.
    pub(super) fn at(self, place: usize, deviation: f32) -> f32 {
        if deviation == 0.0 {
            return 0.0;
        }
        let bits = xxh3_64_with_seed(&(place as u64).to_le_bytes(), self.0);
        let [radial, angular] = [bits >> 32, bits].map(|half| (f64::from(half as u32) + 0.5) / (1_u64 << 32) as f64);
        ((-2.0 * libm::log(radial)).sqrt() * libm::cos(TAU * angular)) as f32 * deviation
    }

    pub(super) fn vector(self, place: usize, deviation: f32) -> Vec3 {
        Vec3::from_array([0, 1, 2].map(|axis| self.at(3 * place + axis, deviation)))
    }
}
