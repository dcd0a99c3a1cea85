//! Times saving, restoring, and simulating the same steps again.

use std::time::{Duration, Instant};

use fourfold::prelude::*;
use fourfold::{Options, Result};
use serde_json::{Value, json};

use crate::measure::{rounded, spread};

const STEPS: u64 = 8;
const WARM_UP: u64 = 120;
const ROUNDS: usize = 60;

pub(crate) fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, Duration)> {
    let began = Instant::now();
    Ok((work()?, began.elapsed()))
}

/// Each round saves, takes eight steps, restores, and takes them again.
pub(crate) fn rollback(mut world: World, options: &Options) -> Result<Value> {
    world.set_paused(true);
    let mut runtime = Runtime::builder(world).pacing(Pacing::Unpaced).options(options.clone()).start()?;
    runtime.step(WARM_UP)?;
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let (snapshot, save) = runtime.query(|world| timed(|| world.snapshot()))??;
        let ((), first) = timed(|| runtime.step(STEPS))?;
        let hash = runtime.query(World::state_hash)?;
        // Freeing the snapshot is part of the cost.
        let ((), restore) = runtime.edit(|world| timed(move || world.restore(&snapshot)))??;
        let ((), again) = timed(|| runtime.step(STEPS))?;
        assert_eq!(runtime.query(World::state_hash)?, hash, "the same steps followed");
        rounds.push([save, restore, first / STEPS as u32, again]);
    }
    let [save, restore, step, again] = [0, 1, 2, 3].map(|part| spread(rounds.iter().map(|round| round[part])));
    let median = |figure: &Value| figure["median_ms"].as_f64().unwrap_or(f64::NAN);
    let cost = rounded((median(&save) + median(&restore)) / median(&step));

    let snapshot = runtime.query(World::snapshot)??;
    let (bytes, writing) = timed(|| snapshot.to_bytes())?;
    let (_, reading) = timed(|| snapshot.world().load_snapshot(&bytes))?;
    let [writing, reading] = [writing, reading].map(|time| rounded(time.as_secs_f64() * 1e3));
    Ok(json!({
        "save": save, "restore": restore, "step": step, "eight_steps_again": again, "save_and_restore_in_steps": cost,
        "bytes": bytes.len(), "to_bytes_ms": writing, "from_bytes_ms": reading,
    }))
}
