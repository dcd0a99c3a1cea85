//! What the inspector costs. It works by the clock, so this runs in real time, and counts the processor's time on all threads.

use std::time::{Duration, Instant};

use fourfold::prelude::*;
use fourfold::tools::Inspector;
use fourfold::{Error, ErrorCode, Result};
use serde_json::{Value, json};

use crate::measure::{SIZE, rounded};
use crate::no_op::no_op_target;
use crate::{flat, scenes};

const WARM_UP: Duration = Duration::from_secs(2);
const TIMED: Duration = Duration::from_secs(5);

fn processor_ms() -> Result<f64> {
    let unknown = |error| Error::new(ErrorCode::Io, "this scenario needs Linux's /proc").caused_by(error);
    let nanoseconds = |thread: std::fs::DirEntry| {
        std::fs::read_to_string(thread.path().join("schedstat")).ok()?.split(' ').next()?.parse::<f64>().ok()
    };
    Ok(std::fs::read_dir("/proc/self/task").map_err(unknown)?.flatten().filter_map(nanoseconds).sum::<f64>() / 1e6)
}

/// The milliseconds for each step and its frame.
fn cost(world: World, options: &Options) -> Result<f64> {
    let builder = Runtime::builder(world).target(no_op_target()).size(SIZE).antialias(false);
    let mut runtime = builder.options(options.clone()).start()?;
    runtime.wait_until(Instant::now() + WARM_UP)?;
    let (began, steps) = (processor_ms()?, runtime.stats().steps);
    runtime.wait_until(Instant::now() + TIMED)?;
    Ok(rounded((processor_ms()? - began) / (runtime.stats().steps - steps) as f64))
}

/// Still cubes, and one that moves, whose fields are shown.
pub(crate) fn inspector(count: usize, options: &Options) -> Result<Value> {
    let scene = || -> Result<(World, NodeId)> {
        let mut world = scenes::cubes(count - 1)?;
        let moving = world.spawn((Mesh::sphere(1.0), Material::default(), Motion::turning(Vec3::Y)))?;
        Ok((world, moving))
    };
    let (mut closed, (mut open, moving)) = (scene()?.0, scene()?);
    Inspector::new().install(&mut closed)?;
    open.set_selection([moving])?;
    let began = Instant::now();
    Inspector::new().open(true).install(&mut open)?;
    Ok(json!({
        "opening_ms": rounded(began.elapsed().as_secs_f64() * 1e3),
        "without_ms": cost(scene()?.0, options)?,
        "closed_ms": cost(closed, options)?,
        "open_ms": cost(open, options)?,
        "widgets_ms": cost(flat::changing_widgets(5_000)?, options)?,
    }))
}
