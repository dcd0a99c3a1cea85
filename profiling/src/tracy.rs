//! The Tracy sink.

use std::panic::Location;

use tracy_client::{Client, GpuContext, GpuContextType, Span, frame_name, plot_name};

use crate::Plot;

/// Times the scope that holds it, in Tracy or as a `tracing` span.
#[must_use]
pub struct Zone {
    span: Span,
}

/// Marks the end of a drawn frame.
pub fn frame_mark() {
    Client::start().frame_mark();
}

/// Marks the end of a fixed step.
pub fn step_mark() {
    Client::start().secondary_frame_mark(frame_name!("step"));
}

/// Names the calling thread. The system's own thread names are cut short on Linux.
pub fn name_thread(name: &str) {
    Client::start().set_thread_name(name);
}

/// Adds a point to a plot.
pub fn plot(plot: Plot, value: f64) {
    let name = match plot {
        Plot::InputQueue => plot_name!("input queue"),
        Plot::RequestQueue => plot_name!("request queue"),
        Plot::SnapshotQueue => plot_name!("snapshot queue"),
        Plot::Lateness => plot_name!("lateness (ms)"),
        Plot::InputLatency => plot_name!("input latency (ms)"),
        Plot::GpuMemory => plot_name!("GPU memory (MB)"),
        Plot::SolverMemory => plot_name!("solver memory (MB)"),
        Plot::HistoryMemory => plot_name!("history memory (MB)"),
        Plot::DroppedTime => plot_name!("dropped time (s)"),
    };
    Client::start().plot(name, value);
}

impl Zone {
    /// Opens a zone. The name may be made at run time.
    #[track_caller]
    pub fn new(name: &str) -> Self {
        let place = Location::caller();
        Self { span: Client::start().span_alloc(Some(name), "fourfold", place.file(), place.line(), 0) }
    }

    /// Says which step it is for. That is shown as the zone's value.
    pub fn step(self, step: u64) -> Self {
        self.span.emit_value(step);
        self
    }
}

/// The passes of one GPU device.
#[derive(Default)]
pub struct GpuTrack(Option<GpuContext>);

impl GpuTrack {
    /// Reports a pass that is over, with the nanoseconds of the GPU's clock at which it began and ended. The two clocks are
    /// matched at the first, so the track lags the threads by the frame or two that a reading takes.
    pub fn pass(&mut self, name: &str, [start, end]: [u64; 2]) {
        let client = Client::start();
        if !Client::is_connected() {
            return;
        }
        let open = || client.new_gpu_context(Some("fourfold"), GpuContextType::Invalid, end.cast_signed(), 1.0).ok();
        self.0 = self.0.take().or_else(open);
        if let Some(mut span) =
            self.0.as_ref().and_then(|context| context.span_alloc(name, "fourfold", file!(), line!()).ok())
        {
            span.end_zone();
            span.upload_timestamp_start(start.cast_signed());
            span.upload_timestamp_end(end.cast_signed());
        }
    }
}
