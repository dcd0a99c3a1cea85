//! Turns the scene's dirty flags into snapshots, in a small pool of buffers. With none free the flags stay, and a later
//! snapshot carries them.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use fourfold_core::NodeId;
use fourfold_core::WarningCode;
use fourfold_core::poses::Scaling;
use fourfold_graph::{DirtyFlags, Nodes, SceneGraph};
use fourfold_motion::ReferenceFrame;
use fourfold_profiling::Zone;
use fourfold_protocol::{FramePose, NodeChange, Playback, PoseSnapshot, Spin};
use fourfold_scene3d::Highlight;
use fourfold_scene3d::Mesh;

use super::view_settings::ViewSettings;
use super::{Pacing, Settings};
use crate::columns::ViewColumns;
use crate::world::World;

/// Steps that have run and have not been published.
struct Unsent {
    steps: Range<u64>,
    interval: Range<Duration>,
    last_due: Duration,
}

/// What the renderer has yet to be told, and the buffers for that.
pub(super) struct Publisher {
    pub(super) views: ViewSettings,
    dirty: DirtyFlags,
    columns: ViewColumns,
    free: Vec<PoseSnapshot>,
    buffers: usize,
    buffer_limit: usize,
    publish_idle: bool,
    /// Whether the picture changes with time alone, so that steps are published even if they change nothing.
    is_animated: bool,
    unsent: Option<Unsent>,
    retime: Option<Duration>,
    /// As last published.
    controls: Option<(bool, bool, f64)>,
    warned_of_camera: bool,
    /// The selection that is outlined.
    selection: Arc<[NodeId]>,
}

impl Publisher {
    pub(super) fn new(settings: &Settings, world: &World) -> Self {
        let mut dirty = DirtyFlags::default();
        world.nodes().for_each(|node| dirty.records.insert(node.slot()));
        (dirty.poses, dirty.snaps) = (dirty.records.clone(), dirty.records.clone());
        let mut columns = ViewColumns::default();
        columns.mark_all(&world.graph);
        let lockstep = settings.pacing == Pacing::Lockstep;
        Self {
            views: ViewSettings::default(),
            dirty,
            columns,
            free: Vec::new(),
            buffers: 0,
            buffer_limit: settings.buffer_limit(),
            publish_idle: settings.publish_idle || lockstep,
            is_animated: false,
            unsent: None,
            retime: None,

            controls: None,
            warned_of_camera: false,
            selection: Arc::default(),
        }
    }

    pub(super) fn buffers(&self) -> usize {
        self.buffers
    }

    pub(super) fn has_buffer(&self) -> bool {
        !self.free.is_empty() || self.buffers < self.buffer_limit
    }

    pub(super) fn recycle(&mut self, buffer: PoseSnapshot) {
        self.free.push(buffer);
    }

    /// Notes that `finished` steps have now run, the last to be shown over `interval`.
    pub(super) fn stepped(&mut self, finished: u64, interval: Range<Duration>) {
        let last = finished.saturating_sub(1);
        let (first, start) =
            self.unsent.as_ref().map_or((last, interval.start), |u| (u.steps.start.min(last), u.interval.start));
        self.unsent = Some(Unsent { steps: first..finished, interval: start..interval.end, last_due: interval.start });
    }

    pub(super) fn retime(&mut self, end: Duration) {
        match &mut self.unsent {
            Some(unsent) => unsent.interval.end = end,
            None => self.retime = Some(end),
        }
    }

    pub(super) fn follow_selection(&mut self, selection: &Arc<[NodeId]>) {
        if *selection != self.selection {
            self.columns.mark::<Highlight>(&std::mem::replace(&mut self.selection, selection.clone()));
            self.columns.mark::<Highlight>(selection);
        }
    }

    /// Adds the scene's dirty flags to its own.
    pub(super) fn mark_changed(&mut self, graph: &SceneGraph) {
        let (nodes, step) = (&graph.nodes, graph.time.step());
        if nodes.unpublished.rewound {
            self.columns.mark_all(graph);
        }
        self.columns.mark_changed(graph);
        let (ours, new) = (&mut self.dirty, &nodes.unpublished.dirty);
        if let Some(unsent) = self.unsent.as_mut().filter(|_| nodes.unpublished.rewound) {
            unsent.steps = step.saturating_sub(1)..step;
        }
        if !ours.poses.is_empty() {
            new.records.for_each(|slot| {
                if nodes.occupant(slot).is_none() {
                    _ = (ours.poses.remove(slot), ours.snaps.remove(slot));
                }
            });
        }
        ours.records.union(&new.records);
        ours.poses.union(&new.poses);
        ours.scalings.union(&new.scalings);
        ours.snaps.union(&new.snaps);
    }

    pub(super) fn wants_every_step(&self) -> bool {
        self.publish_idle || self.is_animated
    }

    pub(super) fn has_changes(&self, world: &World) -> bool {
        let dirty = &self.dirty;
        let idle_step = self.wants_every_step() && self.unsent.is_some();
        idle_step
            || self.columns.is_dirty()
            || !dirty.records.is_empty()
            || !dirty.poses.is_empty()
            || self.views.has_changes(world)
    }

    pub(super) fn publish(
        &mut self,
        world: &mut World,
        playback: Playback,
        now: Duration,
        edits_too: bool,
    ) -> Option<PoseSnapshot> {
        let controls = Some((playback.paused, playback.halted, playback.time_scale));
        let clock_changed = self.retime.is_some() || self.controls != controls;
        let with_scene = (self.unsent.is_some() || edits_too || self.views.has_other_views) && self.has_changes(world);
        if !with_scene {
            self.unsent = None;
        }
        if !(with_scene || clock_changed) || !self.has_buffer() {
            return None;
        }
        let _zone = Zone::new("publish").step(world.graph.time.step());
        let mut snapshot = self.free.pop().unwrap_or_else(|| {
            self.buffers += 1;
            PoseSnapshot::default()
        });
        let step = world.graph.time.step();
        let Unsent { steps, interval, last_due } =
            self.unsent.take().unwrap_or(Unsent { steps: step..step, interval: now..now, last_due: now });
        (snapshot.steps, snapshot.interval, snapshot.lateness) = (steps, interval, now.saturating_sub(last_due));
        (snapshot.playback, snapshot.retime, self.controls) = (playback, self.retime.take(), controls);
        if with_scene {
            self.fill(world, &mut snapshot);
        }
        snapshot.is_animated = self.is_animated;
        Some(snapshot)
    }

    fn fill(&mut self, world: &mut World, snapshot: &mut PoseSnapshot) {
        let (nodes, dirty) = (&world.graph.nodes, &self.dirty);
        snapshot.nodes.reserve(dirty.records.len());
        dirty.records.for_each(|slot| snapshot.nodes.push(NodeChange { slot, record: world.record(slot) }));
        self.columns.fill(nodes, snapshot, |id, writer| world.registry.columns[&id](world, writer));
        self.is_animated = self.columns.is_animated(nodes);
        fill_transforms(nodes, dirty, snapshot);
        let frames = world.graph.stores.each::<ReferenceFrame>().filter(|(node, _)| dirty.poses.contains(node.slot()));
        snapshot
            .frames
            .extend(frames.map(|(node, it)| (node.slot(), FramePose { origin: it.origin, rotation: it.rotation })));
        let steps = (snapshot.steps.end - snapshot.steps.start) as f32;
        snapshot.spins.extend(nodes.unpublished.spins.iter().map(|spin| Spin { turn: spin.turn * steps, ..*spin }));
        self.dirty.clear();

        self.views.fill(world, &mut snapshot.scene_settings);
        if !(snapshot.nodes.is_empty() && snapshot.columns.is_empty() && snapshot.scene_settings.is_empty()) {
            self.warn_without_camera(world);
        }
    }

    fn warn_without_camera(&mut self, world: &mut World) {
        if !self.warned_of_camera && world.camera().is_none() && world.iter::<Mesh>().next().is_some() {
            self.warned_of_camera = true;
            world.graph.warn(WarningCode::Ignored, None, "the scene has no camera, so only its background is drawn");
        }
    }
}

fn fill_transforms(nodes: &Nodes, dirty: &DirtyFlags, snapshot: &mut PoseSnapshot) {
    // Between steps the mirror may be part way through a blend, and needs the poses that a column would replace.
    snapshot.is_column = !snapshot.steps.is_empty() && dirty.poses.len() * 4 > nodes.poses().len() * 3;
    if snapshot.is_column {
        snapshot.poses.extend_from_slice(nodes.poses());
    } else {
        snapshot.poses.reserve(dirty.poses.len());
        for mut cluster in dirty.poses.clusters() {
            while let Some(run) = cluster.pop_run() {
                snapshot.poses.extend_from_slice(&nodes.poses()[run]);
            }
        }
    }
    snapshot.moved.union(&dirty.poses);
    snapshot.snaps.union(&dirty.snaps);
    // The mirror may have another node's scaling for a slot that has jumped or has a new record.
    for slots in [&dirty.scalings, &dirty.snaps, &dirty.records] {
        slots.clusters().for_each(|cluster| snapshot.rescaled.insert_cluster(dirty.poses.among(cluster)));
    }
    for cluster in snapshot.rescaled.clusters().filter(|cluster| nodes.scalings(cluster.index).is_used()) {
        let scalings = cluster.map(|slot| (slot, Scaling::of(&nodes.local(slot))));
        snapshot.scalings.extend(scalings.filter(|(_, scaling)| !scaling.has_bits_of(&Scaling::IDENTITY)));
    }
}
