//! Following a node.

use fourfold_core::{NodeId, Result, Transform};
use fourfold_graph::{Authority, SceneGraph};
use fourfold_motion::{Limits, SpringDamper};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::agent::{Agent, Crowd};
use super::approach::MoveTo;
use super::path::FollowPath;
use super::{Goal, Mover, Progress, check_vector};
use crate::component::{Components, Descriptor, SAMPLE_NODE, Site, defaults};
use crate::physics::Physics;
use crate::{frames, velocity};

/// A move this many times longer than any velocity explains is a target that has been teleported.
const JUMP: f32 = 10.0;

/// A component that keeps its node with another, after everything else has moved. With a [`LookAt`](super::LookAt) it
/// is a chase camera.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Follow {
    /// The node to follow.
    pub target: NodeId,
    /// Where to be from it, along the axes of the follower's parent.
    pub offset: Vec3,
    /// What to add to that, along the target's own axes.
    pub local_offset: Vec3,
    spring: Option<SpringDamper>,
    limits: Option<Limits>,
    /// `None` until it has taken up the node's own.
    velocity: Option<Vec3>,
}

impl Follow {
    /// Exactly where a node is.
    pub const fn new(target: NodeId) -> Self {
        Self { target, offset: Vec3::ZERO, local_offset: Vec3::ZERO, spring: None, limits: None, velocity: None }
    }

    /// Sets where to be from the target, however that is turned.
    pub const fn offset(self, offset: Vec3) -> Self {
        Self { offset, ..self }
    }

    /// Sets where to be along the target's own axes, such as behind it.
    pub const fn local_offset(self, local_offset: Vec3) -> Self {
        Self { local_offset, ..self }
    }

    /// Has a spring pull it there.
    pub const fn spring(self, spring: SpringDamper) -> Self {
        Self { spring: Some(spring), ..self }
    }

    /// Sets its highest speed, and perhaps its highest acceleration.
    pub fn limits(self, max_speed: f32, max_acceleration: impl Into<Option<f32>>) -> Self {
        Self { limits: Some(Limits { speed: max_speed, acceleration: max_acceleration.into() }), ..self }
    }
}

impl Descriptor for Follow {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "Follow";
    const CLAIM: Option<Authority> = Some(Authority::Kinematic);

    defaults! { Follow = Follow::new(SAMPLE_NODE), needs target; }

    fn validate(&self, graph: &SceneGraph, _: &(), site: Site) -> Result<()> {
        let is_new =
            site.node.and_then(|node| graph.get::<Self>(node).ok()).is_none_or(|old| old.target != self.target);
        Goal::Node(self.target).check(graph, is_new)?;
        Goal::Node(self.target).check_leads(graph, site.node)?;
        check_vector("offset", self.offset).and(check_vector("offset", self.local_offset))?;
        self.limits.map_or(Ok(()), Limits::check)
    }
}

impl Mover for Follow {
    fn is_outranked(graph: &SceneGraph, node: NodeId) -> bool {
        graph.has::<MoveTo>(node) || graph.has::<FollowPath>(node) || graph.has::<Agent>(node)
    }

    fn leader(&self) -> Option<NodeId> {
        Some(self.target)
    }

    fn take_up(&mut self, velocity: Option<Vec3>) {
        self.velocity = velocity;
    }

    fn advance(
        &mut self,
        graph: &mut SceneGraph,
        physics: &Physics,
        _: &mut Crowd,
        node: NodeId,
        transform: &mut Transform,
    ) -> Progress {
        let Ok(target) = graph.nodes.slot(self.target) else { return Progress::Moved };
        let (seen, arm) = (
            frames::seen_from(graph, physics, Some(target), graph.nodes.hierarchy.parent(node.slot())),
            self.local_offset.as_dvec3(),
        );
        let (goal, drift) = (seen.point(arm).as_vec3() + self.offset, seen.velocity_at(arm).as_vec3());
        let (from, delta) = (transform.position, graph.time.delta());
        let before = self.velocity.unwrap_or_else(|| velocity::own_motion(graph, node.slot()).0);
        let offset = goal - from - graph.nodes.position_remainder(node.slot(), from);
        let (mut shift, mut velocity) = match self.spring {
            Some(spring) => spring.travel(before, offset, delta),
            None => (offset, (goal - from) / delta),
        };
        if let Some(limits) = self.limits {
            let wanted =
                if self.spring.is_some() { velocity } else { drift + limits.closing(offset - drift * delta, delta) };
            velocity = limits.towards(before, wanted, delta);
            shift = velocity * delta;
        }
        let is_rigid = self.spring.is_none() && self.limits.is_none();
        let jumped = is_rigid && velocity.length() > JUMP * drift.length().max(before.length());
        transform.position = if is_rigid { goal } else { graph.nodes.shifted(node.slot(), from, shift) };
        self.velocity = Some(velocity);
        if jumped { Progress::Jumped } else { Progress::Moved }
    }
}
