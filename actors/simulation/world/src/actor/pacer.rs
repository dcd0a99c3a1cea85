//! The accumulator, kept as the wall time at which the next step is due.

use std::ops::Range;
use std::time::Duration;

use super::Settings;

/// Keeps a step that is due exactly now from slipping, and one that the clamp cut off from running, by rounding.
const SLACK: f64 = 1e-7;

pub(super) struct Pacer {
    delta: f64,
    max_substeps: f64,
    /// Simulated seconds for each real one. Zero stands still.
    rate: f64,
    due: f64,
    /// While it stands still, the simulated seconds that must yet pass before a step.
    remaining: f64,
    dropped: f64,
    /// The steps that are due before this are taken however late they are.
    excused: f64,
}

fn duration(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds.max(0.0))
}

impl Pacer {
    pub(super) fn new(settings: &Settings) -> Self {
        let delta = settings.fixed_delta;
        Self {
            delta,
            max_substeps: settings.max_substeps.into(),
            rate: 0.0,
            due: 0.0,
            remaining: delta,
            dropped: 0.0,
            excused: f64::MIN,
        }
    }

    /// The simulated seconds that were given up because steps could not keep up.
    pub(super) fn dropped(&self) -> f64 {
        self.dropped
    }

    /// The wall time from one step to the next, while it does not stand still.
    pub(super) fn interval(&self) -> Duration {
        duration(self.delta / self.rate)
    }

    pub(super) fn excuse(&mut self, until: Duration) {
        self.excused = until.as_secs_f64() + 2.0 * SLACK;
    }

    /// Changes the rate, and keeps what has accumulated. If the step being shown now ends at another time, returns it.
    pub(super) fn set_rate(&mut self, rate: f64, now: Duration) -> Option<Duration> {
        let old = std::mem::replace(&mut self.rate, rate);
        if old == rate {
            return None;
        }
        let now = now.as_secs_f64();
        if old > 0.0 {
            self.remaining = (self.due - now) * old;
        }
        if rate > 0.0 {
            self.due = now + self.remaining / rate;
        } else {
            // A pause shows the last step's state, however slowly the picture was moving towards it.
            self.due = self.due.min(now + self.delta);
            self.remaining = self.remaining.max(0.0);
        }
        (old > 0.0).then(|| duration(self.due))
    }

    pub(super) fn due(&mut self, now: Duration) -> Option<Duration> {
        (self.rate > 0.0).then(|| {
            self.drop_excess(now);
            duration(self.due - SLACK)
        })
    }

    /// Accounts for a step, and returns the wall interval over which it is shown.
    pub(super) fn stepped(&mut self, began: Duration, now: Duration) -> Range<Duration> {
        if self.rate == 0.0 {
            return began..began + duration(self.delta);
        }
        let start = duration(self.due);
        self.due += self.delta / self.rate;
        self.drop_excess(now);
        start..duration(self.due)
    }

    /// Faster than real time, the allowance stays that of real time, or ordinary lateness in waking would exceed it.
    fn drop_excess(&mut self, now: Duration) {
        let earliest = now.as_secs_f64() - self.max_substeps * self.delta / self.rate.min(1.0) + 2.0 * SLACK;
        if self.due < earliest && self.due > self.excused {
            self.dropped += (earliest - self.due) * self.rate;
            self.due = earliest;
        }
    }
}
