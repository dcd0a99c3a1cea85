//! The inspector's pages of warnings, and of each actor's times and queues.

use std::time::Duration;

use crate::driver::RuntimeLink;
use crate::tools::shortened;
use crate::ui::{Accessible, Column, Label, Layout, ScrollView, Table, Tabs};
use crate::{NodeId, Parent, Result, Stats, World};

pub(super) struct Actors {
    warnings: NodeId,
    times: NodeId,
    figures: NodeId,
    /// How many warnings there had been when they were last listed.
    listed: Option<u64>,
}

fn milliseconds(time: Duration) -> String {
    format!("{:.2} ms", time.as_secs_f64() * 1e3)
}

fn times(stats: &Stats) -> [[String; 3]; 7] {
    let row = |name: &str, time: Option<Duration>, queue: Option<usize>| {
        [name.into(), time.map(milliseconds).unwrap_or_default(), queue.map(|it| it.to_string()).unwrap_or_default()]
    };
    [
        row("Input", Some(stats.input_time), Some(stats.input_queue)),
        row("Simulation", Some(stats.step_time), Some(stats.request_queue)),
        row("Solver", Some(stats.physics_step_time), None),
        row("Animation", Some(stats.animation_time), None),
        row("Render", Some(stats.cpu_frame_time), Some(stats.snapshot_queue)),
        row("GPU", stats.gpu_frame_time, None),
        row("Input to frame", stats.input_latency, None),
    ]
}

fn figures(stats: &Stats) -> impl Iterator<Item = [String; 2]> {
    let megabytes = |bytes: u64| format!("{:.1} MB", bytes as f64 / 1e6);
    let own = [
        ("Steps", stats.steps.to_string()),
        ("Frames", stats.frames.to_string()),
        ("Dropped time", format!("{:.2} s", stats.dropped_time)),
        ("Bodies awake", format!("{} of {}", stats.active_bodies, stats.bodies)),
        ("Contacts", stats.contacts.to_string()),
        ("Draw calls", stats.draw_calls.to_string()),
        ("Triangles", stats.triangles.to_string()),
        ("GPU memory", megabytes(stats.texture_memory + stats.buffer_memory)),
        ("Solver memory", megabytes(stats.solver_memory)),
        ("History memory", megabytes(stats.history_memory)),
    ];
    let added = stats.figures.iter().map(|&(name, value)| (name, value.to_string()));
    own.into_iter().chain(added).map(|(name, value)| [name.into(), value])
}

impl Actors {
    pub(super) fn titles(warnings: u64) -> [String; 3] {
        [
            "Scene".into(),
            if warnings == 0 { "Warnings".into() } else { format!("Warnings: {warnings}") },
            "Actors".into(),
        ]
    }

    pub(super) fn spawn(world: &mut World, tabs: Parent) -> Result<Self> {
        let warnings = world.spawn((tabs, ScrollView::new(), Layout::column().grow(1.0)))?;
        let page = Parent(world.spawn((tabs, Layout::column().grow(1.0)))?);
        let mut table = |name: &str, columns: &[&str]| {
            let columns = columns
                .iter()
                .enumerate()
                .map(|(index, &it)| Column::new(it).share(if index == 0 { 1.5 } else { 1.0 }));
            world.spawn((page, Table::new(columns), Layout::column().grow(1.0), Accessible::new().label(name)))
        };
        let (times, figures) = (table("Times", &["Actor", "Time", "Queue"])?, table("Figures", &["Figure", "Value"])?);
        Ok(Self { warnings, times, figures, listed: None })
    }

    pub(super) fn refresh(&self, world: &mut World) -> Result<()> {
        let Some(stats) = world.program_data().and_then(RuntimeLink::get).map(|shared| shared.stats()) else {
            return Ok(());
        };
        world.modify(self.times, |table: &mut Table| table.set_rows(times(&stats)))?;
        world.modify(self.figures, |table: &mut Table| table.set_rows(figures(&stats)))
    }

    /// The latest is first. They are counted in their tab's title, and listed only while that is chosen.
    pub(super) fn refresh_warnings(&mut self, world: &mut World, tabs: NodeId) -> Result<()> {
        let Some(shared) = world.program_data().and_then(RuntimeLink::get) else { return Ok(()) };
        let (count, chosen) = (shared.warning_count(), world.get::<Tabs>(tabs)?.selected);
        world.set(tabs, Tabs::new(Self::titles(count)).selected(chosen))?;
        if chosen != 1 || self.listed.replace(count) == Some(count) {
            return Ok(());
        }
        world.despawn_children(self.warnings)?;
        let lines =
            shared.latest_warnings().into_iter().rev().map(|warning| Label::new(shortened(&warning.to_string())));
        let none = (count == 0).then(|| Label::new("There have been no warnings.").muted(true));
        lines.chain(none).try_for_each(|line| world.spawn((Parent(self.warnings), line)).map(drop))
    }
}
