//! Particles: each emitter's running state, and the step that moves it on.

mod birth;
mod emitter;
mod flight;
mod outlook;

use std::collections::VecDeque;
use std::sync::Arc;

use fourfold_messages::swarm::{Births, Cloud, Particle, TRAIL_SAMPLES};
use fourfold_messages::{NodeId, Result, require};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::scene::{Behaviour, Site};
use crate::{AnyComponent, World};
pub(crate) use birth::scramble;
pub use emitter::{Emitter, EmitterShape, ParticleCollisions, ParticleTrail, Spray};

/// How many of its latest steps a GPU can catch up on.
const LOG_LIMIT: usize = 600;
/// How many clouds are kept for reuse, for each emitter.
const SPARES_EACH: usize = 8;

/// What an [`Emitter`] has done so far.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Brood {
    seed: u32,
    born: u64,
    /// The part of a particle that the rate has yet to give.
    owed: f64,
    /// Counts only the steps in which it had particles.
    steps: u64,
    /// Where the emitter was a step ago, unless it has jumped or been disabled since.
    origin: Option<Vec3>,
    /// The simulated seconds that it stands at.
    time: f64,
    /// By when all its particles are dead, in the seconds of its own steps.
    empty_at: f64,
    cloud: Arc<Cloud>,
    /// For the GPU.
    log: Arc<VecDeque<Births>>,
}

impl AnyComponent for Brood {}

impl Behaviour for Brood {
    const TYPE_NAME: &'static str = "Brood";
}

impl AnyComponent for Emitter {}

impl Behaviour for Emitter {
    const TYPE_NAME: &'static str = "Emitter";
    const DRESSES: bool = true;

    fn validate(&self, _: &World, _: Site) -> Result<()> {
        self.check()
    }

    fn changed(world: &mut World, node: NodeId, old: Option<&Self>) {
        let layout = |it: &Self| (it.on_gpu, it.on_gpu.then_some(it.capacity), it.trail.is_some());
        let new = world.stores.component(node.slot()).map(layout);
        if old.map(layout) != new {
            world.stores.take::<Brood>(node);
            let seed = scramble(node.slot() ^ scramble(world.time.step as u32));
            new.into_iter().for_each(|_| _ = world.put(node, Brood { seed, ..Brood::default() }));
        }
        world.nodes.reshape(node.slot());
    }
}

/// Clouds that a renderer or a snapshot may still hold. One that nothing else has is filled again.
#[derive(Default)]
pub(crate) struct Spares(VecDeque<Arc<Cloud>>);

impl Spares {
    fn take(&mut self, particles: usize) -> Arc<Cloud> {
        let misfit = |cloud: &Arc<Cloud>| cloud.particles.capacity().abs_diff(particles);
        let free = self.0.iter().enumerate().filter(|(_, cloud)| Arc::strong_count(cloud) == 1);
        free.min_by_key(|(_, cloud)| misfit(cloud))
            .map(|(at, _)| at)
            .and_then(|at| self.0.remove(at))
            .unwrap_or_default()
    }
}

impl World {
    /// An emitter's living particles, from the oldest to the youngest.
    ///
    /// # Errors
    ///
    /// The node has no [`Emitter`], or its particles are on the GPU.
    pub fn particles(&self, emitter: NodeId) -> Result<&[Particle]> {
        require!(!self.get::<Emitter>(emitter)?.on_gpu, "the particles of {} are on the GPU", self.describe(emitter));
        Ok(&self.get::<Brood>(emitter)?.cloud.particles)
    }

    /// The same, to change. One whose age reaches its lifetime, or that is no longer finite, is gone after the next step.
    pub fn particles_mut(&mut self, emitter: NodeId) -> Result<&mut [Particle]> {
        self.particles(emitter)?;
        self.nodes.reshape(emitter.slot());
        let brood = self.stores.component_mut::<Brood>(emitter.slot()).expect("it was found above");
        Ok(&mut Arc::make_mut(&mut brood.cloud).particles)
    }

    /// Keeps the emitters on and below a node that has jumped from taking that as motion.
    pub(crate) fn uproot_emitters(&mut self, slot: u32) {
        if self.stores.each::<Brood>().next().is_some() {
            for slot in self.nodes.hierarchy.subtree(slot) {
                self.stores.component_mut::<Brood>(slot).into_iter().for_each(|brood| brood.origin = None);
            }
        }
    }

    pub(crate) fn advance_particles(&mut self) {
        let (mut emitters, mut spares) = (0, std::mem::take(&mut self.scratch.clouds));
        while let Some((node, brood)) = self.stores.nth_mut::<Brood>(emitters) {
            emitters += 1;
            if self.nodes.is_active(node.slot()) {
                let mut brood = brood.clone();
                let burst =
                    self.stores.component_mut(node.slot()).map(|it: &mut Emitter| std::mem::take(&mut it.burst));
                if burst.is_some_and(|burst| self.advance_brood(node, burst, &mut brood, &mut spares)) {
                    self.nodes.reshape(node.slot());
                }
                self.stores.edit(node, |old| *old = brood);
            } else {
                brood.origin = None;
            }
        }
        spares.0.drain(..spares.0.len().saturating_sub(emitters * SPARES_EACH));
        self.scratch.clouds = spares;
    }

    /// Returns whether it has anything new to show.
    fn advance_brood(&self, node: NodeId, burst: u32, brood: &mut Brood, spares: &mut Spares) -> bool {
        let Some(emitter) = self.stores.component::<Emitter>(node.slot()) else { return false };
        let (delta, placement) = (self.time.delta, self.placement_in_space(node.slot()));
        let origin = Vec3::from(placement.translation);
        let travel = origin - brood.origin.replace(origin).unwrap_or(origin);
        brood.owed += f64::from(emitter.rate) * delta;
        // The allowance keeps a whole number a second from coming out one short.
        let due = (brood.owed + 1e-6).floor();
        brood.owed -= due;
        let burst = burst.min(emitter.capacity);
        let streamed = (due as u32).min(emitter.capacity - burst);
        let (count, now) = (streamed + burst, (self.time.step + 1) as f64 * delta);
        if count == 0 && self.swarm_count(emitter, brood) == 0 {
            return false;
        }
        let every = emitter.steps_between_samples(delta);
        let sample = if emitter.trail.is_some() && brood.steps.is_multiple_of(every) {
            brood.steps / every % TRAIL_SAMPLES as u64
        } else {
            u64::MAX
        };
        let (serial, place) = (brood.born as u32, (brood.born % u64::from(emitter.capacity)) as u32);
        let births = Births { placement, travel, serial, count, streamed, place, sample: sample as u32 };
        (brood.born, brood.steps, brood.time) = (brood.born + u64::from(count), brood.steps + 1, now);
        let age = brood.steps as f64 * delta;
        brood.empty_at = brood.empty_at.max(if count > 0 { age + f64::from(emitter.lifetime.end) } else { 0.0 });
        if emitter.on_gpu {
            let (log, kept) =
                (Arc::make_mut(&mut brood.log), ((f64::from(emitter.lifetime.end) / delta) as usize).min(LOG_LIMIT));
            log.drain(..log.len().saturating_sub(kept + 1));
            log.push_back(births);
        } else {
            let mut next = spares.take(brood.cloud.particles.len() + count as usize);
            let rules = self.rules(node.slot(), emitter, brood.seed);
            self.fly(node, (emitter, &rules, &births), &brood.cloud, Arc::make_mut(&mut next));
            spares.0.push_back(std::mem::replace(&mut brood.cloud, next));
        }
        true
    }
}
