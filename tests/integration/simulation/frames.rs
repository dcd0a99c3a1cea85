//! Reference frames, against mechanics and the claims made for them.

use std::f64::consts::FRAC_PI_2;

use fourfold::glam::{DQuat, DVec3};
use fourfold::prelude::*;
use fourfold::{ErrorCode, InputEvent, PointerButton, ReferenceFrame, Result, Surface, Target};

use crate::rig::Rig;
use crate::support::*;

const FAR: DVec3 = DVec3::new(1e6, 0.0, -7e5);

fn at(x: f64, y: f64, z: f64) -> ReferenceFrame {
    ReferenceFrame::at(DVec3::new(x, y, z))
}

#[test]
fn two_decks_have_identical_relative_poses_at_2_km_and_at_1000_km() -> Result<()> {
    let relation = |out: f64| -> Result<_> {
        let (mut rig, convoy) = Rig::with(at(out, 0.0, out / 3.0).velocity(DVec3::X * 7.0).spin(DVec3::Y * 0.1));
        let city = rig.edit(|world| world.spawn((Parent(convoy), at(10.1, 0.0, 3.3).spin(DVec3::Y * 0.02))));
        let cabin =
            rig.edit(|world| world.spawn((Parent(city), at(300.0, 2.0, 0.0).rotation(DQuat::from_rotation_x(0.3)))));
        let crate_ = rig.edit(|world| world.spawn((Parent(cabin), Transform::at(0.3, 0.0, 0.0))));
        let deck = rig.edit(|world| world.spawn((Parent(convoy), at(-40.7, 0.0, 0.0).velocity(DVec3::Z))));
        rig.steps(100);
        rig.world().relative(crate_, deck)
    };
    assert_eq!(relation(2e3)?, relation(1e6)?);
    let (found, turn) = (relation(1e6)?, DQuat::from_rotation_y(0.02 * 100.0 / 60.0));
    let arm = turn * DVec3::new(f64::from(0.3_f32) + 300.0, 2.0, 0.0);
    assert!(found.origin.abs_diff_eq(DVec3::new(50.8, 0.0, 3.3 - 100.0 / 60.0) + arm, 1e-9));
    assert!(found.velocity.abs_diff_eq((DVec3::Y * 0.02).cross(arm) - DVec3::Z, 1e-9));
    Ok(())
}

#[test]
fn a_frame_keeps_its_place_and_motion_in_a_new_parent_and_can_be_posed_by_a_rule() -> Result<()> {
    let mut world = World::new();
    let ship = world
        .spawn(ReferenceFrame::at(FAR).velocity(DVec3::X * 9.0).spin(DVec3::Y).rotation(DQuat::from_rotation_z(0.4)))?;
    let boat = world.spawn((Parent(ship), at(3.0, 1.0, 2.0).velocity(DVec3::Z).spin(DVec3::X)))?;
    let tug = world.spawn(ReferenceFrame::at(FAR + 50.0).spin(DVec3::Z * 0.2).rotation(DQuat::from_rotation_y(2.0)))?;
    let before = world.relative(boat, None)?;
    world.reparent(boat, tug)?;
    let after = world.relative(boat, None)?;
    assert!(after.origin.abs_diff_eq(before.origin, 1e-9) && after.rotation.abs_diff_eq(before.rotation, 1e-12));
    assert!(after.velocity.abs_diff_eq(before.velocity, 1e-9) && after.spin.abs_diff_eq(before.spin, 1e-12));

    let (mut frame, turned) = (after, DQuat::from_rotation_x(1.0));
    frame.head_for(DVec3::ONE, -turned, 0.5);
    let arrived = frame.advanced(0.5);
    assert!(arrived.origin.abs_diff_eq(DVec3::ONE, 1e-9) && (arrived.rotation.dot(turned).abs() - 1.0).abs() < 1e-12);

    let plain = world.spawn(())?;
    assert_refused(world.reparent(tug, boat), ErrorCode::InvalidSceneGraph, "cycle");
    assert_refused(world.set_parent(boat, plain), ErrorCode::InvalidValue, "only in another");
    assert_refused(world.remove::<ReferenceFrame>(tug), ErrorCode::InvalidValue, "another frame");
    assert_refused(world.spawn(at(f64::NAN, 0.0, 0.0)), ErrorCode::InvalidValue, "origin");
    assert_refused(world.teleport(tug, Transform::IDENTITY), ErrorCode::InvalidValue, "is a reference frame");
    Ok(())
}

/// A frame with a physics world and a floor at y = 0, and a ball at rest on that.
fn deck(frame: ReferenceFrame, friction: f32, ball_at: Vec3) -> (Rig, NodeId, NodeId) {
    let (mut rig, deck) = Rig::with((frame, PhysicsWorld::new_3d()));
    rig.edit(|world| {
        world.spawn((
            Parent(deck),
            Transform::at(0.0, -0.5, 0.0),
            Collider::cuboid(200.0, 1.0, 200.0).friction(friction),
        ))
    });
    let parts =
        (Transform::from(ball_at + Vec3::Y * 0.5), Body::dynamic(), Collider::cuboid(1.0, 1.0, 1.0).friction(friction));
    let ball = rig.edit(|world| world.spawn((Parent(deck), parts)));
    (rig, deck, ball)
}

#[test]
fn stepping_off_a_deck_keeps_its_velocity_for_a_body_and_for_a_motion() -> Result<()> {
    let moving = ReferenceFrame::at(FAR)
        .velocity(DVec3::X * 9.0)
        .spin(DVec3::Y * 0.5)
        .rotation(DQuat::from_rotation_y(FRAC_PI_2));
    let (mut rig, ship, cargo) = deck(moving, 0.5, Vec3::X * 4.0);
    let walker = rig.edit(|world| world.spawn((Parent(ship), Transform::at(4.0, 0.0, 0.0), Motion::moving(Vec3::X))));
    let quay = rig.edit(|world| world.spawn((ReferenceFrame::at(FAR + DVec3::X), PhysicsWorld::new_3d())));
    rig.edit(|world| world.reparent(cargo, quay).and_then(|()| world.reparent(walker, quay)));
    let world = rig.world();
    assert_near(world.transform(cargo)?.position, Vec3::new(-1.0, 0.5, -4.0), 1e-6);
    assert_near(world.body(cargo)?.velocity, Vec3::X * (9.0 - 2.0), 1e-5);
    assert_near(world.body(cargo)?.angular_velocity, Vec3::Y * 0.5, 1e-6);
    assert_near(world.get::<Motion>(walker)?.velocity, Vec3::new(7.0, 0.0, -1.0), 1e-5);
    assert_eq!((world.physics_world_of(cargo)?, rig.warnings()), (Some(quay), vec![]));
    Ok(())
}

#[test]
fn riders_feel_a_lurch_a_list_and_a_turn_but_not_a_steady_speed_or_an_inertial_frame() -> Result<()> {
    let (mut rig, ship, cargo) = deck(ReferenceFrame::at(FAR).velocity(DVec3::X * 300.0), 0.0, Vec3::ZERO);
    rig.steps(90);
    assert!(rig.world().body(cargo)?.sleeping);
    rig.edit(|world| {
        Ok(world.add_system("thrust", Priority::UPDATE, move |world| {
            world.modify(ship, |frame: &mut ReferenceFrame| frame.velocity.x += 2.0 / 60.0)
        }))
    });
    rig.steps(60);
    let felt = rig.world().felt_at(ship, Vec3::ZERO)?;
    assert_near(felt.push + Vec3::Y * felt.press, Vec3::new(-2.0, 9.81, 0.0), 1e-4);
    assert_near(rig.world().transform(cargo)?.position, Vec3::new(-1.0, 0.5, 0.0), 0.01);
    assert_near(rig.world().relative(cargo, None)?.velocity.as_vec3(), Vec3::X * 300.0, 2e-3);

    let listing = ReferenceFrame::at(FAR).rotation(DQuat::from_rotation_z(0.2));
    let (mut rig, _, cargo) = deck(listing, 0.0, Vec3::ZERO);
    rig.steps(60);
    assert_near(rig.world().body(cargo)?.velocity, Vec3::X * -9.81 * 0.2_f32.sin(), 5e-3);

    let (mut rig, carousel, _) = deck(at(0.0, 0.0, 0.0).spin(DVec3::Y * 0.5), 0.5, Vec3::ZERO);
    let cabin = rig.edit(|world| world.spawn((Parent(carousel), at(20.0, 0.0, 0.0))));
    let planet = rig.edit(|world| world.spawn(listing.spin(DVec3::Y).inertial()));
    rig.steps(10);
    assert_near(rig.world().felt_at(carousel, Vec3::X * 20.0)?.push, Vec3::X * 5.0, 1e-5);
    assert_near(rig.world().felt_at(cabin, Vec3::ZERO)?.push, Vec3::X * 5.0, 0.03);
    assert_eq!(rig.world().felt_at(planet, Vec3::X * 20.0)?.gravity, Vec3::Y * -9.81);
    Ok(())
}

#[test]
fn what_is_free_in_a_turning_frame_goes_straight_and_keeps_its_heading_in_the_world() -> Result<()> {
    let (mut rig, station) =
        Rig::with((at(0.0, 0.0, 0.0).spin(DVec3::Y * 0.5), PhysicsWorld::new_3d().gravity(Vec3::ZERO)));
    let parts = (
        Transform::at(5.0, 0.0, 0.0),
        Body::dynamic().velocity(Vec3::new(-1.0, 0.5, 0.0)),
        Collider::cuboid(1.0, 2.0, 3.0),
    );
    let tool = rig.edit(|world| world.spawn(parts).and_then(|tool| world.reparent(tool, station).map(|()| tool)));
    let tethered = rig.edit(|world| {
        world.spawn((Parent(station), Transform::at(0.0, 0.0, 30.0), SoftBody::cloth(1.0, 1.0).segments(2)))
    });
    rig.edit(|world| world.modify(station, |frame: &mut ReferenceFrame| frame.spin *= 1.2));
    rig.steps(180);
    let seen = rig.world().relative(tool, None)?;
    // The frame turns a hundredth of a radian in a step, and its forces are right to about that share.
    assert_near(seen.origin.as_vec3(), Vec3::new(2.0, 1.5, 0.0), 0.1);
    assert_near(seen.rotation.as_quat() * Vec3::X, Vec3::X, 0.01);
    let flung = rig.world().soft_body_points(tethered)?[0].length();
    assert!((flung - 30.0_f32.hypot(15.0 * 3.0)).abs() < 2.0, "{flung}");
    Ok(())
}

#[test]
fn picking_a_surface_follows_its_tie_rules_in_whatever_order_they_were_made() -> Result<()> {
    let pick = |order: [usize; 4], x: f64, from: f64| -> Result<Option<String>> {
        let mut world = World::new();
        let barge = world.spawn(ReferenceFrame::at(FAR).rotation(DQuat::from_rotation_y(1.0)))?;
        let lift = world.spawn((Parent(barge), at(0.0, -4e-7, 0.0)))?;
        let rug = Surface::new(2.0, 9.0).priority(1);
        let all = [
            ("deck", barge, Surface::new(8.0, 9.0)),
            ("tiles", barge, Surface::new(9.0, 9.0)),
            ("zlift", lift, Surface::new(4.0, 9.0)),
            ("zrug", barge, rug),
        ];
        for (name, frame, surface) in order.map(|index| all[index]) {
            world.spawn((Parent(frame), StableId::new(name), surface))?;
        }
        let origin = world.relative(barge, None)?.point(DVec3::new(x, from, 1.0));
        let Some(hit) = world.pick_surface(None, origin, DVec3::Y * -from)? else { return Ok(None) };
        assert!(hit.point.abs_diff_eq(DVec3::new(x, 0.0, 1.0), 1e-9) && (hit.distance - from).abs() < 1e-6);
        Ok(world.stable_id(hit.node)?.map(str::to_owned))
    };
    let orders = (0..256)
        .map(|n| [n % 4, n / 4 % 4, n / 16 % 4, n / 64])
        .filter(|order| (0..4).all(|each| order.contains(&each)));
    for order in orders {
        let found = [1.0, 3.0, 6.0, 8.5, 9.5].map(|x| pick(order, x, 5.0).unwrap());
        assert_eq!(
            found.each_ref().map(Option::as_deref),
            [Some("zrug"), Some("zlift"), Some("deck"), Some("tiles"), None]
        );
        assert_eq!(pick(order, 1.0, -5.0)?, None, "a surface has no back");
    }
    Ok(())
}

/// A camera and a small box on a deck that moves and turns, with a buoy beside its way.
fn moving_deck(origin: DVec3) -> Result<(World, NodeId)> {
    let mut world = World::new();
    let deck = world.spawn((
        ReferenceFrame::at(origin).velocity(DVec3::new(0.7, 0.0, 0.2)).spin(DVec3::Y * 0.1),
        PhysicsWorld::new_3d(),
    ))?;
    world.spawn((Parent(deck), Camera::perspective(), Orbit::around(Vec3::X * 0.013).distance(0.5)))?;
    let parts = (Transform::at(0.013, 0.0, 0.0), Mesh::sphere(0.015), Collider::sphere(0.015));
    let cargo = world.spawn((Parent(deck), parts))?;
    world.spawn((ReferenceFrame::at(origin + DVec3::new(0.25, 0.0, -0.1)), Mesh::sphere(0.04)))?;
    world.spawn(Light::sun())?;
    Ok((world, cargo))
}

#[test]
fn a_deck_1000_km_out_does_not_shimmer_and_can_be_clicked_to_the_millimetre() -> Result<()> {
    let (world, cargo) = moving_deck(FAR)?;
    let mut rig = Rig::new(world);
    rig.watched = Some(cargo);
    rig.edit(|world| {
        world
            .on(cargo, |world, click: &Click| log(world, format!("{:.3}", click.local_point.distance(Vec3::X * 0.013))))
    });
    rig.run(500);
    assert!(rig.frames.len() > 400);
    rig.frames
        .iter()
        .filter_map(|frame| frame.seen)
        .for_each(|seen| assert_near(seen.translation.into(), Vec3::Z * -0.5, 1e-6));
    assert_near(rig.frames.last().unwrap().node.unwrap().translation.into(), FAR.as_vec3(), 0.6);
    for x in [430.0, 400.0] {
        rig.send(InputEvent::PointerMoved(Vec2::new(x, 300.0)));
        [InputEvent::PointerPressed, InputEvent::PointerReleased]
            .into_iter()
            .for_each(|event| rig.send(event(PointerButton::Primary)));
    }
    rig.run(50);
    assert_eq!(logged(rig.world()), ["0.015"]);
    Ok(())
}

#[test]
fn a_picture_1000_km_out_is_the_picture_at_the_origin_in_every_mode() -> Result<()> {
    let picture = |origin, mode| {
        let (mut world, _) = moving_deck(origin)?;
        world.set_paused(true);
        let mut runtime =
            Runtime::builder(world).mode(mode).target(Target::offscreen()).size(Size::new(96, 96)).start()?;
        runtime.step(20).and_then(|()| runtime.screenshot())
    };
    let near = picture(DVec3::ZERO, Mode::MainThread)?;
    assert_ne!(near.pixel(48, 48), near.pixel(2, 48));
    for &mode in Mode::ALL {
        let far = picture(FAR, mode)?;
        assert!(near.rgba().iter().zip(far.rgba()).all(|(near, far)| near.abs_diff(*far) <= 1));
    }
    Ok(())
}

#[test]
fn a_character_keeps_a_decks_velocity_until_it_lands_and_a_stretched_node_keeps_its_shape() -> Result<()> {
    let (mut rig, ship, _) = deck(at(0.0, 5.0, 0.0).velocity(DVec3::X * 4.0), 0.5, Vec3::Z * 9.0);
    let sailor = rig.edit(|world| {
        world.spawn((Parent(ship), Transform::at(0.0, 0.5, 0.0), Character::new().walk(Vec3::Z), Collider::sphere(0.5)))
    });
    rig.edit(|world| world.spawn((Transform::at(0.0, -0.5, 0.0), Collider::cuboid(90.0, 1.0, 90.0))));
    rig.steps(20);
    rig.edit(|world| world.reparent(sailor, None));
    let velocities = rates(&rig.trace(sailor, 90));
    assert_near(velocities[30].with_y(0.0), Vec3::new(4.0, 0.0, 1.0), 0.01);
    assert_near(velocities[89], Vec3::Z, 0.01);

    let mut world = World::new();
    let stretched = world.spawn(Transform::IDENTITY.scale(Vec3::new(10.0, 1.0, 1.0)))?;
    let child = world
        .spawn((Parent(stretched), Transform::at(1.0, 2.0, 3.0).rotation(Quat::from_rotation_z(FRAC_PI_2 as f32))))?;
    let before = world.world_matrix(child)?;
    world.reparent(child, None)?;
    assert!(world.world_matrix(child)?.abs_diff_eq(before, 1e-4));
    Ok(())
}

#[test]
fn a_character_in_the_air_is_left_behind_by_a_deck_that_lurches() {
    let (mut rig, ship, _) = deck(at(0.0, 0.0, 0.0), 0.5, Vec3::Z * 9.0);
    let sailor = rig.edit(|world| {
        world.spawn((Parent(ship), Transform::at(0.0, 0.5, 0.0), Character::new(), Collider::sphere(0.5)))
    });
    rig.steps(5);
    rig.edit(|world| world.modify(sailor, |character: &mut Character| character.jump(6.0)));
    rig.steps(10);
    rig.edit(|world| world.modify(ship, |frame: &mut ReferenceFrame| frame.velocity.x += 3.0));
    assert_near(rates(&rig.trace(sailor, 20))[19], Vec3::Y * (6.0 - 9.81 * 29.5 * DT), 1e-3);
}

#[test]
fn a_float_in_a_lift_that_speeds_up_keeps_its_draught() -> Result<()> {
    let mut world = World::new();
    let lift = world.spawn((ReferenceFrame::default(), PhysicsWorld::new_3d()))?;
    world.spawn((Parent(lift), Field::buoyancy(1000.0, 3.0)))?;
    let float = world.spawn((Parent(lift), Body::dynamic().mass(500.0), Collider::cuboid(2.0, 0.25, 2.0)))?;
    world.add_system("rise", Priority::UPDATE, move |world| {
        world.modify(lift, |frame: &mut ReferenceFrame| frame.velocity.y += 6.0 / 60.0)
    });
    let mut rig = Rig::new(world);
    rig.steps(300);
    // It is half as dense as the water, whatever the two weigh.
    assert_near(rig.world().transform(float)?.position, Vec3::ZERO, 2e-3);
    Ok(())
}

#[test]
fn a_character_that_falls_in_a_turning_frame_falls_straight_down_as_seen_from_outside() -> Result<()> {
    let mut world = World::new();
    let carousel = world.spawn((ReferenceFrame::default().spin(DVec3::Y * 0.5), PhysicsWorld::new_3d()))?;
    // Its walk cancels the frame's speed there, at first.
    let walker = (Character::new().walk(Vec3::Z * 2.0), Collider::capsule(0.3, 1.0));
    let walker = world.spawn((Parent(carousel), Transform::at(4.0, 0.0, 0.0), walker))?;
    let mut rig = Rig::new(world);
    rig.steps(90);
    assert_near(position(rig.world(), walker).with_y(0.0), Vec3::X * 4.0, 0.06);
    Ok(())
}
