//! The pieces of drawn nodes, grouped by what must be equal for one draw call to serve them all.

mod appearances;
mod band;
mod extras;
mod key;
mod members;
mod pieces;
mod slots;

use fourfold_core::{Layers, SlotSet};
use fourfold_scene3d::{Lobes, Sphere};
use rustc_hash::FxHashMap;

use crate::Stale;
pub use appearances::Appearance;
use appearances::Appearances;
pub(crate) use band::Band;
pub(crate) use extras::Extras;

pub use key::{BatchKey, Coverage, Instancer, PipelineState};
use members::Members;
pub(crate) use members::{Deformed, Group, Item, SphereBox, place_sphere};
use pieces::Piece;
pub(crate) use pieces::PieceSource;
use slots::{BatchSlot, BatchSlots};

/// The pieces that one draw call can serve.
pub(crate) struct Batch {
    pub(crate) key: BatchKey,
    /// In the space of a node.
    pub(crate) bounds: Sphere,
    pub(crate) members: Members,
}

impl Batch {
    /// Whether its pieces are sorted or measured, or are so far from their nodes' origins that their bounds depend much on turning.
    fn needs_matrices(&self) -> bool {
        let Self { key, bounds, .. } = self;
        !key.is_opaque()
            || key.band.is_some()
            || key.instancer.is_some()
            || bounds.center.abs().element_sum() > bounds.radius
    }

    /// The width of an item's own mesh in world space, by which its level of detail is chosen.
    pub(crate) fn width(&self, band: &Band, item: &Item) -> f32 {
        2.0 * item.bounds.w * band.radius / self.bounds.radius.max(f32::MIN_POSITIVE)
    }
}

/// What a node's pieces ask of the rest of the renderer.
#[derive(Clone, Copy, Default)]
pub(crate) struct Styled {
    pub(crate) has_pieces: bool,
    pub(crate) is_skinned: bool,
    /// Whether culling one of them takes more than a sphere round the node's origin.
    pub(crate) needs_matrix: bool,
}

/// The batches of the scene's meshes, with the appearance of each piece.
#[derive(Default)]
pub(crate) struct Batches {
    /// `None` where a batch has emptied, so that the others keep their numbers.
    pub(crate) list: Vec<Option<Batch>>,
    vacant: Vec<u32>,
    by_key: FxHashMap<BatchKey, u32>,
    pub(crate) batch_slots: BatchSlots,
    /// By appearance, the pieces whose bounds do not follow from their placements, and the slots that have any.
    deformed: FxHashMap<u32, Deformed>,
    deformed_slots: SlotSet,
    /// The slots with a piece that is drawn by their own placement.
    rigid: SlotSet,
    pub(crate) appearances: Appearances,
    /// Whether a piece has been given the number of another appearance since this was reset.
    pub(crate) is_renumbered: bool,
    /// The numbers of the batches in the order of drawing. It is emptied when one is made or goes.
    order: Vec<u32>,
    pub(crate) extras: Extras,
}

impl Batches {
    /// Whether a node has any piece.
    pub(crate) fn has(&self, slot: u32) -> bool {
        self.batch_slots.get(slot, 0).is_some()
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &BatchKey> {
        self.list.iter().flatten().map(|batch| &batch.key)
    }

    /// Orders the batches so that neighbours share a pipeline, and then a mesh. Each joins the first that it has those in common
    /// with. One that writes no depth or uses the stencil buffer joins none, since its place in the order shows.
    pub(crate) fn sort(&mut self) {
        if !self.order.is_empty() {
            return;
        }
        let (mut by_pipeline, mut by_mesh) = (FxHashMap::default(), FxHashMap::default());
        let keys = (0..).zip(&self.list).filter_map(|(number, batch)| Some((number, &batch.as_ref()?.key)));
        let mut ranks: Vec<(bool, u32, u32, u32)> = Vec::from_iter(keys.map(|(number, key)| {
            let is_free = key.pipeline_state.writes_depth && !key.uses_stencil && !key.pipeline_state.goes_first();
            let maps = key.maps.as_ref().map(|maps| (maps.has_only_color(), key.graph().map(|graph| graph.id())));
            let pipeline = (key.pipeline_state, key.features, maps, key.copies.is_some(), key.band.is_some());
            let first = if is_free { *by_pipeline.entry(pipeline).or_insert(number) } else { number };
            (!key.pipeline_state.goes_first(), first, *by_mesh.entry((first, key.mesh.id())).or_insert(number), number)
        }));
        ranks.sort_unstable();
        self.order.extend(ranks.into_iter().map(|(.., number)| number));
    }

    /// Each batch with its number, once they have been [sorted](Self::sort).
    pub(crate) fn in_draw_order(&self) -> impl Iterator<Item = (u32, &Batch)> + Clone {
        self.order.iter().filter_map(|&number| Some((number, self.list[number as usize].as_ref()?)))
    }

    /// Visits each of a node's pieces, with its batch and its appearance's number. What `visit` returns stands until the node is
    /// next styled.
    #[inline]
    pub(crate) fn deform(
        &mut self,
        slot: u32,
        mut visit: impl FnMut(&Batch, u32, &mut Appearance) -> Option<Deformed>,
    ) {
        let mut piece = 0;
        while let Some(BatchSlot { batch, appearance }) = self.batch_slots.get(slot, piece) {
            let batch = self.list[batch as usize].as_ref();
            if let Some(deformed) =
                batch.and_then(|it| visit(it, appearance, &mut self.appearances.list[appearance as usize]))
            {
                self.deformed.insert(appearance, deformed);
                self.deformed_slots.insert(slot);
            }
            piece += 1;
        }
    }

    pub(crate) fn place(&self, placed: &SlotSet, stale: &mut Stale) {
        placed.clusters().for_each(|cluster| stale.mark_placements(self.rigid.among(cluster)));
    }

    pub(crate) fn style(&mut self, slot: u32, source: Option<&PieceSource<'_>>, stale: &mut Stale) -> Styled {
        if self.deformed_slots.remove(slot) {
            (0..)
                .map_while(|piece| self.batch_slots.get(slot, piece))
                .for_each(|it| _ = self.deformed.remove(&it.appearance));
        }
        let (mut count, mut styled, mut rigid) = (0, Styled::default(), false);
        if let Some(source) = source {
            source.each_piece(|piece| {
                if count == u16::MAX {
                    return;
                }

                *if piece.key.pipeline_state.skinned { &mut styled.is_skinned } else { &mut rigid } = true;
                let number = self.style_piece((slot, count), piece, source, stale);
                styled.needs_matrix |=
                    source.may_deform() || self.list[number as usize].iter().any(Batch::needs_matrices);
                count += 1;
            });
        }
        styled.has_pieces = count > 0;
        self.rigid.set(slot, rigid);
        while self.remove(slot, count, stale) {
            count += 1;
        }
        styled
    }

    /// Returns the number of the piece's batch.
    fn style_piece(
        &mut self,
        (slot, index): (u32, u16),
        piece: Piece<'_>,
        source: &PieceSource<'_>,
        stale: &mut Stale,
    ) -> u32 {
        let (Piece { key, material, color }, PieceSource { node, features, .. }) = (piece, source);
        let fits = |it: &BatchSlot| {
            self.appearances.list[it.appearance as usize].layers() == node.layers
                && self.list[it.batch as usize].as_ref().is_some_and(|batch| batch.key == key)
        };
        let kept = self.batch_slots.get(slot, index).filter(fits);
        let batch = kept.map(|it| it.batch).unwrap_or_else(|| {
            self.remove(slot, index, stale);
            self.add((slot, index), key, node.layers, stale)
        });
        let (old, mut new) = (kept.map(|it| it.appearance), Appearance::new(node, material, color));
        let appearance = if source.may_deform()
            || !features.is_empty()
            || material.shader_graph().is_some()
            || material.lobes() != Lobes::NONE
        {
            let number = self.appearances.exclusive(old);
            new.extras = self.extras.store(number, material, features, stale);
            self.appearances.write(number, new, stale);
            number
        } else {
            old.into_iter().for_each(|old| self.extras.release(old));
            self.appearances.shared(old, new, stale)
        };
        self.is_renumbered |= old != Some(appearance);
        self.batch_slots.set(slot, index, Some(BatchSlot { batch, appearance }));
        batch
    }

    /// Returns the number of the piece's batch.
    fn add(&mut self, (slot, piece): (u32, u16), key: BatchKey, layers: Layers, stale: &mut Stale) -> u32 {
        let number = *self.by_key.entry(key).or_insert_with_key(|key| {
            let number = self.vacant.pop().unwrap_or(self.list.len() as u32);
            self.list.resize_with(self.list.len().max(number as usize + 1), || None);
            self.list[number as usize] =
                Some(Batch { key: key.clone(), bounds: key.bounds(), members: Members::default() });
            stale.batches = true;
            self.order.clear();
            number
        });
        self.list[number as usize].iter_mut().for_each(|batch| batch.members.insert((slot, piece), layers));
        stale.mark_placement(slot);
        number
    }

    /// Returns whether there was such a piece.
    fn remove(&mut self, slot: u32, piece: u16, stale: &mut Stale) -> bool {
        let Some(batch_slot) = self.batch_slots.get(slot, piece) else { return false };
        self.batch_slots.set(slot, piece, None);
        let entry = &mut self.list[batch_slot.batch as usize];
        let layers = self.appearances.list[batch_slot.appearance as usize].layers();
        entry.iter_mut().for_each(|batch| batch.members.remove((slot, piece), layers));
        self.appearances.release(batch_slot.appearance);
        self.extras.release(batch_slot.appearance);
        if let Some(emptied) = entry.take_if(|batch| batch.members.is_empty()) {
            self.by_key.remove(&emptied.key);
            self.vacant.push(batch_slot.batch);
            stale.batches = true;
            self.order.clear();
        }
        true
    }
}
