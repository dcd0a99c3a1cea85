//! The palette of joint matrices that the GPU skins with, and the bounds of skinned nodes.

use std::collections::BTreeMap;
use std::ops::Range;

use fourfold_core::{Affine3x4, Workers};
use fourfold_scene3d::{Mesh, Skin, Sphere};
use glam::{Affine3A, Mat3A, Vec3A, Vec4};

use crate::batches::{Batch, Batches, Deformed};
use crate::morphs::Morphs;
use crate::renderables::Renderable;
use crate::{Mirror, Stale};

/// How many skinned nodes a thread takes at a time.
const RUN: usize = 64;

/// A skinned node, with its share of the palette.
struct Skinned {
    slot: u32,
    mesh: Mesh,
    skin: Skin,
    share: Range<usize>,
    /// Whether all the joints that its mesh needs are there.
    is_whole: bool,
    /// Its bounds, if it has just been posed.
    bounds: Option<Vec4>,
}

#[derive(Default)]
pub(crate) struct Skins {
    by_slot: BTreeMap<u32, (Mesh, Skin)>,
    /// The same side by side, and the slot of each joint of the palette. They are made again whenever any node is styled, because
    /// a skin may have lost a joint.
    nodes: Vec<Skinned>,
    joints: Vec<u32>,
    restyled: bool,
    pub(crate) palette: Vec<Affine3x4>,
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

    fn lay_out(&mut self, mirror: &Mirror) {
        self.nodes.clear();
        self.joints.clear();
        for (&slot, (mesh, skin)) in &self.by_slot {
            let share = self.joints.len()..self.joints.len() + mesh.joint_bounds().len();
            let joints = skin.joints().get(..share.len()).filter(|all| all.iter().all(|&it| mirror.contains(it)));
            self.joints.extend(joints.into_iter().flatten().map(|joint| joint.slot()));
            self.joints.resize(share.end, slot);
            let (mesh, skin, is_whole) = (mesh.clone(), skin.clone(), joints.is_some());
            self.nodes.push(Skinned { slot, mesh, skin, share, is_whole, bounds: None });
        }
        self.palette.resize(self.joints.len(), Affine3x4::IDENTITY);
    }

    pub(crate) fn update(&mut self, mirror: &Mirror, morphs: &Morphs, batches: &mut Batches, stale: &mut Stale) {
        let restyled = std::mem::take(&mut self.restyled);
        if restyled {
            self.lay_out(mirror);
        } else if mirror.placed().is_empty() {
            return;
        }
        let size = if self.joints.len() < Workers::LEAST_NODES { usize::MAX } else { RUN };
        let (joints, mut palette) = (&self.joints, &mut self.palette[..]);
        let runs = self.nodes.chunks_mut(size).map(|nodes| {
            let length = nodes[nodes.len() - 1].share.end - nodes[0].share.start;
            (nodes, palette.split_off_mut(..length).unwrap_or_default())
        });
        mirror.workers.for_each(runs, |(nodes, mut palette)| {
            for node in nodes {
                let (joints, share) =
                    (&joints[node.share.clone()], palette.split_off_mut(..node.share.len()).unwrap_or_default());
                if restyled || [node.slot].iter().chain(joints).any(|&slot| mirror.placed().contains(slot)) {
                    node.pose(joints, share, mirror);
                    node.bounds = Some(bounds(share, &node.mesh, morphs.extra_radius(node.slot)));
                }
            }
        });
        for Skinned { slot, mesh, share, bounds: found, .. } in &mut self.nodes {
            let (Some(found), first, share) = (found.take(), share.start as u32, &self.palette[share.clone()]) else {
                continue;
            };
            batches.deform(*slot, |Batch { key, .. }, number, appearance| {
                if restyled && std::mem::replace(&mut appearance.first_joint, first) != first {
                    stale.mark_appearance(number);
                }
                // Levels of detail must agree on the size, whether they are skinned or not.
                (key.pipeline_state.skinned || key.band.is_some()).then(|| {
                    let displaced =
                        key.graph().map(|it| bounds(share, mesh, morphs.extra_radius(*slot) + it.wiring().reach));
                    let mirrored = key.pipeline_state.skinned.then(|| share[0].determinant() < 0.0);
                    Deformed { bounds: displaced.unwrap_or(found), mirrored }
                })
            });
            stale.palette = true;
        }
    }
}

impl Skinned {
    /// Fills its share of the palette. If its skin lacks a joint, it is drawn as it was bound.
    fn pose(&self, joints: &[u32], share: &mut [Affine3x4], mirror: &Mirror) {
        if !self.is_whole {
            return share.fill(mirror.placement_rows(self.slot));
        }
        for ((matrix, &joint), inverse_bind) in share.iter_mut().zip(joints).zip(self.skin.inverse_binds()) {
            *matrix = mirror.placement_rows(joint) * Affine3x4::from(*inverse_bind);
        }
    }
}

/// A vertex is a weighted mean of its places under each of its joints, so it is inside the box around them all.
fn bounds(share: &[Affine3x4], mesh: &Mesh, extra_radius: f32) -> Vec4 {
    let (mut low, mut high) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
    for (matrix, sphere) in share.iter().zip(mesh.joint_bounds()) {
        let (Some(Sphere { center, radius }), matrix) = (*sphere, Affine3A::from(*matrix)) else { continue };
        // A placed sphere reaches along each axis by the length of that row.
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = matrix.matrix3;
        let (center, reach) =
            (matrix.transform_point3a(center.into()), (x * x + y * y + z * z).sqrt() * (radius + extra_radius));
        (low, high) = (low.min(center - reach), high.max(center + reach));
    }
    low.midpoint(high).extend(low.distance(high) / 2.0)
}
