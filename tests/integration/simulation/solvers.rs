//! How a physics world comes by its solver.

use fourfold::prelude::*;
use fourfold::{ErrorCode, PhysicsFeature, Result, Stepper};
use fourfold_box2d::Box2dPlugin;

use crate::support::*;

fn with_box2d() -> Result<World> {
    let mut world = World::new();
    world.install_plugins(&[&Box2dPlugin]).map(|()| world)
}

fn solver_of(world: &World, node: NodeId) -> &'static str {
    world.get::<PhysicsWorld>(node).unwrap().capabilities().name
}

#[test]
fn a_world_gets_the_solver_that_it_names_or_the_first_that_has_what_it_needs() -> Result<()> {
    let (mut world, flat) = (with_box2d()?, PhysicsWorld::new_2d());
    let portable = if cfg!(feature = "cross-platform-determinism") { "rapier2d" } else { "box2d" };
    for (settings, expected) in [
        (flat, "rapier2d"),
        (flat.solver("box2d"), "box2d"),
        (flat.solver("rapier2d"), "rapier2d"),
        (flat.needs(&[PhysicsFeature::GearJoint]), "rapier2d"),
        (flat.needs(&[PhysicsFeature::CrossPlatform, PhysicsFeature::Chain]), portable),
    ] {
        let node = world.spawn(settings)?;
        assert_eq!(solver_of(&world, node), expected);
    }
    let before = world.state_hash();
    assert_refused(
        world.spawn(flat.solver("bullet")),
        ErrorCode::SolverFailed,
        r#"no solver named "bullet", only ["rapier2d", "rapier3d", "box2d"]"#,
    );
    assert_refused(world.spawn(flat.solver(&"é".repeat(40))), ErrorCode::SolverFailed, "no solver named");
    assert_refused(
        world.set_physics(PhysicsWorld::new_3d().solver("box2d")),
        ErrorCode::UnsupportedPhysicsFeature,
        "box2d solves 2D",
    );
    let cloth = flat.needs(&[PhysicsFeature::Cloth]);
    assert_refused(
        world.spawn(cloth),
        ErrorCode::UnsupportedPhysicsFeature,
        "rapier2d has no cloth, and box2d has no cloth",
    );
    assert_eq!(world.state_hash(), before);
    assert_refused(world.uninstall_plugin("box2d"), ErrorCode::PluginRefused, "Solvers, which is not revocable");
    Ok(())
}

#[test]
fn a_running_world_changes_its_solver_and_keeps_its_motion_unless_the_new_one_lacks_something() -> Result<()> {
    let mut world = with_box2d()?;
    let board = world.spawn(PhysicsWorld::new_2d())?;
    let thrown = world.spawn((Parent(board), Body::dynamic().velocity(Vec3::X), Collider::circle(0.1)))?;
    let bob = world.spawn((Parent(board), Transform::at(-4.0, 0.0, 0.0), Body::dynamic()))?;
    world.spawn(Joint::hinge(None, bob, Vec3::X * -5.0, Vec3::Z))?;
    let rope = world.spawn((Parent(board), SoftBody::rope(Vec3::Y * 9.0, Vec3::Y * 8.0, 0.1)))?;
    let mut stepper = Stepper::new(world);
    stepper.step(30)?;
    let (before, change) = (stepper.world().state_hash(), |world: &mut World| {
        world.modify(board, |it: &mut PhysicsWorld| *it = it.solver("box2d"))
    });
    assert_refused(
        stepper.edit(change),
        ErrorCode::UnsupportedPhysicsFeature,
        "box2d, the solver of this 2D physics world, has no soft ropes",
    );
    assert_eq!((stepper.world().state_hash(), solver_of(stepper.world(), board)), (before, "rapier2d"));
    stepper.edit(|world| world.despawn(rope).and_then(|()| change(world)))?;
    stepper.step(30)?;
    assert_eq!(solver_of(stepper.world(), board), "box2d");
    assert_near(position(stepper.world(), thrown), Vec3::new(1.0, -9.81 / 2.0, 0.0), 1e-3);
    assert!((position(stepper.world(), bob).distance(Vec3::X * -5.0) - 1.0).abs() < 1e-4);
    Ok(())
}

#[test]
fn files_name_their_solver_and_a_program_without_it_is_left_as_it_was() -> Result<()> {
    let mut world = with_box2d()?;
    let board = world.spawn((Name::new("board"), PhysicsWorld::new_2d().solver("box2d")))?;
    world.spawn((Parent(board), Body::dynamic(), Collider::circle(0.1)))?;
    let (scene, bytes, folder) = (world.to_scene()?, world.snapshot()?.to_bytes()?, tempfile::tempdir()?);
    let path = folder.path().join("board.four.json");
    scene.save(&path)?;
    assert!(std::fs::read_to_string(&path)?.contains(r#""solver": "box2d""#));

    let mut without = World::new();
    without.spawn(Body::dynamic())?;
    let before = without.state_hash();
    assert_refused(without.open_scene(&Scene::load(&path)?), ErrorCode::AssetLoadFailed, "no solver named \"box2d\"");
    assert_refused(without.load_snapshot(&bytes), ErrorCode::SolverFailed, "no solver named \"box2d\"");
    assert_eq!(without.state_hash(), before);

    let mut with = with_box2d()?;
    with.open_scene(&Scene::load(&path)?)?;
    assert_eq!(solver_of(&with, board), "box2d");
    assert_eq!(solver_of(with.load_snapshot(&bytes)?.world(), board), "box2d");
    Ok(())
}

#[test]
fn a_strong_motor_stalls_a_light_body_at_its_limit_among_few_bodies_or_many() -> Result<()> {
    for (solver, others, is_slider, way) in
        [("rapier2d", 40, false, 1.0), ("box2d", 0, false, 1.0), ("box2d", 40, false, -1.0), ("box2d", 40, true, 1.0)]
    {
        let mut world = with_box2d()?;
        world.set_physics(PhysicsWorld::new_2d().solver(solver))?;
        let arm = world.spawn((Body::dynamic().can_sleep(false), Collider::rectangle(0.5, 0.1)))?;
        let joint = if is_slider {
            Joint::slider(None, arm, Vec3::ZERO, Vec3::X)
        } else {
            Joint::hinge(None, arm, Vec3::ZERO, Vec3::Z)
        };
        let joint = world.spawn(joint.limits(-0.5, 0.5).motor(way, 100.0))?;
        for index in 0..others {
            world.spawn((Transform::at(5.0 + index as f32, 0.0, 0.0), Body::dynamic(), Collider::circle(0.1)))?;
        }
        let mut stepper = Stepper::new(world);
        stepper.step(120)?;
        let status = stepper.world().joint(joint)?;
        assert!(
            (status.position - 0.5 * way).abs() < 1e-3 && (status.motor_effort - 100.0 * way).abs() < 1.0,
            "{solver}: {status:?}"
        );
    }
    Ok(())
}
