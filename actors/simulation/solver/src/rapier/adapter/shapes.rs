//! Our shapes as Rapier's.

use glam::Vec3;

use super::dim::{self, DIMENSION, narrow, narrow_pose};
use super::rp;
use crate::Shape;
use crate::shape::scaled_pose;

/// The least and the most metres that a shape extends along each axis. Beyond these, Parry's products leave the range of
/// its numbers.
pub(super) const EXTENTS: [f32; 2] = [1e-7, 1e6];

/// A shape that is crushed flat is a speck, so that its collider goes on existing. One that is too large is cut down.
pub(super) fn build(shape: &Shape, scale: Vec3, metre: f32) -> rp::SharedShape {
    let extent = shape.extent();
    let [least, most] = EXTENTS.map(|metres| Vec3::splat(metres * metre) / extent);
    let scale = Vec3::select(
        extent.cmpgt(Vec3::ZERO),
        scale.abs().max(least.min(Vec3::splat(1e30))).min(most).copysign(scale),
        scale,
    );
    try_build(shape, scale, metre).unwrap_or_else(|| rp::SharedShape::ball(1e-6 * metre))
}

fn try_build(shape: &Shape, scale: Vec3, metre: f32) -> Option<rp::SharedShape> {
    let (round, sizes) = (|radius, axial| Shape::scaled_radius(radius, scale, axial, DIMENSION), scale.abs());
    Some(match shape {
        Shape::Cuboid { size } => rp::SharedShape::new(rp::Cuboid::new(narrow(size * sizes) / 2.0)),
        Shape::Sphere { radius } => rp::SharedShape::ball(round(*radius, true)),
        Shape::Capsule { radius, length: 0.0 } => rp::SharedShape::ball(round(*radius, false)),
        Shape::Capsule { radius, length } => rp::SharedShape::capsule_y(length * sizes.y / 2.0, round(*radius, false)),
        Shape::ConvexHull { points } => {
            rp::SharedShape::convex_hull(&points.iter().map(|&point| narrow(point * scale)).collect::<Vec<_>>())?
        }
        Shape::Compound { parts } => {
            let mut built = Vec::new();
            for part in parts.iter() {
                let (pose, scale) = scaled_pose(part.offset, part.rotation, scale);
                let (pose, shape) = (narrow_pose(pose), build(&part.shape, scale, metre));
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

/// The least width of a solid. A surface has none, and gives its greatest.
pub(super) fn thickness(shape: &dyn rp::Shape) -> f32 {
    let width = 2.0 * shape.ccd_thickness();
    if width > 0.0 && width.is_finite() { width } else { shape.compute_local_aabb().extents().max_element() }
}

/// Whether any of it is curved.
pub(super) fn is_round(shape: &Shape) -> bool {
    match shape {
        Shape::Compound { parts } => parts.iter().any(|part| is_round(&part.shape)),
        _ => {
            matches!(shape, Shape::Sphere { .. } | Shape::Capsule { .. } | Shape::Cylinder { .. } | Shape::Cone { .. })
        }
    }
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
