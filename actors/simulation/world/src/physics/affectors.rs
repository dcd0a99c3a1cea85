//! Fields and colliders as particles meet them. The codes are those of `particle_buffer.wgsl`.

use fourfold_core::{Layers, NodeId};
use fourfold_graph::SceneGraph;
use fourfold_scene3d::particle_buffer::{Particle, ParticleAffector};
use fourfold_solver::{Collider, Dimension, Shape};
use glam::{Affine3A, Mat3, Quat, Vec3, Vec4};

use super::field::{Falloff, Field, FieldKind, FieldSample, Volume};
use super::forces::{Placed, is_subject};
use super::{Physics, rigid};

/// How many colliders the particles of one emitter on the GPU can meet.
const OBSTACLE_LIMIT: usize = 32;
const OBSTACLE: u32 = 7;
const ROUND: u32 = 1;
const SQUARE: u32 = 2;
/// How far a shape in 2D reaches along Z.
const DEEP: f32 = 1e15;

impl Placed {
    pub(crate) fn push_particles(
        &self,
        graph: &SceneGraph,
        physics: &Physics,
        node: NodeId,
        mass: f32,
        particles: &mut [Particle],
    ) {
        let (delta, field) = (graph.time.delta(), &self.field);
        let probe = FieldSample { node, position: Vec3::ZERO, velocity: Vec3::ZERO, mass, time: graph.time.elapsed() };
        // The commonest kinds get loops of their own, in which the kind is known.
        match &field.kind {
            FieldKind::Wind { .. } => self.kick(particles, probe, delta, |probe| field.force(probe, delta)),
            FieldKind::Vortex { .. } => self.kick(particles, probe, delta, |probe| field.force(probe, delta)),
            FieldKind::Custom { name } => {
                let Some(sample) = physics.samplers.get(&**name) else { return };
                self.kick(particles, probe, delta, |probe| sample(graph, self.slot, probe));
            }
            _ => self.kick(particles, probe, delta, |probe| field.force(probe, delta)),
        }
    }

    #[inline(always)]
    fn kick(&self, particles: &mut [Particle], probe: FieldSample, delta: f32, force: impl Fn(&FieldSample) -> Vec3) {
        let (field, origin, rotation, kick) = (&self.field, self.pose.position, self.pose.rotation, delta / probe.mass);
        if (field.volume, field.falloff, rotation) == (Volume::Everywhere, Falloff::None, Quat::IDENTITY) {
            for particle in particles {
                let (position, velocity) = (particle.position - origin, particle.velocity);
                particle.velocity += force(&FieldSample { position, velocity, ..probe }) * kick;
            }
            return;
        }
        let (outwards, inwards) = (Mat3::from_quat(rotation), Mat3::from_quat(rotation.conjugate()));
        for particle in particles.iter_mut().filter(|it| self.holds(it.position)) {
            let (position, velocity) = (inwards * (particle.position - origin), inwards * particle.velocity);
            let strength = field.strength_at(position.length());
            particle.velocity += outwards * force(&FieldSample { position, velocity, ..probe }) * (strength * kick);
        }
    }

    /// Unless it is of a kind that the GPU does not know.
    pub(crate) fn affector(&self, graph: &SceneGraph) -> Option<ParticleAffector> {
        let mut turns = 0;
        let (kind, vector, numbers) = match self.field.kind {
            FieldKind::Gravity { acceleration } => (0, acceleration, [0.0; 4]),
            FieldKind::Radial { acceleration } => (1, Vec3::ZERO, [acceleration, 0.0, 0.0, 0.0]),
            FieldKind::Vortex { axis, acceleration } => (2, axis, [acceleration, 0.0, 0.0, 0.0]),
            FieldKind::Wind { velocity, linear, quadratic } => (3, velocity, [linear, quadratic, 0.0, 0.0]),
            FieldKind::Turbulence { acceleration, size, rate } => {
                let phase = graph.time.elapsed() * f64::from(rate);
                turns = phase as u64 as u32;
                (4, Vec3::ZERO, [acceleration, size, rate, phase.fract() as f32])
            }
            FieldKind::Spring { stiffness, damping } => (5, Vec3::ZERO, [stiffness, damping, 0.0, 0.0]),
            FieldKind::Magnetic { field } => (6, field, [0.0; 4]),
            FieldKind::Buoyancy { .. } | FieldKind::Custom { .. } => return None,
        };
        let (shape, extent) = match self.field.volume {
            Volume::Everywhere => (0, Vec3::ONE),
            Volume::Sphere(radius) => (ROUND, self.scale * radius),
            Volume::Cuboid(size) => (SQUARE, if self.flat { size.with_z(DEEP) } else { size } * self.scale / 2.0),
        };
        let (falloff, reach) = match self.field.falloff {
            Falloff::None => (0, 1.0),
            Falloff::Linear(reach) => (1, reach),
            Falloff::InverseSquare(reach) => (2, reach),
        };
        let (placement, numbers) =
            (Affine3A::from_rotation_translation(self.pose.rotation, self.pose.position), Vec4::from_array(numbers));
        Some(ParticleAffector { placement, vector, kind, numbers, extent, shape, reach, falloff, turns, padding: 0 })
    }
}

impl Physics {
    /// From a node's space to its physics world's.
    pub(crate) fn placement_in_space(&self, graph: &SceneGraph, slot: u32) -> Affine3A {
        rigid::matrix(&graph.nodes, slot, self.space_of(graph, slot))
    }

    /// The fields that act on a node's particles.
    pub(crate) fn fields_on(&self, graph: &SceneGraph, node: NodeId) -> smallvec::SmallVec<[&Placed; 16]> {
        let (space, all) =
            (self.space_of(graph, node.slot()), graph.iter::<Field>().filter_map(|it| self.links.fields.get(&it.0)));
        all.filter(|placed| placed.space == space && is_subject(graph, node, placed)).collect()
    }

    /// The boxes and spheres whose surfaces are nearest to a node, in its physics world.
    pub(crate) fn obstacles_near(&self, graph: &SceneGraph, slot: u32, mask: Layers) -> Vec<ParticleAffector> {
        let (space, dimension) = (self.space_of(graph, slot), self.settings_of(graph, slot).dimension);
        let obstacle = |(node, collider): (NodeId, &Collider)| {
            let link = self.links.colliders.get(&node).filter(|link| link.space == space)?;
            let (shape, mut extent) = match collider.shape {
                _ if collider.sensor || !(mask == Layers::ALL || mask.intersects(collider.groups)) => return None,
                Shape::Cuboid { size } => (SQUARE, size * link.scale.abs() / 2.0),
                Shape::Sphere { radius } => (ROUND, link.scale.abs() * radius),
                _ => return None,
            };
            if dimension == Dimension::Two {
                extent.z = DEEP;
            }
            let pose = rigid::seen_in(dimension, rigid::pose(&graph.nodes, node.slot(), space)?);
            let scale = rigid::scale(&graph.nodes, node.slot(), space);
            let pose = pose * collider.scaled_pose(scale * rigid::mirror(&graph.nodes, node.slot(), space, pose)).0;
            let placement = Affine3A::from_rotation_translation(pose.rotation, pose.position);
            Some(ParticleAffector { placement, kind: OBSTACLE, extent, shape, ..ParticleAffector::default() })
        };
        let origin = Vec3::from(self.placement_in_space(graph, slot).translation);
        let gap = |it: &ParticleAffector| {
            (it.placement.inverse().transform_point3(origin).abs() - it.extent).max(Vec3::ZERO).length()
        };
        let mut all: Vec<_> = graph.iter::<Collider>().filter_map(obstacle).collect();
        all.sort_by_cached_key(|it| gap(it).to_bits());
        all.truncate(OBSTACLE_LIMIT);
        all
    }
}
