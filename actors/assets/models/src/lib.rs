//! Importers, each of which turns a file into a [`Model`], whole or not at all, and a writer of glTF.

// Some helpers serve glTF or COLLADA alone.
#![cfg_attr(not(all(feature = "collada", feature = "gltf")), allow(dead_code))]

#[cfg(feature = "collada")]
mod collada;
mod formats;
mod glb;
#[cfg(feature = "gltf")]
mod gltf;
mod material_paths;
mod model;
mod obj;
mod pictures;
mod placement;
mod ply;
mod polygons;
mod scans;
mod stl;

pub use glb::GlbExport;
pub use model::{Model, ModelNode, ModelSkin};
pub use obj::Obj;
pub use placement::transform_of;
