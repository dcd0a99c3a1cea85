//! Commanding a robot, and what it then does.

use fourfold::commands::SetJointPositions;
use fourfold::{ErrorCode, ForceSensor, Imu, JointTrajectory, Lidar, RobotPhysics, TrajectoryFinished};

use super::*;
use crate::support::*;

#[test]
fn joints_take_positions_speeds_and_efforts_within_their_limits() -> Result<()> {
    let (mut stepper, arm) = spawned(&two_rods(), ())?;
    stepper.edit(|world| world.robot_mut(arm)?.command_positions(angles(0.6, 9.0)))?;
    for _ in 0..90 {
        stepper.step(1)?;
        assert_close(stepper.world().robot(arm)?.velocities().values(), [0.0; 2], 4.001);
    }
    let robot = stepper.world().robot(arm)?;
    assert_close(robot.positions().values(), [0.6, 2.5], 1e-5);
    assert_near(link_position(stepper.world(), arm, "tip"), tip_at(0.6, 2.5), 1e-5);

    stepper.edit(|world| world.robot_mut(arm)?.command_velocities(angles(-0.5, -90.0)))?;
    stepper.step(30)?;
    assert_close(stepper.world().robot(arm)?.velocities().values(), [-0.5, -4.0], 1e-3);

    stepper.edit(|world| world.robot_mut(arm)?.set_positions(angles(0.2, 0.9)))?;
    let holding = stepper.world().robot(arm)?.holding_efforts();
    stepper.edit(|world| world.robot_mut(arm)?.command_efforts(&holding))?;
    stepper.step(30)?;
    assert_close(stepper.world().robot(arm)?.positions().values(), [0.2, 0.9], 1e-4);
    assert_close(stepper.world().robot(arm)?.efforts().values(), holding.values(), 1e-4);
    assert_eq!(stepper.take_warnings(), []);
    Ok(())
}

#[test]
fn a_trajectory_passes_its_waypoints_on_time_and_says_once_that_it_has_ended() -> Result<()> {
    let (mut stepper, arm) = spawned(&two_rods(), ())?;
    let trajectory = JointTrajectory::new().waypoint(1.0, angles(0.8, -0.5)).waypoint(2.5, angles(1.2, 1.0));
    stepper.edit(|world| {
        world.on(arm, |world, _: &TrajectoryFinished| log(world, "ended"))?;
        world.robot_mut(arm)?.follow(&trajectory)
    })?;
    for (steps, positions, is_following) in [(60, [0.8, -0.5], true), (90, [1.2, 1.0], false), (60, [1.2, 1.0], false)]
    {
        stepper.step(steps)?;
        let robot = stepper.world().robot(arm)?;
        assert_close(robot.positions().values(), positions, 1e-4);
        assert_eq!((robot.is_following(), logged(stepper.world()).len()), (is_following, usize::from(!is_following)));
    }
    Ok(())
}

#[test]
fn a_command_that_is_refused_names_its_cause_and_changes_nothing() -> Result<()> {
    let mut world = World::new();
    let arm = world.spawn_model(&two_rods(), ())?;
    let (before, invalid) = (world.state_hash(), ErrorCode::InvalidValue);
    let mut robot = world.robot_mut(arm)?;
    assert_refused(robot.command_positions([("shoulder", 1.0), ("elbo", 1.0)]), ErrorCode::NotFound, "elbow");
    assert_refused(robot.command_velocities(angles(1.0, f64::NAN)), invalid, "\"elbow\"");
    assert_refused(robot.command_efforts([("mount", 1.0)]), invalid, "fixed");
    assert_refused(robot.set_positions(angles(1.0, 3.0)), invalid, "outside the limits");
    let first = || JointTrajectory::new().waypoint(1.0, angles(1.0, 1.0));
    assert_refused(robot.follow(&first().waypoint(0.5, angles(1.0, 1.0))), invalid, "after one at 1 s");
    assert_refused(robot.follow(&first().waypoint(1.1, angles(1.0, 0.0))), invalid, "its limit is 4");
    assert_eq!(world.state_hash(), before);
    assert_refused(world.spawn_model(&two_rods(), Transform::IDENTITY.scale(Vec3::splat(2.0))), invalid, "scaled");
    assert_eq!((world.iter::<fourfold::Robot>().count(), world.robot(arm)?.is_following()), (1, false));
    Ok(())
}

#[test]
fn a_joint_follows_the_one_that_it_mimics_with_and_without_dynamics() -> Result<()> {
    let mimic = "<mimic joint='shoulder' multiplier='-2' offset='0.1'/><origin xyz='0.4 0 0'/>";
    let model = urdf(&two_rods_with(0.0).replace("<origin xyz='0.4 0 0'/>", mimic))?;
    for physics in [RobotPhysics::FixedBase, RobotPhysics::Kinematic] {
        let (mut stepper, arm) = spawned(&model, physics)?;
        stepper.edit(|world| world.robot_mut(arm)?.move_to([("shoulder", 0.5)], 1.0))?;
        stepper.step(70)?;
        assert_near(link_position(stepper.world(), arm, "tip"), tip_at(0.5, -0.9), 1e-4);
        // An encoder says otherwise, and then gravity is compensated for, through the one motor.
        let holding = stepper.world().robot(arm)?.holding_efforts();
        stepper.edit(|world| {
            world.insert(arm, RobotPhysics::Kinematic)?;
            world.robot_mut(arm)?.set_positions([("elbow", 0.3)])?;
            world.insert(arm, RobotPhysics::FixedBase)?;
            world.robot_mut(arm)?.command_efforts(holding)
        })?;
        stepper.step(20)?;
        assert_near(link_position(stepper.world(), arm, "tip"), tip_at(0.5, -0.9), 1e-3);
        let direct = stepper.edit(|world| world.robot_mut(arm)?.command_positions([("elbow", 0.0)]));
        assert_refused(direct, ErrorCode::InvalidValue, "mimics \"shoulder\"");
    }
    Ok(())
}

#[test]
fn damping_and_friction_from_the_file_cost_their_efforts() -> Result<()> {
    let wheel =
        joint("spin", "continuous", ["base", "arm"], "<axis xyz='0 0 1'/><dynamics damping='0.5' friction='2'/>");
    let (mut stepper, arm) = spawned(&urdf(&format!("<link name='base'/>{}{wheel}", rod("arm", 0.3, 1.0)))?, ())?;
    stepper.edit(|world| world.robot_mut(arm)?.command_velocities([("spin", 6.0)]))?;
    stepper.step(300)?;
    let robot = stepper.world().robot(arm)?;
    assert_close([robot.efforts()["spin"], robot.friction_efforts([("spin", 6.0)])?["spin"]], [5.0; 2], 0.01);
    assert_close(robot.positions().values(), [30.0], 0.06);
    Ok(())
}

#[test]
fn links_that_overlap_at_rest_pass_through_each_other_and_the_rest_collide() -> Result<()> {
    // The lower rod sweeps through a post. The first is on its way, and the others are where it begins, or very near.
    for (post, is_stopped) in [("0.4 0 1.2", true), ("0.6 0 1", false), ("0.6 0 1.075", false)] {
        let solid =
            format!("<collision><origin xyz='{post}'/><geometry><sphere radius='0.05'/></geometry></collision>");
        let parts = two_rods_with(0.0).replace("<link name='base'/>", &format!("<link name='base'>{solid}</link>"));
        let (mut stepper, arm) = spawned(&urdf(&parts)?, ())?;
        stepper.edit(|world| world.robot_mut(arm)?.set_effort_limits([("elbow", 4.0)]))?;
        stepper.step(30)?;
        assert_close(stepper.world().robot(arm)?.positions().values(), [0.0; 2], 1e-5);
        stepper.edit(|world| world.robot_mut(arm)?.move_to([("elbow", 2.0)], 1.0))?;
        stepper.step(120)?;
        let reached = if is_stopped { (0.06_f64 / 0.2).acos() } else { 2.0 };
        assert_close(stepper.world().robot(arm)?.positions().values(), [0.0, reached], 2e-3);
        stepper.edit(|world| world.robot_mut(arm)?.ignore_self_collisions())?;
        stepper.step(60)?;
        assert_close(stepper.world().robot(arm)?.positions().values(), [0.0, 2.0], 1e-4);
    }
    Ok(())
}

#[test]
fn a_base_is_freed_and_fixed_while_it_runs() -> Result<()> {
    let (mut stepper, arm) =
        spawned(&urdf(&two_rods_with(0.0).replace("<link name='base'/>", &rod("base", 0.1, 5.0)))?, ())?;
    let height = |stepper: &Stepper| stepper.world().robot(arm).unwrap().center_of_mass().y;
    let start = height(&stepper);
    for (physics, fall) in
        [(RobotPhysics::FixedBase, 0.0), (RobotPhysics::FreeBase, 4.905), (RobotPhysics::Kinematic, 4.905)]
    {
        stepper.edit(|world| world.insert(arm, physics))?;
        stepper.step(60)?;
        assert_close([start - height(&stepper)], [fall], 1e-3);
    }
    Ok(())
}

#[test]
fn encoders_from_another_thread_are_mirrored_in_each_mode_and_replay() -> Result<()> {
    let mirror = || {
        let mut world = World::new();
        world.set_paused(true);
        world.spawn_model(&two_rods(), (StableId::new("arm"), RobotPhysics::Kinematic)).map(|_| world)
    };
    let tips = in_each_mode_and_replayed(mirror, |runtime| {
        let arm = runtime.query(|world| world.find_by_id("arm"))?.unwrap();
        for reading in 1..=10 {
            let (handle, angle) = (runtime.handle(), f64::from(reading) * 0.3);
            let readings = [("shoulder", 0.1), ("wheel", 7.0), ("elbow", angle)].into();
            std::thread::spawn(move || handle.send(SetJointPositions::new(arm, readings))).join().unwrap()?;
            runtime.step(1)?;
        }
        runtime.query(move |world| (link_position(world, arm, "tip"), world.robot(arm).unwrap().velocities()))
    })?;
    for (tip, velocities) in tips {
        // The last reading is past the elbow's limit, as a real robot's may be.
        assert_near(tip, tip_at(0.1, 3.0), 1e-5);
        assert_close(velocities.values(), [0.0, 18.0], 1e-3);
    }
    Ok(())
}

#[test]
fn a_robot_goes_on_alike_from_a_snapshot_its_bytes_and_a_scene_with_state() -> Result<()> {
    let (mut stepper, arm) = spawned(&urdf(&two_rods_with(0.5))?, ())?;
    stepper.edit(|world| {
        let (mount, tip) = (world.robot_mut(arm)?.separate("mount")?, world.robot(arm)?.link("tip")?);
        world.insert(mount, ForceSensor::new().noise(0.1, 0.01))?;
        world.insert(tip, (Imu::new().noise(0.1, 0.01), Lidar::new(16).rings(3, -1.0, 0.0).noise(0.01)))?;
        floor(world).and_then(|_| world.robot_mut(arm)?.move_to(angles(1.0, -1.0), 1.0))
    })?;
    stepper.step(25)?;
    let (snapshot, folder) = (stepper.world().snapshot()?, tempfile::tempdir().unwrap());
    stepper.world().to_scene_with_state()?.save(folder.path().join("cell.four"))?;
    stepper.step(50)?;

    let mut copies = [World::new(), World::new(), World::new()];
    copies[0].restore(&snapshot)?;
    copies[1].load_snapshot(&snapshot.to_bytes()?).and_then(|read| copies[1].restore(&read))?;
    assert_eq!(copies[2].open_scene(&Scene::load(folder.path().join("cell.four"))?)?, []);
    for mut copy in copies.map(Stepper::new) {
        copy.step(50)?;
        assert_eq!(copy.world().state_hash(), stepper.world().state_hash());
    }
    Ok(())
}

#[test]
fn a_posed_robot_is_saved_and_duplicated_as_a_robot_of_its_own() -> Result<()> {
    let (mut world, folder) = (World::new(), tempfile::tempdir().unwrap());
    let arm = world.spawn_model(&two_rods(), StableId::new("arm"))?;
    world.robot_mut(arm)?.set_positions(angles(0.7, -0.4))?;
    world.to_scene()?.save(folder.path().join("arm.four.json"))?;

    let mut opened = World::new();
    assert_eq!(opened.open_scene(&Scene::load(folder.path().join("arm.four.json"))?)?, []);
    let arm = opened.find_by_id("arm").unwrap();
    let twin = opened.duplicate(arm)?;
    opened.teleport(twin, Transform::at(0.0, 0.0, 2.0))?;
    opened.robot_mut(twin)?.move_to(angles(-0.3, 1.0), 1.0)?;
    let mut stepper = Stepper::new(opened);
    stepper.step(90)?;
    assert_near(link_position(stepper.world(), arm, "tip"), tip_at(0.7, -0.4), 1e-4);
    assert_near(link_position(stepper.world(), twin, "tip"), tip_at(-0.3, 1.0) + Vec3::Z * 2.0, 1e-4);
    Ok(())
}

#[test]
fn a_joint_that_is_given_a_slow_move_at_speed_stops_first() -> Result<()> {
    let (mut stepper, arm) = spawned(&two_rods(), ())?;
    stepper.edit(|world| world.robot_mut(arm)?.move_to([("elbow", 1.0)], 1.0))?;
    stepper.step(30)?;
    stepper.edit(|world| world.robot_mut(arm)?.move_to([("elbow", 0.5)], 5.0))?;
    for _ in 0..300 {
        stepper.step(1)?;
        assert!((0.499..0.75).contains(&stepper.world().robot(arm)?.positions()["elbow"]));
    }
    assert_close(stepper.world().robot(arm)?.positions().values(), [0.0, 0.5], 1e-5);
    Ok(())
}

#[test]
fn a_move_waits_while_its_robot_is_disabled() -> Result<()> {
    let (mut stepper, arm) = spawned(&two_rods(), ())?;
    stepper.edit(|world| {
        world.robot_mut(arm)?.move_to([("elbow", 1.0)], 1.0).and_then(|_| world.set_enabled(arm, false))
    })?;
    stepper.step(90)?;
    stepper.edit(|world| world.set_enabled(arm, true))?;
    stepper.step(30)?;
    assert_close(stepper.world().robot(arm)?.positions().values(), [0.0, 0.5], 1e-4);
    Ok(())
}

#[test]
fn a_motor_reports_its_load_at_a_limit_and_after_sliding_against_friction() -> Result<()> {
    for limits in ["lower='0' upper='2.5'", "lower='-2.5' upper='0'", "lower='0.3' upper='2.5'"] {
        let parts = two_rods_with(0.0).replace("lower='-2.5' upper='2.5'", limits);
        let (mut stepper, arm) = spawned(&urdf(&parts.replace("<limit", "<dynamics friction='40'/><limit"))?, ())?;
        let rest = stepper.world().robot(arm)?.positions();
        for goal in [angles(1.0, -1.0), rest] {
            stepper.edit(|world| world.robot_mut(arm)?.command_positions(goal))?;
            stepper.step(120)?;
            let robot = stepper.world().robot(arm)?;
            assert_close(robot.efforts().values(), robot.holding_efforts().values(), 0.02);
        }
    }
    Ok(())
}

#[test]
fn a_robot_has_the_gravity_of_a_physics_world_on_its_own_node() -> Result<()> {
    let (stepper, arm) = spawned(&two_rods(), PhysicsWorld::new_3d().gravity(Vec3::ZERO))?;
    assert_close(stepper.world().robot(arm)?.holding_efforts().values(), [0.0; 2], 0.0);
    assert_refused(spawned(&two_rods(), PhysicsWorld::new_2d()), ErrorCode::InvalidValue, "3D");
    Ok(())
}

#[test]
fn undo_brings_back_a_posed_robot_and_takes_back_a_pose() -> Result<()> {
    let (mut stepper, arm) = spawned(&two_rods(), ())?;
    stepper.edit(|world| {
        world.robot_mut(arm)?.set_positions(angles(1.0, 0.5))?;
        world.undoable("Pose", |world| world.robot_mut(arm)?.set_positions(angles(-1.0, 2.0)))?;
        world.undoable("Delete", |world| world.despawn(arm))
    })?;
    for [shoulder, elbow] in [[-1.0, 2.0], [1.0, 0.5]] {
        stepper.edit(|world| world.undo().map(drop))?;
        assert_close(stepper.world().robot(arm)?.positions().values(), [shoulder, elbow], 1e-5);
        stepper.step(60)?;
        assert_near(link_position(stepper.world(), arm, "tip"), tip_at(shoulder, elbow), 1e-4);
    }
    Ok(())
}

#[test]
fn a_robot_cannot_be_scaled_once_it_stands_but_its_physics_world_can() -> Result<()> {
    let mut world = World::new();
    let table_top = world.spawn(PhysicsWorld::default())?;
    let cell = world.spawn(Parent(table_top))?;
    let robot = world.spawn_model(&two_rods(), Parent(cell))?;
    let (link, doubled) = (world.robot(robot)?.link("lower")?, Transform::IDENTITY.scale(Vec3::splat(2.0)));
    for node in [cell, robot, link] {
        assert_refused(world.set_transform(node, doubled), ErrorCode::InvalidValue, "a robot cannot be scaled");
        assert_refused(world.teleport(node, doubled), ErrorCode::InvalidValue, "a robot cannot be scaled");
    }
    world.set_transform(table_top, doubled)?;
    let mut stepper = Stepper::new(world);
    stepper.step(30)?;
    assert_near(link_position(stepper.world(), robot, "tip"), 2.0 * tip_at(0.0, 0.0), 1e-4);
    Ok(())
}
