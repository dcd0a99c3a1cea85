//! The interface to a physics engine.

use fourfold_core::{NodeId, Result};
use fourfold_scene3d::Ray;
use glam::{Mat3, Vec3};
use serde::Serialize;

use crate::{
    Body, CharacterMove, Collider, ContactChange, ContactPoint, ContactReporting, JointLoad, JointSpec, JointStatus,
    MoveRequest, Outcome, Particle, PhysicsWorld, Pose, Shape, SoftBody, SoftForm,
};

/// What the solver knows of a body now.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct BodyState {
    /// Of its origin.
    pub pose: Pose,
    /// Of its centre of mass.
    pub velocity: Vec3,
    /// The axis times the radians turned in a second.
    pub angular_velocity: Vec3,
    /// It has one whatever its kind.
    pub mass: f32,
    /// In the space of its physics world.
    pub center_of_mass: Vec3,
    /// Whether it is not being simulated.
    pub sleeping: bool,
    /// The force that it has been given for the coming step.
    pub force: Vec3,
    /// The torque.
    pub torque: Vec3,
    /// The share of the step at which a force that depends on its place is to be sampled, so that it neither feeds nor
    /// drains an orbit.
    pub force_lead: f32,
}

/// A change to a body's motion. Each wakes it, but for `Sleep` and `Nudge`. Forces last for the coming step.
#[derive(Clone, Copy, Debug)]
pub enum Push {
    /// A new velocity.
    Velocity(Vec3),
    /// A new angular velocity.
    AngularVelocity(Vec3),
    /// A blow through its centre of mass.
    Impulse(Vec3),
    /// A blow at a point.
    ImpulseAt {
        /// The blow.
        impulse: Vec3,
        /// Where it lands.
        point: Vec3,
    },
    /// A change of its angular momentum.
    AngularImpulse(Vec3),
    /// A force through its centre of mass.
    Force(Vec3),
    /// A force at a point.
    ForceAt {
        /// The force.
        force: Vec3,
        /// Where it acts.
        point: Vec3,
    },
    /// A torque.
    Torque(Vec3),
    /// A force that, like gravity, lets a body come to rest.
    Nudge {
        /// Through its centre of mass.
        force: Vec3,
        /// About that.
        torque: Vec3,
    },
    /// It only wakes.
    Wake,
    /// A dynamic body stops, and sleeps.
    Sleep,
}

/// What a collider belongs to.
#[derive(Clone, Copy, Debug)]
pub struct ColliderOwner {
    /// With none it is static.
    pub body: Option<NodeId>,
    /// The character that carries that body, and whose own collider it does not touch.
    pub character: Option<NodeId>,
}

/// Where a query met a collider.
#[derive(Clone, Copy, Debug)]
pub struct Impact {
    /// Its node.
    pub collider: NodeId,
    /// It is zero for a query that starts inside.
    pub distance: f32,
    /// On the collider.
    pub point: Vec3,
    /// Outwards, or zero for a ray or a point that starts inside.
    pub normal: Vec3,
}

/// Says which colliders a query may hit.
pub type QueryFilter<'a> = &'a dyn Fn(NodeId) -> bool;

/// What a solver holds.
#[derive(Clone, Copy, Debug, Default)]
pub struct SolverStats {
    /// The bodies that are awake.
    pub active_bodies: usize,
    /// The pairs of colliders that touch.
    pub touching_pairs: usize,
    /// The joints that act.
    pub joints: usize,
    /// About how much memory it takes.
    pub bytes: u64,
    /// The part of that which a copy does not share.
    pub copied_bytes: u64,
}

/// One physics world in a physics engine. A [`SolverAdapter`](crate::SolverAdapter) makes it.
///
/// - What it holds is known by its node, and a call about a node that it does not know does nothing.
/// - Poses are rigid, and they and all vectors are in the space and the units of the physics world.
/// - Every change to a rigid body or a collider is visible to queries at once, and wakes what it affects.
/// - The same calls give the same results on any number of threads, and so do a copy and what was loaded from its bytes.
/// - It is given only what has been checked against its capabilities. So the methods that have a body here are never
///   called unless it declares their feature.
#[expect(unused_variables)]
pub trait Solver: Send + Sync {
    /// Changes all but the dimension and the units.
    fn configure(&mut self, settings: &PhysicsWorld);
    /// What it holds.
    fn stats(&self) -> SolverStats;
    /// Whether a step would change nothing, unless it has been told something since the last. It is asked before each.
    fn is_at_rest(&self) -> bool {
        self.stats().active_bodies == 0
    }

    /// Adds a body, with its initial velocities.
    fn add_body(&mut self, node: NodeId, body: &Body, pose: Pose);
    /// Removes a body, and the colliders that it still has. Its joints are removed before the next step.
    fn remove_body(&mut self, node: NodeId);
    /// Changes how a body behaves, and keeps its motion.
    fn configure_body(&mut self, node: NodeId, body: &Body, enabled: bool);
    /// Moves a body. A position-driven one travels there in the next step unless it is to `jump`.
    fn place_body(&mut self, node: NodeId, pose: Pose, jump: bool);
    /// Changes a body's motion.
    fn push_body(&mut self, node: NodeId, push: Push);
    /// How a body is now.
    fn body(&self, node: NodeId) -> Option<BodyState>;
    /// About its centre of mass, along its own axes.
    fn inertia(&self, node: NodeId) -> Option<Mat3>;
    /// How much of a body's volume is behind a plane, and the middle of that part. Buoyancy uses it.
    fn displacement(&self, node: NodeId, point: Vec3, normal: Vec3) -> (f32, Vec3);

    /// Adds a collider, whose offset is already in `pose` and `scale`. Its pose is relative to its body if it has one, and a
    /// negative scale mirrors it.
    fn add_collider(&mut self, node: NodeId, collider: &Collider, scale: Vec3, owner: ColliderOwner, pose: Pose);
    /// Changes a collider, and with a scale its shape. It keeps its contacts, and stays a sensor or a solid.
    fn update_collider(&mut self, node: NodeId, collider: &Collider, reshape: Option<Vec3>);
    /// Removes a collider, whose contacts end in the next step.
    fn remove_collider(&mut self, node: NodeId);
    /// Moves a collider, relative to its body if it has one.
    fn place_collider(&mut self, node: NodeId, pose: Pose);
    /// The longest side of the box around a collider.
    fn collider_size(&self, node: NodeId) -> Option<f32>;

    /// Takes a step on the rayon pool that it is called in.
    fn step(&mut self, delta: f32, reporting: ContactReporting, outcome: &mut Outcome);
    /// An end for each contact and overlap that has begun, for a solver that is about to be dropped.
    fn open_contacts(&self) -> Vec<ContactChange>;
    /// Visits each place where two colliders touch, with their nodes, for debug drawing.
    fn contacts(&self, visit: &mut dyn FnMut([NodeId; 2], ContactPoint));

    /// Feeds `digest` what else of a node carries over to later steps, such as the impulses of its contacts.
    fn digest_hidden_state(&self, node: NodeId, digest: &mut dyn FnMut(u64));
    /// A copy that will take the same steps.
    fn duplicate(&self) -> Box<dyn Solver>;
    /// The same as bytes, which only this version need read.
    fn save(&self) -> Result<Vec<u8>>;

    /// Adds a joint, or changes the one that it has. `position` tells a new hinge how many turns it has made. Gears
    /// are set after their joints.
    fn set_joint(&mut self, node: NodeId, spec: &JointSpec, position: f32) {}
    /// Removes a joint.
    fn remove_joint(&mut self, node: NodeId) {}
    /// How a joint stood in the latest step, and its mean load over that.
    fn joint(&self, node: NodeId) -> Option<JointStatus> {
        None
    }
    /// What a hinge or a slider has to move, so that a servo can brake in time.
    fn joint_load(&self, node: NodeId) -> JointLoad {
        JointLoad::default()
    }
    /// Moves bodies so that a hinge or a slider is at rest at a position, and returns them. If it cannot, nothing moves.
    fn place_joint(&mut self, node: NodeId, position: f32) -> Result<Vec<NodeId>> {
        Ok(Vec::new())
    }

    /// The particles that it would make of a soft body.
    fn soft_form(&self, soft: &SoftBody, scale: Vec3) -> SoftForm {
        SoftForm::default()
    }
    /// Adds a soft body, with its particles at rest or as they are given.
    fn add_soft(&mut self, node: NodeId, soft: &SoftBody, scale: Vec3, pose: Pose, particles: Option<Vec<Particle>>) {}
    /// Removes a soft body.
    fn remove_soft(&mut self, node: NodeId) {}
    /// Moves a soft body's pins.
    fn place_soft(&mut self, node: NodeId, pose: Pose, enabled: bool) {}
    /// A soft body's particles now.
    fn particles(&self, node: NodeId) -> Vec<Particle> {
        Vec::new()
    }
    /// Whether a soft body is not being simulated.
    fn is_soft_asleep(&self, node: NodeId) -> bool {
        true
    }
    /// Changes each particle's velocity as the next step begins.
    fn kick_soft(&mut self, node: NodeId, changes: &[Vec3], wake: bool) {}

    /// Slides the collider of a character, and pushes the bodies in its way. It does not move the character's body.
    /// [`character::slide`](crate::character::slide) does most of this.
    fn move_character(&mut self, node: NodeId, request: &MoveRequest) -> CharacterMove {
        CharacterMove::default()
    }

    /// The nearest collider along a ray whose direction has unit length.
    fn cast_ray(&self, ray: Ray, reach: f32, admit: QueryFilter<'_>) -> Option<Impact> {
        None
    }
    /// Each collider along such a ray, once, in any order.
    fn cast_ray_through(&self, ray: Ray, reach: f32, admit: QueryFilter<'_>) -> Vec<Impact> {
        Vec::new()
    }
    /// The first collider that a shape meets as it moves without turning.
    fn cast_shape(
        &self,
        shape: &Shape,
        scale: Vec3,
        from: Pose,
        direction: Vec3,
        reach: f32,
        admit: QueryFilter<'_>,
    ) -> Option<Impact> {
        None
    }
    /// Each collider that a shape overlaps, once, in any order.
    fn overlap(&self, shape: &Shape, scale: Vec3, pose: Pose, admit: QueryFilter<'_>) -> Vec<NodeId> {
        Vec::new()
    }
    /// The same for a point.
    fn contain_point(&self, point: Vec3, admit: QueryFilter<'_>) -> Vec<NodeId> {
        Vec::new()
    }
    /// The nearest place on any collider.
    fn nearest(&self, point: Vec3, reach: f32, admit: QueryFilter<'_>) -> Option<Impact> {
        None
    }
}
