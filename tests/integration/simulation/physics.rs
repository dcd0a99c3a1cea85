//! Bodies, colliders, rays and collision events, against closed forms.

use std::f32::consts::{FRAC_PI_2, PI};

use fourfold::prelude::*;
use fourfold::{BodyKind, ErrorCode, Result};

use crate::rig::Rig;
use crate::support::*;

/// A world whose floor's top is at y = 0.
fn floored() -> (World, NodeId) {
    let mut world = World::new();
    let floor = world.spawn((Transform::at(0.0, -0.5, 0.0), Collider::cuboid(100.0, 1.0, 100.0))).unwrap();
    (world, floor)
}

fn down_from(x: f32) -> Ray {
    Ray::new(Vec3::new(x, 10.0, 0.0), Vec3::NEG_Y * 3.0)
}

#[test]
fn each_kind_of_body_moves_as_it_should() -> Result<()> {
    let mut world = World::new();
    let kinds = [BodyKind::Dynamic, BodyKind::KinematicVelocity, BodyKind::KinematicPosition, BodyKind::Static];
    let nodes = kinds.map(|kind| world.spawn(Body::new(kind).velocity(Vec3::X * 0.005)).unwrap());
    let mut rig = Rig::new(world);
    rig.steps(120);
    let [falls, glides, follows, stays] = nodes.map(|node| position(rig.world(), node));
    assert_near(falls, Vec3::new(0.01, -9.81 * 2.0, 0.0), 0.05);
    assert_near(glides, Vec3::X * 0.01, 1e-6);
    assert_eq!([follows, stays], [Vec3::ZERO; 2]);
    Ok(())
}

#[test]
fn each_shape_has_its_volumes_mass_and_comes_to_rest_on_the_floor() -> Result<()> {
    let (mut world, _) = floored();
    let lying = Quat::from_rotation_z(FRAC_PI_2);
    let shapes = [
        (Collider::cuboid(1.0, 2.0, 3.0), Quat::IDENTITY, 6.0, 1.0),
        (Collider::sphere(0.5).density(3.0), Quat::IDENTITY, PI / 2.0, 0.5),
        (Collider::capsule(0.25, 2.0), lying, PI / 8.0 + PI / 48.0, 0.25),
    ];
    let mut nodes = Vec::new();
    for (index, (collider, rotation, mass, height)) in shapes.into_iter().enumerate() {
        let node =
            world.spawn((Transform::at(index as f32 * 5.0, 2.0, 0.0).rotation(rotation), Body::dynamic(), collider))?;
        assert!((world.body(node)?.mass - mass).abs() < 1e-4);
        nodes.push((node, height));
    }
    let mut rig = Rig::new(world);
    rig.steps(240);
    for (node, height) in nodes {
        assert!((position(rig.world(), node).y - height).abs() < 0.01 && rig.world().body(node)?.sleeping);
    }
    assert_eq!((rig.simulation.stats().active_bodies, rig.simulation.stats().contacts), (0, 3));
    Ok(())
}

#[test]
fn impulses_act_at_once_by_mass_and_inertia() -> Result<()> {
    let mut world = World::new();
    let cube = world.spawn((Body::dynamic(), Collider::cuboid(2.0, 2.0, 2.0)))?;
    world.body_mut(cube)?.apply_impulse_at(Vec3::Y * 16.0, Vec3::X)?;
    // A cube of side 2 and mass 8 has a moment of inertia of 16/3.
    assert_near(world.body(cube)?.velocity, Vec3::Y * 2.0, 1e-5);
    assert_near(world.body(cube)?.angular_velocity, Vec3::Z * 3.0, 1e-4);

    let bare = world.spawn(Body::dynamic())?;
    world.body_mut(bare)?.apply_impulse(Vec3::X)?;
    world.body_mut(bare)?.apply_angular_impulse(Vec3::Y)?;
    assert_near(world.body(bare)?.velocity + world.body(bare)?.angular_velocity, Vec3::new(1.0, 10.0, 0.0), 1e-4);
    Ok(())
}

#[test]
fn a_bounce_uses_the_larger_restitution_and_a_slide_the_mean_friction() -> Result<()> {
    let (mut world, _) = floored();
    let ball = world.spawn((Transform::at(0.0, 4.5, 5.0), Body::dynamic(), Collider::sphere(0.5).restitution(0.8)))?;
    let slab = Collider::cuboid(1.0, 0.2, 1.0).friction(0.1);
    let slab = world.spawn((Transform::at(0.0, 0.1, 0.0), Body::dynamic().velocity(Vec3::X * 3.0), slab))?;
    let mut rig = Rig::new(world);
    rig.steps(60);
    let heights = (0..80).map(|_| {
        rig.steps(1);
        position(rig.world(), ball).y - 0.5
    });
    let peak = heights.fold(0.0, f32::max);
    assert!((peak - 4.0 * 0.64).abs() < 0.15, "{peak}");
    assert_near(position(rig.world(), slab), Vec3::new(9.0 / (2.0 * 0.3 * 9.81), 0.1, 0.0), 0.05);
    Ok(())
}

#[test]
fn a_position_driven_body_pushes_what_is_in_its_way() -> Result<()> {
    let (mut world, _) = floored();
    let cube = Collider::cuboid(1.0, 1.0, 1.0);
    world.spawn((Transform::at(0.0, 0.5, 0.0), Motion::moving(Vec3::X), Body::kinematic_position(), cube.clone()))?;
    let pushed = world.spawn((Transform::at(2.0, 0.5, 0.0), Body::dynamic(), cube))?;
    let mut rig = Rig::new(world);
    rig.steps(180);
    assert_near(position(rig.world(), pushed), Vec3::new(4.0, 0.5, 0.0), 0.05);
    assert_eq!(rig.warnings(), []);
    Ok(())
}

#[test]
fn no_ray_passes_between_the_triangles_of_a_height_field_or_a_mesh() -> Result<()> {
    let height = |index: usize| (index * index % 7) as f32 * 0.01;
    for (side, is_mesh) in [0.02, 7.0, 2000.0].into_iter().flat_map(|side| [(side, false), (side, true)]) {
        let heights: Vec<_> = (0..21 * 21).map(|index| height(index) * side / 4.0).collect();
        let (mesh, mut world) = (Mesh::height_field(Vec2::splat(side), 21, &heights)?, World::new());
        let field = fourfold::Shape::height_field(Vec2::splat(side), 21, &heights);
        world.spawn((Collider::new(if is_mesh { fourfold::Shape::triangle_mesh(&mesh) } else { field }), mesh))?;
        let corner = |index: usize| {
            Vec3::new((index % 21) as f32 / 20.0 - 0.5, height(index) / 4.0, (index / 21) as f32 / 20.0 - 0.5) * side
        };
        let inner = (22..21 * 20).filter(|index| !matches!(index % 21, 0 | 20));
        // Each corner, and the middles of the edges that go from it along X, along Z and across the cell.
        for target in inner.flat_map(|index| [0, 1, 21, 20].map(|next| corner(index).midpoint(corner(index + next)))) {
            for way in [Vec3::NEG_Y, Vec3::Y, Vec3::new(0.6, -0.8, 0.0), Vec3::new(-0.3, -1.0, 0.3).normalize()] {
                let ray = Ray::new(target - way * side, way);
                let hit = world.cast_ray(ray, QueryOptions::new())?;
                let is_right =
                    hit.is_some_and(|hit| (hit.distance / side - 1.0).abs() < 1e-5 && hit.normal.dot(way) < 0.0);
                assert!(is_right, "{hit:?} at {target} along {way}, on a mesh: {is_mesh}");
                assert!(way.y > 0.0 || world.pick(ray).is_some(), "nothing is picked at {target} along {way}");
            }
        }
    }
    Ok(())
}

#[test]
fn a_ray_sees_each_edit_before_the_next_step() -> Result<()> {
    let (mut world, floor) = floored();
    let debris = world.layer("debris")?;
    let body = world.spawn(Body::dynamic())?;
    let ball = world.spawn((Parent(body), Transform::at(0.0, 3.0, 0.0), Collider::sphere(1.0), debris))?;
    let hit = world.cast_ray(down_from(0.0), QueryOptions::new())?.unwrap();
    assert_eq!(
        (hit.node, hit.body, hit.distance, hit.point, hit.normal),
        (ball, Some(body), 6.0, Vec3::Y * 4.0, Vec3::Y)
    );

    let first = |world: &World, x, options| world.cast_ray(down_from(x), options).unwrap().map(|hit| hit.node);
    assert_eq!(first(&world, 0.0, QueryOptions::new().reach(5.0)), None);
    assert_eq!(first(&world, 0.0, QueryOptions::new().layers(Layers::DEFAULT)), Some(floor));
    world.teleport(body, Transform::at(20.0, 0.0, 0.0))?;
    assert_eq!([0.0, 20.0].map(|x| first(&world, x, QueryOptions::new())), [Some(floor), Some(ball)]);
    world.set_enabled(body, false)?;
    assert_eq!(first(&world, 20.0, QueryOptions::new()), Some(floor));
    world.set_enabled(body, true)?;
    assert_eq!(first(&world, 20.0, QueryOptions::new()), Some(ball));
    assert_eq!(world.cast_ray(down_from(20.0), QueryOptions::new().filter(&|node| node != ball))?.unwrap().node, floor);
    world.despawn(body)?;
    assert_eq!(first(&world, 20.0, QueryOptions::new()), Some(floor));
    assert_refused(
        world.cast_ray(Ray::new(Vec3::ZERO, Vec3::ZERO), QueryOptions::new()),
        ErrorCode::InvalidValue,
        "no direction",
    );
    Ok(())
}

#[test]
fn a_body_under_a_turned_and_scaled_parent_falls_straight_down_at_its_world_size() -> Result<()> {
    let (mut world, _) = floored();
    let parent =
        world.spawn(Transform::at(3.0, 5.0, 0.0).rotation(Quat::from_rotation_z(0.7)).scale(Vec3::splat(2.0)))?;
    let ball =
        world.spawn((Parent(parent), Transform::IDENTITY.pivot(Vec3::X), Body::dynamic(), Collider::sphere(0.5)))?;
    let mut rig = Rig::new(world);
    rig.steps(180);
    assert_near(position(rig.world(), ball), Vec3::new(3.0, 1.0, 0.0), 0.02);
    Ok(())
}

#[test]
fn a_dynamic_body_below_a_moving_one_is_not_carried_by_it() -> Result<()> {
    let (mut world, _) = floored();
    let carrier = world.spawn(Body::kinematic_velocity().velocity(Vec3::X).angular_velocity(Vec3::Y))?;
    let resting = world.spawn((
        Parent(carrier),
        Transform::at(0.0, 0.5, 3.0),
        Body::dynamic(),
        Collider::cuboid(1.0, 1.0, 1.0),
    ))?;
    let mut rig = Rig::new(world);
    rig.steps(180);
    assert_near(position(rig.world(), carrier), Vec3::X * 3.0, 1e-3);
    assert_near(position(rig.world(), resting), Vec3::new(0.0, 0.5, 3.0), 0.01);
    Ok(())
}

#[test]
fn a_sleeping_body_falls_when_its_floor_is_moved_disabled_or_despawned() -> Result<()> {
    let removals: [fn(&mut World, NodeId) -> Result<()>; 3] = [
        |world, floor| world.set_transform(floor, Transform::at(0.0, -50.0, 0.0)),
        |world, floor| world.set_enabled(floor, false),
        |world, floor| world.despawn(floor),
    ];
    for remove in removals {
        let (mut world, floor) = floored();
        let ball = world.spawn((Transform::at(0.0, 0.5, 0.0), Body::dynamic(), Collider::sphere(0.5)))?;
        let mut rig = Rig::new(world);
        rig.steps(90);
        assert!(rig.world().body(ball)?.sleeping);
        rig.edit(|world| remove(world, floor));
        rig.steps(60);
        assert!(position(rig.world(), ball).y < -4.0);
    }
    Ok(())
}

#[test]
fn a_disabled_body_waits_and_carries_on_where_it_left_off() -> Result<()> {
    let mut rig = Rig::new(World::new());
    let ball = rig.edit(|world| world.spawn((Body::dynamic().velocity(Vec3::X), Collider::sphere(0.5))));
    rig.edit(|world| world.set_enabled(ball, false));
    rig.steps(30);
    assert_eq!(position(rig.world(), ball), Vec3::ZERO);
    assert_refused(
        rig.edit(|world| Ok(world.body_mut(ball)?.apply_impulse(Vec3::X))),
        ErrorCode::InvalidValue,
        "disabled",
    );
    rig.edit(|world| world.set_enabled(ball, true));
    rig.steps(60);
    assert_near(position(rig.world(), ball), Vec3::new(1.0, -9.81 / 2.0, 0.0), 0.03);
    Ok(())
}

#[test]
fn each_side_hears_a_collision_start_and_end() -> Result<()> {
    let (mut world, floor) = floored();
    let body = world.spawn((Transform::at(2.0, 1.0, 0.0), Body::dynamic()))?;
    let ball = world.spawn((Parent(body), Collider::sphere(0.5)))?;
    world.on(body, move |world, hit: &CollisionStarted| {
        assert_eq!((hit.node, hit.collider, hit.other, hit.other_collider), (body, ball, floor, floor));
        assert_near(hit.point, Vec3::X * 2.0, 0.05);
        assert_near(hit.normal, Vec3::Y, 1e-4);
        let momentum = world.body(body)?.mass * (2.0 * 9.81 * 0.5_f32).sqrt();
        assert!(hit.impulse.y > 0.5 * momentum && hit.impulse.y < 1.5 * momentum, "{} for {momentum}", hit.impulse);
        log(world, "body")
    })?;
    world.on(floor, |world, hit: &CollisionStarted| log(world, format!("floor {}", hit.normal.y.round())))?;
    world.on(floor, move |world, end: &CollisionEnded| log(world, format!("ended {}", end.other_collider == ball)))?;
    let mut rig = Rig::new(world);
    rig.steps(60);
    rig.edit(|world| world.despawn(body));
    rig.steps(2);
    assert_eq!(logged(rig.world()), ["floor -1", "body", "ended true"]);
    assert_eq!(rig.simulation.stats().contacts, 0);
    Ok(())
}

#[test]
fn a_body_hears_the_end_of_a_contact_whose_collider_was_taken_from_it() -> Result<()> {
    let (mut world, _) = floored();
    let body = world.spawn((Transform::at(0.0, 0.5, 0.0), Body::dynamic()))?;
    let foot = world.spawn((Parent(body), Collider::sphere(0.5)))?;
    world.on(body, move |world, end: &CollisionEnded| log(world, end.collider == foot))?;
    let mut rig = Rig::new(world);
    rig.steps(5);
    rig.edit(|world| world.despawn(foot));
    rig.steps(2);
    assert_eq!(logged(rig.world()), ["true"]);
    Ok(())
}

#[test]
fn a_collider_changes_size_and_friction_without_losing_its_contacts() -> Result<()> {
    let (mut world, floor) = floored();
    let cube = world.spawn((Transform::at(0.0, 0.5, 0.0), Body::dynamic(), Collider::cuboid(1.0, 1.0, 1.0)))?;
    world.on(cube, |world, _: &CollisionEnded| log(world, "ended"))?;
    let mut rig = Rig::new(world);
    rig.steps(60);
    rig.edit(|world| {
        world.teleport(cube, world.transform(cube)?.scale(Vec3::new(2.0, 1.0, 2.0)))?;
        [cube, floor]
            .into_iter()
            .try_for_each(|node| world.modify(node, |collider: &mut Collider| collider.material.friction = 0.0))?;
        world.body_mut(cube)?.apply_impulse(Vec3::X * 4.0)
    });
    rig.steps(60);
    assert_near(position(rig.world(), cube), Vec3::new(1.0, 0.5, 0.0), 0.01);
    assert!(logged(rig.world()).is_empty());
    Ok(())
}

#[test]
fn a_small_body_that_spins_in_place_does_not_fall_asleep() -> Result<()> {
    let mut world = World::new();
    world.set_gravity(Vec3::ZERO)?;
    let bead = world.spawn((Body::dynamic().angular_velocity(Vec3::Y * 0.5), Collider::sphere(0.01)))?;
    let mut rig = Rig::new(world);
    rig.steps(120);
    assert_near(rig.world().transform(bead)?.rotation.to_scaled_axis(), Vec3::Y, 1e-3);
    Ok(())
}

#[test]
fn a_changed_body_takes_its_new_kind_and_a_new_velocity_but_otherwise_keeps_its_motion() -> Result<()> {
    let mut world = World::new();
    let node = world.spawn(Body::fixed())?;
    world.modify(node, |body| *body = Body::dynamic().velocity(Vec3::X * 7.0))?;
    world.body_mut(node)?.apply_impulse(Vec3::Y)?;
    world.modify(node, |body: &mut Body| body.can_sleep = false)?;
    assert_eq!(world.body(node)?.velocity, Vec3::new(7.0, 1.0, 0.0));
    Ok(())
}

#[test]
fn a_ball_of_any_speed_has_bounced_when_it_hears_of_a_brick_and_a_near_miss_is_no_collision() -> Result<()> {
    for physics in [PhysicsWorld::new_2d(), PhysicsWorld::new_3d()] {
        let mut world = World::new();
        world.set_physics(physics.gravity(Vec3::ZERO).sleep(None))?;
        let ball = |velocity| (Body::dynamic().velocity(velocity), Collider::sphere(0.25).restitution(1.0));
        let mut balls = Vec::new();
        for lane in 0..60 {
            let (x, speed) = (lane as f32 * 3.0, [0.1, 0.5, 4.0][lane % 3]);
            let brick =
                world.spawn((Transform::at(x, 0.53 + 0.0017 * lane as f32, 0.0), Collider::cuboid(1.4, 0.5, 1.0)))?;
            world.on(brick, move |world, hit: &CollisionStarted| {
                assert_near(hit.relative_velocity, Vec3::Y * -speed, 1e-3);
                world.despawn(hit.node)
            })?;
            balls.push((world.spawn((Transform::at(x, 0.0, 0.0), ball(Vec3::Y * speed)))?, speed));
        }
        let wall = world.spawn((Transform::at(-10.0, 0.0, 0.0), Collider::cuboid(1.0, 1.0, 1.0)))?;
        world.spawn((Transform::at(-9.24, -1.0, 0.0), ball(Vec3::Y)))?;
        world.on(wall, |world, _: &CollisionStarted| log(world, "started"))?;
        world.on(wall, |world, _: &fourfold::CollisionStayed| log(world, "stayed"))?;
        world.on(wall, |world, _: &CollisionEnded| log(world, "ended"))?;

        let mut rig = Rig::new(world);
        rig.steps(150);
        assert_eq!(logged(rig.world()), [""; 0]);
        for (ball, speed) in balls {
            assert_near(rig.world().body(ball)?.velocity, Vec3::Y * -speed, 0.02 * speed);
        }
    }
    assert_refused(World::new().spawn(Collider::rectangle(1.0, 1.0)), ErrorCode::InvalidValue, "new_2d");
    Ok(())
}

#[test]
fn removing_a_physics_world_or_changing_its_units_ends_its_contacts_and_overlaps() -> Result<()> {
    type Change = fn(&mut World, NodeId) -> Result<()>;
    let changes: [Change; 2] = [
        |world, room| world.remove::<PhysicsWorld>(room).map(drop),
        |world, room| world.modify(room, |it: &mut PhysicsWorld| it.units.mass = fourfold::MassUnit::Gram),
    ];
    for change in changes {
        let mut world = World::new();
        let room = world.spawn(PhysicsWorld::new_3d())?;
        world.spawn((Parent(room), Transform::at(0.0, -0.5, 0.0), Collider::cuboid(9.0, 1.0, 9.0)))?;
        let zone = world.spawn((Parent(room), Collider::sphere(3.0).sensor()))?;
        let ball = world.spawn((Parent(room), Transform::at(0.0, 0.5, 0.0), Body::dynamic(), Collider::sphere(0.5)))?;
        world.on(ball, |world, _: &CollisionStarted| log(world, "touch"))?;
        world.on(ball, |world, _: &CollisionEnded| log(world, "part"))?;
        world.on(zone, |world, _: &SensorEntered| log(world, "enter"))?;
        world.on(zone, |world, _: &SensorExited| log(world, "exit"))?;
        let mut rig = Rig::new(world);
        rig.steps(60);
        rig.edit(|world| change(world, room));
        rig.steps(60);
        assert_eq!(logged(rig.world()), ["touch", "enter", "part", "exit", "touch", "enter"]);
    }
    Ok(())
}

#[test]
fn convex_parts_keep_a_meshs_hollow() -> Result<()> {
    let boxes = [Vec3::X * -1.5, Vec3::X * 1.5].map(|offset| (Mesh::cuboid(1.0, 1.0, 1.0), offset));
    let corners = boxes
        .iter()
        .flat_map(|(mesh, offset)| mesh.indices().iter().map(move |&i| mesh.vertices()[i as usize].position + offset));
    let mut world = World::new();
    let pair = world
        .spawn((Body::dynamic(), Collider::new(Shape::convex_parts(&Mesh::builder(corners.collect()).build()?)?)))?;
    assert!((world.body(pair)?.mass - 2.0).abs() < 0.1);
    assert_eq!([0.0, 1.5].map(|x| world.colliders_at(Vec3::X * x, QueryOptions::new()).unwrap().len()), [0, 1]);
    Ok(())
}

#[test]
fn numbers_are_shown_and_read_in_the_scenes_units() -> Result<()> {
    use fourfold::{AngleUnit, LengthUnit, MassUnit, Quantity, TimeUnit, Units};

    let units = Units::new(LengthUnit::Millimetre, MassUnit::Gram).shown_in(TimeUnit::Millisecond, AngleUnit::Degree);
    for (quantity, value, shown) in [
        (Quantity::Angle, std::f32::consts::FRAC_PI_2, "90.0°"),
        (Quantity::Time, 0.25, "250.0 ms"),
        (Quantity::Speed, 1500.0, "1.5 mm/ms"),
        (Quantity::Mass, 3.0, "3.0 g"),
    ] {
        assert_eq!(
            (format!("{:.1}", units.show(quantity, value)), units.parse(quantity, shown)?),
            (shown.into(), value)
        );
    }
    crate::support::assert_refused(
        units.parse(Quantity::Angle, "2 rad"),
        fourfold::ErrorCode::InvalidValue,
        "not a number of °",
    );
    Ok(())
}

#[test]
fn a_soft_body_from_a_mesh_lands_whole_keeps_its_shape_and_resumes_from_a_snapshot() -> Result<()> {
    let (mut world, ring) = (World::new(), Mesh::torus(0.5, 0.2));
    world.spawn((Transform::at(0.0, -0.5, 0.0), Collider::cuboid(9.0, 1.0, 9.0)))?;
    let node = world.spawn((Transform::at(0.0, 0.8, 0.0), SoftBody::mesh(&ring)))?;
    let (mut stepper, mut other) = (fourfold::Stepper::new(world), World::new());
    stepper.step(30)?;
    other.restore(&other.load_snapshot(&stepper.world().snapshot()?.to_bytes()?)?)?;
    let mut resumed = fourfold::Stepper::new(other);
    stepper.step(60).and(resumed.step(60))?;
    assert_eq!(stepper.world().state_hash(), resumed.world().state_hash());
    let points = stepper.world().soft_body_points(node)?;
    let (low, high) = points.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &it| (low.min(it), high.max(it)));
    assert!(low.y.abs() < 0.04 && (high - low).abs_diff_eq(Vec3::new(1.4, 0.4, 1.4), 0.06), "{low} to {high}");

    Ok(())
}
