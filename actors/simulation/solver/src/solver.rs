//! The interface to a physics engine.

use fourfold_core::{NodeId, Result};
use fourfold_scene3d::Ray;
use glam::{Mat3, Vec3};
use serde::Serialize;

use crate::{
    Body, Collider, ContactPoint, ContactReporting, JointLoad, JointSpec, JointStatus, Outcome, Particle, PhysicsWorld,
    Pose, Shape, SoftBody, SoftForm, SolverCapabilities,
};

/// What the solver knows of a body now.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct BodyState {
    pub pose: Pose,
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
    pub mass: f32,
    pub center_of_mass: Vec3,
    pub sleeping: bool,
    /// What it has been given for the coming step.
    pub force: Vec3,
    pub torque: Vec3,
    /// The share of the step at which a force that depends on its place is to be sampled, so that it neither feeds nor
    /// drains an orbit.
    pub force_lead: f32,
}

/// A change to a body's motion. Each wakes it, but for `Sleep` and `Nudge`. Forces last for the coming step.
#[derive(Clone, Copy, Debug)]
pub enum Push {
    Velocity(Vec3),
    AngularVelocity(Vec3),
    Impulse(Vec3),
    ImpulseAt {
        impulse: Vec3,
        point: Vec3,
    },
    AngularImpulse(Vec3),
    Force(Vec3),
    ForceAt {
        force: Vec3,
        point: Vec3,
    },
    Torque(Vec3),
    /// A force that, like gravity, lets a body come to rest.
    Nudge {
        force: Vec3,
        torque: Vec3,
    },
    Wake,
    Sleep,
}

/// What a collider belongs to.
#[derive(Clone, Copy, Debug)]
pub struct ColliderOwner {
    pub body: Option<NodeId>,
    /// The character that carries that body, and whose own collider it does not touch.
    pub character: Option<NodeId>,
}

/// Where a query met a collider.
#[derive(Clone, Copy, Debug)]
pub struct Impact {
    pub collider: NodeId,
    pub distance: f32,
    pub point: Vec3,
    pub normal: Vec3,
}

/// Says which colliders a query may hit.
pub type QueryFilter<'a> = &'a dyn Fn(NodeId) -> bool;

/// A move that a character wants to make.
#[derive(Clone, Copy, Debug)]
pub struct MoveRequest {
    /// Of its collider.
    pub pose: Pose,
    pub translation: Vec3,
    /// The part of that which it keeps from a floor that it has left.
    pub drift: Vec3,
    pub up: Vec3,
    pub max_slope: f32,
    pub step_height: f32,
    /// Whether it keeps to a floor that falls away under it.
    pub snaps: bool,
    /// Whether it stood on a floor at the end of its last move.
    pub was_grounded: bool,
    pub mass: f32,
    pub delta: f32,
}

/// The move that it could make.
#[derive(Clone, Copy, Debug, Default)]
pub struct CharacterMove {
    pub translation: Vec3,
    /// What its floor turns it by, as an axis times an angle, and the velocity at which that carries it.
    pub turn: Vec3,
    pub floor_velocity: Vec3,
    pub grounded: bool,
    pub hit_ceiling: bool,
}

/// What a solver holds.
#[derive(Clone, Copy, Debug, Default)]
pub struct SolverStats {
    pub active_bodies: usize,
    pub touching_pairs: usize,
    pub joints: usize,
    pub bytes: u64,
    /// The part of that which a copy does not share.
    pub copied_bytes: u64,
}

/// A physics engine. Every change to a rigid body or a collider is visible to queries at once, no user code runs
/// during a step, and the same calls give the same results on any number of threads. It is given only what has been
/// checked against its capabilities, and a call about a node that it does not know does nothing.
pub trait Solver: Send + Sync {
    fn capabilities(&self) -> SolverCapabilities;
    /// Changes all but the dimension and the units.
    fn configure(&mut self, settings: &PhysicsWorld);
    fn stats(&self) -> SolverStats;

    fn add_body(&mut self, node: NodeId, body: &Body, pose: Pose);
    /// Removes a body, and the colliders that it still has.
    fn remove_body(&mut self, node: NodeId);
    /// Changes how a body behaves, and keeps its motion.
    fn configure_body(&mut self, node: NodeId, body: &Body, enabled: bool);
    /// Moves a body. A position-driven one travels there in the next step unless it is to `jump`.
    fn place_body(&mut self, node: NodeId, pose: Pose, jump: bool);
    fn push_body(&mut self, node: NodeId, push: Push);
    fn body(&self, node: NodeId) -> Option<BodyState>;
    /// About its centre of mass, along its own axes.
    fn inertia(&self, node: NodeId) -> Option<Mat3>;
    /// How much of a body's volume is behind a plane, and the middle of that part.
    fn displacement(&self, node: NodeId, point: Vec3, normal: Vec3) -> (f32, Vec3);

    /// Adds a collider, whose offset is already in `pose` and `scale`. Its pose is relative to its body if it has one.
    fn add_collider(&mut self, node: NodeId, collider: &Collider, scale: Vec3, owner_of: ColliderOwner, pose: Pose);
    /// Changes a collider, and with a scale its shape. It keeps its contacts, and stays a sensor or a solid.
    fn update_collider(&mut self, node: NodeId, collider: &Collider, reshape: Option<Vec3>);
    fn remove_collider(&mut self, node: NodeId);
    /// Moves a collider, relative to its body if it has one.
    fn place_collider(&mut self, node: NodeId, pose: Pose);
    /// The longest side of the box around a collider.
    fn collider_size(&self, node: NodeId) -> Option<f32>;

    /// Adds a joint, or changes the one that it has. `position` tells a new hinge how many turns it has made. Gears
    /// are set after their joints.
    fn set_joint(&mut self, node: NodeId, spec: &JointSpec, position: f32);
    fn remove_joint(&mut self, node: NodeId);
    fn joint(&self, node: NodeId) -> Option<JointStatus>;
    fn joint_load(&self, node: NodeId) -> JointLoad;
    /// Moves bodies so that a hinge or a slider is at rest at a position, and returns them. If its loops cannot reach
    /// that, nothing moves and there are none.
    fn place_joint(&mut self, node: NodeId, position: f32) -> Option<Vec<NodeId>>;

    fn soft_form(&self, soft: &SoftBody, scale: Vec3) -> SoftForm;
    /// Adds a soft body, with its particles at rest or as they are given.
    fn add_soft(&mut self, node: NodeId, soft: &SoftBody, scale: Vec3, pose: Pose, particles: Option<Vec<Particle>>);
    fn remove_soft(&mut self, node: NodeId);
    /// Moves a soft body's pins.
    fn place_soft(&mut self, node: NodeId, pose: Pose, enabled: bool);
    fn particles(&self, node: NodeId) -> Vec<Particle>;
    fn is_soft_asleep(&self, node: NodeId) -> bool;
    /// Changes each particle's velocity as the next step begins.
    fn kick_soft(&mut self, node: NodeId, changes: &[Vec3], wake: bool);

    /// Slides the collider of a character, and pushes the bodies in its way. It does not move the character's body.
    fn move_character(&mut self, node: NodeId, stride: &MoveRequest) -> CharacterMove;

    /// Takes a step on the rayon pool that it is called in.
    fn step(&mut self, delta: f32, reporting: ContactReporting, outcome: &mut Outcome);
    /// An end for each contact and overlap that has begun, for a solver that is about to be dropped.
    fn open_contacts(&self) -> Vec<crate::ContactChange>;
    fn contacts(&self, visit: &mut dyn FnMut(ContactPoint));

    /// The nearest collider along a ray whose direction has unit length.
    fn cast_ray(&self, ray: Ray, reach: f32, admit: QueryFilter<'_>) -> Option<Impact>;
    fn cast_ray_through(&self, ray: Ray, reach: f32, admit: QueryFilter<'_>) -> Vec<Impact>;
    fn cast_shape(
        &self,
        shape: &Shape,
        scale: Vec3,
        from: Pose,
        direction: Vec3,
        reach: f32,
        admit: QueryFilter<'_>,
    ) -> Option<Impact>;
    fn overlap(&self, shape: &Shape, scale: Vec3, pose: Pose, admit: QueryFilter<'_>) -> Vec<NodeId>;
    fn contain_point(&self, point: Vec3, admit: QueryFilter<'_>) -> Vec<NodeId>;
    fn nearest(&self, point: Vec3, reach: f32, admit: QueryFilter<'_>) -> Option<Impact>;

    /// Feeds `digest` what else of a node carries over to later steps, such as its contacts.
    fn digest_hidden_state(&self, node: NodeId, digest: &mut dyn FnMut(u64));
    /// A copy that will take the same steps.
    fn duplicate(&self) -> Box<dyn Solver>;
    /// The same as bytes, which only this version can read.
    fn save(&self) -> Result<Vec<u8>>;
}
