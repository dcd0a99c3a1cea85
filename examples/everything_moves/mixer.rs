//! A round tray in which paddles keep a few hundred bodies tumbling.

use std::f32::consts::{FRAC_PI_2, TAU};

use fourfold::prelude::*;
use fourfold::{Bundle, Result};
use serde::{Deserialize, Serialize};

pub(crate) const PODIUM_HEIGHT: f32 = 1.6;
pub(crate) const MOTOR_SPEED: f32 = 0.7;
pub(crate) const MOTOR_TORQUE: f32 = 1e6;
const RADIUS: f32 = 7.0;
const BODIES: usize = 300;
const WALL_PIECES: usize = 40;
const PALETTE: [u32; 6] = [0xff6b4a, 0xffc145, 0x35c9a5, 0x3f9bff, 0xb07cff, 0xf4f1ea];

/// Marks a body that is dropped in again when it is knocked out of the tray.
#[derive(Clone, Serialize, Deserialize)]
struct Loose;

impl Component for Loose {
    const NAME: &'static str = "Loose";
}

pub(crate) fn block(width: f32, height: f32, depth: f32, color: u32) -> impl Bundle {
    (
        Mesh::cuboid(width, height, depth),
        Collider::cuboid(width, height, depth),
        Material::new(Color::hex(color)).roughness(0.8),
    )
}

/// At a distance from the middle and an angle around it, facing outwards.
fn around(angle: f32, distance: f32, height: f32) -> Transform {
    let rotation = Quat::from_rotation_y(angle);
    Transform::from(rotation * Vec3::new(0.0, height, distance)).rotation(rotation)
}

fn drop_point(world: &mut World, highest: f32) -> Transform {
    let random = world.random();
    around(random.range(0.0..TAU), random.range(2.8..RADIUS - 1.0), random.range(2.0..highest))
        .rotation(random.rotation())
}

/// Returns the node of the motor's joint.
pub(crate) fn spawn(world: &mut World) -> Result<NodeId> {
    world.spawn((Transform::at(0.0, -0.25, 0.0), block(16.5, 0.5, 16.5, 0x5a6784)))?;
    world.spawn((Transform::at(0.0, PODIUM_HEIGHT / 2.0, 0.0), block(2.2, PODIUM_HEIGHT, 2.2, 0xdfe4ee)))?;
    for piece in 0..WALL_PIECES {
        let angle = TAU * piece as f32 / WALL_PIECES as f32;
        world.spawn((
            around(angle, RADIUS, 0.45),
            block(TAU * (RADIUS + 0.15) / WALL_PIECES as f32, 0.9, 0.3, 0xdfe4ee),
        ))?;
    }

    // The paddles have no body of their own, so they are part of the hub's.
    let hub = world.spawn(Body::dynamic().mass(40.0))?;
    for paddle in 0..3 {
        let mut place = around(TAU * paddle as f32 / 3.0, 4.2, 0.42);
        place.rotation *= Quat::from_rotation_z(-0.6);
        world.spawn((Parent(hub), place, block(1.2, 0.1, 5.0, 0x2c3550)))?;
    }

    let over_a_paddle = Transform::from(around(TAU * 2.0 / 3.0, 5.5, 2.2).position);
    crate::exhibits::caption(world, "Motorised hinge", (Parent(hub), over_a_paddle))?;
    let motor = world.spawn(Joint::hinge(None, hub, Vec3::ZERO, Vec3::Y).motor(MOTOR_SPEED, MOTOR_TORQUE))?;

    let shapes = [
        (Mesh::cuboid(0.5, 0.5, 0.5), Collider::cuboid(0.5, 0.5, 0.5)),
        (Mesh::sphere(0.28), Collider::sphere(0.28)),
        (Mesh::capsule(0.17, 0.45), Collider::capsule(0.17, 0.45)),
    ];
    for (mesh, collider) in shapes.into_iter().cycle().take(BODIES) {
        let place = drop_point(world, 24.0);
        let color = Color::hex(PALETTE[world.random().index(PALETTE.len())]);
        let body = Body::dynamic().angular_velocity(place.rotation * Vec3::X * FRAC_PI_2);
        let look = (mesh, Material::new(color).roughness(0.35));
        world.spawn((place, look, body, collider.restitution(0.3).density(4.0), Draggable::new(), Loose))?;
    }

    world.add_system("return strays", Priority::UPDATE, |world| {
        let strayed = |place: Transform| place.position.with_y(0.0).length() > RADIUS && place.position.y < 0.6;
        let stray = world.find_by_component::<Loose>().find(|&node| world.transform(node).is_ok_and(strayed));
        let Some(stray) = stray else { return Ok(()) };
        let place = drop_point(world, 3.0);
        world.teleport(stray, Transform::from(place.position.with_y(14.0)))?;
        world.body_mut(stray)?.set_velocity(Vec3::ZERO)
    });
    Ok(motor)
}
