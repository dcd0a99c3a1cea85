//! Lines and dots whose width is in pixels.

use fourfold_core::{Rect, Size};
use fourfold_scene2d::PointList;
use glam::{Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::band::BAND_ROWS;
use crate::light::{TABLES, multiplied};
use crate::projection::{Area, overlap};
use crate::shapes::Span;

/// A segment in pixels. A dot's two ends are the same.
struct Piece {
    ends: [Vec2; 2],
    colors: [Vec4; 2],
    /// Whether it goes on from the piece before.
    is_joined: bool,
}

pub(crate) struct Strand {
    pieces: Vec<Piece>,
    /// Each band that a piece reaches, and that piece, in the order of drawing.
    by_band: Vec<(u32, u32)>,
    radius: f32,
}

/// A place in clip space, and a colour.
type End = (Vec4, Vec4);

/// How far along a segment the point nearest to a place is, and its distance.
fn nearest([start, end]: [Vec2; 2], place: Vec2) -> (f32, f32) {
    let way = end - start;
    let along = ((place - start).dot(way) / way.length_squared().max(1e-12)).clamp(0.0, 1.0);
    (along, (place - start - way * along).length())
}

/// The part of a segment that is between the near and far planes, and within `reach` of the picture in clip space.
fn seen_part([mut a, mut b]: [End; 2], reach: Vec2) -> Option<[End; 2]> {
    let (x, y) = (Vec4::W * reach.x, Vec4::W * reach.y);
    for plane in [Vec4::W - Vec4::Z, Vec4::Z, x - Vec4::X, x + Vec4::X, y - Vec4::Y, y + Vec4::Y] {
        let (first, second) = (plane.dot(a.0), plane.dot(b.0));
        let cut = || (a.0.lerp(b.0, first / (first - second)), a.1.lerp(b.1, first / (first - second)));
        match (first >= 0.0, second >= 0.0) {
            (true, true) => {}
            (true, false) => b = cut(),
            (false, true) => a = cut(),
            (false, false) => return None,
        }
    }
    Some([a, b])
}

impl Strand {
    /// Each segment comes with whether it goes on from the one before.
    fn new(segments: impl Iterator<Item = ([End; 2], bool)>, radius: f32, size: Size) -> Option<(Self, Area)> {
        let (half, mut follows) = (size.as_vec2() / 2.0, false);
        let pieces = segments.filter_map(|(ends, is_joined)| {
            let seen = seen_part(ends, 1.0 + (radius + 2.0) / half);
            let is_joined = std::mem::replace(&mut follows, seen.is_some()) && is_joined;
            let ends = seen?.map(|(clip, _)| (clip.xy() / clip.w * Vec2::new(1.0, -1.0) + 1.0) * half);
            Some(Piece { ends, colors: seen?.map(|(_, color)| color), is_joined })
        });
        let pieces: Vec<_> = pieces.collect();
        let area = |bounds: Rect| Area::touching(bounds.grown(radius + 0.5), size);
        let bands = |piece: &Piece| {
            let rows = area(Rect::enclosing(piece.ends).unwrap_or_default()).y;
            rows.start / BAND_ROWS..rows.end.div_ceil(BAND_ROWS)
        };
        let mut by_band: Vec<_> =
            pieces.iter().zip(0..).flat_map(|(piece, index)| bands(piece).map(move |band| (band, index))).collect();
        by_band.sort_unstable();
        let whole = area(Rect::enclosing(pieces.iter().flat_map(|piece| piece.ends))?);
        Some((Self { pieces, by_band, radius }, whole))
    }

    /// A wide line through some points, or a dot at each. With no depth buffer, dots go from far to near.
    pub(crate) fn through(
        (points, is_line): (&PointList, bool),
        (clip_from_node, tint): (Mat4, Vec4),
        radius: f32,
        size: Size,
    ) -> Option<(Self, Area)> {
        let tables = &*TABLES;
        let end = |(place, word): (Vec3, &[u32; 4])| {
            let straight = Vec4::from(word[3].to_le_bytes().map(f32::from)) / 255.0;
            (clip_from_node * place.extend(1.0), multiplied(tables.decode(straight)) * tint)
        };
        let mut ends: Vec<End> = points.points().zip(points.words()).map(end).collect();
        if is_line {
            return Self::new(ends.windows(2).map(|pair| ([pair[0], pair[1]], true)), radius, size);
        }
        ends.sort_by(|(a, _), (b, _)| (a.z / a.w).total_cmp(&(b.z / b.w)));
        Self::new(ends.into_iter().map(|end| ([end; 2], false)), radius, size)
    }

    /// Separate lines of one pixel, from the place and the colour of each end.
    pub(crate) fn hairlines(ends: &[[Vec3; 2]], to_clip: Mat4, size: Size) -> Option<(Self, Area)> {
        let end = |[place, color]: [Vec3; 2]| (to_clip * place.extend(1.0), color.extend(1.0));
        Self::new(ends.as_chunks::<2>().0.iter().map(|pair| (pair.map(end), false)), 0.5, size)
    }

    /// A pixel at a joint goes to the nearer segment alone, so that it is not blended twice.
    fn coverage(&self, index: usize, place: Vec2) -> f32 {
        let (piece, distance) = (&self.pieces[index], |piece: &Piece| nearest(piece.ends, place).1);
        let away = distance(piece);
        let is_earlier = || piece.is_joined && distance(&self.pieces[index - 1]) <= away + 0.01;
        let is_later = || self.pieces.get(index + 1).is_some_and(|next| next.is_joined && away > distance(next) + 0.01);
        let share = (self.radius + 0.5 - away).clamp(0.0, 1.0) - (0.5 - self.radius - away).clamp(0.0, 1.0);
        if share > 0.0 && !is_earlier() && !is_later() { share } else { 0.0 }
    }

    /// The area must be within one band.
    pub(crate) fn spans(&self, area: &Area, room: &mut Vec<f32>, mut visit: impl FnMut(Span<'_>)) {
        let (band, reach) = (area.y.start / BAND_ROWS, self.radius + 0.5);
        let first = self.by_band.partition_point(|it| it.0 < band);
        for index in self.by_band[first..].iter().take_while(|it| it.0 == band).map(|it| it.1 as usize) {
            let Piece { ends: ends @ [start, end], colors, .. } = self.pieces[index];
            let pixels = |a: f32, b: f32| (a.min(b) - reach) as u32..(a.max(b) + reach).ceil() as u32;
            for y in overlap(&pixels(start.y, end.y), &area.y) {
                let place = |x: u32| Vec2::new(x as f32, y as f32) + 0.5;
                let x_at = |height: f32| {
                    start.x + (end.x - start.x) * ((height - start.y) / (end.y - start.y)).clamp(0.0, 1.0)
                };
                let [a, b] =
                    if start.y == end.y { [start.x, end.x] } else { [-reach, reach].map(|it| x_at(place(0).y + it)) };
                let x = overlap(&pixels(a, b), &area.x);
                room.clear();
                room.extend(x.clone().map(|x| self.coverage(index, place(x))));
                if colors[0] == colors[1] {
                    visit(Span { y, x, coverage: Some(room), color: Some(colors[0]) });
                    continue;
                }
                for (x, coverage) in x.zip(room.chunks(1)) {
                    let color = colors[0].lerp(colors[1], nearest(ends, place(x)).0);
                    visit(Span { y, x: x..x + 1, coverage: Some(coverage), color: Some(color) });
                }
            }
        }
    }
}
