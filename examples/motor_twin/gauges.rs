//! The readings as numbers, and the temperatures as colours on the motor.

use fourfold::prelude::*;
use fourfold::ui::{Align, Image, Label, Layout};
use fourfold::{Result, Texture};

use super::is_due;
use super::machine::Machine;
use super::plant::{AMBIENT, RPM, Readings};

const HOTTEST: f32 = 140.0;
const RAMP: [u32; 5] = [0x2f6bff, 0x22c7c0, 0xf5d327, 0xff7a1a, 0xe81e25];

type Gauge = fn(&Readings) -> String;

const GAUGES: [(&str, Gauge); 5] = [
    ("Speed", |it| format!("{} rpm", (it.speed / RPM).round() + 0.0)),
    ("Voltage", |it| format!("{:.1} V", it.voltage)),
    ("Current", |it| format!("{:.1} A", it.current)),
    ("Windings", |it| format!("{:.0} °C", it.winding_temperature)),
    ("Bearings", |it| format!("{:.0} °C", it.bearing_temperature)),
];

fn heat(celsius: f32) -> Color {
    let along = ((celsius - AMBIENT) / (HOTTEST - AMBIENT)).clamp(0.0, 0.9999) * (RAMP.len() - 1) as f32;
    Color::hex(RAMP[along as usize]).mix(Color::hex(RAMP[along as usize + 1]), along.fract())
}

pub(super) fn spawn(world: &mut World, card: NodeId, machine: Machine) -> Result<()> {
    let row = |world: &mut World, left: Label, right: Label| {
        let row = Parent(world.spawn((Parent(card), Layout::row().justify(Align::Between)))?);
        world.spawn((row, left.muted(true))).and_then(|_| world.spawn((row, right)))
    };
    let mut values = Vec::new();
    for (name, gauge) in GAUGES {
        values.push((row(world, Label::new(name), Label::new(""))?, gauge));
    }

    let size = Size::new(204, 6);
    let texel = |index| heat(AMBIENT + (HOTTEST - AMBIENT) * (index % size.width) as f32 / size.width as f32);
    let texels: Vec<u8> = (0..size.width * size.height).flat_map(|index| texel(index).to_srgb_bytes()).collect();
    world.spawn((Parent(card), Image::new(Texture::from_rgba(size, texels)?)))?;
    let end = |celsius: f32| Label::new(format!("{celsius} °C")).scale(0.8).muted(true);
    row(world, end(AMBIENT), end(HOTTEST))?;

    let show = move |world: &mut World| {
        let readings = *world.resource::<Readings>()?;
        for (node, gauge) in &values {
            world.modify(*node, |label: &mut Label| label.text = gauge(&readings))?;
        }
        world.modify(machine.windings, |it: &mut Material| it.color = heat(readings.winding_temperature))?;
        world.modify(machine.bearings, |it: &mut Material| it.color = heat(readings.bearing_temperature))
    };
    show(world)?;
    world.add_system("gauges", Priority::LAST, move |world| if is_due(world, 10) { show(world) } else { Ok(()) });
    Ok(())
}
