//! Writes one node's masks and marks into the arena.

use std::ops::Range;

use fourfold_messages::{Art, Depth, Layers, Setting, Stencil};
use smallvec::SmallVec;

use super::encoding::NO_MASK;
use super::{Flat, Flats, GpuMark, Holding, IMAGE_LIMIT, Manner, Masks};
use crate::{MarkStyle, Stale};

/// What a node's marks are made from.
pub(super) struct Recipe<'a> {
    pub(super) slot: u32,
    /// From the outermost in.
    pub(super) stencils: [Option<&'a Stencil>; 2],
    /// What is inside the first stencil alone, and then what is inside both. The last is what may be changing colour.
    pub(super) arts: [Option<&'a Art>; 3],
    pub(super) before: Option<(&'a Art, f32)>,
    pub(super) opacity: f32,
    pub(super) layers: Layers,
    pub(super) setting: Setting,
}

/// All of a recipe but its arts.
#[derive(PartialEq)]
pub(super) struct Rest(Masks, [Option<bool>; 2], [bool; 3], f32, Layers, Setting);

impl Recipe<'_> {
    fn rest(&self, masks: &Masks) -> Option<Rest> {
        (masks.depth > 0 && self.before.is_none()).then(|| {
            let (stencils, arts) = (self.stencils.map(|it| Some(it?.by_luminance)), self.arts.map(|it| it.is_some()));
            Rest(masks.clone(), stencils, arts, self.opacity, self.layers, self.setting)
        })
    }

    /// Whether it is known to be what a holding was made from.
    pub(super) fn made(&self, holding: &Holding, masks: &Masks) -> bool {
        let arts = self.stencils.into_iter().flatten().map(|it| &it.art).chain(self.arts.into_iter().flatten());
        holding.rest.is_some() && holding.rest.as_deref() == self.rest(masks).as_ref() && arts.eq(&holding.arts)
    }
}

impl Flats {
    /// Lays out a node's masks and then its marks, and leaves `masks` as its children have them.
    pub(super) fn build(
        &mut self,
        recipe: &Recipe<'_>,
        masks: &mut Masks,
        stale: &mut Stale,
    ) -> (Option<Flat>, Holding) {
        let Recipe { slot, stencils, arts, before, opacity, layers, setting } = *recipe;
        let in_masks: usize = stencils.iter().flatten().map(|stencil| stencil.art.marks().len() + 1).sum();
        let run = self.marks.take(in_masks + arts.iter().flatten().map(|art| art.marks().len()).sum::<usize>());
        stale.mark_marks(run.clone());
        let mut holding = Holding { run: run.clone(), arts: SmallVec::new(), rest: recipe.rest(masks).map(Box::new) };
        let mut write =
            |this: &mut Self, art: &Art, first: u32, mask: u32, opacity: f32, before: Option<(&Art, f32)>| {
                for (index, mark) in art.marks().iter().enumerate() {
                    let tint = mark.paint.tint();
                    let tint =
                        before.map_or(tint, |(before, share)| before.marks()[index].paint.tint().mix(tint, share));
                    let (data, color) = (this.stock.acquire(mark, stale), tint.alpha(tint.a * opacity).into());
                    this.marks.items[first as usize + index] =
                        GpuMark::new(mark, data, [slot, mask], color, setting.y_down);
                }
                holding.arts.push(art.clone());
                first + art.marks().len() as u32
            };

        let (mut next, mut innermost) = (run.start, [NO_MASK; 2]);
        for (stencil, innermost) in stencils.into_iter().zip(&mut innermost) {
            if let Some(Stencil { art, by_luminance }) = stencil {
                let end = write(self, art, next + 1, NO_MASK, 1.0, None);
                self.marks.items[next as usize] = GpuMark::of_mask(slot, masks.innermost, end, *by_luminance);
                self.gather_images(next + 1..end, &mut masks.images);
                let content = &self.marks.items[next as usize + 1..end as usize];
                masks.are_rectangles &= matches!(content, [only] if only.is_window());
                masks.are_curved |= content.iter().any(GpuMark::is_curved);
                (masks.innermost, masks.depth, next) = (next + 1, masks.depth + 1, end);
            }
            *innermost = masks.innermost;
        }
        let marks = next..run.end;
        for (index, art) in arts.into_iter().enumerate() {
            next = art.map_or(next, |art| {
                write(self, art, next, innermost[index.min(1)], opacity, before.filter(|_| index == 2))
            });
        }
        if marks.is_empty() {
            return (None, holding);
        }

        let (written, mut images) = (&self.marks.items[marks.start as usize..marks.end as usize], masks.images.clone());
        self.gather_images(marks.clone(), &mut images);
        let ways = [setting.y_down.unwrap_or(false), setting.y_down.unwrap_or(true)];
        let boxes = arts.into_iter().flatten().flat_map(|art| ways.map(|y_down| art.bounds(y_down))).flatten();
        let (low, high) = boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        let (size, masked) = ((high - low).truncate(), !masks.are_rectangles);
        let is_plain = |mark: &&GpuMark| !(masked || mark.is_curved() || mark.is_strand() || mark.image().is_some());
        let manner = Manner {
            windows: Some(innermost).filter(|_| masks.depth > 0 && !masked),
            style: MarkStyle {
                tested: setting.stacking.depth != Depth::Ignored,
                masked,
                textured: !images.is_empty(),
                curved: masks.are_curved || written.iter().any(GpuMark::is_curved),
                ..MarkStyle::default()
            },
            has_strands: written.iter().any(GpuMark::is_strand),
            layers,
            tier: setting.tier(),
            setting,
            images,
        };
        let flat = Flat {
            extent: [low.midpoint(high), (high - low) / 2.0],
            squatness: size.min_element() / size.length(),
            plain: written.iter().take_while(is_plain).count() as u32,
            manner: self.manners.share(manner),
            marks,
        };
        (Some(flat), holding)
    }

    fn gather_images(&self, marks: Range<u32>, images: &mut SmallVec<[u32; 4]>) {
        for number in marks.filter_map(|mark| self.marks.items[mark as usize].image()) {
            if !images.contains(&number) && images.len() <= IMAGE_LIMIT {
                images.push(number);
            }
        }
    }
}
