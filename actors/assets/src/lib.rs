//! Importers. Each turns a file into a [`Model`], whole or not at all.

mod gltf;
mod model;

pub use model::{Model, ModelNode, ModelSkin};
