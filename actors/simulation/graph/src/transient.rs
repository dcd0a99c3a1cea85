//! Transient nodes, which are drawn and picked and are no part of the state.
//!
//! They live in the same columns as the others, in slots of their own. Whatever copies or replaces the state first lifts
//! them out, and afterwards puts them back.

use std::sync::atomic::{AtomicBool, Ordering};

use fourfold_core::{NodeId, slots};

use crate::graph::SceneGraph;
use crate::nodes::{Node, Nodes, StaleBounds};
use crate::slot_state::SlotState;

/// Transient nodes are drawn over their other siblings.
const FIRST_ARRIVAL: u64 = 1 << 62;

/// A transient node whose parent a restore or a seek took away. It is switched off until that is back.
#[derive(Clone, Copy)]
struct Orphan {
    node: NodeId,
    parent: NodeId,
    is_enabled: bool,
}

/// Who has the slots of transient nodes.
pub struct TransientSlots {
    pub issued: u32,
    pub free: Vec<u32>,
    pub arrivals: u64,
    orphans: Vec<Orphan>,
    /// Whether anything transient has been looked up since this was last cleared.
    is_used: AtomicBool,
}

impl TransientSlots {
    #[inline]
    pub fn note_use(&self) {
        self.is_used.store(true, Ordering::Relaxed);
    }

    pub(crate) fn has_nodes(&self) -> bool {
        self.issued as usize > self.free.len()
    }

    /// Whether anything transient has been looked up since the last call.
    pub fn take_use(&mut self) -> bool {
        std::mem::take(self.is_used.get_mut())
    }
}

impl Default for TransientSlots {
    fn default() -> Self {
        Self { issued: 0, free: Vec::new(), arrivals: FIRST_ARRIVAL, orphans: Vec::new(), is_used: false.into() }
    }
}

impl Clone for TransientSlots {
    fn clone(&self) -> Self {
        Self { free: self.free.clone(), orphans: self.orphans.clone(), is_used: false.into(), ..*self }
    }
}

impl Nodes {
    pub fn take_transient(&mut self) -> (TransientSlots, Vec<SlotState>) {
        let all = (0..self.transient.issued).map(slots::transient);
        let mut states: Vec<_> = all.map(|slot| self.slot_state(slot)).collect();
        for Orphan { node, parent, is_enabled } in std::mem::take(&mut self.transient.orphans) {
            let state = &mut states[slots::number(node.slot()) as usize];
            if self.live(node).is_some() && state.parent.is_none() {
                (state.parent, state.node.enabled) = (Some(parent), is_enabled);
            }
        }
        for state in &mut states {
            state.has_snapped = true;
            self.hierarchy.set_parent(state.slot, None);
            self.matrices.remove(&state.slot);
            self.mark_vacant(state.slot);
            self.slots[state.slot as usize] = Node::unused();
            self.count -= usize::from(state.node.alive);
        }
        let count = self.issued.checked_sub(1).map_or(0, |last| slots::persistent(last) as usize + 1);
        self.slots.nodes.truncate(count);
        self.resize_transforms(count);
        self.world.resize(count.min(self.world.as_slice().len()));
        self.trails.truncate(count);
        self.remainders.truncate(count);
        self.hierarchy.truncate(count);
        self.stale_bounds = StaleBounds::default();
        (std::mem::take(&mut self.transient), states)
    }

    pub fn shrink(&mut self) {
        self.slots.nodes.shrink_to_fit();
        self.poses.shrink_to_fit();
        self.scalings.shrink_to_fit();
        self.versions.shrink_to_fit();
        self.world.shrink_to_fit();
        self.trails.shrink_to_fit();
        self.remainders.shrink_to_fit();
        self.matrices.shrink_to_fit();
        self.hierarchy.shrink_to_fit();
        self.unpublished = Default::default();
    }

    /// For a call that gives out nodes of either kind.
    #[inline]
    pub fn note_listed(&self, node: NodeId) -> NodeId {
        if node.is_transient() {
            self.transient.note_use();
        }
        node
    }

    pub fn restore_transient(&mut self, slots: TransientSlots, states: &[SlotState]) {
        self.transient = slots;
        self.put_slots(states);
        for &SlotState { slot, node, parent, .. } in states.iter().filter(|state| state.node.alive) {
            if let Some(parent) = parent.filter(|_| self.hierarchy.parent(slot).is_none()) {
                self.transient.orphans.push(Orphan { node: self.id(slot), parent, is_enabled: node.enabled });
                self.slots[slot as usize].enabled = false;
            }
            if !parent.is_some_and(NodeId::is_transient) {
                self.refresh_active(slot);
            }
        }
    }

    /// The transient nodes whose parents have not come back. They no longer wait for them.
    pub fn abandon_orphans(&mut self) -> Vec<NodeId> {
        self.reunite_orphans();
        self.transient.orphans.drain(..).map(|orphan| orphan.node).collect()
    }

    /// Gives each orphan back to its parent, if that has come back.
    pub fn reunite_orphans(&mut self) {
        for orphan in std::mem::take(&mut self.transient.orphans) {
            let Orphan { node, parent, is_enabled } = orphan;
            if self.live(node).is_none() || self.hierarchy.parent(node.slot()).is_some() {
                continue;
            }
            if self.live(parent).is_some() {
                self.slots[node.slot() as usize].enabled = is_enabled;
                self.set_parent(node.slot(), Some(parent.slot()));
            } else {
                self.transient.orphans.push(orphan);
            }
        }
    }
}

impl SceneGraph {
    /// The transient nodes that are directly below persistent ones.
    pub fn attached_transients(&self) -> Vec<NodeId> {
        let all = (0..self.nodes.transient.issued).filter_map(|number| self.nodes.occupant(slots::transient(number)));
        let is_attached =
            |node: &NodeId| self.nodes.hierarchy.parent(node.slot()).is_some_and(|it| !slots::is_transient(it));
        all.filter(is_attached).chain(self.nodes.transient.orphans.iter().map(|orphan| orphan.node)).collect()
    }
}
