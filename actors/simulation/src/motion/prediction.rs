//! Where a node is going, and what it will hit.

use fourfold_messages::{NodeId, Ray, Result};
use fourfold_motion::Trajectory;
use fourfold_solver::{Body, BodyKind};
use glam::Vec3;

use crate::{Hit, Motion, QueryOptions, World};

/// Into how many straight pieces a trajectory is cut to be cast.
const PIECES: usize = 128;

impl World {
    /// Where a node will go in the next seconds, in the space of its physics world, if nothing gets in its way. A
    /// dynamic body's centre of mass falls, a [`Motion`] keeps its acceleration, and anything else its velocity.
    /// Damping and fields are left out.
    pub fn predict(&self, node: NodeId, seconds: f32) -> Result<Trajectory> {
        let slot = self.nodes.slot(node)?;
        if let Some(body) =
            self.get::<Body>(node).ok().filter(|body| body.kind == BodyKind::Dynamic && self.is_solved(slot))
        {
            let status = self.body(node)?;
            let gravity = self.gravity_at(self.space_of(slot), status.center_of_mass, body.gravity_scale);
            return Trajectory::ballistic(status.center_of_mass, status.velocity, gravity, seconds);
        }
        let seen = self.seen_from(Some(slot), self.space_of(slot).map(NodeId::slot));
        let acceleration = self.get::<Motion>(node).map_or(Vec3::ZERO, |motion| motion.acceleration);
        let acceleration = self.parent_in_space(slot).transform_vector3(acceleration);
        Trajectory::ballistic(seen.origin.as_vec3(), seen.velocity.as_vec3(), acceleration, seconds)
    }

    /// The first collider along a trajectory, taken as 128 straight pieces, and the time at which it is met. The hit's
    /// distance, and the query's reach, are along the way.
    pub fn cast_trajectory(&self, trajectory: &Trajectory, options: QueryOptions<'_>) -> Result<Option<(f32, Hit)>> {
        let (points, mut covered) = (trajectory.points(PIECES), 0.0);
        for (piece, ends) in points.windows(2).enumerate().filter(|(_, ends)| ends[0] != ends[1]) {
            let (ray, length) = (Ray::new(ends[0], ends[1] - ends[0]), ends[0].distance(ends[1]));
            if let Some(hit) = self.cast_ray(ray, options.part(covered, length))? {
                let time = trajectory.duration() * (piece as f32 + hit.distance / length) / PIECES as f32;
                return Ok(Some((time, Hit { distance: covered + hit.distance, ..hit })));
            }
            covered += length;
        }
        Ok(None)
    }
}
