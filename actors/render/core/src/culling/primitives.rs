//! Finds the 2D content that is in view. Neighbours in the tree that would stay together when sorted make one entry.

use std::sync::Arc;

use fourfold_core::{Cluster, MatrixRange};
use fourfold_texture::Texture;
use glam::{Affine3A, Mat4, Vec3A, Vec4};

use super::layering::{Entry, LayeredItem, key};
use super::{DrawLists, Frustum};
use crate::Mirror;
use crate::batches::SphereBox;
use crate::batches_2d::{Batches2d, Run2d, Scissors};
use crate::camera_views::CameraView;

/// Primitives that are over this many pixels each way do not share a draw that needs a costlier shader than they do.
const LARGE: f32 = 96.0;

/// Whether all of a run is seen and none of it is large, or none is seen, if its cluster's range can tell.
fn sees_run(run: &Run2d, range: &MatrixRange, frustum: &Frustum, size_reference: Vec4) -> Option<bool> {
    let (middle, half) = range.place_box(run.middles.0, run.middles.1);
    let radius = (Affine3A::from(range.largest()).matrix3 * run.half).length() * 1.0001;
    let large = size_reference.dot(middle.extend(1.0)) - Vec3A::from_vec4(size_reference).abs().dot(half);
    frustum.sees_box(&SphereBox { middle, half, radius }).filter(|&is_seen| !is_seen || radius * run.squatness < large)
}

impl DrawLists {
    /// The entries so far, which are the meshes', must be sorted.
    pub(super) fn gather_primitives(
        &mut self,
        mirror: &Mirror,
        batches_2d: &Batches2d,
        camera_view: &CameraView,
        clips: &[Option<Mat4>; 4],
    ) {
        let (placements, height, meshes) =
            (mirror.placements(), camera_view.extent.size.height as f32, self.entries.len());
        // For each tier, with what gives the radius that is large at a point.
        let views = clips.map(|clip| {
            clip.map(|it| (it, Frustum::new(it), it.row(3) * LARGE / (height * it.row(1).truncate().length())))
        });
        let (mut scissors, mut slots) = (Scissors::new(batches_2d, placements), batches_2d.in_order());
        let is_withheld = |texture: &Texture| camera_view.withheld.contains(&texture.id());
        let (count, mut runs) = (slots.len(), batches_2d.runs().iter().peekable());
        self.places.clear();
        while let [first, ..] = *slots {
            let batch_key = &batches_2d.at(first).batch_key;
            let is_seen = batch_key.layers.intersects(camera_view.layers(batch_key.setting.is_on_screen()))
                && (camera_view.withheld.is_empty() || !batches_2d.images_of(batch_key).any(is_withheld));
            let view = views[batch_key.tier as usize].as_ref().filter(|_| is_seen);
            // The depth and masking of the last entry, if others may join it, and the rank of the mesh that it must precede.
            let mut open = None;
            while let [slot, ref rest @ ..] = *slots
                && let flat = batches_2d.at(slot)
                && Arc::ptr_eq(&flat.batch_key, batch_key)
            {
                let place = count - slots.len();
                let (run, cluster) = (runs.next_if(|run| run.places.start == place), Cluster::of(slot).index);
                let is_run_seen = run.and_then(|run| match view {
                    Some((_, frustum, size_reference)) => {
                        sees_run(run, mirror.placement_range(cluster), frustum, *size_reference)
                    }
                    None => Some(false),
                });
                let (others, after_run) = rest.split_at(run.map_or(0, |run| run.places.len() - 1));
                if is_run_seen == Some(false) {
                    slots = after_run;
                    continue;
                }
                slots = rest;
                // Most are settled by their centres, with no square root to wait for.
                let (center, reach) = flat.bounds(&placements[slot as usize].into());
                let sphere = || center.extend(reach.sqrt());
                let view = view.filter(|(_, frustum, _)| frustum.sees(center.extend(0.0)) || frustum.sees(sphere()));
                let Some((clip, _, size_reference)) = view else { continue };
                let Some(masking) = scissors.masking(batch_key, sphere, clip) else { continue };
                let large = size_reference.dot(center.extend(1.0));
                let is_large = reach * flat.squatness * flat.squatness > large * large.abs();
                let (depth, rank) = (mirror.layered_depth(slot, &batch_key.setting, None), mirror.rank(slot) << 1 | 1);
                let is_ordinary = !(is_large || batch_key.is_drawn_singly);
                if !(is_ordinary && open.is_some_and(|(kind, limit)| kind == (depth, masking) && rank < limit)) {
                    let key = key(&batch_key.setting, depth, rank);
                    let after = self.entries[..meshes].partition_point(|mesh| mesh.key < key);
                    let limit = self.entries[..meshes].get(after).and_then(|mesh| mesh.rank_if_level_with(key));
                    open = is_ordinary.then_some(((depth, masking), limit.unwrap_or(u32::MAX)));
                    let start = self.places.len() as u32;
                    self.places.push(place as u32..place as u32);
                    let large_side = is_large.then(|| large * flat.radius() / reach.sqrt());
                    self.entries.push(Entry {
                        key,
                        item: LayeredItem::Batches2d { slot, runs: [start; 2], masking, large_side },
                    });
                }
                let is_joined_by = |&last: &u32| {
                    open.is_some_and(|(_, limit)| mirror.rank(last) << 1 | 1 < limit)
                        && mirror.is_at_one_depth(cluster, &batch_key.setting)
                };
                if is_run_seen.is_some() && others.last().is_some_and(is_joined_by) {
                    slots = after_run;
                }
                let seen = place as u32..(count - slots.len()) as u32;
                match self.places.last_mut().filter(|last| last.end == seen.start) {
                    Some(last) => last.end = seen.end,
                    None => self.places.push(seen),
                }
            }
        }
        let mut next = self.places.len() as u32;
        for entry in self.entries[meshes..].iter_mut().rev() {
            if let LayeredItem::Batches2d { runs: [start, end], .. } = &mut entry.item {
                *end = std::mem::replace(&mut next, *start);
            }
        }
    }
}
