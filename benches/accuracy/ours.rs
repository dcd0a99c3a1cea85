//! Runs a scene in fourfold, with every setting at its default.

use std::f32::consts::FRAC_PI_2;

use fourfold::prelude::*;
use fourfold::{JointCommand, Result};

use crate::scene::{Drive, Form, Frame, Kind, Link, Part, PartState, Scene};

fn spawn_part(world: &mut World, part: &Part) -> Result<NodeId> {
    let collider = match part.form {
        Form::Cuboid(size) => Collider::cuboid(size.x as f32, size.y as f32, size.z as f32),
        Form::Sphere(radius) => Collider::sphere(radius as f32),
        Form::Wheel(radius, width) => {
            Collider::cylinder(radius as f32, width as f32).rotation(Quat::from_rotation_x(FRAC_PI_2))
        }
    };
    let collider = (collider.friction(part.friction as f32).restitution(u8::from(part.is_elastic).into()))
        .mask(if part.collides { Layers::ALL } else { Layers::NONE })
        .surface_velocity(part.surface_velocity.as_vec3());
    let body =
        Body::dynamic().mass(part.mass as f32).velocity(part.velocity.as_vec3()).angular_velocity(part.spin.as_vec3());
    world.spawn((
        Transform::from(part.position.as_vec3()),
        if part.mass > 0.0 { body } else { Body::fixed() },
        collider,
    ))
}

fn spawn_link(world: &mut World, link: &Link, parts: &[NodeId]) -> Result<NodeId> {
    let (base, body, anchor, axis) =
        (link.base.map(|base| parts[base]), parts[link.body], link.anchor.as_vec3(), link.axis.as_vec3());
    let joint = match link.kind {
        Kind::Weld => Joint::fixed(base, body, anchor),
        Kind::Hinge => Joint::hinge(base, body, anchor, axis),
        Kind::Slider => Joint::slider(base, body, anchor, axis),
        Kind::Ball => Joint::ball(base, body, anchor),
    };
    let joint =
        joint.friction(link.friction as f32).damping(link.damping as f32).rotor_inertia(link.rotor_inertia as f32);
    world.spawn(match link.drive {
        Drive::Effort(effort) => joint.effort(effort as f32),
        Drive::Motor { speed, max_effort } => joint.motor(speed as f32, max_effort as f32),
        Drive::None | Drive::Servo { .. } => joint,
    })
}

fn frame(world: &World, parts: &[NodeId], joints: &[NodeId]) -> Result<Frame> {
    let part = |&node: &NodeId| {
        let (transform, body) = (world.transform(node)?, world.body(node)?);
        let (position, rotation) = (transform.position.as_dvec3(), transform.rotation.as_dquat());
        Ok(PartState { position, rotation, velocity: body.velocity.as_dvec3(), spin: body.angular_velocity.as_dvec3() })
    };
    let joint = |&node: &NodeId| world.joint(node).map(|status| [status.position, status.motor_effort].map(f64::from));
    Ok(Frame {
        parts: parts.iter().map(part).collect::<Result<_>>()?,
        joints: joints.iter().map(joint).collect::<Result<_>>()?,
    })
}

/// The first frame is from before any step.
pub(crate) fn run(scene: &Scene) -> Result<Vec<Frame>> {
    let mut world = World::new();
    world.set_gravity(scene.gravity.as_vec3())?;
    world.set_paused(true);
    let parts = scene.parts.iter().map(|part| spawn_part(&mut world, part)).collect::<Result<Vec<_>>>()?;
    let joints = scene.links.iter().map(|link| spawn_link(&mut world, link, &parts)).collect::<Result<Vec<_>>>()?;
    let servos: Vec<_> = joints.iter().copied().zip(scene.links.iter().map(|link| link.drive.clone())).collect();
    world.add_system("servos", Priority::UPDATE, move |world| {
        for (joint, drive) in &servos {
            if let Drive::Servo { goals, max_effort } = drive {
                let goal = goals[world.time().step() as usize + 1] as f32;
                world.insert(*joint, JointCommand::position(goal, 10.0).max_effort(*max_effort as f32))?;
            }
        }
        Ok(())
    });
    let mut frames = vec![frame(&world, &parts, &joints)?];
    let mut runtime = Runtime::builder(world).mode(Mode::MainThread).solver_threads(1).start()?;
    for _ in 0..scene.steps {
        let (parts, joints) = (parts.clone(), joints.clone());
        runtime.step(1)?;
        frames.push(runtime.query(move |world| frame(world, &parts, &joints))??);
    }
    Ok(frames)
}
