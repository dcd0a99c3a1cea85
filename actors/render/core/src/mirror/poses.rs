//! Each slot's latest local transform and the one before it.

use fourfold_core::poses::{self, Block, Interpolation, LocalPose, Scaling, ScalingPage};
use fourfold_core::{Affine3x4, Cluster, SlotSet, Transform};
use fourfold_protocol::PoseSnapshot;
use glam::Vec3A;

/// By index, some clusters of each column of poses and of the scales.
#[derive(Debug, Default)]
pub(crate) struct PoseClusters {
    pub(crate) columns: [SlotSet; 2],
    pub(crate) scales: SlotSet,
}

impl PoseClusters {
    pub(crate) fn sets(&self) -> [&SlotSet; 3] {
        [&self.columns[0], &self.columns[1], &self.scales]
    }

    pub(crate) fn sets_mut(&mut self) -> [&mut SlotSet; 3] {
        let [first, second] = &mut self.columns;
        [first, second, &mut self.scales]
    }
}

/// A slot's two poses take turns in two columns, so that a new one is written and the last stays where it is.
#[derive(Default)]
pub(super) struct Poses {
    pub(super) columns: [Vec<LocalPose>; 2],
    /// A bit for each slot, which is the column of its latest.
    pub(super) turns: Vec<u64>,
    /// By cluster.
    scalings: Vec<ScalingPage>,
    /// The slots whose latest pose came with another scaling, and by cluster what those had before.
    pub(super) rescaled: SlotSet,
    scalings_before: Vec<ScalingPage>,
    /// What has been written since the views were last told.
    pub(super) written: PoseClusters,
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
    pub(super) fn in_cluster<'a>(&'a self, index: usize, is_previous: bool) -> impl Fn(usize) -> &'a LocalPose + Copy {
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

    #[inline(always)]
    pub(super) fn scalings(&self, cluster: usize) -> &ScalingPage {
        &self.scalings[cluster]
    }

    /// The corners of a box round the members' positions, and the previous ones of those that are `moving`.
    pub(super) fn position_bounds(&self, members: Cluster, moving: Cluster) -> (Vec3A, Vec3A) {
        let (mut low, mut high) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        let mut include = |position: Vec3A| (low, high) = (low.min(position), high.max(position));
        for (column, bits) in self.columns.iter().zip(self.in_each_column(members, moving)) {
            let block: &Block<LocalPose> = &column.as_chunks().0[members.index];
            Cluster { bits, ..members }.places().for_each(|place| include(block[place].position_aligned()));
        }
        (low, high)
    }

    /// For each column, the members that are placed from it.
    fn in_each_column(&self, members: Cluster, moving: Cluster) -> [u64; 2] {
        [!self.turns[members.index], self.turns[members.index]].map(|latest| latest & members.bits | moving.bits)
    }

    /// Which of the two columns and the scales the members are placed from.
    pub(super) fn wanted(&self, members: Cluster, moving: Cluster) -> [bool; 3] {
        let [first, second] = self.in_each_column(members, moving).map(|bits| bits != 0);
        [first, second, self.scalings[members.index].is_used()]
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
                if !page.set(place, new) {
                    continue;
                }
                self.written.scales.insert(cluster.index as u32);
                if !snapshot.snaps.contains(slot) {
                    self.scalings_before[cluster.index].set(place, old);
                    self.rescaled.insert(slot);
                }
            }
        }
    }

    /// Takes a new pose for every slot, and leaves the room that it no longer needs in their place.
    fn exchange(&mut self, poses: &mut Vec<LocalPose>) {
        // The column that has most of the latest poses gets the rest of them, and the other is replaced.
        let in_second: usize = self.turns.iter().map(|turns| turns.count_ones() as usize).sum();
        let (kept, [first, second]) = (usize::from(2 * in_second > self.columns[0].len()), &mut self.columns);
        let (previous, replaced, new_turns) = if kept == 0 { (first, second, u64::MAX) } else { (second, first, 0) };
        for (index, turns) in self.turns.iter_mut().enumerate() {
            let strays = Cluster { index, bits: !(std::mem::replace(turns, new_turns) ^ new_turns) };
            if strays.bits != 0 {
                strays.for_each(|slot| previous[slot as usize] = replaced[slot as usize]);
                self.written.columns[kept].insert(index as u32);
            }
            self.written.columns[1 - kept].insert(index as u32);
        }
        poses.resize(previous.len(), LocalPose::IDENTITY);
        std::mem::swap(replaced, poses);
    }

    /// `poses` has one for each of `moved`, in order.
    fn advance(&mut self, moved: &SlotSet, poses: &[LocalPose]) {
        let mut poses = poses.iter();
        for cluster in moved.clusters() {
            self.turns[cluster.index] ^= cluster.bits;
            let turns = self.turns[cluster.index];
            for (written, bits) in self.written.columns.iter_mut().zip([!turns, turns]) {
                if bits & cluster.bits != 0 {
                    written.insert(cluster.index as u32);
                }
            }
            for (slot, pose) in cluster.zip(&mut poses) {
                self.columns[(turns >> (slot % 64) & 1) as usize][slot as usize] = *pose;
            }
        }
    }
}
