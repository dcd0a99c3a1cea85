//! Swaps one part of a scene for another. A stage's scope owns what it made, so nothing is left behind. Press 1 or 2.

use fourfold::prelude::*;
use fourfold::ui::{Label, Layout};
use fourfold::{Result, Scope};

fn ring(world: &mut World, scope: &mut Scope, mesh: Mesh, color: u32) -> Result<()> {
    // Despawning a node takes all below it, so the scope need own only this one.
    let hub = Parent(scope.own_node(world.spawn(Motion::turning(Vec3::Y * 0.4))?));
    for index in 0..10 {
        let at = Quat::from_rotation_y(index as f32 * std::f32::consts::TAU / 10.0) * Vec3::X * 2.5;
        world.spawn((hub, Transform::from(at), mesh.clone(), Material::new(Color::hex(color))))?;
    }
    Ok(())
}

fn balls(world: &mut World, scope: &mut Scope) -> Result<()> {
    ring(world, scope, Mesh::sphere(0.5), 0x3a86ff)
}

fn cones(world: &mut World, scope: &mut Scope) -> Result<()> {
    ring(world, scope, Mesh::cone(0.5, 1.2), 0xff6b4a)
}

fn main() -> Result<()> {
    let mut world = World::new();
    world.spawn((Camera::perspective(), Orbit::around(Vec3::ZERO).distance(8.0)))?;
    world.spawn(Light::sun())?;
    world.spawn((Label::new("Press 1 or 2"), Layout::row().at(16.0, 16.0)))?;
    world.mount(balls)?;
    world.on_any(|world, it: &KeyPressed| match it.key {
        Key::Digit1 => world.mount(balls),
        Key::Digit2 => world.mount(cones),
        _ => Ok(()),
    });
    Runtime::builder(world).options(Options::from_args()).run()
}
