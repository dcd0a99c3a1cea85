//! A timeline's controls.

use fourfold_core::{NodeId, Result, require};

use super::player::Status;
use super::{Timeline, TimelinePosition};
use crate::blending;
use crate::component::Components;
use crate::playback::clock::{Clock, slack};
use crate::playback::{Host, MarkerReached};

/// The controls of a node's [`Timeline`].
#[derive(Debug)]
pub struct TimelineMut<'a> {
    pub(crate) host: &'a mut dyn Host,
    pub(crate) node: NodeId,
}

impl TimelineMut<'_> {
    fn change(&mut self, change: impl FnOnce(&mut Timeline)) -> Result<&mut Self> {
        let (node, (graph, _, animation)) = (self.node, self.host.split());
        let mut timeline = graph.get::<Timeline>(node)?.clone();
        change(&mut timeline);
        graph
            .check(animation, &timeline, graph.site(Some(node), None))
            .map_err(|error| error.context(graph.describe(node)))?;
        graph.put_with(animation, node, timeline);
        self.host.end_edit();
        Ok(self)
    }

    /// Plays on from where it is.
    pub fn play(&mut self) -> Result<&mut Self> {
        self.change(|timeline| {
            if !timeline.is_finished() || !timeline.cycle.is_over(timeline.clock().now(), timeline.speed) {
                timeline.player.status = Status::Playing;
            }
        })
    }

    /// Plays from its start, or from its end if its speed is negative, with the starting values that it first found.
    pub fn restart(&mut self) -> Result<&mut Self> {
        self.change(|timeline| {
            (timeline.player.clock, timeline.player.status) = (None, Status::Playing);
            timeline.player.lost.clear();
        })?;
        self.show()
    }

    /// Holds it where it is. It keeps its properties.
    pub fn pause(&mut self) -> Result<&mut Self> {
        self.change(|timeline| {
            if timeline.is_playing() {
                timeline.player.status = Status::Paused;
            }
        })
    }

    /// Sets how many of its seconds pass in each simulated one. Under zero, it plays backwards.
    pub fn set_speed(&mut self, speed: f32) -> Result<&mut Self> {
        self.change(|timeline| timeline.speed = speed)
    }

    /// Plays the other way from where it is, even if it has finished.
    pub fn reverse(&mut self) -> Result<&mut Self> {
        self.change(|timeline| {
            timeline.player.clock = Some(timeline.clock());
            (timeline.speed, timeline.player.status) = (-timeline.speed, Status::Playing);
        })
    }

    /// Jumps to a time or a label, and applies its values at once, so it can be scrubbed during a pause. A time beyond
    /// the first lap counts on through the repeats, and the end is that of the last. A finished timeline is left paused
    /// there.
    pub fn seek<'m>(&mut self, moment: impl Into<TimelinePosition<'m>>) -> Result<&mut Self> {
        let (node, timeline) = (self.node, self.host.graph().get::<Timeline>(self.node)?);
        let (clock, moment, total) = (timeline.clock(), moment.into(), timeline.cycle.total());
        require!(moment != TimelinePosition::End || total.is_finite(), "a timeline that repeats for ever has no end");
        let time = if moment == TimelinePosition::End { total } else { timeline.cycle.hold(timeline.resolve(moment)?) };
        let from = clock.now() + if clock.fresh { -slack(clock.now()) } else { slack(clock.now()) };
        let markers =
            (time > clock.now()).then(|| timeline.markers_in([from, time + slack(time)], clock.fresh.into(), true));
        self.change(|timeline| {
            timeline.player.clock = Some(if time == clock.now() { clock } else { Clock::at(time) });
            if timeline.is_finished() {
                timeline.player.status = Status::Paused;
            }
        })?;
        markers
            .into_iter()
            .flatten()
            .for_each(|name| self.host.split().0.events.post(Some(node), || MarkerReached { node, name }));
        self.show()
    }

    fn show(&mut self) -> Result<&mut Self> {
        let (graph, physics, animation) = self.host.split();
        animation.show_timeline(graph, self.node, None);
        blending::show_blends(graph, physics);
        self.host.end_edit();
        Ok(self)
    }
}
