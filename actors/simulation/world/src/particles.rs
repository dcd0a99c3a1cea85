//! Particles: each emitter's running state, and the step that moves it on.

mod birth;
mod emitter;
mod flight;
mod render_data;

use std::collections::VecDeque;
use std::sync::Arc;

use fourfold_core::{NodeId, Result, require};
use fourfold_graph::SceneGraph;
use fourfold_scene3d::particle_buffer::{Particle, ParticleArray, SpawnBatch, TRAIL_SAMPLES};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::columns::ColumnSource;
use crate::component::{Components, Descriptor, Exposure, Site, defaults};
use crate::physics::{Physics, scramble};
use birth::emitter_params;
pub use emitter::{Emitter, EmitterShape, ParticleCollisions, ParticleTrail, Spray};
use flight::move_particles;
use render_data::{PARTICLES, particle_buffer_count};

/// How many of its latest steps a GPU can catch up on.
const LOG_LIMIT: usize = 600;
/// How many clouds are kept for reuse, for each emitter.
const SPARES_EACH: usize = 8;

/// What an [`Emitter`] has done so far.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct EmitterState {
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
    cloud: Arc<ParticleArray>,
    /// For the GPU.
    log: Arc<VecDeque<SpawnBatch>>,
}

impl Descriptor for EmitterState {
    type Subsystem = Physics;

    const TYPE_NAME: &'static str = "Brood";
    const EXPOSURE: Exposure = Exposure::Derived;
    const COLUMN: Option<ColumnSource<Physics>> = PARTICLES;
}

impl Descriptor for Emitter {
    type Subsystem = Physics;

    const TYPE_NAME: &'static str = "Emitter";
    const COLUMN: Option<ColumnSource<Physics>> = PARTICLES;

    defaults! {
        ParticleCollisions = ParticleCollisions::bounce(0.5);
        ParticleTrail = ParticleTrail::new(1.0), needs seconds;
        Emitter = Emitter::new(0.0);
    }

    fn validate(&self, _: &SceneGraph, _: &Physics, _: Site) -> Result<()> {
        self.check()
    }

    fn changed(graph: &mut SceneGraph, physics: &mut Physics, node: NodeId, old: Option<&Self>) {
        let layout = |it: &Self| (it.on_gpu, it.on_gpu.then_some(it.capacity), it.trail.is_some());
        let new = graph.stores.component(node.slot()).map(layout);
        if old.map(layout) != new {
            graph.stores.take::<EmitterState>(node);
            let seed = scramble(node.slot() ^ scramble(graph.time.step() as u32));
            new.into_iter()
                .for_each(|_| _ = graph.put_with(physics, node, EmitterState { seed, ..EmitterState::default() }));
        }
    }
}

/// Clouds that a renderer or a snapshot may still hold. One that nothing else has is filled again.
#[derive(Default)]
pub(crate) struct ParticlePool(VecDeque<Arc<ParticleArray>>);

impl ParticlePool {
    fn take(&mut self, particles: usize) -> Arc<ParticleArray> {
        let misfit = |cloud: &Arc<ParticleArray>| cloud.particles.capacity().abs_diff(particles);
        let free = self.0.iter().enumerate().filter(|(_, cloud)| Arc::strong_count(cloud) == 1);
        free.min_by_key(|(_, cloud)| misfit(cloud))
            .map(|(at, _)| at)
            .and_then(|at| self.0.remove(at))
            .unwrap_or_default()
    }
}

pub(crate) fn living_particles(graph: &SceneGraph, emitter: NodeId) -> Result<&[Particle]> {
    require!(!graph.get::<Emitter>(emitter)?.on_gpu, "the particles of {} are on the GPU", graph.describe(emitter));
    Ok(&graph.get::<EmitterState>(emitter)?.cloud.particles)
}

pub(crate) fn living_particles_mut(graph: &mut SceneGraph, emitter: NodeId) -> Result<&mut [Particle]> {
    living_particles(graph, emitter)?;
    graph.stores.mark_unpublished::<EmitterState>(emitter.slot());
    let state = graph.stores.component_mut::<EmitterState>(emitter.slot()).expect("it was found above");
    Ok(&mut Arc::make_mut(&mut state.cloud).particles)
}

/// Keeps the emitters on and below a node that has jumped from taking that as motion.
pub(crate) fn reset_emitter_motion(graph: &mut SceneGraph, slot: u32) {
    if graph.stores.each::<EmitterState>().next().is_some() {
        for slot in graph.nodes.hierarchy.subtree(slot) {
            graph.stores.component_mut::<EmitterState>(slot).into_iter().for_each(|state| state.origin = None);
            // It may be in another physics world now.
            graph.stores.mark_unpublished::<EmitterState>(slot);
        }
    }
}

pub(crate) fn advance_particles(graph: &mut SceneGraph, physics: &Physics, pool: &mut ParticlePool) {
    let mut emitters = 0;
    while let Some((node, state)) = graph.stores.nth_mut::<EmitterState>(emitters) {
        emitters += 1;
        if graph.nodes.is_active(node.slot()) {
            let mut state = state.clone();
            let burst = graph.stores.component_mut(node.slot()).map(|it: &mut Emitter| std::mem::take(&mut it.burst));
            if burst.is_some_and(|burst| advance_emitter(graph, physics, node, burst, &mut state, pool)) {
                graph.stores.mark_unpublished::<EmitterState>(node.slot());
            }
            graph.stores.edit(node, |old| *old = state);
        } else {
            state.origin = None;
        }
    }
    pool.0.drain(..pool.0.len().saturating_sub(emitters * SPARES_EACH));
}

/// Returns whether it has anything new to show.
fn advance_emitter(
    graph: &SceneGraph,
    physics: &Physics,
    node: NodeId,
    burst: u32,
    state: &mut EmitterState,
    pool: &mut ParticlePool,
) -> bool {
    let Some(emitter) = graph.stores.component::<Emitter>(node.slot()) else { return false };
    let (delta, placement) = (graph.time.fixed_step(), physics.placement_in_space(graph, node.slot()));
    let origin = Vec3::from(placement.translation);
    let travel = origin - state.origin.replace(origin).unwrap_or(origin);
    state.owed += f64::from(emitter.rate) * delta;
    // The allowance keeps a whole number a second from coming out one short.
    let due = (state.owed + 1e-6).floor();
    state.owed -= due;
    let burst = burst.min(emitter.capacity);
    let streamed = (due as u32).min(emitter.capacity - burst);
    let (count, now) = (streamed + burst, (graph.time.step() + 1) as f64 * delta);
    if count == 0 && particle_buffer_count(graph, emitter, state) == 0 {
        return false;
    }
    let every = emitter.steps_between_samples(delta);
    let sample = if emitter.trail.is_some() && state.steps.is_multiple_of(every) {
        state.steps / every % TRAIL_SAMPLES as u64
    } else {
        u64::MAX
    };
    let (serial, place) = (state.born as u32, (state.born % u64::from(emitter.capacity)) as u32);
    let births = SpawnBatch { placement, travel, serial, count, streamed, place, sample: sample as u32 };
    (state.born, state.steps, state.time) = (state.born + u64::from(count), state.steps + 1, now);
    let age = state.steps as f64 * delta;
    state.empty_at = state.empty_at.max(if count > 0 { age + f64::from(emitter.lifetime.end) } else { 0.0 });
    if emitter.on_gpu {
        let (log, kept) =
            (Arc::make_mut(&mut state.log), ((f64::from(emitter.lifetime.end) / delta) as usize).min(LOG_LIMIT));
        log.drain(..log.len().saturating_sub(kept + 1));
        log.push_back(births);
    } else {
        let mut next = pool.take(state.cloud.particles.len() + count as usize);
        let rules = emitter_params(graph, physics, node.slot(), emitter, state.seed);
        move_particles(graph, physics, node, (emitter, &rules, &births), &state.cloud, Arc::make_mut(&mut next));
        pool.0.push_back(std::mem::replace(&mut state.cloud, next));
    }
    true
}
