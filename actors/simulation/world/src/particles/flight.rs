//! One step of the particles that the CPU moves.

use fourfold_core::NodeId;
use fourfold_graph::SceneGraph;
use fourfold_scene3d::Ray;
use fourfold_scene3d::particle_buffer::{EmitterParams, Particle, ParticleArray, SpawnBatch, TRAIL_SAMPLES};
use fourfold_solver::Dimension;
use glam::Vec3;

use super::birth::newborn;
use super::emitter::Emitter;
use crate::physics::{Physics, QueryOptions};

/// How many particles go through all the fields together, so that they stay in the cache.
const BATCH: usize = 256;
/// How many surfaces a particle can meet in a step, and how far off each it is left. `particle_buffer.wgsl` has the same.
const BOUNCES: usize = 3;
const CLEARANCE: f32 = 1e-3;

/// Fills `next` with what `cloud` becomes.
pub(super) fn move_particles(
    graph: &SceneGraph,
    physics: &Physics,
    node: NodeId,
    (emitter, rules, births): (&Emitter, &EmitterParams, &SpawnBatch),
    cloud: &ParticleArray,
    next: &mut ParticleArray,
) {
    let (fields, delta, has_trails) = (physics.fields_on(graph, node), rules.delta, emitter.trail.is_some());
    let options =
        emitter.collisions.map(|it| QueryOptions::new().within(physics.space_of(graph, node.slot())).mask(it.mask));
    let is_flat = physics.settings_of(graph, node.slot()).dimension == Dimension::Two;
    let plane = if is_flat { Vec3::ONE.with_z(0.0) } else { Vec3::ONE };
    let lives = |particle: &Particle| particle.age + delta < particle.lifetime && particle.position.is_finite();
    let coast = |particle: &mut Particle, seconds: f32| match options {
        Some(options) if seconds > 0.0 => bounce(graph, physics, particle, seconds, rules, options, plane),
        _ => particle.position += particle.velocity * seconds,
    };
    let ParticleArray { particles, trails } = next;
    particles.clear();
    trails.clear();
    for (number, batch) in cloud.particles.chunks(BATCH).enumerate() {
        let start = particles.len();
        particles.extend(batch.iter().filter(|particle| lives(particle)));
        for (index, particle) in batch.iter().enumerate().filter(|(_, particle)| has_trails && lives(particle)) {
            let (here, old) = (particle.position.extend(0.0), cloud.trails.get(number * BATCH + index));
            let mut trail = old.copied().unwrap_or([here; TRAIL_SAMPLES]);
            trail.get_mut(births.sample as usize).into_iter().for_each(|sample| *sample = here);
            trails.push(trail);
        }
        let batch = &mut particles[start..];
        fields.iter().for_each(|field| field.push_particles(graph, physics, node, (rules, emitter.density), batch));
        for particle in batch {
            particle.velocity += rules.gravity * delta;
            particle.age += delta;
            coast(particle, delta);
        }
    }
    for mut particle in (0..births.count).map(|index| newborn(rules, births, index)) {
        trails.extend(has_trails.then_some([particle.position.extend(0.0); TRAIL_SAMPLES]));
        let age = particle.age;
        coast(&mut particle, age);
        particles.push(particle);
    }
    if options.is_some() && rules.kills != 0 {
        let mut kept = particles.iter().map(|particle| particle.age < particle.lifetime);
        trails.retain(|_| kept.next() == Some(true));
        particles.retain(|particle| particle.age < particle.lifetime);
    }
    let excess = particles.len().saturating_sub(rules.capacity as usize);
    particles.drain(..excess);
    trails.drain(..excess.min(trails.len()));
}

/// Moves a particle for the seconds that are `left`. It is free to leave a collider that it starts in.
fn bounce(
    graph: &SceneGraph,
    physics: &Physics,
    particle: &mut Particle,
    mut left: f32,
    rules: &EmitterParams,
    options: QueryOptions<'_>,
    plane: Vec3,
) {
    for _ in 0..BOUNCES {
        let (way, reach) = (particle.velocity * left, (particle.velocity * plane).length() * left);
        let hit = physics.cast_ray(graph, Ray::new(particle.position, way), options.reach(reach)).ok().flatten();
        let Some(hit) = hit.filter(|hit| hit.normal.dot(way) < 0.0) else { return particle.position += way };
        particle.position += way * (hit.distance / reach) + hit.normal * CLEARANCE;
        left *= 1.0 - hit.distance / reach;
        if rules.kills != 0 {
            return particle.age = particle.lifetime;
        }
        let closing = -particle.velocity.dot(hit.normal);
        let along = particle.velocity + hit.normal * closing;
        let slowed = (along.length() - rules.friction * (1.0 + rules.bounce) * closing).max(0.0);
        particle.velocity = along.normalize_or_zero() * slowed + hit.normal * closing * rules.bounce;
    }
}
