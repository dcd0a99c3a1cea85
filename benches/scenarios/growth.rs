//! Scenes that would show a cost which grows faster than its work.

use std::collections::VecDeque;

use fourfold::glam::DVec3;
use fourfold::prelude::*;
use fourfold::{ReferenceFrame, Result, Texture};
use serde::{Deserialize, Serialize};

use crate::scenes::{Spins, grid, spinning};

/// As `cubes`, but only one in a hundred turns, and those are spread evenly through the scene.
pub(crate) fn few_moving(count: usize) -> Result<World> {
    let ((mut world, places), mesh) = (grid(count)?, Mesh::cuboid(1.0, 1.0, 1.0));
    for (index, place) in places.enumerate() {
        world.spawn((place, mesh.clone(), Material::new(Color::WHITE), (index % 100 == 0).then_some(Spins)))?;
    }
    Ok(spinning(world))
}

/// As `cubes`, but spread out so that a third are in view, and shuffled so that no cluster is wholly in or out.
pub(crate) fn scattered(count: usize) -> Result<World> {
    let ((mut world, places), mesh) = (grid(count)?, Mesh::cuboid(1.0, 1.0, 1.0));
    let places = Vec::from_iter(places);
    for index in 0..count {
        let place = Transform::from(places[index * 7919 % count].position * 3.0);
        world.spawn((place, mesh.clone(), Material::new(Color::WHITE), Spins))?;
    }
    Ok(spinning(world))
}

/// Adds a reference frame that turns, with nothing in it.
pub(crate) fn with_frame(mut world: World) -> Result<World> {
    world.spawn(ReferenceFrame::at(DVec3::ZERO).spin(DVec3::Y))?;
    Ok(world)
}

#[derive(Clone, Serialize, Deserialize)]
struct Oldest(VecDeque<NodeId>);

impl Resource for Oldest {
    const NAME: &'static str = "Oldest";
}

/// Ten times `count` cubes, of which each step despawns the oldest tenth and spawns them again.
pub(crate) fn churn(count: usize) -> Result<World> {
    let ((mut world, places), mesh) = (grid(count * 10)?, Mesh::cuboid(1.0, 1.0, 1.0));
    let cube = move |place| (place, mesh.clone(), Material::new(Color::WHITE));
    let nodes = places.map(|place| world.spawn(cube(place))).collect::<Result<_>>()?;
    world.insert_resource(Oldest(nodes))?;
    world.add_system("churn", Priority::UPDATE, move |world| {
        let mut nodes = std::mem::take(&mut world.resource_mut::<Oldest>()?.0);
        for _ in 0..count {
            let Some(oldest) = nodes.pop_front() else { break };
            let place = world.transform(oldest)?;
            world.despawn(oldest)?;
            nodes.push_back(world.spawn(cube(place))?);
        }
        world.resource_mut::<Oldest>()?.0 = nodes;
        Ok(())
    });
    Ok(world)
}

/// Each cube is the child of the one before, and turns. The deepest is spawned first, which is the worst order.
pub(crate) fn chain(count: usize) -> Result<World> {
    let ((mut world, _), mesh, mut below) = (grid(count)?, Mesh::cuboid(1.0, 1.0, 1.0), None);
    for _ in 0..count {
        let link = world.spawn((Transform::at(0.01, 0.0, 0.0), mesh.clone(), Spins))?;
        below.replace(link).map_or(Ok(()), |below| world.set_parent(below, link))?;
    }
    Ok(spinning(world))
}

/// Ten turning cubes for each of `count` textures. Materials that differ only in their numbers would share a draw.
pub(crate) fn materials(count: usize) -> Result<World> {
    let ((mut world, mut places), mesh) = (grid(count * 10)?, Mesh::cuboid(1.0, 1.0, 1.0));
    for index in 0..count as u32 {
        let pixel = (index.wrapping_mul(0x9e_3779) | 0xff00_0000).to_le_bytes();
        let material = Material::new(Color::WHITE).color_map(Texture::from_rgba(Size::new(1, 1), pixel.to_vec())?);
        for place in places.by_ref().take(10) {
            world.spawn((place, mesh.clone(), material.clone(), Spins))?;
        }
    }
    Ok(spinning(world))
}
