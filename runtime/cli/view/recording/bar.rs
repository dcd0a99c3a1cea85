//! The scrubber, and the chart above it.

use std::sync::mpsc::Sender;

use fourfold::glam::DVec2;
use fourfold::prelude::*;
use fourfold::ui::{
    Accessible, Activated, Align, Axis, Button, Chart, Edges, Label, Layout, Length, Menu, Panel, Role, Selected,
    Series, Slider, ValueChanged,
};
use fourfold::{Result, Transient, UserInput};

use super::Request;

const MARGIN: f32 = 12.0;

#[derive(Clone, Copy)]
pub(super) struct Bar {
    button: NodeId,
    slider: NodeId,
    menu: NodeId,
    place: NodeId,
    caveat: NodeId,
    chart: NodeId,
    steps: u64,
}

/// The recording's own seconds at the step that is shown. It is among the world's program data.
#[derive(Default)]
struct Now(f64);

impl Bar {
    pub(super) fn spawn(world: &mut World, steps: u64, requests: Sender<Request>) -> Result<Self> {
        let mut edges = Edges::from(MARGIN);
        // The inspector has the rest of the width.
        (edges.top, edges.end) = (Length::Auto, Length::Percent(33.0));
        let root = world.spawn((Transient, Panel::new(), Layout::column().pinned(edges).padding(MARGIN).gap(8.0)))?;
        let chart = world.spawn((Parent(root), Chart::new(""), Layout::column().height(180.0)))?;
        let caveat = world.spawn((Parent(root), Label::new(""), Accessible::new().role(Role::Status)))?;
        let slider = world.spawn((Parent(root), Slider::new("Step", 0.0..=steps.max(1) as f32).step(1.0)))?;
        let row = Parent(world.spawn((Parent(root), Layout::row().gap(MARGIN).align(Align::Center)))?);
        let button = world.spawn((row, Button::new("Play").primary(true), Layout::row().width(80.0)))?;
        let place = world.spawn((row, Label::new(""), Layout::row().grow(1.0)))?;
        let menu = world.spawn((row, Menu::new("Plot", [""; 0])))?;
        world.set_visible(chart, false)?;

        // The player is gone only when the run is ending.
        let asker = || {
            let requests = requests.clone();
            move |request| Result::Ok(_ = requests.send(request))
        };
        let [on_button, on_slider, on_menu, on_key] = [(); 4].map(|()| asker());
        world.on(button, move |_, _: &Activated| on_button(Request::PlayOrPause))?;
        world.on(slider, move |_, it: &ValueChanged| on_slider(Request::Seek(it.value as u64)))?;
        world.on(menu, move |_, it: &Selected| on_menu(Request::Plot(it.index)))?;
        world.add_input_system("viewer", move |world, input| match input {
            UserInput::Key(Key::Space, _) => on_key(Request::PlayOrPause),
            UserInput::Key(Key::Comma, _) => on_key(Request::Move(-1)),
            UserInput::Key(Key::Period, _) => on_key(Request::Move(1)),
            UserInput::Key(Key::Escape, _) => {
                world.exit();
                Ok(())
            }
            _ => Ok(()),
        });
        Ok(Self { button, slider, menu, place, caveat, chart, steps })
    }

    pub(super) fn show(self, world: &mut World, step: u64, delta: f64, caveat: &str) -> Result<()> {
        let seconds = step as f64 * delta;
        *world.program_data_mut() = Now(seconds);
        world.modify(self.slider, |slider: &mut Slider| slider.value = step as f32)?;
        world.set(self.place, Label::new(format!("Step {step} of {}, at {seconds:.3} s", self.steps)))?;
        world.set(self.caveat, Label::new(caveat).color(Color::hex(0xffc46b)))?;
        world.set_visible(self.caveat, !caveat.is_empty())?;
        self.mark_now(world)
    }

    pub(super) fn set_playing(self, world: &mut World, is_playing: bool) -> Result<()> {
        world.modify(self.button, |button: &mut Button| button.label = if is_playing { "Pause" } else { "Play" }.into())
    }

    pub(super) fn offer(self, world: &mut World, fields: Vec<String>) -> Result<()> {
        world.set_enabled(self.menu, !fields.is_empty())?;
        world.set(self.menu, Menu::new(if fields.is_empty() { "Select a node to plot" } else { "Plot" }, fields))
    }

    pub(super) fn plot(self, world: &mut World, title: &str, series: Series) -> Result<()> {
        let time = Axis::new("Seconds").fixed(0.0..=self.steps.max(1) as f64 * world.time().fixed_step());
        world.set(self.chart, Chart::new(title).x(time).series(series))?;
        world.set_visible(self.chart, true).and_then(|()| self.mark_now(world))
    }

    /// Draws an upright line through the plot, at the step that is shown.
    fn mark_now(self, world: &mut World) -> Result<()> {
        let now = world.program_data_mut::<Now>().0;
        world.modify(self.chart, |chart: &mut Chart| {
            chart.series.truncate(1);
            let heights = || chart.series.iter().flat_map(Series::points).map(|point| point.y);
            let ends = heights().reduce(f64::min).into_iter().chain(heights().reduce(f64::max));
            let line = Series::new("").through(ends.map(|height| DVec2::new(now, height)));
            chart.series.push(line);
        })
    }
}
