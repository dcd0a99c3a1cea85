//! The inspector, worked through the harness.

use std::f32::consts::FRAC_PI_2;

use fourfold::prelude::*;
use fourfold::tools::Inspector;
use fourfold::ui::{Activated, Label, NumberField, Tree};
use fourfold::{Harness, Recording, Result};

use crate::simulation::scene_files::every_component::every_component;
use crate::simulation::scene_files::json_of;
use crate::support::*;

fn yard() -> Result<(World, NodeId)> {
    let mut world = World::new();
    world.spawn((Camera::orthographic(7.2), Transform::at(0.0, 0.0, 10.0)))?;
    let shed = world.spawn(Name::new("shed"))?;
    let pump = world.spawn((Parent(shed), Name::new("pump"), Mesh::sphere(0.5), Material::default(), Health(7)))?;
    world.spawn((Body::dynamic(), Collider::sphere(0.5), Transform::at(5.0, 0.0, 0.0)))?;
    Inspector::new().install(&mut world)?;
    Ok((world, pump))
}

fn enter(harness: &mut Harness, field: &str, text: &str) -> Result<()> {
    harness.click(field)?;
    harness.press(&[Key::ControlLeft, Key::A])?;
    harness.type_text(text).and_then(|()| harness.press(&[Key::Enter]))
}

fn says(harness: &mut Harness, words: &'static str) -> bool {
    harness.runtime().query(move |world| world.iter::<Label>().any(|(_, label)| label.text.contains(words))).unwrap()
}

fn rows(harness: &mut Harness) -> Vec<String> {
    let labels = |tree: &Tree| (0..tree.len()).map(|row| tree.label(row).into()).collect();
    harness.runtime().query(move |world| labels(world.iter::<Tree>().last().unwrap().1)).unwrap()
}

#[test]
fn looking_changes_no_hash_or_save_and_closed_it_has_no_nodes() -> Result<()> {
    let (mut world, pump) = yard()?;
    world.on_any(|world, _: &Activated| log(world, "the application heard a button"));
    let (before, count) = (json_of(&world), world.nodes().count());
    let mut harness = Harness::new(world)?;
    harness.press(&[Key::F12])?;
    harness.click_at(Vec2::new(640.0, 360.0))?;
    assert!(harness.runtime().query(move |world| world.selection().eq([pump]))?);
    assert!(says(&mut harness, "It is in view.") && says(&mut harness, "no body"));
    harness.click("Pick Material color")?;
    enter(&mut harness, "Search", "HEALTH")?;
    assert_eq!(rows(&mut harness), ["shed", "pump"]);
    assert_eq!(harness.runtime().query(json_of)?, before);
    harness.press(&[Key::F12])?;
    assert_eq!(harness.runtime().query(|world| (world.nodes().count(), logged(world)))?, (count, vec![]));

    let hash_after = |has_inspector: bool| -> Result<u64> {
        let mut harness = Harness::new(yard()?.0)?;
        harness.runtime().edit(move |world| {
            Inspector::set_open(world, has_inspector).and_then(|()| world.set_selection([pump]))
        })??;
        harness.runtime().step(20)?;
        harness.runtime().query(World::state_hash)
    };
    assert_eq!(hash_after(true)?, hash_after(false)?);
    Ok(())
}

#[test]
fn fields_of_every_kind_are_edited_and_undone_in_each_mode_and_the_run_replays() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    for &mode in Mode::ALL {
        let ((world, pump), file) = (yard()?, folder.path().join(mode.name()));
        let mut harness = Harness::with(Runtime::builder(world).mode(mode).record(&file))?;
        harness.press(&[Key::F12])?;
        harness.click_at(Vec2::new(640.0, 360.0))?;
        enter(&mut harness, "position x", "250 mm")?;
        enter(&mut harness, "rotation y", "90")?;
        enter(&mut harness, "Health", "42")?;
        enter(&mut harness, "Material color", "#ff0000")?;
        harness.click("visible")?;
        assert!(says(&mut harness, "It is hidden"));
        let transform = harness.runtime().query(move |world| world.transform(pump))??;
        assert!(
            transform.position == Vec3::X * 0.25
                && transform.rotation.abs_diff_eq(Quat::from_rotation_y(FRAC_PI_2), 1e-6)
        );
        assert_eq!(
            (harness.get::<Health>(pump)?, harness.get::<Material>(pump)?.color),
            (Health(42), Color::hex(0xff0000))
        );

        enter(&mut harness, "Health", "0.5")?;
        assert!(harness.get::<Health>(pump)? == Health(42) && says(&mut harness, "0.5"));
        let field = harness.find("Health")?;
        assert_eq!(harness.get::<NumberField>(field)?.value, 42.0);
        harness.runtime().step(5)?;
        harness.runtime().edit(|world| (0..3).try_for_each(|_| world.undo().map(drop)))??;
        assert_eq!(harness.get::<Health>(pump)?, Health(7));
        harness.runtime().step(5)?;
        let hash = harness.into_runtime().finish()?.state_hash;

        let mut replay = Runtime::builder(yard()?.0).pacing(Pacing::Unpaced).replay(Recording::load(&file)?).start()?;
        replay.resume().and_then(|()| replay.wait())?;
        assert_eq!(replay.finish()?.state_hash, hash, "{mode}");
    }
    Ok(())
}

#[test]
fn it_shows_every_component_and_any_name() -> Result<()> {
    let mut world = every_component()?;
    let odd = world.spawn(Name::new(format!("<b>{{}}\u{202e}\n{}", "é".repeat(50_000))))?;
    let nodes: Vec<_> = world.tree().map(|(_, node)| node).collect();
    let hash = world.state_hash();
    for node in nodes {
        world.set_selection([node])?;
        Inspector::set_open(&mut world, true).and_then(|()| Inspector::set_open(&mut world, false))?;
    }
    assert_eq!(world.state_hash(), hash);
    world.set_selection([odd]).and_then(|()| Inspector::set_open(&mut world, true))?;
    assert!(rows(&mut Harness::new(world)?).iter().any(|row| row.starts_with("<b>{}")));
    Ok(())
}

#[test]
fn a_node_among_100_000_is_found_by_its_name_and_chosen_with_the_keys() -> Result<()> {
    let mut world = World::new();
    for aisle in 0..100 {
        let aisle_node = world.spawn(Name::new(format!("aisle {aisle}")))?;
        (0..999)
            .try_for_each(|bin| world.spawn((Parent(aisle_node), Name::new(format!("bin {aisle}-{bin}")))).map(drop))?;
    }
    Inspector::new().open(true).install(&mut world)?;
    let mut harness = Harness::new(world)?;
    assert_eq!(rows(&mut harness).len(), 100_000);
    harness.click("Search")?;
    harness.type_text("87-654")?;
    assert_eq!(rows(&mut harness), ["aisle 87", "bin 87-654"]);
    [Key::Tab, Key::End].into_iter().try_for_each(|key| harness.press(&[key]))?;
    let name = |world: &World| Some(world.name(world.selection().next()?).ok()??.to_owned());
    assert_eq!(harness.runtime().query(name)?.as_deref(), Some("bin 87-654"));
    Ok(())
}

#[test]
fn a_resource_is_edited_while_nothing_is_selected_and_a_joints_angle_takes_degrees() -> Result<()> {
    let mut world = World::new();
    let (frame, link) = (world.spawn(Body::fixed())?, world.spawn((Body::dynamic(), Collider::sphere(0.1)))?);
    let hinge =
        world.spawn((Joint::hinge(frame, link, Vec3::X, Vec3::Z), fourfold::JointCommand::position(0.0, 1.0)))?;
    world.insert_resource(super::undo::Cell { gain: 0.5, parts_made: 3, gauges: [0, 0] })?;
    Inspector::new().open(true).install(&mut world)?;
    let mut harness = Harness::new(world)?;
    enter(&mut harness, "Cell gain", "2.5")?;
    assert_eq!(harness.runtime().query(|world| world.world_data()["resources"]["Cell"]["gain"].as_f64())?, Some(2.5));

    harness.runtime().try_edit(move |world| world.set_selection([hinge]))?;
    harness.press(&[Key::Escape]).and_then(|()| harness.press(&[Key::ShiftLeft]))?;
    enter(&mut harness, "JointCommand order Position", "-90 deg")?;
    let data = harness.runtime().try_query(move |world| world.component_data(hinge, "JointCommand"))?;
    assert!((data["order"]["Position"].as_f64().unwrap() as f32 + FRAC_PI_2).abs() < 1e-6, "{data}");
    enter(&mut harness, "JointCommand as JSON", r#"{"order": {"Speed": 2}}"#)?;
    let data = harness.runtime().try_query(move |world| world.component_data(hinge, "JointCommand"))?;
    assert_eq!(data["order"]["Speed"].as_f64(), Some(2.0), "{data}");
    Ok(())
}
