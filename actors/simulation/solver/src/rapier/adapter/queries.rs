//! Questions about where things are.

use fourfold_core::NodeId;
use fourfold_scene3d::Ray;
use glam::Vec3;

use super::dim::{DIMENSION, cast_local_ray, narrow, narrow_pose, widen};
use super::engine::parry::query::ShapeCastOptions;
use super::engine::parry::shape::TypedCompositeShape;
use super::{Rapier, rp, unpack};
use crate::{Dimension, Impact, Pose, QueryFilter};

/// A collider that a surface passes through is cut into this many cells each way.
const CELLS: usize = 4;

fn ask<R>(solver: &Rapier, admit: QueryFilter<'_>, question: impl FnOnce(rp::QueryPipeline<'_>) -> R) -> R {
    let doomed: Vec<_> =
        solver.book.doomed_softs.iter().map(|&soft| Some(solver.world.soft_bodies[soft].root_body())).collect();
    let admit = |_, collider: &rp::Collider| {
        collider.is_enabled() && !doomed.contains(&collider.parent()) && admit(unpack(collider.user_data))
    };
    question(solver.world.query_pipeline_with_filter(rp::QueryFilter::new().predicate(&admit)))
}

fn owner(solver: &Rapier, handle: rp::ColliderHandle) -> NodeId {
    unpack(solver.world.colliders[handle].user_data)
}

fn struck(collider: NodeId, ray: Ray, hit: rp::RayIntersection) -> Impact {
    let distance = hit.time_of_impact;
    Impact { collider, distance, point: ray.origin + ray.direction * distance, normal: widen(hit.normal) }
}

pub(super) fn cast_ray_at(
    shape: &dyn rp::Shape,
    pose: &rp::Pose,
    ray: &rp::Ray,
    reach: f32,
) -> Option<rp::RayIntersection> {
    cast_local_ray(shape, &ray.inverse_transform_by(pose), reach).map(|hit| hit.transform_by(pose))
}

/// The hit on the collider of one leaf of the world's tree, if that is admitted.
fn cast_ray_at_leaf(
    world: &rp::QueryPipeline<'_>,
    leaf: u32,
    ray: &rp::Ray,
    reach: f32,
) -> Option<rp::RayIntersection> {
    world.map_typed_part_at(leaf, |pose, shape, _| cast_ray_at(shape, pose?, ray, reach))?
}

fn owner_of_leaf(solver: &Rapier, leaf: u32) -> Option<NodeId> {
    solver.world.colliders.get_unknown_gen(leaf).map(|(collider, _)| unpack(collider.user_data))
}

pub(super) fn cast_ray(solver: &Rapier, ray: Ray, reach: f32, admit: QueryFilter<'_>) -> Option<Impact> {
    let cast = rp::Ray::new(narrow(ray.origin), narrow(ray.direction));
    let (leaf, hit) = ask(solver, admit, |world| {
        let at_leaf = |leaf, reach| cast_ray_at_leaf(&world, leaf, &cast, reach);
        world.bvh.find_best(reach, |node, reach| node.cast_ray(&cast, reach), at_leaf)
    })?;
    Some(struck(owner_of_leaf(solver, leaf)?, ray, hit))
}

pub(super) fn cast_ray_through(solver: &Rapier, ray: Ray, reach: f32, admit: QueryFilter<'_>) -> Vec<Impact> {
    let cast = rp::Ray::new(narrow(ray.origin), narrow(ray.direction));
    ask(solver, admit, |world| {
        let hit = |leaf| Some(struck(owner_of_leaf(solver, leaf)?, ray, cast_ray_at_leaf(&world, leaf, &cast, reach)?));
        world.bvh.leaves(|node| node.cast_ray(&cast, reach) < f32::MAX).filter_map(hit).collect()
    })
}

pub(super) fn cast_shape(
    solver: &Rapier,
    shape: &rp::SharedShape,
    from: Pose,
    direction: Vec3,
    reach: f32,
    admit: QueryFilter<'_>,
) -> Option<Impact> {
    let options = ShapeCastOptions::with_max_time_of_impact(reach);
    let (handle, hit) =
        ask(solver, admit, |world| world.cast_shape(&narrow_pose(from), narrow(direction), &**shape, options))?;
    let (point, normal) = (widen(hit.witness1), widen(hit.normal1));
    Some(Impact { collider: owner(solver, handle), distance: hit.time_of_impact, point, normal })
}

pub(super) fn overlap(solver: &Rapier, shape: &rp::SharedShape, pose: Pose, admit: QueryFilter<'_>) -> Vec<NodeId> {
    ask(solver, admit, |world| {
        world.intersect_shape(narrow_pose(pose), &**shape).map(|(_, hit)| unpack(hit.user_data)).collect()
    })
}

pub(super) fn contain_point(solver: &Rapier, point: Vec3, admit: QueryFilter<'_>) -> Vec<NodeId> {
    ask(solver, admit, |world| world.intersect_point(narrow(point)).map(|(_, hit)| unpack(hit.user_data)).collect())
}

pub(super) fn nearest(solver: &Rapier, point: Vec3, reach: f32, admit: QueryFilter<'_>) -> Option<Impact> {
    let (handle, found) = ask(solver, admit, |world| world.project_point(narrow(point), reach, true))?;
    let away = widen(narrow(point) - found.point);
    let (distance, normal) = (away.length(), away.normalize_or_zero());
    Some(Impact { collider: owner(solver, handle), distance, point: widen(found.point), normal })
        .filter(|_| distance <= reach)
}

pub(super) fn displacement(solver: &Rapier, node: NodeId, point: Vec3, normal: Vec3) -> (f32, Vec3) {
    let (mut volume, mut moment) = (0.0, Vec3::ZERO);
    for &handle in solver.rigid(node).map_or(&[][..], rp::RigidBody::colliders) {
        let collider = &solver.world.colliders[handle];
        let whole = solver.entry_of(handle).map_or(0.0, |entry| entry.volume);
        let (bounds, pose) = (collider.shape().compute_local_aabb(), collider.position());
        let cell = widen(bounds.extents()) / CELLS as f32;
        let thickness = widen(pose.rotation.inverse() * narrow(normal)).abs().dot(cell).max(f32::MIN_POSITIVE);
        let layers = if DIMENSION == Dimension::Three { CELLS } else { 1 };
        let middle = |index: usize| {
            let place =
                Vec3::from_array([index % CELLS, index / CELLS % CELLS, index / (CELLS * CELLS)].map(|n| n as f32));
            bounds.mins + narrow((place + 0.5) * cell)
        };
        let cells = (0..CELLS * CELLS * layers).map(middle);
        let mut inside: Vec<_> = cells.clone().filter(|&at| collider.shape().contains_local_point(at)).collect();
        if inside.is_empty() {
            inside.extend(cells);
        }
        for at in inside.iter().map(|&at| widen(pose * at)) {
            let wet = ((point - at).dot(normal) / thickness + 0.5).clamp(0.0, 1.0);
            let share = wet * whole / inside.len() as f32;
            volume += share;
            moment += (at - normal * thickness * (1.0 - wet) / 2.0) * share;
        }
    }
    (volume, if volume > 0.0 { moment / volume } else { point })
}
