//! What a recording holds as the state that it left: edits, and stays in the past.

use fourfold::History;
use fourfold::commands::ApplyImpulse;

use super::*;

fn replayed(world: World, mode: Mode, path: &Path) -> Result<u64> {
    let builder = drawn(world, mode).pacing(Pacing::Unpaced).on_warning(|warning| panic!("{warning}"));
    let mut runtime = builder.replay(Recording::load(path)?).start()?;
    runtime.resume().and_then(|()| runtime.wait())?;
    Ok(runtime.finish()?.state_hash)
}

#[test]
fn edits_replay_in_every_mode_among_commands_and_after_the_last_step() -> Result<()> {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("run.rec");
    let mut runtime = paused(8, Mode::Actors)?.record(&path).start()?;
    runtime.step(5)?;
    let saved = runtime.query(World::snapshot)??;
    runtime.edit(|world| world.set_gravity(Vec3::NEG_Y * 3.0))??;
    runtime.handle().send(Launch(2.0))?;
    let torus =
        runtime.edit(|world| world.spawn((Mesh::torus(1.0, 0.2), Body::dynamic(), Collider::sphere(0.4))))??;
    runtime.step(20)?;
    runtime.edit(move |world| world.despawn(torus))??;
    runtime.step(5)?;
    runtime.edit(move |world| world.restore(&saved))??;
    runtime.step(10)?;
    runtime.edit(|world| world.spawn(Name::new("last")))??;
    let hash = runtime.finish()?.state_hash;
    assert_eq!(Recording::load(&path)?.first_edit(), None);
    for &mode in Mode::ALL {
        let mut runtime =
            drawn(random_world(8, false)?, mode).pacing(Pacing::Unpaced).replay(Recording::load(&path)?).start()?;
        runtime.wait()?;
        assert_eq!(runtime.finish()?.state_hash, hash, "{mode}");
    }
    Ok(())
}

fn crates() -> Result<World> {
    let mut world = World::new();
    for index in 0..500 {
        let place = Transform::at(index as f32 * 1.7, (index as f32).sin(), 0.0);
        world.spawn((place, Body::dynamic().gravity_scale(0.0), Collider::sphere(0.5), Health(index)))?;
    }
    world.set_paused(true);
    Ok(world)
}

#[test]
fn an_edit_takes_room_for_what_differs_and_none_if_it_changes_nothing() -> Result<()> {
    let folder = TempDir::new().unwrap();
    let size = |name: &str, edit: fn(&mut World, NodeId) -> Result<()>| {
        let (path, world) = (folder.path().join(name), crates()?);
        let node = world.nodes().next().unwrap();
        let mut runtime = Runtime::builder(world).record(&path).start()?;
        runtime.step(600)?;
        for _ in 0..20 {
            runtime.edit(move |world| edit(world, node))??;
            runtime.step(1)?;
        }
        let hash = runtime.finish()?.state_hash;
        assert_eq!(replayed(crates()?, Mode::Actors, &path)?, hash);
        Ok::<_, fourfold::Error>(std::fs::metadata(path).unwrap().len())
    };
    let plain = size("plain", |_, _| Ok(()))?;
    assert_eq!(size("read", |world, node| world.set(node, Health(0)))?, plain);
    let each = (size("written", |world, node| world.get_mut::<Health>(node).map(|health| health.0 += 1))? - plain) / 20;
    let whole = crates()?.snapshot()?.to_bytes()?.len() as u64;
    assert!(each > 0 && each < whole / 20, "{each} bytes for each, where a snapshot has {whole}");
    Ok(())
}

/// A ball, with a system that reads how far the history reaches, and counts the steps that it runs.
fn with_history(steps: &std::sync::Arc<std::sync::atomic::AtomicU64>) -> Result<(World, NodeId)> {
    let (mut world, steps) = (World::new(), steps.clone());
    world.spawn(Collider::cuboid(900.0, 0.2, 900.0))?;
    let ball =
        world.spawn((Transform::at(0.0, 1.0, 0.0), Body::dynamic().mass(1.0), Collider::sphere(0.5), Health(0)))?;
    world.add_system("reach", Priority::UPDATE, move |world| {
        steps.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        world.set(ball, Health(*world.history().start() as i32))
    });
    world.set_history(History::new(200))?;
    world.set_paused(true);
    Ok((world, ball))
}

#[test]
fn a_run_with_a_history_is_recorded_without_its_stays_in_the_past_and_its_replay_seeks_by_snapshots() -> Result<()> {
    let (folder, steps) = (TempDir::new().unwrap(), Default::default());
    let (path, (world, ball)) = (folder.path().join("run.rec"), with_history(&steps)?);
    let mut runtime = Runtime::builder(world).pacing(Pacing::Unpaced).record(&path).start()?;
    for round in 0..20 {
        runtime.step(100)?;
        runtime.seek(round * 90 + 30)?;
        runtime.handle().send(ApplyImpulse::new(ball, Vec3::X * 0.1))?;
        runtime.step(60)?;
        runtime.edit(World::forget_future)?;
    }
    runtime.step(50)?;
    runtime.seek(1820)?;
    runtime.step(100)?;
    let (hash, recording) = (runtime.finish()?.state_hash, Recording::load(&path)?);
    assert_eq!(recording.steps(), 20 * 100 + 50 + 70);
    assert_eq!(replayed(with_history(&steps)?.0, Mode::Actors, &path)?, hash);

    let mut replay = Runtime::builder(with_history(&steps)?.0).replay(recording.clone()).start()?;
    for goal in [1810, 615, 2000] {
        steps.store(0, std::sync::atomic::Ordering::Relaxed);
        replay.seek(goal)?;
        assert_eq!(Some(replay.query(World::state_hash)?), recording.state_hash(goal));
        assert!(steps.load(std::sync::atomic::Ordering::Relaxed) <= goal % 600);
    }
    assert_eq!(replay.stats().history_memory, 0);
    Ok(())
}

#[test]
fn a_branch_brings_back_the_closures_and_the_waiting_work_of_its_step_in_a_replay_too() -> Result<()> {
    #[derive(serde::Serialize, serde::Deserialize)]
    struct Later;

    impl Command for Later {
        const NAME: &'static str = "Later";

        fn apply(self, world: &mut World) -> Result<()> {
            world.after_step(|world| world.spawn(()).map(drop));
            Ok(())
        }
    }
    impl Event for Later {}

    let program = || {
        let mut world = with_history(&Default::default())?.0;
        world.register_command::<Later>()?;
        world.add_system("visitor", Priority::UPDATE, |world| {
            match (world.time().step(), world.find_by_id("visitor")) {
                (10, _) => {
                    let visitor = world.spawn(StableId::new("visitor"))?;
                    world.on(visitor, |world, _: &Later| world.set_gravity(Vec3::Y)).map(drop)
                }
                (30, Some(visitor)) => world.emit(visitor, Later).and_then(|()| world.despawn(visitor)),
                _ => Ok(()),
            }
        });
        Ok::<_, fourfold::Error>(world)
    };
    let folder = TempDir::new().unwrap();
    for goal in [15, 20] {
        let path = folder.path().join(goal.to_string());
        let mut runtime = Runtime::builder(program()?).record(&path).start()?;
        for steps in [20, 30] {
            runtime.step(steps)?;
            runtime.handle().send(Later)?;
        }
        runtime.seek(goal)?;
        runtime.edit(World::forget_future)?;
        runtime.step(30)?;
        assert_eq!(runtime.finish()?.state_hash, replayed(program()?, Mode::MainThread, &path)?);
    }
    Ok(())
}

#[test]
fn an_edit_that_is_the_first_to_use_a_type_says_that_the_replay_will_need_it() -> Result<()> {
    let (folder, (tell, told)) = (TempDir::new().unwrap(), std::sync::mpsc::channel());
    let builder = Runtime::builder(World::new()).record(folder.path().join("run.rec"));
    let mut runtime = builder.on_warning(move |warning| _ = tell.send(warning.message.clone())).start()?;
    runtime.edit(|world| world.spawn(Health(1)))??;
    assert!(told.try_iter().any(|message| message.contains("will need Health to be registered")));
    Ok(())
}

#[test]
fn a_command_that_its_bytes_would_not_give_back_replays() -> Result<()> {
    /// The first is read as an `i16`, and the second not at all.
    #[derive(serde::Serialize, serde::Deserialize)]
    #[serde(untagged)]
    enum Reading {
        Word(i16),
        Double(i32),
        From { address: std::net::Ipv4Addr },
    }

    impl Command for Reading {
        const NAME: &'static str = "Reading";

        fn apply(self, world: &mut World) -> Result<()> {
            let health = match self {
                Self::Word(word) => word.into(),
                Self::Double(double) => -double,
                Self::From { address } => address.octets()[3].into(),
            };
            world.spawn(Health(health)).map(drop)
        }
    }
    let program = || {
        let mut world = World::new();
        world.set_paused(true);
        world.register_command::<Reading>().and(world.register_component::<Health>()).map(|()| world)
    };
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("run.rec");
    let mut runtime = Runtime::builder(program()?).record(&path).on_warning(|_| {}).start()?;
    for reading in
        [Reading::Word(3), Reading::Double(5), Reading::From { address: [192, 0, 2, 7].into() }, Reading::Word(4)]
    {
        runtime.handle().send(reading).and_then(|()| runtime.step(2))?;
    }
    assert_eq!(runtime.finish()?.state_hash, replayed(program()?, Mode::MainThread, &path)?);
    Ok(())
}

#[test]
fn a_recording_that_is_finished_in_the_past_or_killed_in_a_pause_ends_with_the_present() -> Result<()> {
    let folder = TempDir::new().unwrap();
    let [path, killed] = ["run.rec", "killed.rec"].map(|name| folder.path().join(name));
    let program = || {
        let mut world = crates()?;
        world.set_history(History::new(100)).map(|()| world)
    };
    let mut runtime = Runtime::builder(program()?).record(&path).start()?;
    runtime.step(50)?;
    let node = runtime.query(|world| world.nodes().next().unwrap())?;
    runtime.handle().send(ApplyImpulse::new(node, Vec3::X))?;
    let present = runtime.handle().query(World::state_hash)?;
    std::fs::copy(&path, &killed).unwrap();
    runtime.seek(10).and_then(|()| runtime.finish())?;
    for path in [path, killed] {
        assert_eq!(replayed(program()?, Mode::MainThread, &path)?, present);
    }
    Ok(())
}

#[test]
fn a_system_that_rewinds_replays() -> Result<()> {
    let program = || {
        let mut world = with_history(&Default::default())?.0;
        world.add_system("rewind", Priority::INPUT, |world| {
            if world.input().key_held(Key::R) && !world.is_in_past() {
                world.after_step(|world| world.seek(world.time().step() - 3).map(|()| world.forget_future()));
            }
            Ok(())
        });
        Ok::<_, fourfold::Error>(world)
    };
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("run.rec");
    let mut runtime = Runtime::builder(program()?).record(&path).start()?;
    runtime.step(70)?;
    runtime.input(InputEvent::KeyPressed(Key::R))?;
    (0..10).try_for_each(|_| runtime.step(1))?;
    runtime.input(InputEvent::KeyReleased(Key::R))?;
    runtime.step(5)?;
    let report = runtime.finish()?;
    assert_eq!((report.stats.steps, replayed(program()?, Mode::MainThread, &path)?), (55, report.state_hash));
    Ok(())
}

#[test]
fn an_edit_during_a_replay_is_undone_with_one_warning() -> Result<()> {
    let folder = TempDir::new().unwrap();
    let (path, hash) = record(folder.path(), 80)?;
    for &mode in Mode::ALL {
        let (tell, told) = std::sync::mpsc::channel();
        let builder = paused(8, mode)?.on_warning(move |warning| _ = tell.send(warning.to_string()));
        let mut runtime = builder.replay(Recording::load(&path)?).start()?;
        for steps in [0, 30, 20, 30] {
            runtime.step(steps)?;
            let ball = runtime.try_edit(|world| world.spawn(Body::dynamic()))?;
            runtime.try_edit(move |world| world.insert(ball, Collider::sphere(3.0)))?;
            if steps == 20 {
                runtime.seek(45).and_then(|()| runtime.step(5))?;
            }
        }
        assert_eq!(runtime.finish()?.state_hash, hash, "{mode}");
        assert_eq!(told.try_iter().filter(|it| it.contains("during a replay")).count(), 1, "{mode}");
    }
    Ok(())
}

#[test]
fn a_checkpoint_brings_back_no_key_that_was_let_go_and_drops_none_that_is_held() -> Result<()> {
    let game = || {
        let (mut world, checkpoint) = (World::new(), std::sync::Arc::new(std::sync::OnceLock::new()));
        let saved = checkpoint.clone();
        world.on_any(move |world, pressed: &fourfold::KeyPressed| match pressed.key {
            Key::C => world.snapshot().map(|it| _ = saved.set(it)),
            Key::R => world.restore(saved.get().unwrap()),
            _ => Ok(()),
        });
        world.add_system("respawn", Priority::UPDATE, move |world| {
            if let Some(saved) = checkpoint.get().filter(|_| world.input().key_pressed(Key::T)).cloned() {
                world.after_step(move |world| world.restore(&saved));
            }
            Ok(())
        });
        world.set_paused(true);
        Ok(world)
    };
    for (restart, step) in [(Key::R, 3), (Key::T, 2)] {
        let found = in_each_mode_and_replayed(game, |runtime| {
            let (down, up) = (InputEvent::KeyPressed, InputEvent::KeyReleased);
            for events in [[down(Key::A), down(Key::B)], [down(Key::C), up(Key::C)], [up(Key::A), down(Key::D)]] {
                events.into_iter().try_for_each(|event| runtime.input(event))?;
                runtime.step(1)?;
            }
            runtime.input(down(restart)).and_then(|()| runtime.step(1)).and_then(|()| runtime.step(1))?;
            runtime.query(|world| (world.time().step(), [Key::A, Key::B, Key::D].map(|it| world.input().key_held(it))))
        })?;
        assert_eq!(found, [(step, [false, true, true]); 4]);
    }
    Ok(())
}

#[test]
fn a_checkpoint_that_is_restored_from_the_past_has_the_keys_of_the_present() -> Result<()> {
    let (mut world, checkpoint) = (World::new(), std::sync::Arc::new(std::sync::OnceLock::new()));
    let saved = checkpoint.clone();
    world.on_any(move |world, _: &fourfold::KeyPressed| saved.get().map_or(Ok(()), |it| world.restore(it)));
    world.set_history(History::new(100))?;
    world.set_paused(true);
    let mut runtime = drawn(world, Mode::Actors).start()?;
    for event in [InputEvent::KeyPressed(Key::A), InputEvent::KeyReleased(Key::A)] {
        runtime.input(event).and_then(|()| runtime.step(10))?;
    }
    checkpoint.set(runtime.try_query(World::snapshot)?).unwrap();
    runtime.seek(5)?;
    runtime.input(InputEvent::KeyPressed(Key::R)).and_then(|()| runtime.step(1))?;
    let found = runtime.query(|world| (world.time().step(), [Key::A, Key::R].map(|it| world.input().key_held(it))))?;
    assert_eq!(found, (21, [false, true]));
    Ok(())
}
