//! Pause, slow motion, and scrubbing through the world's history.

use fourfold::Result;
use fourfold::prelude::*;
use fourfold::ui::{
    Activated, Align, Button, Edges, Layout, Length, Panel, Slider, Toggle, Toggled, Tooltip, ValueChanged,
};

use super::{Changed, STEPS_A_SECOND, charts, panel};

/// How far back the history goes.
pub(super) const SECONDS: u64 = 20;
const SLOW: f64 = 0.01;

#[derive(Clone, Copy)]
pub(super) struct Transport {
    pause: NodeId,
    scrubber: NodeId,
    slow: NodeId,
}

fn seek(world: &mut World, seconds_ago: f32) -> Result<()> {
    let (first, present) = world.history().into_inner();
    world.seek(present.saturating_sub((seconds_ago * STEPS_A_SECOND as f32).round() as u64).max(first))
}

pub(super) fn spawn(world: &mut World) -> Result<Transport> {
    let [start, end, bottom] = [panel::WIDTH + 32.0, charts::WIDTH + 32.0, 16.0].map(Length::from);
    let place = Layout::row().pinned(Edges { start, end, bottom, top: Length::Auto }).wrap(true).align(Align::Center);
    let bar = Parent(world.spawn((Panel::new(), place.padding(12.0)))?);
    let button = |world: &mut World, name, about, act: fn(&mut World) -> Result<()>| -> Result<NodeId> {
        let node = world.spawn((bar, Button::new(name), Tooltip::new(about), Layout::row().width(76.0)))?;
        world.on(node, move |world, _: &Activated| act(world).and_then(|()| world.emit(None, Changed)))?;
        Ok(node)
    };
    let pause = button(world, "Pause", "Stops the run, or lets it go on", |world| {
        world.set_paused(!world.is_paused());
        Ok(())
    })?;
    button(world, "Replay", "Plays the history from its start", |world| {
        seek(world, SECONDS as f32).map(|()| world.set_paused(false))
    })?;
    button(world, "Live", "Returns to the present", |world| seek(world, 0.0).map(|()| world.set_paused(false)))?;

    let scrubber = world.spawn((bar, Layout::row().grow(1.0).margin(Edges::axes(6.0, 0.0))))?;
    world
        .on(scrubber, |world, slid: &ValueChanged| seek(world, -slid.value).and_then(|()| world.emit(None, Changed)))?;

    let slow = world.spawn((bar, Toggle::new("Slow"), Tooltip::new("A hundredth of real time")))?;
    world.on(slow, |world, toggled: &Toggled| world.set_time_scale(if toggled.on { SLOW } else { 1.0 }))?;
    Ok(Transport { pause, scrubber, slow })
}

impl Transport {
    pub(super) fn show(self, world: &mut World) -> Result<()> {
        let (paused, slow) = (world.is_paused(), world.time_scale() < 1.0);
        let behind = (world.history().end() - world.time().step()) * 100 / STEPS_A_SECOND;
        let history = Slider::new("History, s", -(SECONDS as f32)..=0.0).step(0.01);
        world.set(self.scrubber, history.value(behind as f32 / -100.0))?;
        world.set(self.pause, Button::new(if paused { "Play" } else { "Pause" }).primary(true))?;
        world.set(self.slow, Toggle::new("Slow").on(slow))
    }
}
