//! The primitives of every node that has any, kept as the GPU reads them. Moving a node changes none of them.

mod batch_key;
mod contents;
mod encoding;
mod mask_tree;
mod numbered;
mod packing;
mod resources;
mod runs;
mod scissors;
mod source;

use std::ops::Range;
use std::sync::Arc;

use fourfold_core::{Color, Layers, NodeId, SlotSet, Warning, WarningCode};
use fourfold_scene2d::{Depth, DrawList2d, Primitive2d, Word};
use fourfold_scene3d::shader::ShaderGraph;
use fourfold_texture::Texture;
use glam::{Affine3A, Vec3, Vec3A};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::arena::Arena;
use crate::mirror::ShownNode;
use crate::renderables::Renderable2d;
use crate::{DrawInstance, Mirror, PrimitiveStyle, Stale};
pub(crate) use batch_key::BatchKey2d;
use batch_key::BatchKeys2d;
use contents::{Content, Contents};
pub use encoding::GpuPrimitive;
use encoding::NO_MASK;
use resources::ResourceCache;
pub(crate) use runs::Run2d;
pub(crate) use scissors::{Masking, Scissors};
use source::PrimitiveSource;

/// How many images one draw call can read.
pub const IMAGE_LIMIT: usize = 8;
const MASK_LIMIT: u32 = 16;

/// The numbers of the images that a draw reads.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Images(SmallVec<[u32; IMAGE_LIMIT]>);

impl Images {
    pub fn numbers(&self) -> &[u32] {
        &self.0
    }

    /// Adds those that it lacks, unless there is no room for them all.
    #[inline]
    pub(crate) fn include(&mut self, numbers: &[u32]) -> bool {
        let before = self.0.len();
        for number in numbers {
            if !self.0.contains(number) {
                self.0.push(*number);
            }
        }
        let fits = self.0.len() <= IMAGE_LIMIT;
        if !fits {
            self.0.truncate(before);
        }
        fits
    }
}

/// What culling needs of a node's primitives.
#[derive(Clone)]
pub(crate) struct Item2d {
    /// The middle of a box round them, and half its size.
    extent: [Vec3; 2],
    /// Its shorter side, as a share of its diagonal.
    pub(crate) squatness: f32,
    pub(crate) primitives: Range<u32>,
    /// How many of the first need no outline, gradient or image, as the plate behind a widget's text does not.
    pub(crate) plain: u32,
    pub(crate) batch_key: Arc<BatchKey2d>,
}

impl Item2d {
    /// That of a sphere round it, in its own space.
    pub(crate) fn radius(&self) -> f32 {
        self.extent[1].length()
    }

    /// The centre of a sphere round it, and the square of its radius. A point list's width is in pixels, so that is not known.
    #[inline]
    pub(crate) fn bounds(&self, placement: &Affine3A) -> (Vec3A, f32) {
        let [middle, half] = self.extent.map(Vec3A::from);
        let reach =
            if self.batch_key.has_strands { f32::MAX } else { (placement.matrix3.abs() * half).length_squared() };
        (placement.transform_point3a(middle), reach)
    }
}

/// The masks on a node and above it.
#[derive(Clone, PartialEq)]
struct Masks {
    innermost: u32,
    depth: u32,
    are_rectangles: bool,
    /// What their own primitives need of a pipeline.
    style: PrimitiveStyle,
    images: SmallVec<[u32; 4]>,
}

impl Default for Masks {
    fn default() -> Self {
        Self {
            innermost: NO_MASK,
            depth: 0,
            are_rectangles: true,
            style: PrimitiveStyle::default(),
            images: SmallVec::new(),
        }
    }
}

#[derive(Default)]
pub(crate) struct Batches2d {
    primitives: Arena<GpuPrimitive>,
    resources: ResourceCache,
    batch_keys: BatchKeys2d,
    contents: Contents,
    /// Whether the primitives at a place in the order have other numbers since this was reset.
    pub(crate) is_renumbered: bool,
    /// For the slots that are under any.
    masks: FxHashMap<u32, Masks>,
    /// The slots that show a camera's picture.
    feeding: SlotSet,
    /// Those that have a sprite, a wide line or dots.
    needing_msaa: SlotSet,
    /// The slots with something to draw, in the tree's order, and the version of that order.
    order: Vec<u32>,
    ordered: Option<u64>,
    /// The runs in that order, and whether they are up to date.
    runs: Vec<Run2d>,
    has_runs: bool,
    /// Menus and tooltips, which are over everything.
    floating: Vec<(u32, Content)>,
    pub(crate) warnings: Vec<Warning>,
    has_warned: bool,
}

impl Batches2d {
    pub(crate) fn is_used(&self) -> bool {
        !self.contents.held.is_empty()
    }

    /// Whether anything needs multisampling or a depth buffer.
    pub(crate) fn needs_msaa(&self) -> bool {
        !self.needing_msaa.is_empty()
    }

    /// Parents must come first.
    #[inline]
    pub(crate) fn style(
        &mut self,
        slot: u32,
        parent: Option<u32>,
        content: Option<Renderable2d<'_>>,
        stale: &mut Stale,
    ) {
        if content.is_some() || self.contents.held.contains(slot) || !self.masks.is_empty() {
            self.restyle(slot, parent, content.as_ref(), stale);
        }
    }

    fn restyle(&mut self, slot: u32, parent: Option<u32>, content: Option<&Renderable2d<'_>>, stale: &mut Stale) {
        let mut masks = parent.and_then(|it| self.masks.get(&it)).cloned().unwrap_or_default();
        let source = content.map(|&Renderable2d { node, mask, ref art, art_before: before, widget }| {
            let ShownNode { id, opacity, layers, setting, .. } = node;
            let stencils = [mask, widget.and_then(|widget| widget.clip.as_ref())];
            let arts = [widget.map(|widget| &widget.under), widget.map(|widget| &widget.within), art.as_ref()];
            (id, PrimitiveSource { slot, stencils, arts, before, opacity, layers, setting })
        });
        let old = self.contents.get(slot);
        if old.zip(source.as_ref()).is_some_and(|(old, (_, source))| source.made(old, &masks)) {
            return;
        }
        let old = old.and_then(|old| old.item.clone());
        let number = source.and_then(|(node, source)| self.find_or_build(node, &source, &mut masks, stale));
        // Released last, so that what the old and the new share stays where it is.
        self.contents.assign(slot, number).into_iter().for_each(|unused| self.release(unused, stale));
        _ = if masks.depth > 0 { self.masks.insert(slot, masks) } else { self.masks.remove(&slot) };

        self.note_item(slot, old.as_ref());
    }

    /// The number of a content for a node, unless that would be empty. It leaves `masks` as the node's children have them.
    fn find_or_build(
        &mut self,
        node: NodeId,
        source: &PrimitiveSource<'_>,
        masks: &mut Masks,
        stale: &mut Stale,
    ) -> Option<u32> {
        let rest = source.only_art().and_then(|_| source.rest(masks));
        if let Some(number) = rest.as_ref().and_then(|rest| self.contents.share(source, rest)) {
            return Some(number);
        }
        // The new primitives take the place of the old if they can, so that their instances stay as they are.
        self.primitives.give_back(self.contents.take_own_run(source.slot));
        let mut content = self.build(source, masks, stale);
        if content.item.take_if(|flat| masks.depth > MASK_LIMIT || flat.batch_key.images.len() > IMAGE_LIMIT).is_some()
        {
            let message = format!(
                "{node} is not drawn, because it is under more than {MASK_LIMIT} masks, or under masks with over {} images",
                IMAGE_LIMIT - 1
            );
            let is_first = !std::mem::replace(&mut self.has_warned, true);
            self.warnings.extend(is_first.then(|| Warning::new(WarningCode::Ignored, Some(node), message)));
        }
        (!content.run.is_empty()).then(|| self.contents.add(content, rest))
    }

    /// Takes in that a slot's item has replaced `old`.
    fn note_item(&mut self, slot: u32, old: Option<&Item2d>) {
        let new = self.contents.get(slot).and_then(|content| content.item.as_ref());
        let feeds = new.is_some_and(|new| self.images_of(&new.batch_key).any(|image| image.feed().is_some()));
        self.feeding.set(slot, feeds);
        let mut primitives = new.iter().flat_map(|new| new.primitives.clone());
        self.needing_msaa.set(slot, primitives.any(|it| self.primitives.items[it as usize].needs_msaa()));
        self.ordered = self.ordered.filter(|_| old.is_some() == new.is_some());
        if let Some((old, new)) = old.zip(new) {
            self.has_runs &= old.culls_as(new);
            self.is_renumbered |= old.primitives != new.primitives;
        }
    }

    fn release(&mut self, content: Content, stale: &mut Stale) {
        self.primitives.give_back(content.run);
        content
            .arts
            .iter()
            .flat_map(DrawList2d::primitives)
            .for_each(|primitive| self.resources.release(primitive, stale));
    }

    /// Replaces what floats. Each art is in the space of a slot.
    pub(crate) fn set_floating(&mut self, floating: &[(u32, DrawList2d)], mirror: &Mirror, stale: &mut Stale) {
        std::mem::take(&mut self.floating).into_iter().for_each(|(_, content)| self.release(content, stale));
        for &(slot, ref art) in floating {
            let (mut setting, arts) = (mirror.setting(slot), [Some(art), None, None]);
            setting.stacking.depth = Depth::Ignored;
            let source = PrimitiveSource {
                slot,
                stencils: [None; 2],
                arts,
                before: None,
                opacity: 1.0,
                layers: Layers::ALL,
                setting,
            };
            let mut content = self.build(&source, &mut Masks::default(), stale);
            content
                .item
                .iter_mut()
                .for_each(|flat| Arc::make_mut(&mut flat.batch_key).tier = mirror.setting(slot).tier());
            self.floating.push((slot, content));
        }
    }

    /// Follows the tree's order, as of this version of it.
    pub(crate) fn arrange(&mut self, mirror: &Mirror, version: u64) {
        if self.ordered.replace(version) != Some(version) {
            let is_drawn = |slot: &&u32| self.contents.get(**slot).is_some_and(|content| content.item.is_some());
            self.order.clear();
            self.order.extend(mirror.walk().iter().filter(is_drawn));
            (self.has_runs, self.is_renumbered) = (false, true);
        }
        if !self.has_runs {
            self.find_runs();
        }
    }

    /// The slots that have something to draw.
    pub(crate) fn in_order(&self) -> &[u32] {
        if self.is_used() { &self.order } else { &[] }
    }

    #[inline]
    pub(crate) fn at(&self, slot: u32) -> &Item2d {
        self.contents.at(slot).item.as_ref().expect("the slot has something to draw")
    }

    pub(crate) fn floating(&self) -> impl Iterator<Item = (u32, &Item2d)> {
        self.floating.iter().filter_map(|(slot, content)| Some((*slot, content.item.as_ref()?)))
    }

    pub(crate) fn each_feeding<'a>(&'a self, mut visit: impl FnMut(&'a BatchKey2d)) {
        self.feeding.for_each(|slot| visit(&self.at(slot).batch_key));
    }

    pub(crate) fn images_of<'a>(&'a self, batch_key: &'a BatchKey2d) -> impl Iterator<Item = &'a Texture> {
        batch_key.images.iter().filter_map(|&number| self.image(number))
    }

    pub(crate) fn image(&self, number: u32) -> Option<&Texture> {
        self.resources.images.get(number)
    }

    pub(crate) fn images(&self) -> impl Iterator<Item = &Texture> {
        self.resources.images.values()
    }

    pub(crate) fn packed_images(&self) -> impl Iterator<Item = u64> {
        self.resources.packer.packed()
    }

    pub(crate) fn atlases(&self) -> impl Iterator<Item = Images> {
        self.resources.atlases.iter().map(|&number| Images(SmallVec::from_slice(&[number])))
    }

    pub(crate) fn graph(&self, number: u32) -> Option<&ShaderGraph> {
        self.resources.graphs.get(number)
    }

    /// What an instance was made from, with its colour and its mask. A primitive that is drawn in parts comes with the first.
    pub(crate) fn source_of(
        &self,
        DrawInstance { slot, item }: DrawInstance,
    ) -> Option<(&Primitive2d, Color, Option<u32>)> {
        let number = GpuPrimitive::number_of(item)?;
        let mut contents = self.contents.get(slot).into_iter().chain(self.floating.iter().map(|(_, content)| content));
        let content = contents.find(|content| content.run.contains(&number))?;
        // Its masks come first in the run, so this counts from the end.
        let mut backwards = content.arts.iter().rev().flat_map(|art| art.primitives().iter().rev());
        let (source, encoded) =
            (backwards.nth((content.run.end - 1 - number) as usize)?, &self.primitives()[number as usize]);
        Some((source, encoded.color(), Some(encoded.slot_and_outer().1).filter(|&mask| mask != NO_MASK)))
    }

    /// A mask's slot, its art, whether it goes by luminance, and the mask that it is under.
    pub(crate) fn source_of_mask(&self, mask: u32) -> (u32, &DrawList2d, bool, Option<u32>) {
        let header = &self.primitives()[mask as usize - 1];
        let (slot, outer) = header.slot_and_outer();
        let Content { run, arts, .. } = self.contents.at(slot);
        (
            slot,
            &arts[usize::from(mask != run.start + 1)],
            header.is_by_luminance(),
            Some(outer).filter(|&it| it != NO_MASK),
        )
    }

    pub(crate) fn primitives(&self) -> &[GpuPrimitive] {
        &self.primitives.items
    }

    pub(crate) fn words(&self) -> &[Word] {
        &self.resources.words.items
    }
}
