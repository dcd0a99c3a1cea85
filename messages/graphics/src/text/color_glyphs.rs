//! Glyphs that have colours of their own, such as emoji: layers of outlines from a COLR table, or a picture.

use std::f32::consts::TAU;

use fourfold_core::{Color, Rect};
use fourfold_scene2d::{Form, Gradient, ImagePaint, Paint, Primitive2d, Region};
use fourfold_texture::{Texture, Wrap};
use glam::{Affine2, Vec2};
use skrifa::bitmap::{BitmapData, Origin};
use skrifa::color::{Brush, ColorPainter, ColorStop, CompositeMode, Extend, Transform};
use skrifa::instance::{NormalizedCoord, Size};
use skrifa::raw::TableProvider;
use skrifa::raw::types::{BoundingBox, Point};
use skrifa::{FontRef, GlyphId, MetadataProvider};

use super::fonts::glyph_path;

/// A glyph with more layers than this is cut short.
const LAYER_LIMIT: usize = 4096;

/// A part of a glyph, in ems with +Y up. One that is `is_text_colored` has only the alpha of its paint.
#[derive(Clone)]
pub(super) struct Layer {
    primitive: Primitive2d,
    is_text_colored: bool,
}

impl Layer {
    /// It in a text of some colour, whose alpha fades it.
    pub(super) fn colored(&self, color: Color) -> Primitive2d {
        let own = &self.primitive.paint;
        let paint =
            if self.is_text_colored { color.alpha(color.a * own.tint().a).into() } else { own.clone().faded(color.a) };
        Primitive2d { paint, ..self.primitive.clone() }
    }
}

struct Painter<'a> {
    font: &'a FontRef<'a>,
    axes: &'a [NormalizedCoord],
    palette: Vec<Color>,
    /// The innermost is last. Each goes from the font's units to ems.
    transforms: Vec<Affine2>,
    /// In ems. A box is `None`, since it only bounds what is in it.
    clips: Vec<Option<Region>>,
    layers: Vec<Layer>,
}

impl Painter<'_> {
    fn transform(&self) -> Affine2 {
        self.transforms.last().copied().unwrap_or_default()
    }

    fn color(&self, index: u16, alpha: f32) -> Color {
        let color = self.palette.get(usize::from(index)).copied().unwrap_or(Color::BLACK);
        color.alpha((color.a * alpha).clamp(0.0, 1.0))
    }

    fn paint(&self, brush: Brush<'_>) -> Paint {
        let place = |point: Point<f32>| Vec2::new(point.x, point.y);
        let stops = |stops: &[ColorStop]| {
            Vec::from_iter(stops.iter().map(|it| (it.offset.clamp(0.0, 1.0), self.color(it.palette_index, it.alpha))))
        };
        let (gradient, extend) = match brush {
            Brush::Solid { palette_index, alpha } => return self.color(palette_index, alpha).into(),
            Brush::LinearGradient { p0, p1, color_stops, extend } => {
                (Gradient::linear(place(p0), place(p1), stops(color_stops)), extend)
            }
            Brush::RadialGradient { c0, r0, c1, r1, color_stops, extend } => {
                (Gradient::focal(place(c0), r0.max(0.0), place(c1), r1, stops(color_stops)), extend)
            }
            Brush::SweepGradient { c0, start_angle, end_angle, color_stops, extend } => {
                // Its angles are clockwise, in degrees.
                let (share, mut stops) =
                    (((end_angle - start_angle).to_radians() / TAU).clamp(0.0, 1.0), stops(color_stops));
                stops.iter_mut().for_each(|stop| stop.0 *= share);
                let flipped = Affine2::from_translation(place(c0)) * Affine2::from_scale(Vec2::new(1.0, -1.0));
                (Gradient::conic(Vec2::ZERO, start_angle.to_radians(), stops).transform(flipped), extend)
            }
        };
        let spread = match extend {
            Extend::Repeat => Wrap::Repeat,
            Extend::Reflect => Wrap::Mirror,
            _ => Wrap::Clamp,
        };
        let transform = self.transform() * gradient.transform;
        gradient.spread(spread).transform(transform).into()
    }
}

impl ColorPainter for Painter<'_> {
    fn push_transform(&mut self, Transform { xx, yx, xy, yy, dx, dy }: Transform) {
        self.transforms.push(self.transform() * Affine2::from_cols_array(&[xx, yx, xy, yy, dx, dy]));
    }

    fn pop_transform(&mut self) {
        self.transforms.pop();
    }

    fn push_clip_glyph(&mut self, glyph: GlyphId) {
        self.clips.push(glyph_path(self.font, self.axes, glyph, self.transform()).and_then(|path| path.region()));
    }

    fn push_clip_box(&mut self, _: BoundingBox<f32>) {
        self.clips.push(None);
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    /// Within the two innermost clips.
    fn fill(&mut self, brush: Brush<'_>) {
        let mut clips = self.clips.iter().rev().flatten().cloned();
        let form = match (clips.next(), clips.next()) {
            (Some(region), Some(by)) => Form::Trimmed { region, by, inside: true },
            (Some(region), None) => Form::Region(region),
            (None, _) => return,
        };
        let (is_text_colored, paint) =
            (matches!(brush, Brush::Solid { palette_index: u16::MAX, .. }), self.paint(brush));
        if paint.check().is_ok() && self.layers.len() < LAYER_LIMIT {
            self.layers.push(Layer { primitive: Primitive2d::new(form, paint), is_text_colored });
        }
    }

    /// Each layer goes over those before, whatever its mode.
    fn push_layer(&mut self, _: CompositeMode) {}
}

fn layered(font: &FontRef<'_>, axes: &[NormalizedCoord], glyph: GlyphId, em: f32) -> Option<Vec<Layer>> {
    let (glyph, palettes) = (font.color_glyphs().get(glyph)?, font.color_palettes());
    let color = |it: &skrifa::color::Color| {
        Color::hex(u32::from_be_bytes([0, it.red, it.green, it.blue])).alpha(f32::from(it.alpha) / 255.0)
    };
    let palette = palettes.get(0).map(|it| it.colors().iter().map(color).collect()).unwrap_or_default();
    let transforms = vec![Affine2::from_scale(Vec2::splat(em.recip()))];
    let mut painter = Painter { font, axes, palette, transforms, clips: Vec::new(), layers: Vec::new() };
    glyph.paint(axes, &mut painter).ok().map(|()| painter.layers)
}

fn pictured(font: &FontRef<'_>, glyph: GlyphId, em: f32) -> Option<Vec<Layer>> {
    let bitmap = font.bitmap_strikes().glyph_for_size(Size::unscaled(), glyph)?;
    let BitmapData::Png(png) = bitmap.data else { return None };
    let (texture, pixels) = (Texture::decode(png).ok()?, Vec2::new(bitmap.ppem_x, bitmap.ppem_y));
    let (whole, size) = (Rect { min: Vec2::ZERO, max: texture.size().as_vec2() }, texture.size().as_vec2() / pixels);
    let origin = Vec2::new(bitmap.bearing_x, bitmap.bearing_y) / em
        + Vec2::new(bitmap.inner_bearing_x, bitmap.inner_bearing_y) / pixels;
    let min = origin - Vec2::Y * if bitmap.placement_origin == Origin::TopLeft { size.y } else { 0.0 };
    let area = Some(Rect { min, max: min + size }).filter(|it| it.is_valid())?;
    let primitive = Primitive2d::new(Form::Tile(area), ImagePaint::new(texture, area).region(whole));
    Some(vec![Layer { primitive, is_text_colored: false }])
}

/// Its layers from the bottom to the top, if it has colours.
pub(super) fn layers_of(font: &FontRef<'_>, axes: &[NormalizedCoord], glyph: GlyphId) -> Option<Vec<Layer>> {
    let em = font.head().ok()?.units_per_em().into();
    layered(font, axes, glyph, em).or_else(|| pictured(font, glyph, em))
}
