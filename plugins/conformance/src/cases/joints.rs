//! Joints: periods, limits, motors, gears, loads and breaking.

use std::f32::consts::TAU;

use fourfold::{ErrorCode, JointBroken};

use super::*;
use crate::support::*;

cases! {
    a_pendulum_has_its_period_on_a_hinge_a_rod_a_rope_or_a_ball_joint: HingeJoint DistanceJoint RopeJoint,
    a_rod_also_pushes_and_a_rope_does_not: DistanceJoint RopeJoint,
    a_spring_has_its_frequency_and_its_sag_between_points_on_a_slider_or_on_a_hinge: HingeJoint SliderJoint SpringJoint,
    limits_stop_a_hinge_and_a_slider_and_carry_the_load: HingeJoint SliderJoint,
    a_ball_joint_keeps_within_its_cone_and_carries_a_load_off_every_axis in Three: FixedJoint,
    a_motor_reaches_its_speed_at_the_rate_that_its_torque_allows_and_counts_turns: HingeJoint,
    a_stalled_motor_gives_exactly_its_torque_and_a_brake_holds_only_what_it_can: HingeJoint,
    gears_keep_their_ratio_and_multiply_torque_by_it: GearJoint HingeJoint SliderJoint,
    a_joint_breaks_just_past_its_load_whether_steady_or_a_blow: FixedJoint HingeJoint,
    a_joint_lets_go_while_it_or_its_body_is_disabled_or_gone_and_follows_a_moving_base: FixedJoint,
    a_joint_that_makes_no_sense_is_refused: FixedJoint HingeJoint,
    motors_hold_a_two_link_arm_out_level_and_turn_it_at_their_speed: HingeJoint,
}

/// A wheel of 1 kg on a hinge at its middle, and that hinge's node.
fn wheel(world: &mut World, x: f32, tune: impl Fn(Joint) -> Joint) -> Result<(NodeId, NodeId)> {
    let body = block(world, x, 0.0)?;
    Ok((body, world.spawn(tune(Joint::hinge(None, body, at(x, 0.0), Vec3::Z)))?))
}

fn a_pendulum_has_its_period_on_a_hinge_a_rod_a_rope_or_a_ball_joint(subject: Subject) -> Result<()> {
    let place = at(0.1f32.sin(), -(0.1f32.cos())) * 2.0;
    type Hang = fn(NodeId, Vec3) -> Joint;
    let simple = TAU * (2.0 / G).sqrt();
    // A unit cube adds a sixth to the moment of inertia, when it has to turn as it swings.
    let compound = TAU * ((4.0 + 1.0 / 6.0) / (2.0 * G)).sqrt();
    let kinds: [(Hang, f32); 4] = [
        (|bob, _| Joint::hinge(None, bob, Vec3::ZERO, Vec3::Z), compound),
        (|bob, _| Joint::ball(None, bob, Vec3::ZERO), compound),
        (|bob, place| Joint::distance(None, bob, Vec3::ZERO, place), simple),
        (|bob, place| Joint::rope(None, bob, Vec3::ZERO, place, 2.0), simple),
    ];
    for (hang, expected) in kinds {
        subject.with_world(|mut world| {
            let bob = block(&mut world, place.x, place.y)?;
            let (joint, feature) = (world.spawn(hang(bob, place)), hang(bob, place).feature());
            if !world.physics().capabilities().supports(feature) {
                assert_refused(
                    joint,
                    ErrorCode::UnsupportedPhysicsFeature,
                    &format!(
                        "{}, the solver of this {} physics world, has no {feature}",
                        subject.0.capabilities().name,
                        subject.settings().dimension
                    ),
                );
                return Ok(());
            }
            let mut rig = Rig::new(world);
            assert_within(period(&mut rig, 720, |world| position(world, bob).x), expected, 0.003);
            assert_within(position(rig.world(), bob).length(), 2.0, 1e-3);
            assert_within(rig.world().joint(joint?)?.force.y, G, 0.02);
            Ok(())
        })?;
    }
    Ok(())
}

fn a_rod_also_pushes_and_a_rope_does_not(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let [propped, slack] = [0.0, 5.0].map(|x| block(&mut world, x, 2.0).unwrap());
        let rod = world.spawn(Joint::distance(None, propped, Vec3::ZERO, at(0.0, 2.0)))?;
        world.spawn(Joint::rope(None, slack, at(5.0, 0.0), at(5.0, 2.0), 3.0))?;
        let mut rig = Rig::new(world);
        rig.steps(120);
        assert_near(position(rig.world(), propped), at(0.0, 2.0), 1e-3);
        assert_near(rig.world().joint(rod)?.force, Vec3::Y * G, 0.01);
        assert_near(position(rig.world(), slack), at(5.0, -3.0), 0.01);
        Ok(())
    })
}

fn a_spring_has_its_frequency_and_its_sag_between_points_on_a_slider_or_on_a_hinge(subject: Subject) -> Result<()> {
    for kind in 0..4 {
        subject.with_world(|mut world| {
            let body = block(&mut world, 0.0, -2.0)?;
            let slider = Joint::slider(None, body, at(0.0, -2.0), Vec3::NEG_Y).sprung(40.0, 0.0, 0.0);
            let (joint, rest, inertia) = match kind {
                0 => (Joint::spring(None, body, Vec3::ZERO, at(0.0, -2.0), 40.0, 0.0), 2.0 + G / 40.0, 1.0),
                1 => (slider, G / 40.0, 1.0),
                2 => (slider.motor(0.0, 0.0), G / 40.0, 1.0),
                _ => (Joint::hinge(None, body, at(0.0, -2.0), Vec3::Z).sprung(40.0, 0.0, 0.3), 0.3, 1.0f32 / 6.0),
            };
            let node = world.spawn(joint)?;
            let mut rig = Rig::new(world);
            let found = period(&mut rig, 300, |world| world.joint(node).unwrap().position - rest);
            assert_within(found, TAU * (inertia / 40.0).sqrt(), 0.005);
            rig.edit(|world| world.modify(node, |joint: &mut Joint| joint.spring.as_mut().unwrap().damping = 8.0));
            rig.steps(180);
            assert_within(rig.world().joint(node)?.position, rest, 0.01);
            assert_near(rig.world().joint(node)?.force, Vec3::Y * G, 0.1);
            Ok(())
        })?;
    }
    Ok(())
}

fn limits_stop_a_hinge_and_a_slider_and_carry_the_load(subject: Subject) -> Result<()> {
    for x in [0.0, 16.5, 1000.0] {
        subject.with_world(|mut world| {
            let (arm, carriage) = (block(&mut world, x + 2.0, 0.0)?, block(&mut world, x + 9.0, 0.0)?);
            let hinge = world.spawn(Joint::hinge(None, arm, at(x, 0.0), Vec3::Z).limits(-0.5, 0.2))?;
            let slider =
                world.spawn(Joint::slider(None, carriage, at(x + 9.0, 0.0), at(-3.0, 4.0)).limits(-1.0, 3.0))?;
            let mut rig = Rig::new(world);
            rig.steps(180);
            let [hinge, slider] = [hinge, slider].map(|node| rig.world().joint(node).unwrap());
            assert_near(Vec3::new(hinge.position, slider.position, 0.0), at(-0.5, -1.0), 0.005);
            assert_near(position(rig.world(), carriage), at(x + 9.6, -0.8), 0.005);
            assert_near(hinge.force + slider.force, Vec3::Y * 2.0 * G, 0.1);
            assert_near(hinge.torque, Vec3::Z * G * 2.0 * 0.5f32.cos(), 0.1);
            Ok(())
        })?;
    }
    Ok(())
}

fn a_ball_joint_keeps_within_its_cone_and_carries_a_load_off_every_axis(subject: Subject) -> Result<()> {
    let mut world = subject.world()?;
    let (limb, lean) = (block(&mut world, 2.0, 0.0)?, 0.4f32);
    let socket = world.spawn(Joint::ball_in_cone(None, limb, Vec3::ZERO, Vec3::X, lean).limits(-0.1, 0.1))?;
    let arm = Vec3::new(1.0, 0.5, -2.0);
    let bracket = world.spawn((
        Transform::from(arm + Vec3::Y * 9.0),
        Body::dynamic().mass(3.0),
        Collider::cuboid(1.0, 2.0, 0.5),
    ))?;
    let weld = world.spawn(Joint::fixed(None, bracket, Vec3::Y * 9.0))?;
    let mut rig = Rig::new(world);
    rig.steps(180);
    assert_near(position(rig.world(), limb), at(lean.cos(), -lean.sin()) * 2.0, 0.01);
    assert_near(rig.world().joint(socket)?.torque, Vec3::Z * G * 2.0 * lean.cos(), 0.2);
    assert_near(rig.world().joint(weld)?.force, Vec3::Y * 3.0 * G, 0.05);
    assert_near(rig.world().joint(weld)?.torque, arm.cross(Vec3::Y * 3.0 * G), 0.2);
    Ok(())
}

fn a_motor_reaches_its_speed_at_the_rate_that_its_torque_allows_and_counts_turns(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        // The solver turns a body by less than it should once that is a sizeable angle in a substep.
        world.set_physics(world.physics().iterations(80))?;
        let (_, slow) = wheel(&mut world, 0.0, |joint| joint.motor(10.0, 0.5))?;
        let (_, fast) = wheel(&mut world, 5.0, |joint| joint.motor(-314.0, 1e5))?;
        let (_, creeping) = wheel(&mut world, 9.0, |joint| joint.motor(0.002, 1.0))?;
        let mut rig = Rig::new(world);
        rig.steps(120);
        assert_within(rig.world().joint(slow)?.speed, 0.5 * 6.0 * 2.0, 0.003);
        assert_within(rig.world().joint(slow)?.motor_effort, 0.5, 1e-3);
        rig.steps(180);
        assert_within(rig.world().joint(slow)?.speed, 10.0, 1e-4);
        assert_within(rig.world().joint(fast)?.position, -314.0 * 5.0, 0.002);
        assert_within(rig.world().joint(creeping)?.position, 0.01, 0.01);
        Ok(())
    })
}

fn a_stalled_motor_gives_exactly_its_torque_and_a_brake_holds_only_what_it_can(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let (_, stalled) = wheel(&mut world, 0.0, |joint| joint.motor(2.0, 30.0).sprung(50.0, 5.0, 0.0))?;
        let [holds, slips] = [(10.0, 2.1 * G), (20.0, 1.9 * G)].map(|(x, torque)| {
            let arm = block(&mut world, x + 2.0, 0.0).unwrap();
            world.spawn(Joint::hinge(None, arm, at(x, 0.0), Vec3::Z).motor(0.0, torque)).unwrap()
        });
        let mut rig = Rig::new(world);
        rig.steps(240);
        let [stalled, holds, slips] = [stalled, holds, slips].map(|node| rig.world().joint(node).unwrap());
        assert_near(Vec3::new(stalled.motor_effort, stalled.position * 50.0, stalled.speed), at(30.0, 30.0), 0.1);
        assert_within(holds.motor_effort, 2.0 * G, 0.01);
        assert!(holds.position.abs() < 0.02 && slips.position < -0.3, "{holds:?} {slips:?}");
        Ok(())
    })
}

fn gears_keep_their_ratio_and_multiply_torque_by_it(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let (_, pinion) = wheel(&mut world, 0.0, |joint| joint.motor(6.0, 50.0))?;
        let (_, crown) = wheel(&mut world, 0.8, |joint| joint)?;
        let gear = world.spawn(Joint::gear(pinion, crown, -1.0 / 3.0))?;
        let load = world.spawn((Transform::at(5.0, 0.0, 0.0), Body::dynamic().mass(2.0)))?;
        let rack = world.spawn(Joint::slider(None, load, at(5.0, 0.0), Vec3::Y))?;
        world.spawn(Joint::gear(crown, rack, -0.25))?;
        let mut rig = Rig::new(world);
        rig.steps(300);
        let [pinion, crown, rack, gear] = [pinion, crown, rack, gear].map(|node| rig.world().joint(node).unwrap());
        assert_within(pinion.speed, 6.0, 0.01);
        assert_within(crown.position, -pinion.position / 3.0, 1e-3);
        assert_within(rack.position, pinion.position / 12.0, 1e-3);
        assert_within(gear.torque.z, -2.0 * G * 0.25, 0.01);
        assert_within(pinion.motor_effort, 2.0 * G / 12.0, 0.01);
        Ok(())
    })
}

fn a_joint_breaks_just_past_its_load_whether_steady_or_a_blow(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let mut cases = Vec::new();
        for share in [0.97, 1.03] {
            let x = cases.len() as f32 * 10.0;
            let [hanging, arm, struck] = [0.0, 5.0, 7.0].map(|offset| block(&mut world, x + offset, 0.0).unwrap());
            // The blow and the weight together give 100 N over one step.
            world.add_system("strike", Priority::FORCES, move |world| {
                if world.time().step() == 20 {
                    world.body_mut(struck)?.apply_impulse(Vec3::Y * (G - 100.0) * DT)
                } else {
                    Ok(())
                }
            });
            for joint in [
                Joint::hinge(None, hanging, at(x, 1.0), Vec3::Z).break_force(G * share),
                Joint::fixed(None, arm, at(x + 3.0, 0.0)).break_torque(2.0 * G * share),
                Joint::fixed(None, struck, at(x + 7.0, 0.0)).break_force(100.0 * share),
            ] {
                cases.push((world.spawn(joint)?, joint.body, share < 1.0));
            }
        }
        world.on_any(|world, broken: &JointBroken| log(world, broken.node));
        let mut rig = Rig::new(world);
        rig.steps(90);
        for &(joint, body, breaks) in &cases {
            assert_eq!(
                (!rig.world().has::<Joint>(joint), position(rig.world(), body).y < -1.0),
                (breaks, breaks),
                "{joint}"
            );
        }
        assert_eq!(logged(rig.world()), cases[..3].iter().map(|case| case.0.to_string()).collect::<Vec<_>>());
        Ok(())
    })
}

fn a_joint_lets_go_while_it_or_its_body_is_disabled_or_gone_and_follows_a_moving_base(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let crane =
            world.spawn((Body::kinematic_position(), Motion::moving(Vec3::X), Collider::cuboid(1.0, 1.0, 1.0)))?;
        let load = block(&mut world, 0.0, -0.5)?;
        let joint = world.spawn(Joint::fixed(crane, load, Vec3::ZERO).break_force(1e5).extra_iterations(2))?;
        world.on_any(|world, _: &CollisionStarted| log(world, "touch"));
        let mut rig = Rig::new(world);
        rig.steps(60);
        assert_near(position(rig.world(), load), at(1.0, -0.5), 0.002);
        assert_near(rig.world().body(load)?.velocity, Vec3::X, 0.002);
        assert!(logged(rig.world()).is_empty());

        rig.edit(|world| world.set_enabled(joint, false));
        rig.steps(30);
        assert!(position(rig.world(), load).y < -1.5 && rig.world().joint(joint)?.force == Vec3::ZERO);
        rig.edit(|world| {
            world.set_enabled(joint, true).and(world.modify(joint, |joint: &mut Joint| joint.break_force = None))
        });
        rig.steps(60);
        assert_near(position(rig.world(), load), at(2.5, -0.5), 0.01);
        rig.edit(|world| world.despawn(crane));
        rig.steps(30);
        assert!(position(rig.world(), load).y < -1.5 && rig.world().joint(joint)?.force == Vec3::ZERO);
        Ok(())
    })
}

fn a_joint_that_makes_no_sense_is_refused(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let ((body, hinge), bare) = (wheel(&mut world, 0.0, |joint| joint)?, world.spawn(())?);
        let weld = world.spawn(Joint::fixed(None, body, Vec3::ZERO))?;
        let (before, turns) = (world.state_hash(), Joint::hinge(None, body, Vec3::ZERO, Vec3::Z));
        for (joint, words) in [
            (Joint::hinge(body, body, Vec3::ZERO, Vec3::Z), "at both ends"),
            (Joint::hinge(None, body, Vec3::ZERO, Vec3::ZERO), "axis"),
            (Joint::hinge(None, body, Vec3::NAN, Vec3::Z), "anchor"),
            (turns.limits(1.0, -1.0), "out of order"),
            (turns.friction(-1.0), "friction -1 is negative"),
            (Joint::fixed(None, body, Vec3::ZERO).effort(1.0), "fixed joints take no effort"),
            (turns.motor(1.0, -1.0), "effort is negative"),
            (turns.break_force(0.0), "must be positive"),
            (Joint::fixed(None, body, Vec3::ZERO).motor(1.0, 1.0), "fixed joints take no motor"),
        ] {
            assert_refused(world.spawn(joint), ErrorCode::InvalidValue, words);
        }
        if subject.has(PhysicsFeature::GearJoint) {
            assert_refused(world.spawn(Joint::gear(hinge, weld, 2.0)), ErrorCode::InvalidSceneGraph, "is neither");
        }
        assert_refused(world.spawn(Joint::fixed(bare, body, Vec3::ZERO)), ErrorCode::NotFound, "has no Body");
        assert_eq!(world.state_hash(), before);
        Ok(())
    })
}

fn motors_hold_a_two_link_arm_out_level_and_turn_it_at_their_speed(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let (upper, fore) = (block(&mut world, 1.0, 0.0)?, block(&mut world, 3.0, 0.0)?);
        let shoulder = world.spawn(Joint::hinge(None, upper, Vec3::ZERO, Vec3::Z).motor(0.0, 200.0))?;
        let elbow = world.spawn(Joint::hinge(upper, fore, at(2.0, 0.0), Vec3::Z).motor(0.0, 200.0))?;
        let mut rig = Rig::new(world);
        rig.steps(240);
        assert_near(position(rig.world(), fore), at(3.0, 0.0), 0.01);
        assert_within(rig.world().joint(shoulder)?.motor_effort, 4.0 * G, 0.01);
        assert_within(rig.world().joint(elbow)?.motor_effort, G, 0.01);
        rig.edit(|world| world.modify(shoulder, |joint: &mut Joint| *joint = joint.motor(0.5, 200.0)));
        rig.steps(120);
        // Its inertia is 10.33, and the torque that is left over from its weight takes 32 ms to bring that up to speed.
        let angle = 1.0 - 0.25 * 0.5 * 10.333 / (200.0 - 4.0 * G);
        assert_near(position(rig.world(), fore), at(angle.cos(), angle.sin()) * 3.0, 0.002);
        Ok(())
    })
}
