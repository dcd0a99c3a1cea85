//! Following a node.

use fourfold_messages::{NodeId, Result, Transform};
use fourfold_motion::{Limits, SpringDamper};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Agent, FollowPath, Goal, MoveTo, Mover, Progress, check_vector};
use crate::scene::{Behaviour, Site};
use crate::{AnyComponent, World};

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

impl AnyComponent for Follow {}

impl Behaviour for Follow {
    const TYPE_NAME: &'static str = "Follow";

    fn validate(&self, world: &World, site: Site) -> Result<()> {
        let is_new =
            site.node.and_then(|node| world.get::<Self>(node).ok()).is_none_or(|old| old.target != self.target);
        Goal::Node(self.target).check(world, is_new)?;
        Goal::Node(self.target).check_leads(world, site.node)?;
        check_vector("offset", self.offset).and(check_vector("offset", self.local_offset))?;
        self.limits.map_or(Ok(()), Limits::check)
    }

    fn changed(world: &mut World, node: NodeId, old: Option<&Self>) {
        world.review_movers(node, old.is_none());
    }
}

impl Mover for Follow {
    fn is_outranked(world: &World, node: NodeId) -> bool {
        world.has::<MoveTo>(node) || world.has::<FollowPath>(node) || world.has::<Agent>(node)
    }

    fn leader(&self) -> Option<NodeId> {
        Some(self.target)
    }

    fn take_up(&mut self, velocity: Option<Vec3>) {
        self.velocity = velocity;
    }

    fn advance(&mut self, world: &mut World, node: NodeId, transform: &mut Transform) -> Progress {
        let Ok(target) = world.nodes.slot(self.target) else { return Progress::Moved };
        let (seen, arm) =
            (world.seen_from(Some(target), world.nodes.hierarchy.parent(node.slot())), self.local_offset.as_dvec3());
        let (goal, drift) = (seen.point(arm).as_vec3() + self.offset, seen.velocity_at(arm).as_vec3());
        let (from, delta) = (transform.position, world.time.delta());
        let before = self.velocity.unwrap_or_else(|| world.own_motion(node.slot()).0);
        let offset = goal - from - world.nodes.position_remainder(node.slot(), from);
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
        transform.position = if is_rigid { goal } else { world.nodes.shifted(node.slot(), from, shift) };
        self.velocity = Some(velocity);
        if jumped { Progress::Jumped } else { Progress::Moved }
    }
}
