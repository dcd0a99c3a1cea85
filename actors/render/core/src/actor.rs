//! The render actor. It has no thread, channel or clock: its driver gives it snapshots and the time, and takes its
//! pictures, its spent buffers and its deadlines.

mod cameras;
mod frame_builder;
mod graphs;
mod schedule;
mod timeline;
mod view;

use std::sync::Arc;
use std::time::Duration;

use fourfold_core::{Extent, ViewId, WakeFn, Workers};
use fourfold_protocol::PoseSnapshot;

use crate::scene::Scene;
use crate::{FeatureInfo, Mirror};
use frame_builder::FrameBuilder;
pub use frame_builder::FrameViews;
use schedule::ViewSchedule;
use timeline::Timeline;

/// How frames follow snapshots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cadence {
    /// Steps run on another thread, and the playhead trails the clock to hide their lateness.
    Trailing,
    /// Steps run on this thread, so each is there when it is due, and the playhead is the clock.
    Current,
    /// A frame shows the latest step, whole.
    Latest,
    /// Each step gets one frame, as soon as it can.
    EveryStep,
}

/// What the actor is told of a view when it is added.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub frame_interval: Duration,
    /// Whether to draw even when nothing has changed.
    pub continuous: bool,
    pub extent: Extent,
}

/// The render actor. Its views share one scene and take turns, and most calls are for the one that is [selected](Self::select). A
/// frame is [`advance`](Self::advance), [`frame_views`](Self::frame_views) and [`drawn`](Self::drawn), or `advance` and
/// [`skipped`](Self::skipped) when there is nowhere to draw.
pub struct RenderActor {
    cadence: Cadence,
    scene: Scene,
    timeline: Timeline,
    built_in_features: Vec<&'static FeatureInfo>,
    /// These two have one for each view.
    views: Vec<ViewSchedule>,
    frame_builders: Vec<FrameBuilder>,
    selected: usize,
}

impl RenderActor {
    /// With no views.
    pub fn new(cadence: Cadence) -> Self {
        let (scene, built_in_features, views, frame_builders, selected) = Default::default();
        Self { cadence, scene, timeline: Timeline::new(cadence), built_in_features, views, frame_builders, selected }
    }

    /// Adds a built-in feature, before the first snapshot. The application's come with their columns.
    pub fn add_feature(&mut self, feature: &'static FeatureInfo) {
        self.built_in_features.push(feature);
        self.scene.features.add(feature);
    }

    /// Gives it what draws groups of 2D content. Without one, each node of a group is drawn by itself.
    pub fn set_group_painter(&mut self, painter: Box<dyn crate::GroupPainter>) {
        self.scene.group_painter = Some(painter);
    }

    /// Gives it threads for its passes over many nodes.
    pub fn set_workers(&mut self, workers: Workers) {
        self.scene.mirror.workers = workers;
    }

    /// Has `alarm` rung, from any thread, when live geometry needs a frame.
    pub fn set_alarm(&mut self, alarm: Arc<WakeFn>) {
        self.scene.mirror.live.alarm = Some(alarm);
    }

    /// Adds a view, and selects it.
    pub fn add_view(&mut self, id: ViewId, settings: Settings) {
        self.selected = self.views.len();
        self.views.push(ViewSchedule::new(id, settings));
        self.frame_builders.push(FrameBuilder::default());
        self.attach_views();
    }

    /// Removes the selected view. Another must be selected before any call that needs one.
    pub fn remove_view(&mut self) {
        self.views.remove(self.selected);
        self.frame_builders.remove(self.selected);
        self.scene.mirror.end_previews();
        self.choose_placing();
        // A frame frees what only that view used.
        self.redraw_all();
        self.apply_edits();
    }

    /// # Panics
    ///
    /// There is no such view.
    pub fn select(&mut self, id: ViewId) {
        self.selected = self.views.iter().position(|view| view.id == id).expect("the view has been added");
    }

    /// Forgets the scene, since its stream of snapshots has ended. The next snapshot is the first of another.
    pub fn end_stream(&mut self) {
        let Scene { mirror: old, group_painter, .. } = std::mem::take(&mut self.scene);
        self.scene.group_painter = group_painter;
        (self.scene.mirror.workers, self.scene.mirror.live.alarm) = (old.workers, old.live.alarm);
        self.built_in_features.iter().for_each(|feature| self.scene.features.add(feature));
        self.timeline = Timeline::new(self.cadence);
        self.choose_placing();
        self.attach_views();
    }

    pub fn receive(&mut self, snapshot: PoseSnapshot) {
        self.timeline.push(snapshot);
        self.apply_edits();
    }

    /// Applies the snapshots that have no time to wait for. With no view to show them, none has.
    fn apply_edits(&mut self) {
        let is_owed = self.views.iter().any(|view| view.owes_step);
        let mut has_changed = !is_owed && self.timeline.apply_edits(&mut self.scene.mirror);
        while self.timeline.queued() > 0 && !self.views.iter().any(|view| self.scene.mirror.has_view(view.id)) {
            self.timeline.apply_next(&mut self.scene.mirror);
            has_changed = true;
        }
        self.views.iter_mut().for_each(|view| view.outdated |= has_changed);
        self.attach_views();
    }

    /// Follows each call that may have applied a snapshot.
    fn attach_views(&mut self) {
        let has_halted = std::mem::take(&mut self.timeline.has_halted);
        for (view, frame_builder) in self.views.iter_mut().zip(&mut self.frame_builders) {
            let was_attached = std::mem::replace(&mut view.is_attached, self.scene.mirror.has_view(view.id));
            if view.is_attached && !was_attached {
                frame_builder.resend_all(&self.scene);
                view.outdated = true;
            }
            view.owes_step &= view.is_attached;
            view.has_halted |= has_halted;
        }
    }

    fn choose_placing(&mut self) {
        self.scene.mirror.set_gpu_placing(self.views.iter().all(|view| view.can_place));
    }

    /// A buffer to give back to the simulation.
    pub fn take_spent(&mut self) -> Option<PoseSnapshot> {
        self.timeline.spent.pop()
    }

    /// The step that is shown.
    pub fn step(&self) -> u64 {
        self.timeline.steps.end
    }

    /// How many snapshots wait for the playhead.
    pub fn queued(&self) -> usize {
        self.timeline.queued()
    }

    /// Asks for a frame of every view.
    pub fn redraw_all(&mut self) {
        self.views.iter_mut().for_each(|view| view.outdated = true);
    }

    /// Takes in the latest live geometry, for a picture that is made without playing on.
    pub fn refresh_live(&mut self) {
        self.scene.mirror.refresh_live();
    }

    pub fn mirror(&self) -> &Mirror {
        &self.scene.mirror
    }

    /// Whether each step must be shown.
    pub fn is_in_lockstep(&self) -> bool {
        self.cadence == Cadence::EveryStep
    }
}
