//! Any file that the command opens.

use fourfold::prelude::*;
use fourfold::{Blending, Drawing, Error, ErrorCode, Format, Import, Result};
use serde::{Deserialize, Serialize};

use crate::reading::with_hint;

/// In degrees.
const CREASE_ANGLE: f32 = 30.0;
const EDGE_COLOR: Color = Color::linear(0.01, 0.01, 0.012);

/// The flags that say which of a model's forms is taken.
#[derive(Clone, Default, clap::Args)]
#[command(about = None, long_about = None, next_help_heading = "Models")]
pub(crate) struct Look {
    /// Which of a glTF file's scenes, from 0
    #[arg(long, value_name = "N")]
    scene: Option<usize>,
    /// Which of its material variants
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    /// Smooth meshes that have no normals, where faces meet at less than this. The default is 30 for STL, and otherwise 0
    #[arg(long, value_name = "DEGREES", value_parser = clap::value_parser!(u8).range(..=180))]
    crease: Option<u8>,
    /// Draw lines along borders and creases
    #[arg(long)]
    edges: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Content {
    /// The file, as messages name it.
    pub(crate) name: String,
    pub(crate) form: Form,
    #[serde(default)]
    pub(crate) variant: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Form {
    Model(Model),
    Drawing(Drawing),
    Scene(Scene),
}

impl Look {
    fn model(&self, import: &Import<'_>) -> Result<Model> {
        let mut model: Model =
            import.read_as().map_err(|error: Error| match error.to_string().contains("no known format") {
                true => error.context("it is no .four.json, .four, .svg or .svgz file, so it is taken for a model"),
                false => error,
            })?;
        model = self.scene.map_or(Ok(model.clone()), |index| model.scene(index))?;
        let crease =
            self.crease.map(f32::from).or(import.has_extension("stl").then_some(CREASE_ANGLE)).filter(|&it| it > 0.0);
        if let Some(degrees) = crease {
            model = model.smoothed(degrees.to_radians());
        }
        Ok(if self.edges { model.with_edges(crease.unwrap_or(CREASE_ANGLE).to_radians(), EDGE_COLOR) } else { model })
    }

    fn content(&self, import: &Import<'_>) -> Result<Content> {
        let is = |extensions: [&str; 2]| extensions.iter().any(|extension| import.has_extension(extension));
        let form = if is(["svg", "svgz"]) {
            Form::Drawing(import.read_as()?)
        } else if is(["four", "json"]) {
            Form::Scene(import.read_as()?)
        } else {
            Form::Model(self.model(import)?)
        };
        Ok(Content { name: import.describe(), form, variant: self.variant.clone() })
    }
}

/// Reads any file by the flags.
pub(crate) struct Contents(pub(crate) Look);

impl Format for Contents {
    type Asset = Content;

    const EXTENSIONS: &'static [&'static str] = &[];

    fn import(&self, import: &Import<'_>) -> Result<Content> {
        self.0.content(import)
    }
}

impl Asset for Content {
    fn import(import: &Import<'_>) -> Result<Self> {
        Look::default().content(import)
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
                if let Some(name) =
                    self.variant.as_deref().filter(|&name| model.variant_names().all(|known| known != name))
                {
                    let known: Vec<_> = model.variant_names().collect();
                    return Err(Error::new(
                        ErrorCode::NotFound,
                        format!("{} has no variant {name:?}. It has {known:?}", self.name),
                    ));
                }
                clear(world, spared)?;
                let root = world.spawn_model(model, ())?;
                world.select_variant(root, self.variant.as_deref())?;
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
        omissions.iter().for_each(|omission| eprintln!("warning: {}: {}", self.name, with_hint(omission)));
        Ok(())
    }

    pub(crate) fn is_robot(&self) -> bool {
        matches!(&self.form, Form::Model(model) if model.kinematics().is_ok())
    }

    pub(crate) fn world(&self) -> Result<World> {
        let mut world = World::new();
        self.install(&mut world, None).map(|()| world)
    }
}

fn clear(world: &mut World, spared: Option<NodeId>) -> Result<()> {
    let roots: Vec<_> =
        world.tree().filter(|&(depth, node)| depth == 0 && Some(node) != spared).map(|(_, node)| node).collect();
    roots.into_iter().try_for_each(|root| world.despawn(root))?;
    world.set_theme(Default::default())?;
    world.set_environment(Environment::default())
}
