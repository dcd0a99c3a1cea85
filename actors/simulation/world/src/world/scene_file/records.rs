//! The keys of the file, of its scene and of a node. What is `None` is left out.

use std::collections::BTreeMap;

use fourfold_core::{Layers, NodeId};
use fourfold_graph::Authority;
use fourfold_scene3d::Environment;
use fourfold_solver::PhysicsWorld;
use fourfold_ui::Theme;
use glam::{Affine3A, Quat, Vec3};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::outline::{Object, unquote};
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) parent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) position: Option<Vec3>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) rotation: Option<Quat>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) scale: Option<Vec3>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) pivot: Option<Vec3>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) matrix: Option<Affine3A>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) visible: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) enabled: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) opacity: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) layers: Option<Layers>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) authority: Option<Authority>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) tags: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) metadata: Option<BTreeMap<String, Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) handlers: Option<Vec<String>>,
    /// The key of a model or a drawing, a copy of which goes below the node.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) instance: Option<String>,
    /// The name of one of that model's clips.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) play: Option<String>,
}

impl Record {
    /// Most nodes have only a place and perhaps a name. This reads such a one without making a tree of values. It gives `None` for
    /// any other and for any flaw, which the general reader then explains.
    pub(super) fn of_plain(object: Object<'_>) -> Option<Self> {
        fn numbers<const N: usize>(text: &str) -> Option<[f32; N]>
        where
            [f64; N]: DeserializeOwned,
        {
            serde_json::from_str::<[f64; N]>(text).ok().map(|numbers| numbers.map(|number| number as f32))
        }
        let (mut record, mut has_components) = (Self::default(), false);
        for (key, text) in object.each() {
            let is_repeated = match &*key {
                "id" => record.id.replace(unquote(text)?.into()).is_some(),
                "name" => record.name.replace(unquote(text)?.into()).is_some(),
                "position" => record.position.replace(numbers::<3>(text)?.into()).is_some(),
                "rotation" => record.rotation.replace(Quat::from_array(numbers(text)?)).is_some(),
                "scale" => record.scale.replace(numbers::<3>(text)?.into()).is_some(),
                "components" => std::mem::replace(&mut has_components, true),
                _ => return None,
            };
            if is_repeated {
                return None;
            }
        }
        Some(record)
    }
}
