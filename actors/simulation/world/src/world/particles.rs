//! The world's calls for particles.

use fourfold_core::{NodeId, Result};
use fourfold_scene3d::particle_buffer::Particle;

use super::World;
use crate::particles;

impl World {
    /// An emitter's living particles, from the oldest to the youngest.
    ///
    /// # Errors
    ///
    /// The node has no [`Emitter`](crate::Emitter), or its particles are on the GPU.
    pub fn particles(&self, emitter: NodeId) -> Result<&[Particle]> {
        particles::living_particles(&self.graph, emitter)
    }

    /// The same, to change. One whose age reaches its lifetime, or that is no longer finite, is gone after the next step.
    pub fn particles_mut(&mut self, emitter: NodeId) -> Result<&mut [Particle]> {
        particles::living_particles_mut(&mut self.graph, emitter)
    }
}
