//! The 3D scenes. Those that are compared with Bevy are built as its side builds them.

use std::path::PathBuf;

use fourfold::prelude::*;
use fourfold::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Spins;

impl Component for Spins {
    const NAME: &'static str = "Spins";
}

/// Adds a system that turns each marked node about +Y at 1 rad/s.
pub(crate) fn spinning(mut world: World) -> World {
    world.add_system("spin", Priority::UPDATE, |world| {
        let turn = Quat::from_rotation_y(world.time().delta());
        world.par_move_each(|_, _: &mut Spins, transform| transform.rotation = (turn * transform.rotation).normalize())
    });
    world
}

pub(crate) fn tree(count: usize) -> Result<World> {
    let (mut world, mut nodes) = (World::new(), Vec::with_capacity(count));
    for index in 0..count {
        let parent = index.checked_sub(1).map(|index| Parent(nodes[index / 10]));
        nodes.push(world.spawn((Transform::at(1.0, 0.0, 0.0), Spins, parent))?);
    }
    Ok(world)
}

/// Places for boxes in eight layers, the lowest at `first`. They are `across` apart in a layer, and layers `pitch`.
pub(crate) fn stacks(count: usize, across: f32, first: f32, pitch: f32) -> impl Iterator<Item = Transform> {
    let side = (count as f32 / 8.0).sqrt().ceil() as usize;
    let centred = move |cell: usize| (cell as f32 - (side - 1) as f32 / 2.0) * across;
    (0..count).map(move |i| {
        Transform::at(centred(i % side), first + pitch * (i / (side * side)) as f32, centred(i / side % side))
    })
}

pub(crate) fn add_pile(world: &mut World, count: usize, mesh: Option<Mesh>) -> Result<()> {
    world.spawn((Transform::at(0.0, -0.5, 0.0), Body::fixed(), Collider::cuboid(240.0, 1.0, 240.0)))?;
    for place in stacks(count, 1.4, 1.2, 2.4) {
        world.spawn((place, Body::dynamic().can_sleep(false), Collider::cuboid(1.0, 1.0, 1.0), mesh.clone()))?;
    }
    Ok(())
}

pub(crate) fn pile(count: usize) -> Result<World> {
    let mut world = World::new();
    add_pile(&mut world, count, None).map(|()| world)
}

/// Adds a cloth of 16 by 16 squares that drapes over a ball, away from the rest, and never sleeps.
pub(crate) fn with_cloth(mut world: World) -> Result<World> {
    world.set_physics(world.physics().sleep(None))?;
    world.spawn((Transform::at(100.0, 0.5, 0.0), Collider::sphere(0.5)))?;
    let level = Transform::at(100.0, 1.1, 0.0).rotation(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2));
    world.spawn((level, SoftBody::cloth(2.0, 2.0).segments(16)))?;
    Ok(world)
}

/// An empty world with the background that Bevy has by default.
pub(crate) fn drawn_world() -> Result<World> {
    let (mut world, grey) = (World::new(), Color::hex(0x2b2c2f));
    world.set_environment(Environment::default().background(grey, grey))?;
    Ok(world)
}

/// A world with a camera that looks down on a square grid, and the grid's places.
pub(crate) fn grid(count: usize) -> Result<(World, impl Iterator<Item = Transform>)> {
    let side = (count as f32).sqrt().ceil() as usize;
    let (mut world, height) = (drawn_world()?, side as f32 * 3.0);
    let eye = Transform::at(0.0, height, 0.0).looking_at(Vec3::ZERO, Vec3::NEG_Z);
    world.spawn((Camera::perspective().clip(0.1, height * 2.0), eye))?;
    world.spawn(Light::sun().direction(Vec3::new(-1.0, -2.0, -1.0)).no_shadows())?;
    let centred = move |cell: usize| (cell as f32 - side as f32 / 2.0) * 2.0;
    Ok((world, (0..count).map(move |i| Transform::at(centred(i % side), 0.0, centred(i / side)))))
}

pub(crate) fn cubes(count: usize) -> Result<World> {
    let ((mut world, places), mesh) = (grid(count)?, Mesh::cuboid(1.0, 1.0, 1.0));
    for place in places {
        world.spawn((place, mesh.clone(), Material::new(Color::WHITE), Spins))?;
    }
    Ok(world)
}

pub(crate) fn foxes(count: usize) -> Result<World> {
    let unset = || Error::new(ErrorCode::NotFound, "set FOURFOLD_CORPUS to the folder that holds gltf/Fox/Fox.glb");
    let corpus = PathBuf::from(std::env::var_os("FOURFOLD_CORPUS").ok_or_else(unset)?);
    let ((mut world, places), model) = (grid(count)?, Model::load(corpus.join("gltf/Fox/Fox.glb"))?);
    for (index, place) in places.enumerate() {
        let fox = world.spawn_model(&model, place.scale(Vec3::splat(0.01)))?;
        world.animator_mut(fox)?.play("Run")?.seek(index as f32 * 0.001)?;
    }
    Ok(world)
}

/// It is full by the end of the warm-up, and then one in sixty is replaced in each step.
pub(crate) fn particles(count: usize, on_gpu: bool) -> Result<World> {
    let mut world = World::new();
    world.spawn((Camera::perspective(), Transform::at(0.0, 0.0, 12.0)))?;
    world
        .spawn(Emitter::new(count as f32).capacity(count as u32).lifetime(1.0..1.0).size(0.02..0.02).on_gpu(on_gpu))?;
    world.spawn(Field::drag(0.4, 0.05))?;
    world.spawn(Field::vortex(Vec3::Y, 6.0))?;
    Ok(world)
}
