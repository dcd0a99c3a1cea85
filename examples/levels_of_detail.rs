//! A forest whose trees get simpler as they get smaller, down to two triangles each. Zoom with the wheel.

use fourfold::prelude::*;
use fourfold::{Impostor, LevelsOfDetail, Materials, Random, Result};

/// A trunk, and a crown of some tiers.
fn tree(tiers: u32) -> Result<Mesh> {
    let rims = (0..tiers).flat_map(|tier| {
        let share = tier as f32 / tiers as f32;
        [Vec2::new(0.5 - 0.5 * share, 0.9 + 3.4 * share), Vec2::new(1.2 - share, 0.8 + 3.4 * share)]
    });
    let crown = Mesh::lathe(&Vec::from_iter(rims.chain([Vec2::Y * 4.6])))?;
    Mesh::merged([(Mesh::cuboid(0.25, 1.0, 0.25), Transform::at(0.0, 0.5, 0.0)), (crown, Transform::IDENTITY)])
}

fn main() -> Result<()> {
    let mut world = World::new();
    world.set_environment(Environment::default().background(Color::hex(0x7fb2e5), Color::hex(0xe6eef5)))?;
    world.spawn((Camera::perspective(), Orbit::around(Vec3::Y * 3.0).distance(30.0).angles(0.3, 0.2)))?;
    world.spawn(Light::sun())?;
    world.spawn((Mesh::plane(900.0, 900.0), Material::lambert(Color::hex(0x6c8f45))))?;

    let (near, materials) = (tree(6)?, [0x6b4a2f, 0x2f6f45].map(|color| Material::lambert(Color::hex(color))));
    let levels = LevelsOfDetail::new().below(110.0, tree(3)?).impostor(60.0, Impostor::bake(&near, &materials, 64)?);
    let (looks, mut random) = ((near, Materials::new(materials), levels), Random::seeded(1));
    for _ in 0..1500 {
        let place = Transform::at(random.range(-130.0..90.0), 0.0, random.range(-200.0..15.0));
        world.spawn((looks.clone(), place.scale(Vec3::splat(random.range(0.7..1.3)))))?;
    }
    Runtime::builder(world).options(Options::from_args()).run()
}
