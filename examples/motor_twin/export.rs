//! Writes the traces as CSV. A file is no part of the world, so a thread outside it hears the request and reports back.

use std::path::{Path, PathBuf};
use std::{fs, io, thread};

use fourfold::prelude::*;
use fourfold::ui::Chart;
use fourfold::{Delivery, Handle, Result};
use serde::{Deserialize, Serialize};

use super::{Changed, Showing};

/// The user wants these charts written.
#[derive(Clone)]
pub(super) struct Export(pub(super) Vec<Chart>);

impl Event for Export {}

/// What to tell the user.
#[derive(Serialize, Deserialize)]
pub(super) struct Exported(String);

impl Command for Exported {
    const NAME: &'static str = "Exported";

    fn apply(self, world: &mut World) -> Result<()> {
        world.resource_mut::<Showing>()?.export = self.0;
        world.emit(None, Changed)
    }
}

/// The series of each chart here are sampled together, so they share the column of time.
fn csv(chart: &Chart) -> String {
    let mut text = format!("Time ({})", chart.x.label);
    for series in &chart.series {
        text += &format!(",{} ({})", if series.label.is_empty() { &chart.label } else { &series.label }, chart.y.label);
    }
    for (row, first) in chart.series[0].points().iter().enumerate() {
        text += &format!("\n{:.6}", first.x);
        chart.series.iter().for_each(|series| text += &format!(",{}", series.points()[row].y as f32));
    }
    text + "\n"
}

fn write(folder: &Path, chart: &Chart) -> io::Result<()> {
    let file = folder.join(chart.label.to_lowercase());
    fs::create_dir_all(folder)?;
    fs::write(file.with_extension("part"), csv(chart))?;
    fs::rename(file.with_extension("part"), file.with_extension("csv"))
}

/// Serves each request until the run ends.
pub(crate) fn serve(handle: Handle, folder: PathBuf) {
    let requests = handle.subscribe::<Export>(4);
    thread::spawn(move || -> Result<()> {
        let mut requests = requests?;
        loop {
            let Delivery::Event { event: Export(charts), .. } = requests.recv()? else { continue };
            handle.send(Exported(match charts.iter().try_for_each(|chart| write(&folder, chart)) {
                Ok(()) => format!("Saved in {}", folder.display()),
                Err(error) => format!("Cannot save in {}: {error}", folder.display()),
            }))?;
        }
    });
}
