//! What is saved comes back.

use std::collections::BTreeSet;

use fourfold::ui::*;
use fourfold::*;
use proptest::prelude::{ProptestConfig, proptest};
use proptest::test_runner::RngSeed;

use super::every_component::{Score, UnusualValues, every_component, program};
use super::*;
use crate::rig::Rig;
use crate::simulation::all_motion::all_motion;
use crate::simulation::random_world::random_world;
use crate::support::*;

fn reopened(world: &World, name: &str) -> Result<World> {
    let mut other = program()?;
    assert_warned(&other.open_scene(&through(&world.to_scene()?, name)?)?, &[]);
    Ok(other)
}

fn component_names(node: &Value, names: &mut BTreeSet<String>) {
    names.extend(node["components"].as_object().into_iter().flat_map(|all| all.keys().cloned()));
    node["children"].as_array().into_iter().flatten().for_each(|child| component_names(child, names));
}

#[test]
fn the_attic_has_every_component_that_the_schema_does() -> Result<()> {
    let (schema, mut found) =
        (include_str!("../../../../docs/scene.schema.json").parse::<Value>().unwrap(), BTreeSet::new());
    component_names(&json_of(&every_component()?)["scene"], &mut found);
    let listed = schema["$defs"]["Node"]["properties"]["components"]["properties"].as_object().unwrap();
    assert_eq!(listed.keys().filter(|name| !found.contains(*name)).collect::<Vec<_>>(), [""; 0]);
    Ok(())
}

#[test]
fn every_field_of_every_component_comes_back_from_either_format() -> Result<()> {
    let world = every_component()?;
    for name in ["attic.four.json", "attic.four"] {
        let other = reopened(&world, name)?;
        macro_rules! compare {
            ($($kind:ty)*) => {$(
                // Outside a scene file, serde gives every field, and the digest of each asset.
                let fields = |world: &World| {
                    let mut nodes: Vec<_> = world.find_by_component::<$kind>().collect();
                    nodes.sort();
                    json!(nodes.into_iter().map(|node| (node, world.get::<$kind>(node).unwrap())).collect::<Vec<_>>())
                };
                assert_eq!(fields(&other), fields(&world), stringify!($kind));
            )*};
        }
        compare!(Camera Instances LevelsOfDetail Light Material Materials Mesh MorphWeights Occluder Skin Effects Emitter Highlight);
        compare!(Section FirstPerson Fly Orbit Shake SpringArm Trackball Animator Ik Agent Follow FollowPath JointCommand);
        compare!(LookAt Motion MoveTo RotateTo Body Character Collider Field Joint PhysicsWorld SoftBody ReferenceFrame Surface);
        compare!(Flipbook Mask PointCloud Polyline Shape2d Space Sprite Stacking Text Accessible Disabled Draggable HitTest);
        compare!(Layout Tooltip Button Checkbox Toggle Radio List Menu Label Slider TextInput Image Progress ScrollView Canvas Chart);
        compare!(Viewport Panel Health);
        assert_eq!(
            other.iter::<UnusualValues>().collect::<Vec<_>>(),
            world.iter::<UnusualValues>().collect::<Vec<_>>()
        );
        assert_eq!(
            (other.environment(), other.theme(), other.physics()),
            (world.environment(), world.theme(), world.physics())
        );
        assert_eq!((other.camera(), other.resource::<Score>()?), (world.camera(), &Score(3)));
        for node in world.nodes() {
            let about = |world: &World| -> Result<String> {
                let place =
                    (world.parent(node)?, world.local_matrix(node)?, world.authority(node)?, world.layers(node)?);
                let labels = (world.name(node)?, world.tags(node)?.collect::<Vec<_>>(), world.metadata(node, "maker")?);
                Ok(format!(
                    "{place:?} {labels:?} {:?}",
                    (world.is_visible(node), world.is_enabled(node), world.opacity(node))
                ))
            };
            assert_eq!(about(&other)?, about(&world)?);
        }
    }
    Ok(())
}

#[test]
fn a_reopened_scene_moves_and_looks_as_the_world_did() -> Result<()> {
    let run = |mut world: World| {
        world.set_paused(true);
        let mut runtime = Runtime::builder(world).target(Target::offscreen()).size(Size::new(160, 120)).start()?;
        runtime.step(40)?;
        let seen = runtime.query(|world| {
            let places: Vec<_> = world.nodes().map(|node| position(world, node)).collect();
            (places, world.iter::<Health>().map(|it| it.1.0).sum::<i32>(), world.resource::<Score>().cloned().ok())
        })?;
        Ok::<_, Error>((seen, runtime.screenshot()?))
    };
    let ((expected, before), (found, after)) =
        (run(every_component()?)?, run(reopened(&every_component()?, "attic.four")?)?);
    found.0.iter().zip(&expected.0).for_each(|(&found, &expected)| assert_near(found, expected, 1e-3));
    assert_eq!((found.1, &found.2), (expected.1, &expected.2));
    assert!(expected.1 != 5 && expected.2 != Some(Score(3)));
    assert!(crate::render::page_2d::share_unlike(before.rgba(), after.rgba(), 4) < 0.001);
    Ok(())
}

fn running(which: u8, seed: u64) -> Result<World> {
    match which {
        0 => every_component(),
        1 => all_motion().and_then(|mut world| world.register_resource::<Log>().map(|()| world)),
        other => random_world(seed, other == 2),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn save_load_and_save_give_the_same_bytes_and_the_loaded_scene_runs_to_the_same_hash(
        which in 0..5_u8, seed in 0..1000_u64, steps in 0..100_usize, is_package: bool,
    ) {
        let (name, mut first) = (if is_package { "scene.four" } else { "scene.four.json" }, Rig::new(running(which, seed)?));
        first.steps(steps);
        let reopen = |scene: &Scene| {
            let mut rig = Rig::new(running(which, 0).unwrap());
            let warnings = rig.edit(|world| world.open_scene(&through(scene, name)?));
            (rig, warnings)
        };

        let (at_rest, with_state) = (first.world().to_scene()?, first.world().to_scene_with_state()?);
        let (second, warnings) = reopen(&at_rest);
        assert!(warnings.iter().all(|warning| warning.message.contains("it has no effect: ")), "{warnings:?}");
        assert_same_text(&text_of(&second.world().to_scene()?), &text_of(&at_rest));
        assert!(saved(&second.world().to_scene()?, name) == saved(&at_rest, name));

        let (mut third, _) = reopen(&with_state);
        assert_eq!(third.world().state_hash(), first.world().state_hash());
        assert_same_text(&text_of(&third.world().to_scene_with_state()?), &text_of(&with_state));
        assert!(saved(&third.world().to_scene_with_state()?, name) == saved(&with_state, name));
        for step in 0..30 {
            first.steps(1);
            third.steps(1);
            assert_eq!(third.world().state_hash(), first.world().state_hash(), "{step} steps on");
        }
    }
}

#[test]
fn a_scene_without_state_runs_to_one_hash_however_often_it_is_saved_and_in_every_mode() -> Result<()> {
    let (mut scene, mut hashes) = (every_component()?.to_scene()?, BTreeSet::new());
    for (&mode, name) in Mode::ALL.iter().zip(["a.four", "b.four.json"].iter().cycle()) {
        let mut world = program()?;
        world.open_scene(&through(&scene, name)?)?;
        scene = world.to_scene()?;
        let mut runtime = drawn(world, mode).pacing(Pacing::Unpaced).step_limit(30).start()?;
        until(&mut runtime, |runtime| runtime.is_finished().then_some(()))?;
        hashes.insert(runtime.finish()?.state_hash);
    }
    assert_eq!(hashes.len(), 1);
    Ok(())
}

#[test]
fn playing_clips_and_tweens_does_not_change_a_scene_without_state() -> Result<()> {
    let mut world = moving_world();
    let lamp = world.spawn((Transform::at(1.0, 2.0, 3.0), Material::default()))?;
    let glow = Timeline::from(Tween::by(lamp, Property::X, 1.0, 1.0)).with(Tween::to(
        lamp,
        Property::COLOR,
        Color::BLACK,
        1.0,
    ));
    world.animate(glow.ping_pong(Repeat::Forever))?;
    let (before, mut rig) = (text_of(&world.to_scene()?), Rig::new(world));
    rig.steps(40);
    assert_same_text(&text_of(&rig.world().to_scene()?), &before);
    Ok(())
}

#[test]
fn a_pendulum_that_is_saved_in_mid_swing_hangs_from_the_same_point() -> Result<()> {
    let (mut rig, bob) = Rig::with((Transform::at(1.0, 0.0, 0.0), Body::dynamic(), Collider::sphere(0.1)));
    rig.edit(|world| world.insert(bob, Joint::hinge(None, bob, Vec3::ZERO, Vec3::Z)));
    rig.steps(25);
    let mut other = Rig::new(reopened(rig.world(), "swing.four.json")?);
    assert_eq!(position(other.world(), bob), position(rig.world(), bob));
    assert!(other.trace(bob, 60).iter().all(|place| (place.length() - 1.0).abs() < 0.01));
    Ok(())
}

#[test]
fn what_refers_to_a_despawned_node_is_saved_and_goes_on_with_the_rest() -> Result<()> {
    let mut world = World::new();
    let [kept, gone] = [(); 2].map(|()| world.spawn(Body::dynamic().gravity_scale(0.0)).unwrap());
    let limb = world.spawn(())?;
    let both = Clip::new(
        "both",
        [0, 1]
            .map(|target| Track::position(target, Interpolation::Linear, &[0.0, 1.0], &[Vec3::ZERO, Vec3::X]).unwrap()),
    );
    let lost = world.spawn(())?;
    world.spawn((Animator::new([lost, limb], [both]), LookAt::new(gone), Joint::fixed(kept, gone, Vec3::ZERO)))?;
    world.insert(limb, Name::new("limb"))?;
    [gone, lost].into_iter().try_for_each(|node| world.despawn(node))?;
    let (scene, mut other) = (world.to_scene()?, World::new());
    assert_warned(&other.open_scene(&scene)?, &["components.Joint: it has no effect"]);
    assert_eq!(other.node_count(), 3);
    assert_same_text(&text_of(&other.to_scene()?), &text_of(&scene));
    let (limb, mut rig) = (other.find_by_id("limb").unwrap(), Rig::new(other));
    rig.steps(30);
    assert_near(position(rig.world(), limb), Vec3::X * 0.5, 1e-5);
    Ok(())
}

#[test]
fn a_chain_of_any_depth_keeps_its_order() -> Result<()> {
    let (mut world, mut end) = (World::new(), None);
    for link in 0..3000 {
        world.spawn((end.map(Parent), Name::new(format!("leaf {link}"))))?;
        end = Some(world.spawn((end.map(Parent), Transform::at(1.0, 0.0, 0.0)))?);
    }
    let other = reopened(&world, "chain.four.json")?;
    assert!(world.nodes().all(
        |node| world.parent(node).ok() == other.parent(node).ok() && world.name(node).ok() == other.name(node).ok()
    ));
    assert_same_text(&text_of(&other.to_scene()?), &text_of(&world.to_scene()?));
    Ok(())
}

#[test]
fn the_camera_and_the_owners_that_came_from_the_order_of_building_are_kept() -> Result<()> {
    let mut world = World::new();
    let [first, second] = [(); 2].map(|()| world.spawn(Camera::perspective()).unwrap());
    world.set_parent(first, second)?;
    let cart = world.spawn((StableId::new("cart"), Motion::moving(Vec3::X)))?;
    world.insert(cart, Body::dynamic())?;
    let other = reopened(&world, "order.four")?;
    assert!(other.parent(other.camera().unwrap())?.is_some());
    assert_eq!(other.authority(other.find_by_id("cart").unwrap())?, Authority::Kinematic);
    Ok(())
}

#[test]
fn state_is_left_out_with_a_warning_once_the_scene_is_edited_but_not_when_it_is_only_laid_out_anew() -> Result<()> {
    let (mut rig, ball) = Rig::with((Name::new("ball"), Body::dynamic(), Collider::sphere(0.5)));
    rig.send(InputEvent::KeyPressed(Key::S));
    rig.simulate();
    rig.steps(20);
    let text = text_of(&rig.world().to_scene_with_state()?);
    let (world, warnings) = open(text.parse::<Value>().unwrap())?;
    assert_warned(&warnings, &[]);
    assert!(
        world.time() == rig.world().time() && world.body(ball)?.velocity.y < -3.0 && !world.input().key_held(Key::S)
    );
    let mut runtime = Runtime::builder(world).pacing(Pacing::Unpaced).step_limit(5).start()?;
    until(&mut runtime, |runtime| runtime.is_finished().then_some(()))?;
    assert_eq!(runtime.finish()?.stats.steps, rig.world().time().step() + 5);

    let (world, warnings) = open(text.replace("\"ball\"", "\"orb\""))?;
    assert_warned(&warnings, &["running state is left out: the scene has been edited"]);
    assert_eq!((world.name(ball)?, world.body(ball)?.velocity), (Some("orb"), rig.world().body(ball)?.velocity));
    Ok(())
}

#[test]
fn opening_a_scene_replaces_the_nodes_and_keeps_the_program_and_a_failure_changes_nothing() -> Result<()> {
    let mut world = every_component()?;
    world.on_any(|world, attached: &Attached<Health>| log(world, world.get::<Health>(attached.node)?.0));
    let mut rig = Rig::new(world);
    rig.steps(10);
    let (old, hash) = (rig.world().nodes().next().unwrap(), rig.world().state_hash());
    let good = json!({ "components": { "Health": 7, "Body": {} } });
    let bad = load(file_of(json!([good, { "components": { "Mesh": { "Sphere": { "radius": -1 } } } }])).to_string())?;
    assert_refused(rig.edit(|world| Ok(world.open_scene(&bad))), ErrorCode::AssetLoadFailed, "components.Mesh");
    assert_eq!(rig.world().state_hash(), hash);
    let mut twin = Rig::new(every_component()?);
    twin.steps(20);
    rig.steps(10);
    assert_eq!(rig.world().state_hash(), twin.world().state_hash());

    rig.edit(|world| world.open_scene(&load(file_of(json!([good])).to_string())?));
    assert_eq!(
        (rig.world().node_count(), rig.world().contains(old), logged(rig.world())),
        (1, false, vec!["7".into()])
    );
    assert_eq!(rig.world().gravity(), World::new().gravity());
    Ok(())
}

#[test]
fn a_cloth_a_timeline_and_a_gear_outlast_what_they_were_tied_to() -> Result<()> {
    let mut world = program()?;
    let [post, wheel, other] = [(); 3].map(|()| world.spawn((Body::dynamic(), Health(1))).unwrap());
    world.spawn(SoftBody::cloth(1.0, 1.0).segments(2).tie(Vec3::new(0.5, 0.5, 0.0), post))?;
    let points = world.property("points", |health: &mut Health| &mut health.0);
    world.spawn(Timeline::from(Tween::to(post, points, 9, 1.0)).with(Tween::to(wheel, points, 9, 1.0)))?;
    [wheel, other]
        .into_iter()
        .try_for_each(|body| world.insert(body, Joint::hinge(None, body, Vec3::ZERO, Vec3::Z)))?;
    world.spawn(Joint::gear(wheel, other, 1.0))?;
    world.modify(other, |joint| *joint = Joint::fixed(None, other, Vec3::ZERO))?;
    world.despawn(post)?;
    let mut rig = Rig::new(program()?);
    assert_warned(&rig.edit(|other| other.open_scene(&world.to_scene()?)), &["a gear couples"]);
    rig.steps(61);
    assert_eq!(
        (rig.world().iter::<SoftBody>().count(), rig.world().iter::<Health>().map(|it| it.1.0).max()),
        (1, Some(9))
    );
    Ok(())
}

#[test]
fn nodes_that_share_values_come_back_each_with_its_own() -> Result<()> {
    let (mut world, mut parent) = (World::new(), None);
    let look = |index: usize| {
        let material = Material::new(Color::linear((index % 7) as f32 / 8.0, 0.0, 1.0)).metallic((index % 2) as f32);
        (Mesh::cuboid(1.0, 1.0, (1 + index % 3) as f32), material)
    };
    for index in 0..3000 {
        let place = Transform::at(index as f32 * 0.1, 1e-7, -3.3).rotation(Quat::from_rotation_y(index as f32));
        let node = world.spawn((place, look(index), Name::new(format!("\"é\" {index}")), parent.map(Parent)))?;
        world.set_visible(node, index % 11 > 0)?;
        parent = (index % 5 < 3).then_some(node);
    }
    let (text, mut other) = (text_of(&world.to_scene()?), reopened(&world, "many.four.json")?);
    assert_same_text(&text_of(&other.to_scene()?), &text);
    // Another program's layout of the same file shares no text with ours.
    let (compact, _) = open(serde_json::from_str::<Value>(&text).unwrap())?;
    assert_same_text(&text_of(&compact.to_scene()?), &text);

    let nodes = Vec::from_iter(other.find_by_component::<Material>());
    other.modify(nodes[0], |material: &mut Material| material.roughness = 0.01)?;
    for node in nodes.into_iter().skip(1) {
        let index = other.name(node)?.unwrap().rsplit(' ').next().unwrap().parse().unwrap();
        assert_eq!(
            (other.get::<Mesh>(node)?.bounds(), other.get::<Material>(node)?),
            (look(index).0.bounds(), &look(index).1)
        );
    }
    Ok(())
}
