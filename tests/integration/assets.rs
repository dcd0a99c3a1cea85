//! Models, and the loader.

mod cad;
pub(crate) mod corpus;
mod export;
pub(crate) mod gltf;
pub(crate) mod loading;
pub(crate) mod obj;
