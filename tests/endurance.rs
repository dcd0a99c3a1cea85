//! Starting and stopping over and over, and running on with nothing to show. It counts the process's threads and heap, so it has a process to itself.

#![cfg(target_os = "linux")]

use std::alloc::System;
use std::sync::mpsc::channel;

use fourfold::prelude::*;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

fn heap_bytes() -> isize {
    let stats = HEAP.stats();
    stats.bytes_allocated as isize - stats.bytes_deallocated as isize
}

fn our_threads() -> usize {
    let names = std::fs::read_dir("/proc/self/task")
        .unwrap()
        .filter_map(|task| std::fs::read(task.ok()?.path().join("comm")).ok());
    names.filter(|name| name.starts_with(b"fourfold-")).count()
}

/// The tests take turns with the heap.
static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());

#[cfg(feature = "render")]
#[path = "no_op.rs"]
mod no_op;

#[cfg(feature = "render")]
use no_op::no_op_target;

#[cfg(not(feature = "render"))]
fn no_op_target() -> fourfold::Target {
    fourfold::Target::none()
}

/// By turns a runtime is dropped before it starts, dropped in the middle of a step, and finished.
fn cycle(number: usize) -> fourfold::Result<()> {
    let (mode, (tell, told)) = (Mode::ALL[number % 4], channel());
    let mut world = World::new();
    world.spawn((Body::dynamic(), Collider::sphere(1.0)))?;
    let flag = world.spawn(())?;
    let track = Track::position(0, Interpolation::Linear, &[0.0, 1.0], &[Vec3::ZERO, Vec3::X])?;
    world.insert(flag, Animator::new([flag], [Clip::new("", [track])]))?;
    let target = if number.is_multiple_of(5) { no_op_target() } else { fourfold::Target::none() };
    let mut runtime =
        Runtime::builder(world).mode(mode).target(target).pacing(Pacing::Unpaced).solver_threads(2).build()?;
    let handle = runtime.handle();
    match number % 3 {
        0 => drop(runtime),
        1 if mode != Mode::MainThread => {
            // The step is held, with its sampling job away, until the stop has been ordered.
            let watcher = handle.clone();
            let hold = move |_: &mut World| {
                _ = tell.send(());
                while watcher.is_alive() {
                    std::thread::yield_now();
                }
                Ok(())
            };
            runtime.edit(|world| world.add_system("hold", Priority::FORCES, hold))?;
            runtime.start()?;
            runtime.advance()?;
            told.recv().unwrap();
            drop(runtime);
        }
        _ => {
            runtime.pause()?;
            runtime.start()?;
            runtime.step(2)?;
            assert_eq!(runtime.finish()?.stats.steps, 2);
        }
    }
    assert!(handle.query(|_| ()).is_err());
    Ok(())
}

#[test]
fn a_thousand_starts_and_stops_leave_no_thread_and_no_memory_behind() -> fourfold::Result<()> {
    let _turn = TURN.lock();
    (0..120).try_for_each(cycle)?;
    let before = heap_bytes();
    (0..1000).try_for_each(cycle)?;
    let grown = heap_bytes() - before;
    // Rayon's queues free some memory lazily, so there is a little slack, but far less than one runtime's worth.
    assert!(grown < 200_000, "the heap grew by {grown} bytes");
    // A thread that has been joined can stay in /proc for a moment.
    assert!((0..1000).any(|_| our_threads() == 0), "{} threads are left", our_threads());
    Ok(())
}

#[cfg(feature = "render")]
#[test]
fn memory_stays_flat_while_a_view_is_hidden_empty_resized_in_a_storm_or_neglected() -> fourfold::Result<()> {
    type Trouble = fn(&mut fourfold::ViewMut<'_>, u32);
    let troubles: [(&str, Trouble); 4] = [
        ("hidden", |view, _| view.set_visible(false)),
        ("empty", |view, _| view.resize(Size::new(0, 0))),
        ("storm", |view, turn| view.resize(Size::new(1 + turn * 37 % 60, 1 + turn * 53 % 40))),
        ("neglected", |_, _| {}),
    ];
    let _turn = TURN.lock();
    for (&mode, (name, trouble)) in Mode::ALL.iter().flat_map(|mode| troubles.map(|trouble| (mode, trouble))) {
        let mut world = World::new();
        world.spawn(Camera::perspective())?;
        for _ in 0..200 {
            world.spawn((Mesh::cuboid(1.0, 1.0, 1.0), Motion::turning(Vec3::Y)))?;
        }
        world.set_time_scale(200.0)?;
        let builder = Runtime::builder(world).mode(mode).target(no_op_target()).size(Size::new(64, 64));
        let (mut runtime, mut turn) = (builder.on_warning(|_| {}).start()?, 0);
        let mut heap_at = |steps| {
            while runtime.stats().steps < steps {
                turn += 1;
                trouble(&mut runtime.main_view()?, turn);
                if name != "neglected" || mode == Mode::MainThread {
                    runtime.advance()?;
                }
                std::thread::yield_now();
            }
            Ok::<_, fourfold::Error>(heap_bytes())
        };
        // A log of these steps would take 40 MB.
        let (before, after) = (heap_at(1000)?, heap_at(5000)?);
        assert!(after - before < 1_000_000, "{name} in {mode}: the heap grew from {before} to {after} bytes");
    }
    Ok(())
}

/// Mesa's software Vulkan driver would compile the sky's shader again for each frame, and keep 4 MB each time.
#[cfg(feature = "render")]
#[test]
fn the_driver_takes_no_more_memory_for_each_frame_of_a_shader_that_branches_on_uniforms() -> fourfold::Result<()> {
    let (_turn, mut world) = (TURN.lock(), World::new());
    world.spawn(fourfold_outdoors::Weather::default())?;
    world.spawn(Camera::perspective())?;
    world.set_paused(true);
    let builder = Runtime::builder(world).backend("gpu").target(fourfold::Target::offscreen());
    let mut runtime = builder.size(Size::new(16, 16)).start()?;
    let mut pages_after = |frames| {
        (0..frames).try_for_each(|_| runtime.step(1).and_then(|()| runtime.screenshot().map(drop)))?;
        let sizes = std::fs::read_to_string("/proc/self/statm").unwrap();
        Ok::<i64, fourfold::Error>(sizes.split(' ').nth(1).unwrap().parse().unwrap())
    };
    let (before, after) = (pages_after(5)?, pages_after(40)?);
    assert!(after - before < 5000, "the process grew from {before} to {after} pages");
    Ok(())
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
enum Feed {
    Reading(u64),
    Kick(NodeId),
    Trace(Vec<u64>),
    Picture(Texture),
    Rack(Vec<Option<[f64; 12]>>),
    Report(serde_json::Value),
    Caption(NodeId, String),
}

impl Resource for Feed {
    const NAME: &'static str = "Feed";
}

impl Command for Feed {
    const NAME: &'static str = "Feed";

    fn apply(self, world: &mut World) -> fourfold::Result<()> {
        match self {
            Self::Kick(node) => world.body_mut(node)?.apply_impulse(Vec3::Y * 0.1),
            Self::Caption(node, text) => world.set(node, Text::new(text, 1.0)).map(|()| _ = world.bounds()),
            value => world.insert_resource(value),
        }
    }
}

/// Gives the command for a step, which may name a crate.
type Source = fn(u64, NodeId) -> Feed;

fn picture(number: u64) -> Feed {
    Feed::Picture(Texture::from_rgba(Size::new(512, 512), number.to_le_bytes().repeat(1 << 17)).unwrap())
}

fn yard(crates: usize) -> fourfold::Result<(World, NodeId)> {
    let mut world = World::new();
    let mut last = world.spawn((Transform::at(0.0, -1.0, 0.0), Collider::cuboid(900.0, 1.0, 900.0)))?;
    for index in 0..crates {
        let place = Transform::at((index % 100) as f32 * 2.0, 0.0, (index / 100) as f32 * 2.0);
        last = world.spawn((place, Body::dynamic(), Collider::cuboid(1.0, 1.0, 1.0)))?;
    }
    world.register_command::<Feed>().and(world.register_resource::<Feed>())?;
    world.set_paused(true);
    Ok((world, last))
}

/// The most that the heap grew by under a command in each step, with what the history says that it holds, and its reach.
fn fed(crates: usize, history: fourfold::History, command: Source) -> fourfold::Result<[isize; 3]> {
    let (mut world, node) = yard(crates)?;
    world.set_history(history)?;
    (0..500).try_for_each(|_| world.spawn((fourfold::Transient, Mesh::sphere(0.1))).map(drop))?;
    let mut runtime = Runtime::builder(world).mode(Mode::MainThread).on_warning(|_| {}).start()?;
    runtime.step(200)?;
    let (before, mut peak) = (heap_bytes() - runtime.stats().history_memory as isize, 0);
    for step in 0..600 {
        runtime.handle().send(command(step, node))?;
        runtime.step(1)?;
        peak = peak.max(heap_bytes() - before);
    }
    let reach = runtime.query(|world| world.history().count() as isize - 1)?;
    Ok([peak, runtime.stats().history_memory as isize, reach])
}

#[test]
fn a_history_costs_what_changed_among_2000_crates() -> fourfold::Result<()> {
    let _turn = TURN.lock();
    let history = fourfold::History::new(600);
    let [grown, _, reach] = fed(2000, history.clone(), |step, _| Feed::Reading(step))?;
    assert!(grown < 30_000_000 && reach >= 600, "{grown} bytes for {reach} steps");
    let [grown, told, reach] = fed(2000, history, |_, node| Feed::Kick(node))?;
    assert!(grown < 80_000_000 && reach >= 600, "{grown} bytes for {reach} steps");
    assert!((grown - told).abs() < grown / 6, "it says that it holds {told} bytes, and holds {grown}");
    Ok(())
}

#[test]
fn a_history_stays_within_its_budget_whatever_fills_it() -> fourfold::Result<()> {
    const BUDGET: isize = 40_000_000;
    let _turn = TURN.lock();
    let feeds: [(usize, Source); 7] = [
        (2000, |_, node| Feed::Kick(node)),
        (1, |step, _| Feed::Trace(vec![step; 50_000])),
        (1, |step, _| picture(step)),
        (1, |_, _| Feed::Rack(vec![None; 2000])),
        (1, |step, _| Feed::Report((0..300).map(|id| serde_json::json!({ "id": id, "at": step })).collect())),
        (2000, |step, _| Feed::Trace(vec![step; 20_000])),
        (1, |step, node| Feed::Caption(node, format!("{step} ").repeat(400))),
    ];
    for (crates, command) in feeds {
        let [grown, _, reach] = fed(crates, fourfold::History::new(600).budget(BUDGET as usize), command)?;
        assert!((BUDGET / 2..BUDGET * 11 / 10).contains(&grown) && reach > 20, "{grown} bytes for {reach} steps");
    }
    Ok(())
}

#[test]
fn a_recording_of_500_pictures_is_played_and_sought_in_without_holding_them() -> fourfold::Result<()> {
    let (_turn, folder) = (TURN.lock(), tempfile::tempdir().unwrap());
    let path = folder.path().join("run.rec");
    let mut runtime = Runtime::builder(yard(1)?.0).record(&path).start()?;
    for number in 0..500 {
        runtime.handle().send(picture(number))?;
        runtime.step(2)?;
    }
    let (hash, before, mut peak) = (runtime.finish()?.state_hash, heap_bytes(), 0);
    let mut replay = Runtime::builder(yard(1)?.0).replay(fourfold::Recording::load(path)?).start()?;
    for step in (0..=1000).step_by(50).chain([30, 990, 1000]) {
        replay.seek(step)?;
        peak = peak.max(heap_bytes() - before);
    }
    assert_eq!(replay.finish()?.state_hash, hash);
    assert!(peak < 70_000_000, "the pictures come to 524 MB, and it held {peak} bytes");
    Ok(())
}
