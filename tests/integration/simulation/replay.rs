//! Recording a run, and playing it back.

mod edits;
mod files;

use std::path::{Path, PathBuf};

use fourfold::prelude::*;
use fourfold::{Builder, Delivery, ErrorCode, InputEvent, PointerButton, Recording, Result, WarningCode};
use tempfile::TempDir;

use crate::simulation::random_world::{Launch, random_world};
use crate::support::*;

fn paused(seed: u64, mode: Mode) -> Result<Builder> {
    let mut world = random_world(seed, false)?;
    world.set_paused(true);
    Ok(drawn(world, mode).pacing(Pacing::Unpaced))
}

/// Records a run of `steps` with keys, clicks and commands, some in a pause, and returns its last hash.
fn record(folder: &Path, steps: u64) -> Result<(PathBuf, u64)> {
    let path = folder.join("run.rec");
    let mut runtime = paused(8, Mode::Actors)?.fixed_step(0.02).record(&path).build()?;
    runtime.edit(|world| world.spawn(Name::new("added before the start")))??;
    runtime.start()?;
    runtime.handle().send_at(7, Launch(3.0))?;
    for round in 0..4 {
        runtime.input(InputEvent::PointerMoved(Vec2::new(32.0, 28.0 + round as f32 * 3.0)))?;
        for event in
            [InputEvent::PointerPressed(PointerButton::Primary), InputEvent::PointerReleased(PointerButton::Primary)]
        {
            runtime.input(event)?;
        }
        runtime.handle().send(Launch(2.0))?;
        runtime.step(steps / 4)?;
        runtime.input(InputEvent::KeyPressed(Key::A))?;
        runtime.input(InputEvent::KeyReleased(Key::A))?;
    }
    Ok((path, runtime.finish()?.state_hash))
}

#[test]
fn a_recording_replays_to_the_same_hash_in_every_mode_whatever_is_done_meanwhile() -> Result<()> {
    let folder = TempDir::new().unwrap();
    let (path, hash) = record(folder.path(), 80)?;
    let recording = Recording::load(&path)?;
    assert!(recording.steps() == 80 && recording.is_complete() && recording.first_edit().is_none());
    assert!(recording.solvers().any(|solver| solver.starts_with("rapier3d 0.")));
    for &mode in Mode::ALL {
        // Another seed and another length of step: the scene is the recording's.
        let mut runtime = paused(9, mode)?.replay(recording.clone()).start()?;
        runtime.handle().send(Launch(1.0))?;
        runtime.input(InputEvent::KeyPressed(Key::B))?;
        runtime.resume()?;
        runtime.wait()?;
        let report = runtime.finish()?;
        assert_eq!((report.state_hash, report.stats.steps, report.stats.simulation_time), (hash, 80, 1.6), "{mode}");
    }
    Ok(())
}

#[test]
fn a_player_seeks_and_steps_both_ways_by_call_or_by_key() -> Result<()> {
    let folder = TempDir::new().unwrap();
    let (path, last) = record(folder.path(), 640)?;
    let recording = Recording::load(path)?;
    for &mode in Mode::ALL {
        let mut runtime = paused(8, mode)?.replay(recording.clone()).start()?;
        let mut bumps = runtime.handle().subscribe::<CollisionStarted>(60)?;
        let here = |runtime: &mut Runtime| {
            Ok::<_, fourfold::Error>((runtime.query(World::state_hash)?, runtime.stats().replayed))
        };
        runtime.seek(603)?;
        let missed = std::iter::from_fn(|| bumps.try_recv().unwrap()).any(|bump| matches!(bump, Delivery::Missed(_)));
        assert!(!missed, "it did not start from the snapshot at step 600");
        for step in [603, 602, 70, 71, 69, 1, 610] {
            runtime.seek(step)?;
            assert_eq!(here(&mut runtime)?, (recording.state_hash(step).unwrap(), Some(step)), "{mode}");
        }
        runtime.step(2)?;
        for key in [Key::ArrowLeft, Key::ArrowLeft, Key::ArrowLeft, Key::ArrowRight, Key::ArrowDown] {
            runtime.input(InputEvent::KeyPressed(key))?;
        }
        runtime.step(0)?;
        assert_eq!((here(&mut runtime)?.1, runtime.stats().time_scale), (Some(610), 0.5));
        runtime.step(100)?;
        assert_eq!((here(&mut runtime)?, runtime.is_finished()), ((last, Some(640)), false));
        assert_refused(runtime.seek(641), ErrorCode::InvalidValue, "ends at step 640");
    }
    assert_refused(paused(8, Mode::Actors)?.start()?.seek(0), ErrorCode::InvalidApplicationState, "only a replay");
    Ok(())
}

#[test]
fn divergence_names_its_first_step_and_the_code_that_an_edit_added() -> Result<()> {
    let folder = TempDir::new().unwrap();
    let (path, _) = record(folder.path(), 40)?;
    let play = |world| {
        let mut runtime = drawn(world, Mode::Actors).pacing(Pacing::Unpaced).replay(Recording::load(&path)?).start()?;
        runtime.wait()
    };
    let mut altered = random_world(8, false)?;
    altered.add_system("alter", Priority::UPDATE, |world| {
        if world.time().step() == 22 { world.spawn(()).map(drop) } else { Ok(()) }
    });
    assert_refused(play(altered), ErrorCode::ReplayDiverged, "diverged in step 23");

    let (tell, told) = std::sync::mpsc::channel();
    let mut runtime =
        paused(8, Mode::MainThread)?.record(&path).on_warning(move |warning| _ = tell.send(warning.code)).start()?;
    runtime.step(5)?;
    runtime.edit(|world| world.add_system("invert", Priority::UPDATE, |world| world.set_gravity(Vec3::Y)))?;
    runtime.step(5)?;
    runtime.finish()?;
    assert_eq!(told.try_iter().filter(|&code| code == WarningCode::NotReplayable).count(), 1);
    assert_refused(
        play(random_world(8, false)?),
        ErrorCode::ReplayDiverged,
        "step 6: the bodies differ. After step 5 an edit added code",
    );
    Ok(())
}

#[test]
fn a_recording_that_is_cut_anywhere_plays_up_to_the_cut_and_a_damaged_one_is_refused() -> Result<()> {
    let folder = TempDir::new().unwrap();
    let (path, _) = record(folder.path(), 40)?;
    let bytes = std::fs::read(&path).unwrap();
    // Input is resolved against whichever frame is shown, so the entries' sizes differ from run to run.
    let mut cuts: Vec<_> =
        (0..bytes.len()).rev().step_by(16).map_while(|end| Recording::from_bytes(&bytes[..end]).ok()).collect();
    cuts.dedup_by_key(|cut| cut.steps());
    assert!(cuts.iter().map(Recording::steps).eq((0..=40).rev()));
    for cut in cuts.iter().step_by(13) {
        let mut runtime =
            drawn(random_world(8, false)?, Mode::Actors).pacing(Pacing::Unpaced).replay(cut.clone()).start()?;
        runtime.wait()?;
        assert_eq!((runtime.finish()?.stats.steps, cut.is_complete()), (cut.steps(), false));
    }

    let mut damaged = bytes.clone();
    damaged[bytes.len() - 500] ^= 1;
    assert_refused(Recording::from_bytes(&damaged), ErrorCode::InvalidData, "fails its check");
    assert_refused(Recording::from_bytes(&bytes[..200]), ErrorCode::InvalidData, "before its starting world");
    assert_refused(
        Recording::from_bytes(&[&bytes[..8], &[9; 4]].concat()),
        ErrorCode::UnsupportedVersion,
        "reads up to 2",
    );
    assert_refused(Recording::load(folder.path().join("none.rec")), ErrorCode::Io, "none.rec");
    let foreign = Runtime::builder(World::new()).replay(Recording::load(&path)?).build();
    assert_refused(foreign, ErrorCode::InvalidData, "no command named Launch. Call `register_command`");
    assert_refused(
        Runtime::builder(World::new()).record(folder.path().join("no/such.rec")).build(),
        ErrorCode::Io,
        "such.rec",
    );

    drop(Runtime::builder(World::new()).record(&path).build()?);
    assert!(std::fs::read(&path).unwrap() == bytes, "a run that never started took the older file's place");
    Ok(())
}

#[test]
fn work_that_waits_for_a_step_is_not_lost_by_seeking() -> Result<()> {
    fn spawn_for_ever(world: &mut World) -> Result<()> {
        world.after_step(spawn_for_ever);
        world.spawn(()).map(drop)
    }
    let program = || {
        let mut world = World::new();
        world.after_step(spawn_for_ever);
        world.set_paused(true);
        Runtime::builder(world).pacing(Pacing::Unpaced)
    };
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("run.rec");
    let mut runtime = program().record(&path).start()?;
    runtime.step(610)?;
    runtime.finish()?;
    let mut runtime = program().replay(Recording::load(&path)?).start()?;
    for step in [605, 3, 130, 125] {
        runtime.seek(step)?;
        assert_eq!(runtime.query(World::node_count)? as u64, step);
    }
    Ok(())
}

/// Version 0.1 recorded a triple pendulum for 1,250 steps, and printed where its tip was at the two snapshots.
#[test]
fn a_recording_of_another_version_plays_to_its_end_takes_up_its_snapshots_and_says_once_where_it_parted() -> Result<()>
{
    let recording =
        Recording::load(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/1.0/pendulum.recording"))?;
    assert_eq!(recording.version(), "0.1.0");
    for mode in [Mode::MainThread, Mode::Actors] {
        let ((tell, told), (show, shown)) = (std::sync::mpsc::channel(), std::sync::mpsc::channel());
        let mut world = World::new();
        world.add_system("watch", Priority::UPDATE, move |world| {
            let tip = world.find_by_name("tip").next().map(|tip| position(world, tip));
            _ = show.send(tip);
            Ok(())
        });
        let builder = Runtime::builder(world).mode(mode).pacing(Pacing::Unpaced).replay(recording.clone());
        let mut runtime = builder.on_warning(move |warning| _ = tell.send(warning.clone())).start()?;
        runtime.wait()?;
        runtime.finish()?;
        let (tips, warnings): (Vec<_>, Vec<_>) = (shown.try_iter().flatten().collect(), told.try_iter().collect());
        assert_eq!(tips.len(), 1250);
        assert_near(tips[600], Vec3::new(-1.045_761_7, -0.422_106_98, 0.0), 1e-6);
        assert_near(tips[1200], Vec3::new(0.869_136_5, -0.850_877_9, 0.0), 1e-6);
        assert!(
            warnings.len() == 1 && warnings[0].message.contains("first parted from the recording in step 1,"),
            "{warnings:?}"
        );
    }
    Ok(())
}
