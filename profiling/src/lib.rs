//! Zones, plots and frame marks. With the `tracy` feature they go straight to Tracy; without it they are
//! `tracing` spans and events at trace level, for whatever subscriber the host has installed.

#[cfg(feature = "tracy")]
#[path = "tracy.rs"]
mod sink;
#[cfg(not(feature = "tracy"))]
#[path = "spans.rs"]
mod sink;

pub use sink::{GpuTrack, Zone, frame_mark, name_thread, plot, step_mark};

/// A quantity that is plotted over time.
#[derive(Clone, Copy, Debug)]
pub enum Plot {
    /// Events that wait for the input actor.
    InputQueue,
    /// Calls from handles that wait for the simulation.
    RequestQueue,
    /// Snapshots that wait for the playhead.
    SnapshotQueue,
    /// Milliseconds from a step's due time to its snapshot.
    Lateness,
    /// Milliseconds from input that steers a camera or works a widget to the frame that shows it.
    InputLatency,
    /// Megabytes of textures and buffers.
    GpuMemory,
    /// Megabytes that the solvers hold.
    SolverMemory,
    /// Megabytes that the history holds.
    HistoryMemory,
    /// Seconds of simulation time given up so far.
    DroppedTime,
}
