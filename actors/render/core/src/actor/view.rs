//! The render actor's calls for its selected view.

use std::sync::Arc;
use std::time::Duration;

use fourfold_core::{NodeId, Result, Size, Warning};
use fourfold_protocol::{Overlay, ShownFrame};

use super::frame_builder::{FrameBuilder, Turn};
use super::schedule::ViewSchedule;
use super::{Cadence, FrameViews, RenderActor};
use crate::camera_views::SharedGraph;
use crate::frame::render_time;
use crate::{Backend, Counts, Frame, RenderGraph};

impl RenderActor {
    fn view(&self) -> &ViewSchedule {
        &self.views[self.selected]
    }

    fn view_mut(&mut self) -> &mut ViewSchedule {
        &mut self.views[self.selected]
    }

    fn frame_builder(&mut self) -> &mut FrameBuilder {
        &mut self.frame_builders[self.selected]
    }

    fn turn(&mut self) -> Turn<'_> {
        self.scene.mirror.select(self.views[self.selected].id);
        let (before, rest) = self.frame_builders.split_at_mut(self.selected);
        let (own, after) = rest.split_at_mut(1);
        Turn { own: &mut own[0], others: [before, after], scene: &mut self.scene }
    }

    /// Whether the view has had its first snapshot. Until then it makes no frame and no picture.
    pub fn is_attached(&self) -> bool {
        self.view().is_attached
    }

    /// Whether it cannot play on, because another view has yet to show the step that it has shown.
    pub fn is_waiting(&self) -> bool {
        !self.view().owes_step && self.views.iter().any(|view| view.owes_step)
    }

    /// How many frames must be drawn before it may skip ahead.
    pub fn frames_owed(&self) -> usize {
        if self.is_in_lockstep() { self.timeline.queued_steps() + usize::from(self.view().owes_step) } else { 0 }
    }

    pub fn overlay(&mut self, overlay: Overlay) {
        self.frame_builder().cameras.steering = overlay.steering;
        self.frame_builder().interface.set_feedback(overlay.feedback);
        self.view_mut().unshown_input.get_or_insert(overlay.stamp);
        self.redraw();
    }

    pub fn resize(&mut self, size: Size) {
        let view = self.view_mut();
        view.outdated |= std::mem::replace(&mut view.settings.extent.size, size) != size;
    }

    pub fn set_scale_factor(&mut self, scale_factor: f32) {
        self.view_mut().settings.extent.scale_factor = scale_factor;
        self.redraw();
    }

    /// The graph must have been checked.
    pub fn set_graph(&mut self, camera: NodeId, graph: Option<RenderGraph>) {
        let Turn { own, scene, .. } = self.turn();
        own.graphs.set(camera, graph.map(|graph| SharedGraph(Arc::new(graph))));
        own.graphs.follow_cameras(scene.mirror.scene_settings());
        self.redraw();
    }

    pub fn set_frame_interval(&mut self, interval: Duration) {
        self.view_mut().settings.frame_interval = interval;
    }

    /// Asks for a frame although nothing has changed, as when a window has been uncovered.
    pub fn redraw(&mut self) {
        self.view_mut().outdated = true;
    }

    /// Says which back end draws the view from now on. Its next picture has everything as stale.
    pub fn set_backend(&mut self, backend: &dyn Backend) {
        self.view_mut().can_place = backend.places_nodes();
        self.frame_builder().gpu_scene = backend.scene_id();
        self.choose_placing();
        self.resend_all();
    }

    /// For when what a picture had as stale may never have reached the GPU. Views that share its buffers count on that too.
    pub fn resend_all(&mut self) {
        let gpu_scene = self.frame_builder().gpu_scene;
        for (index, (view, frame_builder)) in self.views.iter_mut().zip(&mut self.frame_builders).enumerate() {
            if index == self.selected || (gpu_scene.is_some() && frame_builder.gpu_scene == gpu_scene) {
                frame_builder.resend_all(&self.scene);
                view.outdated |= index == self.selected;
            }
        }
    }

    pub fn size(&self) -> Size {
        self.view().settings.extent.size
    }

    /// What the last frame, or the last call of [`aim`](Self::aim), showed.
    pub fn seen(&self) -> ShownFrame {
        self.frame_builders[self.selected].seen(&self.scene.mirror)
    }

    /// Works out what a frame would show now, without making one.
    pub fn aim(&mut self) {
        let &ViewSchedule { now, settings, .. } = self.view();
        self.turn().aim(now, settings.extent);
    }

    /// Of the pictures that were taken from the last frame.
    pub fn counts(&self) -> Counts {
        self.frame_builders[self.selected].counts
    }

    pub fn take_warnings(&mut self) -> impl Iterator<Item = Warning> {
        self.frame_builders[self.selected].take_warnings().chain(self.scene.features.warnings.drain(..))
    }

    /// When the next frame is due, or `None` if the picture would not change.
    pub fn next_frame(&self) -> Option<Duration> {
        let (view, frame_builder) = (self.view(), &self.frame_builders[self.selected]);
        if !view.is_attached || self.is_waiting() {
            return None;
        }
        let asked = view.outdated
            || frame_builder.cameras.is_flying()
            || (view.settings.continuous && self.timeline.has_begun());
        let later = frame_builder.interface.due(view.now).map(|due| due.max(view.next_frame));
        if self.is_in_lockstep() {
            let between_steps = asked.then_some(view.next_frame).or(later).filter(|_| self.timeline.playback.halted);
            return if view.owes_step || self.queued() > 0 { Some(view.retry_at) } else { between_steps };
        }
        (asked || self.is_moving()).then_some(view.next_frame).or(later)
    }

    /// Plays on to the moment that a frame shows, which was begun at `began` and got its target at `now`.
    pub fn advance(&mut self, began: Duration, now: Duration) {
        if !self.is_waiting() && !std::mem::take(&mut self.view_mut().owes_step) {
            // A simulation on this thread has had no turn during the wait, so it has nothing for a later moment.
            let moment = if self.cadence == Cadence::Current { began } else { now };
            let (owed, is_moving) = (self.frames_owed(), self.is_moving());
            self.timeline.advance(moment, &mut self.scene.mirror);
            let has_stepped = self.frames_owed() < owed;
            self.attach_views();
            for (_, other) in self.views.iter_mut().enumerate().filter(|(index, _)| *index != self.selected) {
                other.outdated |= is_moving;
                other.owes_step = has_stepped && other.is_attached;
            }
        }
        self.refresh_live();
        self.view_mut().begin_frame(now);
    }

    fn is_moving(&self) -> bool {
        self.queued() > 0 || !self.scene.mirror.is_at_rest()
    }

    /// Takes the place of a frame whose target may be there next time. If `patient`, a step that is owed a frame
    /// waits for it.
    pub fn postpone(&mut self, now: Duration, patient: bool) {
        let held = patient && self.frames_owed() > 0;
        self.view_mut().retry_at = if held { now + self.view().settings.frame_interval } else { now };
        if !held {
            self.advance(now, now);
            self.skipped();
        }
        self.redraw();
    }

    /// Puts a frame off for a moment, and does not play on.
    pub fn retry_at(&mut self, moment: Duration) {
        let view = self.view_mut();
        (view.retry_at, view.next_frame, view.outdated) = (moment, moment, true);
    }

    /// Plays on to the end of the newest step, unless steps are owed frames.
    pub fn drain(&mut self) {
        if self.frames_owed() > 0 {
            return;
        }
        if self.is_moving() {
            self.redraw_all();
        }
        self.timeline.drain(&mut self.scene.mirror);
        self.attach_views();
        self.refresh_live();
    }

    /// From now on, shows the newest step only a share of the way through. It is for runs that are not paced.
    pub fn hold_at(&mut self, alpha: f32) {
        self.timeline.hold_at(alpha, &mut self.scene.mirror);
        self.attach_views();
    }

    /// Does the share of [`frame_views`](Self::frame_views) that does not depend on the camera, so that steering which arrives
    /// meanwhile can still be shown.
    pub fn interpolate(&mut self) {
        debug_assert!(self.is_attached(), "a view that the mirror lacks would take the changes of another");
        let extent = self.view().settings.extent;
        self.turn().interpolate(extent);
    }

    /// The pictures for where it has played to.
    pub fn frame_views(&mut self) -> Result<FrameViews<'_>> {
        self.aim();
        let time = render_time(&self.timeline.steps, self.timeline.alpha, self.timeline.playback.fixed_delta);
        let turn = self.turn();
        turn.own.plan(turn.scene)?;
        Ok(FrameViews { turn, time })
    }

    /// Ends a frame that began at `began` and was submitted at `now`.
    pub fn drawn(&mut self, began: Duration, now: Duration, look: impl FnOnce(&Frame<'_>)) {
        let view = &mut self.views[self.selected];
        view.frames += 1;
        let unscaled_delta = view.last_frame.replace(now).map_or(Duration::ZERO, |last| now.saturating_sub(last));
        // No frames are drawn during a pause, and its length must not show as one frame's worth of scaled time.
        let halted = std::mem::replace(&mut view.has_halted, self.timeline.playback.halted);
        let flowed = if halted { unscaled_delta.min(view.settings.frame_interval) } else { unscaled_delta };
        look(&Frame {
            view: view.id,
            mirror: &self.scene.mirror,
            number: view.frames,
            size: view.settings.extent.size,
            real_time: now,
            unscaled_delta,
            flowed,
            input_latency: view.unshown_input.map(|stamp| now.saturating_sub(stamp)),
            steps: self.timeline.steps.clone(),
            alpha: self.timeline.alpha,
            playback: self.timeline.playback,
            camera: self.frame_builders[self.selected].view().map(|view| view.pose),
        });
        if self.cadence == Cadence::Latest {
            // Unpaced steps are the point, so drawing gets a fifth of the time. One very slow frame, such as the
            // first, must not stop the picture for long.
            view.next_frame = view.next_frame.max(now + (now.saturating_sub(began) * 4).min(Duration::from_secs(1)));
        }
        self.skipped();
    }

    /// Ends a frame that had nowhere to be drawn.
    pub fn skipped(&mut self) {
        let view = self.view_mut();
        (view.unshown_input, view.outdated) = (None, false);
        self.apply_edits();
        if self.next_frame().is_none() {
            self.timeline.playhead.reanchor();
        }
    }
}
