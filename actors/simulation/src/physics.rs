//! Physics in the scene: which nodes the solver knows, and the solve itself.

mod body;
mod collisions;
mod rays;
mod rigid;
mod sync;

use fourfold_messages::{NodeId, Result, WarningCode, require};
use fourfold_solver::{Body, BodyKind, BodyState, Collider, Moved, Outcome, Pose, Rapier3d, Solver};
use glam::Vec3;
use rustc_hash::FxHashMap;

pub use body::{BodyMut, BodyStatus};
pub use collisions::{CollisionEnded, CollisionStarted};
pub use rays::{RayHit, RayOptions};

use crate::digest::Digest;
use crate::{Authority, World};

/// A body as the solver was last told of it.
#[derive(Clone, Copy, Debug, PartialEq)]
struct BodyLink {
    /// Counts up as bodies are made.
    serial: u64,
    kind: BodyKind,
    can_sleep: bool,
    enabled: bool,
}

/// A collider as the solver was last told of it.
#[derive(Clone, Copy, Debug)]
struct ColliderLink {
    collider: Collider,
    scale: Vec3,
    body: Option<NodeId>,
    pose: Pose,
}

pub(crate) struct Physics {
    pub(crate) solver: Box<dyn Solver>,
    pub(crate) outcome: Outcome,
    gravity: Vec3,
    bodies: FxHashMap<NodeId, BodyLink>,
    colliders: FxHashMap<NodeId, ColliderLink>,
    next_serial: u64,
    /// The bodies of colliders that were removed since the latest solve, and before it, whose contacts end in it.
    removed: FxHashMap<NodeId, Option<NodeId>>,
    removed_earlier: FxHashMap<NodeId, Option<NodeId>>,
}

impl Default for Physics {
    fn default() -> Self {
        let (mut solver, gravity) = (Box::new(Rapier3d::default()), Vec3::new(0.0, -9.81, 0.0));
        solver.set_gravity(gravity);
        let (outcome, bodies, colliders, removed, removed_earlier) = Default::default();
        Self { solver, outcome, gravity, bodies, colliders, next_serial: 0, removed, removed_earlier }
    }
}

impl Physics {
    pub(crate) fn is_empty(&self) -> bool {
        self.bodies.is_empty() && self.colliders.is_empty()
    }

    /// How many bodies and colliders the solver holds.
    pub(crate) fn counts(&self) -> (usize, usize) {
        (self.bodies.len(), self.colliders.len())
    }

    pub(crate) fn forget(&mut self, node: NodeId) {
        self.forget_collider(node);
        self.forget_body(node);
    }

    fn forget_collider(&mut self, node: NodeId) {
        if let Some(link) = self.colliders.remove(&node) {
            self.removed.entry(node).or_insert(link.body);
            self.solver.remove_collider(node);
        }
    }

    fn forget_body(&mut self, node: NodeId) {
        if self.bodies.remove(&node).is_some() {
            self.solver.remove_body(node);
        }
    }

    fn body_of(&self, collider: NodeId) -> Option<NodeId> {
        self.colliders.get(&collider)?.body
    }

    /// The body that a collider had when one of the latest solve's contacts began or ended.
    fn body_in_contact(&self, collider: NodeId, began: bool) -> Option<NodeId> {
        let gone = self.removed_earlier.get(&collider).filter(|_| !began).or(self.removed.get(&collider));
        gone.copied().unwrap_or_else(|| self.body_of(collider))
    }

    pub(crate) fn bodies_by_age(&self) -> impl Iterator<Item = BodyState> {
        let mut bodies: Vec<_> = self.bodies.iter().map(|(&node, link)| (link.serial, node)).collect();
        bodies.sort_unstable();
        bodies.into_iter().filter_map(|(_, node)| self.solver.body(node))
    }

    pub(crate) fn digest(&self, node: NodeId, digest: &mut Digest) {
        digest.add(&(self.bodies.get(&node).map(|link| link.serial), self.solver.body(node)));
        self.solver.digest_hidden_state(node, &mut |state| digest.add(&state));
    }
}

impl World {
    /// Sets the acceleration of free fall.
    pub fn set_gravity(&mut self, gravity: Vec3) -> Result<()> {
        require!(gravity.is_finite(), "the gravity {gravity} is not finite");
        self.physics.gravity = gravity;
        self.physics.solver.set_gravity(gravity);
        Ok(())
    }

    /// The acceleration of free fall, 9.81 down by default.
    pub fn gravity(&self) -> Vec3 {
        self.physics.gravity
    }

    pub(crate) fn solve(&mut self, pool: Option<&rayon::ThreadPool>) {
        let physics = &mut self.physics;
        std::mem::swap(&mut physics.removed, &mut physics.removed_earlier);
        physics.removed.clear();
        // One more step after the last collider has gone ends its contacts.
        if physics.is_empty() && physics.outcome.touching_pairs == 0 {
            physics.outcome.contacts.clear();
            physics.outcome.active_bodies = 0;
            return;
        }
        let mut step = || physics.solver.step(self.time.delta(), &mut physics.outcome);
        match pool {
            Some(pool) => pool.install(step),
            None => step(),
        }

        let moved = std::mem::take(&mut physics.outcome.moved);
        let mut carriers = Vec::new();
        if let Some(bodies) = self.stores.get::<Body>() {
            for &Moved { node, pose, angular_velocity } in &moved {
                let slot = node.slot();
                let solved = bodies.get(slot).is_some_and(|body| body.kind.moves_its_node());
                if solved && self.nodes.owner(slot) == Some(Authority::Physics) {
                    rigid::write_pose(&mut self.nodes, slot, pose, angular_velocity * self.time.delta());
                    if self.nodes.hierarchy.children(slot).any(|child| self.nodes.slots[child as usize].physical > 0) {
                        carriers.push(slot);
                    }
                }
            }
        }
        self.physics.outcome.moved = moved;
        carriers.into_iter().for_each(|slot| self.follow_carrier(slot));
        for node in std::mem::take(&mut self.physics.outcome.failed) {
            self.warn(
                WarningCode::NonFinite,
                Some(node),
                "its body left the range of finite numbers, and is not simulated until it is teleported",
            );
        }
    }

    /// Below a body that the solver moved, a body that it also moves stays where the solver has it, and any other
    /// goes with its node.
    fn follow_carrier(&mut self, carrier: u32) {
        let mut walk = self.nodes.hierarchy.next_in(carrier, carrier, true);
        while let Some(slot) = walk {
            let node = self.nodes.id(slot);
            match (self.physics.bodies.get(&node), self.physics.solver.body(node)) {
                (Some(link), Some(state)) if link.kind.moves_its_node() => {
                    rigid::write_pose(&mut self.nodes, slot, state.pose, Vec3::ZERO);
                }
                (Some(_), _) => self.sync_body(node, false),
                _ => {}
            }
            walk = self.nodes.hierarchy.next_in(carrier, slot, self.nodes.slots[slot as usize].physical > 0);
        }
    }
}
