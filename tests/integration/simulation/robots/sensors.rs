//! Sensors, against closed forms.

use std::f32::consts::TAU;

use fourfold::{DepthCamera, ErrorCode, ForceSensor, Imu, Lidar, RangeScan, RobotPhysics, Scanned};

use super::*;
use crate::support::*;

#[test]
fn a_force_sensor_reads_the_weight_and_the_moment_of_what_hangs_from_it() -> Result<()> {
    let (mut stepper, arm) = spawned(&urdf(&two_rods_with(0.5))?, ())?;
    let [mount, elbow] = stepper.edit(|world| {
        let joints = [world.robot_mut(arm)?.separate("mount")?, world.robot(arm)?.joint("elbow")?];
        joints.into_iter().try_for_each(|joint| world.insert(joint, ForceSensor::new()))?;
        world.robot_mut(arm)?.set_positions(angles(0.6, 0.0)).map(|()| joints)
    })?;
    stepper.step(20)?;
    let (world, down) = (stepper.world(), Vec3::new(-0.6_f32.sin(), 0.0, -0.6_f32.cos()) * 9.81);
    let [at_mount, at_elbow] = [world.get::<ForceSensor>(mount)?, world.get::<ForceSensor>(elbow)?];
    assert_near(at_mount.force(), down * 0.5, 1e-3);
    assert_near(at_mount.torque(), Vec3::ZERO, 1e-3);
    assert_near(at_elbow.force(), down * 1.5, 1e-3);
    assert_near(at_elbow.torque(), (Vec3::X * (0.15 * 1.0 + 0.3 * 0.5)).cross(down), 1e-3);
    assert_eq!(world.robot(arm)?.body("tip")?, world.robot(arm)?.link("tip")?);
    Ok(())
}

#[test]
fn an_inertial_unit_feels_gravity_and_a_turn_and_nothing_in_free_fall() -> Result<()> {
    let wheel = joint("spin", "continuous", ["base", "arm"], "<axis xyz='0 0 1'/>");
    let model = urdf(&format!("<link name='base'/>{}{wheel}", rod("arm", 0.5, 1.0)))?;
    [RobotPhysics::FixedBase, RobotPhysics::Kinematic]
        .into_iter()
        .try_for_each(|physics| check_turn_and_fall(&model, physics))
}

fn check_turn_and_fall(model: &Model, physics: RobotPhysics) -> Result<()> {
    let (mut stepper, arm) = spawned(model, physics)?;
    let [turning, falling] = stepper.edit(|world| {
        world.robot_mut(arm)?.command_velocities([("spin", 3.0)])?;
        let on_arm = (Parent(world.robot(arm)?.link("arm")?), Transform::at(0.5, 0.0, 0.0), Imu::new());
        Ok([world.spawn(on_arm)?, world.spawn((Transform::at(5.0, 0.0, 0.0), Body::dynamic().mass(1.0), Imu::new()))?])
    })?;
    stepper.step(50)?;
    let [turning, falling] = [stepper.world().get::<Imu>(turning)?, stepper.world().get::<Imu>(falling)?];
    assert_near(turning.acceleration(), Vec3::new(-4.5, 0.0, 9.81), 0.005);
    assert_near(turning.angular_velocity(), Vec3::Z * 3.0, 1e-4);
    assert_near(falling.acceleration(), Vec3::ZERO, 1e-3);
    Ok(())
}

/// Walls that are 2 m ahead of the origin and 3 m to its left, and a floor 1 m below it.
fn room() -> Result<World> {
    let mut world = World::new();
    for (middle, [x, y, z]) in [
        ([0.0, 0.0, -2.5], [99.0, 99.0, 1.0]),
        ([-3.5, 0.0, 0.0], [1.0, 99.0, 99.0]),
        ([0.0, -1.5, 0.0], [99.0, 1.0, 99.0]),
    ] {
        world.spawn((Transform::from(Vec3::from(middle)), Mesh::cuboid(x, y, z), Collider::cuboid(x, y, z)))?;
    }
    Ok(world)
}

/// How far along a direction the room ends, as a multiple of it.
fn room_depth(direction: Vec3, far: f32) -> f32 {
    let depth = (-direction / Vec3::new(3.0, 1.0, 2.0)).max_element().max(0.0).recip();
    if depth <= far { depth } else { f32::INFINITY }
}

#[track_caller]
fn assert_ranges(scan: &RangeScan, expected: impl Fn(f32, f32) -> f32) {
    for (index, &range) in scan.ranges().iter().enumerate() {
        let expected = expected((index % scan.columns()) as f32, (index / scan.columns()) as f32);
        assert!(range == expected || (range - expected).abs() < 1e-3, "range {index} is {range}, and not {expected}");
    }
}

#[test]
fn a_lidar_and_a_depth_camera_measure_a_room_at_their_rates() -> Result<()> {
    let mut world = room()?;
    let lidar = world.spawn((Lidar::new(360).rings(5, -0.4, 0.4).range(0.1, 20.0), Collider::sphere(0.2)))?;
    let camera = world.spawn(DepthCamera::new(80, 40).fov(1.6))?;
    world.on(lidar, |world, _: &Scanned| log(world, "scan"))?;
    let mut stepper = Stepper::new(world);
    stepper.step(60)?;
    let world = stepper.world();
    assert_eq!(logged(world).len(), 11);
    assert_ranges(world.get(lidar)?, |column, row| {
        let turn = Quat::from_rotation_y((column / 360.0 - 0.5) * TAU) * Quat::from_rotation_x(row * 0.2 - 0.4);
        room_depth(turn * Vec3::NEG_Z, 20.0)
    });
    let focal = 20.0 / 0.8_f32.tan();
    assert_ranges(world.get(camera)?, |column, row| {
        room_depth(Vec3::new(column - 39.5, 19.5 - row, -focal) / focal, 20.0)
    });
    for sensor in [lidar, camera] {
        assert!(world.get::<RangeScan>(sensor)?.points().all(|point| (room_depth(point, 2.0) - 1.0).abs() < 1e-3));
    }
    Ok(())
}

#[test]
fn a_sensor_on_a_robot_faces_its_links_x() -> Result<()> {
    let mut world = room()?;
    let arm =
        world.spawn_model(&two_rods(), Transform::at(0.0, -1.0, 0.0).rotation(Quat::from_rotation_y(TAU / 4.0)))?;
    let tip = Parent(world.robot(arm)?.link("tip")?);
    let sensors = [world.spawn((tip, Lidar::new(1).azimuths(0.0, 0.0)))?, world.spawn((tip, DepthCamera::new(1, 1)))?];
    let mut stepper = Stepper::new(world);
    stepper.step(1)?;
    sensors.into_iter().for_each(|sensor| assert_ranges(stepper.world().get(sensor).unwrap(), |_, _| 1.3));
    Ok(())
}

#[test]
fn noise_has_its_deviation_and_follows_its_seed_in_each_mode() -> Result<()> {
    let noisy = || {
        let mut world = room()?;
        world.set_paused(true);
        for seed in [1, 1, 2] {
            world.spawn(Lidar::new(4000).azimuths(0.0, 0.0).noise(0.02).seed(seed))?;
        }
        Ok(world)
    };
    let scans = in_each_mode_and_replayed(noisy, |runtime| {
        runtime.step(7)?;
        runtime.query(|world| Vec::from_iter(world.iter::<RangeScan>().map(|(_, scan)| scan.ranges().to_vec())))
    })?;
    assert!(scans.iter().all(|all| *all == scans[0] && all[0] == all[1] && all[0] != all[2]));
    let moment = |power| scans[0][0].iter().map(|&range| f64::from(range - 2.0).powi(power)).sum::<f64>() / 4000.0;
    assert_close([moment(1), moment(2).sqrt()], [0.0, 0.02], 1e-3);
    Ok(())
}

#[test]
fn a_sensor_that_could_not_work_is_refused() {
    let (mut world, invalid) = (World::new(), ErrorCode::InvalidValue);
    assert_refused(world.spawn(Lidar::new(1 << 20).rings(1 << 20, 0.0, 0.1)), invalid, "ranges");
    assert_refused(world.spawn(Lidar::new(9).range(5.0, 1.0)), invalid, "in order");
    assert_refused(world.spawn(DepthCamera::new(9, 9).fov(4.0)), invalid, "field of view");
    assert_refused(world.spawn(Imu::new().noise(-1.0, 0.0)), invalid, "noise");
    assert!(world.spawn(ForceSensor::new()).is_err_and(|error| format!("{error:#}").contains("needs a `Joint`")));
}
