//! The keys of the file, of its scene and of a node. What is `None` is left out.

use std::collections::BTreeMap;

use fourfold_core::{Layers, NodeId};
use fourfold_graph::Authority;
use fourfold_scene3d::Environment;
use fourfold_solver::PhysicsWorld;
use fourfold_ui::Theme;
use glam::{Affine3A, Quat, Vec3};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::world::reduced_motion::ReducedMotion;

#[derive(Deserialize)]
pub(super) struct Head {
    #[serde(default)]
    pub(super) versions: Versions,
}

/// The keys of the file that are read elsewhere.
pub(super) const HEAD_APART: &[&str] = &["$schema", "assets", "format", "state", "version"];

/// The version of each type that is past its first.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Versions {
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) components: BTreeMap<String, u32>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) resources: BTreeMap<String, u32>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Settings {
    pub(super) camera: Option<NodeId>,
    pub(super) environment: Option<Environment>,
    pub(super) physics: Option<PhysicsWorld>,
    pub(super) theme: Option<Theme>,
    pub(super) reduced_motion: Option<ReducedMotion>,
    pub(super) handlers: Option<Vec<String>>,
    /// The ids of despawned nodes that what is unknown may refer to.
    pub(super) gone: Option<Vec<String>>,
}

/// The names of the layers must be known before the rest can be read.
#[derive(Deserialize)]
pub(super) struct LayerNames {
    #[serde(default)]
    pub(super) layers: Vec<String>,
}

/// The keys of the scene that only label it. They are kept as they are.
pub(super) const LABELS: &[&str] = &["id", "metadata", "name", "type"];

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) id: Option<String>,
    pub(super) name: Option<String>,
    pub(super) parent: Option<String>,
    pub(super) position: Option<Vec3>,
    pub(super) rotation: Option<Quat>,
    pub(super) scale: Option<Vec3>,
    pub(super) pivot: Option<Vec3>,
    pub(super) matrix: Option<Affine3A>,
    pub(super) visible: Option<bool>,
    pub(super) enabled: Option<bool>,
    pub(super) opacity: Option<f32>,
    pub(super) layers: Option<Layers>,
    pub(super) authority: Option<Authority>,
    pub(super) tags: Option<Vec<String>>,
    pub(super) metadata: Option<BTreeMap<String, Value>>,
    pub(super) handlers: Option<Vec<String>>,
    /// The key of a model or a drawing, a copy of which goes below the node.
    pub(super) instance: Option<String>,
    /// The name of one of that model's clips.
    pub(super) play: Option<String>,
}
