//! What a step did.

use fourfold_core::NodeId;
use glam::Vec3;
use smallvec::SmallVec;

use crate::{JointStatus, Pose};

/// Who will hear of a step's contacts. It never changes how bodies move.
#[derive(Clone, Copy, Debug)]
pub struct ContactReporting {
    /// What they want to hear.
    pub detail: Detail,
    /// Whether any of them is in the world, and so can change it. What was gathered only for those outside must not reach them.
    pub is_binding: bool,
}

/// Which contacts somebody will hear of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// None.
    #[default]
    None,
    /// Those that begin or end.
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

impl ContactPoint {
    /// For a solver to report.
    pub const fn new(point: Vec3, normal: Vec3, depth: f32) -> Self {
        Self { point, normal, depth }
    }
}

/// A contact as the second of its colliders has it.
#[derive(Clone, Debug, Default)]
pub struct Touch {
    /// Each place where they touch.
    pub points: SmallVec<[ContactPoint; 4]>,
    /// The middle of those.
    pub point: Vec3,
    /// The direction in which it is pushed.
    pub normal: Vec3,
    /// Along the normals, over the whole step.
    pub impulse: Vec3,
    /// Its velocity there less the other's. As a contact begins, it is that before the blow.
    pub relative_velocity: Vec3,
}

impl Touch {
    /// Makes it as the other side has it.
    pub fn flip(&mut self) {
        self.points.iter_mut().for_each(|point| point.normal = -point.normal);
        (self.normal, self.impulse, self.relative_velocity) = (-self.normal, -self.impulse, -self.relative_velocity);
    }
}

/// What has become of a contact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// The two are 2 cm apart, or one has been removed.
    Ended,
    /// They press on each other or lie together, or overlap if one is a sensor.
    Began,
    /// It began in an earlier step, and is not asleep.
    Stayed,
}

/// News of two colliders, either of which may have been removed.
#[derive(Clone, Debug)]
pub struct ContactChange {
    /// The lower id.
    pub a: NodeId,
    /// The higher.
    pub b: NodeId,
    /// What happened.
    pub phase: Phase,
    /// Whether one is a sensor, which leaves the touch empty.
    pub sensed: bool,
    /// As `b` has it.
    pub touch: Touch,
}

/// A body that may have moved in a step.
#[derive(Clone, Copy, Debug)]
pub struct Moved {
    /// Its node.
    pub node: NodeId,
    /// Where it now is.
    pub pose: Pose,
    /// It tells the renderer which way round a fast body went.
    pub angular_velocity: Vec3,
}

/// What a step did. The caller owns it, so that its buffers are reused, and a step begins by clearing it.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// The bodies that were awake.
    pub moved: Vec<Moved>,
    /// Each body that is asleep and was not after the step before, with `true`, or the other way round.
    pub sleep_changes: Vec<(NodeId, bool)>,
    /// Soft bodies that may have changed shape.
    pub deformed: Vec<NodeId>,
    /// In order of the two ids and then of time, whatever the thread count.
    pub contacts: Vec<ContactChange>,
    /// Joints that were overloaded, which the caller is to remove.
    pub broken: Vec<(NodeId, JointStatus)>,
    /// Bodies that were switched off because their state stopped being finite, or they went 100,000 km from the origin.
    pub failed: Vec<NodeId>,
    /// Of the dynamic bodies that began to touch where masses must be alike, the heavier and the lighter of the most unequal
    /// pair, and their ratio.
    pub lopsided: Option<(NodeId, NodeId, f32)>,
    /// The force and the torque that each body was given.
    pub forced: Vec<(NodeId, Vec3, Vec3)>,
}

impl Outcome {
    /// Empties it.
    pub fn clear(&mut self) {
        self.moved.clear();
        self.sleep_changes.clear();
        self.deformed.clear();
        self.contacts.clear();
        self.broken.clear();
        self.failed.clear();
        self.forced.clear();
        self.lopsided = None;
    }
}
