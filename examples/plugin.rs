//! A plugin that brings a kind of animation. Its state is a component, so it is saved, hashed and replayed with the rest.

use fourfold::prelude::*;
use fourfold::{AnimationSystems, Grants, Manifest, Plugin, Result, Scope};

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Bob {
    phase: f32,
}

impl Component for Bob {
    const NAME: &str = "Bob";
}

struct Bobbing;

impl Plugin for Bobbing {
    fn manifest(&self) -> Manifest {
        Manifest::new("bobbing", "1.0.0")
    }

    fn install(&self, world: &mut World, scope: &mut Scope, grants: &mut Grants) -> Result<()> {
        grants.require::<AnimationSystems>()?.add::<Bob>(world, scope, |world, node| {
            let height = (world.get::<Bob>(node)?.phase + world.time().elapsed() as f32 * 2.0).sin();
            world.update_transform(node, |place| place.position.y = height)
        })
    }
}

fn main() -> Result<()> {
    let mut world = World::new();
    world.install_plugins(&[&Bobbing])?;
    world.spawn((Camera::perspective(), Orbit::around(Vec3::ZERO).distance(9.0)))?;
    world.spawn(Light::sun())?;
    for index in -8..=8 {
        let (x, color) =
            (index as f32 * 0.6, Color::hex(0x2ec4b6).mix(Color::hex(0xff6b4a), (index + 8) as f32 / 16.0));
        world.spawn((Transform::at(x, 0.0, 0.0), Mesh::sphere(0.27), Material::new(color), Bob { phase: x }))?;
    }
    Runtime::builder(world).options(Options::from_args()).run()
}
