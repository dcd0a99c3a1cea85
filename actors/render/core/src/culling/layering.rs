//! Sorts blended meshes and 2D content together, and joins neighbours into as few draws as it can.

use std::ops::Range;

use fourfold_core::Rect;
use fourfold_scene2d::{ResolvedSpace, Tier};

use super::{DrawInstance, DrawLists, RunSource};
use crate::batches_2d::{BatchKey2d, Batches2d, Item2d, Masking};
use crate::{Draw, Images, Layered, PrimitiveDraw, PrimitiveStyle};

/// So many small primitives count as a large one, and do not share a draw that needs a costlier shader.
const CROWD: u32 = 512;

#[derive(Clone, Copy)]
pub(super) enum LayeredItem {
    Mesh {
        batch: u32,
        instance: DrawInstance,
        piece: u16,
        mirrored: bool,
        is_late: bool,
    },
    /// Some of the runs of places that are seen, which are those of the slot and of others like it.
    Batches2d {
        slot: u32,
        runs: [u32; 2],
        masking: Masking,
        /// If it is one large node, the side in its space from which a primitive is drawn in parts.
        large_side: Option<f32>,
    },
}

/// Tier, layer and nearness, then order and rank, each as a number that rises.
type Key = [u64; 2];

/// A rank here is twice the node's, and one more for its primitives, which are over its meshes.
#[inline]
pub(super) fn key(setting: &ResolvedSpace, depth: f32, rank: u32) -> Key {
    // Subtracting from zero leaves no negative zero.
    let bits = (0.0 - depth).to_bits();
    let nearness = bits ^ ((bits.cast_signed() >> 31).cast_unsigned() | 1 << 31);
    let layer = (setting.tier() as u32) << 16 | u32::from(setting.stacking.layer.cast_unsigned() ^ 1 << 15);
    let order = setting.stacking.order.cast_unsigned() ^ 1 << 31;
    let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
    [pair(layer, nearness), pair(order, rank)]
}

pub(super) struct Entry {
    pub(super) key: Key,
    pub(super) item: LayeredItem,
}

impl Entry {
    /// Its rank, if nothing else sets its key apart from another.
    pub(super) fn rank_if_level_with(&self, other: Key) -> Option<u32> {
        (self.key[0] == other[0] && self.key[1] >> 32 == other[1] >> 32).then_some(self.key[1] as u32)
    }
}

fn instances_of(slot: u32, content: &Item2d) -> impl Iterator<Item = DrawInstance> {
    content.primitives.clone().map(move |item| DrawInstance { slot, item })
}

impl DrawLists {
    pub(super) fn sort_entries(&mut self) {
        let piece = |entry: &Entry| if let LayeredItem::Mesh { piece, .. } = entry.item { piece } else { 0 };
        self.entries.sort_unstable_by(|a, b| a.key.cmp(&b.key).then_with(|| piece(a).cmp(&piece(b))));
    }

    pub(super) fn layer(&mut self, batches_2d: &Batches2d, with_floating: bool) {
        self.sort_entries();
        self.extra_parts = 0;
        let (mut entries, order) = (std::mem::take(&mut self.entries), batches_2d.in_order());
        for Entry { key, item } in entries.drain(..) {
            match item {
                LayeredItem::Batches2d { slot, masking, large_side: Some(side), .. } => {
                    self.push_large(batches_2d, (slot, batches_2d.at(slot)), masking, side)
                }
                LayeredItem::Batches2d { slot, runs: [first, end], masking, large_side: None } => {
                    let start = self.instances.len();
                    for places in &self.places[first as usize..end as usize] {
                        let slots = order[places.start as usize..places.end as usize].iter();
                        let instances = slots.flat_map(|&slot| instances_of(slot, batches_2d.at(slot)));
                        self.instances.extend_by_run(RunSource::Places(places.clone()), instances);
                    }
                    self.push_2d(batches_2d, batches_2d.at(slot), start, masking);
                }
                LayeredItem::Mesh { batch, instance, mirrored, is_late, .. } => {
                    self.push_mesh(Tier::ALL[(key[0] >> 48) as usize], batch, instance, [mirrored, is_late])
                }
            }
        }
        for (slot, flat) in batches_2d.floating().filter(|_| with_floating) {
            self.push_large(batches_2d, (slot, flat), Masking::Level, f32::INFINITY);
        }
        self.entries = entries;
    }

    fn push_mesh(&mut self, tier: Tier, batch: u32, instance: DrawInstance, [mirrored, is_late]: [bool; 2]) {
        let (start, draws) = (self.instances.len(), &mut self.tiers[tier as usize].layered);
        self.instances.extend([instance]);
        match draws.last_mut() {
            Some(Layered::Meshes(draw)) if (draw.batch, draw.mirrored, draw.is_late) == (batch, mirrored, is_late) => {
                draw.instances.end += 1
            }
            _ => draws.push(Layered::Meshes(Draw {
                batch,
                instances: start..start + 1,
                mirrored,
                culling_job: None,
                is_late,
            })),
        }
    }

    /// Adds draws for the instances from `start` on, which have just been written.
    #[inline]
    fn push_2d(&mut self, batches_2d: &Batches2d, first: &Item2d, start: u32, masking: Masking) {
        let (batch_key, end) = (&*first.batch_key, self.instances.len());
        let style = masking.style(batch_key);
        if batch_key.is_drawn_singly {
            for (instance, primitive) in (start..end).zip(first.primitives.clone()) {
                let (style, vertices) = batches_2d.primitives()[primitive as usize].drawn_as(style);
                self.push_primitives((batch_key, masking), instance..instance + 1, (style, false), vertices);
            }
        } else {
            self.push_primitives((batch_key, masking), start..end, (style, false), 6);
        }
    }

    /// Adds one node whose pixels cost more than its draws do. Its primitives of at least `side` each way may be drawn in parts.
    fn push_large(&mut self, batches_2d: &Batches2d, (slot, item): (u32, &Item2d), masking: Masking, side: f32) {
        let (batch_key, Range { start: first, end: last }) = (&*item.batch_key, item.primitives.clone());
        if batch_key.is_drawn_singly {
            let start = self.instances.len();
            self.instances.extend(instances_of(slot, item));
            return self.push_2d(batches_2d, item, start, masking);
        }
        let (style, plain) = (masking.style(batch_key), item.plain);
        for (primitives, style, is_large) in
            [(first..first + plain, style.plain(), true), (first + plain..last, style, plain == 0)]
        {
            let start = self.instances.len();
            for number in primitives {
                let parts = batches_2d.primitives()[number as usize].parts(side);
                self.extra_parts += parts.len() - 1;
                self.instances.extend(parts.map(|part| DrawInstance { slot, item: number | part }));
            }
            if self.instances.len() > start {
                self.push_primitives((batch_key, masking), start..self.instances.len(), (style, is_large), 6);
            }
        }
    }

    #[inline]
    fn push_primitives(
        &mut self,
        (batch_key, masking): (&BatchKey2d, Masking),
        Range { start, end }: Range<u32>,
        (style, is_large): (PrimitiveStyle, bool),
        vertices: u32,
    ) {
        let (draws, is_large) = (&mut self.tiers[batch_key.tier as usize].layered, is_large || end - start >= CROWD);
        let (scissor, is_late) =
            (masking.scissor(), !batch_key.layers.intersects(self.effect_layers[batch_key.tier as usize]));
        if let Some(Layered::Primitives(draw)) = draws.last_mut()
            && (draw.instances.end, draw.vertices, draw.is_late) == (start, vertices, is_late)
            && let Some(joined) = draw.style.joined(style)
            && (joined == draw.style || !self.is_heavy)
            && (joined == style || !is_large)
            && (draw.scissor == scissor || !(is_large || self.is_heavy))
            && draw.images.include(&batch_key.images)
        {
            draw.scissor =
                draw.scissor.zip(scissor).map(|(a, b)| Rect { min: a.min.min(b.min), max: a.max.max(b.max) });
            (draw.instances.end, draw.style, self.is_heavy) = (end, joined, self.is_heavy || is_large);
            return;
        }
        self.is_heavy = is_large;
        let mut images = Images::default();
        images.include(&batch_key.images);
        draws.push(Layered::Primitives(PrimitiveDraw {
            instances: start..end,
            vertices,
            style,
            images,
            scissor,
            is_late,
        }));
    }
}
