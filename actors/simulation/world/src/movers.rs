//! Moving nodes without physics: what the movers share, and the order in which they run.

mod agent;
mod approach;
mod follow;
mod look;
mod path;
mod prediction;
mod servo;
mod steer;

use std::marker::PhantomData;

use fourfold_core::{NodeId, Result, Transform, WarningCode, require};
use fourfold_graph::{Authority, Data, Event, SceneGraph};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::component::{Components, Descriptor};
use crate::physics::{Character, Physics};
use crate::velocity::Motion;
use crate::{frames, targets, velocity};
pub use agent::Agent;
pub(crate) use agent::Crowd;
use agent::gather_crowd;
pub use approach::{MoveTo, RotateTo};
pub use follow::Follow;
pub use look::LookAt;
pub(crate) use look::aim_lookers;
pub use path::FollowPath;
pub(crate) use prediction::{cast_trajectory, predict};
pub use servo::JointCommand;
use servo::command_joints;
pub use steer::Steer;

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

impl<T: Data> Event for Arrived<T> {}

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
    fn check(self, graph: &SceneGraph, is_new: bool) -> Result<()> {
        match self {
            Self::Node(node) if is_new => graph.nodes.slot(node).map(drop).map_err(|error| error.context("its goal")),
            Self::Node(_) => Ok(()),
            Self::Point(point) => check_vector("goal", point),
        }
    }

    /// Refuses a node that would move with whatever follows it.
    fn check_leads(self, graph: &SceneGraph, follower: Option<NodeId>) -> Result<()> {
        if let (Self::Node(leader), Some(follower)) = (self, follower)
            && graph.contains(leader)
        {
            let mut lineage = graph.nodes.hierarchy.lineage(leader.slot());
            fourfold_core::require_related!(
                lineage.all(|above| above != follower.slot()),
                "it cannot follow itself, or a node below it"
            );
        }
        Ok(())
    }

    /// Its position and velocity, in the space of a node's parent.
    fn locate(self, graph: &SceneGraph, physics: &Physics, slot: u32) -> Option<(Vec3, Vec3)> {
        match self {
            Self::Point(point) => Some((point, Vec3::ZERO)),
            Self::Node(node) => {
                let seen = frames::seen_from(
                    graph,
                    physics,
                    Some(graph.nodes.slot(node).ok()?),
                    graph.nodes.hierarchy.parent(slot),
                );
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

/// The rotation that points one of a node's own axes along `direction`, with its own `up` as near to the parent's as it
/// can be.
fn facing(forward: Vec3, direction: Vec3, up: Vec3) -> Quat {
    let basis = |ahead, up| Transform::IDENTITY.looking_at(ahead, up).rotation;
    (basis(direction, up) * basis(forward, up).conjugate()).normalize()
}

/// The followers of one step: how many lead each, its node, and whether it is on a path.
pub(crate) type Followers = Vec<(usize, NodeId, bool)>;

/// What a mover did in a step.
#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Moved,
    Jumped,
    Arrived,
}

/// A component that moves its node by [`Authority::Kinematic`].
trait Mover: Descriptor<Subsystem = ()> {
    /// Whether it is removed when it arrives.
    const LEAVES: bool = true;

    /// Whether another of the node's movers sets the same thing, and comes first.
    fn is_outranked(_graph: &SceneGraph, _node: NodeId) -> bool {
        false
    }

    /// The node that it follows, and so must wait for.
    fn leader(&self) -> Option<NodeId> {
        None
    }

    /// Sets its velocity, or with `None` has it take up the node's own when it next moves that.
    fn take_up(&mut self, _velocity: Option<Vec3>) {}

    fn advance(
        &mut self,
        graph: &mut SceneGraph,
        physics: &Physics,
        crowd: &mut Crowd,
        node: NodeId,
        transform: &mut Transform,
    ) -> Progress;
}

/// Whether a mover sets a node's position, where a [`Motion`] only adds to it.
fn is_placed(graph: &SceneGraph, node: NodeId) -> bool {
    graph.has::<MoveTo>(node)
        || graph.has::<FollowPath>(node)
        || graph.has::<Agent>(node)
        || graph.has::<Follow>(node)
        || graph.has::<Character>(node)
}

/// Has a node's movers take up a velocity and an angular velocity in its parent's space, if they are to move it.
/// Its [`Motion`] gets what no other does.
pub(crate) fn set_own_motion(graph: &mut SceneGraph, node: NodeId, (velocity, spin): (Vec3, Vec3), is_kinematic: bool) {
    graph.nodes.set_trail_velocity(node.slot(), (velocity, spin), graph.time.delta());
    if !(is_kinematic && velocity.is_finite() && spin.is_finite()) {
        return;
    }
    graph.stores.edit(node, |mover: &mut MoveTo| mover.take_up(Some(velocity)));
    graph.stores.edit(node, |mover: &mut Agent| mover.take_up(Some(velocity)));
    graph.stores.edit(node, |mover: &mut Follow| mover.take_up(Some(velocity)));
    graph.stores.edit(node, |mover: &mut RotateTo| mover.take_up(Some(spin)));
    let (is_placed, is_turned) = (is_placed(graph, node), graph.has::<RotateTo>(node));
    graph.stores.edit(node, |motion: &mut Motion| {
        motion.velocity = if is_placed { motion.velocity } else { velocity };
        motion.angular_velocity = if is_turned { motion.angular_velocity } else { spin };
    });
}

/// The movers that do not wait for the solve.
pub(crate) fn move_early(graph: &mut SceneGraph, physics: &mut Physics, crowd: &mut Crowd, others: &mut Vec<u32>) {
    velocity::integrate_motion(graph, others);
    run_movers::<MoveTo>(graph, physics, crowd);
    run_movers::<FollowPath>(graph, physics, crowd);
    gather_crowd(graph, crowd);
    run_movers::<Agent>(graph, physics, crowd);
    run_movers::<RotateTo>(graph, physics, crowd);
    command_joints(graph, physics);
}

/// The movers that follow another node, each after those that move what it follows.
pub(crate) fn move_late(graph: &mut SceneGraph, physics: &mut Physics, crowd: &mut Crowd, followers: &mut Followers) {
    let paths = graph.iter::<FollowPath>().filter(|(_, path)| path.leader().is_some()).map(|(node, _)| (node, true));
    for (node, is_path) in paths.chain(graph.iter::<Follow>().map(|(node, _)| (node, false))) {
        let leaders = std::iter::successors(Some(node), |&node| late_carrier(graph, leader_of(graph, node)?));
        followers.push((leaders.take(LEADER_LIMIT).count(), node, is_path));
    }
    followers.sort_unstable();
    for (_, node, is_path) in followers.drain(..) {
        if is_path {
            step_mover::<FollowPath>(graph, physics, crowd, node)
        } else {
            step_mover::<Follow>(graph, physics, crowd, node)
        };
    }
}

fn leader_of(graph: &SceneGraph, node: NodeId) -> Option<NodeId> {
    let slot = node.slot();
    graph
        .stores
        .component(slot)
        .and_then(FollowPath::leader)
        .or_else(|| graph.stores.component(slot).and_then(Follow::leader))
}

/// The nearest node that follows another, on or above this one.
fn late_carrier(graph: &SceneGraph, node: NodeId) -> Option<NodeId> {
    let mut lineage =
        graph.nodes.hierarchy.lineage(graph.nodes.live(node).map(|_| node.slot())?).map(|slot| graph.nodes.id(slot));
    lineage.find(|&above| leader_of(graph, above).is_some())
}

fn run_movers<T: Mover>(graph: &mut SceneGraph, physics: &mut Physics, crowd: &mut Crowd) {
    let mut index = 0;
    while let Some((node, mover)) = graph.stores.nth_mut::<T>(index) {
        let has_left = graph.nodes.is_active(node.slot())
            && mover.leader().is_none()
            && step_mover::<T>(graph, physics, crowd, node);
        // The last takes the place of one that leaves.
        index += usize::from(!has_left);
    }
}

/// Returns whether the mover has left.
fn step_mover<T: Mover>(graph: &mut SceneGraph, physics: &mut Physics, crowd: &mut Crowd, node: NodeId) -> bool {
    let Some(mut mover) = graph.stores.component::<T>(node.slot()).cloned() else { return false };
    let arrived = run_mover(graph, physics, crowd, node, &mut mover) == Some(Progress::Arrived);
    graph.stores.edit(node, |held| *held = mover);
    let has_left = arrived && T::LEAVES;
    if has_left {
        graph.take_with::<T>(&mut (), node);
        physics.sync(graph);
    }
    if arrived {
        announce_arrival::<T>(graph, node);
    }
    has_left
}

fn run_mover<T: Mover>(
    graph: &mut SceneGraph,
    physics: &Physics,
    crowd: &mut Crowd,
    node: NodeId,
    mover: &mut T,
) -> Option<Progress> {
    let slot = node.slot();
    let mut writable = targets::begin_write(graph, slot, Authority::Kinematic);
    if writable.take_if(|_| T::is_outranked(graph, node)).is_some()
        && graph.nodes.mark_warned(slot, Authority::Kinematic)
    {
        let message = format_args!("another mover sets its position, so its {} is refused", T::TYPE_NAME);
        graph.warn(WarningCode::AuthorityConflict, Some(node), message);
    }
    let progress = writable.as_mut().map(|transform| mover.advance(graph, physics, crowd, node, transform));
    match writable.map(Transform::checked) {
        Some(Ok(transform)) => targets::end_write(graph, slot, transform, progress == Some(Progress::Jumped)),
        _ => mover.take_up(None),
    }
    progress
}

fn announce_arrival<T: Data>(graph: &mut SceneGraph, node: NodeId) {
    graph.events.post(Some(node), || Arrived::<T> { node, kind: PhantomData });
}
