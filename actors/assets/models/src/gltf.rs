//! glTF 2.0. The `gltf` crate parses the container and the JSON. Its document and accessor readers panic on
//! damaged files, so every index and byte range is followed here, with a check.

mod accessor;
mod animation;
mod camera;
mod document;
mod draco;
mod extensions;
mod material;
mod mesh;
mod meshopt;
mod scene;

use std::collections::BTreeSet;

use fourfold_core::{ErrorCode, Result};
use fourfold_import::{Import, refusal as damaged};

use crate::Model;
use document::Document;

/// What was left out, without repeats.
type Omissions = BTreeSet<String>;

/// A value that the scene would refuse is, in a file, damage at a place.
fn within<T>(place: impl std::fmt::Display, result: Result<T>) -> Result<T> {
    result
        .map_err(|error| if error.code() == ErrorCode::InvalidValue { damaged(error.to_string()) } else { error })
        .map_err(|error| error.context(place))
}

pub(crate) fn import(import: &Import<'_>) -> Result<Model> {
    if import.has_extension("obj") {
        return Err(damaged("an OBJ file needs an `Importer` with the format `Obj`"));
    }
    let mut document = Document::open(import)?;
    meshopt::unpack(&mut document)?;
    draco::unpack(&mut document)?;
    let mut omissions: Omissions =
        document.ignored_extensions().map(|name| format!("the extension {name} is ignored")).collect();
    let scene = scene::import(&document, &mut omissions)?;
    let clips = document.root.animations.iter().enumerate().map(|(index, animation)| {
        within(format_args!("animation {index}"), animation::import(&document, animation, &scene))
    });
    let clips = clips.collect::<Result<Vec<_>>>()?.into();
    let scene::Scene { nodes, skins, metadata, .. } = scene;
    Ok(Model { nodes: nodes.into(), skins, clips, metadata, omissions: omissions.into_iter().collect() })
}
