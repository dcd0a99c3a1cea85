//! What a step did.

use fourfold_core::NodeId;
use glam::Vec3;
use smallvec::SmallVec;

use crate::{JointStatus, Pose};

/// Who will hear of a step's contacts. It never changes how bodies move.
#[derive(Clone, Copy, Debug)]
pub struct ContactReporting {
    pub detail: Detail,
    /// Whether any of them is in the world, and so can change it.
    pub is_binding: bool,
}

/// Which contacts somebody will hear of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    #[default]
    None,
    Changes,
    /// Those that go on, too.
    All,
}

/// One place where two colliders touch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactPoint {
    /// Midway between the two surfaces.
    pub point: Vec3,
    /// The direction in which this side is pushed.
    pub normal: Vec3,
    /// How far the two overlap. It is negative while there is still a gap.
    pub depth: f32,
}

/// A contact as `b` has it.
#[derive(Clone, Debug, Default)]
pub struct Touch {
    pub points: SmallVec<[ContactPoint; 4]>,
    pub point: Vec3,
    pub normal: Vec3,
    /// Along the normals, over the whole step.
    pub impulse: Vec3,
    pub relative_velocity: Vec3,
}

impl Touch {
    /// As the other side has it.
    pub fn flip(&mut self) {
        self.points.iter_mut().for_each(|point| point.normal = -point.normal);
        (self.normal, self.impulse, self.relative_velocity) = (-self.normal, -self.impulse, -self.relative_velocity);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Ended,
    Began,
    Stayed,
}

/// News of two colliders. `a` is the lower id, and either may have been removed.
#[derive(Clone, Debug)]
pub struct ContactChange {
    pub a: NodeId,
    pub b: NodeId,
    pub phase: Phase,
    /// Whether one is a sensor, which leaves the touch empty.
    pub sensed: bool,
    pub touch: Touch,
}

/// A body that may have moved in a step.
#[derive(Clone, Copy, Debug)]
pub struct Moved {
    pub node: NodeId,
    pub pose: Pose,
    pub angular_velocity: Vec3,
}

/// The caller owns it, so that its buffers are reused.
#[derive(Debug, Default)]
pub struct Outcome {
    pub moved: Vec<Moved>,
    /// Soft bodies that may have changed shape.
    pub deformed: Vec<NodeId>,
    /// In order of the two ids and then of time, whatever the thread count.
    pub contacts: Vec<ContactChange>,
    /// Joints that were overloaded, which the caller is to remove.
    pub broken: Vec<(NodeId, JointStatus)>,
    /// Bodies that were switched off because their state stopped being finite.
    pub failed: Vec<NodeId>,
    /// Of the dynamic bodies that began to touch in a large pile, the heavier and the lighter of the most unequal pair, and
    /// their ratio.
    pub lopsided: Option<(NodeId, NodeId, f32)>,
    /// The force and the torque that each body was given.
    pub forced: Vec<(NodeId, Vec3, Vec3)>,
}

impl Outcome {
    pub fn clear(&mut self) {
        self.moved.clear();
        self.deformed.clear();
        self.contacts.clear();
        self.broken.clear();
        self.failed.clear();
        self.forced.clear();
        self.lopsided = None;
    }
}
