//! One step's sampling, as a value that can be sent to another thread and back.

use fourfold_profiling::Zone;
use glam::Vec4;

use crate::Clip;

/// A clip to sample, and how it came to its time.
#[derive(Clone, Debug)]
pub struct Play {
    pub clip: Clip,
    pub time: f32,
    /// The time in the step before.
    pub previous: f32,
    /// Whether a loop passed its end on the way.
    pub wrapped: bool,
    /// Whether the time was set and not reached, by a seek or a new clip.
    pub cut: bool,
}

/// A track's value.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub value: Vec4,
    /// Whether the value jumped since the step before.
    pub snap: bool,
}

/// Clips and times in, and a sample for each track of each out, in the same order. The buffers are reused.
#[derive(Debug, Default)]
pub struct SampleJob {
    pub plays: Vec<Play>,
    pub samples: Vec<Sample>,
}

impl SampleJob {
    pub fn run(&mut self) {
        let _zone = Zone::new("animation_sample");
        self.samples.clear();
        for play in &self.plays {
            self.samples.extend(play.clip.tracks().iter().map(|track| {
                let value = track.sample(play.time);
                let jumped = if track.is_stepped() {
                    track.sample(play.previous) != value
                } else {
                    play.wrapped && track.jumps_at_wrap()
                };
                Sample { value, snap: play.cut || jumped }
            }));
        }
    }
}
