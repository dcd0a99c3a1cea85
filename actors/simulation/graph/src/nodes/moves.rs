//! Changing the transforms of all the nodes that have one component, on one thread or on several.
//!
//! A move that needs only storing is stored here. The rest are handed back, in the order of the store: those of nodes that have
//! another owner or something physical on or below them, and those that may not be sound.

use fourfold_core::poses::{Block, LocalPose, Scaling, ScalingPage};
use fourfold_core::{Cluster, NodeId, Transform, Workers};
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::{Node, Nodes, Slots};
use crate::authority::Authority;
use crate::store::{Store, StoreIndex};

/// The columns are lent to threads in at most this many sections, each under a lock.
const SECTIONS: usize = 512;
/// A large store is cut into this many tasks, so that each covers several sections and few meet at one.
const TASKS: usize = 32;

/// What [`Nodes::move_each`] hands back, and the room that it works in.
#[derive(Default)]
pub struct MoveScratch {
    pub unstored: Vec<(NodeId, Transform)>,
    /// By cluster.
    changes: Vec<Changes>,
}

/// The members of one cluster that have moved, and those of them that have a new scale or pivot.
#[derive(Clone, Copy, Default)]
struct Changes {
    moved: u64,
    rescaled: u64,
}

/// The transforms of one cluster.
struct ClusterMut<'a> {
    index: usize,
    poses: &'a mut Block<LocalPose>,
    scalings: &'a mut ScalingPage,
    versions: &'a mut Block<u32>,
}

/// The transforms of neighbouring clusters.
struct Section<'a> {
    poses: &'a mut [Block<LocalPose>],
    scalings: &'a mut [ScalingPage],
    versions: &'a mut [Block<u32>],
    changes: &'a mut [Changes],
}

/// Moves some nodes of one cluster. It stores the commonest moves, and returns their bits and then the bits of the rest, which
/// it leaves in `others`.
///
/// It takes its columns apart and calls nothing but `change`, so that the compiler can keep what that captures in registers.
#[inline(never)]
fn move_plainly<T>(
    poses: &mut Block<LocalPose>,
    versions: &mut Block<u32>,
    (scalings, flags, plain, nodes): (&ScalingPage, &[Node], u64, &[NodeId]),
    values: &mut [T],
    others: &mut Block<Transform>,
    change: &mut impl FnMut(NodeId, &mut T, &mut Transform),
) -> (u64, u64) {
    let (mut moved, mut left) = (0, 0);
    for (&node, value) in nodes.iter().zip(values) {
        let place = node.slot() as usize % 64;
        let is_plain = plain >> place & 1 == 1;
        if !is_plain && !flags[node.slot() as usize].active {
            continue;
        }
        let (pose, scaling) = (poses[place], scalings.get(place));
        let mut transform = pose.with(scaling);
        change(node, value, &mut transform);
        let Transform { position, rotation, .. } = transform;
        if !(is_plain && Scaling::of(&transform).has_bits_of(scaling) && Transform::is_sound_pose(position, rotation)) {
            others[place] = transform;
            left |= 1 << place;
        } else if !pose.is(position, rotation) {
            poses[place] = LocalPose::new(position, rotation);
            versions[place] = versions[place].wrapping_add(1);
            moved |= 1 << place;
        }
    }
    (moved, left)
}

impl ClusterMut<'_> {
    /// Moves the first of `nodes`, for as long as they are in this cluster, and returns how many that was.
    #[inline]
    fn move_leading<T>(
        self,
        flags: &Slots,
        (nodes, values): (&[NodeId], &mut [T]),
        others: &mut Block<Transform>,
        change: &mut impl FnMut(NodeId, &mut T, &mut Transform),
        hand_back: &mut dyn FnMut(NodeId, Transform),
    ) -> (usize, Changes) {
        let count = nodes.iter().take_while(|node| Cluster::of(node.slot()).index == self.index).count();
        let plain = flags.plain.among(Cluster { index: self.index, bits: u64::MAX }).bits;
        let (moved, left) = move_plainly(
            self.poses,
            self.versions,
            (self.scalings, flags, plain, &nodes[..count]),
            values,
            others,
            change,
        );
        let mut changes = Changes { moved, rescaled: 0 };
        if left != 0 {
            self.store_others(flags, (left, others), &mut changes, hand_back);
        }
        (count, changes)
    }

    fn store_others(
        self,
        flags: &[Node],
        (bits, others): (u64, &Block<Transform>),
        changes: &mut Changes,
        hand_back: &mut dyn FnMut(NodeId, Transform),
    ) {
        for slot in (Cluster { index: self.index, bits }) {
            let (place, flags) = (slot as usize % 64, &flags[slot as usize]);
            let (transform, is_ours) =
                (others[place], flags.owner.authority().is_none_or(|it| it == Authority::Manual));
            if !(is_ours && flags.physical == 0 && transform.is_sound()) {
                hand_back(NodeId::from_parts(slot, flags.generation), transform);
            } else if transform != self.poses[place].with(self.scalings.get(place)) {
                self.poses[place] = LocalPose::new(transform.position, transform.rotation);
                self.versions[place] = self.versions[place].wrapping_add(1);
                changes.moved |= 1 << place;
                changes.rescaled |= u64::from(self.scalings.set(place, Scaling::of(&transform))) << place;
            }
        }
    }
}

impl MoveScratch {
    fn sort_as(&mut self, index: &StoreIndex) {
        self.unstored.sort_unstable_by_key(|(node, _)| index.place(node.slot()));
    }
}

impl Nodes {
    fn mark_changes(&mut self, index: usize, Changes { moved, rescaled }: Changes) {
        self.slots.log.note_cluster(Cluster { index, bits: moved });
        self.mark_cluster_moved(Cluster { index, bits: moved });
        self.unpublished.dirty.scalings.insert_cluster(Cluster { index, bits: rescaled });
    }

    /// Calls `change` for each enabled node of a store, in its order.
    pub fn move_each<T>(
        &mut self,
        store: &mut Store<T>,
        scratch: &mut MoveScratch,
        mut change: impl FnMut(NodeId, &mut T, &mut Transform),
    ) {
        self.slots.refresh_plain();
        let ((mut nodes, mut values), others) = (store.slices_mut(), &mut [Transform::IDENTITY; _]);
        while let Some(first) = nodes.first() {
            let index = Cluster::of(first.slot()).index;
            let (poses, scalings, versions) =
                (&mut self.poses[index], &mut self.scalings[index], &mut self.versions[index]);
            let hand_back = &mut |node, transform| scratch.unstored.push((node, transform));
            let (count, changes) = ClusterMut { index, poses, scalings, versions }.move_leading(
                &self.slots,
                (nodes, values),
                others,
                &mut change,
                hand_back,
            );
            self.mark_changes(index, changes);
            (nodes, values) = (&nodes[count..], &mut values[count..]);
        }
        scratch.sort_as(&store.index);
    }

    /// Gives the result of [`Self::move_each`], with the calls in any order and on several threads.
    pub fn par_move_each<T: Send>(
        &mut self,
        store: &mut Store<T>,
        scratch: &mut MoveScratch,
        workers: &Workers,
        change: impl Fn(NodeId, &mut T, &mut Transform) + Sync,
    ) {
        self.slots.refresh_plain();
        let ((nodes, values), unstored) = (store.slices_mut(), Mutex::new(&mut scratch.unstored));
        let size = nodes.len().div_ceil(if nodes.len() < Workers::LEAST_NODES { 1 } else { TASKS }).max(1);
        let width = self.poses.len().div_ceil(SECTIONS).next_power_of_two();
        scratch.changes.resize(self.poses.len(), Changes::default());
        let mut sections = SmallVec::<[_; SECTIONS]>::new();
        let columns =
            self.poses.chunks_mut(width).zip(self.scalings.chunks_mut(width)).zip(self.versions.chunks_mut(width));
        for (((poses, scalings), versions), changes) in columns.zip(scratch.changes.chunks_mut(width)) {
            sections.push(Mutex::new(Section { poses, scalings, versions, changes }));
        }
        workers.for_each(nodes.chunks(size).zip(values.chunks_mut(size)), |(mut nodes, mut values)| {
            let others = &mut [Transform::IDENTITY; _];
            while let Some(first) = nodes.first() {
                let index = Cluster::of(first.slot()).index;
                let (Section { poses, scalings, versions, changes }, own) =
                    (&mut *sections[index >> width.ilog2()].lock(), index & (width - 1));
                let cluster = ClusterMut {
                    index,
                    poses: &mut poses[own],
                    scalings: &mut scalings[own],
                    versions: &mut versions[own],
                };
                let hand_back = &mut |node, transform| unstored.lock().push((node, transform));
                let (count, Changes { moved, rescaled }) =
                    cluster.move_leading(&self.slots, (nodes, values), others, &mut &change, hand_back);
                changes[own].moved |= moved;
                changes[own].rescaled |= rescaled;
                (nodes, values) = (&nodes[count..], &mut values[count..]);
            }
        });
        drop(sections);
        for (index, changes) in scratch.changes.iter_mut().enumerate().filter(|(_, changes)| changes.moved != 0) {
            self.mark_changes(index, std::mem::take(changes));
        }
        scratch.sort_as(&store.index);
    }
}
