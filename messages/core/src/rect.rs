//! Rectangles whose sides run along the axes.

use glam::{Affine2, Vec2};
use serde::{Deserialize, Serialize};

/// A rectangle whose sides run along the axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    /// The corner with the least coordinates.
    pub min: Vec2,
    /// The corner with the greatest.
    pub max: Vec2,
}

impl Rect {
    /// From its least corner and its size.
    pub const fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { min: Vec2::new(x, y), max: Vec2::new(x + width, y + height) }
    }

    /// Of a size, about a point.
    pub fn around(center: Vec2, size: Vec2) -> Self {
        Self { min: center - size / 2.0, max: center + size / 2.0 }
    }

    /// The least that holds the points, if there are any.
    pub fn enclosing(points: impl IntoIterator<Item = Vec2>) -> Option<Self> {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(Self::union)
    }

    /// Its width and height.
    pub fn size(self) -> Vec2 {
        self.max - self.min
    }

    /// Its middle.
    pub fn center(self) -> Vec2 {
        self.min.midpoint(self.max)
    }

    /// Whether a point is in it or on its edge.
    pub fn contains(self, point: Vec2) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }

    /// The least that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether the two share any area.
    pub fn overlaps(self, other: Self) -> bool {
        self.min.max(other.min).cmplt(self.max.min(other.max)).all()
    }

    /// With each side moved out by a distance, or under zero in, as far as the middle.
    #[must_use]
    pub fn grown(self, distance: f32) -> Self {
        Self::around(self.center(), (self.size() + 2.0 * distance).max(Vec2::ZERO))
    }

    /// The least that holds it once it is transformed.
    #[must_use]
    pub fn transformed(self, transform: Affine2) -> Self {
        Self::around(transform.transform_point2(self.center()), transform.matrix2.abs() * self.size())
    }

    #[doc(hidden)]
    pub fn is_valid(self) -> bool {
        self.size().is_finite() && self.size().min_element() >= 0.0
    }
}
