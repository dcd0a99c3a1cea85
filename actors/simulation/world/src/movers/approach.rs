//! Moving or turning to a stop, within limits.

use fourfold_core::{NodeId, Result, Transform, require};
use fourfold_graph::{Authority, SceneGraph};
use fourfold_motion::{Limits, short_turn};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::agent::Crowd;
use super::{Mover, Progress, check_vector};
use crate::component::{Descriptor, Site, defaults};
use crate::physics::Physics;
use crate::velocity;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Approach {
    limits: Limits,
    /// `None` until it has taken up the node's own.
    velocity: Option<Vec3>,
}

impl Approach {
    const fn new(speed: f32) -> Self {
        Self { limits: Limits { speed, acceleration: None }, velocity: None }
    }

    /// This step's move, or `None` if that is the whole of `offset` and it can stop there.
    fn step(&mut self, offset: Vec3, delta: f32, present: impl FnOnce() -> Vec3) -> Option<Vec3> {
        let velocity = self.limits.approach(self.velocity.unwrap_or_else(present), offset, delta);
        self.velocity = Some(velocity);
        let can_stop = self.limits.acceleration.is_none_or(|most| velocity.length() <= most * delta * 1.001);
        (!can_stop || (velocity * delta).distance(offset) > 1e-3 * offset.length()).then_some(velocity * delta)
    }
}

/// A component that takes its node to a place in its parent's space, as fast as its limits allow, and then
/// [leaves](super::Arrived). It starts with the velocity that the node has. A new one replaces it without a warning.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct MoveTo {
    /// The place.
    pub position: Vec3,
    approach: Approach,
}

impl MoveTo {
    /// To a place, at most this fast.
    pub const fn new(position: Vec3, max_speed: f32) -> Self {
        Self { position, approach: Approach::new(max_speed) }
    }

    /// Has it speed up, turn and brake at most this hard.
    pub const fn max_acceleration(mut self, acceleration: f32) -> Self {
        self.approach.limits.acceleration = Some(acceleration);
        self
    }
}

impl Descriptor for MoveTo {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "MoveTo";
    const REPLACEABLE: bool = true;
    const CLAIM: Option<Authority> = Some(Authority::Kinematic);

    defaults! {
        Limits = json!({"speed": null, "acceleration": null}), needs speed;
        Approach = MoveTo::new(Vec3::ZERO, 1.0), at "/approach" needs limits;
    }

    fn validate(&self, _: &SceneGraph, _: &(), _: Site) -> Result<()> {
        check_vector("destination", self.position).and(self.approach.limits.check())
    }
}

impl Mover for MoveTo {
    fn take_up(&mut self, velocity: Option<Vec3>) {
        self.approach.velocity = velocity;
    }

    fn advance(
        &mut self,
        graph: &mut SceneGraph,
        _: &Physics,
        _: &mut Crowd,
        node: NodeId,
        transform: &mut Transform,
    ) -> Progress {
        let present = || velocity::own_motion(graph, node.slot()).0;
        let offset =
            self.position - transform.position - graph.nodes.position_remainder(node.slot(), transform.position);
        let step = self.approach.step(offset, graph.time.delta(), present);
        transform.position =
            step.map_or(self.position, |step| graph.nodes.shifted(node.slot(), transform.position, step));
        if step.is_some() { Progress::Moved } else { Progress::Arrived }
    }
}

/// A component that turns its node the short way to a rotation, as [`MoveTo`] moves it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct RotateTo {
    /// The rotation.
    pub rotation: Quat,
    approach: Approach,
}

impl RotateTo {
    /// To a rotation, by at most this many radians a second.
    pub const fn new(rotation: Quat, max_speed: f32) -> Self {
        Self { rotation, approach: Approach::new(max_speed) }
    }

    /// Has its angular velocity change at most this fast.
    pub const fn max_acceleration(mut self, acceleration: f32) -> Self {
        self.approach.limits.acceleration = Some(acceleration);
        self
    }
}

impl Descriptor for RotateTo {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "RotateTo";
    const REPLACEABLE: bool = true;
    const CLAIM: Option<Authority> = Some(Authority::Kinematic);

    fn validate(&self, _: &SceneGraph, _: &(), _: Site) -> Result<()> {
        require!(self.rotation.length_squared().is_normal(), "the rotation {} is zero or not finite", self.rotation);
        self.approach.limits.check()
    }
}

impl Mover for RotateTo {
    fn take_up(&mut self, velocity: Option<Vec3>) {
        self.approach.velocity = velocity;
    }

    fn advance(
        &mut self,
        graph: &mut SceneGraph,
        _: &Physics,
        _: &mut Crowd,
        node: NodeId,
        transform: &mut Transform,
    ) -> Progress {
        let offset = short_turn((self.rotation.as_dquat() * transform.rotation.as_dquat().conjugate()).as_quat());
        let present = || velocity::own_motion(graph, node.slot()).1;
        let step = self.approach.step(offset, graph.time.delta(), present);
        transform.rotation =
            step.map_or(self.rotation.normalize(), |step| graph.nodes.turned(node.slot(), transform.rotation, step));
        if step.is_some() { Progress::Moved } else { Progress::Arrived }
    }
}
