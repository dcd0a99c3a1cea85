//! Our joints as Rapier's.

use fourfold_messages::NodeId;
use serde::{Deserialize, Serialize};

use super::dim::{AXES, DIMENSION, narrow_pose};
use super::drives::Drive;
use super::{Rapier, rp};
use crate::{Dimension, JointKind, JointSpec, JointStatus, Motor, Spring};

/// Rapier's index of the first axis that turns.
pub(super) const TURNING: usize = if matches!(DIMENSION, Dimension::Two) { 2 } else { 3 };
/// The stiffness of a rod, for each unit of mass.
const RIGID: f32 = 1e12;
/// A limit acts only once it is passed. One that was rigid would let go and catch again for ever, so it gives a few
/// microns.
const LIMIT_FREQUENCY: f32 = 200.0;
/// The time in which a rod takes up its error.
const ROD_TIME: f32 = 0.004;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Entry {
    pub(super) spec: JointSpec,
    pub(super) bodies: [rp::RigidBodyHandle; 2],
    pub(super) handle: rp::ImpulseJointHandle,
    /// A ball joint's spring is a second joint of Rapier's, which has none on the axes of a cone.
    pub(super) spring: Option<rp::ImpulseJointHandle>,
    pub(super) status: JointStatus,
    pub(super) drive: Drive,
    pub(super) is_new: bool,
}

/// The axis that a joint's position is along or about.
pub(super) fn free_axis(kind: JointKind) -> usize {
    if matches!(kind, JointKind::Hinge { .. } | JointKind::Ball { .. }) { TURNING } else { 0 }
}

fn mask(axes: impl IntoIterator<Item = usize>) -> rp::JointAxesMask {
    rp::JointAxesMask::from_bits_truncate(axes.into_iter().map(|axis| 1 << axis).sum())
}

fn spring_motor(Spring { stiffness, damping, rest }: Spring) -> rp::JointMotor {
    rp::JointMotor { target_pos: rest, stiffness, damping, model: rp::MotorModel::ForceBased, ..Default::default() }
}

/// Rapier's joint, and a second for a ball joint's spring.
fn translate(spec: &JointSpec) -> (rp::GenericJoint, Option<rp::GenericJoint>) {
    let (joint, free) = (&spec.joint, free_axis(spec.joint.kind));
    let [local_frame1, local_frame2] = spec.frames.map(narrow_pose);
    let blank = rp::GenericJoint { local_frame1, local_frame2, contacts_enabled: joint.collides, ..Default::default() };
    let drive = |data: &mut rp::GenericJoint, axis: usize, motor| {
        data.motor_axes |= mask([axis]);
        data.motors[axis] = motor;
    };
    let limit = |data: &mut rp::GenericJoint, axis: usize, limits: [f32; 2]| {
        data.limit_axes |= mask([axis]);
        data.limits[axis] = limits.into();
    };
    let (mut data, swinging) = (blank, TURNING + 1..AXES.len());
    match joint.kind {
        JointKind::Fixed { .. } => data.locked_axes = mask(0..AXES.len()),
        JointKind::Hinge { .. } | JointKind::Slider { .. } => data.locked_axes = mask(0..AXES.len()) - mask([free]),
        JointKind::Ball { cone, .. } => {
            data.locked_axes = mask(0..TURNING);
            if let Some(cone) = cone {
                data.coupled_axes = mask(swinging.clone());
                limit(&mut data, swinging.start, [-f32::MAX, cone]);
            }
        }
        JointKind::Distance { length, .. } => {
            // Rapier limits a distance only from above, so a rod is a spring that does not give.
            data.coupled_axes = mask(0..TURNING);
            let rod = rp::JointMotor {
                target_pos: length,
                stiffness: RIGID,
                damping: RIGID * ROD_TIME,
                ..Default::default()
            };
            drive(&mut data, 0, rod);
        }
        JointKind::Rope { length, .. } => {
            data.coupled_axes = mask(0..TURNING);
            limit(&mut data, 0, [0.0, length]);
        }
        JointKind::Spring { .. } => data.coupled_axes = mask(0..TURNING),
        // It only keeps its two bodies awake together, and from colliding.
        JointKind::Gear { .. } => {}
    }
    if let Some(limits) = joint.limits {
        limit(&mut data, free, limits);
        data.softness = rp::SpringCoefficients::new(LIMIT_FREQUENCY, 1.0);
    }
    if data.locked_axes.contains(mask([1])) {
        // An axis that is locked, coupled and limited adds no row, and keeps the joint off Rapier's SIMD path,
        // which orders its rows another way. Reading the load back depends on that order.
        (data.coupled_axes, data.limit_axes) = (data.coupled_axes | mask([1]), data.limit_axes | mask([1]));
    }
    let Some(spring) = joint.spring else { return (data, None) };
    let is_ball = matches!(joint.kind, JointKind::Ball { .. });
    let mut second = is_ball.then_some(blank);
    let sprung = second.as_mut().unwrap_or(&mut data);
    drive(sprung, free, spring_motor(spring));
    swinging.filter(|_| is_ball).for_each(|axis| drive(sprung, axis, spring_motor(Spring { rest: 0.0, ..spring })));
    (data, second)
}

pub(super) fn set(solver: &mut Rapier, node: NodeId, spec: &JointSpec, position: f32) {
    let Some(bodies) = solver.bodies_of(spec) else { return remove(solver, node) };
    let (data, second) = translate(spec);
    solver.book.asks_for_passes |= spec.joint.extra_iterations > 0;
    let known = solver.book.joints.get_mut(&node).filter(|entry| {
        (entry.bodies, entry.spec.frames, entry.spec.joint.feature()) == (bodies, spec.frames, spec.joint.feature())
            && (entry.spring.is_some(), entry.spec.joint.collides) == (second.is_some(), spec.joint.collides)
    });
    if let Some(entry) = known {
        let (old, new) = (std::mem::replace(&mut entry.spec, *spec).joint, spec.joint);
        // A motor that is stalled has built up an effort which must not outlast its reversal.
        let reverses = |(old, new): (Motor, Motor)| old.speed * new.speed < 0.0;
        if old.kind != new.kind
            || old.motor.is_some() != new.motor.is_some()
            || old.motor.zip(new.motor).is_some_and(reverses)
        {
            entry.drive = Drive::default();
        }
        new.motor
            .into_iter()
            .for_each(|motor| entry.drive.effort = entry.drive.effort.clamp(-motor.max_effort, motor.max_effort));
        for (handle, mut data) in [(entry.handle, data)].into_iter().chain(entry.spring.zip(second)) {
            let Some(held) = solver.world.impulse_joints.get_mut(handle, false) else { continue };
            // A controller that sets the spring in every step must not cost it what the solver has converged to.
            for axis in 0..AXES.len() {
                data.motors[axis].impulse = held.data.motors[axis].impulse;
                data.limits[axis].impulse = held.data.limits[axis].impulse;
            }
            held.data = data;
        }
    } else {
        remove(solver, node);
        // Rapier would wake the bodies in the order of a hash set, which a restored world does not keep.
        let mut insert = |data| solver.world.impulse_joints.insert(bodies[0], bodies[1], data, false);
        let (handle, spring, status) =
            (insert(data), second.map(&mut insert), JointStatus { position, ..Default::default() });
        let entry = Entry { spec: *spec, bodies, handle, spring, status, drive: Drive::default(), is_new: true };
        solver.book.joints.insert(node, entry);
        solver.measure_joint(node, 0.0);
    }
    solver.rejoined(bodies);
}

pub(super) fn remove(solver: &mut Rapier, node: NodeId) {
    let Some(entry) = solver.book.joints.remove(&node) else { return };
    for handle in entry.spring.into_iter().chain([entry.handle]) {
        solver.world.impulse_joints.remove(handle, false);
    }
    solver.book.unmeshed.insert(node);
    solver.rejoined(entry.bodies);
}

impl Rapier {
    fn bodies_of(&mut self, spec: &JointSpec) -> Option<[rp::RigidBodyHandle; 2]> {
        let joint = &spec.joint;
        if let JointKind::Gear { .. } = joint.kind {
            let body = |node| self.book.joints.get(&node).map(|entry: &Entry| entry.bodies[1]);
            return Some([body(joint.base?)?, body(joint.body)?]).filter(|[first, second]| first != second);
        }
        let base = match joint.base {
            Some(base) => self.handle(base)?,
            None => *self.book.ground.get_or_insert_with(|| self.world.insert_body(rp::RigidBodyBuilder::fixed())),
        };
        Some([base, self.handle(joint.body)?])
    }

    /// Wakes the bodies of a joint that has changed, and gives each the passes that its joints now ask for.
    fn rejoined(&mut self, bodies: [rp::RigidBodyHandle; 2]) {
        for handle in bodies {
            let Some(body) = self.world.bodies.get(handle).filter(|body| !body.is_fixed()) else { continue };
            let asks = |entry: &&Entry| entry.bodies.contains(&handle);
            let extra = || self.book.joints.values().filter(asks).map(|entry| entry.spec.joint.extra_iterations).max();
            let wanted = if self.book.asks_for_passes { extra().unwrap_or(0) as usize } else { 0 };
            if body.additional_pgs_iterations() != wanted {
                self.world.bodies[handle].set_additional_pgs_iterations(wanted);
            }
            self.wake(handle);
        }
    }

    /// A motor that creeps, or is stalled, must not be put to sleep.
    pub(super) fn keep_motors_awake(&mut self, drives: &[NodeId]) {
        for drive in drives {
            let entry = &self.book.joints[drive];
            if entry.spec.joint.motor.is_some_and(|motor| motor.speed != 0.0 && motor.max_effort > 0.0) {
                entry.bodies.into_iter().for_each(|body| self.wake(body));
            }
        }
    }
}
