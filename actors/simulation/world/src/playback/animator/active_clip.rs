//! One clip or blend as it plays.

use std::sync::Arc;

use fourfold_animation::{Clip, Play, Rig, SampleJob};
use fourfold_core::{NodeId, Result, require};
use fourfold_motion::smooth;
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

use super::Bounds;
use super::parameter::Parameters;
use super::tree::Tree;
use crate::playback::clock::{Clock, Cycle, Repeat, slack};
use crate::playback::{MarkerReached, PendingEvent};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Source {
    Clip(usize),
    Tree(Arc<Tree>),
}

impl Source {
    pub(super) fn check(&self, bounds: Bounds) -> Result<()> {
        require!(self.clips().all(|clip| clip < bounds.clips), "it plays a clip beyond its {}", bounds.clips);
        if let Self::Tree(tree) = self { tree.check(bounds) } else { Ok(()) }
    }

    pub(super) fn only_clip(&self) -> Option<usize> {
        if let Self::Clip(clip) = self { Some(*clip) } else { None }
    }

    pub(super) fn clips(&self) -> impl Iterator<Item = usize> {
        let tree = if let Self::Tree(tree) = self { Some(tree.clips()) } else { None };
        self.only_clip().into_iter().chain(tree.into_iter().flatten())
    }
}

/// What one animator's step works with.
pub(super) struct Tick<'a> {
    pub(super) node: NodeId,
    pub(super) delta: f64,
    pub(super) speed: f32,
    pub(super) rig: &'a Rig,
    pub(super) parameters: &'a mut Parameters,
    pub(super) job: &'a mut SampleJob,
    pub(super) pending_events: &'a mut Vec<PendingEvent>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct ActiveClip {
    pub(super) source: Source,
    /// Its length is that of its clips, by their latest weights.
    cycle: Cycle,
    /// `None` until it first plays or is told a time.
    clock: Option<Clock>,
    speed: f32,
    /// Whether the clock was set since the last step.
    pub(super) cut: bool,
    /// How many of its own seconds it has played.
    age: f64,
    /// The simulated seconds over which it fades in, and how many of them have passed.
    fade: f32,
    faded: f64,
    /// Whether it is known to be one clip with no markers, so that a step need not fetch the clip.
    is_plain: bool,
}

impl ActiveClip {
    pub(super) fn new(source: Source, looping: bool, speed: f32, fade: f32) -> Self {
        let cycle = Cycle::once(0.0);
        let mut voice =
            Self { source, cycle, clock: None, speed, cut: fade == 0.0, age: 0.0, fade, faded: 0.0, is_plain: false };
        voice.set_looping(looping);
        voice
    }

    pub(super) fn time(&self) -> f32 {
        let Some(now) = self.clock.map(|clock| clock.now()) else { return 0.0 };
        (if self.cut && self.cycle.length == 0.0 { now } else { self.cycle.place(now).1 }) as f32
    }

    pub(super) fn seek(&mut self, time: f32) {
        (self.clock, self.cut, self.age) = (Some(Clock::at(time.into())), true, time.abs().into());
        self.stay_in_lap();
    }

    /// A seek to a loop's length means its end, and not the start of the next lap. The length is known only once it has run.
    fn stay_in_lap(&mut self) {
        let Cycle { length, repeat, .. } = self.cycle;
        let is_at_end = |clock: &&mut Clock| repeat == Repeat::Forever && length > 0.0 && clock.now() == length;
        self.clock.iter_mut().filter(is_at_end).for_each(|clock| clock.set(length - 2.0 * slack(length)));
    }

    pub(super) fn afresh(&self) -> Self {
        Self::new(self.source.clone(), self.cycle.repeat == Repeat::Forever, self.speed, 0.0)
    }

    pub(super) fn check(&self, bounds: Bounds) -> Result<()> {
        require!(self.speed.is_finite() && self.cycle.length.is_finite(), "a clip's speed or length is not finite");
        self.cycle.check().and(self.source.check(bounds))
    }

    pub(super) fn freeze(&mut self) {
        self.speed = 0.0;
    }

    pub(super) fn set_looping(&mut self, looping: bool) {
        // A loop's end and its start are one time, so a clock that was just set is left as it is.
        if !self.cut && self.clock.is_some() && !looping {
            self.clock = Some(Clock::at(self.time().into()));
        }
        self.cycle.repeat = if looping { Repeat::Forever } else { Repeat::Times(1) };
    }

    /// Whether it does not loop, and has played to an end.
    #[inline]
    pub(super) fn is_over(&self, speed: f32) -> bool {
        let is_past = |clock: Clock| self.cycle.is_over(clock.now(), speed * self.speed);
        self.cycle.repeat != Repeat::Forever && !self.cut && self.clock.is_some_and(is_past)
    }

    pub(super) fn has_played(&self, seconds: f64) -> bool {
        self.clock.is_some() && self.age + slack(self.age) >= seconds
    }

    pub(super) fn length(&self) -> f64 {
        self.cycle.length
    }

    /// How much of what is before it it hides. It starts and ends gently, so that velocities do not jump.
    #[inline]
    pub(super) fn presence(&self) -> f32 {
        if self.fade == 0.0 || self.faded + slack(self.faded) >= f64::from(self.fade) {
            return 1.0;
        }
        smooth(self.faded as f32 / self.fade)
    }

    #[inline]
    pub(super) fn fade_in(&mut self, delta: f64) {
        self.faded = (self.faded + delta).min(self.fade.into());
    }

    /// Moves the clock. Returns the play of a clip as long as the active clip, the span that was crossed, and the speed if it
    /// began there.
    #[inline]
    fn run_clock(&mut self, tick: &Tick<'_>) -> (Play, [f64; 2], f32) {
        if self.cut {
            self.stay_in_lap();
        }
        let speed = tick.speed * self.speed;
        let clock =
            self.clock.get_or_insert_with(|| Clock::starting(if speed < 0.0 { self.cycle.length } else { 0.0 }));
        let (before, outset) = (self.cycle.place(clock.now()), if clock.fresh { speed.max(0.0) } else { 0.0 });
        let span = clock.advance(tick.delta * f64::from(speed));
        let (now, held) = (self.cycle.place(clock.now()), self.cycle.hold(clock.now()));
        if held != clock.now() {
            clock.set(held);
        }
        self.age += tick.delta * f64::from(speed.abs());
        let (time, previous, laps) = (now.1 as f32, before.1 as f32, (now.0 - before.0) as i32);
        (Play { clip: 0, time, previous, laps, cut: std::mem::take(&mut self.cut), weight: 1.0 }, span, outset)
    }

    /// Takes a step, and adds its plays to the job. If it is `heard`, its heaviest clip's markers fire.
    #[inline]
    pub(super) fn advance(&mut self, weight: f32, heard: bool, tick: &mut Tick<'_>) {
        match self.source {
            Source::Clip(clip) if self.is_plain => {
                let (play, ..) = self.run_clock(tick);
                tick.job.plays.push(Play { clip, weight, ..play });
            }
            _ => self.advance_mix(weight, heard, tick),
        }
    }

    fn advance_mix(&mut self, weight: f32, heard: bool, tick: &mut Tick<'_>) {
        let clips = tick.rig.repertoire.clips();
        let mix: SmallVec<[(usize, f32); 8]> = match &self.source {
            Source::Clip(clip) => smallvec![(*clip, 1.0)],
            Source::Tree(tree) => tree.weigh(tick.parameters).filter(|(_, share)| *share > 0.0).collect(),
        };
        self.is_plain = self.source.only_clip().is_some_and(|clip| clips[clip].markers().is_empty());

        // A still pose has no pace, and leaves it to the others.
        let timed =
            mix.iter().map(|&(clip, share)| (share, clips[clip].duration())).filter(|(_, length)| *length > 0.0);
        let (shares, sum) = timed.fold((0.0, 0.0), |sum, (share, length)| (sum.0 + share, sum.1 + share * length));
        let (old, length) = (self.cycle.length, if shares > 0.0 { f64::from(sum / shares) } else { self.cycle.length });
        self.cycle.length = length;
        if let Some(clock) = self.clock.as_mut().filter(|_| old != length && old > 0.0) {
            clock.set(clock.now() / old * length);
        }

        let (play, span, outset) = self.run_clock(tick);
        let stretch = |clip: &Clip| if length > 0.0 { f64::from(clip.duration()) / length } else { 1.0 };
        let heaviest = mix.iter().reduce(|best, other| if other.1 > best.1 { other } else { best });
        if let Some(clip) = heaviest.map(|&(clip, _)| &clips[clip]).filter(|clip| heard && !clip.markers().is_empty()) {
            for [from, to] in self.cycle.spans(span, outset).map(|span| span.map(|time| time * stretch(clip))) {
                let crossed =
                    clip.markers().iter().filter(|(time, _)| from < f64::from(*time) && f64::from(*time) <= to);
                tick.pending_events.extend(
                    crossed
                        .map(|(_, name)| PendingEvent::Marker(MarkerReached { node: tick.node, name: name.clone() })),
                );
            }
        }
        tick.job.plays.extend(mix.into_iter().map(|(clip, share)| {
            let [time, previous] =
                [play.time, play.previous].map(|time| (f64::from(time) * stretch(&clips[clip])) as f32);
            Play { clip, time, previous, weight: share * weight, ..play }
        }));
    }
}
