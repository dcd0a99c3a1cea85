//! The pieces of drawn nodes, grouped by what must be equal for one draw call to serve them all.

mod band;
mod extras;
mod key;
mod members;
mod pieces;
mod slots;

use bytemuck::{Pod, Zeroable};
use fourfold_core::{Layers, SlotSet};
use fourfold_scene3d::{AlphaMode, BlendMode, Sphere};
use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;

use crate::Stale;
pub(crate) use band::Band;
pub(crate) use extras::Extras;

pub use key::{BatchKey, Coverage, Instancer, PipelineState};
use members::Members;
pub(crate) use members::{Deformed, Group, Item, SphereBox, place_sphere};
use pieces::Piece;
pub(crate) use pieces::PieceSource;
use slots::{BatchSlot, BatchSlots};

/// What may differ between the pieces of a batch, but for their places, as the GPU reads it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Appearance {
    pub color: Vec4,
    pub emissive: Vec3,
    /// The node's opacity, negated if the material's own alpha does not blend.
    pub opacity: f32,
    pub metallic_roughness: [u16; 2],
    pub alpha_cutoff: f32,
    /// Where the node's joints begin in the palette.
    pub first_joint: u32,
    /// Where its run of morph terms begins.
    pub first_term: u32,
    pub layers: [u32; 2],
    pub slot: u32,
    /// Where its run of extras begins.
    pub extras: u32,
}

impl Appearance {
    fn layers(&self) -> Layers {
        Layers::from_bits(bytemuck::cast(self.layers))
    }
}

/// The pieces that one draw call can serve.
pub(crate) struct Batch {
    pub(crate) key: BatchKey,
    /// In the space of a node.
    pub(crate) bounds: Sphere,
    pub(crate) members: Members,
}

impl Batch {
    /// The width of an item's own mesh in world space, by which its level of detail is chosen.
    pub(crate) fn width(&self, band: &Band, item: &Item) -> f32 {
        2.0 * item.bounds.w * band.radius / self.bounds.radius.max(f32::MIN_POSITIVE)
    }
}

/// The batches of one view's meshes, with the appearance of each piece.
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
    pub(crate) appearances: Vec<Appearance>,
    free_appearances: Vec<u32>,
    pub(crate) extras: Extras,
}

impl Batches {
    /// One more than the highest slot that has had a mesh.
    pub(crate) fn slot_count(&self) -> usize {
        self.batch_slots.slot_count()
    }

    /// Whether a node has any piece.
    pub(crate) fn has(&self, slot: u32) -> bool {
        self.batch_slots.get(slot, 0).is_some()
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &BatchKey> {
        self.list.iter().flatten().map(|batch| &batch.key)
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
                batch.and_then(|it| visit(it, appearance, &mut self.appearances[appearance as usize]))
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

    /// Returns whether the node is skinned.
    pub(crate) fn style(&mut self, slot: u32, source: Option<&PieceSource<'_>>, stale: &mut Stale) -> bool {
        if self.deformed_slots.remove(slot) {
            (0..)
                .map_while(|piece| self.batch_slots.get(slot, piece))
                .for_each(|it| _ = self.deformed.remove(&it.appearance));
        }
        let (mut count, mut skinned, mut rigid) = (0, false, false);
        if let Some(source) = source {
            source.each_piece(|piece| {
                *if piece.key.pipeline_state.skinned { &mut skinned } else { &mut rigid } = true;
                self.style_piece((slot, count), piece, source, stale);
                count += 1;
            });
        }
        self.rigid.set(slot, rigid);
        while self.remove(slot, count, stale) {
            count += 1;
        }
        skinned
    }

    fn style_piece(
        &mut self,
        (slot, index): (u32, u16),
        piece: Piece<'_>,
        PieceSource { node, features, .. }: &PieceSource<'_>,
        stale: &mut Stale,
    ) {
        let Piece { key, material, color } = piece;

        let fits = |it: &BatchSlot| {
            self.appearances[it.appearance as usize].layers() == node.layers
                && self.list[it.batch as usize].as_ref().is_some_and(|batch| batch.key == key)
        };
        let number = self.batch_slots.get(slot, index).filter(fits).map(|it| it.appearance).unwrap_or_else(|| {
            self.remove(slot, index, stale);
            self.add((slot, index), key, node.layers, stale)
        });
        let blends = material.alpha_mode == AlphaMode::Blend || material.blend_mode != BlendMode::Normal;
        let appearance = &mut self.appearances[number as usize];
        *appearance = Appearance {
            color,
            emissive: Vec4::from(material.emissive).truncate(),
            opacity: if blends { node.opacity } else { -node.opacity },
            metallic_roughness: [material.metallic, material.roughness].map(|share| (share * 65535.0 + 0.5) as u16),
            alpha_cutoff: if let AlphaMode::Mask(cutoff) = material.alpha_mode { cutoff } else { 0.0 },
            layers: bytemuck::cast(node.layers.bits()),
            extras: self.extras.store(number, material, features, stale),
            ..*appearance
        };
        stale.mark_appearance(number);
    }

    /// Returns the number of the piece's appearance.
    fn add(&mut self, (slot, piece): (u32, u16), key: BatchKey, layers: Layers, stale: &mut Stale) -> u32 {
        let number = *self.by_key.entry(key).or_insert_with_key(|key| {
            let number = self.vacant.pop().unwrap_or(self.list.len() as u32);
            self.list.resize_with(self.list.len().max(number as usize + 1), || None);
            self.list[number as usize] =
                Some(Batch { key: key.clone(), bounds: key.bounds(), members: Members::default() });
            stale.batches = true;
            number
        });
        let appearance = self.free_appearances.pop().unwrap_or(self.appearances.len() as u32);
        self.appearances.resize(self.appearances.len().max(appearance as usize + 1), Appearance::default());
        self.appearances[appearance as usize] = Appearance { slot, ..Appearance::default() };
        self.list[number as usize].iter_mut().for_each(|batch| batch.members.insert((slot, piece), layers));
        self.batch_slots.set(slot, piece, Some(BatchSlot { batch: number, appearance }));
        stale.mark_placement(slot);
        appearance
    }

    /// Returns whether there was such a piece.
    fn remove(&mut self, slot: u32, piece: u16, stale: &mut Stale) -> bool {
        let Some(batch_slot) = self.batch_slots.get(slot, piece) else { return false };
        self.batch_slots.set(slot, piece, None);
        let entry = &mut self.list[batch_slot.batch as usize];
        let layers = self.appearances[batch_slot.appearance as usize].layers();
        entry.iter_mut().for_each(|batch| batch.members.remove((slot, piece), layers));
        self.free_appearances.push(batch_slot.appearance);
        self.extras.release(batch_slot.appearance);
        if let Some(emptied) = entry.take_if(|batch| batch.members.is_empty()) {
            self.by_key.remove(&emptied.key);
            self.vacant.push(batch_slot.batch);
            stale.batches = true;
        }
        true
    }
}
