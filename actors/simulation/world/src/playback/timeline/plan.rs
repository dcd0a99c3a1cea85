//! A timeline's values as a pure function of time: for each property, its tweens in order, with their starts resolved.

use std::ops::Range;

use fourfold_animation::{Channel, Sample, ValueKind};
use fourfold_core::NodeId;
use glam::Vec4;
use rustc_hash::{FxHashMap, FxHashSet};

use super::tween::{AnyTween, Leg};
use super::{Entry, Item, level};
use crate::playback::clock::{Cycle, slack};

/// A nested timeline, as one property has it.
#[derive(Clone, Debug)]
struct Group {
    /// The outer time at which the clock is at its start.
    start: f64,
    speed: f32,
    cycle: Cycle,
    pieces: Range<usize>,
    /// Whether the value jumps from one lap to the next.
    jumps: bool,
}

#[derive(Clone, Debug)]
enum Shape {
    Leg(Leg),
    Group(Box<Group>),
}

#[derive(Clone, Debug)]
struct Piece {
    /// When it takes over from the one before.
    start: f64,
    /// How many jumps there are up to its start.
    jumps: u32,
    shape: Shape,
}

#[derive(Debug)]
pub(super) struct Lane {
    pub(super) node: NodeId,
    pub(super) channel: Channel,
    pieces: Range<usize>,
    /// Whether its value ever jumps, other than at the end of the whole timeline's lap.
    jumps: bool,
    jumps_at_wrap: bool,
}

#[derive(Debug, Default)]
pub(super) struct Plan {
    pub(super) lanes: Vec<Lane>,
    pieces: Vec<Piece>,
    pub(super) has_markers: bool,
}

/// One property's entries at one level.
enum Draft {
    Tween(AnyTween),
    Nested { start: f64, speed: f32, cycle: Cycle, drafts: Vec<(f64, Self)> },
}

type Drafts = FxHashMap<(NodeId, Channel), Vec<(f64, Draft)>>;

/// Sorts the entries by property, each with the time at which it takes over. If one axis of a node's position is
/// tweened alone, all its position's tweens are taken axis by axis.
fn draft(entries: &[Entry]) -> Drafts {
    let on_axis = |entry: &Entry| match entry.item {
        Item::Tween(AnyTween { node, channel: Channel::X | Channel::Y | Channel::Z, .. }) => Some(node),
        _ => None,
    };
    draft_level(entries, &entries.iter().filter_map(on_axis).collect())
}

fn draft_level(entries: &[Entry], by_axis: &FxHashSet<NodeId>) -> Drafts {
    let mut lanes = Drafts::default();
    for (&Entry { start, ref item }, nested) in level(entries) {
        let mut add =
            |tween: AnyTween| lanes.entry((tween.node, tween.channel)).or_default().push((start, Draft::Tween(tween)));
        match *item {
            Item::Tween(tween) if tween.channel == Channel::Position && by_axis.contains(&tween.node) => {
                tween.by_axis().into_iter().for_each(add);
            }
            Item::Tween(tween) => add(tween),
            Item::Nested { cycle, speed, .. } => {
                for (key, drafts) in draft_level(nested, by_axis) {
                    let lead = if speed > 0.0 { drafts[0].0 / f64::from(speed) } else { 0.0 };
                    lanes.entry(key).or_default().push((start + lead, Draft::Nested { start, speed, cycle, drafts }));
                }
            }
            Item::Marker { .. } | Item::Label(_) => {}
        }
    }
    lanes.values_mut().for_each(|drafts| drafts.sort_by(|a, b| a.0.total_cmp(&b.0)));
    lanes
}

/// The properties that a plan will have lanes for, in order.
pub(super) fn lanes(entries: &[Entry]) -> Vec<(NodeId, Channel)> {
    let mut keys: Vec<_> = draft(entries).into_keys().collect();
    keys.sort_unstable();
    keys
}

/// A property of which two tweens at one level run at once.
pub(super) fn overlap(entries: &[Entry]) -> Option<(NodeId, Channel)> {
    fn overlaps(drafts: &[(f64, Draft)]) -> bool {
        drafts.iter().enumerate().any(|(index, (start, draft))| match draft {
            Draft::Tween(tween) => {
                drafts.get(index + 1).is_some_and(|(next, _)| next + slack(*next) < start + f64::from(tween.duration))
            }
            Draft::Nested { drafts, .. } => overlaps(drafts),
        })
    }
    draft(entries).into_iter().filter(|(_, drafts)| overlaps(drafts)).map(|(key, _)| key).min()
}

#[inline]
fn share_of(leg: &Leg, start: f64, time: f64) -> f32 {
    let elapsed = time - start;
    if elapsed + slack(time) >= f64::from(leg.duration) { 1.0 } else { (elapsed as f32 / leg.duration).max(0.0) }
}

/// A lane, with the tween that it was last in. While time stays in that, the plan need not be fetched from memory.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cursor {
    pub(super) node: NodeId,
    pub(super) channel: Channel,
    /// With the times at which it takes over and is taken over from.
    leg: Option<(Leg, [f64; 2])>,
}

impl Cursor {
    /// What [`Plan::value`] gives, if both places are in the tween.
    #[inline]
    pub(super) fn value(&self, [before, now]: [(f64, f64); 2]) -> Option<Sample> {
        let (leg, [start, end]) = self.leg.as_ref().filter(|_| before.0 == now.0)?;
        let is_within = |time: f64| (*start..*end).contains(&(time + slack(time)));
        (is_within(before.1) && is_within(now.1))
            .then(|| Sample { value: leg.value(self.channel.kind(), share_of(leg, *start, now.1)), snap: false })
    }
}

fn differ(kind: ValueKind, a: Vec4, b: Vec4) -> bool {
    let tolerance = 1e-4 * a.abs().max_element().max(1.0);
    !(a.abs_diff_eq(b, tolerance) || (kind == ValueKind::Rotation && a.abs_diff_eq(-b, tolerance)))
}

impl Plan {
    /// `bases` has each property that the entries animate, in order, with its value before any tween.
    pub(super) fn new(entries: &[Entry], cycle: Cycle, bases: &[(NodeId, Channel, Vec4)]) -> Self {
        let has_markers = entries.iter().any(|entry| matches!(entry.item, Item::Marker { .. }));
        let (mut plan, drafts) = (Self { has_markers, ..Self::default() }, draft(entries));
        for (&(node, channel, base), drafts) in bases.iter().filter_map(|key| Some((key, drafts.get(&(key.0, key.1))?)))
        {
            let first = plan.pieces.len();
            let pieces = plan.resolve(channel.kind(), drafts, base);
            let jumps = plan.pieces[first..].iter().any(|piece| match &piece.shape {
                Shape::Leg(leg) => piece.jumps > 0 || leg.duration == 0.0,
                Shape::Group(group) => piece.jumps > 0 || group.jumps,
            });
            let jumps_at_wrap = plan.jumps_at_wrap(channel.kind(), &pieces, cycle);
            plan.lanes.push(Lane { node, channel, pieces, jumps, jumps_at_wrap });
        }
        plan.pieces.shrink_to_fit();
        plan
    }

    fn jumps_at_wrap(&self, kind: ValueKind, pieces: &Range<usize>, cycle: Cycle) -> bool {
        let at = |time| self.follow(kind, &self.pieces[pieces.clone()], time).0;
        !cycle.ping_pong && cycle.total() > cycle.length && differ(kind, at(0.0), at(cycle.length))
    }

    fn resolve(&mut self, kind: ValueKind, drafts: &[(f64, Draft)], base: Vec4) -> Range<usize> {
        let mut pieces: Vec<Piece> = Vec::with_capacity(drafts.len());
        for &(takes_over, ref draft) in drafts {
            let present = if pieces.is_empty() { base } else { self.follow(kind, &pieces, takes_over).0 };
            let shape = match *draft {
                Draft::Tween(tween) => Shape::Leg(tween.starting(present)),
                Draft::Nested { start, speed, cycle, ref drafts } => {
                    let pieces = self.resolve(kind, drafts, present);
                    let jumps = self.jumps_at_wrap(kind, &pieces, cycle);
                    Shape::Group(Box::new(Group { start, speed, cycle, pieces, jumps }))
                }
            };
            let mut piece = Piece { start: takes_over, jumps: 0, shape };
            if let Some(before) = pieces.last() {
                piece.jumps = before.jumps + u32::from(differ(kind, present, self.sample(kind, &piece, takes_over).0));
            }
            pieces.push(piece);
        }
        self.pieces.extend(pieces);
        self.pieces.len() - drafts.len()..self.pieces.len()
    }

    /// The value at a time, and a number that is the same for two times unless there is a jump between them.
    #[inline]
    fn follow(&self, kind: ValueKind, pieces: &[Piece], time: f64) -> (Vec4, i64) {
        let reached = time + slack(time);
        self.sample(kind, &pieces[pieces.partition_point(|piece| piece.start <= reached).saturating_sub(1)], time)
    }

    #[inline]
    fn sample(&self, kind: ValueKind, piece: &Piece, time: f64) -> (Vec4, i64) {
        match &piece.shape {
            Shape::Leg(leg) => {
                let share = share_of(leg, piece.start, time);
                (leg.value(kind, share), i64::from(piece.jumps) - i64::from(leg.duration == 0.0 && share < 1.0))
            }
            Shape::Group(group) => {
                let (value, stretch) = self.sample_group(kind, group, time);
                (value, stretch.wrapping_mul(1 << 16).wrapping_add(piece.jumps.into()))
            }
        }
    }

    fn sample_group(&self, kind: ValueKind, group: &Group, time: f64) -> (Vec4, i64) {
        let clock = group.cycle.start(group.speed) + (time - group.start).max(0.0) * f64::from(group.speed);
        let (lap, time) = group.cycle.place(clock);
        let (value, stretch) = self.follow(kind, &self.pieces[group.pieces.clone()], time);
        (value, stretch.wrapping_mul(31).wrapping_add(if group.jumps { lap as i64 } else { 0 }))
    }

    /// A lane's value at the second of two places, each a lap and a time within it.
    #[inline]
    pub(super) fn value(&self, lane: &Lane, [before, now]: [(f64, f64); 2]) -> Sample {
        let (kind, pieces) = (lane.channel.kind(), &self.pieces[lane.pieces.clone()]);
        let (value, stretch) = self.follow(kind, pieces, now.1);
        let snap = (lane.jumps_at_wrap && before.0 != now.0)
            || (lane.jumps && self.follow(kind, pieces, before.1).1 != stretch);
        Sample { value, snap }
    }

    pub(super) fn cursor(&self, lane: &Lane, time: f64) -> Cursor {
        let (pieces, reached) = (&self.pieces[lane.pieces.clone()], time + slack(time));
        let next = pieces.partition_point(|piece| piece.start <= reached).max(1);
        let times = [pieces[next - 1].start, pieces.get(next).map_or(f64::INFINITY, |piece| piece.start)];
        let leg = if let Shape::Leg(leg) = pieces[next - 1].shape { Some((leg, times)) } else { None };
        Cursor { node: lane.node, channel: lane.channel, leg }
    }

    /// Whether a lane's value at a time is far from another.
    pub(super) fn departs(&self, lane: &Lane, time: f64, value: Vec4) -> bool {
        let kind = lane.channel.kind();
        differ(kind, self.follow(kind, &self.pieces[lane.pieces.clone()], time).0, value)
    }
}
