//! Air that pushes by size and shape, and liquids that are given for each body.

use std::f32::consts::PI;

use fourfold::prelude::*;
use fourfold::{Liquid, Result, Stepper};

use crate::support::*;

const AIR: f32 = 1.225;

#[test]
fn bodies_fall_at_the_terminal_speeds_of_their_shapes_and_drift_with_the_wind() -> Result<()> {
    let (mut world, wind) = (World::new(), Vec3::X * 0.01);
    world.spawn(Field::air(wind))?;
    let cases = [
        (Collider::sphere(0.5), 0.47 * PI * 0.25),
        (Collider::cuboid(2.0, 0.1, 3.0), 1.05 * 6.0),
        (Collider::cylinder(1.0, 0.2), 0.8 * PI),
    ];
    let place = |index: usize| Transform::at(0.0, 0.0, 10.0 * index as f32);
    let bodies: Vec<_> = cases
        .iter()
        .enumerate()
        .map(|(index, it)| world.spawn((place(index), Body::dynamic().mass(20.0), it.0.clone())))
        .collect();
    let mut stepper = Stepper::new(world);
    stepper.step(3000)?;
    for (body, (_, drag_area)) in bodies.into_iter().zip(cases) {
        let (found, terminal) = (stepper.world().body(body?)?.velocity, (2.0 * 20.0 * 9.81 / (AIR * drag_area)).sqrt());
        assert!(
            (found.y / -terminal - 1.0).abs() < 0.015 && (found.x - wind.x).abs() < 1e-4,
            "{found} is not {terminal} down"
        );
    }
    Ok(())
}

#[test]
fn a_gusting_breeze_lets_a_crate_sleep_and_a_gale_that_beats_its_friction_slides_it() -> Result<()> {
    let mut world = World::new();
    world.spawn((Transform::at(0.0, -0.5, 0.0), Collider::cuboid(900.0, 1.0, 900.0).friction(0.3)))?;
    let air = world.spawn(Field::air(Vec3::ZERO))?;
    let box_ = world.spawn((
        Transform::at(0.0, 0.5, 0.0),
        Body::dynamic().mass(100.0),
        Collider::cuboid(1.0, 1.0, 1.0).friction(0.3),
    ))?;
    let mut stepper = Stepper::new(world);
    // Its drag equals its friction at 21.4 m/s.
    for (speed, sleeps, slides) in [(5.0, true, false), (20.0, false, false), (24.0, false, true)] {
        for step in 0..240 {
            stepper.edit(|world| {
                world.modify(air, |it: &mut Field| *it = Field::air(Vec3::X * (speed + (step % 2) as f32 * 0.1)))
            })?;
            stepper.step(1)?;
        }
        assert_eq!(position(stepper.world(), box_).x > 0.1, slides, "at {speed}");
        assert!(!sleeps || stepper.world().body(box_)?.sleeping);
    }
    Ok(())
}

#[test]
fn air_carries_a_particle_as_it_does_a_ball_and_streams_a_flag() -> Result<()> {
    let mut world = World::new();
    world.spawn(Field::air(Vec3::Z * 10.0))?;
    let mut emitter =
        Emitter::new(0.0).speed(0.0..0.0).lifetime(99.0..99.0).size(0.2..0.2).mass(0.05).gravity_scale(0.0);
    emitter.burst = 1;
    let emitter = world.spawn(emitter)?;
    let flag = world
        .spawn(SoftBody::cloth(1.0, 0.6).mass(0.08).pin_along(Vec3::new(-0.5, -0.3, 0.0), Vec3::new(-0.5, 0.3, 0.0)))?;
    let mut stepper = Stepper::new(world);
    stepper.step(181)?;
    // The speed through the air is v / (1 + k v t).
    let rate = AIR * 0.47 * PI * 0.01 / (2.0 * 0.05);
    assert_near(
        stepper.world().particles(emitter)?[0].velocity,
        Vec3::Z * (10.0 - 10.0 / (1.0 + rate * 10.0 * 3.0)),
        0.02,
    );
    let farthest = stepper.world().soft_body_points(flag)?.into_iter().map(|point| point.z).fold(0.0, f32::max);
    assert!(farthest > 0.85, "{farthest}");
    Ok(())
}

#[test]
fn a_body_of_any_density_settles_at_its_draught_and_drifts_with_the_current() -> Result<()> {
    for (density, is_field) in [1.0, 20.0, 300.0, 900.0].into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let mut world = World::new();
        let raft = world.spawn((
            Transform::at(0.0, 1.0, 0.0),
            Body::dynamic(),
            Collider::cuboid(2.0, 0.4, 2.0).density(density),
        ))?;
        let mut water = Liquid::water(Vec3::ZERO, Vec3::Y);
        water.velocity = Vec3::X * f32::from(!is_field);
        match is_field {
            true => _ = world.spawn(Field::buoyancy(1000.0, 2.0))?,
            false => _ = world.add_system("float", Priority::FORCES, move |world| world.body_mut(raft)?.float(water)),
        }
        let mut stepper = Stepper::new(world);
        stepper.step(900)?;
        let (found, draught) = (0.2 - position(stepper.world(), raft).y, 0.4 * density / 1000.0);
        assert!((found - draught).abs() < 3e-3, "{found} is not {draught}, at {density} with a field: {is_field}");
        assert_near(stepper.world().body(raft)?.velocity, water.velocity, 0.02);
    }
    Ok(())
}

#[test]
fn a_turned_part_has_its_own_drag_and_many_colliders_have_the_same_after_a_restore() -> Result<()> {
    let (mut world, turn) = (World::new(), Quat::from_rotation_y(PI / 4.0));
    world.spawn(Field::air(turn * Vec3::X * 9.0))?;
    let (body, plate) = (Body::dynamic().mass(1.0).gravity_scale(0.0), fourfold::Shape::cuboid(1.0, 1.0, 0.01));
    let plain = world.spawn((Transform::IDENTITY.rotation(turn), body, Collider::new(plate.clone())))?;
    let compound = Collider::new(fourfold::Shape::compound([plate.at(Vec3::ZERO).rotation(turn)]));
    let turned = world.spawn((Transform::at(0.0, 9.0, 0.0), body, compound))?;
    let despawned: Vec<_> =
        (0..400).map(|index| world.spawn((Transform::at(index as f32, -50.0, 0.0), Collider::sphere(0.1)))).collect();
    let many = Parent(world.spawn((Transform::at(0.0, 20.0, 0.0), body))?);
    for index in (0..40).map(|index| index as f32) {
        world.spawn((
            many,
            Transform::at(4.0 * index, 0.0, 0.0),
            Collider::cuboid(0.13 + 0.071 * index, 0.37, 0.59),
        ))?;
    }
    let (mut first, mut second) = (Stepper::new(world), Stepper::new(World::new()));
    first.step(2)?;
    first.edit(|world| despawned.into_iter().try_for_each(|node| world.despawn(node?)))?;
    let bytes = first.world().snapshot()?.to_bytes()?;
    second.edit(|world| world.restore(&world.load_snapshot(&bytes)?))?;
    first.step(30).and(second.step(30))?;
    assert_eq!(first.world().state_hash(), second.world().state_hash());
    assert_near(first.world().body(turned)?.velocity, first.world().body(plain)?.velocity, 1e-4);
    Ok(())
}

#[test]
fn a_foam_raft_has_the_draught_of_its_load_and_a_light_ball_is_not_shot_out_of_the_water() -> Result<()> {
    let mut world = World::new();
    world.spawn(Field::buoyancy(1000.0, 2.0))?;
    let raft =
        world.spawn((Transform::at(0.0, 0.2, 0.0), Body::dynamic(), Collider::cuboid(3.0, 0.4, 3.0).density(20.0)))?;
    world.spawn((Transform::at(0.0, 0.5, 0.0), Body::dynamic().mass(900.0), Collider::cuboid(1.0, 0.2, 1.0)))?;
    let ball = |density: f32| {
        (Transform::at(9.0 + density, -3.0, 0.0), Body::dynamic(), Collider::sphere(0.5).density(density))
    };
    let balls = [1.0, 10.0, 30.0, 200.0].map(|density| world.spawn(ball(density)).unwrap());
    let mut stepper = Stepper::new(world);
    for _ in 0..900 {
        stepper.step(1)?;
        let heights = balls.map(|ball| position(stepper.world(), ball).y);
        assert!(heights.iter().all(|&height| height < 7.0), "{heights:?}");
    }
    let (found, draught) = (0.2 - position(stepper.world(), raft).y, (72.0 + 900.0) / 9000.0);
    assert!((found - draught).abs() < 3e-3, "{found} is not {draught}");
    Ok(())
}
