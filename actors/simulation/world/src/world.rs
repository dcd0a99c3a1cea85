//! The facade that users hold: a scene graph, the subsystems above it, and the application's code. This file spawns and
//! despawns nodes, and the modules below it have the other calls.

pub(crate) mod archive;
mod authority;
mod blending;
mod built_in;
mod bundle;
mod changes;
mod commands;
mod components;
mod data;
mod diagnostics;
mod differences;
mod digest;
mod drawings;
mod events;
mod explain;
mod frames;
mod generated;
mod glb;
mod history;
mod hooks;
mod input;
mod input_systems;
mod instance;
mod join;
mod labels;
mod movers;
mod node_data;
mod particles;
mod physics;
mod picking;
mod placement;
mod playback;
mod plugins;
mod presentation;
mod program_data;
mod real_time;
mod records;
mod reduced_motion;
mod registry;
mod reparent;
mod resources;
mod robot;
mod scene_copy;
mod scene_file;
mod schedule;
mod scope;
mod selection;
mod selector;
mod snapshot;
mod stillness;
mod time;
mod transient;
mod tree;
mod undo;
mod unknown;

use std::fmt;

use fourfold_core::{Error, ErrorCode, NodeId, Result, Workers};
use fourfold_graph::{MoveScratch, SceneGraph};

use crate::cameras::RigVersions;
use crate::component::Components;
use crate::component::Site;
use crate::debug_draw::DebugLines;
use crate::input::Input;
use crate::movers::{Crowd, Followers};
use crate::particles::ParticlePool;
use crate::physics::Physics;
use crate::picking::Picking;
use crate::playback::Animation;
pub(crate) use archive::{Base, Bookmark, Cause, Code, Cursor, Digests, Entry, Item, Kind, Loaded, Pace, Writer, pack};
pub use archive::{Recording, StepTiming};
pub use bundle::Bundle;
pub(crate) use changes::Changes;
pub(crate) use commands::AnyCommand;
pub use commands::{
    ApplyImpulse, Command, Despawn, Drive, ModelSet, OpenScene, Seek, SetJointPositions, SetModel, SetTransforms,
    Teleport,
};

use crate::selection::Selection;
pub use components::{AnyComponent, Component};
use diagnostics::Diagnostics;
pub use differences::{Difference, Pairing};
pub use events::Handler;
pub use explain::{Explanation, Reason, ShownFrames, Why};
pub use generated::Generated;
pub use history::History;
use history::Past;
pub use hooks::Hook;
use hooks::HookQueue;
use input_systems::InputSystem;
pub use input_systems::UserInput;
pub use join::With;
pub use labels::{Name, StableId, Tag};
pub use physics::CustomField;
pub use picking::CustomHitTest;
use plugins::Plugins;
pub use plugins::{Capability, Grants, Manifest, PLUGIN_API_VERSION, Plugin};
use presentation::Presentation;
use program_data::ProgramData;
use real_time::FrameSystem;
pub(crate) use real_time::RealTimePassed;
pub use reduced_motion::ReducedMotion;
use registry::Registry;
pub use resources::Resource;
use resources::Resources;
pub use robot::{RobotMut, RobotRef};
pub use scene_copy::SceneCopy;
use scene_file::UnknownFields;
pub use scene_file::{Overrides, Scene};
pub(crate) use schedule::{Phase, Schedule, StepOrder, Work};
pub use schedule::{Priority, SystemId};
pub use scope::{Scope, StageQueue};
pub use selector::Selector;
pub(crate) use snapshot::Keyframe;
pub use snapshot::Snapshot;
pub(crate) use time::Controls;
pub use time::PauseChanged;
pub use transient::Transient;
pub use tree::Parent;
use undo::UndoStack;

pub(crate) type Deferred = std::sync::Arc<dyn Fn(&mut World) -> Result<()> + Send + Sync>;

/// Buffers that a step reuses. Nothing in them lasts from one use to the next.
#[derive(Default)]
pub(crate) struct Scratch {
    pub(crate) crowd: Crowd,
    pub(crate) followers: Followers,
    pub(crate) particle_pool: ParticlePool,
    pub(crate) slots: Vec<u32>,
    moves: MoveScratch,
}

/// One scene, with the systems, handlers and physics that change it.
///
/// Build it, then hand it to a runtime. A call that returns an error has changed nothing, unless it says otherwise.
#[derive(Default)]
pub struct World {
    pub(crate) graph: SceneGraph,

    pub(crate) physics: Physics,
    pub(crate) animation: Animation,
    pub(crate) input: Input,
    pub(crate) picking: Picking,
    pub(crate) rigs: RigVersions,
    pub(crate) selection: Selection,
    /// What the hooks of a component with no subsystem are given.
    no_subsystem: (),

    hooks: HookQueue,
    pub(crate) presentation: Presentation,
    pub(crate) stage: Scope,
    pub(crate) stage_queue: StageQueue,
    pub(crate) plugins: Plugins,
    pub(crate) resources: Resources,

    pub(crate) schedule: Schedule,
    frame_systems: Vec<FrameSystem>,
    input_systems: Vec<InputSystem>,
    /// The transient nodes whose events do not reach the world.
    isolated: Vec<NodeId>,
    pub(crate) undo_stack: UndoStack,
    pub(crate) diagnostics: Diagnostics,
    program_data: ProgramData,
    pub(crate) controls: Controls,
    pub(crate) history: Option<History>,
    pub(crate) past: Past,
    /// In a replay, which keeps no past of its own, the first step that the history had in the recorded run.
    pub(crate) recorded_history: Option<u64>,
    pub(crate) changes: Changes,

    /// Whether a runtime has taken it on.
    pub(crate) adopted: bool,
    pub(crate) stepping: bool,
    /// Whether a restore leaves the keys and buttons as they are.
    keeps_held_keys: bool,
    pub(crate) after_step: Vec<Deferred>,
    pub(crate) registry: Registry,
    pub(crate) unknown_fields: std::sync::Arc<UnknownFields>,

    pub(crate) debug_lines: DebugLines,
    pub(crate) scratch: Scratch,
    /// The threads that help to move and compose many nodes.
    pub(crate) workers: Workers,
}

impl World {
    /// An empty world, with Earth's gravity.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a node made of a component, a [`Transform`](fourfold_core::Transform), a label, or a tuple of them.
    pub fn spawn(&mut self, bundle: impl Bundle) -> Result<NodeId> {
        let is_transient = bundle.is_transient() || bundle.parent().is_some_and(NodeId::is_transient);
        let site = Site { is_transient, ..self.graph.site(None, bundle.parent()) };
        bundle.check(self, site).map_err(|error| error.context("cannot spawn the node"))?;
        let node = self.graph.nodes.spawn(is_transient);
        bundle.attach(self, node);
        self.sync();
        Ok(node)
    }

    /// Adds to a node whatever [`spawn`](Self::spawn) takes. Replacing a component gives a warning.
    pub fn insert(&mut self, node: NodeId, bundle: impl Bundle) -> Result<()> {
        self.graph.nodes.slot(node)?;
        bundle
            .check(self, self.graph.site(Some(node), bundle.parent()))
            .map_err(|error| error.context(self.graph.describe(node)))?;
        bundle.attach(self, node);
        self.sync();
        Ok(())
    }

    /// Removes a node and all below it, with their components and listeners.
    pub fn despawn(&mut self, node: NodeId) -> Result<()> {
        let root = self.graph.nodes.slot(node)?;
        self.graph.nodes.set_parent(root, None);
        let doomed: smallvec::SmallVec<[u32; 16]> = self.graph.nodes.hierarchy.subtree(root).collect();
        for slot in doomed.into_iter().rev() {
            let node = self.graph.nodes.note_listed(self.graph.nodes.id(slot));
            self.physics.retire_field(node);
            self.physics.forget(node);
            self.animation.release_claims(&mut self.graph, node);
            for index in 0..self.registry.detach_hooks.len() {
                self.registry.detach_hooks[index].1(self, node);
            }
            self.graph.despawn(node);
        }
        self.sync();
        Ok(())
    }

    /// Despawns every node. The next spawns get the lowest slots, in order, as those of a new world do.
    pub(crate) fn clear_nodes(&mut self) -> Result<()> {
        self.graph.roots().into_iter().try_for_each(|slot| self.despawn(self.graph.nodes.id(slot)))?;
        self.graph.nodes.sort_vacancies();
        self.forget_camera();
        Ok(())
    }

    /// Has the subsystems take in what an edit or a phase has marked, and then runs the hooks that wait. Each of them ends here.
    #[inline]
    pub(crate) fn sync(&mut self) {
        if self.animation.has_field_writes() {
            self.write_fields();
        }
        self.physics.sync(&mut self.graph);
        if self.hooks.is_due() {
            self.run_hooks();
        }
    }

    /// Follows each call into the application's code.
    pub(crate) fn conclude_call(&mut self) -> Result<()> {
        self.debug_lines.outdated = true;
        self.deliver_events()?;
        if !self.adopted {
            let message = "a running world cannot be replaced by another. Despawn its nodes, or start a new runtime";
            return Err(Error::new(ErrorCode::InvalidApplicationState, message));
        }
        Ok(())
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("nodes", &self.node_count())
            .field("time", &self.graph.time)
            .finish_non_exhaustive()
    }
}

impl World {
    /// Whether the node exists.
    pub fn contains(&self, node: NodeId) -> bool {
        self.graph.contains(node)
    }

    /// How many nodes there are.
    pub fn node_count(&self) -> usize {
        self.graph.node_count()
    }

    /// Every node, in the order of their ids.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.graph.nodes()
    }
}
