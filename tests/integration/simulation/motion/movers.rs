//! The kinematic movers, against their limits and closed forms.

use fourfold::prelude::*;
use fourfold::{Arrived, ErrorCode, Integrator, JointCommand, Result, SpringDamper};

use crate::rig::Rig;
use crate::support::*;

#[test]
fn a_motions_integrator_and_bounds_apply() {
    let error = |integrator| {
        let (mut rig, node) = Rig::with(Motion::moving(Vec3::X).damping(2.0).integrator(integrator));
        (rig.trace(node, 60)[60].x - (1.0 - (-2_f32).exp()) / 2.0).abs()
    };
    assert!(error(Integrator::Rk4) < 1e-6 && error(Integrator::Rk2) < 1e-4 && error(Integrator::ExplicitEuler) > 1e-3);
    let (mut rig, node) = Rig::with(Motion::moving(Vec3::ONE).bounds(Vec3::ZERO, Vec3::new(0.5, 9.0, 9.0)));
    assert_near(rig.trace(node, 60)[60], Vec3::new(0.5, 1.0, 1.0), 1e-5);
    assert_eq!(rig.world().get::<Motion>(node).unwrap().velocity.x, 0.0);
}

#[test]
fn move_to_takes_the_time_of_a_trapezoid_keeps_its_limits_and_leaves() -> Result<()> {
    let goal = Vec3::new(6.0, 8.0, 0.0);
    let (mut rig, node) = Rig::with(MoveTo::new(goal, 4.0).max_acceleration(8.0));
    rig.edit(|world| world.on(node, |world, _: &Arrived<MoveTo>| stamp(world, "there")));
    let film = rig.trace(node, 200);
    // Ten units at 4 take 2.5 s, and each ramp loses a quarter of a second. The last step of braking does not move.
    assert_eq!((logged(rig.world()), film[200]), (vec!["179 there".to_owned()], goal));
    assert!(fastest(&film) < 4.001 && fastest(&rates(&film)) < 8.01);
    assert_eq!((rig.world().has::<MoveTo>(node), rig.world().authority(node)?), (false, Authority::Manual));
    Ok(())
}

#[test]
fn a_new_move_to_turns_round_within_its_limit_and_a_second_mover_is_refused_once() -> Result<()> {
    let (mut rig, node) = Rig::with(MoveTo::new(Vec3::X * 50.0, 4.0).max_acceleration(8.0));
    let mut film = rig.trace(node, 60);
    rig.edit(|world| world.insert(node, MoveTo::new(Vec3::Y, 4.0).max_acceleration(8.0)));
    film.extend(&rig.trace(node, 300)[1..]);
    assert!(fastest(&rates(&film)) < 8.01 && film[360] == Vec3::Y && rig.warnings().is_empty());

    rig.edit(|world| {
        world.insert(node, (MoveTo::new(Vec3::ZERO, 1.0), FollowPath::orbit(Vec3::ZERO, 5.0, Vec3::Y, 1.0)?))
    });
    assert_near(rig.trace(node, 30)[30], Vec3::Y * 0.5, 1e-5);
    assert_eq!(rig.warnings().len(), 1);
    Ok(())
}

#[test]
fn rotate_to_goes_the_short_way_at_its_speed() -> Result<()> {
    let (mut rig, node) = Rig::with(RotateTo::new(Quat::from_rotation_y(4.5), 1.0));
    rig.steps(60);
    assert_near(rig.world().transform(node)?.rotation * Vec3::X, Quat::from_rotation_y(-1.0) * Vec3::X, 1e-5);
    rig.steps(48);
    assert_near(rig.world().transform(node)?.rotation * Vec3::X, Quat::from_rotation_y(4.5) * Vec3::X, 1e-6);
    assert!(!rig.world().has::<RotateTo>(node));
    Ok(())
}

#[test]
fn a_path_is_followed_at_a_constant_speed_however_its_points_are_spaced_and_facing_its_way() -> Result<()> {
    let points =
        [Vec3::ZERO, Vec3::X * 2.0, Vec3::new(9.0, 0.0, 3.0), Vec3::new(10.0, 1.0, 9.0), Vec3::new(8.0, 0.0, 11.0)];
    let path = Trajectory::spline(&points, 1.0)?;
    let (mut rig, node) = Rig::with(FollowPath::new(path.clone()).speed(3.0).facing(Vec3::Z, Vec3::Y));
    let steps = (path.length() / 3.0 / DT) as usize;
    let speeds = rates(&rig.trace(node, steps));
    assert!(speeds.iter().all(|velocity| (velocity.length() - 3.0).abs() < 0.003));
    assert_near(rig.world().transform(node)?.rotation * Vec3::Z, speeds[steps - 1] / 3.0, 0.02);
    assert_eq!((rig.trace(node, 1)[1], rig.world().has::<FollowPath>(node)), (points[4], false));
    Ok(())
}

#[test]
fn an_orbit_keeps_with_a_falling_centre_and_a_look_at_keeps_on_it() -> Result<()> {
    let (mut rig, planet) = Rig::with((Body::dynamic(), Collider::sphere(1.0)));
    let moon = rig.edit(|world| world.spawn((FollowPath::orbit(planet, 3.0, Vec3::Y, 2.0)?, LookAt::new(planet))));
    rig.steps(150);
    assert_near(position(rig.world(), moon) - position(rig.world(), planet), Vec3::NEG_Z * 3.0, 1e-4);
    assert_near(rig.world().transform(moon)?.rotation * Vec3::NEG_Z, Vec3::Z, 1e-5);
    rig.edit(|world| world.despawn(planet));
    assert_eq!(fastest(&rig.trace(moon, 5)), 0.0);

    let (mut rig, turret) = Rig::with(LookAt::new(Vec3::X).max_speed(1.0));
    rig.steps(30);
    assert_near(
        rig.world().transform(turret)?.rotation * Vec3::NEG_Z,
        Vec3::new(0.5_f32.sin(), 0.0, -0.5_f32.cos()),
        1e-5,
    );
    Ok(())
}

#[test]
fn a_follower_trails_by_its_springs_lag_and_a_limited_one_catches_up_exactly() -> Result<()> {
    let turned = Transform::IDENTITY.rotation(Quat::from_rotation_y(std::f32::consts::FRAC_PI_2));
    let (mut rig, target) = Rig::with((turned, Motion::moving(Vec3::X * 2.0)));
    let sprung = Follow::new(target).offset(Vec3::Y).local_offset(Vec3::Z).spring(SpringDamper::trailing(0.5)?);
    let sprung = rig.edit(|world| world.spawn(sprung));
    let limited = rig.edit(|world| world.spawn((Transform::at(0.0, 0.0, 9.0), Follow::new(target).limits(5.0, 10.0))));
    let film = rig.trace(limited, 300);
    assert!(fastest(&film) < 5.001 && fastest(&rates(&film)) < 10.02);
    assert_near(film[300], Vec3::X * 10.0, 1e-3);
    assert_near(position(rig.world(), sprung), Vec3::new(10.0 + 1.0 - 2.0 * 0.5, 1.0, 0.0), 0.02);
    Ok(())
}

#[test]
fn a_joint_command_keeps_its_limits_under_load_and_says_once_that_it_arrived() -> Result<()> {
    let (mut rig, arm) =
        Rig::with((Transform::at(1.0, 0.0, 0.0), Body::dynamic().mass(5.0), Collider::cuboid(2.0, 0.1, 0.1)));
    rig.edit(|world| {
        assert_refused(world.insert(arm, JointCommand::speed(1.0)), ErrorCode::InvalidSceneGraph, "hinge or a slider");
        world.insert(arm, Joint::hinge(None, arm, Vec3::ZERO, Vec3::Z))?;
        world.insert(arm, JointCommand::position(2.0, 1.0).max_acceleration(2.0))?;
        world.on(arm, |world, _: &Arrived<JointCommand>| log(world, world.time().step()))
    });
    let mut angles = vec![Vec3::ZERO];
    for _ in 0..240 {
        rig.steps(1);
        angles.push(Vec3::X * rig.world().joint(arm)?.position);
    }
    // In its first step the motor takes up the load, which sags by a tenth of a milliradian.
    assert!(
        fastest(&angles) < 1.01 && fastest(&rates(&angles[1..])) < 2.05,
        "{} {}",
        fastest(&angles),
        fastest(&rates(&angles))
    );
    assert_near(angles[240], Vec3::X * 2.0, 1e-3);
    let arrivals: Vec<u32> = logged(rig.world()).iter().map(|step| step.parse().unwrap()).collect();
    assert!(matches!(arrivals[..], [145..=155]), "{arrivals:?}");

    rig.edit(|world| world.insert(arm, JointCommand::speed(-3.0).max_acceleration(2.0)));
    rig.steps(60);
    assert!((rig.world().joint(arm)?.speed + 2.0).abs() < 0.02);
    Ok(())
}

#[test]
fn a_predicted_throw_lands_where_and_when_the_body_does() -> Result<()> {
    let (mut rig, ball) = Rig::with((Transform::at(0.0, 1.0, 0.0), Body::dynamic().velocity(Vec3::new(3.0, 5.0, 0.0))));
    let floor = rig.edit(|world| world.spawn((Transform::at(0.0, -0.5, 0.0), Collider::cuboid(50.0, 1.0, 50.0))));
    let path = rig.world().predict(ball, 3.0)?;
    let (time, hit) = rig.world().cast_trajectory(&path, QueryOptions::new())?.unwrap();
    assert!(hit.node == floor && (time - (5.0 + (25.0 + 2.0 * 9.81_f32).sqrt()) / 9.81).abs() < 1e-3);
    assert_eq!(rig.world().cast_trajectory(&path, QueryOptions::new().reach(hit.distance - 0.1))?, None);
    assert_near(rig.trace(ball, 60)[60], path.position(1.0), 0.025);
    Ok(())
}

#[test]
fn a_line_of_followers_has_no_lag_in_whatever_order_they_were_added() {
    let (mut rig, leader) = Rig::with(Motion::moving(Vec3::X * 6.0));
    let [first, second] = [(); 2].map(|()| rig.edit(|world| world.spawn(())));
    rig.edit(|world| world.insert(first, Follow::new(second)).and(world.insert(second, Follow::new(leader))));
    assert_eq!(rig.trace(first, 9)[9], position(rig.world(), leader));
}

#[test]
fn with_z_up_a_node_turns_only_in_the_plane() -> Result<()> {
    let (mut rig, node) = Rig::with(LookAt::new(Vec3::new(-3.0, 3.0, 0.0)).axes(Vec3::X, Vec3::Z));
    rig.steps(1);
    assert!(
        rig.world().transform(node)?.rotation.angle_between(Quat::from_rotation_z(0.75 * std::f32::consts::PI)) < 1e-3
    );
    Ok(())
}
