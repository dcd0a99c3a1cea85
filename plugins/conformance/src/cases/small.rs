//! Parts of a few centimetres.

use std::f32::consts::TAU;

use fourfold::glam::Mat3;
use fourfold::{JointCommand, Random, Shape};

use super::*;
use crate::support::*;

cases! {
    a_cube_rests_on_another_at_any_twist in Three: Compound,
    two_small_pads_carry_a_rod_that_is_longer_than_they_are in Three: GearJoint SliderJoint,
    a_ball_rests_on_a_small_box_or_hull in Three,
    a_thin_part_that_is_dropped_on_a_mesh_or_a_height_field_stays_above_it in Three: TriangleMesh,
    a_dynamic_mesh_has_its_mass_and_rests_on_each_kind_of_ground: TriangleMesh,
    a_prism_of_many_sides_comes_to_rest_on_its_end_on_a_floor_or_on_another in Three: ConvexHull,
    fifty_parts_that_are_dropped_into_a_tote_on_a_lift_stay_in_it in Three: SliderJoint,
    a_coin_that_topples_across_an_inner_edge_of_a_mesh_stays_above_it in Three: TriangleMesh,
    a_coin_that_tumbles_down_a_trough_of_triangles_stays_in_it in Three: TriangleMesh,
}

fn cube_as_hull(size: f32) -> Collider {
    let corner =
        |index: u32| (Vec3::new((index & 1) as f32, (index >> 1 & 1) as f32, (index >> 2) as f32) - 0.5) * size;
    Collider::new(Shape::convex_hull((0..8).map(corner)))
}

fn a_cube_rests_on_another_at_any_twist(subject: Subject) -> Result<()> {
    for (size, twist) in
        [0.005, 0.01, 0.02, 0.1].into_iter().flat_map(|size| [0.001, 0.1, 0.785].map(|twist| (size, twist)))
    {
        let compound = Shape::compound([Shape::cuboid(size, size, size).at(Vec3::ZERO)]);
        for shape in [Collider::cuboid(size, size, size), cube_as_hull(size), Collider::new(compound)] {
            let mut world = subject.world()?;
            floor(&mut world)?;
            world.spawn((Transform::from(at(0.0, 0.5 * size)), Body::dynamic(), shape.clone()))?;
            let place = Transform::from(at(0.0, 1.5 * size)).rotation(Quat::from_rotation_y(twist));
            let top = world.spawn((place, Body::dynamic(), shape))?;
            let mut rig = Rig::new(world);
            println!("{size} m, {twist} rad");
            rig.trace(top, 90).into_iter().for_each(|found| assert_near(found, place.position, 2e-5));
            assert!(rig.world().body(top)?.sleeping);
        }
    }
    Ok(())
}

fn two_small_pads_carry_a_rod_that_is_longer_than_they_are(subject: Subject) -> Result<()> {
    for (diameter, length, density) in
        [(0.02, 0.03, 1200.0), (0.03, 0.06, 7800.0), (0.04, 0.05, 7800.0), (0.006, 0.08, 2700.0)]
    {
        let mut world = subject.world()?;
        floor(&mut world)?;
        let shape = Collider::cylinder(diameter / 2.0, length).density(density);
        let rod = world.spawn((Transform::from(at(0.0, length / 2.0)), Body::dynamic(), shape))?;
        let (body, way) = (Body::dynamic().mass(1.0).inertia(Mat3::IDENTITY * 0.01), Vec3::new(0.48, 0.6, 0.64));
        let hand = world.spawn((Transform::from(at(0.0, 0.2)), body))?;
        let arm = world.spawn((Joint::slider(None, hand, at(0.0, 0.2), way), JointCommand::position(0.0, 1.0)))?;
        let fingers = [1.0, -1.0].map(|side| {
            let (place, shape) =
                (at(side * 0.0475, length - 0.015), Collider::cuboid(0.015, 0.0185, 0.0175).friction(0.8));
            let pad = world.spawn((Transform::from(place), Body::dynamic().mass(0.015), shape)).unwrap();
            world.spawn(Joint::slider(hand, pad, place, Vec3::X * side).initial_position(0.04)).unwrap()
        });
        world.spawn(Joint::gear(fingers[0], fingers[1], 1.0))?;
        world.insert(fingers[0], JointCommand::position(0.0, 0.12).max_effort(80.0))?;
        let mut rig = Rig::new(world);
        rig.steps(30);
        rig.edit(|world| world.insert(arm, JointCommand::position(0.5, 0.8).max_acceleration(3.0)));
        println!("{diameter} by {length} m");
        for _ in 0..150 {
            rig.steps(1);
            let opening = 2.0 * rig.world().joint(fingers[0])?.position;
            assert!((opening - diameter).abs() < 5e-5, "{opening}");
        }
        assert_near(position(rig.world(), rod), at(0.0, length / 2.0) + way * 0.5, 1e-4);
    }
    Ok(())
}

fn a_ball_rests_on_a_small_box_or_hull(subject: Subject) -> Result<()> {
    for size in [0.012, 0.03] {
        for shape in [Collider::cuboid(size, size, size), cube_as_hull(size)] {
            let mut world = subject.world()?;
            floor(&mut world)?;
            world.spawn((Transform::from(at(0.0, 0.5 * size)), Body::dynamic(), shape))?;
            let place = Vec3::new(0.1, 1.4, -0.2) * size;
            let ball = world.spawn((Transform::from(place), Body::dynamic(), Collider::sphere(0.4 * size)))?;
            let mut rig = Rig::new(world);
            rig.steps(600);
            assert_near(position(rig.world(), ball), place, 1e-4);
        }
    }
    Ok(())
}

fn a_thin_part_that_is_dropped_on_a_mesh_or_a_height_field_stays_above_it(subject: Subject) -> Result<()> {
    let mut random = Random::seeded(1);
    for case in 0..160 {
        let (mut world, size) = (subject.world()?, [0.025, 0.05][case % 2]);
        let heights = [0.0; 441];
        world.spawn(match case / 2 % 2 {
            0 => Collider::triangle_mesh(&Mesh::height_field(Vec2::splat(4.0), 21, &heights)?),
            _ => Collider::new(Shape::height_field(Vec2::splat(4.0), 21, &heights)),
        })?;
        crowd(&mut world, case / 8 % 2 * 40)?;
        let shape = [Collider::cylinder(size / 2.0, size / 8.0), Collider::cuboid(size, size / 8.0, size)]
            [case / 4 % 2]
            .clone();
        let place = Transform::at(0.003 * case as f32, 0.05 + 0.004 * case as f32, 0.07).rotation(random.rotation());
        let part = world.spawn((place, Body::dynamic(), shape))?;
        let lowest = Rig::new(world).trace(part, 60).iter().map(|place| place.y).fold(1.0, f32::min);
        assert!(lowest > 0.0, "case {case}: {lowest}");
    }
    Ok(())
}

fn a_dynamic_mesh_has_its_mass_and_rests_on_each_kind_of_ground(subject: Subject) -> Result<()> {
    for (size, ground) in [0.01, 1.0].into_iter().flat_map(|size| (0..3).map(move |ground| (size, ground))) {
        subject.with_world(|mut world| {
            let (slab, is_flat) = (Transform::from(at(0.0, -0.6 * size)), is_flat(&world));
            match ground {
                0 if !is_flat => world.spawn(Collider::new(Shape::height_field(Vec2::splat(4.0), 21, &[0.0; 441])))?,
                1 => world.spawn((slab, Collider::triangle_mesh(&Mesh::cuboid(4.0 * size, 1.2 * size, 4.0 * size))))?,
                _ => world.spawn((slab, Collider::cuboid(1.2 * size, 1.2 * size, 1.2 * size)))?,
            };
            let place =
                Transform::from(at(0.0, size / 2.0)).rotation(Quat::from_rotation_y(if is_flat { 0.0 } else { 0.3 }));
            let cube =
                world.spawn((place, Body::dynamic(), Collider::triangle_mesh(&Mesh::cuboid(size, size, size))))?;
            let mut rig = Rig::new(world);
            rig.steps(120);
            println!("{size} m, ground {ground}");
            assert_within(position(rig.world(), cube).y, size / 2.0, 1e-3);
            assert_within(rig.world().body(cube)?.mass, size * size * if is_flat { 1.0 } else { size }, 1e-3);
            Ok(())
        })?;
    }
    Ok(())
}

fn a_prism_of_many_sides_comes_to_rest_on_its_end_on_a_floor_or_on_another(subject: Subject) -> Result<()> {
    for (sides, radius) in [(5, 0.015), (6, 0.015), (6, 0.5), (24, 0.05), (100, 0.05)] {
        let corner = |index: usize| {
            Quat::from_rotation_y((index / 2) as f32 * TAU / sides as f32) * at(1.0, [-0.4, 0.4][index % 2]) * radius
        };
        let (mut world, shape) = (subject.world()?, Collider::new(Shape::convex_hull((0..2 * sides).map(corner))));
        floor(&mut world)?;
        let prisms = [(0.6, 1.0), (1.8, 2.5)].map(|(height, twist)| {
            let place = Transform::from(at(0.0, height * radius)).rotation(Quat::from_scaled_axis(at(0.1, twist)));
            world.spawn((place, Body::dynamic(), shape.clone())).unwrap()
        });
        let mut rig = Rig::new(world);
        rig.steps(180);
        println!("{sides} sides, {radius} m");
        for (prism, height) in prisms.into_iter().zip([0.4, 1.2]) {
            assert_within(position(rig.world(), prism).y, height * radius, 2e-3);
            assert!(rig.world().body(prism)?.sleeping);
        }
    }
    Ok(())
}

fn fifty_parts_that_are_dropped_into_a_tote_on_a_lift_stay_in_it(subject: Subject) -> Result<()> {
    let (mut world, mut random) = (subject.world()?, Random::seeded(1));
    let tote = world.spawn((Body::dynamic().mass(0.3), Collider::cuboid(0.14, 0.01, 0.14)))?;
    for side in [-0.065, 0.065] {
        world.spawn((Parent(tote), Transform::at(side, 0.065, 0.0), Collider::cuboid(0.01, 0.12, 0.14)))?;
        world.spawn((Parent(tote), Transform::at(0.0, 0.065, side), Collider::cuboid(0.12, 0.12, 0.01)))?;
    }
    world
        .spawn((Joint::slider(None, tote, Vec3::ZERO, Vec3::Y), JointCommand::position(0.0, 0.1).max_effort(300.0)))?;
    let (mut rig, mut parts) = (Rig::new(world), Vec::new());
    for size in [Vec3::splat(0.01), Vec3::splat(0.02), Vec3::new(0.05, 0.01, 0.03)].into_iter().cycle().take(50) {
        let place = Transform::from(random.point(Vec3::new(-0.03, 0.12, -0.03), Vec3::new(0.03, 0.13, 0.03)));
        let shape = Collider::cuboid(size.x, size.y, size.z).density(1200.0);
        parts.push(rig.edit(|world| world.spawn((place.rotation(random.rotation()), Body::dynamic(), shape))));
        for _ in 0..15 {
            rig.steps(1);
            // They land at 1.5 m/s, and do not bounce.
            parts.iter().for_each(|&part| assert!(rig.world().body(part).unwrap().velocity.y < 1.0));
        }
    }
    assert!(parts.iter().all(|&part| position(rig.world(), part).y > 0.0));
    assert_near(position(rig.world(), tote), Vec3::ZERO, 2e-4);
    Ok(())
}

fn a_coin_that_topples_across_an_inner_edge_of_a_mesh_stays_above_it(subject: Subject) -> Result<()> {
    let mut random = Random::seeded(2);
    for case in 0..240 {
        let mut world = subject.world()?;
        let ground = Mesh::height_field(Vec2::splat([0.12, 6.0][case / 2 % 2]), 3, &[0.0; 9])?;
        world.spawn(Collider::triangle_mesh(&ground))?;
        let shape = [Collider::cylinder(0.012, 0.002), Collider::cuboid(0.024, 0.002, 0.024)][case % 2].clone();
        let place = Transform::from(random.point(Vec3::new(-0.01, 0.03, -0.01), Vec3::new(0.01, 0.1, 0.01)));
        let coin = world.spawn((place.rotation(random.rotation()), Body::dynamic(), shape))?;
        let lowest = Rig::new(world).trace(coin, 20).iter().map(|place| place.y).fold(1.0, f32::min);
        assert!(lowest > 5e-4, "case {case}: {lowest}");
    }
    Ok(())
}

fn a_coin_that_tumbles_down_a_trough_of_triangles_stays_in_it(subject: Subject) -> Result<()> {
    let mut random = Random::seeded(3);
    let row = |row: usize| {
        [0.09, 0.008, 0.0, 0.008, 0.09]
            .into_iter()
            .zip([-0.09, -0.06, 0.0, 0.06, 0.09])
            .map(move |(y, z)| Vec3::new(0.04 * row as f32, y - 0.025 * row as f32, z))
    };
    let cell = |first: u32| [0, 1, 5, 1, 6, 5].map(|corner| first + corner);
    let indices: Vec<_> = (0..60).filter(|first| first % 5 < 4).flat_map(cell).collect();
    let trough = Mesh::builder((0..13).flat_map(row).collect::<Vec<_>>()).indices(indices).build()?;
    for case in 0..80 {
        let mut world = subject.world()?;
        world.spawn(Collider::triangle_mesh(&trough).friction(0.1))?;
        let place = Transform::from(random.point(Vec3::new(0.03, 0.02, -0.02), Vec3::new(0.04, 0.03, 0.02)));
        let (body, shape) =
            (Body::dynamic().angular_velocity(Vec3::Z * -20.0), Collider::cylinder(0.012, [0.002, 0.005][case % 2]));
        let coin = world.spawn((place.rotation(random.rotation()), body, shape))?;
        let film = Rig::new(world).trace(coin, 24);
        assert!(film.iter().all(|place| place.y > -0.625 * place.x), "case {case}: {film:?}");
    }
    Ok(())
}
