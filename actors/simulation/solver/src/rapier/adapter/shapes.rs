//! Our shapes as Rapier's.

use glam::Vec3;

use super::dim::{self, DIMENSION, narrow, narrow_pose};
use super::rp;
use crate::Shape;
use crate::shape::seat;

/// A shape that a scale has crushed flat is a speck, so that its collider goes on existing.
pub(super) fn build(shape: &Shape, scale: Vec3) -> rp::SharedShape {
    try_build(shape, scale).unwrap_or_else(|| rp::SharedShape::ball(1e-6))
}

fn try_build(shape: &Shape, scale: Vec3) -> Option<rp::SharedShape> {
    let round = |radius, axial| Shape::scaled_radius(radius, scale, axial, DIMENSION);
    Some(match shape {
        Shape::Cuboid { size } => rp::SharedShape::new(rp::Cuboid::new(narrow(size * scale) / 2.0)),
        Shape::Sphere { radius } => rp::SharedShape::ball(round(*radius, true)),
        Shape::Capsule { radius, length: 0.0 } => rp::SharedShape::ball(round(*radius, false)),
        Shape::Capsule { radius, length } => rp::SharedShape::capsule_y(length * scale.y / 2.0, round(*radius, false)),
        Shape::ConvexHull { points } => {
            rp::SharedShape::convex_hull(&points.iter().map(|&point| narrow(point * scale)).collect::<Vec<_>>())?
        }
        Shape::Compound { parts } => {
            let mut built = Vec::new();
            for part in parts.iter() {
                let (pose, scale) = seat(part.offset, part.rotation, scale);
                let (pose, shape) = (narrow_pose(pose), build(&part.shape, scale));
                match shape.as_compound() {
                    Some(pieces) => built.extend(pieces.shapes().iter().map(|(at, piece)| (pose * at, piece.clone()))),
                    None => built.push((pose, shape)),
                }
            }
            dim::compound(built)
        }
        _ => dim::build(shape, scale)?,
    })
}

/// About how much memory Rapier's form of a shape takes, with its tree and its neighbours.
pub(super) fn bytes(shape: &Shape) -> u64 {
    let bytes = match shape {
        Shape::ConvexHull { points } => 100 * points.len(),
        Shape::TriangleMesh { mesh } => 24 * mesh.vertices().len() + 112 * mesh.triangle_count(),
        Shape::HeightField { heights, .. } => 5 * heights.len(),
        Shape::Polygon { corners: points } | Shape::Polyline { points } | Shape::Chain { points, .. } => {
            80 * points.len()
        }
        Shape::Compound { parts } => return parts.iter().map(|part| 128 + bytes(&part.shape)).sum(),
        _ => 32,
    };
    bytes as u64
}
