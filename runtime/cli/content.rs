//! Any file that the command opens.

use fourfold::prelude::*;
use fourfold::{Blending, Drawing, Error, Import, Result};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Content {
    /// The file, as messages name it.
    pub(crate) name: String,
    pub(crate) form: Form,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Form {
    Model(Model),
    Drawing(Drawing),
    Scene(Scene),
}

impl Asset for Content {
    fn import(import: &Import<'_>) -> Result<Self> {
        let is = |extensions: [&str; 2]| extensions.iter().any(|extension| import.has_extension(extension));
        let form = if is(["svg", "svgz"]) {
            Form::Drawing(import.read_as()?)
        } else if is(["four", "json"]) {
            Form::Scene(import.read_as()?)
        } else if is(["gltf", "glb"]) || import.has_extension("obj") {
            Form::Model(import.read_as()?)
        } else {
            let unknown =
                |error: Error| error.context("its name has no ending that fourfold knows, so it is taken for glTF");
            Form::Model(import.bytes().and_then(|_| import.read_as().map_err(unknown))?)
        };
        Ok(Self { name: import.describe(), form })
    }
}

impl Content {
    /// Makes it all that the world holds, but for `spared` if it is no scene, and prints its warnings.
    pub(crate) fn install(&self, world: &mut World, spared: Option<NodeId>) -> Result<()> {
        let omissions = match &self.form {
            Form::Scene(scene) => {
                world.open_scene(scene)?.iter().for_each(|warning| eprintln!("warning: {warning}"));
                return Ok(());
            }
            Form::Model(model) => {
                clear(world, spared)?;
                let root = world.spawn_model(model, ())?;
                model.clips().first().map(|_| world.animator_mut(root)?.play(0).map(drop)).transpose()?;
                model.omissions()
            }
            Form::Drawing(drawing) => {
                clear(world, None)?;
                // It is white in a window, and transparent in a screenshot.
                let (size, paper) = (drawing.size(), Color::WHITE.alpha(0.0));
                world.set_environment(Environment::default().background(paper, paper).blending(Blending::Srgb))?;
                world.spawn((Camera::fit(size.x, size.y), Orbit::facing(Vec3::ZERO)))?;
                world.spawn_drawing(drawing, ())?;
                drawing.omissions()
            }
        };
        omissions.iter().for_each(|omission| eprintln!("warning: {}: {omission}", self.name));
        Ok(())
    }

    pub(crate) fn world(&self) -> Result<World> {
        let mut world = World::new();
        self.install(&mut world, None).map(|()| world)
    }
}

fn clear(world: &mut World, spared: Option<NodeId>) -> Result<()> {
    let roots: Vec<_> =
        world.nodes().filter(|&node| Some(node) != spared && matches!(world.parent(node), Ok(None))).collect();
    roots.into_iter().try_for_each(|root| world.despawn(root))?;
    world.set_theme(Default::default())?;
    world.set_environment(Environment::default())
}
