//! Writing local transforms, and composing world matrices from them when they are read.

use fourfold_core::poses::{self, Block, LocalPose, Scaling, ScalingPage};
use fourfold_core::{Affine3x4, Cluster, MatrixSource, Transform, Workers};
use fourfold_protocol::Spin;
use glam::{Affine3A, Quat, Vec3};
use smallvec::SmallVec;

use super::Nodes;
use crate::remainder::Remainder;
use crate::trail::Trail;

impl Nodes {
    #[inline(always)]
    pub fn local(&self, slot: u32) -> Transform {
        let (cluster, place) = (slot as usize / 64, slot as usize % 64);
        self.poses[cluster][place].with(self.scalings[cluster].get(place))
    }

    /// By slot.
    pub fn poses(&self) -> &[LocalPose] {
        self.poses.as_flattened()
    }

    pub fn scalings(&self, cluster: usize) -> &ScalingPage {
        &self.scalings[cluster]
    }

    /// A number that changes whenever a slot's local transform or parent does.
    #[inline]
    pub fn version(&self, slot: u32) -> u32 {
        self.versions.as_flattened()[slot as usize]
    }

    #[inline]
    pub(crate) fn set_version(&mut self, slot: u32, version: u32) {
        self.slots.log.note(slot);
        self.versions.as_flattened_mut()[slot as usize] = version;
    }

    #[inline]
    fn revise(&mut self, slot: u32) {
        self.set_version(slot, self.version(slot).wrapping_add(1));
    }

    /// The caller must also set the slot's version, and mark it as moved.
    #[inline(always)]
    pub(crate) fn put_transform(&mut self, slot: u32, transform: &Transform) {
        let (cluster, place) = (slot as usize / 64, slot as usize % 64);
        self.poses[cluster][place] = LocalPose::new(transform.position, transform.rotation);
        if self.scalings[cluster].set(place, Scaling::of(transform)) {
            self.unpublished.dirty.scalings.insert(slot);
        }
    }

    /// Stores a checked transform. Writing the value that is already there is not a change.
    #[inline]
    pub fn write(&mut self, slot: u32, transform: Transform) {
        if self.write_solved(slot, transform) && self.slots[slot as usize].physical > 0 {
            self.unsynced.insert(slot);
        }
    }

    /// Stores a transform that the solver already knows, and returns whether it changed.
    #[inline]
    pub fn write_solved(&mut self, slot: u32, transform: Transform) -> bool {
        self.store_transform(slot, &transform)
    }

    #[inline(always)]
    pub(crate) fn store_transform(&mut self, slot: u32, transform: &Transform) -> bool {
        let local = self.local(slot);
        let changed = local.rotation != transform.rotation || local != *transform;
        if changed {
            self.put_transform(slot, transform);
            self.revise(slot);
            self.mark_moved(slot);
        }
        changed
    }

    /// As [`Self::write_solved`], for a finite position and a unit rotation alone.
    #[inline]
    pub fn pose_solved(&mut self, slot: u32, position: Vec3, rotation: Quat) {
        let pose = &mut self.poses.as_flattened_mut()[slot as usize];
        if !pose.is(position, rotation) {
            *pose = LocalPose::new(position, rotation);
            self.revise(slot);
            self.mark_moved(slot);
        }
    }

    #[inline]
    pub fn mark_moved(&mut self, slot: u32) {
        self.unresolved.insert(slot);
        self.stale_bounds.insert(slot);
        self.unpublished.dirty.poses.insert(slot);
    }

    #[inline]
    pub(super) fn mark_cluster_moved(&mut self, cluster: Cluster) {
        self.unresolved.insert_cluster(cluster);
        self.stale_bounds.insert_cluster(cluster);
        self.unpublished.dirty.poses.insert_cluster(cluster);
    }

    /// Marks the slot as having jumped to where it is.
    pub fn snap(&mut self, slot: u32) {
        self.revise(slot);
        self.mark_moved(slot);
        self.trails.get_mut(slot as usize).into_iter().for_each(|trail| *trail = Trail::default());
        self.set_remainder(slot, Remainder::default());
        self.unpublished.dirty.snaps.insert(slot);
        self.snapped.note(slot);
        if self.slots[slot as usize].physical > 0 {
            self.unsynced.insert(slot);
            self.jumped.insert(slot);
        }
    }

    /// Notes a step's turn about an axis of the parent's, if it is large enough to be mistaken for its opposite.
    #[inline]
    pub fn note_turn(&mut self, slot: u32, turn: Vec3) {
        if turn.length_squared() > 4.0 {
            self.unpublished.spins.push(Spin { slot, turn });
        }
    }

    #[inline]
    pub fn matrix(&self, slot: u32) -> Option<&Affine3A> {
        (!self.matrices.is_empty() && self.slots[slot as usize].has_matrix).then(|| &self.matrices[&slot])
    }

    pub fn set_matrix(&mut self, slot: u32, matrix: Option<Affine3A>) {
        self.slots[slot as usize].has_matrix = matrix.is_some();
        match matrix {
            Some(matrix) => self.matrices.insert(slot, matrix),
            None => self.matrices.remove(&slot),
        };
        self.unpublished.dirty.records.insert(slot);
        self.snap(slot);
    }

    #[inline(always)]
    pub fn local_matrix(&self, slot: u32) -> Affine3A {
        self.matrix(slot).copied().unwrap_or_else(|| self.local(slot).matrix())
    }

    /// The same bits as [`Self::resolve`] gives, so that asking never changes a result.
    pub fn world_matrix(&self, slot: u32) -> Affine3A {
        let world = self.world.as_slice();
        if self.unresolved.is_empty() {
            return world[slot as usize].into();
        }
        let lineage: SmallVec<[u32; 16]> = self.hierarchy.lineage(slot).collect();
        let Some(top) = lineage.iter().rposition(|&slot| self.unresolved.contains(slot)) else {
            return world[slot as usize].into();
        };
        let local = |slot| Affine3x4::from(self.local_matrix(slot));
        let highest = local(lineage[top]);
        let start = lineage.get(top + 1).map_or(highest, |&parent| world[parent as usize] * highest);
        lineage[..top].iter().rev().fold(start, |above, &slot| above * local(slot)).into()
    }

    pub fn resolve(&mut self, workers: &Workers) {
        let (mut world, mut unresolved) = (std::mem::take(&mut self.world), std::mem::take(&mut self.unresolved));
        world.resize(self.slots.len());
        self.hierarchy.spread(&mut unresolved);
        world.update(&self.hierarchy, &mut unresolved, self, workers);
        (self.world, self.unresolved) = (world, unresolved);
    }
}

impl MatrixSource for Nodes {
    fn write_locals(&self, members: Cluster, matrices: &mut Block<Affine3x4>) {
        let block = &self.poses[members.index];
        poses::write_matrices(members, |place| &block[place], matrices);
        let pivoted = self.scalings[members.index].apply(members, matrices);
        let with_matrix = members.take_while(|_| !self.matrices.is_empty()).filter(|&slot| self.matrix(slot).is_some());
        pivoted.chain(with_matrix).for_each(|slot| matrices[slot as usize % 64] = self.local_matrix(slot).into());
    }
}
