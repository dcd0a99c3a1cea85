//! The morph targets that the GPU mixes, and the bounds of morphed nodes.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use fourfold_scene3d::{MorphWeights, Sphere};

use crate::batches::{Batch, Batches, Deformed, place_sphere};
use crate::renderables::Renderable;
use crate::{Mirror, Stale};

/// A target whose weight is not zero, as the GPU reads it. One of zeros ends a run, and the first is such a one.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct MorphTerm {
    /// Where the target begins among its mesh's shifts.
    first_shift: u32,
    weight: f32,
}

#[derive(Default)]
struct Morphed {
    terms: Vec<MorphTerm>,
    /// The farthest that they can move a vertex.
    extra_radius: f32,
    /// The digest of the mesh that they are for.
    mesh: u64,
}

#[derive(Default)]
pub(crate) struct Morphs {
    by_slot: BTreeMap<u32, Morphed>,
    pub(crate) terms: Vec<MorphTerm>,
    restyled: bool,
}

impl Morphs {
    pub(crate) fn extra_radius(&self, slot: u32) -> f32 {
        self.by_slot.get(&slot).map_or(0.0, |morphed| morphed.extra_radius)
    }

    pub(crate) fn style(&mut self, slot: u32, renderable: Option<&Renderable<'_>>) {
        let Some(renderable) = renderable.filter(|renderable| renderable.mesh.morph_target_count() > 0) else {
            self.restyled |= self.by_slot.remove(&slot).is_some();
            return;
        };
        self.restyled = true;
        let morphed = self.by_slot.entry(slot).or_default();
        (morphed.extra_radius, morphed.mesh) = (0.0, renderable.mesh.id());
        morphed.terms.clear();
        for (target, reach) in renderable.mesh.morph_reaches().iter().enumerate() {
            let weight_in = |weights: &MorphWeights| weights.weights().get(target).copied().unwrap_or(0.0);
            let mut weight = renderable.morph.map_or(0.0, weight_in);
            if let Some((before, alpha)) = renderable.morph_before {
                weight += (weight_in(before) - weight) * (1.0 - alpha);
            }
            if weight != 0.0 {
                morphed
                    .terms
                    .push(MorphTerm { first_shift: (target * renderable.mesh.vertices().len()) as u32, weight });
                morphed.extra_radius += weight.abs() * reach;
            }
        }
    }

    pub(crate) fn update(&mut self, mirror: &Mirror, batches: &mut Batches, stale: &mut Stale) {
        let restyled = std::mem::take(&mut self.restyled);
        if restyled {
            self.terms.clear();
            self.terms.push(MorphTerm::default());
            stale.morphs = true;
        }
        for (&slot, morphed) in &self.by_slot {
            let first = self.terms.len() as u32;
            if restyled {
                self.terms.extend(morphed.terms.iter().copied().chain([MorphTerm::default()]));
            }
            batches.deform(slot, |Batch { key, bounds, .. }, number, appearance| {
                if restyled {
                    appearance.first_term = if key.mesh.id() == morphed.mesh { first } else { 0 };
                    stale.mark_appearance(number);
                }
                let swollen = Sphere { radius: bounds.radius + morphed.extra_radius, ..*bounds };
                (!key.pipeline_state.skinned)
                    .then(|| Deformed { bounds: place_sphere(swollen, &mirror.placement_rows(slot)), mirrored: None })
            });
        }
    }
}
