//! Loads a model in the background, and again whenever its file changes. Loading never holds up a step or a frame.

use fourfold::commands::SetModel;
use fourfold::prelude::*;
use fourfold::{Folder, Importer, Loader, Obj, Result};

/// The file that this writes and then loads.
const GEM: &str = "v 0 0.5 0\nv 0 -1.2 0\nv 1 0 0\nv 0.5 0 -0.87\nv -0.5 0 -0.87\nv -1 0 0\nv -0.5 0 0.87\nv 0.5 0 0.87
mtllib gem.mtl\nusemtl emerald
f 1 3 4\nf 1 4 5\nf 1 5 6\nf 1 6 7\nf 1 7 8\nf 1 8 3\nf 2 4 3\nf 2 5 4\nf 2 6 5\nf 2 7 6\nf 2 8 7\nf 2 3 8\n";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (options, folder) = (Options::from_args(), tempfile::tempdir()?);
    std::fs::write(folder.path().join("gem.obj"), GEM)?;
    std::fs::write(folder.path().join("gem.mtl"), "newmtl emerald\nKd 0.05 0.6 0.35\nNs 400\n")?;
    eprintln!("Edit the files in {} while this runs.", folder.path().display());

    let mut world = World::new();
    world.spawn((Camera::perspective(), Orbit::around(Vec3::NEG_Y * 0.3).distance(4.0)))?;
    world.spawn(Light::sun())?;
    let stand = world.spawn(Motion::turning(Vec3::Y * 0.5))?;

    let importer = Importer::new(Folder::new(folder.path())).format(Obj);
    if options.headless || options.steps.is_some() {
        // A run of a set length loads first, so that its result does not depend on the step at which the model arrives.
        world.spawn_model(&importer.load("gem.obj")?, Parent(stand))?;
        return Ok(Runtime::builder(world).options(options).run()?);
    }
    let loader = Loader::new(importer);
    loader.set_hot_reload(true);
    let gem = loader.load::<Model>("gem.obj");
    gem.send(move |model| SetModel::new(stand, model));
    Ok(Runtime::builder(world).options(options).on_build(move |handle| loader.connect(&handle)).run()?)
}
