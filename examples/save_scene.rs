//! Saves a scene as it runs, and opens it again. S saves, and O goes back to what was saved.

use fourfold::Result;
use fourfold::prelude::*;
use fourfold::ui::{Label, Layout};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new();
    world.spawn((Camera::perspective(), Orbit::around(Vec3::Y * 1.5).distance(9.0)))?;
    world.spawn(Light::sun())?;
    world.spawn((Label::new("Drag the crates. S saves, and O opens the save."), Layout::row().at(16.0, 16.0)))?;
    world.spawn((Mesh::cuboid(8.0, 0.2, 8.0), Collider::cuboid(8.0, 0.2, 8.0)))?;
    for level in 0..4 {
        let place =
            Transform::at(0.0, 0.6 + level as f32 * 0.9, 0.0).rotation(Quat::from_rotation_y(level as f32 * 0.4));
        let looks = (Mesh::cuboid(0.8, 0.8, 0.8), Material::new(Color::hex(0xffa53c)));
        world.spawn((place, looks, Body::dynamic(), Collider::cuboid(0.8, 0.8, 0.8), Draggable::new()))?;
    }

    let folder = tempfile::tempdir()?;
    let path = folder.path().join("crates.four.json");
    world.to_scene()?.save(&path)?;
    eprintln!("The scene is in {} while this runs.", path.display());

    // A listener on the whole world outlasts the nodes, which opening a scene replaces.
    world.on_any(move |world, it: &KeyPressed| match it.key {
        Key::S => world.to_scene()?.save(&path),
        Key::O => world.open_scene(&Scene::load(&path)?).map(drop),
        _ => Ok(()),
    });
    Ok(Runtime::builder(world).options(Options::from_args()).run()?)
}
