//! The panel on the screen, and the keys that do the same.

use fourfold::Result;
use fourfold::prelude::*;
use fourfold::ui::{Activated, Button, Label, Layout, Panel, Slider, Toggle, Toggled, Tooltip, ValueChanged};
use serde::{Deserialize, Serialize};

use crate::mixer::{MOTOR_SPEED, MOTOR_TORQUE};

const SLOW: f64 = 0.15;
const HINT: &str = "Click a body to push it, or drag it to throw it. Drag elsewhere to orbit.";

/// Counted in the world, so that it is in snapshots.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Collisions(u32);

impl Resource for Collisions {
    const NAME: &'static str = "Collisions";
}

pub(crate) fn spawn(world: &mut World, motor: NodeId, timeline: NodeId, ball: NodeId) -> Result<()> {
    let panel =
        Parent(world.spawn((Panel::new(), Layout::column().at(16.0, 16.0).width(236.0).padding(16.0).gap(12.0)))?);
    world.spawn((panel, Label::heading("Everything moves")))?;
    time_controls(world, panel)?;

    let speed = world.spawn((panel, Slider::new("Motor, rad/s", -2.0..=2.0).step(0.1).value(MOTOR_SPEED)))?;
    world.on(speed, move |world, slid: &ValueChanged| {
        world.modify(motor, |joint: &mut Joint| *joint = joint.motor(slid.value, MOTOR_TORQUE))
    })?;

    let length = world.get::<Timeline>(timeline)?.duration();
    let scrubber =
        world.spawn((panel, Slider::new("Timeline, s", 0.0..=length), Tooltip::new("It scrubs during a pause too")))?;
    world.on(scrubber, move |world, slid: &ValueChanged| world.timeline_mut(timeline)?.seek(slid.value).map(drop))?;
    world.add_system("follow the timeline", Priority::UPDATE, move |world| {
        let time = world.get::<Timeline>(timeline)?.time();
        world.modify(scrubber, |slider: &mut Slider| slider.value = time)
    });

    let tally = world.spawn((panel, Label::new("The ball has yet to land")))?;
    world.insert_resource(Collisions::default())?;
    world.on(ball, move |world, _: &CollisionStarted| {
        let count = world.resource::<Collisions>().map_or(0, |collisions| collisions.0) + 1;
        world.insert_resource(Collisions(count))?;
        world.modify(tally, |label: &mut Label| label.text = format!("Ball's collisions: {count}"))
    })?;
    world.spawn((panel, Label::new(HINT).muted(true).scale(0.9))).map(drop)
}

fn time_controls(world: &mut World, panel: Parent) -> Result<()> {
    let row = Parent(world.spawn((panel, Layout::row()))?);
    let pause =
        world.spawn((row, Button::new("Pause").primary(true), Layout::row().grow(1.0), Tooltip::new("Space")))?;
    let step = world.spawn((row, Button::new("Step"), Layout::row().grow(1.0), Tooltip::new("Full stop")))?;
    let slow = world.spawn((panel, Toggle::new("Slow motion"), Tooltip::new("S")))?;

    let set_paused = move |world: &mut World, paused: bool| {
        world.set_paused(paused);
        world.modify(pause, |button: &mut Button| button.label = if paused { "Play" } else { "Pause" }.into())
    };
    let take_step = move |world: &mut World| set_paused(world, true).map(|()| world.request_steps(1));
    let set_slow = move |world: &mut World, on: bool| {
        world.set_time_scale(if on { SLOW } else { 1.0 })?;
        world.modify(slow, |toggle: &mut Toggle| toggle.on = on)
    };
    world.on(pause, move |world, _: &Activated| set_paused(world, !world.is_paused()))?;
    world.on(step, move |world, _: &Activated| take_step(world))?;
    world.on(slow, move |world, toggled: &Toggled| set_slow(world, toggled.on))?;
    world.on_any(move |world, pressed: &KeyPressed| {
        match pressed.key {
            Key::Space => set_paused(world, !world.is_paused())?,
            Key::S => set_slow(world, world.time_scale() == 1.0)?,
            Key::Period => take_step(world)?,
            Key::Escape => world.exit(),
            _ => {}
        }
        Ok(())
    });
    Ok(())
}
