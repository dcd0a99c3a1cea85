//! The wall time that the picture shows when steps run on another thread.
//!
//! It trails the clock by a little more than snapshots are usually late, and changes speed gently to stay there.
//! Taking the blend from each snapshot's arrival would turn every variation in the cost of a step into judder.

use std::time::Duration;

const WINDOW: usize = 64;
const MARGIN: f64 = 0.001;
/// The seconds over which an error is made good.
const RESPONSE: f64 = 0.25;

#[derive(Debug)]
pub struct Playhead {
    position: f64,
    /// The time of the frame before, or `None` if the next frame is to anchor it afresh.
    last_frame: Option<f64>,
    lateness: [f64; WINDOW],
    observed: usize,
    delay: f64,
}

impl Default for Playhead {
    fn default() -> Self {
        Self { position: 0.0, last_frame: None, lateness: [0.0; WINDOW], observed: 0, delay: MARGIN }
    }
}

impl Playhead {
    /// Learns how late a snapshot was.
    pub fn observe(&mut self, lateness: Duration) {
        self.lateness[self.observed % WINDOW] = lateness.as_secs_f64();
        self.observed += 1;
        let (mut recent, count) = (self.lateness, self.observed.min(WINDOW));
        self.delay = *recent[..count].select_nth_unstable_by(count * 9 / 10, f64::total_cmp).1 + MARGIN;
    }

    /// Lets the next frame jump forward to where it should be, after a break in the steps or in the frames.
    pub fn reanchor(&mut self) {
        self.last_frame = None;
    }

    /// Moves on for a frame at `now`. It never goes back, nor beyond `newest`, the end of the newest snapshot.
    pub fn advance(&mut self, now: Duration, newest: Duration) -> Duration {
        let now = now.as_secs_f64();
        let target = now - self.delay;
        let wanted = match self.last_frame.replace(now).map(|last| now - last) {
            Some(elapsed) if elapsed < RESPONSE && target - self.position < 2.0 * RESPONSE => {
                let coasted = self.position + elapsed;
                coasted + elapsed * ((target - coasted) / RESPONSE).clamp(-0.25, 1.0)
            }
            _ => target,
        };
        self.position = wanted.min(newest.as_secs_f64()).max(self.position);
        // Exactly `newest` at the end, whatever the rounding, so that the last step is shown whole.
        if self.position >= newest.as_secs_f64() { newest } else { Duration::from_secs_f64(self.position) }
    }
}
