//! Bodies on ground of several kinds: seams, edges, conveyors and one-way platforms.

use std::f32::consts::FRAC_PI_2;

use super::*;
use crate::support::*;

cases! {
    a_small_cube_that_slides_off_a_table_falls_freely,
    flush_tiles_are_crossed_as_one_slab_is_however_they_are_put_together: Compound Capsule,
    a_wheel_rolls_over_flush_tiles_without_a_hop in Three,
    a_lip_between_tiles_still_stops_a_box,
    a_fast_wheel_keeps_to_the_ground_and_keeps_its_speed: TriangleMesh,
    a_conveyor_brings_what_lies_on_it_to_its_speed_by_friction_and_wakes_it_when_it_starts: Conveyor DistanceJoint,
    a_body_passes_up_through_a_one_way_platform_and_lands_on_it_only_if_it_clears_it: OneWay SliderJoint,
    a_light_box_bears_one_that_is_ten_thousand_times_as_heavy,
    a_box_keeps_its_place_on_a_turntable in Three: HingeJoint,
    flush_one_way_tiles_are_crossed_as_one_platform_is: OneWay,
    a_small_box_slides_down_a_long_polygon_or_chain_as_friction_says in Two: ConvexHull,
}

fn a_small_cube_that_slides_off_a_table_falls_freely(subject: Subject) -> Result<()> {
    for size in [0.02, 0.005, 0.1] {
        subject.with_world(|mut world| {
            world.spawn((Transform::from(at(-2.5, -0.5) * size), Collider::cuboid(5.0 * size, size, 5.0 * size)))?;
            let body = Body::dynamic().velocity(Vec3::X * 4.67 * size.sqrt());
            let cube =
                world.spawn((Transform::from(at(-0.75, 0.5) * size), body, Collider::cuboid(size, size, size)))?;
            let mut rig = Rig::new(world);
            rig.steps(120);
            assert!(position(rig.world(), cube).y < -15.0, "{size} m: {}", position(rig.world(), cube));
            Ok(())
        })?;
    }
    Ok(())
}

fn flush_tiles_are_crossed_as_one_slab_is_however_they_are_put_together(subject: Subject) -> Result<()> {
    for (speed, form, rider) in
        [0.5, 5.0, 40.0].into_iter().flat_map(|speed| (0..9).map(move |case| (speed, case / 3, case % 3)))
    {
        subject.with_world(|mut world| {
            let (friction, places) = (if rider == 0 { 0.5 } else { 0.0 }, (0..90).map(|tile| at(tile as f32, -0.5)));
            let parent = world.spawn((form == 1).then_some(Body::kinematic_velocity()))?;
            if form == 2 {
                let parts = places.map(|place| Shape::cuboid(1.0, 1.0, 4.0).at(place));
                world.spawn(Collider::new(Shape::compound(parts)).friction(friction))?;
            } else {
                for place in places {
                    world.spawn((
                        Parent(parent),
                        Transform::from(place),
                        Collider::cuboid(1.0, 1.0, 4.0).friction(friction),
                    ))?;
                }
            }
            let lying = Collider::capsule(0.25, 0.5).rotation(Quat::from_rotation_z(FRAC_PI_2));
            let shape = [Collider::sphere(0.25), Collider::cuboid(0.5, 0.5, 0.5), lying][rider].clone();
            let body = world.spawn((Transform::from(at(0.2, 0.25)), Body::dynamic(), shape.friction(friction)))?;
            let mut rig = Rig::new(world);
            rig.steps(20);
            rig.edit(|world| world.body_mut(body)?.set_velocity(Vec3::X * speed));
            rig.edit(|world| world.body_mut(body)?.set_angular_velocity(Vec3::Z * speed * -8.0 * friction));
            let film = rig.trace(body, 120);
            println!("{speed} m/s, form {form}, rider {rider}");
            assert!(film.iter().all(|place| (place.y - 0.25).abs() < 2e-3), "{film:?}");
            assert_within(film[120].x - film[0].x, 2.0 * speed, 0.005);
            Ok(())
        })?;
    }
    Ok(())
}

fn a_wheel_rolls_over_flush_tiles_without_a_hop(subject: Subject) -> Result<()> {
    for (radius, speed) in [(0.25, 0.5), (0.25, 5.0), (0.25, 20.0), (0.02, 2.0), (1.0, 10.0)] {
        for (others, heading) in [(0, 0.0), (40, 0.0), (0, 0.02)] {
            let (mut world, tile) = (subject.world()?, 4.0 * radius);
            crowd(&mut world, others)?;
            for index in 0..(2.0 * speed / tile) as usize + 3 {
                world.spawn((
                    Transform::from(at(index as f32, -0.5) * tile),
                    Collider::cuboid(tile, tile, 4.0 * tile),
                ))?;
            }
            let turn = Quat::from_rotation_y(heading);
            let place = Transform::from(at(0.0, radius)).rotation(turn * Quat::from_rotation_x(FRAC_PI_2));
            let body =
                Body::dynamic().velocity(turn * Vec3::X * speed).angular_velocity(turn * Vec3::NEG_Z * speed / radius);
            let wheel = world.spawn((place, body, Collider::cylinder(radius, radius)))?;
            let film = Rig::new(world).trace(wheel, 120);
            let hop = film.iter().map(|place| (place.y - radius).abs()).fold(0.0, f32::max);
            assert!(hop < 1e-3, "{hop} m at {speed} m/s, radius {radius}, among {others}, heading {heading}");
            assert_within(film[120].distance(film[0]), 2.0 * speed, 0.005);
        }
    }
    Ok(())
}

fn a_lip_between_tiles_still_stops_a_box(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        for (x, top) in [(0.0, 0.0), (2.0, 0.02)] {
            world.spawn((Transform::from(at(x, top - 0.5)), Collider::cuboid(2.0, 1.0, 4.0).friction(0.0)))?;
        }
        let sled =
            (Transform::from(at(0.0, 0.1)), Body::dynamic().velocity(Vec3::X * 0.5), Collider::cuboid(1.0, 0.2, 1.0));
        let sled = world.spawn((sled.0, sled.1, sled.2.friction(0.0)))?;
        let mut rig = Rig::new(world);
        rig.steps(120);
        assert!(position(rig.world(), sled).x < 0.505, "{}", position(rig.world(), sled));
        Ok(())
    })
}

fn a_fast_wheel_keeps_to_the_ground_and_keeps_its_speed(subject: Subject) -> Result<()> {
    let grid = Mesh::height_field(Vec2::splat(200.0), 21, &[0.0; 21 * 21])?;
    let on_slab = [2.0, 10.0, 30.0, 80.0].map(|speed| (speed, false, 3.0));
    // Across the mesh's edges, and astride one.
    let on_mesh = [(10.0, 0.05), (30.0, 3.0), (30.0, 0.05), (60.0, -7.3)].map(|(speed, z)| (speed, true, z));
    for (speed, is_meshed, z) in on_slab.into_iter().chain(on_mesh) {
        subject.with_world(|mut world| {
            if is_meshed && !is_flat(&world) {
                world.spawn(Collider::triangle_mesh(&grid))?;
            } else {
                floor(&mut world)?;
            }
            let tyre = Collider::cylinder(0.3, 0.2).rotation(Quat::from_rotation_x(FRAC_PI_2));
            let tyre = if is_flat(&world) { Collider::circle(0.3) } else { tyre };
            let body = Body::dynamic().mass(10.0).velocity(Vec3::X * speed).angular_velocity(Vec3::Z * -speed / 0.3);
            let wheel = world.spawn((Transform::at(-90.0, 0.3, z), body, tyre))?;
            let film = Rig::new(world).trace(wheel, 120);
            let hop = film.iter().map(|place| (place.y - 0.3).abs()).fold(0.0, f32::max);
            assert!(hop < 2e-3, "at {speed} m/s it strays by {hop} m");
            assert_within(film[120].x - film[0].x, 2.0 * speed, 0.005);
            Ok(())
        })?;
    }
    Ok(())
}

fn a_conveyor_brings_what_lies_on_it_to_its_speed_by_friction_and_wakes_it_when_it_starts(
    subject: Subject,
) -> Result<()> {
    for (is_jointed, belt_first) in [(false, false), (false, true), (true, false), (true, true)] {
        subject.with_world(|mut world| {
            let early = belt_first.then(|| floor(&mut world)).transpose()?;
            let load = block(&mut world, 0.0, 0.5)?;
            let belt = early.map_or_else(|| floor(&mut world), Ok)?;
            if is_jointed {
                let other = block(&mut world, 1.5, 0.5)?;
                world.spawn(Joint::distance(load, other, at(0.0, 0.5), at(1.5, 0.5)))?;
            }
            let mut rig = Rig::new(world);
            rig.steps(180);
            assert!(rig.world().body(load)?.sleeping);
            for speed in [2.0, 0.002] {
                let before = rig.world().body(load)?.velocity.x;
                rig.edit(|world| world.modify(belt, |belt: &mut Collider| belt.surface_velocity = Vec3::X * speed));
                rig.steps(12);
                assert_within((rig.world().body(load)?.velocity.x - before).abs(), 0.5 * G * 0.2, 0.02);
                rig.steps(60);
                let film = rig.trace(load, 300);
                assert_within(film[300].x - film[0].x, 5.0 * speed, 0.01);
            }
            Ok(())
        })?;
    }
    Ok(())
}

fn a_body_passes_up_through_a_one_way_platform_and_lands_on_it_only_if_it_clears_it(subject: Subject) -> Result<()> {
    for (speed, rest) in [(9.0, 2.85), (6.7, 0.25), (20.0, 2.85)] {
        for is_jointed in [false, true] {
            subject.with_world(|mut world| {
                floor(&mut world)?;
                world.spawn((Transform::from(at(0.0, 2.5)), Collider::cuboid(4.0, 0.2, 4.0).one_way(Vec3::Y)))?;
                let body = Body::dynamic().velocity(Vec3::Y * speed);
                let body = world.spawn((Transform::from(at(0.0, 0.25)), body, Collider::cuboid(0.5, 0.5, 0.5)))?;
                if is_jointed {
                    world.spawn(Joint::slider(None, body, Vec3::ZERO, Vec3::Y))?;
                }
                let film = Rig::new(world).trace(body, 360);
                assert_within(
                    film.iter().map(|place| place.y - 0.25).fold(0.0, f32::max),
                    speed * speed / (2.0 * G),
                    0.01,
                );
                assert!((film[360].y - rest).abs() < 0.005, "at {speed} m/s it ends at {}", film[360]);
                Ok(())
            })?;
        }
    }
    Ok(())
}

fn a_light_box_bears_one_that_is_ten_thousand_times_as_heavy(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        floor(&mut world)?;
        block(&mut world, 0.0, 0.5)?;
        let heavy =
            world.spawn((Transform::from(at(0.1, 1.6)), Body::dynamic().mass(1e4), Collider::cuboid(1.0, 1.0, 1.0)))?;
        let mut rig = Rig::new(world);
        rig.steps(240);
        assert_near(position(rig.world(), heavy), at(0.1, 1.5), subject.bound(2e-3, 0.03));
        assert!(rig.world().body(heavy)?.sleeping || !subject.has(PhysicsFeature::Convergence));
        assert_eq!(rig.warnings().len(), subject.bound(0, 1));
        Ok(())
    })
}

fn a_box_keeps_its_place_on_a_turntable(subject: Subject) -> Result<()> {
    for (speed, radius) in [(3.0, 0.3), (1.0, 3.0), (0.02, 3.0)] {
        for (is_hinged, others) in [(false, 0), (false, 40), (true, 0)] {
            let (mut world, spin) = (subject.world()?, Vec3::Y * speed);
            crowd(&mut world, others)?;
            let body =
                if is_hinged { Body::dynamic().mass(100.0) } else { Body::kinematic_velocity() }.angular_velocity(spin);
            let table = world.spawn((Transform::from(at(0.0, -0.1)), body, Collider::cylinder(4.0, 0.2)))?;
            world.spawn(is_hinged.then(|| Joint::hinge(None, table, Vec3::ZERO, Vec3::Y).motor(speed, 1e5)))?;
            let (place, shape) = (at(radius, 0.025), Collider::cuboid(0.1, 0.05, 0.1));
            let body = Body::dynamic().mass(1.0).velocity(spin.cross(place)).angular_velocity(spin);
            let part = world.spawn((Transform::from(place), body, shape))?;
            let mut rig = Rig::new(world);
            println!("{speed} rad/s, hinged: {is_hinged}, among {others}");
            rig.steps(1800);
            let turn = rig.world().transform(table)?.rotation;
            assert_near(turn.inverse() * position(rig.world(), part), place, 1e-3);
        }
    }
    Ok(())
}

fn flush_one_way_tiles_are_crossed_as_one_platform_is(subject: Subject) -> Result<()> {
    for (others, shape) in [0, 40]
        .into_iter()
        .flat_map(|others| [Collider::cuboid(0.5, 0.5, 0.5), Collider::sphere(0.25)].map(|shape| (others, shape)))
    {
        subject.with_world(|mut world| {
            crowd(&mut world, others)?;
            for index in 0..22 {
                let tile = Collider::cuboid(1.0, 0.2, 4.0).friction(0.0);
                world.spawn((
                    Transform::from(at(index as f32, -0.1)),
                    if index % 5 == 4 { tile } else { tile.one_way(Vec3::Y) },
                ))?;
            }
            let body = Body::dynamic().velocity(Vec3::X * 5.0);
            let rider = world.spawn((Transform::from(at(0.0, 0.25)), body, shape.clone().friction(0.0)))?;
            let film = Rig::new(world).trace(rider, 240);
            assert!(film.iter().all(|place| (place.y - 0.25).abs() < 1e-3), "{film:?}");
            assert_within(film[240].x, 20.0, 0.001);
            Ok(())
        })?;
    }
    Ok(())
}

fn a_small_box_slides_down_a_long_polygon_or_chain_as_friction_says(subject: Subject) -> Result<()> {
    let (slope, turn) = (Vec2::from_angle(0.5), Quat::from_rotation_z(0.5));
    let corners = [slope * 100.0, Vec2::new(slope.x, -slope.y) * 100.0, slope * -100.0];
    for ground in [Shape::closed_chain(&corners), Shape::convex_hull(corners.map(|it| it.extend(0.0)))] {
        let mut world = subject.world()?;

        world.spawn(Collider::new(ground).friction(0.3))?;
        let place = Transform::from(turn * at(0.0, 0.05)).rotation(turn);
        let part = world.spawn((place, Body::dynamic(), Collider::rectangle(0.2, 0.1).friction(0.3)))?;
        let film = Rig::new(world).trace(part, 180);
        let hop = film.iter().map(|&place| ((turn.inverse() * place).y - 0.05).abs()).fold(0.0, f32::max);
        assert!(hop < 1e-4, "{hop}");
        assert_within(film[180].distance(film[0]), G * (slope.y - 0.3 * slope.x) * 4.5, 0.002);
    }
    Ok(())
}
