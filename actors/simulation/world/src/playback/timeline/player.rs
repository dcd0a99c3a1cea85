//! Playing a timeline.

use std::sync::{Arc, OnceLock};

use fourfold_animation::Channel;
use fourfold_core::{NodeId, Result, WarningCode};
use fourfold_graph::{Event, SceneGraph};
use glam::Vec4;
use serde::{Deserialize, Serialize};

use super::plan::Plan;
use super::{Timeline, plan};
use crate::component::{Components, Descriptor, Exposure, Site, defaults};
use crate::playback::Animation;
use crate::playback::animator::Animator;
use crate::playback::claims::{Holder, describe_holder};
use crate::playback::clock::Clock;

/// A timeline played to its end, or backwards to its start. It is emitted on its node. The values stay, and it gives up
/// its properties.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TimelineFinished {
    /// The timeline's node.
    pub node: NodeId,
}

impl Event for TimelineFinished {}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Status {
    #[default]
    Playing,
    Paused,
    Finished,
}

/// What a timeline found when it first played.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct StartValues {
    bases: Vec<(NodeId, Channel, Vec4)>,
    #[serde(skip)]
    plan: OnceLock<Plan>,
}

impl StartValues {
    pub(super) fn plan(&self, timeline: &Timeline) -> &Plan {
        self.plan.get_or_init(|| Plan::new(&timeline.entries, timeline.cycle, &self.bases))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Player {
    pub(super) status: Status,
    /// `None` until it first plays or is told a time.
    pub(super) clock: Option<Clock>,
    pub(super) outset: Option<Arc<StartValues>>,
    /// What later timelines have taken from it.
    pub(super) lost: Vec<(NodeId, Channel)>,
}

/// Marks a node that was spawned only to carry a timeline.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct TemporaryNode;

impl Descriptor for TemporaryNode {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "Lent";
    const EXPOSURE: Exposure = Exposure::Stored;
}

#[inline]
pub(super) fn is_lost(lost: &[(NodeId, Channel)], node: NodeId, channel: Channel) -> bool {
    lost.iter().any(|&(of, lost)| of == node && lost.overlapping().any(|rival| rival == channel))
}

impl Player {
    pub(super) fn waiting(playing: bool) -> Self {
        Self { status: if playing { Status::Playing } else { Status::Paused }, ..Self::default() }
    }

    pub(super) fn is_playing(&self) -> bool {
        self.status == Status::Playing
    }
}

impl Timeline {
    /// Whether it has reached the end that it is running towards.
    pub(super) fn has_run_out(&self) -> bool {
        self.speed != 0.0 && self.cycle.is_over(self.clock().now(), self.speed)
    }

    /// Whether it must play on with nothing left to animate, because it has markers to fire and an end.
    pub(super) fn awaits_markers(&self, has_markers: bool) -> bool {
        has_markers && self.cycle.total().is_finite()
    }

    /// The seconds into its present lap.
    pub fn time(&self) -> f32 {
        self.cycle.place(self.clock().now()).1 as f32
    }

    /// Whether it is neither paused nor finished.
    pub fn is_playing(&self) -> bool {
        self.player.is_playing()
    }

    /// Whether it has played to an end.
    pub fn is_finished(&self) -> bool {
        self.player.status == Status::Finished
    }

    /// The values that it found when it began, of what it still holds.
    pub(in crate::playback) fn bases(&self) -> impl Iterator<Item = (NodeId, Channel, Vec4)> {
        let bases = self.player.outset.iter().filter(|_| !self.is_finished()).flat_map(|outset| &outset.bases);
        bases.copied().filter(|&(node, channel, _)| !is_lost(&self.player.lost, node, channel))
    }

    pub(super) fn clock(&self) -> Clock {
        self.player.clock.unwrap_or_else(|| Clock::starting(self.cycle.start(self.speed)))
    }

    /// It may name a property more than once.
    pub(in crate::playback) fn held(&self) -> impl Iterator<Item = (NodeId, Channel)> {
        self.bindings().filter(|binding| !self.is_finished() && !self.player.lost.contains(binding))
    }

    /// Moves the clock, and returns the span that it crossed.
    #[inline]
    pub(super) fn advance(&mut self, delta: f64, reduced: bool) -> [f64; 2] {
        let (mut clock, total) = (self.clock(), self.cycle.total());
        let stride = match reduced && self.decorative {
            true if total.is_finite() && self.speed != 0.0 => (total + delta).copysign(self.speed.into()),
            true => 0.0,
            false => delta * f64::from(self.speed),
        };
        let span = clock.advance(stride);
        let held = self.cycle.hold(clock.now());
        self.player.clock = Some(if held == clock.now() { clock } else { Clock::at(held) });
        span
    }
}

impl Descriptor for Timeline {
    type Subsystem = Animation;

    const TYPE_NAME: &'static str = "Timeline";
    const RANK: i32 = 8;

    defaults! {
        Cycle = Timeline::new(), at "/cycle";
        AnyTween = Self::sample(), at "/entries/0/item/Tween" needs node channel duration end;
        Player = Self::sample(), at "/player" => runs clock outset lost;
        Timeline = Timeline::new() => runs latest depth flaw;
    }

    fn acts_on_state(&self) -> bool {
        self.bindings().any(|(node, _)| !node.is_transient())
    }

    fn validate(&self, graph: &SceneGraph, animation: &Animation, site: Site) -> Result<()> {
        self.check()?;
        let present = site.node.and_then(|node| graph.get::<Self>(node).ok());
        if present.is_some_and(|present| Arc::ptr_eq(&present.entries, &self.entries)) {
            return Ok(());
        }
        super::check_entries(&self.entries, 0)?;
        self.bindings().try_for_each(|(node, channel)| animation.check_channel(graph, node, channel, site.node))
    }

    fn check_stored(&self) -> Result<()> {
        super::check_entries(&self.entries, 0)
    }

    fn changed(graph: &mut SceneGraph, animation: &mut Animation, node: NodeId, old: Option<&Self>) {
        let new = graph.stores.component_mut::<Self>(node.slot());
        animation.may_have_real_time |= new.as_ref().is_some_and(|new| new.real_time);
        let kept = old.zip(new.as_deref()).filter(|(old, new)| Arc::ptr_eq(&old.entries, &new.entries));
        if kept.is_some_and(|(old, new)| old.is_finished() == new.is_finished() && old.player.lost == new.player.lost) {
            return;
        }
        let overlap = new.as_ref().filter(|_| kept.is_none()).and_then(|new| plan::overlap(&new.entries));
        let wanted: Vec<_> = new.map_or_else(Vec::new, |new| {
            new.measure();
            new.player.lost.clear();
            new.held().collect()
        });
        old.into_iter()
            .flat_map(Self::held)
            .for_each(|(target, channel)| animation.free_channel(graph, target, channel));
        wanted.into_iter().for_each(|(target, channel)| animation.take_over(graph, target, channel, node));
        if let Some((target, channel)) = overlap {
            let message =
                format!("two tweens of its {} overlap, and the later one wins", animation.describe_channel(channel));
            graph.warn(WarningCode::AuthorityConflict, Some(target), message);
        }
    }
}

impl Animation {
    fn take_over(&mut self, graph: &mut SceneGraph, target: NodeId, channel: Channel, timeline: NodeId) {
        while let Some((channel, loser)) = self.rival(target, channel, Holder::Timeline(timeline)) {
            self.claims.remove(&(target, channel));
            (self.revised, self.settled) = (true, false);
            match loser {
                Holder::Animator(node) => graph.stores.edit(node, |it: &mut Animator| it.lose(target, channel)),
                Holder::Timeline(node) => {
                    graph.stores.edit(node, |it: &mut Timeline| it.player.lost.push((target, channel)))
                }
            }
            let (winner, loser) = (describe_holder(graph, Holder::Timeline(timeline)), describe_holder(graph, loser));
            let message = format!("{winner} takes its {} from {loser}", self.describe_channel(channel));
            graph.warn(WarningCode::AuthorityConflict, Some(target), message);
        }
        self.take_channel(graph, target, channel, Holder::Timeline(timeline));
    }

    fn begin_timeline(&self, graph: &mut SceneGraph, node: NodeId) {
        let keys = graph.get(node).map_or(Vec::new(), |timeline: &Timeline| plan::lanes(&timeline.entries));
        let base = |(target, channel)| (target, channel, self.read_channel(graph, target, channel).unwrap_or_default());
        let outset = StartValues { bases: keys.into_iter().map(base).collect(), plan: OnceLock::new() };
        graph.stores.edit(node, |timeline: &mut Timeline| timeline.player.outset = Some(Arc::new(outset)));
    }

    /// Applies the values of its present time, to which it played from `before` or else jumped. Returns whether it has
    /// markers, and whether it has nothing left to do.
    pub(super) fn show_timeline(&mut self, graph: &mut SceneGraph, node: NodeId, before: Option<f64>) -> (bool, bool) {
        let is_first = graph.get(node).is_ok_and(|timeline: &Timeline| timeline.player.outset.is_none());
        if is_first {
            self.begin_timeline(graph, node);
        }
        let Ok(timeline @ Timeline { player: Player { outset: Some(outset), lost, .. }, .. }) = graph.get(node) else {
            return (false, false);
        };
        let (now, plan) = (timeline.clock().now(), outset.plan(timeline));
        let places = [before.unwrap_or(now), now].map(|time| timeline.cycle.place(time));
        let mut changes = std::mem::take(&mut self.changes);
        for (lane, &(.., base)) in plan.lanes.iter().zip(&outset.bases) {
            if graph.contains(lane.node) && !is_lost(lost, lane.node, lane.channel) {
                let mut sample = plan.value(lane, places);
                sample.snap |= before.is_none() || (is_first && plan.departs(lane, places[0].1, base));
                changes.push((lane.node, lane.channel, sample));
            }
        }
        let outcome = (
            plan.has_markers,
            changes.is_empty() && !plan.lanes.is_empty() && !timeline.awaits_markers(plan.has_markers),
        );
        self.write_channels(graph, changes.drain(..), true);
        self.changes = changes;
        outcome
    }

    /// Ends a timeline, unless it has since been sent elsewhere.
    pub(crate) fn finish_timeline(&mut self, graph: &mut SceneGraph, node: NodeId) {
        let Ok(timeline) = graph.get::<Timeline>(node) else { return };
        let is_over = timeline.is_playing() && timeline.has_run_out();
        let is_live = |(target, channel)| graph.contains(target) && !is_lost(&timeline.player.lost, target, channel);
        let is_spent = graph.has::<TemporaryNode>(node)
            && timeline.bindings().next().is_some()
            && !timeline.bindings().any(is_live);
        if is_over || is_spent {
            let mut finished = timeline.clone();
            finished.player.status = Status::Finished;
            graph.put_with(self, node, finished);
        }
        if is_over {
            graph.events.post(Some(node), || TimelineFinished { node });
        }
    }
}
