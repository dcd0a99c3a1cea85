//! Casting rays at surfaces of triangles. Parry's own casts can pass between two triangles, as one that is straight down on a line of
//! a height field does. Here each triangle is wider by the rounding of its corners.

use glam::{DVec3, Vec3};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::query::RayCast;
use rapier3d::prelude::{FeatureId, HeightField, Ray, RayIntersection, Shape, TriMesh, Triangle};

/// The first hit of a ray that is in the shape's own space.
pub(super) fn cast_local_ray(shape: &dyn Shape, ray: &Ray, reach: f32) -> Option<RayIntersection> {
    match (shape.as_heightfield(), shape.as_trimesh()) {
        (Some(field), _) => on_height_field(field, ray, reach),
        (_, Some(mesh)) => on_mesh(mesh, ray, reach),
        _ => shape.cast_local_ray_and_get_normal(ray, reach, true),
    }
}

fn rounding(bounds: &Aabb) -> f32 {
    2.0 * f32::EPSILON * bounds.mins.abs().max(bounds.maxs.abs()).max_element()
}

/// Its normal faces the ray.
fn on_triangle(triangle: &Triangle, ray: &Ray, reach: f32, margin: f32) -> Option<RayIntersection> {
    let ([a, b, c], direction) =
        (triangle.vertices().map(|it| it.as_dvec3() - ray.origin.as_dvec3()), ray.dir.as_dvec3());
    let normal = (b - a).cross(c - a).try_normalize()?;
    let distance = a.dot(normal) / direction.dot(normal);
    let (point, margin) = (direction * distance, f64::from(margin));
    let is_within =
        |(from, to): (DVec3, DVec3)| (to - from).cross(point - from).dot(normal) >= -margin * from.distance(to);
    // The margins of a sliver's edges meet far beyond its tip.
    let is_hit = (0.0..=f64::from(reach)).contains(&distance)
        && [(a, b), (b, c), (c, a)].into_iter().all(is_within)
        && point.clamp(a.min(b).min(c), a.max(b).max(c)).distance(point) <= 2.0 * margin;
    let facing = normal * -direction.dot(normal).signum();
    is_hit.then(|| RayIntersection::new(distance as f32, facing.as_vec3(), FeatureId::Unknown))
}

fn on_mesh(mesh: &TriMesh, ray: &Ray, reach: f32) -> Option<RayIntersection> {
    let margin = rounding(&mesh.local_aabb());
    // The test of a box rounds by the distance from the ray's origin too.
    let padding = margin + 2.0 * f32::EPSILON * ray.origin.abs().max_element();
    let nearest = mesh.bvh().find_best(
        reach,
        |node, reach| node.aabb().loosened(padding).cast_local_ray(ray, reach, true).unwrap_or(f32::MAX),
        |index, reach| on_triangle(&mesh.triangle(index), ray, reach, margin),
    );
    nearest.map(|(_, hit)| hit)
}

/// It goes along the ray in pieces that are no longer than a cell.
fn on_height_field(field: &HeightField, ray: &Ray, reach: f32) -> Option<RayIntersection> {
    let margin = rounding(&field.local_aabb());
    let padding = 2.0 * margin + 2.0 * f32::EPSILON * ray.origin.abs().max_element();
    let (start, end) = field.local_aabb().loosened(padding).clip_ray_parameters(ray)?;
    let (start, length) = (start.max(0.0), end.min(reach) - start.max(0.0));
    let cells = ray.dir / Vec3::new(field.cell_width(), f32::INFINITY, field.cell_height()) * length;
    let pieces = (cells.abs().max_element().ceil() as usize).clamp(1, field.nrows() + field.ncols());
    let mut nearest: Option<RayIntersection> = None;
    for piece in (0..pieces).take_while(|_| length >= 0.0) {
        let [from, to] = [piece, piece + 1].map(|it| start + length * it as f32 / pieces as f32);
        let [near, far] = [from, to].map(|distance| ray.point_at(distance));
        field.map_elements_in_local_aabb(
            &Aabb::new(near.min(far), near.max(far)).loosened(padding),
            &mut |_, triangle| {
                nearest =
                    on_triangle(triangle, ray, nearest.map_or(reach, |hit| hit.time_of_impact), margin).or(nearest);
            },
        );
        if nearest.is_some_and(|hit| hit.time_of_impact <= to) {
            break;
        }
    }
    nearest
}
