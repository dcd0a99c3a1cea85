//! An editor for a scene file. Click to select, drag the gizmo, edit the fields on the right, undo, save and reopen.

use std::path::{Path, PathBuf};

use clap::Parser;
use fourfold::prelude::*;
use fourfold::tools::{Editor, Inspector};
use fourfold::ui::{Activated, Button};
use fourfold::{Result, Warning};

#[derive(Parser)]
struct Arguments {
    /// A .four.json or .four file. If there is none yet, it is made
    file: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

type Act = fn(&mut World, &Path) -> Result<String>;

fn sample() -> Result<Scene> {
    let mut world = World::new();
    world.spawn((Name::new("camera"), Camera::perspective(), Orbit::around(Vec3::new(1.2, 0.5, 0.0)).distance(9.0)))?;
    world.spawn((Name::new("sun"), Light::sun()))?;
    for (name, x, color, mesh) in [
        ("ball", -2.0, 0x3f9bff, Mesh::sphere(0.5)),
        ("crate", 0.0, 0xffa53c, Mesh::cuboid(1.0, 1.0, 1.0)),
        ("drum", 2.0, 0x35c9a5, Mesh::cylinder(0.45, 1.0)),
    ] {
        world.spawn((Name::new(name), Transform::at(x, 0.5, 0.0), mesh, Material::new(Color::hex(color))))?;
    }
    world.to_scene()
}

fn add_box(world: &mut World, _: &Path) -> Result<String> {
    let parts = (Name::new("box"), Transform::at(0.0, 0.5, 2.0), Mesh::cuboid(1.0, 1.0, 1.0), Material::default());
    let node = world.undoable("Add a box", |world| world.spawn(parts))?;
    world.set_selection([node]).map(|()| String::new())
}

fn save(world: &mut World, file: &Path) -> Result<String> {
    world.to_scene()?.save(file).map(|()| format!("Saved {}", file.display()))
}

fn open(world: &mut World, file: &Path) -> Result<String> {
    let warnings = world.open_scene(&Scene::load(file)?)?;
    Ok(warnings.first().map_or(format!("Opened {}", file.display()), Warning::to_string))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (Arguments { file, options }, folder) = (Arguments::parse(), tempfile::tempdir()?);
    let file = file.unwrap_or_else(|| folder.path().join("sample.four.json"));
    if !file.try_exists()? {
        sample()?.save(&file)?;
    }
    let mut world = World::new();
    open(&mut world, &file)?;
    // Bodies stay where they are put, unless a number of steps was asked for.
    world.set_paused(options.steps.is_none());

    let toolbar = Editor::new().install(&mut world)?;
    Inspector::new().open(true).install(&mut world)?;
    for (name, act) in [("Add a box", add_box as Act), ("Save", save), ("Reopen", open)] {
        let (button, file) = (world.spawn((Parent(toolbar), Button::new(name)))?, file.clone());
        world.on(button, move |world, _: &Activated| {
            let message = act(world, &file).unwrap_or_else(|error| format!("{error:#}"));
            Editor::set_status(world, &message)
        })?;
    }
    Ok(Runtime::builder(world).title("Scene editor").options(options).run()?)
}
