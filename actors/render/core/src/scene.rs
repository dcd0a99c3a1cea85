//! What all views draw from: the mirror, and the batches of its meshes.

use fourfold_core::SlotSet;
use fourfold_profiling::Zone;
use smallvec::SmallVec;

use crate::batches::{Batches, PieceSource, Styled};
use crate::features::Features;
use crate::morphs::Morphs;
use crate::renderables::Renderables;
use crate::skins::Skins;
use crate::{Mirror, Stale};

/// The mirror, with all that is derived from it and does not depend on a view.
#[derive(Default)]
pub(crate) struct Scene {
    pub(crate) mirror: Mirror,
    pub(crate) features: Features,
    pub(crate) batches: Batches,
    pub(crate) skins: Skins,
    pub(crate) morphs: Morphs,
    /// The slots that are shown and have 2D content, a mask or a widget.
    flat: SlotSet,
    /// One more than the highest slot whose matrix a shader may read.
    pub(crate) slot_count: usize,
    pub(crate) group_painter: Option<Box<dyn crate::GroupPainter>>,
    /// The room in which the slots to style are gathered.
    styled: SlotSet,
    /// What the latest call of [`Self::follow`] changed.
    pub(crate) changed: Stale,
}

impl Scene {
    /// Carries the mirror's changes into the batches, and returns whether there were any.
    pub(crate) fn follow(&mut self) -> bool {
        if !self.mirror.has_changes() {
            return false;
        }
        let _zone = Zone::new("interpolate");
        self.changed.clear();
        self.changed.unsent.sets_mut().into_iter().for_each(SlotSet::clear);
        self.style();
        let Self { mirror, features, batches, skins, morphs, flat, changed, .. } = self;
        mirror.place();
        mirror.take_written_poses(changed);
        batches.place(mirror.placed(), changed);
        mirror.placed().clusters().for_each(|cluster| changed.mark_placements(flat.among(cluster)));
        let in_use = features.in_use(mirror);
        features.update(mirror, &in_use, &mut batches.extras, changed);
        morphs.update(mirror, batches, changed);
        skins.update(mirror, morphs, batches, changed);
        batches.sort();
        self.slot_count = changed.placements.clusters().last().map_or(0, |last| last.span().end).max(self.slot_count);
        true
    }

    fn style(&mut self) {
        let Self { mirror, features, batches, skins, morphs, flat, styled, changed, .. } = self;
        mirror.style(styled);
        let mut readers = std::mem::take(&mut mirror.readers);
        let (renderables, in_use) = (Renderables::of(mirror), features.in_use(mirror));
        let mut applied = SmallVec::<[_; 8]>::new();
        mirror.hierarchy().drain(styled, |slot, parent| {
            let node = mirror.shown(slot);
            applied.clear();
            features.style((slot, parent), node.is_some(), &in_use, &mut batches.extras, &mut applied);
            let (renderable, material) = (node.and_then(|_| renderables.mesh(slot)), renderables.material(slot));
            let source =
                node.map(|node| PieceSource { node, renderable: renderable.as_ref(), material, features: &applied });
            let Styled { has_pieces, is_skinned, needs_matrix } = batches.style(slot, source.as_ref(), changed);
            morphs.style(slot, source.filter(|source| !source.is_instanced()).and_then(|source| source.renderable));
            skins.style(slot, renderable.as_ref().filter(|_| is_skinned));
            let is_2d = node.is_some() && renderables.is_2d(slot);
            if is_2d && !flat.contains(slot) {
                changed.mark_placement(slot);
            }
            flat.set(slot, is_2d);
            readers.shaders.set(slot, has_pieces);
            readers.cpu.set(slot, needs_matrix || is_2d);
        });
        drop((applied, in_use));
        mirror.readers = readers;
    }
}
