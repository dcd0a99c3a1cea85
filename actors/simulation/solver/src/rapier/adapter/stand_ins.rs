//! The joints that Rapier has in place of ours.
//!
//! Mostly a stand-in has no constraint, and only keeps two bodies awake together and from colliding. While a mechanism touches
//! something that Rapier solves, such as cloth or a large pile, its stand-ins hold too. What Rapier finds for that contact
//! is then near the truth.

use super::dim::{AXES, DIMENSION, narrow_pose};
use super::joints::{Entry, is_gear};
use super::{Rapier, rp};
use crate::{Dimension, JointKind};

/// Rapier's index of the first axis that turns.
const TURNING: usize = if matches!(DIMENSION, Dimension::Two) { 2 } else { 3 };

fn mask(axes: impl IntoIterator<Item = usize>) -> rp::JointAxesMask {
    rp::JointAxesMask::from_bits_truncate(axes.into_iter().map(|axis| 1 << axis).sum())
}

fn stand_in(entry: &Entry) -> rp::GenericJoint {
    let (joint, status) = (&entry.spec.joint, &entry.status);
    let [local_frame1, local_frame2] = entry.spec.frames.map(narrow_pose);
    let mut data =
        rp::GenericJoint { local_frame1, local_frame2, contacts_enabled: joint.collides, ..Default::default() };
    if !entry.is_coupled || is_gear(joint) {
        return data;
    }
    let free = if matches!(joint.kind, JointKind::Hinge { .. }) { TURNING } else { 0 };
    match joint.kind {
        JointKind::Hinge { .. } | JointKind::Slider { .. } => data.locked_axes = mask(0..AXES) - mask([free]),
        JointKind::Ball { .. } => data.locked_axes = mask(0..TURNING),
        JointKind::Fixed { .. } => data.locked_axes = mask(0..AXES),
        _ => data.coupled_axes = mask(0..TURNING),
    }
    // Whatever acts along the joint is taken as a motor that keeps its speed, with about the effort that there is.
    let max_force = match joint.kind {
        JointKind::Fixed { .. } | JointKind::Ball { .. } => 0.0,
        JointKind::Distance { .. } => f32::MAX,
        JointKind::Rope { .. } => 4.0 * entry.axial_load.abs(),
        _ => entry.axial_load.abs() + joint.friction + joint.motor.map_or(0.0, |motor| motor.max_effort.min(1e12)),
    };
    if max_force > 0.0 {
        data.motor_axes = mask([free]);
        data.motors[free] = rp::JointMotor { target_vel: status.speed, damping: 1e9, max_force, ..Default::default() };
    }
    data
}

impl Rapier {
    /// Brings Rapier's joints up to date. It does not serialise edits to them that wait, so this comes just before its step.
    pub(super) fn update_stand_ins(&mut self) {
        for handle in self.book.doomed_joints.drain(..) {
            self.world.impulse_joints.remove(handle, false);
        }
        while let Some(node) = self.book.new_joints.pop() {
            let Some(entry) = self.book.joints.get_mut(&node).filter(|entry| entry.stand_in.is_none()) else {
                continue;
            };
            // Rapier would wake the bodies in the order of a hash set, which a restored world does not keep.
            let [base, body] = entry.bodies;
            // Rapier would try to solve it. A body that has just been switched off loses its joints in the next step.
            if entry.bodies.iter().all(|&end| self.world.bodies.get(end).is_some_and(rp::RigidBody::is_enabled)) {
                entry.stand_in = Some(self.world.impulse_joints.insert(base, body, stand_in(entry), false));
            }
        }
        for node in self.book.recoupled.drain(..) {
            let Some((entry, handle)) = self.book.joints.get(&node).and_then(|it| Some((it, it.stand_in?))) else {
                continue;
            };
            let Some(held) = self.world.impulse_joints.get_mut(handle, false) else { continue };
            let mut data = stand_in(entry);
            if entry.is_coupled {
                (0..AXES).for_each(|axis| data.motors[axis].impulse = held.data.motors[axis].impulse);
            } else {
                held.impulses = Default::default();
            }
            held.data = rp::GenericJoint { enabled: held.data.enabled, ..data };
        }
    }
}
