//! What primitives share: outlines, gradients, points, graphs and images. Each is kept once, for as long as a primitive uses it.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;

use fourfold_core::Rect;
use fourfold_scene2d::{Form, Gradient, GradientForm, ImagePaint, Paint, Primitive2d, ShaderPaint, Word};
use fourfold_scene3d::shader::{ShaderGraph, Uniforms};
use fourfold_texture::{Texture, Wrap};
use rustc_hash::FxHashMap;

use super::IMAGE_LIMIT;
use super::numbered::Numbered;
use super::packing::Packer;
use crate::Stale;
use crate::arena::Arena;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Digest(u64),
    /// That of a gradient or a shader paint, which is its own while the art that has it is held.
    Address(usize),
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Words(u64, &'a [Word]),
    Gradient(&'a Arc<Gradient>),
    Uniforms(&'a Arc<ShaderPaint>),
}

impl Source<'_> {
    fn key(self) -> Key {
        match self {
            Self::Words(digest, _) => Key::Digest(digest),
            Self::Gradient(gradient) => Key::Address(Arc::as_ptr(gradient).addr()),
            Self::Uniforms(shader) => Key::Address(Arc::as_ptr(shader).addr()),
        }
    }
}

/// A primitive's outline or points, the outline that trims it, and its gradient or its uniforms.
fn sources(primitive: &Primitive2d) -> [Option<Source<'_>>; 3] {
    let outlines = match &primitive.form {
        Form::Region(region) => [Some(&region.outline), None],
        Form::Trimmed { region, by, .. } => [Some(&region.outline), Some(&by.outline)],
        Form::Glyph(outline) => [Some(outline), None],
        _ => [None; 2],
    };
    let [mut own, trim] = outlines.map(|outline| outline.map(|outline| Source::Words(outline.id(), outline.words())));
    if let Form::PointList { strand, .. } = &primitive.form {
        own = Some(Source::Words(strand.id(), strand.words()));
    }
    let ink = match &primitive.paint {
        Paint::Gradient(gradient) => Some(Source::Gradient(gradient)),
        Paint::Shader(shader) => Some(Source::Uniforms(shader)),
        _ => None,
    };
    [own, trim, ink]
}

/// Its form, spread and count of stops; two points; two radii; and each stop's place and sRGB colour.
fn gradient_words(gradient: &Gradient) -> Vec<Word> {
    let (form, from, to, radii) = match gradient.form {
        GradientForm::Linear { from, to } => (0, from, to, [0.0; 2]),
        GradientForm::Radial { center, radius, focus, focal_radius } => (1, focus, center, [focal_radius, radius]),
        GradientForm::Conic { center, start } => (2, center, center, [start; 2]),
        _ => Default::default(),
    };
    let spread = u32::from(gradient.spread == Wrap::Repeat) + 2 * u32::from(gradient.spread == Wrap::Mirror);
    let numbers = [[from.x, from.y, to.x, to.y], [radii[0], radii[1], 0.0, 0.0]].map(|word| word.map(f32::to_bits));
    let stops = gradient.stops.iter().map(|(place, color)| {
        let [r, g, b, a] = color.to_srgb().map(|part| (part * 65_535.0).round() as u32);
        [place.to_bits(), r | g << 16, b | a << 16, 0]
    });
    [[form, spread, gradient.stops.len() as u32, 0]].into_iter().chain(numbers).chain(stops).collect()
}

/// An image's region, if it has one that does not reach beyond the image.
pub(super) fn region_within(image: &ImagePaint) -> Option<Rect> {
    image
        .region
        .filter(|region| region.min.min_element() >= 0.0 && region.max.cmple(image.texture.size().as_vec2()).all())
}

/// Whether it reads only a part of a texture that has smaller levels, as a camera's picture does not.
pub(super) fn is_frame(image: &ImagePaint) -> bool {
    image.texture.feed().is_none()
        && region_within(image).is_some_and(|region| region.size() != image.texture.size().as_vec2())
}

/// A paint's image and its normal map, as they are sampled. A region's edges go on, so its smaller levels must not be filtered with
/// the far side of the image. The shader takes a frame's anisotropic samples itself, to keep each of them inside.
fn textures_of(image: &ImagePaint) -> [Option<Texture>; 2] {
    let sampled = |texture: &Texture| {
        let texture = if is_frame(image) { texture.clone().anisotropy(1) } else { texture.clone() };
        if region_within(image).is_some() { texture.wrap(Wrap::Clamp, Wrap::Clamp) } else { texture }
    };
    [Some(sampled(&image.texture)), image.normals.as_ref().map(sampled)]
}

/// Where the things that one primitive refers to are.
#[derive(Default)]
pub(super) struct Acquired {
    /// The first words of its outline or points, of the outline that trims it, and of its gradient or uniforms.
    pub(super) words: [u32; 3],
    /// The numbers of its image and its normal map.
    pub(super) images: [Option<u32>; 2],
    pub(super) graph: u32,
    /// What takes the place of its paint, if its image is in a page.
    pub(super) packed: Option<ImagePaint>,
}

#[derive(Default)]
pub(super) struct ResourceCache {
    pub(super) words: Arena<Word>,
    /// Each with how many primitives use it.
    runs: FxHashMap<Key, (Range<u32>, u32)>,
    pub(super) images: Numbered<Texture, Texture>,
    /// The numbers of the images that have frames.
    pub(super) atlases: BTreeSet<u32>,
    pub(super) graphs: Numbered<u64, ShaderGraph>,
    pub(super) packer: Packer,
}

impl ResourceCache {
    pub(super) fn acquire(&mut self, primitive: &Primitive2d, stale: &mut Stale) -> Acquired {
        let words = sources(primitive).map(|source| source.map_or(0, |source| self.acquire_words(source, stale)));
        let mut found = Acquired { words, ..Acquired::default() };
        match &primitive.paint {
            Paint::Image(image) => {
                // A draw keeps room for two pages.
                found.packed = self.packer.acquire(image, self.images.len() >= IMAGE_LIMIT - 2);
                found.images = self.acquire_images(found.packed.as_ref().unwrap_or(image), stale);
            }
            Paint::Shader(shader) => {
                found.graph = self.graphs.acquire(&shader.parts().0.id(), shader.parts().0).0;
                found.images = shader.image().map(|image| self.acquire_images(&image, stale)).unwrap_or_default();
            }
            _ => {}
        }
        found
    }

    fn acquire_words(&mut self, source: Source<'_>, stale: &mut Stale) -> u32 {
        let mut store = |words: &[Word]| {
            let run = self.words.take(words.len());
            self.words.items[run.start as usize..run.end as usize].copy_from_slice(words);
            stale.mark_words(run.clone());
            (run, 0)
        };
        let (run, users) = self.runs.entry(source.key()).or_insert_with(|| match source {
            Source::Words(_, words) => store(words),
            Source::Gradient(gradient) => store(&gradient_words(gradient)),
            Source::Uniforms(shader) => {
                let value = |slot: usize| shader.parts().1.values().get(slot).copied().unwrap_or_default();
                store(&std::array::from_fn::<_, { Uniforms::LIMIT }, _>(|slot| bytemuck::cast(value(slot))))
            }
        });
        *users += 1;
        run.start
    }

    fn acquire_images(&mut self, image: &ImagePaint, stale: &mut Stale) -> [Option<u32>; 2] {
        textures_of(image).map(|texture| {
            let (number, is_new) = texture.map(|texture| self.images.acquire(&texture, &texture))?;
            stale.images |= is_new;
            self.atlases.extend(is_frame(image).then_some(number));
            Some(number)
        })
    }

    fn release_images(&mut self, image: &ImagePaint, stale: &mut Stale) {
        for freed in textures_of(image).iter().flatten().filter_map(|texture| self.images.release(texture)) {
            self.atlases.remove(&freed);
            stale.images = true;
        }
    }

    pub(super) fn release(&mut self, primitive: &Primitive2d, stale: &mut Stale) {
        for source in sources(primitive).into_iter().flatten() {
            if let Entry::Occupied(mut entry) = self.runs.entry(source.key()) {
                entry.get_mut().1 -= 1;
                if entry.get().1 == 0 {
                    self.words.give_back(entry.remove().0);
                }
            }
        }
        match &primitive.paint {
            Paint::Image(image) => {
                let packed = self.packer.release(image, stale);
                self.release_images(packed.as_ref().unwrap_or(image), stale);
            }
            Paint::Shader(shader) => {
                self.graphs.release(&shader.parts().0.id());
                shader.image().into_iter().for_each(|image| self.release_images(&image, stale));
            }
            _ => {}
        }
    }
}
