//! A ship that is a reference frame with its own physics world, a turntable that is a frame within it, and their cargo.

use fourfold::glam::{DQuat, DVec3};
use fourfold::prelude::*;
use fourfold::{ReferenceFrame, Result};

use crate::paint;

pub(crate) const DECK: Vec2 = Vec2::new(16.0, 7.0);
/// How far the deck is above the water.
pub(crate) const FREEBOARD: f32 = 1.3;

fn block(world: &mut World, parent: NodeId, at: Vec3, size: Vec3, color: u32) -> Result<NodeId> {
    let parts = (Mesh::cuboid(size.x, size.y, size.z), Collider::cuboid(size.x, size.y, size.z), paint(color));
    world.spawn((Parent(parent), Transform::from(at), parts))
}

/// Puts a crate or a ball on the deck.
pub(crate) fn load(world: &mut World, ship: NodeId) -> Result<()> {
    let random = world.random();
    let place = Transform::from(random.point(Vec3::new(-3.5, 0.6, -2.6), Vec3::new(2.0, 3.5, 2.6)));
    let color = [0xffb82e, 0xff5a76, 0x3fc9b8, 0x9a6bff, 0xff7a4a][random.index(5)];
    let (mesh, collider) = match random.index(2) {
        0 => (Mesh::cuboid(0.8, 0.8, 0.8), Collider::cuboid(0.8, 0.8, 0.8).friction(0.15)),
        _ => (Mesh::sphere(0.38), Collider::sphere(0.38).restitution(0.5)),
    };
    world
        .spawn((Parent(ship), place, mesh, collider.density(450.0), paint(color), Body::dynamic(), Tag::new("cargo")))
        .map(drop)
}

pub(crate) fn spawn(world: &mut World, sea: NodeId) -> Result<NodeId> {
    let (origin, rotation) = course(0.0);
    let mut frame = ReferenceFrame::at(origin).rotation(rotation);
    frame.head_for(course(0.01).0, course(0.01).1, 0.01);
    let ship = world.spawn((Parent(sea), frame, PhysicsWorld::new_3d()))?;

    block(world, ship, Vec3::Y * -0.1, Vec3::new(DECK.x, 0.2, DECK.y), 0xe9d3a6)?;
    world.spawn((Parent(ship), Transform::at(0.0, -1.4, 0.0), Mesh::cuboid(DECK.x, 2.4, DECK.y), paint(0xc4362f)))?;
    for (y, height, color) in [(-1.4, 2.4, 0xc4362f), (-0.1, 0.19, 0xe9d3a6)] {
        let bow = Transform::at(DECK.x / 2.0, y, 0.0).scale(Vec3::new(1.5, 1.0, 1.0));
        world.spawn((
            Parent(ship),
            bow,
            Mesh::cylinder(DECK.y / 2.0, height),
            Collider::cylinder(DECK.y / 2.0, height),
            paint(color),
        ))?;
    }
    for side in [-1.0, 1.0] {
        block(world, ship, Vec3::new(0.0, 0.3, side * (DECK.y / 2.0 - 0.1)), Vec3::new(DECK.x, 0.6, 0.2), 0xf4f6fb)?;
        block(
            world,
            ship,
            Vec3::new(side * (DECK.x / 2.0 - 0.1), 0.3, 0.0),
            Vec3::new(0.2, 0.6, DECK.y - 0.4),
            0xf4f6fb,
        )?;
    }
    block(world, ship, Vec3::new(-6.3, 1.1, 0.0), Vec3::new(2.6, 2.2, 4.0), 0xf4f6fb)?;
    block(world, ship, Vec3::new(-6.3, 1.6, 0.0), Vec3::new(2.64, 0.5, 4.04), 0x24365e)?;
    world.spawn((Parent(ship), Transform::at(-6.5, 2.9, 0.0), Mesh::cylinder(0.5, 1.4), paint(0xffb82e)))?;

    // What hangs on the turntable feels its spin, and the ship's motion too.
    let turntable = (ReferenceFrame::at(DVec3::new(5.0, 0.0, 0.0)).spin(DVec3::Y * 1.9), PhysicsWorld::new_3d());
    let turntable = world.spawn((Parent(ship), turntable, Mesh::cylinder(0.12, 6.0), paint(0x2b3247)))?;
    world.spawn((
        Parent(ship),
        Transform::at(5.0, 0.25, 0.0),
        Mesh::cylinder(0.7, 0.5),
        Collider::cylinder(0.7, 0.5),
        paint(0x2b3247),
    ))?;
    world.spawn((Parent(turntable), Transform::at(0.0, 3.3, 0.0), Mesh::cone(1.45, 0.7), paint(0x3fc9b8)))?;
    for index in 0..8 {
        let hook = Quat::from_rotation_y(std::f32::consts::TAU * index as f32 / 8.0) * Vec3::new(1.25, 2.95, 0.0);
        let bob = (
            Mesh::sphere(0.22),
            Collider::sphere(0.22),
            Body::dynamic().damping(0.8),
            paint([0xff5a76, 0xffffff][index % 2]),
        );
        let bob = world.spawn((Parent(turntable), Transform::from(hook - Vec3::Y * 1.6), bob))?;
        world.spawn((Parent(bob), Transform::at(0.0, 0.8, 0.0), Mesh::cylinder(0.02, 1.6), paint(0x2b3247)))?;
        world.insert(bob, Joint::ball(None, bob, hook))?;
    }
    (0..16).try_for_each(|_| load(world, ship))?;
    Ok(ship)
}

/// Where the ship is at a time, and how it lies: round a wide circle, surging, rolling and pitching.
pub(crate) fn course(time: f64) -> (DVec3, DQuat) {
    const RADIUS: f64 = 45.0;
    let heading = DQuat::from_rotation_y((5.0 * time + 2.0 * (0.6 * time).sin()) / RADIUS);
    let tilt = DQuat::from_rotation_x(0.13 * (0.9 * time).sin()) * DQuat::from_rotation_z(0.04 * (1.3 * time).sin());
    (heading * DVec3::new(0.0, f64::from(FREEBOARD) + 0.15 * (1.3 * time).cos(), RADIUS), heading * tilt)
}
