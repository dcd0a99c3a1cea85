//! The `tracing` sink.

use crate::Plot;

/// Times the scope that holds it, in Tracy or as a `tracing` span.
#[must_use]
pub struct Zone {
    span: tracing::span::EnteredSpan,
}

impl Zone {
    /// Opens a zone. The name may be made at run time.
    pub fn new(name: &str) -> Self {
        Self { span: tracing::trace_span!("zone", name, step = tracing::field::Empty).entered() }
    }

    /// Says which step it is for. That is shown as the zone's value.
    pub fn step(self, step: u64) -> Self {
        self.span.record("step", step);
        self
    }
}

/// Marks the end of a drawn frame.
pub fn frame_mark() {
    tracing::trace!("frame");
}

/// Marks the end of a fixed step.
pub fn step_mark() {
    tracing::trace!("step");
}

/// Does nothing: subscribers read the name that the thread was started with.
pub fn name_thread(_name: &str) {}

/// Adds a point to a plot.
pub fn plot(plot: Plot, value: f64) {
    tracing::trace!(?plot, value);
}

/// The passes of one GPU device.
#[derive(Default)]
pub struct GpuTrack(());

impl GpuTrack {
    /// Reports a pass that is over, with the nanoseconds of the GPU's clock at which it began and ended.
    pub fn pass(&mut self, name: &str, [start, end]: [u64; 2]) {
        tracing::trace!(name, nanoseconds = end.saturating_sub(start), "gpu pass");
    }
}
