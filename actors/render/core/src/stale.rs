//! What a back end must upload again.

use std::ops::Range;

use fourfold_core::{Cluster, SlotSet};

use crate::batches::Batches;
use crate::batches_2d::Batches2d;

/// What is stale is uploaded in groups of this many, so that uploads are few and long.
const GROUP: u32 = Cluster::WIDTH;

/// What has changed since the back end last drew.
#[derive(Debug, Default)]
pub struct Stale {
    /// By slot, and the next three by group.
    placements: SlotSet,
    appearances: SlotSet,
    primitives: SlotSet,
    words: SlotSet,
    pub palette: bool,
    pub morphs: bool,
    pub extras: bool,
    pub lights: bool,
    pub instances: bool,
    /// Whether a batch was made or has gone.
    pub batches: bool,
    /// Whether primitives have taken up an image or let one go.
    pub images: bool,
    /// Whether what render features have uploaded may never have reached the GPU.
    pub features: bool,
}

fn runs(groups: impl Iterator<Item = u32>, mut visit: impl FnMut(Range<usize>)) {
    let mut run = 0..0;
    groups.for_each(|group| {
        let start = (group * GROUP) as usize;
        if start != run.end {
            visit(std::mem::replace(&mut run, start..start));
        }
        run.end = start + GROUP as usize;
    });
    visit(run);
}

fn mark_run(groups: &mut SlotSet, run: Range<u32>) {
    (run.start / GROUP..run.end.div_ceil(GROUP)).for_each(|group| groups.insert(group));
}

impl Stale {
    #[inline]
    pub(crate) fn mark_placement(&mut self, slot: u32) {
        self.placements.insert(slot);
    }

    pub(crate) fn mark_placements(&mut self, slots: Cluster) {
        self.placements.insert_cluster(slots);
    }

    pub(crate) fn mark_appearance(&mut self, appearance: u32) {
        self.appearances.insert(appearance / GROUP);
    }

    pub(crate) fn mark_primitives(&mut self, run: Range<u32>) {
        mark_run(&mut self.primitives, run);
    }

    pub(crate) fn mark_words(&mut self, run: Range<u32>) {
        mark_run(&mut self.words, run);
    }

    /// Visits runs of slots that cover the placements that changed. A run may be empty, or pass the last slot.
    pub fn placements(&self, visit: impl FnMut(Range<usize>)) {
        runs(self.placements.clusters().map(|cluster| cluster.index as u32), visit);
    }

    /// The slots whose placements changed, if runs that covered them would be many and would hold little else.
    pub fn scattered_placements(&self) -> Option<&SlotSet> {
        let groups = self.placements.clusters().count();
        (groups > 32 && self.placements.len() * 8 < groups * GROUP as usize).then_some(&self.placements)
    }

    /// As [`Self::placements`], for appearances.
    pub fn appearances(&self, visit: impl FnMut(Range<usize>)) {
        runs(self.appearances.clusters().flatten(), visit);
    }

    pub fn primitives(&self, visit: impl FnMut(Range<usize>)) {
        runs(self.primitives.clusters().flatten(), visit);
    }

    pub fn words(&self, visit: impl FnMut(Range<usize>)) {
        runs(self.words.clusters().flatten(), visit);
    }

    pub(crate) fn mark_all(&mut self, batches: &Batches, batches_2d: &Batches2d, slot_count: usize) {
        (0..slot_count as u32).for_each(|slot| self.mark_placement(slot));
        mark_run(&mut self.appearances, 0..batches.appearances.len() as u32);
        self.mark_primitives(0..batches_2d.primitives().len() as u32);
        self.mark_words(0..batches_2d.words().len() as u32);
        (self.images, self.extras, self.lights, self.features) = (true, true, true, true);
        (self.palette, self.morphs, self.instances, self.batches) = (true, true, true, true);
    }

    pub(crate) fn clear(&mut self) {
        self.placements.clear();
        self.appearances.clear();
        self.primitives.clear();
        self.words.clear();
        (self.images, self.extras, self.lights, self.features) = (false, false, false, false);
        (self.palette, self.morphs, self.instances, self.batches) = (false, false, false, false);
    }
}
