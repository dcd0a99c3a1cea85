//! The keys of the file, of its scene and of a node, and the spawning of a node from its keys. What is `None` is left out.

use std::collections::BTreeMap;

use fourfold_core::{Layers, NodeId, Result, SlotSet, Transform};
use fourfold_graph::Authority;
use fourfold_scene3d::Environment;
use fourfold_solver::PhysicsWorld;
use fourfold_ui::Theme;
use glam::{Affine3A, Quat, Vec3};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::outline::{Object, unquote};
use crate::world::World;
use crate::world::labels::{Name, StableId, Tag};
use crate::world::reduced_motion::ReducedMotion;
use crate::world::tree::Parent;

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

/// The settings that a model must find in place as it is built. The rest may name nodes, and so come later.
#[derive(Deserialize)]
pub(super) struct SpaceSettings {
    pub(super) environment: Option<UpAxis>,
    pub(super) physics: Option<PhysicsWorld>,
}

#[derive(Deserialize)]
pub(super) struct UpAxis {
    #[serde(default)]
    pub(super) up: fourfold_core::Up,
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
    /// The key of a scene, a model or a drawing, a copy of which goes below the node.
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

impl World {
    /// An error comes with the key that is at fault.
    pub(super) fn spawn_record(
        &mut self,
        record: Record,
        parent: Option<NodeId>,
    ) -> Result<NodeId, (&'static [&'static str], fourfold_core::Error)> {
        let (world, usual, at) = (self, Transform::IDENTITY, |key| move |error| (key, error));
        let transform = Transform::from(record.position.unwrap_or(usual.position))
            .rotation(record.rotation.unwrap_or(usual.rotation))
            .scale(record.scale.unwrap_or(usual.scale))
            .pivot(record.pivot.unwrap_or(usual.pivot));
        let labels = (record.id.map(StableId::new), record.name.map(Name::new), record.layers);
        let node =
            world.spawn((parent.map(Parent), transform.checked().map_err(at(&[][..]))?, labels)).map_err(at(&[]))?;
        record
            .tags
            .into_iter()
            .flatten()
            .try_for_each(|tag| world.insert(node, Tag::new(tag)))
            .map_err(at(&["tags"]))?;
        let mut metadata = record.metadata.into_iter().flatten();
        metadata.try_for_each(|(key, value)| world.set_metadata(node, key, value)).map_err(at(&["metadata"]))?;
        record.visible.map_or(Ok(()), |it| world.set_visible(node, it)).map_err(at(&["visible"]))?;
        record.enabled.map_or(Ok(()), |it| world.set_enabled(node, it)).map_err(at(&["enabled"]))?;
        record.opacity.map_or(Ok(()), |it| world.set_opacity(node, it)).map_err(at(&["opacity"]))?;
        if record.matrix.is_some() {
            world.set_local_matrix(node, record.matrix).map_err(at(&["matrix"]))?;
        }
        match record.authority {
            Some(Authority::Blended) => world.graph.nodes.hand_to(node.slot(), Authority::Blended),
            authority => world.graph.nodes.name_owner(node.slot(), authority),
        }
        Ok(node)
    }

    /// The transforms of the blended nodes among some, and of all below them. Each was saved with its blend already applied.
    pub(super) fn blended_places(&self, among: impl Iterator<Item = NodeId>) -> Vec<(u32, Transform)> {
        let (nodes, mut moved) = (&self.graph.nodes, SlotSet::default());
        among
            .map(NodeId::slot)
            .filter(|&slot| nodes.owner(slot) == Some(Authority::Blended))
            .for_each(|slot| moved.insert(slot));
        nodes.hierarchy.spread(&mut moved);
        moved.clusters().flatten().map(|slot| (slot, nodes.local(slot))).collect()
    }

    /// Puts those back, once the components that were installed have blended them again.
    pub(super) fn keep_places(&mut self, places: Vec<(u32, Transform)>) {
        self.sync();
        places.into_iter().for_each(|(slot, transform)| _ = self.graph.nodes.write_solved(slot, transform));
    }
}
