//! Scenes that hold instances of other scenes.

use fourfold::{ErrorCode, Stepper};

use super::prefabs::{assert_swung, pendulum};
use super::*;
use crate::support::*;

fn put(folder: &Path, name: &str, assets: Value, nodes: Value) {
    let mut file = file_of(nodes);
    file["assets"] = assets;
    fs::write(folder.join(name), file.to_string()).unwrap();
}

fn read(file: impl AsRef<Path>) -> Value {
    fs::read_to_string(file).unwrap().parse().unwrap()
}

fn opened(file: impl AsRef<Path>) -> Result<(World, Vec<Warning>)> {
    let mut world = World::new();
    let warnings = world.open_scene(&Scene::load(file)?)?;
    Ok((world, warnings))
}

fn part(world: &World, instance: &str, key: &str) -> NodeId {
    world.find_part(world.find_by_id(instance).unwrap(), key).unwrap()
}

fn wheel(radius: f32) -> Value {
    let components = json!({ "Mesh": { "Sphere": { "radius": radius } }, "Collider": { "shape": { "Sphere": { "radius": radius } } }, "Body": {} });
    json!([{ "id": "tyre", "components": components }])
}

#[test]
fn an_instance_is_saved_as_its_file_and_its_changes_so_it_follows_an_edit_of_that_file() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("parts")).unwrap();
    put(folder.path(), "parts/wheel.four.json", json!({}), wheel(0.5));
    let (scene, mut world) = (Scene::load(folder.path().join("parts/wheel.four.json"))?, World::new());
    for id in ["left", "right"] {
        world.spawn_scene(&scene, (StableId::new(id), Transform::at(1.0, 2.0, 3.0)))?;
    }
    world.modify(part(&world, "left", "tyre"), |body: &mut Body| body.gravity_scale = 0.25)?;
    let level = folder.path().join("level.four.json");
    world.to_scene()?.save(&level)?;
    let (file, nodes) = (read(&level), &read(&level)["scene"]["children"]);
    assert_eq!(file["assets"][nodes[0]["instance"].as_str().unwrap()]["path"], "parts/wheel.four.json");
    assert_eq!(
        (&nodes[0]["overrides"], nodes[1].get("overrides")),
        (&json!({ "tyre": { "Body.gravity_scale": 0.25 } }), None)
    );
    assert_eq!(listing(folder.path()), ["level.four.json", "parts/wheel.four.json"]);

    put(folder.path(), "parts/wheel.four.json", json!({}), wheel(0.8));
    let (world, warnings) = opened(&level)?;
    assert_warned(&warnings, &["its file has changed"]);
    assert_eq!(world.get::<Collider>(part(&world, "left", "tyre"))?.shape, Shape::sphere(0.8));
    assert_eq!(
        ["left", "right"].map(|id| world.get::<Body>(part(&world, id, "tyre")).unwrap().gravity_scale),
        [0.25, 1.0]
    );
    Ok(())
}

#[test]
fn whatever_is_done_to_a_copy_comes_back_from_a_file_and_saves_as_the_same_bytes() -> Result<()> {
    let (scene, mut world) = (pendulum()?, World::new());
    let copies =
        ["a", "b", "c"].map(|id| world.spawn_scene(&scene, (StableId::new(id), Transform::at(4.0, 0.0, 0.0))).unwrap());
    let (bob, texture) = (part(&world, "a", "bob"), Texture::from_rgba(Size::new(1, 1), vec![9; 4])?);
    world.set(bob, Material::new(Color::WHITE).color_map(texture.clone()))?;
    world.insert(bob, (Tag::new("marked"), StableId::new("favourite")))?;
    world.spawn((Parent(bob), StableId::new("sticker"), Transform::at(0.0, 0.0, 0.5)))?;
    world.spawn((Parent(copies[0]), StableId::new("plaque")))?;
    let weight = world.spawn((
        StableId::new("weight"),
        Transform::at(4.0, 0.5, 0.0),
        Body::dynamic(),
        Collider::sphere(0.01),
    ))?;
    world.insert(weight, Joint::ball(bob, weight, Vec3::new(4.0, 1.0, 0.0)))?;
    world.despawn(part(&world, "b", "lamp"))?;
    world.remove::<Collider>(part(&world, "b", "bob"))?;
    let eye = part(&world, "c", "eye");
    world.set_parent(eye, weight)?;
    let mut stepper = Stepper::new(world);
    stepper.step(10)?;

    let (world, mut other) = (stepper.world(), World::new());
    for name in ["level.four.json", "level.four"] {
        assert_warned(&other.open_scene(&through(&world.to_scene()?, name)?)?, &[]);
        assert_eq!(other.node_count(), world.node_count());
        let bob = other.find_by_id("favourite").unwrap();
        assert!(bob == part(&other, "a", "bob") && other.has_tag(bob, "marked"));
        assert_eq!(other.get::<Material>(bob)?, &Material::new(Color::WHITE).color_map(texture.clone()));
        assert_eq!(other.parent(other.find_by_id("sticker").unwrap())?, Some(bob));
        assert_eq!(other.get::<Joint>(other.find_by_id("weight").unwrap())?.base, Some(bob));
        assert_eq!(other.children(other.find_by_id("weight").unwrap())?.count(), 1);
        assert_eq!(position(&other, bob), position(world, part(world, "a", "bob")));
        assert!(!other.has::<Collider>(part(&other, "b", "bob")));
        assert_same_text(&json_of(&other)["scene"].to_string(), &json_of(world)["scene"].to_string());
    }
    Ok(())
}

#[test]
fn instances_carry_on_exactly_from_running_state_and_from_a_snapshots_bytes() -> Result<()> {
    let (at, mut stepper) =
        (Transform::at(3.0, 0.0, 0.0).rotation(Quat::from_rotation_y(1.0)), Stepper::new(World::new()));
    stepper.edit(|world| world.spawn_scene(&pendulum()?, (StableId::new("clock"), at)))?;
    stepper.step(25)?;
    let (scene, bytes) =
        (through(&stepper.world().to_scene_with_state()?, "run.four.json")?, stepper.world().snapshot()?.to_bytes()?);
    stepper.step(35)?;
    let [mut resumed, mut restored] = [World::new(), World::new()].map(Stepper::new);
    assert_warned(&resumed.edit(|world| world.open_scene(&scene))?, &[]);
    restored.edit(|world| world.restore(&world.load_snapshot(&bytes)?))?;
    for mut other in [resumed, restored] {
        other.step(35)?;
        assert_eq!(other.world().state_hash(), stepper.world().state_hash());
        assert_swung(other.world(), part(other.world(), "clock", "bob"), at);
        assert!(json_of(other.world())["scene"]["children"][0]["instance"].is_string());
    }
    Ok(())
}

#[test]
fn scenes_nest_by_hand_and_what_an_override_misnames_is_warned_of_and_kept() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    put(folder.path(), "wheel.four.json", json!({}), wheel(0.5));
    let hinge = json!({ "base": "frame", "body": "front/tyre", "kind": { "Hinge": { "anchor": [1, 0, 0], "axis": [0, 0, 1] } } });
    let cart = json!([
        { "id": "frame", "components": { "Body": { "kind": "Static" }, "Joint": hinge } },
        { "id": "front", "instance": "wheel", "position": [1, 0, 0] },
    ]);
    put(folder.path(), "cart.four.json", json!({ "wheel": "wheel.four.json" }), cart);
    let overrides =
        json!({ "front/tyre": { "Body.mass": 7, "Glue.strength": 2, "Body.bounce": 1 }, "rear": { "visible": false } });
    let level = json!([{ "id": "cart", "instance": "cart", "position": [0, 5, 9], "overrides": overrides }]);
    put(folder.path(), "level.four.json", json!({ "cart": "cart.four.json" }), level);

    let (world, warnings) = opened(folder.path().join("level.four.json"))?;
    assert_warned(&warnings, &["no part \"rear\"", "\"Glue\"", "no field \"bounce\""]);
    assert_eq!(json_of(&world)["scene"]["children"][0]["overrides"], overrides);
    // A package has all three files, and needs no other.
    let (packed, mut other) = (through(&world.to_scene()?, "all.four")?, Stepper::new(World::new()));
    drop(folder);
    other.edit(|world| world.open_scene(&packed))?;
    other.step(60)?;
    let tyre = part(other.world(), "cart", "front/tyre");
    assert_near(position(other.world(), tyre), Vec3::new(1.0, 5.0, 9.0), 1e-4);
    assert!((other.world().body(tyre)?.mass - 7.0).abs() < 1e-5);
    Ok(())
}

#[test]
fn a_level_that_is_saved_over_its_own_prefab_keeps_a_copy_of_that() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    put(folder.path(), "wheel.four.json", json!({}), wheel(0.5));
    let (file, mut world) = (folder.path().join("wheel.four.json"), World::new());
    world.spawn_scene(&Scene::load(&file)?, StableId::new("inner"))?;
    world.to_scene()?.save(&file)?;
    let (world, warnings) = opened(&file)?;
    assert!(warnings.is_empty() && world.has::<Body>(part(&world, "inner", "tyre")));
    Ok(())
}

#[test]
fn scenes_that_hold_each_other_or_multiply_past_the_limit_are_refused_before_any_node_is_made() {
    let folder = tempfile::tempdir().unwrap();
    let many: Value = vec![json!({ "instance": "next" }); 100].into();
    (0..9).for_each(|level| {
        put(folder.path(), &format!("{level}.json"), json!({ "next": format!("{}.json", level + 1) }), many.clone())
    });
    put(folder.path(), "9.json", json!({}), json!([{}]));
    assert_refused(Scene::load(folder.path().join("0.json")), ErrorCode::UntrustedInputRejected, "more than the limit");
    put(folder.path(), "9.json", json!({ "next": "8.json" }), json!([{}]));
    assert!(format!("{:#}", Scene::load(folder.path().join("8.json")).unwrap_err()).contains("cycle"));
}

#[test]
fn a_level_opens_after_its_prefab_has_lost_a_part_or_a_component_and_keeps_what_has_no_effect() -> Result<()> {
    let (folder, level) = (tempfile::tempdir().unwrap(), "level.four.json");
    put(folder.path(), "cart.four.json", json!({}), json!([{ "id": "frame" }, { "id": "eye" }]));
    let idle = json!({ "Collider.friction": 0.2, "Body.gravity_scale": 2, "handlers": ["honk"], "Joint": { "body": "./frame", "kind": { "Hinge": { "anchor": [0, 0, 0], "axis": [0, 0, 1] } } } });
    let looks_at = |target: &str| json!({ "goal": { "Node": target } });
    let copy = json!({ "id": "c", "instance": "cart", "overrides": { "frame": idle, "eye": { "LookAt": looks_at("./lamp") } } });
    let nodes = json!([copy, { "components": { "LookAt": looks_at("c/lamp") } }]);
    put(folder.path(), level, json!({ "cart": "cart.four.json" }), nodes);
    let (world, warnings) = opened(folder.path().join(level))?;
    assert_warned(
        &warnings,
        &["has no Body", "has no Collider", "\"honk\"", "the Joint", "refers to \"lamp\"", "\"c/lamp\""],
    );
    assert!(!world.has::<Body>(part(&world, "c", "frame")));
    assert_eq!(json_of(&world)["scene"]["children"][0]["overrides"]["frame"], idle);
    Ok(())
}

#[test]
fn two_files_that_are_equal_keep_their_own_instances() -> Result<()> {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), World::new());
    let (names, level) = (["red.four.json", "blue.four.json"], folder.path().join("level.four.json"));
    for name in names {
        put(folder.path(), name, json!({}), wheel(0.5));
        world.spawn_scene(&Scene::load(folder.path().join(name))?, ())?;
    }
    for _ in 0..2 {
        world.to_scene()?.save(&level)?;
        let file = read(&level);
        let key = |index: usize| file["scene"]["children"][index]["instance"].as_str().unwrap();
        assert_eq!([0, 1].map(|index| &file["assets"][key(index)]["path"]), names);
        world = opened(&level)?.0;
    }
    Ok(())
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Length<const IN_MILLIMETRES: bool> {
    value: f32,
}

impl<const IN_MILLIMETRES: bool> Component for Length<IN_MILLIMETRES> {
    const NAME: &str = "Length";
    const MIGRATIONS: &[fourfold::Migration] = match IN_MILLIMETRES {
        false => &[],
        true => &[|old, _| {
            old["value"] = json!(old["value"].as_f64().unwrap() * 1000.0);
            Ok(())
        }],
    };
}

#[test]
fn a_copys_own_value_is_migrated() -> Result<()> {
    let (mut maker, mut old, mut new) = (World::new(), World::new(), World::new());
    maker.spawn((StableId::new("rod"), Length::<false> { value: 1.0 }))?;
    old.register_component::<Length<false>>().and(new.register_component::<Length<true>>())?;
    let own = fourfold::Overrides::new().set("rod", "Length.value", 2);
    old.spawn_scene_with(&maker.to_scene()?, &own, StableId::new("long"))?;
    old.spawn_scene(&maker.to_scene()?, StableId::new("plain"))?;
    assert_warned(&new.open_scene(&through(&old.to_scene()?, "level.four")?)?, &[]);
    assert_eq!(
        ["long", "plain"].map(|id| new.get::<Length<true>>(part(&new, id, "rod")).unwrap().value),
        [2000.0, 1000.0]
    );
    Ok(())
}

#[test]
fn the_text_of_every_copy_counts_against_the_limit_on_a_file() {
    let folder = tempfile::tempdir().unwrap();
    put(folder.path(), "0.four.json", json!({}), json!([{ "metadata": { "note": "a".repeat(100_000) } }]));
    for level in 1..3 {
        let (assets, copies) =
            (json!({ "inner": format!("{}.four.json", level - 1) }), vec![json!({ "instance": "inner" }); 300]);
        put(folder.path(), &format!("{level}.four.json"), assets, copies.into());
    }
    assert_refused(Scene::load(folder.path().join("2.four.json")), ErrorCode::UntrustedInputRejected, "bytes");
}

#[test]
fn a_wheel_that_a_prefab_gains_is_joined_in_its_place_on_a_copy_that_has_driven_away() -> Result<()> {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), World::new());
    let ball = |id: &str, x: f32, base: Option<&str>| {
        let mut node = json!({ "id": id, "position": [x, 0, 0], "components": wheel(0.2)[0]["components"] });
        node["components"]["Body"] = json!({ "gravity_scale": 0 });
        if let Some(base) = base {
            node["components"]["Joint"] =
                json!({ "body": id, "base": base, "kind": { "Hinge": { "anchor": [x, 0, 0], "axis": [0, 0, 1] } } });
        }
        node
    };
    let mut parts = vec![ball("frame", 0.0, None), ball("front", 1.0, Some("frame"))];
    put(folder.path(), "cart.four.json", json!({}), json!(parts));
    let place = Transform::at(3.0, 4.0, 5.0).rotation(Quat::from_rotation_x(0.7));
    world.spawn_scene(&Scene::load(folder.path().join("cart.four.json"))?, (StableId::new("c"), place))?;
    world.body_mut(part(&world, "c", "frame"))?.set_velocity(Vec3::new(20.0, 1.0, 0.5))?;
    let mut stepper = Stepper::new(world);
    stepper.step(200)?;
    stepper.world().to_scene()?.save(folder.path().join("level.four.json"))?;

    parts.extend([ball("trailer", -2.0, Some("back")), ball("back", -1.0, Some("frame"))]);
    put(folder.path(), "cart.four.json", json!({}), json!(parts));
    let mut stepper = Stepper::new(opened(folder.path().join("level.four.json"))?.0);
    for steps in [0, 60] {
        stepper.step(steps)?;
        let matrix = |key| stepper.world().world_matrix(part(stepper.world(), "c", key)).unwrap();
        assert!(matrix("frame").translation.length() > 20.0);
        assert_near((matrix("frame").inverse() * matrix("back")).translation.into(), Vec3::NEG_X, 1e-3);
        assert_near((matrix("back").inverse() * matrix("trailer")).translation.into(), Vec3::NEG_X, 1e-3);
    }
    Ok(())
}

#[test]
fn a_copy_that_is_saved_alone_keeps_the_keys_of_its_parts() -> Result<()> {
    let (scene, mut world) = (pendulum()?, World::new());
    let copy = world.spawn_scene(&scene, StableId::new("bob"))?;
    world.modify(world.find_part(copy, "bob")?, |body: &mut Body| body.gravity_scale = 0.5)?;
    let second = world.spawn_scene(&through(&world.subtree_to_scene(copy)?, "pendulum.four.json")?, ())?;
    assert!(world.parts(copy)?.all(|(key, _)| world.find_part(second, key).is_ok()));
    assert_eq!(world.get::<Body>(world.find_part(second, "bob")?)?.gravity_scale, 0.5);
    Ok(())
}
