//! Drawing a path step by step.

use std::f32::consts::TAU;

use fourfold_core::{Result, require};
use glam::Vec2;

use crate::path::{REACH, narrow, widen};
use crate::{Path, Segment};

/// Draws a [`Path`]. Angles are radians, anticlockwise from +X.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct PathBuilder {
    segments: Vec<Segment>,
    /// Whether an arc's numbers made no curve.
    has_bad_arc: bool,
}

impl PathBuilder {
    fn add(mut self, segment: Segment) -> Self {
        self.segments.push(segment);
        self
    }

    /// Begins a contour at a point.
    pub fn move_to(self, to: Vec2) -> Self {
        self.add(Segment::Move(to))
    }

    /// Adds a straight line.
    pub fn line_to(self, to: Vec2) -> Self {
        self.add(Segment::Line(to))
    }

    /// Adds a quadratic Bézier curve.
    pub fn quadratic_to(self, control: Vec2, to: Vec2) -> Self {
        self.add(Segment::Quadratic(control, to))
    }

    /// Adds a cubic Bézier curve.
    pub fn cubic_to(self, first: Vec2, second: Vec2, to: Vec2) -> Self {
        self.add(Segment::Cubic(first, second, to))
    }

    /// Adds a part of a circle, from the angle `start` through `sweep`, which is at most a turn either way. A line
    /// joins it to an open contour, and otherwise it begins one.
    pub fn arc(self, center: Vec2, radius: f32, start: f32, sweep: f32) -> Self {
        self.elliptical_arc(center, Vec2::splat(radius), 0.0, start, sweep)
    }

    /// Adds a part of an ellipse whose own axes are turned by `tilt`, as [`arc`](Self::arc) does. The angles are those
    /// of the circle that it is stretched from.
    pub fn elliptical_arc(mut self, center: Vec2, radii: Vec2, tilt: f32, start: f32, sweep: f32) -> Self {
        let is_sound =
            radii.cmpge(Vec2::ZERO).all() && radii.max_element() <= REACH && (tilt + start + sweep).is_finite();
        if !is_sound {
            return Self { has_bad_arc: true, ..self };
        }
        let sweep = f64::from(sweep.clamp(-TAU, TAU));
        let arc = kurbo::Arc::new(widen(center), widen(radii).to_vec2(), start.into(), sweep, tilt.into());
        let tolerance = f64::from(radii.max_element()).max(1e-30) * 1e-6;
        let elements: Vec<_> = kurbo::Shape::path_elements(&arc, tolerance).collect();
        let first = elements.first().and_then(kurbo::PathEl::end_point).map_or(center, narrow);
        self.segments.extend(match self.segments.last() {
            None | Some(Segment::Close) => Some(Segment::Move(first)),
            // A line that is only rounding would have a direction, and so show in a stroke's joins.
            Some(
                &(Segment::Move(end) | Segment::Line(end) | Segment::Quadratic(_, end) | Segment::Cubic(_, _, end)),
            ) => (!is_same(end, first, radii.max_element())).then_some(Segment::Line(first)),
        });
        self.segments.extend(elements.into_iter().skip(1).map(Segment::of));
        self
    }

    /// Joins the contour to its start.
    pub fn close(mut self) -> Self {
        let start = self
            .segments
            .iter()
            .rev()
            .find_map(|segment| if let Segment::Move(start) = segment { Some(*start) } else { None });
        if let Some((Segment::Cubic(first, _, end), start)) = self.segments.last_mut().zip(start)
            && is_same(*end, start, first.distance(*end))
        {
            *end = start;
        }
        self.add(Segment::Close)
    }

    /// Checks the points and makes the path.
    pub fn build(self) -> Result<Path> {
        require!(!self.has_bad_arc, "an arc's radius is negative or too large, or one of its numbers is not finite");
        Path::from_segments(self.segments)
    }
}

/// Whether two points of a curve of some size differ only by the rounding of its angles.
fn is_same(a: Vec2, b: Vec2, size: f32) -> bool {
    a.distance(b) <= 2e-6 * (size + a.length())
}
