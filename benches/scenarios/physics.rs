//! Mechanisms, and physics scenes that would show a cost which grows faster than its work.

use std::f32::consts::TAU;
use std::time::Instant;

use fourfold::prelude::*;
use fourfold::{JointCommand, Random, Result, Volume};
use serde_json::Value;

use crate::measure::spread;

/// The length of each link of an arm, its mass and its joint's axis.
const LINKS: [(f32, f32, Vec3); 6] = [
    (0.1, 3.7, Vec3::Y),
    (0.425, 8.4, Vec3::Z),
    (0.39, 2.3, Vec3::Z),
    (0.1, 1.2, Vec3::Z),
    (0.1, 1.2, Vec3::Y),
    (0.1, 1.0, Vec3::X),
];

/// Places four metres apart, in rows of a hundred.
fn places(count: usize) -> impl Iterator<Item = Vec3> {
    (0..count).map(|index| Vec3::new((index % 100) as f32, 0.0, (index / 100) as f32) * 4.0)
}

/// Times a whole job a few times.
fn timed(mut job: impl FnMut() -> Result<()>) -> Result<Value> {
    let mut times = Vec::new();
    for _ in 0..5 {
        let start = Instant::now();
        job()?;
        times.push(start.elapsed());
    }
    Ok(spread(times))
}

/// Six-joint arms whose servos are given a new angle in every step.
pub(crate) fn arms(count: usize) -> Result<World> {
    let (mut world, mut joints) = (World::new(), Vec::new());
    for mut pivot in places(count) {
        let mut base = None;
        for (length, mass, axis) in LINKS {
            let place = Transform::from(pivot + Vec3::X * length / 2.0);
            let link = world.spawn((place, Body::dynamic().mass(mass), Collider::cuboid(length, 0.08, 0.08)))?;
            joints.push(world.spawn(Joint::hinge(base, link, pivot, axis))?);
            (base, pivot) = (Some(link), pivot + Vec3::X * length);
        }
    }
    world.add_system("cycle", Priority::UPDATE, move |world| {
        let angle = 0.3 * (1.0 - (world.time().step() as f32 * world.time().delta() * TAU / 4.0).cos());
        let command = JointCommand::position(angle, 3.0).max_effort(150.0);
        joints.iter().try_for_each(|&joint| world.insert(joint, command))
    });
    Ok(world)
}

/// Boxes that tumble into a bin, and never sleep.
pub(crate) fn heap(count: usize) -> Result<World> {
    let (mut world, mut random) = (World::new(), Random::seeded(3));
    world.spawn((Transform::at(0.0, -0.5, 0.0), Collider::cuboid(20.0, 1.0, 20.0)))?;
    for side in [-2.5, 2.5] {
        world.spawn((Transform::at(side, 50.0, 0.0), Collider::cuboid(1.0, 100.0, 6.0)))?;
        world.spawn((Transform::at(0.0, 50.0, side), Collider::cuboid(6.0, 100.0, 1.0)))?;
    }
    for index in 0..count {
        let cell = Vec3::new((index % 2) as f32 - 0.5, (index / 4) as f32 + 0.5, (index / 2 % 2) as f32 - 0.5);
        let place = Transform::from(cell * 1.4).rotation(random.rotation());
        world.spawn((place, Body::dynamic().can_sleep(false), Collider::cuboid(0.9, 0.6, 0.8)))?;
    }
    Ok(world)
}

fn flat_world(solver: &str) -> Result<World> {
    let mut world = World::new();
    world.register_solver(&fourfold_box2d::BOX2D)?;
    world.set_physics(PhysicsWorld::new_2d().solver(solver)).map(|()| world)
}

/// A pyramid of unit squares that never sleep, with so many in its lowest row.
pub(crate) fn pyramid(base: usize, solver: &str) -> Result<World> {
    let mut world = flat_world(solver)?;
    world.spawn((Transform::at(base as f32 / 2.0, -0.5, 0.0), Collider::rectangle(2.0 * base as f32, 1.0)))?;
    for (row, column) in (0..base).flat_map(|row| (0..base - row).map(move |column| (row as f32, column as f32))) {
        let place = Transform::at(column + row / 2.0, row + 0.5, 0.0);
        world.spawn((place, Body::dynamic().can_sleep(false), Collider::rectangle(1.0, 1.0)))?;
    }
    Ok(world)
}

/// Small squares in a square drum, which a motor turns.
pub(crate) fn tumbler(count: usize, solver: &str) -> Result<World> {
    let (mut world, across) = (flat_world(solver)?, count.isqrt() + 1);
    let (drum, width) = (world.spawn(Body::dynamic())?, across as f32 * 0.4 + 2.0);
    for quarter in 0..4 {
        let turn = Quat::from_rotation_z(quarter as f32 * TAU / 4.0);
        let place = Transform::from(turn * Vec3::X * width / 2.0).rotation(turn);
        world.spawn((Parent(drum), place, Collider::rectangle(1.0, width).density(50.0)))?;
    }
    world.spawn(Joint::hinge(None, drum, Vec3::ZERO, Vec3::Z).motor(0.44, 1e8))?;
    for index in 0..count {
        let cell = Vec2::new((index % across) as f32, (index / across) as f32) - across as f32 / 2.0;
        world.spawn((Transform::from(cell.extend(0.0) * 0.4), Body::dynamic(), Collider::rectangle(0.25, 0.25)))?;
    }
    Ok(world)
}

/// Pendulums whose joints each ask for extra iterations.
pub(crate) fn pendulums(count: usize) -> Result<World> {
    let mut world = World::new();
    for pivot in places(count) {
        let bob = world.spawn((Transform::from(pivot + Vec3::X), Body::dynamic(), Collider::sphere(0.1)))?;
        world.spawn(Joint::hinge(None, bob, pivot, Vec3::Z).extra_iterations(4))?;
    }
    Ok(world)
}

/// Balls that each orbit in a small field of their own.
pub(crate) fn fields(count: usize) -> Result<World> {
    let mut world = World::new();
    world.set_gravity(Vec3::ZERO)?;
    for place in places(count) {
        world.spawn((Transform::from(place), Field::attractor(1.0).volume(Volume::Sphere(1.5))))?;
        world.spawn((Transform::from(place + Vec3::X), Body::dynamic().velocity(Vec3::Y), Collider::sphere(0.1)))?;
    }
    Ok(world)
}

/// Physics worlds of four falling discs each, in a scene that is hashed in every step.
pub(crate) fn worlds(count: usize) -> Result<World> {
    let mut world = World::new();
    for _ in 0..count {
        let board = world.spawn(PhysicsWorld::new_2d())?;
        for place in places(4) {
            world.spawn((Parent(board), Transform::from(place), Body::dynamic(), Collider::circle(0.5)))?;
        }
    }
    world.add_system("hash", Priority::UPDATE, |world| {
        std::hint::black_box(world.state_hash());
        Ok(())
    });
    Ok(world)
}

/// Spawns colliders under one body, reads its mass, and despawns it.
pub(crate) fn compound(count: usize) -> Result<Value> {
    timed(|| {
        let mut world = World::new();
        let body = world.spawn(Body::dynamic())?;
        for place in places(count) {
            world.spawn((Parent(body), Transform::from(place), Collider::cuboid(1.0, 1.0, 1.0)))?;
        }
        std::hint::black_box(world.body(body)?.mass);
        world.despawn(body)
    })
}

/// Adds listeners to one node, and removes them one by one.
pub(crate) fn listeners(count: usize) -> Result<Value> {
    timed(|| {
        let mut world = World::new();
        let node = world.spawn(())?;
        let added: Result<Vec<_>> = (0..count).map(|_| world.on(node, |_, _: &Click| Ok(()))).collect();
        assert!(added?.into_iter().all(|listener| world.off(listener)));
        Ok(())
    })
}
