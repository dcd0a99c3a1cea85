//! Reading images, with smaller levels for those that are drawn small. Each frame of an atlas has levels of its own, so none
//! shows its neighbours.

use std::sync::{Arc, OnceLock};

use fourfold_core::{Rect, WakeFn};
use fourfold_render::Picture;
use fourfold_scene2d::ImagePaint;
use fourfold_texture::{ColorSpace, Filter, Mipmaps, Sampling, Texture, Wrap};
use glam::{IVec2, Vec2, Vec4};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::light::{Tables, bytes, straightened};
use crate::projection::Pixel;

/// Levels that so many pictures in a row have not read are dropped.
const KEPT_PICTURES: u64 = 240;

/// Rows of straight colours.
#[derive(Clone, Copy)]
struct Texels<'a> {
    rgba: &'a [[u8; 4]],
    stride: usize,
    size: IVec2,
    /// What each byte of a colour stands for.
    values: &'a [f32; 256],
}

#[inline]
fn wrapped(at: i32, side: i32, wrap: Wrap) -> usize {
    (match wrap {
        _ if (0..side).contains(&at) => at,
        Wrap::Repeat => at.rem_euclid(side),
        Wrap::Mirror => at.rem_euclid(2 * side).min(2 * side - 1 - at.rem_euclid(2 * side)),
        _ => at.clamp(0, side - 1),
    }) as usize
}

impl Texels<'_> {
    #[inline]
    fn at(&self, x: usize, y: usize) -> Vec4 {
        let [color @ .., alpha] = self.rgba[y * self.stride + x];
        let [r, g, b] = color.map(|byte| self.values[usize::from(byte)]);
        Vec4::new(r, g, b, 1.0) * (f32::from(alpha) * (1.0 / 255.0))
    }

    #[inline]
    fn nearest(&self, place: Vec2, wrap: [Wrap; 2]) -> Vec4 {
        let texel = place.floor().as_ivec2();
        self.at(wrapped(texel.x, self.size.x, wrap[0]), wrapped(texel.y, self.size.y, wrap[1]))
    }

    #[inline]
    fn bilinear(&self, place: Vec2, wrap: [Wrap; 2]) -> Vec4 {
        let corner = (place - 0.5).floor();
        let (share, first) = (place - 0.5 - corner, corner.as_ivec2());
        let [[left, right], [top, bottom]] = [0, 1]
            .map(|axis| [0, 1].map(|next| wrapped(first[axis].saturating_add(next), self.size[axis], wrap[axis])));
        let row = |y: usize| self.at(left, y).lerp(self.at(right, y), share.x);
        row(top).lerp(row(bottom), share.y)
    }

    #[inline]
    fn filtered(&self, place: Vec2, wrap: [Wrap; 2], filter: Filter) -> Vec4 {
        if filter == Filter::Nearest { self.nearest(place, wrap) } else { self.bilinear(place, wrap) }
    }

    /// The mean of the texels under each of an image of half the size.
    fn halved(&self, store: impl Fn(Vec4) -> [u8; 4]) -> Level {
        let size = (self.size / 2).max(IVec2::ONE);
        let step = self.size.as_vec2() / size.as_vec2();
        let under = |axis: usize, at: i32| {
            let (start, end) = (at as f32 * step[axis], (at + 1) as f32 * step[axis]);
            let texels = start as usize..(end.ceil() as usize).min(self.size[axis] as usize);
            texels.map(move |texel| (texel, (end.min(texel as f32 + 1.0) - start.max(texel as f32)) / step[axis]))
        };
        let mean = |x: i32, y: i32| -> Vec4 {
            under(1, y).flat_map(|(y, tall)| under(0, x).map(move |(x, wide)| self.at(x, y) * tall * wide)).sum()
        };
        let texels = (0..size.y).flat_map(|y| (0..size.x).map(move |x| (x, y)));
        Level { size, rgba: texels.map(|(x, y)| store(straightened(mean(x, y)))).collect() }
    }
}

struct Level {
    size: IVec2,
    rgba: Vec<[u8; 4]>,
}

/// A rectangle of a still texture.
pub(crate) struct Frame {
    texture: Texture,
    corner: IVec2,
    size: IVec2,
    is_linear: bool,
    smaller: OnceLock<Vec<Level>>,
}

static AS_THEY_ARE: [f32; 256] = {
    let (mut values, mut byte) = ([0.0; 256], 0);
    while byte < 256 {
        values[byte] = byte as f32 / 255.0;
        byte += 1;
    }
    values
};

impl Frame {
    fn whole<'a>(&'a self, tables: &'a Tables) -> Texels<'a> {
        let stride = self.texture.size().width as usize;
        let rgba = &self.texture.rgba().as_chunks().0[self.corner.y as usize * stride + self.corner.x as usize..];
        Texels { rgba, stride, size: self.size, values: if self.is_linear { &AS_THEY_ARE } else { &tables.of_byte } }
    }

    fn level<'a>(&'a self, number: usize, tables: &'a Tables) -> Texels<'a> {
        let whole = self.whole(tables);
        fn texels<'a>(level: &'a Level, whole: Texels<'a>) -> Texels<'a> {
            Texels { rgba: &level.rgba, stride: level.size.x as usize, size: level.size, ..whole }
        }
        if number == 0 {
            return whole;
        }
        let smaller = self.smaller.get_or_init(|| {
            let store = |straight: Vec4| bytes(if self.is_linear { straight } else { tables.encode(straight) });
            let next = |level: &Level| (level.size != IVec2::ONE).then(|| texels(level, whole).halved(store));
            std::iter::successors(Some(whole.halved(store)), next).collect()
        });
        texels(&smaller[number.min(smaller.len()) - 1], whole)
    }
}

/// How one paint reads its image.
pub(crate) struct Sampler {
    frame: Arc<Frame>,
    sampling: Sampling,
    /// The least and the greatest place that it reads, in the texels of the whole image.
    limits: [Vec2; 2],
}

impl Sampler {
    /// That of its texture.
    pub(crate) fn size(&self) -> Vec2 {
        self.frame.texture.size().as_vec2()
    }

    #[inline]
    pub(crate) fn color(&self, Pixel { at, across, down }: Pixel, tables: &Tables) -> Vec4 {
        let (frame, Sampling { wrap, filter, min_filter, mipmaps, .. }) = (&*self.frame, self.sampling);
        let place = |at: Vec2| at.max(self.limits[0]).min(self.limits[1]) - frame.corner.as_vec2();
        let spans = Vec2::new(across.length_squared(), down.length_squared());
        if spans.max_element() < 1.001 {
            return frame.whole(tables).filtered(place(at), wrap, filter);
        }
        let [longer, shorter] = [spans.max_element(), spans.min_element().max(1.0)].map(f32::sqrt);
        let taps = (longer / shorter - 0.01).ceil().min(self.sampling.taps().into()).max(1.0);
        let (level, stride) =
            ((longer / taps).log2().clamp(0.0, 15.0), if spans.x > spans.y { across } else { down } / taps);
        let mean = |level: usize| {
            let texels = frame.level(level, tables);
            let scale = texels.size.as_vec2() / frame.size.as_vec2();
            let each = (0..taps as u32).map(|tap| place(at + stride * (tap as f32 + 0.5 - 0.5 * taps)) * scale);
            each.map(|place| texels.filtered(place, wrap, min_filter)).sum::<Vec4>() / taps
        };
        match mipmaps {
            Mipmaps::Off => mean(0),
            Mipmaps::Nearest => mean(level.round() as usize),
            _ => mean(level as usize).lerp(mean(level as usize + 1), level.fract()),
        }
    }
}

/// A texture's id, a corner, a size and whether it is linear.
type FrameKey = (u64, IVec2, IVec2, bool);

#[derive(Default)]
pub(crate) struct Images {
    /// By the id of a live texture or a camera's picture, its version and what it shows.
    changing: FxHashMap<u64, (u64, Option<Texture>)>,
    /// Each has the number of the last picture that read it.
    frames: FxHashMap<FrameKey, (Arc<Frame>, u64)>,
    pictures: u64,
    pub(crate) alarm: Option<Arc<WakeFn>>,
}

impl Images {
    /// Lets go of what is no longer shown.
    pub(crate) fn sweep(&mut self, picture: &Picture<'_>) {
        self.pictures += 1;
        if picture.stale.images || self.pictures.is_multiple_of(KEPT_PICTURES) {
            let shown: FxHashSet<u64> = picture.images().map(Texture::id).chain(picture.packed_images()).collect();
            self.changing.retain(|id, _| shown.contains(id));
            self.frames.retain(|key, (_, read)| shown.contains(&key.0) && self.pictures - *read <= KEPT_PICTURES);
        }
    }

    /// For when no picture says what is shown. It lets go of the textures that nothing else has.
    pub(crate) fn sweep_unused(&mut self) {
        self.frames.retain(|_, (frame, _)| frame.texture.is_shared());
        self.pictures += 1;
        self.frames.retain(|_, (_, read)| self.pictures - *read <= KEPT_PICTURES);
        self.changing.retain(|id, _| self.frames.keys().any(|key| key.0 == *id));
    }

    pub(crate) fn feed(&mut self, feed: &Texture, picture: Texture) {
        self.changing.insert(feed.id(), (0, Some(picture)));
    }

    /// What a texture shows now, unless it is clear because it has not been painted.
    fn still<'a>(&'a mut self, texture: &'a Texture) -> Option<&'a Texture> {
        let Some(live) = texture.live_pixels() else {
            return if texture.feed().is_some() { self.changing.get(&texture.id())?.1.as_ref() } else { Some(texture) };
        };
        let (version, shown) = self.changing.entry(texture.id()).or_insert_with(|| {
            self.alarm.iter().for_each(|alarm| live.watch(alarm));
            (0, None)
        });
        let mut has_changed = false;
        live.changes(version, |_, _| has_changed = true);
        if has_changed {
            *shown = texture.still();
        }
        shown.as_ref()
    }

    pub(crate) fn sampler(&mut self, ImagePaint { texture, region, .. }: &ImagePaint) -> Option<Sampler> {
        let (whole, mut sampling) = (Rect { min: Vec2::ZERO, max: texture.size().as_vec2() }, texture.sampling());
        let inside = region.filter(|region| whole.min.cmple(region.min).all() && region.max.cmple(whole.max).all());
        if inside.is_some() {
            sampling.wrap = [Wrap::Clamp; 2];
        }
        let Rect { min, max } = inside.unwrap_or(whole);
        let corner = min.floor().min(whole.max - 1.0).as_ivec2();
        let (size, is_linear) =
            ((max.ceil().as_ivec2() - corner).max(IVec2::ONE), texture.declared_space() == Some(ColorSpace::Linear));

        let (still, now) = (self.still(texture)?.clone(), self.pictures);
        let fresh = || Arc::new(Frame { texture: still.clone(), corner, size, is_linear, smaller: OnceLock::new() });
        let (frame, read) =
            self.frames.entry((texture.id(), corner, size, is_linear)).or_insert_with(|| (fresh(), now));
        if frame.texture.id() != still.id() {
            *frame = fresh();
        }
        *read = now;
        let limits =
            region.map_or([Vec2::splat(-1e9), Vec2::splat(1e9)], |region| [region.min + 0.5, region.max - 0.5]);
        Some(Sampler { frame: frame.clone(), sampling, limits })
    }

    /// Those of its own copies and smaller levels.
    pub(crate) fn bytes(&self) -> u64 {
        let copies = self.changing.values().flat_map(|(_, shown)| shown).map(|shown| shown.rgba().len());
        let levels = self.frames.values().filter_map(|(frame, _)| frame.smaller.get()).flatten();
        copies.chain(levels.map(|level| size_of_val(&*level.rgba))).sum::<usize>() as u64
    }
}
