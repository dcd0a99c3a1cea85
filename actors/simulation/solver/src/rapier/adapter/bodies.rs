//! Rigid bodies: their settings, their mass and their sleep.

use fourfold_messages::NodeId;
use glam::{Mat3, Vec3};
use serde::{Deserialize, Serialize};

use super::dim::{self, narrow, narrow_pose, narrow_spin, widen, widen_spin};
use super::{Rapier, colliders, pack, rp, unpack};
use crate::{Body, BodyKind, BodyState, Ccd, Pose, Push};

/// How far ahead, in metres, a body with speculative detection looks at most.
const SPECULATION: f32 = 100.0;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Entry {
    pub(super) handle: rp::RigidBodyHandle,
    body: Body,
}

pub(super) fn state(body: &rp::RigidBody) -> BodyState {
    BodyState {
        pose: dim::widen_pose(body.position()),
        velocity: widen(body.linvel()),
        angular_velocity: widen_spin(body.angvel()),
        mass: body.mass(),
        center_of_mass: widen(body.center_of_mass()),
        sleeping: body.is_sleeping(),
        force: widen(body.user_force()),
        torque: widen_spin(body.user_torque()),
    }
}

pub(super) fn add(solver: &mut Rapier, node: NodeId, body: &Body, pose: Pose) {
    let built = rp::RigidBodyBuilder::new(body_type(body.kind)).pose(narrow_pose(pose));
    let handle = solver.world.insert_body(built.allow_fast_rotation(true).user_data(pack(node)));
    solver.book.bodies.insert(node, Entry { handle, body: *body });
    configure(solver, node, body, true);
    push(solver, node, Push::Velocity(body.initial_velocity));
    push(solver, node, Push::AngularVelocity(body.initial_angular_velocity));
}

pub(super) fn remove(solver: &mut Rapier, node: NodeId) {
    let Some(Entry { handle, .. }) = solver.book.bodies.remove(&node) else { return };
    while let Some(&collider) = solver.world.bodies[handle].colliders().last() {
        colliders::remove(solver, unpack(solver.world.colliders[collider].user_data));
    }
    if solver.world.impulse_joints.is_empty() && solver.world.soft_bodies.is_empty() {
        solver.world.remove_body(handle);
    } else {
        solver.book.doomed_bodies.push(handle);
    }
}

fn body_type(kind: BodyKind) -> rp::RigidBodyType {
    match kind {
        BodyKind::Static => rp::RigidBodyType::Fixed,
        BodyKind::Dynamic => rp::RigidBodyType::Dynamic,
        BodyKind::KinematicPosition => rp::RigidBodyType::KinematicPositionBased,
        BodyKind::KinematicVelocity => rp::RigidBodyType::KinematicVelocityBased,
    }
}

pub(super) fn configure(solver: &mut Rapier, node: NodeId, body: &Body, enabled: bool) {
    let Some(entry) = solver.book.bodies.get_mut(&node) else { return };
    let (held, metre) = (&mut solver.world.bodies[entry.handle], solver.book.settings.metre());
    entry.body = *body;
    held.set_body_type(body_type(body.kind), true);
    held.set_enabled(enabled);
    held.set_linear_damping(body.damping);
    held.set_angular_damping(body.angular_damping);
    held.set_gravity_scale(body.gravity_scale, true);
    held.set_locked_axes(dim::locked_axes(body.locked_translation, body.locked_rotation), true);
    held.enable_ccd(body.ccd == Ccd::Swept);
    held.set_soft_ccd_prediction(if body.ccd == Ccd::Speculative { SPECULATION * metre } else { 0.0 });
    held.wake_up(true);
    solver.weigh(node);
}

pub(super) fn place(solver: &mut Rapier, node: NodeId, pose: Pose, jump: bool) {
    let Some(handle) = solver.handle(node) else { return };
    let body = &mut solver.world.bodies[handle];
    if body.body_type() == rp::RigidBodyType::KinematicPositionBased && !jump {
        if let Err(place) = solver.book.travelling.binary_search(&node) {
            solver.book.travelling.insert(place, node);
        }
        return body.set_next_kinematic_position(narrow_pose(pose));
    }
    body.set_position(narrow_pose(pose), true);
    for index in 0..body.colliders().len() {
        solver.moved(solver.world.bodies[handle].colliders()[index]);
    }
    let joined = solver.world.impulse_joints.attached_joints(handle).flat_map(|(a, b, ..)| [a, b]);
    joined.collect::<Vec<_>>().into_iter().for_each(|other| solver.wake(other));
}

pub(super) fn push(solver: &mut Rapier, node: NodeId, push: Push) {
    let Some(handle) = solver.handle(node) else { return };
    let body = &mut solver.world.bodies[handle];
    let is_forced =
        |body: &rp::RigidBody| (widen(body.user_force()), widen_spin(body.user_torque())) != Default::default();
    let was_forced = is_forced(body);
    match push {
        Push::Velocity(velocity) => body.set_linvel(narrow(velocity), true),
        Push::AngularVelocity(velocity) => body.set_angvel(narrow_spin(velocity), true),
        Push::Impulse(impulse) => body.apply_impulse(narrow(impulse), true),
        Push::ImpulseAt { impulse, point } => body.apply_impulse_at_point(narrow(impulse), narrow(point), true),
        Push::AngularImpulse(impulse) => body.apply_torque_impulse(narrow_spin(impulse), true),
        Push::Force(force) => body.add_force(narrow(force), true),
        Push::ForceAt { force, point } => body.add_force_at_point(narrow(force), narrow(point), true),
        Push::Torque(torque) => body.add_torque(narrow_spin(torque), true),
        Push::Nudge { force, torque } => {
            body.add_force(narrow(force), false);
            body.add_torque(narrow_spin(torque), false);
        }
        Push::Wake => body.wake_up(true),
        Push::Sleep if body.is_dynamic() => body.sleep(),
        Push::Sleep => {}
    }
    if !was_forced && is_forced(body) {
        solver.book.forced.push(handle);
    }
}

impl Rapier {
    pub(super) fn handle(&self, node: NodeId) -> Option<rp::RigidBodyHandle> {
        self.book.bodies.get(&node).map(|entry| entry.handle)
    }

    pub(super) fn rigid(&self, node: NodeId) -> Option<&rp::RigidBody> {
        self.handle(node).map(|handle| &self.world.bodies[handle])
    }

    /// By way of the body, since the islands do not know of one that has yet to take a step.
    pub(super) fn wake(&mut self, handle: rp::RigidBodyHandle) {
        let dozes = |body: &rp::RigidBody| body.is_sleeping() || body.activation().time_since_can_sleep > 0.0;
        if self.world.bodies.get(handle).is_some_and(|body| !body.is_fixed() && dozes(body)) {
            self.world.bodies[handle].wake_up(true);
        }
    }

    /// Gives everything the present settings, and wakes it.
    pub(super) fn rouse_all(&mut self) {
        let mut nodes: Vec<_> = self.book.bodies.keys().copied().collect();
        nodes.sort_unstable();
        nodes.into_iter().for_each(|node| self.weigh(node));
        self.book.softs.values_mut().for_each(|entry| entry.kick(&[], true));
    }

    /// Works out a body's mass now, where Rapier would leave it to the next step, and wakes it. Rapier's colliders
    /// have no density, so that whatever the body gives for itself can take the place of theirs.
    pub(super) fn weigh(&mut self, node: NodeId) {
        let Some(Entry { handle, body }) = self.book.bodies.get(&node) else { return };
        let (settings, held) = (&self.book.settings, &mut self.world.bodies[*handle]);
        let parts = held.colliders().iter().map(|&handle| &self.world.colliders[handle]).filter_map(|collider| {
            Some((
                collider,
                &self.book.colliders.get(&unpack(collider.user_data))?.mass,
                collider.position_wrt_parent()?,
            ))
        });
        let reach = |(collider, _, pose): (&rp::Collider, _, &rp::Pose)| {
            let sphere = collider.shape().compute_bounding_sphere(pose);
            sphere.center.length() + sphere.radius
        };
        let reach = parts.clone().map(reach).fold(0.0, f32::max);
        let mut sum: rp::MassProperties = parts.map(|(_, mass, pose)| mass.transform_by(pose)).sum();
        if !(sum.mass().is_normal() && sum.mass() > 0.0) {
            let (mass, metre) = (settings.kilogram(), settings.metre());
            sum = dim::mass_properties(Vec3::ZERO, mass, Mat3::IDENTITY * (0.1 * mass * metre * metre));
        }
        body.mass.into_iter().for_each(|mass| sum.set_mass(mass, true));
        sum.local_com = body.center_of_mass.map_or(sum.local_com, narrow);
        if let Some(inertia) = body.inertia {
            sum = dim::mass_properties(widen(sum.local_com), sum.mass(), inertia);
        }
        held.set_additional_mass_properties(sum, true);
        held.recompute_mass_properties_from_colliders(&self.world.colliders);

        // Rapier tests the speed of a body's farthest point, so it is given one that both of our limits allow. A
        // negative threshold means never.
        let sleep = settings.sleep.filter(|_| body.can_sleep);
        let activation = held.activation_mut();
        activation.normalized_linear_threshold =
            sleep.map_or(-1.0, |sleep| (sleep.speed + sleep.angular_speed * reach) / settings.metre());
        activation.angular_threshold = sleep.map_or(-1.0, |sleep| sleep.angular_speed);
        activation.time_until_sleep = sleep.map_or(f32::MAX, |sleep| sleep.delay.max(f32::MIN_POSITIVE));
        held.wake_up(true);
    }

    /// Enforces the thresholds for sleep, which Rapier's own test is looser than.
    pub(super) fn keep_movers_awake(&mut self) {
        let Some(sleep) = self.book.settings.sleep else { return };
        let moves = |body: &rp::RigidBody| {
            body.activation().time_since_can_sleep > 0.0
                && (body.linvel().length() > sleep.speed || widen_spin(body.angvel()).length() > sleep.angular_speed)
        };
        for &handle in &self.awake {
            if self.world.bodies.get(handle).is_some_and(|body| !body.is_soft_frame() && moves(body)) {
                self.world.bodies[handle].activation_mut().time_since_can_sleep = 0.0;
            }
        }
    }
}
