//! Camera rigs, as frames show them.

use std::f32::consts::{FRAC_PI_2, PI};

use fourfold::glam::Affine3A;
use fourfold::prelude::*;
use fourfold::{Bundle, ErrorCode, InputEvent, PointerButton, ReducedMotion, Result, Shake, SpringArm, Trackball};

use crate::rig::Rig;
use crate::support::*;

fn with_camera(camera: impl Bundle) -> (Rig, NodeId) {
    let (mut rig, node) = Rig::with((Camera::perspective(), camera));
    rig.run(40);
    (rig, node)
}

fn camera(rig: &Rig) -> Affine3A {
    rig.frames.last().unwrap().camera.unwrap()
}

fn place(rig: &Rig) -> Vec3 {
    camera(rig).translation.into()
}

/// The view is 600 pixels high, and a drag as long makes half a turn.
fn drag(rig: &mut Rig, angles: Vec2) {
    rig.send(InputEvent::PointerMoved(Vec2::ZERO));
    rig.send(InputEvent::PointerPressed(PointerButton::Primary));
    rig.send(InputEvent::PointerMoved(angles / PI * 600.0));
    rig.send(InputEvent::PointerReleased(PointerButton::Primary));
}

/// Time passes in the middle of one slow step.
fn stall(rig: &mut Rig, milliseconds: u32) {
    rig.pass(milliseconds, Rig::draw);
}

#[test]
fn a_fly_camera_flies_by_real_time_during_a_slow_step_and_then_draws_nothing() {
    let (mut rig, node) = with_camera(Fly::at(Vec3::Y).speed(2.0));
    drag(&mut rig, Vec2::X * FRAC_PI_2);
    rig.send(InputEvent::KeyPressed(Key::W));
    let first = rig.frames.len();
    stall(&mut rig, 500);
    assert_near(place(&rig), Vec3::new(1.0, 1.0, 0.0), 1e-4);
    assert_eq!(rig.frames.len() - first, 500);
    rig.send(InputEvent::KeyPressed(Key::ShiftLeft));
    stall(&mut rig, 250);
    rig.send(InputEvent::FocusLost);
    stall(&mut rig, 250);
    assert_near(place(&rig), Vec3::new(3.0, 1.0, 0.0), 1e-4);
    assert_eq!((rig.frames.len() - first, position(rig.world(), node)), (751, Vec3::ZERO));
}

#[test]
fn a_trackball_rolls_over_its_pole_during_a_pause_and_a_node_takes_one_rig() {
    let (mut rig, node) = with_camera(Trackball::around(Vec3::ZERO));
    rig.edit(|world| {
        world.set_paused(true);
        assert_refused(world.insert(node, Fly::at(Vec3::ZERO)), ErrorCode::InvalidSceneGraph, "another rig");
        assert_refused(world.insert(node, SpringArm::new(1.0)), ErrorCode::InvalidSceneGraph, "FirstPerson");
        Ok(())
    });
    drag(&mut rig, Vec2::Y * PI);
    rig.send(InputEvent::Scrolled(1.0));
    rig.run(5);
    assert_near(place(&rig), Vec3::Z * -9.0, 1e-4);
    assert_near(camera(&rig).y_axis.into(), Vec3::NEG_Y, 1e-5);
}

/// A character on a floor with a wall at z = 3, and a camera on it.
fn walker(camera: impl Bundle) -> (Rig, NodeId, NodeId) {
    let (mut rig, node) = with_camera(camera);
    let walker = rig.edit(|world| {
        world.spawn((Transform::at(0.0, -1.0, 0.0), Collider::cuboid(50.0, 1.0, 50.0)))?;
        world.spawn((Transform::at(0.0, 0.0, 3.5), Collider::cuboid(50.0, 9.0, 1.0)))?;
        let walker = world.spawn((Character::new(), Collider::sphere(0.5)))?;
        world.set_parent(node, walker).map(|()| walker)
    });
    rig.run(100);
    (rig, node, walker)
}

#[test]
fn a_first_person_view_turns_at_once_during_a_slow_step_and_then_walks_its_character_that_way() -> Result<()> {
    let (mut rig, node, walker) = walker(FirstPerson::new().walking(3.0));
    let saved = rig.world().snapshot()?;
    drag(&mut rig, Vec2::new(FRAC_PI_2, -0.5));
    stall(&mut rig, 2);
    assert_near(-Vec3::from(camera(&rig).z_axis), Vec3::new(0.5_f32.cos(), 0.5_f32.sin(), 0.0), 1e-5);
    rig.send(InputEvent::KeyPressed(Key::W));
    rig.run(1000);
    assert!((rig.world().get::<FirstPerson>(node)?.yaw + FRAC_PI_2).abs() < 1e-5);
    assert_near(position(rig.world(), walker), Vec3::X * 3.0, 0.06);
    assert_near(place(&rig), Vec3::X * 3.0, 0.11);
    rig.edit(|world| world.restore(&saved));
    rig.run(50);
    assert_near(camera(&rig).z_axis.into(), Vec3::Z, 1e-6);
    Ok(())
}

#[test]
fn a_spring_arm_keeps_out_of_a_wall_at_once_even_in_a_pause_and_lengthens_smoothly() {
    let (mut rig, ..) = walker((FirstPerson::new(), SpringArm::new(6.0).radius(0.25)));
    assert_near(place(&rig), Vec3::Z * 2.75, 0.02);
    drag(&mut rig, Vec2::X * PI);
    let first = rig.frames.len() + 40;
    rig.run(300);
    assert_near(place(&rig), Vec3::NEG_Z * (6.0 - 3.25 / std::f32::consts::E), 0.1);
    let depths: Vec<f32> = rig.frames[first..].iter().map(|frame| frame.camera.unwrap().translation.z).collect();
    assert!(
        depths.windows(2).all(|pair| (0.001..0.012).contains(&(pair[0] - pair[1]))),
        "each frame is a little farther"
    );
    rig.edit(|world| {
        world.set_paused(true);
        Ok(())
    });
    drag(&mut rig, Vec2::X * PI);
    rig.run(40);
    assert_near(place(&rig), Vec3::Z * 2.75, 0.02);
}

#[test]
fn a_shake_stays_in_its_bounds_dies_away_and_is_left_out_when_motion_is_reduced() {
    for (policy, range) in [(ReducedMotion::Off, 0.05..=0.2), (ReducedMotion::On, 0.0..=0.0)] {
        let (mut rig, node) = with_camera(Orbit::around(Vec3::ZERO).angles(0.0, 0.0));
        rig.edit(|world| {
            world.set_reduced_motion(policy);
            world.insert(node, Shake::new(0.2, 0.5))
        });
        rig.run(600);
        let strays = rig
            .frames
            .iter()
            .filter_map(|frame| Some((Vec3::from(frame.camera?.translation) - Vec3::Z * 10.0).abs().max_element()));
        assert!(range.contains(&strays.fold(0.0, f32::max)));
        assert_eq!((place(&rig), rig.world().has::<Shake>(node)), (Vec3::Z * 10.0, false));
    }
}

#[test]
fn a_camera_on_a_body_or_following_it_keeps_it_still_in_every_frame_and_does_not_streak_when_it_teleports() {
    for is_child in [true, false] {
        let (mut rig, node) = with_camera(Transform::at(0.0, 0.0, 5.0));
        let body = rig.edit(|world| world.spawn((Body::dynamic().velocity(Vec3::X * 9.0), Collider::sphere(1.0))));
        rig.edit(|world| {
            if is_child {
                world.set_parent(node, body)
            } else {
                world.insert(node, Follow::new(body).offset(Vec3::Z * 5.0))
            }
        });
        rig.edit(|world| {
            Ok(world.add_system("respawn", Priority::UPDATE, move |world| match world.time().step() {
                20 => world.teleport(body, Transform::at(0.0, 90.0, 0.0)),
                _ => Ok(()),
            }))
        });
        rig.run(60);
        rig.watched = Some(body);
        rig.run(500);
        assert!(rig.frames.iter().filter_map(|frame| frame.seen).count() > 400);
        rig.frames
            .iter()
            .filter_map(|frame| frame.seen)
            .for_each(|seen| assert_near(seen.translation.into(), Vec3::Z * -5.0, 1e-4));
    }
}

#[test]
fn a_framing_orbit_has_each_corner_of_its_box_in_view() {
    let (low, high) = (Vec3::new(10.0, -3.0, 0.0), Vec3::new(14.0, 90.0, 7.0));
    let view = Orbit::framing((low, high)).angles(2.0, 0.0).transform().matrix().inverse();
    let off_axis = |corner| view.transform_point3(corner).angle_between(Vec3::NEG_Z).to_degrees();
    assert!([low, high].map(off_axis).iter().all(|angle| (19.0..=22.5).contains(angle)));
}
