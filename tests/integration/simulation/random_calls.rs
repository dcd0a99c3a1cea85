//! Random calls over every kind of component, with awkward values, leave the same state by every road: in another mode, among
//! transient nodes, after a restore, through bytes and scene files, in the history and in a replay.
//!
//! `FOURFOLD_SEEDS=100..200` chooses the seeds. `scripts/random-calls` runs as many as it has time for.

mod calls;

use std::ops::Range;

use fourfold::prelude::*;
use fourfold::{Builder, History, InputEvent, Random, Recording, Result};

use crate::simulation::scene_files::every_component;
use crate::support::*;
use calls::{Call, Noise};

const STEPS: usize = 30;

fn seeds() -> Range<u64> {
    let Ok(given) = std::env::var("FOURFOLD_SEEDS") else { return 0..12 };
    let (first, end) = given.split_once("..").expect("FOURFOLD_SEEDS is a range, such as 0..100");
    first.parse().unwrap()..end.parse().unwrap()
}

fn prepare(mut world: World) -> Result<World> {
    world.register_command::<Call>()?;
    world.register_command::<Noise>()?;
    world.on_any(|world, typed: &fourfold::Typed| Call(typed.text.parse().unwrap()).apply(world));
    world.add_system("call", Priority::UPDATE, |world| Call(world.random().index(1 << 30) as u64).apply(world));
    world.set_paused(true);
    Ok(world)
}

fn builder(world: World, mode: u64) -> Builder {
    Runtime::builder(world).mode(Mode::ALL[mode as usize % 4]).pacing(Pacing::Unpaced).on_warning(|_| {})
}

/// Makes the calls before a step, as commands, edits and input, runs the step and gives the hash.
fn advance(runtime: &mut Runtime, seed: u64, step: usize, is_noisy: bool) -> Result<u64> {
    let mut random = Random::seeded(seed * 1000 + step as u64);
    for _ in 0..random.index(5) {
        let call = random.index(1 << 30) as u64;
        if is_noisy {
            runtime.handle().send(Noise(call))?;
        }
        match random.index(3) {
            0 => runtime.handle().send(Call(call))?,
            1 => runtime.edit(move |world| Call(call).apply(world))??,
            _ => runtime.input(InputEvent::Text(call.to_string()))?,
        }
        // A handle's queue is not the host's, so each call is seen to have arrived before the next is made.
        runtime.query(|_| ())?;
    }
    runtime.step(1).and_then(|()| runtime.query(checked_hash))
}

#[track_caller]
fn assert_follows(film: &[u64], from: usize, road: &str, mut step: impl FnMut(usize) -> Result<u64>) -> Result<()> {
    for (number, &hash) in film.iter().enumerate().skip(from) {
        assert_eq!(step(number).map_err(|error| error.context(road))?, hash, "{road} parts in step {number}");
    }
    Ok(())
}

fn check(seed: u64) -> Result<()> {
    let (folder, middle) = (tempfile::tempdir().unwrap(), 1 + seed as usize * 7 % (STEPS - 2));
    let mut plain = builder(prepare(every_component::every_component()?)?, 0).start()?;
    let mut film = (0..middle).map(|step| advance(&mut plain, seed, step, false)).collect::<Result<Vec<_>>>()?;
    let saved = plain.query(World::snapshot)??;
    (middle..STEPS).try_for_each(|step| advance(&mut plain, seed, step, false).map(|hash| film.push(hash)))?;

    let snapshot = saved.clone();
    plain.edit(move |world| world.restore(&snapshot))??;
    assert_follows(&film, middle, "a restore", |step| advance(&mut plain, seed, step, false))?;

    let mut world = prepare(every_component::every_component()?)?;
    world.restore(&world.load_snapshot(&saved.to_bytes()?)?)?;
    let mut loaded = builder(world, seed).start()?;
    assert_follows(&film, middle, "a snapshot's bytes", |step| advance(&mut loaded, seed, step, false))?;

    let (file, mut world) = (folder.path().join("state.four"), prepare(every_component::every_component()?)?);
    saved.world().to_scene_with_state()?.save(&file)?;
    world.open_scene(&Scene::load(file)?)?;
    let mut opened = builder(world, seed + 1).start()?;
    assert_follows(&film, middle, "a scene with state", |step| advance(&mut opened, seed, step, false))?;
    check_scene(&saved.world().to_scene()?, folder.path())?;

    let (path, mut world) = (folder.path().join("run.rec"), prepare(every_component::every_component()?)?);
    world.set_history(History::new(1000).interval(11))?;
    let mut kept = builder(world, seed + 2).target(no_op_target()).size(Size::new(32, 32)).record(&path).start()?;
    assert_follows(&film, 0, "a run among transient nodes", |step| {
        if step == middle {
            kept.seek(seed % middle as u64).and_then(|()| kept.seek(middle as u64))?;
        }
        advance(&mut kept, seed, step, true)
    })?;
    for from in [middle, 0] {
        kept.seek(from as u64)?;
        assert_follows(&film, from, "the history", |_| kept.step(1).and_then(|()| kept.query(checked_hash)))?;
    }
    kept.finish()?;

    let mut replay =
        builder(prepare(every_component::every_component()?)?, seed + 3).replay(Recording::load(path)?).start()?;
    for from in [middle, 0] {
        replay.seek(from as u64)?;
        assert_follows(&film, from, "the replay", |_| replay.step(1).and_then(|()| replay.query(checked_hash)))?;
    }
    Ok(())
}

/// Whether a line of a scene has a speed at the solver's bound. Opening cuts one that the last step took past it.
fn is_at_speed_limit(line: &str) -> bool {
    let numbers = line.split(['[', ',', ']']).filter_map(|word| word.trim().parse::<f64>().ok());
    line.contains("_velocity") && numbers.map(|number| number * number).sum::<f64>() > 0.99e10
}

/// A scene that is opened and saved again has the same values.
fn check_scene(scene: &Scene, folder: &std::path::Path) -> Result<()> {
    let [first, second] = ["first.four.json", "second.four.json"].map(|name| folder.join(name));
    let mut world = every_component::program()?;
    scene.save(&first).and_then(|()| world.open_scene(&Scene::load(&first)?))?;
    world.to_scene()?.save(&second)?;
    let [first, second] = [first, second].map(|file| std::fs::read_to_string(file).unwrap());
    let lines: Vec<_> = first.lines().zip(second.lines()).collect();
    let parting = lines
        .iter()
        .position(|(a, b)| a != b && !is_at_speed_limit(a))
        .map(|at| &lines[at.saturating_sub(4)..lines.len().min(at + 3)]);
    assert!(parting.is_none(), "a scene that is saved again differs: {parting:#?}");
    Ok(())
}

#[test]
fn random_calls_leave_the_same_state_by_every_road() {
    let fails = |&seed: &u64| {
        let outcome = std::panic::catch_unwind(|| check(seed).unwrap_or_else(|error| panic!("{error:#}")));
        outcome.inspect_err(|_| eprintln!("That was seed {seed}.")).is_err()
    };
    assert_eq!(seeds().filter(fails).collect::<Vec<_>>(), [0; 0], "these seeds fail");
}

#[test]
fn the_calls_know_every_kind_of_component_that_a_scene_can_have() {
    let schema: serde_json::Value = serde_json::from_str(include_str!("../../../docs/scene.schema.json")).unwrap();
    let listed = schema.pointer("/$defs/Node/properties/components/properties").and_then(|it| it.as_object()).unwrap();
    let unknown: Vec<_> = listed.keys().filter(|name| !calls::KINDS.iter().any(|kind| kind.0 == *name)).collect();
    assert_eq!(unknown, ["Blend", "JointRest", "Lent"], "only the runtime's own may be left out");
}

/// A world keeps the parts of its hash, and a copy works them all out afresh.
fn checked_hash(world: &World) -> u64 {
    let hash = world.state_hash();
    assert_eq!(hash, world.snapshot().unwrap().world().state_hash(), "a write did not reach the hash");
    hash
}
