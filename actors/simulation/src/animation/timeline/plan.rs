//! A timeline's values as a pure function of time: for each property, its tweens in order, with their starts resolved.

use std::ops::Range;

use fourfold_animation::{Channel, Sample, ValueKind};
use fourfold_messages::NodeId;
use glam::Vec4;
use rustc_hash::FxHashMap;

use super::tween::{AnyTween, Leg};
use super::{Entry, Item, level};
use crate::animation::clock::{Cycle, slack};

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

/// Sorts the entries by property, each with the time at which it takes over.
fn draft(entries: &[Entry]) -> FxHashMap<(NodeId, Channel), Vec<(f64, Draft)>> {
    let mut lanes = FxHashMap::<_, Vec<_>>::default();
    for (&Entry { start, ref item }, nested) in level(entries) {
        match *item {
            Item::Tween(tween) => {
                lanes.entry((tween.node, tween.channel)).or_default().push((start, Draft::Tween(tween)))
            }
            Item::Nested { cycle, speed, .. } => {
                for (key, drafts) in draft(nested) {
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
                let elapsed = time - piece.start;
                let is_over = elapsed + slack(time) >= f64::from(leg.duration);
                let share = if is_over { 1.0 } else { (elapsed as f32 / leg.duration).max(0.0) };
                (leg.value(kind, share), i64::from(piece.jumps) - i64::from(leg.duration == 0.0 && !is_over))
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

    /// Whether a lane's value at a time is far from another.
    pub(super) fn departs(&self, lane: &Lane, time: f64, value: Vec4) -> bool {
        let kind = lane.channel.kind();
        differ(kind, self.follow(kind, &self.pieces[lane.pieces.clone()], time).0, value)
    }
}
