//! The aircraft: its shape, a simple model of its flight, and what happens when it meets the ground.

use std::f32::consts::FRAC_PI_2;

use fourfold::prelude::*;
use fourfold::{GamepadAxis, GamepadButton, GamepadPressed, Result};
use fourfold_outdoors::Outdoors;
use serde::{Deserialize, Serialize};

/// The radius of the sphere that collides, which reaches to the bottom of its wheels.
const RADIUS: f32 = 1.35;
const START: Vec3 = Vec3::new(300.0, 420.0, 1650.0);
const CRUISE: f32 = 52.0;
/// Below this airspeed its wings do not carry it.
const STALL: f32 = 27.0;
/// It survives meeting ground that is no steeper and no faster than this.
const LEVEL_GROUND: f32 = 0.95;
const HARD_LANDING: f32 = 7.0;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Aircraft {
    pub(crate) velocity: Vec3,
    pub(crate) throttle: f32,
    pub(crate) crashes: u32,
    /// How fast it pitches, yaws and rolls.
    turning: Vec3,
    is_rolling: bool,
}

impl Component for Aircraft {
    const NAME: &str = "Aircraft";
}

fn place(world: &mut World, node: NodeId, at: Vec3, heading: f32, speed: f32) -> Result<()> {
    let (rotation, wind) = (Quat::from_rotation_y(heading), world.wind());
    let aircraft = world.get_mut::<Aircraft>(node)?;
    (aircraft.velocity, aircraft.throttle) =
        if speed > 0.0 { (rotation * Vec3::NEG_Z * speed + wind, 0.6) } else { (Vec3::ZERO, 0.0) };
    (aircraft.turning, aircraft.is_rolling) = (Vec3::ZERO, speed == 0.0);
    world.teleport(node, Transform::from(at).rotation(rotation))
}

fn start_in_the_air(world: &mut World, node: NodeId) -> Result<()> {
    place(world, node, START, 0.2, CRUISE)
}

/// Pitch, yaw, roll and the change of throttle, each from -1 to 1.
fn controls(world: &World) -> [f32; 4] {
    let input = world.input();
    let keys = |plus, minus| f32::from(input.key_held(plus)) - f32::from(input.key_held(minus));
    let pad = |axis| input.gamepad_axis(0, axis);
    let asked = [
        keys(Key::ArrowDown, Key::ArrowUp) - pad(GamepadAxis::LeftY),
        keys(Key::A, Key::D) - pad(GamepadAxis::RightX),
        keys(Key::ArrowLeft, Key::ArrowRight) - pad(GamepadAxis::LeftX),
        keys(Key::W, Key::S) + pad(GamepadAxis::RightTrigger) - pad(GamepadAxis::LeftTrigger),
    ];
    asked.map(|it| it.clamp(-1.0, 1.0))
}

fn fly(world: &mut World, node: NodeId) -> Result<()> {
    let (delta, wind, [pitch, yaw, roll, more]) = (world.time().delta(), world.wind(), controls(world));
    let (mut it, mut pose) = (world.get::<Aircraft>(node)?.clone(), world.transform(node)?);
    let [right, up, nose] = [Vec3::X, Vec3::Y, Vec3::NEG_Z].map(|axis| pose.rotation * axis);
    // All that the wings feel is the air, so the aircraft drifts with the wind.
    let through_air = it.velocity - wind;
    let (speed, carried) = (through_air.dot(nose), (through_air.dot(nose) / STALL).clamp(0.0, 1.0).powi(2));
    it.throttle = (it.throttle + more * 0.5 * delta).clamp(0.0, 1.0);

    // Left alone it levels its wings and its nose, and a bank turns it.
    let levelling = if it.is_rolling { 4.0 } else { 0.9 };
    let pitching =
        (0.6 * pitch * carried - 0.25 * levelling * nose.y) - 0.4 * (1.0 - carried) * f32::from(!it.is_rolling);
    let wanted =
        Vec3::new(pitching, 0.35 * yaw, 1.1 * roll * carried * f32::from(!it.is_rolling) - levelling * right.y);
    it.turning = it.turning.lerp(wanted, 4.0 * delta);
    let banked = Quat::from_rotation_y(0.42 * right.y * carried * delta);
    pose.rotation = (banked * pose.rotation * Quat::from_scaled_axis(it.turning * delta)).normalize();

    let thrust = nose * (5.0 * it.throttle - 3.0 * speed * speed.abs() / (CRUISE * CRUISE));
    let lift = up * (9.81 * up.y.max(0.0) - 2.5 * through_air.dot(up)) * carried
        - right * 1.5 * through_air.dot(right) * carried;
    it.velocity += (thrust + lift + Vec3::NEG_Y * 9.81) * delta;
    if it.is_rolling {
        let brakes = if it.throttle == 0.0 { 5.0 } else { 0.2 };
        let along = it.velocity.dot(nose);
        it.velocity -= right * it.velocity.dot(right) + nose * along.clamp(-brakes * delta, brakes * delta);
    }

    // It moves as far as its sphere can be swept, and then along what that met.
    let mut left = delta;
    it.is_rolling = false;
    for _ in 0..2 {
        let travel = it.velocity * left;
        if travel.length() < 1e-5 {
            break;
        }
        let options = QueryOptions::new().reach(travel.length() + 0.02);
        let hit = world.cast_shape(&Shape::sphere(RADIUS), Transform::from(pose.position), travel, options)?;
        let Some(hit) = hit.filter(|hit| hit.normal.dot(travel) < 0.0) else {
            pose.position += travel;
            break;
        };
        if hit.normal.y < LEVEL_GROUND || hit.normal.dot(up) < 0.85 || hit.normal.dot(it.velocity) < -HARD_LANDING {
            return crash(world, node);
        }
        let share = (hit.distance / travel.length()).min(1.0);
        pose.position += travel * share + hit.normal * 0.001;
        (it.velocity, it.is_rolling, left) =
            (it.velocity.reject_from_normalized(hit.normal), true, left * (1.0 - share));
    }
    if world.water_at(pose.position).is_some_and(|water| pose.position.y - RADIUS < water.position.y) {
        return crash(world, node);
    }
    *world.get_mut(node)? = it;
    world.set_transform(node, pose)
}

fn crash(world: &mut World, node: NodeId) -> Result<()> {
    world.get_mut::<Aircraft>(node)?.crashes += 1;
    start_in_the_air(world, node)
}

/// A high-winged aircraft whose nose is at -Z. Returns its propeller.
fn add_shape(world: &mut World, plane: Parent) -> Result<NodeId> {
    let paint = |color| Material::new(Color::hex(color)).roughness(0.35);
    let (white, red, dark) = (paint(0xf2f0ea), paint(0xd8321f), paint(0x15181d).roughness(0.7));
    let (along_x, along_z) = (Quat::from_rotation_z(FRAC_PI_2), Quat::from_rotation_x(FRAC_PI_2));
    let mut add = |mesh: Mesh, material: &Material, at: [f32; 3], rotation: Quat, scale: [f32; 3]| {
        world.spawn((
            plane,
            mesh,
            material.clone(),
            Transform::from(Vec3::from(at)).rotation(rotation).scale(scale.into()),
        ))
    };
    let outline = [
        (0.0, -2.5),
        (0.36, -2.42),
        (0.48, -2.1),
        (0.56, -1.5),
        (0.6, -0.7),
        (0.58, 0.1),
        (0.46, 1.0),
        (0.28, 2.6),
        (0.12, 4.1),
        (0.0, 4.25),
    ];
    add(Mesh::lathe(&outline.map(Vec2::from))?, &red, [0.0; 3], along_z, [0.95, 1.0, 1.12])?;
    add(Mesh::capsule(0.5, 1.2), &paint(0x16222e).roughness(0.08), [0.0, 0.42, -0.35], along_z, [0.98, 1.15, 0.95])?;
    add(Mesh::capsule(0.78, 1.0), &white, [0.0, 0.93, -0.45], along_x, [0.13, 0.6, 1.0])?;
    add(Mesh::capsule(0.48, 2.4), &white, [0.0, 0.12, 3.75], along_x, [0.09, 1.0, 1.0])?;
    add(Mesh::capsule(0.5, 0.7), &white, [0.0, 0.75, 3.85], Quat::from_rotation_x(0.4), [0.1, 1.0, 1.0])?;
    add(Mesh::capsule(0.36, 0.1), &red, [0.0, 1.2, 4.06], Quat::from_rotation_x(0.4), [0.16, 1.0, 1.3])?;
    add(Mesh::sphere(0.11), &dark, [0.0, -0.3, 3.7], Quat::IDENTITY, [0.5, 1.0, 1.0])?;
    for side in [-1.0, 1.0] {
        let raised = |angle: f32| Quat::from_rotation_z(side * angle) * along_x;
        add(Mesh::capsule(0.78, 3.9), &white, [side * 2.5, 1.0, -0.45], raised(0.035), [0.13, 1.0, 1.0])?;
        add(Mesh::capsule(0.79, 0.35), &red, [side * 4.3, 1.063, -0.45], raised(0.035), [0.135, 1.0, 1.0])?;
        add(Mesh::cylinder(0.035, 2.6), &white, [side * 1.6, 0.3, -0.5], raised(0.56), [1.0; 3])?;
        add(Mesh::cylinder(0.04, 0.95), &white, [side * 0.7, -0.75, -0.9], raised(-0.75), [1.0; 3])?;
        add(Mesh::torus(0.19, 0.1), &dark, [side * 1.05, 0.29 - RADIUS, -0.9], along_x, [1.0; 3])?;
    }
    add(Mesh::cone(0.17, 0.4), &white, [0.0, 0.0, -2.66], along_z.inverse(), [1.0; 3])?;
    add(Mesh::capsule(0.07, 1.8), &dark, [0.0, 0.0, -2.55], Quat::IDENTITY, [1.0, 1.0, 0.25])
}

/// It starts in the air. `runway` is where it stands when it starts on the ground, facing +X.
pub(crate) fn spawn(world: &mut World, runway: Vec3) -> Result<NodeId> {
    let node = world.spawn(Aircraft {
        velocity: Vec3::ZERO,
        throttle: 0.0,
        crashes: 0,
        turning: Vec3::ZERO,
        is_rolling: false,
    })?;
    let propeller = add_shape(world, Parent(node))?;
    world.insert(propeller, Motion::turning(Vec3::Z * 41.0))?;
    start_in_the_air(world, node)?;
    world.add_system("fly", Priority::UPDATE, move |world| fly(world, node));
    let on_runway = move |world: &mut World| place(world, node, runway + Vec3::Y * (RADIUS + 0.01), -FRAC_PI_2, 0.0);
    world.on_any(move |world, pressed: &KeyPressed| match pressed.key {
        Key::R => on_runway(world),
        Key::F => start_in_the_air(world, node),
        _ => Ok(()),
    });
    world.on_any(move |world, pressed: &GamepadPressed| match pressed.button {
        GamepadButton::West => on_runway(world),
        GamepadButton::North => start_in_the_air(world, node),
        _ => Ok(()),
    });
    Ok(node)
}
