//! The world's calls for movers.

use fourfold_core::{NodeId, Result};
use fourfold_motion::{PathPlanner, Trajectory};
use glam::Vec3;

use super::World;
use crate::movers;
use crate::movers::Agent;
use crate::physics::{Hit, QueryOptions};

impl World {
    /// Has a planner find an agent's route to a place in its parent's space. Returns whether there is one. If not, the
    /// agent keeps the route that it had.
    pub fn navigate(&mut self, agent: NodeId, planner: &(impl PathPlanner + ?Sized), to: Vec3) -> Result<bool> {
        self.get::<Agent>(agent)?;
        let Some(route) = planner.plan(self.transform(agent)?.position, to)? else { return Ok(false) };
        self.modify(agent, |agent: &mut Agent| agent.set_route(route)).map(|()| true)
    }

    /// Where a node will go in the next seconds, in the space of its physics world, if nothing gets in its way. A
    /// dynamic body's centre of mass falls, a [`Motion`](crate::Motion) keeps its acceleration, and anything else its velocity.
    /// Damping and fields are left out.
    pub fn predict(&self, node: NodeId, seconds: f32) -> Result<Trajectory> {
        movers::predict(&self.graph, &self.physics, node, seconds)
    }

    /// The first collider along a trajectory, taken as 128 straight pieces, and the time at which it is met. The hit's
    /// distance, and the query's reach, are along the way.
    pub fn cast_trajectory(&self, trajectory: &Trajectory, options: QueryOptions<'_>) -> Result<Option<(f32, Hit)>> {
        movers::cast_trajectory(&self.graph, &self.physics, trajectory, options)
    }
}
