//! Flat meshes in the XY plane, which face +Z.

use std::f32::consts::TAU;

use fourfold_core::{Result, require};
use glam::{Vec2, Vec3};

use super::primitives::{WHITE, length};
use super::{Mesh, Primitive, Vertex};

const CIRCLE_SEGMENTS: u32 = 48;

impl Mesh {
    /// A flat rectangle of these full side lengths, centred on its node and facing +Z.
    pub fn rectangle(width: f32, height: f32) -> Self {
        let half = Vec2::new(width, height).map(length) / 2.0;
        Self::flat(&[-half, half * Vec2::new(1.0, -1.0), half, half * Vec2::new(-1.0, 1.0)], fan(4))
            .made_as(Primitive::Rectangle { size: [width, height] })
    }

    /// A flat disc, centred on its node and facing +Z.
    pub fn circle(radius: f32) -> Self {
        let point = |index| {
            let (sin, cos) = libm::sincosf(TAU * index as f32 / CIRCLE_SEGMENTS as f32);
            Vec2::new(cos, sin) * length(radius)
        };
        Self::flat(&(0..CIRCLE_SEGMENTS).map(point).collect::<Vec<_>>(), fan(CIRCLE_SEGMENTS))
            .made_as(Primitive::Circle { radius })
    }

    /// A flat polygon that faces +Z. It may be concave, and its corners may run either way round.
    ///
    /// # Errors
    ///
    /// It has no area, a corner is not finite, or its sides cross so that it cannot be filled.
    pub fn polygon(corners: &[Vec2]) -> Result<Self> {
        require!(corners.len() >= 3, "a polygon needs three corners, and this has {}", corners.len());
        require!(corners.iter().all(|corner| corner.is_finite()), "a corner of the polygon is not finite");
        let (points, mut indices): (Vec<_>, Vec<u32>) =
            (corners.iter().map(|corner| corner.as_dvec2()).collect(), Vec::new());
        earcut::Earcut::new().earcut(points.iter().map(|point| point.to_array()), &[], &mut indices);
        let mut filled = 0.0f64;
        for triangle in indices.as_chunks_mut::<3>().0 {
            let [a, b, c] = triangle.map(|corner| points[corner as usize]);
            let area = (b - a).perp_dot(c - a);
            if area < 0.0 {
                triangle.swap(1, 2);
            }
            filled += area.abs();
        }
        let sides = points.iter().zip(points.iter().cycle().skip(1));
        let enclosed = sides.map(|(from, to)| (from - points[0]).perp_dot(to - points[0])).sum::<f64>().abs();
        require!(filled > 0.0, "the polygon has no area");
        require!((filled - enclosed).abs() <= 1e-6 * filled, "the polygon's sides cross");
        Ok(Self::flat(corners, indices))
    }

    /// A texture covers the box around the points.
    fn flat(points: &[Vec2], indices: Vec<u32>) -> Self {
        let (low, high) = points.iter().fold((Vec2::MAX, Vec2::MIN), |(low, high), &at| (low.min(at), high.max(at)));
        let vertex = |&at: &Vec2| {
            let uv = Vec2::new(at.x - low.x, high.y - at.y) / (high - low).max(Vec2::splat(f32::MIN_POSITIVE));
            Vertex { position: at.extend(0.0), normal: Vec3::Z, uv, color: WHITE }
        };
        Self::from_parts(points.iter().map(vertex).collect(), indices)
    }
}

fn fan(corners: u32) -> Vec<u32> {
    (2..corners).flat_map(|corner| [0, corner - 1, corner]).collect()
}
