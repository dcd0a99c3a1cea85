//! The render actor. It has no thread, channel or clock: its driver gives it snapshots and the time, and takes its
//! pictures, its spent buffers and its deadlines.

mod cameras;
mod frame_builder;
mod graphs;
mod timeline;

use std::sync::Arc;
use std::time::Duration;

use fourfold_core::{Extent, NodeId, Result, Size, ViewId, WakeFn, Warning, Workers};
use fourfold_protocol::{Overlay, PoseSnapshot, ShownFrame};

use crate::camera_views::SharedGraph;
use crate::frame::render_time;
use crate::{Counts, FeatureInfo, Frame, Mirror, RenderGraph};
use frame_builder::FrameBuilder;
pub use frame_builder::FrameViews;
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

/// What the actor is told once, at the start.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub cadence: Cadence,
    pub frame_interval: Duration,
    /// Whether to draw even when nothing has changed.
    pub continuous: bool,
    pub extent: Extent,
}

/// The render actor, for one view. A frame is [`advance`](Self::advance), [`frame_views`](Self::frame_views) and
/// [`drawn`](Self::drawn), or `advance` and [`skipped`](Self::skipped) when there is nowhere to draw.
pub struct RenderActor {
    id: ViewId,
    settings: Settings,
    mirror: Mirror,
    timeline: Timeline,
    frame_builder: FrameBuilder,
    /// The arrival of the oldest input that no frame has shown.
    unshown_input: Option<Duration>,
    /// Whether the picture would differ from the last that was drawn.
    outdated: bool,
    /// When the frame in hand got its target.
    now: Duration,
    next_frame: Duration,
    /// When to try again for a target that was not to be had.
    retry_at: Duration,
    last_frame: Option<Duration>,
    frames: u64,
}

impl RenderActor {
    pub fn new(id: ViewId, settings: Settings) -> Self {
        Self {
            id,
            settings,
            mirror: Mirror::default(),
            timeline: Timeline::new(settings.cadence),
            frame_builder: FrameBuilder::default(),
            unshown_input: None,
            outdated: false,
            now: Duration::ZERO,
            next_frame: Duration::ZERO,
            retry_at: Duration::ZERO,
            last_frame: None,
            frames: 0,
        }
    }

    pub fn id(&self) -> ViewId {
        self.id
    }

    /// Adds a built-in feature, before the first snapshot. The application's come with their columns.
    pub fn add_feature(&mut self, feature: &'static FeatureInfo) {
        self.frame_builder.features.add(feature);
    }

    pub fn receive(&mut self, snapshot: PoseSnapshot) {
        self.timeline.push(snapshot);
        self.outdated |= self.timeline.apply_edits(&mut self.mirror);
    }

    /// A buffer to give back to the simulation.
    pub fn take_spent(&mut self) -> Option<PoseSnapshot> {
        self.timeline.spent.pop()
    }

    /// How many snapshots wait for the playhead.
    pub fn queued(&self) -> usize {
        self.timeline.queued()
    }

    /// How many frames must be drawn before it may skip ahead.
    pub fn frames_owed(&self) -> usize {
        if self.settings.cadence == Cadence::EveryStep { self.timeline.queued_steps() } else { 0 }
    }

    pub fn overlay(&mut self, overlay: Overlay) {
        self.frame_builder.cameras.steering = overlay.steering;
        self.frame_builder.interface.set_feedback(overlay.feedback);
        self.unshown_input = self.unshown_input.or(Some(overlay.stamp));
        self.outdated = true;
    }

    pub fn resize(&mut self, size: Size) {
        self.outdated |= std::mem::replace(&mut self.settings.extent.size, size) != size;
    }

    pub fn set_scale_factor(&mut self, scale_factor: f32) {
        self.settings.extent.scale_factor = scale_factor;
        self.outdated = true;
    }

    /// The graph must have been checked.
    pub fn set_graph(&mut self, camera: NodeId, graph: Option<RenderGraph>) {
        self.frame_builder.graphs.set(camera, graph.map(|graph| SharedGraph(Arc::new(graph))));
        self.frame_builder.graphs.follow_cameras(self.mirror.scene_settings());
        self.outdated = true;
    }

    pub fn set_frame_interval(&mut self, interval: Duration) {
        self.settings.frame_interval = interval;
    }

    /// Asks for a frame although nothing has changed, as when a window has been uncovered.
    pub fn redraw(&mut self) {
        self.outdated = true;
    }

    /// Asks for a frame whose picture has everything as stale, for a new back end.
    pub fn resend_all(&mut self) {
        self.frame_builder.resend_all();
        self.redraw();
    }

    pub fn size(&self) -> Size {
        self.settings.extent.size
    }

    pub fn mirror(&self) -> &Mirror {
        &self.mirror
    }

    /// What the last frame, or the last call of [`aim`](Self::aim), showed.
    pub fn seen(&self) -> ShownFrame {
        self.frame_builder.seen(&self.mirror)
    }

    /// Works out what a frame would show now, without making one.
    pub fn aim(&mut self) {
        self.frame_builder.aim(&mut self.mirror, self.now, self.settings.extent);
    }

    /// Of the pictures that were taken from the last frame.
    pub fn counts(&self) -> Counts {
        self.frame_builder.counts
    }

    pub fn take_warnings(&mut self) -> impl Iterator<Item = Warning> {
        self.frame_builder.take_warnings()
    }

    /// When the next frame is due, or `None` if the picture would not change.
    pub fn next_frame(&self) -> Option<Duration> {
        let asked = self.outdated
            || self.frame_builder.cameras.is_flying()
            || (self.settings.continuous && self.timeline.has_begun());
        let later = self.frame_builder.interface.due(self.now).map(|due| due.max(self.next_frame));
        if self.settings.cadence == Cadence::EveryStep {
            let between_steps = asked.then_some(self.next_frame).or(later).filter(|_| self.timeline.playback.halted);
            return if self.queued() > 0 { Some(self.retry_at) } else { between_steps };
        }
        (asked || self.queued() > 0 || !self.mirror.is_at_rest()).then_some(self.next_frame).or(later)
    }

    /// Plays on to the moment that a frame shows, which was begun at `began` and got its target at `now`.
    pub fn advance(&mut self, began: Duration, now: Duration) {
        // A simulation on this thread has had no turn during the wait, so it has nothing for a later moment.
        let moment = if self.settings.cadence == Cadence::Current { began } else { now };
        self.timeline.advance(moment, &mut self.mirror);
        self.mirror.refresh_live();
        self.now = now;
        let Settings { frame_interval, .. } = self.settings;
        // Frames keep their phase through ordinary lateness, and do not hurry to make up for a long wait.
        let on_time = now < self.next_frame + frame_interval;
        self.next_frame = if on_time { self.next_frame.min(now) } else { now } + frame_interval;
    }

    /// Takes the place of a frame whose target may be there next time. If `patient`, a step that is owed a frame
    /// waits for it.
    pub fn postpone(&mut self, now: Duration, patient: bool) {
        let held = patient && self.frames_owed() > 0;
        self.retry_at = if held { now + self.settings.frame_interval } else { now };
        if !held {
            self.advance(now, now);
            self.skipped();
        }
        self.redraw();
    }

    /// Puts a frame off for a moment, and does not play on.
    pub fn retry_at(&mut self, moment: Duration) {
        (self.retry_at, self.next_frame) = (moment, moment);
        self.redraw();
    }

    /// Whether each step must be shown.
    pub fn is_in_lockstep(&self) -> bool {
        self.settings.cadence == Cadence::EveryStep
    }

    /// Plays on to the end of the newest step, unless steps are owed frames.
    pub fn drain(&mut self) {
        if self.frames_owed() > 0 {
            return;
        }
        self.outdated |= self.queued() > 0 || !self.mirror.is_at_rest();
        self.timeline.drain(&mut self.mirror);
        self.mirror.refresh_live();
    }

    /// Gives it threads for its passes over many nodes.
    pub fn set_workers(&mut self, workers: Workers) {
        self.mirror.workers = workers;
    }

    /// Has `alarm` rung, from any thread, when live geometry needs a frame.
    pub fn set_alarm(&mut self, alarm: Arc<WakeFn>) {
        self.mirror.set_alarm(alarm);
    }

    /// Takes in the latest live geometry, for a picture that is made without playing on.
    pub fn refresh_live(&mut self) {
        self.mirror.refresh_live();
    }

    /// Does the share of [`frame_views`](Self::frame_views) that does not depend on the camera, so that steering which arrives
    /// meanwhile can still be shown.
    pub fn interpolate(&mut self) {
        self.frame_builder.interface.update(&mut self.mirror, self.settings.extent);
        self.frame_builder.follow(&mut self.mirror);
    }

    /// The pictures for where it has played to.
    pub fn frame_views(&mut self) -> Result<FrameViews<'_>> {
        self.aim();
        self.frame_builder.plan(&self.mirror)?;
        let time = render_time(&self.timeline.steps, self.timeline.alpha, self.timeline.playback.fixed_delta);
        Ok(FrameViews { frame_builder: &mut self.frame_builder, mirror: &mut self.mirror, time })
    }

    /// Ends a frame that began at `began` and was submitted at `now`.
    pub fn drawn(&mut self, began: Duration, now: Duration, look: impl FnOnce(&Frame<'_>)) {
        self.frames += 1;
        let unscaled_delta = self.last_frame.replace(now).map_or(Duration::ZERO, |last| now.saturating_sub(last));
        // No frames are drawn during a pause, and its length must not show as one frame's worth of scaled time.
        let halted = std::mem::replace(&mut self.timeline.has_halted, self.timeline.playback.halted);
        let flowed = if halted { unscaled_delta.min(self.settings.frame_interval) } else { unscaled_delta };
        look(&Frame {
            view: self.id,
            mirror: &self.mirror,
            number: self.frames,
            size: self.size(),
            real_time: now,
            unscaled_delta,
            flowed,
            input_latency: self.unshown_input.map(|stamp| now.saturating_sub(stamp)),
            steps: self.timeline.steps.clone(),
            alpha: self.timeline.alpha,
            playback: self.timeline.playback,
            camera: self.frame_builder.view().map(|view| view.pose),
        });
        if self.settings.cadence == Cadence::Latest {
            // Unpaced steps are the point, so drawing gets a fifth of the time. One very slow frame, such as the
            // first, must not stop the picture for long.
            self.next_frame = self.next_frame.max(now + (now.saturating_sub(began) * 4).min(Duration::from_secs(1)));
        }
        self.skipped();
    }

    /// Ends a frame that had nowhere to be drawn.
    pub fn skipped(&mut self) {
        self.unshown_input = None;
        self.outdated = self.timeline.apply_edits(&mut self.mirror);
        if self.next_frame().is_none() {
            self.timeline.playhead.reanchor();
        }
    }
}
