//! Finds the 2D content that is in view. Neighbours in the tree that would stay together when sorted make one entry.

use std::sync::Arc;

use fourfold_messages::Texture;
use glam::Mat4;

use super::layering::{Entry, Thing, key};
use super::{DrawLists, Frustum};
use crate::Mirror;
use crate::flats::{Flats, Windows};
use crate::shots::Shot;

/// Marks that are over this many pixels each way do not share a draw that needs a costlier shader than they do.
const LARGE: f32 = 96.0;

impl DrawLists {
    /// The entries so far, which are the meshes', must be sorted.
    pub(super) fn gather_marks(&mut self, mirror: &Mirror, flats: &Flats, shot: &Shot, clips: &[Option<Mat4>; 4]) {
        let (placements, height, meshes) = (mirror.placements(), shot.extent.size.height as f32, self.entries.len());
        // For each tier, with what gives the radius that is large at a point.
        let views = clips.map(|clip| {
            clip.map(|it| (it, Frustum::new(it), it.row(3) * LARGE / (height * it.row(1).truncate().length())))
        });
        let (mut windows, mut slots) = (Windows::new(flats, placements), flats.in_order());
        let is_withheld = |texture: &Texture| shot.withheld.contains(&texture.id());
        self.marks.clear();
        while let [first, ..] = *slots {
            let manner = &flats.at(first).manner;
            let is_seen = manner.layers.intersects(shot.layers(manner.setting.is_on_screen()))
                && (shot.withheld.is_empty() || !flats.images_of(manner).any(is_withheld));
            let view = views[manner.tier as usize].as_ref().filter(|_| is_seen);
            // The depth and masking of the last entry, if others may join it, and the rank of the mesh that it must precede.
            let mut open = None;
            while let [slot, ref rest @ ..] = *slots
                && let flat = flats.at(slot)
                && Arc::ptr_eq(&flat.manner, manner)
            {
                slots = rest;
                // Most are settled by their centres, with no square root to wait for.
                let (center, reach) = flat.bounds(&placements[slot as usize]);
                let sphere = || center.extend(reach.sqrt());
                let view = view.filter(|(_, frustum, _)| frustum.sees(center.extend(0.0)) || frustum.sees(sphere()));
                let Some((clip, _, gauge)) = view else { continue };
                let Some(masked) = windows.is_masked(manner, sphere, clip) else { continue };
                let large = gauge.dot(center.extend(1.0));
                let is_large = reach * flat.squatness * flat.squatness > large * large.abs();
                let (depth, rank) = (mirror.layered_depth(slot, &manner.setting, None), mirror.rank(slot) << 1 | 1);
                let is_ordinary = !(is_large || manner.has_strands);
                if !(is_ordinary && open.is_some_and(|(kind, limit)| kind == (depth, masked) && rank < limit)) {
                    let key = key(&manner.setting, depth, rank);
                    let after = self.entries[..meshes].partition_point(|mesh| mesh.key < key);
                    let limit = self.entries[..meshes].get(after).and_then(|mesh| mesh.rank_if_level_with(key));
                    open = is_ordinary.then_some(((depth, masked), limit.unwrap_or(u32::MAX)));
                    let start = self.marks.len() as u32;
                    self.entries.push(Entry { key, thing: Thing::Flats { slot, marks: [start; 2], masked, is_large } });
                }
                for mark in flat.marks.clone() {
                    self.marks.push(mark);
                }
            }
        }
        let mut next = self.marks.len() as u32;
        for entry in self.entries[meshes..].iter_mut().rev() {
            if let Thing::Flats { marks: [start, end], .. } = &mut entry.thing {
                *end = std::mem::replace(&mut next, *start);
            }
        }
    }
}
