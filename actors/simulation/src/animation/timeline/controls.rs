//! A timeline's controls.

use fourfold_messages::{NodeId, Result, require};

use super::player::Status;
use super::{Moment, Timeline};
use crate::World;
use crate::animation::MarkerReached;
use crate::animation::clock::{Clock, slack};

/// The controls of a node's [`Timeline`].
#[derive(Debug)]
pub struct TimelineMut<'a> {
    world: &'a mut World,
    node: NodeId,
}

impl TimelineMut<'_> {
    fn change(&mut self, change: impl FnOnce(&mut Timeline)) -> Result<&mut Self> {
        self.world.modify(self.node, change).map(|()| self)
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
    pub fn seek<'m>(&mut self, moment: impl Into<Moment<'m>>) -> Result<&mut Self> {
        let (node, timeline) = (self.node, self.world.get::<Timeline>(self.node)?);
        let (clock, moment, total) = (timeline.clock(), moment.into(), timeline.cycle.total());
        require!(moment != Moment::End || total.is_finite(), "a timeline that repeats for ever has no end");
        let time = if moment == Moment::End { total } else { timeline.cycle.hold(timeline.resolve(moment)?) };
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
            .for_each(|name| self.world.events.post(Some(node), || MarkerReached { node, name }));
        self.show()
    }

    fn show(&mut self) -> Result<&mut Self> {
        self.world.show_timeline(self.node, None);
        self.world.show_blends();
        self.world.sync_physics();
        Ok(self)
    }
}

impl World {
    /// The controls of a node's timeline.
    pub fn timeline_mut(&mut self, node: NodeId) -> Result<TimelineMut<'_>> {
        self.get::<Timeline>(node)?;
        Ok(TimelineMut { world: self, node })
    }
}
