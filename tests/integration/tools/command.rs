//! `fourfold diff`, `inspect --tree`, `view` of a recording, and pictures and videos of a run.

use std::path::Path;
use std::process::Command;

use fourfold::prelude::*;
use fourfold::{Result, ToneMapping};
use serde_json::{Value, json};

use super::recordings::{Program, falling, record};

/// Checks the status, and returns the standard output and the standard error.
#[track_caller]
fn run(folder: &Path, arguments: &str, status: i32) -> (String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fourfold"));
    command.current_dir(folder).args(arguments.split(' ')).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    let output = command.output().unwrap();
    let [out, error] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(status), "{out}{error}");
    (out, error)
}

#[track_caller]
fn assert_says(text: &str, words: &[&str]) {
    assert!(words.iter().all(|it| text.contains(it)), "{text}");
}

#[test]
fn diff_names_the_first_step_the_node_and_the_field() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for (name, program) in [("a", Program::Counts(999)), ("again", Program::Counts(999)), ("b", Program::Counts(61))] {
        record(program, &folder.join(name))?;
    }
    assert_eq!(run(folder, "diff a again", 0).0, "They are the same.\n");
    assert_says(
        &run(folder, "diff a b", 1).0,
        &["first differ at step 61", "step 100", "\"ball\"", "Health is 100 and 140"],
    );
    let report: Value = run(folder, "diff a b --json", 1).0.parse().unwrap();
    assert_eq!((&report["first_step"], &report["differences"][0]["values"]), (&json!(61), &json!([100, 140])));

    for (name, program) in [("a70", Program::Counts(999)), ("b70", Program::Counts(61))] {
        let mut world = falling(program)?.0;
        super::step(&mut world, 70)?;
        std::fs::write(folder.join(name), world.snapshot()?.to_bytes()?).unwrap();
    }
    assert_says(&run(folder, "diff a70 b70", 1).0, &["\"ball\"", "components.Health is 70 and 80"]);
    assert_says(&run(folder, "diff a b70", 1).0, &["differ at step 70"]);
    run(folder, "diff a70 a", 0);

    let (mut world, ball) = falling(Program::Nothing)?;
    world.to_scene()?.save(folder.join("a.four.json"))?;
    world.to_scene()?.save(folder.join("a.four"))?;
    world.modify(ball, |body: &mut Body| body.gravity_scale = 0.5)?;
    world.to_scene()?.save(folder.join("b.four.json"))?;
    run(folder, "diff a.four.json a.four", 0);
    assert_says(
        &run(folder, "diff a.four b.four.json", 1).0,
        &["\"ball\"", "components.Body.gravity_scale is 1 and 0.5"],
    );

    for (name, x) in [("left", -1.0), ("right", 1.0)] {
        let mut world = falling(Program::Nothing)?.0;
        world.set_paused(true);
        let mut runtime = Runtime::builder(world).record(folder.join(name)).start()?;
        runtime.step(5)?;
        runtime.try_edit(move |world| world.teleport(ball, Transform::at(x, 0.0, 0.0)))?;
        runtime.finish()?;
    }
    assert_says(&run(folder, "diff left right", 1).0, &["after the last step", "transform.position[0] is -1 and 1"]);

    std::fs::write(folder.join("cut"), &std::fs::read(folder.join("a70")).unwrap()[..40]).unwrap();
    assert_says(&run(folder, "diff a70 cut", 2).1, &["cut"]);
    assert_says(&run(folder, "diff a missing.four", 2).1, &["missing.four"]);
    Ok(())
}

#[test]
fn a_tree_has_one_line_for_each_node_and_a_scenes_text_cannot_reach_the_terminal() -> Result<()> {
    let (folder, name) = (tempfile::tempdir().unwrap(), "a\nb\u{1b}[2J\u{9b}\u{202e}");
    let (mut world, ball) = falling(Program::Nothing)?;
    world.to_scene()?.save(folder.path().join("plain.four.json"))?;
    let odd = world.spawn((Parent(ball), Name::new(name), fourfold::ui::Label::new(name)))?;
    world.set_visible(odd, false).and_then(|()| world.set_metadata(ball, name, json!(name)))?;
    world.to_scene()?.save(folder.path().join("odd.four.json"))?;

    let tree = run(folder.path(), "inspect odd.four.json --tree", 0).0;
    assert_eq!(tree.lines().count(), 2, "{tree}");
    assert_says(&tree, &["\"ball\"", ": Body, Collider, Mesh\n  \"a\\nb", "(hidden): Label"]);
    let differences = run(folder.path(), "diff plain.four.json odd.four.json", 1).0;
    assert_eq!(differences.lines().count(), 2, "{differences}");
    assert!([tree, differences].iter().all(|text| !text.contains(['\u{1b}', '\u{9b}', '\u{202e}'])));
    let lines = run(folder.path(), "inspect odd.four.json --tree --json", 0).0;
    let last: Value = lines.lines().nth(1).unwrap().parse().unwrap();
    assert_eq!((&last["name"], &last["depth"]), (&json!(name), &json!(1)));
    Ok(())
}

#[test]
fn a_recording_is_pictured_at_any_step_without_its_program() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let recording = record(Program::Kicks(60), &folder.path().join("run"))?;
    let report: Value = run(folder.path(), "view run --steps 110 --headless --json", 0).0.parse().unwrap();
    assert_eq!(report["state_hash"], format!("{:016x}", recording.state_hash(110).unwrap()));
    assert_says(
        &run(folder.path(), "view run --steps 80 --headless --size 64x36 --screenshot 80.png", 0).1,
        &["step 59", "\"control\""],
    );
    assert_says(&run(folder.path(), "view run --frames out", 1).1, &["\"control\"", "--replay"]);
    // Elsewhere a program cannot be denied its display.
    #[cfg(target_os = "linux")]
    assert_says(&run(folder.path(), "view run", 1).1, &["cannot open a window"]);
    assert_says(&run(folder.path(), "inspect run", 0).0, &["steps      130"]);
    Ok(())
}

/// A white square that crosses a black picture, 200 pixels wide, at 120 pixels a second.
fn save_crossing(folder: &Path) -> Result<()> {
    let mut world = World::new();
    world.set_environment(Environment::default().background(Color::BLACK, Color::BLACK))?;
    world.spawn((Camera::orthographic(20.0).tone_mapping(ToneMapping::None), Transform::at(100.0, 0.0, 5.0)))?;
    let square = (Mesh::rectangle(10.0, 10.0), Material::unlit(Color::WHITE), Transform::at(20.0, 0.0, 0.0));
    world.spawn((square, Motion::moving(Vec3::X * 120.0)))?;
    world.to_scene()?.save(folder.join("a.four.json"))
}

fn places(folder: &Path) -> Vec<f32> {
    let pictures = (0..).map_while(|number| image::open(folder.join(format!("{number:06}.png"))).ok());
    let middle = |row: Vec<u32>| row.iter().sum::<u32>() as f32 / row.len() as f32 + 0.5;
    pictures.map(|it| it.into_luma8()).map(|it| middle((0..200).filter(|&x| it[(x, 10)][0] > 186).collect())).collect()
}

#[track_caller]
fn assert_rate(places: &[f32], fps: usize) {
    assert_eq!(places.len(), fps, "{places:?}");
    let is_right = |(number, place): (usize, &f32)| (place - 20.0 - 120.0 * number as f32 / fps as f32).abs() < 0.6;
    assert!(places.iter().enumerate().all(is_right), "{places:?}");
}

#[test]
fn pictures_of_a_run_or_a_replay_are_at_exact_moments_at_any_rate_in_each_mode() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    save_crossing(folder.path())?;
    for (mode, fps) in Mode::ALL.iter().zip([25, 60, 7, 100]) {
        run(
            folder.path(),
            &format!("view a.four.json --size 200x20 --steps 60 --mode {mode} --frames {mode} --fps {fps}"),
            0,
        );
        assert_rate(&places(&folder.path().join(mode.name())), fps);
    }
    assert_says(&run(folder.path(), "view a.four.json --steps 6 --frames actors", 1).1, &["numbered pictures already"]);
    run(folder.path(), "view a.four.json --size 200x20 --headless --steps 60 --record run", 0);
    run(folder.path(), "view a.four.json --size 200x20 --replay run --frames replayed --fps 24", 0);
    assert_rate(&places(&folder.path().join("replayed")), 24);
    Ok(())
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs ffmpeg")]
fn a_video_has_those_pictures_and_replaces_no_file() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    save_crossing(folder.path())?;
    run(folder.path(), "view a.four.json --size 201x21 --steps 60 --video=-a:b.mp4 --fps 25", 0);
    let mut decode = Command::new("ffmpeg");
    decode.args("-v error -i file:-a:b.mp4 -r 25 -start_number 0 %06d.png".split(' ')).current_dir(folder.path());
    assert!(decode.status().expect("ffmpeg is installed").success());
    let places = places(folder.path());
    assert!(places.len() == 25 && (places[24] - places[0] - 120.0 * 0.96 * 21.0 / 20.0).abs() < 1.5, "{places:?}");

    std::fs::write(folder.path().join("old.mp4"), "old").unwrap();
    assert_says(
        &run(folder.path(), "view a.four.json --size 200x20 --steps 6 --video new.unknown", 1).1,
        &["new.unknown"],
    );
    assert_says(&run(folder.path(), "view a.four.json --steps 6 --video old.mp4", 1).1, &["exists already"]);
    assert_eq!(std::fs::read_to_string(folder.path().join("old.mp4")).unwrap(), "old");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 28);
    Ok(())
}
