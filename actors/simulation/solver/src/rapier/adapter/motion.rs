//! Each body's pose and velocity in 64 bits, and the motion that is known better than Rapier gives it.
//!
//! Rapier's state is 32-bit and its integrator is of the first order. So a slow body far out stands still in it, a thrown
//! one falls a little too far, and a tumbling one gains energy. After each step such bodies are put right.

use fourfold_multibody::{self as mb, Vec6};
use glam::{DMat3, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::dim::{self, DIMENSION, narrow, narrow_pose, narrow_spin, widen, widen_pose, widen_spin};
use super::sleep::Parking;
use super::{Rapier, rp};
use crate::{Dimension, Pose};

/// Slower than these metres, or radians, a second, a body that lies on something still is taken to be only trembling.
const TREMBLE: f64 = 1e-4;
/// Rounding is left alone once a step's travel is this many times as long as it can be.
const NEGLIGIBLE: f64 = 200.0;

/// A body between two steps. It is the truth, of which Rapier has a rounded copy.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Motion {
    /// Of the body's origin.
    pub(super) pose: mb::Pose,
    /// Of its centre of mass.
    pub(super) velocity: Vec6,
    /// What Rapier's velocity lacks. With half a substep of acceleration taken off, Rapier follows a parabola exactly.
    pub(super) lag: Vec3,
    pub(super) mass: f32,
    /// How far it extends from its centre of mass, and the thickness of its thinnest collider.
    pub(super) reach: f32,
    pub(super) thickness: f32,
    /// For how long it has been slow enough to sleep, while its island is solved here.
    pub(super) rest: f32,
    pub(super) joints: u32,
    /// Whether its latest step was integrated to the second order.
    pub(super) is_exact: bool,
    /// Whether its pose, and its velocity, have been set since the last step.
    pub(super) jumped: bool,
    pub(super) restarted: bool,
    /// Whether it was last sent on after the characters had moved, too late to carry them in that step.
    pub(super) is_late: bool,
    pub(super) is_weighed: bool,
    /// Whether it was asleep after the latest step that it took part in.
    pub(super) is_asleep: bool,
    /// Whether Rapier gets its inertia wrong whenever it works it out.
    pub(super) is_misweighed: bool,
    pub(super) parking: Parking,
}

/// What must be done to a body of Rapier's after its step.
#[derive(Clone, Copy)]
pub(super) struct Correction {
    pub(super) handle: rp::RigidBodyHandle,
    pub(super) has_new_pose: bool,
    pub(super) has_new_velocity: bool,
    /// Whether it is no longer finite, or is out of range.
    pub(super) has_failed: bool,
}

impl Correction {
    pub(super) fn none(handle: rp::RigidBodyHandle) -> Self {
        Self { handle, has_new_pose: false, has_new_velocity: false, has_failed: false }
    }
}

/// How a kinematic body has been moving: its velocity in the latest step, and what that gained on the one before.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Trend {
    pub(super) velocity: Vec6,
    change: Vec6,
}

impl Trend {
    /// By how much its velocity is taken to change within a step in which it has this mean. If it changed only between
    /// steps, what rides on it would slip at each. The lesser of two changes is taken, so that a jerk stays one.
    pub(super) fn change_at(&self, velocity: Vec6) -> Vec6 {
        let (now, before) = ((velocity - self.velocity).0, self.change.0);
        Vec6(std::array::from_fn(|axis| now[axis].max(before[axis].min(0.0)).min(before[axis].max(0.0))))
    }
}

pub(super) fn precise(pose: Pose) -> mb::Pose {
    mb::Pose { position: pose.position.as_dvec3(), rotation: pose.rotation.as_dquat() }
}

pub(super) fn normalized(pose: mb::Pose) -> mb::Pose {
    mb::Pose { rotation: pose.rotation.normalize(), ..pose }
}

pub(super) fn rounded(pose: mb::Pose) -> Pose {
    Pose { position: pose.position.as_vec3(), rotation: pose.rotation.as_quat() }
}

pub(super) fn velocity_of(body: &rp::RigidBody) -> Vec6 {
    Vec6::new(widen(body.linvel()).as_dvec3(), widen_spin(body.angvel()).as_dvec3())
}

/// A kinematic body's mean velocity over the step that Rapier has just taken.
pub(super) fn mean_velocity(body: &rp::RigidBody, before: &Motion, delta: f64) -> Vec6 {
    if body.body_type() != rp::RigidBodyType::KinematicPositionBased {
        return before.velocity;
    }
    let (start, end) = (before.centred(body), normalized(precise(widen_pose(body.position()))) * centring(body));
    Vec6::new(end.position - start.position, mb::log(end.rotation * start.rotation.conjugate())) * delta.recip()
}

/// From a body's origin to its centre of mass.
pub(super) fn centring(body: &rp::RigidBody) -> mb::Pose {
    mb::Pose { position: widen(body.local_center_of_mass()).as_dvec3(), ..Default::default() }
}

pub(super) fn index(handle: rp::RigidBodyHandle) -> usize {
    handle.into_raw_parts().0 as usize
}

fn has_velocity(body: &rp::RigidBody, motion: &Motion) -> bool {
    (body.linvel(), body.angvel()) == motion.rounded_velocity()
}

impl Motion {
    /// The velocity and the angular velocity that Rapier should have.
    fn rounded_velocity(&self) -> (rp::Vector, rp::AngVector) {
        (narrow(self.velocity.linear().as_vec3() - self.lag), narrow_spin(self.velocity.angular().as_vec3()))
    }

    /// The pose of the centre of mass.
    pub(super) fn centred(&self, body: &rp::RigidBody) -> mb::Pose {
        normalized(self.pose) * centring(body)
    }
}

/// How far apart neighbouring 32-bit numbers are, at most, at each of these.
fn spacing(values: DVec3) -> DVec3 {
    values.abs() * f64::from(f32::EPSILON)
}

impl Rapier {
    pub(super) fn motion(&self, handle: rp::RigidBodyHandle) -> &Motion {
        &self.book.motions[index(handle)]
    }

    pub(super) fn motion_mut(&mut self, handle: rp::RigidBodyHandle) -> &mut Motion {
        &mut self.book.motions[index(handle)]
    }

    /// The force on a dynamic body in this step with its weight, and the torque.
    pub(super) fn force_on(&self, body: &rp::RigidBody) -> Vec6 {
        let weight = widen(self.world.gravity).as_dvec3() * f64::from(body.gravity_scale()) * f64::from(body.mass());
        Vec6::new(weight + widen(body.user_force()).as_dvec3(), widen_spin(body.user_torque()).as_dvec3())
    }

    /// Gives Rapier a body's pose. In its next step that wakes the body and all that is near it.
    pub(super) fn write_pose(&mut self, handle: rp::RigidBodyHandle) {
        let pose = narrow_pose(rounded(self.motion(handle).pose));
        self.world.bodies[handle].set_position(pose, false);
        for place in 0..self.world.bodies[handle].colliders().len() {
            self.reindex(self.world.bodies[handle].colliders()[place]);
        }
    }

    /// Gives Rapier a body's velocity, if it has another.
    pub(super) fn write_velocity(&mut self, handle: rp::RigidBodyHandle) {
        if !has_velocity(&self.world.bodies[handle], self.motion(handle)) {
            let (linear, angular) = self.motion(handle).rounded_velocity();
            self.world.bodies[handle].set_linvel(linear, false);
            self.world.bodies[handle].set_angvel(angular, false);
        }
    }

    /// Takes in what Rapier's step did to a body, and corrects that where the right motion is known. It reads none of the
    /// book's motions, which may be lent out.
    #[must_use]
    pub(super) fn follow_step(&self, handle: rp::RigidBodyHandle, after: &mut Motion) -> Correction {
        let (body, before, delta) = (&self.world.bodies[handle], &after.clone(), f64::from(self.book.delta));
        let (pose, velocity) = (precise(widen_pose(body.position())), velocity_of(body));
        *after = Motion { pose, velocity, lag: Vec3::ZERO, rest: 0.0, is_exact: false, ..*before };
        (after.jumped, after.restarted) = (false, false);
        let is_corrected = match body.body_type() {
            rp::RigidBodyType::KinematicVelocityBased => self.coast(body, before, after, delta),
            rp::RigidBodyType::Dynamic if before.parking == Parking::Free && !self.is_about_to_sleep(handle) => {
                self.fly(body, before, after, delta) || self.creep(handle, before, after, delta)
            }
            _ => false,
        };
        let is_off = || {
            (after.pose.position - pose.position).abs().cmpgt(2.0 * spacing(pose.position)).any()
                || (after.pose.rotation * pose.rotation.conjugate()).xyz().length() > 2.5e-7
        };
        let is_finite = after.velocity.0.iter().sum::<f64>().is_finite();
        Correction {
            handle,
            has_new_pose: is_corrected && is_off(),
            has_new_velocity: is_corrected && !has_velocity(body, after),
            has_failed: !(is_finite && self.is_in_range(after.pose.position.as_vec3())),
        }
    }

    /// Notes how a kinematic body has moved in Rapier's step.
    pub(super) fn note_trend(&mut self, handle: rp::RigidBodyHandle, before: &Motion, delta: f64) {
        let body = &self.world.bodies[handle];
        let velocity = mean_velocity(body, before, delta);
        let trend = self.book.trends.entry(super::unpack(body.user_data)).or_default();
        *trend = Trend { velocity, change: velocity - trend.velocity };
    }

    /// The most by which rounding can have moved a position in a step, with what it may have been off before.
    fn rounding(&self, position: DVec3) -> DVec3 {
        spacing(position) * (f64::from(self.book.settings.iterations) / 2.0 + 3.0)
    }

    /// Whether rounding shows in the travel of a step.
    pub(super) fn is_near_rounding(&self, position: DVec3, velocity: DVec3) -> bool {
        velocity.length() * f64::from(self.book.delta) < NEGLIGIBLE * self.rounding(position).max_element()
    }

    /// A velocity-driven body moves at exactly its velocity.
    fn coast(&self, body: &rp::RigidBody, before: &Motion, after: &mut Motion, delta: f64) -> bool {
        after.pose = before.centred(body).advanced(before.velocity, delta) * centring(body).inverse();
        before.velocity != Vec6::ZERO || {
            after.pose = before.pose;
            false
        }
    }

    /// A body that nothing pressed on has a path that is known. Returns whether it was one.
    fn fly(&self, body: &rp::RigidBody, before: &Motion, after: &mut Motion, delta: f64) -> bool {
        let (force, freedom) = (self.force_on(body), widen(body.mass_properties().effective_inv_mass).as_dvec3());
        let (start, acceleration) = (before.velocity.linear(), force.linear() * freedom);
        let (end, damping) = (start + acceleration * delta, f64::from(body.linear_damping()));
        let expected = (end - before.lag.as_dvec3()) / (1.0 + damping * delta);
        let substeps = f64::from(self.book.settings.iterations);
        let slack = (start.abs() + end.abs()).max_element() * f64::from(f32::EPSILON) * (substeps + 4.0);
        if !after.velocity.linear().abs_diff_eq(expected, slack) || self.is_pressed(body) {
            return false;
        }
        let (centre, found) = (before.centred(body), after.centred(body));
        let lag = acceleration * (delta / substeps / 2.0);
        let travel = start * delta + acceleration * (delta * delta / 2.0);
        let rounding = self.rounding(found.position) + DVec3::splat(slack * delta + 1e-6 * f64::from(before.reach));
        let stepped = centre.position + travel + (lag - before.lag.as_dvec3()) * delta;
        // A sweep may have stopped it short of something.
        if (found.position - stepped).abs().cmpgt(rounding).any() {
            return false;
        }
        let (mut position, mut velocity) = (if damping == 0.0 { centre.position + travel } else { stepped }, expected);
        if damping == 0.0 {
            // While Rapier keeps up, its own numbers stand, and nothing need be written.
            let is_steady = before.lag == lag.as_vec3();
            (after.lag, after.is_exact) = (lag.as_vec3(), true);
            velocity = if is_steady { after.velocity.linear() + after.lag.as_dvec3() } else { end };
        }
        let is_fast = travel.length() > NEGLIGIBLE * self.rounding(found.position).max_element();
        if is_fast && (found.position - position).abs().cmple(rounding).all() {
            position = found.position;
        }
        let (rotation, spin) = self
            .turn_freely(body, before, force.angular(), delta)
            .unwrap_or((found.rotation, after.velocity.angular()));
        if (position, rotation) != (found.position, found.rotation) {
            after.pose = mb::Pose { position, rotation } * centring(body).inverse();
        }
        after.velocity = Vec6::new(velocity, spin);
        true
    }

    /// The rotation and the angular velocity of a body in flight, unless Rapier's are as good.
    fn turn_freely(
        &self,
        body: &rp::RigidBody,
        before: &Motion,
        torque: DVec3,
        delta: f64,
    ) -> Option<(glam::DQuat, DVec3)> {
        let (spin, locks) = (before.velocity.angular(), dim::locks(body));
        let turn = spin.length() * delta / f64::from(self.book.settings.iterations);
        let wobbles = dim::is_gyroscopic(body);
        let is_locked = locks[if DIMENSION == Dimension::Two { 5 } else { 3 }..].contains(&true);
        // Rapier's turn falls short by a twelfth of its square, and is lost in rounding when it is tiny.
        let is_close = !wobbles && torque == DVec3::ZERO && (2e-5..0.04).contains(&turn);
        if is_locked || is_close || (spin, torque) == Default::default() {
            return None;
        }
        let rotation = before.pose.rotation.normalize();
        let (rotation, spin) = if wobbles || torque != DVec3::ZERO {
            mb::tumble(rotation, spin, tensor(body), torque, delta)
        } else {
            (mb::exp(spin * delta) * rotation, spin)
        };
        Some((rotation, spin / (1.0 + f64::from(body.angular_damping()) * delta)))
    }

    /// A slow body that touches something moves by its velocity, where rounding explains the difference.
    fn creep(&self, handle: rp::RigidBodyHandle, before: &Motion, after: &mut Motion, delta: f64) -> bool {
        let body = &self.world.bodies[handle];
        let velocity = before.velocity * 0.5 + after.velocity * 0.5;
        let (speeds, rounding) = (velocity.linear().abs(), self.rounding(after.pose.position));
        let is_carried = self.is_carried(handle);
        let tremble = if is_carried { 0.0 } else { TREMBLE * f64::from(self.book.settings.metre()) };
        let is_slow = speeds.cmpgt(DVec3::splat(tremble)) & (speeds * delta).cmplt(rounding * NEGLIGIBLE);
        // A pile that sways must not count, since each pose that is written costs Rapier much.
        let share = if is_carried { 0.05 } else { 0.003 };
        let is_steady = (after.velocity - before.velocity).linear().abs().cmplt(speeds * share);
        if !(is_slow & is_steady).any() {
            return false;
        }
        let (found, moved) = (after.centred(body), before.centred(body).advanced(velocity, delta));
        let is_rounding = is_slow & is_steady & (found.position - moved.position).abs().cmple(rounding);
        let turn = velocity.angular().length();
        let turns_slowly = turn > TREMBLE
            && turn * delta < NEGLIGIBLE * 1e-6
            && mb::log(moved.rotation * found.rotation.conjugate()).length() < 1e-6;
        let position = DVec3::select(is_rounding, moved.position, found.position);
        let rotation = if turns_slowly { moved.rotation } else { found.rotation };
        after.pose = mb::Pose { position, rotation } * centring(body).inverse();
        true
    }

    /// Whether any contact pushed a body in Rapier's step.
    fn is_pressed(&self, body: &rp::RigidBody) -> bool {
        let mut pairs = body.colliders().iter().flat_map(|&collider| self.world.contact_pairs_with(collider));
        pairs.any(|pair| pair.has_any_active_contact() && pair.total_impulse_magnitude() > 0.0)
    }
}

/// A body's inertia along its own axes. In a plane it is the same about all three.
pub(super) fn tensor(body: &rp::RigidBody) -> DMat3 {
    let (moments, axes) = dim::principal_inertia(&body.mass_properties().local_mprops);
    let axes = DMat3::from_quat(axes.as_dquat().normalize());
    axes * DMat3::from_diagonal(moments.as_dvec3()) * axes.transpose()
}
