//! Motion whose steps are shorter than the gap between neighbouring 32-bit positions.

use fourfold::{Agent, Follow, LookAt, RotateTo, Steer};

use super::*;
use crate::support::*;

cases! {
    every_mover_and_body_goes_a_millimetre_a_second_far_from_the_origin: Characters SliderJoint Capsule,
    every_mover_and_body_turns_as_slowly_as_the_earth_does: HingeJoint,
    a_mechanism_that_creeps_or_vibrates_under_the_sleep_speed_stays_awake: SliderJoint,
    a_fast_motion_feels_a_faint_acceleration_and_a_faint_damping in Three,
    a_ball_that_rolls_slowly_keeps_its_speed,
}

const RATE: f64 = 1200.0;
const SECONDS: f32 = 20.0;

fn every_mover_and_body_goes_a_millimetre_a_second_far_from_the_origin(subject: Subject) -> Result<()> {
    for x in [20.0, 2000.0] {
        subject.with_world(|mut world| {
            let (velocity, place) = (Vec3::X * 1e-3, |y: f32| Transform::from(at(x, y)));
            let (far, leader) = (at(x + 50.0, 0.0), world.spawn(Transform::from(at(x + 50.0, 0.0)))?);
            let (awake, cube) = (Body::dynamic().can_sleep(false).velocity(velocity), Collider::cuboid(1.0, 1.0, 1.0));
            for y in [9.0, 19.0] {
                world.spawn((place(y), Collider::cuboid(20.0, 1.0, 20.0).friction(0.0)))?;
            }
            let movers = [
                world.spawn((place(0.0), Motion::moving(velocity)))?,
                world.spawn((place(0.0), MoveTo::new(far, 1e-3)))?,
                world.spawn((place(0.0), Follow::new(leader).limits(1e-3, None)))?,
                world.spawn((place(0.0), Agent::new(1e-3, 1.0).steer(Steer::Seek(far.into()), 1.0)))?,
                world.spawn((place(0.0), Body::kinematic_velocity().velocity(velocity)))?,
                world.spawn((place(0.0), Body::kinematic_position(), Motion::moving(velocity)))?,
                world.spawn((place(0.0), awake.gravity_scale(0.0)))?,
                world.spawn((place(10.0), awake, cube.friction(0.0)))?,
                world.spawn((place(20.41), Character::new().walk(velocity), Collider::capsule(0.3, 1.2)))?,
                world.spawn((place(0.0), Body::dynamic()))?,
            ];
            world.spawn(Joint::slider(None, movers[9], at(x, 0.0), Vec3::X).motor(1e-3, 100.0))?;
            let mut rig = Rig::at_rate(world, RATE);
            rig.steps((f64::from(SECONDS) * RATE) as usize);
            let gone = movers.map(|node| position(rig.world(), node).x - x);
            assert!(gone.iter().all(|gone| (gone - 1e-3 * SECONDS).abs() < 1e-5 + 2.0 * x * f32::EPSILON), "{gone:?}");
            Ok(())
        })?;
    }
    Ok(())
}

fn every_mover_and_body_turns_as_slowly_as_the_earth_does(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let (rate, start) = (7.3e-5, Transform::IDENTITY.rotation(Quat::from_rotation_z(1.5)));
        let spinning = |body: Body| body.can_sleep(false).gravity_scale(0.0).angular_velocity(Vec3::Z * rate);
        let movers = [
            world.spawn((start, Motion::turning(Vec3::Z * rate)))?,
            world.spawn((start, RotateTo::new(Quat::from_rotation_z(2.0), rate)))?,
            world.spawn((start, LookAt::new(at(-1.0, 1.0)).axes(Vec3::X, Vec3::Z).max_speed(rate)))?,
            world.spawn((start, spinning(Body::kinematic_velocity())))?,
            world.spawn((start, spinning(Body::dynamic())))?,
            world.spawn((start, Body::dynamic()))?,
        ];
        world.spawn(Joint::hinge(None, movers[5], Vec3::ZERO, Vec3::Z).motor(rate, 100.0))?;
        let mut rig = Rig::at_rate(world, RATE);
        rig.steps((f64::from(SECONDS) * RATE) as usize);
        let turned =
            movers.map(|node| 2.0 * (rig.world().transform(node).unwrap().rotation * start.rotation.inverse()).z);
        assert!(
            turned.iter().all(|turned| (turned / (rate * SECONDS) - 1.0).abs() < subject.bound(1e-3, 0.03)),
            "{turned:?}"
        );
        Ok(())
    })
}

fn a_mechanism_that_creeps_or_vibrates_under_the_sleep_speed_stays_awake(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let mut slider = |x: f32, tune: fn(Joint) -> Joint| {
            let body = world.spawn((Transform::from(at(x, 0.0)), Body::dynamic().mass(1.0), Collider::sphere(0.05)))?;
            world.spawn(tune(Joint::slider(None, body, at(x, 0.0), Vec3::Y)))
        };
        let dashpot = slider(0.0, |joint| joint.damping(5000.0))?;
        // It begins a millimetre above where its weight holds it.
        let spring = slider(1.0, |joint| joint.sprung(100.0, 0.0, G / 100.0 - 1e-3))?;
        let mut rig = Rig::new(world);
        rig.steps(1200);
        assert_within(rig.world().joint(dashpot)?.position, -G / 5000.0 * 20.0, 0.005);
        let fourfold::JointStatus { position, speed, .. } = rig.world().joint(spring)?;
        assert_within((position + 1e-3).hypot(speed / 10.0), 1e-3, subject.bound(0.01, 0.5));
        Ok(())
    })
}

fn a_fast_motion_feels_a_faint_acceleration_and_a_faint_damping(subject: Subject) -> Result<()> {
    let (mut world, fast) = (subject.world()?, Motion::moving(Vec3::X * 100.0));
    let nodes = [world.spawn(fast.acceleration(Vec3::X * 1e-3))?, world.spawn(fast.damping(1e-5))?];
    let mut rig = Rig::at_rate(world, RATE);
    rig.steps((f64::from(SECONDS) * RATE) as usize);
    for (node, change) in nodes.into_iter().zip([0.02, -0.02]) {
        assert_within(rig.world().get::<Motion>(node)?.velocity.x - 100.0, change, 2e-3);
    }
    Ok(())
}

fn a_ball_that_rolls_slowly_keeps_its_speed(subject: Subject) -> Result<()> {
    for (radius, rate) in [(0.005, 60.0), (0.1, 60.0), (0.0125, 1200.0)] {
        subject.with_world(|mut world| {
            world.spawn((Transform::from(at(0.0, -0.05)), Collider::cuboid(2.0, 0.1, 2.0)))?;
            let body =
                Body::dynamic().can_sleep(false).velocity(Vec3::X * 1e-3).angular_velocity(Vec3::NEG_Z * 1e-3 / radius);
            let ball = world.spawn((Transform::from(at(0.0, radius)), body, Collider::sphere(radius)))?;
            let mut rig = Rig::at_rate(world, rate);
            rig.steps(5 * rate as usize);
            assert_within(position(rig.world(), ball).x, 5e-3, 0.02);
            Ok(())
        })?;
    }
    Ok(())
}
