//! Snapshots that wait for their time, and how far the picture is through the one being shown.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use fourfold_protocol::{Playback, PoseSnapshot};

use super::Cadence;
use crate::{Mirror, Playhead};

pub(super) struct Timeline {
    cadence: Cadence,
    queue: VecDeque<PoseSnapshot>,
    pub(super) spent: Vec<PoseSnapshot>,
    pub(super) playhead: Playhead,
    position: Duration,
    /// The steps being shown, over `interval`, from `first_alpha` to 1.
    pub(super) steps: Range<u64>,
    interval: Range<Duration>,
    first_alpha: f32,
    pub(super) alpha: f32,
    pub(super) playback: Playback,
    /// Whether steps have ceased at any time since this was reset.
    pub(super) has_halted: bool,
    /// How far through its step the picture stays, while pictures are taken at a rate of their own.
    held: Option<f32>,
}

impl Timeline {
    pub(super) fn new(cadence: Cadence) -> Self {
        Self {
            cadence,
            queue: VecDeque::new(),
            spent: Vec::new(),
            playhead: Playhead::default(),
            position: Duration::ZERO,
            steps: 0..0,
            interval: Duration::ZERO..Duration::ZERO,
            first_alpha: 1.0,
            alpha: 1.0,
            playback: Playback::default(),
            has_halted: false,
            held: None,
        }
    }

    pub(super) fn queued(&self) -> usize {
        self.queue.len()
    }

    pub(super) fn queued_steps(&self) -> usize {
        self.queue.iter().filter(|snapshot| !snapshot.steps.is_empty()).count()
    }

    /// Whether any snapshot has been applied.
    pub(super) fn has_begun(&self) -> bool {
        self.playback != Playback::default()
    }

    fn newest_end(&self) -> Duration {
        self.queue.iter().rfind(|snapshot| !snapshot.steps.is_empty()).map_or(&self.interval, |s| &s.interval).end
    }

    pub(super) fn push(&mut self, snapshot: PoseSnapshot) {
        if let Some(end) = snapshot.retime {
            match self.queue.iter_mut().rfind(|snapshot| !snapshot.steps.is_empty()) {
                Some(newest) => newest.interval.end = end,
                None => (self.interval, self.first_alpha) = (self.position.min(end)..end, self.alpha),
            }
        }
        if !snapshot.steps.is_empty() {
            self.playhead.observe(snapshot.lateness);
            if snapshot.interval.start > self.newest_end() {
                self.playhead.reanchor();
            }
        }
        self.queue.push_back(snapshot);
    }

    fn apply(&mut self, mut snapshot: PoseSnapshot, mirror: &mut Mirror) {
        if !snapshot.steps.is_empty() {
            (self.steps, self.interval, self.first_alpha) = (snapshot.steps.clone(), snapshot.interval.clone(), 0.0);
        } else if snapshot.steps.end != self.steps.end {
            self.steps = snapshot.steps.clone();
        }
        self.playback = snapshot.playback;
        self.has_halted |= snapshot.playback.halted;
        mirror.apply(&mut snapshot);
        self.spent.push(snapshot);
    }

    /// Applies the snapshots at the front that have no steps, and so no time to wait for. Returns whether the
    /// picture changed.
    pub(super) fn apply_edits(&mut self, mirror: &mut Mirror) -> bool {
        let mut changed = false;
        while let Some(snapshot) = self.queue.pop_front_if(|snapshot| snapshot.steps.is_empty()) {
            changed |= !snapshot.is_unchanged();
            self.apply(snapshot, mirror);
        }
        changed
    }

    pub(super) fn advance(&mut self, now: Duration, mirror: &mut Mirror) {
        self.position = match self.cadence {
            Cadence::Trailing => self.playhead.advance(now, self.newest_end()),
            Cadence::Current => now,
            Cadence::Latest => return self.drain(mirror),
            Cadence::EveryStep => return self.apply_next(mirror),
        };
        let position = self.position;
        while let Some(snapshot) = self.queue.pop_front_if(|s| s.steps.is_empty() || s.interval.start <= position) {
            self.apply(snapshot, mirror);
        }
        let Range { start, end } = self.interval;
        if position >= end {
            return self.settle(mirror);
        }
        let through = position.saturating_sub(start).as_secs_f32() / end.saturating_sub(start).as_secs_f32().max(1e-9);
        self.alpha = self.first_alpha + (1.0 - self.first_alpha) * through;
        mirror.blend(self.alpha);
    }

    /// Shows the next snapshot whole.
    pub(super) fn apply_next(&mut self, mirror: &mut Mirror) {
        if let Some(snapshot) = self.queue.pop_front() {
            self.apply(snapshot, mirror);
        }
        self.settle(mirror);
    }

    pub(super) fn drain(&mut self, mirror: &mut Mirror) {
        while let Some(snapshot) = self.queue.pop_front() {
            self.apply(snapshot, mirror);
        }
        self.settle(mirror);
    }

    /// Applies all that waits, and shows the last step a share of the way through.
    pub(super) fn hold_at(&mut self, alpha: f32, mirror: &mut Mirror) {
        self.held = Some(alpha);
        self.drain(mirror);
    }

    fn settle(&mut self, mirror: &mut Mirror) {
        let alpha = self.held.unwrap_or(1.0);
        (self.first_alpha, self.alpha) = (alpha, alpha);
        mirror.blend(alpha);
    }
}
