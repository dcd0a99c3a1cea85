//! The soft body component.

use fourfold_core::{Layers, NodeId, Result, require};
use fourfold_scene3d::Mesh;
use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{Dimension, PhysicsFeature, PhysicsWorld, is_non_negative, is_positive};

const PARTICLE_LIMIT: u64 = 100_000;
/// The least and the greatest size, in metres.
const SIZES: [f32; 2] = [1e-4, 1e4];

/// A soft body at rest, in its node's space.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SoftShape {
    /// A straight rope.
    Rope {
        /// One end.
        from: Vec3,
        /// The other.
        to: Vec3,
        /// Half its thickness.
        radius: f32,
    },
    /// A sheet in the XY plane, centred on its node, in 3D.
    Cloth {
        /// Its full side lengths.
        size: Vec2,
    },
    /// A solid box, or in 2D a rectangle.
    Cuboid {
        /// Its full side lengths.
        size: Vec3,
    },
    /// A hollow ball, or in 2D a ring, that keeps its volume.
    Sphere {
        /// Half its width.
        radius: f32,
    },
    /// A mesh, with a particle at each place that has vertices. In 3D a closed one keeps its shape and its volume, and an open
    /// one is a cloth. In 2D it is the area that its triangles cover.
    Mesh {
        /// The mesh.
        mesh: Mesh,
    },
}

/// Holds the particles that are nearest to a line, in the space of the soft body's node.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pin {
    /// The ends of the line, which may be one point.
    pub ends: [Vec3; 2],
    /// The body that they pull on and are pulled by, or `None` if they follow the soft body's own node.
    pub body: Option<NodeId>,
}

/// A component that hangs a rope, a cloth or a soft volume from its node, and draws it with the node's material.
///
/// The node does not follow it. Moving the node moves its pins, and teleporting the node or changing the component
/// puts it at rest there again. Queries find it from its first step on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SoftBody {
    /// What it is at rest.
    pub shape: SoftShape,
    /// Into how many pieces its longest side is cut, unless it is a mesh. It may have 100,000 particles.
    pub segments: u32,
    /// Its whole mass, or `None` for 1 kg.
    pub mass: Option<f32>,
    /// How it resists stretching, as the frequency in hertz at which a piece would ring.
    pub stiffness: f32,
    /// The same, for bending.
    pub bend_stiffness: f32,
    /// How fast its velocity dies away, per second.
    pub damping: f32,
    /// The coefficient of friction, 0.5 by default.
    pub friction: f32,
    /// Whether it collides with itself, which is slow. The default is false.
    pub self_collision: bool,
    /// The groups that it is in.
    pub groups: Layers,
    /// The groups that it touches.
    pub mask: Layers,
    /// Where it is held.
    pub pins: Vec<Pin>,
}

/// A soft body's particles at rest in its node's space, and the triangles that show it. A rope has none.
#[derive(Clone, Debug, Default)]
pub struct SoftForm {
    /// Where each particle is.
    pub points: Vec<Vec3>,
    /// By the indices of their particles.
    pub triangles: Vec<[u32; 3]>,
}

impl SoftForm {
    /// That of a mesh, with the particle that each of its vertices follows.
    #[doc(hidden)]
    pub fn of_mesh(mesh: &Mesh) -> (Self, Vec<u32>) {
        // Vertices on a seam may differ by a rounding.
        let (mut points, mut numbers, pitch) = (Vec::new(), FxHashMap::default(), mesh.bounds().radius * 1e-5);
        let particle = |point: Vec3| {
            let cell = ((point - mesh.bounds().center) / pitch).round().as_ivec3();
            *numbers.entry(cell).or_insert_with(|| {
                points.push(point);
                points.len() as u32 - 1
            })
        };
        let particles: Vec<u32> = mesh.positions().map(particle).collect();
        let triangles = mesh.indices().as_chunks::<3>().0.iter().map(|it| it.map(|corner| particles[corner as usize]));
        (Self { points, triangles: triangles.filter(|[a, b, c]| a != b && b != c && c != a).collect() }, particles)
    }
}

/// One point of a soft body, in the space of its physics world.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Particle {
    /// Where it is.
    pub position: Vec3,
    /// How fast it moves.
    pub velocity: Vec3,
}

impl SoftBody {
    fn new(shape: SoftShape, segments: u32, stiffness: f32, bend_stiffness: f32) -> Self {
        Self {
            shape,
            segments,
            mass: None,
            stiffness,
            bend_stiffness,
            damping: 0.2,
            friction: 0.5,
            self_collision: false,
            groups: Layers::DEFAULT,
            mask: Layers::ALL,
            pins: Vec::new(),
        }
    }

    /// A rope between two points.
    pub fn rope(from: Vec3, to: Vec3, radius: f32) -> Self {
        Self::new(SoftShape::Rope { from, to, radius }, 20, 500.0, 1.0)
    }

    /// A sheet in the XY plane, centred on its node.
    pub fn cloth(width: f32, height: f32) -> Self {
        Self::new(SoftShape::Cloth { size: Vec2::new(width, height) }, 16, 100.0, 1.0)
    }

    /// A block of jelly of these full side lengths.
    pub fn cuboid(width: f32, height: f32, depth: f32) -> Self {
        Self::new(SoftShape::Cuboid { size: Vec3::new(width, height, depth) }, 4, 8.0, 8.0)
    }

    /// A ball that is full of air.
    pub fn sphere(radius: f32) -> Self {
        Self::new(SoftShape::Sphere { radius }, 8, 16.0, 8.0)
    }

    /// A mesh that bends, and is drawn with its own texture coordinates and colours. A closed one is like jelly, and an open one
    /// like cloth.
    pub fn mesh(mesh: &Mesh) -> Self {
        let [stiffness, bend_stiffness] = if mesh.is_closed() { [16.0, 8.0] } else { [100.0, 1.0] };
        Self::new(SoftShape::Mesh { mesh: mesh.clone() }, 1, stiffness, bend_stiffness)
    }

    /// Sets into how many pieces its longest side is cut.
    #[must_use]
    pub fn segments(self, segments: u32) -> Self {
        Self { segments, ..self }
    }

    /// Sets its whole mass.
    #[must_use]
    pub fn mass(self, mass: f32) -> Self {
        Self { mass: Some(mass), ..self }
    }

    /// Sets how it resists stretching and bending, in hertz.
    #[must_use]
    pub fn stiffness(self, stiffness: f32, bend_stiffness: f32) -> Self {
        Self { stiffness, bend_stiffness, ..self }
    }

    /// Sets how fast its velocity dies away.
    #[must_use]
    pub fn damping(self, damping: f32) -> Self {
        Self { damping, ..self }
    }

    /// Sets the coefficient of friction.
    #[must_use]
    pub fn friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Sets whether it collides with itself.
    #[must_use]
    pub fn self_collision(self, self_collision: bool) -> Self {
        Self { self_collision, ..self }
    }

    /// Sets the groups that it is in.
    #[must_use]
    pub fn groups(self, groups: Layers) -> Self {
        Self { groups, ..self }
    }

    /// Sets the groups that it touches.
    #[must_use]
    pub fn mask(self, mask: Layers) -> Self {
        Self { mask, ..self }
    }

    /// Holds the particle that is nearest to a point to the node.
    #[must_use]
    pub fn pin(self, at: Vec3) -> Self {
        self.pin_along(at, at)
    }

    /// Holds the particles along a line to the node.
    #[must_use]
    pub fn pin_along(mut self, from: Vec3, to: Vec3) -> Self {
        self.pins.push(Pin { ends: [from, to], body: None });
        self
    }

    /// Ties the particle that is nearest to a point to a rigid body.
    #[must_use]
    pub fn tie(mut self, at: Vec3, body: NodeId) -> Self {
        self.pins.push(Pin { ends: [at; 2], body: Some(body) });
        self
    }

    /// What a solver needs for it.
    pub fn feature(&self) -> PhysicsFeature {
        match self.shape {
            SoftShape::Rope { .. } => PhysicsFeature::SoftRope,
            SoftShape::Cloth { .. } => PhysicsFeature::Cloth,
            SoftShape::Cuboid { .. } | SoftShape::Sphere { .. } | SoftShape::Mesh { .. } => PhysicsFeature::SoftVolume,
        }
    }

    /// How many particles there are along each side of a box.
    pub(crate) fn grid(&self, size: Vec3) -> [usize; 3] {
        (size / size.max_element() * self.segments as f32).to_array().map(|cells| (cells.round() as usize).max(1) + 1)
    }

    /// How far it extends at rest, before its node's scale.
    fn size(&self, dimension: Dimension) -> f32 {
        let seen = |vector: Vec3| if dimension == Dimension::Two { vector.with_z(0.0) } else { vector };
        match self.shape {
            SoftShape::Rope { from, to, radius } => seen(from.abs().max(to.abs())).max_element().max(radius),
            SoftShape::Cloth { size } => size.max_element(),
            SoftShape::Cuboid { size } => seen(size).max_element(),
            SoftShape::Sphere { radius } => 2.0 * radius,
            SoftShape::Mesh { ref mesh } => 2.0 * mesh.bounds().radius,
        }
    }

    /// The nearest scale to this one at which it is of a size that the solver can take.
    #[doc(hidden)]
    pub fn limit_scale(&self, scale: Vec3, world: &PhysicsWorld) -> Vec3 {
        let [least, most] = SIZES.map(|metres| Vec3::splat(metres * world.metre() / self.size(world.dimension)));
        scale.abs().clamp(least.min(Vec3::ONE), most.max(Vec3::ONE)).copysign(scale)
    }

    #[doc(hidden)]
    pub fn check(&self, world: &PhysicsWorld) -> Result<()> {
        world.capabilities().require(self.feature())?;
        let flat = world.dimension == Dimension::Two;
        let count = |size| self.grid(size).into_iter().fold(1, |count: u64, side| count.saturating_mul(side as u64));
        let segments = u64::from(self.segments);
        let (sizes, particles) = match self.shape {
            SoftShape::Rope { from, to, radius } => {
                let length = if flat { (to - from).truncate().length() } else { from.distance(to) };
                (Vec3::new(length, radius, 1.0), segments + 1)
            }
            SoftShape::Cloth { size } => (size.extend(1.0), count(size.extend(0.0)) / 2),
            SoftShape::Cuboid { size } if flat => (size.with_z(1.0), count(size.with_z(0.0)) / 2),
            SoftShape::Cuboid { size } => (size, count(size)),
            SoftShape::Mesh { ref mesh } => {
                mesh.check()?;
                let (SoftForm { points, triangles }, _) = SoftForm::of_mesh(mesh);
                require!(mesh.triangle_count() > 0 && !triangles.is_empty(), "the soft body's mesh has no triangles");
                (Vec3::splat(mesh.bounds().radius), points.len() as u64)
            }
            SoftShape::Sphere { radius } => (
                Vec3::splat(radius),
                if flat { 3 * segments } else { segments.saturating_mul(segments).saturating_mul(3) },
            ),
        };
        require!(sizes.to_array().into_iter().all(is_positive), "the soft body's sizes must be positive and finite");
        let largest = self.size(world.dimension) / world.metre();
        require!(
            (SIZES[0]..=SIZES[1]).contains(&largest),
            "a soft body is from 0.1 mm to 10 km across, not {largest} m"
        );
        require!(
            segments > 0 && particles <= PARTICLE_LIMIT,
            "a soft body has from one segment to {PARTICLE_LIMIT} particles"
        );
        for value in [self.mass.unwrap_or(1.0), self.stiffness, self.bend_stiffness] {
            require!(is_positive(value), "the soft body's mass and stiffness must be positive, not {value}");
        }
        for value in [self.damping, self.friction] {
            require!(is_non_negative(value), "the soft body's damping or friction {value} is negative or not finite");
        }
        require!(
            self.pins.iter().flat_map(|pin| pin.ends).all(Vec3::is_finite),
            "a pin of the soft body is not finite"
        );
        Ok(())
    }
}

impl Pin {
    /// Which of the particles it holds.
    pub(crate) fn held(&self, points: &[Vec3]) -> Vec<usize> {
        let [from, to] = self.ends;
        let span = to - from;
        let distance = |point: Vec3| {
            let along = ((point - from).dot(span) / span.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
            point.distance(from + span * along)
        };
        let nearest = points.iter().copied().map(distance).fold(f32::MAX, f32::min);
        let held = (0..points.len()).filter(|&index| distance(points[index]) <= nearest + 1e-3 * span.length());
        held.take(if from == to { 1 } else { usize::MAX }).collect()
    }
}
