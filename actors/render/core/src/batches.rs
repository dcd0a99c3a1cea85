//! The pieces of drawn nodes, grouped by what must be equal for one draw call to serve them all.

mod band;
mod extras;
mod items;
mod key;
mod pieces;

use bytemuck::{Pod, Zeroable};
use fourfold_core::SlotSet;
use fourfold_scene3d::{AlphaMode, BlendMode, Sphere};
use glam::{Affine3A, Mat3A, Vec3, Vec3Swizzles, Vec4};
use rustc_hash::FxHashMap;

use crate::Stale;
use crate::mirror::ShownNode;
pub(crate) use band::Band;
pub(crate) use extras::Extras;
pub(crate) use items::{Chunk, Item, Items};
pub use key::{BatchKey, Coverage, Instancer, PipelineState};
use pieces::Piece;
pub(crate) use pieces::PieceSource;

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

pub(crate) struct Batch {
    pub(crate) key: BatchKey,
    pub(crate) bounds: Sphere,
    pub(crate) items: Items,
}

impl Batch {
    /// The width of an item's own mesh in world space, by which its level of detail is chosen.
    pub(crate) fn width(&self, band: &Band, item: &Item) -> f32 {
        2.0 * item.bounds.w * band.radius / self.bounds.radius.max(f32::MIN_POSITIVE)
    }
}

/// The square of the most that a placement can lengthen anything by.
#[inline]
fn squared_stretch(placement: &Affine3A) -> f32 {
    // The greatest row sum of the axes' Gram matrix bounds it, under shear too, and is exact without it.
    let Mat3A { x_axis: x, y_axis: y, z_axis: z } = placement.matrix3.transpose();
    let (lengths, slants) = (x * x + y * y + z * z, (x * x.yzx() + y * y.yzx() + z * z.yzx()).abs());
    (lengths + slants + slants.zxy()).max_element()
}

#[inline]
fn stretch_sphere(sphere: Sphere, placement: &Affine3A, stretch: f32) -> Vec4 {
    placement.transform_point3a(sphere.center.into()).extend(sphere.radius * stretch)
}

/// A sphere that holds `sphere` once it is placed.
#[inline]
pub(crate) fn place_sphere(sphere: Sphere, placement: &Affine3A) -> Vec4 {
    stretch_sphere(sphere, placement, squared_stretch(placement).sqrt())
}

/// A piece's batch, and its place among the items.
#[derive(Clone, Copy)]
struct BatchSlot {
    batch: u32,
    place: u32,
}

/// By slot and piece. Most nodes have one piece, and those are kept close together.
#[derive(Default)]
struct BatchSlots {
    first: Vec<Option<BatchSlot>>,
    others: FxHashMap<(u32, u16), BatchSlot>,
}

impl BatchSlots {
    #[inline]
    fn get(&self, slot: u32, piece: u16) -> Option<BatchSlot> {
        match piece {
            0 => *self.first.get(slot as usize)?,
            _ if self.others.is_empty() => None,
            _ => self.others.get(&(slot, piece)).copied(),
        }
    }

    fn set(&mut self, slot: u32, piece: u16, batch_slot: Option<BatchSlot>) {
        self.first.resize(self.first.len().max(slot as usize + 1), None);
        match (piece, batch_slot) {
            (0, _) => self.first[slot as usize] = batch_slot,
            (_, Some(batch_slot)) => _ = self.others.insert((slot, piece), batch_slot),
            (_, None) => _ = self.others.remove(&(slot, piece)),
        }
    }
}

/// The batches of one view's meshes, with the appearance of each piece.
#[derive(Default)]
pub(crate) struct Batches {
    /// `None` where a batch has emptied, so that the others keep their numbers.
    pub(crate) list: Vec<Option<Batch>>,
    vacant: Vec<u32>,
    by_key: FxHashMap<BatchKey, u32>,
    batch_slots: BatchSlots,
    /// The slots with a piece that is drawn by their own placement.
    rigid: SlotSet,
    pub(crate) appearances: Vec<Appearance>,
    free_appearances: Vec<u32>,
    pub(crate) extras: Extras,
}

impl Batches {
    /// One more than the highest slot that has had a mesh.
    pub(crate) fn slot_count(&self) -> usize {
        self.batch_slots.first.len()
    }

    /// Whether a node has any piece.
    pub(crate) fn has(&self, slot: u32) -> bool {
        self.batch_slots.get(slot, 0).is_some()
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &BatchKey> {
        self.list.iter().flatten().map(|batch| &batch.key)
    }

    /// Visits each of a node's pieces, with its batch's key and bounds.
    #[inline(always)]
    pub(crate) fn each_item(
        &mut self,
        slot: u32,
        mut visit: impl FnMut(&BatchKey, Sphere, &mut Item, &mut [Appearance]),
    ) {
        let mut piece = 0;
        while let Some(BatchSlot { batch, place }) = self.batch_slots.get(slot, piece) {
            if let Some(Batch { key, bounds, items }) = &mut self.list[batch as usize] {
                items.edit(place as usize, |item| visit(key, *bounds, item, &mut self.appearances));
            }
            piece += 1;
        }
    }

    pub(crate) fn place(&mut self, placed: &SlotSet, placements: &[Affine3A], stale: &mut Stale) {
        let mut stretches = [0.0; 64];
        for cluster in placed.clusters() {
            let rigid = self.rigid.among(cluster);
            stale.mark_placements(rigid);
            // In passes of their own, nothing waits for a square root.
            let stretches = &mut stretches[..rigid.bits.count_ones() as usize];
            stretches.iter_mut().zip(rigid).for_each(|(it, slot)| *it = squared_stretch(&placements[slot as usize]));
            stretches.iter_mut().for_each(|it| *it = it.sqrt());
            for (slot, &stretch) in rigid.zip(&*stretches) {
                let placement = &placements[slot as usize];
                self.each_item(slot, |key, bounds, item, _| {
                    if !key.pipeline_state.skinned {
                        (item.bounds, item.mirrored) =
                            (stretch_sphere(bounds, placement, stretch), key.is_mirrored_by(placement));
                    }
                });
            }
        }
    }

    /// Returns whether the node is skinned.
    pub(crate) fn style(&mut self, slot: u32, source: Option<&PieceSource<'_>>, stale: &mut Stale) -> bool {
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

        let fits = |batch_slot: &BatchSlot| {
            self.list[batch_slot.batch as usize].as_ref().is_some_and(|batch| batch.key == key)
        };
        let kept = self.batch_slots.get(slot, index).filter(fits);
        let BatchSlot { batch, place } = kept.unwrap_or_else(|| {
            self.remove(slot, index, stale);
            self.add((slot, index), key, node, stale)
        });
        let Some(Batch { items, .. }) = &mut self.list[batch as usize] else { return };
        let item = items[place as usize];
        if item.layers != node.layers {
            items.edit(place as usize, |item| item.layers = node.layers);
        }
        let blends = material.alpha_mode == AlphaMode::Blend || material.blend_mode != BlendMode::Normal;
        let appearance = &mut self.appearances[item.appearance as usize];
        *appearance = Appearance {
            color,
            emissive: Vec4::from(material.emissive).truncate(),
            opacity: if blends { node.opacity } else { -node.opacity },
            metallic_roughness: [material.metallic, material.roughness].map(|share| (share * 65535.0 + 0.5) as u16),
            alpha_cutoff: if let AlphaMode::Mask(cutoff) = material.alpha_mode { cutoff } else { 0.0 },
            layers: bytemuck::cast(node.layers.bits()),
            extras: self.extras.store(item.appearance, material, features, stale),
            ..*appearance
        };
        stale.mark_appearance(item.appearance);
    }

    fn add(&mut self, (slot, piece): (u32, u16), key: BatchKey, node: &ShownNode<'_>, stale: &mut Stale) -> BatchSlot {
        let number = *self.by_key.entry(key).or_insert_with_key(|key| {
            let number = self.vacant.pop().unwrap_or(self.list.len() as u32);
            self.list.resize_with(self.list.len().max(number as usize + 1), || None);
            self.list[number as usize] =
                Some(Batch { key: key.clone(), bounds: key.bounds(), items: Items::default() });
            stale.batches = true;
            number
        });
        let appearance = self.free_appearances.pop().unwrap_or(self.appearances.len() as u32);
        self.appearances.resize(self.appearances.len().max(appearance as usize + 1), Appearance::default());
        self.appearances[appearance as usize] = Appearance { slot, ..Appearance::default() };
        let mut batch_slot = BatchSlot { batch: number, place: 0 };
        if let Some(batch) = &mut self.list[number as usize] {
            batch_slot.place = batch.items.len() as u32;
            let (bounds, mirrored) =
                (place_sphere(batch.bounds, node.placement), batch.key.is_mirrored_by(node.placement));
            batch.items.push(Item { bounds, layers: node.layers, appearance, piece, mirrored });
            stale.mark_placement(slot);
        }
        self.batch_slots.set(slot, piece, Some(batch_slot));
        batch_slot
    }

    /// Returns whether there was such a piece.
    fn remove(&mut self, slot: u32, piece: u16, stale: &mut Stale) -> bool {
        let Some(batch_slot) = self.batch_slots.get(slot, piece) else { return false };
        self.batch_slots.set(slot, piece, None);
        let entry = &mut self.list[batch_slot.batch as usize];
        if let Some(batch) = entry {
            let appearance = batch.items.remove(batch_slot.place as usize).appearance;
            self.free_appearances.push(appearance);
            self.extras.release(appearance);
            if let Some(moved) = batch.items.get(batch_slot.place as usize) {
                self.batch_slots.set(self.appearances[moved.appearance as usize].slot, moved.piece, Some(batch_slot));
            }
        }
        if let Some(emptied) = entry.take_if(|batch| batch.items.is_empty()) {
            self.by_key.remove(&emptied.key);
            self.vacant.push(batch_slot.batch);
            stale.batches = true;
        }
        true
    }
}
