//! The time and the random state, and the controls that decide when steps run.

use fourfold_core::{Result, require};
use fourfold_graph::{Event, Random, Time};

use super::World;

/// These choose when steps run and not what they do, so they are outside the state hash.
#[derive(Clone, Copy)]
pub(crate) struct Controls {
    pub(crate) paused: bool,
    pub(crate) time_scale: f64,
    pub(crate) steps_wanted: u64,
    pub(crate) catch_up: u64,
    pub(crate) exit: bool,
    pub(crate) is_replaying: bool,
}

impl Default for Controls {
    fn default() -> Self {
        Self { paused: false, time_scale: 1.0, steps_wanted: 0, catch_up: 0, exit: false, is_replaying: false }
    }
}

/// The world has been paused, or runs again. It is emitted between two steps, on no node.
///
/// A recording holds what its listeners changed. So it is not emitted in a replay, whose pauses are the viewer's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PauseChanged {
    /// Whether steps are now stopped.
    pub paused: bool,
}

impl Event for PauseChanged {}

impl World {
    /// Simulation time.
    pub fn time(&self) -> Time {
        self.graph.time
    }

    /// Stops steps or lets them run. Input, handlers, edits and the camera go on working during a pause.
    pub fn set_paused(&mut self, paused: bool) {
        self.controls.paused = paused;
    }

    /// Whether steps are stopped.
    pub fn is_paused(&self) -> bool {
        self.controls.paused
    }

    /// Pauses, and asks for this many more steps, which run as soon as they can.
    pub fn request_steps(&mut self, count: u64) {
        self.controls.paused = true;
        self.controls.steps_wanted = self.controls.steps_wanted.saturating_add(count);
    }

    /// Asks for this many steps at once, on top of those that the clock brings, and draws none of them. This is how a
    /// world comes back to the present after a [restore](Self::restore).
    pub fn catch_up(&mut self, count: u64) {
        self.controls.catch_up = self.controls.catch_up.saturating_add(count);
    }

    /// Sets how many seconds are simulated in each real one: 0, which stands still, or from a millionth to 1,000.
    /// Steps keep their length and change their rate. A pause leaves the scale as it is.
    pub fn set_time_scale(&mut self, scale: f64) -> Result<()> {
        require!(
            scale == 0.0 || (1e-6..=1e3).contains(&scale),
            "the time scale {scale} is not 0, or from 1e-6 to 1,000"
        );
        self.controls.time_scale = scale;
        Ok(())
    }

    /// How many seconds are simulated in each real one.
    pub fn time_scale(&self) -> f64 {
        self.controls.time_scale
    }

    /// Ends the run once the present step is over.
    pub fn exit(&mut self) {
        self.controls.exit = true;
    }

    /// The world's generator, which starts from seed 0. Assign a [`Random::seeded`] to it for another.
    pub fn random(&mut self) -> &mut Random {
        &mut self.graph.random
    }
}
