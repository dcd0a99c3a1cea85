//! The field component, and the force that each kind gives.

use std::borrow::Cow;
use std::collections::BTreeMap;

use fourfold_core::{Layers, NodeId, Result, require};
use fourfold_graph::SceneGraph;
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// What a field is asked about, in the space of the field's node without its scale.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FieldSample {
    /// The node of the body, soft body or emitter.
    pub node: NodeId,
    /// Where its centre of mass will be about half-way through the step.
    pub position: Vec3,
    /// Its velocity.
    pub velocity: Vec3,
    /// Its mass.
    pub mass: f32,
    /// The simulated seconds so far.
    pub time: f64,
}

/// Asks the custom field on a slot.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sampler {
    pub(crate) force: fn(&SceneGraph, u32, &FieldSample) -> Vec3,
    pub(crate) wgsl: Option<&'static str>,
    pub(crate) parameters: fn(&SceneGraph, u32) -> glam::Vec4,
}

/// The custom fields that a world knows, by name.
pub(crate) type Samplers = BTreeMap<String, Sampler>;

/// How a field weakens with distance from its node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Falloff {
    /// It does not.
    #[default]
    None,
    /// Evenly, to nothing at this distance.
    Linear(f32),
    /// With the square of the distance. It has its full strength at this distance and within it.
    InverseSquare(f32),
}

/// Where a field acts, about its node. It takes the node's scale, and holds a body if it holds its centre of mass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Volume {
    /// Throughout its physics world.
    #[default]
    Everywhere,
    /// Within this radius.
    Sphere(f32),
    /// Within a box of these full side lengths.
    Cuboid(Vec3),
}

/// What a field does. Vectors are along the axes of its node. An acceleration moves all bodies alike, and a force moves
/// light ones more. A soft body's particles share one body's force.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum FieldKind {
    /// One acceleration everywhere.
    Gravity {
        /// Its size and direction.
        acceleration: Vec3,
    },
    /// An acceleration towards the node, or if it is negative away from it.
    Radial {
        /// Its size.
        acceleration: f32,
    },
    /// An acceleration around an axis through the node, counter-clockwise seen from its tip.
    Vortex {
        /// Its direction.
        axis: Vec3,
        /// Its size.
        acceleration: f32,
    },
    /// Air that moves. At a relative velocity `v` its force is `(linear + quadratic * |v|) * v`.
    Wind {
        /// That of the air.
        velocity: Vec3,
        /// The force for each unit of relative speed.
        linear: f32,
        /// The force for each unit of its square.
        quadratic: f32,
    },
    /// An acceleration of up to about this size along each axis, in eddies of about `size` that change `rate` times
    /// a second.
    Turbulence {
        /// Its size.
        acceleration: f32,
        /// The width of an eddy.
        size: f32,
        /// How often the eddies change.
        rate: f32,
    },
    /// A force towards the node, for each unit of distance, and against velocity.
    Spring {
        /// The force for each unit of distance.
        stiffness: f32,
        /// The force for each unit of speed.
        damping: f32,
    },
    /// A liquid that lifts by the weight of what is displaced, and damps motion at up to `drag` per second. Its surface
    /// is the top of its volume, or with no volume passes through the node. It does not lift soft bodies, or particles that have no density.
    Buoyancy {
        /// The liquid's.
        density: f32,
        /// How fast it takes away the motion of what is under it.
        drag: f32,
    },
    /// An acceleration of `velocity × field`, as of a charge. The size of `field` is the radians turned in a second.
    Magnetic {
        /// The axis of the turn, times its rate.
        field: Vec3,
    },
    /// What the [`CustomField`](crate::CustomField) of this name on the same node says.
    Custom {
        /// The name that the component has.
        name: Cow<'static, str>,
    },
    /// Air that pushes each thing by its size and shape, as real air does. A body is pushed at its centre of mass, a particle
    /// is a ball of its size, and a soft body flutters. A sleeping body wakes only for a twentieth of its weight.
    Air {
        /// That of the air.
        velocity: Vec3,
        /// The air's.
        density: f32,
    },
}

/// A component that pushes the dynamic bodies, soft bodies and particles of its physics world, in every step.
///
/// Bodies can fall asleep in it, unless it is turbulent or custom. It wakes them when it moves or changes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Field {
    /// What it does.
    pub kind: FieldKind,
    /// Where it does so.
    pub volume: Volume,
    /// How it weakens with distance.
    pub falloff: Falloff,
    /// It acts only on bodies and emitters whose nodes are on one of these layers, which are all by default.
    pub layers: Layers,
    #[serde(skip)]
    pub(super) sampler: Option<Sampler>,
}

impl Field {
    /// A field of a kind, everywhere.
    pub const fn new(kind: FieldKind) -> Self {
        Self { kind, volume: Volume::Everywhere, falloff: Falloff::None, layers: Layers::ALL, sampler: None }
    }

    /// One acceleration everywhere, on top of the physics world's own.
    pub const fn gravity(acceleration: Vec3) -> Self {
        Self::new(FieldKind::Gravity { acceleration })
    }

    /// An acceleration towards the node.
    pub const fn attractor(acceleration: f32) -> Self {
        Self::new(FieldKind::Radial { acceleration })
    }

    /// An acceleration away from the node.
    pub const fn repulsor(acceleration: f32) -> Self {
        Self::attractor(-acceleration)
    }

    /// An acceleration around an axis through the node.
    pub const fn vortex(axis: Vec3, acceleration: f32) -> Self {
        Self::new(FieldKind::Vortex { axis, acceleration })
    }

    /// Moving air, with a force of `drag` for each unit of relative velocity.
    pub const fn wind(velocity: Vec3, drag: f32) -> Self {
        Self::new(FieldKind::Wind { velocity, linear: drag, quadratic: 0.0 })
    }

    /// Air of the density at sea level, 1.225 kg/m³, that pushes each thing by its size and shape.
    pub const fn air(velocity: Vec3) -> Self {
        Self::new(FieldKind::Air { velocity, density: 1.225 })
    }

    /// Still air, with a force against velocity and against its square.
    pub const fn drag(linear: f32, quadratic: f32) -> Self {
        Self::new(FieldKind::Wind { velocity: Vec3::ZERO, linear, quadratic })
    }

    /// Eddies of about `size` that change `rate` times a second.
    pub const fn turbulence(acceleration: f32, size: f32, rate: f32) -> Self {
        Self::new(FieldKind::Turbulence { acceleration, size, rate })
    }

    /// A spring from the node to each body.
    pub const fn spring(stiffness: f32, damping: f32) -> Self {
        Self::new(FieldKind::Spring { stiffness, damping })
    }

    /// A liquid of a density, which damps motion at up to `drag` per second.
    pub const fn buoyancy(density: f32, drag: f32) -> Self {
        Self::new(FieldKind::Buoyancy { density, drag })
    }

    /// A field that turns velocity, as a magnetic one turns a charge's.
    pub const fn magnetic(field: Vec3) -> Self {
        Self::new(FieldKind::Magnetic { field })
    }

    pub(crate) fn sampled(name: &'static str, sampler: Sampler) -> Self {
        Self { sampler: Some(sampler), ..Self::new(FieldKind::Custom { name: name.into() }) }
    }

    /// Sets where it acts.
    #[must_use]
    pub fn volume(self, volume: Volume) -> Self {
        Self { volume, ..self }
    }

    /// Sets how it weakens with distance.
    #[must_use]
    pub fn falloff(self, falloff: Falloff) -> Self {
        Self { falloff, ..self }
    }

    /// Sets the layers of the bodies that it acts on.
    #[must_use]
    pub fn layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        let (signed, sizes, positive) = match self.kind {
            FieldKind::Gravity { acceleration: vector } | FieldKind::Magnetic { field: vector } => {
                (vector.length(), [0.0; 2], 1.0)
            }
            FieldKind::Radial { acceleration } => (acceleration, [0.0; 2], 1.0),
            FieldKind::Vortex { axis, acceleration } => (acceleration, [0.0; 2], axis.length()),
            FieldKind::Wind { velocity, linear, quadratic } => (velocity.length(), [linear, quadratic], 1.0),
            FieldKind::Air { velocity, density } => (velocity.length(), [density; 2], 1.0),
            FieldKind::Turbulence { acceleration, size, rate } => (acceleration, [rate; 2], size),
            FieldKind::Spring { stiffness: a, damping: b } | FieldKind::Buoyancy { density: a, drag: b } => {
                (0.0, [a, b], 1.0)
            }
            FieldKind::Custom { .. } => (0.0, [0.0; 2], 1.0),
        };
        let is_positive = |value: f32| value > 0.0 && value.is_finite();
        require!(
            signed.is_finite() && sizes.iter().all(|&size| size == 0.0 || is_positive(size)) && is_positive(positive),
            "a number of the field {:?} is out of range or not finite",
            self.kind
        );
        let reach = match self.falloff {
            Falloff::None => 1.0,
            Falloff::Linear(reach) | Falloff::InverseSquare(reach) => reach,
        };
        let sized = match self.volume {
            Volume::Everywhere => true,
            Volume::Sphere(radius) => is_positive(radius),
            Volume::Cuboid(size) => {
                is_positive(size.x) && is_positive(size.y) && (size.z == 0.0 || is_positive(size.z))
            }
        };
        require!(sized && is_positive(reach), "the sizes of a field's volume and falloff must be positive and finite");
        Ok(())
    }

    /// Whether it can change while nothing moves.
    pub(super) fn varies_with_time(&self) -> bool {
        matches!(self.kind, FieldKind::Turbulence { .. } | FieldKind::Custom { .. })
    }

    pub(super) fn strength_at(&self, distance: f32) -> f32 {
        match self.falloff {
            Falloff::None => 1.0,
            Falloff::Linear(reach) => (1.0 - distance / reach).max(0.0),
            Falloff::InverseSquare(full) => full * full / (distance * distance).max(full * full),
        }
    }

    /// The force of any kind but air, buoyancy and a custom one, over a step of `delta`. Whatever acts on velocity is
    /// worked out for the whole step, so that no coefficient is too large to be stable.
    #[inline(always)]
    pub(super) fn force(&self, probe: &FieldSample, delta: f32) -> Vec3 {
        let FieldSample { position, velocity, mass, time, .. } = *probe;
        match self.kind {
            FieldKind::Gravity { acceleration } => acceleration * mass,
            FieldKind::Radial { acceleration } => -position.normalize_or_zero() * acceleration * mass,
            FieldKind::Vortex { axis, acceleration } => axis.cross(position).normalize_or_zero() * acceleration * mass,
            FieldKind::Wind { velocity: air, linear, quadratic } => {
                drag(air - velocity, [linear, quadratic], mass, delta)
            }
            FieldKind::Turbulence { acceleration, size, rate } => {
                noise(position / size, time * f64::from(rate)) * acceleration * mass
            }
            FieldKind::Spring { stiffness, damping } => {
                let load = (damping + stiffness * delta / 2.0) * delta / mass;
                -(position * stiffness + velocity * damping) / (1.0 + load / 2.0).max(load)
            }
            FieldKind::Magnetic { field } => {
                (glam::Quat::from_scaled_axis(-field * delta) * velocity - velocity) * mass / delta
            }
            FieldKind::Air { .. } | FieldKind::Buoyancy { .. } | FieldKind::Custom { .. } => Vec3::ZERO,
        }
    }
}

/// The force of air that passes a mass at some velocity, over a step of `delta`.
#[inline(always)]
pub(super) fn drag(passing: Vec3, [linear, quadratic]: [f32; 2], mass: f32, delta: f32) -> Vec3 {
    let drag = linear + quadratic * passing.length();
    passing * drag / (1.0 + drag * delta / mass)
}

/// Smooth value noise over space and time, from -1 to 1 along each axis. `particle_buffer.wgsl` works out the same.
pub(super) fn noise(at: Vec3, time: f64) -> Vec3 {
    const SPREADS: [u32; 4] = [2_654_435_761, 1_597_334_677, 3_812_015_801, 2_798_796_415];
    let place = [f64::from(at.x), f64::from(at.y), f64::from(at.z), time];
    let corner = |bits: usize| {
        let (mut seed, mut weight) = (0, 1.0);
        for (axis, &along) in place.iter().enumerate() {
            let (far, part) = (bits >> axis & 1, (along - along.floor()) as f32);
            let eased = part * part * (3.0 - 2.0 * part);
            weight *= if far == 1 { eased } else { 1.0 - eased };
            seed ^= (along.floor() as i64 as u32).wrapping_add(far as u32).wrapping_mul(SPREADS[axis]);
        }
        let hash = scramble(seed);
        Vec3::from_array([0, 10, 20].map(|shift| (hash >> shift & 1023) as f32 / 511.5 - 1.0)) * weight
    };
    (0..16).map(corner).sum()
}

pub(crate) fn scramble(seed: u32) -> u32 {
    let once = (seed ^ seed >> 16).wrapping_mul(2_146_121_005);
    let twice = (once ^ once >> 15).wrapping_mul(2_221_713_035);
    twice ^ twice >> 16
}
