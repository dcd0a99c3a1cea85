//! Importers, each of which turns a file into a [`Model`], whole or not at all, and a writer of glTF.

// Some helpers serve one format alone.
#![cfg_attr(not(all(feature = "gltf", feature = "urdf")), allow(dead_code))]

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
mod robot;
mod scans;
mod stl;
#[cfg(feature = "urdf")]
mod urdf;

pub use glb::GlbExport;
pub use model::{Model, ModelNode, ModelSkin};
pub use obj::Obj;
pub use placement::transform_of;
pub use robot::{LinkCollider, RobotParts};
