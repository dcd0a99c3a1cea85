//! A digital twin of a motor on its test bench: a speed controller, faults to inject, live charts, and a history to
//! scrub through. `docs/twin.md` has the model.

pub(crate) mod charts;
pub(crate) mod export;
mod gauges;
mod machine;
mod panel;
pub(crate) mod plant;
mod transport;
mod vectors;

use fourfold::prelude::*;
use fourfold::{Builder, History, Result};
use serde::{Deserialize, Serialize};

/// That is 24 for each turn at 3,000 rpm.
pub(crate) const STEPS_A_SECOND: u64 = 1200;

/// How the twin is shown, which stays as it is when the run is scrubbed.
#[derive(Clone, Serialize, Deserialize)]
struct Showing {
    section: bool,
    vectors: bool,
    export: String,
}

impl Resource for Showing {
    const NAME: &'static str = "Showing";
}

/// Whether something that is done this many times a second is due.
fn is_due(world: &World, hertz: u64) -> bool {
    world.time().step().is_multiple_of(STEPS_A_SECOND / hertz)
}

/// Fills a world with the twin, and returns the nodes of its charts.
pub(crate) fn build(world: &mut World) -> Result<charts::Charts> {
    world.insert_resource(Showing { section: true, vectors: true, export: String::new() })?;
    world.set_history(History::new(transport::SECONDS * STEPS_A_SECOND).interval(120).sparing::<Showing>())?;

    let plant = plant::spawn(world)?;
    let machine = machine::spawn(world, plant)?;
    let vectors = vectors::spawn(world)?;
    let charts = charts::spawn(world)?;
    let panel = panel::spawn(world, plant, charts)?;
    gauges::spawn(world, panel.gauges, machine)?;
    let transport = transport::spawn(world)?;

    // A pause has no steps, so whatever the user does is shown by its event too.
    let show = move |world: &mut World| {
        machine.show(world)?;
        vectors.show(world)?;
        panel.show(world)?;
        transport.show(world)
    };
    world.add_system("show", Priority::LAST, show);
    world.on_any(move |world, _: &Changed| show(world));
    world.emit(None, Changed).map(|()| charts)
}

/// The user has changed the run, or how it is shown.
struct Changed;

impl Event for Changed {}

pub(crate) fn runtime(world: World) -> Builder {
    // It may fall a tenth of a second behind before it drops time.
    Runtime::builder(world).title("Motor twin").fixed_step(1.0 / STEPS_A_SECOND as f64).max_substeps(120)
}

fn main() -> Result<()> {
    let mut world = World::new();
    build(&mut world)?;
    runtime(world).options(Options::from_args()).on_build(|handle| export::serve(handle, "motor_traces".into())).run()
}
