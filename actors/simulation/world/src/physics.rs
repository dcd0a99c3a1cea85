//! Physics in the scene: its worlds, and what their solvers have been told of which nodes.

mod affectors;
mod air;
mod anchored;
mod blends;
mod body;
mod changes;
mod character;
mod collisions;
mod debug;
mod dynamic_bodies;
mod field;
mod forces;
mod inertia;
mod joints;
mod liquid;
mod queries;
mod riders;
mod rigid;
mod soft;
mod soft_mesh;
mod solve;
mod spaces;
mod stability_warnings;
mod stored;
mod sync;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use fourfold_core::{NodeId, Workers};
use fourfold_graph::{Digest, HashTable, SceneGraph, SortedTable};
use fourfold_solver::{Body, BodyState, Collider, Detail, PhysicsWorld, Pose, Push, SolverRegistry, SolverStats};
use glam::Vec3;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub(crate) use affectors::OBSTACLE_LIMIT;
pub(crate) use anchored::Anchored;
pub use body::{BodyMut, BodyStatus};
use changes::SolverLog;
pub use character::Character;
pub use collisions::{
    BodySlept, BodyWoke, CollisionEnded, CollisionStarted, CollisionStayed, SensorEntered, SensorExited,
};
use dynamic_bodies::DynamicBodies;
pub use field::{Falloff, Field, FieldKind, FieldSample, Volume};
pub(crate) use field::{Sampler, Samplers, scramble};
pub(crate) use inertia::Inertia;
pub use joints::JointBroken;
use joints::JointLink;
pub(crate) use joints::JointRest;
pub use liquid::Liquid;
pub use queries::{Hit, QueryOptions};
use soft::SoftLink;
use spaces::Space;
pub(crate) use stability_warnings::StabilityWarning;
use stability_warnings::StabilityWarnings;
pub(crate) use stored::StoredPhysics;

/// How many nodes a thread hashes at a time.
const DIGEST_RUN: usize = 256;

/// A physics world, by its node. The scene's own has none.
pub(crate) type SpaceId = Option<NodeId>;

/// A body as the solver was last told of it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct BodyLink {
    /// Counts up as bodies are made.
    serial: u64,
    space: SpaceId,
    body: Body,
    enabled: bool,
}

/// A collider as the solver was last told of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct ColliderLink {
    space: SpaceId,
    collider: Collider,
    scale: Vec3,
    /// With its serial number.
    body: Option<(NodeId, u64)>,
    /// The character above that body.
    character: Option<NodeId>,
    pose: Pose,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Links {
    bodies: HashTable<NodeId, BodyLink>,
    colliders: HashTable<NodeId, ColliderLink>,
    joints: SortedTable<NodeId, JointLink>,
    softs: SortedTable<NodeId, SoftLink>,
    fields: SortedTable<NodeId, forces::Placed>,
    /// Fields as they were in the last step, which have since changed or gone. What was in them wakes in the next.
    retired_fields: Vec<forces::Placed>,
    next_serial: u64,
    /// Joints that have gone, of which their solvers hear just before the next step.
    lapsed_joints: Vec<(SpaceId, NodeId)>,
    /// The colliders that were removed since the latest solve, and before it, whose contacts end in it.
    #[serde(serialize_with = "fourfold_core::sorted")]
    removed: FxHashMap<NodeId, collisions::Removed>,
    #[serde(serialize_with = "fourfold_core::sorted")]
    removed_earlier: FxHashMap<NodeId, collisions::Removed>,
}

/// Buffers that a step reuses. Nothing in them lasts from one use to the next.
#[derive(Default)]
struct Scratch {
    dynamic_bodies: DynamicBodies,
    pushes: Vec<(NodeId, bool, (Vec3, Vec3))>,
    slots: Vec<u32>,
}

/// The physics subsystem: a solver for each physics world, kept in line with the graph's bodies, colliders, joints and fields.
pub struct Physics {
    spaces: BTreeMap<SpaceId, Space>,
    links: Links,
    /// The bodies of a world that has just closed, until they are put in another.
    unassigned: FxHashMap<NodeId, BodyState>,
    log: SolverLog,
    /// This and the rest are no part of the state.
    pub(crate) samplers: Samplers,
    pub(crate) solvers: SolverRegistry,
    /// The position-driven bodies that have been pushed since the last warnings were taken.
    pub(crate) ignored_pushes: Vec<NodeId>,
    stability_warnings: StabilityWarnings,
    scratch: Scratch,
}

impl Default for Physics {
    fn default() -> Self {
        Self {
            spaces: [(None, Space::new(PhysicsWorld::default()))].into(),
            links: Links::default(),
            unassigned: FxHashMap::default(),
            log: SolverLog::default(),
            samplers: Samplers::new(),
            solvers: SolverRegistry::default(),
            ignored_pushes: Vec::new(),
            stability_warnings: StabilityWarnings::default(),
            scratch: Scratch::default(),
        }
    }
}

impl Physics {
    /// Takes on another's state. Solvers are shared until one of the two changes.
    pub(crate) fn restore_from(&mut self, other: &Self) {
        (self.spaces, self.links) = (other.spaces.clone(), other.links.clone());
        (self.unassigned, self.log) = (other.unassigned.clone(), SolverLog::default());
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.links.bodies.is_empty() && self.links.colliders.is_empty() && self.links.softs.is_empty()
    }

    /// How many bodies and colliders the solvers hold, and the rest of what they do.
    pub(crate) fn stats(&self) -> (usize, usize, SolverStats) {
        let total = self.spaces.values().map(|space| space.solver().stats()).reduce(|a, b| SolverStats {
            active_bodies: a.active_bodies + b.active_bodies,
            touching_pairs: a.touching_pairs + b.touching_pairs,
            joints: a.joints + b.joints,
            bytes: a.bytes + b.bytes,
            copied_bytes: a.copied_bytes + b.copied_bytes,
        });
        (self.links.bodies.len(), self.links.colliders.len(), total.unwrap_or_default())
    }

    /// Whether every body sleeps, and nobody is told in each step of the contacts that go on.
    pub(crate) fn is_still(&self, graph: &SceneGraph) -> bool {
        self.is_empty()
            || (self.spaces.values().all(|space| space.solver().is_at_rest())
                && collisions::contact_reporting(graph).detail != Detail::All)
    }

    /// Whether the solver moves a node's body, and not the other way round.
    pub(crate) fn moves(&self, node: NodeId) -> bool {
        self.links.bodies.get(&node).is_some_and(|link| link.body.kind.moves_its_node())
    }

    pub(crate) fn push(&mut self, node: NodeId, push: Push) {
        if let Some(space) = self.links.bodies.get(&node).map(|link| link.space) {
            self.tell(space, move |solver| solver.push_body(node, push));
        }
    }

    pub(crate) fn body(&self, node: NodeId) -> Option<BodyState> {
        self.spaces[&self.links.bodies.get(&node)?.space].solver().body(node)
    }

    /// For a node whose children have gone.
    pub(crate) fn forget(&mut self, node: NodeId) {
        self.forget_collider(node);
        self.forget_body(node);
        self.forget_joint(node);
        self.forget_soft(node);
        if self.spaces.remove(&Some(node)).is_some() {
            self.log.give_up();
        }
    }

    fn forget_collider(&mut self, node: NodeId) {
        if let Some(link) = self.links.colliders.remove(&node) {
            let (body, sensor) = (link.body.map(|(body, _)| body), link.collider.sensor);
            self.links.removed.entry(node).or_insert(collisions::Removed { body, sensor });
            self.tell(link.space, move |solver| solver.remove_collider(node));
        }
    }

    fn forget_body(&mut self, node: NodeId) {
        if let Some(link) = self.links.bodies.remove(&node) {
            self.tell(link.space, move |solver| solver.remove_body(node));
        }
    }

    pub(crate) fn body_of(&self, collider: NodeId) -> Option<NodeId> {
        self.links.colliders.get(&collider)?.body.map(|(body, _)| body)
    }

    pub(crate) fn bodies_by_age(&self) -> impl Iterator<Item = (NodeId, BodyState)> {
        let mut bodies: Vec<_> = self.links.bodies.iter().map(|(&node, link)| (link.serial, node)).collect();
        bodies.sort_unstable();
        bodies.into_iter().filter_map(|(_, node)| Some((node, self.body(node)?)))
    }

    pub(crate) fn digest(&self, workers: &Workers) -> u64 {
        let Links { bodies, colliders, joints, softs, .. } = &self.links;
        let bare_colliders = colliders.keys().filter(|node| !bodies.contains_key(node));
        let nodes = bodies.keys().chain(bare_colliders).chain(joints.keys()).chain(softs.keys());
        // In the order of their slots, the solvers' bodies are for the most part in the order of memory.
        let (mut nodes, sum) = (Vec::from_iter(nodes.copied()), AtomicU64::new(0));
        nodes.sort_unstable_by_key(|node| node.slot());
        workers.for_each(nodes.chunks(DIGEST_RUN), |nodes| {
            sum.fetch_add(
                nodes.iter().fold(0, |sum, &node| self.digest_node(node).wrapping_add(sum)),
                Ordering::Relaxed,
            );
        });
        sum.into_inner()
    }

    /// What the solver has of one node.
    pub(crate) fn digest_node(&self, node: NodeId) -> u64 {
        let (links, mut digest) = (&self.links, Digest::default());
        let (body, collider) = (links.bodies.get(&node), links.colliders.get(&node));
        let (joint, soft) = (links.joints.get(&node), links.softs.get(&node));
        digest.add(&(
            node,
            body.map(|link| link.serial),
            self.body(node),
            joint.map(|link| link.frames),
            self.joint(node),
        ));
        soft.into_iter().for_each(|link| digest.add(&self.spaces[&link.space].solver().particles(node)));
        let space = body.map(|link| link.space).or(collider.map(|link| link.space)).or(soft.map(|link| link.space));
        if let Some(space) = space {
            self.spaces[&space].solver().digest_hidden_state(node, &mut |state| digest.add(&state));
        }
        digest.finish()
    }
}
