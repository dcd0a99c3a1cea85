//! How much of the solve, the sampling and the drawing overlap on two cores, in each mode.

use fourfold::prelude::*;
use fourfold::{Options, Result};
use serde_json::{Value, json};

use crate::measure::{self, lockstep, rounded};
use crate::scenes;

const FOXES: usize = 1_000;

/// The solver has one thread. In `main-thread` nothing overlaps, so its time is all of the CPU's.
pub(crate) fn overlap(count: usize, options: &Options) -> Result<Value> {
    let median = |figures: &Value| figures["median_ms"].as_f64().unwrap_or(f64::NAN);
    let solve = median(&measure::steps_with(scenes::pile(count)?, |world| lockstep(world, options).solver_threads(1))?);
    let mut line = json!({ "solve_alone_ms": solve });
    for mode in Mode::ALL.iter().copied() {
        let mut world = scenes::foxes(FOXES)?;
        scenes::add_pile(&mut world, count, Some(Mesh::cuboid(1.0, 1.0, 1.0)))?;
        line[mode.to_string()] = measure::frames_with(lockstep(world, options).mode(mode).solver_threads(1), options)?;
    }
    let (actors, bound) = (line["actors"].clone(), solve.max(median(&line["main-thread"]) / 2.0));
    (line["median_ms"], line["p99_ms"]) = (actors["median_ms"].clone(), actors["p99_ms"].clone());
    line["over_bound"] = json!(rounded(median(&actors) / bound));
    Ok(line)
}
