//! Timelines: tweens, markers and other timelines, placed in time.

mod controls;
mod markers;
mod plan;
mod player;
mod sampling;
mod tween;

use std::sync::Arc;

use fourfold_animation::{Animatable, Channel, Property};
use fourfold_core::{Error, ErrorCode, NodeId, Result, require};
use serde::{Deserialize, Serialize};

use super::clock::{Cycle, Repeat};
use crate::component::SAMPLE_NODE;
pub use controls::TimelineMut;
use player::Player;
pub(crate) use player::TemporaryNode;
pub use player::TimelineFinished;
pub(super) use sampling::TimelineChunk;
use tween::AnyTween;
pub use tween::Tween;

const NESTING_LIMIT: usize = 32;

/// A time in a timeline. It is made from seconds or from a label.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum TimelinePosition<'a> {
    /// Seconds from the start.
    Time(f32),
    /// Where a label is.
    Label(&'a str),
    /// The end of all that it has so far.
    End,
}

impl From<f32> for TimelinePosition<'_> {
    fn from(time: f32) -> Self {
        Self::Time(time)
    }
}

impl<'a> From<&'a str> for TimelinePosition<'a> {
    fn from(label: &'a str) -> Self {
        Self::Label(label)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Item {
    Tween(AnyTween),
    Marker {
        name: Arc<str>,
        on_seek: bool,
    },
    Label(Arc<str>),
    /// A timeline with a clock of its own, whose entries are the next `count`.
    Nested {
        cycle: Cycle,
        speed: f32,
        count: usize,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Entry {
    start: f64,
    item: Item,
}

/// The entries of one level, each with those that are nested in it.
fn level(mut entries: &[Entry]) -> impl Iterator<Item = (&Entry, &[Entry])> {
    std::iter::from_fn(move || {
        let (first, rest) = entries.split_first()?;
        let (nested, later) =
            rest.split_at_checked(if let Item::Nested { count, .. } = first.item { count } else { 0 })?;
        entries = later;
        Some((first, nested))
    })
}

/// A component that plays tweens, markers and other timelines, each from its own time. Its values are a pure function
/// of its time, so it can be scrubbed and reversed.
///
/// From when it is put on a node until it ends, it holds every property that it animates, and takes them from any other
/// timeline or animator, with a warning. Of two of its own tweens of one property, the later to start wins. It
/// stands still while its own node is disabled, and animates other nodes whether they are or not.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[must_use]
pub struct Timeline {
    entries: Arc<Vec<Entry>>,
    cycle: Cycle,
    speed: f32,
    decorative: bool,
    #[serde(default)]
    real_time: bool,
    /// Where the latest tween or timeline was put.
    latest: f64,
    depth: usize,
    /// The first mistake in building it, for which it will be refused.
    flaw: Option<String>,
    player: Player,
}

impl Default for Timeline {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Animatable> From<Tween<T>> for Timeline {
    fn from(tween: Tween<T>) -> Self {
        let (tween, mut timeline) = (tween.into_any(), Self::new());
        timeline.note(tween.check());
        timeline.cycle.length = tween.duration.into();
        timeline.push(0.0, Item::Tween(tween))
    }
}

impl Timeline {
    /// An empty timeline that plays once.
    pub fn new() -> Self {
        let (entries, flaw, player) = Default::default();
        Self {
            entries,
            cycle: Cycle::once(0.0),
            speed: 1.0,
            decorative: false,
            real_time: false,
            latest: 0.0,
            depth: 0,
            flaw,
            player,
        }
    }

    /// The sample that the defaults of scene files come from.
    fn sample() -> Self {
        Tween::to(SAMPLE_NODE, Property::X, 0.0, 1.0).into()
    }

    fn note<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| _ = self.flaw.get_or_insert(error.to_string())).ok()
    }

    fn resolve(&self, moment: TimelinePosition<'_>) -> Result<f64> {
        let time = match moment {
            TimelinePosition::Time(time) => time.into(),
            TimelinePosition::End => self.cycle.length,
            TimelinePosition::Label(wanted) => {
                let found = level(&self.entries)
                    .find(|(entry, _)| matches!(&entry.item, Item::Label(name) if **name == *wanted));
                found
                    .ok_or_else(|| Error::new(ErrorCode::NotFound, format!("the timeline has no label {wanted:?}")))?
                    .0
                    .start
            }
        };
        require!(moment != TimelinePosition::End || time.is_finite(), "a timeline that repeats for ever has no end");
        require!(time >= 0.0 && time.is_finite(), "the time {time} is negative or not finite");
        Ok(time)
    }

    fn push(mut self, start: f64, item: Item) -> Self {
        Arc::make_mut(&mut self.entries).push(Entry { start, item });
        self.cycle.length = self.cycle.length.max(start);
        self.player = Player::waiting(self.player.is_playing());
        self
    }

    fn place(mut self, moment: TimelinePosition<'_>, item: Item) -> Self {
        let start = self.note(self.resolve(moment));
        self.push(start.unwrap_or(0.0), item)
    }

    fn nest(mut self, start: f64, inner: Self) -> Self {
        let Self { cycle, speed, .. } = inner;
        self.note(inner.check());
        if speed == 0.0 {
            self.flaw.get_or_insert("a nested timeline's speed cannot be zero".into());
        }
        let plain = cycle.repeat == Repeat::Times(1) && speed == 1.0;
        if !plain {
            self = self.push(start, Item::Nested { cycle, speed, count: inner.entries.len() });
        }
        let entries = Arc::make_mut(&mut self.entries);
        for (entry, nested) in level(&inner.entries) {
            entries.push(Entry { start: entry.start + if plain { start } else { 0.0 }, item: entry.item.clone() });
            entries.extend_from_slice(nested);
        }
        self.cycle.length = self.cycle.length.max(start + cycle.total() / f64::from(speed.abs()));
        let (depth, player) =
            (self.depth.max(inner.depth + usize::from(!plain)), Player::waiting(self.player.is_playing()));
        Self { latest: start, depth, player, ..self }
    }

    /// Adds a tween or a timeline at a time or a label.
    pub fn at<'a>(mut self, moment: impl Into<TimelinePosition<'a>>, inner: impl Into<Self>) -> Self {
        let start = self.note(self.resolve(moment.into()));
        self.nest(start.unwrap_or(0.0), inner.into())
    }

    /// Adds a tween or a timeline after all that it has so far.
    pub fn then(self, inner: impl Into<Self>) -> Self {
        self.at(TimelinePosition::End, inner)
    }

    /// Adds a tween or a timeline that starts with the one that was added last.
    pub fn with(self, inner: impl Into<Self>) -> Self {
        let start = self.latest;
        self.nest(start, inner.into())
    }

    /// Adds seconds in which nothing happens.
    pub fn wait(mut self, seconds: f32) -> Self {
        self.cycle.length += self.note(self.resolve(seconds.into())).unwrap_or(0.0);
        self
    }

    /// Names a time, for placing things and for seeking.
    pub fn label<'a>(self, moment: impl Into<TimelinePosition<'a>>, name: &str) -> Self {
        self.place(moment.into(), Item::Label(name.into()))
    }

    /// Has it emit [`MarkerReached`](crate::MarkerReached) each time that it plays forwards past a time. A seek passes
    /// over it.
    pub fn marker<'a>(self, moment: impl Into<TimelinePosition<'a>>, name: &str) -> Self {
        self.place(moment.into(), Item::Marker { name: name.into(), on_seek: false })
    }

    /// Adds a marker that a seek forwards fires too.
    pub fn insistent_marker<'a>(self, moment: impl Into<TimelinePosition<'a>>, name: &str) -> Self {
        self.place(moment.into(), Item::Marker { name: name.into(), on_seek: true })
    }

    /// Sets how many times it plays.
    pub fn repeat(self, repeat: Repeat) -> Self {
        Self { cycle: Cycle { repeat, ..self.cycle }, player: Player::waiting(self.player.is_playing()), ..self }
    }

    /// Has it play this many times, forwards and backwards in turn.
    pub fn ping_pong(self, repeat: Repeat) -> Self {
        Self { cycle: Cycle { ping_pong: true, ..self.cycle }, ..self }.repeat(repeat)
    }

    /// Sets how many of its seconds pass in each simulated one. Under zero, it plays backwards from its end.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Has it wait at its start until it is told to play. A nested timeline follows the one that it is in.
    pub fn paused(self) -> Self {
        Self { player: Player::waiting(false), ..self }
    }

    /// Marks it as only for show. While [motion is reduced](crate::World::is_motion_reduced) it goes straight to its
    /// end, firing its markers, or stands still if it has no end. A nested timeline follows the one that it is in.
    pub fn decorative(self) -> Self {
        Self { decorative: true, ..self }
    }

    /// Has it play in real time, so that it goes on during a pause and ignores the time scale, as suits a widget or a camera. Its
    /// progress is recorded as input is. Unpaced or in lockstep, it has a step's length for each step. A nested timeline follows
    /// the one that it is in.
    pub fn real_time(self) -> Self {
        Self { real_time: true, ..self }
    }

    /// How many of its seconds one lap lasts.
    pub fn duration(&self) -> f32 {
        self.cycle.length as f32
    }

    /// Each tween's node and property.
    pub(crate) fn bindings(&self) -> impl Iterator<Item = (NodeId, Channel)> {
        self.entries.iter().filter_map(|entry| match &entry.item {
            Item::Tween(tween) => Some((tween.node, tween.channel)),
            _ => None,
        })
    }

    /// One that was written by hand need not give its length.
    fn measure(&mut self) {
        let end = |(entry, _): (&Entry, _)| match &entry.item {
            Item::Tween(tween) => entry.start + f64::from(tween.duration),
            Item::Nested { cycle, speed, .. } => entry.start + cycle.total() / f64::from(speed.abs()),
            Item::Marker { .. } | Item::Label(_) => entry.start,
        };
        if self.cycle.length == 0.0 {
            self.cycle.length = level(&self.entries).map(end).fold(0.0, f64::max);
        }
    }

    fn check(&self) -> Result<()> {
        require!(self.flaw.is_none(), "{}", self.flaw.as_deref().unwrap_or_default());
        require!(self.speed.is_finite(), "the timeline's speed {} is not finite", self.speed);
        self.cycle.check()?;
        require!(self.depth <= NESTING_LIMIT, "timelines are nested deeper than the limit of {NESTING_LIMIT}");
        Ok(())
    }
}

/// The builder keeps these right, and a file may not have.
fn check_entries(entries: &[Entry], depth: usize) -> Result<()> {
    require!(depth <= NESTING_LIMIT, "timelines are nested deeper than the limit of {NESTING_LIMIT}");
    let mut count = 0;
    for (Entry { start, item }, nested) in level(entries) {
        require!(*start >= 0.0 && start.is_finite(), "the time {start} is negative or not finite");
        match item {
            Item::Tween(tween) => tween.check()?,
            Item::Nested { cycle, speed, .. } => {
                require!(speed.is_normal(), "a nested timeline's speed is zero or not finite");
                cycle.check().and(check_entries(nested, depth + 1))?;
            }
            Item::Marker { .. } | Item::Label(_) => {}
        }
        count += 1 + nested.len();
    }
    require!(count == entries.len(), "a nested timeline counts more entries than there are");
    Ok(())
}
