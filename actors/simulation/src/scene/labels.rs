//! Names, tags, stable ids, metadata and named layers, with the indexes that find nodes by them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fourfold_messages::measure::Measure;
use fourfold_messages::{Error, ErrorCode, Layers, NodeId, Result};
use fourfold_solver::Shared;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::World;
use crate::changes::{Footprint, HashTable, Patch};

macro_rules! label {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct $name(pub(super) Arc<str>);

        impl $name {
            /// From any text.
            pub fn new(text: impl AsRef<str>) -> Self {
                Self(text.as_ref().into())
            }
        }
    };
}

label! {
    /// In a bundle, names the node. Many nodes may share a name.
    Name
}
label! {
    /// In a bundle, adds a tag to the node.
    Tag
}
label! {
    /// In a bundle, gives the node an id of the application's choosing, which no other node of the world may have.
    StableId
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Label {
    name: Option<Arc<str>>,
    id: Option<Arc<str>>,
    tags: BTreeSet<Arc<str>>,
    pub(crate) metadata: BTreeMap<String, Value>,
}

#[derive(Clone, Default)]
struct Index(Shared<FxHashMap<Arc<str>, BTreeSet<NodeId>>>);

impl Index {
    fn add(&mut self, key: &Arc<str>, node: NodeId) {
        self.0.entry(key.clone()).or_default().insert(node);
    }

    fn remove(&mut self, key: &str, node: NodeId) {
        if self.0.get_mut(key).is_some_and(|nodes| nodes.remove(&node) && nodes.is_empty()) {
            self.0.remove(key);
        }
    }

    fn replace(&mut self, held: &mut Option<Arc<str>>, new: Option<Arc<str>>, node: NodeId) {
        held.iter().for_each(|old| self.remove(old, node));
        new.iter().for_each(|new| self.add(new, node));
        *held = new;
    }

    fn find<'a>(&'a self, key: &str) -> impl Iterator<Item = NodeId> + use<'a> {
        self.0.get(key).into_iter().flatten().copied()
    }
}

#[derive(Clone, Default)]
pub(crate) struct Labels {
    pub(crate) of_node: HashTable<NodeId, Label>,
    names: Index,
    tags: Index,
    ids: Index,
    /// The layers after the default one.
    pub(crate) layer_names: Vec<String>,
}

/// About what a label and its place in the indexes hold on the heap.
const LABEL_BYTES: usize = 256;

fn entry(labels: &mut HashTable<NodeId, Label>, node: NodeId) -> &mut Label {
    if !labels.contains_key(&node) {
        labels.insert(node, Label::default());
    }
    labels.get_mut(&node).expect("it has just been added")
}

impl Labels {
    pub(super) fn lift_transient(&mut self) -> Vec<(NodeId, Label)> {
        let transient = self.of_node.iter().filter(|(node, _)| node.is_transient());
        let lifted: Vec<_> = transient.map(|(&node, label)| (node, label.clone())).collect();
        lifted.iter().for_each(|&(node, _)| self.forget(node));
        lifted
    }

    pub(crate) fn add_changes(&self, patch: &mut Patch) {
        let changes = self.of_node.changes();
        if !changes.is_empty() {
            patch.footprint.add(&changes);
            patch.add(move |world, _| {
                for (node, label) in &changes {
                    world.labels.forget(*node);
                    if let Some(label) = label.clone().filter(|_| world.contains(*node)) {
                        world.labels.adopt(*node, label);
                    }
                }
            });
        }
    }

    pub(crate) fn add_footprint(&self, footprint: &mut Footprint) {
        let metadata = self.of_node.values().map(|label| &label.metadata).filter(|all| !all.is_empty());
        let mut measure = Measure::default();
        metadata.for_each(|all| measure.add_exactly(all));
        self.of_node.add_footprint(footprint, LABEL_BYTES + measure.heap_bytes / self.of_node.len().max(1));
    }

    pub(super) fn set_name(&mut self, node: NodeId, name: Option<Arc<str>>) {
        self.names.replace(&mut entry(&mut self.of_node, node).name, name, node);
    }

    pub(super) fn set_id(&mut self, node: NodeId, id: Option<Arc<str>>) {
        self.ids.replace(&mut entry(&mut self.of_node, node).id, id, node);
    }

    pub(super) fn add_tag(&mut self, node: NodeId, tag: Arc<str>) {
        self.tags.add(&tag, node);
        entry(&mut self.of_node, node).tags.insert(tag);
    }

    /// Takes on a stored label.
    pub(crate) fn adopt(&mut self, node: NodeId, label: Label) {
        label.name.iter().for_each(|name| self.names.add(name, node));
        label.id.iter().for_each(|id| self.ids.add(id, node));
        label.tags.iter().for_each(|tag| self.tags.add(tag, node));
        self.of_node.insert(node, label);
    }

    pub(crate) fn forget(&mut self, node: NodeId) {
        let Some(mut label) = self.of_node.remove(&node) else { return };
        self.names.replace(&mut label.name, None, node);
        self.ids.replace(&mut label.id, None, node);
        label.tags.iter().for_each(|tag| self.tags.remove(tag, node));
    }
}

impl World {
    fn label(&self, node: NodeId) -> Result<Option<&Label>> {
        self.nodes.slot(node).map(|_| self.labels.of_node.get(&node))
    }

    fn label_mut(&mut self, node: NodeId) -> Result<&mut Label> {
        self.nodes.slot(node).map(|_| entry(&mut self.labels.of_node, node))
    }

    /// A node's name. Inserting a [`Name`] sets it.
    pub fn name(&self, node: NodeId) -> Result<Option<&str>> {
        Ok(self.label(node)?.and_then(|label| label.name.as_deref()))
    }

    /// The nodes that have a name, in the order of their ids.
    pub fn find_by_name<'a>(&'a self, name: &str) -> impl Iterator<Item = NodeId> + use<'a> {
        self.labels.names.find(name).map(|node| self.nodes.note_listed(node))
    }

    /// A node's stable id. Inserting a [`StableId`] sets it.
    pub fn stable_id(&self, node: NodeId) -> Result<Option<&str>> {
        Ok(self.label(node)?.and_then(|label| label.id.as_deref()))
    }

    /// The node that has a stable id.
    pub fn find_by_id(&self, id: &str) -> Option<NodeId> {
        self.labels.ids.find(id).next()
    }

    pub(super) fn check_stable_id(&self, node: Option<NodeId>, id: &str) -> Result<()> {
        self.find_by_id(id).filter(|&holder| Some(holder) != node).map_or(Ok(()), |holder| {
            Err(Error::new(ErrorCode::InvalidSceneGraph, format!("the id {id:?} belongs to {}", self.describe(holder))))
        })
    }

    /// A node's tags, in alphabetical order. Inserting a [`Tag`] adds one.
    pub fn tags(&self, node: NodeId) -> Result<impl Iterator<Item = &str>> {
        Ok(self.label(node)?.into_iter().flat_map(|label| &label.tags).map(|tag| &**tag))
    }

    /// Whether the node exists and has the tag.
    pub fn has_tag(&self, node: NodeId, tag: &str) -> bool {
        self.labels.of_node.get(&node).is_some_and(|label| label.tags.contains(tag))
    }

    /// Takes a tag off a node, and returns whether it had it.
    pub fn remove_tag(&mut self, node: NodeId, tag: &str) -> Result<bool> {
        let had = self.label_mut(node)?.tags.remove(tag);
        self.labels.tags.remove(tag, node);
        Ok(had)
    }

    /// The nodes that have a tag, in the order of their ids.
    pub fn find_by_tag<'a>(&'a self, tag: &str) -> impl Iterator<Item = NodeId> + use<'a> {
        self.labels.tags.find(tag).map(|node| self.nodes.note_listed(node))
    }

    /// Stores a free-form value on a node.
    pub fn set_metadata(&mut self, node: NodeId, key: impl Into<String>, value: impl Into<Value>) -> Result<()> {
        self.label_mut(node)?.metadata.insert(key.into(), value.into());
        Ok(())
    }

    /// A value that was stored on a node.
    pub fn metadata(&self, node: NodeId, key: &str) -> Result<Option<&Value>> {
        Ok(self.label(node)?.and_then(|label| label.metadata.get(key)))
    }

    /// Takes a value off a node.
    pub fn remove_metadata(&mut self, node: NodeId, key: &str) -> Result<Option<Value>> {
        Ok(self.label_mut(node)?.metadata.remove(key))
    }

    /// The layer with a name, which is made if it is new. A world has at most 64, counting `default`.
    pub fn layer(&mut self, name: &str) -> Result<Layers> {
        if let Some(layer) = self.find_layer(name) {
            return Ok(layer);
        }
        let full = || Error::new(ErrorCode::InvalidValue, format!("no room for the layer {name:?}: a world has 64"));
        let layer = Layers::nth(self.labels.layer_names.len() + 1).ok_or_else(full)?;
        self.labels.layer_names.push(name.to_owned());
        Ok(layer)
    }

    /// The layer with a name, if there is one.
    pub fn find_layer(&self, name: &str) -> Option<Layers> {
        self.named_layers().find(|&(known, _)| known == name).map(|(_, layer)| layer)
    }

    /// The names of the layers in a set.
    pub fn layer_names(&self, layers: Layers) -> impl Iterator<Item = &str> {
        self.named_layers().filter(move |(_, layer)| layer.intersects(layers)).map(|(name, _)| name)
    }

    /// The layers that a node is on. Inserting `Layers` sets them.
    pub fn layers(&self, node: NodeId) -> Result<Layers> {
        Ok(self.nodes.get(node)?.layers)
    }

    fn named_layers(&self) -> impl Iterator<Item = (&str, Layers)> {
        let names = std::iter::once("default").chain(self.labels.layer_names.iter().map(String::as_str));
        names.zip((0..).map_while(Layers::nth))
    }
}
