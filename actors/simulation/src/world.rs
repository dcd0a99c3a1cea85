//! The world, and the birth and death of its nodes. Its other calls are beside the state that they touch.

use std::fmt;

use fourfold_messages::{Error, ErrorCode, NodeId, Result, Warning, WarningCode};

use crate::animation::Animation;
use crate::changes::Changes;
use crate::events::Events;
use crate::history::Past;
use crate::motion::Crowd;
use crate::physics::{Cautions, DynamicBodies, Guides, Physics};
use crate::plugins::Plugins;
use crate::registry::Registry;
use crate::resources::Resources;
use crate::scene::{Labels, Nodes, Presentation, Site, Stores};
use crate::schedule::Schedule;
use crate::time::Controls;
use crate::{Bundle, History, Input, Random, Scope, StageQueue, Time};

/// Warnings beyond this many between two reports are dropped.
const WARNING_LIMIT: usize = 256;

pub(crate) type Deferred = std::sync::Arc<dyn Fn(&mut World) -> Result<()> + Send + Sync>;

/// Buffers that a step reuses. Nothing in them lasts from one use to the next.
#[derive(Default)]
pub(crate) struct Scratch {
    pub(crate) crowd: Crowd,
    pub(crate) clouds: crate::particles::Spares,
    pub(crate) slots: Vec<u32>,
    /// Whether a recording's input or command is being applied. None of those met a transient node, so none may now.
    pub(crate) is_replaying: bool,
    pub(crate) dynamic_bodies: DynamicBodies,
    pub(crate) pushes: Vec<(NodeId, bool, (glam::Vec3, glam::Vec3))>,
    pub(crate) moves: Vec<(NodeId, fourfold_messages::Transform)>,
    /// While a scene opens, what stands for the nodes that are gone. It counts as having whatever is asked of it.
    pub(crate) ghost: Option<NodeId>,
    pub(crate) followers: Vec<(usize, NodeId, bool)>,
    pub(crate) rotations: rustc_hash::FxHashMap<u32, glam::Quat>,
    pub(crate) strides: Vec<(NodeId, fourfold_animation::Stride)>,
}

/// One scene, with the systems, handlers and physics that change it.
///
/// Build it, then hand it to a runtime. A call that returns an error has changed nothing, unless it says otherwise.
#[derive(Default)]
pub struct World {
    pub(crate) nodes: Nodes,
    pub(crate) stores: Stores,
    pub(crate) labels: Labels,
    pub(crate) presentation: Presentation,
    pub(crate) stage: Scope,
    pub(crate) stage_queue: StageQueue,
    pub(crate) plugins: Plugins,
    pub(crate) resources: Resources,
    pub(crate) events: Events,
    pub(crate) schedule: Schedule,
    pub(crate) physics: Physics,
    pub(crate) animation: Animation,
    pub(crate) input: Input,
    pub(crate) random: Random,
    pub(crate) time: Time,
    pub(crate) controls: Controls,
    pub(crate) history: Option<History>,
    pub(crate) past: Past,
    /// In a replay, which keeps no past of its own, the first step that the history had in the recorded run.
    pub(crate) recorded_history: Option<u64>,
    pub(crate) changes: Changes,
    pub(crate) warnings: Vec<Warning>,
    /// Whether a runtime has taken it on.
    pub(crate) adopted: bool,
    pub(crate) stepping: bool,
    pub(crate) after_step: Vec<Deferred>,
    pub(crate) registry: Registry,
    pub(crate) heritage: std::sync::Arc<crate::scene_file::Heritage>,
    pub(crate) cautions: Cautions,
    pub(crate) guides: Guides,
    pub(crate) scratch: Scratch,
}

impl World {
    /// An empty world, with Earth's gravity.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a node made of a component, a [`Transform`](fourfold_messages::Transform), a label, or a tuple of them.
    pub fn spawn(&mut self, bundle: impl Bundle) -> Result<NodeId> {
        let is_transient = bundle.is_transient() || bundle.parent().is_some_and(NodeId::is_transient);
        let site = Site { is_transient, ..self.site(None, bundle.parent()) };
        bundle.check(self, site).map_err(|error| error.context("cannot spawn the node"))?;
        let node = self.nodes.spawn(is_transient);
        bundle.attach(self, node);
        self.sync_physics();
        Ok(node)
    }

    /// Adds to a node whatever [`spawn`](Self::spawn) takes. Replacing a component gives a warning.
    pub fn insert(&mut self, node: NodeId, bundle: impl Bundle) -> Result<()> {
        self.nodes.slot(node)?;
        bundle
            .check(self, self.site(Some(node), bundle.parent()))
            .map_err(|error| error.context(self.describe(node)))?;
        bundle.attach(self, node);
        self.sync_physics();
        Ok(())
    }

    /// Removes a node and all below it, with their components and listeners.
    pub fn despawn(&mut self, node: NodeId) -> Result<()> {
        let root = self.nodes.slot(node)?;
        self.nodes.set_parent(root, None);
        let doomed: smallvec::SmallVec<[u32; 16]> = self.nodes.hierarchy.subtree(root).collect();
        for slot in doomed.into_iter().rev() {
            let node = self.nodes.note_listed(self.nodes.id(slot));
            self.retire_field(node);
            self.physics.forget(node);
            self.release_claims(node);
            self.labels.forget(node);
            self.events.listeners.forget(node);
            self.stores.discard(node, &mut self.events);
            self.nodes.despawn(slot);
        }
        self.sync_physics();
        Ok(())
    }

    /// Despawns every node. The next spawns get the lowest slots, in order, as those of a new world do.
    pub(crate) fn clear_nodes(&mut self) -> Result<()> {
        self.roots().into_iter().try_for_each(|slot| self.despawn(self.nodes.id(slot)))?;
        self.nodes.sort_vacancies();
        self.forget_camera();
        Ok(())
    }

    /// Whether the node exists.
    pub fn contains(&self, node: NodeId) -> bool {
        self.nodes.live(node).is_some()
    }

    /// How many nodes there are.
    pub fn node_count(&self) -> usize {
        if self.nodes.transient.has_nodes() {
            self.nodes.transient.note_use();
        }
        self.nodes.len()
    }

    /// Every node, in the order of their ids.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.nodes.ids().map(|node| self.nodes.note_listed(node))
    }

    /// Follows each call into the application's code.
    pub(crate) fn conclude_call(&mut self) -> Result<()> {
        self.guides.outdated = true;
        self.deliver_events()?;
        if !self.adopted {
            let message = "a running world cannot be replaced by another. Despawn its nodes, or start a new runtime";
            return Err(Error::new(ErrorCode::InvalidApplicationState, message));
        }
        Ok(())
    }

    /// A node as messages name it.
    pub(crate) fn describe(&self, node: NodeId) -> String {
        match self.name(node) {
            Ok(Some(name)) => format!("{node} ({name:?})"),
            _ => node.to_string(),
        }
    }

    pub(crate) fn lacks(&self, node: NodeId, component: &str) -> Error {
        Error::new(ErrorCode::NotFound, format!("{} has no {component}", self.describe(node)))
    }

    #[cold]
    pub(crate) fn warn(&mut self, code: WarningCode, node: Option<NodeId>, message: impl fmt::Display) {
        if self.warnings.len() < WARNING_LIMIT {
            let subject = node.map(|node| self.describe(node) + ": ").unwrap_or_default();
            self.warnings.push(Warning::new(code, node, format!("{subject}{message}")));
        }
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World").field("nodes", &self.node_count()).field("time", &self.time).finish_non_exhaustive()
    }
}
