//! What a back end must upload again.

use std::ops::Range;

use fourfold_core::{Cluster, SlotSet};

use crate::batches_2d::Batches2d;
use crate::mirror::PoseClusters;
use crate::scene::Scene;

/// What is stale is uploaded in groups of this many, so that uploads are few and long.
const GROUP: u32 = Cluster::WIDTH;

/// What has changed since a view's back end last drew.
#[derive(Debug, Default)]
pub struct Stale {
    /// These are of the buffers that the views of one device share. The first is by slot, and the other sets are by group.
    pub(crate) placements: SlotSet,
    appearances: SlotSet,
    /// The poses that the GPU lacks, and those of them that it is to be given now. Any other waits until a job needs it.
    pub(crate) unsent: PoseClusters,
    poses: PoseClusters,
    pub palette: bool,
    pub morphs: bool,
    pub extras: bool,
    /// The rest are the view's own.
    primitives: SlotSet,
    words: SlotSet,
    pub lights: bool,
    pub instances: Range<usize>,
    /// Whether a batch was made or has gone.
    pub batches: bool,
    /// Whether primitives have taken up an image or let one go.
    pub images: bool,
    /// Whether what render features have uploaded may never have reached the GPU.
    pub features: bool,
}

pub(crate) fn runs(groups: impl Iterator<Item = u32>, mut visit: impl FnMut(Range<usize>)) {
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

    pub(crate) fn mark_instances(&mut self, run: Range<u32>) {
        let (start, end) = (run.start as usize, run.end as usize);
        let first = if self.instances.is_empty() { start } else { self.instances.start.min(start) };
        self.instances = first..self.instances.end.max(end);
    }

    /// Visits runs of slots that cover what the GPU lacks of one column of poses.
    pub fn poses(&self, column: usize, visit: impl FnMut(Range<usize>)) {
        runs(self.poses.columns[column].clusters().flatten(), visit);
    }

    /// The indices of the clusters whose scales it lacks.
    pub fn scales(&self) -> impl Iterator<Item = usize> {
        self.poses.scales.clusters().flatten().map(|index| index as usize)
    }

    /// Visits runs that cover the appearances that changed. A run may be empty, or pass the last one.
    pub fn appearances(&self, visit: impl FnMut(Range<usize>)) {
        runs(self.appearances.clusters().flatten(), visit);
    }

    pub fn primitives(&self, visit: impl FnMut(Range<usize>)) {
        runs(self.primitives.clusters().flatten(), visit);
    }

    pub fn words(&self, visit: impl FnMut(Range<usize>)) {
        runs(self.words.clusters().flatten(), visit);
    }

    /// Has a cluster's poses and scales uploaded, of those that a job `needs` and the GPU lacks.
    pub(crate) fn want_poses(&mut self, cluster: u32, needs: [bool; 3]) {
        for ((unsent, wanted), is_needed) in self.unsent.sets_mut().into_iter().zip(self.poses.sets_mut()).zip(needs) {
            if is_needed && unsent.remove(cluster) {
                wanted.insert(cluster);
            }
        }
    }

    /// For a back end that has nothing.
    pub(crate) fn mark_all(&mut self, scene: &Scene, batches_2d: &Batches2d) {
        (0..scene.slot_count / 64).for_each(|index| self.mark_placements(Cluster { index, bits: u64::MAX }));
        self.unsent
            .sets_mut()
            .into_iter()
            .for_each(|unsent| mark_run(unsent, 0..scene.mirror.pose_columns()[0].len() as u32));
        mark_run(&mut self.appearances, 0..scene.batches.appearances.list.len() as u32);
        self.mark_primitives(0..batches_2d.primitives().len() as u32);
        self.mark_words(0..batches_2d.words().len() as u32);
        (self.images, self.extras, self.lights, self.features) = (true, true, true, true);
        (self.palette, self.morphs, self.instances, self.batches) = (true, true, 0..usize::MAX, true);
    }

    /// Adds what has changed in the scene that all views share.
    pub(crate) fn add_shared(&mut self, new: &Self) {
        self.placements.union(&new.placements);
        self.appearances.union(&new.appearances);
        self.unsent.sets_mut().into_iter().zip(new.unsent.sets()).for_each(|(own, new)| own.union(new));
        (self.palette, self.morphs, self.extras) =
            (self.palette | new.palette, self.morphs | new.morphs, self.extras | new.extras);
        self.batches |= new.batches;
    }

    /// Takes in that another view of the same device has been handed `sent`.
    pub(crate) fn note_sent(&mut self, sent: &Self) {
        self.placements.subtract(&sent.placements);
        self.appearances.subtract(&sent.appearances);
        self.unsent.sets_mut().into_iter().zip(sent.poses.sets()).for_each(|(own, sent)| own.subtract(sent));
        (self.palette, self.morphs, self.extras) =
            (self.palette & !sent.palette, self.morphs & !sent.morphs, self.extras & !sent.extras);
    }

    /// Leaves only the poses that are unsent.
    pub(crate) fn clear(&mut self) {
        [&mut self.placements, &mut self.appearances, &mut self.primitives, &mut self.words]
            .into_iter()
            .chain(self.poses.sets_mut())
            .for_each(SlotSet::clear);
        (self.images, self.extras, self.lights, self.features) = (false, false, false, false);
        (self.palette, self.morphs, self.instances, self.batches) = (false, false, 0..0, false);
    }
}
