//! The draws that the GPU culls.
//!
//! The CPU culls whole clusters by their boxes. Where that leaves many nodes undecided, as it does once neighbours have drifted
//! apart, it lists them all, and the GPU keeps those that are seen, in the same order.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec4};

use super::{CullParams, Frustum};
use crate::batches::Batch;

/// The CPU tests this many nodes of a batch one by one, in about the time that it takes to hand them over.
const MOST_TESTED: u32 = 16_384;
/// Each shadow map lists a batch again. Past this many instances the CPU culls, so that the lists stay within any buffer.
const MOST_LISTED: u32 = 4 << 20;
/// One group in so many is looked at, to judge how many are undecided.
const SAMPLE: u32 = 13;

/// One draw's share of the GPU's work, as `culling.wgsl` reads it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct CullingJob {
    planes: [Mat4; 2],
    /// The centre and the radius of the mesh, in the space of a node.
    sphere: Vec4,
    /// The start and the end of a run of the picture's instances.
    pub instances: [u32; 2],
    corners: [u32; 2],
}

impl CullingJob {
    pub(super) fn new(frustum: &Frustum, batch: &Batch, instances: &Range<u32>) -> Self {
        // A plane may be infinitely far, and a shader cannot count on infinities.
        let finite = |planes: Mat4| Mat4::from_cols_array(&planes.to_cols_array().map(|part| part.clamp(-1e30, 1e30)));
        Self {
            planes: [frustum.sides, frustum.ends].map(finite),
            sphere: batch.bounds.center.extend(batch.bounds.radius),
            instances: [instances.start, instances.end],
            corners: [batch.key.corners.start, batch.key.corners.end],
        }
    }
}

impl CullParams<'_> {
    /// Whether it pays, one call draws the batch, and each piece's bounds follow from its node's matrix.
    pub(super) fn leaves_to_gpu(&self, batch: &Batch, listed: u32) -> bool {
        let key = &batch.key;
        let sample = self.groups(batch).skip(SAMPLE as usize).step_by(SAMPLE as usize);
        let undecided = sample.filter(|&group| {
            self.batches.group_bounds(batch, group, self.mirror).is_some_and(|it| self.frustum.sees_box(&it).is_none())
        });
        self.mirror.has_gpu_compute()
            && listed < MOST_LISTED
            && undecided.map(|group| group.slots.bits.count_ones()).sum::<u32>() > MOST_TESTED / SAMPLE
            && !key.pipeline_state.skinned
            && key.mesh.morph_target_count() == 0
            && (key.band.is_none() && key.copies.is_none() && key.instancer.is_none())
    }
}
