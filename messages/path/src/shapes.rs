//! The shapes that have names. Each closed one is about the origin and runs anticlockwise.

use std::f32::consts::{FRAC_PI_2, TAU};

use fourfold_core::{Result, require};
use glam::Vec2;

use crate::path::SEGMENT_LIMIT;
use crate::{Path, Segment};

fn check_sizes(sizes: &[f32]) -> Result<()> {
    sizes.iter().try_for_each(|size| {
        require!(*size >= 0.0 && size.is_finite(), "the shape's size {size} is negative or not finite");
        Ok(())
    })
}

fn through(points: impl IntoIterator<Item = Vec2>) -> impl Iterator<Item = Segment> {
    points
        .into_iter()
        .enumerate()
        .map(|(index, point)| if index == 0 { Segment::Move(point) } else { Segment::Line(point) })
}

impl Path {
    /// A circle about the origin.
    pub fn circle(radius: f32) -> Result<Self> {
        Self::ellipse(radius, radius)
    }

    /// An ellipse about the origin, with these radii along X and Y.
    pub fn ellipse(x: f32, y: f32) -> Result<Self> {
        check_sizes(&[x, y])?;
        Self::builder().elliptical_arc(Vec2::ZERO, Vec2::new(x, y), 0.0, 0.0, TAU).close().build()
    }

    /// A rectangle about the origin.
    pub fn rectangle(width: f32, height: f32) -> Result<Self> {
        Self::rounded_rectangle(width, height, [0.0; 4])
    }

    /// A rectangle about the origin whose corners have these radii, anticlockwise from the top right. Radii that do not
    /// fit shrink together until they do.
    pub fn rounded_rectangle(width: f32, height: f32, radii: [f32; 4]) -> Result<Self> {
        check_sizes(&[width, height]).and(check_sizes(&radii))?;
        let room = |corner: usize| [width, height][corner % 2] / (radii[corner] + radii[(corner + 1) % 4]);
        let (fit, mut path) = ((0..4).map(room).fold(1.0, f32::min), Self::builder());
        for (corner, side) in [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)].into_iter().enumerate() {
            let radius = radii[corner] * fit;
            let center = Vec2::from(side) * (Vec2::new(width, height) / 2.0 - radius);
            path = path.arc(center, radius, FRAC_PI_2 * corner as f32, if radius > 0.0 { FRAC_PI_2 } else { 0.0 });
        }
        path.close().build()
    }

    /// A polygon of equal sides whose corners are `radius` from the origin, with one of them straight up.
    pub fn regular_polygon(sides: usize, radius: f32) -> Result<Self> {
        require!(sides >= 3, "a polygon needs three sides, and has {sides}");
        Self::radiating(sides, [radius; 2])
    }

    /// A star about the origin, with one of its points straight up.
    pub fn star(points: usize, outer_radius: f32, inner_radius: f32) -> Result<Self> {
        require!(points >= 2, "a star needs two points, and has {points}");
        Self::radiating(points.saturating_mul(2), [outer_radius, inner_radius])
    }

    fn radiating(corners: usize, radii: [f32; 2]) -> Result<Self> {
        check_sizes(&radii)?;
        require!(corners < SEGMENT_LIMIT, "{corners} corners is over the limit of {SEGMENT_LIMIT} segments");
        let corner = |index: usize| {
            let (sin, cos) = libm::sincos(std::f64::consts::TAU * index as f64 / corners as f64);
            Vec2::new(-sin as f32, cos as f32) * radii[index % 2]
        };
        Self::from_segments(through((0..corners).map(corner)).chain([Segment::Close]))
    }

    /// A closed contour through these corners. It may be concave, and may cross itself.
    pub fn polygon(corners: impl IntoIterator<Item = Vec2>) -> Result<Self> {
        Self::from_segments(through(corners).chain([Segment::Close]))
    }

    /// An open contour through these points.
    pub fn polyline(points: impl IntoIterator<Item = Vec2>) -> Result<Self> {
        Self::from_segments(through(points))
    }

    /// One straight line.
    pub fn line(from: Vec2, to: Vec2) -> Result<Self> {
        Self::polyline([from, to])
    }

    /// An open part of a circle about the origin, from the angle `start` through `sweep`.
    pub fn arc(radius: f32, start: f32, sweep: f32) -> Result<Self> {
        Self::builder().arc(Vec2::ZERO, radius, start, sweep).build()
    }

    /// A slice of a circle, with its tip at the origin.
    pub fn sector(radius: f32, start: f32, sweep: f32) -> Result<Self> {
        Self::builder().move_to(Vec2::ZERO).arc(Vec2::ZERO, radius, start, sweep).close().build()
    }

    /// What is between two circles about the origin.
    pub fn ring(outer_radius: f32, inner_radius: f32) -> Result<Self> {
        check_sizes(&[outer_radius, inner_radius])?;
        require!(
            inner_radius <= outer_radius,
            "the ring's inner radius {inner_radius} is over its outer one, {outer_radius}"
        );
        let outer = Self::builder().arc(Vec2::ZERO, outer_radius, 0.0, TAU).close();
        outer.arc(Vec2::ZERO, inner_radius, 0.0, -TAU).close().build()
    }
}
