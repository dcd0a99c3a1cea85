//! The operator's panel.

use fourfold::prelude::*;
use fourfold::ui::{
    Accessible, Activated, Button, Chart, Label, Layout, Role, Slider, Toggle, Toggled, Tooltip, ValueChanged,
};
use fourfold::{Result, ui};

use super::charts::Charts;
use super::export::{Export, Exported};
use super::machine::MAGNIFIED;
use super::plant::{Plant, Settings};
use super::{Changed, Showing};

pub(super) const WIDTH: f32 = 232.0;

type Switch<T> = fn(&mut T) -> &mut bool;

const FAULTS: [(&str, &str, Switch<Settings>); 3] = [
    ("Imbalance", "Adds 17 g to the flywheel's rim. The mounts resonate near 720 rpm.", |it| &mut it.imbalance),
    ("Bearing friction", "The bearings rub, and get hot", |it| &mut it.friction),
    ("Load step", "Brakes the shaft with 1.2 N m", |it| &mut it.load),
];
const VIEWS: [(&str, Switch<Showing>); 2] = [("Section", |it| &mut it.section), ("Vectors", |it| &mut it.vectors)];

#[derive(Clone, Copy)]
pub(super) struct Panel {
    /// Where the readings go.
    pub(super) gauges: NodeId,
    speed: NodeId,
    faults: [NodeId; 3],
    views: [NodeId; 2],
    status: NodeId,
}

pub(super) fn spawn(world: &mut World, plant: Plant, charts: Charts) -> Result<Panel> {
    let card = world.spawn((ui::Panel::new(), Layout::column().at(16.0, 16.0).width(WIDTH).padding(14.0).gap(10.0)))?;
    world.spawn((Parent(card), Label::heading("Motor twin")))?;
    let gauges = world.spawn((Parent(card), Layout::column().gap(4.0)))?;
    // An order that is given in the past starts a new future from there.
    let order = move |world: &mut World, change: &dyn Fn(&mut Settings)| {
        let mut settings = *world.resource::<Settings>()?;
        change(&mut settings);
        world.forget_future();
        plant.set(world, settings)?;
        world.emit(None, Changed)
    };

    let speed = world.spawn((Parent(card), speed_slider(0.0)))?;
    world.on(speed, move |world, slid: &ValueChanged| order(world, &|settings| settings.rpm = slid.value))?;
    let mut faults = [card; 3];
    for (node, (name, about, fault)) in faults.iter_mut().zip(FAULTS) {
        *node = world.spawn((Parent(card), Button::new(name), Tooltip::new(about)))?;
        world.on(*node, move |world, _: &Activated| order(world, &|settings| *fault(settings) ^= true))?;
    }

    let (row, mut views) = (Parent(world.spawn((Parent(card), Layout::row()))?), [card; 2]);
    for (node, (name, option)) in views.iter_mut().zip(VIEWS) {
        *node = world.spawn((row, Toggle::new(name), Layout::row().grow(1.0)))?;
        world.on(*node, move |world, toggled: &Toggled| {
            *option(world.resource_mut()?) = toggled.on;
            world.emit(None, Changed)
        })?;
    }
    world.spawn((Parent(card), note(format!("Vibration is drawn {MAGNIFIED} times its size."))))?;

    let export = world.spawn((Parent(card), Button::new("Export CSV")))?;
    world.register_command::<Exported>()?;
    world.on(export, move |world, _: &Activated| {
        let all = [charts.speed, charts.current, charts.vibration].map(|chart| world.get::<Chart>(chart).cloned());
        world.emit(None, Export(all.into_iter().collect::<Result<_>>()?))
    })?;
    let status = world.spawn((Parent(card), note(String::new()), Accessible::new().role(Role::Status)))?;
    Ok(Panel { gauges, speed, faults, views, status })
}

fn speed_slider(rpm: f32) -> Slider {
    Slider::new("Set speed, rpm", 0.0..=3200.0).step(20.0).value(rpm)
}

fn note(text: String) -> Label {
    Label::new(text).muted(true).scale(0.85)
}

impl Panel {
    pub(super) fn show(self, world: &mut World) -> Result<()> {
        let (mut settings, mut showing) = (*world.resource::<Settings>()?, world.resource::<Showing>()?.clone());
        world.set(self.speed, speed_slider(settings.rpm))?;
        for (node, (name, _, fault)) in self.faults.into_iter().zip(FAULTS) {
            world.set(node, Button::new(name).primary(*fault(&mut settings)))?;
        }
        for (node, (name, option)) in self.views.into_iter().zip(VIEWS) {
            world.set(node, Toggle::new(name).on(*option(&mut showing)))?;
        }
        world.set_visible(self.status, !showing.export.is_empty())?;
        world.set(self.status, note(showing.export))
    }
}
