//! The mesh that shows a soft body: its own surface, or a tube around a rope.

use std::f32::consts::TAU;

use fourfold_core::Result;
use fourfold_scene3d::Mesh;
use fourfold_solver::{Dimension, SoftBody, SoftForm, SoftShape};
use glam::{Vec2, Vec3};

/// How many vertices go round a rope. In 2D it is a ribbon.
fn sides(dimension: Dimension) -> u32 {
    if dimension == Dimension::Two { 2 } else { 8 }
}

/// Texture coordinates cover the box around it in its node's XY plane.
pub(super) fn at_rest(soft: &SoftBody, SoftForm { points, triangles }: SoftForm, dimension: Dimension) -> Result<Mesh> {
    if let SoftShape::Mesh { mesh } = &soft.shape {
        return Ok(mesh.clone());
    }
    let (sides, mut indices) = (sides(dimension), triangles.into_flattened());
    if matches!(soft.shape, SoftShape::Rope { .. }) {
        let faces = if dimension == Dimension::Two { 1 } else { sides };
        for (ring, side) in
            (0..points.len() as u32 - 1).flat_map(|ring| (0..faces).map(move |side| (ring * sides, side)))
        {
            let (here, next) = (ring + side, ring + (side + 1) % sides);
            indices.extend([here, next, next + sides, here, next + sides, here + sides]);
        }
    }
    let positions = vertices(soft, points, dimension);
    let (low, high) = positions.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &at| (low.min(at), high.max(at)));
    let size = (high - low).truncate().max(Vec2::splat(f32::MIN_POSITIVE));
    let uvs = positions.iter().map(|at| Vec2::new(at.x - low.x, high.y - at.y) / size).collect();
    Mesh::builder(positions.clone()).normals(vec![Vec3::Z; positions.len()]).uvs(uvs).indices(indices).build()
}

pub(super) fn vertices(soft: &SoftBody, points: Vec<Vec3>, dimension: Dimension) -> Vec<Vec3> {
    if let SoftShape::Mesh { mesh } = &soft.shape {
        return SoftForm::of_mesh(mesh).1.into_iter().map(|it| points[it as usize]).collect();
    }
    let SoftShape::Rope { radius, .. } = soft.shape else { return points };
    let (sides, mut across, mut tube) = (sides(dimension), Vec3::Z, Vec::new());
    for (index, &point) in points.iter().enumerate() {
        let along = (points[(index + 1).min(points.len() - 1)] - points[index.saturating_sub(1)]).normalize_or(Vec3::X);
        // Each ring's axes follow from those of the one before, so that the tube does not twist.
        across = across.reject_from_normalized(along).normalize_or(along.any_orthonormal_vector());
        tube.extend((0..sides).map(|side| {
            let (sin, cos) = libm::sincosf(TAU * side as f32 / sides as f32);
            point + (across.cross(along) * cos + across * sin) * radius
        }));
    }
    tube
}
