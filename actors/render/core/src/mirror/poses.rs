//! Each slot's latest local pose and the one before it.

use fourfold_core::{Cluster, SlotSet, Transform};

/// A slot's two poses take turns in two columns, so that a new one is written and the last stays where it is.
#[derive(Default)]
pub(super) struct Poses {
    columns: [Vec<Transform>; 2],
    /// A bit for each slot, which is the column of its latest.
    turns: Vec<u64>,
}

impl Poses {
    pub(super) fn grow(&mut self, count: usize) {
        self.columns.iter_mut().for_each(|column| column.resize(count, Transform::IDENTITY));
        self.turns.resize(count.div_ceil(64), 0);
    }

    #[inline]
    fn turn(&self, slot: u32) -> usize {
        let Cluster { index, bits } = Cluster::of(slot);
        usize::from(self.turns[index] & bits != 0)
    }

    #[inline]
    pub(super) fn current(&self, slot: u32) -> &Transform {
        &self.columns[self.turn(slot)][slot as usize]
    }

    #[inline]
    pub(super) fn previous(&self, slot: u32) -> &Transform {
        &self.columns[1 - self.turn(slot)][slot as usize]
    }

    /// Takes a new pose for every slot, and leaves the room that it no longer needs in their place.
    pub(super) fn exchange(&mut self, poses: &mut Vec<Transform>) {
        let [first, second] = &mut self.columns;
        for (index, turns) in self.turns.iter_mut().enumerate() {
            for slot in (Cluster { index, bits: std::mem::take(turns) }) {
                first[slot as usize] = second[slot as usize];
            }
        }
        poses.resize(first.len(), Transform::IDENTITY);
        std::mem::swap(first, second);
        std::mem::swap(first, poses);
    }

    /// `poses` has one for each of `moved`, in order.
    pub(super) fn advance(&mut self, moved: &SlotSet, poses: &[Transform]) {
        let mut poses = poses.iter();
        for cluster in moved.clusters() {
            self.turns[cluster.index] ^= cluster.bits;
            let turns = self.turns[cluster.index];
            for (slot, pose) in cluster.zip(&mut poses) {
                self.columns[(turns >> (slot % 64) & 1) as usize][slot as usize] = *pose;
            }
        }
    }
}
