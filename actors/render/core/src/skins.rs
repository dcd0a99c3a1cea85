//! The palette of joint matrices that the GPU skins with, and the bounds of skinned nodes.

use std::collections::BTreeMap;

use fourfold_core::Affine3x4;
use fourfold_scene3d::{Mesh, Skin, Sphere};
use glam::{Vec3A, Vec4};

use crate::batches::{Batch, Batches, Deformed, place_sphere};
use crate::morphs::Morphs;
use crate::renderables::Renderable;
use crate::{Mirror, Stale};

#[derive(Default)]
pub(crate) struct Skins {
    by_slot: BTreeMap<u32, (Mesh, Skin)>,
    pub(crate) palette: Vec<Affine3x4>,
    /// Whether every node's share of the palette must be worked out again, because one may have lost a joint.
    restyled: bool,
}

impl Skins {
    pub(crate) fn style(&mut self, slot: u32, skinned: Option<&Renderable<'_>>) {
        self.restyled = true;
        match skinned {
            Some(&Renderable { ref mesh, skin: Some(skin), .. }) => {
                self.by_slot.insert(slot, (mesh.clone(), skin.clone()))
            }
            _ => self.by_slot.remove(&slot),
        };
    }

    pub(crate) fn update(&mut self, mirror: &Mirror, morphs: &Morphs, batches: &mut Batches, stale: &mut Stale) {
        let (restyled, placed) = (std::mem::take(&mut self.restyled), mirror.placed());
        if restyled {
            let joints = self.by_slot.values().map(|(mesh, _)| mesh.joint_bounds().len()).sum();
            self.palette.resize(joints, Affine3x4::IDENTITY);
        } else if placed.is_empty() {
            return;
        }
        let mut next = 0;
        for (&slot, (mesh, skin)) in &self.by_slot {
            let first = next;
            next += mesh.joint_bounds().len();
            let moved = || placed.contains(slot) || skin.joints().iter().any(|joint| placed.contains(joint.slot()));
            if !restyled && !moved() {
                continue;
            }
            let share = &mut self.palette[first..next];
            if pose(share, skin, mirror).is_none() {
                share.fill(mirror.placements()[slot as usize]);
            }
            batches.deform(slot, |Batch { key, .. }, number, appearance| {
                if std::mem::replace(&mut appearance.first_joint, first as u32) != first as u32 {
                    stale.mark_appearance(number);
                }
                // Levels of detail must agree on the size, whether they are skinned or not.
                (key.pipeline_state.skinned || key.band.is_some()).then(|| {
                    let extra_radius =
                        morphs.extra_radius(slot) + key.graph().map_or(0.0, |graph| graph.wiring().reach);
                    let mirrored = key.pipeline_state.skinned.then(|| share[0].determinant() < 0.0);
                    Deformed { bounds: bounds(share, mesh, extra_radius), mirrored }
                })
            });
            stale.palette = true;
        }
    }
}

/// Fills a node's share of the palette, unless its skin lacks a joint.
fn pose(share: &mut [Affine3x4], skin: &Skin, mirror: &Mirror) -> Option<()> {
    let joints = skin.joints().get(..share.len())?.iter().zip(skin.inverse_binds());
    for (matrix, (&joint, inverse_bind)) in share.iter_mut().zip(joints) {
        *matrix = mirror.placement_rows(joint)? * Affine3x4::from(*inverse_bind);
    }
    Some(())
}

/// A vertex is a weighted mean of its places under each of its joints, so it is inside the box around them all.
fn bounds(share: &[Affine3x4], mesh: &Mesh, extra_radius: f32) -> Vec4 {
    let (mut low, mut high) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
    for (matrix, sphere) in share.iter().zip(mesh.joint_bounds()) {
        let Some(sphere) =
            sphere.map(|sphere| place_sphere(Sphere { radius: sphere.radius + extra_radius, ..sphere }, matrix))
        else {
            continue;
        };
        let center = Vec3A::from_vec4(sphere);
        (low, high) = (low.min(center - sphere.w), high.max(center + sphere.w));
    }
    low.midpoint(high).extend(low.distance(high) / 2.0)
}
