//! Moving nodes without physics: what the movers share, and the order in which they run.

mod agent;
mod approach;
mod follow;
mod look;
mod path;
mod prediction;
mod servo;
mod steer;
mod velocity;

use std::marker::PhantomData;

use fourfold_messages::{NodeId, Result, Transform, WarningCode, require};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

pub use agent::Agent;
pub(crate) use agent::Crowd;
pub use approach::{MoveTo, RotateTo};
pub use follow::Follow;
pub use look::LookAt;
pub use path::FollowPath;
pub use servo::JointCommand;
pub use steer::Steer;
pub use velocity::Motion;

use crate::{AnyComponent, Authority, Character, Event, World};

/// A line of followers is put in order up to this length, which also ends a ring of them.
const LEADER_LIMIT: usize = 64;

/// A `T` has done what it was told. It is emitted on its node.
///
/// A [`MoveTo`], a [`RotateTo`] or a [`FollowPath`] has then been removed. An [`Agent`] or a [`JointCommand`] stays.
#[derive(Debug)]
pub struct Arrived<T> {
    /// The node.
    pub node: NodeId,
    kind: PhantomData<T>,
}

impl<T: AnyComponent> Event for Arrived<T> {}

/// Something to make for or look at. It is made from a node or a point.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Goal {
    /// Wherever a node is. Once it is despawned, whatever has it as a goal does nothing.
    Node(NodeId),
    /// A point in the space of the mover's parent.
    Point(Vec3),
}

impl From<NodeId> for Goal {
    fn from(node: NodeId) -> Self {
        Self::Node(node)
    }
}

impl From<Vec3> for Goal {
    fn from(point: Vec3) -> Self {
        Self::Point(point)
    }
}

impl Goal {
    /// `is_new` says whether it is just being given, since a node that was despawned later is no error.
    fn check(self, world: &World, is_new: bool) -> Result<()> {
        match self {
            Self::Node(node) if is_new => world.nodes.slot(node).map(drop).map_err(|error| error.context("its goal")),
            Self::Node(_) => Ok(()),
            Self::Point(point) => check_vector("goal", point),
        }
    }

    /// Refuses a node that would move with whatever follows it.
    fn check_leads(self, world: &World, follower: Option<NodeId>) -> Result<()> {
        if let (Self::Node(leader), Some(follower)) = (self, follower)
            && world.contains(leader)
        {
            let mut lineage = world.nodes.hierarchy.lineage(leader.slot());
            fourfold_messages::require_related!(
                lineage.all(|above| above != follower.slot()),
                "it cannot follow itself, or a node below it"
            );
        }
        Ok(())
    }

    /// Its position and velocity, in the space of a node's parent.
    fn locate(self, world: &World, slot: u32) -> Option<(Vec3, Vec3)> {
        match self {
            Self::Point(point) => Some((point, Vec3::ZERO)),
            Self::Node(node) => {
                let seen = world.seen_from(Some(world.nodes.slot(node).ok()?), world.nodes.hierarchy.parent(slot));
                Some((seen.origin.as_vec3(), seen.velocity.as_vec3()))
            }
        }
    }
}

fn check_vector(name: &str, vector: Vec3) -> Result<()> {
    require!(vector.length_squared().is_finite(), "its {name} {vector} is too large or not finite");
    Ok(())
}

fn check_direction(name: &str, vector: Vec3) -> Result<()> {
    require!(vector.try_normalize().is_some(), "its {name} {vector} has no direction");
    Ok(())
}

/// From 0 to 1, with no slope at either end.
pub(crate) fn smooth(share: f32) -> f32 {
    share * share * (3.0 - 2.0 * share)
}

/// A rotation's axis times its angle, the short way round.
pub(crate) fn short_turn(turn: Quat) -> Vec3 {
    turn.xyz().normalize_or_zero() * (2.0 * libm::atan2f(turn.xyz().length(), turn.w.abs())).copysign(turn.w)
}

/// The rotation that points one of a node's own axes along `direction`, with its own `up` as near to the parent's as it
/// can be.
fn facing(forward: Vec3, direction: Vec3, up: Vec3) -> Quat {
    let basis = |ahead, up| Transform::IDENTITY.looking_at(ahead, up).rotation;
    (basis(direction, up) * basis(forward, up).conjugate()).normalize()
}

/// What a mover did in a step.
#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Moved,
    Jumped,
    Arrived,
}

/// A component that moves its node by [`Authority::Kinematic`].
trait Mover: AnyComponent {
    /// Whether it is removed when it arrives.
    const LEAVES: bool = true;

    /// Whether another of the node's movers sets the same thing, and comes first.
    fn is_outranked(_world: &World, _node: NodeId) -> bool {
        false
    }

    /// The node that it follows, and so must wait for.
    fn leader(&self) -> Option<NodeId> {
        None
    }

    /// Sets its velocity, or with `None` has it take up the node's own when it next moves that.
    fn take_up(&mut self, _velocity: Option<Vec3>) {}

    fn advance(&mut self, world: &mut World, node: NodeId, transform: &mut Transform) -> Progress;
}

impl World {
    pub(crate) fn has_mover(&self, node: NodeId) -> bool {
        self.is_placed(node) || self.has::<Motion>(node) || self.has::<RotateTo>(node)
    }

    /// Whether a mover sets a node's position, where a [`Motion`] only adds to it.
    fn is_placed(&self, node: NodeId) -> bool {
        self.has::<MoveTo>(node)
            || self.has::<FollowPath>(node)
            || self.has::<Agent>(node)
            || self.has::<Follow>(node)
            || self.has::<Character>(node)
    }

    /// Has a node claimed while it has a mover, after one was added, changed or removed.
    pub(crate) fn review_movers(&mut self, node: NodeId, added: bool) {
        if added {
            self.nodes.claim_anew(node.slot(), Authority::Kinematic);
        } else if !self.has_mover(node) {
            self.nodes.release(node.slot(), Authority::Kinematic);
        }
    }

    /// Has a node's movers take up a velocity and an angular velocity in its parent's space, if they are to move it.
    /// Its [`Motion`] gets what no other does.
    pub(crate) fn set_own_motion(&mut self, node: NodeId, (velocity, spin): (Vec3, Vec3), is_kinematic: bool) {
        self.nodes.feign_trail(node.slot(), (velocity, spin), self.time.delta());
        if !(is_kinematic && velocity.is_finite() && spin.is_finite()) {
            return;
        }
        self.stores.edit(node, |mover: &mut MoveTo| mover.take_up(Some(velocity)));
        self.stores.edit(node, |mover: &mut Agent| mover.take_up(Some(velocity)));
        self.stores.edit(node, |mover: &mut Follow| mover.take_up(Some(velocity)));
        self.stores.edit(node, |mover: &mut RotateTo| mover.take_up(Some(spin)));
        let (is_placed, is_turned) = (self.is_placed(node), self.has::<RotateTo>(node));
        self.stores.edit(node, |motion: &mut Motion| {
            motion.velocity = if is_placed { motion.velocity } else { velocity };
            motion.angular_velocity = if is_turned { motion.angular_velocity } else { spin };
        });
    }

    /// The movers that do not wait for the solve.
    pub(crate) fn move_early(&mut self) {
        self.integrate_motion();
        self.run_movers::<MoveTo>();
        self.run_movers::<FollowPath>();
        self.gather_crowd();
        self.run_movers::<Agent>();
        self.run_movers::<RotateTo>();
        self.command_joints();
    }

    /// The movers that follow another node, each after those that move what it follows.
    pub(crate) fn move_late(&mut self) {
        let mut order = std::mem::take(&mut self.scratch.followers);
        let paths = self.iter::<FollowPath>().filter(|(_, path)| path.leader().is_some()).map(|(node, _)| (node, true));
        for (node, is_path) in paths.chain(self.iter::<Follow>().map(|(node, _)| (node, false))) {
            let leaders = std::iter::successors(Some(node), |&node| self.late_carrier(self.leader_of(node)?));
            order.push((leaders.take(LEADER_LIMIT).count(), node, is_path));
        }
        order.sort_unstable();
        for (_, node, is_path) in order.drain(..) {
            if is_path {
                self.step_mover::<FollowPath>(node)
            } else {
                self.step_mover::<Follow>(node)
            };
        }
        self.scratch.followers = order;
    }

    fn leader_of(&self, node: NodeId) -> Option<NodeId> {
        let slot = node.slot();
        self.stores
            .component(slot)
            .and_then(FollowPath::leader)
            .or_else(|| self.stores.component(slot).and_then(Follow::leader))
    }

    /// The nearest node that follows another, on or above this one.
    fn late_carrier(&self, node: NodeId) -> Option<NodeId> {
        let mut lineage =
            self.nodes.hierarchy.lineage(self.nodes.live(node).map(|_| node.slot())?).map(|slot| self.nodes.id(slot));
        lineage.find(|&above| self.leader_of(above).is_some())
    }

    fn run_movers<T: Mover>(&mut self) {
        let mut index = 0;
        while let Some((node, mover)) = self.stores.nth_mut::<T>(index) {
            let has_left = self.nodes.is_active(node.slot()) && mover.leader().is_none() && self.step_mover::<T>(node);
            // The last takes the place of one that leaves.
            index += usize::from(!has_left);
        }
    }

    /// Returns whether the mover has left.
    fn step_mover<T: Mover>(&mut self, node: NodeId) -> bool {
        let Some(mut mover) = self.stores.component::<T>(node.slot()).cloned() else { return false };
        let arrived = self.run_mover(node, &mut mover) == Some(Progress::Arrived);
        self.stores.edit(node, |held| *held = mover);
        let has_left = arrived && T::LEAVES && self.remove::<T>(node).is_ok();
        if arrived {
            self.announce_arrival::<T>(node);
        }
        has_left
    }

    fn run_mover<T: Mover>(&mut self, node: NodeId, mover: &mut T) -> Option<Progress> {
        let slot = node.slot();
        let mut gripped = self.grip(slot, Authority::Kinematic);
        if gripped.take_if(|_| T::is_outranked(self, node)).is_some()
            && self.nodes.mark_warned(slot, Authority::Kinematic)
        {
            let message = format_args!("another mover sets its position, so its {} is refused", T::TYPE_NAME);
            self.warn(WarningCode::AuthorityConflict, Some(node), message);
        }
        let progress = gripped.as_mut().map(|transform| mover.advance(self, node, transform));
        match gripped.map(Transform::checked) {
            Some(Ok(transform)) => self.put_down(slot, transform, progress == Some(Progress::Jumped)),
            _ => mover.take_up(None),
        }
        progress
    }

    fn announce_arrival<T: AnyComponent>(&mut self, node: NodeId) {
        self.events.post(Some(node), || Arrived::<T> { node, kind: PhantomData });
    }
}
