//! What a run tells of itself, while it goes and when it is over.

use std::time::Duration;

use crate::{Mode, PassTime};

/// Figures from the latest step, and from the latest frame of any view.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// The steps that have finished.
    pub steps: u64,
    /// The frames that have been drawn, in all views.
    pub frames: u64,
    /// The wall time since the runtime was built.
    pub real_time: Duration,
    /// The seconds that have been simulated.
    pub simulation_time: f64,
    /// The simulated seconds that were given up because steps could not keep up.
    pub dropped_time: f64,
    /// How many seconds are simulated in each real one.
    pub time_scale: f64,
    /// Whether steps are paused.
    pub paused: bool,
    /// How long the latest step took.
    pub step_time: Duration,
    /// The solver's share of that.
    pub physics_step_time: Duration,
    /// How long the latest step that had any clips to sample took over that.
    pub animation_time: Duration,
    /// How long the input actor took over the events that it last had.
    pub input_time: Duration,
    /// The latest time from input that steered a camera or worked a widget to the frame that showed it.
    pub input_latency: Option<Duration>,
    /// How many events were waiting when the input actor last had any.
    pub input_queue: usize,
    /// How many inputs, commands and calls were waiting when the simulation last had any.
    pub request_queue: usize,
    /// How many pose snapshots were waiting when the latest frame began.
    pub snapshot_queue: usize,
    /// How long the latest frame took to prepare and submit, once it had a target.
    pub cpu_frame_time: Duration,
    /// How long a recent frame took on the GPU, if the adapter can tell.
    pub gpu_frame_time: Option<Duration>,
    /// The parts of that, in order.
    pub gpu_passes: Vec<PassTime>,
    /// The nodes in the scene.
    pub nodes: usize,
    /// The bodies that the solver holds.
    pub bodies: usize,
    /// The colliders that the solver holds.
    pub colliders: usize,
    /// The joints that acted in the latest step.
    pub joints: usize,
    /// About how many bytes the solvers hold.
    pub solver_memory: u64,
    /// The bodies that are awake.
    pub active_bodies: usize,
    /// The pairs of colliders that touch.
    pub contacts: usize,
    /// The draw calls for meshes and 2D content, in all passes.
    pub draw_calls: usize,
    /// The meshes that those drew, and the fills, strokes, sprites and glyphs. In a scene so large and scattered that the GPU culls
    /// it, this and `triangles` count what the GPU was given.
    pub instances: usize,
    /// The triangles that those drew.
    pub triangles: u64,
    /// The bytes of textures on the GPU, in all views, but for the pictures themselves.
    pub texture_memory: u64,
    /// The bytes of meshes and of per-node data on the GPU, in all views.
    pub buffer_memory: u64,
    /// How many steps of its recording a replay has played.
    pub replayed: Option<u64>,
    /// About how many bytes the world's history holds.
    pub history_memory: u64,
    /// The commands that wait for the world to return from its past.
    pub held_commands: usize,
    /// The buffers that carry snapshots to the renderer.
    pub snapshot_buffers: usize,
    /// The application's own, from [`Diagnostics::add_figure`](crate::Diagnostics::add_figure).
    pub figures: Vec<(&'static str, f64)>,
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The mode that it ran in.
    pub mode: Mode,
    /// The last figures.
    pub stats: Stats,
    /// The last [`World::state_hash`](crate::World::state_hash).
    pub state_hash: u64,
    /// The last [`World::checksum`](crate::World::checksum).
    pub checksum: u32,
}

impl Report {
    /// The line that `--json` prints. The hash is a string of hex digits, since many readers round large numbers.
    pub fn to_json(&self) -> String {
        serde_json::json!({
            "mode": self.mode.name(),
            "steps": self.stats.steps,
            "frames": self.stats.frames,
            "state_hash": format!("{:016x}", self.state_hash),
            "checksum": self.checksum,
            "nodes": self.stats.nodes,
            "dropped_time": self.stats.dropped_time,
        })
        .to_string()
    }
}
