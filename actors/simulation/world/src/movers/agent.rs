//! Agents, which steer by what they want, alone or in flocks.

use std::sync::Arc;

use fourfold_core::{NodeId, Result, Transform, require};
use fourfold_graph::{Authority, SceneGraph};
use fourfold_motion::{Limits, Neighbours, short_turn};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::approach::{MoveTo, RotateTo};
use super::path::FollowPath;
use super::steer::{AgentState, Steer};
use super::{Mover, Progress, check_direction, check_vector, facing};
use crate::component::{Components, Descriptor, Site, defaults};
use crate::physics::{Character, Physics};
use crate::velocity;

/// The most radians a second by which an agent's node turns to face its way.
const TURN_RATE: f32 = 10.0;

/// A component that moves its node, in its parent's space, towards the weighted mean of the velocities that its
/// behaviours want. With no wish, it stops. On a node with a [`Character`] it walks that, and so collides.
///
/// Agents with the same parent and the same flock see each other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Agent {
    limits: Limits,
    behaviours: Arc<Vec<(Steer, f32)>>,
    flock: u32,
    normal: Option<Vec3>,
    /// The node's axis that leads, and up.
    facing: Option<[Vec3; 2]>,
    route: Arc<[Vec3]>,
    /// How many of the route's corners it has passed.
    passed: usize,
    /// `None` until it has taken up the node's own.
    velocity: Option<Vec3>,
    whim: Option<Vec3>,
}

impl Agent {
    /// An agent with these limits, which wants nothing yet.
    pub fn new(max_speed: f32, max_acceleration: f32) -> Self {
        let limits = Limits { speed: max_speed, acceleration: Some(max_acceleration) };
        let (behaviours, route) = Default::default();
        Self { limits, behaviours, flock: 0, normal: None, facing: None, route, passed: 0, velocity: None, whim: None }
    }

    /// Adds a behaviour, with a weight against the others.
    pub fn steer(mut self, behaviour: Steer, weight: f32) -> Self {
        self.behaviours_mut().push((behaviour, weight));
        self
    }

    /// Adds separation, alignment and cohesion with the agents within a distance, in proportions that flock well.
    pub fn flocking(self, reach: f32) -> Self {
        self.steer(Steer::Separate(reach / 2.0), 3.0).steer(Steer::Align(reach), 1.0).steer(Steer::Cohere(reach), 0.4)
    }

    /// Sets the flock that it belongs to. The default is 0.
    pub fn flock(self, flock: u32) -> Self {
        Self { flock, ..self }
    }

    /// Keeps it in the plane across `normal`: `Vec3::Y` on the ground, or `Vec3::Z` in 2D.
    pub fn in_plane(self, normal: Vec3) -> Self {
        Self { normal: Some(normal), ..self }
    }

    /// Points one of the node's own axes along its way, and keeps its `up` axis near the parent's: +Y on the ground, or
    /// +Z in 2D.
    pub fn facing(self, forward: Vec3, up: Vec3) -> Self {
        Self { facing: Some([forward, up]), ..self }
    }

    /// Its behaviours with their weights, to change.
    pub fn behaviours_mut(&mut self) -> &mut Vec<(Steer, f32)> {
        Arc::make_mut(&mut self.behaviours)
    }

    /// Has it also want, with a weight of 1, to pass these points and stop at the last, where it has
    /// [arrived](super::Arrived).
    pub fn set_route(&mut self, route: impl Into<Arc<[Vec3]>>) {
        (self.route, self.passed) = (route.into(), 0);
    }

    /// The points that it has yet to reach.
    pub fn route(&self) -> &[Vec3] {
        self.route.get(self.passed..).unwrap_or_default()
    }

    /// The velocity of its latest step.
    pub fn velocity(&self) -> Vec3 {
        self.velocity.unwrap_or_default()
    }

    /// How far it looks for other agents.
    fn reach(&self) -> f32 {
        self.behaviours.iter().map(|(behaviour, _)| behaviour.reach()).fold(0.0, f32::max)
    }

    fn flat(&self, vector: Vec3) -> Vec3 {
        self.normal.map_or(vector, |normal| vector.reject_from(normal))
    }

    /// The velocity that its route wants. It slows for a corner by how sharp that is, so as not to swing wide.
    fn follow_route(&mut self, agent: &AgentState, delta: f32) -> Option<Vec3> {
        let (most, speed) = (self.limits.acceleration? * delta, agent.velocity.length());
        loop {
            let offset = self.flat(*self.route().first()? - agent.position);
            let is_last = self.route().len() == 1;
            let is_there = match is_last {
                true => speed <= most * 2.0 && offset.length() <= self.limits.speed * delta,
                false => offset.length() <= self.limits.speed * delta * 3.0,
            };
            if !is_there {
                let onwards = self.route().get(1).map_or(Vec3::ZERO, |&next| self.flat(next - self.route()[0]));
                let straightness = offset.normalize_or_zero().dot(onwards.normalize_or_zero()).max(0.0);
                let through = self.limits.closing(onwards, delta).length() * straightness * straightness;
                let closing = self.limits.closing(offset, delta);
                return Some(closing.normalize_or_zero() * (closing.length_squared() + through * through).sqrt());
            }
            self.passed += 1;
        }
    }
}

impl Descriptor for Agent {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "Agent";
    const CLAIM: Option<Authority> = Some(Authority::Kinematic);

    defaults! { Agent = Agent::new(1.0, 1.0), needs limits => runs whim; }

    fn acts_on_state(&self) -> bool {
        true
    }

    fn validate(&self, graph: &SceneGraph, _: &(), site: Site) -> Result<()> {
        let old = site.node.and_then(|node| graph.get::<Self>(node).ok());
        for &(behaviour, weight) in self.behaviours.iter() {
            require!(
                weight >= 0.0 && weight.is_finite(),
                "the weight {weight} of {behaviour:?} is negative or not finite"
            );
            behaviour
                .check(graph, old.is_none_or(|old| old.behaviours.iter().all(|(known, _)| *known != behaviour)))?;
        }
        self.facing.into_iter().flatten().chain(self.normal).try_for_each(|axis| check_direction("axis", axis))?;
        self.route.iter().try_for_each(|&point| check_vector("route's point", point))?;
        self.limits.check()
    }
}

impl Mover for Agent {
    const LEAVES: bool = false;

    fn is_outranked(graph: &SceneGraph, node: NodeId) -> bool {
        graph.has::<MoveTo>(node) || graph.has::<FollowPath>(node)
    }

    fn take_up(&mut self, velocity: Option<Vec3>) {
        self.velocity = velocity.map(|velocity| self.flat(velocity));
    }

    fn advance(
        &mut self,
        graph: &mut SceneGraph,
        physics: &Physics,
        crowd: &mut Crowd,
        node: NodeId,
        transform: &mut Transform,
    ) -> Progress {
        let (delta, had_route) = (graph.time.delta(), !self.route().is_empty());
        let velocity = self.velocity.unwrap_or_else(|| self.flat(velocity::own_motion(graph, node.slot()).0));
        let rate = |(behaviour, _): &(Steer, f32)| if let Steer::Wander(rate) = behaviour { Some(*rate) } else { None };
        if let Some(rate) = self.whim.map_or(Some(1.0), |_| self.behaviours.iter().find_map(rate)) {
            let nudge = graph.random.point(Vec3::NEG_ONE, Vec3::ONE) * rate * (1.5 * delta).sqrt();
            self.whim = Some(self.flat(self.whim.unwrap_or_default() + nudge).normalize_or_zero());
        }
        if self.reach() > 0.0 {
            crowd.look_around(node, self.reach());
        }
        let whim = self.whim.unwrap_or_default();
        let agent =
            AgentState { node, position: transform.position, velocity, limits: self.limits, normal: self.normal, whim };
        let of_route = self.follow_route(&agent, delta).map(|wish| (wish, 1.0));
        let wishes = self.behaviours.iter().filter_map(|&(behaviour, weight)| {
            Some((behaviour.desired_velocity(graph, physics, crowd, &agent)?, weight))
        });
        let (sum, total) = wishes
            .chain(of_route)
            .fold((Vec3::ZERO, 0.0), |sum, (wish, weight)| (sum.0 + wish * weight, sum.1 + weight));
        let velocity = self.limits.towards(velocity, self.flat(sum / total.max(f32::MIN_POSITIVE)), delta);
        self.velocity = Some(velocity);
        if graph.has::<Character>(node) {
            physics.walk_character(graph, node, velocity);
        } else {
            transform.position = graph.nodes.shifted(node.slot(), transform.position, velocity * delta);
        }
        let is_under_way = velocity.length() > 0.01 * self.limits.speed && !graph.has::<RotateTo>(node);
        if let Some([forward, up]) = self.facing.filter(|_| is_under_way) {
            let turn = short_turn(facing(forward, velocity, up) * transform.rotation.conjugate());
            transform.rotation =
                (Quat::from_scaled_axis(turn.clamp_length_max(TURN_RATE * delta)) * transform.rotation).normalize();
        }
        if had_route && self.route().is_empty() { Progress::Arrived } else { Progress::Moved }
    }
}

#[derive(Clone, Copy)]
struct Member {
    node: NodeId,
    /// Its parent's slot, and its flock.
    company: (Option<u32>, u32),
    position: Vec3,
    velocity: Vec3,
}

/// The agents as they were before any of them moved in this step, in the order of their ids.
#[derive(Default)]
pub(crate) struct Crowd {
    members: Vec<Member>,
    index: Neighbours,
    seen: Vec<(Vec3, Vec3)>,
}

impl Crowd {
    /// Notes the way to each agent of this one's flock that is within reach, and its velocity.
    fn look_around(&mut self, node: NodeId, reach: f32) {
        self.seen.clear();
        let Ok(own) = self.members.binary_search_by_key(&node, |member| member.node).map(|index| self.members[index])
        else {
            return;
        };
        self.index.around(own.position, reach, |index, offset| {
            let other = &self.members[index];
            if other.company == own.company && other.node != node {
                self.seen.push((offset, other.velocity));
            }
        });
    }

    /// Adds up `term` of those that were last noted and are within reach, if there are any.
    #[inline]
    pub(super) fn sum(&self, reach: f32, term: impl Fn(Vec3, Vec3) -> Vec3) -> Option<Vec3> {
        let near = self.seen.iter().filter(|(offset, _)| offset.length_squared() <= reach * reach);
        near.map(|&(offset, velocity)| term(offset, velocity)).reduce(|sum, term| sum + term)
    }
}

pub(super) fn gather_crowd(graph: &mut SceneGraph, crowd: &mut Crowd) {
    let mut reach = 0.0;
    crowd.members.clear();
    for (node, agent) in graph.iter::<Agent>() {
        reach = agent.reach().max(reach);
        let (company, position) =
            ((graph.nodes.hierarchy.parent(node.slot()), agent.flock), graph.nodes.local(node.slot()).position);
        crowd.members.push(Member { node, company, position, velocity: agent.velocity() });
    }
    if reach > 0.0 {
        crowd.members.sort_unstable_by_key(|member| member.node);
        crowd.index.rebuild(crowd.members.iter().map(|member| member.position), reach);
    }
}
