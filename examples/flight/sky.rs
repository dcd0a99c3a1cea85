//! The weather, with its flags and its panel. The example `walk` uses this too.

use clap::builder::PossibleValuesParser;
use fourfold::prelude::*;
use fourfold::ui::{Activated, Button, Layout, Panel, Slider, Toggle, Toggled, ValueChanged};
use fourfold::{GamepadButton, GamepadPressed, Result};
use fourfold_outdoors::{Conditions, Weather};

/// How many seconds a change of weather takes, and a day when time passes.
const CHANGE: f64 = 8.0;
const DAY: f64 = 120.0;

#[derive(clap::Args)]
pub(crate) struct Choices {
    /// Which island
    #[arg(long, default_value_t = 7)]
    pub(crate) seed: u64,
    /// The time of day, from 0 to 24
    #[arg(long, default_value_t = 16.5)]
    pub(crate) hour: f64,
    /// The weather at the start
    #[arg(long, default_value = "fair", value_parser = PossibleValuesParser::new(Conditions::PRESETS.map(|it| it.0)))]
    pub(crate) weather: String,
}

pub(crate) fn add(world: &mut World, choices: &Choices) -> Result<()> {
    let (_, conditions) =
        Conditions::PRESETS.into_iter().find(|it| it.0 == choices.weather).expect("clap has checked it");
    let sky = world.spawn(Weather::new(conditions).hour(choices.hour))?;
    let change = move |world: &mut World, to| world.modify(sky, |weather: &mut Weather| weather.change_to(to, CHANGE));

    let panel = Parent(world.spawn((Panel::new(), Layout::column().at(12.0, 12.0).padding(8.0).gap(6.0)))?);
    let hour = world.spawn((panel, Slider::new("Hour", 0.0..=24.0).step(0.1).value(choices.hour as f32)))?;
    world.on(hour, move |world, it: &ValueChanged| {
        world.modify(sky, |weather: &mut Weather| weather.hour = it.value.into())
    })?;
    let passes = world.spawn((panel, Toggle::new("Time passes")))?;
    world.on(passes, move |world, it: &Toggled| {
        world.modify(sky, |weather: &mut Weather| weather.day_length = it.on.then_some(DAY))
    })?;
    for presets in Conditions::PRESETS.chunks(3) {
        let row = Parent(world.spawn((panel, Layout::row().gap(6.0)))?);
        for &(name, conditions) in presets {
            let button = world.spawn((row, Button::new(name), Layout::row().grow(1.0)))?;
            world.on(button, move |world, _: &Activated| change(world, conditions))?;
        }
    }
    // The keys go back to the controls once the pointer is done with the panel.
    world.on_any(|world, _: &fourfold::PointerUp| world.set_focus(None));

    world.on_any(move |world, pressed: &GamepadPressed| {
        let weather = world.get::<Weather>(sky)?;
        let next = Conditions::PRESETS.iter().position(|it| it.1 == weather.forecast()).map_or(0, |index| index + 1);
        match pressed.button {
            GamepadButton::DPadUp => change(world, Conditions::PRESETS[next % Conditions::PRESETS.len()].1),
            GamepadButton::DPadLeft => {
                world.modify(sky, |weather: &mut Weather| weather.change_hour_to(weather.hour - 1.0, 0.5))
            }
            GamepadButton::DPadRight => {
                world.modify(sky, |weather: &mut Weather| weather.change_hour_to(weather.hour + 1.0, 0.5))
            }
            _ => Ok(()),
        }
    });
    world.add_system("show the hour", Priority::LAST, move |world| {
        let (slider, now) = (world.get::<Slider>(hour)?.clone(), world.get::<Weather>(sky)?.hour as f32);
        world.set(hour, slider.value((now * 10.0).round() / 10.0))
    });
    Ok(())
}
