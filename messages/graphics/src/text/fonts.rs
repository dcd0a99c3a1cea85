//! The fonts that a thread shapes with, and the outlines of their glyphs.

use std::borrow::Cow;
use std::cell::RefCell;
use std::sync::{Arc, LazyLock};

use fontique::{Blob, Collection, CollectionOptions, FontInfoOverride, QueryFamily, QueryStatus, SourceCache};
use fourfold_path::{Path, PathBuilder};
use fourfold_scene2d::{Font, Outline};
use glam::{Affine2, Vec2};
use parley::{FontContext, FontData, FontFamilyName, GenericFamily, LayoutContext};
use rustc_hash::{FxHashMap, FxHashSet};
use skrifa::instance::{NormalizedCoord, Size};
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::raw::TableProvider;
use skrifa::{FontRef, GlyphId, MetadataProvider};

use super::color_glyphs::{Layer, layers_of};

/// The files of the default font: upright, and italic.
pub static BUILT_IN_FONTS: LazyLock<[&[u8]; 2]> =
    LazyLock::new(|| [damascene_fonts_inter::INTER_VARIABLE, damascene_fonts_inter::INTER_VARIABLE_ITALIC]);

const BUILT_IN: &str = "fourfold built-in";
/// With more outlines than this kept, they are all forgotten.
const OUTLINE_LIMIT: usize = 20_000;

/// Threads take clones, which share the list of the machine's fonts.
static COMMON: LazyLock<Collection> = LazyLock::new(|| {
    let mut collection = Collection::new(CollectionOptions { shared: false, system_fonts: true });
    BUILT_IN_FONTS.iter().for_each(|&bytes| register(&mut collection, Blob::new(Arc::new(bytes)), BUILT_IN));
    collection
});

thread_local! {
    static SHAPER: RefCell<Shaper> = RefCell::new(Shaper {
        fonts: FontContext { collection: COMMON.clone(), source_cache: SourceCache::default() },
        layouts: LayoutContext::new(),
        registered: FxHashSet::default(),
        outlines: FxHashMap::default(),
    });
}

fn register(collection: &mut Collection, file: Blob<u8>, family: &str) {
    collection.register_fonts(file, Some(FontInfoOverride { family_name: Some(family), ..Default::default() }));
}

/// A file, a face in it, and a place on the axes of that.
type Instance = (u64, u32, Vec<NormalizedCoord>);

pub(super) struct Shaper {
    pub(super) fonts: FontContext,
    /// A brush is the number of a piece of the text.
    pub(super) layouts: LayoutContext<usize>,
    registered: FxHashSet<u64>,
    outlines: FxHashMap<Instance, FxHashMap<u32, Option<Glyph>>>,
}

pub(super) fn with_shaper<R>(work: impl FnOnce(&mut Shaper) -> R) -> R {
    SHAPER.with_borrow_mut(work)
}

impl Shaper {
    /// The families to try, in turn.
    pub(super) fn stack<'a>(
        &mut self,
        fonts: impl Iterator<Item = &'a Font>,
        installed: Option<&'a str>,
    ) -> Vec<FontFamilyName<'static>> {
        let given = fonts.map(|font| {
            let family = format!("fourfold {:x}", font.id());
            if self.registered.insert(font.id()) {
                register(&mut self.fonts.collection, Blob::new(font.bytes().clone()), &family);
            }
            FontFamilyName::Named(Cow::Owned(family))
        });
        let installed = installed.map(|name| {
            GenericFamily::parse(name).map_or_else(|| FontFamilyName::named(name).into_owned(), Into::into)
        });
        given.chain(installed).chain([FontFamilyName::named(BUILT_IN), GenericFamily::SansSerif.into()]).collect()
    }

    /// Gives a font's glyphs, in ems with +Y up.
    pub(super) fn glyphs(&mut self, font: &FontData, axes: Vec<NormalizedCoord>) -> impl FnMut(u32) -> Option<Glyph> {
        if self.outlines.values().map(FxHashMap::len).sum::<usize>() > OUTLINE_LIMIT {
            self.outlines.clear();
        }
        let known = self.outlines.entry((font.data.id(), font.index, axes.clone())).or_default();
        move |glyph| known.entry(glyph).or_insert_with(|| trace(font, &axes, glyph)).clone()
    }
}

#[derive(Clone)]
pub(super) enum Glyph {
    Plain(Outline),
    Colored(Arc<[Layer]>),
}

fn trace(font: &FontData, axes: &[NormalizedCoord], glyph: u32) -> Option<Glyph> {
    let (font, glyph) = (FontRef::from_index(font.data.as_ref(), font.index).ok()?, GlyphId::new(glyph));
    let to_ems = Affine2::from_scale(Vec2::splat(f32::from(font.head().ok()?.units_per_em()).recip()));
    let plain = || Some(Glyph::Plain(glyph_path(&font, axes, glyph, to_ems)?.region()?.outline));
    layers_of(&font, axes, glyph).map(|layers| Glyph::Colored(layers.into())).or_else(plain)
}

/// `transform` takes the font's own units.
pub(super) fn glyph_path(
    font: &FontRef<'_>,
    axes: &[NormalizedCoord],
    glyph: GlyphId,
    transform: Affine2,
) -> Option<Path> {
    let mut pen = Pen { path: Path::builder(), transform };
    font.outline_glyphs().get(glyph)?.draw(DrawSettings::unhinted(Size::unscaled(), axes), &mut pen).ok()?;
    pen.path.build().ok()
}

struct Pen {
    path: PathBuilder,
    transform: Affine2,
}

impl Pen {
    fn add<const N: usize>(&mut self, points: [[f32; 2]; N], add: fn(PathBuilder, [Vec2; N]) -> PathBuilder) {
        self.path =
            add(std::mem::take(&mut self.path), points.map(|point| self.transform.transform_point2(point.into())));
    }
}

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.add([[x, y]], |path, [to]| path.move_to(to));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.add([[x, y]], |path, [to]| path.line_to(to));
    }

    fn quad_to(&mut self, cx: f32, cy: f32, x: f32, y: f32) {
        self.add([[cx, cy], [x, y]], |path, [control, to]| path.quadratic_to(control, to));
    }

    fn curve_to(&mut self, ax: f32, ay: f32, bx: f32, by: f32, x: f32, y: f32) {
        self.add([[ax, ay], [bx, by], [x, y]], |path, [first, second, to]| path.cubic_to(first, second, to));
    }

    fn close(&mut self) {
        self.add([], |path, []| path.close());
    }
}

/// A font's file, and the number of a face in it.
pub type Face = (Arc<dyn AsRef<[u8]> + Send + Sync>, u32);

/// A font of the machine's: the nearest to a style in the first of some
/// families that is installed, and that has a character if one is given.
pub fn installed_font(families: &[&str], weight: f32, italic: bool, with: Option<char>) -> Option<Face> {
    with_shaper(|Shaper { fonts: FontContext { collection, source_cache }, .. }| {
        let (mut query, mut found) = (collection.query(source_cache), None);
        query.set_families(
            families
                .iter()
                .map(|&name| GenericFamily::parse(name).map_or(QueryFamily::Named(name), QueryFamily::Generic)),
        );
        let style = if italic { parley::FontStyle::Italic } else { parley::FontStyle::Normal };
        query.set_attributes(fontique::Attributes::new(Default::default(), style, parley::FontWeight::new(weight)));
        query.matches_with(|font| {
            if with.is_some_and(|wanted| font.charmap().and_then(|map| map.map(wanted)).is_none_or(|glyph| glyph == 0))
            {
                return QueryStatus::Continue;
            }
            found = Some((font.blob.clone().into_raw_parts().0, font.index));
            QueryStatus::Stop
        });
        found
    })
}
