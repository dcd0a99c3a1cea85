//! Names, tags, stable ids, metadata and named layers.

use std::collections::BTreeMap;
use std::sync::Arc;

use fourfold_core::{Error, ErrorCode, Layers, NodeId, Result};
use serde_json::Value;

use super::World;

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

impl World {
    fn metadata_mut(&mut self, node: NodeId) -> Result<&mut BTreeMap<String, Value>> {
        self.graph.nodes.slot(node).map(|_| self.graph.labels.metadata_mut(node))
    }

    /// The nodes that have a name, in the order of their ids.
    pub fn find_by_name<'a>(&'a self, name: &str) -> impl Iterator<Item = NodeId> + use<'a> {
        self.graph.labels.with_name(name).map(|node| self.graph.nodes.note_listed(node))
    }

    /// The node that has a stable id.
    pub fn find_by_id(&self, id: &str) -> Option<NodeId> {
        self.graph.labels.with_id(id)
    }

    pub(super) fn check_stable_id(&self, node: Option<NodeId>, id: &str) -> Result<()> {
        self.find_by_id(id).filter(|&holder| Some(holder) != node).map_or(Ok(()), |holder| {
            Err(Error::new(
                ErrorCode::InvalidSceneGraph,
                format!("the id {id:?} belongs to {}", self.graph.describe(holder)),
            ))
        })
    }

    /// A node's tags, in alphabetical order. Inserting a [`Tag`](crate::Tag) adds one.
    pub fn tags(&self, node: NodeId) -> Result<impl Iterator<Item = &str>> {
        Ok(self.graph.label(node)?.into_iter().flat_map(|label| &label.tags).map(|tag| &**tag))
    }

    /// Whether the node exists and has the tag.
    pub fn has_tag(&self, node: NodeId, tag: &str) -> bool {
        self.graph.labels.of_node.get(&node).is_some_and(|label| label.tags.contains(tag))
    }

    /// Takes a tag off a node, and returns whether it had it.
    pub fn remove_tag(&mut self, node: NodeId, tag: &str) -> Result<bool> {
        self.graph.nodes.slot(node).map(|_| self.graph.labels.remove_tag(node, tag))
    }

    /// The nodes that have a tag, in the order of their ids.
    pub fn find_by_tag<'a>(&'a self, tag: &str) -> impl Iterator<Item = NodeId> + use<'a> {
        self.graph.labels.with_tag(tag).map(|node| self.graph.nodes.note_listed(node))
    }

    /// Stores a free-form value on a node.
    pub fn set_metadata(&mut self, node: NodeId, key: impl Into<String>, value: impl Into<Value>) -> Result<()> {
        self.metadata_mut(node)?.insert(key.into(), value.into());
        Ok(())
    }

    /// A value that was stored on a node.
    pub fn metadata(&self, node: NodeId, key: &str) -> Result<Option<&Value>> {
        Ok(self.graph.label(node)?.and_then(|label| label.metadata.get(key)))
    }

    /// Takes a value off a node.
    pub fn remove_metadata(&mut self, node: NodeId, key: &str) -> Result<Option<Value>> {
        Ok(self.metadata_mut(node)?.remove(key))
    }

    /// The layer with a name, which is made if it is new. A world has at most 64, counting `default`.
    pub fn layer(&mut self, name: &str) -> Result<Layers> {
        if let Some(layer) = self.find_layer(name) {
            return Ok(layer);
        }
        let full = || Error::new(ErrorCode::InvalidValue, format!("no room for the layer {name:?}: a world has 64"));
        let layer = Layers::nth(self.graph.labels.layer_names.len() + 1).ok_or_else(full)?;
        self.graph.labels.layer_names.push(name.to_owned());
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
        Ok(self.graph.nodes.get(node)?.layers)
    }

    fn named_layers(&self) -> impl Iterator<Item = (&str, Layers)> {
        let names = std::iter::once("default").chain(self.graph.labels.layer_names.iter().map(String::as_str));
        names.zip((0..).map_while(Layers::nth))
    }

    /// A node's name. Inserting a [`Name`](crate::Name) sets it.
    pub fn name(&self, node: NodeId) -> Result<Option<&str>> {
        self.graph.name(node)
    }

    /// A node's stable id. Inserting a [`StableId`](crate::StableId) sets it.
    pub fn stable_id(&self, node: NodeId) -> Result<Option<&str>> {
        self.graph.stable_id(node)
    }
}
