//! Working out where each node is in the picture: its local pose at this point of the step, composed down the tree.

use fourfold_core::poses::{Block, Interpolation};
use fourfold_core::{Affine3x4, Cluster, MatrixSource};

use glam::{Affine3A, Quat};

use super::Mirror;

/// A mirror at one point between two steps.
struct Locals<'a> {
    mirror: &'a Mirror,
    interpolation: Interpolation,
}

impl MatrixSource for Locals<'_> {
    fn write_locals(&self, members: Cluster, matrices: &mut Block<Affine3x4>) {
        let Self { mirror, interpolation } = self;
        let moving = mirror.moving.among(members);
        let mut singly = mirror.poses.write_matrices(members, (moving, interpolation), matrices);
        singly.bits |= mirror.records.with_matrix.among(members).bits | mirror.spinning.among(moving).bits;
        singly.bits |= mirror.previews.slots.among(members).bits;
        singly.for_each(|slot| matrices[slot as usize % 64] = mirror.local_matrix(slot).into());
        let roots = members.without(mirror.hierarchy.with_parents(members));
        mirror.floating_origin.shift_roots(roots.without(self.exceptions(members)).places(), matrices);
    }

    fn exceptions(&self, members: Cluster) -> Cluster {
        let Mirror { spaces, floating_origin, .. } = self.mirror;
        Cluster {
            bits: spaces.beginnings.among(members).bits | floating_origin.frame_slots.among(members).bits,
            ..members
        }
    }

    fn place(&self, slot: u32, parent: Option<(u32, Affine3x4)>, local: Affine3x4) -> Affine3x4 {
        match self.mirror.spaces.beginnings.contains(slot) {
            true => self.mirror.place_in_space(slot, parent.map(|(slot, above)| (slot, above.into())), local.into()),
            false => self.mirror.place_frame(slot),
        }
        .into()
    }
}

impl Mirror {
    /// The local matrix of one node of any kind. Most are made four at a time instead.
    pub(crate) fn local_matrix(&self, slot: u32) -> Affine3A {
        if self.records.with_matrix.contains(slot) {
            return self.records.matrices[&slot];
        }
        if self.previews.slots.contains(slot) {
            return self.previews.transforms[&slot].matrix();
        }
        if !self.moving.contains(slot) {
            return self.poses.current(slot).matrix();
        }
        let (from, to) = (self.poses.previous(slot), self.poses.current(slot));
        let mut between = from.lerp(&to, self.alpha);
        if let Some(&turn) = self.spins.get(&slot) {
            let unwound = Quat::from_scaled_axis(-turn) * to.rotation;
            between.rotation = Quat::from_scaled_axis(turn * self.alpha) * from.rotation.slerp(unwound, self.alpha);
        }
        between.matrix()
    }

    /// The world matrix of a node that the GPU places.
    #[inline(never)]
    pub(super) fn place_alone(&self, slot: u32) -> Affine3x4 {
        let mut matrix = [self.local_matrix(slot).into()];
        match self.hierarchy.parent(slot) {
            Some(parent) => matrix[0] = self.placements()[parent as usize] * matrix[0],
            None => self.floating_origin.shift_roots(0..1, &mut matrix),
        }
        matrix[0]
    }

    /// Brings world matrices up to date.
    pub fn place(&mut self) {
        self.move_origin();
        let (mut world, mut unplaced) = (std::mem::take(&mut self.world), std::mem::take(&mut self.unplaced));
        self.hierarchy.spread(&mut unplaced);
        self.placed.clear();
        self.placed.union(&unplaced);
        self.other_views.iter_mut().chain([&mut self.view]).for_each(|view| view.placed.union(&self.placed));
        self.share_placing(&mut unplaced);
        let locals = Locals { mirror: self, interpolation: Interpolation::new(self.alpha) };
        world.update(&self.hierarchy, &mut unplaced, &locals, &self.workers);
        (self.world, self.unplaced) = (world, unplaced);
        self.finish_gpu_placing();
    }
}
