//! One convex part of a shape, and what can be measured of it.

use std::f32::consts::TAU;

use b2::collision::{Capsule, Circle, MassData, Polygon};
use b2::distance::{DistanceInput, ShapeProxy, SimplexCache, shape_distance};
use box2d_rust as b2;
use fourfold::glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::frame::{Frame, from_b2, to_b2, turn_of};

pub(crate) const MOST_CORNERS: usize = b2::hull::MAX_POLYGON_VERTICES;
/// A round part is cut by a surface as a polygon of this many sides is.
const ROUND_SIDES: u32 = 32;

/// All that is within a radius of a point, of a segment, or of a polygon whose corners run anticlockwise.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Convex {
    corners: [Vec2; MOST_CORNERS],
    count: usize,
    pub(crate) radius: f32,
}

/// How two parts stand to each other.
#[derive(Clone, Copy)]
pub(crate) struct Gap {
    /// It is negative if they overlap.
    pub(crate) distance: f32,
    /// On the first, and the way from there to the second.
    pub(crate) point: Vec2,
    pub(crate) normal: Vec2,
}

impl Convex {
    pub(crate) fn new(points: &[Vec2], radius: f32) -> Self {
        let mut corners = [Vec2::ZERO; MOST_CORNERS];
        corners[..points.len()].copy_from_slice(points);
        Self { corners, count: points.len(), radius }
    }

    /// That of one of Box2D's shapes, on its body.
    pub(crate) fn of(shape: &b2::shape::Shape) -> Self {
        let proxy = b2::shape::make_shape_distance_proxy(shape);
        Self { corners: proxy.points.map(from_b2), count: proxy.count as usize, radius: proxy.radius }
    }

    pub(crate) fn corners(&self) -> &[Vec2] {
        &self.corners[..self.count]
    }

    /// The ends of each edge, and its outward normal. A segment has two edges, and a point none.
    pub(crate) fn edges(&self) -> impl Iterator<Item = ([Vec2; 2], Vec2)> {
        (0..if self.count > 1 { self.count } else { 0 }).map(|index| {
            let [from, to] = [index, (index + 1) % self.count].map(|index| self.corners[index]);
            ([from, to], (from - to).perp().normalize_or(Vec2::Y))
        })
    }

    pub(crate) fn placed(mut self, frame: Frame) -> Self {
        self.corners[..self.count].iter_mut().for_each(|corner| *corner = frame.point(*corner).as_vec2());
        self
    }

    pub(crate) fn shifted(self, by: Vec2) -> Self {
        Self { corners: self.corners.map(|corner| corner + by), ..self }
    }

    /// The least and the greatest corner of the box round some parts.
    pub(crate) fn bounds(parts: impl IntoIterator<Item = Self>) -> [Vec2; 2] {
        parts.into_iter().fold([Vec2::MAX, Vec2::MIN], |bounds, part| {
            let grow = |[low, high]: [Vec2; 2], &it: &Vec2| [low.min(it - part.radius), high.max(it + part.radius)];
            part.corners().iter().fold(bounds, grow)
        })
    }

    /// The corner that is furthest in a direction.
    pub(crate) fn support(&self, direction: Vec2) -> Vec2 {
        self.corners().iter().copied().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction))).unwrap_or_default()
    }

    /// Box2D's own hull would weld the corners of a part that is under 2 cm across.
    pub(crate) fn polygon(&self) -> Polygon {
        let mut polygon = Polygon { vertices: self.corners.map(to_b2), count: self.count as i32, ..Polygon::default() };
        polygon.normals.iter_mut().zip(self.edges()).for_each(|(normal, edge)| *normal = to_b2(edge.1));
        Polygon { centroid: b2::geometry::compute_polygon_mass(&polygon, 1.0).center, ..polygon }
    }

    /// At a density of one. The inertia is about its centre.
    pub(crate) fn mass(&self) -> MassData {
        let radius = self.radius;
        match *self.corners() {
            [center] => b2::geometry::compute_circle_mass(&Circle { center: to_b2(center), radius }, 1.0),
            [_, _] if radius == 0.0 => MassData::default(),
            [a, b] => {
                b2::geometry::compute_capsule_mass(&Capsule { center1: to_b2(a), center2: to_b2(b), radius }, 1.0)
            }
            _ => b2::geometry::compute_polygon_mass(&self.polygon(), 1.0),
        }
    }

    fn core(&self) -> ShapeProxy {
        ShapeProxy { points: self.corners.map(to_b2), count: self.count as i32, radius: 0.0 }
    }

    pub(crate) fn gap(&self, other: &Self) -> Gap {
        let transform = b2::math_functions::TRANSFORM_IDENTITY;
        let input = DistanceInput { proxy_a: self.core(), proxy_b: other.core(), transform, use_radii: false };
        let found = shape_distance(&input, &mut SimplexCache::default(), None);
        let Gap { distance, point, normal } = if found.distance > 0.0 && from_b2(found.normal).is_normalized() {
            Gap { distance: found.distance, point: from_b2(found.point_a), normal: from_b2(found.normal) }
        } else {
            self.overlap(other)
        };
        Gap { distance: distance - self.radius - other.radius, point: point + normal * self.radius, normal }
    }

    /// The shortest way out, for two whose corners alone overlap.
    fn overlap(&self, other: &Self) -> Gap {
        let own = self.edges().map(|([corner, _], normal)| {
            let deepest = other.support(-normal);
            let distance = (deepest - corner).dot(normal);
            Gap { distance, point: deepest - normal * distance, normal }
        });
        let others = other.edges().map(|([corner, _], normal)| {
            let point = self.support(-normal);
            Gap { distance: (point - corner).dot(normal), point, normal: -normal }
        });
        let shortest = own.chain(others).max_by(|a, b| a.distance.total_cmp(&b.distance));
        shortest.unwrap_or(Gap { distance: 0.0, point: self.corners[0], normal: Vec2::Y })
    }

    /// It is negative inside.
    pub(crate) fn distance_to(&self, point: Vec2) -> f32 {
        self.gap(&Self::new(&[point], 0.0)).distance
    }

    /// The area that is behind a line through the origin, and that area times its middle.
    pub(crate) fn area_behind(&self, normal: Vec2) -> (f32, Vec2) {
        let directions =
            (0..ROUND_SIDES).map(|side| turn_of(f64::from(TAU * (side as f32 + 0.5) / ROUND_SIDES as f32)));
        let outline: Vec<_> = match self.radius > 0.0 {
            true => directions.map(|it| it.rotate(normal)).map(|it| self.support(it) + it * self.radius).collect(),
            false => self.corners().into(),
        };
        let mut behind = Vec::new();
        for (&from, &to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
            let [start, end] = [from, to].map(|it| it.dot(normal));
            behind.extend((start <= 0.0).then_some(from));
            behind.extend(((start <= 0.0) != (end <= 0.0)).then(|| from.lerp(to, start / (start - end))));
        }
        let (whole, (area, moment)) = (area_of(&outline).0, area_of(&behind));
        let correction = if whole > 0.0 { self.mass().mass / whole } else { 0.0 };
        (area * correction, moment * correction)
    }
}

/// The area of a polygon, which is negative if it runs clockwise, and that times its middle.
pub(crate) fn area_of(corners: &[Vec2]) -> (f32, Vec2) {
    corners.windows(2).skip(1).fold((0.0, Vec2::ZERO), |(area, moment), pair| {
        let part = (pair[0] - corners[0]).perp_dot(pair[1] - corners[0]) / 2.0;
        (area + part, moment + (corners[0] + pair[0] + pair[1]) * (part / 3.0))
    })
}
