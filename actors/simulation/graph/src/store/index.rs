//! Which node each of a store's values belongs to. It is apart from the values so that it is compiled once, and not for each type.

use fourfold_core::{Cluster, NodeId, SlotSet};

use crate::changes::{ChangeLog, Fit, mix};
use crate::nodes::Nodes;

const ABSENT: u32 = u32::MAX;

/// The nodes of a store, in the order of its values.
///
/// The order is that of insertion, but for a removal, which moves the last into the gap. It depends on nothing
/// but the calls that were made. Those of transient nodes come last, and never change the order of the others.
#[derive(Clone, Default)]
pub struct StoreIndex {
    pub(crate) nodes: Vec<NodeId>,
    places: Vec<u32>,
    /// How many belong to persistent nodes.
    pub(super) persistent: usize,
    /// The slots whose values or places have been written.
    pub(crate) log: ChangeLog<u32>,
    /// A digest of the order in which those of persistent nodes have come and gone.
    pub(crate) structure: u64,
    is_drawn: bool,
    /// For a drawn type, the slots whose changes have not been passed on to the views.
    pub(crate) unpublished: SlotSet,
}

impl StoreIndex {
    pub(super) fn new(is_drawn: bool) -> Self {
        Self { is_drawn, ..Self::default() }
    }

    #[inline]
    pub(crate) fn place(&self, slot: u32) -> Option<usize> {
        self.places.get(slot as usize).filter(|&&place| place != ABSENT).map(|&place| place as usize)
    }

    #[inline]
    pub(super) fn place_of(&self, node: NodeId) -> Option<usize> {
        self.place(node.slot()).filter(|&place| self.nodes[place] == node)
    }

    pub(crate) fn has_transient(&self) -> bool {
        self.persistent < self.nodes.len()
    }

    #[inline]
    pub(crate) fn mark_unpublished(&mut self, slot: u32) {
        if self.is_drawn {
            self.unpublished.insert(slot);
        }
    }

    /// Notes that every value is lent out, and with `is_changed` that each counts as changed.
    pub(super) fn lend_all(&mut self, is_changed: bool) {
        self.log.digests.mark_all_stale();
        if self.log.is_open() {
            self.nodes.iter().for_each(|node| self.log.note(node.slot()));
        }
        if is_changed && self.is_drawn {
            self.nodes.iter().for_each(|node| self.unpublished.insert(node.slot()));
        }
    }

    pub(super) fn push(&mut self, node: NodeId) {
        let slot = node.slot() as usize;
        self.places.resize(self.places.len().max(slot + 1), ABSENT);
        self.places[slot] = self.nodes.len() as u32;
        self.nodes.push(node);
    }

    fn swap(&mut self, a: usize, b: usize) {
        if a == b {
            return self.log.note(self.nodes[a].slot());
        }
        self.nodes.swap(a, b);
        for place in [a, b] {
            self.places[self.nodes[place].slot() as usize] = place as u32;
            self.log.note(self.nodes[place].slot());
        }
    }

    /// Adds a node, and returns its place. What was there goes last.
    pub(super) fn insert(&mut self, node: NodeId) -> usize {
        self.push(node);
        if node.is_transient() {
            return self.nodes.len() - 1;
        }
        self.swap(self.persistent, self.nodes.len() - 1);
        (self.persistent, self.structure) = (self.persistent + 1, mix(self.structure, node.slot().into()));
        self.persistent - 1
    }

    /// Returns the slot's place and another. The values at those are to be swapped, and the last is then to fill the second.
    pub(super) fn remove(&mut self, slot: u32) -> Option<[usize; 2]> {
        let place = self.place(slot)?;
        let mut gap = place;
        self.mark_unpublished(slot);
        if place < self.persistent {
            (self.persistent, self.structure) = (self.persistent - 1, mix(self.structure, slot.into()));
            gap = self.persistent;
            self.swap(place, gap);
        }
        self.swap(gap, self.nodes.len() - 1);
        self.places[slot as usize] = ABSENT;
        self.nodes.pop();
        Some([place, gap])
    }

    /// Takes out the transient nodes.
    pub(super) fn take_transient(&mut self) -> Self {
        let nodes = self.nodes.split_off(self.persistent);
        nodes.iter().for_each(|node| self.places[node.slot() as usize] = ABSENT);
        Self { nodes, ..Self::default() }
    }

    pub(super) fn shrink(&mut self, slots: usize) {
        self.places.truncate(slots);
        self.places.shrink_to_fit();
        self.nodes.shrink_to_fit();
        self.unpublished = SlotSet::default();
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.nodes) + size_of_val(&*self.places)
    }

    /// What its log has found.
    pub(super) fn changes(&self) -> IndexChanges {
        let (present, removed): (Vec<_>, _) =
            self.log.sorted().into_iter().partition(|&slot| self.place(slot).is_some());
        let mut places: Vec<_> = present.into_iter().filter_map(|slot| self.place(slot)).collect();
        places.sort_unstable();
        let written = places.iter().map(|&place| (place as u32, self.nodes[place])).collect();
        IndexChanges { written, removed, count: self.persistent, structure: self.structure }
    }
}

/// The places of the values that were written, and the slots that lost theirs.
pub(super) struct IndexChanges {
    /// In the order of their places.
    pub(super) written: Vec<(u32, NodeId)>,
    removed: Vec<u32>,
    pub(super) count: usize,
    structure: u64,
}

impl IndexChanges {
    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.written) + size_of_val(&*self.removed)
    }

    /// Gives an index the order that these were taken from, if it is to have that and has another. Returns whether it did.
    pub(super) fn restructure(&self, index: &mut StoreIndex, fit: Fit) -> bool {
        if fit != Fit::Exact || index.structure == self.structure {
            return false;
        }
        // Transient nodes have been lifted out.
        self.removed.iter().for_each(|&slot| _ = index.places.get_mut(slot as usize).map(|place| *place = ABSENT));
        index.nodes.truncate(self.count);
        for &(place, node) in &self.written {
            index.push(node);
            index.places[node.slot() as usize] = place;
            if (place as usize) < index.nodes.len() - 1 {
                index.nodes.swap_remove(place as usize);
            }
        }
        (index.persistent, index.structure) = (self.count, self.structure);
        true
    }

    /// Marks each slot that these have changed.
    pub(super) fn mark(&self, index: &mut StoreIndex, nodes: &mut Nodes, patched: fn(&mut Nodes, u32)) {
        for slot in self.written.iter().map(|(_, node)| node.slot()).chain(self.removed.iter().copied()) {
            index.mark_unpublished(slot);
            index.log.digests.mark_stale(Cluster::of(slot));
            if nodes.occupant(slot).is_some() {
                patched(nodes, slot);
            }
        }
    }
}
