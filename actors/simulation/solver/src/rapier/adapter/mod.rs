//! The adapter, in terms of the dimension that it is compiled under.
//!
//! Rapier finds the pairs, solves piles and soft bodies, and answers queries. Mechanisms and whatever else it would get
//! wrong are solved in [`islands`].
//!
//! Rapier does not serialise edits to joints and soft bodies that wait for a step. Those are therefore made only as
//! a step begins, and a solver that is saved between steps has none waiting.

mod bodies;
mod character;
mod colliders;
mod contacts;
mod dispatcher;
mod hooks;
mod islands;
mod joints;
mod mass;
mod motion;

mod queries;
mod rolling;
mod seams;
mod shapes;
mod sleep;
mod soft;
mod stand_ins;
mod step;

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;

use fourfold_core::{Error, ErrorCode, NodeId, Result};
use fourfold_scene3d::Ray;
use glam::{Mat3, Vec3};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{dim, engine, rp};
use crate::*;

/// About what Rapier holds for each collider in its broad phase and its graphs, and for each pair's contact points.
const BROAD_PHASE_BYTES: usize = 256;
const POINT_BYTES: usize = 600;

/// A solver. All but the world and the book is room that a step fills, or follows from those two.
#[derive(Default)]
pub(crate) struct Rapier {
    world: rp::PhysicsWorld,
    book: AdapterState,
    seams: seams::Seams,
    islands: islands::Islands,
    log: contacts::Log,
    is_stepping: bool,
    /// The bodies that were awake before a step: one that falls asleep in it may still have moved.
    awake: Vec<rp::RigidBodyHandle>,
    /// Those that took part in it, and those that were held still.
    dynamic: Vec<rp::RigidBodyHandle>,
    kinematic: Vec<rp::RigidBodyHandle>,
    held: Vec<rp::RigidBodyHandle>,
    /// The dynamic ones whose inertia Rapier may have got wrong.
    misweighed: Vec<rp::RigidBodyHandle>,
    corrections: Vec<motion::Correction>,
    /// Rapier's islands that something carries along, sorted.
    carried: Vec<u32>,
    /// Each body that a soft body is tied to, with that and its count of substeps.
    ties: Vec<(rp::RigidBodyHandle, rp::SoftBodyHandle, f32)>,
    near: Vec<rp::RigidBodyHandle>,
    spare_manifold: Option<rp::ContactManifold>,
}

/// All that carries over from step to step, apart from Rapier's world.
#[derive(Clone, Default, Serialize, Deserialize)]
struct AdapterState {
    settings: PhysicsWorld,
    /// How many steps it has taken, and the length of the latest.
    steps: u64,
    delta: f32,
    bodies: Shared<FxHashMap<NodeId, bodies::Entry>>,
    /// By the index of a body's handle.
    motions: Vec<motion::Motion>,
    trends: BTreeMap<NodeId, motion::Trend>,
    colliders: Shared<FxHashMap<NodeId, colliders::Entry>>,
    joints: BTreeMap<NodeId, joints::Entry>,
    attachments: Shared<joints::Attachments>,
    softs: BTreeMap<NodeId, soft::Entry>,
    /// What a joint with no base is fixed to.
    ground: Option<rp::RigidBodyHandle>,
    /// The bodies that have a force in the coming step, whose mass is out of date, that are to be held still, and that
    /// were put out of range.
    forced: Vec<rp::RigidBodyHandle>,
    unweighed: Vec<rp::RigidBodyHandle>,
    parked: Vec<rp::RigidBodyHandle>,
    strays: Vec<rp::RigidBodyHandle>,
    /// The joints that have no stand-in yet, and those whose stand-in is out of date.
    new_joints: Vec<NodeId>,
    recoupled: Vec<NodeId>,
    /// Whether any has since the last step.
    have_characters_moved: bool,
    /// What is to be removed as the next step begins.
    doomed_bodies: Vec<rp::RigidBodyHandle>,
    doomed_joints: Vec<rp::ImpulseJointHandle>,
    doomed_softs: Vec<rp::SoftBodyHandle>,
    /// The soft bodies removed since the last step, in case their nodes get others.
    replaced_softs: BTreeMap<NodeId, soft::Entry>,
    /// The nodes of colliders removed since the last step, whose contacts end in the next.
    removed: BTreeMap<Key, NodeId>,
    /// The colliders that have a new shape since the last step.
    reshaped: BTreeSet<Key>,
    /// The colliders that resist rolling or spinning, that bounce, whose surface runs, and that are solid from one side.
    rollers: Shared<BTreeSet<Key>>,
    bouncy: Shared<BTreeSet<Key>>,
    conveyors: Shared<BTreeSet<Key>>,
    platforms: Shared<BTreeSet<Key>>,
    /// The colliders that have no thickness.
    sheets: Shared<BTreeSet<Key>>,
    /// Each one-way platform with each collider that it bore in the last step, sorted.
    borne: Vec<[Key; 2]>,
    /// The contact points of the pairs in islands, sorted.
    caches: Vec<([Key; 2], islands::Cache)>,
    /// The thickness of the thinnest collider of an awake dynamic body.
    thinnest: f32,
    approaches: contacts::Approaches,
    touching: usize,
    shape_bytes: u64,
}

/// A collider's handle, in a form that has an order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Key(u32, u32);

impl From<rp::ColliderHandle> for Key {
    fn from(handle: rp::ColliderHandle) -> Self {
        let (index, generation) = handle.into_raw_parts();
        Self(index, generation)
    }
}

impl Key {
    fn handle(&self) -> rp::ColliderHandle {
        rp::ColliderHandle::from_raw_parts(self.0, self.1)
    }
}

fn pack(node: NodeId) -> u128 {
    u128::from(node.slot()) << 32 | u128::from(node.generation().get())
}

fn unpack(data: u128) -> NodeId {
    NodeId::from_parts((data >> 32) as u32, NonZeroU32::new(data as u32).unwrap_or(NonZeroU32::MAX))
}

impl Rapier {
    pub(crate) fn new(settings: &PhysicsWorld) -> Self {
        let mut solver =
            Self::of(rp::PhysicsWorld::new(), AdapterState { thinnest: f32::MAX, ..AdapterState::default() });
        solver.configure(settings);
        solver
    }

    fn of(world: rp::PhysicsWorld, book: AdapterState) -> Self {
        Self { world, book, ..Self::default() }
    }

    pub(crate) fn load(bytes: &[u8]) -> Result<Self> {
        let unreadable =
            |error| Error::new(ErrorCode::SolverFailed, "the solver's state cannot be read").caused_by(error);
        postcard::from_bytes(bytes).map(|(world, book)| Self::of(world, book)).map_err(unreadable)
    }
}

impl Solver for Rapier {
    fn configure(&mut self, settings: &PhysicsWorld) {
        self.book.settings = *settings;
        self.world.gravity = dim::narrow(settings.gravity);
        let parameters = &mut self.world.integration_parameters;
        parameters.length_unit = settings.metre();
        // The stand-ins for joints converge only from one step to the next.
        parameters.warmstart_joints = true;
        // Rapier's own limit, 400 m/s, is slower than a bullet.
        parameters.normalized_max_linear_velocity = SPEED_LIMIT;
        // Both remember things from step to step that Rapier does not serialise.
        let recovery = &mut parameters.soft_bodies.recovery;
        (recovery.overlap_constraints, recovery.detection_motion_gating) = (false, false);
        self.wake_all();
    }

    fn stats(&self) -> SolverStats {
        let (world, book) = (&self.world, &self.book);
        let pairs = world.narrow_phase.contact_graph().raw_graph().raw_edges().len();
        let bytes = world.bodies.len() * (size_of::<rp::RigidBody>() + size_of::<(bodies::Entry, motion::Motion)>())
            + world.colliders.len() * (size_of::<rp::Collider>() + size_of::<colliders::Entry>() + BROAD_PHASE_BYTES)
            + world.impulse_joints.len() * (size_of::<rp::ImpulseJoint>() + size_of::<joints::Entry>())
            + pairs * (size_of::<rp::ContactPair>() + size_of::<rp::ContactManifold>() + POINT_BYTES)
            + world
                .soft_bodies
                .iter()
                .map(|(_, soft)| size_of_val(soft.particles()) + size_of_val(soft.edges()))
                .sum::<usize>();
        SolverStats {
            active_bodies: world.islands.num_active_bodies(),
            touching_pairs: book.touching,
            joints: book.joints.len(),
            bytes: bytes as u64 + book.shape_bytes,
            copied_bytes: bytes as u64,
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
        self.handle(node).map(|handle| bodies::state(self, handle))
    }

    fn inertia(&self, node: NodeId) -> Option<Mat3> {
        self.handle(node).map(|handle| dim::inertia(&self.mass_properties(handle)))
    }

    fn displacement(&self, node: NodeId, point: Vec3, normal: Vec3) -> (f32, Vec3) {
        queries::displacement(self, node, point, normal)
    }

    fn add_collider(
        &mut self,
        node: NodeId,
        collider: &Collider,
        scale: Vec3,
        owner_of: crate::ColliderOwner,
        pose: Pose,
    ) {
        colliders::add(self, node, collider, scale, owner_of, pose);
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

    fn joint_load(&self, node: NodeId) -> JointLoad {
        self.book.joints.get(&node).map(|entry| entry.load).unwrap_or_default()
    }

    fn place_joint(&mut self, node: NodeId, position: f32) -> Result<Vec<NodeId>> {
        let unreachable = || {
            Error::new(ErrorCode::InvalidValue, format!("its loops, gears and limits do not let it reach {position}"))
        };
        self.place_mechanism(node, position).ok_or_else(unreachable)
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

    fn move_character(&mut self, node: NodeId, stride: &MoveRequest) -> CharacterMove {
        character::move_character(self, node, stride)
    }

    fn step(&mut self, delta: f32, reporting: ContactReporting, outcome: &mut Outcome) {
        step::step(self, delta, reporting, outcome);
    }

    fn contacts(&self, visit: &mut dyn FnMut([NodeId; 2], ContactPoint)) {
        for pair in self.world.narrow_phase.contact_pairs().filter(|pair| pair.has_any_active_contact()) {
            if let [Some(a), Some(b)] = [pair.collider1, pair.collider2].map(|it| self.world.colliders.get(it)) {
                let nodes = [unpack(a.user_data), unpack(b.user_data)];
                contacts::points(pair, &self.world.bodies).for_each(|point| visit(nodes, point));
            }
        }
    }

    fn cast_ray(&self, ray: Ray, reach: f32, admit: QueryFilter<'_>) -> Option<Impact> {
        queries::cast_ray(self, ray, reach, admit)
    }

    fn cast_ray_through(&self, ray: Ray, reach: f32, admit: QueryFilter<'_>) -> Vec<Impact> {
        queries::cast_ray_through(self, ray, reach, admit)
    }

    fn cast_shape(
        &self,
        shape: &Shape,
        scale: Vec3,
        from: Pose,
        direction: Vec3,
        reach: f32,
        admit: QueryFilter<'_>,
    ) -> Option<Impact> {
        queries::cast_shape(
            self,
            &shapes::build(shape, scale, self.book.settings.metre()),
            from,
            direction,
            reach,
            admit,
        )
    }

    fn overlap(&self, shape: &Shape, scale: Vec3, pose: Pose, admit: QueryFilter<'_>) -> Vec<NodeId> {
        queries::overlap(self, &shapes::build(shape, scale, self.book.settings.metre()), pose, admit)
    }

    fn contain_point(&self, point: Vec3, admit: QueryFilter<'_>) -> Vec<NodeId> {
        queries::contain_point(self, point, admit)
    }

    fn nearest(&self, point: Vec3, reach: f32, admit: QueryFilter<'_>) -> Option<Impact> {
        queries::nearest(self, point, reach, admit)
    }

    fn digest_hidden_state(&self, node: NodeId, digest: &mut dyn FnMut(u64)) {
        let mut number = |number: f32| digest(number.to_bits().into());
        self.rigid(node).into_iter().for_each(|body| number(body.activation().time_since_can_sleep));
        if let Some(motion) = self.handle(node).map(|handle| self.motion(handle)) {
            number(motion.rest);
            // These are the digits that the body's state has beyond 32 bits.
            (motion.pose.position - motion.pose.position.as_vec3().as_dvec3())
                .as_vec3()
                .to_array()
                .into_iter()
                .for_each(&mut number);
        }
        self.book.softs.get(&node).into_iter().flat_map(|entry| &entry.kicks).flat_map(Vec3::to_array).for_each(number);
        if let Some(entry) = self.book.colliders.get(&node) {
            let manifolds = self.world.contact_pairs_with(entry.handle).flat_map(rp::ContactPair::solver_manifolds);
            let impulses = manifolds.flat_map(|manifold| &manifold.points).map(|point| point.data.warmstart_impulse);
            digest(impulses.map(|impulse| u64::from(impulse.to_bits())).sum());
        }
    }

    fn open_contacts(&self) -> Vec<ContactChange> {
        self.list_open_contacts()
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
        Box::new(Self { seams: self.seams.clone(), ..Self::of(copy, self.book.clone()) })
    }

    fn save(&self) -> Result<Vec<u8>> {
        postcard::to_stdvec(&(&self.world, &self.book)).map_err(|error| {
            Error::new(ErrorCode::SolverFailed, "the solver's state cannot be written").caused_by(error)
        })
    }
}
