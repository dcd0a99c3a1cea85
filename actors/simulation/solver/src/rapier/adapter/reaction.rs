//! A joint's position and its load.
//!
//! Rapier keeps an impulse for each row of a joint, but it has made the rows orthogonal first, so the impulses are
//! not along the joint's axes. The same rows are built here, in the same order, to find what they add up to.

use std::f32::consts::TAU;

use fourfold_messages::NodeId;
use glam::{Quat, Vec3};
use smallvec::SmallVec;

use super::dim::{self, AXES, DIMENSION, widen};
use super::joints::{Entry, TURNING, free_axis};
use super::{Rapier, bodies, rp};
use crate::{BodyState, Dimension, JointKind, JointStatus, Pose};

/// A direction of constraint: what a unit impulse does to the second body, and what it takes from the first.
#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    pub(super) linear: Vec3,
    pub(super) angular: [Vec3; 2],
}

impl Row {
    fn turning(axis: Vec3) -> Self {
        Self { linear: Vec3::ZERO, angular: [axis; 2] }
    }

    fn plus(self, other: Self, share: f32) -> Self {
        let angular = [0, 1].map(|side| self.angular[side] + other.angular[side] * share);
        Self { linear: self.linear + other.linear * share, angular }
    }

    /// What is left once it has no part along any of some rows that have none along each other.
    pub(super) fn apart_from(self, locks: &[(usize, Self)], bodies: [&rp::RigidBody; 2]) -> Self {
        let share = |row: &Self, lock: &Self| row.response(lock, bodies) / lock.response(lock, bodies).max(1e-20);
        locks.iter().fold(self, |row, (_, lock)| row.plus(*lock, -share(&row, lock)))
    }

    /// The speed along `other` that a unit impulse along this row makes.
    pub(super) fn response(&self, other: &Self, bodies: [&rp::RigidBody; 2]) -> f32 {
        let side = |side: usize| {
            (widen(bodies[side].mass_properties().effective_inv_mass) * self.linear).dot(other.linear)
                + dim::turned_by(bodies[side], self.angular[side]).dot(other.angular[side])
        };
        side(0) + side(1)
    }
}

/// A joint's two frames in the world.
pub(super) struct Stance {
    frames: [Pose; 2],
    states: [BodyState; 2],
}

impl Stance {
    /// As it was `ago` seconds before the present.
    pub(super) fn of(entry: &Entry, world: &rp::PhysicsWorld, ago: f32) -> Self {
        let states = entry.bodies.map(|handle| {
            let mut state = bodies::state(&world.bodies[handle]);
            let (back, arm) =
                (Quat::from_scaled_axis(-ago * state.angular_velocity), state.pose.position - state.center_of_mass);
            state.center_of_mass -= state.velocity * ago;
            state.pose = Pose { position: state.center_of_mass + back * arm, rotation: back * state.pose.rotation };
            state
        });
        Self { frames: [0, 1].map(|side| states[side].pose * entry.spec.frames[side]), states }
    }

    fn gap(&self) -> Vec3 {
        self.frames[1].position - self.frames[0].position
    }

    fn axis(&self, axis: usize) -> Vec3 {
        self.frames[0].rotation * Vec3::AXES[AXES[axis].1]
    }

    fn pushing(&self, direction: Vec3) -> Row {
        let angular = self.states.map(|state| (self.frames[1].position - state.center_of_mass).cross(direction));
        Row { linear: direction, angular }
    }

    fn along(&self, axis: usize) -> Row {
        if AXES[axis].0 { Row::turning(self.axis(axis)) } else { self.pushing(self.axis(axis)) }
    }

    /// In 3D Rapier locks a part of the quaternion between the frames.
    fn locking(&self, axis: usize) -> Row {
        if !AXES[axis].0 || DIMENSION == Dimension::Two {
            return self.along(axis);
        }
        let [first, second] = self.frames.map(|frame| frame.rotation);
        let rate = |about: Vec3| (first.conjugate() * Quat::from_vec4(about.extend(0.0)) * second).xyz()[AXES[axis].1];
        Row::turning(Vec3::from_array(Vec3::AXES.map(rate)) * 0.5f32.copysign(first.dot(second)))
    }

    /// The row along which a joint's position grows.
    pub(super) fn free(&self, kind: JointKind) -> Row {
        match kind {
            JointKind::Hinge { .. } | JointKind::Slider { .. } | JointKind::Ball { .. } => self.along(free_axis(kind)),
            JointKind::Fixed { .. } | JointKind::Gear { .. } => Row::default(),
            _ => self.pushing(self.gap().normalize_or_zero()),
        }
    }

    pub(super) fn speed(&self, row: &Row) -> f32 {
        let [first, second] = [0, 1].map(|side| {
            row.linear.dot(self.states[side].velocity) + row.angular[side].dot(self.states[side].angular_velocity)
        });
        second - first
    }

    /// An angle is given as the one nearest to `expected`.
    fn position(&self, kind: JointKind, expected: f32) -> f32 {
        match kind {
            JointKind::Hinge { .. } | JointKind::Ball { .. } => {
                let turn = self.frames[0].rotation.conjugate() * self.frames[1].rotation;
                let angle = 2.0 * libm::atan2f(turn.xyz()[AXES[TURNING].1], turn.w);
                angle + ((expected - angle) / TAU).round() * TAU
            }
            JointKind::Slider { .. } => self.gap().dot(self.axis(0)),
            JointKind::Fixed { .. } | JointKind::Gear { .. } => 0.0,
            _ => self.gap().length(),
        }
    }

    /// Each locked axis with its row, as Rapier has made them.
    pub(super) fn locks(&self, joint: &rp::GenericJoint, bodies: [&rp::RigidBody; 2]) -> SmallVec<[(usize, Row); 6]> {
        let mut locks = SmallVec::<[_; 6]>::new();
        for axis in (TURNING..AXES.len()).chain(0..TURNING).filter(|&axis| joint.locked_axes.bits() & 1 << axis != 0) {
            locks.push((axis, self.locking(axis).apart_from(&locks, bodies)));
        }
        locks
    }

    /// The impulse that one of Rapier's joints gave the second body in its last substep.
    fn impulse(&self, joint: &rp::ImpulseJoint, bodies: [&rp::RigidBody; 2]) -> Row {
        let (data, impulses) = (&joint.data, dim::joint_impulses(joint));
        let has = |mask: rp::JointAxesMask, axis: usize| mask.bits() & 1 << axis != 0;
        let row = |axis: usize| match (has(data.coupled_axes, axis), AXES[axis].0) {
            (false, _) => self.along(axis),
            (true, false) => self.pushing(self.gap().normalize_or_zero()),
            (true, true) => Row::turning(self.axis(0).cross(self.frames[1].rotation * Vec3::X).normalize_or_zero()),
        };
        let locks = self.locks(data, bodies);
        let mut total = locks.iter().fold(Row::default(), |sum, &(axis, lock)| sum.plus(lock, -impulses[axis]));
        for axis in (0..AXES.len()).filter(|&axis| !has(data.locked_axes, axis)) {
            if has(data.limit_axes, axis) {
                total = total.plus(row(axis).apart_from(&locks, bodies), -data.limits[axis].impulse);
            }
            if has(data.motor_axes, axis) {
                total = total.plus(row(axis), -data.motors[axis].impulse);
            }
        }
        total
    }

    /// The force and the torque about the anchor that a row stands for.
    pub(super) fn wrench(&self, row: Row) -> (Vec3, Vec3) {
        (row.linear, row.angular[1] - (self.frames[1].position - self.states[1].center_of_mass).cross(row.linear))
    }
}

impl Rapier {
    /// Brings a joint's position and speed up to date, `elapsed` seconds after they last were.
    pub(super) fn measure_joint(&mut self, node: NodeId, elapsed: f32) {
        self.book.joints.entry(node).and_modify(|entry| measure(entry, &self.world, elapsed));
    }

    /// Follows one of Rapier's steps, which took `elapsed` in substeps of `substep`, and is the `count`th of ours.
    pub(super) fn measure_joints(&mut self, elapsed: f32, substep: f32, count: u32) {
        let world = &self.world;
        for entry in self.book.joints.values_mut() {
            let bodies = entry.bodies.map(|handle| &world.bodies[handle]);
            let rests = bodies.iter().all(|body| body.is_fixed() || body.is_sleeping());
            if rests || matches!(entry.spec.joint.kind, JointKind::Gear { .. }) {
                continue;
            }
            measure(entry, world, elapsed);
            let stance = Stance::of(entry, world, substep);
            let held =
                entry.spring.into_iter().chain([entry.handle]).filter_map(|handle| world.impulse_joints.get(handle));
            let load = held.fold(Row::default(), |sum, joint| sum.plus(stance.impulse(joint, bodies), substep.recip()));
            let effort = entry.drive.effort;
            average(
                &mut entry.status,
                stance.wrench(load.plus(stance.free(entry.spec.joint.kind), effort)),
                effort,
                count,
            );
        }
    }
}

fn measure(entry: &mut Entry, world: &rp::PhysicsWorld, elapsed: f32) {
    let (stance, kind, status) = (Stance::of(entry, world, 0.0), entry.spec.joint.kind, entry.status);
    entry.status.speed = stance.speed(&stance.free(kind));
    entry.status.position =
        stance.position(kind, status.position + status.speed.midpoint(entry.status.speed) * elapsed);
}

/// Takes the `count`th reading of a step into its mean.
pub(super) fn average(status: &mut JointStatus, (force, torque): (Vec3, Vec3), effort: f32, count: u32) {
    let share = (count as f32).recip();
    status.force = status.force * (1.0 - share) + force * share;
    status.torque = status.torque * (1.0 - share) + torque * share;
    status.motor_effort = status.motor_effort * (1.0 - share) + effort * share;
}
