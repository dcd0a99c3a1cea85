//! Questions about a path, answered from its curves.

use glam::{Affine2, Vec2};
use kurbo::{
    Affine, ParamCurve, ParamCurveArclen, ParamCurveDeriv, ParamCurveExtrema, ParamCurveNearest, PathEl, PathSeg, Point,
};

use crate::path::{narrow, widen};
use crate::{FillRule, Path};

/// A place on a path.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathPoint {
    /// Where it is.
    pub position: Vec2,
    /// The way that the path goes there, of unit length.
    pub tangent: Vec2,
    /// How far along the path it is. The gaps between contours do not count.
    pub distance: f32,
}

impl PathPoint {
    /// The direction to the left of the way, which on an anticlockwise contour is inwards.
    pub fn normal(&self) -> Vec2 {
        self.tangent.perp()
    }
}

/// The segments that have any length, each with the distance to its start.
pub(crate) struct ArcLengthTable {
    pieces: Vec<(f64, PathSeg)>,
    length: f64,
    accuracy: f64,
}

fn point_of(piece: PathSeg, t: f64, distance: f64) -> PathPoint {
    // A curve stands still at an end that its control point is on, so its way is taken from just beside that.
    let (pace, beside) = (piece.to_cubic().deriv(), t + (0.5 - t) * 1e-7);
    let tangent = narrow(pace.eval(beside).to_vec2().normalize().to_point()).normalize_or(Vec2::X);
    PathPoint { position: narrow(piece.eval(t)), tangent, distance: distance as f32 }
}

/// How many more times a piece passes upwards than downwards to the right of a point. It bisects, because kurbo's own
/// count solves for the height, and goes wrong on a cubic whose height is really a quadratic.
fn crossings(piece: PathSeg, point: Point) -> i32 {
    let is_above = |t: f64| (if t < 1.0 { piece.eval(t) } else { piece.end() }).y > point.y;
    let crossing = |stretch: std::ops::Range<f64>| {
        let rises = Some(is_above(stretch.end)).filter(|&above| above != is_above(stretch.start))?;
        let halve = |(from, to): (f64, f64), _| {
            if is_above(from.midpoint(to)) == rises { (from, from.midpoint(to)) } else { (from.midpoint(to), to) }
        };
        let (t, _) = (0..40).fold((stretch.start, stretch.end), halve);
        (piece.eval(t).x > point.x).then_some(if rises { 1 } else { -1 })
    };
    piece.extrema_ranges().into_iter().filter_map(crossing).sum()
}

impl Path {
    fn ruler(&self) -> &ArcLengthTable {
        self.content.ruler.get_or_init(|| {
            let accuracy = self.curve().control_box().size().max_side() * 1e-9;
            let mut ruler = ArcLengthTable { pieces: Vec::new(), length: 0.0, accuracy };
            for (piece, length) in
                self.curve().segments().map(|piece| (piece, piece.arclen(accuracy))).filter(|(_, length)| *length > 0.0)
            {
                ruler.pieces.push((ruler.length, piece));
                ruler.length += length;
            }
            ruler
        })
    }

    /// The length of all its contours.
    pub fn length(&self) -> f32 {
        self.ruler().length as f32
    }

    /// The place at a distance along it, or the nearer end. A path with no length has none.
    pub fn point_at(&self, distance: f32) -> Option<PathPoint> {
        let ArcLengthTable { pieces, length, accuracy } = self.ruler();
        let distance = Some(f64::from(distance).clamp(0.0, *length)).filter(|distance| !distance.is_nan())?;
        let &(start, piece) = pieces.get(pieces.partition_point(|(start, _)| *start <= distance).checked_sub(1)?)?;
        Some(point_of(piece, piece.inv_arclen(distance - start, *accuracy).clamp(0.0, 1.0), distance))
    }

    /// The place on it that is nearest to a point. A path with no length has none.
    pub fn nearest(&self, point: Vec2) -> Option<PathPoint> {
        let ArcLengthTable { pieces, accuracy, .. } = Some(self.ruler()).filter(|_| point.is_finite())?;
        let found = pieces.iter().map(|&(start, piece)| (piece.nearest(widen(point), *accuracy), start, piece));
        let (nearest, start, piece) = found.min_by(|a, b| a.0.distance_sq.total_cmp(&b.0.distance_sq))?;
        Some(point_of(piece, nearest.t, start + piece.subsegment(0.0..nearest.t).arclen(*accuracy)))
    }

    /// Whether a point is inside it, by its fill rule.
    pub fn contains(&self, point: Vec2) -> bool {
        let closed = self.curve().subpaths().flat_map(|contour| contour.iter().copied().chain([PathEl::ClosePath]));
        let winding: i32 = kurbo::segments(closed).map(|piece| crossings(piece, widen(point))).sum();
        if self.fill_rule() == FillRule::EvenOdd { winding % 2 != 0 } else { winding != 0 }
    }

    /// The lowest and the highest corner of the box that just holds it, if it has any lines or curves.
    pub fn bounds(&self) -> Option<(Vec2, Vec2)> {
        self.bounds_under(Affine2::IDENTITY)
    }

    /// The same for the path as a transform would leave it, which is tighter than transforming its box.
    pub fn bounds_under(&self, transform: Affine2) -> Option<(Vec2, Vec2)> {
        let transform = Some(Affine::new(transform.to_cols_array().map(f64::from))).filter(Affine::is_finite)?;
        let whole =
            self.curve().segments().map(|piece| (transform * piece).bounding_box()).reduce(|a, b| a.union(b))?;
        Some((narrow(whole.origin()), Vec2::new(whole.x1 as f32, whole.y1 as f32)))
    }
}
