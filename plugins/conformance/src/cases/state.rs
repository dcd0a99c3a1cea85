//! What a solver owes the rest of the engine: exact copies, exact replays, its name in files, and refusals by name.

use fourfold::{BodySlept, BodyWoke, Ccd, CollisionStayed, ErrorCode, PhysicsMaterial, Random, Recording};

use super::*;
use crate::support::*;

cases! {
    a_snapshot_its_bytes_and_a_scene_file_each_go_on_with_the_same_bits,
    a_recording_replays_in_every_mode_and_names_its_solver,
    a_body_says_when_it_falls_asleep_and_when_it_wakes,
    whatever_the_solver_lacks_is_refused_by_name_and_changes_nothing,
}

/// Bodies that fall on tiles and into a sensor, with whichever joints and characters the solver has. Some come to rest early.
fn busy(subject: Subject, count: usize) -> Result<World> {
    let (mut world, mut random, mut last) = (subject.world()?, Random::seeded(5), None);
    (-10..10).try_for_each(|x| {
        world.spawn((Transform::from(at(2.0 * x as f32, -0.5)), Collider::cuboid(2.0, 1.0, 40.0))).map(drop)
    })?;
    world.spawn((Transform::from(at(0.0, 2.0)), Collider::cuboid(6.0, 1.0, 6.0).sensor()))?;
    block(&mut world, -15.0, 0.5)?;
    for index in 0..count {
        let place = at(random.range(-4.0..4.0), 1.0 + index as f32 * 0.6);
        let shape =
            if index % 2 == 0 { Collider::cuboid(0.5, 0.4, 0.5) } else { Collider::sphere(0.25).restitution(0.4) };
        let body = world.spawn((Transform::from(place), Body::dynamic().angular_velocity(Vec3::Z), shape))?;
        if index % 5 == 1 && subject.has(PhysicsFeature::HingeJoint) {
            world.spawn(Joint::hinge(last, body, place, Vec3::Z).motor(1.0, 0.1))?;
        }
        last = Some(body);
    }
    if subject.has(PhysicsFeature::Characters) {
        world.spawn((
            Transform::from(at(-7.0, 0.51)),
            Character::new().walk(Vec3::X * 2.0),
            Collider::cuboid(0.5, 1.0, 0.5),
        ))?;
    }
    listen(&mut world);
    Ok(world)
}

fn listen(world: &mut World) {
    world.on_any(|world, hit: &CollisionStarted| log(world, format!("{} {}", hit.other, hit.impulse)));
    world.on_any(|world, end: &CollisionEnded| log(world, end.other));
    world.on_any(|world, left: &SensorExited| log(world, left.other));
    world.on_any(|world, slept: &BodySlept| log(world, slept.node));
    world.on_any(|_, _: &CollisionStayed| Ok(()));
}

/// A world with the code of `busy`, and none of its state.
fn program(subject: Subject) -> Result<World> {
    let mut world = World::new();
    world.register_solver(subject.0).and(world.register_resource::<Log>())?;
    listen(&mut world);
    Ok(world)
}

fn a_snapshot_its_bytes_and_a_scene_file_each_go_on_with_the_same_bits(subject: Subject) -> Result<()> {
    for (count, steps) in [(10, 0), (10, 70), (45, 100)] {
        let mut live = Rig::new(busy(subject, count)?);
        live.steps(steps);
        // It is saved with an edit that no step has seen.
        let saved = live.edit(|world| {
            let bodies: Vec<_> = world.find_by_component::<Body>().collect();
            world.despawn(bodies[3]).and(world.body_mut(bodies[4])?.apply_force(Vec3::X)).and(world.snapshot())
        });
        let (mut from_bytes, mut from_scene) = (program(subject)?, program(subject)?);
        from_bytes.restore(&from_bytes.load_snapshot(&saved.to_bytes()?)?)?;
        assert_eq!(from_scene.open_scene(&saved.world().to_scene_with_state()?)?, []);
        let hashes = |rig: &mut Rig| Vec::from_iter((0..60).map(|_| (rig.steps(1), rig.world().state_hash()).1));
        let expected = hashes(&mut live);
        live.edit(|world| world.restore(&saved));
        for mut rig in [live, Rig::new(from_bytes), Rig::new(from_scene)] {
            assert_eq!(rig.world().physics().capabilities(), subject.0.capabilities());
            assert!(hashes(&mut rig) == expected, "{count} bodies part after {steps} steps");
        }
    }
    Ok(())
}

fn a_recording_replays_in_every_mode_and_names_its_solver(subject: Subject) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (path, name) = (folder.path().join("run.rec"), subject.0.capabilities().name);
    let finish = |builder: fourfold::Builder| {
        let mut runtime = builder.pacing(Pacing::Unpaced).step_limit(150).start()?;
        runtime.wait()?;
        runtime.query(World::state_hash).and_then(|hash| runtime.finish().map(|_| hash))
    };
    let hash = finish(Runtime::builder(busy(subject, 40)?).record(&path))?;
    let recording = Recording::load(&path)?;
    assert!(recording.solvers().any(|solver| solver.starts_with(name)));
    for &mode in Mode::ALL {
        assert_eq!(finish(Runtime::builder(program(subject)?).mode(mode).replay(recording.clone()))?, hash, "{mode}");
    }
    Ok(())
}

fn a_body_says_when_it_falls_asleep_and_when_it_wakes(subject: Subject) -> Result<()> {
    let mut world = subject.world()?;
    floor(&mut world)?;
    let (lower, upper, thrown) =
        (block(&mut world, 0.0, 0.5)?, block(&mut world, 0.0, 1.5)?, block(&mut world, 9.0, 900.0)?);
    world.on_any(|world, slept: &BodySlept| {
        log(world, format!("{} sleeps: {}", slept.node, world.body(slept.node)?.sleeping))
    });
    world.on_any(|world, woke: &BodyWoke| {
        log(world, format!("{} sleeps: {}", woke.node, world.body(woke.node)?.sleeping))
    });
    let mut rig = Rig::new(world);
    rig.steps(120);
    rig.edit(|world| world.body_mut(lower)?.apply_impulse(Vec3::X));
    rig.steps(1);
    rig.edit(|world| world.body_mut(thrown).map(|mut body| body.sleep()));
    rig.steps(120);
    let expected =
        [(lower, true), (upper, true), (lower, false), (upper, false), (thrown, true), (lower, true), (upper, true)];
    assert_eq!(logged(rig.world()), expected.map(|(node, sleeps)| format!("{node} sleeps: {sleeps}")));
    Ok(())
}

fn whatever_the_solver_lacks_is_refused_by_name_and_changes_nothing(subject: Subject) -> Result<()> {
    use PhysicsFeature as Has;
    for &feature in Has::ALL.iter().filter(|&&feature| !subject.has(feature)) {
        let mut world = subject.world()?;
        let (body, other, o) = (block(&mut world, 0.0, 0.0)?, block(&mut world, 3.0, 0.0)?, Vec3::ZERO);
        let hinges = [body, other].map(|body| world.spawn(Joint::hinge(None, body, o, Vec3::Z)));
        let (before, cube, corners) =
            (world.state_hash(), Collider::cuboid(1.0, 1.0, 1.0), [Vec2::ZERO, Vec2::X, Vec2::Y]);
        let refused = match (feature, hinges) {
            (Has::Capsule, _) => world.spawn(Collider::capsule(1.0, 1.0)),
            (Has::Cylinder, _) => world.spawn(Collider::cylinder(1.0, 1.0)),
            (Has::Cone, _) => world.spawn(Collider::cone(1.0, 1.0)),
            (Has::Polygon, _) => world.spawn(Collider::polygon(&corners)),
            (Has::Chain, _) => world.spawn(Collider::new(Shape::chain(&corners))),
            (Has::OneWay, _) => world.spawn(cube.one_way(Vec3::Y)),
            (Has::CollisionExceptions, _) => world.spawn(cube.ignore([body])),
            (Has::Conveyor, _) => world.spawn(cube.surface_velocity(Vec3::X)),
            (Has::RollingFriction, _) => world.spawn(cube.material(PhysicsMaterial::default().rolling_friction(0.1))),
            (Has::BallJoint, _) => world.spawn(Joint::ball(body, other, o)),
            (Has::GearJoint, [Ok(first), Ok(second)]) => world.spawn(Joint::gear(first, second, 2.0)),
            (Has::RotorInertia, [Ok(_), _]) => world.spawn(Joint::hinge(body, other, o, Vec3::Z).rotor_inertia(1.0)),
            (Has::SweptCcd, _) => world.spawn(Body::dynamic().ccd(Ccd::Swept)),
            (Has::SpeculativeCcd, _) => world.spawn(Body::dynamic().ccd(Ccd::Speculative)),
            (Has::SoftRope, _) => world.spawn(SoftBody::rope(o, Vec3::X, 0.1)),
            (Has::Cloth, _) => world.spawn(SoftBody::cloth(1.0, 1.0)),
            (Has::SoftVolume, _) => world.spawn(SoftBody::sphere(1.0)),
            (Has::Characters, _) => world.spawn((Character::new(), cube)),
            _ => world.spawn(subject.settings().needs(&[feature])),
        };
        assert_refused(refused, ErrorCode::UnsupportedPhysicsFeature, &format!("has no {feature}"));
        assert_eq!(world.state_hash(), before);
    }
    Ok(())
}
