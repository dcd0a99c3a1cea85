//! The character controller.

use fourfold::Shape;

use super::*;
use crate::support::*;

cases! {
    a_character_climbs_low_steps_and_gentle_slopes_and_is_stopped_by_the_others: Characters Capsule,
    a_character_jumps_to_its_height_rides_a_platform_pushes_a_crate_and_sets_off_a_sensor: Characters Capsule,
    a_character_of_any_shape_climbs_stairs_at_any_speed_and_rate_and_keeps_to_them_going_down: Characters Capsule,
    seen_from_above_a_character_keeps_its_heading_and_its_speed_on_a_slope in Three: Characters Capsule,
    a_character_rides_a_dynamic_deck_and_a_conveyor_and_lands_where_it_jumped_from: Characters Conveyor Capsule,
    a_character_turns_with_a_turntable_of_any_kind_and_stays_on_its_spot in Three: Characters HingeJoint Capsule,
    a_character_jumps_up_through_a_one_way_platform_or_a_chain_and_lands_only_if_it_clears_it: Characters OneWay Capsule,
    a_character_of_any_shape_walks_up_a_long_hull_or_chain_unless_it_is_too_steep: Characters Capsule ConvexHull,
    a_character_that_jumps_on_a_moving_deck_lands_where_it_took_off: Characters Capsule,
    a_character_that_jumps_short_of_one_way_tiles_does_not_catch_on_their_seams: Characters OneWay Capsule,
    a_character_rides_a_deck_that_a_system_moves_before_or_after_it: Characters Capsule,
}

/// It is 1.8 high, and its feet are at `y`.
fn walker(world: &mut World, x: f32, y: f32, character: Character) -> Result<NodeId> {
    world.spawn((Transform::at(x, y + 0.92, 0.0), character, Collider::capsule(0.3, 1.2)))
}

fn a_character_climbs_low_steps_and_gentle_slopes_and_is_stopped_by_the_others(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        floor(&mut world)?;
        let mut cases = Vec::new();
        let ramp = |angle: f32| {
            (Vec3::new(2.0 + 5.0 * angle.cos(), 5.0 * angle.sin() - 0.05, 0.0), angle, Vec2::new(10.0, 0.1))
        };
        let step = |height: f32| (Vec3::new(7.0, height / 2.0, 0.0), 0.0, Vec2::new(10.0, height));
        for ((place, angle, size), passes) in
            [(step(0.25), true), (step(0.6), false), (ramp(0.5), true), (ramp(1.0), false)]
        {
            let x = cases.len() as f32 * 20.0 - 40.0;
            let place = Transform::from(place + Vec3::X * x).rotation(Quat::from_rotation_z(angle));
            world.spawn((place, Collider::cuboid(size.x, size.y, 4.0)))?;
            cases.push((walker(&mut world, x, 0.0, Character::new().walk(Vec3::X * 2.0).step_height(0.3))?, x, passes));
        }
        let mut rig = Rig::new(world);
        rig.steps(180);
        for (node, x, passes) in cases {
            let (reached, character) = (position(rig.world(), node) - Vec3::X * x, rig.world().get::<Character>(node)?);
            assert!(
                if passes { reached.x > 4.5 && reached.y > 1.1 } else { reached.x < 2.0 && reached.y < 1.1 },
                "{reached} from {x}"
            );
            assert!(character.is_grounded(), "{character:?}");
        }
        assert_eq!(rig.warnings(), []);
        Ok(())
    })
}

fn a_character_jumps_to_its_height_rides_a_platform_pushes_a_crate_and_sets_off_a_sensor(
    subject: Subject,
) -> Result<()> {
    subject.with_world(|mut world| {
        floor(&mut world)?;
        let jumper = walker(&mut world, 0.0, 0.0, Character::new())?;
        let platform = (Body::kinematic_velocity().velocity(Vec3::X * 0.5), Collider::cuboid(4.0, 0.2, 4.0));
        world.spawn((Transform::at(10.0, 2.9, 0.0), platform))?;
        let rider = walker(&mut world, 10.0, 3.0, Character::new())?;
        walker(&mut world, 20.0, 0.0, Character::new().walk(Vec3::X * 2.0).mass(80.0))?;
        let pushed = block(&mut world, 21.5, 0.5)?;
        let ceiling = world.spawn((Transform::at(0.0, 2.7, 0.0), Collider::cuboid(1.0, 0.2, 1.0).sensor()))?;
        world.on(ceiling, |world, event: &SensorEntered| log(world, event.other))?;
        let mut rig = Rig::new(world);
        rig.steps(30);
        let standing = position(rig.world(), jumper).y;
        rig.edit(|world| world.modify(jumper, |character: &mut Character| character.jump(5.0)));
        let heights = (0..90).map(|_| (rig.steps(1), position(rig.world(), jumper).y - standing).1);
        assert_within(heights.fold(0.0, f32::max), 25.0 / (2.0 * G), 0.01);
        assert!(
            rig.world().get::<Character>(jumper)?.is_grounded()
                && (position(rig.world(), jumper).y - standing).abs() < 0.01
        );
        assert_near(position(rig.world(), rider), Vec3::new(11.0, 3.92, 0.0), 0.06);
        assert!(position(rig.world(), pushed).x > 23.0, "{}", position(rig.world(), pushed));
        assert_eq!(logged(rig.world()), [jumper.to_string()]);
        Ok(())
    })
}

fn a_character_of_any_shape_climbs_stairs_at_any_speed_and_rate_and_keeps_to_them_going_down(
    subject: Subject,
) -> Result<()> {
    for (speed, rate) in [(1.4, 60.0), (0.8, 240.0), (0.3, 60.0), (0.1, 1200.0), (12.0, 20.0)] {
        for shape in [Collider::capsule(0.3, 1.2), Collider::capsule(0.1, 1.6), Collider::cuboid(0.6, 1.8, 0.6)] {
            subject.with_world(|mut world| {
                floor(&mut world)?;
                for stair in 0..5 {
                    let place = at(10.4 + 0.28 * stair as f32, 0.09 + 0.18 * stair as f32);
                    world.spawn((Transform::from(place), Collider::cuboid(20.0, 0.18, 4.0)))?;
                }
                let figure = world.spawn((Transform::from(at(0.0, 0.91)), Character::new(), shape.clone()))?;
                let (mut rig, steps) = (Rig::at_rate(world, rate), (2.4 / speed * rate).round() as usize);
                println!("{speed} m/s at {rate} Hz, {:?}", shape.shape);
                for (direction, end) in [(1.0, at(2.4, 1.81)), (-1.0, at(0.0, 0.91))] {
                    let walk = Vec3::X * direction * speed as f32;
                    rig.edit(|world| world.modify(figure, |character: &mut Character| character.walk = walk));
                    for _ in 0..steps {
                        rig.steps(1);
                        assert!(
                            rig.world().get::<Character>(figure)?.is_grounded(),
                            "{}",
                            position(rig.world(), figure)
                        );
                    }
                    assert_near(position(rig.world(), figure), end, 0.07);
                }
                Ok(())
            })?;
        }
    }
    Ok(())
}

fn seen_from_above_a_character_keeps_its_heading_and_its_speed_on_a_slope(subject: Subject) -> Result<()> {
    for (slope, heading) in
        [10f32, 30.0, 44.0].into_iter().flat_map(|slope| [0f32, 45.0, 90.0, 160.0].map(|it| (slope, it)))
    {
        for (speed, rate) in [(2.8, 60.0), (0.05, 240.0), (9.0, 30.0)] {
            let mut world = subject.world()?;
            let ramp = Transform::IDENTITY.rotation(Quat::from_rotation_z(slope.to_radians()));
            world.spawn((ramp, Collider::cuboid(60.0, 1.0, 60.0).offset(Vec3::Y * -0.5)))?;
            let figure = walker(&mut world, 0.0, 0.2, Character::new())?;
            let (mut rig, walk) =
                (Rig::at_rate(world, rate), Quat::from_rotation_y(heading.to_radians()) * Vec3::X * speed);
            rig.steps(rate as usize);
            rig.edit(|world| world.modify(figure, |character: &mut Character| character.walk = walk));
            let film = rig.trace(figure, 2 * rate as usize);
            println!("{slope} degrees, heading {heading}, {speed} m/s");
            assert_near(
                film[film.len() - 1] - film[0],
                walk.with_y(walk.x * slope.to_radians().tan()) * 2.0,
                0.002 + 0.002 * speed,
            );
        }
    }
    Ok(())
}

fn a_character_rides_a_dynamic_deck_and_a_conveyor_and_lands_where_it_jumped_from(subject: Subject) -> Result<()> {
    for is_belt in [false, true] {
        subject.with_world(|mut world| {
            let ice = fourfold::PhysicsMaterial::new(0.0, 0.0).friction_combine(fourfold::Combine::Minimum);
            world.spawn((Transform::from(at(0.0, -0.5)), Collider::cuboid(200.0, 1.0, 200.0).material(ice)))?;
            let body = if is_belt { Body::fixed() } else { Body::dynamic().mass(1000.0) };
            let deck = world.spawn((Transform::from(at(0.0, 0.1)), body, Collider::cuboid(20.0, 0.2, 10.0)))?;
            let figure = walker(&mut world, 0.0, 0.2, Character::new())?;
            let mut rig = Rig::new(world);
            rig.steps(180);
            assert!(is_belt || rig.world().body(deck)?.sleeping);
            rig.edit(|world| match is_belt {
                true => world.modify(deck, |belt: &mut Collider| belt.surface_velocity = Vec3::X),
                false => world.body_mut(deck)?.set_velocity(Vec3::X),
            });
            rig.steps(60);
            rig.edit(|world| world.modify(figure, |character: &mut Character| character.jump(4.0)));
            rig.steps(120);
            assert_near(position(rig.world(), figure), at(3.0, 1.109), 0.02);
            Ok(())
        })?;
    }
    Ok(())
}

fn a_character_turns_with_a_turntable_of_any_kind_and_stays_on_its_spot(subject: Subject) -> Result<()> {
    for body in [Body::kinematic_velocity(), Body::kinematic_position(), Body::dynamic().mass(500.0)] {
        let mut world = subject.world()?;
        let table = world.spawn((
            Transform::from(at(0.0, -0.1)),
            body.angular_velocity(Vec3::Y),
            Collider::cylinder(5.0, 0.2),
        ))?;
        // It stands against a rail that goes round with it.
        world.spawn((Parent(table), Transform::at(3.0, 0.6, -0.36), Collider::cuboid(1.0, 1.0, 0.1).density(1e-3)))?;
        match body.kind {
            fourfold::BodyKind::Dynamic => {
                _ = world.spawn(Joint::hinge(None, table, Vec3::ZERO, Vec3::Y).motor(1.0, 1e5))?
            }
            fourfold::BodyKind::KinematicPosition => world.insert(table, Motion::turning(Vec3::Y))?,
            _ => {}
        }
        let figure = walker(&mut world, 3.0, -0.011, Character::new())?;
        let mut rig = Rig::new(world);
        rig.steps(1200);
        let seen = rig.world().world_matrix(table)?.inverse() * rig.world().world_matrix(figure)?;
        assert_near(seen.translation.into(), at(3.0, 1.009), 0.01);
        assert_near(seen.x_axis.into(), Vec3::X, 0.01);
    }
    Ok(())
}

fn a_character_jumps_up_through_a_one_way_platform_or_a_chain_and_lands_only_if_it_clears_it(
    subject: Subject,
) -> Result<()> {
    let chain = Collider::new(Shape::chain(&[-2.0, -0.1, 2.0].map(|x| Vec2::new(x, 2.5))));
    let slab = Collider::cuboid(4.0, 0.2, 4.0).offset(at(0.0, 2.4)).one_way(Vec3::Y);
    for (speed, feet) in [(9.0, 2.5), (6.7, 0.0), (4.0, 0.0)] {
        subject.with_world(|world| {
            for platform in [&slab, &chain].into_iter().take(if is_flat(&world) { 2 } else { 1 }) {
                let mut scene = subject.world()?;
                scene.set_physics(world.physics())?;
                floor(&mut scene)?;
                scene.spawn(platform.clone())?;
                let figure = walker(&mut scene, 0.0, 0.0, Character::new())?;
                let mut rig = Rig::new(scene);
                rig.steps(20);
                rig.edit(|world| world.modify(figure, |character: &mut Character| character.jump(speed)));
                let film = rig.trace(figure, 180);
                assert_within(
                    film.iter().map(|place| place.y - film[0].y).fold(0.0, f32::max),
                    speed * speed / (2.0 * G),
                    0.01,
                );
                assert_near(film[180], at(0.0, feet + 0.909), 0.005);
            }
            Ok(())
        })?;
    }
    Ok(())
}

fn a_character_of_any_shape_walks_up_a_long_hull_or_chain_unless_it_is_too_steep(subject: Subject) -> Result<()> {
    for (degrees, is_chain) in [10.0f32, 30.0, 40.0, 50.0, 60.0].into_iter().flat_map(|it| [(it, false), (it, true)]) {
        for shape in [Collider::capsule(0.3, 1.0), Collider::cuboid(0.6, 1.6, 0.6)] {
            subject.with_world(|mut world| {
                let slope = degrees.to_radians().tan();
                let corners =
                    [Vec2::new(1.0, slope), Vec2::new(1.0, -slope), Vec2::new(-1.0, -slope)].map(|it| it * 40.0);
                world.spawn(Collider::new(match (is_flat(&world), is_chain) {
                    (true, true) => Shape::closed_chain(&corners),
                    (true, false) => Shape::convex_hull(corners.map(|it| it.extend(0.0))),
                    _ => Shape::convex_hull([-3.0, 3.0].into_iter().flat_map(|z| corners.map(|it| it.extend(z)))),
                }))?;
                let place = Transform::from(at(0.0, 0.82 + 0.3 * slope));
                let walker = world.spawn((place, Character::new().walk(Vec3::X * 3.0), shape.clone()))?;
                let film = Rig::new(world).trace(walker, 120);
                println!("{degrees} degrees, chain: {is_chain}, {:?}", shape.shape);
                assert!(film.iter().all(|place| place.y - place.x * slope > 0.79));
                assert!(
                    if degrees < 45.0 { (film[120].x - 6.0).abs() < 0.01 } else { film[120].x < 0.0 },
                    "{}",
                    film[120]
                );
                Ok(())
            })?;
        }
    }
    Ok(())
}

fn a_character_that_jumps_on_a_moving_deck_lands_where_it_took_off(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let (body, shape) = (Body::kinematic_velocity().velocity(Vec3::X * 2.0), Collider::cuboid(3.0, 0.2, 3.0));
        let deck = world.spawn((Transform::from(at(0.0, -0.1)), body, shape))?;
        let walker = world.spawn((Transform::from(at(0.0, 0.81)), Character::new(), Collider::capsule(0.3, 1.0)))?;
        let mut rig = Rig::new(world);
        rig.steps(30);
        let offset = |rig: &Rig| position(rig.world(), walker) - position(rig.world(), deck);
        let before = offset(&rig);
        for _ in 0..10 {
            rig.edit(|world| world.modify(walker, |walker: &mut Character| walker.jump(5.0)));
            rig.steps(90);
        }
        assert_near(offset(&rig), before, 1e-3);
        Ok(())
    })
}

fn a_character_that_jumps_short_of_one_way_tiles_does_not_catch_on_their_seams(subject: Subject) -> Result<()> {
    for (speed, start) in [6.7, 6.8, 6.9].into_iter().flat_map(|speed| [2.0, 2.3, 2.6].map(|start| (speed, start))) {
        subject.with_world(|mut world| {
            floor(&mut world)?;
            for index in 0..12 {
                world.spawn((
                    Transform::from(at(index as f32, 2.4)),
                    Collider::cuboid(1.0, 0.2, 4.0).one_way(Vec3::Y),
                ))?;
            }
            let figure = walker(&mut world, start, 0.0, Character::new().walk(Vec3::X * 3.0))?;
            let mut rig = Rig::new(world);
            rig.steps(20);
            rig.edit(|world| world.modify(figure, |figure: &mut Character| figure.jump(speed)));
            let film = rig.trace(figure, 120);
            assert_near(film[120] - film[0], Vec3::X * 6.0, 2e-3);
            Ok(())
        })?;
    }
    Ok(())
}

fn a_character_rides_a_deck_that_a_system_moves_before_or_after_it(subject: Subject) -> Result<()> {
    for priority in [Priority::UPDATE, Priority::KINEMATICS, Priority::FORCES] {
        for velocity in [at(1.0, 0.0), at(1.0, 1.0), at(1.0, -1.0)] {
            subject.with_world(|mut world| {
                let deck = world.spawn((Body::kinematic_position(), Collider::cuboid(8.0, 0.2, 8.0)))?;
                world.add_system("deck", priority, move |world| {
                    world.set_transform(
                        deck,
                        Transform::from(velocity * (world.time().elapsed() as f32 - 0.2).clamp(0.0, 2.0)),
                    )
                });
                let figure = walker(&mut world, 0.0, 0.1, Character::new())?;
                let mut rig = Rig::new(world);
                rig.steps(150);
                println!("{priority:?}, {velocity}");
                assert_near(position(rig.world(), figure) - velocity * 2.0, at(0.0, 1.009), 0.02);
                Ok(())
            })?;
        }
    }
    Ok(())
}
