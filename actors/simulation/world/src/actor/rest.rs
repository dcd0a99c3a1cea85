//! Resting through the steps of a still scene. None is skipped: they are taken together, before the next message or when the rest
//! ends, so no result differs.

use std::time::Duration;

use super::{Pacing, Simulation};

/// How many steps in a row must have had no input and published nothing.
const QUIET_STEPS: u32 = 30;
const LONGEST: Duration = Duration::from_secs(2);
/// A rest is no longer than can be made up in this time, since the message that ends it must wait that long.
const CATCH_UP: Duration = Duration::from_millis(2);

/// A time in which steps fall due and are not taken.
#[derive(Clone, Copy, Debug)]
pub struct Rest {
    /// When the first is due.
    pub first_due: Duration,
    /// The wall time from each to the next.
    pub interval: Duration,
    /// When it is over, unless a message ends it sooner.
    pub until: Duration,
}

impl Rest {
    /// How many steps have fallen due in it by a moment.
    pub fn steps_due(&self, now: Duration) -> u64 {
        let passed = now.min(self.until).checked_sub(self.first_due);
        passed.map_or(0, |passed| passed.div_duration_f64(self.interval) as u64 + 1)
    }
}

impl Simulation {
    /// The rest that it may take from now, if nothing can happen without a message.
    pub fn rest(&mut self, now: Duration) -> Option<Rest> {
        let is_quiet = self.settings.pacing == Pacing::RealTime
            && self.quiet_steps >= QUIET_STEPS
            && self.settings.step_limit.is_none()
            && self.record_state.player().is_none()
            && !self.commands.has_waiting()
            && !self.owes_steps()
            && self.publisher.as_ref().is_some_and(|publisher| !publisher.wants_every_step());
        if !(is_quiet && self.world.is_still() && self.is_published()) {
            return None;
        }
        let (first_due, interval) = (self.next_step(now)?, self.pacer.interval());
        let length = interval.mul_f64(CATCH_UP.div_duration_f64(self.step_time).min(1e3).floor()).min(LONGEST);
        (length > interval).then_some(Rest { first_due, interval, until: first_due + length })
    }

    /// Ends a rest at `until`. The steps that fell due in it are not dropped for being late.
    pub fn end_rest(&mut self, until: Duration) {
        self.pacer.excuse(until);
    }
}
