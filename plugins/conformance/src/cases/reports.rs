//! Situations that people have reported against other engines. Each test names its report.

use std::f32::consts::{FRAC_PI_2, TAU};

use fourfold::JointCommand;
use fourfold::glam::Mat3;

use super::*;
use crate::support::*;

cases! {
    a_stack_of_cylinders_stands_still_and_sleeps in Three,
    a_long_thin_rod_topples_and_lies_on_the_floor in Three: Capsule,
    boxes_that_may_not_sleep_do_not_creep_in_ten_minutes_even_on_a_slope,
    a_box_that_slides_in_any_direction_goes_straight_and_as_far_and_does_not_turn in Three,
    a_robot_that_flails_in_space_does_not_move_its_centre_of_mass_or_gain_angular_momentum in Three: HingeJoint,
    an_elastic_box_that_lands_flat_on_a_smaller_one_rises_straight_to_its_height: Convergence,
    spin_and_friction_take_nothing_from_the_height_of_an_elastic_ball: Convergence,
    bodies_that_are_spawned_inside_each_other_come_apart_and_do_not_fly,
    a_limb_that_is_struck_hard_at_30_steps_a_second_stays_joined_and_within_its_limits: HingeJoint,
    two_wheels_that_are_coupled_by_rods_and_driven_fast_turn_as_one: HingeJoint,
    a_crate_and_a_character_keep_their_places_on_a_platform_that_goes_to_and_fro_and_up_and_down: Characters Capsule,
    a_character_between_two_steep_slopes_stands_and_can_walk_along_them in Three: Characters Capsule,
    a_character_that_walks_into_a_wide_corner_or_a_steep_bank_stands_still in Three: Characters Capsule,
    a_ball_rolls_down_a_long_slope_at_five_sevenths_of_the_rate_at_which_it_would_slide,
    a_gyroscope_precesses_at_its_torque_over_its_angular_momentum in Three,
}

fn rotation(rig: &Rig, node: NodeId) -> Quat {
    rig.world().transform(node).unwrap().rotation
}

/// godotengine/godot 52542.
fn a_stack_of_cylinders_stands_still_and_sleeps(subject: Subject) -> Result<()> {
    for (radius, height) in [(0.5, 1.0), (0.033, 0.12), (0.012, 0.003)] {
        let mut world = subject.world()?;
        floor(&mut world)?;
        let place =
            |level: usize| Vec3::new(40.0 + 0.1 * radius * (level % 2) as f32, height * (level as f32 + 0.5), 0.0);
        let can =
            |level| world.spawn((Transform::from(place(level)), Body::dynamic(), Collider::cylinder(radius, height)));
        let cans = (0..5).map(can).collect::<Result<Vec<_>>>()?;
        let mut rig = Rig::new(world);
        rig.steps(300);
        assert_near(position(rig.world(), cans[4]), place(4), 0.02 * height.max(radius));
        assert!(rig.world().body(cans[4])?.sleeping, "{radius} m");
    }
    Ok(())
}

/// jrouwe/JoltPhysics 1651.
fn a_long_thin_rod_topples_and_lies_on_the_floor(subject: Subject) -> Result<()> {
    for shape in [Collider::cylinder(0.01, 2.0), Collider::capsule(0.01, 1.98), Collider::cuboid(0.02, 2.0, 0.02)] {
        let mut world = subject.world()?;
        floor(&mut world)?;
        let leaning = Transform::from(at(0.0, 1.0)).rotation(Quat::from_rotation_z(0.1) * Quat::from_rotation_y(0.3));
        let rod = world.spawn((leaning, Body::dynamic(), shape))?;
        let mut rig = Rig::new(world);
        let film = rig.trace(rod, 240);
        assert!(film.iter().all(|place| place.y > 0.005 && place.length() < 2.5), "{film:?}");
        assert!(film[150..].iter().all(|place| place.y < 0.016), "{:?}", &film[150..]);
    }
    Ok(())
}

/// bulletphysics/bullet3 3049, and pmndrs/cannon-es 177.
fn boxes_that_may_not_sleep_do_not_creep_in_ten_minutes_even_on_a_slope(subject: Subject) -> Result<()> {
    for (count, slope) in [(3, 0.0), (1, 0.4)] {
        subject.with_world(|mut world| {
            world.set_physics(world.physics().sleep(None).gravity(Quat::from_rotation_z(slope) * Vec3::NEG_Y * G))?;
            floor(&mut world)?;
            let top = (0..count).map(|level| block(&mut world, 0.0, 0.5 + level as f32).unwrap()).last().unwrap();
            let mut rig = Rig::new(world);
            rig.steps(120);
            let film = rig.trace(top, 36_000);
            assert_near(film[36_000], film[0], 1e-3);
            Ok(())
        })?;
    }
    Ok(())
}

/// dimforge/rapier 137, and jrouwe/JoltPhysics 983.
fn a_box_that_slides_in_any_direction_goes_straight_and_as_far_and_does_not_turn(subject: Subject) -> Result<()> {
    for heading in [0.0, 0.2, 0.785, 2.0] {
        let (mut world, direction) = (subject.world()?, Quat::from_rotation_y(heading) * Vec3::X);
        floor(&mut world)?;
        let body = Body::dynamic().velocity(direction * 5.0);
        let sled = world.spawn((Transform::from(at(0.0, 0.1)), body, Collider::cuboid(1.0, 0.2, 1.0)))?;
        let mut rig = Rig::new(world);
        rig.steps(120);
        assert_near(position(rig.world(), sled), direction * 25.0 / G + Vec3::Y * 0.1, 0.015);
        assert!(rotation(&rig, sled).angle_between(Quat::IDENTITY) < 0.02, "{}", rotation(&rig, sled));
    }
    Ok(())
}

/// bulletphysics/bullet3 4405.
fn a_robot_that_flails_in_space_does_not_move_its_centre_of_mass_or_gain_angular_momentum(
    subject: Subject,
) -> Result<()> {
    let (mut world, mut links, mut joints) = (subject.world()?, Vec::new(), Vec::new());
    world.set_gravity(Vec3::ZERO)?;
    for (index, axis) in [Vec3::X, Vec3::Z, Vec3::Y, Vec3::Z, Vec3::X].into_iter().enumerate() {
        let (x, shape) = (index as f32 * 0.5, Collider::cuboid(0.5, 0.1, 0.2).mask(Layers::NONE));
        let link = world.spawn((Transform::from(at(x, 0.0)), Body::dynamic().mass(2.0), shape))?;
        if let Some(&base) = links.last() {
            joints.push(world.spawn(Joint::hinge(base, link, at(x - 0.25, 0.0), axis))?);
        }
        links.push(link);
    }
    let mut rig = Rig::new(world);
    for step in 0..1800 {
        for (index, &joint) in joints.iter().enumerate() {
            let angle = 1.5 * (step as f32 * DT * (2.0 + index as f32)).sin();
            rig.edit(|world| world.insert(joint, JointCommand::position(angle, 20.0).max_effort(100.0)));
        }
        rig.steps(1);
    }
    let bodies = links.iter().map(|&link| (rig.world().body(link).unwrap(), rotation(&rig, link)));
    let (middle, momentum) = bodies.fold((Vec3::ZERO, Vec3::ZERO), |(middle, momentum), (body, turn)| {
        let own = turn * (body.inertia * (turn.inverse() * body.angular_velocity));
        (middle + body.center_of_mass / 5.0, momentum + own + body.center_of_mass.cross(body.velocity) * body.mass)
    });
    assert_near(middle, at(1.0, 0.0), 1e-4);
    assert_near(momentum, Vec3::ZERO, 1e-3);
    Ok(())
}

/// erincatto/box3d 83, and liabru/matter-js 330.
fn an_elastic_box_that_lands_flat_on_a_smaller_one_rises_straight_to_its_height(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        world.spawn((Transform::from(at(0.0, -0.5)), Collider::cuboid(0.75, 1.0, 0.75)))?;
        let falling = world.spawn((
            Transform::from(at(0.0, 2.5)),
            Body::dynamic(),
            Collider::cuboid(1.0, 1.0, 1.0).restitution(1.0),
        ))?;
        let film = Rig::new(world).trace(falling, 240);
        assert_within(film[180..].iter().map(|place| place.y).fold(0.0, f32::max), 2.5, 0.005);
        assert!(film.iter().all(|place| place.with_y(0.0).length() < 0.005), "{}", film[240]);
        Ok(())
    })
}

/// avianphysics/avian 200.
fn spin_and_friction_take_nothing_from_the_height_of_an_elastic_ball(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        floor(&mut world)?;
        let body = Body::dynamic().velocity(Vec3::X).angular_velocity(Vec3::Z * 30.0);
        let ball = world.spawn((Transform::from(at(0.0, 1.1)), body, Collider::sphere(0.1).restitution(1.0)))?;
        let film = Rig::new(world).trace(ball, 900);
        assert_within(film[800..].iter().map(|place| place.y).fold(0.0, f32::max), 1.1, 0.005);
        Ok(())
    })
}

/// avianphysics/avian 202.
fn bodies_that_are_spawned_inside_each_other_come_apart_and_do_not_fly(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        world.set_gravity(Vec3::ZERO)?;
        let blocks = [block(&mut world, 0.0, 0.0)?, block(&mut world, 0.2, 0.1)?];
        let mut rig = Rig::new(world);
        rig.steps(300);
        let gap = position(rig.world(), blocks[0]).distance(position(rig.world(), blocks[1]));
        assert!((0.98..subject.bound(1.5, 2.0)).contains(&gap), "{gap}");
        Ok(())
    })
}

/// NVIDIAGameWorks/PhysX 366.
fn a_limb_that_is_struck_hard_at_30_steps_a_second_stays_joined_and_within_its_limits(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let (mut base, mut joints) = (world.spawn((Body::dynamic().mass(30.0), Collider::sphere(0.15)))?, Vec::new());
        let trunk = base;
        for (x, mass) in [(0.2, 3.0), (0.5, 1.5), (0.8, 0.4)] {
            let limb = world.spawn((
                Transform::from(at(x + 0.15, 0.0)),
                Body::dynamic().mass(mass),
                Collider::cuboid(0.28, 0.08, 0.08),
            ))?;
            joints.push(world.spawn(
                Joint::hinge(std::mem::replace(&mut base, limb), limb, at(x, 0.0), Vec3::Z).limits(-0.6, 0.6),
            )?);
        }
        world.body_mut(base)?.apply_impulse(Vec3::Y * 40.0)?;
        let mut rig = Rig::at_rate(world, 30.0);
        for _ in 0..60 {
            rig.steps(1);
            joints.iter().for_each(|&joint| assert!(rig.world().joint(joint).unwrap().position.abs() < 0.605));
            assert!(position(rig.world(), base).distance(position(rig.world(), trunk)) < 0.9501);
        }
        Ok(())
    })
}

/// google-deepmind/mujoco 172. As on a locomotive, a second rod a quarter of a turn ahead takes the first through its dead
/// points.
fn two_wheels_that_are_coupled_by_rods_and_driven_fast_turn_as_one(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let part = |place: Vec3| (Transform::from(place), Body::dynamic().mass(1.0).inertia(Mat3::IDENTITY * 0.01));
        let [driver, follower] = [Vec3::ZERO, Vec3::X].map(|place| world.spawn(part(place)).unwrap());
        let drive = world.spawn(Joint::hinge(None, driver, Vec3::ZERO, Vec3::Z).motor(30.0, 500.0))?;
        let axle = world.spawn(Joint::hinge(None, follower, Vec3::X, Vec3::Z))?;
        for pin in [at(0.0, 0.2), at(0.2, 0.0)] {
            let rod = world.spawn(part(pin + Vec3::X * 0.5))?;
            world.spawn(Joint::hinge(driver, rod, pin, Vec3::Z))?;
            world.spawn(Joint::hinge(rod, follower, pin + Vec3::X, Vec3::Z))?;
        }
        let mut rig = Rig::new(world);
        for _ in 0..300 {
            rig.steps(1);
            let lag = rig.world().joint(drive)?.position - rig.world().joint(axle)?.position;
            assert!(lag.abs() < 1e-3, "{lag}");
        }
        assert!(rig.world().joint(drive)?.position > 23.0 * TAU);
        Ok(())
    })
}

/// godotengine/godot 36483, and erincatto/box2d 117.
fn a_crate_and_a_character_keep_their_places_on_a_platform_that_goes_to_and_fro_and_up_and_down(
    subject: Subject,
) -> Result<()> {
    subject.with_world(|mut world| {
        let platform =
            world.spawn((Body::kinematic_position(), Collider::cuboid(6.0, 0.2, 6.0).offset(Vec3::Y * -0.1)))?;
        let riders = [
            block(&mut world, -1.0, 0.5)?,
            world.spawn((Transform::from(at(1.0, 0.909)), Character::new(), Collider::capsule(0.3, 1.2)))?,
        ];
        let places = riders.map(|rider| position(&world, rider));
        let mut rig = Rig::new(world);
        rig.steps(120);
        for step in 1..=600 {
            let place = at(0.2, 1.0) * (1.0 - (2.0 * step as f32 * DT).cos());
            rig.edit(|world| world.set_transform(platform, place.into()));
            rig.steps(1);
            riders.iter().zip(places).for_each(|(&rider, start)| {
                assert_near(position(rig.world(), rider), start + place, subject.bound(0.002, 0.005))
            });
        }
        Ok(())
    })
}

/// jrouwe/JoltPhysics 1887.
fn a_character_between_two_steep_slopes_stands_and_can_walk_along_them(subject: Subject) -> Result<()> {
    let mut world = subject.world()?;
    for side in [-1.0, 1.0] {
        let slope = Transform::IDENTITY.rotation(Quat::from_rotation_z(side * 1.1));
        world.spawn((slope, Collider::cuboid(20.0, 1.0, 40.0).offset(Vec3::Y * -0.5)))?;
    }
    let figure = world.spawn((Transform::from(at(0.4, 3.0)), Character::new(), Collider::capsule(0.3, 1.2)))?;
    let mut rig = Rig::new(world);
    rig.steps(120);
    assert!(rig.world().get::<Character>(figure)?.is_grounded());
    rig.edit(|world| world.modify(figure, |character: &mut Character| character.walk = Vec3::Z * 2.0));
    rig.steps(120);
    assert_near(position(rig.world(), figure), Vec3::new(0.0, 0.6 + 0.309 / 1.1f32.cos(), 4.0), 0.02);
    Ok(())
}

/// nicholas-maltbie/OpenKCC 42, and jrouwe/JoltPhysics 696.
fn a_character_that_walks_into_a_wide_corner_or_a_steep_bank_stands_still(subject: Subject) -> Result<()> {
    let corner = [-0.4, 0.3].map(Quat::from_rotation_y).to_vec();
    for walls in [corner, vec![Quat::from_rotation_z(1.0 - FRAC_PI_2)]] {
        let mut world = subject.world()?;
        floor(&mut world)?;
        for turn in walls {
            world.spawn((
                Transform::from(at(2.0, 0.0)).rotation(turn),
                Collider::cuboid(1.0, 20.0, 20.0).offset(Vec3::X * 0.5),
            ))?;
        }
        let character = Character::new().walk(Vec3::X * 3.0);
        let figure = world.spawn((Transform::at(0.0, 0.91, 0.3), character, Collider::capsule(0.3, 1.2)))?;
        let film = Rig::new(world).trace(figure, 300);
        film[200..].iter().for_each(|&place| assert_near(place, film[200].with_y(0.909), 1e-3));
    }
    Ok(())
}

/// gazebosim/gz-physics 7.
fn a_ball_rolls_down_a_long_slope_at_five_sevenths_of_the_rate_at_which_it_would_slide(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        world.set_gravity(Quat::from_rotation_z(0.5) * Vec3::NEG_Y * G)?;
        floor(&mut world)?;
        let ball = world.spawn((Transform::from(at(-90.0, 0.1)), Body::dynamic(), Collider::sphere(0.1)))?;
        let share = if is_flat(&world) { 2.0 / 3.0 } else { 5.0 / 7.0 };
        let film = Rig::new(world).trace(ball, 600);
        assert_within(film[600].x + 90.0, share * G * 0.5f32.sin() * 50.0, 0.003);
        assert!(film.iter().all(|place| (place.y - 0.1).abs() < 2e-3));
        Ok(())
    })
}

/// godotengine/godot 80703.
fn a_gyroscope_precesses_at_its_torque_over_its_angular_momentum(subject: Subject) -> Result<()> {
    let (mut world, spin) = (subject.world()?, 300.0);
    let rate = G * 0.1 / (0.005 * spin);
    let body = Body::dynamic().mass(1.0).velocity(Vec3::NEG_Z * rate * 0.1).angular_velocity(at(spin, rate));
    let disc = Collider::cylinder(0.1, 0.02).rotation(Quat::from_rotation_z(FRAC_PI_2));
    let wheel = world.spawn((Transform::from(at(0.1, 0.0)), body, disc))?;
    world.spawn(Joint::ball(None, wheel, Vec3::ZERO))?;
    let film = Rig::new(world).trace(wheel, 600);
    assert_near(film[600], Quat::from_rotation_y(rate * 10.0) * at(0.1, 0.0), 0.0065);
    Ok(())
}
