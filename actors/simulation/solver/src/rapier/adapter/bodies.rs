//! Rigid bodies: their settings, and the edits to their poses and velocities.

use fourfold_core::NodeId;
use fourfold_multibody::Vec6;
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::dim::{self, narrow, narrow_pose, narrow_spin, widen, widen_pose, widen_spin};
use super::motion::{Motion, index, precise, rounded, velocity_of};
use super::sleep::Parking;
use super::{Rapier, colliders, pack, rp, unpack};
use crate::{Body, BodyKind, BodyState, Ccd, Outcome, Pose, Push, SPEED_LIMIT};

/// How far ahead, in metres, a body with speculative detection looks at most.
const SPECULATION: f32 = 100.0;
/// The most radians a second at which a body turns.
const SPIN_LIMIT: f32 = 1e6;
/// A body that is more metres than this from the origin is not simulated. Its positions would be metres apart.
pub(super) const RANGE: f32 = 1e8;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Entry {
    pub(super) handle: rp::RigidBodyHandle,
    pub(super) body: Body,
    /// The count of steps when it was added.
    born: u64,
}

pub(super) fn state(solver: &Rapier, handle: rp::RigidBodyHandle) -> BodyState {
    let (body, motion, mass) = (&solver.world.bodies[handle], solver.motion(handle), solver.mass_properties(handle));
    let pose = rounded(motion.pose);
    BodyState {
        pose,
        velocity: motion.velocity.linear().as_vec3(),
        angular_velocity: motion.velocity.angular().as_vec3(),
        mass: mass.mass(),
        center_of_mass: pose * widen(mass.local_com),
        sleeping: body.is_sleeping(),
        force: widen(body.user_force()),
        torque: widen_spin(body.user_torque()),
        force_lead: if motion.is_exact { 0.5 } else { solver.book.settings.force_lead() },
    }
}

pub(super) fn add(solver: &mut Rapier, node: NodeId, body: &Body, pose: Pose) {
    let built = rp::RigidBodyBuilder::new(body_type(body.kind)).pose(narrow_pose(pose));
    let handle = solver.insert_body(built.allow_fast_rotation(true).user_data(pack(node)));
    solver.book.bodies.insert(node, Entry { handle, body: *body, born: solver.book.steps });
    configure(solver, node, body, true);
    push(solver, node, Push::Velocity(body.initial_velocity));
    push(solver, node, Push::AngularVelocity(body.initial_angular_velocity));
    solver.check_range(handle, pose);
}

pub(super) fn remove(solver: &mut Rapier, node: NodeId) {
    let Some(Entry { handle, born, .. }) = solver.book.bodies.remove(&node) else { return };
    solver.book.trends.remove(&node);
    for place in (0..solver.world.bodies[handle].colliders().len()).rev() {
        let collider = solver.world.bodies[handle].colliders()[place];
        if solver.entry_of(collider).is_some() {
            colliders::remove(solver, unpack(solver.world.colliders[collider].user_data));
        }
    }
    // Rapier has nothing else of a body that never took a step, so a world that is edited and not run does not grow.
    if born == solver.book.steps && solver.motion(handle).joints == 0 {
        solver.world.bodies[handle].colliders().iter().for_each(|&it| _ = solver.book.removed.remove(&it.into()));
        solver.world.remove_body(handle);
        solver.book.unweighed.pop_if(|last| *last == handle);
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
    let (handle, metre) = (entry.handle, solver.book.settings.metre());
    let (held, old) = (&mut solver.world.bodies[handle], std::mem::replace(&mut entry.body, *body));
    let is_reborn = old.kind != body.kind || held.is_enabled() != enabled;
    held.set_body_type(body_type(body.kind), true);
    held.set_enabled(enabled);
    held.set_linear_damping(body.damping);
    held.set_angular_damping(body.angular_damping);
    held.set_gravity_scale(body.gravity_scale, true);
    held.set_locked_axes(dim::locked_axes(body.locked_translation, body.locked_rotation), true);
    held.enable_ccd(body.ccd == Ccd::Swept);
    held.set_soft_ccd_prediction(if body.ccd == Ccd::Speculative { SPECULATION * metre } else { 0.0 });
    if is_reborn {
        let motion = solver.motion_mut(handle);
        motion.velocity = if body.kind == BodyKind::Static { Vec6::ZERO } else { motion.velocity };
        (motion.lag, motion.jumped, motion.restarted) = (Vec3::ZERO, true, true);
        solver.write_velocity(handle);
        solver.disturb(handle);
    }
    solver.mark_mass(handle);
}

pub(super) fn place(solver: &mut Rapier, node: NodeId, pose: Pose, jump: bool) {
    let Some(handle) = solver.handle(node) else { return };
    solver.check_range(handle, pose);
    let body = &mut solver.world.bodies[handle];
    let travel = (narrow_pose(pose).translation - body.translation()).length() / solver.book.settings.metre();
    // One that could not get there in a second jumps.
    if body.body_type() == rp::RigidBodyType::KinematicPositionBased && !jump && travel < SPEED_LIMIT {
        body.set_next_kinematic_position(narrow_pose(pose));
        solver.motion_mut(handle).is_late = solver.book.have_characters_moved;
        return;
    }
    // A pose that has only been to the scene and back keeps the digits that it had beyond 32 bits.
    let (motion, seen) = (solver.motion_mut(handle), widen_pose(&narrow_pose(pose)));
    let known = rounded(motion.pose);
    if known.position != seen.position || !known.rotation.abs_diff_eq(seen.rotation, 2.0 * f32::EPSILON) {
        (motion.pose, motion.jumped) = (precise(seen), true);
    }
    solver.write_pose(handle);
    solver.disturb(handle);
}

pub(super) fn push(solver: &mut Rapier, node: NodeId, push: Push) {
    let Some(handle) = solver.handle(node) else { return };
    if !matches!(push, Push::Velocity(_) | Push::AngularVelocity(_)) {
        solver.update_mass(handle);
    }
    if !matches!(push, Push::Nudge { .. } | Push::Sleep) {
        solver.wake(handle);
    }
    let (body, motion) = (&mut solver.world.bodies[handle], &mut solver.book.motions[index(handle)]);
    let is_forced =
        |body: &rp::RigidBody| (widen(body.user_force()), widen_spin(body.user_torque())) != Default::default();
    let (was_forced, before) = (is_forced(body), velocity_of(body));
    match push {
        Push::Velocity(velocity) => body.set_linvel(narrow(velocity), false),
        Push::AngularVelocity(velocity) => body.set_angvel(narrow_spin(velocity), false),
        Push::Impulse(impulse) => body.apply_impulse(narrow(impulse), false),
        Push::ImpulseAt { impulse, point } => body.apply_impulse_at_point(narrow(impulse), narrow(point), false),
        Push::AngularImpulse(impulse) => body.apply_torque_impulse(narrow_spin(impulse), false),
        Push::Force(force) => body.add_force(narrow(force), false),
        Push::ForceAt { force, point } => body.add_force_at_point(narrow(force), narrow(point), false),
        Push::Torque(torque) => body.add_torque(narrow_spin(torque), false),
        Push::Nudge { force, torque } => {
            body.add_force(narrow(force), false);
            body.add_torque(narrow_spin(torque), false);
        }
        Push::Wake => {}
        Push::Sleep if body.is_dynamic() => return solver.park(handle, Parking::Ordered),
        Push::Sleep => {}
    }
    let is_set = matches!(push, Push::Velocity(_) | Push::AngularVelocity(_));
    if matches!(push, Push::Velocity(_)) {
        motion.lag = Vec3::ZERO;
    }
    if is_set || velocity_of(body) != before {
        let (after, metre) = (velocity_of(body), solver.book.settings.metre());
        // A blow that overflows leaves infinities, and where two of those meet no number at all.
        let limited = |speed: DVec3, limit: f32| {
            let speed = DVec3::select(speed.is_nan_mask(), DVec3::ZERO, speed);
            speed.clamp(DVec3::splat(-1e30), DVec3::splat(1e30)).clamp_length_max(limit.into())
        };
        let linear = limited(after.linear() + motion.lag.as_dvec3(), SPEED_LIMIT * metre);
        motion.velocity = Vec6::new(linear, limited(after.angular(), SPIN_LIMIT));
        motion.restarted |= is_set;
        solver.write_velocity(handle);
    }
    if !was_forced && is_forced(&solver.world.bodies[handle]) {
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

    pub(super) fn insert_body(&mut self, built: rp::RigidBodyBuilder) -> rp::RigidBodyHandle {
        let (pose, handle) = (precise(widen_pose(&built.position)), self.world.insert_body(built));
        let motions = &mut self.book.motions;
        motions.resize(motions.len().max(index(handle) + 1), Motion::default());
        motions[index(handle)] = Motion { pose, is_exact: true, is_weighed: true, ..Motion::default() };
        handle
    }

    /// Wakes a body that has jumped or changed its kind, and what it touches or is joined to.
    pub(super) fn disturb(&mut self, handle: rp::RigidBodyHandle) {
        self.wake(handle);
        for place in 0..self.world.bodies[handle].colliders().len() {
            self.moved(self.world.bodies[handle].colliders()[place]);
        }
        let joined: smallvec::SmallVec<[_; 8]> = self.joints_of(handle).flat_map(|(_, entry)| entry.bodies).collect();
        joined.into_iter().for_each(|other| self.wake(other));
    }

    /// Gives everything the present settings, and wakes it.
    pub(super) fn wake_all(&mut self) {
        let mut bodies: Vec<_> = self.book.bodies.iter().map(|(&node, entry)| (node, entry.handle)).collect();
        bodies.sort_unstable_by_key(|&(node, _)| node);
        bodies.into_iter().for_each(|(_, handle)| self.mark_mass(handle));
        self.book.softs.values_mut().for_each(|entry| entry.kick(&[], true));
    }

    pub(super) fn is_in_range(&self, position: Vec3) -> bool {
        position.abs().cmple(Vec3::splat(RANGE * self.book.settings.metre())).all()
    }

    /// The nearest pose to one on a body, or in the world, that is within the range of the solver's numbers.
    pub(super) fn held_in_range(&self, pose: Pose, is_on_body: bool) -> Pose {
        let most =
            Vec3::splat(if is_on_body { super::shapes::EXTENTS[1] } else { 2.0 * RANGE } * self.book.settings.metre());
        let position = Vec3::select(pose.position.is_nan_mask(), most, pose.position).clamp(-most, most);
        Pose { position, ..pose }
    }

    fn check_range(&mut self, handle: rp::RigidBodyHandle, pose: Pose) {
        if !self.is_in_range(pose.position) {
            self.book.strays.push(handle);
        }
    }

    /// Switches a body off, so that it can do no harm to others.
    pub(super) fn fail(&mut self, handle: rp::RigidBodyHandle, outcome: &mut Outcome) {
        let motion = self.motion_mut(handle);
        (motion.velocity, motion.lag) = Default::default();
        self.write_velocity(handle);
        let body = &mut self.world.bodies[handle];
        body.reset_forces(false);
        body.reset_torques(false);
        body.set_enabled(false);
        outcome.failed.push(unpack(body.user_data));
    }

    /// Switches off the bodies that are out of range or under a force that is not finite, and holds the other forces to
    /// what reaches the limits of speed.
    pub(super) fn contain(&mut self, delta: f32, outcome: &mut Outcome) {
        while let Some(handle) = self.book.strays.pop() {
            let body = self.world.bodies.get(handle).filter(|body| body.is_enabled());
            if body.is_some_and(|body| !self.is_in_range(widen(body.next_position().translation))) {
                self.fail(handle, outcome);
            }
        }
        for place in 0..self.book.forced.len() {
            let handle = self.book.forced[place];
            let Some(body) = self.world.bodies.get_mut(handle) else { continue };
            let (force, torque) = (widen(body.user_force()).as_dvec3(), widen_spin(body.user_torque()).as_dvec3());
            let inertia = dim::principal_inertia(&body.mass_properties().local_mprops).0.min_element();
            let most = [SPEED_LIMIT * self.book.settings.metre() * body.mass(), SPIN_LIMIT * inertia];
            let [most_force, most_torque] = most.map(|most| f64::from(most) / f64::from(delta));
            if !(force.is_finite() && torque.is_finite()) {
                self.fail(handle, outcome);
            } else if self.book.motions[index(handle)].joints == 0
                && (force.length() > most_force || torque.length() > most_torque)
            {
                body.reset_forces(false);
                body.reset_torques(false);
                body.add_force(narrow(force.clamp_length_max(most_force).as_vec3()), false);
                body.add_torque(narrow_spin(torque.clamp_length_max(most_torque).as_vec3()), false);
            }
        }
    }
}
