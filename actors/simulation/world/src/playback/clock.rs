//! Time within a clip or a timeline: counting it, looping it, and finding what a step has crossed.

use fourfold_core::{Result, require};
use serde::{Deserialize, Serialize};

/// Markers are looked for in at most this many laps in one step.
pub(super) const LAP_LIMIT: usize = 1024;

/// How many times something plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Repeat {
    /// This many times in all, which must be at least one.
    Times(u32),
    /// Without end.
    Forever,
}

/// How far short of a time a clock may be and still have reached it. Times are given as `f32`s, so 0.1 is a little over
/// six steps of a sixtieth.
pub(super) fn slack(time: f64) -> f64 {
    (1e-6 + 1.2e-7 * time.abs()).min(1e-3)
}

/// A time that derives from a count of steps, so that error does not build up.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Clock {
    origin: f64,
    stride: f64,
    steps: u64,
    /// Whether a marker just where it stands has yet to fire.
    pub(super) fresh: bool,
}

impl Clock {
    pub(super) const fn starting(origin: f64) -> Self {
        Self { origin, stride: 0.0, steps: 0, fresh: true }
    }

    pub(super) const fn at(origin: f64) -> Self {
        Self { fresh: false, ..Self::starting(origin) }
    }

    pub(super) fn set(&mut self, time: f64) {
        (self.origin, self.steps) = (time, 0);
    }

    #[inline]
    pub(super) fn now(&self) -> f64 {
        self.origin + self.steps as f64 * self.stride
    }

    /// Takes a step, and returns what it crossed: from its start, which is left out, to its end.
    #[inline]
    pub(super) fn advance(&mut self, stride: f64) -> [f64; 2] {
        let before = self.now();
        if stride == 0.0 {
            return [before; 2];
        }
        if stride != self.stride {
            (self.origin, self.stride, self.steps) = (before, stride, 0);
        }
        self.steps += 1;
        let lead = |time: f64| slack(time).copysign(stride);
        let start = if std::mem::take(&mut self.fresh) { before - lead(before) } else { before + lead(before) };
        [start, self.now() + lead(self.now())]
    }
}

/// Laps of one length.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Cycle {
    pub(super) length: f64,
    pub(super) repeat: Repeat,
    /// Whether every second lap runs backwards.
    pub(super) ping_pong: bool,
}

impl Cycle {
    pub(super) fn check(&self) -> Result<()> {
        require!(self.length >= 0.0, "the length {} is negative or not a number", self.length);
        require!(self.repeat != Repeat::Times(0), "a timeline must play at least once");
        Ok(())
    }

    pub(super) const fn once(length: f64) -> Self {
        Self { length, repeat: Repeat::Times(1), ping_pong: false }
    }

    /// The first lap and the last.
    #[inline]
    fn laps(&self) -> [f64; 2] {
        match self.repeat {
            _ if self.length == 0.0 || self.length == f64::INFINITY => [0.0; 2],
            Repeat::Times(count) => [0.0, f64::from(count.saturating_sub(1))],
            Repeat::Forever => [f64::NEG_INFINITY, f64::INFINITY],
        }
    }

    /// The length of all its laps.
    #[inline]
    pub(super) fn total(&self) -> f64 {
        self.length * (self.laps()[1] + 1.0)
    }

    /// Where playing at this speed begins.
    pub(super) fn start(&self, speed: f32) -> f64 {
        if speed < 0.0 && self.total().is_finite() { self.total() } else { 0.0 }
    }

    /// The nearest time that it has.
    #[inline]
    pub(super) fn hold(&self, time: f64) -> f64 {
        if self.laps()[0] < 0.0 { time } else { time.clamp(0.0, self.total()) }
    }

    /// Whether a clock that runs at this speed has come to an end.
    #[inline]
    pub(super) fn is_over(&self, time: f64, speed: f32) -> bool {
        self.laps()[0] == 0.0 && if speed < 0.0 { time <= slack(time) } else { time + slack(time) >= self.total() }
    }

    #[inline]
    fn lap(&self, time: f64) -> f64 {
        let [first, last] = self.laps();
        if first == last { first } else { (time / self.length).floor().clamp(first, last) }
    }

    #[inline]
    fn within(&self, lap: f64, time: f64) -> f64 {
        let time = if lap == 0.0 { time } else { time - lap * self.length };
        if self.ping_pong && lap as i64 % 2 != 0 { self.length - time } else { time }
    }

    /// The lap that a time is in, and the time within that.
    #[inline]
    pub(super) fn place(&self, time: f64) -> (f64, f64) {
        let lap = self.lap(time + slack(time));
        (lap, self.within(lap, time).clamp(0.0, self.length))
    }

    /// Gives a span as each lap that it touches has it, in order of play. The ends are not cut to the lap.
    ///
    /// `outset` is the speed at which the clock left its start, if the span may reach back past that, and otherwise
    /// zero. An endless loop has laps on the other side of its start too, which are not played.
    pub(super) fn spans(self, [from, to]: [f64; 2], outset: f32) -> impl Iterator<Item = [f64; 2]> {
        let [first, last] = [from, to].map(|time| match self.lap(time) {
            lap if outset > 0.0 => lap.max(0.0),
            lap if outset < 0.0 && self.laps()[0] < 0.0 => lap.min(-1.0),
            lap => lap,
        });
        let laps = (0..((last - first).abs() as usize).saturating_add(1).min(LAP_LIMIT)).map(|count| count as f64);
        laps.map(move |count| [from, to].map(|time| self.within(first + count.copysign(last - first), time)))
    }
}
