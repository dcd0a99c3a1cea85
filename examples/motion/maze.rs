//! An agent that follows routes which a grid planner finds between walls.

use fourfold::prelude::*;
use fourfold::{Agent, Arrived, GridPlanner, Result, Shape};

use crate::paint;

const HALF: Vec3 = Vec3::new(3.6, 0.0, 3.2);
/// Each one's middle and size, along X and Z.
const WALLS: [[f32; 4]; 4] =
    [[-1.8, -0.8, 0.3, 4.8], [0.2, 1.0, 0.3, 4.4], [1.3, -1.2, 2.5, 0.3], [2.7, 1.2, 1.8, 0.3]];

/// Returns the beetle.
pub(crate) fn spawn(world: &mut World, place: Vec3) -> Result<NodeId> {
    let slab = HALF * 2.0 + Vec3::Y * 0.1;
    let floor = world.spawn((
        Transform::from(place),
        Mesh::cuboid(slab.x, slab.y, slab.z),
        Collider::cuboid(slab.x, slab.y, slab.z),
        paint(0xf6e2b8),
    ))?;
    for [x, z, width, depth] in WALLS {
        let at = Transform::from(place + Vec3::new(x, 0.3, z));
        world.spawn((at, Mesh::cuboid(width, 0.6, depth), Collider::cuboid(width, 0.6, depth), paint(0xe08a3c)))?;
    }
    let level = place + Vec3::Y * 0.5;
    let mut grid = GridPlanner::new(level - HALF, level + HALF, 0.1)?;
    grid.survey(|at| {
        world.overlap(&Shape::sphere(0.4), at.into(), QueryOptions::new()).is_ok_and(|walls| !walls.is_empty())
    });

    let agent = Agent::new(2.5, 9.0).in_plane(Vec3::Y).facing(Vec3::Z, Vec3::Y);
    let beetle = world.spawn((
        Transform::from(place + Vec3::new(-2.8, 0.28, -2.4)),
        Mesh::sphere(0.25),
        paint(0x18a06a),
        agent,
    ))?;
    world.spawn((Parent(beetle), Transform::at(0.0, 0.0, 0.26), Mesh::sphere(0.14), paint(0x1c2030)))?;
    let trail = world.spawn((Mesh::polyline(vec![place; 2])?, Material::unlit(Color::hex(0x0b6b45))))?;

    let send = move |world: &mut World, to: Vec3| {
        let to = to.clamp(level - HALF * 0.93, level + HALF * 0.93);
        let found = world.navigate(beetle, &grid, to)?;
        let line = world.get::<Agent>(beetle)?.route().iter().map(|point| point.with_y(0.08)).collect();
        if found {
            let line = Mesh::polyline(line)?;
            world.modify(trail, |mesh| *mesh = line)?;
        }
        Ok(found)
    };
    send(world, place + Vec3::new(2.8, 0.0, 2.4))?;
    let roam = send.clone();
    world.on(floor, move |world, click: &Click| send(world, click.point).map(drop))?;
    world.on(beetle, move |world, _: &Arrived<Agent>| {
        loop {
            let to = world.random().point(level - HALF, level + HALF);
            if roam(world, to)? {
                return Ok(());
            }
        }
    })?;
    Ok(beetle)
}
