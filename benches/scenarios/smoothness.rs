//! Frames in real time while steps are slow or uneven. Everything is measured from what each frame shows and the
//! moment of its submission.

use std::f32::consts::PI;
use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

use fourfold::prelude::*;
use fourfold::{Builder, InputEvent, PointerButton, Result};
use serde_json::{Value, json};

use crate::measure::{SIZE, rounded, spread};
use crate::no_op::no_op_target;
use crate::scenes::stacks;

/// Two cores take 100 ms or more to step this many boxes when they are packed together.
pub(crate) const PACKED_BOXES: usize = 7_000;
/// And this many when they stand in separate columns, which gives the renderer seven times the work.
pub(crate) const LOOSE_BOXES: usize = 50_000;
const WARM_UP: Duration = Duration::from_secs(2);
const TIMED: Duration = Duration::from_secs(5);

/// The pointer reports at 500 Hz, and goes far enough in all to turn the camera by most of half a turn.
const MOVE_INTERVAL: Duration = Duration::from_millis(2);
const PIXELS_PER_MOVE: f32 = 0.25;
const RUN_UP: f32 = 10.0;

fn burn(time: Duration) {
    let began = Instant::now();
    while began.elapsed() < time {
        std::hint::spin_loop();
    }
}

fn real_time(world: World, frame_rate: f64) -> Builder {
    Runtime::builder(world).target(no_op_target()).size(SIZE).antialias(false).frame_rate(frame_rate).on_warning(|_| {})
}

fn stalled_world(boxes: usize, spacing: f32) -> Result<World> {
    let (mut world, mesh) = (World::new(), Mesh::cuboid(1.0, 1.0, 1.0));
    world.spawn((Camera::perspective(), Orbit::around(Vec3::ZERO).distance(220.0).angles(0.0, 0.6)))?;
    world.spawn(Light::sun().no_shadows())?;
    world.spawn((
        Transform::at(0.0, -0.5, 0.0),
        Mesh::cuboid(500.0, 1.0, 500.0),
        Collider::cuboid(500.0, 1.0, 500.0),
    ))?;
    for place in stacks(boxes, spacing, 0.5, 1.0) {
        world.spawn((place, mesh.clone(), Body::dynamic().can_sleep(false), Collider::cuboid(1.0, 1.0, 1.0)))?;
    }
    Ok(world)
}

fn drag_while_stalled(world: World, mode: Mode) -> Result<Value> {
    let (shown, frames) = channel();
    let mut runtime = real_time(world, 60.0)
        .mode(mode)
        .on_frame(move |frame| {
            let Some(camera) = frame.camera_matrix() else { return };
            let pixels = -camera.translation.x.atan2(camera.translation.z) * SIZE.height as f32 / PI;
            _ = shown.send((Instant::now(), ((pixels - RUN_UP) / PIXELS_PER_MOVE).round() as i64));
        })
        .start()?;
    runtime.wait_until(Instant::now() + WARM_UP)?;

    runtime.input(InputEvent::PointerMoved(Vec2::ZERO))?;
    runtime.input(InputEvent::PointerPressed(PointerButton::Primary))?;
    let (began, steps_before) = (Instant::now(), runtime.stats().steps);
    let moves = TIMED.div_duration_f64(MOVE_INTERVAL) as u32;
    // A move counts from when it was due, so any delay in the host's own loop counts against it.
    let due = |number: u32| began + MOVE_INTERVAL * number;
    for number in 0..moves {
        runtime.wait_until(due(number))?;
        runtime.input(InputEvent::PointerMoved(Vec2::X * (RUN_UP + number as f32 * PIXELS_PER_MOVE)))?;
    }
    let steps = runtime.stats().steps - steps_before;
    runtime.wait_until(Instant::now() + Duration::from_millis(300))?;
    runtime.finish()?;

    let frames: Vec<(Instant, i64)> = frames.try_iter().filter(|(at, _)| *at >= began).collect();
    let mut figures = spread((0..moves).map(|number| {
        let first = frames.iter().find(|(_, shows)| *shows >= number.into()).expect("every move is shown in the end");
        first.0 - due(number)
    }));
    let timed_frames = frames.iter().filter(|(at, _)| *at < began + TIMED).count();
    figures["frames_per_s"] = json!(timed_frames as f64 / TIMED.as_secs_f64());
    figures["step_ms"] = json!(rounded(TIMED.as_secs_f64() * 1e3 / steps as f64));
    figures["mode"] = json!(mode.name());
    Ok(figures)
}

/// The times are from input to submitted frame. The figures at the top are the worst of the cases.
pub(crate) fn stall(boxes: usize, spacing: f32, options: &Options) -> Result<Value> {
    let mut cases = Vec::new();
    for mode in options.mode.map_or(vec![Mode::Actors, Mode::SplitSimulation], |mode| vec![mode]) {
        let mut burning = stalled_world(100, spacing)?;
        burning.add_system("burn", Priority::UPDATE, |_| {
            burn(Duration::from_millis(100));
            Ok(())
        });
        for (load, world) in [("system", burning), ("pile", stalled_world(boxes, spacing)?)] {
            let mut case = drag_while_stalled(world, mode)?;
            case["load"] = json!(load);
            cases.push(case);
        }
    }
    let worst = |key: &str, pick: fn(f64, f64) -> f64| cases.iter().filter_map(|case| case[key].as_f64()).reduce(pick);
    Ok(json!({
        "median_ms": worst("median_ms", f64::max),
        "p99_ms": worst("p99_ms", f64::max),
        "frames_per_s": worst("frames_per_s", f64::min),
        "cases": cases,
    }))
}

/// The times are between frames.
pub(crate) fn jitter(options: &Options) -> Result<Value> {
    let mut world = World::new();
    world.spawn((Camera::perspective(), Transform::at(4.0, 0.0, 12.0)))?;
    world.spawn(Light::sun().no_shadows())?;
    let body = world.spawn((Mesh::sphere(0.5), Body::kinematic_velocity().velocity(Vec3::X), Collider::sphere(0.5)))?;
    world.add_system("burn", Priority::UPDATE, |world| {
        burn(Duration::from_secs_f32(world.random().range(0.002..0.012)));
        Ok(())
    });

    let (shown, frames) = channel();
    let mut runtime = real_time(world, 144.0)
        .options(options.clone())
        .on_frame(move |frame| _ = shown.send((frame.real_time(), frame.world_matrix(body).map(|at| at.translation.x))))
        .start()?;
    runtime.wait_until(Instant::now() + WARM_UP + TIMED)?;
    let frames: Vec<(Duration, f32)> =
        frames.try_iter().filter(|(at, _)| *at > WARM_UP).filter_map(|(at, x)| Some((at, x?))).collect();
    runtime.finish()?;

    let speed = |pair: &[(Duration, f32)]| f64::from(pair[1].1 - pair[0].1) / (pair[1].0 - pair[0].0).as_secs_f64();
    let speeds: Vec<f64> = frames.windows(2).map(speed).collect();
    let mean = speeds.iter().sum::<f64>() / speeds.len() as f64;
    let deviation = (speeds.iter().map(|speed| (speed - mean).powi(2)).sum::<f64>() / speeds.len() as f64).sqrt();
    let mut figures = spread(frames.windows(2).map(|pair| pair[1].0 - pair[0].0));
    figures["mean_speed"] = json!(rounded(mean));
    figures["deviation_percent"] = json!(rounded(deviation / mean * 100.0));
    Ok(figures)
}

/// The times are those that the renderer takes over a frame at 144 Hz, each of which interpolates.
pub(crate) fn frame_cost(world: World, options: &Options) -> Result<Value> {
    let mut runtime = real_time(world, 144.0).options(options.clone()).start()?;
    runtime.wait_until(Instant::now() + WARM_UP)?;
    let (began, frames_before, mut times) = (Instant::now(), runtime.stats().frames, Vec::new());
    while began.elapsed() < TIMED {
        runtime.wait_until(Instant::now() + Duration::from_millis(11))?;
        times.push(runtime.stats().cpu_frame_time);
    }
    let mut figures = spread(times);
    figures["frames_per_s"] =
        json!(rounded((runtime.stats().frames - frames_before) as f64 / began.elapsed().as_secs_f64()));
    Ok(figures)
}
