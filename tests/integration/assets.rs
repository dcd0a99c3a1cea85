//! Models, and the loader.

pub(crate) mod corpus;
pub(crate) mod gltf;
pub(crate) mod loading;
pub(crate) mod obj;
