//! One file of each kind in each version of its format. They are never written again once that version is released.

use fourfold::Recording;

use super::every_component::{Score, every_component, program};
use super::*;
use crate::rig::Rig;
use crate::support::*;

const STEPS: u64 = 40;

fn kept(version: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats").join(version)
}

fn play(builder: fourfold::Builder) -> Result<World> {
    let mut runtime = builder.pacing(Pacing::Unpaced).step_limit(STEPS).on_warning(|_| {}).start()?;
    until(&mut runtime, |runtime| runtime.is_finished().then_some(()))?;
    let (snapshot, mut world) = (runtime.query(World::snapshot)??, program()?);
    runtime.finish().and_then(|_| world.restore(&snapshot)).map(|()| world)
}

/// With `FOURFOLD_BLESS` set, it makes the files of a version that has none.
fn write(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).unwrap();
    every_component()?.to_scene()?.save(folder.join("attic.four.json"))?;
    let played = play(Runtime::builder(every_component()?).record(folder.join("attic.recording")))?;
    fs::write(folder.join("attic.snapshot"), played.snapshot()?.to_bytes()?).unwrap();
    played.to_scene_with_state()?.save(folder.join("attic.four"))?;
    write_edits(&folder.join("edits.recording"))
}

/// A run with a command, input, an edit that adds a mesh, and a branch of its history.
fn write_edits(path: &Path) -> Result<()> {
    let mut world = World::new();
    let ball = world.spawn((Body::dynamic(), Collider::sphere(0.5)))?;
    world.set_history(fourfold::History::new(10))?;
    world.set_paused(true);
    let mut runtime = Runtime::builder(world).mode(Mode::MainThread).record(path).start()?;
    runtime.handle().send(fourfold::commands::ApplyImpulse::new(ball, Vec3::X))?;
    runtime.input(fourfold::InputEvent::KeyPressed(Key::A))?;
    runtime.step(2)?;
    runtime.edit(|world| world.spawn(Mesh::rectangle(1.0, 1.0)))??;
    runtime.step(3).and_then(|()| runtime.seek(3))?;
    runtime.edit(World::forget_future)?;
    runtime.step(2).and_then(|()| runtime.finish()).map(drop)
}

#[test]
fn the_files_of_each_version_open_whole() -> Result<()> {
    let present = kept(json_of(&World::new())["version"].as_str().unwrap());
    if std::env::var_os("FOURFOLD_BLESS").is_some() && !present.exists() {
        write(&present)?;
    }
    assert!(present.exists(), "a new version of the format needs its files. FOURFOLD_BLESS=1 writes them");
    for folder in fs::read_dir(kept("")).unwrap().map(|entry| entry.unwrap().path()) {
        let mut opened = [program()?, program()?, program()?];
        assert_warned(&opened[0].open_scene(&Scene::load(folder.join("attic.four.json"))?)?, &[]);
        let original = fs::read_to_string(folder.join("attic.four.json")).unwrap().parse::<Value>().unwrap();
        assert_eq!(json_of(&opened[0])["scene"], original["scene"]);

        // Another solver may start afresh.
        let warnings = opened[1].open_scene(&Scene::load(folder.join("attic.four"))?)?;
        assert!(warnings.iter().all(|warning| warning.message.contains("not exact")), "{warnings:?}");
        let snapshot = opened[2].load_snapshot(&fs::read(folder.join("attic.snapshot")).unwrap())?;
        opened[2].restore(&snapshot)?;
        let [at_rest, resumed, restored] = opened;
        let mut stepped = Rig::new(at_rest);
        stepped.steps(STEPS as usize);
        let recording = Recording::load(folder.join("attic.recording"))?;
        assert!(recording.is_complete() && recording.steps() == STEPS);
        // Where an older version's physics was wrong, steps that are taken now end elsewhere.
        let drift = if folder == present { 0.01 } else { 0.1 };
        let replayed = play(Runtime::builder(program()?).replay(recording))?;
        for (world, tolerance) in [(stepped.world(), drift), (&resumed, 0.01), (&replayed, drift)] {
            assert_eq!((world.time().step(), world.resource::<Score>()?), (STEPS, restored.resource()?));
            assert_eq!(world.node_count(), restored.node_count());
            world.nodes().for_each(|node| assert_near(position(world, node), position(&restored, node), tolerance));
        }
    }
    Ok(())
}

#[test]
fn the_instances_and_the_fog_of_version_1_1_keep_their_meaning() -> Result<()> {
    let mut world = World::new();
    assert_warned(&world.open_scene(&Scene::load(kept("1.1/yard.four.json"))?)?, &[]);
    let [first, second, load] = ["first", "second", "load"].map(|id| world.find_by_id(id).unwrap());
    let [plain, changed] = [world.find_part(first, "chassis")?, world.find_part(second, "chassis")?];
    assert_eq!([plain, changed].map(|it| world.has::<fourfold::Highlight>(it)), [true, false]);
    assert_eq!((world.get::<Material>(changed)?.color, position(&world, changed).y), (Color::hex(0x008080), 0.6));
    assert_eq!((world.parts(first)?.count(), world.parts(second)?.count(), world.parent(load)?), (3, 2, Some(plain)));
    assert_eq!(world.get::<Joint>(world.find_part(second, "wheel")?)?.base, Some(changed));
    assert_eq!(world.environment().fog.map(|fog| (fog.density, fog.ground_density)), Some((0.01, 0.0)));
    Ok(())
}

#[test]
fn every_file_that_is_kept_opens() -> Result<()> {
    let (mut used, files) = (String::new(), listing(&kept("")));
    for name in files.iter().filter(|name| !name.contains("/assets/")) {
        let (file, mut world) = (kept(name), program()?);
        match name.rsplit('.').next() {
            Some("json" | "four") => world.open_scene(&Scene::load(&file)?).map(drop),
            Some("snapshot") => world.load_snapshot(&fs::read(&file).unwrap()).map(drop),
            Some("recording") => {
                let builder = Runtime::builder(world).pacing(Pacing::Unpaced).on_warning(|_| {});
                builder.replay(Recording::load(&file)?).start()?.wait()
            }
            _ => panic!("{name} is of no kind that is known here"),
        }?;
        used.extend(fs::read_to_string(file));
    }
    let unopened: Vec<_> = files
        .iter()
        .filter_map(|name| name.split_once("/assets/"))
        .filter(|(_, asset)| !used.contains(asset))
        .collect();
    assert!(unopened.is_empty() && files.len() > 8, "no scene names {unopened:?}");
    Ok(())
}
