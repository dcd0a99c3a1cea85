//! Compiles the C programs against the header and the shared library, and runs them in each mode.

#![cfg(unix)]

use std::path::{Path, PathBuf};
use std::process::Command;

use fourfold::prelude::*;
use fourfold::{Recording, Result, Stepper};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[track_caller]
fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn compile(source: &str, folder: &Path) -> PathBuf {
    // Cargo puts the library beside this test.
    let (libraries, program) = (std::env::current_exe().unwrap().with_file_name(""), folder.join("program"));
    let flags = [
        "-std=gnu11",
        "-Wall",
        "-Wextra",
        "-Wpedantic",
        "-Werror",
        "-Iinclude",
        source,
        "-lfourfold_c",
        "-lm",
        "-pthread",
    ];
    let path = format!("-Wl,-rpath,{}", libraries.display());
    run(Command::new("cc").current_dir(ROOT).args(flags).arg(path).arg("-L").arg(libraries).arg("-o").arg(&program));
    program
}

/// The system of `example/simulate.c`.
fn push(world: &mut World) -> Result<()> {
    let paddle = world.find_by_component::<Body>().min().expect("it is the first body");
    world.set_transform(paddle, Transform::at(world.time().step() as f32 / 64.0 - 2.0, 0.5, 0.0))
}

fn twin() -> Result<u64> {
    let mut world = World::new();
    world.spawn(Collider::cuboid(20.0, 0.25, 20.0))?;
    world.spawn((Transform::at(-2.0, 0.5, 0.0), Body::kinematic_position(), Collider::cuboid(0.25, 0.5, 2.0)))?;
    let ball = world.spawn((Transform::at(0.0, 3.0, 0.0), Body::dynamic(), Collider::sphere(0.5)))?;
    let door =
        (StableId::new("door"), Transform::at(3.0, 1.25, 0.0), Body::dynamic(), Collider::cuboid(0.125, 2.0, 2.0));
    let door = world.spawn(door)?;
    world.insert(door, Joint::hinge(None, door, Vec3::new(3.0, 1.0, 1.0), Vec3::Y))?;
    world.add_system("push", Priority::UPDATE, push);
    let mut stepper = Stepper::new(world);
    stepper.step(300)?;
    assert!(stepper.world().transform(ball)?.position.x > 2.0 && stepper.world().joint(door)?.position.abs() > 0.1);
    Ok(stepper.world().state_hash())
}

#[test]
fn the_c_program_ends_in_the_state_of_its_twin_in_rust_which_replays_it() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let (program, hash) = (compile("example/simulate.c", folder.path()), twin()?);
    for mode in Mode::ALL {
        let (recording, mut world) = (folder.path().join(mode.name()), World::new());
        let printed = run(Command::new(&program).arg(mode.name()).arg(&recording));
        // It falls 2.375 m.
        assert!(printed.starts_with("the ball struck something in step 41\n"), "{printed}");
        assert!(printed.ends_with(&format!("state_hash {hash:016x}\n")), "{printed}");

        world.add_system("push", Priority::UPDATE, push);
        let mut replay = Runtime::builder(world).pacing(Pacing::Unpaced).replay(Recording::load(recording)?).start()?;
        replay.resume().and_then(|()| replay.wait())?;
        assert_eq!(replay.finish()?.state_hash, hash);
    }
    Ok(())
}

#[test]
fn every_call_works_or_says_why_not_in_each_mode() {
    let folder = tempfile::tempdir().unwrap();
    let program = compile("tests/calls.c", folder.path());
    for mode in Mode::ALL {
        run(Command::new(&program).arg(mode.name()).arg(tempfile::tempdir().unwrap().path()));
    }
}

#[test]
fn the_header_has_each_function_and_the_c_test_calls_it() {
    let read = |path: &Path| std::fs::read_to_string(Path::new(ROOT).join(path)).unwrap();
    let sources = std::fs::read_dir(Path::new(ROOT).join("src")).unwrap().map(|entry| read(&entry.unwrap().path()));
    let (sources, others) =
        (String::from_iter(sources), ["include/fourfold.h", "tests/calls.c"].map(|it| read(it.as_ref())));
    let names = Vec::from_iter(sources.split("extern \"C\" fn ").skip(1).map(|rest| &rest[..=rest.find('(').unwrap()]));
    assert!(!names.is_empty());
    for name in names {
        assert!(others.iter().all(|text| text.contains(name)), "{name}");
    }
}
