//! A drawn frame, as the application may look at it.

use std::fmt;
use std::ops::Range;
use std::time::Duration;

use fourfold_core::{NodeId, Size, ViewId};
use fourfold_protocol::Playback;
use glam::Affine3A;

use crate::Mirror;

pub(crate) fn render_time(steps: &Range<u64>, alpha: f32, fixed_delta: f64) -> f64 {
    let behind = (steps.end - steps.start) as f64 * f64::from(1.0 - alpha);
    steps.end as f64 * fixed_delta - behind * fixed_delta
}

/// A frame that has just been submitted: its times, and where it showed each node.
///
/// It is read-only, because anything that it could change would let the frame rate into the result. It knows of
/// the steps that changed the picture, or of all of them if frames are continuous.
#[derive(Clone)]
pub struct Frame<'a> {
    pub(crate) view: ViewId,
    pub(crate) mirror: &'a Mirror,
    pub(crate) number: u64,
    pub(crate) size: Size,
    pub(crate) real_time: Duration,
    pub(crate) unscaled_delta: Duration,
    /// The share of that in which steps ran.
    pub(crate) flowed: Duration,
    pub(crate) input_latency: Option<Duration>,
    pub(crate) steps: Range<u64>,
    pub(crate) alpha: f32,
    pub(crate) playback: Playback,
    pub(crate) camera: Option<Affine3A>,
}

impl Frame<'_> {
    /// The view that it was drawn for.
    pub fn view(&self) -> ViewId {
        self.view
    }

    /// How many frames the view has drawn, counting this one.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The picture's size.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The wall time from the building of the runtime to this frame's submission.
    pub fn real_time(&self) -> Duration {
        self.real_time
    }

    /// The wall time since the frame before.
    pub fn unscaled_delta(&self) -> Duration {
        self.unscaled_delta
    }

    /// The seconds since the frame before, times the time scale. It is zero during a pause.
    pub fn delta(&self) -> f64 {
        if self.playback.paused { 0.0 } else { self.flowed.as_secs_f64() * self.playback.time_scale }
    }

    /// The count of steps that the picture is moving towards.
    pub fn step(&self) -> u64 {
        self.steps.end
    }

    /// The simulation time of [`step`](Self::step), in seconds.
    pub fn simulation_time(&self) -> f64 {
        self.steps.end as f64 * self.playback.fixed_delta
    }

    /// How far the picture is from the state before to that of [`step`](Self::step), from 0 to 1.
    pub fn alpha(&self) -> f32 {
        self.alpha
    }

    /// The simulation time that the picture shows, in seconds.
    pub fn render_time(&self) -> f64 {
        render_time(&self.steps, self.alpha, self.playback.fixed_delta)
    }

    /// The length of a step, in seconds.
    pub fn fixed_step(&self) -> f64 {
        self.playback.fixed_delta
    }

    /// How many seconds are simulated in each real one.
    pub fn time_scale(&self) -> f64 {
        self.playback.time_scale
    }

    /// Whether steps are stopped.
    pub fn is_paused(&self) -> bool {
        self.playback.paused
    }

    /// The simulated seconds that were given up because steps could not keep up.
    pub fn dropped_time(&self) -> f64 {
        self.playback.dropped_time
    }

    /// If the frame shows new steering of the camera, the wall time since the oldest such input arrived.
    pub fn input_latency(&self) -> Option<Duration> {
        self.input_latency
    }

    /// Where the frame shows a node, if it knows of the node.
    pub fn world_matrix(&self, node: NodeId) -> Option<Affine3A> {
        self.mirror.world_matrix(node)
    }

    /// Where the frame shows a node as seen from the camera, which is precise however far out both are.
    pub fn view_matrix(&self, node: NodeId) -> Option<Affine3A> {
        Some(self.camera?.inverse() * self.mirror.placement(node)?)
    }

    /// Where the camera was, with the user's steering.
    pub fn camera_matrix(&self) -> Option<Affine3A> {
        self.camera.map(|pose| self.mirror.in_world(&pose))
    }
}

impl fmt::Debug for Frame<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { number, real_time, steps, alpha, .. } = self;
        let mut frame = f.debug_struct("Frame");
        frame.field("number", number).field("real_time", real_time).field("step", &steps.end).field("alpha", alpha);
        frame.finish_non_exhaustive()
    }
}
