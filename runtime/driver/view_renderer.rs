//! One view's share of the render runner: its GPU and its channels.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::Receiver;
use fourfold_profiling::{Plot, Zone, frame_mark, plot};
use fourfold_protocol::{Overlay, ShownFrame, Zoom};
use fourfold_render::{Backend, Counts, Drawn, FrameViews, MissingPipelines, RenderActor, RenderGraph};
use fourfold_ui::WidgetMap;

use super::gpu::{Gpu, Opened};
use super::render::FrameHook;
use super::stream::Renderer;
use super::{Latest, Reply, Shared, Waker};
use crate::{Error, ErrorCode, IdBuffer, NodeId, Result, Screenshot, Size, ViewId};

/// In lockstep, how long steps wait for a target that is lost or refuses frames, before they go on without it.
const FRAME_PATIENCE: Duration = Duration::from_secs(3);
/// A window that refuses a frame is asked again this often, for this long. After that it is taken to be hidden, and is asked once
/// for each frame.
const RETRY: Duration = Duration::from_millis(1);
const RETRY_PERIOD: Duration = Duration::from_millis(50);
/// How long the last picture stays while pipelines are built, before frames go on without what needs them.
const HOLD_PERIOD: Duration = Duration::from_millis(250);

/// What to do once the picture has caught up with the simulation.
pub(crate) enum Settle {
    /// Tells the input actor what clicks are now aimed at.
    Aim(Reply<ShownFrame>),
    Draw(Reply<()>),
    Capture(Reply<Screenshot>),
    CaptureIds(Reply<IdBuffer>),
}

/// What the host has said of its view since the renderer last looked.
#[derive(Default)]
pub(crate) struct ViewChange {
    pub(crate) size: Option<Size>,
    pub(crate) scale_factor: Option<f32>,
    pub(crate) visible: Option<bool>,
    pub(crate) frame_rate: Option<f64>,
    pub(crate) graphs: BTreeMap<NodeId, Option<RenderGraph>>,
    pub(crate) redraw: bool,
    /// How far through its newest step the picture is to stay.
    pub(crate) hold_at: Option<f32>,
    pub(crate) break_device: bool,
    pub(crate) target: Option<Opened>,
    pub(crate) captures: Vec<Reply<Screenshot>>,
    pub(crate) close: Option<Reply<()>>,
}

pub(super) struct ViewRenderer {
    pub(super) id: ViewId,
    /// What the actor is told of it when it joins.
    pub(super) settings: fourfold_render::Settings,
    pub(super) gpu: Gpu,
    pub(super) visible: bool,
    /// As the host gave it. A frame has that of its window, which may be ahead of it or behind.
    pub(super) size: Size,
    pub(super) refused_since: Option<Duration>,
    /// When the first frame was held back for want of pipelines, until one lacks none.
    pub(super) held_since: Option<Duration>,

    pub(super) settles: Receiver<Settle>,
    /// One that waits for the view's first snapshot, or else for frames that are owed to steps, and how many it still waits for. Later
    /// steps do not add to them.
    pub(super) settling: Option<(Settle, Option<usize>)>,
    /// Whether that waits for nothing but other views or a snapshot.
    pub(super) is_blocked: bool,
    /// Those that were asked for before the view's first snapshot.
    pub(super) captures: Vec<Reply<Screenshot>>,
    /// How many such steps the latest frame played, whether or not it was drawn.
    pub(super) played: usize,
    pub(super) changes: Latest<ViewChange>,
    pub(super) overlay: Latest<Overlay>,
    pub(super) to_input: InputLink,
}

/// How a view tells the input actor what is on screen.
pub(super) struct InputLink {
    pub(super) seen: Latest<ShownFrame>,
    pub(super) input_waker: Arc<Waker>,
    /// The widgets, whether the pointer was held, and the request to zoom, when the input actor was last woken.
    pub(super) told: (Arc<WidgetMap>, (bool, Option<Zoom>)),
}

impl InputLink {
    /// A camera that has only moved is not worth waking the input actor for.
    fn send(&mut self, seen: ShownFrame, shared: &Shared) {
        let before = std::mem::replace(&mut self.told, (seen.widgets.clone(), (seen.pointer_held, seen.zoom)));
        seen.id.into_iter().for_each(|view| shared.set_shown(view, Some(seen.clone())));
        self.seen.update(|old| *old = Some(seen));
        if !Arc::ptr_eq(&before.0, &self.told.0) || before.1 != self.told.1 {
            self.input_waker.wake();
        }
    }
}

impl ViewRenderer {
    /// Adds it to the actor's views.
    pub(super) fn join(&self, actor: &mut RenderActor) {
        actor.add_view(self.id, self.settings);
        self.tell_of_backend(actor);
    }

    fn tell_of_backend(&self, actor: &mut RenderActor) {
        self.gpu.backend().into_iter().for_each(|backend| actor.set_backend(backend));
    }

    fn steer(&mut self, renderer: &mut Renderer) {
        self.overlay.take().into_iter().for_each(|overlay| renderer.actor.overlay(overlay));
    }

    /// Tells the input actor what is on screen, and passes on the actor's warnings.
    pub(super) fn report(&mut self, renderer: &mut Renderer, shared: &Shared) {
        self.to_input.send(renderer.actor.seen(), shared);
        renderer.actor.take_warnings().for_each(|warning| shared.warn(&warning));
    }

    /// Returns false if the frame was put off, for want of a target. If `is_whole`, it waits for its pipelines.
    fn frame(
        &mut self,
        renderer: &mut Renderer,
        is_whole: bool,
        shared: &Shared,
        on_frame: &mut FrameHook,
    ) -> Result<bool> {
        let zone = Zone::new("render_frame");
        let wanted = self.visible && self.check_size().is_ok();
        let asked = shared.now();
        let size = self.size;
        let acquired = if wanted { self.gpu.call(shared, |backend| backend.acquire(size))?.flatten() } else { None };
        // Acquiring may have waited for the display, so input and the clock are read after it.
        renderer.collect();
        self.steer(renderer);
        let snapshot_queue = renderer.actor.queued();
        plot(Plot::SnapshotQueue, snapshot_queue as f64);
        let (began, owed) = (shared.now(), renderer.actor.frames_owed());
        self.refused_since = self.refused_since.or(Some(began)).filter(|_| wanted && acquired.is_none());
        if let Some(since) = self.refused_since {
            if self.gpu.is_awaiting_window() && began < since + RETRY_PERIOD {
                renderer.actor.retry_at(began + RETRY);
            } else {
                renderer.actor.postpone(began, self.gpu.is_awaiting_host() || began < since + FRAME_PATIENCE);
            }
            self.played = owed - renderer.actor.frames_owed();
            return Ok(false);
        }
        renderer.actor.resize(acquired.unwrap_or(size));
        renderer.actor.advance(asked, began);
        let zone = zone.step(renderer.actor.step());
        self.played = owed - renderer.actor.frames_owed();
        renderer.return_buffers();
        // The snapshot that it has just applied may be the one that removes this view.
        if !(wanted && renderer.actor.is_attached()) {
            renderer.actor.skipped();
            return Ok(true);
        }

        renderer.actor.interpolate();
        self.steer(renderer);
        let missing = match self.held_since {
            _ if is_whole || renderer.actor.is_in_lockstep() => MissingPipelines::Wait,
            Some(since) if began >= since + HOLD_PERIOD => MissingPipelines::Skip,
            _ => MissingPipelines::Hold,
        };
        let mut frame_views = renderer.actor.frame_views()?;
        // A click can follow the present at once, so what it aims at must be known by then.
        self.to_input.send(frame_views.seen(), shared);
        let draw = |backend: &mut dyn Backend| {
            let outcome = backend.draw(&mut frame_views, missing)?;
            shared.update_stats(|stats| backend.pass_times().clone_into(&mut stats.gpu_passes));
            Ok((outcome, backend.usage()))
        };
        let Some((outcome, usage)) = self.gpu.call(shared, draw)? else {
            renderer.actor.resend_all();
            renderer.actor.skipped();
            return Ok(true);
        };
        self.held_since = self.held_since.or(Some(began)).filter(|_| outcome != Drawn::Whole);
        if outcome == Drawn::Held {
            renderer.actor.skipped();
            renderer.actor.redraw();
            return Ok(true);
        }
        let (submitted, Counts { draw_calls, instances, triangles }) = (shared.now(), renderer.actor.counts());
        renderer.actor.take_warnings().for_each(|warning| shared.warn(&warning));
        shared.set_usage(self.id, usage);
        shared.update_stats(|stats| {
            (stats.frames, stats.snapshot_queue) = (stats.frames + 1, snapshot_queue);
            (stats.cpu_frame_time, stats.gpu_frame_time) = (submitted - began, usage.gpu_time);
            (stats.draw_calls, stats.instances, stats.triangles) = (draw_calls, instances, triangles);
        });
        let bytes = usage.texture_bytes + usage.buffer_bytes + usage.scene_texture_bytes + usage.scene_buffer_bytes;
        plot(Plot::GpuMemory, bytes as f64 / 1e6);
        renderer.actor.drawn(asked, submitted, |frame| {
            if let Some(latency) = frame.input_latency() {
                plot(Plot::InputLatency, latency.as_secs_f64() * 1e3);
                shared.update_stats(|stats| stats.input_latency = Some(latency));
            }
            on_frame(frame);
        });
        drop(zone);
        frame_mark();
        Ok(true)
    }

    fn settle(
        &mut self,
        renderer: &mut Renderer,
        settle: Settle,
        owed: Option<usize>,
        shared: &Shared,
        on_frame: &mut FrameHook,
    ) -> Result<()> {
        if !renderer.actor.is_attached() {
            renderer.actor.drain();
        }
        if !renderer.actor.is_attached() {
            (self.settling, self.is_blocked) = (Some((settle, None)), true);
            return Ok(());
        }
        for left in (1..=owed.unwrap_or(renderer.actor.frames_owed())).rev() {
            if renderer.actor.is_waiting() {
                (self.settling, self.is_blocked) = (Some((settle, Some(left))), true);
                return Ok(());
            }
            if !self.frame(renderer, true, shared, on_frame)? && !self.gpu.is_lost() {
                self.settling = Some((settle, Some(left.saturating_sub(self.played))));
                return Ok(());
            }
        }
        renderer.actor.resize(self.size);
        renderer.actor.drain();
        if !renderer.actor.is_attached() {
            (self.settling, self.is_blocked) = (Some((settle, None)), true);
            return Ok(());
        }
        renderer.actor.aim();
        self.report(renderer, shared);
        match settle {
            Settle::Aim(reply) => reply.send(Ok(renderer.actor.seen())),
            Settle::Draw(reply) => {
                if renderer.actor.next_frame().is_some() {
                    self.frame(renderer, true, shared, on_frame)?;
                }
                reply.send(Ok(()));
            }
            Settle::Capture(reply) => reply.send(self.screenshot(renderer, shared)),
            Settle::CaptureIds(reply) => reply.send(self.capture(renderer, shared, |backend, frame_views| {
                let nodes =
                    backend.capture_slots(frame_views)?.into_iter().map(|slot| frame_views.node(slot.checked_sub(1)?));
                Ok(IdBuffer { size: frame_views.size(), nodes: nodes.collect() })
            })),
        }
        Ok(())
    }

    fn screenshot(&mut self, renderer: &mut Renderer, shared: &Shared) -> Result<Screenshot> {
        self.capture(renderer, shared, |backend, frame_views| {
            Ok(Screenshot { size: frame_views.size(), rgba: backend.capture(frame_views)? })
        })
    }

    fn capture<T>(
        &mut self,
        renderer: &mut Renderer,
        shared: &Shared,
        take: impl FnOnce(&mut dyn Backend, &mut FrameViews<'_>) -> Result<T>,
    ) -> Result<T> {
        self.check_size()?;
        let taken = self.gpu.call(shared, |backend| take(backend, &mut renderer.actor.frame_views()?));
        if !matches!(taken, Ok(Some(_))) {
            // Its uploads were never submitted. If the fault is the scene's, the next frame ends the run.
            renderer.actor.resend_all();
        }
        taken?.ok_or_else(|| Error::new(ErrorCode::DeviceLost, "there is no picture until the GPU is restored"))
    }

    fn resize(&mut self, renderer: &mut Renderer, size: Size, shared: &Shared) {
        let fitted = self.gpu.check_size(self.size).is_ok();
        self.size = size;
        renderer.actor.resize(size);
        renderer.actor.redraw();
        if fitted && let Err(refusal) = self.gpu.check_size(size) {
            shared.ignore(format!("{refusal}, so nothing is drawn"));
        }
    }

    fn check_size(&self) -> Result<()> {
        let size = self.size;
        if size.is_empty() {
            return Err(Error::new(ErrorCode::InvalidValue, format!("a picture of {size} has no pixels to capture")));
        }
        self.gpu.check_size(size)
    }

    /// Does what is due. If the host has removed the view, returns where to say that it has been dropped.
    pub(super) fn turn(
        &mut self,
        renderer: &mut Renderer,
        shared: &Shared,
        on_frame: &mut FrameHook,
    ) -> Result<Option<Reply<()>>> {
        renderer.actor.select(self.id);
        self.is_blocked = false;
        // Taken first, so that whatever was sent before it is seen below.
        let (settle, owed) = self.settling.take().unzip();
        let settle = settle.or_else(|| self.settles.try_recv().ok());

        if let Some(ViewChange {
            size,
            scale_factor,
            visible,
            frame_rate,
            graphs,
            redraw,
            hold_at,
            break_device,
            target,
            captures,
            close,
        }) = self.changes.take()
        {
            if close.is_some() {
                return Ok(close);
            }
            if let Some(rate) = frame_rate.or(target.as_ref().and_then(|target| target.frame_rate)) {
                renderer.actor.set_frame_interval(Duration::from_secs_f64(rate.recip()));
            }
            if let Some(target) = target {
                self.gpu.replace(target, shared);
                self.tell_of_backend(&mut renderer.actor);
            }
            size.into_iter().for_each(|size| self.resize(renderer, size, shared));
            scale_factor.into_iter().for_each(|factor| renderer.actor.set_scale_factor(factor));
            graphs.into_iter().for_each(|(camera, graph)| renderer.actor.set_graph(camera, graph));
            hold_at.into_iter().for_each(|alpha| renderer.actor.hold_at(alpha));
            self.visible = visible.unwrap_or(self.visible);
            self.captures.extend(captures);
            if break_device {
                self.gpu.break_device();
            }
            if redraw || break_device || visible == Some(true) {
                renderer.actor.redraw();
            }
        }
        if self.gpu.restore(shared) {
            self.tell_of_backend(&mut renderer.actor);
        }
        let was_lost = self.gpu.is_lost();
        renderer.follow_streams();
        self.steer(renderer);
        if let Some(settle) = settle {
            self.settle(renderer, settle, owed.flatten(), shared, on_frame)?;
        } else if renderer.actor.next_frame().is_some_and(|due| due <= shared.now()) {
            self.frame(renderer, false, shared, on_frame)?;
        }
        if !self.captures.is_empty() && renderer.actor.is_attached() {
            renderer.actor.refresh_live();
            let picture = self.screenshot(renderer, shared);
            self.captures.drain(..).for_each(|reply| reply.send(picture.clone()));
        }
        if self.gpu.is_lost() && !was_lost {
            // Views that share the device learn of its loss by drawing.
            renderer.actor.redraw_all();
        }
        renderer.return_buffers();
        Ok(None)
    }

    pub(super) fn deadline(&self, actor: &mut RenderActor) -> Option<Duration> {
        actor.select(self.id);
        let may_go_on = actor.is_attached() && (!self.captures.is_empty() || (self.is_blocked && !actor.is_waiting()));
        may_go_on.then_some(Duration::ZERO).into_iter().chain(actor.next_frame()).chain(self.gpu.deadline()).min()
    }
}
