//! The clusters whose matrices the GPU makes.
//!
//! Where many nodes move and only shaders read their matrices, a back end is given their poses once a step, and interpolates and
//! composes them itself. The mirror then keeps only a box round each cluster's positions, which holds for the whole step, and works
//! out one node's matrix or bounds when it is asked. A cluster goes back to the CPU when that no longer pays or cannot be done.

use bytemuck::{Pod, Zeroable};
use fourfold_core::poses::{Block, LocalPose};
use fourfold_core::{Affine3x4, Cluster, MatrixRange, SlotSet, Workers};
use fourfold_scene3d::Sphere;
use glam::{Affine3A, Vec3, Vec3A, Vec4};

use super::Mirror;
use crate::Stale;

/// Fewer moved nodes than this are placed sooner than a compute pass is begun.
const LEAST_MOVED: usize = 4096;
/// How many clusters a thread takes at a time.
const RUN: usize = 128;

/// Who reads the matrices of the nodes that are drawn.
#[derive(Default)]
pub(crate) struct MatrixReaders {
    /// The nodes that have meshes.
    pub(crate) shaders: SlotSet,
    /// The nodes that are sorted, deformed or measured in each frame.
    pub(crate) cpu: SlotSet,
}

/// One cluster's share of the GPU's work, as `placing.wgsl` reads it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct PlacingJob {
    /// The matrix of the members' parent, and a shift to take away after it, which is too fine to be part of it.
    above: Affine3x4,
    fine: Vec3,
    pub cluster: u32,
    /// A bit for each slot: the column of its latest pose, and whether it is on its way there from the other's.
    turns: [u32; 2],
    moving: [u32; 2],
    alpha: f32,
    is_scaled: u32,
    padding: [u32; 2],
}

/// What holds for the local transforms of a cluster of siblings, at every point of a step.
#[derive(Clone, Copy)]
struct LocalBounds {
    parent: Option<u32>,
    low: Vec3A,
    high: Vec3A,
    scale: f32,
}

/// What is known of one cluster.
#[derive(Clone, Copy, Default)]
struct Entry {
    /// The members that were moving when `bounds` was found, unless the cluster has changed since.
    bounded_for: Option<u64>,
    /// `None` if the members have several parents, or one has a pivot or is turned inside out.
    bounds: Option<LocalBounds>,
    /// The parent's matrix when the cluster was last placed, with the most that it lengthens anything by.
    above: Affine3A,
    fine: Vec3A,
    stretch: f32,
}

#[derive(Default)]
pub(super) struct GpuPlacing {
    is_enabled: bool,
    /// These three are by the index of a cluster: those that the GPU places, those that it is to place again, and those that must
    /// be looked at even if nothing in them has moved.
    clusters: SlotSet,
    due: SlotSet,
    changed: SlotSet,
    entries: Vec<Entry>,
}

impl GpuPlacing {
    #[inline]
    pub(super) fn has(&self, cluster: usize) -> bool {
        self.clusters.contains(cluster as u32)
    }

    /// For any change to a cluster's poses, links or content.
    #[inline]
    pub(super) fn note_change(&mut self, cluster: usize) {
        if let Some(entry) = self.entries.get_mut(cluster) {
            entry.bounded_for = None;
            self.changed.insert(cluster as u32);
        }
    }
}

/// A cluster that the GPU places, for finding the bounds of its members.
#[derive(Clone, Copy)]
pub(crate) struct GpuCluster<'a> {
    mirror: &'a Mirror,
    entry: &'a Entry,
    index: usize,
    moving: u64,
}

impl GpuCluster<'_> {
    /// A sphere that holds `sphere` once a member has placed it, as its centre and radius.
    #[inline(always)]
    pub(crate) fn place_sphere(&self, slot: u32, sphere: Sphere) -> Vec4 {
        let (Self { mirror: Mirror { poses, alpha, .. }, entry, index, moving }, place) = (self, slot as usize % 64);
        let (scale, is_centred) = (Vec3A::from(poses.scalings(*index).get(place).scale), sphere.center == Vec3::ZERO);
        let (offset, to) = (Vec3A::from(sphere.center) * scale, poses.in_cluster(*index, false)(place));
        let center_at = |pose: &LocalPose| match is_centred {
            true => pose.position_aligned(),
            false => pose.position_aligned() + pose.rotation() * offset,
        };
        let (mut center, mut radius) = (center_at(to), sphere.radius * scale.abs().max_element());
        if moving >> place & 1 == 1 {
            let from = poses.in_cluster(*index, true)(place);
            center += (center_at(from) - center) * (1.0 - alpha);
            // The centre swings on an arc, which is no farther than this from its chord.
            if !is_centred {
                radius += 1.5 * offset.length() * (1.0 - from.rotation().dot(to.rotation()).abs());
            }
        }
        (entry.above.transform_point3a(center) - entry.fine).extend(radius * entry.stretch)
    }

    /// Whether its members are turned inside out.
    #[inline]
    pub(crate) fn is_mirrored(&self) -> bool {
        self.mirror.placement_range(self.index).irregular != 0
    }
}

impl Mirror {
    /// Whether every back end can place and cull nodes.
    pub(crate) fn has_gpu_compute(&self) -> bool {
        self.gpu_placing.is_enabled
    }

    /// Says whether every back end can place nodes.
    pub(crate) fn set_gpu_placing(&mut self, is_enabled: bool) {
        if std::mem::replace(&mut self.gpu_placing.is_enabled, is_enabled) == is_enabled {
            return;
        }
        for index in self.gpu_placing.clusters.clusters().flatten() {
            self.unplaced.insert_cluster(self.members(index as usize));
        }
    }

    #[inline]
    fn members(&self, index: usize) -> Cluster {
        self.records.live.among(Cluster { index, bits: u64::MAX })
    }

    #[inline]
    pub(crate) fn is_placed_by_gpu(&self, cluster: usize) -> bool {
        self.gpu_placing.has(cluster)
    }

    #[inline]
    pub(crate) fn gpu_cluster(&self, index: usize) -> Option<GpuCluster<'_>> {
        let moving = || self.moving.among(Cluster { index, bits: u64::MAX }).bits;
        self.gpu_placing.has(index).then(|| GpuCluster {
            mirror: self,
            entry: &self.gpu_placing.entries[index],
            index,
            moving: moving(),
        })
    }

    /// Whether a cluster is mostly of plain meshes, and has no node that the CPU must place.
    fn suits_gpu(&self, members: Cluster) -> bool {
        let special = [
            &self.readers.cpu,
            &self.records.with_matrix,
            &self.previews.slots,
            &self.spaces.beginnings,
            &self.floating_origin.frame_slots,
        ];
        let moving = self.moving.among(members);
        self.readers.shaders.among(members).bits.count_ones() >= Cluster::WIDTH / 2
            && special.iter().all(|slots| slots.among(members).bits == 0)
            && self.hierarchy.with_children(members).bits == 0
            && self.spinning.among(moving).bits | self.poses.rescaled.among(moving).bits == 0
    }

    fn local_bounds(&self, members: Cluster) -> Option<LocalBounds> {
        let parent = self.hierarchy.parent({ members }.next()?);
        if self.hierarchy.with_parents(members).bits != 0
            && !{ members }.all(|slot| self.hierarchy.parent(slot) == parent)
        {
            return None;
        }
        let (page, mut scale) = (self.poses.scalings(members.index), 0.0_f32);
        for scaling in members.places().take(if page.is_used() { usize::MAX } else { 1 }).map(|place| page.get(place)) {
            if scaling.pivot != Vec3::ZERO || scaling.scale.element_product() < 0.0 {
                return None;
            }
            scale = scale.max(scaling.scale.abs().max_element());
        }
        let (low, high) = self.poses.position_bounds(members, self.moving.among(members));
        Some(LocalBounds { parent, low, high, scale })
    }

    /// Takes the clusters that the GPU is to place out of `unplaced`, and adds those that it can no longer place. All that it adds
    /// are leaves.
    pub(super) fn share_placing(&mut self, unplaced: &mut SlotSet) {
        let mut gpu = std::mem::take(&mut self.gpu_placing);
        let pays = gpu.is_enabled && unplaced.len() >= LEAST_MOVED;
        if pays {
            gpu.entries.resize(self.records.slot_count().div_ceil(64), Entry::default());
        }
        gpu.changed.clusters().for_each(|changed| gpu.due.insert_cluster(gpu.clusters.among(changed)));
        gpu.changed.clear();
        let is_used = pays || !gpu.clusters.is_empty();
        for moved in unplaced.clusters().take_while(|_| is_used) {
            let is_dense = pays && 2 * moved.bits.count_ones() >= self.members(moved.index).bits.count_ones();
            gpu.due.set(moved.index as u32, is_dense);
            if !is_dense && gpu.clusters.remove(moved.index as u32) {
                gpu.changed.insert(moved.index as u32);
            }
        }
        self.bound_clusters(&mut gpu.entries, &gpu.due);
        for index in gpu.due.clusters().flatten() {
            let members = self.members(index as usize);
            if self.suits_gpu(members) && gpu.entries[members.index].bounds.is_some() {
                gpu.clusters.insert(index);
                unplaced.remove_cluster(members);
            } else if gpu.clusters.remove(index) {
                gpu.changed.insert(index);
            }
        }
        // Here these are the clusters that have gone back to the CPU, which has none of their matrices.
        while let Some(index) = gpu.changed.pop() {
            unplaced.insert_cluster(self.members(index as usize));
        }
        self.gpu_placing = gpu;
    }

    fn bound_clusters(&self, entries: &mut [Entry], due: &SlotSet) {
        let bound = |index: usize, entry: &mut Entry| {
            let members = self.members(index);
            let moving = Some(self.moving.among(members).bits);
            if entry.bounded_for != moving && self.suits_gpu(members) {
                (entry.bounded_for, entry.bounds) = (moving, self.local_bounds(members));
            }
        };
        if due.len() * 64 < 4 * Workers::LEAST_NODES {
            return due.for_each(|index| bound(index as usize, &mut entries[index as usize]));
        }
        self.workers.for_each(entries.chunks_mut(RUN).enumerate(), |(run, entries)| {
            let indexed = (run * RUN..).zip(entries).filter(|(index, _)| due.contains(*index as u32));
            indexed.for_each(|(index, entry)| bound(index, entry));
        });
    }

    /// Gives each cluster that the GPU is to place again its range, now that its parent has been placed.
    pub(super) fn finish_gpu_placing(&mut self) {
        let GpuPlacing { clusters, due, entries, .. } = &mut self.gpu_placing;
        let (roots, roots_fine) = self.floating_origin.root_shift();
        for index in due.clusters().flat_map(|due| clusters.among(due)) {
            let entry = &mut entries[index as usize];
            let Some(LocalBounds { parent, low, high, scale }) = entry.bounds else { continue };
            let (mut middle, mut half, mut irregular) = (low.midpoint(high), (high - low) * 0.5, 0);
            (entry.above, entry.fine, entry.stretch) = (Affine3A::from_translation(-roots), roots_fine.into(), 1.0);
            if let Some(above) = parent.map(|parent| self.world.as_slice()[parent as usize]) {
                (entry.above, entry.fine, entry.stretch) = (above.into(), Vec3A::ZERO, above.stretch());
                half = entry.above.matrix3.abs() * (half + middle.abs() * 1e-6);
                irregular = if above.determinant() >= 0.0 { 0 } else { u64::MAX };
            }
            middle = entry.above.transform_point3a(middle) - entry.fine;
            self.world.set_range(index as usize, MatrixRange::around((middle, half), scale * entry.stretch, irregular));
        }
        due.clear();
    }

    /// Lists the GPU's work for the placements that are stale, and marks as stale the poses and scales that it lacks.
    pub(crate) fn list_placing_jobs(&self, jobs: &mut Vec<PlacingJob>, stale: &mut Stale) {
        jobs.clear();
        if self.gpu_placing.clusters.is_empty() {
            return;
        }
        let mut from = 0;
        while let Some(Cluster { index, .. }) = stale.placements.cluster_from(from) {
            from = index + 1;
            if !self.gpu_placing.has(index) {
                continue;
            }
            let (members, Entry { above, fine, .. }) = (self.members(index), &self.gpu_placing.entries[index]);
            let moving = self.moving.among(members);
            jobs.push(PlacingJob {
                above: (*above).into(),
                fine: (*fine).into(),
                cluster: index as u32,
                turns: bytemuck::cast(self.poses.turns[index]),
                moving: bytemuck::cast(moving.bits),
                alpha: self.alpha,
                is_scaled: self.poses.scalings(index).is_used().into(),
                padding: [0; 2],
            });
            stale.want_poses(index as u32, self.poses.wanted(members, moving));
        }
    }

    /// Marks as unsent the poses that have been written since the last call.
    pub(crate) fn take_written_poses(&mut self, stale: &mut Stale) {
        for (unsent, written) in stale.unsent.sets_mut().into_iter().zip(self.poses.written.sets_mut()) {
            unsent.union(written);
            written.clear();
        }
    }

    /// The two columns of poses, by slot.
    pub(crate) fn pose_columns(&self) -> [&[LocalPose]; 2] {
        self.poses.columns.each_ref().map(Vec::as_slice)
    }

    pub(crate) fn scales(&self, cluster: usize) -> Block<Vec3> {
        std::array::from_fn(|place| self.poses.scalings(cluster).get(place).scale)
    }
}
