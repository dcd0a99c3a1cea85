//! Steering behaviours: the velocity that each would like an agent to have.

use fourfold_core::{NodeId, Result, require};
use fourfold_graph::SceneGraph;
use fourfold_motion::{Limits, predict};
use fourfold_scene3d::Ray;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::agent::Crowd;
use super::{Goal, check_vector};
use crate::physics::{Physics, QueryOptions};

/// One thing that an [`Agent`](super::Agent) wants. Places are in the space of its parent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Steer {
    /// To head for a goal at full speed.
    Seek(Goal),
    /// To get away from a goal while it is within a distance.
    Flee(Goal, f32),
    /// To come to a stop at a goal.
    Arrive(Goal),
    /// To head for where a node will be.
    Pursue(NodeId),
    /// To get away from where a node will be, while it is within a distance.
    Evade(NodeId, f32),
    /// To roam. The number is about how many radians its wish turns in a second. It draws on `World::random`.
    Wander(f32),
    /// To keep away from the agents of its flock within a distance.
    Separate(f32),
    /// To go the way of the agents of its flock within a distance.
    Align(f32),
    /// To join the agents of its flock within a distance.
    Cohere(f32),
    /// To stay in the box between two corners.
    Contain(Vec3, Vec3),
    /// To turn away from colliders that are within a distance ahead.
    Avoid(f32),
}

/// An agent, as its behaviours see it.
pub(super) struct AgentState {
    pub(super) node: NodeId,
    pub(super) position: Vec3,
    pub(super) velocity: Vec3,
    pub(super) limits: Limits,
    pub(super) normal: Option<Vec3>,
    /// Of unit length.
    pub(super) whim: Vec3,
}

impl Steer {
    pub(super) fn check(self, graph: &SceneGraph, is_new: bool) -> Result<()> {
        let (goal, size) = match self {
            Self::Seek(goal) | Self::Arrive(goal) => (Some(goal), 1.0),
            Self::Flee(goal, size) => (Some(goal), size),
            Self::Pursue(node) => (Some(node.into()), 1.0),
            Self::Evade(node, size) => (Some(node.into()), size),
            Self::Wander(size) | Self::Separate(size) | Self::Align(size) | Self::Cohere(size) | Self::Avoid(size) => {
                (None, size)
            }
            Self::Contain(low, high) => {
                require!(low.cmple(high).all(), "the box from {low} to {high} is inside out");
                return check_vector("box", high - low);
            }
        };
        require!(size > 0.0 && size.is_finite(), "the number in {self:?} must be positive");
        goal.map_or(Ok(()), |goal| goal.check(graph, is_new))
    }

    /// How far it looks for other agents.
    pub(super) fn reach(self) -> f32 {
        if let Self::Separate(reach) | Self::Align(reach) | Self::Cohere(reach) = self { reach } else { 0.0 }
    }

    /// The velocity that it wants, if it has a wish now.
    pub(super) fn desired_velocity(
        self,
        graph: &SceneGraph,
        physics: &Physics,
        crowd: &Crowd,
        agent: &AgentState,
    ) -> Option<Vec3> {
        let AgentState { position, velocity, limits, .. } = *agent;
        let locate =
            |goal: Goal| goal.locate(graph, physics, agent.node.slot()).map(|(at, moving)| (at - position, moving));
        let ahead = |(offset, moving): (Vec3, Vec3)| {
            offset + moving * predict::intercept(offset, moving, limits.speed).unwrap_or(offset.length() / limits.speed)
        };
        let way = match self {
            Self::Seek(goal) => locate(goal)?.0,
            Self::Flee(goal, range) => -locate(goal).filter(|(offset, _)| offset.length() < range)?.0,
            Self::Arrive(goal) => return Some(limits.closing(locate(goal)?.0, graph.time.delta())),
            Self::Pursue(node) => ahead(locate(node.into())?),
            Self::Evade(node, range) => {
                let (offset, moving) = locate(node.into()).filter(|(offset, _)| offset.length() < range)?;
                let time = predict::closest_approach(offset, moving).min(offset.length() / limits.speed);
                -(offset + moving * time / 2.0)
            }
            Self::Wander(_) => velocity.normalize_or_zero() + agent.whim * 0.7,
            Self::Separate(reach) => {
                // Two at one place part along their own whims.
                let away = |offset: Vec3| (-offset).normalize_or(agent.whim) * (1.0 - offset.length() / reach);
                let push = crowd.sum(reach, |offset, _| away(offset))?;
                return Some(velocity + push.clamp_length_max(1.0) * limits.speed);
            }
            Self::Align(reach) => crowd.sum(reach, |_, velocity| velocity)?,
            Self::Cohere(reach) => crowd.sum(reach, |offset, _| offset)?,
            Self::Contain(low, high) => {
                let stop = position + velocity * velocity.length() / limits.acceleration?;
                let back = (stop.clamp(low, high) - stop).try_normalize()?;
                return Some(velocity.reject_from_normalized(back) + back * limits.speed);
            }
            Self::Avoid(reach) => return avoid(graph, physics, agent, reach),
        };
        Some(way.try_normalize()? * limits.speed)
    }
}

/// Slides along the nearest collider that a feeler meets, and away from it the more the nearer it is.
fn avoid(graph: &SceneGraph, physics: &Physics, agent: &AgentState, reach: f32) -> Option<Vec3> {
    let (slot, heading) = (agent.node.slot(), agent.velocity.try_normalize()?);
    let (space, outwards) = (physics.space_of(graph, slot), physics.parent_in_space(graph, slot));
    let is_other = |node: NodeId| graph.nodes.hierarchy.lineage(node.slot()).all(|above| above != slot);
    let feel = |feeler: Vec3| {
        let ray = Ray::new(outwards.transform_point3(agent.position), outwards.transform_vector3(feeler * reach));
        let options = QueryOptions::new().within(space).reach(ray.direction.length()).filter(&is_other);
        physics.cast_ray(graph, ray, options).ok()?.map(|hit| (hit.distance / ray.direction.length(), hit.normal))
    };
    // Short feelers to the sides keep it from grazing what the long one has just cleared.
    let (side, other) = agent
        .normal
        .map_or(heading.any_orthonormal_pair(), |normal| (heading.cross(normal).normalize_or_zero(), Vec3::ZERO));
    let aside = [side, -side, other, -other]
        .into_iter()
        .filter(|&side| side != Vec3::ZERO)
        .map(|side| heading * 0.3 + side * 0.2);
    let (share, normal) = aside.chain([heading]).filter_map(feel).min_by(|a, b| a.0.total_cmp(&b.0))?;
    let normal = outwards.inverse().transform_vector3(normal).try_normalize()?;
    let along = heading.reject_from_normalized(normal).normalize_or(side);
    Some((along + normal * (1.0 - share)).normalize_or(normal) * agent.limits.speed)
}
