//! A 2D world on a board. Shapes fall past pegs and a motor-driven paddle, and a sensor sends them back to the top.

use std::f32::consts::TAU;

use fourfold::Result;
use fourfold::prelude::*;

use crate::PALETTE;

const HALF_WIDTH: f32 = 2.2;
const HEIGHT: f32 = 5.6;
const BACKING: u32 = 0x1b2236;
const INK: Color = Color::linear(0.55, 0.62, 0.78);

fn drop_point(world: &mut World, spread: f32) -> Transform {
    Transform::from(
        world.random().point(Vec3::new(-1.9, HEIGHT - 0.3 - spread, 0.02), Vec3::new(1.9, HEIGHT - 0.3, 0.03)),
    )
}

pub(crate) fn spawn(world: &mut World, place: Transform) -> Result<()> {
    // The board's own node is outside the 2D world, so its collider stops what flies about in the yard.
    let (width, middle) = (2.0 * HALF_WIDTH + 0.3, Vec3::new(0.0, HEIGHT / 2.0, -0.1));
    let solid = Collider::cuboid(width, HEIGHT + 0.3, 0.18).offset(middle);
    let board = world.spawn((place, PhysicsWorld::new_2d().gravity(Vec3::NEG_Y * 5.0), solid))?;
    let backing = world.spawn((
        Parent(board),
        Transform::from(middle),
        Mesh::cuboid(width, HEIGHT + 0.3, 0.18),
        Material::new(Color::hex(BACKING)),
    ))?;

    let walls = [[0.45, 0.0], [0.45, 0.45], [HALF_WIDTH, 1.2], [HALF_WIDTH, HEIGHT]].map(Vec2::from);
    let outline: Vec<_> =
        walls.into_iter().chain(walls.iter().rev().map(|wall| *wall * Vec2::new(-1.0, 1.0))).collect();
    let drawn = Mesh::polyline(outline.iter().chain(&outline[..1]).map(|corner| corner.extend(0.01)).collect())?;
    world.spawn((
        Parent(board),
        Collider::new(Shape::closed_chain(&outline)).friction(0.1),
        drawn,
        Material::unlit(INK),
    ))?;

    for (row, column) in (0..3).flat_map(|row| (0..6 - row % 2).map(move |column| (row, column))) {
        let place = Transform::at((column as f32 + (row % 2) as f32 / 2.0 - 2.5) * 0.66, 4.5 - row as f32 * 0.58, 0.01);
        world.spawn((
            Parent(board),
            place,
            Mesh::circle(0.06),
            Collider::circle(0.06).restitution(0.5),
            Material::unlit(INK),
        ))?;
    }
    let hub = Vec3::new(0.0, 2.05, 0.01);
    let paddle = world.spawn((Parent(board), Transform::from(hub), Body::dynamic()))?;
    for (width, height) in [(1.7, 0.1), (0.1, 1.7)] {
        world.spawn((
            Parent(paddle),
            Mesh::rectangle(width, height),
            Collider::rectangle(width, height),
            Material::unlit(INK),
        ))?;
    }
    world.spawn(Joint::hinge(None, paddle, hub, Vec3::Z).motor(1.2, 10.0))?;

    let spike =
        |corner: u32| Quat::from_rotation_z(TAU * corner as f32 / 10.0) * Vec3::X * [0.17, 0.09][corner as usize % 2];
    let star: Vec<_> = (0..10).map(|corner| spike(corner).truncate()).collect();
    let shapes = [
        (Mesh::circle(0.13), Collider::circle(0.13)),
        (Mesh::rectangle(0.22, 0.22), Collider::rectangle(0.22, 0.22)),
        (Mesh::polygon(&star)?, Collider::polygon(&star)),
    ];
    for ((mesh, collider), color) in shapes.into_iter().cycle().zip(PALETTE.into_iter().cycle()).take(42) {
        let place = drop_point(world, 2.2);
        world.spawn((
            Parent(board),
            place,
            Body::dynamic(),
            mesh,
            collider.friction(0.1),
            Material::unlit(Color::hex(color)),
        ))?;
    }

    // The bodies keep their poses and velocities when their world is given another solver.
    world.on_any(move |world, pressed: &KeyPressed| {
        if pressed.key != Key::B {
            return Ok(());
        }
        let is_rapier = world.get::<PhysicsWorld>(board)?.capabilities().name == "rapier2d";
        let (solver, color) = if is_rapier { ("box2d", 0x33203a) } else { ("rapier2d", BACKING) };
        world.modify(board, |physics: &mut PhysicsWorld| *physics = physics.solver(solver))?;
        world.set(backing, Material::new(Color::hex(color)))
    });

    let drain = world.spawn((Parent(board), Collider::rectangle(0.8, 0.3).sensor()))?;
    world.on(drain, |world, entered: &SensorEntered| {
        let place = drop_point(world, 0.2);
        world.teleport(entered.other, place)?;
        world.body_mut(entered.other)?.set_velocity(Vec3::ZERO)
    })?;
    Ok(())
}
