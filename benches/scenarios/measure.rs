//! Times iterations in lockstep: the interval from one finished step, or frame, to the next.

use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

use fourfold::prelude::*;
use fourfold::{Builder, Result, Target};
use serde_json::{Value, json};

use crate::no_op::no_op_target;

const WARM_UP: usize = 60;
const TIMED: usize = 120;
pub(crate) const SIZE: Size = Size::new(1280, 720);

pub(crate) fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}

/// The median and the 99th percentile, in milliseconds.
pub(crate) fn spread(times: impl IntoIterator<Item = Duration>) -> Value {
    let mut times: Vec<Duration> = times.into_iter().collect();
    times.sort();
    let at = |percent: usize| times.get(times.len() * percent / 100).map(|time| rounded(time.as_secs_f64() * 1e3));
    json!({ "median_ms": at(50), "p99_ms": at(99) })
}

fn timed(finishes: impl Iterator<Item = Instant>) -> Value {
    let finishes: Vec<Instant> = finishes.skip(WARM_UP - 1).collect();
    assert_eq!(finishes.len(), TIMED + 1, "there is one finish for each iteration");
    spread(finishes.windows(2).map(|pair| pair[1] - pair[0]))
}

pub(crate) fn lockstep(world: World, options: &Options) -> Builder {
    Runtime::builder(world).pacing(Pacing::Lockstep).step_limit((WARM_UP + TIMED) as u64).options(options.clone())
}

/// For scenes that are not drawn. Each step ends with every world transform resolved.
pub(crate) fn steps(world: World, options: &Options) -> Result<Value> {
    steps_with(world, |world| lockstep(world, options))
}

pub(crate) fn steps_with(mut world: World, builder: impl FnOnce(World) -> Builder) -> Result<Value> {
    let (finished, finishes) = channel();
    world.add_system("resolve and time", Priority::LAST, move |world| {
        world.resolve_transforms();
        _ = finished.send(Instant::now());
        Ok(())
    });
    let mut runtime = builder(world).start()?;
    runtime.wait()?;
    let mut figures = timed(finishes.try_iter());
    // Shows that the work was done: each engine's pile should have fallen as far.
    let mean_height = runtime.query(|world| {
        let heights = world.nodes().filter_map(|node| world.world_matrix(node).ok()).map(|matrix| matrix.translation.y);
        heights.map(f64::from).sum::<f64>() / world.node_count() as f64
    })?;
    figures["mean_y"] = json!(rounded(mean_height));
    Ok(figures)
}

pub(crate) fn frames(world: World, options: &Options) -> Result<Value> {
    frames_with(lockstep(world, options), options)
}

pub(crate) fn frames_with(builder: Builder, options: &Options) -> Result<Value> {
    let (finished, finishes) = channel();
    let target = if options.screenshot.is_some() { Target::offscreen() } else { no_op_target() };
    let builder = builder.target(target).size(SIZE).antialias(false);
    let mut runtime = builder.on_frame(move |_| _ = finished.send(Instant::now())).start()?;
    runtime.wait()?;
    let stats = runtime.finish()?.stats;
    let mut figures = if options.steps.is_some() { json!({}) } else { timed(finishes.try_iter()) };
    figures["instances"] = json!(stats.instances);
    figures["draw_calls"] = json!(stats.draw_calls);
    Ok(figures)
}

/// An iteration ends with the second view's frame.
pub(crate) fn two_views(world: World, options: &Options) -> Result<Value> {
    let (finished, finishes) = channel();
    let builder = lockstep(world, options).target(no_op_target()).size(SIZE).antialias(false);
    let mut runtime = builder.on_frame(move |frame| _ = finished.send((frame.view(), Instant::now()))).build()?;
    let second = runtime.add_view(no_op_target(), SIZE)?;
    runtime.start()?;
    runtime.wait()?;
    runtime.finish()?;
    let finishes: Vec<_> = finishes.try_iter().filter(|(view, _)| *view == second).map(|(_, at)| at).collect();
    Ok(timed(finishes[finishes.len() - WARM_UP - TIMED..].iter().copied()))
}
