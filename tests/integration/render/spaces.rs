//! Several physics worlds in one scene.

use fourfold::prelude::*;
use fourfold::{ErrorCode, InputEvent, PointerButton, Result};

use crate::rig::Rig;
use crate::support::*;

#[test]
fn a_2d_world_runs_on_its_own_plane_wherever_that_is_carried() -> Result<()> {
    let run = |place: Transform, motion: Motion| {
        let mut world = World::new();
        world.spawn(Collider::cuboid(99.0, 99.0, 99.0))?;
        let plane = world.spawn((place, motion, PhysicsWorld::new_2d().gravity(Vec3::NEG_X * 5.0)))?;
        world.spawn((Parent(plane), Transform::at(-0.5, 0.0, 0.0), Collider::rectangle(1.0, 9.0)))?;
        let disc =
            world.spawn((Parent(plane), Transform::at(3.0, 1.0, 0.25), Body::dynamic(), Collider::circle(0.5)))?;
        let mut rig = Rig::new(world);
        rig.steps(180);
        let (world, down) = (rig.world(), Ray::new(Vec3::new(9.0, 1.0, 7.0), Vec3::NEG_X));
        assert_eq!((world.physics_world_of(disc)?, world.physics_world_of(plane)?), (Some(plane), None));
        assert_eq!(world.cast_ray(down, QueryOptions::new().within(plane))?.map(|hit| hit.node), Some(disc));
        assert!(world.body(disc)?.sleeping);
        world.transform(disc)
    };
    let still = run(Transform::IDENTITY, Motion::default())?;
    assert_near(still.position, Vec3::new(0.5, 1.0, 0.25), 0.005);
    let tilted = Transform::at(5.0, 6.0, 7.0).rotation(Quat::from_rotation_x(1.0)).scale(Vec3::splat(0.1));
    assert_eq!(run(tilted, Motion::turning(Vec3::ONE))?, still);
    Ok(())
}

#[test]
fn a_body_changes_worlds_with_its_velocity_unless_that_would_break_something() -> Result<()> {
    let mut world = World::new();
    let [flat, moon] = [PhysicsWorld::new_2d(), PhysicsWorld::new_3d().gravity(Vec3::NEG_Y * 1.6)]
        .map(|each| world.spawn(each).unwrap());
    let [a, b] =
        [0.0, 3.0].map(|x| world.spawn((Transform::at(x, 0.0, 0.0), Body::dynamic(), Collider::sphere(0.5))).unwrap());
    let cone = world.spawn((Parent(moon), Transform::at(9.0, 0.0, 0.0), Body::dynamic(), Collider::cone(1.0, 1.0)))?;
    let joint = world.spawn(Joint::fixed(a, b, Vec3::ZERO))?;
    let before = world.state_hash();
    assert_refused(
        world.spawn(Joint::fixed(a, cone, Vec3::ZERO)),
        ErrorCode::InvalidValue,
        "cannot cross two physics worlds",
    );
    assert_refused(world.set_parent(a, moon), ErrorCode::InvalidValue, "would cross two physics worlds");
    let lacking = ErrorCode::UnsupportedPhysicsFeature;
    assert_refused(world.set_parent(cone, flat), lacking, "no cone shapes");
    assert_refused(world.spawn((Collider::cone(1.0, 1.0), Parent(flat))), lacking, "no cone shapes");
    assert_refused(
        world.modify(moon, |settings: &mut PhysicsWorld| *settings = PhysicsWorld::new_2d()),
        lacking,
        "no cone shapes",
    );
    assert_eq!(world.state_hash(), before);
    world.spawn((Parent(flat), Collider::new(Shape::chain(&[Vec2::ZERO, Vec2::X]))))?;
    assert_refused(world.remove::<PhysicsWorld>(flat), lacking, "no chain shapes");

    let mut rig = Rig::new(world);
    rig.steps(60);
    rig.edit(|world| world.despawn(joint).and(world.set_parent(a, moon)));
    rig.steps(60);
    rig.edit(|world| world.remove::<PhysicsWorld>(moon));
    assert_eq!(rig.simulation.stats().bodies, 3);
    assert_near(rig.world().body(b)?.velocity, Vec3::NEG_Y * 19.62, 1e-3);
    assert_near(rig.world().body(a)?.velocity, Vec3::NEG_Y * 11.41, 1e-3);
    Ok(())
}

#[test]
fn a_click_finds_the_nearest_collider_of_any_world_and_passes_through_sensors() -> Result<()> {
    let mut world = World::new();
    world.spawn((Camera::orthographic(6.0), Transform::at(0.0, 0.0, 9.0)))?;
    world.spawn((Name::new("wall"), Transform::at(0.0, 0.0, -3.0), Collider::cuboid(9.0, 9.0, 1.0)))?;
    world.spawn((Transform::at(0.0, 0.0, 3.0), Collider::cuboid(9.0, 9.0, 1.0).sensor()))?;
    let plane = world.spawn((Transform::at(0.0, 0.0, 1.0).scale(Vec3::splat(0.01)), PhysicsWorld::new_2d()))?;
    world.spawn((Name::new("disc"), Parent(plane), Transform::at(200.0, 0.0, 0.0), Collider::circle(50.0)))?;
    world.on_any(|world, click: &Click| log(world, format!("{} {:.1}", world.name(click.node)?.unwrap(), click.point)));
    let mut rig = Rig::new(world);
    rig.run(5);
    for x in [600.0, 500.0] {
        rig.send(InputEvent::PointerMoved(Vec2::new(x, 300.0)));
        rig.send(InputEvent::PointerPressed(PointerButton::Primary));
        rig.send(InputEvent::PointerReleased(PointerButton::Primary));
    }
    rig.run(5);
    assert_eq!(logged(rig.world()), ["disc [2.0, 0.0, 1.0]", "wall [1.0, 0.0, -2.5]"]);
    Ok(())
}

#[test]
fn solver_memory_is_shown_and_goes_with_what_held_it() -> Result<()> {
    let mut rig = Rig::new(World::new());
    let ground = Shape::triangle_mesh(&Mesh::height_field(Vec2::ONE, 100, &[0.0; 10_000])?);
    let node = rig.edit(|world| world.spawn((Body::fixed(), Collider::new(ground))));
    assert!(rig.simulation.stats().solver_bytes > 1_000_000);
    rig.edit(|world| world.despawn(node));
    assert_eq!(rig.simulation.stats().solver_bytes, 0);
    Ok(())
}
