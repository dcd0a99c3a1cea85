//! The outline of a line drawn along a path.

use fourfold_core::{Result, require};
use kurbo::{BezPath, ParamCurve, PathEl, PathSeg, Point, StrokeOpts};
use serde::{Deserialize, Serialize};

use crate::path::REACH;
use crate::{FillRule, Path, PathOperation};

const DASH_LIMIT: f32 = 100_000.0;

/// How a stroke ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Cap {
    /// Flat, just at the end.
    #[default]
    Butt,
    /// With half a circle.
    Round,
    /// Flat, half its width beyond the end.
    Square,
}

/// How the outside of a corner is filled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Join {
    /// To a point.
    #[default]
    Miter,
    /// With an arc.
    Round,
    /// With a straight cut.
    Bevel,
}

/// Which side of a path a stroke is on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum StrokeAlign {
    /// Half on each.
    #[default]
    Center,
    /// Within what the path fills. Its contours must be closed.
    Inside,
    /// Outside what the path fills. Its contours must be closed.
    Outside,
}

/// The form of a line along a path. Its defaults are SVG's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Stroke {
    /// Its width.
    pub width: f32,
    /// Which side of the path it is on.
    pub align: StrokeAlign,
    /// How it and each of its dashes ends.
    pub cap: Cap,
    /// How it turns corners.
    pub join: Join,
    /// A mitre that would be longer than this many widths is bevelled. It is at least 1, and 4 by default.
    pub miter_limit: f32,
    /// The lengths of its dashes and gaps in turn, which repeat along each contour. With none, or all zero, it is
    /// solid.
    pub dashes: Vec<f32>,
    /// How far into those each contour starts.
    pub dash_offset: f32,
}

impl From<f32> for Stroke {
    fn from(width: f32) -> Self {
        Self::new(width)
    }
}

impl Stroke {
    /// A solid line of this width.
    pub const fn new(width: f32) -> Self {
        Self {
            width,
            align: StrokeAlign::Center,
            cap: Cap::Butt,
            join: Join::Miter,
            miter_limit: 4.0,
            dashes: Vec::new(),
            dash_offset: 0.0,
        }
    }

    /// Sets which side of the path it is on.
    pub fn align(self, align: StrokeAlign) -> Self {
        Self { align, ..self }
    }

    /// Sets how it ends.
    pub fn cap(self, cap: Cap) -> Self {
        Self { cap, ..self }
    }

    /// Sets how it turns corners.
    pub fn join(self, join: Join) -> Self {
        Self { join, ..self }
    }

    /// Sets how long a mitre may be, in widths.
    pub fn miter_limit(self, miter_limit: f32) -> Self {
        Self { miter_limit, ..self }
    }

    /// Sets the lengths of its dashes and gaps, and how far into them each contour starts.
    pub fn dashed(self, dashes: impl Into<Vec<f32>>, dash_offset: f32) -> Self {
        Self { dashes: dashes.into(), dash_offset, ..self }
    }

    /// Dashes and gaps in pairs. A dash of no length takes `least` from its gap, so that it has a direction for its caps.
    fn dash_pattern(&self, least: f64) -> Vec<f64> {
        let lengths = self.dashes.repeat(1 + self.dashes.len() % 2);
        let pair = |&[dash, gap]: &[f32; 2]| {
            let taken = if dash == 0.0 { least.min(gap.into()) } else { 0.0 };
            [f64::from(dash) + taken, f64::from(gap) - taken]
        };
        lengths.as_chunks().0.iter().flat_map(pair).collect()
    }

    fn check(&self, path: &Path) -> Result<()> {
        for length in self.dashes.iter().chain([&self.width]) {
            require!(
                (0.0..=REACH).contains(length),
                "the stroke's width or dash {length} is negative, too large or not finite"
            );
        }
        require!(
            (1.0..=REACH).contains(&self.miter_limit),
            "the mitre limit {} is under 1 or not finite",
            self.miter_limit
        );
        require!(self.dash_offset.is_finite(), "the dash offset {} is not finite", self.dash_offset);
        let period: f32 = self.dashes.iter().sum();
        let count = if period > 0.0 { path.length() / period * self.dashes.len() as f32 / 2.0 } else { 0.0 };
        require!(count <= DASH_LIMIT, "{count:.0} dashes is over the limit of {DASH_LIMIT}");
        require!(
            self.align == StrokeAlign::Center
                || path.curve().subpaths().all(|contour| contour.last() == Some(&PathEl::ClosePath)),
            "an open contour has no inside or outside for a stroke to be on"
        );
        Ok(())
    }
}

/// Except at a mitre, kurbo cuts across the inside of a corner, which leaves a hole between segments that are shorter than
/// the stroke is wide. This adds the triangles that it cut off.
fn mend_corners(contour: &[PathEl], style: &kurbo::Stroke, outline: &mut BezPath) {
    let ways = |segment: PathSeg| {
        let kurbo::CubicBez { p0, p1, p2, p3 } = segment.to_cubic();
        let first =
            |ways: [kurbo::Vec2; 3]| ways.into_iter().find(|way| way.hypot2() > 0.0).map(|way| way / way.length());
        Some((segment, first([p1 - p0, p2 - p0, p3 - p0])?, first([p3 - p2, p3 - p1, p3 - p0])?))
    };
    let segments = || kurbo::segments(contour.iter().copied()).filter_map(ways);
    let next = segments().skip(1).chain(segments().next().filter(|_| contour.last() == Some(&PathEl::ClosePath)));
    for ((before, _, inwards), (after, outwards, _)) in segments().zip(next) {
        let (turn, corner) = (inwards.cross(outwards), after.start());
        let is_mitre = style.join == kurbo::Join::Miter
            && 2.0 < (1.0 + inwards.dot(outwards)) * style.miter_limit * style.miter_limit;
        let is_tight = [before, after].iter().any(|it| (it.end() - it.start()).length() < style.width);
        if is_tight && !is_mitre && turn.abs() > 1e-3 {
            let sides = if turn > 0.0 { [inwards, outwards] } else { [-outwards, -inwards] };
            outline.move_to(corner);
            sides.into_iter().for_each(|way| outline.line_to(corner + way.turn_90() * (style.width / 2.0)));
            outline.close_path();
        }
    }
}

/// Moves a control point that all but touches its end onto that end. Editors leave such points where they round numbers, and the
/// curve would turn there within a speck, which swings the whole width of a stroke round.
fn without_specks(segment: PathEl, start: Point, width: f64) -> PathEl {
    let (first, second, end) = match segment {
        PathEl::CurveTo(first, second, end) => (first, second, end),
        PathEl::QuadTo(control, end) => (control, control, end),
        other => return other,
    };
    let speck = (0.002 * (start.distance(first) + first.distance(second) + second.distance(end))).min(width / 20.0);
    let snapped = |control: Point| [start, end].into_iter().find(|it| it.distance(control) < speck).unwrap_or(control);
    match segment {
        PathEl::QuadTo(..) => PathEl::QuadTo(snapped(first), end),
        _ => PathEl::CurveTo(snapped(first), snapped(second), end),
    }
}

impl Path {
    /// The path that fills what a stroke along this one covers. A stroke has at most 100,000 dashes.
    pub fn stroked(&self, stroke: &Stroke, tolerance: f32) -> Result<Self> {
        let outline = self.stroked_both_sides(stroke, tolerance)?;
        match stroke.align {
            StrokeAlign::Center => Ok(outline),
            StrokeAlign::Inside => outline.combine(PathOperation::Intersect, self, tolerance / 2.0),
            StrokeAlign::Outside => outline.combine(PathOperation::Subtract, self, tolerance / 2.0),
        }
    }

    /// A stroke on one side of the path is that side of this one, which is twice as wide.
    pub(crate) fn stroked_both_sides(&self, stroke: &Stroke, tolerance: f32) -> Result<Self> {
        stroke.check(self)?;
        let widths = if stroke.align == StrokeAlign::Center { 1.0 } else { 2.0 };
        let cap = match stroke.cap {
            Cap::Butt => kurbo::Cap::Butt,
            Cap::Round => kurbo::Cap::Round,
            Cap::Square => kurbo::Cap::Square,
        };
        let join = match stroke.join {
            Join::Miter => kurbo::Join::Miter,
            Join::Round => kurbo::Join::Round,
            Join::Bevel => kurbo::Join::Bevel,
        };
        let style = kurbo::Stroke::new(f64::from(stroke.width) * widths)
            .with_caps(cap)
            .with_join(join)
            .with_miter_limit(stroke.miter_limit.into());
        let accuracy = self.tolerance(tolerance, stroke.width)? / widths;
        let style = style.with_dashes(stroke.dash_offset.into(), stroke.dash_pattern(accuracy / 8.0));
        // A contour of no length has caps all the same, as in SVG, if it is given a direction.
        let contours = self.curve().subpaths().filter(|_| stroke.width > 0.0).flat_map(|contour| {
            let is_dot = contour.len() > 1 && kurbo::Shape::bounding_box(&contour).size() == kurbo::Size::ZERO;
            let is_capped = is_dot && stroke.cap != Cap::Butt;
            let dot = contour[0].end_point().filter(|_| is_capped).map(|at| PathEl::LineTo(at + (accuracy / 8.0, 0.0)));
            contour[..if is_dot { 1 } else { contour.len() }].iter().copied().chain(dot)
        });
        let mut start = Point::ZERO;
        let tidied = |segment: PathEl| {
            let next = segment.end_point().unwrap_or(start);
            without_specks(segment, std::mem::replace(&mut start, next), style.width)
        };
        let drawn: BezPath = contours.map(tidied).collect();
        let mut outline = kurbo::stroke(&drawn, &style, &StrokeOpts::default(), accuracy);
        let line = match style.dash_pattern.as_slice() {
            [] => drawn,
            dashes => kurbo::dash(drawn.iter(), style.dash_offset, dashes).collect(),
        };
        line.subpaths().for_each(|contour| mend_corners(contour, &style, &mut outline));
        Ok(self.redrawn(outline)?.with_fill_rule(FillRule::NonZero))
    }
}
