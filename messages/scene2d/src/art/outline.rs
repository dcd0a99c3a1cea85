//! Closed curves, arranged so that a pixel's share of what they fill can be worked out from a few of them.

use std::fmt;
use std::sync::Arc;

use fourfold_core::Rect;
use glam::Vec2;
use xxhash_rust::xxh3::xxh3_64;

use super::Word;
use super::hull::{self, Hull};
use super::shortcuts;

const BAND_LIMIT: usize = 4096;

/// A quadratic curve: its start, its control point and its end.
pub(super) type Curve = [Vec2; 3];

struct Content {
    id: u64,
    bounds: Rect,
    words: Vec<Word>,
    curves: Box<[Curve]>,
}

/// Curves that only rise or only fall, listed for each of the level bands that they cross.
///
/// The first word is the lowest height, a band's height and the count of bands. Each band then has a word with the
/// start and end of its curves and the place of its shortcuts. A curve is two words: its three points, then its least and greatest x. A band's curves
/// run from right to left, so that those wholly left of a point need not be read. If it has a hull, the first word ends with twice
/// the place of that, plus one if it is transposed, and the hull's edges are four to a word.
#[derive(Clone)]
pub struct Outline(Arc<Content>);

fn span(values: [f32; 3]) -> (f32, f32) {
    (values[0].min(values[1]).min(values[2]), values[0].max(values[1]).max(values[2]))
}

/// Cuts a curve where it turns from rising to falling.
fn monotonic([start, control, end]: Curve) -> [Option<Curve>; 2] {
    if (start.y.min(end.y)..=start.y.max(end.y)).contains(&control.y) {
        return [Some([start, control, end]), None];
    }
    let turn = (start.y - control.y) / (start.y - 2.0 * control.y + end.y);
    let (before, after) = (start.lerp(control, turn), control.lerp(end, turn));
    let top = before.lerp(after, turn);
    [Some([start, before.with_y(top.y), top]), Some([top, after.with_y(top.y), end])]
}

impl Outline {
    /// A hull has two quads for each.
    pub const HULL_SLABS: usize = hull::SLABS;

    /// From quadratic curves that make closed contours. A line has its middle for a control point. It is `None` if
    /// they have no height.
    pub fn new(curves: impl IntoIterator<Item = Curve>) -> Option<Self> {
        let all: Vec<Curve> = curves.into_iter().flat_map(monotonic).flatten().collect();
        let mut curves: Vec<Curve> = all.iter().copied().filter(|[start, _, end]| start.y != end.y).collect();
        let bounds = Rect::enclosing(curves.iter().flatten().copied()).filter(|bounds| bounds.is_valid())?;
        curves.sort_by(|a, b| span(b.map(|at| at.x)).1.total_cmp(&span(a.map(|at| at.x)).1));

        // Tall curves are listed in many bands, so the more height there is in all, the fewer bands there may be.
        let crossings: f32 = curves.iter().map(|[start, _, end]| (end.y - start.y).abs() / bounds.size().y).sum();
        // A pixel reads each band that it is in, so very many would cost more than their shortcuts save.
        let count =
            ((2.0 * curves.len() as f32 / crossings) as usize).min(2 * curves.len().isqrt()).clamp(1, BAND_LIMIT);
        let height = (bounds.size().y / count as f32).max(f32::MIN_POSITIVE);
        let mut bands = vec![Vec::new(); count];
        for curve in &curves {
            let ((low, high), (left, right)) = (span(curve.map(|at| at.y)), span(curve.map(|at| at.x)));
            let band = |y: f32, slack: f32| (((y - bounds.min.y) / height + slack) as usize).min(count - 1);
            let [start, control, end] = curve;
            let words = [[start.x, start.y, control.x, control.y], [end.x, end.y, left, right]];
            for band in &mut bands[band(low, -0.01)..=band(high, 0.01)] {
                band.push(words);
            }
        }
        let (mut words, mut next) = (vec![[bounds.min.y.to_bits(), height.to_bits(), count as u32, 0]], count + 1);
        for band in &bands {
            words.push([next as u32, (next + 2 * band.len()) as u32, 0, 0]);
            next += 2 * band.len();
        }
        words.extend(bands.iter().flatten().copied().flat_map(shortcuts::words_of));
        for (index, band) in bands.iter().enumerate() {
            let (start, heights) =
                (words[1 + index][0] as usize, [-0.5, 1.5].map(|side| bounds.min.y + (index as f32 + side) * height));
            words[1 + index][2] = shortcuts::add_table(&mut words, (band, start), heights);
        }
        if let Some(Hull { is_transposed, edges }) = Hull::of(&all, bounds, |point| winding(&words, point) == 0) {
            words[0][3] = 2 * words.len() as u32 + u32::from(is_transposed);
            words.extend(
                edges
                    .chunks(4)
                    .map(|four| std::array::from_fn(|at| four.get(at).map_or(0, |&edge| u32::from_le_bytes(edge)))),
            );
        }
        Some(Self(Arc::new(Content { id: xxh3_64(bytemuck::cast_slice(&words)), bounds, words, curves: all.into() })))
    }

    /// A digest of the content.
    pub fn id(&self) -> u64 {
        self.0.id
    }

    pub fn bounds(&self) -> Rect {
        self.0.bounds
    }

    pub fn words(&self) -> &[Word] {
        &self.0.words
    }

    /// Its quadratic curves in order, each as its start, its control point and its end. A contour begins where a curve does not
    /// start at the end of the one before.
    pub fn curves(&self) -> &[[Vec2; 3]] {
        &self.0.curves
    }

    pub fn has_hull(&self) -> bool {
        self.words()[0][3] != 0
    }
}

/// How often an outline goes round a point.
fn winding(words: &[Word], point: Vec2) -> i32 {
    let [low, height, count, _] = words[0];
    let band = (((point.y - f32::from_bits(low)) / f32::from_bits(height)) as u32).min(count - 1);
    let [first, last, ..] = words[band as usize + 1];
    let crossing = |pair: &[Word; 2]| {
        let [[ax, ay, bx, by], [cx, cy, ..]] = pair.map(|word| word.map(f32::from_bits));
        let way = i32::from(cy > point.y) - i32::from(ay > point.y);
        let (bend, slope, gap) = (ay - 2.0 * by + cy, by - ay, point.y - ay);
        let root = slope + (slope * slope + bend * gap).max(0.0).sqrt().copysign(cy - ay);
        let t = if root == 0.0 { 0.0 } else { gap / root };
        if ax + t * (2.0 * (bx - ax) + t * (ax - 2.0 * bx + cx)) > point.x { way } else { 0 }
    };
    words[first as usize..last as usize].as_chunks().0.iter().map(crossing).sum()
}

impl PartialEq for Outline {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl fmt::Debug for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Outline").field(&self.bounds()).finish()
    }
}

/// What an outline fills.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    pub outline: Outline,
    pub even_odd: bool,
}

impl Region {
    pub fn contains(&self, point: Vec2) -> bool {
        let winding = winding(self.outline.words(), point);
        if self.even_odd { winding % 2 != 0 } else { winding != 0 }
    }
}
