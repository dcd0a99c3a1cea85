//! One clip or blend as it plays.

use std::sync::Arc;

use fourfold_animation::{Clip, Play, SampleJob};
use fourfold_messages::NodeId;
use serde::{Deserialize, Serialize};

use super::parameter::Parameters;
use super::tree::Tree;
use crate::animation::clock::{Clock, Cycle, Repeat, slack};
use crate::animation::{MarkerReached, News};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Source {
    Clip(usize),
    Tree(Arc<Tree>),
}

impl Source {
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
    pub(super) clips: &'a [Clip],
    pub(super) parameters: &'a mut Parameters,
    pub(super) job: &'a mut SampleJob,
    pub(super) news: &'a mut Vec<News>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Voice {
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
}

impl Voice {
    pub(super) fn new(source: Source, looping: bool, speed: f32, fade: f32) -> Self {
        let cycle = Cycle::once(0.0);
        let mut voice = Self { source, cycle, clock: None, speed, cut: fade == 0.0, age: 0.0, fade, faded: 0.0 };
        voice.set_looping(looping);
        voice
    }

    pub(super) fn time(&self) -> f32 {
        let Some(now) = self.clock.map(|clock| clock.now()) else { return 0.0 };
        (if self.cut && self.cycle.length == 0.0 { now } else { self.cycle.place(now).1 }) as f32
    }

    pub(super) fn seek(&mut self, time: f32) {
        (self.clock, self.cut) = (Some(Clock::at(time.into())), true);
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
        crate::motion::smooth(self.faded as f32 / self.fade)
    }

    #[inline]
    pub(super) fn fade_in(&mut self, delta: f64) {
        self.faded = (self.faded + delta).min(self.fade.into());
    }

    /// Takes a step, and adds its plays to the job. If it `leads`, its heaviest clip's markers fire.
    #[inline]
    pub(super) fn advance(&mut self, weight: f32, leads: bool, tick: &mut Tick<'_>) {
        let (clips, first) = (tick.clips, tick.job.plays.len());
        let play = |(clip, weight)| Play { clip, time: 0.0, previous: 0.0, laps: 0, cut: false, weight };
        let length = match &self.source {
            Source::Clip(clip) => {
                tick.job.plays.push(play((*clip, 1.0)));
                clips[*clip].duration().into()
            }
            Source::Tree(tree) => {
                tick.job.plays.extend(tree.weigh(tick.parameters).filter(|(_, weight)| *weight > 0.0).map(play));
                // A still pose has no pace, and leaves it to the others.
                let timed = tick.job.plays[first..].iter().map(|play| (play.weight, clips[play.clip].duration()));
                let (weight, sum) = timed
                    .filter(|(_, length)| *length > 0.0)
                    .fold((0.0, 0.0), |sum, (w, length)| (sum.0 + w, sum.1 + w * length));
                if weight > 0.0 { f64::from(sum / weight) } else { self.cycle.length }
            }
        };
        let speed = tick.speed * self.speed;
        let old = std::mem::replace(&mut self.cycle.length, length);
        let clock = self.clock.get_or_insert_with(|| Clock::starting(if speed < 0.0 { length } else { 0.0 }));
        if old != length && old > 0.0 {
            clock.set(clock.now() / old * length);
        }
        let before = self.cycle.place(clock.now());
        let span = clock.advance(tick.delta * f64::from(speed));
        let (now, held) = (self.cycle.place(clock.now()), self.cycle.hold(clock.now()));
        if held != clock.now() {
            clock.set(held);
        }
        self.age += tick.delta * f64::from(speed.abs());

        let (plays, cut) = (&mut tick.job.plays[first..], std::mem::take(&mut self.cut));
        let stretch = |clip: &Clip| if length > 0.0 { f64::from(clip.duration()) / length } else { 0.0 };
        let heaviest = plays.iter().reduce(|best, play| if play.weight > best.weight { play } else { best });
        if let Some(clip) = heaviest.map(|play| &clips[play.clip]).filter(|clip| leads && !clip.markers().is_empty()) {
            for [from, to] in self.cycle.spans(span).map(|span| span.map(|time| time * stretch(clip))) {
                let crossed =
                    clip.markers().iter().filter(|(time, _)| from < f64::from(*time) && f64::from(*time) <= to);
                tick.news.extend(
                    crossed.map(|(_, name)| News::Marker(MarkerReached { node: tick.node, name: name.clone() })),
                );
            }
        }
        for play in plays {
            let [previous, time] = [before.1, now.1].map(|time| (time * stretch(&clips[play.clip])) as f32);
            *play =
                Play { time, previous, laps: (now.0 - before.0) as i32, cut, weight: play.weight * weight, ..*play };
        }
    }
}
