//! The path itself.

use std::fmt;
use std::sync::{Arc, OnceLock};

use fourfold_core::{Result, require};
use glam::Vec2;
use kurbo::{BezPath, PathEl, Point};
use serde::{Deserialize, Serialize};

use crate::PathBuilder;
use crate::measure::ArcLengthTable;
use crate::outline::Outlines;

/// The most segments that a path may have.
pub(crate) const SEGMENT_LIMIT: usize = 1 << 20;
/// The farthest that a point may be along either axis.
pub(crate) const REACH: f32 = 1e9;

/// One step along a path, from where the one before ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Segment {
    /// Begins a contour at a point.
    Move(Vec2),
    /// A straight line to a point.
    Line(Vec2),
    /// A quadratic Bézier curve: its control point, and its end.
    Quadratic(Vec2, Vec2),
    /// A cubic Bézier curve: its two control points, and its end.
    Cubic(Vec2, Vec2, Vec2),
    /// A straight line back to the contour's start, which is joined there.
    Close,
}

pub(crate) fn widen(point: Vec2) -> Point {
    Point::new(point.x.into(), point.y.into())
}

pub(crate) fn narrow(point: Point) -> Vec2 {
    Vec2::new(point.x as f32, point.y as f32)
}

impl Segment {
    pub(crate) fn map(self, mut change: impl FnMut(Vec2) -> Vec2) -> Self {
        match self {
            Self::Move(to) => Self::Move(change(to)),
            Self::Line(to) => Self::Line(change(to)),
            Self::Quadratic(control, to) => Self::Quadratic(change(control), change(to)),
            Self::Cubic(first, second, to) => Self::Cubic(change(first), change(second), change(to)),
            Self::Close => Self::Close,
        }
    }

    fn element(self) -> PathEl {
        match self {
            Self::Move(to) => PathEl::MoveTo(widen(to)),
            Self::Line(to) => PathEl::LineTo(widen(to)),
            Self::Quadratic(control, to) => PathEl::QuadTo(widen(control), widen(to)),
            Self::Cubic(first, second, to) => PathEl::CurveTo(widen(first), widen(second), widen(to)),
            Self::Close => PathEl::ClosePath,
        }
    }

    pub(crate) fn of(element: PathEl) -> Self {
        match element {
            PathEl::MoveTo(to) => Self::Move(narrow(to)),
            PathEl::LineTo(to) => Self::Line(narrow(to)),
            PathEl::QuadTo(control, to) => Self::Quadratic(narrow(control), narrow(to)),
            PathEl::CurveTo(first, second, to) => Self::Cubic(narrow(first), narrow(second), narrow(to)),
            PathEl::ClosePath => Self::Close,
        }
    }
}

/// Which places are inside a path whose contours cross or hold each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum FillRule {
    /// Those that it goes round more often one way than the other. A hole must run the other way.
    #[default]
    NonZero,
    /// Those that it goes round an odd number of times.
    EvenOdd,
}

#[derive(Default)]
pub(crate) struct Content {
    /// Each contour begins with a move.
    segments: Vec<Segment>,
    curve: BezPath,
    pub(crate) ruler: OnceLock<ArcLengthTable>,
    pub(crate) outlines: Outlines,
}

/// Contours of lines and curves in the plane, with +Y up. It is immutable, and clones share it.
///
/// A path has at most 1,048,576 segments, and its points are finite and within a billion units of the origin. Whatever
/// would make another gives an error. A `tolerance` is how far the result may be from the exact one. It must be
/// positive, and is taken as no finer than a millionth of the path's size.
///
/// ```
/// # use fourfold_path::{Path, PathOperation};
/// let washer = Path::circle(2.0)?.combine(PathOperation::Subtract, &Path::regular_polygon(6, 1.0)?, 1e-3)?;
/// assert!(!washer.contains(glam::Vec2::ZERO));
/// # Ok::<(), fourfold_core::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Path {
    pub(crate) content: Arc<Content>,
    rule: FillRule,
}

impl PartialEq for Path {
    fn eq(&self, other: &Self) -> bool {
        self.rule == other.rule && (Arc::ptr_eq(&self.content, &other.content) || self.segments() == other.segments())
    }
}

impl fmt::Debug for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Path({} segments, {:?})", self.segments().len(), self.rule)
    }
}

impl Path {
    /// Starts a path at the origin.
    pub fn builder() -> PathBuilder {
        PathBuilder::default()
    }

    /// A path of these segments. One that follows a close starts where that contour did, and one that comes first at
    /// the origin.
    pub fn from_segments(segments: impl IntoIterator<Item = Segment>) -> Result<Self> {
        let (mut kept, mut start) = (Vec::new(), Vec2::ZERO);
        for (index, segment) in segments.into_iter().enumerate() {
            let mut is_within = true;
            segment.map(|point| {
                is_within &= point.abs().cmple(Vec2::splat(REACH)).all();
                point
            });
            require!(is_within, "the path's segment {index}, {segment:?}, is not finite or is beyond {REACH:e}");
            let is_open = !matches!(kept.last(), None | Some(Segment::Close));
            match segment {
                Segment::Move(to) => start = to,
                Segment::Close if !is_open => continue,
                _ if !is_open => kept.push(Segment::Move(start)),
                _ => {}
            }
            kept.push(segment);
            require!(kept.len() <= SEGMENT_LIMIT, "the path has more than the limit of {SEGMENT_LIMIT} segments");
        }
        let curve = kept.iter().map(|segment| segment.element()).collect();
        Ok(Self { content: Arc::new(Content { segments: kept, curve, ..Content::default() }), rule: FillRule::NonZero })
    }

    /// Its segments. Each contour begins with a move.
    pub fn segments(&self) -> &[Segment] {
        &self.content.segments
    }

    /// Whether it has no segments.
    pub fn is_empty(&self) -> bool {
        self.segments().is_empty()
    }

    /// Which places are inside it. An open contour counts as if it were closed.
    pub fn fill_rule(&self) -> FillRule {
        self.rule
    }

    /// The same contours with another rule.
    #[must_use]
    pub fn with_fill_rule(self, rule: FillRule) -> Self {
        Self { rule, ..self }
    }

    pub(crate) fn curve(&self) -> &BezPath {
        &self.content.curve
    }

    /// Other contours with this one's rule.
    pub(crate) fn redrawn(&self, elements: impl IntoIterator<Item = PathEl>) -> Result<Self> {
        Ok(Self::from_segments(elements.into_iter().map(Segment::of))?.with_fill_rule(self.rule))
    }

    /// The tolerance to work to, for a result that may reach `margin` beyond it.
    pub(crate) fn tolerance(&self, tolerance: f32, margin: f32) -> Result<f64> {
        require!(tolerance > 0.0 && tolerance.is_finite(), "a tolerance must be positive, not {tolerance}");
        let size = self.curve().control_box().size().max_side() + f64::from(margin);
        Ok(f64::from(tolerance).max(size * 1e-6))
    }
}
