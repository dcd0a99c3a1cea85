//! Writing local transforms, and composing world matrices from them when they are read.

use fourfold_core::{Cluster, Transform};
use fourfold_protocol::Spin;
use glam::{Affine3A, Quat, Vec3};
use smallvec::SmallVec;

use super::Nodes;
use crate::remainder::Remainder;
use crate::trail::Trail;

impl Nodes {
    #[inline]
    pub fn local(&self, slot: u32) -> &Transform {
        &self.local[slot as usize]
    }

    pub fn locals(&self) -> &[Transform] {
        &self.local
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
        let changed = self.store(slot, &transform);
        if changed {
            self.mark_moved(slot);
        }
        changed
    }

    /// As [`Self::write_solved`], for a finite position and a unit rotation alone.
    #[inline]
    pub fn pose_solved(&mut self, slot: u32, position: Vec3, rotation: Quat) {
        let local = &mut self.local[slot as usize];
        if local.rotation != rotation || local.position != position {
            (local.position, local.rotation) = (position, rotation);
            self.slots[slot as usize].revise();
            self.mark_moved(slot);
        }
    }

    /// Stores a checked transform and returns whether it changed. The caller must then mark the slot as moved.
    #[inline(always)]
    pub fn store(&mut self, slot: u32, transform: &Transform) -> bool {
        let local = &mut self.local[slot as usize];
        let changed = local.rotation != transform.rotation || local != transform;
        if changed {
            *local = *transform;
            self.slots[slot as usize].revise();
        }
        changed
    }

    #[inline]
    pub fn mark_moved(&mut self, slot: u32) {
        self.unresolved.insert(slot);
        self.stale_bounds.insert(slot);
        self.unpublished.dirty.poses.insert(slot);
    }

    #[inline]
    pub fn mark_cluster_moved(&mut self, cluster: Cluster) {
        self.unresolved.insert_cluster(cluster);
        self.stale_bounds.insert_cluster(cluster);
        self.unpublished.dirty.poses.insert_cluster(cluster);
    }

    /// Marks the slot as having jumped to where it is.
    pub fn snap(&mut self, slot: u32) {
        self.slots[slot as usize].revise();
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
        if self.unresolved.is_empty() {
            return self.world[slot as usize];
        }
        let lineage: SmallVec<[u32; 16]> = self.hierarchy.lineage(slot).collect();
        let Some(top) = lineage.iter().rposition(|&slot| self.unresolved.contains(slot)) else {
            return self.world[slot as usize];
        };
        let local = self.local_matrix(lineage[top]);
        let start = lineage.get(top + 1).map_or(local, |&parent| self.world[parent as usize] * local);
        lineage[..top].iter().rev().fold(start, |above, &slot| above * self.local_matrix(slot))
    }

    pub fn resolve(&mut self) {
        let (mut world, mut unresolved) = (std::mem::take(&mut self.world), std::mem::take(&mut self.unresolved));
        world.resize(self.slots.len(), Affine3A::IDENTITY);
        self.hierarchy.propagate(&mut unresolved, |slot, parent| {
            let local = self.local_matrix(slot);
            world[slot as usize] = parent.map_or(local, |parent| world[parent as usize] * local);
        });
        (self.world, self.unresolved) = (world, unresolved);
    }
}
