//! Undo and redo of edits.

use fourfold::prelude::*;
use fourfold::{ErrorCode, Pairing, Random, Result};

use crate::simulation::scene_files::every_component::every_component;
use crate::support::*;

#[track_caller]
fn assert_same(found: &World, expected: &World) {
    let differences: Vec<_> = found.differences(expected, Pairing::Places).map(|it| it.to_string()).collect();
    assert_eq!(differences, [""; 0]);
    assert!(found.tree().eq(expected.tree()), "the ids or their order differ");
}

#[test]
fn undoing_an_edit_leaves_the_simulation_where_it_has_got_to() -> Result<()> {
    let mut world = World::new();
    let ball = world.spawn((Body::dynamic(), Collider::sphere(0.5), Material::default()))?;
    world.undoable("Paint", |world| world.modify(ball, |it: &mut Material| it.color = Color::BLACK))?;
    super::step(&mut world, 60)?;
    let (height, speed) = (position(&world, ball), world.body(ball)?.velocity);
    assert!(world.undo_names().eq(["Paint"]) && world.undo()? && !world.undo()?);
    assert_eq!(world.get::<Material>(ball)?, &Material::default());
    assert_eq!((position(&world, ball), world.body(ball)?.velocity, world.time().step()), (height, speed, 60));
    assert!(world.redo_names().eq(["Paint"]) && world.redo()?);
    assert_eq!(world.get::<Material>(ball)?.color, Color::BLACK);
    Ok(())
}

#[test]
fn each_node_of_every_kind_comes_back_from_being_deleted_with_its_id_and_its_place() -> Result<()> {
    let mut world = every_component()?;
    let before = world.snapshot()?;
    for (_, node) in before.world().tree() {
        world.undoable("Delete", |world| world.despawn(node))?;
        assert!(world.undo()?);
        assert_same(&world, before.world());
        assert!(world.redo()? && !world.contains(node) && world.undo()?);
    }
    assert_same(&world, before.world());
    super::step(&mut world, 5)
}

#[test]
fn any_run_of_edits_is_undone_and_redone_exactly() -> Result<()> {
    for seed in 0..20 {
        let (mut world, mut random) = (World::new(), Random::seeded(seed));
        let mut states = vec![world.snapshot()?];
        while states.len() < 30 {
            let mut edit = |world: &mut World| {
                let nodes: Vec<_> = world.nodes().collect();
                let [node, other] = [(); 2].map(|()| nodes.get(random.index(nodes.len() + 1)).copied());
                let (number, Some(node)) = (random.index(1000), node) else { return world.spawn(Health(0)).map(drop) };
                match random.index(9) {
                    0 => world.despawn(node),
                    1 => world.set_parent(node, other),
                    2 => world.set_transform(node, Transform::at(number as f32, 0.0, 0.0)),
                    3 => world.insert(node, (Health(number as i32), Name::new(number.to_string()), Tag::new("t"))),
                    4 => world.remove::<Health>(node).map(drop),
                    5 => world.duplicate(node).map(drop),
                    6 => world.set_visible(node, number % 2 == 0),
                    _ => world.spawn((Parent(node), Mesh::sphere(1.0))).map(drop),
                }
            };
            let outcome = world.undoable("Edit", |world| edit(world).and_then(|()| edit(world)));
            if world.undo_names().count() == states.len() {
                outcome.and_then(|()| world.snapshot()).map(|state| states.push(state))?;
            }
            assert_same(&world, states[states.len() - 1].world());
        }
        for state in states.iter().rev().skip(1) {
            assert!(world.undo()?);
            assert_same(&world, state.world());
        }
        for state in &states[1..] {
            assert!(world.redo()?);
            assert_same(&world, state.world());
        }
    }
    Ok(())
}

#[test]
fn amended_edits_are_one_group_and_a_new_edit_forgets_what_was_undone() -> Result<()> {
    let mut world = World::new();
    let node = world.spawn(Health(0))?;
    (1..=9).try_for_each(|points| world.amend_undoable("Heal", |world| world.set(node, Health(points))))?;
    world.undoable("Nothing", |_| Ok(()))?;
    assert!(world.undo_names().eq(["Heal"]) && world.undo()?);
    assert_eq!(world.get::<Health>(node)?, &Health(0));
    world.undoable("Light", |world| world.set_environment(Environment::default().intensity(0.5)))?;
    assert!(!world.redo()? && world.undo()?);
    assert_eq!(world.environment(), Environment::default());

    world.add_system("edit", Priority::UPDATE, |world| world.undoable("In a step", |_| Ok(())));
    assert_refused(super::step(&mut world, 1), ErrorCode::InvalidApplicationState, "in the middle of a step");
    Ok(())
}

#[test]
fn a_deleted_body_and_its_joint_work_again_and_the_run_replays() -> Result<()> {
    let pendulum = || {
        let mut world = World::new();
        let frame = world.spawn(Body::fixed())?;
        let bob =
            world.spawn((Name::new("bob"), Body::dynamic(), Collider::sphere(0.1), Transform::at(1.0, 0.0, 0.0)))?;
        world.spawn(Joint::hinge(frame, bob, Vec3::ZERO, Vec3::Z))?;
        world.set_paused(true);
        Ok(world)
    };
    let places = in_each_mode_and_replayed(pendulum, |runtime| {
        let bob = runtime.query(|world| world.find_by_name("bob").next().unwrap())?;
        runtime.edit(move |world| world.undoable("Delete", |world| world.despawn(bob)))??;
        runtime.step(5)?;
        runtime.edit(World::undo)??;
        runtime.step(30)?;
        runtime.query(move |world| position(world, bob))
    })?;
    assert!(places.iter().all(|it| *it == places[0] && (it.length() - 1.0).abs() < 0.01 && it.y < -0.5), "{places:?}");
    Ok(())
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Cell {
    pub(super) gain: f32,
    pub(super) parts_made: u64,
    pub(super) gauges: [u8; 2],
}

impl Resource for Cell {
    const NAME: &'static str = "Cell";
}

#[test]
fn an_undo_keeps_what_has_changed_since_in_the_same_label_resource_or_subtree() -> Result<()> {
    let mut world = World::new();
    let (part, camera) = (world.spawn(Transform::at(1.0, 0.0, 0.0))?, world.spawn(Camera::perspective())?);
    world.insert_resource(Cell { gain: 0.1, parts_made: 0, gauges: [0, 0] })?;
    let group = world.undoable("Edit", |world| {
        world.resource_mut::<Cell>()?.gain = 2.0;
        world.resource_mut::<Cell>()?.gauges[1] = 7;
        world.insert(part, Name::new("renamed"))?;
        world.set_environment(Environment::default().intensity(0.5))?;
        world.spawn(Transform::at(0.0, 5.0, 0.0))
    })?;
    world.resource_mut::<Cell>()?.parts_made = 40;
    world.resource_mut::<Cell>()?.gauges[0] = 9;
    world.insert(part, Tag::new("painted")).and_then(|()| world.set_parent(part, group))?;
    let second = world.duplicate(camera)?;
    world.set_camera(second)?;

    assert!(world.undo()? && !world.contains(group) && world.tags(part)?.eq(["painted"]));
    assert_eq!((world.name(part)?, position(&world, part)), (None, Vec3::new(1.0, 5.0, 0.0)));
    assert_eq!(
        (world.resource::<Cell>()?, world.camera()),
        (&Cell { gain: 0.1, parts_made: 40, gauges: [9, 0] }, Some(second))
    );

    world.after_step(|world| world.undo().map(drop));
    assert_refused(super::step(&mut world, 1), ErrorCode::InvalidApplicationState, "after_step");
    Ok(())
}
