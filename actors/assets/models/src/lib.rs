//! Importers. Each turns a file into a [`Model`], whole or not at all.

// Some helpers serve glTF alone.
#![cfg_attr(not(feature = "gltf"), allow(dead_code))]

#[cfg(feature = "gltf")]
mod gltf;
mod model;
mod obj;

pub use model::{Model, ModelNode, ModelSkin};
pub use obj::Obj;
