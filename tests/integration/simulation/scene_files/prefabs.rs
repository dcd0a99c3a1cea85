//! Copies of scenes and of subtrees, in a running world.

use std::f32::consts::{FRAC_PI_2, PI};

use fourfold::{ErrorCode, Generated, Hook, Overrides, Stepper};
use serde::{Deserialize, Serialize};

use super::every_component::{every_component, program};
use super::*;
use crate::support::*;

/// A bob that hangs a metre below a hinge at (0, 2, 0), is let go from 0.1 radians, and is watched. A lamp slides beside it.
pub(super) fn pendulum_in(world: &mut World, at: Transform) -> Result<NodeId> {
    let root = world.spawn((Name::new("stand"), at))?;
    let start = Vec3::new(0.1_f32.sin(), 2.0 - 0.1_f32.cos(), 0.0);
    let bob = (
        Name::new("bob"),
        Transform::from(start),
        Mesh::sphere(0.01),
        Material::new(Color::WHITE),
        Collider::sphere(0.01),
    );
    let bob = world.spawn((Parent(root), bob, Body::dynamic().mass(1.0).can_sleep(false)))?;
    let matrix = at.matrix();
    world.insert(
        bob,
        Joint::hinge(None, bob, matrix.transform_point3(Vec3::Y * 2.0), matrix.transform_vector3(Vec3::Z)),
    )?;
    world.spawn((Parent(root), Name::new("eye"), Transform::at(0.0, 1.0, 3.0), LookAt::new(bob)))?;
    let lamp = world.spawn((Parent(root), Name::new("lamp")))?;
    world.insert(lamp, Animator::new([lamp], [slide()]))?;
    Ok(root)
}

pub(super) fn pendulum() -> Result<Scene> {
    let mut world = World::new();
    pendulum_in(&mut world, Transform::IDENTITY).and_then(|_| world.to_scene())
}

/// Half of the period of a pendulum a metre long, in steps.
fn half_period() -> u64 {
    (PI * (1.0_f32 / 9.81).sqrt() * 60.0).round() as u64
}

#[track_caller]
pub(super) fn assert_swung(world: &World, bob: NodeId, at: Transform) {
    assert_near(
        position(world, bob),
        at.matrix().transform_point3(Vec3::new(-(0.1_f32.sin()), 2.0 - 0.1_f32.cos(), 0.0)),
        2e-3,
    );
}

fn far_and_turned(index: u32) -> Transform {
    Transform::at(100.0 * index as f32, 7.0, -30.0).rotation(Quat::from_rotation_y(index as f32))
}

#[test]
fn each_copy_swings_on_its_own_hinge_plays_its_own_clip_and_refers_to_its_own_nodes_in_every_mode_and_a_replay()
-> Result<()> {
    let world = || {
        let (mut world, scene) = (World::new(), through(&pendulum()?, "pendulum.four")?);
        world.add_system("spawn", Priority::UPDATE, move |world| {
            (0..10).filter(|_| world.time().step() == 3).collect::<Vec<_>>().into_iter().try_for_each(|index| {
                world.spawn_scene(&scene, (far_and_turned(index), StableId::new(format!("copy {index}")))).map(drop)
            })
        });
        world.set_paused(true);
        Ok(world)
    };
    let hashes = in_each_mode_and_replayed(world, |runtime| {
        runtime.step(3 + 30)?;
        let slid = |world: &World| {
            world.find_by_name("lamp").map(|lamp| Ok(world.transform(lamp)?.position.x)).collect::<Result<Vec<_>>>()
        };
        assert!(matches!(&*runtime.try_query(slid)?, all @ [_, ..] if all.iter().all(|x| (x - 0.5).abs() < 0.02)));
        runtime.step(half_period() - 30)?;
        runtime.try_query(|world| {
            for index in 0..10 {
                let copy = world.find_by_id(&format!("copy {index}")).unwrap();
                let [bob, eye] = ["bob", "eye"].map(|key| world.find_part(copy, key).unwrap());
                assert_swung(world, bob, far_and_turned(index));
                let sight = (position(world, bob) - position(world, eye)).normalize();
                assert_near(-Vec3::from(world.world_matrix(eye)?.z_axis), sight, 1e-3);
            }
            Ok(world.state_hash())
        })
    })?;
    assert!(hashes.iter().all(|&hash| hash == hashes[0]));
    Ok(())
}

#[test]
fn a_subtree_that_is_saved_alone_in_mid_swing_carries_on_wherever_it_is_spawned() -> Result<()> {
    let mut world = World::new();
    world.spawn((Name::new("bystander"), Mesh::cuboid(1.0, 1.0, 1.0)))?;
    let stand = pendulum_in(&mut world, far_and_turned(2))?;
    let mut original = Stepper::new(world);
    original.step(20)?;
    let scene = through(&original.world().subtree_to_scene(stand)?, "alone.four")?;
    assert_eq!(scene.node_count(), 4);

    let mut other = Stepper::new(World::new());
    let copy = other.edit(|world| world.spawn_scene(&scene, far_and_turned(5)))?;
    other.step(half_period() - 20)?;
    assert_swung(other.world(), other.world().find_part(copy, "bob")?, far_and_turned(5));
    assert_warned(&other.take_warnings(), &[]);
    Ok(())
}

#[test]
fn a_joint_whose_base_is_left_behind_holds_its_copy_to_the_world() -> Result<()> {
    let mut world = World::new();
    let table = world.spawn((Body::fixed(), Transform::at(1.0, 2.0, 3.0)))?;
    let arm = world.spawn((Name::new("arm"), Transform::at(1.0, 3.0, 3.0), Body::dynamic(), Collider::sphere(0.1)))?;
    world.insert(arm, Joint::fixed(table, arm, Vec3::new(1.0, 2.5, 3.0)))?;
    let (scene, mut other) = (world.subtree_to_scene(arm)?, Stepper::new(World::new()));
    let copy = other.edit(|world| world.spawn_scene(&scene, Transform::at(9.0, 9.0, 9.0)))?;
    other.step(60)?;
    assert_near(position(other.world(), other.world().find_part(copy, "arm")?), Vec3::splat(9.0), 1e-4);
    Ok(())
}

#[test]
fn a_duplicate_refers_to_its_own_nodes_and_still_to_those_outside_it() -> Result<()> {
    let mut world = World::new();
    let (target, stand) = (world.spawn(Transform::at(5.0, 0.0, 0.0))?, pendulum_in(&mut world, far_and_turned(1))?);
    world.spawn((Parent(stand), Name::new("guard"), StableId::new("only one"), LookAt::new(target)))?;
    let copy = world.duplicate(stand)?;
    let data = |world: &World, root, index, name| world.component_data(world.children(root)?.nth(index).unwrap(), name);
    assert_eq!(data(&world, copy, 3, "LookAt")?, data(&world, stand, 3, "LookAt")?);
    assert_ne!(data(&world, copy, 1, "LookAt")?, data(&world, stand, 1, "LookAt")?);
    let (bob, mut stepper) = (world.children(copy)?.next().unwrap(), Stepper::new(World::new()));
    world.despawn(stand)?;
    stepper.edit(|other| other.restore(&world.snapshot()?))?;
    stepper.step(half_period())?;
    assert_swung(stepper.world(), bob, far_and_turned(1));
    Ok(())
}

#[test]
fn a_copy_of_every_component_saves_with_no_override_and_leaves_nothing_when_it_is_despawned() -> Result<()> {
    let (scene, mut world) = (every_component()?.to_scene()?, program()?);
    let frame = fourfold::ReferenceFrame::default();
    let copies = [world.spawn_scene(&scene, frame)?, world.spawn_scene(&scene, frame)?];
    assert_eq!(world.node_count(), 2 * (scene.node_count() + 1));
    let saved = json_of(&world);
    assert_eq!(saved["assets"].as_object().unwrap().len(), 1, "{}", saved["assets"]);
    assert_eq!(
        saved["scene"]["children"].as_array().unwrap().iter().map(|it| &it["overrides"]).collect::<Vec<_>>(),
        [&Value::Null; 2]
    );
    copies.into_iter().try_for_each(|copy| world.despawn(copy))?;
    assert_eq!((world.node_count(), json_of(&world).get("assets")), (0, None));
    Ok(())
}

#[test]
fn overrides_change_one_copy_and_a_bad_one_is_refused_by_name_and_leaves_no_node() -> Result<()> {
    let (scene, mut world) = (pendulum()?, World::new());
    world.spawn((StableId::new("sun"), Transform::at(0.0, 99.0, 0.0)))?;
    let own = Overrides::new().set("bob", "Material.color", "red").set("bob", "Body.gravity_scale", 0.5).set(
        "eye",
        "position",
        [1, 2, 3],
    );
    let own = own
        .set("eye", "Light", json!({ "kind": "Point", "intensity": 5 }))
        .remove("lamp")
        .remove_component("bob", "Collider");
    let [changed, plain] = [&own, &Overrides::new()].map(|it| world.spawn_scene_with(&scene, it, ()).unwrap());
    let (bob, eye) = (world.find_part(changed, "bob")?, world.find_part(changed, "eye")?);
    assert_eq!((world.get::<Material>(bob)?.color, world.get::<Body>(bob)?.gravity_scale), (Color::hex(0xff0000), 0.5));
    assert!(
        world.has::<Light>(eye) && !world.has::<Collider>(bob) && position(&world, eye) == Vec3::new(1.0, 2.0, 3.0)
    );
    assert_refused(world.find_part(changed, "lamp"), ErrorCode::NotFound, "no part \"lamp\"");
    assert_eq!(world.get::<Material>(world.find_part(plain, "bob")?)?.color, Color::WHITE);

    let count = world.node_count();
    for (part, path, value, words) in [
        ("bobb", "visible", json!(false), "no part \"bobb\""),
        ("bob", "Materiel.color", json!("red"), "Material"),
        ("bob", "Material.colour", json!("red"), "no field \"colour\""),
        ("bob", "Body.mass", json!(-1), "the Body of the part \"bob\""),
        ("eye", "position", json!("here"), "the part \"eye\""),
        ("bob", "Joint.base", json!("nobody"), "no node has the id \"nobody\""),
    ] {
        let error = world.spawn_scene_with(&scene, &Overrides::new().set(part, path, value), ()).unwrap_err();
        assert!(format!("{error:#}").contains(words), "{error:#}");
        assert_eq!(world.node_count(), count);
    }
    Ok(())
}

#[test]
fn a_subtrees_bounds_are_of_it_alone() -> Result<()> {
    let mut world = World::new();
    world.spawn((Transform::at(50.0, 0.0, 0.0), Mesh::sphere(1.0)))?;
    let (root, empty) =
        (world.spawn(Transform::at(0.0, 10.0, 0.0).rotation(Quat::from_rotation_z(FRAC_PI_2)))?, world.spawn(())?);
    world.spawn((Parent(root), Transform::at(3.0, 0.0, 0.0), Mesh::cuboid(4.0, 2.0, 1.0)))?;
    let (low, high) = world.bounds_of(root)?.unwrap();
    assert_near(low, Vec3::new(-1.0, 11.0, -0.5), 1e-5);
    assert_near(high, Vec3::new(1.0, 15.0, 0.5), 1e-5);
    assert_eq!(world.bounds_of(empty)?, None);
    Ok(())
}

#[test]
fn copies_share_their_meshes_and_textures_which_go_with_the_last_of_them() -> Result<()> {
    let (mut maker, mut world) = (World::new(), moving_world());
    let texture = Texture::from_rgba(Size::new(256, 256), (0..256 * 256 * 4).map(|it| (it / 7) as u8).collect())?;
    maker.spawn((Mesh::torus(1.0, 0.2), Material::new(Color::WHITE).color_map(texture)))?;
    let scene = through(&maker.to_scene()?, "ring.four")?;
    world.set_paused(true);
    let mut runtime = drawn(world, Mode::MainThread).start()?;
    let (before, mut copies, mut sizes) = (fresh_stats(&mut runtime)?.texture_memory, Vec::new(), Vec::new());
    for scene in vec![scene; 20] {
        copies.push(runtime.try_edit(move |world| world.spawn_scene(&scene, ()))?);
        sizes.push(fresh_stats(&mut runtime)?.texture_memory);
    }
    assert!(sizes[0] >= before + 256 * 256 * 4 && sizes.iter().all(|&size| size == sizes[0]), "{sizes:?}");
    for (left, copy) in copies.into_iter().enumerate().rev() {
        runtime.try_edit(move |world| world.despawn(copy))?;
        assert_eq!(fresh_stats(&mut runtime)?.texture_memory, if left > 0 { sizes[0] } else { before });
    }
    Ok(())
}

/// It makes a post for each of its count.
#[derive(Clone, Serialize, Deserialize)]
struct Fence(u32);

fn make_posts(world: &mut World, node: NodeId, fence: &Fence) -> Result<()> {
    (0..fence.0).try_for_each(|_| world.spawn((Parent(node), Generated, Collider::sphere(0.1))).map(drop))
}

impl Component for Fence {
    const NAME: &str = "Fence";
    const ON_ATTACH: Option<Hook<Self>> = Some(make_posts);
    const ON_OPEN: Option<Hook<Self>> = Some(make_posts);
}

#[test]
fn generated_nodes_are_in_no_file_and_are_there_once_after_opening_resuming_spawning_and_duplicating() -> Result<()> {
    let mut world = World::new();
    let fence = world.spawn((Name::new("fence"), Fence(100)))?;
    let (plain, running) = (through(&world.to_scene()?, "a.four")?, through(&world.to_scene_with_state()?, "b.four")?);
    let hash = world.state_hash();
    assert_eq!((plain.node_count(), running.node_count()), (1, 1));
    world.duplicate(fence)?;
    world.spawn_scene_with(&plain, &Overrides::new().set("fence", "Fence", 7), ())?;
    assert_eq!(world.iter::<Collider>().count(), 207);
    for (scene, posts) in [(through(&world.to_scene()?, "c.four")?, 207), (plain, 100), (running, 100)] {
        assert_warned(&world.open_scene(&scene)?, &[]);
        assert_eq!(world.iter::<Collider>().count(), posts);
    }
    assert_eq!(world.state_hash(), hash);
    Ok(())
}

#[test]
fn a_duplicate_made_in_the_middle_of_a_clip_starts_from_the_pose_at_rest_and_saves_with_no_override() -> Result<()> {
    let mut world = World::new();
    let (root, rest) = (world.spawn(Name::new("door"))?, Vec3::new(0.0, 3.0, 0.0));
    let [leaf, lamp] = ["leaf", "lamp"].map(|name| world.spawn((Parent(root), Name::new(name), Transform::from(rest))));
    let (leaf, lamp) = (leaf?, lamp?);
    world.insert(root, Animator::new([leaf], [slide()]))?;
    world.insert(lamp, Timeline::from(Tween::to(lamp, Property::Y, 9.0, 2.0)))?;
    let (scene, mut stepper) = (world.to_scene()?, Stepper::new(World::new()));
    let original = stepper.edit(|world| world.spawn_scene(&scene, ()))?;
    stepper.step(30)?;
    let copy = stepper.edit(|world| world.duplicate(original))?;
    for part in ["leaf", "lamp"] {
        let world = stepper.world();
        assert!(position(world, world.find_part(original, part)?).distance(rest) > 0.4);
        assert_eq!(position(world, world.find_part(copy, part)?), rest);
    }
    stepper.step(15)?;
    assert_near(position(stepper.world(), stepper.world().find_part(copy, "leaf")?), Vec3::X * 0.25, 0.02);
    let saved = json_of(stepper.world());
    let overrides = saved["scene"]["children"].as_array().unwrap().iter().map(|it| &it["overrides"]);
    assert_eq!(overrides.collect::<Vec<_>>(), [&Value::Null; 2]);
    Ok(())
}
