//! A component that draws itself: a galaxy whose stars a compute shader places. Click the planet to change its arms.
//!
//! All that draws it is in `galaxy/`. The rest of the program uses it as it would a built-in component.

mod galaxy;

use fourfold::prelude::*;
use fourfold::{Bloom, Effects, Result};
use galaxy::Galaxy;

fn main() -> Result<()> {
    let mut world = World::new();
    world.set_environment(
        Environment::default().background(Color::hex(0x02030a), Color::hex(0x080a18)).intensity(0.1),
    )?;
    let orbit = Orbit::around(Vec3::ZERO).distance(15.5).angles(0.0, 0.55);
    world.spawn((Camera::perspective(), orbit, Effects::default().bloom(Bloom::default())))?;
    world.spawn(Light::point(300.0).color(Color::hex(0xffe2bd)))?;

    let tilted = Transform::IDENTITY.rotation(Quat::from_rotation_z(0.2));
    let galaxy = world.spawn((Galaxy { stars: 60_000, arms: 3, radius: 7.0 }, tilted))?;

    let planet = world.spawn((Transform::at(3.6, 1.0, 3.0), Mesh::sphere(0.6), Material::new(Color::hex(0x4f8fe0))))?;
    world.on(planet, move |world, _: &Click| world.modify(galaxy, |it: &mut Galaxy| it.arms = it.arms % 6 + 1))?;

    Runtime::builder(world).title("Render feature").options(Options::from_args()).run()
}
