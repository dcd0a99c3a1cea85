//! Energy and momentum, where nothing takes them.

use super::*;
use crate::support::*;

cases! {
    a_brick_tumbles_for_ten_minutes_about_any_axis_and_keeps_its_energy_and_momentum in Three,
    a_ball_on_a_tether_keeps_its_speed: HingeJoint DistanceJoint RopeJoint,
    a_double_pendulum_keeps_its_energy_for_two_minutes: HingeJoint,
    an_elastic_ball_of_any_size_comes_back_to_its_height_after_half_a_minute: Convergence,
    a_blow_passes_along_a_row_of_elastic_balls_to_as_many_as_struck_it: Convergence,
    a_cradle_on_strings_still_throws_only_its_end_balls_after_ten_swings: DistanceJoint Convergence,
}

/// A body's kinetic energy and its angular momentum about its centre of mass.
fn kinetics(world: &World, node: NodeId) -> (f32, Vec3) {
    let (body, turn) = (world.body(node).unwrap(), world.transform(node).unwrap().rotation);
    let momentum = turn * (body.inertia * (turn.inverse() * body.angular_velocity));
    ((body.mass * body.velocity.length_squared() + momentum.dot(body.angular_velocity)) / 2.0, momentum)
}

fn a_brick_tumbles_for_ten_minutes_about_any_axis_and_keeps_its_energy_and_momentum(subject: Subject) -> Result<()> {
    let mut world = subject.world()?;
    let spins = [[1.0, 1.0, 10.0], [10.0, 1.0, 1.0], [0.1, 10.0, 0.1], [60.0, 50.0, 40.0]].map(Vec3::from);
    let bricks = spins.map(|spin| {
        let body = Body::dynamic().mass(1.0).gravity_scale(0.0).angular_velocity(spin);
        world.spawn((body, Collider::cuboid(1.0, 0.5, 0.2).mask(Layers::NONE))).unwrap()
    });
    let before = bricks.map(|brick| kinetics(&world, brick));
    let mut rig = Rig::new(world);
    rig.steps(36_000);
    for (brick, (energy, momentum)) in bricks.into_iter().zip(before) {
        assert_within(kinetics(rig.world(), brick).0, energy, 2e-3);
        assert_near(kinetics(rig.world(), brick).1, momentum, 1e-3 * momentum.length());
    }
    Ok(())
}

fn a_ball_on_a_tether_keeps_its_speed(subject: Subject) -> Result<()> {
    for speed in [5.0, 50.0] {
        subject.with_world(|mut world| {
            let body =
                Body::dynamic().gravity_scale(0.0).velocity(Vec3::Y * speed).angular_velocity(Vec3::Z * speed / 2.0);
            let balls = [(); 3].map(|()| world.spawn((Transform::from(at(2.0, 0.0)), body)).unwrap());
            world.spawn(Joint::hinge(None, balls[0], Vec3::ZERO, Vec3::Z))?;
            world.spawn(Joint::distance(None, balls[1], Vec3::ZERO, at(2.0, 0.0)))?;
            world.spawn(Joint::rope(None, balls[2], Vec3::ZERO, at(2.0, 0.0), 2.0))?;
            let mut rig = Rig::new(world);
            rig.steps(1800);
            for ball in balls {
                assert_within(rig.world().body(ball)?.velocity.length(), speed, 2e-3);
                assert_within(position(rig.world(), ball).length(), 2.0, 1e-4);
            }
            Ok(())
        })?;
    }
    Ok(())
}

fn a_double_pendulum_keeps_its_energy_for_two_minutes(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let rod = |x: f32| (Transform::from(at(x, 0.0)), Body::dynamic().mass(1.0), Collider::cuboid(1.0, 0.05, 0.05));
        let rods = [world.spawn(rod(0.5))?, world.spawn(rod(1.5))?];
        world.spawn(Joint::hinge(None, rods[0], Vec3::ZERO, Vec3::Z))?;
        world.spawn(Joint::hinge(rods[0], rods[1], at(1.0, 0.0), Vec3::Z))?;
        let mut rig = Rig::new(world);
        for _ in 0..120 {
            rig.steps(60);
            let energy: f32 =
                rods.iter().map(|&rod| kinetics(rig.world(), rod).0 + G * position(rig.world(), rod).y).sum();
            assert!(energy.abs() < 0.01 * 2.0 * G, "{energy} J at {} s", rig.world().time().elapsed());
        }
        Ok(())
    })
}

fn an_elastic_ball_of_any_size_comes_back_to_its_height_after_half_a_minute(subject: Subject) -> Result<()> {
    for (radius, height) in [(0.25, 2.0), (0.25, 0.5), (0.01, 0.1), (20.0, 10.0)] {
        subject.with_world(|mut world| {
            floor(&mut world)?;
            let ball =
                (Transform::from(at(0.0, height + radius)), Body::dynamic(), Collider::sphere(radius).restitution(1.0));
            let ball = world.spawn(ball)?;
            let mut rig = Rig::new(world);
            rig.steps(1800);
            let top = rig.trace(ball, 180).iter().map(|place| place.y - radius).fold(0.0, f32::max);
            assert_within(top, height, 0.005);
            Ok(())
        })?;
    }
    Ok(())
}

fn a_blow_passes_along_a_row_of_elastic_balls_to_as_many_as_struck_it(subject: Subject) -> Result<()> {
    for (gap, strikers) in [(0.001, 1), (0.0, 1), (0.03, 1), (0.0, 2)] {
        subject.with_world(|mut world| {
            world.set_gravity(Vec3::ZERO)?;
            let ball = |index: usize| {
                let (x, speed) = if index < strikers { (-0.33, 2.0) } else { (0.0, 0.0) };
                let place = Transform::from(at(x + index as f32 * (0.2 + gap), 0.0));
                (place, Body::dynamic().velocity(Vec3::X * speed), Collider::sphere(0.1).restitution(1.0).friction(0.0))
            };
            let balls = (0..5).map(|index| world.spawn(ball(index))).collect::<Result<Vec<_>>>()?;
            let mut rig = Rig::new(world);
            rig.steps(90);
            for (index, &ball) in balls.iter().enumerate() {
                assert_near(
                    rig.world().body(ball)?.velocity,
                    Vec3::X * if index + strikers < 5 { 0.0 } else { 2.0 },
                    0.01,
                );
            }
            Ok(())
        })?;
    }
    Ok(())
}

fn a_cradle_on_strings_still_throws_only_its_end_balls_after_ten_swings(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let mut balls = Vec::new();
        for index in 0..5 {
            let top = at(index as f32 * 0.0501, 0.0);
            let place = top + Quat::from_rotation_z(if index == 0 { -0.5 } else { 0.0 }) * at(0.0, -0.25);
            let shape = Collider::sphere(0.025).restitution(1.0).friction(0.0);
            balls.push(world.spawn((Transform::from(place), Body::dynamic().mass(0.5), shape))?);
            world.spawn(Joint::distance(None, balls[index], top, place))?;
        }
        let mut rig = Rig::new(world);
        rig.steps(600);
        let mut highest = [0.0f32; 5];
        for _ in 0..120 {
            rig.steps(1);
            highest = std::array::from_fn(|index| highest[index].max(position(rig.world(), balls[index]).y + 0.25));
        }
        let lift = 0.25 * (1.0 - 0.5f32.cos());
        [0, 4].into_iter().for_each(|end| assert_within(highest[end], lift, 0.05));
        assert!(highest[1..4].iter().all(|&height| height < 0.02 * lift), "{highest:?}");
        Ok(())
    })
}
