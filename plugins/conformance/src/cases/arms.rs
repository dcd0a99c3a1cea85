//! A six-joint arm with the masses of a small industrial one, at 60 steps a second.

use std::f32::consts::TAU;

use fourfold::JointCommand;

use super::*;
use crate::support::*;

cases! {
    an_arm_holds_still_from_its_first_step_and_reads_its_holding_torques_in_every_one in Three,
    an_arm_follows_a_smooth_cycle_to_a_tenth_of_a_millimetre in Three,
    an_arm_that_is_sent_far_at_once_arrives_without_overshoot_and_within_its_torque in Three,
    an_arm_that_presses_on_a_table_gives_its_torque_limit_and_does_not_sink_in in Three,
}

/// Each link's length along X, its mass and its joint's axis.
const LINKS: [(f32, f32, Vec3); 6] = [
    (0.1, 3.7, Vec3::Y),
    (0.425, 8.4, Vec3::Z),
    (0.39, 2.3, Vec3::Z),
    (0.1, 1.2, Vec3::Z),
    (0.1, 1.2, Vec3::Y),
    (0.1, 1.0, Vec3::X),
];
const BENT: [f32; 6] = [0.7, 0.9, -1.3, 0.6, -0.8, 2.0];

struct Arm {
    joints: Vec<NodeId>,
    hand: NodeId,
}

fn servo(angle: f32) -> JointCommand {
    JointCommand::position(angle, 3.0).max_effort(150.0)
}

impl Arm {
    /// It is stretched out level.
    fn spawn(world: &mut World) -> Result<Self> {
        let (mut joints, mut base, mut x) = (Vec::new(), None, 0.0);
        for (length, mass, axis) in LINKS {
            let shape = Collider::cuboid(length, 0.1, 0.1).mask(Layers::NONE);
            let link = world.spawn((Transform::at(x + length / 2.0, 0.0, 0.0), Body::dynamic().mass(mass), shape))?;
            joints.push(world.spawn((Joint::hinge(base, link, Vec3::X * x, axis), servo(0.0)))?);
            (base, x) = (Some(link), x + length);
        }
        Ok(Self { joints, hand: base.unwrap() })
    }

    fn command(&self, world: &mut World, angles: [f32; 6]) -> Result<()> {
        self.joints.iter().zip(angles).try_for_each(|(&joint, angle)| world.insert(joint, servo(angle)))
    }
}

/// Each link's joint, axis and centre of mass at these angles.
fn kinematics(angles: [f32; 6]) -> [[Vec3; 3]; 6] {
    let (mut joint, mut turn) = (Vec3::ZERO, Quat::IDENTITY);
    std::array::from_fn(|link| {
        let (length, _, axis) = LINKS[link];
        turn *= Quat::from_axis_angle(axis, angles[link]);
        let start = std::mem::replace(&mut joint, Vec3::ZERO);
        joint = start + turn * Vec3::X * length;
        [start, turn * axis, start.midpoint(joint)]
    })
}

fn holding_torques(angles: [f32; 6]) -> [f32; 6] {
    let links = kinematics(angles);
    std::array::from_fn(|joint| {
        let moment = |link: usize| (links[link][2] - links[joint][0]).cross(Vec3::Y * G * LINKS[link].1);
        (joint..6).map(moment).sum::<Vec3>().dot(links[joint][1])
    })
}

fn an_arm_holds_still_from_its_first_step_and_reads_its_holding_torques_in_every_one(subject: Subject) -> Result<()> {
    for angles in [[0.0; 6], BENT] {
        let mut world = subject.world()?;
        let arm = Arm::spawn(&mut world)?;
        arm.joints.iter().zip(angles).try_for_each(|(&joint, angle)| world.set_joint_position(joint, angle))?;
        arm.command(&mut world, angles)?;
        let mut rig = Rig::new(world);
        for step in 0..600 {
            rig.steps(1);
            assert_near(position(rig.world(), arm.hand), kinematics(angles)[5][2], 1e-4);
            for (&joint, torque) in arm.joints.iter().zip(holding_torques(angles)).filter(|_| step > 3) {
                let read = rig.world().joint(joint)?.motor_effort;
                assert!((read - torque).abs() < 1e-3 * torque.abs().max(1.0), "{read} for {torque} in step {step}");
            }
        }
        assert!(rig.world().body(arm.hand)?.sleeping);
        assert_near(rig.world().joint(arm.joints[0])?.force, Vec3::Y * G * 17.8, 0.02);
    }
    Ok(())
}

fn an_arm_follows_a_smooth_cycle_to_a_tenth_of_a_millimetre(subject: Subject) -> Result<()> {
    let mut world = subject.world()?;
    let arm = Arm::spawn(&mut world)?;
    let mut rig = Rig::new(world);
    for step in 1..=480 {
        let angles = BENT.map(|angle| angle * (1.0 - (TAU * step as f32 * DT / 4.0).cos()) / 2.0);
        rig.edit(|world| arm.command(world, angles));
        rig.steps(1);
        assert_near(position(rig.world(), arm.hand), kinematics(angles)[5][2], 1e-4);
    }
    Ok(())
}

fn an_arm_that_is_sent_far_at_once_arrives_without_overshoot_and_within_its_torque(subject: Subject) -> Result<()> {
    let mut world = subject.world()?;
    let arm = Arm::spawn(&mut world)?;
    arm.command(&mut world, BENT)?;
    let mut rig = Rig::new(world);
    for _ in 0..90 {
        rig.steps(1);
        for (&joint, goal) in arm.joints.iter().zip(BENT) {
            let status = rig.world().joint(joint)?;
            assert!(
                status.motor_effort.abs() <= 150.0 && (status.position - goal) * goal.signum() < 0.005,
                "{status:?}"
            );
        }
    }
    assert_near(position(rig.world(), arm.hand), kinematics(BENT)[5][2], 1e-4);
    Ok(())
}

fn an_arm_that_presses_on_a_table_gives_its_torque_limit_and_does_not_sink_in(subject: Subject) -> Result<()> {
    let mut world = subject.world()?;
    let arm = Arm::spawn(&mut world)?;
    world.modify(arm.hand, |collider: &mut Collider| *collider = Collider::sphere(0.05).friction(0.0))?;
    world.spawn((Transform::at(1.0, -0.55, 0.0), Collider::cuboid(1.0, 1.0, 1.0).friction(0.0)))?;
    world.insert(arm.joints[1], JointCommand::position(-0.5, 0.2).max_effort(40.0))?;
    let mut rig = Rig::new(world);
    rig.steps(60);
    assert_near(position(rig.world(), arm.hand), at(1.165, 0.0), 1e-4);
    assert_within(rig.world().joint(arm.joints[1])?.motor_effort, -40.0, 1e-4);
    // The table takes the shoulder's push, and the moment of the weight.
    let press = (40.0 + holding_torques([0.0; 6])[1]) / 1.065;
    assert_within(rig.world().joint(arm.joints[0])?.force.y, G * 17.8 - press, 0.005);
    Ok(())
}
