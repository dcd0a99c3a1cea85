//! Importers. Each turns a file into a [`Model`], whole or not at all.

mod gltf;
mod model;
mod obj;

pub use model::{Model, ModelNode, ModelSkin};
pub use obj::Obj;
