//! The look-at constraint.

use fourfold_animation::HalfTurn;
use fourfold_messages::{NodeId, Result, require};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{Goal, check_direction, facing, short_turn};
use crate::scene::{Behaviour, Site};
use crate::{AnyComponent, World};

/// A component that turns its node towards a goal, after everything has moved. It claims nothing, so the node can be
/// animated or moved as well. On a blended node it counts as far as the animation does, and the body does not feel it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct LookAt {
    /// What it looks at.
    pub goal: Goal,
    forward: Vec3,
    up: Vec3,
    max_speed: Option<f32>,
    /// Where it left the node.
    last: Option<Quat>,
    #[serde(default)]
    half_turn: Option<HalfTurn>,
}

impl LookAt {
    /// Points -Z at a node, or at a point in the space of its parent, with +Y up.
    pub fn new(goal: impl Into<Goal>) -> Self {
        Self { goal: goal.into(), forward: Vec3::NEG_Z, up: Vec3::Y, max_speed: None, last: None, half_turn: None }
    }

    /// Sets which of the node's own axes points at the goal, and which it keeps near the same axis of its parent's. In
    /// 2D, `up` is +Z.
    pub const fn axes(self, forward: Vec3, up: Vec3) -> Self {
        Self { forward, up, ..self }
    }

    /// Has it turn by at most this many radians a second.
    pub const fn max_speed(self, speed: f32) -> Self {
        Self { max_speed: Some(speed), ..self }
    }
}

impl AnyComponent for LookAt {}

impl Behaviour for LookAt {
    const TYPE_NAME: &'static str = "LookAt";

    fn validate(&self, world: &World, site: Site) -> Result<()> {
        let speed = self.max_speed.unwrap_or(1.0);
        require!(speed > 0.0 && speed.is_finite(), "its highest speed must be positive, not {speed}");
        check_direction("forward", self.forward).and(check_direction("up", self.up))?;
        self.goal.check(
            world,
            site.node.and_then(|node| world.get::<Self>(node).ok()).is_none_or(|old| old.goal != self.goal),
        )
    }
}

impl World {
    pub(crate) fn aim_lookers(&mut self) {
        for index in 0.. {
            let Some((node, &mut mut look)) = self.stores.nth_mut::<LookAt>(index) else { break };
            look.last = self.nodes.is_active(node.slot()).then(|| self.aim(node, &mut look)).flatten();
            self.stores.edit(node, |held| *held = look);
        }
    }

    fn aim(&mut self, node: NodeId, look: &mut LookAt) -> Option<Quat> {
        let (slot, local) = (node.slot(), *self.nodes.local(node.slot()));
        let direction = (look.goal.locate(self, slot)?.0 - local.position - local.pivot).try_normalize()?;
        let (mut rotation, from) = (facing(look.forward, direction, look.up), look.last.unwrap_or(local.rotation));
        let turn = short_turn(rotation * from.conjugate());
        if let Some(most) = look.max_speed.map(|speed| speed * self.time.delta()).filter(|&most| turn.length() > most) {
            rotation = self.nodes.turned(slot, from, turn.clamp_length_max(most));
        }
        let delta = self.time.delta();
        self.constrain(slot, |share| HalfTurn::mix(&mut look.half_turn, local.rotation, rotation, share, delta));
        Some(rotation)
    }
}
