//! The adapter, in terms of the dimension that it is compiled under.
//!
//! Rapier does not serialise edits to joints and soft bodies that wait for a step. Those are therefore made only as
//! a step begins, and a solver that is saved between steps has none waiting.

mod bodies;
mod colliders;
mod contacts;
mod drives;
mod hooks;
mod joints;
mod queries;
mod reaction;
mod shapes;
mod soft;
mod step;
mod walker;

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;

use fourfold_messages::{Error, ErrorCode, NodeId, Ray, Result};
use glam::{Mat3, Vec3};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{dim, engine, rp};
use crate::*;

pub(in crate::rapier) struct Rapier {
    world: rp::PhysicsWorld,
    book: Book,
    /// The bodies that were awake before a step: one that falls asleep in it may still have moved.
    awake: Vec<rp::RigidBodyHandle>,
    log: contacts::Log,
    /// Room that each step uses again.
    drives: Vec<NodeId>,
    journeys: Vec<step::Journey>,
}

/// All that carries over from step to step, apart from Rapier's world.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Book {
    settings: PhysicsWorld,
    bodies: Shared<FxHashMap<NodeId, bodies::Entry>>,
    colliders: Shared<FxHashMap<NodeId, colliders::Entry>>,
    joints: BTreeMap<NodeId, joints::Entry>,
    softs: BTreeMap<NodeId, soft::Entry>,
    /// What a joint with no base is fixed to.
    ground: Option<rp::RigidBodyHandle>,
    /// The bodies that have a force, and those that have somewhere to travel to, in the coming step.
    forced: Vec<rp::RigidBodyHandle>,
    /// In order of id.
    travelling: Vec<NodeId>,
    /// What is to be removed as the next step begins.
    doomed_bodies: Vec<rp::RigidBodyHandle>,
    doomed_softs: Vec<rp::SoftBodyHandle>,
    /// The soft bodies removed since the last step, in case their nodes get others.
    replaced_softs: BTreeMap<NodeId, soft::Entry>,
    /// The nodes of colliders removed since the last step, whose contacts end in the next.
    removed: FxHashMap<rp::ColliderHandle, NodeId>,
    /// The joints removed since the last step, whose gears must mesh afresh.
    unmeshed: BTreeSet<NodeId>,
    /// The colliders that resist rolling or spinning.
    rollers: BTreeSet<NodeId>,
    /// Whether any joint has asked for more passes.
    asks_for_passes: bool,
    approaches: contacts::Approaches,
    touching: usize,
    shape_bytes: u64,
}

fn pack(node: NodeId) -> u128 {
    u128::from(node.slot()) << 32 | u128::from(node.generation().get())
}

fn unpack(data: u128) -> NodeId {
    NodeId::from_parts((data >> 32) as u32, NonZeroU32::new(data as u32).unwrap_or(NonZeroU32::MAX))
}

impl Rapier {
    pub(in crate::rapier) fn new(settings: &PhysicsWorld) -> Self {
        let mut solver = Self::of(rp::PhysicsWorld::new(), Book::default());
        solver.configure(settings);
        solver
    }

    fn of(world: rp::PhysicsWorld, book: Book) -> Self {
        Self { world, book, awake: Vec::new(), log: contacts::Log::default(), drives: Vec::new(), journeys: Vec::new() }
    }

    pub(in crate::rapier) fn load(bytes: &[u8]) -> Result<Self> {
        let unreadable =
            |error| Error::new(ErrorCode::InvalidData, "the solver's state cannot be read").caused_by(error);
        postcard::from_bytes(bytes).map(|(world, book)| Self::of(world, book)).map_err(unreadable)
    }
}

impl Solver for Rapier {
    fn capabilities(&self) -> SolverCapabilities {
        crate::capabilities(dim::DIMENSION)
    }

    fn configure(&mut self, settings: &PhysicsWorld) {
        self.book.settings = *settings;
        self.world.gravity = dim::narrow(settings.gravity);
        let parameters = &mut self.world.integration_parameters;
        parameters.length_unit = settings.metre();
        // Without it a spring is weaker than it says, by how far one pass is from converging.
        parameters.warmstart_joints = true;
        // Rapier's own limit, 400 m/s, is slower than a bullet.
        parameters.normalized_max_linear_velocity = 1e5;
        // Both remember things from step to step that Rapier does not serialise.
        let recovery = &mut parameters.soft_bodies.recovery;
        (recovery.overlap_constraints, recovery.detection_motion_gating) = (false, false);
        self.rouse_all();
    }

    fn census(&self) -> Census {
        let (world, book) = (&self.world, &self.book);
        let pairs = world.narrow_phase.contact_graph().raw_graph().raw_edges().len();
        let bytes = world.bodies.len() * (size_of::<rp::RigidBody>() + size_of::<bodies::Entry>())
            + world.colliders.len() * (size_of::<rp::Collider>() + size_of::<colliders::Entry>())
            + world.impulse_joints.len() * (size_of::<rp::ImpulseJoint>() + size_of::<joints::Entry>())
            + pairs * (size_of::<rp::ContactPair>() + size_of::<rp::ContactManifold>())
            + world
                .soft_bodies
                .iter()
                .map(|(_, soft)| size_of_val(soft.particles()) + size_of_val(soft.edges()))
                .sum::<usize>();
        Census {
            active_bodies: world.islands.num_active_bodies(),
            touching_pairs: book.touching,
            joints: book.joints.len(),
            bytes: bytes as u64 + book.shape_bytes,
        }
    }

    fn add_body(&mut self, node: NodeId, body: &Body, pose: Pose) {
        bodies::add(self, node, body, pose);
    }

    fn remove_body(&mut self, node: NodeId) {
        bodies::remove(self, node);
    }

    fn configure_body(&mut self, node: NodeId, body: &Body, enabled: bool) {
        bodies::configure(self, node, body, enabled);
    }

    fn place_body(&mut self, node: NodeId, pose: Pose, jump: bool) {
        bodies::place(self, node, pose, jump);
    }

    fn push_body(&mut self, node: NodeId, push: Push) {
        bodies::push(self, node, push);
    }

    fn body(&self, node: NodeId) -> Option<BodyState> {
        self.rigid(node).map(bodies::state)
    }

    fn inertia(&self, node: NodeId) -> Option<Mat3> {
        self.rigid(node).map(|body| dim::inertia(&body.mass_properties().local_mprops))
    }

    fn displacement(&self, node: NodeId, point: Vec3, normal: Vec3) -> (f32, Vec3) {
        queries::displacement(self, node, point, normal)
    }

    fn add_collider(&mut self, node: NodeId, collider: &Collider, scale: Vec3, kin: crate::Kin, pose: Pose) {
        colliders::add(self, node, collider, scale, kin, pose);
    }

    fn update_collider(&mut self, node: NodeId, collider: &Collider, reshape: Option<Vec3>) {
        colliders::update(self, node, collider, reshape);
    }

    fn remove_collider(&mut self, node: NodeId) {
        colliders::remove(self, node);
    }

    fn place_collider(&mut self, node: NodeId, pose: Pose) {
        colliders::place(self, node, pose);
    }

    fn collider_size(&self, node: NodeId) -> Option<f32> {
        let collider = &self.world.colliders[self.book.colliders.get(&node)?.handle];
        Some(collider.shape().compute_local_aabb().extents().max_element())
    }

    fn set_joint(&mut self, node: NodeId, spec: &JointSpec, position: f32) {
        joints::set(self, node, spec, position);
    }

    fn remove_joint(&mut self, node: NodeId) {
        joints::remove(self, node);
    }

    fn joint(&self, node: NodeId) -> Option<JointStatus> {
        self.book.joints.get(&node).map(|entry| entry.status)
    }

    fn soft_form(&self, soft: &SoftBody, scale: Vec3) -> SoftForm {
        soft::form(soft, scale)
    }

    fn add_soft(&mut self, node: NodeId, soft: &SoftBody, scale: Vec3, pose: Pose, particles: Option<Vec<Particle>>) {
        let mut entry = soft::Entry::new(soft, scale, pose, particles);
        self.book.replaced_softs.remove(&node).iter().for_each(|old| entry.succeed(old));
        self.book.softs.insert(node, entry);
    }

    fn remove_soft(&mut self, node: NodeId) {
        let Some(entry) = self.book.softs.remove(&node) else { return };
        self.book.doomed_softs.extend(entry.handle);
        self.book.replaced_softs.insert(node, entry);
    }

    fn place_soft(&mut self, node: NodeId, pose: Pose, enabled: bool) {
        self.book.softs.entry(node).and_modify(|entry| entry.place(pose, enabled));
    }

    fn particles(&self, node: NodeId) -> Vec<Particle> {
        self.book.softs.get(&node).map_or(Vec::new(), |entry| entry.particles(&self.world))
    }

    fn is_soft_asleep(&self, node: NodeId) -> bool {
        let handle = self.book.softs.get(&node).and_then(|entry| entry.handle);
        handle.is_some_and(|handle| self.world.soft_bodies[handle].is_sleeping())
    }

    fn kick_soft(&mut self, node: NodeId, changes: &[Vec3], wake: bool) {
        self.book.softs.entry(node).and_modify(|entry| entry.kick(changes, wake));
    }

    fn move_character(&mut self, node: NodeId, stride: &Stride) -> Strode {
        walker::move_character(self, node, stride)
    }

    fn step(&mut self, delta: f32, hearing: Hearing, outcome: &mut Outcome) {
        step::step(self, delta, hearing, outcome);
    }

    fn contacts(&self, visit: &mut dyn FnMut(ContactPoint)) {
        let touching = self.world.narrow_phase.contact_pairs().filter(|pair| pair.has_any_active_contact());
        touching.flat_map(|pair| contacts::points(pair, &self.world.bodies)).for_each(visit);
    }

    fn cast_ray(&self, ray: Ray, reach: f32, admit: Admit<'_>) -> Option<Impact> {
        queries::cast_ray(self, ray, reach, admit)
    }

    fn cast_ray_through(&self, ray: Ray, reach: f32, admit: Admit<'_>) -> Vec<Impact> {
        queries::cast_ray_through(self, ray, reach, admit)
    }

    fn cast_shape(
        &self,
        shape: &Shape,
        scale: Vec3,
        from: Pose,
        direction: Vec3,
        reach: f32,
        admit: Admit<'_>,
    ) -> Option<Impact> {
        queries::cast_shape(self, &shapes::build(shape, scale), from, direction, reach, admit)
    }

    fn overlap(&self, shape: &Shape, scale: Vec3, pose: Pose, admit: Admit<'_>) -> Vec<NodeId> {
        queries::overlap(self, &shapes::build(shape, scale), pose, admit)
    }

    fn contain_point(&self, point: Vec3, admit: Admit<'_>) -> Vec<NodeId> {
        queries::contain_point(self, point, admit)
    }

    fn nearest(&self, point: Vec3, reach: f32, admit: Admit<'_>) -> Option<Impact> {
        queries::nearest(self, point, reach, admit)
    }

    fn digest_hidden_state(&self, node: NodeId, digest: &mut dyn FnMut(u64)) {
        let mut number = |number: f32| digest(number.to_bits().into());
        self.rigid(node).into_iter().for_each(|body| number(body.activation().time_since_can_sleep));
        self.book.joints.get(&node).into_iter().for_each(|entry| number(entry.drive.effort));
        self.book.softs.get(&node).into_iter().flat_map(|entry| &entry.kicks).flat_map(Vec3::to_array).for_each(number);
        if let Some(entry) = self.book.colliders.get(&node) {
            let manifolds = self.world.contact_pairs_with(entry.handle).flat_map(rp::ContactPair::solver_manifolds);
            let impulses = manifolds.flat_map(|manifold| &manifold.points).map(|point| point.data.warmstart_impulse);
            digest(impulses.map(|impulse| u64::from(impulse.to_bits())).sum());
        }
    }

    /// The pipelines hold only scratch space and caches.
    fn duplicate(&self) -> Box<dyn Solver> {
        let world = &self.world;
        let copy = rp::PhysicsWorld {
            gravity: world.gravity,
            integration_parameters: world.integration_parameters,
            islands: world.islands.clone(),
            broad_phase: world.broad_phase.clone(),
            narrow_phase: world.narrow_phase.clone(),
            bodies: world.bodies.clone(),
            colliders: world.colliders.clone(),
            impulse_joints: world.impulse_joints.clone(),
            soft_bodies: world.soft_bodies.clone(),
            ..rp::PhysicsWorld::new()
        };
        Box::new(Self::of(copy, self.book.clone()))
    }

    fn save(&self) -> Result<Vec<u8>> {
        postcard::to_stdvec(&(&self.world, &self.book)).map_err(|error| {
            Error::new(ErrorCode::InvalidValue, "the solver's state cannot be written").caused_by(error)
        })
    }
}
