//! One view's share of the render runner: its actor, its GPU and its channels.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::Receiver;
use fourfold_profiling::{Plot, Zone, frame_mark, plot};
use fourfold_protocol::{Overlay, PoseSnapshot, ShownFrame};
use fourfold_render::{Backend, Counts, Drawn, FrameViews, MissingPipelines, RenderActor, RenderGraph};
use fourfold_ui::WidgetMap;

use super::gpu::{Gpu, Opened};
use super::render::FrameHook;
use super::{Latest, Mailbox, Reply, Shared, Waker};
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
    pub(crate) break_device: bool,
    pub(crate) target: Option<Opened>,
    pub(crate) captures: Vec<Reply<Screenshot>>,
    pub(crate) close: Option<Reply<()>>,
}

pub(super) struct ViewRenderer {
    pub(super) actor: RenderActor,
    pub(super) gpu: Gpu,
    pub(super) visible: bool,
    /// As the host gave it. A frame has that of its window, which may be ahead of it or behind.
    pub(super) size: Size,
    pub(super) refused_since: Option<Duration>,
    /// When the first frame was held back for want of pipelines, until one lacks none.
    pub(super) held_since: Option<Duration>,
    pub(super) snapshots: Receiver<PoseSnapshot>,
    pub(super) spent: Mailbox<PoseSnapshot>,
    pub(super) settles: Receiver<Settle>,
    /// One that waits for frames that are owed to steps, and how many it still waits for. Later steps do not add to them.
    pub(super) settling: Option<(Settle, usize)>,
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
    /// The widgets, and whether the pointer was held, when the input actor was last woken.
    pub(super) told: (Arc<WidgetMap>, bool),
}

impl InputLink {
    /// A camera that has only moved is not worth waking the input actor for.
    fn send(&mut self, seen: ShownFrame) {
        let before = std::mem::replace(&mut self.told, (seen.widgets.clone(), seen.pointer_held));
        self.seen.update(|old| *old = Some(seen));
        if !Arc::ptr_eq(&before.0, &self.told.0) || before.1 != self.told.1 {
            self.input_waker.wake();
        }
    }
}

impl ViewRenderer {
    pub(super) fn id(&self) -> ViewId {
        self.actor.id()
    }

    fn collect(&mut self) {
        self.snapshots.try_iter().for_each(|snapshot| self.actor.receive(snapshot));
        self.steer();
    }

    fn steer(&mut self) {
        self.overlay.take().into_iter().for_each(|overlay| self.actor.overlay(overlay));
    }

    /// Tells the input actor what is on screen, and passes on the actor's warnings.
    pub(super) fn report(&mut self, shared: &Shared) {
        self.to_input.send(self.actor.seen());
        self.actor.take_warnings().for_each(|warning| shared.warn(&warning));
    }

    fn return_buffers(&mut self) {
        while let Some(buffer) = self.actor.take_spent() {
            self.spent.send(buffer);
        }
    }

    /// Returns false if the frame was put off, for want of a target. If `is_whole`, it waits for its pipelines.
    fn frame(&mut self, is_whole: bool, shared: &Shared, on_frame: &mut FrameHook) -> Result<bool> {
        let zone = Zone::new("render_frame");
        let wanted = self.visible && self.check_size().is_ok();
        let asked = shared.now();
        let size = self.size;
        let acquired = if wanted { self.gpu.call(shared, |backend| backend.acquire(size))?.flatten() } else { None };
        // Acquiring may have waited for the display, so input and the clock are read after it.
        self.collect();
        plot(Plot::SnapshotQueue, self.actor.queued() as f64);
        let (began, owed) = (shared.now(), self.actor.frames_owed());
        self.refused_since = self.refused_since.or(Some(began)).filter(|_| wanted && acquired.is_none());
        if let Some(since) = self.refused_since {
            if self.gpu.is_awaiting_window() && began < since + RETRY_PERIOD {
                self.actor.retry_at(began + RETRY);
            } else {
                self.actor.postpone(began, self.gpu.is_awaiting_host() || began < since + FRAME_PATIENCE);
            }
            self.played = owed - self.actor.frames_owed();
            return Ok(false);
        }
        self.actor.resize(acquired.unwrap_or(size));
        self.actor.advance(asked, began);
        self.played = owed - self.actor.frames_owed();
        self.return_buffers();
        if !wanted {
            self.actor.skipped();
            return Ok(true);
        }

        self.actor.interpolate();
        self.steer();
        let missing = match self.held_since {
            _ if is_whole || self.actor.is_in_lockstep() => MissingPipelines::Wait,
            Some(since) if began >= since + HOLD_PERIOD => MissingPipelines::Skip,
            _ => MissingPipelines::Hold,
        };
        let mut frame_views = self.actor.frame_views()?;
        // A click can follow the present at once, so what it aims at must be known by then.
        self.to_input.send(frame_views.seen());
        let draw = |backend: &mut dyn Backend| {
            let outcome = backend.draw(&mut frame_views, missing)?;
            shared.update_stats(|stats| backend.pass_times().clone_into(&mut stats.gpu_passes));
            Ok((outcome, backend.usage()))
        };
        let Some((outcome, usage)) = self.gpu.call(shared, draw)? else {
            self.actor.skipped();
            return Ok(true);
        };
        self.held_since = self.held_since.or(Some(began)).filter(|_| outcome != Drawn::Whole);
        if outcome == Drawn::Held {
            self.actor.skipped();
            self.actor.redraw();
            return Ok(true);
        }
        let (submitted, Counts { draw_calls, instances, triangles }) = (shared.now(), self.actor.counts());
        self.actor.take_warnings().for_each(|warning| shared.warn(&warning));
        shared.set_usage(self.id(), usage);
        shared.update_stats(|stats| {
            stats.frames += 1;
            (stats.cpu_frame_time, stats.gpu_frame_time) = (submitted - began, usage.gpu_time);
            (stats.draw_calls, stats.instances, stats.triangles) = (draw_calls, instances, triangles);
        });
        self.actor.drawn(asked, submitted, on_frame);
        drop(zone);
        frame_mark();
        Ok(true)
    }

    fn settle(&mut self, settle: Settle, owed: usize, shared: &Shared, on_frame: &mut FrameHook) -> Result<()> {
        for left in (1..=owed).rev() {
            if !self.frame(true, shared, on_frame)? && !self.gpu.is_lost() {
                self.settling = Some((settle, left.saturating_sub(self.played)));
                return Ok(());
            }
        }
        self.actor.resize(self.size);
        self.actor.drain();
        self.actor.aim();
        self.report(shared);
        match settle {
            Settle::Aim(reply) => reply.send(Ok(self.actor.seen())),
            Settle::Draw(reply) => {
                if self.actor.next_frame().is_some() {
                    self.frame(true, shared, on_frame)?;
                }
                reply.send(Ok(()));
            }
            Settle::Capture(reply) => reply.send(self.screenshot(shared)),
            Settle::CaptureIds(reply) => reply.send(self.capture(shared, |backend, frame_views| {
                let nodes =
                    backend.capture_slots(frame_views)?.into_iter().map(|slot| frame_views.node(slot.checked_sub(1)?));
                Ok(IdBuffer { size: frame_views.size(), nodes: nodes.collect() })
            })),
        }
        Ok(())
    }

    fn screenshot(&mut self, shared: &Shared) -> Result<Screenshot> {
        self.capture(shared, |backend, frame_views| {
            Ok(Screenshot { size: frame_views.size(), rgba: backend.capture(frame_views)? })
        })
    }

    fn capture<T>(
        &mut self,
        shared: &Shared,
        take: impl FnOnce(&mut dyn Backend, &mut FrameViews<'_>) -> Result<T>,
    ) -> Result<T> {
        self.check_size()?;
        let taken = self.gpu.call(shared, |backend| take(backend, &mut self.actor.frame_views()?));
        if taken.is_err() {
            // Its uploads were never submitted. If the fault is the scene's, the next frame ends the run.
            self.actor.resend_all();
        }
        taken?.ok_or_else(|| Error::new(ErrorCode::DeviceLost, "there is no picture until the GPU is restored"))
    }

    fn resize(&mut self, size: Size, shared: &Shared) {
        let fitted = self.gpu.check_size(self.size).is_ok();
        self.size = size;
        self.actor.resize(size);
        self.actor.redraw();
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
    pub(super) fn turn(&mut self, shared: &Shared, on_frame: &mut FrameHook) -> Result<Option<Reply<()>>> {
        // Taken first, so that whatever was sent before it is seen below.
        let (settle, owed) = self.settling.take().unzip();
        let settle = settle.or_else(|| self.settles.try_recv().ok());
        let mut wanted = Vec::new();
        if let Some(ViewChange {
            size,
            scale_factor,
            visible,
            frame_rate,
            graphs,
            redraw,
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
                self.actor.set_frame_interval(Duration::from_secs_f64(rate.recip()));
            }
            if let Some(target) = target {
                self.gpu.replace(target, shared);
                self.actor.resend_all();
            }
            size.into_iter().for_each(|size| self.resize(size, shared));
            scale_factor.into_iter().for_each(|factor| self.actor.set_scale_factor(factor));
            graphs.into_iter().for_each(|(camera, graph)| self.actor.set_graph(camera, graph));
            (self.visible, wanted) = (visible.unwrap_or(self.visible), captures);
            if break_device {
                self.gpu.break_device();
            }
            if redraw || break_device || visible == Some(true) {
                self.actor.redraw();
            }
        }
        if self.gpu.restore(shared) {
            self.actor.resend_all();
        }
        self.collect();
        if let Some(settle) = settle {
            self.settle(settle, owed.unwrap_or(self.actor.frames_owed()), shared, on_frame)?;
        } else if self.actor.next_frame().is_some_and(|due| due <= shared.now()) {
            self.frame(false, shared, on_frame)?;
        }
        if !wanted.is_empty() {
            self.actor.refresh_live();
            let picture = self.screenshot(shared);
            wanted.into_iter().for_each(|reply| reply.send(picture.clone()));
        }
        self.return_buffers();
        Ok(None)
    }

    pub(super) fn deadline(&self) -> Option<Duration> {
        self.actor.next_frame().into_iter().chain(self.gpu.deadline()).min()
    }
}
