//! The emitter component.

use std::f32::consts::PI;
use std::ops::Range;

use fourfold_core::{Color, Layers, Result, require, setters};
use fourfold_scene3d::particle_buffer::{KEY_LIMIT, TRAIL_SAMPLES};
use glam::{Vec3, Vec4};
use serde::{Deserialize, Serialize};

/// Where particles are born, in their emitter's space. They are spread evenly over it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum EmitterShape {
    /// At its node.
    #[default]
    Point,
    /// In a box of these full side lengths, any of which may be zero.
    Cuboid(Vec3),
    /// In a ball of this radius.
    Ball(f32),
    /// On a sphere of this radius.
    Sphere(f32),
    /// On a disc of this radius, square to Y.
    Disc(f32),
    /// On the rim of such a disc.
    Ring(f32),
}

/// Which ways particles set off, along their emitter's axes. They are spread evenly over them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Spray {
    /// Within an angle of a direction. With pi it is every way.
    Cone {
        /// The middle of the spread.
        direction: Vec3,
        /// From that to its edge.
        angle: f32,
    },
    /// The same, turning only about Z, for 2D.
    Fan {
        /// The middle of the spread.
        direction: Vec3,
        /// From that to its edge.
        angle: f32,
    },
    /// Straight away from the emitter's node.
    Outwards,
}

/// What particles do when they meet a collider. They do not push it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct ParticleCollisions {
    /// The share of their speed into the surface that they leave it with.
    pub bounce: f32,
    /// The coefficient of friction. The default is 0.2.
    pub friction: f32,
    /// Whether they die instead.
    pub kills: bool,
    /// They meet the colliders that are in one of these groups. The default is all.
    pub mask: Layers,
}

impl ParticleCollisions {
    /// They rebound with a share of their speed.
    pub const fn bounce(bounce: f32) -> Self {
        Self { bounce, friction: 0.2, kills: false, mask: Layers::ALL }
    }

    /// They die.
    pub const fn kill() -> Self {
        Self { kills: true, ..Self::bounce(0.0) }
    }

    setters! {
        /// Sets the coefficient of friction.
        friction: f32;
        /// Sets the groups of the colliders that they meet.
        mask: Layers;
    }
}

/// A ribbon along the way that each particle has come, which narrows and fades.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct ParticleTrail {
    /// How far back it reaches.
    pub seconds: f32,
    /// Its width at its head, as a share of the particle's. The default is 1.
    pub width: f32,
}

impl ParticleTrail {
    /// One that reaches this far back.
    pub const fn new(seconds: f32) -> Self {
        Self { seconds, width: 1.0 }
    }

    setters! {
        /// Sets its width.
        width: f32;
    }
}

/// A component that gives off particles. They fall, are pushed by the [`Field`](crate::Field)s of their node's physics
/// world, and stay behind when the node moves.
///
/// The node's `Material` colours them, and without one they are unlit. With a `Mesh` each is a copy of that. Otherwise
/// each is a soft dot, or the material's colour map, that faces the camera. Each range is drawn from evenly at birth.
/// `Materials`, `LevelsOfDetail` and `Instances` do not apply to particles.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Emitter {
    /// How many are born in a second.
    pub rate: f32,
    /// How many more are born in the next step, which sets this to zero.
    pub burst: u32,
    /// How many may live at once. Beyond it the oldest die. The default is 10,000.
    pub capacity: u32,
    /// Whether the GPU moves them. They are then for display only, and cost the CPU nothing each.
    pub on_gpu: bool,
    /// Where they are born.
    pub shape: EmitterShape,
    /// Which ways they set off. The default is within 0.3 radians of +Y.
    pub spray: Spray,
    /// How fast they set off. The default is 4 to 5.
    pub speed: Range<f32>,
    /// The share of the emitter's own velocity that is added. The default is 0.
    pub inherit_velocity: f32,
    /// How many seconds they live. The default is 1 to 1.5.
    pub lifetime: Range<f32>,
    /// How wide they are, or what their mesh is scaled by. The default is 0.1.
    pub size: Range<f32>,
    /// How fast they turn. Unless it is zero, they are born at any angle.
    pub spin: Range<f32>,
    /// What multiplies the material's colour.
    pub color: Range<Color>,
    /// The four channels of the application's own, each drawn apart.
    pub data: Range<Vec4>,
    /// What multiplies that colour, as up to eight keys at rising shares of a life. The default fades out at the end.
    pub color_over_life: Vec<(f32, Color)>,
    /// What multiplies their size, in the same way.
    pub size_over_life: Vec<(f32, f32)>,
    /// What the physics world's gravity is multiplied by. The default is 1.
    pub gravity_scale: f32,
    /// Their mass, for the fields that are forces. The default is 1.
    pub mass: f32,
    /// Their density, for a liquid to lift and slow them by. With `None`, which is the default, they pass through it.
    #[serde(default)]
    pub density: Option<f32>,
    /// What they do at a collider. With `None` they pass through.
    pub collisions: Option<ParticleCollisions>,
    /// The ribbon behind each.
    pub trail: Option<ParticleTrail>,
}

impl Emitter {
    /// The highest capacity. With trails it is a quarter of this.
    pub const CAPACITY_LIMIT: u32 = 2_000_000;

    /// One that gives off this many in a second.
    pub fn new(rate: f32) -> Self {
        Self {
            rate,
            burst: 0,
            capacity: 10_000,
            on_gpu: false,
            shape: EmitterShape::Point,
            spray: Spray::Cone { direction: Vec3::Y, angle: 0.3 },
            speed: 4.0..5.0,
            inherit_velocity: 0.0,
            lifetime: 1.0..1.5,
            size: 0.1..0.1,
            spin: 0.0..0.0,
            color: Color::WHITE..Color::WHITE,
            data: Vec4::ZERO..Vec4::ZERO,
            color_over_life: vec![(0.7, Color::WHITE), (1.0, Color::WHITE.alpha(0.0))],
            size_over_life: Vec::new(),
            gravity_scale: 1.0,
            mass: 1.0,
            density: None,
            collisions: None,
            trail: None,
        }
    }

    setters! {
        /// Has this many born at once in the next step.
        burst: u32;
        /// Sets how many may live at once. On the GPU a change starts them afresh.
        capacity: u32;
        /// Sets whether the GPU moves them. A change starts them afresh.
        on_gpu: bool;
        /// Sets where they are born.
        shape: EmitterShape;
        /// Sets which ways they set off.
        spray: Spray;
        /// Sets how fast they set off.
        speed: Range<f32>;
        /// Sets the share of the emitter's velocity that they get.
        inherit_velocity: f32;
        /// Sets how long they live.
        lifetime: Range<f32>;
        /// Sets how wide they are.
        size: Range<f32>;
        /// Sets how fast they turn.
        spin: Range<f32>;
        /// Sets the two colours that theirs are between.
        color: Range<Color>;
        /// Sets the channels of the application's own.
        data: Range<Vec4>;
        /// Sets what gravity is multiplied by.
        gravity_scale: f32;
        /// Sets their mass.
        mass: f32;
        /// Sets their density, so that they float or sink in a liquid.
        density: f32 => Some;
        /// Has them meet colliders.
        collisions: ParticleCollisions => Some;
        /// Gives each a trail. Gaining or losing them starts the particles afresh.
        trail: ParticleTrail => Some;
    }

    /// Sets the keys of their colour over their lives.
    pub fn color_over_life(self, keys: impl IntoIterator<Item = (f32, Color)>) -> Self {
        Self { color_over_life: keys.into_iter().collect(), ..self }
    }

    /// Sets the keys of their size over their lives.
    pub fn size_over_life(self, keys: impl IntoIterator<Item = (f32, f32)>) -> Self {
        Self { size_over_life: keys.into_iter().collect(), ..self }
    }

    pub(super) fn steps_between_samples(&self, delta: f64) -> u64 {
        let steps = self.trail.map_or(0.0, |trail| f64::from(trail.seconds) / delta);
        (steps / (TRAIL_SAMPLES - 1) as f64 - 1e-3).ceil().max(1.0) as u64
    }

    pub(super) fn check(&self) -> Result<()> {
        let limit = Self::CAPACITY_LIMIT / if self.trail.is_some() { 4 } else { 1 };
        require!(
            (1..=limit).contains(&self.capacity),
            "the emitter's capacity {} is not from 1 to {limit}",
            self.capacity
        );
        let (hit, trail) =
            (self.collisions.unwrap_or(ParticleCollisions::kill()), self.trail.unwrap_or(ParticleTrail::new(1.0)));
        let extent = match self.shape {
            EmitterShape::Point => Vec3::ZERO,
            EmitterShape::Cuboid(size) => size,
            EmitterShape::Ball(it) | EmitterShape::Sphere(it) | EmitterShape::Disc(it) | EmitterShape::Ring(it) => {
                Vec3::splat(it)
            }
        };
        let one = |value: f32| value..value;
        let (any, positive) = (f32::MIN, f32::MIN_POSITIVE);
        let numbers = [
            ("rate", one(self.rate), 0.0),
            ("lifetime", self.lifetime.clone(), positive),
            ("speed", self.speed.clone(), any),
            ("size", self.size.clone(), 0.0),
            ("spin", self.spin.clone(), any),
            ("inherited velocity", one(self.inherit_velocity), any),
            ("gravity scale", one(self.gravity_scale), any),
            ("mass", one(self.mass), positive),
            ("density", one(self.density.unwrap_or(1.0)), positive),
            ("bounce", one(hit.bounce), 0.0),
            ("friction", one(hit.friction), 0.0),
            ("trail's length", one(trail.seconds), positive),
            ("trail's width", one(trail.width), 0.0),
        ];
        let sides = extent.to_array().map(|side| ("shape's size", one(side), 0.0));
        let sizes = self.size_over_life.iter().map(|key| ("size over life", one(key.1), 0.0));
        for (name, Range { start, end }, least) in numbers.into_iter().chain(sides).chain(sizes) {
            require!(start >= least && end.is_finite(), "the emitter's {name}, {start}, is too low or not finite");
            require!(start <= end, "the emitter's {name} runs backwards, from {start} to {end}");
        }
        if let Spray::Cone { direction, angle } | Spray::Fan { direction, angle } = self.spray {
            require!(direction.try_normalize().is_some(), "the spray's direction {direction} is zero or not finite");
            require!((0.0..=PI).contains(&angle), "the spray's angle {angle} is not from 0 to pi");
        }
        let mut colors = self.color_over_life.iter().map(|key| key.1).chain([self.color.start, self.color.end]);
        require!(colors.all(Color::is_valid), "a colour of the emitter is negative or not finite");
        require!(self.data.start.is_finite() && self.data.end.is_finite(), "the emitter's data is not finite");
        check_keys(&self.color_over_life).and(check_keys(&self.size_over_life))
    }
}

fn check_keys<T>(keys: &[(f32, T)]) -> Result<()> {
    require!(keys.len() <= KEY_LIMIT, "a curve over life has {} keys, over the limit of {KEY_LIMIT}", keys.len());
    require!(
        keys.is_sorted_by_key(|key| key.0) && keys.iter().all(|key| (0.0..=1.0).contains(&key.0)),
        "the keys of a curve over life must rise from 0 to 1"
    );
    Ok(())
}
