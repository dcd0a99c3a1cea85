//! Keeping the slots of despawned nodes from being used again, so that an undo can bring the nodes back under their own ids.

use fourfold_core::{NodeId, SlotSet};

use super::Nodes;

impl Nodes {
    /// Takes slots off the list of free ones.
    pub fn reserve(&mut self, slots: &SlotSet) {
        if let Some(first) = self.free.iter().position(|&slot| slots.contains(slot)) {
            self.fewest_free = self.fewest_free.min(first);
            self.free.retain(|&slot| !slots.contains(slot));
        }
    }

    /// Those of some slots that are neither in use nor free.
    pub fn reserved_among(&self, mut slots: SlotSet) -> SlotSet {
        self.free.iter().for_each(|&slot| _ = slots.remove(slot));
        let mut reserved = SlotSet::default();
        slots.for_each(|slot| reserved.set(slot, self.slots.get(slot as usize).is_some_and(|node| !node.alive)));
        reserved
    }

    /// Frees a slot that is reserved.
    pub fn unreserve(&mut self, slot: u32) {
        self.slots.log.note(slot);
        self.free.push(slot);
    }

    /// Spawns a plain node with an id whose slot is reserved.
    pub fn revive(&mut self, node: NodeId) {
        self.unreserve(node.slot());
        self.slots[node.slot() as usize].generation = node.generation();
        self.spawn(false);
    }

    /// Gives a node the place among its siblings that it had at an earlier arrival. [`Self::sort_children`] must follow.
    pub fn set_arrival(&mut self, slot: u32, arrival: u64) {
        self.slots[slot as usize].arrival = arrival;
        self.mark_record(slot);
    }

    pub fn sort_children(&mut self, parent: u32) {
        let mut children: Vec<u32> = self.hierarchy.children(parent).collect();
        children.sort_by_key(|&child| self.slots[child as usize].arrival);
        for child in children {
            [None, Some(parent)].into_iter().for_each(|parent| self.hierarchy.set_parent(child, parent));
        }
    }
}
