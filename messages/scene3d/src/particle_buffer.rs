//! An emitter's particles as the renderer gets them: the particles themselves, or what it needs to move them on the GPU.

use std::collections::VecDeque;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use fourfold_core::NodeId;
use glam::{Affine3A, Vec3, Vec4};
use serde::{Deserialize, Serialize};

/// How many earlier places a trail has.
pub const TRAIL_SAMPLES: usize = 13;
/// How many keys a curve over life has at most.
pub const KEY_LIMIT: usize = 8;

/// One particle, in the space of its emitter's physics world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Particle {
    /// Where it is.
    pub position: Vec3,
    /// The seconds since its birth.
    pub age: f32,
    /// Its velocity.
    pub velocity: Vec3,
    /// The age at which it dies.
    pub lifetime: f32,
    /// Four channels of the application's own, which a material's graph reads as `Attribute::FIRST`.
    pub data: Vec4,
    /// Its width, before the emitter's curve.
    pub size: f32,
    /// The angle that it was born at.
    pub angle: f32,
    /// How fast it turns.
    pub spin: f32,
    /// Where its colour is between the emitter's two, from 0 to 1.
    pub shade: f32,
}

/// Particles from the oldest to the youngest, and a ring of earlier places for each if they have trails.
#[derive(Clone, Debug, Default)]
pub struct ParticleArray {
    pub particles: Vec<Particle>,
    pub trails: Vec<[Vec4; TRAIL_SAMPLES]>,
}

impl Serialize for ParticleArray {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        [bytemuck::cast_slice(&self.particles), bytemuck::cast_slice(&self.trails)]
            .map(serde_bytes::Bytes::new)
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for ParticleArray {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let [particles, trails] = <[serde_bytes::ByteBuf; 2]>::deserialize(deserializer)?;
        Ok(Self { particles: bytemuck::pod_collect_to_vec(&particles), trails: bytemuck::pod_collect_to_vec(&trails) })
    }
}

/// The particles that one step adds. This and the next two are as `simulate.wgsl` reads them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct SpawnBatch {
    pub placement: Affine3A,
    /// How far the emitter has come in the step.
    pub travel: Vec3,
    /// The serial number of the first.
    pub serial: u32,
    pub count: u32,
    /// How many of them are spread over the step. The rest come at its end.
    pub streamed: u32,
    /// Where the first goes in the GPU's ring of particles.
    pub place: u32,
    /// Where in each trail the step notes the place that it starts from, or a number past the end.
    pub sample: u32,
}

/// An emitter's numbers. Each pair is a range.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct EmitterParams {
    pub lifetime: [f32; 2],
    pub speed: [f32; 2],
    pub size: [f32; 2],
    pub spin: [f32; 2],
    pub data: [Vec4; 2],
    /// Half the size of the shape that they are born in.
    pub extent: Vec3,
    pub shape: u32,
    /// Each a vector in `xyz`: the spray's direction, with its angle in `w`, and two that are square to it.
    pub spray_axes: [Vec4; 3],
    pub gravity: Vec3,
    pub spray: u32,
    pub seed: u32,
    pub capacity: u32,
    pub inherit: f32,
    pub mass: f32,
    pub bounce: f32,
    pub friction: f32,
    pub kills: u32,
    pub delta: f32,
}

/// A field, an obstacle, or a box round some obstacles that follow it.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct ParticleAffector {
    /// It has no scale.
    pub placement: Affine3A,
    pub vector: Vec3,
    pub kind: u32,
    pub numbers: Vec4,
    /// Half the size of what it fills.
    pub extent: Vec3,
    pub shape: u32,
    pub reach: f32,
    pub falloff: u32,
    /// For turbulence, the whole turns that its eddies have made. For a box round others, how many those are.
    pub turns: u32,
    pub padding: u32,
}

impl ParticleAffector {
    /// Each kind from here on is a custom field.
    pub const FIRST_CUSTOM: u32 = 16;
}

/// What the GPU needs to bring its own particles up to date.
#[derive(Debug)]
pub struct Program {
    pub rules: EmitterParams,
    /// How many steps the emitter has taken, and the latest of them.
    pub steps: u64,
    pub log: Arc<VecDeque<SpawnBatch>>,
    pub affectors: Vec<ParticleAffector>,
    /// The WGSL of the custom fields among those.
    pub custom: Vec<&'static str>,
}

#[derive(Clone, Debug)]
pub enum Population {
    Cpu(Arc<ParticleArray>),
    Gpu(Arc<Program>),
}

/// How particles look over their lives, as `draw.wgsl` reads it.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct ParticleStyle {
    pub colors: [Vec4; KEY_LIMIT],
    /// The shares of life of a key of colour and of a key of size, and that size.
    pub keys: [Vec4; KEY_LIMIT],
    pub shades: [Vec4; 2],
    /// The seconds that a trail lasts, which is zero for none, its width, the age of its newest sample, and the seconds
    /// between two.
    pub trail: Vec4,
    pub newest_sample: u32,
    pub padding: [u32; 3],
}

/// An emitter's particles, as a view's column has them.
#[derive(Clone, Debug)]
pub struct ParticleBuffer {
    /// The node of the physics world that they are in.
    pub space: Option<NodeId>,
    /// The simulated seconds that they stand at.
    pub time: f64,
    /// How many to draw. On the GPU some of those may be dead.
    pub count: u32,

    pub style: ParticleStyle,
    pub population: Population,
}

impl ParticleBuffer {
    pub fn has_trails(&self) -> bool {
        self.style.trail.x > 0.0
    }
}
