//! Motors and gears, each a row of our own that is warm-started before a substep and solved after it.
//!
//! Rapier has no gear between separate bodies. It has motors, but solves each before the rest of its joint is
//! warm-started, so one that holds an arm lets it sink by a fifth of a radian in a second.

use fourfold_messages::NodeId;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::dim::{narrow, narrow_spin};
use super::joints::Entry;
use super::reaction::{Row, Stance, average};
use super::{Rapier, rp};
use crate::JointKind;

/// The share of its error that a gear takes up in a substep.
const RECOVERY: f32 = 0.2;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Drive {
    /// What a gear's second joint's position is when its first's is zero, once the two have meshed.
    offset: Option<f32>,
    /// The torque or force on the driven joint.
    pub(super) effort: f32,
}

/// A joint that a drive acts on.
struct Side {
    bodies: [rp::RigidBodyHandle; 2],
    stance: Stance,
    row: Row,
    /// The row with what the joint's locks do about it.
    yielding: Row,
    position: f32,
    /// How much of the drive's row it is.
    weight: f32,
}

type Sides = SmallVec<[Side; 2]>;

fn is_gear(entry: &Entry) -> bool {
    matches!(entry.spec.joint.kind, JointKind::Gear { .. })
}

impl Rapier {
    /// Motors, and then gears.
    pub(super) fn drives(&self) -> impl Iterator<Item = NodeId> {
        let motors = self.book.joints.iter().filter(|(_, entry)| entry.spec.joint.motor.is_some());
        motors.chain(self.book.joints.iter().filter(|(_, entry)| is_gear(entry))).map(|(&node, _)| node)
    }

    /// The driven joint is last. `None` while it sleeps.
    fn sides(&self, drive: NodeId) -> Option<Sides> {
        let is_awake = |body: &rp::RigidBody| !body.is_fixed() && !body.is_sleeping();
        let entry = self
            .book
            .joints
            .get(&drive)
            .filter(|entry| entry.bodies.iter().any(|&body| is_awake(&self.world.bodies[body])))?;
        let side = |node: NodeId, weight: f32| {
            let entry = self.book.joints.get(&node)?;
            let stance = Stance::of(entry, &self.world, 0.0);
            let (bodies, row, position) = (entry.bodies, stance.free(entry.spec.joint.kind), entry.status.position);
            let held = bodies.map(|body| &self.world.bodies[body]);
            let yielding =
                row.apart_from(&stance.locks(&self.world.impulse_joints.get(entry.handle)?.data, held), held);
            Some(Side { bodies, stance, row, yielding, position, weight })
        };
        match entry.spec.joint.kind {
            JointKind::Gear { ratio } => {
                Some([side(entry.spec.joint.base?, -ratio)?, side(entry.spec.joint.body, 1.0)?].into())
            }
            _ => Some([side(drive, 1.0)?].into_iter().collect()),
        }
    }

    fn turn(&mut self, side: &Side, row: Row, impulse: f32) {
        for (end, sign) in [(0, -1.0), (1, 1.0)] {
            if self.world.bodies[side.bodies[end]].is_dynamic() {
                let (body, share) = (&mut self.world.bodies[side.bodies[end]], impulse * side.weight * sign);
                body.apply_impulse(narrow(row.linear * share), false);
                body.apply_torque_impulse(narrow_spin(row.angular[end] * share), false);
            }
        }
    }

    /// A joint that was removed and has come back counts its position from there.
    pub(super) fn remesh_gears(&mut self) {
        let gone = std::mem::take(&mut self.book.unmeshed);
        if gone.is_empty() {
            return;
        }
        for entry in self.book.joints.values_mut() {
            let joint = &entry.spec.joint;
            if joint.base.into_iter().chain([joint.body]).any(|end| gone.contains(&end)) {
                entry.drive.offset = None;
            }
        }
    }

    pub(super) fn warm_start_drives(&mut self, drives: &[NodeId], substep: f32) {
        for &drive in drives {
            let Some((sides, entry)) = self.sides(drive).zip(self.book.joints.get_mut(&drive)) else { continue };
            entry.drive.offset.get_or_insert(sides.iter().map(|side| side.position * side.weight).sum());
            let impulse = entry.drive.effort * substep;
            sides.iter().for_each(|side| self.turn(side, side.row, impulse));
        }
    }

    /// Follows the `count`th substep of a step.
    pub(super) fn solve_drives(&mut self, drives: &[NodeId], substep: f32, count: u32) {
        for &drive in drives {
            let Some(sides) = self.sides(drive) else { continue };
            let sum = |each: &dyn Fn(&Side) -> f32| sides.iter().map(|side| each(side) * side.weight).sum::<f32>();
            let held = |side: &Side| side.bodies.map(|body| &self.world.bodies[body]);
            let give = sum(&|side| side.weight * side.yielding.response(&side.yielding, held(side))) * substep;
            let (position, speed) = (sum(&|side| side.position), sum(&|side| side.stance.speed(&side.yielding)));
            let Some(entry) = self.book.joints.get_mut(&drive).filter(|_| give.is_normal()) else { continue };
            let error = position - entry.drive.offset.unwrap_or(position);
            let (wanted, most) = entry
                .spec
                .joint
                .motor
                .map_or((-RECOVERY * error / substep, f32::MAX), |motor| (motor.speed, motor.max_effort));
            let effort = (entry.drive.effort + (wanted - speed) / give).clamp(-most, most);
            let change = (effort - std::mem::replace(&mut entry.drive.effort, effort)) * substep;
            if let [_, driven] = &sides[..] {
                let (force, torque) = driven.stance.wrench(driven.row);
                (entry.status.position, entry.status.speed) = (error, speed);
                average(&mut entry.status, (force * effort, torque * effort), 0.0, count);
            } else {
                entry.status.speed = speed + change * give / substep;
            }
            sides.iter().for_each(|side| self.turn(side, side.yielding, change));
        }
    }
}
