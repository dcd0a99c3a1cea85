//! What a particle is born as. It depends only on its serial number, and `particle_buffer.wgsl` works out the same.

use std::f32::consts::TAU;

use fourfold_graph::SceneGraph;
use fourfold_scene3d::particle_buffer::{EmitterParams, Particle, SpawnBatch};
use glam::{Vec3, Vec4};

use super::emitter::{Emitter, EmitterShape, ParticleCollisions, Spray};
use crate::physics::{Physics, scramble};

/// The codes that the rules give shapes and sprays.
const CUBOID: u32 = 0;
const BALL: u32 = 1;
const SPHERE: u32 = 2;
const DISC: u32 = 3;
const RING: u32 = 4;
const CONE: u32 = 0;
const FAN: u32 = 1;
const OUTWARDS: u32 = 2;

pub(super) fn emitter_params(
    graph: &SceneGraph,
    physics: &Physics,
    slot: u32,
    emitter: &Emitter,
    seed: u32,
) -> EmitterParams {
    let (shape, extent) = match emitter.shape {
        EmitterShape::Point => (SPHERE, Vec3::ZERO),
        EmitterShape::Cuboid(size) => (CUBOID, size / 2.0),
        EmitterShape::Ball(radius) => (BALL, Vec3::splat(radius)),
        EmitterShape::Sphere(radius) => (SPHERE, Vec3::splat(radius)),
        EmitterShape::Disc(radius) => (DISC, Vec3::splat(radius)),
        EmitterShape::Ring(radius) => (RING, Vec3::splat(radius)),
    };
    let (spray, way, angle) = match emitter.spray {
        Spray::Cone { direction, angle } => (CONE, direction.normalize(), angle),
        Spray::Fan { direction, angle } => (FAN, direction.normalize(), angle),
        Spray::Outwards => (OUTWARDS, Vec3::Y, 0.0),
    };
    let right = Vec3::Z.cross(way).normalize_or(Vec3::X);
    let ParticleCollisions { bounce, friction, kills, .. } = emitter.collisions.unwrap_or(ParticleCollisions::kill());
    let [lifetime, speed, size, spin] =
        [&emitter.lifetime, &emitter.speed, &emitter.size, &emitter.spin].map(|range| [range.start, range.end]);
    EmitterParams {
        lifetime,
        speed,
        size,
        spin,
        data: [emitter.data.start, emitter.data.end],
        extent,
        shape,
        spray_axes: [way.extend(angle), right.extend(0.0), way.cross(right).extend(0.0)],
        gravity: physics.settings_of(graph, slot).gravity * emitter.gravity_scale,
        spray,
        seed,
        capacity: emitter.capacity,
        inherit: emitter.inherit_velocity,
        mass: emitter.mass,
        bounce,
        friction,
        kills: kills.into(),
        delta: graph.time.delta(),
    }
}

/// A point on the unit sphere, at a height and a share of the way round Y.
fn on_sphere(height: f32, turn: f32) -> Vec3 {
    let ((sin, cos), radius) = (libm::sincosf(turn * TAU), (1.0 - height * height).max(0.0).sqrt());
    Vec3::new(cos * radius, height, sin * radius)
}

/// It stands where it was born, and has yet to move for its age.
pub(super) fn newborn(rules: &EmitterParams, births: &SpawnBatch, index: u32) -> Particle {
    let seed = scramble(rules.seed ^ scramble(births.serial.wrapping_add(index)));
    let draw = |which: u32| (scramble(seed.wrapping_add(which)) >> 8) as f32 / 16_777_216.0;
    let within = |[low, high]: [f32; 2], which| low + (high - low) * draw(which);
    let unit = match rules.shape {
        CUBOID => Vec3::new(draw(0), draw(1), draw(2)) * 2.0 - 1.0,
        BALL => on_sphere(draw(0) * 2.0 - 1.0, draw(1)) * libm::cbrtf(draw(2)),
        SPHERE => on_sphere(draw(0) * 2.0 - 1.0, draw(1)),
        DISC => on_sphere(0.0, draw(1)) * draw(2).sqrt(),
        _ => on_sphere(0.0, draw(1)),
    };
    let ([axis, right, up], angle) = (rules.spray_axes.map(Vec4::truncate), rules.spray_axes[0].w);
    let way = match rules.spray {
        CONE => {
            let about = on_sphere(within([1.0, libm::cosf(angle)], 3), draw(4));
            right * about.x + axis * about.y + up * about.z
        }
        FAN => {
            let (sin, cos) = libm::sincosf(within([-angle, angle], 3));
            axis * cos + right * sin
        }
        _ => (unit * rules.extent).normalize_or(unit),
    };
    let early = if index < births.streamed { 1.0 - (index as f32 + 0.5) / births.streamed as f32 } else { 0.0 };
    let launch = births.placement.transform_vector3(way).normalize_or_zero() * within(rules.speed, 5);
    let (velocity, age) = (launch + births.travel * rules.inherit / rules.delta, early * rules.delta);
    let shares = Vec4::from_array([11, 12, 13, 14].map(draw));
    let mut particle = Particle::default();
    particle.position = births.placement.transform_point3(unit * rules.extent) - births.travel * early;
    (particle.velocity, particle.age, particle.lifetime) = (velocity, age, within(rules.lifetime, 6));
    (particle.size, particle.spin, particle.shade) = (within(rules.size, 7), within(rules.spin, 8), draw(9));
    particle.angle = if rules.spin == [0.0; 2] { 0.0 } else { draw(10) * TAU };
    particle.data = rules.data[0] + (rules.data[1] - rules.data[0]) * shares;
    particle
}
