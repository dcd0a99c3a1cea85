//! All that the columns hold of one slot, for putting it back.

use fourfold_core::{NodeId, Transform};
use glam::Affine3A;

use crate::changes::{Fit, Patch};
use crate::graph::SceneGraph;
use crate::nodes::{Node, Nodes};
use crate::remainder::Remainder;
use crate::trail::Trail;

pub struct SlotState {
    pub slot: u32,
    pub node: Node,
    pub parent: Option<NodeId>,
    local: Transform,
    version: u32,
    matrix: Option<Box<Affine3A>>,
    trail: Trail,
    remainder: Remainder,
    pub(crate) has_snapped: bool,
}

impl Nodes {
    pub(crate) fn slot_state(&self, slot: u32) -> SlotState {
        SlotState {
            slot,
            node: self.slots[slot as usize],
            parent: self.hierarchy.parent(slot).map(|parent| self.id(parent)),
            local: self.local(slot),
            version: self.version(slot),
            matrix: self.matrices.get(&slot).copied().map(Box::new),
            trail: self.trail(slot).copied().unwrap_or_default(),
            remainder: self.remainder(slot),
            has_snapped: self.snapped.contains(slot),
        }
    }

    /// Puts slots as they were, each under its parent if that exists. Siblings go in the order of their arrival.
    pub(crate) fn put_slots(&mut self, states: &[SlotState]) {
        self.grow(states.iter().map(|state| state.slot as usize + 1).max().unwrap_or(0));
        let mut arriving = Vec::new();
        for state in states {
            let (old, new) = (self.slots[state.slot as usize], state.node);
            if (old.alive, old.generation, old.arrival) != (new.alive, new.generation, new.arrival) {
                self.hierarchy.set_parent(state.slot, None);
                arriving.push(state);
            }
            self.count = self.count + usize::from(new.alive) - usize::from(old.alive);
            self.put_columns(state, new);
        }
        arriving.sort_unstable_by_key(|state| state.node.arrival);
        for state in arriving.into_iter().filter(|state| state.node.alive) {
            let parent = state.parent.filter(|&parent| self.live(parent).is_some());
            self.hierarchy.set_parent(state.slot, parent.map(NodeId::slot));
        }
    }

    fn put_columns(&mut self, state: &SlotState, node: Node) {
        let slot = state.slot;
        let old = std::mem::replace(&mut self.slots[slot as usize], node);
        self.put_transform(slot, &state.local);
        self.set_version(slot, state.version);
        let old_matrix = match state.matrix.as_deref() {
            Some(&matrix) => self.matrices.insert(slot, matrix),
            None => self.matrices.remove(&slot),
        };
        if !node.alive {
            return self.mark_vacant(slot);
        }
        if self.trail(slot).is_some() || state.trail.is_set() {
            self.set_trail(slot, state.trail);
        }
        self.set_remainder(slot, state.remainder);
        self.mark_moved(slot);
        if state.has_snapped {
            self.unpublished.dirty.snaps.insert(slot);
        }
        let look = |it: Node| (it.alive, it.arrival, it.visible, it.enabled, it.opacity, it.layers);
        if look(old) != look(node) || old_matrix.as_ref() != state.matrix.as_deref() {
            self.mark_record(slot);
            self.mark_bounds(slot);
        }
    }

    pub fn set_logging(&mut self, is_open: bool) {
        self.slots.log.reset(is_open);
        self.snapped.reset(is_open);
        self.fewest_free = self.free.len();
    }

    pub fn add_changes(&self, patch: &mut Patch<SceneGraph>) {
        let states: Vec<_> = self.slots.log.sorted().into_iter().map(|slot| self.slot_state(slot)).collect();
        if states.is_empty() {
            return;
        }
        let (kept_free, freed) = (self.fewest_free, self.free[self.fewest_free..].to_vec());
        let counters = (self.issued, self.arrivals, self.structure);
        patch.footprint.add_bytes(size_of_val(&*states) + size_of_val(&*freed));
        patch.add(move |graph, fit| {
            let nodes = &mut graph.nodes;
            if fit == Fit::Exact {
                nodes.put_slots(&states);
                nodes.free.truncate(kept_free);
                nodes.free.extend(&freed);
                (nodes.issued, nodes.arrivals, nodes.structure) = counters;
            } else {
                states.iter().for_each(|state| nodes.put_values(state));
            }
            states.iter().for_each(|state| nodes.refresh_children(state.slot));
        });
    }

    /// Puts back what does not depend on the slot's place in the tree, if it has the same node.
    fn put_values(&mut self, state: &SlotState) {
        let is_same = |own: &Node| own.alive && state.node.alive && own.generation == state.node.generation;
        if let Some(own) = self.slots.get(state.slot as usize).copied().filter(is_same) {
            let mut node = state.node;
            (node.arrival, node.physical, node.active, node.has_2d) =
                (own.arrival, own.physical, own.active, own.has_2d);
            self.put_columns(state, node);
            self.refresh_active(state.slot);
        }
    }

    /// A patch has no transient node, so those hear here that a parent was switched on or off.
    fn refresh_children(&mut self, slot: u32) {
        if self.transient.issued > 0 && self.occupant(slot).is_some() {
            let children: Vec<u32> = self.hierarchy.children(slot).collect();
            children.into_iter().for_each(|child| self.refresh_active(child));
        }
    }
}
