//! Public robots, against Pinocchio's figures and at default settings.

use std::f32::consts::FRAC_PI_2;

use fourfold::glam::{DQuat, DVec3};
use fourfold::{Kinematics, RobotPhysics};
use serde_json::Value;

use super::*;
use crate::support::*;

pub(super) const XARM: &str = "xarm/xarm6_robot.urdf";
pub(super) const PANDA: &str = "example-robot-data/robots/panda_description/urdf/panda.urdf";
const SOLO: &str = "example-robot-data/robots/solo_description/robots/solo12.urdf";

/// Each arm with its tool, and two poses that are far apart.
const ARMS: [(&str, &str, [&[f64]; 2]); 2] = [
    (XARM, "link6", [&[0.0, 0.6, -2.0, 0.0, 0.4, 0.0], &[1.5, -0.5, -0.9, 1.0, 1.2, -2.0]]),
    (PANDA, "panda_hand_tcp", [&[0.0, 0.9, 0.0, -0.8, 0.0, 1.7, 0.8], &[1.5, -0.6, 0.7, -2.2, -1.0, 2.5, -1.0]]),
];

pub(super) fn load(file: &str) -> Model {
    Model::load(corpus_file("urdf").join(file)).unwrap()
}

fn named(tree: &Kinematics, values: &[f64]) -> JointValues {
    tree.joints().map(|joint| joint.name.clone()).zip(values.iter().copied()).collect()
}

fn numbers(list: &Value) -> Vec<f64> {
    serde_json::from_value(list.clone()).unwrap()
}

fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().map(f64::abs).fold(0.0, f64::max)
}

fn reference() -> serde_json::Map<String, Value> {
    let all: Value = std::fs::read_to_string(corpus_file("urdf/reference.json")).unwrap().parse().unwrap();
    Some(all["files"].as_object().unwrap().clone()).filter(|files| files.len() == 4).unwrap()
}

#[test]
#[ignore = "needs FOURFOLD_CORPUS"]
fn poses_masses_and_efforts_are_pinocchios() -> Result<()> {
    for (file, known) in reference() {
        let (model, joints) = (load(&file), serde_json::from_value::<Vec<String>>(known["joints"].clone()).unwrap());
        let tree = model.kinematics()?;
        assert_close([tree.mass()], known["mass"].as_f64(), 1e-5);
        for state in known["states"].as_array().unwrap() {
            let values =
                |key: &str| JointValues::from_iter(joints.iter().map(|name| &**name).zip(numbers(&state[key])));
            let (posed, mut world) = (tree.at(values("positions"))?, World::new());
            world.set_up(fourfold::Up::Z)?;
            let robot = world.spawn_model(&model, RobotPhysics::Kinematic)?;
            world.robot_mut(robot)?.set_positions(values("positions"))?;
            for (link, pose) in state["links"].as_object().unwrap() {
                let (pose, found) = (numbers(pose), posed.link_pose(link)?);
                assert_near(found.position, DVec3::from_slice(&pose).as_vec3(), 2e-6);
                assert_near(link_position(&world, robot, link), found.position, 2e-6);
                let turn = DQuat::from_slice(&pose[3..]) * found.rotation.as_dquat().conjugate();
                assert!(turn.xyz().length() < 2e-6, "{link} of {file}");
            }
            let (efforts, expected) =
                (posed.inverse_dynamics(values("velocities"), values("accelerations"))?, values("efforts"));
            assert_close(joints.iter().map(|name| efforts[name]), expected.values(), 1e-4 * largest(expected.values()));
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs FOURFOLD_CORPUS"]
fn the_command_prints_the_links_and_the_holding_efforts() {
    let known = &reference()[XARM];
    let state = &known["states"][1];
    let pairs = numbers(&state["positions"]).into_iter().zip(1..).map(|(value, joint)| format!("joint{joint}={value}"));
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_fourfold"));
    command.arg("inspect").arg(corpus_file("urdf").join(XARM)).args([
        "--json",
        "--positions",
        &Vec::from_iter(pairs).join(","),
    ]);
    let printed: Value = serde_json::from_slice(&command.output().unwrap().stdout).unwrap();
    assert_close(printed["mass"].as_f64(), known["mass"].as_f64(), 1e-5);
    assert_close(
        numbers(&printed["links"]["link6"])[..3].to_vec(),
        numbers(&state["links"]["link6"])[..3].to_vec(),
        2e-6,
    );
    let model = load(XARM);
    let posed = model.kinematics().and_then(|tree| tree.at(named(tree, &numbers(&state["positions"])))).unwrap();
    assert_close(printed["holding_efforts"]["joint2"].as_f64(), [posed.holding_efforts()["joint2"]], 1e-9);
}

#[test]
#[ignore = "needs FOURFOLD_CORPUS"]
fn the_arms_hold_and_track_and_their_motors_report_inverse_dynamics() -> Result<()> {
    const SECONDS: f64 = 2.0;
    for (file, tool, [start, end]) in ARMS {
        let model = load(file);
        let (tree, (mut stepper, arm)) = (model.kinematics()?, spawned(&model, ())?);
        // The curve of least jerk, with its velocities and accelerations.
        let planned = |steps: f64| {
            let x = steps / 60.0 / SECONDS;
            let shares = [
                x * x * x * (10.0 - 15.0 * x + 6.0 * x * x),
                30.0 * (x * (1.0 - x)).powi(2) / SECONDS,
                60.0 * x * (1.0 - x) * (1.0 - 2.0 * x) / SECONDS / SECONDS,
            ];
            let along =
                |share: f64, base: f64| Vec::from_iter(start.iter().zip(end).map(|(a, b)| base * a + (b - a) * share));
            [along(shares[0], 1.0), along(shares[1], 0.0), along(shares[2], 0.0)].map(|values| named(tree, &values))
        };
        let check = |world: &World, steps: f64, middle: f64| -> Result<()> {
            let (robot, [positions, ..], [midway, velocities, accelerations]) =
                (world.robot(arm)?, planned(steps), planned(middle));
            assert_near(link_position(world, arm, tool), robot.with(positions)?.link_pose(tool)?.position, 2e-5);
            let posed = robot.with(midway)?;
            let (driving, losses) =
                (posed.inverse_dynamics(&velocities, accelerations)?, posed.friction_efforts(&velocities)?);
            let expected = Vec::from_iter(driving.values().zip(losses.values()).map(|(a, b)| a + b).take(start.len()));
            assert_close(robot.efforts().values().take(start.len()), expected.clone(), 0.01 * largest(expected));
            Ok(())
        };
        stepper.edit(|world| world.robot_mut(arm)?.set_positions(named(tree, start)))?;
        stepper.step(600)?;
        check(stepper.world(), 0.0, 0.0)?;
        stepper.edit(|world| world.robot_mut(arm)?.move_to(named(tree, end), SECONDS))?;
        for step in (1..=120).map(f64::from) {
            stepper.step(1).and_then(|()| check(stepper.world(), step, step - 0.5))?;
        }
        stepper.step(60).and_then(|()| check(stepper.world(), 120.0, 120.0))?;
        assert_eq!(stepper.take_warnings(), []);
    }
    Ok(())
}

#[test]
#[ignore = "needs FOURFOLD_CORPUS"]
fn inverse_kinematics_finds_any_pose_that_an_arm_can_have() -> Result<()> {
    let mut random = fourfold::Random::seeded(7);
    for (file, tool, _) in ARMS {
        let model = load(file);
        let (tree, mut found) = (model.kinematics()?, 0);
        let (rest, chain) = (tree.at(tree.rest_positions())?, tree.chain(tool)?);
        for _ in 0..200 {
            let mut within = |[low, high]: [f64; 2]| f64::from(random.range(low as f32..high as f32));
            let drawn = JointValues::from_iter(chain.iter().map(|it| (it.name.clone(), within(it.limits.unwrap()))));
            let target = tree.at(drawn)?.link_pose(tool)?;
            let Ok(positions) = rest.inverse_kinematics(tool, target) else { continue };
            assert!(chain.iter().all(|it| it.clamp(positions[&it.name]) == positions[&it.name]));
            assert!(tree.at(positions)?.link_pose(tool)?.matrix().abs_diff_eq(target.matrix(), 2e-5));
            found += 1;
        }
        assert_eq!(found, 200, "{file}");
    }
    Ok(())
}

#[test]
#[ignore = "needs FOURFOLD_CORPUS"]
fn solo_stands_for_a_minute_on_a_free_base_without_creeping() -> Result<()> {
    let model = load(SOLO);
    let (mut stepper, solo) = spawned(&model, (Transform::at(0.0, 0.25, 0.0), RobotPhysics::FreeBase))?;
    let crouch = [[0.0, 0.8, -1.6], [0.0, 0.8, -1.6], [0.0, -0.8, 1.6], [0.0, -0.8, 1.6]].concat();
    stepper.edit(|world| {
        floor(world).and_then(|_| world.robot_mut(solo)?.set_positions(named(model.kinematics()?, &crouch)))
    })?;
    stepper.step(60)?;
    let (landed, base) =
        (link_position(stepper.world(), solo, "base_link"), stepper.world().robot(solo)?.body("base_link")?);
    // Each leg is two bones of 0.16 m, above a foot.
    assert!((landed.y - 0.32 * 0.8_f32.cos() - 0.016).abs() < 0.003, "{landed}");
    stepper.edit(|world| world.modify(base, |body: &mut Body| *body = body.can_sleep(false)))?;
    stepper.step(3600)?;
    assert_near(link_position(stepper.world(), solo, "base_link"), landed, 1e-4);
    assert_eq!(stepper.take_warnings(), []);
    Ok(())
}

#[test]
#[ignore = "needs FOURFOLD_CORPUS"]
fn the_pandas_fingers_lift_a_box_if_friction_can_bear_it() -> Result<()> {
    const TOOL: &str = "panda_hand_tcp";
    let (model, place) = (load(PANDA), Vec3::new(0.5, 0.025, 0.0));
    // The one motor drives both fingers, so each presses with half of its force. Their friction is 0.5.
    for (force, is_lifted) in [(100.0, true), (24.0, true), (16.0, false)] {
        let (mut stepper, arm) = spawned(&model, ())?;
        let reach = |world: &World, height: f32| {
            let target = Transform::from(place + Vec3::Y * height).rotation(Quat::from_rotation_x(FRAC_PI_2));
            world.robot(arm)?.inverse_kinematics(TOOL, target)
        };
        let load = stepper.edit(|world| {
            world
                .robot_mut(arm)?
                .set_positions(named(model.kinematics()?, &[0.0, 0.0, 0.0, -2.0, 0.0, 2.0, 0.8, 0.04]))?;
            let low = reach(world, 0.0)?;
            world.robot_mut(arm)?.move_to(low, 1.0).and_then(|_| floor(world))?;
            world.spawn((Transform::from(place), Body::dynamic().mass(1.0), Collider::cuboid(0.05, 0.05, 0.05)))
        })?;
        stepper.step(90)?;
        stepper.edit(|world| world.robot_mut(arm)?.set_effort_limits([("panda_finger_joint1", force)]))?;
        stepper.edit(|world| world.robot_mut(arm)?.command_positions([("panda_finger_joint1", 0.0)]))?;
        stepper.step(30)?;
        let high = reach(stepper.world(), 0.3)?;
        stepper.edit(|world| world.robot_mut(arm)?.move_to(high, 2.0))?;
        stepper.step(720)?;
        let found = position(stepper.world(), load);
        assert_near(found, if is_lifted { place + Vec3::Y * 0.3 } else { found.with_y(place.y) }, 5e-4);
    }
    Ok(())
}

#[test]
#[ignore = "needs FOURFOLD_CORPUS"]
fn the_forces_in_legs_add_up_to_the_weight_while_feet_slide_and_motors_stall() -> Result<()> {
    let model = load(SOLO);
    let (tree, (mut stepper, solo)) =
        (model.kinematics()?, spawned(&model, (Transform::at(0.0, 0.29, 0.0), RobotPhysics::FreeBase))?);
    let legs = |bend: f64| named(tree, &[bend, bend, -bend, -bend].map(|it| [0.0, it, -1.6 * it]).concat());
    let hips = stepper.edit(|world| {
        world.spawn((Transform::at(0.0, -0.5, 0.0), Collider::cuboid(20.0, 1.0, 20.0).friction(1.5)))?;
        world.robot_mut(solo)?.set_positions(legs(0.7))?;
        world.robot_mut(solo)?.set_effort_limits(named(tree, &[1.2; 12]))?;
        let hips = ["FL_HAA", "FR_HAA", "HL_HAA", "HR_HAA"].map(|name| world.robot(solo).unwrap().joint(name).unwrap());
        Ok(hips)
    })?;
    stepper.step(90)?;
    stepper.edit(|world| world.robot_mut(solo)?.move_to(legs(1.0), 1.5))?;
    let mut mean = 0.0;
    for _ in 0..120 {
        stepper.step(1)?;
        mean -= hips.iter().map(|&hip| f64::from(stepper.world().joint(hip).unwrap().force.y)).sum::<f64>() / 120.0;
    }
    let weight = tree.links()[0].inertial.mass * GRAVITY;
    assert_close([mean], [weight], 0.02 * weight);
    Ok(())
}
