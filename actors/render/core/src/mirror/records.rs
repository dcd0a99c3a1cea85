//! What the mirror has of every node apart from its pose and its parent, in columns that take little room for ordinary nodes.

use std::num::NonZeroU32;

use fourfold_core::{Layers, NodeId, PagedColumn, SlotSet};
use fourfold_protocol::NodeRecord;
use glam::Affine3A;
use rustc_hash::FxHashMap;

/// The nodes' records, by slot. A column means nothing for a slot that is not `live`.
pub(super) struct Records {
    pub(super) live: SlotSet,
    generations: PagedColumn<NonZeroU32>,
    pub(super) arrivals: Vec<u64>,
    pub(super) hidden: SlotSet,
    pub(super) opacities: PagedColumn<f32>,
    pub(super) layers: PagedColumn<Layers>,
    pub(super) with_matrix: SlotSet,
    pub(super) matrices: FxHashMap<u32, Affine3A>,
    frames: SlotSet,
}

impl Default for Records {
    fn default() -> Self {
        let (live, arrivals, hidden, layers, with_matrix, matrices, frames) = Default::default();
        let (generations, opacities) = (PagedColumn::new(NonZeroU32::MIN), PagedColumn::new(1.0));
        Self { live, generations, arrivals, hidden, opacities, layers, with_matrix, matrices, frames }
    }
}

impl Records {
    /// One more than the highest slot that it has heard of.
    pub(super) fn slot_count(&self) -> usize {
        self.arrivals.len()
    }

    #[inline]
    pub(super) fn node(&self, slot: u32) -> Option<NodeId> {
        self.live.contains(slot).then(|| NodeId::from_parts(slot, *self.generations.get(slot)))
    }

    #[inline]
    pub(super) fn get(&self, slot: u32, parent: Option<u32>) -> Option<NodeRecord> {
        Some(NodeRecord {
            id: self.node(slot)?,
            parent,
            arrival: self.arrivals[slot as usize],
            shown: !self.hidden.contains(slot),
            opacity: *self.opacities.get(slot),
            layers: *self.layers.get(slot),
            matrix: self.with_matrix.contains(slot).then(|| Box::new(self.matrices[&slot])),
            is_frame: self.frames.contains(slot),
        })
    }

    #[inline]
    pub(super) fn set(&mut self, slot: u32, record: Option<&NodeRecord>) {
        self.live.set(slot, record.is_some());
        if self.with_matrix.remove(slot) {
            self.matrices.remove(&slot);
        }
        let Some(record) = record else { return };
        self.generations.set(slot, record.id.generation());
        self.arrivals[slot as usize] = record.arrival;
        self.hidden.set(slot, !record.shown);
        self.opacities.set(slot, record.opacity);
        self.layers.set(slot, record.layers);
        self.frames.set(slot, record.is_frame);
        if let Some(matrix) = &record.matrix {
            self.with_matrix.insert(slot);
            self.matrices.insert(slot, **matrix);
        }
    }
}
