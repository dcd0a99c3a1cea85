//! Soft bodies. What is asked of one waits in its entry until a step begins.

use fourfold_core::NodeId;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::dim::{self, DIMENSION, narrow, widen};
use super::{Rapier, hooks, pack, rp};
use crate::{Particle, Pose, Shape, SoftBody, SoftForm, SoftShape};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Entry {
    pub(super) soft: SoftBody,
    pub(super) handle: Option<rp::SoftBodyHandle>,
    scale: Vec3,
    pose: Pose,
    /// Where it was built.
    origin: Pose,
    pub(super) enabled: bool,
    ties: Vec<Attachment>,
    /// Its particles, until it has been made.
    start: Vec<Particle>,
    /// The particles that follow its node, and where in that they are.
    pinned: Vec<(usize, Vec3)>,
    pub(super) kicks: Vec<Vec3>,
    moved: bool,
    wakes: bool,
}

/// A particle that is fixed to a body, while that exists and is enabled.
#[derive(Clone, Serialize, Deserialize)]
struct Attachment {
    particle: usize,
    body: NodeId,
    /// In the body's own frame, from when it was first tied.
    anchor: Option<Vec3>,
    holds: Option<rp::RigidBodyHandle>,
}

fn at_rest(soft: &SoftBody, scale: Vec3) -> (rp::SoftBodyBuilder, Vec<[u32; 3]>) {
    if let SoftShape::Mesh { mesh } = &soft.shape {
        let (SoftForm { points, mut triangles }, _) = SoftForm::of_mesh(mesh);
        triangles.iter_mut().filter(|_| scale.element_product() < 0.0).for_each(|corners| corners.reverse());
        let points = points.into_iter().map(|point| narrow(point * scale)).collect();
        let builder =
            rp::SoftBodyBuilder::trimesh(points, triangles.clone()).expect("it was checked to have triangles");
        let is_solid = mesh.is_closed() || DIMENSION == crate::Dimension::Two;
        // Rapier's own thickness, half an edge, would float it above what it lies on.
        let skin = (builder.particle_radius / 2.0).min(mesh.bounds().radius * scale.abs().max_element() / 25.0);
        let mut builder = builder.shape_matching(is_solid).volume_preservation(is_solid).particle_radius(skin);
        builder.material.shape_matching_softness = rp::SpringCoefficients::new(soft.bend_stiffness, 1.0);
        return (builder, triangles);
    }
    let SoftShape::Rope { from, to, radius } = soft.shape else { return dim::soft_surface(soft, scale.abs()) };
    let rope = rp::SoftBodyBuilder::rope(narrow(from * scale), narrow(to * scale), soft.segments as usize + 1);
    (rope.particle_radius(Shape::scaled_radius(radius, scale, true, DIMENSION)), Vec::new())
}

pub(super) fn form(soft: &SoftBody, scale: Vec3) -> SoftForm {
    let (builder, triangles) = at_rest(soft, scale);
    SoftForm { points: builder.positions.into_iter().map(widen).collect(), triangles }
}

impl Entry {
    pub(super) fn new(soft: &SoftBody, scale: Vec3, pose: Pose, particles: Option<Vec<Particle>>) -> Self {
        let rest = form(soft, scale).points;
        let still = || rest.iter().map(|&point| Particle { position: pose * point, velocity: Vec3::ZERO }).collect();
        let start = particles.filter(|particles| particles.len() == rest.len()).unwrap_or_else(still);
        let (mut pinned, mut ties) = (Vec::new(), Vec::new());
        for pin in &soft.pins {
            let held = crate::Pin { ends: pin.ends.map(|end| end * scale), ..*pin }.held(&rest).into_iter();
            match pin.body {
                Some(body) => {
                    ties.extend(held.map(|particle| Attachment { particle, body, anchor: None, holds: None }))
                }
                None => pinned.extend(held.map(|index| (index, rest[index]))),
            }
        }
        let (soft, (handle, kicks, moved, wakes)) = (soft.clone(), Default::default());
        Self { soft, handle, scale, pose, origin: pose, enabled: true, ties, start, pinned, kicks, moved, wakes }
    }

    /// Keeps the anchors of the soft body that this one replaces, since their bodies may have moved on.
    pub(super) fn succeed(&mut self, old: &Self) {
        if self.soft.pins != old.soft.pins {
            return;
        }
        for (new, old) in self.ties.iter_mut().zip(&old.ties) {
            new.anchor = old.anchor.filter(|_| new.body == old.body);
        }
    }

    pub(super) fn place(&mut self, pose: Pose, enabled: bool) {
        self.moved |= std::mem::replace(&mut self.pose, pose) != pose;
        self.enabled = enabled;
    }

    pub(super) fn kick(&mut self, changes: &[Vec3], wake: bool) {
        self.kicks.resize(self.kicks.len().max(changes.len()), Vec3::ZERO);
        self.kicks.iter_mut().zip(changes).for_each(|(kick, change)| *kick += change);
        self.wakes |= wake;
    }

    pub(super) fn particles(&self, world: &rp::PhysicsWorld) -> Vec<Particle> {
        let Some(handle) = self.handle else { return self.start.clone() };
        let particles = world.soft_bodies[handle].particles().iter();
        particles.map(|each| Particle { position: widen(each.position()), velocity: widen(each.velocity()) }).collect()
    }
}

impl Rapier {
    fn make_soft(&mut self, node: NodeId, entry: &mut Entry) -> rp::SoftBodyHandle {
        let (soft, settings) = (&entry.soft, &self.book.settings);
        let (mut builder, _) = at_rest(soft, entry.scale);
        let rest: Vec<_> = builder.positions.iter().copied().map(widen).collect();
        builder.positions = rest.iter().map(|&point| narrow(entry.origin * point)).collect();
        builder.material.edge_softness = rp::SpringCoefficients::new(soft.stiffness, 1.0);
        builder.material.bend_softness = rp::SpringCoefficients::new(soft.bend_stiffness, 1.0);
        let surface = rp::ColliderBuilder::ball(1.0)
            .density(0.0)
            .friction(soft.friction)
            .collision_groups(hooks::groups(soft.groups, soft.mask))
            .active_hooks(hooks::wanted(soft.groups, false))
            .active_events(rp::ActiveEvents::COLLISION_EVENTS)
            .user_data(pack(node));
        let builder = (builder.mass(soft.mass.unwrap_or(settings.kilogram())))
            .pinned_particles(entry.pinned.iter().map(|&(index, _)| index as u32))
            .linear_damping(soft.damping)
            .self_contacts(soft.self_collision)
            .can_sleep(settings.sleep.is_some())
            .surface_collider(surface)
            .user_data(pack(node));
        let handle = self.world.insert_soft_body(builder);
        let made = &mut self.world.soft_bodies[handle];
        for (index, particle) in std::mem::take(&mut entry.start).into_iter().enumerate() {
            made.set_particle_position(index, narrow(particle.position));
            made.set_particle_velocity(index, narrow(particle.velocity));
        }
        handle
    }

    /// Switches a node's soft body off, if it has one, and puts it back at rest.
    pub(super) fn fail_soft(&mut self, node: NodeId) {
        let Some(entry) = self.book.softs.get_mut(&node) else { return };
        self.book.doomed_softs.extend(entry.handle);
        *entry = Entry { enabled: false, ..Entry::new(&entry.soft, entry.scale, entry.pose, None) };
    }

    fn retie(&mut self, handle: rp::SoftBodyHandle, ties: &mut [Attachment]) {
        let able = |tie: &Attachment| self.handle(tie.body).filter(|&body| self.world.bodies[body].is_enabled());
        if ties.iter().all(|tie| tie.holds == able(tie)) {
            return;
        }
        ties.iter_mut().for_each(|tie| tie.holds = able(tie));
        let (soft, bodies) = (&mut self.world.soft_bodies[handle], &self.world.bodies);
        ties.iter().for_each(|tie| _ = soft.detach_particle(tie.particle));
        for tie in ties {
            let Some(body) = tie.holds else { continue };
            // Rapier takes the anchor from where the particle is.
            let (place, frame) = (soft.particle_position(tie.particle), bodies[body].position());
            let anchor = *tie.anchor.get_or_insert_with(|| widen(frame.inverse_transform_point(place)));
            soft.set_particle_position(tie.particle, frame.transform_point(narrow(anchor)));
            soft.attach_particle(tie.particle, body, bodies);
            soft.set_particle_position(tie.particle, place);
        }
        soft.wake_up();
    }

    /// Rapier carries over some of a soft body's contacts without serialising them: the impulses on its vertices, and
    /// all that a sleeping pair had. So that a loaded solver is no different, a step that may have left any drops them.
    /// Nothing but a round trip through bytes reaches them.
    pub(super) fn drop_unsaved_contacts(&mut self, were_awake: &[NodeId]) {
        let world = &self.world;
        let dozed = |collider: rp::ColliderHandle| {
            let body = world.colliders.get(collider).and_then(rp::Collider::parent);
            body.is_some_and(|body| world.bodies[body].is_sleeping() && self.awake.contains(&body))
        };
        let has_some = |soft: &rp::SoftBody| {
            let surfaces = world.bodies[soft.root_body()].colliders().iter();
            let mut pairs = surfaces.flat_map(|&surface| world.contact_pairs_with(surface));
            if soft.is_sleeping() {
                were_awake.contains(&super::unpack(soft.user_data))
                    || pairs.any(|pair| dozed(pair.collider1) || dozed(pair.collider2))
            } else {
                pairs.flat_map(rp::ContactPair::manifolds).any(|manifold| !manifold.points.is_empty())
            }
        };
        if world.soft_bodies.iter().any(|(_, soft)| has_some(soft)) {
            let copy = postcard::to_stdvec(&world.narrow_phase).and_then(|bytes| postcard::from_bytes(&bytes));
            self.world.narrow_phase = copy.expect("Rapier reads what it writes");
        }
    }

    /// Carries out all that has been asked of soft bodies, for a step of `delta`.
    pub(super) fn prepare_softs(&mut self, delta: f32) {
        self.book.replaced_softs.clear();
        self.ties.clear();
        let mut softs = std::mem::take(&mut self.book.softs);
        for (&node, entry) in &mut softs {
            let handle = entry.handle.unwrap_or_else(|| self.make_soft(node, entry));
            entry.handle = Some(handle);
            self.retie(handle, &mut entry.ties);
            let root = &self.world.bodies[self.world.soft_bodies[handle].root_body()];
            let substeps = (self.book.settings.iterations as usize + root.additional_solver_iterations()) as f32;
            for body in entry.ties.iter().filter_map(|tie| tie.holds) {
                if !self.ties.contains(&(body, handle, substeps)) {
                    self.ties.push((body, handle, substeps));
                }
            }
            let pins_move = std::mem::take(&mut entry.moved) && !entry.pinned.is_empty();
            let held = &self.world.soft_bodies[handle];
            let pins_moved = entry.pinned.iter().any(|&(index, _)| widen(held.particle_velocity(index)) != Vec3::ZERO);
            let wakes = std::mem::take(&mut entry.wakes) || pins_move;
            if !(wakes || pins_moved || held.is_enabled() != entry.enabled || !entry.kicks.is_empty()) {
                continue;
            }
            let soft = &mut self.world.soft_bodies[handle];
            if soft.is_enabled() != entry.enabled {
                soft.set_enabled(entry.enabled);
            }
            for &(index, at) in entry.pinned.iter().filter(|_| pins_move || pins_moved) {
                let way = narrow(entry.pose * at) - soft.particle_position(index);
                soft.set_particle_velocity(index, if pins_move { way / delta } else { Default::default() });
            }
            for (index, kick) in entry.kicks.drain(..).enumerate().take(soft.num_particles()) {
                soft.apply_particle_impulse(index, narrow(kick) * soft.particles()[index].mass(), false);
            }
            if wakes {
                soft.wake_up();
            }
        }
        self.book.softs = softs;
        // These go after the new ones have come, so that no slot is taken again before the step.
        for handle in std::mem::take(&mut self.book.doomed_softs) {
            for &collider in self.world.bodies[self.world.soft_bodies[handle].root_body()].colliders() {
                self.book.removed.insert(collider.into(), super::unpack(self.world.colliders[collider].user_data));
            }
            self.world.remove_soft_body(handle);
        }
    }
}
