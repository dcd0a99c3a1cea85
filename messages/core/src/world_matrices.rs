//! Composing local matrices down a hierarchy, for the scene and for its mirrors.
//!
//! Slots are taken in waves. A wave is cut into runs that threads take as they come free, and a run can read its own slots and
//! those before its wave. A node whose parent is elsewhere, or is not ready, waits for a last pass on one thread. Each matrix is
//! the same product whichever way it went, so no result depends on the threads.

#[cfg(test)]
mod tests;

use crate::poses::Block;
use crate::{Affine3x4, Cluster, Hierarchy, MatrixRange, SlotSet, Workers};

/// How many clusters a thread takes at a time.
const RUN: usize = 32;

/// What world matrices are made from.
pub trait MatrixSource: Sync {
    /// Writes the members' local matrices.
    fn write_locals(&self, members: Cluster, matrices: &mut Block<Affine3x4>);

    /// Those of the members that [`Self::place`] must be asked about.
    fn exceptions(&self, members: Cluster) -> Cluster {
        Cluster { bits: 0, ..members }
    }

    /// The world matrix of one of those, given its parent's slot and world matrix.
    fn place(&self, _slot: u32, parent: Option<(u32, Affine3x4)>, local: Affine3x4) -> Affine3x4 {
        parent.map_or(local, |(_, above)| above * local)
    }
}

/// A world matrix for each slot.
#[derive(Clone, Debug, Default)]
pub struct WorldMatrices {
    blocks: Vec<Block<Affine3x4>>,
    /// One for each cluster, or none at all.
    ranges: Vec<MatrixRange>,
    /// The room in which the slots of the last pass are noted.
    deferred: SlotSet,
}

/// Neighbouring clusters that one thread works on.
struct Run<'a> {
    /// The index of the first.
    first: usize,
    blocks: &'a mut [Block<Affine3x4>],
    ranges: &'a mut [MatrixRange],
    /// For each, the members that have no world matrix yet.
    pending: &'a mut [u64],
}

impl WorldMatrices {
    /// Makes room for just so many slots.
    pub fn resize(&mut self, slots: usize) {
        self.blocks.resize(slots.div_ceil(64), [Affine3x4::IDENTITY; _]);
    }

    /// Makes room for at least so many slots, with a [`MatrixRange`] for each cluster. The room is zeroed by the system, so a
    /// cluster that is never updated takes no memory.
    pub fn grow_with_ranges(&mut self, slots: usize) {
        let clusters = slots.div_ceil(64);
        if clusters > self.blocks.len() {
            let mut blocks = bytemuck::zeroed_vec(clusters.max(2 * self.blocks.len()));
            for (index, _) in self.ranges.iter().enumerate().filter(|(_, range)| range.has_members()) {
                blocks[index] = self.blocks[index];
            }
            self.blocks = blocks;
        }
        self.ranges.resize(clusters.max(self.ranges.len()), MatrixRange::EMPTY);
    }

    pub fn shrink_to_fit(&mut self) {
        self.blocks.shrink_to_fit();
    }

    /// By slot.
    #[inline]
    pub fn as_slice(&self) -> &[Affine3x4] {
        self.blocks.as_flattened()
    }

    #[inline]
    pub fn range(&self, cluster: usize) -> &MatrixRange {
        &self.ranges[cluster]
    }

    /// Gives the range of a cluster whose matrices are made elsewhere. Its next update here must cover all of its members.
    pub fn set_range(&mut self, cluster: usize, range: MatrixRange) {
        self.ranges[cluster] = range;
    }

    /// Leaves a slot out of its cluster's range, once that is next made afresh.
    pub fn forget(&mut self, slot: u32) {
        let cluster = Cluster::of(slot);
        self.ranges[cluster.index].remove(cluster);
    }

    /// Brings the members of `dirty` up to date, and empties it. It must have been [spread](Hierarchy::spread).
    pub fn update(&mut self, hierarchy: &Hierarchy, dirty: &mut SlotSet, source: &dyn MatrixSource, workers: &Workers) {
        let (is_large, Self { blocks, ranges, deferred }) = (dirty.len() >= Workers::LEAST_NODES, self);
        dirty.remove_in_words(|mut start, words| {
            while start < words.len() {
                let (end, size) =
                    if is_large { (wave_end(hierarchy, words, start), RUN) } else { (words.len(), words.len()) };
                let ((done, blocks), (waiting, pending)) = (blocks.split_at_mut(start), words.split_at_mut(start));
                let mut ranges = ranges.get_mut(start..).unwrap_or_default().chunks_mut(size);
                let runs = blocks
                    .chunks_mut(size)
                    .zip(pending[..end - start].chunks_mut(size))
                    .zip((start..end).step_by(size));
                let runs = runs.map(|((blocks, pending), first)| Run {
                    first,
                    blocks,
                    ranges: ranges.next().unwrap_or_default(),
                    pending,
                });
                workers.for_each(runs, |run| run.compose(hierarchy, source, done.as_flattened(), waiting));
                start = end;
            }
        });
        deferred.union(dirty);
        let has_exceptions = deferred.clusters().any(|cluster| source.exceptions(cluster).bits != 0);
        let matrices = blocks.as_flattened_mut();
        hierarchy.drain(dirty, |slot, parent| {
            match parent.filter(|_| !has_exceptions || source.exceptions(Cluster::of(slot)).bits == 0) {
                Some(parent) => matrices[slot as usize] = matrices[parent as usize] * matrices[slot as usize],
                None => {
                    let parent = parent.map(|it| (it, matrices[it as usize]));
                    matrices[slot as usize] = source.place(slot, parent, matrices[slot as usize]);
                }
            }
        });
        for cluster in deferred.clusters() {
            ranges.get_mut(cluster.index).into_iter().for_each(|range| range.add(cluster, &blocks[cluster.index]));
        }
        deferred.clear();
    }
}

/// A wave ends before the first run that needs a parent from another of its runs, as far as that run's last node tells.
fn wave_end(hierarchy: &Hierarchy, words: &[u64], start: usize) -> usize {
    let needs_another = |&first: &usize| {
        let last = (first..words.len().min(first + RUN)).rfind(|&index| words[index] != 0);
        let parent = last.and_then(|index| hierarchy.parent(index as u32 * 64 + words[index].ilog2()));
        parent.is_some_and(|parent| (start..first).contains(&Cluster::of(parent).index))
    };
    (start + RUN..words.len()).step_by(RUN).find(needs_another).unwrap_or(words.len())
}

impl Run<'_> {
    /// `done` has the matrices before the wave, and `waiting` marks those of them that are not ready.
    fn compose(self, hierarchy: &Hierarchy, source: &dyn MatrixSource, done: &[Affine3x4], waiting: &[u64]) {
        let Self { first, blocks, ranges, pending } = self;
        for own in 0..pending.len() {
            let members = Cluster { index: first + own, bits: pending[own] };
            if members.bits == 0 {
                continue;
            }
            source.write_locals(members, &mut blocks[own]);
            let (exceptions, matrices) = (source.exceptions(members), blocks.as_flattened_mut());
            pending[own] = hierarchy.with_parents(members).bits | exceptions.bits;
            for slot in (Cluster { bits: pending[own], ..members }) {
                let parent = hierarchy.parent(slot);
                let above = parent.and_then(|parent| {
                    let Cluster { index, bits } = Cluster::of(parent);
                    let (word, matrix) = match pending.get(index.wrapping_sub(first)) {
                        Some(word) => (word, &matrices[parent as usize - first * 64]),
                        None => (waiting.get(index)?, &done[parent as usize]),
                    };
                    (word & bits == 0).then_some(*matrix)
                });
                let (bit, matrix) = (Cluster::of(slot).bits, &mut matrices[slot as usize - first * 64]);
                *matrix = match above {
                    Some(above) if exceptions.bits & bit == 0 => above * *matrix,
                    None if parent.is_some() => continue,
                    _ => source.place(slot, parent.zip(above), *matrix),
                };
                pending[own] &= !bit;
            }
            if let Some(range) = ranges.get_mut(own) {
                range.add(Cluster { bits: members.bits & !pending[own], ..members }, &blocks[own]);
            }
        }
    }
}
