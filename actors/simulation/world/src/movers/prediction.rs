//! Where a node is going, and what it will hit.

use fourfold_core::{NodeId, Result};
use fourfold_graph::SceneGraph;
use fourfold_motion::Trajectory;
use fourfold_scene3d::Ray;
use fourfold_solver::{Body, BodyKind};
use glam::Vec3;

use crate::component::Components;
use crate::frames;
use crate::physics::{Hit, Physics, QueryOptions};
use crate::velocity::Motion;

/// Into how many straight pieces a trajectory is cut to be cast.
const PIECES: usize = 128;

pub(crate) fn predict(graph: &SceneGraph, physics: &Physics, node: NodeId, seconds: f32) -> Result<Trajectory> {
    let slot = graph.nodes.slot(node)?;
    if let Some(body) =
        graph.get::<Body>(node).ok().filter(|body| body.kind == BodyKind::Dynamic && physics.is_solved(graph, slot))
    {
        let status = physics.body_status(graph, node)?;
        let gravity =
            physics.gravity_at(graph, physics.space_of(graph, slot), status.center_of_mass, body.gravity_scale);
        return Trajectory::ballistic(status.center_of_mass, status.velocity, gravity, seconds);
    }
    let seen = frames::seen_from(graph, physics, Some(slot), physics.space_of(graph, slot).map(NodeId::slot));
    let acceleration = graph.get::<Motion>(node).map_or(Vec3::ZERO, |motion| motion.acceleration);
    let acceleration = physics.parent_in_space(graph, slot).transform_vector3(acceleration);
    Trajectory::ballistic(seen.origin.as_vec3(), seen.velocity.as_vec3(), acceleration, seconds)
}

pub(crate) fn cast_trajectory(
    graph: &SceneGraph,
    physics: &Physics,
    trajectory: &Trajectory,
    options: QueryOptions<'_>,
) -> Result<Option<(f32, Hit)>> {
    let (points, mut covered) = (trajectory.points(PIECES), 0.0);
    for (piece, ends) in points.windows(2).enumerate().filter(|(_, ends)| ends[0] != ends[1]) {
        let (ray, length) = (Ray::new(ends[0], ends[1] - ends[0]), ends[0].distance(ends[1]));
        if let Some(hit) = physics.cast_ray(graph, ray, options.part(covered, length))? {
            let time = trajectory.duration() * (piece as f32 + hit.distance / length) / PIECES as f32;
            return Ok(Some((time, Hit { distance: covered + hit.distance, ..hit })));
        }
        covered += length;
    }
    Ok(None)
}
