//! Each slot's latest local transform and the one before it.

use fourfold_core::poses::{self, Block, Interpolation, LocalPose, Scaling, ScalingPage};
use fourfold_core::{Affine3x4, Cluster, SlotSet, Transform};
use fourfold_protocol::PoseSnapshot;

/// A slot's two poses take turns in two columns, so that a new one is written and the last stays where it is.
#[derive(Default)]
pub(super) struct Poses {
    columns: [Vec<LocalPose>; 2],
    /// A bit for each slot, which is the column of its latest.
    turns: Vec<u64>,
    /// By cluster.
    scalings: Vec<ScalingPage>,
    /// The slots whose latest pose came with another scaling, and by cluster what those had before.
    rescaled: SlotSet,
    scalings_before: Vec<ScalingPage>,
}

impl Poses {
    pub(super) fn grow(&mut self, count: usize) {
        let clusters = count.div_ceil(64);
        self.columns.iter_mut().for_each(|column| column.resize(clusters * 64, LocalPose::IDENTITY));
        self.turns.resize(clusters, 0);
        self.scalings.resize_with(clusters, ScalingPage::default);
        self.scalings_before.resize_with(clusters, ScalingPage::default);
    }

    /// By place in a cluster, its previous or its current pose.
    #[inline(always)]
    fn in_cluster<'a>(&'a self, index: usize, is_previous: bool) -> impl Fn(usize) -> &'a LocalPose + Copy {
        let blocks: [&Block<LocalPose>; 2] = self.columns.each_ref().map(|column| &column.as_chunks().0[index]);
        let turns = if is_previous { !self.turns[index] } else { self.turns[index] };
        move |place| &blocks[(turns >> place & 1) as usize][place]
    }

    #[inline]
    pub(super) fn current(&self, slot: u32) -> Transform {
        let (index, place) = (slot as usize / 64, slot as usize % 64);
        self.in_cluster(index, false)(place).with(self.scalings[index].get(place))
    }

    #[inline]
    pub(super) fn previous(&self, slot: u32) -> Transform {
        let (index, place) = (slot as usize / 64, slot as usize % 64);
        let scalings = if self.rescaled.contains(slot) { &self.scalings_before } else { &self.scalings };
        self.in_cluster(index, true)(place).with(scalings[index].get(place))
    }

    /// Writes the members' local matrices, with those that are `moving` on their way. Returns those that it could not make.
    pub(super) fn write_matrices(
        &self,
        members: Cluster,
        (moving, interpolation): (Cluster, &Interpolation),
        matrices: &mut Block<Affine3x4>,
    ) -> Cluster {
        let (from, to) = (self.in_cluster(members.index, true), self.in_cluster(members.index, false));
        poses::write_matrices(members.without(moving), to, matrices);
        let too_far = interpolation.write_matrices(moving, from, to, matrices);
        let pivoted = self.scalings[members.index].apply(members, matrices);
        Cluster { bits: too_far.bits | pivoted.bits | self.rescaled.among(moving).bits, ..members }
    }

    /// Takes in a snapshot's transforms.
    pub(super) fn apply(&mut self, snapshot: &mut PoseSnapshot) {
        match snapshot.is_column {
            true => self.exchange(&mut snapshot.poses),
            false => self.advance(&snapshot.moved, &snapshot.poses),
        }
        if !self.rescaled.is_empty() {
            self.rescaled.subtract(&snapshot.moved);
        }
        let mut given = snapshot.scalings.iter().peekable();
        for cluster in snapshot.rescaled.clusters() {
            let page = &mut self.scalings[cluster.index];
            if !page.is_used() && given.peek().is_none_or(|(slot, _)| !cluster.contains(*slot)) {
                continue;
            }
            for (slot, place) in cluster.zip(cluster.places()) {
                let (old, new) =
                    (*page.get(place), given.next_if(|it| it.0 == slot).map_or(Scaling::IDENTITY, |it| it.1));
                if page.set(place, new) && !snapshot.snaps.contains(slot) {
                    self.scalings_before[cluster.index].set(place, old);
                    self.rescaled.insert(slot);
                }
            }
        }
    }

    /// Takes a new pose for every slot, and leaves the room that it no longer needs in their place.
    fn exchange(&mut self, poses: &mut Vec<LocalPose>) {
        let [first, second] = &mut self.columns;
        for (index, turns) in self.turns.iter_mut().enumerate() {
            for slot in (Cluster { index, bits: std::mem::take(turns) }) {
                first[slot as usize] = second[slot as usize];
            }
        }
        poses.resize(first.len(), LocalPose::IDENTITY);
        std::mem::swap(first, second);
        std::mem::swap(first, poses);
    }

    /// `poses` has one for each of `moved`, in order.
    fn advance(&mut self, moved: &SlotSet, poses: &[LocalPose]) {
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
