//! What many tests share.

use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use fourfold::prelude::*;
use fourfold::{Builder, ErrorCode, Result};
use serde::{Deserialize, Serialize};

pub(crate) use crate::no_op::no_op_target;

pub(crate) const DT: f32 = 1.0 / 60.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Health(pub(crate) i32);

impl Component for Health {
    const NAME: &'static str = "Health";
}

/// What systems and handlers saw, in order.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Log(Vec<String>);

impl Resource for Log {
    const NAME: &'static str = "Log";
}

pub(crate) fn log(world: &mut World, entry: impl ToString) -> Result<()> {
    let mut entries = world.remove_resource::<Log>().unwrap_or_default();
    entries.0.push(entry.to_string());
    world.insert_resource(entries)
}

/// Logs an entry with the number of the step that is under way, counting from one.
pub(crate) fn stamp(world: &mut World, entry: &str) -> Result<()> {
    log(world, format!("{} {entry}", world.time().step() + 1))
}

/// How fast a value changed in each step.
pub(crate) fn rates(film: &[Vec3]) -> Vec<Vec3> {
    film.windows(2).map(|pair| (pair[1] - pair[0]) / DT).collect()
}

pub(crate) fn fastest(film: &[Vec3]) -> f32 {
    rates(film).into_iter().map(Vec3::length).fold(0.0, f32::max)
}

pub(crate) fn logged(world: &World) -> Vec<String> {
    world.resource::<Log>().map(|entries| entries.0.clone()).unwrap_or_default()
}

pub(crate) fn take_log(world: &mut World) -> Vec<String> {
    world.remove_resource::<Log>().unwrap_or_default().0
}

pub(crate) fn position(world: &World, node: NodeId) -> Vec3 {
    world.world_matrix(node).unwrap().translation.into()
}

#[track_caller]
pub(crate) fn assert_near(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!(found.abs_diff_eq(expected, tolerance), "{found} is not within {tolerance} of {expected}");
}

#[track_caller]
pub(crate) fn assert_refused<T: Debug>(result: Result<T>, code: ErrorCode, words: &str) {
    let error = result.expect_err("it should be refused");
    assert_eq!(error.code(), code, "{error:#}");
    assert!(format!("{error:#}").contains(words), "{error:#} does not say {words:?}");
}

/// A clip that takes its first target from the origin to x = 1 in a second.
pub(crate) fn slide() -> Clip {
    Clip::new("slide", [Track::position(0, Interpolation::Linear, &[0.0, 1.0], &[Vec3::ZERO, Vec3::X]).unwrap()])
}

pub(crate) fn corpus_file(name: impl AsRef<Path>) -> PathBuf {
    PathBuf::from(std::env::var_os("FOURFOLD_CORPUS").expect("FOURFOLD_CORPUS names the folder of test files"))
        .join(name)
}

/// Only a test that is failing waits this long.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);

pub(crate) fn moving_world() -> World {
    let mut world = World::new();
    world.spawn((Camera::perspective(), Orbit::around(Vec3::ZERO))).unwrap();
    let node = world.spawn(Mesh::sphere(1.0)).unwrap();
    world.insert(node, Animator::new([node], [slide()])).unwrap();
    world
}

pub(crate) fn drawn(world: World, mode: Mode) -> Builder {
    Runtime::builder(world).mode(mode).target(no_op_target()).size(Size::new(64, 64)).on_warning(|_| {})
}

/// Drives the runtime until something holds.
pub(crate) fn until<T>(runtime: &mut Runtime, mut found: impl FnMut(&Runtime) -> Option<T>) -> Result<T> {
    let began = Instant::now();
    loop {
        if let Some(found) = found(runtime) {
            return Ok(found);
        }
        assert!(began.elapsed() < PATIENCE, "it never happened in {}", runtime.mode());
        runtime.wait_until(Instant::now() + Duration::from_millis(2))?;
    }
}

pub(crate) fn next<T>(runtime: &mut Runtime, channel: &Receiver<T>) -> Result<T> {
    until(runtime, |_| channel.try_recv().ok())
}

/// Records a run in each mode while `drive` works it, and checks that a replay ends in its state. Returns what `drive` found.
pub(crate) fn in_each_mode_and_replayed<T>(
    world: impl Fn() -> Result<World>,
    drive: impl Fn(&mut Runtime) -> Result<T>,
) -> Result<Vec<T>> {
    let folder = tempfile::tempdir().unwrap();
    let run = |&mode: &Mode| {
        let path = folder.path().join(mode.name());
        let mut runtime = drawn(world()?, mode).record(&path).start()?;
        let (found, hash) = (drive(&mut runtime)?, runtime.finish()?.state_hash);
        let mut replay =
            Runtime::builder(world()?).pacing(Pacing::Unpaced).replay(fourfold::Recording::load(&path)?).start()?;
        replay.resume().and_then(|()| replay.wait())?;
        assert_eq!(replay.finish()?.state_hash, hash, "{mode}");
        Ok(found)
    };
    Mode::ALL.iter().map(run).collect()
}

/// The figures of a frame that began after this call. A screenshot is not counted in them.
pub(crate) fn fresh_stats(runtime: &mut Runtime) -> Result<fourfold::Stats> {
    for _ in 0..2 {
        let frames = runtime.stats().frames;
        runtime.main_view()?.redraw();
        until(runtime, |runtime| (runtime.stats().frames > frames).then_some(()))?;
    }
    Ok(runtime.stats())
}
