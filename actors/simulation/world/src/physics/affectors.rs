//! Fields and colliders as particles meet them. The codes are those of `particle_buffer.wgsl`.

use fourfold_core::{Layers, NodeId};
use fourfold_graph::SceneGraph;
use fourfold_scene3d::particle_buffer::{EmitterParams, Particle, ParticleAffector};
use fourfold_solver::{Collider, Dimension, Shape};
use glam::{Affine3A, Mat3, Quat, Vec3, Vec4};

use super::air::PARTICLE;
use super::field::{Falloff, Field, FieldKind, FieldSample, Volume, drag};
use super::forces::{Placed, is_subject};
use super::{Physics, rigid};

/// How many colliders the particles of one emitter on the GPU can meet.
pub(crate) const OBSTACLE_LIMIT: usize = 4096;
const LIQUID: u32 = 7;
const OBSTACLE: u32 = 8;
const BRANCH: u32 = 9;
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
        (&EmitterParams { mass, gravity, .. }, density): (&EmitterParams, Option<f32>),
        particles: &mut [Particle],
    ) {
        let (delta, field) = (graph.time.delta(), &self.field);
        let probe = FieldSample { node, position: Vec3::ZERO, velocity: Vec3::ZERO, mass, time: graph.time.elapsed() };
        // The commonest kinds get loops of their own, in which the kind is known.
        match &field.kind {
            FieldKind::Wind { .. } => self.kick(particles, probe, delta, |probe| field.force(probe, delta)),
            FieldKind::Vortex { .. } => self.kick(particles, probe, delta, |probe| field.force(probe, delta)),
            &FieldKind::Air { velocity: air, density } => {
                for particle in particles {
                    let quadratic = density * PARTICLE * particle.size * particle.size / 2.0;
                    let push = |it: &FieldSample| drag(air - it.velocity, [0.0, quadratic], mass, delta);
                    self.kick(std::slice::from_mut(particle), probe, delta, push);
                }
            }
            FieldKind::Buoyancy { .. } => {
                let Some([lift, rate]) = self.liquid(density, delta) else { return };
                let (gravity, level) = (self.pose.rotation.conjugate() * gravity, self.level());
                let push = |it: &FieldSample| {
                    if it.position.y < level { (-gravity * lift - it.velocity * rate) * mass } else { Vec3::ZERO }
                };
                self.kick(particles, probe, delta, push);
            }
            FieldKind::Custom { name } => {
                let Some(sampler) = physics.samplers.get(&**name) else { return };
                self.kick(particles, probe, delta, |probe| (sampler.force)(graph, self.slot, probe));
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

    /// For a liquid, how many times their weight it lifts particles by, and the share of their velocity that it takes in a second.
    fn liquid(&self, own_density: Option<f32>, delta: f32) -> Option<[f32; 2]> {
        let FieldKind::Buoyancy { density, drag } = self.field.kind else { return None };
        let lift = density / own_density?;
        let rate = drag * lift.min(1.0);
        Some([lift, rate / (1.0 + rate * delta)])
    }

    /// The name of a custom field that has no WGSL.
    pub(crate) fn missing_wgsl(&self, physics: &Physics) -> Option<&str> {
        let FieldKind::Custom { name } = &self.field.kind else { return None };
        physics.samplers.get(&**name)?.wgsl.is_none().then_some(name)
    }

    /// Unless it does nothing to these particles on the GPU. `custom` gathers the WGSL that is needed.
    pub(crate) fn affector(
        &self,
        graph: &SceneGraph,
        physics: &Physics,
        density: Option<f32>,
        custom: &mut Vec<&'static str>,
    ) -> Option<ParticleAffector> {
        let mut turns = 0;
        let (kind, vector, numbers) = match self.field.kind {
            FieldKind::Gravity { acceleration } => (0, acceleration, [0.0; 4]),
            FieldKind::Radial { acceleration } => (1, Vec3::ZERO, [acceleration, 0.0, 0.0, 0.0]),
            FieldKind::Vortex { axis, acceleration } => (2, axis, [acceleration, 0.0, 0.0, 0.0]),
            FieldKind::Wind { velocity, linear, quadratic } => (3, velocity, [linear, quadratic, 0.0, 0.0]),
            FieldKind::Air { velocity, density } => (3, velocity, [0.0, 0.0, density * PARTICLE / 2.0, 0.0]),
            FieldKind::Turbulence { acceleration, size, rate } => {
                let phase = graph.time.elapsed() * f64::from(rate);
                turns = phase as u64 as u32;
                (4, Vec3::ZERO, [acceleration, size, rate, phase.fract() as f32])
            }
            FieldKind::Spring { stiffness, damping } => (5, Vec3::ZERO, [stiffness, damping, 0.0, 0.0]),
            FieldKind::Magnetic { field } => (6, field, [0.0; 4]),
            FieldKind::Buoyancy { .. } => {
                let [lift, rate] = self.liquid(density, graph.time.delta())?;
                (LIQUID, Vec3::ZERO, [lift, rate, self.level(), 0.0])
            }
            FieldKind::Custom { ref name } => {
                let sampler = physics.samplers.get(&**name)?;
                let wgsl = sampler.wgsl?;
                custom.extend((!custom.contains(&wgsl)).then_some(wgsl));
                let kind = ParticleAffector::FIRST_CUSTOM + custom.iter().position(|known| *known == wgsl)? as u32;
                (kind, Vec3::X * graph.time.elapsed() as f32, (sampler.parameters)(graph, self.slot).to_array())
            }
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

    /// The colliders in a node's physics world that its particles meet.
    pub(crate) fn colliders_met<'a>(
        &'a self,
        graph: &'a SceneGraph,
        slot: u32,
        mask: Layers,
    ) -> impl Iterator<Item = (NodeId, &'a Collider)> {
        let space = self.space_of(graph, slot);
        graph.iter::<Collider>().filter(move |(node, collider)| {
            let is_met = !collider.sensor && (mask == Layers::ALL || mask.intersects(collider.groups));
            is_met && self.links.colliders.get(node).is_some_and(|link| link.space == space)
        })
    }

    /// Of those, the boxes and spheres whose surfaces are nearest to the node, as a tree.
    pub(crate) fn obstacles_near(&self, graph: &SceneGraph, slot: u32, mask: Layers) -> Vec<ParticleAffector> {
        let (space, dimension) = (self.space_of(graph, slot), self.settings_of(graph, slot).dimension);
        let obstacle = |(node, collider): (NodeId, &Collider)| {
            let link = self.links.colliders.get(&node)?;
            let (shape, mut extent) = match collider.shape {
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
        let mut all: Vec<_> = self.colliders_met(graph, slot, mask).filter_map(obstacle).collect();
        if all.len() > OBSTACLE_LIMIT {
            all.sort_by_cached_key(|it| gap(it).to_bits());
            all.truncate(OBSTACLE_LIMIT);
        }
        let mut tree = Vec::new();
        add_branch(&mut all, &mut tree);
        tree
    }
}

/// Adds some obstacles, depth first. Where they are many, a box round them comes first, and then each half of them.
fn add_branch(obstacles: &mut [ParticleAffector], tree: &mut Vec<ParticleAffector>) {
    if obstacles.len() <= 4 {
        return tree.extend_from_slice(obstacles);
    }
    let bounds = |reach: f32| {
        obstacles.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), it| {
            let (middle, half) =
                (Vec3::from(it.placement.translation), Mat3::from(it.placement.matrix3).abs() * it.extent * reach);
            (low.min(middle - half), high.max(middle + half))
        })
    };
    let ((low, high), (least, most), start) = (bounds(1.001), bounds(0.0), tree.len());
    tree.push(ParticleAffector { kind: BRANCH, vector: low, extent: high, ..ParticleAffector::default() });
    let axis = (most - least).max_position();
    obstacles.sort_by(|a, b| a.placement.translation[axis].total_cmp(&b.placement.translation[axis]));
    let (first, second) = obstacles.split_at_mut(obstacles.len() / 2);
    [first, second].into_iter().for_each(|half| add_branch(half, tree));
    tree[start].turns = (tree.len() - start - 1) as u32;
}
