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
mod pointer;
mod scene;
mod texture;

use std::collections::BTreeSet;

use fourfold_core::{ErrorCode, Result};
use fourfold_import::{Import, refusal as damaged};
use gltf::json::Index;

use crate::Model;
use crate::formats::within;
use document::Document;
use mesh::Meshes;

/// What was left out, without repeats.
type Omissions = BTreeSet<String>;

pub(crate) fn import(import: &Import<'_>) -> Result<Model> {
    let mut document = Document::open(import)?;
    meshopt::unpack(&mut document)?;
    draco::unpack(&mut document)?;
    let mut omissions: Omissions =
        document.ignored_extensions().map(|name| format!("the extension {name} is ignored")).collect();
    let (root, mut meshes) = (&document.root, Meshes::new(&document)?);
    let mut read = |index: Option<usize>, omissions: &mut Omissions| {
        let source = index.map(|index| document.get("scene", Index::new(index as u32))).transpose()?;
        let scene = scene::import(&document, source, &mut meshes, omissions)?;
        let clips = (0..root.animations.len()).map(|index| {
            let source = &root.animations[index];
            document.spend(
                32 + source.name.as_ref().map_or(0, String::len)
                    + source.channels.len()
                    + document.pointers[index].len(),
            )?;
            within(format_args!("animation {index}"), animation::import(&document, index, &scene, omissions))
        });
        let clips = clips.collect::<Result<Vec<_>>>()?.into();
        let scene::Scene { nodes, skins, mut metadata, .. } = scene;
        if let Some(copyright) = &root.asset.copyright {
            document.spend(copyright.len())?;
            metadata.entry("copyright").or_insert(copyright.clone().into());
        }
        Ok::<_, fourfold_core::Error>(Model { nodes: nodes.into(), skins, clips, metadata, ..Model::new() })
    };
    let shown = root.scene.map(|scene| scene.value()).or((!root.scenes.is_empty()).then_some(0));
    let (mut model, mut scenes) = (read(shown, &mut omissions)?, Vec::new());
    for (index, scene) in root.scenes.iter().enumerate().filter(|_| root.scenes.len() > 1) {
        let other = if Some(index) == shown { Ok(model.clone()) } else { read(Some(index), &mut omissions) };
        let other = other.or_else(|error| {
            omissions.insert(format!("scene {index} is left empty: {error:#}"));
            if error.code() == ErrorCode::Io { Err(error) } else { Ok(Model::new()) }
        })?;
        scenes.push((scene.name.clone().unwrap_or_default(), other));
    }
    omissions.into_iter().for_each(|omission| model.add_omission(omission));
    Ok(Model { scenes, ..model })
}
