//! Turns one view's dirty flags into snapshots, in a small pool of buffers. With none free the flags stay, and a later
//! snapshot carries them.

use std::ops::Range;
use std::time::Duration;

use fourfold_core::{NodeId, SlotSet, WarningCode};
use fourfold_graph::{DirtyFlags, Nodes};
use fourfold_motion::ReferenceFrame;
use fourfold_profiling::Zone;
use fourfold_protocol::{FramePose, NodeChange, Playback, PoseSnapshot, SceneSettings, Spin};
use fourfold_scene3d::Mesh;

use super::{Pacing, Settings};
use crate::world::World;

/// Steps that have run and have not been published.
struct Unsent {
    steps: Range<u64>,
    interval: Range<Duration>,
    last_due: Duration,
}

/// Each node's art is made afresh, and a mirror keeps it. Neighbours that look alike need only one.
fn share_art(changes: &mut [NodeChange]) {
    let mut arts = changes.iter_mut().filter_map(|change| change.record.as_mut()?.dressing.as_mut()?.art.as_mut());
    let Some(mut last) = arts.next() else { return };
    for art in arts {
        if art == last {
            *art = last.clone();
        }
        last = art;
    }
}

pub(super) struct Publisher {
    camera: Option<NodeId>,
    /// The camera's stable id, by which it is found again in a scene that has been opened.
    camera_id: Option<String>,
    dirty: DirtyFlags,
    free: Vec<PoseSnapshot>,
    buffers: usize,
    buffer_limit: usize,
    publish_idle: bool,
    /// The slots for whose sake steps are published even if they change nothing.
    restless: SlotSet,
    unsent: Option<Unsent>,
    retime: Option<Duration>,
    /// As last published.
    scenery: Option<SceneSettings>,
    controls: Option<(bool, bool, f64)>,
    warned_of_camera: bool,
}

impl Publisher {
    pub(super) fn new(settings: &Settings, world: &World) -> Self {
        let mut dirty = DirtyFlags::default();
        world.nodes().for_each(|node| dirty.records.insert(node.slot()));
        (dirty.poses, dirty.snaps) = (dirty.records.clone(), dirty.records.clone());
        let lockstep = settings.pacing == Pacing::Lockstep;
        Self {
            camera: None,
            camera_id: None,
            dirty,
            free: Vec::new(),
            buffers: 0,
            buffer_limit: settings.buffer_limit(),
            publish_idle: settings.publish_idle || lockstep,
            restless: SlotSet::default(),
            unsent: None,
            retime: None,
            scenery: None,
            controls: None,
            warned_of_camera: false,
        }
    }

    pub(super) fn set_camera(&mut self, camera: Option<NodeId>, world: &World) {
        (self.camera, self.camera_id) = (camera, None);
        self.find_camera(world);
    }

    pub(super) fn find_camera(&mut self, world: &World) {
        match self.camera_id.as_deref().and_then(|id| world.find_by_id(id)) {
            Some(camera) => self.camera = Some(camera),
            None => {
                let id = self.camera.and_then(|camera| world.stable_id(camera).ok()?);
                self.camera_id = id.map(String::from).or(self.camera_id.take());
            }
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

    pub(super) fn take_note(&mut self, nodes: &Nodes, step: u64) {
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
        ours.snaps.union(&new.snaps);
    }

    pub(super) fn has_changes(&self, world: &World) -> bool {
        let dirty = &self.dirty;
        let idle_step = (self.publish_idle || !self.restless.is_empty()) && self.unsent.is_some();
        idle_step
            || !dirty.records.is_empty()
            || !dirty.poses.is_empty()
            || self.scenery != Some(world.scenery(self.camera))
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
        let with_scene = (self.unsent.is_some() || edits_too || self.scenery.is_none()) && self.has_changes(world);
        if !with_scene {
            self.unsent = None;
        }
        if !(with_scene || clock_changed) || !self.has_buffer() {
            return None;
        }
        let _zone = Zone::new("publish");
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
        Some(snapshot)
    }

    fn fill(&mut self, world: &mut World, snapshot: &mut PoseSnapshot) {
        let (nodes, dirty) = (&world.graph.nodes, &self.dirty);
        snapshot.nodes.reserve(dirty.records.len());
        dirty
            .records
            .for_each(|slot| snapshot.nodes.push(NodeChange { slot, record: world.record(slot, &mut snapshot.husks) }));
        for NodeChange { slot, record } in &snapshot.nodes {
            self.restless.set(*slot, record.as_ref().is_some_and(|record| record.is_restless()));
        }
        share_art(&mut snapshot.nodes);
        // Between steps the mirror may be part way through a blend, and needs the poses that a column would replace.
        snapshot.is_column = !snapshot.steps.is_empty() && dirty.poses.len() * 4 > nodes.locals().len() * 3;
        if snapshot.is_column {
            snapshot.poses.extend_from_slice(nodes.locals());
        } else {
            snapshot.poses.reserve(dirty.poses.len());
            for mut cluster in dirty.poses.clusters() {
                while let Some(run) = cluster.pop_run() {
                    snapshot.poses.extend_from_slice(&nodes.locals()[run]);
                }
            }
        }
        snapshot.moved.union(&dirty.poses);
        snapshot.snaps.union(&dirty.snaps);
        let frames = world.graph.stores.each::<ReferenceFrame>().filter(|(node, _)| dirty.poses.contains(node.slot()));
        snapshot
            .frames
            .extend(frames.map(|(node, it)| (node.slot(), FramePose { origin: it.origin, rotation: it.rotation })));
        let steps = (snapshot.steps.end - snapshot.steps.start) as f32;
        snapshot.spins.extend(nodes.unpublished.spins.iter().map(|spin| Spin { turn: spin.turn * steps, ..*spin }));
        self.dirty.clear();

        let scenery = Some(world.scenery(self.camera));
        if self.scenery != scenery {
            (self.scenery, snapshot.scenery) = (scenery.clone(), scenery);
        }
        if !snapshot.nodes.is_empty() {
            self.warn_of_scenery(world);
        }
    }

    fn warn_of_scenery(&mut self, world: &mut World) {
        if !self.warned_of_camera && world.camera().is_none() && world.iter::<Mesh>().next().is_some() {
            self.warned_of_camera = true;
            world.graph.warn(WarningCode::Ignored, None, "the scene has no camera, so only its background is drawn");
        }
    }
}
