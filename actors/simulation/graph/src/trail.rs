//! Where each node that a mover has written was a step ago, from which any handover knows its velocity.

use fourfold_core::Transform;
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::nodes::Nodes;

/// After a handover, a first move this many times as long as the last is a jump, which must not fling what the node
/// touches.
const CUT: f32 = 3.0;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Trail {
    position: Vec3,
    rotation: [f32; 4],
    /// The count of steps from which it is out of date.
    expiry: u64,
    cause: Cause,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Cause {
    #[default]
    Travel,
    /// The node was only put somewhere, and so has no velocity.
    Placement,
    /// It has a new owner, which may want it somewhere else altogether.
    Handover,
}

impl Trail {
    /// The position and the rotation that the node had.
    #[inline]
    pub fn pose(&self) -> (Vec3, Quat) {
        (self.position, Quat::from_array(self.rotation))
    }

    pub(crate) fn is_set(&self) -> bool {
        self.expiry > 0
    }
}

impl Nodes {
    /// What is written in a step holds through the next, until that writes it too.
    #[inline]
    pub fn trail(&self, slot: u32) -> Option<&Trail> {
        self.trails.get(slot as usize).filter(|trail| trail.expiry > self.step)
    }

    #[inline(always)]
    pub(crate) fn set_trail(&mut self, slot: u32, trail: Trail) {
        self.slots.log.note(slot);
        if self.trails.len() <= slot as usize {
            self.trails.resize(slot as usize + 1, Trail::default());
        }
        self.trails[slot as usize] = trail;
    }

    /// A trail from this pose, written in this step.
    #[inline]
    fn trail_from(&self, position: Vec3, rotation: Quat, cause: Cause) -> Trail {
        Trail { position, rotation: rotation.to_array(), expiry: self.step + 2, cause }
    }

    /// Notes where a node is, unless it has moved in this step already.
    #[inline(always)]
    pub fn leave_trail(&mut self, slot: u32) {
        let expiry = self.step + 2;
        if self.trails.get(slot as usize).is_none_or(|trail| trail.expiry != expiry || trail.cause == Cause::Handover) {
            let Transform { position, rotation, .. } = self.local(slot);
            self.set_trail(slot, self.trail_from(position, rotation, Cause::Travel));
        }
    }

    /// Makes it seem that a node came to where it is with this velocity and angular velocity.
    pub fn set_trail_velocity(&mut self, slot: u32, (velocity, spin): (Vec3, Vec3), delta: f32) {
        let Transform { position, rotation, .. } = self.local(slot);
        let rotation = Quat::from_scaled_axis(-spin * delta) * rotation;
        self.set_trail(slot, self.trail_from(position - velocity * delta, rotation, Cause::Handover));
    }

    /// Stores a checked transform that the application set. Only one that it sets step after step counts as motion.
    #[inline]
    pub fn place(&mut self, slot: u32, transform: Transform) {
        let expiry = self.step + 2;
        let is_moving = self.trail(slot).is_some_and(|trail| trail.cause != Cause::Placement || trail.expiry != expiry);
        self.travel(slot, transform);
        if !is_moving {
            self.set_trail(slot, self.trail_from(transform.position, transform.rotation, Cause::Placement));
        }
    }

    /// Stores a checked transform that the node has travelled to.
    #[inline(always)]
    pub fn travel(&mut self, slot: u32, transform: Transform) {
        if self.slots[slot as usize].physical > 0 {
            return self.travel_physically(slot, transform);
        }
        self.leave_trail(slot);
        self.store_transform(slot, &transform);
    }

    fn travel_physically(&mut self, slot: u32, transform: Transform) {
        let from = self.local(slot).position;
        let is_cut = |trail: &Trail| {
            trail.cause == Cause::Handover
                && transform.position.distance(from)
                    > CUT * from.distance(trail.position) + 1e-4 * from.length().max(1.0)
        };
        let is_cut = self.trail(slot).is_some_and(is_cut);
        self.leave_trail(slot);
        self.write(slot, transform);
        if is_cut {
            self.snap(slot);
        }
    }
}
