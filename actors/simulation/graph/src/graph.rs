//! The graph as a whole, and the calls that span its parts.

use std::fmt;

use fourfold_core::{Error, ErrorCode, NodeId, Result, Warning, WarningCode, codec};
use glam::Affine3A;

use crate::authority::Authority;
use crate::events::Events;
use crate::labels::Labels;
use crate::nodes::Nodes;
use crate::random::Random;
use crate::store::{ComponentInfo, Data};
use crate::stored::damaged;
use crate::stores::Stores;
use crate::time::Time;

/// Warnings beyond this many between two reports are dropped.
const WARNING_LIMIT: usize = 256;

/// The nodes of one scene, with their components, labels and listeners, and the time and random state that steps share.
#[derive(Default)]
pub struct SceneGraph {
    pub nodes: Nodes,
    pub stores: Stores,
    pub labels: Labels,
    pub events: Events,
    pub random: Random,
    pub time: Time,
    pub warnings: Vec<Warning>,
    /// While a scene opens, this node stands for those that are gone. Checks take it to have any component.
    pub placeholder: Option<NodeId>,
}

impl SceneGraph {
    /// Stores a checked component, and returns the one that it replaced.
    pub fn insert<T: Data>(&mut self, info: &ComponentInfo<T>, node: NodeId, component: T) -> Option<T> {
        let old = self.store(info, node, component);
        if let Some(authority) = info.claim.filter(|_| old.is_none()) {
            self.nodes.claim_anew(node.slot(), authority);
        }
        old
    }

    fn store<T: Data>(&mut self, info: &ComponentInfo<T>, node: NodeId, component: T) -> Option<T> {
        let old = self.stores.get_or_add(info).insert(node, component);
        self.nodes.slots[node.slot() as usize].has_2d |= info.is_2d;
        self.nodes.count_physical(Some(node.slot()), i32::from(info.is_physical && old.is_none()));
        old
    }

    /// Takes a component off a node that exists.
    pub fn remove<T: Data>(&mut self, info: &ComponentInfo<T>, node: NodeId) -> Option<T> {
        let component = self.stores.take(node)?;
        self.nodes.count_physical(Some(node.slot()), -i32::from(info.is_physical));
        info.claim.into_iter().for_each(|authority| self.release_if_unclaimed(node.slot(), authority));
        Some(component)
    }

    /// Whether any of a node's components claims its transform for an authority.
    pub fn has_claimant(&self, slot: u32, authority: Authority) -> bool {
        self.stores.all().any(|store| store.claim() == Some(authority) && store.contains(slot))
    }

    /// Ends an authority's claim on a node, unless one of the node's components still makes it.
    pub fn release_if_unclaimed(&mut self, slot: u32, authority: Authority) {
        if !self.has_claimant(slot, authority) {
            self.nodes.release(slot, authority);
        }
    }

    /// Puts back what `AnyStore::encode` wrote. What follows from a component is stored too, so no hook runs.
    pub fn load_store<T: Data>(&mut self, info: &ComponentInfo<T>, bytes: &[u8]) -> Result<()> {
        for (node, component) in codec::decode::<Vec<(NodeId, T)>>(bytes)? {
            self.nodes.slot(node).map_err(damaged)?;
            self.store(info, node, component);
        }
        Ok(())
    }

    /// Frees a node whose children have gone, with its labels, listeners and components.
    pub fn despawn(&mut self, node: NodeId) {
        self.labels.forget(node);
        self.events.listeners.forget(node);
        self.stores.discard(node, &mut self.events);
        self.nodes.despawn(node.slot());
    }

    /// Takes on another graph's state. Its observers and warnings stay.
    pub fn restore_from(&mut self, other: &Self) {
        (self.nodes, self.stores, self.labels) = (other.nodes.clone(), other.stores.clone(), other.labels.clone());
        (self.random, self.time) = (other.random.clone(), other.time);
        self.events.restore_from(&other.events);
    }

    pub fn set_fixed_step(&mut self, seconds: f64) {
        self.time.delta = seconds;
    }

    /// Counts a step as finished.
    pub fn end_step(&mut self) {
        self.time.step += 1;
        self.nodes.step = self.time.step;
    }

    #[inline]
    pub fn contains(&self, node: NodeId) -> bool {
        self.nodes.live(node).is_some()
    }

    pub fn node_count(&self) -> usize {
        if self.nodes.transient.has_nodes() {
            self.nodes.transient.note_use();
        }
        self.nodes.count()
    }

    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.nodes.ids().map(|node| self.nodes.note_listed(node))
    }

    /// A node as messages name it.
    pub fn describe(&self, node: NodeId) -> String {
        match self.name(node) {
            Ok(Some(name)) => format!("{node} ({name:?})"),
            _ => node.to_string(),
        }
    }

    pub fn lacks(&self, node: NodeId, component: &str) -> Error {
        Error::new(ErrorCode::NotFound, format!("{} has no {component}", self.describe(node)))
    }

    #[cold]
    pub fn warn(&mut self, code: WarningCode, node: Option<NodeId>, message: impl fmt::Display) {
        if self.warnings.len() < WARNING_LIMIT {
            let subject = node.map(|node| self.describe(node) + ": ").unwrap_or_default();
            self.warnings.push(Warning::new(code, node, format!("{subject}{message}")));
        }
    }

    pub fn children(&self, node: NodeId) -> Result<impl Iterator<Item = NodeId>> {
        Ok(self
            .nodes
            .hierarchy
            .children(self.nodes.slot(node)?)
            .map(|slot| self.nodes.note_listed(self.nodes.id(slot))))
    }

    pub fn traverse(&self, node: NodeId) -> Result<impl Iterator<Item = NodeId>> {
        Ok(self.nodes.hierarchy.subtree(self.nodes.slot(node)?).map(|slot| self.nodes.note_listed(self.nodes.id(slot))))
    }

    /// The slots of the nodes that have no parent, in the order in which they became so.
    pub fn roots(&self) -> Vec<u32> {
        let mut roots: Vec<u32> = self.nodes().map(NodeId::slot).collect();
        roots.retain(|&slot| self.nodes.hierarchy.parent(slot).is_none());
        roots.sort_by_key(|&slot| self.nodes.slots[slot as usize].arrival);
        roots
    }

    /// Every node, depth first.
    pub fn in_tree_order(&self) -> impl Iterator<Item = NodeId> {
        self.roots()
            .into_iter()
            .flat_map(|root| self.nodes.hierarchy.subtree(root))
            .map(|slot| self.nodes.note_listed(self.nodes.id(slot)))
    }

    pub fn world_matrix(&self, node: NodeId) -> Result<Affine3A> {
        Ok(self.nodes.world_matrix(self.nodes.slot(node)?))
    }

    pub fn has<T: 'static>(&self, node: NodeId) -> bool {
        self.contains(node) && self.stores.component::<T>(node.slot()).is_some()
    }

    pub fn iter<T: 'static>(&self) -> impl Iterator<Item = (NodeId, &T)> {
        self.note_listing::<T>();
        self.stores.each().filter(|(node, _)| self.nodes.is_active(node.slot()))
    }

    pub fn find_by_component<T: 'static>(&self) -> impl Iterator<Item = NodeId> {
        self.note_listing::<T>();
        self.stores.each::<T>().map(|(node, _)| node)
    }

    /// For a call that goes through every `T`, which a recorder must know of if any is on a transient node.
    pub fn note_listing<T: 'static>(&self) {
        if self.nodes.transient.has_nodes() && self.stores.has_transient::<T>() {
            self.nodes.transient.note_use();
        }
    }
}
