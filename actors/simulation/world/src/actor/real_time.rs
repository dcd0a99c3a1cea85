//! When real time passes for the world.
//!
//! While steps come often, it passes just before them, by the wall time that they stand for. What it moves is then drawn between
//! steps like the rest, and runs agree. Otherwise it passes by the clock.

use std::time::Duration;

use fourfold_core::Result;

use super::{Pacing, Simulation};
use crate::world::RealTimePassed;

/// Steps that are more real seconds apart than this are too few to carry it.
const LONGEST_STEP: f64 = 0.05;
/// A longer wait, as in a debugger, counts as this.
const LONGEST_WAIT: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct RealTime {
    /// When it last passed by the clock, while it does.
    passed_at: Option<Duration>,
    /// The seconds of the steps since it last passed.
    owed: f64,
}

impl Simulation {
    /// The real seconds that a step stands for, unless real time goes by the clock.
    fn real_step(&self) -> Option<f64> {
        let (delta, scale) = (self.settings.fixed_delta, self.world.controls.time_scale);
        match self.settings.pacing {
            Pacing::RealTime => self.is_flowing().then(|| delta / scale).filter(|&seconds| seconds <= LONGEST_STEP),
            _ => Some(delta),
        }
    }

    /// Whether the state needs real time from here, and whether what is only shown does. A replay and a stay in the past have
    /// what it did to the state already.
    fn needs_real_time(&mut self) -> (bool, bool) {
        let (for_state, for_show) = self.world.needs_real_time();
        (for_state && self.record_state.player().is_none() && !self.world.is_in_past(), for_show)
    }

    fn pass(&mut self, seconds: f64) -> Result<()> {
        let (for_state, for_show) = self.needs_real_time();
        if for_state {
            self.obey(Box::new(RealTimePassed(seconds)))?;
        }
        if for_show {
            self.record_state
                .around(super::recorder::Call::Edit, &mut self.world, |it| it.play_transient_timelines(seconds))?;
            self.world.run_frame_systems(seconds as f32)?;
        }
        Ok(())
    }

    pub(super) fn pass_real_time_with_step(&mut self) -> Result<()> {
        let Some(step) = self.real_step().filter(|_| !self.is_extra && self.needs_real_time() != (false, false)) else {
            return Ok(());
        };
        self.real_time.owed += step;
        // Pacing that has no clock must not depend on the display either.
        let frame =
            if self.settings.pacing == Pacing::RealTime { self.settings.frame_interval.as_secs_f64() } else { 0.0 };
        let is_due = self.real_time.owed + step / 2.0 >= frame;
        let seconds = is_due.then(|| std::mem::take(&mut self.real_time.owed));
        seconds.map_or(Ok(()), |seconds| self.pass(seconds))
    }

    /// Lets real time pass if it goes by the clock and is due, and returns when it next is.
    pub fn pass_real_time(&mut self, now: Duration) -> Result<Option<Duration>> {
        let is_live = self.running == Some(true) && !self.is_finished() && !self.is_catching_up();
        if !is_live || self.real_step().is_some() || self.needs_real_time() == (false, false) {
            self.real_time.passed_at = None;
            return Ok(None);
        }
        let (interval, since) = (self.settings.frame_interval, *self.real_time.passed_at.get_or_insert(now));
        if now >= since + interval {
            self.real_time.passed_at = Some(now);
            self.world.deliver_events().and_then(|()| self.pass((now - since).min(LONGEST_WAIT).as_secs_f64()))?;
        }
        Ok(self.real_time.passed_at.map(|since| since + interval))
    }
}
