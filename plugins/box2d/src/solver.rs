//! The solver's state, and the calls that fourfold makes of it.

use std::collections::{BTreeMap, BTreeSet};

use b2::world::World;
use box2d_rust as b2;
use fourfold::glam::{Mat3, Vec2, Vec3};
use fourfold::solver::{
    BodyState, CharacterMove, ColliderOwner, ContactChange, ContactReporting, Impact, JointLoad, JointSpec,
    MoveRequest, Outcome, Pose, Push, QueryFilter, SPEED_LIMIT, Solver, SolverStats,
};
use fourfold::{Body, Collider, ContactPoint, Error, ErrorCode, JointStatus, NodeId, PhysicsWorld, Ray, Result, Shape};
use serde::{Deserialize, Serialize};
use serde_bytes::{ByteBuf, Bytes};

use crate::bodies::{BodyEntry, BodySlot};
use crate::colliders::ColliderEntry;
use crate::contacts::{ContactLog, OpenContacts};
use crate::frame::{Frame, Scale, to_b2};
use crate::joints::JointEntry;
use crate::step::Journey;
use crate::surfaces::{self, Surfaces};

/// One physics world in Box2D.
pub(crate) struct Box2d {
    pub(crate) world: World,
    pub(crate) state: AdapterState,
    /// This and the rest are room that a step fills.
    pub(crate) log: ContactLog,
    /// The indices of the bodies that have taken part in the step.
    pub(crate) moved: Vec<i32>,
    /// The contacts that were changed between finding them and solving them.
    pub(crate) patched: Vec<i32>,
}

/// All that carries over from step to step, apart from Box2D's world.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct AdapterState {
    pub(crate) settings: PhysicsWorld,
    pub(crate) bodies: BTreeMap<NodeId, BodyEntry>,
    /// By the index of a body.
    pub(crate) slots: Vec<BodySlot>,
    pub(crate) colliders: BTreeMap<NodeId, ColliderEntry>,
    pub(crate) joints: BTreeMap<NodeId, JointEntry>,
    pub(crate) surfaces: Surfaces,
    pub(crate) open: OpenContacts,
    /// The bodies whose masses are out of date, and those that were put out of range.
    pub(crate) unweighed: BTreeSet<NodeId>,
    pub(crate) strays: BTreeSet<NodeId>,
    /// The indices of the bodies that were put to sleep since the last step, and of the shapes whose seams are out of date.
    pub(crate) stopped: Vec<i32>,
    pub(crate) unseamed: BTreeSet<i32>,
    /// The force and the torque on each body in the coming step.
    pub(crate) forces: BTreeMap<NodeId, (Vec2, f32)>,
    /// Where each position-driven body is to be after the coming step, and those that travelled in the last.
    pub(crate) targets: BTreeMap<NodeId, Frame>,
    pub(crate) travellers: BTreeMap<NodeId, Journey>,
    /// Whether any character has moved since the last step.
    pub(crate) have_characters_moved: bool,
    /// How many substeps the latest step had in all.
    pub(crate) substeps: u32,
}

impl Box2d {
    pub(crate) fn new(settings: &PhysicsWorld) -> Self {
        let world = World::new(&b2::types::WorldDef {
            // Box2D holds this to what its substeps can follow.
            contact_hertz: f32::MAX,
            maximum_linear_speed: SPEED_LIMIT,
            ..b2::types::default_world_def()
        });
        let state = AdapterState { substeps: settings.iterations, ..AdapterState::default() };
        let mut solver = Self::of(world, state);
        solver.configure(settings);
        solver
    }

    fn of(mut world: World, state: AdapterState) -> Self {
        surfaces::install_callbacks(&mut world);
        Self { world, state, log: ContactLog::default(), moved: Vec::new(), patched: Vec::new() }
    }

    pub(crate) fn load(bytes: &[u8]) -> Result<Self> {
        let unreadable = || Error::new(ErrorCode::SolverFailed, "Box2D's state cannot be read");
        let (image, state): (ByteBuf, _) =
            postcard::from_bytes(bytes).map_err(|error| unreadable().caused_by(error))?;
        Ok(Self::of(b2::recording::create_world_from_snapshot(&image).ok_or_else(unreadable)?, state))
    }

    pub(crate) fn scale(&self) -> Scale {
        Scale(self.state.settings.metre())
    }
}

impl Solver for Box2d {
    fn configure(&mut self, settings: &PhysicsWorld) {
        self.state.settings = *settings;
        self.world.gravity = to_b2(self.scale().vector_in(settings.gravity));
        let nodes: Vec<_> = self.state.bodies.keys().copied().collect();
        nodes.into_iter().for_each(|node| self.mark_mass(node));
    }

    fn stats(&self) -> SolverStats {
        let world = &self.world;
        let bytes = size_of_val(&*world.bodies)
            + world.bodies.len() * (size_of::<b2::body::BodySim>() + size_of::<BodyEntry>())
            + 2 * size_of_val(&*world.shapes)
            + world.contacts.len() * (size_of::<b2::contact::Contact>() + size_of::<b2::contact::ContactSim>())
            + world.joints.len() * (size_of::<b2::joint::JointSim>() + size_of::<JointEntry>());
        let awake = world.constraint_graph.colors.iter().map(|color| color.contact_sims.len());
        let asleep = world
            .solver_sets
            .iter()
            .skip(b2::solver_set::FIRST_SLEEPING_SET as usize)
            .map(|set| set.contact_sims.len());
        SolverStats {
            active_bodies: self.awake().len(),
            touching_pairs: awake.chain(asleep).sum(),
            joints: self.state.joints.len(),
            bytes: bytes as u64,
            copied_bytes: bytes as u64,
        }
    }

    fn is_at_rest(&self) -> bool {
        self.awake().is_empty()
    }

    fn add_body(&mut self, node: NodeId, body: &Body, pose: Pose) {
        self.insert_body(node, body, pose);
    }

    fn remove_body(&mut self, node: NodeId) {
        self.destroy_body(node);
    }

    fn configure_body(&mut self, node: NodeId, body: &Body, enabled: bool) {
        self.change_body(node, body, enabled);
    }

    fn place_body(&mut self, node: NodeId, pose: Pose, jump: bool) {
        self.move_body(node, pose, jump);
    }

    fn push_body(&mut self, node: NodeId, push: Push) {
        self.push(node, push);
    }

    fn body(&self, node: NodeId) -> Option<BodyState> {
        self.body_state(node)
    }

    fn inertia(&self, node: NodeId) -> Option<Mat3> {
        let inertia = self.mass_of(self.state.bodies.get(&node)?).inertia;
        Some(Mat3::from_diagonal(Vec3::Z * self.scale().moment_out(inertia)))
    }

    fn displacement(&self, node: NodeId, point: Vec3, normal: Vec3) -> (f32, Vec3) {
        self.area_behind(node, point, normal)
    }

    fn add_collider(&mut self, node: NodeId, collider: &Collider, scale: Vec3, owner: ColliderOwner, pose: Pose) {
        self.insert_collider(node, collider, scale, owner, pose);
    }

    fn update_collider(&mut self, node: NodeId, collider: &Collider, reshape: Option<Vec3>) {
        self.change_collider(node, collider, reshape);
    }

    fn remove_collider(&mut self, node: NodeId) {
        self.destroy_collider(node);
    }

    fn place_collider(&mut self, node: NodeId, pose: Pose) {
        self.move_collider(node, pose);
    }

    fn collider_size(&self, node: NodeId) -> Option<f32> {
        Some(self.state.colliders.get(&node)?.size().max_element() * self.scale().0)
    }

    fn set_joint(&mut self, node: NodeId, spec: &JointSpec, position: f32) {
        self.put_joint(node, spec, position);
    }

    fn remove_joint(&mut self, node: NodeId) {
        self.destroy_joint(node);
    }

    fn joint(&self, node: NodeId) -> Option<JointStatus> {
        self.state.joints.get(&node).map(|entry| entry.status)
    }

    fn joint_load(&self, node: NodeId) -> JointLoad {
        self.load_on(node).unwrap_or_default()
    }

    fn place_joint(&mut self, node: NodeId, position: f32) -> Result<Vec<NodeId>> {
        self.place_branch(node, position)
    }

    fn move_character(&mut self, node: NodeId, request: &MoveRequest) -> CharacterMove {
        self.walk(node, request)
    }

    fn step(&mut self, delta: f32, reporting: ContactReporting, outcome: &mut Outcome) {
        self.take_step(delta, reporting, outcome);
    }

    fn open_contacts(&self) -> Vec<ContactChange> {
        self.state.open.ends()
    }

    fn contacts(&self, visit: &mut dyn FnMut([NodeId; 2], ContactPoint)) {
        for contact in self.touching() {
            let nodes = [contact.shape_id_a, contact.shape_id_b].map(|shape| self.state.surfaces.node(shape));
            self.points(contact).for_each(|point| visit(nodes, point));
        }
    }

    fn cast_ray(&self, ray: Ray, reach: f32, admit: QueryFilter<'_>) -> Option<Impact> {
        self.trace(ray, reach, admit, true).into_iter().next()
    }

    fn cast_ray_through(&self, ray: Ray, reach: f32, admit: QueryFilter<'_>) -> Vec<Impact> {
        self.trace(ray, reach, admit, false)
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
        self.sweep(&self.probe(shape, scale, from), direction.truncate(), reach, admit)
    }

    fn overlap(&self, shape: &Shape, scale: Vec3, pose: Pose, admit: QueryFilter<'_>) -> Vec<NodeId> {
        self.overlapping(&self.probe(shape, scale, pose), admit)
    }

    fn contain_point(&self, point: Vec3, admit: QueryFilter<'_>) -> Vec<NodeId> {
        self.overlapping(&self.point_probe(point), admit)
    }

    fn nearest(&self, point: Vec3, reach: f32, admit: QueryFilter<'_>) -> Option<Impact> {
        self.closest(point, reach, admit)
    }

    fn digest_hidden_state(&self, node: NodeId, digest: &mut dyn FnMut(u64)) {
        let Some(&BodyEntry { index, .. }) = self.state.bodies.get(&node) else { return };
        let position = self.frame(index).position;
        let points =
            self.contacts_of(index).flat_map(|id| b2::contact::get_contact_sim_ref(&self.world, id).manifold.points);
        let impulses = points.map(|point| u64::from(point.normal_impulse.to_bits())).sum();
        [position.x.to_bits(), position.y.to_bits(), self.state.slots[index as usize].rest.to_bits().into(), impulses]
            .into_iter()
            .for_each(digest);
    }

    /// Box2D's world has no other way to be copied than through its image.
    fn duplicate(&self) -> Box<dyn Solver> {
        let copy = b2::recording::create_world_from_snapshot(&b2::recording::world_snapshot(&self.world));
        Box::new(Self::of(copy.expect("Box2D reads what it has just written"), self.state.clone()))
    }

    fn save(&self) -> Result<Vec<u8>> {
        postcard::to_stdvec(&(Bytes::new(&b2::recording::world_snapshot(&self.world)), &self.state))
            .map_err(|error| Error::new(ErrorCode::SolverFailed, "Box2D's state cannot be written").caused_by(error))
    }
}
