//! Sorts blended meshes and 2D content together, and joins neighbours into as few draws as it can.

use std::ops::Range;

use fourfold_messages::Tier;
use glam::Vec3;

use super::DrawLists;
use crate::flats::{Flat, Flats};
use crate::{Draw, Images, Layered, MarkDraw, MarkStyle, Mirror};

#[derive(Clone, Copy)]
pub(super) enum Thing {
    Mesh { batch: u32, instance: u32, piece: u16, mirrored: bool },
    Flat { masked: bool, is_large: bool },
}

pub(super) struct Entry {
    /// Tier, layer and nearness, then order and rank, each as a number that rises.
    key: [u64; 2],
    slot: u32,
    thing: Thing,
}

impl Entry {
    #[inline]
    pub(super) fn new(mirror: &Mirror, slot: u32, middle: Option<Vec3>, thing: Thing) -> Self {
        let setting = mirror.setting(slot);
        // Subtracting from zero leaves no negative zero.
        let bits = (0.0 - mirror.layered_depth(slot, &setting, middle)).to_bits();
        let nearness = bits ^ ((bits.cast_signed() >> 31).cast_unsigned() | 1 << 31);
        let layer = (setting.tier() as u32) << 16 | u32::from(setting.stacking.layer.cast_unsigned() ^ 1 << 15);
        let order = setting.stacking.order.cast_unsigned() ^ 1 << 31;
        let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        let rank = mirror.rank(slot) << 1 | u32::from(matches!(thing, Thing::Flat { .. }));
        Self { key: [pair(layer, nearness), pair(order, rank)], slot, thing }
    }
}

impl DrawLists {
    pub(super) fn layer(&mut self, flats: &Flats, with_floating: bool) {
        let mut entries = std::mem::take(&mut self.unsorted);
        let piece = |entry: &Entry| if let Thing::Mesh { piece, .. } = entry.thing { piece } else { 0 };
        entries.sort_unstable_by(|a, b| a.key.cmp(&b.key).then_with(|| piece(a).cmp(&piece(b))));
        for &Entry { key, slot, thing } in &entries {
            match thing {
                Thing::Flat { masked, is_large } => self.push_flat(flats, flats.at(slot), masked, is_large),
                Thing::Mesh { batch, instance, mirrored, .. } => {
                    self.push_mesh(Tier::ALL[(key[0] >> 48) as usize], batch, instance, mirrored)
                }
            }
        }
        flats.floating().filter(|_| with_floating).for_each(|flat| self.push_flat(flats, flat, false, true));
        entries.clear();
        self.unsorted = entries;
    }

    fn push_mesh(&mut self, tier: Tier, batch: u32, instance: u32, mirrored: bool) {
        let (start, draws) = (self.instances.len() as u32, &mut self.tiers[tier as usize].layered);
        self.instances.push(instance);
        match draws.last_mut() {
            Some(Layered::Meshes(draw)) if (draw.batch, draw.mirrored) == (batch, mirrored) => draw.instances.end += 1,
            _ => draws.push(Layered::Meshes(Draw { batch, instances: start..start + 1, mirrored })),
        }
    }

    #[inline]
    fn push_flat(&mut self, flats: &Flats, flat: &Flat, masked: bool, is_large: bool) {
        let (style, Range { start, end }) = (MarkStyle { masked, ..flat.style }, flat.marks.clone());
        if flat.has_strands {
            for mark in start..end {
                let (style, vertices) = flats.marks()[mark as usize].drawn_as(style);
                self.push_marks(flat, mark..mark + 1, (style, false), vertices);
            }
        } else if is_large && (1..end - start).contains(&flat.plain) {
            let (plain, middle) = (MarkStyle { curved: false, textured: false, ..style }, start + flat.plain);
            self.push_marks(flat, start..middle, (plain, true), 6);
            self.push_marks(flat, middle..end, (style, false), 6);
        } else {
            self.push_marks(flat, start..end, (style, is_large), 6);
        }
    }

    #[inline]
    fn push_marks(&mut self, flat: &Flat, marks: Range<u32>, (style, is_large): (MarkStyle, bool), vertices: u32) {
        let (start, draws) = (self.instances.len() as u32, &mut self.tiers[flat.tier as usize].layered);
        self.instances.extend(marks);
        let end = self.instances.len() as u32;
        if let Some(Layered::Marks(draw)) = draws.last_mut()
            && (draw.instances.end, draw.vertices) == (start, vertices)
            && let Some(joined) = draw.style.joined(style)
            && (joined == draw.style || !self.is_heavy)
            && (joined == style || !is_large)
            && draw.images.include(&flat.images)
        {
            (draw.instances.end, draw.style, self.is_heavy) = (end, joined, self.is_heavy || is_large);
            return;
        }
        self.is_heavy = is_large;
        let mut images = Images::default();
        images.include(&flat.images);
        draws.push(Layered::Marks(MarkDraw { instances: start..end, vertices, style, images }));
    }
}
