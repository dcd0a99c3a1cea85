//! The charts, which are also where the traces are kept.

use fourfold::Result;
use fourfold::prelude::*;
use fourfold::ui::{Axis, Chart, Edges, Layout, Length, Panel, Series};

use super::is_due;
use super::plant::{RPM, Readings, Settings};

pub(super) const WIDTH: f32 = 360.0;
const TREND_SECONDS: f64 = 10.0;
/// Ten turns at 3,000 rpm.
const WAVE_SECONDS: f64 = 0.2;

#[derive(Clone, Copy)]
pub(crate) struct Charts {
    pub(crate) speed: NodeId,
    pub(crate) current: NodeId,
    pub(crate) vibration: NodeId,
}

pub(super) fn spawn(world: &mut World) -> Result<Charts> {
    let place = Layout::column().pinned(Edges { start: Length::Auto, ..16.0.into() });
    let card = Parent(world.spawn((Panel::new(), place.width(WIDTH).padding(14.0).gap(10.0)))?);
    let chart = |name, seconds, y| Chart::new(name).x(Axis::new("s").latest(seconds)).y(y);
    let line = |name, color| Series::new(name).color(Color::hex(color));
    let mut add = |chart: Chart| world.spawn((card, chart, Layout::column().grow(1.0)));
    let charts = Charts {
        speed: add(chart("Speed", TREND_SECONDS, Axis::new("rpm"))
            .series(line("Set", 0x6b7690))
            .series(line("Measured", 0x8fb4ff)))?,
        current: add(chart("Current", TREND_SECONDS, Axis::new("A").at_least(0.0..=5.0)).series(line("", 0xffb02e)))?,
        vibration: add(
            chart("Vibration", WAVE_SECONDS, Axis::new("µm").at_least(-20.0..=20.0)).series(line("", 0xff5fa8))
        )?,
    };
    world.add_system("charts", Priority::LAST, move |world| charts.sample(world));
    Ok(charts)
}

impl Charts {
    fn sample(self, world: &mut World) -> Result<()> {
        let (time, readings) = (world.time(), *world.resource::<Readings>()?);
        let (now, set) = (time.elapsed() + time.fixed_step(), world.resource::<Settings>()?.rpm);
        if is_due(world, 50) {
            // To a tenth of an rpm, or a steady speed's chart would be all rounding error.
            world.modify(self.speed, |chart: &mut Chart| {
                chart.push(now, [set, (readings.speed / RPM * 10.0).round() / 10.0])
            })?;
            world.modify(self.current, |chart: &mut Chart| chart.push(now, [readings.current]))?;
        }
        world.modify(self.vibration, |chart: &mut Chart| chart.push(now, [readings.displacement * 1e6]))
    }
}
