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

/// The rotation that points one of a node's own axes along `direction`, with its +Y as near to `up` as it can be.
fn facing(forward: Vec3, direction: Vec3, up: Vec3) -> Quat {
    let basis = |ahead, up| Transform::IDENTITY.looking_at(ahead, up).rotation;
    (basis(direction, up) * basis(forward, Vec3::Y).conjugate()).normalize()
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

    /// Whether it follows another node, and so must wait until that has moved.
    fn is_late(&self) -> bool {
        false
    }

    /// It did not move the node in this step, so it must take up whatever velocity the node has when it next does.
    fn idle(&mut self) {}

    fn advance(&mut self, world: &mut World, node: NodeId, transform: &mut Transform) -> Progress;
}

impl World {
    /// Has a node claimed while it has a mover, after one was added or removed.
    pub(crate) fn review_movers(&mut self, node: NodeId) {
        let places = self.has::<MoveTo>(node)
            || self.has::<FollowPath>(node)
            || self.has::<Agent>(node)
            || self.has::<Follow>(node);
        if places || self.has::<Motion>(node) || self.has::<RotateTo>(node) || self.has::<Character>(node) {
            self.nodes.claim(node.slot(), Authority::Kinematic);
        } else {
            self.nodes.release(node.slot(), Authority::Kinematic);
        }
    }

    /// Has a node's movers take up a velocity and an angular velocity in its parent's space. Its [`Motion`] does only if it is to move it.
    pub(crate) fn set_own_motion(&mut self, node: NodeId, motion: (Vec3, Vec3), is_kinematic: bool) {
        self.nodes.feign_trail(node.slot(), motion, self.time.delta());
        self.stores.edit(node, MoveTo::idle);
        self.stores.edit(node, RotateTo::idle);
        self.stores.edit(node, Agent::idle);
        self.stores.edit(node, Follow::idle);
        if is_kinematic && motion.0.is_finite() && motion.1.is_finite() {
            self.stores.edit(node, |own: &mut Motion| (own.velocity, own.angular_velocity) = motion);
        }
    }

    /// The movers that do not wait for the solve.
    pub(crate) fn move_early(&mut self) {
        self.integrate_motion();
        self.run_movers::<MoveTo>(false);
        self.run_movers::<FollowPath>(false);
        self.gather_crowd();
        self.run_movers::<Agent>(false);
        self.run_movers::<RotateTo>(false);
        self.command_joints();
    }

    pub(crate) fn move_late(&mut self) {
        self.run_movers::<FollowPath>(true);
        self.run_movers::<Follow>(true);
    }

    fn run_movers<T: Mover>(&mut self, late: bool) {
        let mut arrived = Vec::new();
        for index in 0.. {
            let Some((node, mover)) = self.stores.nth_mut::<T>(index) else { break };
            if self.nodes.is_active(node.slot()) && mover.is_late() == late {
                let mut mover = mover.clone();
                arrived.extend((self.run_mover(node, &mut mover) == Some(Progress::Arrived)).then_some(node));
                self.stores.edit(node, |held| *held = mover);
            }
        }
        for node in arrived {
            if T::LEAVES {
                _ = self.remove::<T>(node);
            }
            self.announce_arrival::<T>(node);
        }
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
            _ => mover.idle(),
        }
        progress
    }

    fn announce_arrival<T: AnyComponent>(&mut self, node: NodeId) {
        self.events.post(Some(node), || Arrived::<T> { node, kind: PhantomData });
    }
}
