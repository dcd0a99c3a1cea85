//! Names, tags, stable ids, metadata and named layers, with the indexes that find nodes by them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fourfold_core::measure::Measure;
use fourfold_core::{NodeId, Result, Shared};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::changes::{Footprint, HashTable, Patch};
use crate::graph::SceneGraph;

/// The labels of one node.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Label {
    name: Option<Arc<str>>,
    id: Option<Arc<str>>,
    pub tags: BTreeSet<Arc<str>>,
    pub metadata: BTreeMap<String, Value>,
}

impl Label {
    pub fn forget_id_if(&mut self, is_taken: impl FnOnce(&str) -> bool) {
        self.id.take_if(|id| is_taken(id));
    }

    /// Takes on the parts in which `to` differs from `from`.
    pub fn merge(&mut self, from: &Self, to: &Self) {
        for (own, from, to) in [(&mut self.name, &from.name, &to.name), (&mut self.id, &from.id, &to.id)] {
            if from != to {
                own.clone_from(to);
            }
        }
        self.tags.retain(|tag| to.tags.contains(tag) || !from.tags.contains(tag));
        self.tags.extend(to.tags.difference(&from.tags).cloned());
        self.metadata.retain(|key, _| to.metadata.contains_key(key) || !from.metadata.contains_key(key));
        let changed = to.metadata.iter().filter(|&(key, value)| from.metadata.get(key) != Some(value));
        self.metadata.extend(changed.map(|(key, value)| (key.clone(), value.clone())));
    }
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

/// The labels of every node, and the names of the layers.
#[derive(Clone, Default)]
pub struct Labels {
    pub of_node: HashTable<NodeId, Label>,
    names: Index,
    tags: Index,
    ids: Index,
    /// The layers after the default one.
    pub layer_names: Vec<String>,
    /// Counts the names and ids that persistent nodes have been given.
    pub renames: u64,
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
    pub fn take_transient(&mut self) -> Vec<(NodeId, Label)> {
        let transient = self.of_node.iter().filter(|(node, _)| node.is_transient());
        let lifted: Vec<_> = transient.map(|(&node, label)| (node, label.clone())).collect();
        lifted.iter().for_each(|&(node, _)| self.forget(node));
        lifted
    }

    pub fn add_changes(&self, patch: &mut Patch<SceneGraph>) {
        let changes = self.of_node.changes();
        if !changes.is_empty() {
            patch.footprint.add(&changes);
            patch.add(move |graph, _| {
                for (node, label) in &changes {
                    graph.labels.forget(*node);
                    if let Some(label) = label.clone().filter(|_| graph.contains(*node)) {
                        graph.labels.adopt(*node, label);
                    }
                }
            });
        }
    }

    pub fn add_footprint(&self, footprint: &mut Footprint) {
        let metadata = self.of_node.values().map(|label| &label.metadata).filter(|all| !all.is_empty());
        let mut measure = Measure::default();
        metadata.for_each(|all| measure.add_exactly(all));
        self.of_node.add_footprint(footprint, LABEL_BYTES + measure.heap_bytes / self.of_node.len().max(1));
    }

    pub fn set_name(&mut self, node: NodeId, name: Option<Arc<str>>) {
        self.renames += u64::from(!node.is_transient());
        self.names.replace(&mut entry(&mut self.of_node, node).name, name, node);
    }

    pub fn set_id(&mut self, node: NodeId, id: Option<Arc<str>>) {
        self.renames += u64::from(!node.is_transient());
        self.ids.replace(&mut entry(&mut self.of_node, node).id, id, node);
    }

    pub fn add_tag(&mut self, node: NodeId, tag: Arc<str>) {
        self.tags.add(&tag, node);
        entry(&mut self.of_node, node).tags.insert(tag);
    }

    /// Returns whether the node had the tag.
    pub fn remove_tag(&mut self, node: NodeId, tag: &str) -> bool {
        self.tags.remove(tag, node);
        entry(&mut self.of_node, node).tags.remove(tag)
    }

    pub fn metadata_mut(&mut self, node: NodeId) -> &mut BTreeMap<String, Value> {
        &mut entry(&mut self.of_node, node).metadata
    }

    pub fn with_name<'a>(&'a self, name: &str) -> impl Iterator<Item = NodeId> + use<'a> {
        self.names.find(name)
    }

    pub fn with_tag<'a>(&'a self, tag: &str) -> impl Iterator<Item = NodeId> + use<'a> {
        self.tags.find(tag)
    }

    pub fn with_id(&self, id: &str) -> Option<NodeId> {
        self.ids.find(id).next()
    }

    /// Takes on a stored label.
    pub fn adopt(&mut self, node: NodeId, label: Label) {
        label.name.iter().for_each(|name| self.names.add(name, node));
        label.id.iter().for_each(|id| self.ids.add(id, node));
        label.tags.iter().for_each(|tag| self.tags.add(tag, node));
        self.of_node.insert(node, label);
    }

    pub fn forget(&mut self, node: NodeId) {
        let Some(mut label) = self.of_node.remove(&node) else { return };
        self.names.replace(&mut label.name, None, node);
        self.ids.replace(&mut label.id, None, node);
        label.tags.iter().for_each(|tag| self.tags.remove(tag, node));
    }
}

impl SceneGraph {
    pub fn label(&self, node: NodeId) -> Result<Option<&Label>> {
        self.nodes.slot(node).map(|_| self.labels.of_node.get(&node))
    }

    pub fn name(&self, node: NodeId) -> Result<Option<&str>> {
        Ok(self.label(node)?.and_then(|label| label.name.as_deref()))
    }

    pub fn stable_id(&self, node: NodeId) -> Result<Option<&str>> {
        Ok(self.label(node)?.and_then(|label| label.id.as_deref()))
    }
}
