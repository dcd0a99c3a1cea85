//! Bevy's side of the scenarios in `docs/performance.md`.
//!
//! `bevy-baseline SCENARIO [COUNT]` prints one JSON line. It uses the switches of Bevy's own stress tests
//! where they help, unless `UNTUNED` is set.

mod drawn;
mod headless;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use bevy::camera::visibility::NoCpuCulling;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;

const STEP: Duration = Duration::from_nanos(16_666_667);
const WARM_UP_STEPS: usize = 60;
const TIMED_STEPS: usize = 120;

fn main() -> ExitCode {
    let mut args = std::env::args().skip(1);
    let scenario = args.next().unwrap_or_default();
    let count = args.next().map(|n| n.parse().expect("COUNT is a number"));
    let (build, default_count): (fn(usize) -> App, usize) = match scenario.as_str() {
        "tree" => (headless::spinning_tree, 111_111),
        "tree-idle" => (headless::still_tree, 111_111),
        "bodies" => (headless::rapier_pile, 5_000),
        "bodies-avian" => (headless::avian_pile, 5_000),
        "cubes" => (drawn::spinning_cubes, 100_000),
        "cubes-idle" => (drawn::still_cubes, 100_000),
        "sprites" => (drawn::moving_sprites, 100_000),
        "foxes" => (drawn::running_foxes, 1_000),
        _ => {
            eprintln!("scenarios: tree tree-idle bodies bodies-avian cubes cubes-idle sprites foxes");
            return ExitCode::FAILURE;
        }
    };
    let count = count.unwrap_or(default_count);
    let mut app = build(count);
    if is_tuned() {
        tune(&mut app, !scenario.ends_with("-idle"));
    }
    let times = time_steps(&mut app);
    println!(
        r#"{{"engine":"bevy","scenario":"{scenario}","count":{count},"median_ms":{:.3},"p99_ms":{:.3},"mean_y":{:.3}}}"#,
        times[times.len() / 2],
        times[times.len() * 99 / 100],
        mean_height(app.world_mut()),
    );
    ExitCode::SUCCESS
}

fn is_tuned() -> bool {
    std::env::var_os("UNTUNED").is_none()
}

/// Leaves culling to the GPU, and does not look for still subtrees if there are none.
fn tune(app: &mut App, all_move: bool) {
    if all_move {
        app.insert_resource(StaticTransformOptimizations::Disabled);
    }
    let world = app.world_mut();
    let mut culled = world.query_filtered::<Entity, Or<(With<Mesh3d>, With<Camera3d>)>>();
    for entity in culled.iter(world).collect::<Vec<_>>() {
        world.entity_mut(entity).insert(NoCpuCulling);
    }
}

/// Makes every `App::update` advance exactly one fixed step.
fn finish(app: &mut App) {
    app.insert_resource(Time::<Fixed>::from_duration(STEP)).insert_resource(TimeUpdateStrategy::ManualDuration(STEP));
    while app.plugins_state() == bevy::app::PluginsState::Adding {
        bevy::tasks::tick_global_task_pools_on_main_thread();
    }
    app.finish();
    app.cleanup();
}

/// Milliseconds per update, ascending.
fn time_steps(app: &mut App) -> Vec<f64> {
    (0..WARM_UP_STEPS).for_each(|_| app.update());
    let mut times: Vec<f64> = (0..TIMED_STEPS)
        .map(|_| {
            let start = Instant::now();
            app.update();
            start.elapsed().as_secs_f64() * 1e3
        })
        .collect();
    times.sort_by(f64::total_cmp);
    times
}

/// Shows that the work was done: both engines' piles should have fallen equally far.
fn mean_height(world: &mut World) -> f32 {
    let mut placed = world.query::<&GlobalTransform>();
    let heights: Vec<f32> = placed.iter(world).map(|at| at.translation().y).collect();
    heights.iter().sum::<f32>() / heights.len() as f32
}

/// Turns every entity that has this marker about +Y at 1 rad/s.
#[derive(Component)]
struct Spins;

fn spin(mut spinners: Query<&mut Transform, With<Spins>>) {
    let turn = Quat::from_rotation_y(STEP.as_secs_f32());
    spinners.par_iter_mut().for_each(|mut transform| transform.rotation = (turn * transform.rotation).normalize());
}
