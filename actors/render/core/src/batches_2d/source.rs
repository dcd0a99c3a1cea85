//! Writes one node's masks and primitives into the arena.

use std::ops::Range;

use fourfold_core::Layers;
use fourfold_scene2d::{Depth, DrawList2d, ResolvedSpace, Stencil};
use smallvec::SmallVec;

use super::encoding::NO_MASK;
use super::{BatchKey2d, Batches2d, Content, GpuPrimitive, IMAGE_LIMIT, Item2d, Masks, mask_tree};
use crate::{PrimitiveStyle, Stale};

/// What a node's primitives are made from.
pub(super) struct PrimitiveSource<'a> {
    pub(super) slot: u32,
    /// From the outermost in.
    pub(super) stencils: [Option<&'a Stencil>; 2],
    /// What is inside the first stencil alone, and then what is inside both. The last is what may be changing colour.
    pub(super) arts: [Option<&'a DrawList2d>; 3],
    pub(super) before: Option<(&'a DrawList2d, f32)>,
    pub(super) opacity: f32,
    pub(super) layers: Layers,
    pub(super) setting: ResolvedSpace,
}

/// All of a source but its slot and its arts.
#[derive(PartialEq)]
pub(super) struct Rest(Masks, [Option<bool>; 2], [bool; 3], f32, Layers, ResolvedSpace);

impl PrimitiveSource<'_> {
    /// It has none while its colours are changing.
    pub(super) fn rest(&self, masks: &Masks) -> Option<Rest> {
        self.before.is_none().then(|| {
            let (stencils, arts) = (self.stencils.map(|it| Some(it?.by_luminance)), self.arts.map(|it| it.is_some()));
            Rest(masks.clone(), stencils, arts, self.opacity, self.layers, self.setting)
        })
    }

    /// Its art, if it has no widget and no mask. Only a mask's primitives name their node, so others can then share what it makes.
    pub(super) fn only_art(&self) -> Option<&DrawList2d> {
        if let ([None, None], [None, None, art]) = (self.stencils, self.arts) { art } else { None }
    }

    /// Whether it is known to be what a content was made from.
    pub(super) fn made(&self, content: &Content, masks: &Masks) -> bool {
        let arts = self.stencils.into_iter().flatten().map(|it| &it.art).chain(self.arts.into_iter().flatten());
        content.rest.is_some() && content.rest.as_deref() == self.rest(masks).as_ref() && arts.eq(&content.arts)
    }
}

/// A style that serves some primitives as well as what `style` does.
fn style_of(primitives: &[GpuPrimitive], style: PrimitiveStyle) -> PrimitiveStyle {
    primitives.iter().fold(style, |style, primitive| style.joined(primitive.style()).unwrap_or(style))
}

impl Batches2d {
    /// Lays out a node's masks and then its primitives, and leaves `masks` as its children have them.
    pub(super) fn build(&mut self, source: &PrimitiveSource<'_>, masks: &mut Masks, stale: &mut Stale) -> Content {
        let PrimitiveSource { slot, stencils, arts, before, opacity, layers, setting } = *source;
        let in_masks: usize = stencils.iter().flatten().map(|stencil| stencil.art.primitives().len() + 1).sum();
        let run =
            self.primitives.take(in_masks + arts.iter().flatten().map(|art| art.primitives().len()).sum::<usize>());
        stale.mark_primitives(run.clone());
        let rest = (masks.depth > 0).then(|| source.rest(masks)).flatten().map(Box::new);
        let mut built = Content { item: None, run: run.clone(), arts: SmallVec::new(), rest };
        let mut write = |this: &mut Self,
                         art: &DrawList2d,
                         first: u32,
                         mask: u32,
                         opacity: f32,
                         before: Option<(&DrawList2d, f32)>| {
            for (index, primitive) in art.primitives().iter().enumerate() {
                let tint = primitive.paint.tint();
                let tint =
                    before.map_or(tint, |(before, share)| before.primitives()[index].paint.tint().mix(tint, share));
                let (data, color) = (this.resources.acquire(primitive, stale), tint.alpha(tint.a * opacity).into());
                this.primitives.items[first as usize + index] =
                    GpuPrimitive::new(primitive, &data, mask, color, (setting.y_down, layers));
            }
            built.arts.push(art.clone());
            first + art.primitives().len() as u32
        };

        let (mut next, mut innermost) = (run.start, [NO_MASK; 2]);
        for (stencil, innermost) in stencils.into_iter().zip(&mut innermost) {
            if let Some(Stencil { art, by_luminance }) = stencil {
                let end = write(self, art, next + 1, NO_MASK, 1.0, None);
                let bounds = mask_tree::arrange(
                    &mut self.primitives.items[next as usize + 1..end as usize],
                    next + 1,
                    !by_luminance,
                );
                self.primitives.items[next as usize] =
                    GpuPrimitive::of_mask(slot, masks.innermost, end, bounds, *by_luminance);
                self.gather_images(next + 1..end, &mut masks.images);
                let content = &self.primitives.items[next as usize + 1..end as usize];
                masks.are_rectangles &= matches!(content, [only] if only.is_window());
                masks.style = PrimitiveStyle { shaped: true, ..style_of(content, masks.style) };
                (masks.innermost, masks.depth, next) = (next + 1, masks.depth + 1, end);
            }
            *innermost = masks.innermost;
        }
        let primitives = next..run.end;
        for (index, art) in arts.into_iter().enumerate() {
            next = art.map_or(next, |art| {
                write(self, art, next, innermost[index.min(1)], opacity, before.filter(|_| index == 2))
            });
        }
        if primitives.is_empty() {
            return built;
        }

        let (written, mut images) =
            (&self.primitives.items[primitives.start as usize..primitives.end as usize], masks.images.clone());
        self.gather_images(primitives.clone(), &mut images);
        let ways = [setting.y_down.unwrap_or(false), setting.y_down.unwrap_or(true)];
        let boxes = arts.into_iter().flatten().flat_map(|art| ways.map(|y_down| art.bounds(y_down))).flatten();
        let (low, high) = boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        let (size, masked) = ((high - low).truncate(), !masks.are_rectangles);
        let is_plain = |primitive: &&GpuPrimitive| {
            !(masked || primitive.is_drawn_singly()) && primitive.style() == primitive.style().plain()
        };
        let batch_key = BatchKey2d {
            masks: Some(innermost).filter(|_| masks.depth > 0),
            style: PrimitiveStyle {
                tested: setting.stacking.depth != Depth::Ignored,
                masked,
                ..style_of(written, masks.style)
            },
            has_strands: written.iter().any(GpuPrimitive::is_strand),
            is_drawn_singly: written.iter().any(GpuPrimitive::is_drawn_singly),
            layers,
            tier: setting.tier(),
            setting,
            images,
        };
        let flat = Item2d {
            extent: [low.midpoint(high), (high - low) / 2.0],
            squatness: size.min_element() / size.length(),
            plain: written.iter().take_while(is_plain).count() as u32,
            batch_key: self.batch_keys.share(batch_key),
            primitives,
        };
        Content { item: Some(flat), ..built }
    }

    fn gather_images(&self, primitives: Range<u32>, images: &mut SmallVec<[u32; 4]>) {
        for number in primitives.flat_map(|primitive| self.primitives.items[primitive as usize].images()).flatten() {
            if !images.contains(&number) && images.len() <= IMAGE_LIMIT {
                images.push(number);
            }
        }
    }
}
