//! A ball that bounces, and jumps when it is clicked.

use fourfold::prelude::*;

fn main() -> fourfold::Result<()> {
    let mut world = World::new();
    world.spawn((Camera::perspective(), Orbit::around(Vec3::Y).distance(9.0)))?;
    world.spawn(Light::sun())?;
    world.spawn((Mesh::cuboid(8.0, 0.2, 8.0), Collider::cuboid(8.0, 0.2, 8.0)))?;

    let ball = world.spawn((
        Transform::at(0.0, 4.0, 0.0),
        Mesh::sphere(0.5),
        Material::new(Color::hex(0xff6b4a)),
        Body::dynamic(),
        Collider::sphere(0.5).restitution(0.8),
    ))?;
    world.on(ball, |world, click: &Click| world.body_mut(click.node)?.apply_impulse(Vec3::Y * 3.0))?;

    Runtime::builder(world).options(Options::from_args()).run()
}
