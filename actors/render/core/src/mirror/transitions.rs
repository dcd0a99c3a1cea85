//! The looks that nodes are leaving during a step.

use fourfold_protocol::NodeRecord;
use fourfold_scene2d::DrawList2d;
use fourfold_scene3d::{Mesh, MorphWeights};
use glam::Vec4;
use rustc_hash::FxHashMap;

/// The parts of a node's look that are interpolated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Tint {
    pub(super) color: Vec4,
    pub(super) opacity: f32,
}

impl Tint {
    pub(super) fn of(record: &NodeRecord) -> Self {
        let color = record.drawable.as_ref().map_or(Vec4::ONE, |drawable| drawable.material.color.into());
        Self { color, opacity: record.opacity }
    }
}

fn art_of(record: &NodeRecord) -> Option<&DrawList2d> {
    record.dressing.as_ref()?.art.as_ref()
}

#[derive(Default)]
pub(super) struct Transitions {
    /// The previous tints of the slots whose tint is changing.
    pub(super) fading: FxHashMap<u32, Tint>,
    /// The previous meshes of the slots whose mesh is changing shape.
    pub(super) deforming: FxHashMap<u32, Mesh>,
    /// The previous weights of the slots whose morph weights are changing.
    pub(super) reweighted: FxHashMap<u32, MorphWeights>,
    /// The previous art of the slots whose art is changing colour.
    pub(super) recoloring: FxHashMap<u32, DrawList2d>,
}

impl Transitions {
    /// Hears that a slot's record has changed, with the old and the new if a step changed one node's.
    pub(super) fn note(&mut self, slot: u32, same: Option<(&NodeRecord, &NodeRecord)>) {
        match same.filter(|(old, new)| old.drawable.is_some() == new.drawable.is_some()) {
            Some((old, new)) if Tint::of(old) != Tint::of(new) => self.fading.insert(slot, Tint::of(old)),
            _ => self.fading.remove(&slot),
        };
        let meshes = same.and_then(|(old, new)| Some((&old.drawable.as_ref()?.mesh, &new.drawable.as_ref()?.mesh)));
        match meshes.filter(|(old, new)| old != new && old.family() == new.family()) {
            Some((old, _)) => self.deforming.insert(slot, old.clone()),
            None => self.deforming.remove(&slot),
        };
        let weights = same.and_then(|(old, new)| Some((old.drawable.as_ref()?, new.drawable.as_ref()?)));
        match weights.filter(|(old, new)| old.morph != new.morph).and_then(|(old, _)| old.morph.clone()) {
            Some(old) => self.reweighted.insert(slot, old),
            None => self.reweighted.remove(&slot),
        };
        let arts = same.and_then(|(old, new)| art_of(old).zip(art_of(new)));
        match arts.filter(|(old, new)| old.recolors(new)) {
            Some((old, _)) => self.recoloring.insert(slot, old.clone()),
            None => self.recoloring.remove(&slot),
        };
    }

    pub(super) fn slots(&self) -> impl Iterator<Item = u32> {
        (self.fading.keys().chain(self.deforming.keys()).chain(self.reweighted.keys()).chain(self.recoloring.keys()))
            .copied()
    }

    pub(super) fn clear(&mut self) {
        self.fading.clear();
        self.deforming.clear();
        self.reweighted.clear();
        self.recoloring.clear();
    }
}
