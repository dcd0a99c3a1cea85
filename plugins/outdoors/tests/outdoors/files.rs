//! Saving, restoring and replaying an outdoor world.

use std::fs;

use fourfold::{Recording, Stepper};
use fourfold_outdoors::{Conditions, Outdoors, OutdoorsPlugin, Patch, Weather};

use super::*;

fn program() -> Result<World> {
    let mut world = World::new();
    world.install_plugins(&[&OutdoorsPlugin]).map(|()| world)
}

/// A front comes over the beach, where a ball lies and a crate floats.
fn beach() -> Result<World> {
    let (mut world, mut weather) = (program()?, Weather::default().day_length(600.0));
    weather.change_to(Conditions::STORM, 3.0);
    world.spawn(region())?;
    world.spawn(weather)?;
    world.spawn((Transform::at(480.0, 2.0, 2930.0), Body::dynamic().mass(0.5), Collider::sphere(0.3)))?;
    world.spawn((
        Transform::at(480.0, 0.0, 3000.0),
        Body::dynamic(),
        Collider::cuboid(1.0, 0.5, 1.0).density(400.0),
    ))?;
    Ok(world)
}

#[test]
fn the_world_saves_as_its_parameters_in_kilobytes_and_opens_with_its_colliders() -> Result<()> {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), beach()?);
    let terrain = world.find_by_component::<Terrain>().next().unwrap();
    world.modify(terrain, |it: &mut Terrain| {
        it.patches.push(Patch::new(Vec2::new(700.0, 700.0), Vec2::splat(50.0)).level(33.0))
    })?;
    let file = folder.path().join("island.four.json");
    world.to_scene()?.save(&file)?;
    assert!(fs::metadata(&file).unwrap().len() < 5000 && fs::read_dir(folder.path()).unwrap().count() == 1);
    let mut other = program()?;
    assert!(other.open_scene(&Scene::load(&file)?)?.is_empty());
    assert_eq!(other.node_count(), world.node_count());
    let hit = other.cast_ray(Ray::new(Vec3::new(700.0, 100.0, 700.0), Vec3::NEG_Y), QueryOptions::new())?.unwrap();
    assert!((hit.point.y - 33.0).abs() < 1e-3);
    Ok(())
}

#[test]
fn a_scene_by_hand_needs_only_a_seed() -> Result<()> {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), program()?);
    let nodes = r#"[{"components": {"Terrain": {"source": {"Region": {"seed": 7}}, "water": {}}}}, {"components": {"Weather": {"hour": 18}}}]"#;
    let file = folder.path().join("island.four.json");
    fs::write(&file, format!(r#"{{"format": "four-scene", "version": "1.1", "scene": {{"children": {nodes}}}}}"#))
        .unwrap();
    assert!(world.open_scene(&Scene::load(&file)?)?.is_empty());
    assert!(world.iter::<Terrain>().all(|(_, terrain)| *terrain == region()) && world.iter::<Light>().count() == 1);
    Ok(())
}

#[test]
fn a_height_image_keeps_its_precision_in_a_package_and_in_a_snapshot() -> Result<()> {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), World::new());
    world.spawn(Terrain::from_image(height_image(9, 9, |_| 0.123_45), 80.0, 0.0..1000.0))?;
    let (file, bytes) = (folder.path().join("site.four"), world.snapshot()?.to_bytes()?);
    world.to_scene()?.save(&file)?;
    drop(world);
    for is_package in [true, false] {
        let mut other = program()?;
        if is_package {
            other.open_scene(&Scene::load(&file)?).map(drop)
        } else {
            other.restore(&other.load_snapshot(&bytes)?)
        }?;
        assert!((other.ground_at(Vec3::ZERO).unwrap().y - 123.45).abs() < 0.01);
    }
    Ok(())
}

#[test]
fn it_ends_in_one_state_in_every_mode_in_a_replay_and_from_a_snapshot_or_a_scene_with_state() -> Result<()> {
    let (folder, mut stepper) = (tempfile::tempdir().unwrap(), Stepper::new(beach()?));
    stepper.step(100)?;
    let (bytes, scene) = (stepper.world().snapshot()?.to_bytes()?, stepper.world().to_scene_with_state()?);
    stepper.step(140)?;
    let expected = stepper.world().state_hash();
    let [mut restored, mut resumed] = [program()?, program()?].map(Stepper::new);
    restored.edit(|world| world.restore(&world.load_snapshot(&bytes)?))?;
    assert!(resumed.edit(|world| world.open_scene(&scene))?.is_empty());
    for mut other in [restored, resumed] {
        other.step(140)?;
        assert_eq!(other.world().state_hash(), expected);
    }
    let finish = |builder: fourfold::Builder| {
        let mut runtime = builder.pacing(Pacing::Unpaced).start()?;
        runtime.wait().and_then(|()| runtime.finish()).map(|report| report.state_hash)
    };
    for &mode in Mode::ALL {
        assert_eq!(
            finish(Runtime::builder(beach()?).mode(mode).step_limit(240).record(folder.path().join(mode.name())))?,
            expected,
            "{mode}"
        );
    }
    assert_eq!(
        finish(Runtime::builder(program()?).replay(Recording::load(folder.path().join(Mode::Actors.name()))?))?,
        expected
    );
    Ok(())
}

#[test]
fn a_recording_holds_the_land_once_and_can_be_sought_through() -> Result<()> {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), World::new());
    let file = folder.path().join("drift.recording");
    world.spawn(Terrain::sized_region(3, 4000.0, 256).woods(Woods::new(3000)))?;
    world.spawn((Transform::at(0.0, 1.0, 1900.0), Body::dynamic(), Collider::sphere(0.5).density(300.0)))?;
    let snapshot = world.snapshot()?.to_bytes()?.len() as u64;
    let mut runtime = Runtime::builder(world).pacing(Pacing::Unpaced).step_limit(1900).record(&file).start()?;
    runtime.wait().and_then(|()| runtime.finish())?;
    let size = std::fs::metadata(&file).unwrap().len();
    assert!(size < snapshot * 5 / 4, "{size} bytes, and a snapshot has {snapshot}");

    let (recording, mut program) = (fourfold::Recording::load(&file)?, World::new());
    program.install_plugins(&[&OutdoorsPlugin])?;
    program.set_paused(true);
    let mut player = Runtime::builder(program).mode(Mode::MainThread).replay(recording.clone()).start()?;
    for step in [1850, 700] {
        player.seek(step)?;
        assert_eq!(Some(player.query(World::state_hash)?), recording.state_hash(step));
    }
    Ok(())
}
