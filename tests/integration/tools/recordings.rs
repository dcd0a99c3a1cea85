//! Reading a recording without its program, and saying where two runs part.

use std::path::Path;

use fourfold::prelude::*;
use fourfold::{Accuracy, Pairing, Recording, RecordingReader, Result};

use crate::support::*;

/// What the program does beyond the engine's own steps.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Program {
    Nothing,
    /// It counts the ball's health up by one in each step, and by two from this step on.
    Counts(u64),
    /// It kicks the ball in this step.
    Kicks(u64),
}

pub(super) fn falling(program: Program) -> Result<(World, NodeId)> {
    let mut world = World::new();
    let ball = world.spawn((Name::new("ball"), Body::dynamic(), Collider::sphere(0.5), Mesh::sphere(0.5)))?;
    if program != Program::Nothing {
        matches!(program, Program::Counts(_)).then(|| world.insert(ball, Health(0))).transpose()?;
        world.add_system("control", Priority::UPDATE, move |world| match (program, world.time().step() + 1) {
            (Program::Counts(from), step) => world.modify(ball, |it: &mut Health| it.0 += 1 + i32::from(step >= from)),
            (Program::Kicks(at), step) if at == step => world.body_mut(ball)?.apply_impulse(Vec3::X),
            _ => Ok(()),
        });
    }
    Ok((world, ball))
}

/// It has 130 steps, and is stored whole at every fiftieth.
pub(super) fn record(program: Program, file: &Path) -> Result<Recording> {
    let builder = Runtime::builder(falling(program)?.0).pacing(Pacing::Unpaced).step_limit(130);
    let mut runtime = builder.record(file).snapshot_interval(50).start()?;
    runtime.wait().and_then(|()| runtime.finish())?;
    Recording::load(file)
}

fn read(program: Program) -> Result<(RecordingReader, NodeId)> {
    let folder = tempfile::tempdir().unwrap();
    Ok((RecordingReader::new(record(program, &folder.path().join("run"))?, &World::new())?, falling(program)?.1))
}

#[test]
fn a_run_of_the_engine_alone_is_exact_at_any_step_in_any_order() -> Result<()> {
    let (mut reader, ball) = read(Program::Nothing)?;
    assert!(reader.recording().stored_steps().eq([0, 50, 100, 130]));
    for step in [77, 78, 3, 130, 0, 129] {
        assert_eq!(reader.seek(step)?, Accuracy::Exact);
        let fallen = 9.81 / 2.0 * (step as f32 * DT).powi(2);
        assert_near(position(reader.world(), ball), Vec3::NEG_Y * fallen, 0.01 * fallen + 0.01);
        assert_eq!(reader.world().time().step(), step);
    }
    assert!(reader.seek(131).is_err() && reader.omissions().next().is_none());
    Ok(())
}

#[test]
fn where_the_programs_code_is_needed_it_gives_what_was_stored_and_says_so() -> Result<()> {
    let (mut reader, ball) = read(Program::Counts(999))?;
    let health = |reader: &RecordingReader| reader.world().node_data(ball).unwrap()["components"]["Health"].as_i64();
    assert_eq!((reader.seek(100)?, health(&reader)), (Accuracy::Exact, Some(100)));
    assert_eq!((reader.seek(70)?, health(&reader)), (Accuracy::Bodies { stored: 50 }, Some(50)));
    assert_eq!((reader.seek(130)?, health(&reader)), (Accuracy::Exact, Some(130)));
    assert!(reader.omissions().any(|code| code.contains("control")));

    let (mut reader, ball) = read(Program::Kicks(60))?;
    assert_eq!(
        [59, 80, 60, 101].map(|step| reader.seek(step).unwrap()),
        [Accuracy::Exact, Accuracy::Earlier { shown: 59 }, Accuracy::Earlier { shown: 59 }, Accuracy::Exact]
    );
    assert!(reader.world().body(ball)?.velocity.x > 0.0);
    Ok(())
}

#[test]
fn a_replay_that_diverges_names_the_step_the_node_and_the_field() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    for (recorded, replayed, words) in [
        (Program::Counts(999), Program::Counts(61), "components.Health is 100 and 140"),
        (Program::Kicks(999), Program::Kicks(61), "transform.position[0] is 0"),
    ] {
        let recording = record(recorded, &folder.path().join(words))?;
        for &mode in Mode::ALL {
            let builder = Runtime::builder(falling(replayed)?.0).mode(mode).pacing(Pacing::Unpaced);
            let message = format!("{:#}", builder.replay(recording.clone()).start()?.wait().unwrap_err());
            assert!(["step 61", "step 100", "\"ball\"", words].iter().all(|it| message.contains(it)), "{message}");
        }
    }
    Ok(())
}

#[test]
fn two_scenes_are_compared_by_their_places_whatever_their_ids() -> Result<()> {
    let build = |is_changed: bool| -> Result<World> {
        let mut world = World::new();
        is_changed.then(|| world.spawn(Name::new("extra"))).transpose()?;
        let arm = world.spawn(Name::new("arm"))?;
        for index in 0..3 {
            let roughness = if is_changed && index == 1 { 0.25 } else { 0.5 };
            world.spawn((Parent(arm), Name::new("link"), Material::default().roughness(roughness)))?;
        }
        Ok(world)
    };
    let (first, second) = (build(false)?, build(true)?);
    let found: Vec<_> = first.differences(&second, Pairing::Places).collect();
    assert_eq!(Vec::from_iter(found.iter().map(|it| &*it.field)), ["components.Material.roughness", ""]);
    assert!(found[0].to_string().ends_with("is 0.5 and 0.25") && found[1].to_string().ends_with("only in the second"));
    assert_eq!(first.differences(&first, Pairing::Ids).count(), 0);

    let pair = |names: [&str; 2]| -> Result<World> {
        let mut world = World::new();
        let row = Parent(world.spawn(())?);
        names.into_iter().try_for_each(|name| world.spawn((row, Name::new(name))).map(drop)).map(|()| world)
    };
    let (first, second) = (pair(["a", "b"])?, pair(["b", "a"])?);
    assert!(first.differences(&second, Pairing::Places).map(|it| it.field).eq(["the order of its children"]));
    Ok(())
}

#[test]
fn a_headless_replay_of_a_program_that_starts_paused_plays_to_the_end() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let (recording, mut world) =
        (record(Program::Kicks(999), &folder.path().join("run"))?, falling(Program::Kicks(61))?.0);
    world.set_paused(true);
    let mut options = Options::default();
    options.headless = true;
    assert_refused(
        Runtime::builder(world).replay(recording).options(options).run(),
        fourfold::ErrorCode::ReplayDiverged,
        "step 61",
    );
    Ok(())
}
