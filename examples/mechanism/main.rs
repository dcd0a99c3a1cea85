//! A motor turns a shaft, and through a gear a crank and a rack. The crank's piston knocks a sprung flap, and the rack's
//! carriage stretches a spring and reverses the motor at a limit switch at each end.

mod parts;

use fourfold::Result;
use fourfold::prelude::*;

use parts::{BRASS, DARK, RED, STEEL, TEAL, block, coil, paint, pin, wheel};

const CONTROLS: &str = "up, down: speed   D: debug lines   space: pause   drag: orbit";
const MOTOR_SPEED: f32 = 5.0;
const MOTOR_TORQUE: f32 = 400.0;
/// The radii of the two wheels' pitch circles.
const PINION: f32 = 0.4;
const CROWN: f32 = 1.2;
const RACK_HEIGHT: f32 = -CROWN - 0.12;
const TRAVEL: f32 = 3.0;

fn at(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3::new(x, y, z)
}

/// Returns the nodes of the motor's joint and of the large wheel's.
fn drive(world: &mut World) -> Result<(NodeId, NodeId)> {
    let middle = Quat::from_rotation_z(2.5) * Vec3::X * (PINION + CROWN);
    let shaft = wheel(world, middle, PINION, 10, 2.5, BRASS)?;
    world.spawn((
        Transform::from(middle.with_z(-0.75)).rotation(parts::facing()),
        Mesh::cylinder(0.55, 1.0),
        paint(TEAL),
    ))?;
    let motor = world.spawn(Joint::hinge(None, shaft, middle, Vec3::Z).motor(MOTOR_SPEED, MOTOR_TORQUE))?;

    // It is turned by half a tooth, so that the teeth mesh.
    let crown = wheel(world, Vec3::ZERO, CROWN, 30, 2.5 + std::f32::consts::PI / 30.0, STEEL)?;
    let bearing = world.spawn(Joint::hinge(None, crown, Vec3::ZERO, Vec3::Z))?;
    world.spawn(Joint::gear(motor, bearing, -PINION / CROWN))?;

    let (crank, wrist) = (at(0.75, 0.0, 0.3), at(3.35, 0.0, 0.3));
    let rod = world.spawn((
        Transform::from(crank.midpoint(wrist)),
        Body::dynamic().mass(2.0),
        block(2.6, 0.16, 0.1, BRASS),
    ))?;
    let piston =
        world.spawn((Transform::from(wrist.with_z(0.0)), Body::dynamic().mass(3.0), block(0.8, 0.5, 0.44, RED)))?;
    [-1.3, 1.3].into_iter().try_for_each(|x| world.spawn((Parent(rod), pin(Vec3::X * x, 0.14, 0.2))).map(drop))?;
    world.spawn(Joint::hinge(crown, rod, crank, Vec3::Z))?;
    world.spawn(Joint::ball(rod, piston, wrist))?;
    world.spawn(Joint::slider(None, piston, wrist, Vec3::X))?;
    for y in [-0.3, 0.3] {
        world.spawn((Transform::at(2.55, y, -0.5), Mesh::cuboid(2.3, 0.08, 1.4), paint(DARK)))?;
    }

    let pivot = at(3.87, 1.9, 0.0);
    let flap = world.spawn((
        Transform::from(pivot - Vec3::Y * 0.85),
        Body::dynamic().mass(1.0),
        block(0.12, 2.0, 0.3, TEAL),
    ))?;
    world.spawn(pin(pivot.with_z(-0.5), 0.12, 1.5))?;
    world.spawn(Joint::hinge(None, flap, pivot, Vec3::Z).limits(-0.35, 1.0).sprung(40.0, 0.6, -0.5))?;
    Ok((motor, bearing))
}

fn carriage(world: &mut World, bearing: NodeId) -> Result<()> {
    let home = Vec3::Y * (RACK_HEIGHT - 0.1);
    let carriage = world.spawn((
        Transform::from(home),
        Body::dynamic().mass(4.0),
        block(2.0 * TRAVEL + 0.6, 0.26, 0.24, BRASS),
    ))?;
    let pitch = std::f32::consts::TAU * CROWN / 30.0;
    for tooth in -12..=12 {
        world.spawn((
            Parent(carriage),
            Transform::at((tooth as f32 + 0.44) * pitch, 0.2, 0.0),
            Mesh::cuboid(0.1, 0.16, 0.2),
            paint(BRASS),
        ))?;
    }
    world.spawn((Parent(carriage), Transform::at(0.0, -0.4, 0.0), block(0.3, 0.6, 0.24, RED)))?;
    let slider = world.spawn(Joint::slider(None, carriage, home, Vec3::X).limits(-TRAVEL - 0.3, TRAVEL + 0.3))?;
    world.spawn(Joint::gear(bearing, slider, CROWN))?;

    let (post, hook) = (at(-5.6, home.y - 0.5, 0.3), at(0.0, home.y - 0.5, 0.3));
    world.spawn(pin(post.with_z(-0.4), 0.16, 1.7))?;
    world.spawn((Parent(carriage), pin(hook - home - Vec3::Z * 0.1, 0.08, 0.4)))?;
    let spring = world.spawn((
        Transform::from(post),
        coil()?,
        paint(STEEL),
        Joint::spring(None, carriage, post, hook, 12.0, 0.5),
    ))?;
    world.add_system("stretch the spring's mesh", Priority::CONSTRAINTS, move |world| {
        let length = world.joint(spring)?.position;
        world.update_transform(spring, |coil| coil.scale.x = length)
    });
    Ok(())
}

fn limit_switch(world: &mut World, motor: NodeId, side: f32) -> Result<()> {
    let place = at(side * (TRAVEL + 0.05), RACK_HEIGHT - 0.85, 0.0);
    let switch = world.spawn((Transform::from(place), Collider::cuboid(0.5, 0.3, 0.3).sensor()))?;
    world.spawn((Transform::from(place + at(0.0, -0.22, -0.5)), Mesh::cuboid(0.7, 0.3, 1.4), paint(DARK)))?;
    let lamp = world.spawn((Transform::from(place + at(0.0, -0.22, 0.2)), Mesh::sphere(0.13), paint(0x30363f)))?;
    let light =
        move |world: &mut World, color| world.modify(lamp, |lamp: &mut Material| lamp.emissive = Color::hex(color));
    world.on(switch, move |world, _: &SensorEntered| {
        set_speed(world, motor, |speed| speed.abs() * side)?;
        light(world, 0x55ff77)
    })?;
    world.on(switch, move |world, _: &SensorExited| light(world, 0)).map(drop)
}

fn set_speed(world: &mut World, motor: NodeId, change: impl FnOnce(f32) -> f32) -> Result<()> {
    world.modify(motor, |joint: &mut Joint| {
        *joint = joint.motor(change(joint.motor.map_or(0.0, |m| m.speed)), MOTOR_TORQUE)
    })
}

fn main() -> Result<()> {
    let mut world = World::new();
    world.spawn((
        Camera::perspective().fov(0.5),
        Orbit::around(at(0.1, -0.15, 0.0)).distance(15.8).angles(0.14, 0.16),
    ))?;
    world.spawn(Light::sun().direction(at(0.35, -0.55, -0.75)))?;
    world.spawn((
        Transform::at(0.0, -0.2, -1.3),
        Mesh::cuboid(13.0, 5.8, 0.2),
        Material::new(Color::hex(0x55627f)).roughness(0.9),
    ))?;

    let (motor, bearing) = drive(&mut world)?;
    carriage(&mut world, bearing)?;
    limit_switch(&mut world, motor, -1.0)?;
    limit_switch(&mut world, motor, 1.0)?;

    world.on_any(move |world, pressed: &KeyPressed| {
        match pressed.key {
            Key::ArrowUp => set_speed(world, motor, |speed| (speed * 1.25).clamp(-12.0, 12.0))?,
            Key::ArrowDown => set_speed(world, motor, |speed| speed / 1.25)?,
            Key::D => world.set_debug_draw(if world.debug_draw() == DebugDraw::NONE {
                DebugDraw::PHYSICS
            } else {
                DebugDraw::NONE
            }),
            Key::Space => world.set_paused(!world.is_paused()),
            Key::Escape => world.exit(),
            _ => {}
        }
        Ok(())
    });
    Runtime::builder(world).title(format!("Mechanism   |   {CONTROLS}")).options(Options::from_args()).run()
}
