//! usvg's paths, paints and images in our types.

use std::collections::BTreeMap;
use std::sync::Arc;

use fourfold_core::{Color, Rect, Result};
use fourfold_graphics::{Graphic, Shape2d};
use fourfold_path::{Cap, FillRule, Join, Path, Segment, Stroke};
use fourfold_scene2d::{Gradient, ImagePaint, Paint};
use fourfold_texture::{Filter, Texture, Wrap};
use glam::{Affine2, Vec2};
use usvg::tiny_skia_path::{PathSegment, Point};
use usvg::{ImageKind, ImageRendering};

use super::Importer;

/// By the address of the encoded bytes, which the tree keeps.
pub(super) type Images = BTreeMap<usize, Option<Texture>>;

/// A fill or a stroke. With a pattern, the shape is only where that shows.
pub(super) type Layer<'a> = (Shape2d, Option<&'a usvg::Pattern>);

pub(super) fn affine(usvg::Transform { sx, ky, kx, sy, tx, ty }: usvg::Transform) -> Affine2 {
    Affine2::from_cols_array(&[sx, ky, kx, sy, tx, ty])
}

pub(super) fn rect(rect: usvg::NonZeroRect) -> Rect {
    Rect::new(rect.x(), rect.y(), rect.width(), rect.height())
}

fn color(usvg::Color { red, green, blue }: usvg::Color) -> Color {
    Color::hex(u32::from_be_bytes([0, red, green, blue]))
}

fn path(source: &usvg::Path) -> Result<Path> {
    let point = |Point { x, y }| Vec2::new(x, y);
    let path = Path::from_segments(source.data().segments().map(|segment| match segment {
        PathSegment::MoveTo(to) => Segment::Move(point(to)),
        PathSegment::LineTo(to) => Segment::Line(point(to)),
        PathSegment::QuadTo(control, to) => Segment::Quadratic(point(control), point(to)),
        PathSegment::CubicTo(first, second, to) => Segment::Cubic(point(first), point(second), point(to)),
        PathSegment::Close => Segment::Close,
    }))?;
    let is_even_odd = source.fill().is_some_and(|fill| fill.rule() == usvg::FillRule::EvenOdd);
    Ok(path.with_fill_rule(if is_even_odd { FillRule::EvenOdd } else { FillRule::NonZero }))
}

fn paint(source: &usvg::Paint, opacity: usvg::Opacity) -> (Paint, Option<&usvg::Pattern>) {
    let stops = |base: &usvg::BaseGradient| -> Vec<_> {
        base.stops().iter().map(|stop| (stop.offset().get(), color(stop.color()).alpha(stop.opacity().get()))).collect()
    };
    let finish = |gradient: Gradient, base: &usvg::BaseGradient| {
        Paint::from(gradient.transform(affine(base.transform())).spread(match base.spread_method() {
            usvg::SpreadMethod::Pad => Wrap::Clamp,
            usvg::SpreadMethod::Reflect => Wrap::Mirror,
            usvg::SpreadMethod::Repeat => Wrap::Repeat,
        }))
    };
    let paint = match source {
        usvg::Paint::Color(solid) => color(*solid).into(),
        usvg::Paint::Pattern(pattern) => return (Color::WHITE.alpha(opacity.get()).into(), Some(pattern)),
        usvg::Paint::LinearGradient(it) => match (Vec2::new(it.x1(), it.y1()), Vec2::new(it.x2(), it.y2())) {
            (from, to) if from == to => stops(it).last().map_or(Color::TRANSPARENT, |stop| stop.1).into(),
            (from, to) => finish(Gradient::linear(from, to, stops(it)), it),
        },
        usvg::Paint::RadialGradient(it) => {
            let (focus, center) = (Vec2::new(it.fx(), it.fy()), Vec2::new(it.cx(), it.cy()));
            // Two equal circles have no others between them, and are taken as a sharp edge.
            let inner = it.fr().get() * if (focus, it.fr().get()) == (center, it.r().get()) { 0.999 } else { 1.0 };
            finish(Gradient::focal(focus, inner, center, it.r().get(), stops(it)), it)
        }
    };
    (paint.faded(opacity.get()), None)
}

impl Importer<'_> {
    fn stroke(&mut self, source: &usvg::Stroke) -> Stroke {
        let cap = match source.linecap() {
            usvg::LineCap::Butt => Cap::Butt,
            usvg::LineCap::Round => Cap::Round,
            usvg::LineCap::Square => Cap::Square,
        };
        let join = match source.linejoin() {
            usvg::LineJoin::Miter => Join::Miter,
            usvg::LineJoin::Round => Join::Round,
            usvg::LineJoin::Bevel => Join::Bevel,
            usvg::LineJoin::MiterClip => {
                self.omit("the line join miter-clip is not supported, and is drawn as miter");
                Join::Miter
            }
        };
        let stroke = Stroke::new(source.width().get()).cap(cap).join(join).miter_limit(source.miterlimit().get());
        stroke.dashed(source.dasharray().unwrap_or_default(), source.dashoffset())
    }

    /// A path's fill and stroke, from the bottom up.
    pub(super) fn layers<'a>(&mut self, source: &'a usvg::Path) -> Vec<Layer<'a>> {
        let Some(path) = self.keep(path(source)) else { return Vec::new() };
        if !source.rendering_mode().use_shape_antialiasing() {
            self.omit("shape-rendering is not supported, so every edge is smooth");
        }
        let fill = source.fill().map(|fill| paint(fill.paint(), fill.opacity()));
        let fill = fill.map(|(paint, pattern)| (Shape2d::filled(path.clone(), paint), pattern));
        let line = source.stroke().map(|stroke| (self.stroke(stroke), paint(stroke.paint(), stroke.opacity())));
        let line = line.map(|(stroke, (paint, pattern))| (Shape2d::stroked(path, stroke, paint), pattern));
        let layers = if source.paint_order() == usvg::PaintOrder::FillAndStroke { [fill, line] } else { [line, fill] };
        layers.into_iter().flatten().filter(|(shape, _)| self.keep(shape.check()).is_some()).collect()
    }

    /// A rectangle that is filled with a raster image.
    pub(super) fn image(&mut self, source: &usvg::Image) -> Option<Shape2d> {
        let (ImageKind::JPEG(bytes) | ImageKind::PNG(bytes) | ImageKind::GIF(bytes) | ImageKind::WEBP(bytes)) =
            source.kind()
        else {
            return None;
        };
        let address = Arc::as_ptr(bytes).addr();
        let texture = self.images.get(&address).cloned().unwrap_or_else(|| {
            // A larger one would be refused by some GPUs, in the middle of a run.
            let texture = self.import.picture(bytes.clone(), 4).and_then(|picture| picture.texture_within(8192));
            self.keep(texture.map_err(|error| error.context("its image cannot be read")))
        });
        self.images.insert(address, texture.clone());
        let is_smooth = matches!(
            source.rendering_mode(),
            ImageRendering::OptimizeQuality | ImageRendering::Smooth | ImageRendering::HighQuality
        );
        let texture =
            texture?.wrap(Wrap::Clamp, Wrap::Clamp).filter(if is_smooth { Filter::Linear } else { Filter::Nearest });
        let size = Vec2::new(source.size().width(), source.size().height());
        let stretch = Affine2::from_scale(size / texture.size().as_vec2());
        let corners = self.keep(Path::polygon([Vec2::ZERO, size.with_y(0.0), size, size.with_x(0.0)]))?;
        Some(Shape2d::filled(corners, ImagePaint::new(texture, Rect::default()).transform(stretch)))
    }
}
