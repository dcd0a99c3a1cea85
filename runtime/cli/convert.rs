//! `fourfold convert`.

use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};
use fourfold::prelude::*;
use fourfold::{Error, ErrorCode, Projection, Rect, Result};
use fourfold_import::write_whole;

use crate::content::{Content, Form};

fn ends_in(file: &Path, ending: &str) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(ending))
}

pub(crate) fn output() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|file| {
        let is_known = ["json", "four", "glb", "svg"].iter().any(|ending| ends_in(&file, ending));
        is_known.then_some(file).ok_or("its name must end in .four.json, .four, .glb or .svg")
    })
}

pub(crate) fn write(content: &Content, output: &Path) -> Result<()> {
    // A scene is opened to check it, but is written as it was read.
    let world = content.world()?;
    let text = ends_in(output, "svg").then(|| svg(content, &world).map(String::into_bytes));
    let exported = text.or_else(|| ends_in(output, "glb").then(|| glb(content, &world))).transpose()?;
    if let Some(folder) = output.parent() {
        let unmade = |error| Error::new(ErrorCode::Io, format!("cannot write {}", output.display())).caused_by(error);
        std::fs::create_dir_all(folder).map_err(unmade)?;
    }
    match (exported, &content.form) {
        (Some(bytes), _) => write_whole(output, &bytes),
        (None, Form::Scene(scene)) => scene.save(output),
        (None, _) => world.to_scene()?.save(output),
    }
}

fn glb(content: &Content, world: &World) -> Result<Vec<u8>> {
    let export = match &content.form {
        Form::Model(model) if content.variant.is_none() => model.to_glb()?,
        Form::Drawing(_) => {
            return Err(Error::new(
                ErrorCode::InvalidValue,
                format!("{} has no 3D content to write as glTF", content.name),
            ));
        }
        _ => world.export_glb(None)?,
    };
    export.omissions.iter().for_each(|omission| eprintln!("warning: {}: {omission}", content.name));
    Ok(export.bytes)
}

fn svg(content: &Content, world: &World) -> Result<String> {
    if world.iter::<Shape2d>().count() + world.iter::<Sprite>().count() + world.iter::<Text>().count() == 0 {
        return Err(Error::new(
            ErrorCode::InvalidValue,
            format!("{} has no shapes, sprites or text to write as SVG", content.name),
        ));
    }
    let export = world.export_svg(page(world))?;
    export.omissions.iter().for_each(|omission| eprintln!("warning: {}: {omission}", content.name));
    Ok(export.text)
}

/// What a camera that fits a rectangle sees.
fn page(world: &World) -> Option<Rect> {
    let camera = world.camera()?;
    let Projection::Fit { width, height } = world.get::<Camera>(camera).ok()?.projection else { return None };
    let middle =
        world.get::<Orbit>(camera).map_or(world.world_matrix(camera).ok()?.translation.into(), |orbit| orbit.target);
    Some(Rect::new(middle.x - width / 2.0, middle.y - height / 2.0, width, height))
}
