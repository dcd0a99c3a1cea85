//! How much of each pixel a form covers, row by row.

use std::ops::Range;

use fourfold_core::Rect;
use fourfold_render::Placed2d;
use fourfold_scene2d::Form;
use glam::{Affine2, Vec2, Vec4};

use crate::light::{LUMA, TABLES};
use crate::outlines::{Scanner, Strips};
use crate::projection::{Area, Pixel, Projection, Unprojection, overlap};
use crate::strands::Strand;

/// A part of a row that a shape reaches.
pub(crate) struct Span<'a> {
    pub(crate) y: u32,
    pub(crate) x: Range<u32>,
    /// For each pixel, unless all are wholly covered.
    pub(crate) coverage: Option<&'a [f32]>,
    /// A colour of its own, in place of its paint.
    pub(crate) color: Option<Vec4>,
}

impl<'a> Span<'a> {
    fn new(y: u32, x: Range<u32>, coverage: Option<&'a [f32]>) -> Self {
        Self { y, x, coverage, color: None }
    }
}

pub(crate) enum Shape {
    /// A convex polygon, which covers the pixels whose middles are in it.
    Tile(Vec<Vec2>),
    Rounded(Box<Rounded>),
    /// With the lightness of a glyph, if it needs the contrast of text.
    Region(Strips, Option<f32>),
    /// What is in the first, and is inside the second or not.
    Trimmed(Box<[Strips; 2]>, bool),
    Strand(Box<Strand>),
}

pub(crate) struct Rounded {
    corners: Vec<Vec2>,
    back: Unprojection,
    rect: Rect,
    radius: f32,
    band: f32,
    blur: f32,
}

fn edges(corners: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> {
    let pairs = corners.iter().zip(corners.iter().cycle().skip(1));
    pairs.filter(|(a, b)| a.y != b.y).map(|(&a, &b)| if a.y < b.y { (a, b) } else { (b, a) })
}

fn crossing((top, bottom): (Vec2, Vec2), y: f32) -> f32 {
    top.x + (bottom.x - top.x) * ((y - top.y) / (bottom.y - top.y)).clamp(0.0, 1.0)
}

fn extremes(places: impl Iterator<Item = f32>) -> (f32, f32) {
    places.fold((f32::MAX, -1.0), |(least, most), x| (least.min(x), most.max(x)))
}

impl Rounded {
    /// A pixel's coverage, and whether all that are deeper inside have the same.
    #[inline]
    fn coverage(&self, Pixel { at, across, down }: Pixel) -> (f32, bool) {
        let (half, offset) = (self.rect.size() / 2.0, at - self.rect.center());
        let beyond = offset.abs() - half + self.radius;
        let outside = beyond.max(Vec2::ZERO);
        let length = outside.length();
        let distance = length + beyond.max_element().min(0.0) - self.radius;
        if self.blur > 0.0 {
            let share = (0.5 - distance / (2.0 * self.blur)).clamp(0.0, 1.0);
            return (share * share * (3.0 - 2.0 * share), share == 1.0);
        }
        let nearest_side = if beyond.x > beyond.y { Vec2::X } else { Vec2::Y };
        let normal = if beyond.min_element() > 0.0 { outside / length } else { nearest_side }.copysign(offset);
        let scale = Vec2::new(normal.dot(across), normal.dot(down)).length().max(1e-20).recip();
        let thickness = if self.band > 0.0 { self.band } else { 2.0 * half.min_element() };
        let [outer, inner] = [distance, distance + thickness].map(|it| (0.5 - it * scale).clamp(0.0, 1.0));
        // The margin allows for a pixel that is longer one way than the other.
        let depth = -distance - across.length_squared().max(down.length_squared()).sqrt();
        (outer - inner, depth >= self.band)
    }

    /// It is convex, so only the two ends of a row need to be worked out.
    fn row(&self, y: u32, within: &Range<u32>, room: &mut Vec<f32>, visit: &mut impl FnMut(Span<'_>)) {
        let (top, bottom) = (y as f32 - 0.5, y as f32 + 1.5);
        let near = edges(&self.corners).filter(|(a, b)| a.y <= bottom && top <= b.y);
        let (left, right) = extremes(near.flat_map(|edge| [crossing(edge, top), crossing(edge, bottom)]));
        let mut x = overlap(&((left - 1.0) as u32..(right + 2.0) as u32), within);
        let until_deep = |x: u32| Some(self.coverage(self.back.pixel(x, y))).filter(|it| !it.1).map(|it| it.0);

        room.clear();
        room.extend(x.clone().map_while(until_deep));
        visit(Span::new(y, x.start..x.start + room.len() as u32, Some(room)));
        x.start += room.len() as u32;

        room.clear();
        room.extend(x.clone().rev().map_while(until_deep));
        room.reverse();
        visit(Span::new(y, x.end - room.len() as u32..x.end, Some(room)));
        if self.band == 0.0 || self.blur > 0.0 {
            visit(Span::new(y, x.start..x.end - room.len() as u32, None));
        }
    }
}

impl Shape {
    /// With the pixels that it is within.
    pub(crate) fn of(
        placed: &Placed2d<'_>,
        projection: &Projection,
        blends_light: bool,
        scanner: &mut Scanner<'_>,
    ) -> Option<(Self, Area)> {
        let quad = |margin: f32| {
            let corners = projection.quad(placed.primitive.form.bounds());
            Rect::enclosing(corners.iter().copied())
                .map(|it| (corners, Area::touching(it.grown(margin), projection.size)))
        };
        match &placed.primitive.form {
            Form::Tile(_) => quad(0.0).map(|(corners, area)| (Self::Tile(corners), area)),
            &Form::Rounded { rect, radius, band, blur } => {
                let ((corners, area), radius) = (quad(1.0)?, radius.min(rect.size().min_element() / 2.0));
                let back = projection.inverse(Affine2::IDENTITY, &area)?;
                Some((Self::Rounded(Box::new(Rounded { corners, back, rect, radius, band, blur })), area))
            }
            Form::Region(region) => {
                let (strips, area) = scanner.region(region, projection);
                Some((Self::Region(strips, None), area))
            }
            Form::Glyph(outline) => {
                let (strips, area) = scanner.outline(outline, false, projection);
                let lightness = Vec4::from(placed.color).truncate().dot(LUMA).clamp(0.0, 1.0).sqrt();
                Some((Self::Region(strips, blends_light.then_some(lightness)), area))
            }
            Form::Trimmed { region, by, inside } => {
                let [(own, area), (by, _)] = [region, by].map(|it| scanner.region(it, projection));
                Some((Self::Trimmed(Box::new([own, by]), *inside), area))
            }
            Form::PointList { .. } => None,
        }
    }

    pub(crate) fn spans(&self, area: &Area, room: &mut Vec<f32>, mut visit: impl FnMut(Span<'_>)) {
        match self {
            Self::Tile(corners) => area.y.clone().for_each(|y| {
                let middle = y as f32 + 0.5;
                let crossed = edges(corners).filter(|(top, bottom)| top.y <= middle && middle < bottom.y);
                let (left, right) = extremes(crossed.map(|edge| crossing(edge, middle)));
                visit(Span::new(y, overlap(&((left - 0.5).ceil() as u32..(right - 0.5).ceil() as u32), &area.x), None));
            }),
            Self::Rounded(rounded) => area.y.clone().for_each(|y| rounded.row(y, &area.x, room, &mut visit)),
            Self::Region(strips, lightness) => {
                let contrast = &TABLES.glyph_coverage;
                let share = |alpha: u8| match (lightness, contrast[usize::from(alpha)]) {
                    (Some(lightness), [dark, light]) => dark + (light - dark) * lightness,
                    (None, _) => f32::from(alpha) / 255.0,
                };
                strips.runs(area, |run| {
                    room.clear();
                    let is_edge = run.alphas().map(|alphas| room.extend(alphas.map(share))).is_some();
                    visit(Span::new(run.y, run.x, is_edge.then_some(room)));
                });
            }
            Self::Trimmed(strips, inside) => {
                let place = |x: u32, y: u32| (y - area.y.start) as usize * area.x.len() + (x - area.x.start) as usize;
                let mut trim = vec![0; area.x.len() * area.y.len()];
                strips[1].runs(area, |run| {
                    let row = &mut trim[place(run.x.start, run.y)..][..run.x.len()];
                    row.fill(u8::MAX);
                    row.iter_mut().zip(run.alphas().into_iter().flatten()).for_each(|(trim, alpha)| *trim = alpha);
                });
                strips[0].runs(area, |run| {
                    let kept = trim[place(run.x.start, run.y)..][..run.x.len()].iter();
                    let own = run.alphas().into_iter().flatten().chain(std::iter::repeat(u8::MAX));
                    let share =
                        |(&by, own): (&u8, u8)| f32::from(if *inside { by } else { !by }) * f32::from(own) / 65_025.0;
                    room.clear();
                    room.extend(kept.zip(own).map(share));
                    visit(Span::new(run.y, run.x, Some(room)));
                });
            }
            Self::Strand(strand) => strand.spans(area, room, visit),
        }
    }
}
