//! Trees and loops of joints under load, and what drives them.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fourfold::glam::Mat3;
use fourfold::{ErrorCode, JointCommand};

use super::*;
use crate::support::*;

cases! {
    a_welded_beam_stays_level_under_any_load_and_reads_its_bending_moment: FixedJoint,
    a_light_chain_swings_a_heavy_ball_without_stretching_or_gaining_energy: HingeJoint DistanceJoint,
    a_slider_crank_keeps_its_loop_closed_at_any_speed: HingeJoint SliderJoint,
    two_fingers_lift_a_box_if_their_friction_can_bear_it_and_it_does_not_creep: SliderJoint,
    effort_rotor_inertia_friction_and_damping_each_follow_their_law: HingeJoint,
    a_brake_holds_for_ten_minutes_just_under_its_limit: HingeJoint,
    limits_may_be_several_turns_apart: HingeJoint,
    a_joint_can_begin_away_from_zero_be_renumbered_and_be_put_anywhere_in_its_range: HingeJoint SliderJoint,
    a_command_is_refused_without_a_hinge_or_a_slider_in_its_bundle_or_on_its_node in Three: FixedJoint HingeJoint,
    a_cart_on_motor_driven_wheels_climbs_a_slope_at_their_speed_with_the_torque_of_its_weight: HingeJoint,
    a_joint_carries_the_weight_of_a_soft_body_and_of_a_large_pile: SoftRope SoftVolume SliderJoint,
    a_servo_brakes_in_time_for_a_load_on_a_gear_a_rod_or_its_back: GearJoint SliderJoint DistanceJoint,
    a_joint_that_breaks_does_not_stop_what_broke_it: FixedJoint,
    a_command_of_effort_ends_when_it_is_removed: HingeJoint,
}

/// A body with no collider, whose inertia is the same about every axis.
fn point_mass(world: &mut World, place: Vec3, mass: f32, inertia: f32) -> Result<NodeId> {
    world.spawn((Transform::from(place), Body::dynamic().mass(mass).inertia(Mat3::IDENTITY * inertia)))
}

/// A balanced wheel with an inertia of 2, and its joint.
fn flywheel(world: &mut World, tune: impl Fn(Joint) -> Joint) -> Result<NodeId> {
    let wheel = point_mass(world, Vec3::ZERO, 1.0, 2.0)?;
    world.spawn(tune(Joint::hinge(None, wheel, Vec3::ZERO, Vec3::Z)))
}

fn a_welded_beam_stays_level_under_any_load_and_reads_its_bending_moment(subject: Subject) -> Result<()> {
    for load in subject.bound([1.0, 100.0, 1e5], [1.0, 3.0, 10.0]) {
        subject.with_world(|mut world| {
            let (mut base, mut welds) = (None, Vec::new());
            for (x, mass) in [(0.0, 1.0), (0.5, 1.0), (1.0, 1.0), (1.5, load)] {
                let shape = Collider::cuboid(0.5, 0.2, 0.2);
                let block = world.spawn((Transform::from(at(x + 0.25, 0.0)), Body::dynamic().mass(mass), shape))?;
                welds.push(world.spawn(Joint::fixed(base.replace(block), block, at(x, 0.0)))?);
            }
            let mut rig = Rig::new(world);
            rig.trace(base.unwrap(), 120)
                .into_iter()
                .for_each(|place| assert_near(place, at(1.75, 0.0), subject.bound(1e-6, 3e-3)));
            assert_within(rig.world().joint(welds[0])?.torque.z, G * (2.25 + 1.75 * load), subject.bound(1e-4, 0.01));
            assert_eq!(rig.warnings(), []);
            Ok(())
        })?;
    }
    Ok(())
}

fn a_light_chain_swings_a_heavy_ball_without_stretching_or_gaining_energy(subject: Subject) -> Result<()> {
    for (mass, link) in [(100.0, 0), (subject.bound(1e4, 150.0), 0), (100.0, 1), (100.0, 2)] {
        subject.with_world(|mut world| {
            if link == 1 && is_flat(&world) {
                return Ok(());
            }
            let (mut base, mut nodes) = (None, Vec::new());
            for index in 0..20 {
                let (x, mass) = (index as f32 * 0.1, if index == 19 { mass } else { 1.0 });
                let shape = Collider::cuboid(0.1, 0.03, 0.03).mask(Layers::NONE);
                let body = world.spawn((Transform::from(at(x + 0.05, 0.0)), Body::dynamic().mass(mass), shape))?;
                world.spawn(match link {
                    0 => Joint::hinge(base, body, at(x, 0.0), Vec3::Z),
                    1 => Joint::ball(base, body, at(x, 0.0)),
                    _ => Joint::distance(base, body, at((x - 0.05).max(0.0), 0.0), at(x + 0.05, 0.0)),
                })?;
                nodes.push(*base.insert(body));
            }
            let film = Rig::new(world).trace(nodes[19], 600);
            let (longest, highest) =
                film.iter().fold((0.0f32, -2.0f32), |(far, high), it| (far.max(it.length()), high.max(it.y)));
            assert!(
                longest < subject.bound(1.951, 1.98) && highest < 0.05,
                "{mass} kg on {link}: {longest} m long, {highest} m high"
            );
            // The light links whip, and take some of the energy.
            let late = film[450..].iter().map(|place| place.y).fold(-2.0, f32::max);
            assert!(late > -0.7, "{mass} kg on {link} rises only to {late}");
            Ok(())
        })?;
    }
    Ok(())
}

fn a_slider_crank_keeps_its_loop_closed_at_any_speed(subject: Subject) -> Result<()> {
    for speed in [2.0, 100.0] {
        subject.with_world(|mut world| {
            let crank = point_mass(&mut world, at(0.05, 0.0), 1.0, 0.01)?;
            let rod = point_mass(&mut world, at(0.3, 0.0), 0.5, 0.01)?;
            let piston = point_mass(&mut world, at(0.5, 0.0), 5.0, 0.01)?;
            let drive = world.spawn(Joint::hinge(None, crank, Vec3::ZERO, Vec3::Z).motor(speed, 1e4))?;
            world.spawn(Joint::hinge(crank, rod, at(0.1, 0.0), Vec3::Z))?;
            world.spawn(Joint::hinge(rod, piston, at(0.5, 0.0), Vec3::Z))?;
            world.spawn(Joint::slider(None, piston, at(0.5, 0.0), Vec3::X))?;
            let stroke = |angle: f32| at(0.1 * angle.cos() + (0.16 - (0.1 * angle.sin()).powi(2)).sqrt(), 0.0);
            let start = subject.bound(2.0, 0.0);
            if subject.has(PhysicsFeature::Convergence) {
                world.set_joint_position(drive, start)?;
            } else {
                assert_refused(world.set_joint_position(drive, 2.0), ErrorCode::UnsupportedPhysicsFeature, "in a loop");
            }
            assert_near(position(&world, piston), stroke(start), 1e-5);
            let mut rig = Rig::new(world);
            for _ in 0..300 {
                rig.steps(1);
                assert_near(
                    position(rig.world(), piston),
                    stroke(rig.world().joint(drive)?.position),
                    subject.bound(2e-4, 5e-3),
                );
            }
            assert_within(rig.world().joint(drive)?.position, start + 5.0 * speed, subject.bound(0.002, 0.02));
            Ok(())
        })?;
    }
    Ok(())
}

fn two_fingers_lift_a_box_if_their_friction_can_bear_it_and_it_does_not_creep(subject: Subject) -> Result<()> {
    // Together they bear 2 x 0.8 times their force, and the box weighs 9.81 N.
    for (force, holds) in [(40.0, true), (6.5, true), (5.8, false)] {
        subject.with_world(|mut world| {
            floor(&mut world)?;
            let shape = Collider::cuboid(0.06, 0.06, 0.06).friction(0.8);
            let part = world.spawn((Transform::from(at(0.0, 0.03)), Body::dynamic().mass(1.0), shape))?;
            let palm = world.spawn((Transform::from(at(0.0, 0.1)), Body::kinematic_velocity()))?;
            for side in [-1.0, 1.0] {
                let shape = Collider::cuboid(0.012, 0.06, 0.02).friction(0.8);
                let finger =
                    world.spawn((Transform::from(at(0.045 * side, 0.04)), Body::dynamic().mass(0.05), shape))?;
                world.spawn(Joint::slider(palm, finger, at(0.045 * side, 0.07), Vec3::X).motor(-0.05 * side, force))?;
            }
            let mut rig = Rig::new(world);
            rig.steps(60);
            rig.edit(|world| world.body_mut(palm)?.set_velocity(Vec3::Y * 0.02));
            rig.steps(900);
            assert_near(
                position(rig.world(), part),
                at(0.0, if holds { 0.33 } else { 0.03 }),
                subject.bound(1e-3, 5e-3),
            );
            Ok(())
        })?;
    }
    Ok(())
}

fn effort_rotor_inertia_friction_and_damping_each_follow_their_law(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let mut cases = vec![
            (flywheel(&mut world, |joint| joint.effort(3.0))?, 3.0),
            (flywheel(&mut world, |joint| joint.effort(3.0).friction(1.0))?, 2.0),
            (flywheel(&mut world, |joint| joint.effort(3.0).damping(1.0))?, 3.0 * (1.0 - (-1.0f32).exp())),
        ];
        if subject.has(PhysicsFeature::RotorInertia) {
            cases.push((flywheel(&mut world, |joint| joint.effort(3.0).rotor_inertia(4.0))?, 1.0));
        }
        let held = flywheel(&mut world, |joint| joint.effort(0.99).friction(1.0))?;
        let commanded = flywheel(&mut world, |joint| joint.motor(0.0, 100.0))?;
        world.insert(commanded, JointCommand::effort(-5.0).max_effort(4.0))?;
        let mut rig = Rig::new(world);
        rig.steps(120);
        for (joint, speed) in cases.iter().copied().chain([(commanded, -4.0)]) {
            assert_within(rig.world().joint(joint)?.speed, speed, 1e-3);
        }
        assert_within(rig.world().joint(cases[0].0)?.position, 3.0, subject.bound(1e-4, 1e-3));
        assert_within(rig.world().joint(commanded)?.motor_effort, -4.0, 1e-6);
        assert!(rig.world().joint(held)?.position.abs() < 1e-4, "{:?}", rig.world().joint(held)?);

        rig.edit(|world| world.insert(commanded, JointCommand::speed(1.0)));
        rig.steps(10);
        let status = rig.world().joint(commanded)?;
        assert!((status.speed - 1.0).abs() < 1e-4 && rig.world().get::<Joint>(commanded)?.effort == 0.0, "{status:?}");
        Ok(())
    })
}

fn a_brake_holds_for_ten_minutes_just_under_its_limit(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let weight = world.spawn((Transform::from(at(1.0, 0.0)), Body::dynamic().mass(10.0).can_sleep(false)))?;
        let brake = world.spawn(Joint::hinge(None, weight, Vec3::ZERO, Vec3::Z).motor(0.0, 10.01 * G))?;
        let mut rig = Rig::new(world);
        rig.steps(36_000);
        assert_near(position(rig.world(), weight), at(1.0, 0.0), subject.bound(1e-5, 2e-3));
        assert_within(rig.world().joint(brake)?.motor_effort, 10.0 * G, subject.bound(1e-5, 1e-3));
        Ok(())
    })
}

fn limits_may_be_several_turns_apart(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let joint = flywheel(&mut world, |joint| joint.limits(-TAU, 2.5 * TAU).motor(6.0, 50.0))?;
        let mut rig = Rig::new(world);
        rig.steps(240);
        assert_within(rig.world().joint(joint)?.position, 2.5 * TAU, 1e-5);
        rig.edit(|world| world.modify(joint, |joint: &mut Joint| *joint = joint.motor(-12.0, 50.0)));
        rig.steps(240);
        assert_within(rig.world().joint(joint)?.position, -TAU, 1e-5);
        Ok(())
    })
}

fn a_joint_can_begin_away_from_zero_be_renumbered_and_be_put_anywhere_in_its_range(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        world.set_gravity(Vec3::ZERO)?;
        let (arm, carriage) =
            (point_mass(&mut world, at(0.0, 1.0), 1.0, 0.1)?, point_mass(&mut world, at(0.0, 2.0), 1.0, 0.1)?);
        world.reparent(carriage, arm)?;
        let hinge = Joint::hinge(None, arm, Vec3::ZERO, Vec3::Z).initial_position(FRAC_PI_2).limits(-1.0, 4.0 * PI);
        let hinge = world.spawn(hinge)?;
        let slider = world.spawn(Joint::slider(arm, carriage, at(0.0, 2.0), Vec3::Y).initial_position(2.0))?;
        assert_eq!([hinge, slider].map(|joint| world.joint(joint).unwrap().position), [FRAC_PI_2, 2.0]);
        world.set_joint_position(hinge, 3.0 * PI)?;
        world.set_joint_position(slider, 5.0)?;
        assert_near(position(&world, carriage), at(-5.0, 0.0), 1e-5);
        assert_refused(world.set_joint_position(hinge, -2.0), ErrorCode::InvalidValue, "outside its limits");
        assert_refused(world.set_joint_position(slider, f32::NAN), ErrorCode::InvalidValue, "not finite");

        let mut rig = Rig::new(world);
        rig.steps(10);
        assert_within(rig.world().joint(hinge)?.position, 3.0 * PI, 1e-6);
        rig.edit(|world| world.modify(slider, |joint: &mut Joint| joint.initial_position = 1.0));
        rig.edit(|world| world.insert(hinge, JointCommand::position(0.0, subject.bound(20.0, 1.0))));
        rig.edit(|world| world.insert(slider, JointCommand::position(4.0, 1.0)));
        rig.steps(subject.bound(60, 900));
        assert_near(position(rig.world(), carriage), at(5.0, 0.0), 1e-4);
        assert_eq!(rig.warnings(), []);
        Ok(())
    })
}

fn a_command_is_refused_without_a_hinge_or_a_slider_in_its_bundle_or_on_its_node(subject: Subject) -> Result<()> {
    let mut world = subject.world()?;
    let (body, command) = (block(&mut world, 0.0, 0.0)?, JointCommand::speed(1.0));
    let hinge = world.spawn((command, Joint::hinge(None, body, Vec3::ZERO, Vec3::Z)))?;
    let weld = Joint::fixed(None, body, Vec3::ZERO);
    for refused in
        [world.spawn(command).map(drop), world.spawn((weld, command)).map(drop), world.insert(hinge, (weld, command))]
    {
        assert!(refused.is_err_and(|error| format!("{error:#}").contains("needs a hinge or a slider")));
    }
    Ok(())
}

fn a_cart_on_motor_driven_wheels_climbs_a_slope_at_their_speed_with_the_torque_of_its_weight(
    subject: Subject,
) -> Result<()> {
    subject.with_world(|mut world| {
        let slope = 0.2f32;
        world.set_gravity(Quat::from_rotation_z(-slope) * Vec3::NEG_Y * G)?;
        floor(&mut world)?;
        let cart = world.spawn((
            Transform::from(at(0.0, 0.3)),
            Body::dynamic().mass(200.0),
            Collider::cuboid(1.0, 0.2, 0.6),
        ))?;
        let (mut axles, flat) = (Vec::new(), is_flat(&world));
        for (x, z) in [(-0.5, 0.4), (0.5, 0.4), (-0.5, -0.4), (0.5, -0.4)].into_iter().take(if flat { 2 } else { 4 }) {
            let tyre = Collider::cylinder(0.2, 0.1).rotation(Quat::from_rotation_x(FRAC_PI_2));
            let (place, tyre) = (Vec3::new(x, 0.2, z), if flat { Collider::circle(0.2) } else { tyre });
            let wheel = world.spawn((Transform::from(place), Body::dynamic().mass(1.0), tyre.friction(1.0)))?;
            axles.push(world.spawn(Joint::hinge(cart, wheel, place, Vec3::Z).motor(-10.0, 100.0))?);
        }
        let mut rig = Rig::new(world);
        rig.steps(120);
        let film = rig.trace(cart, 300);
        assert_near(film[300] - film[0], at(10.0, 0.0), 0.01);
        let torque: f32 = axles.iter().map(|&axle| rig.world().joint(axle).unwrap().motor_effort).sum();
        assert_within(torque, -(200.0 + axles.len() as f32) * G * slope.sin() * 0.2, 0.01);
        Ok(())
    })
}

fn a_joint_carries_the_weight_of_a_soft_body_and_of_a_large_pile(subject: Subject) -> Result<()> {
    for load in 0..3 {
        subject.with_world(|mut world| {
            let tray = world.spawn((
                Transform::from(at(0.0, -0.1)),
                Body::dynamic().mass(10.0),
                Collider::cuboid(12.0, 0.2, 4.0),
            ))?;
            let scale = world.spawn(Joint::slider(None, tray, Vec3::ZERO, Vec3::Y).motor(0.0, 1e4))?;
            match load {
                0 => _ = world.spawn((Transform::from(at(0.0, 0.52)), SoftBody::cuboid(1.0, 1.0, 1.0).mass(6.0)))?,
                1 => {
                    _ = world
                        .spawn(SoftBody::rope(at(0.0, -0.3), at(0.0, -2.0), 0.02).mass(6.0).tie(at(0.0, -0.3), tray))?
                }
                _ => {
                    for index in 0..60 {
                        let place =
                            Transform::from(at((index % 20) as f32 * 0.5 - 5.0, 0.2 + (index / 20) as f32 * 0.4));
                        world.spawn((place, Body::dynamic().mass(0.1), Collider::cuboid(0.4, 0.4, 0.4)))?;
                    }
                }
            }
            let mut rig = Rig::new(world);
            rig.steps(240);
            println!("load {load}");
            assert_near(position(rig.world(), tray), at(0.0, -0.1), 1e-4);
            assert_within(rig.world().joint(scale)?.motor_effort, 16.0 * G, 0.02);
            Ok(())
        })?;
    }
    Ok(())
}

fn a_servo_brakes_in_time_for_a_load_on_a_gear_a_rod_or_its_back(subject: Subject) -> Result<()> {
    for load in 0..3 {
        subject.with_world(|mut world| {
            let (carriage, shape) = (Body::dynamic().mass(1.0), Collider::cuboid(4.0, 0.2, 4.0).friction(1.0));
            let carriage = world.spawn((Transform::from(at(0.0, -0.1)), carriage, shape))?;
            let command = JointCommand::position(0.5, 1.0).max_effort(40.0);
            let servo = world.spawn((Joint::slider(None, carriage, Vec3::ZERO, Vec3::X), command))?;
            if load == 0 {
                world.spawn((
                    Transform::from(at(0.0, 0.1)),
                    Body::dynamic().mass(20.0),
                    Collider::cuboid(1.0, 0.2, 1.0),
                ))?;
            } else {
                let weight = point_mass(&mut world, at(9.0, 0.0), 200.0, 1.0)?;
                let guide = world.spawn(Joint::slider(
                    None,
                    weight,
                    at(9.0, 0.0),
                    if load == 1 { Vec3::Y } else { Vec3::X },
                ))?;
                world.spawn(match load {
                    1 => Joint::gear(servo, guide, -0.015),
                    _ => Joint::distance(carriage, weight, Vec3::ZERO, at(9.0, 0.0)),
                })?;
            }
            let film = Rig::new(world).trace(carriage, 360);
            assert!(
                film.iter().all(|place| place.x < 0.501) && film[360].x > 0.4999,
                "load {load}: {:?}",
                film.iter().step_by(20).map(|it| it.x).collect::<Vec<_>>()
            );
            Ok(())
        })?;
    }
    Ok(())
}

fn a_joint_that_breaks_does_not_stop_what_broke_it(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        world.set_gravity(Vec3::ZERO)?;
        let post = block(&mut world, 0.0, 0.0)?;
        let weld = world.spawn(Joint::fixed(None, post, Vec3::ZERO).break_force(100.0))?;
        let body = Body::dynamic().mass(999.0).velocity(Vec3::X * 10.0);
        let truck = world.spawn((Transform::from(at(-3.0, 0.0)), body, Collider::cuboid(1.0, 1.0, 1.0)))?;
        let mut rig = Rig::new(world);
        rig.steps(30);
        assert!(!rig.world().has::<Joint>(weld));
        assert_within(rig.world().body(truck)?.velocity.x, 9.99, subject.bound(1e-3, 3e-3));
        Ok(())
    })
}

fn a_command_of_effort_ends_when_it_is_removed(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        let hinge = flywheel(&mut world, |joint| joint)?;
        world.insert(hinge, JointCommand::effort(1.0))?;
        let mut rig = Rig::new(world);
        rig.steps(60);
        let speed = rig.world().joint(hinge)?.speed;
        rig.edit(|world| world.remove::<JointCommand>(hinge).map(drop));
        rig.steps(60);
        assert_within(rig.world().joint(hinge)?.speed, speed, 1e-5);
        Ok(())
    })
}
