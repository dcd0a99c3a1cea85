//! Finding a piece's batch and appearance from its node's slot.

use rustc_hash::FxHashMap;

const NO_BATCH: u32 = u32::MAX;

/// The numbers of a piece's batch and of its appearance.
#[derive(Clone, Copy)]
pub(super) struct BatchSlot {
    pub(super) batch: u32,
    pub(super) appearance: u32,
}

/// By slot and piece. Most nodes have one piece, and those are in columns.
#[derive(Default)]
pub(crate) struct BatchSlots {
    batches: Vec<u32>,
    appearances: Vec<u32>,
    others: FxHashMap<(u32, u16), BatchSlot>,
}

impl BatchSlots {
    #[inline]
    pub(super) fn get(&self, slot: u32, piece: u16) -> Option<BatchSlot> {
        match piece {
            0 => {
                let batch = *self.batches.get(slot as usize).filter(|&&batch| batch != NO_BATCH)?;
                Some(BatchSlot { batch, appearance: self.appearances[slot as usize] })
            }
            _ if self.others.is_empty() => None,
            _ => self.others.get(&(slot, piece)).copied(),
        }
    }

    /// That of a piece that exists.
    #[inline]
    pub(crate) fn appearance(&self, slot: u32, piece: u16) -> u32 {
        if piece == 0 { self.appearances[slot as usize] } else { self.others[&(slot, piece)].appearance }
    }

    pub(super) fn set(&mut self, slot: u32, piece: u16, batch_slot: Option<BatchSlot>) {
        let index = slot as usize;
        if index >= self.batches.len() {
            self.batches.resize(index + 1, NO_BATCH);
            self.appearances.resize(index + 1, 0);
        }
        match (piece, batch_slot) {
            (0, Some(BatchSlot { batch, appearance })) => {
                (self.batches[index], self.appearances[index]) = (batch, appearance)
            }
            (0, None) => self.batches[index] = NO_BATCH,
            (_, Some(batch_slot)) => _ = self.others.insert((slot, piece), batch_slot),
            (_, None) => _ = self.others.remove(&(slot, piece)),
        }
    }
}
