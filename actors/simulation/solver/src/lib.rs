//! The interface that the simulation asks of a physics solver, and the Rapier adapter behind it.
//!
//! A solver knows nothing of the scene. Bodies and colliders are known by the node that they belong to, and every
//! pose is rigid and in world space unless it says otherwise.

mod body;
mod collider;
mod rapier;

use fourfold_messages::{NodeId, Ray};
use glam::{Quat, Vec3};
use serde::Serialize;

pub use body::{Body, BodyKind};
pub use collider::{Collider, Shape};
pub use rapier::Rapier3d;

/// A place without scale.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Pose {
    pub position: Vec3,
    pub rotation: Quat,
}

impl Pose {
    /// This pose as seen from `frame`.
    pub fn relative_to(self, frame: Self) -> Self {
        let back = frame.rotation.conjugate();
        Self { position: back * (self.position - frame.position), rotation: (back * self.rotation).normalize() }
    }
}

/// What the solver knows of a body now.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct BodyState {
    pub pose: Pose,
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
    pub mass: f32,
    pub sleeping: bool,
}

/// An instant change to a body's motion. Each wakes it.
#[derive(Clone, Copy, Debug)]
pub enum Push {
    Velocity(Vec3),
    AngularVelocity(Vec3),
    Impulse(Vec3),
    ImpulseAt { impulse: Vec3, point: Vec3 },
    AngularImpulse(Vec3),
}

/// Two colliders began or ceased to touch. `a` is the lower id, and either may have been removed.
#[derive(Clone, Copy, Debug)]
pub struct ContactChange {
    pub a: NodeId,
    pub b: NodeId,
    /// The touch that began, or `None` if one ended.
    pub touch: Option<Touch>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Touch {
    pub point: Vec3,
    /// From `a` towards `b`.
    pub normal: Vec3,
    pub impulse: f32,
}

/// A body that may have moved in a step.
#[derive(Clone, Copy, Debug)]
pub struct Moved {
    pub node: NodeId,
    pub pose: Pose,
    pub angular_velocity: Vec3,
}

/// What a step did. The caller owns it, so that its buffers are reused.
#[derive(Debug, Default)]
pub struct Outcome {
    pub moved: Vec<Moved>,
    /// In order of the two ids, whatever the thread count.
    pub contacts: Vec<ContactChange>,
    /// Bodies that were switched off because their state stopped being finite.
    pub failed: Vec<NodeId>,
    pub active_bodies: usize,
    pub touching_pairs: usize,
}

/// Where a ray met a collider.
#[derive(Clone, Copy, Debug)]
pub struct Impact {
    pub collider: NodeId,
    pub distance: f32,
    pub normal: Vec3,
}

/// A physics engine. Every change is visible to queries at once, no user code runs during a step, and the same
/// calls give the same results on any number of threads. A call about a node that it does not know does nothing.
pub trait Solver: Send + Sync {
    fn set_gravity(&mut self, gravity: Vec3);

    fn add_body(&mut self, node: NodeId, body: &Body, pose: Pose);
    /// Removes a body, and the colliders that it still has.
    fn remove_body(&mut self, node: NodeId);
    /// Changes how a body behaves, and keeps its motion.
    fn configure_body(&mut self, node: NodeId, kind: BodyKind, can_sleep: bool, enabled: bool);
    /// Moves a body. A position-driven one travels there in the next step unless it is to `jump`.
    fn place_body(&mut self, node: NodeId, pose: Pose, jump: bool);
    fn push_body(&mut self, node: NodeId, push: Push);
    fn body(&self, node: NodeId) -> Option<BodyState>;

    /// Adds a collider. Its pose is relative to `body` if it has one.
    fn add_collider(&mut self, node: NodeId, collider: &Collider, body: Option<NodeId>, pose: Pose);
    /// Changes a collider's shape and material, and keeps its contacts.
    fn update_collider(&mut self, node: NodeId, collider: &Collider);
    fn remove_collider(&mut self, node: NodeId);
    /// Moves a collider, relative to its body if it has one.
    fn place_collider(&mut self, node: NodeId, pose: Pose);

    /// Takes a step on the rayon pool that it is called in.
    fn step(&mut self, delta: f32, outcome: &mut Outcome);

    /// The nearest collider that `admit` lets through. The ray's direction has unit length.
    fn cast_ray(&self, ray: Ray, reach: f32, admit: &(dyn Fn(NodeId) -> bool + Sync)) -> Option<Impact>;

    /// Feeds `digest` what else of a body or collider carries over to later steps, such as its contacts.
    fn digest_hidden_state(&self, node: NodeId, digest: &mut dyn FnMut(u64));
}
