//! What primitives share: outlines, gradients, points and images. Each is kept once, for as long as a primitive uses it.

use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;

use fourfold_core::Rect;
use fourfold_scene2d::{Form, Gradient, GradientForm, ImagePaint, Paint, Primitive2d, Word};
use fourfold_texture::{Texture, Wrap};
use rustc_hash::FxHashMap;

use crate::Stale;
use crate::arena::Arena;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Digest(u64),
    /// Its address, which is its own while the art that has it is held.
    Gradient(usize),
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Words(u64, &'a [Word]),
    Gradient(&'a Arc<Gradient>),
}

impl Source<'_> {
    fn key(self) -> Key {
        match self {
            Self::Words(digest, _) => Key::Digest(digest),
            Self::Gradient(gradient) => Key::Gradient(Arc::as_ptr(gradient).addr()),
        }
    }
}

/// A primitive's outline or points, the outline that trims it, and its gradient.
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
    [own, trim, if let Paint::Gradient(gradient) = &primitive.paint { Some(Source::Gradient(gradient)) } else { None }]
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
fn region_within(image: &ImagePaint) -> Option<Rect> {
    image
        .region
        .filter(|region| region.min.min_element() >= 0.0 && region.max.cmple(image.texture.size().as_vec2()).all())
}

/// Whether it reads only a part of a texture that has smaller levels, as a camera's picture does not.
pub(super) fn is_frame(image: &ImagePaint) -> bool {
    image.texture.feed().is_none()
        && region_within(image).is_some_and(|region| region.size() != image.texture.size().as_vec2())
}

/// A region's edges go on, so its smaller levels must not be filtered with the far side of the image. The shader takes a frame's
/// anisotropic samples itself, to keep each of them inside.
fn texture_of(image: &ImagePaint) -> Texture {
    let texture = image.texture.clone();
    let texture = if is_frame(image) { texture.anisotropy(1) } else { texture };
    if region_within(image).is_some() { texture.wrap(Wrap::Clamp, Wrap::Clamp) } else { texture }
}

#[derive(Default)]
pub(super) struct ResourceCache {
    pub(super) words: Arena<Word>,
    /// Each with how many primitives use it.
    runs: FxHashMap<Key, (Range<u32>, u32)>,
    numbers: FxHashMap<Texture, (u32, u32)>,
    /// By number.
    pub(super) images: Vec<Option<Texture>>,
    vacant: Vec<u32>,
}

impl ResourceCache {
    /// Where a primitive's outline or points begin, where the outline that trims it does, and where its gradient does or
    /// the number of its image.
    pub(super) fn acquire(&mut self, primitive: &Primitive2d, stale: &mut Stale) -> [u32; 3] {
        let mut found = sources(primitive).map(|source| source.map_or(0, |source| self.acquire_words(source, stale)));
        if let Paint::Image(image) = &primitive.paint {
            found[2] = self.acquire_image(&texture_of(image), stale);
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
        });
        *users += 1;
        run.start
    }

    fn acquire_image(&mut self, texture: &Texture, stale: &mut Stale) -> u32 {
        if let Some((number, users)) = self.numbers.get_mut(texture) {
            *users += 1;
            return *number;
        }
        let number = self.vacant.pop().unwrap_or(self.images.len() as u32);
        self.images.resize(self.images.len().max(number as usize + 1), None);
        self.images[number as usize] = Some(texture.clone());
        self.numbers.insert(texture.clone(), (number, 1));
        stale.images = true;
        number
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
        if let Paint::Image(image) = &primitive.paint
            && let texture = texture_of(image)
            && let Some((number, users)) = self.numbers.get_mut(&texture)
        {
            *users -= 1;
            if *users == 0 {
                self.images[*number as usize] = None;
                self.vacant.push(*number);
                self.numbers.remove(&texture);
                stale.images = true;
            }
        }
    }
}
