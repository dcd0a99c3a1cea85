//! The coverage of outlines, as strips of four rows that have numbers only near an edge.

use std::ops::Range;

use fourfold_core::{Rect, Size};
use fourfold_scene2d::{Outline, Region};
use glam::{DVec2, Vec2};
use vello_common::fearless_simd::Level;
use vello_common::geometry::RectU16;
use vello_common::kurbo::{Affine, PathEl, Point};
use vello_common::peniko::Fill;
use vello_common::strip::{Strip, visit_strip_fill_segments};
use vello_common::strip_generator::{StripGenerator, StripStorage};
use vello_common::tile::Tile;

use crate::polygons::Polygons;
use crate::projection::{Area, Projection, overlap};

/// How many pixels a chord may be from its curve. Vello's own quarter of a pixel would make small letters thin.
pub(crate) const TOLERANCE: f64 = 0.02;
const MOST_CHORDS: f64 = 64.0;
/// How often a curve is halved, so that only the part near the picture is cut into chords.
const MOST_HALVINGS: u32 = 24;
const ROWS: u32 = Tile::HEIGHT as u32;

/// Room for the work of one thread.
pub(crate) struct Scanner<'a> {
    polygons: &'a Polygons,
    generator: StripGenerator,
    storage: StripStorage,
    contour: Vec<DVec2>,
    path: Vec<PathEl>,
}

pub(crate) struct Strips {
    strips: Vec<Strip>,
    /// Column by column.
    alphas: Vec<u8>,
}

/// The ends of so many chords along a curve.
pub(crate) fn chord_ends([start, control, end]: [DVec2; 3], chords: f64) -> impl Iterator<Item = DVec2> {
    let shares = (1..chords as u32).map(move |index| f64::from(index) / chords);
    shares.map(move |t| start.lerp(control, t).lerp(control.lerp(end, t), t)).chain([end])
}

/// Adds the ends of chords that follow a curve as closely as the picture shows.
fn flatten([start, control, end]: [DVec2; 3], projection: &Projection, halvings: u32, ends: &mut Vec<DVec2>) {
    let chords = match [start, control, end].map(|point| projection.point(point)) {
        [None, None, None] => 1.0,
        [Some(a), Some(b), Some(c)] => {
            let is_outside = a.max(b).max(c).min_element() < 0.0
                || a.min(b).min(c).cmpgt(projection.size.as_vec2().as_dvec2()).any();
            if is_outside { 1.0 } else { ((a - 2.0 * b + c).length() / (4.0 * TOLERANCE)).sqrt().ceil() }
        }
        _ => f64::MAX,
    };
    if chords > MOST_CHORDS && halvings < MOST_HALVINGS {
        let (before, after) = (start.midpoint(control), control.midpoint(end));
        flatten([start, before, before.midpoint(after)], projection, halvings + 1, ends);
        return flatten([before.midpoint(after), after, end], projection, halvings + 1, ends);
    }
    ends.extend(chord_ends([start, control, end], chords.min(MOST_CHORDS)));
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(size: Size, polygons: &'a Polygons) -> Self {
        let generator = StripGenerator::new(size.width as u16, size.height as u16, Level::new());
        Self { polygons, generator, storage: StripStorage::default(), contour: Vec::new(), path: Vec::new() }
    }

    /// What a region fills, and the pixels that it is within.
    pub(crate) fn region(&mut self, region: &Region, projection: &Projection) -> (Strips, Area) {
        let untangled = self.polygons.of(region, projection, |contours| {
            for contour in contours {
                self.contour.extend(contour);
                self.end_contour(projection);
            }
            self.fill(Fill::NonZero, projection.size)
        });
        untangled.unwrap_or_else(|| self.outline(&region.outline, region.even_odd, projection))
    }

    /// The same for an outline whose overlaps do not matter.
    pub(crate) fn outline(&mut self, outline: &Outline, even_odd: bool, projection: &Projection) -> (Strips, Area) {
        for curves in outline.curves().chunk_by(|a, b| a[2] == b[0]) {
            self.contour.push(curves[0][0].as_dvec2());
            curves
                .iter()
                .for_each(|curve| flatten(curve.map(|point| point.as_dvec2()), projection, 0, &mut self.contour));
            self.end_contour(projection);
        }
        self.fill(if even_odd { Fill::EvenOdd } else { Fill::NonZero }, projection.size)
    }

    fn end_contour(&mut self, projection: &Projection) {
        projection.polygon(&mut self.contour);
        for (index, corner) in self.contour.drain(..).enumerate() {
            self.path.push(if index == 0 { PathEl::MoveTo } else { PathEl::LineTo }(Point::new(corner.x, corner.y)));
        }
    }

    fn fill(&mut self, fill: Fill, size: Size) -> (Strips, Area) {
        let Self { generator, storage, path, .. } = self;
        let corners = path.iter().filter_map(PathEl::end_point).map(|point| Vec2::new(point.x as f32, point.y as f32));
        let area = Area::touching(Rect::enclosing(corners).unwrap_or_default(), size);
        storage.clear();
        generator.generate_filled_path(path.drain(..), fill, Affine::IDENTITY, None, storage, None);
        (Strips { strips: storage.strips.clone(), alphas: storage.alphas.clone() }, area)
    }
}

/// A part of a row that an outline reaches.
pub(crate) struct Run<'a> {
    pub(crate) y: u32,
    pub(crate) x: Range<u32>,
    /// Every fourth byte is a pixel's. It has none if it is all covered.
    alphas: Option<&'a [u8]>,
}

impl Run<'_> {
    pub(crate) fn alphas(&self) -> Option<impl Iterator<Item = u8>> {
        Some(self.alphas?.iter().copied().step_by(ROWS as usize).take(self.x.len()))
    }
}

impl Strips {
    pub(crate) fn runs(&self, area: &Area, mut visit: impl FnMut(Run<'_>)) {
        let tiles =
            RectU16::new(0, (area.y.start / ROWS) as u16, u16::MAX / Tile::WIDTH, area.y.end.div_ceil(ROWS) as u16);
        let first = self.strips.partition_point(|strip| u32::from(strip.y) + ROWS <= area.y.start);
        let mut rows = |[left, right, top]: [u16; 3], first_alpha: Option<u32>| {
            let [left, right, top] = [left, right, top].map(u32::from);
            let x = overlap(&(left..right), &area.x);
            for y in overlap(&(top..top + ROWS), &area.y).filter(|_| !x.is_empty()) {
                let alphas =
                    first_alpha.map(|first| &self.alphas[(first + (x.start - left) * ROWS + y - top) as usize..]);
                visit(Run { y, x: x.clone(), alphas });
            }
        };
        visit_strip_fill_segments(
            &self.strips[first..],
            tiles,
            &mut rows,
            |rows, edge| rows([edge.x0(), edge.x1(), edge.y()], Some(edge.alpha_idx)),
            |rows, inside| rows([inside.x0(), inside.x1(), inside.y()], None),
        );
    }
}
