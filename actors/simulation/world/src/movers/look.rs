//! The look-at constraint.

use fourfold_animation::HalfTurn;
use fourfold_core::{NodeId, Result, require};
use fourfold_graph::SceneGraph;
use fourfold_motion::short_turn;
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{Goal, check_direction, facing};
use crate::component::{Components, Descriptor, SAMPLE_NODE, Site, defaults};
use crate::physics::Physics;
use crate::targets;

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

impl Descriptor for LookAt {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "LookAt";

    defaults! { LookAt = LookAt::new(SAMPLE_NODE), needs goal => runs last half_turn; }

    fn validate(&self, graph: &SceneGraph, _: &(), site: Site) -> Result<()> {
        let speed = self.max_speed.unwrap_or(1.0);
        require!(speed > 0.0 && speed.is_finite(), "its highest speed must be positive, not {speed}");
        check_direction("forward", self.forward).and(check_direction("up", self.up))?;
        self.goal.check(
            graph,
            site.node.and_then(|node| graph.get::<Self>(node).ok()).is_none_or(|old| old.goal != self.goal),
        )
    }
}

pub(crate) fn aim_lookers(graph: &mut SceneGraph, physics: &Physics) {
    for index in 0.. {
        let Some((node, &mut mut look)) = graph.stores.nth_mut::<LookAt>(index) else { break };
        look.last = graph.nodes.is_active(node.slot()).then(|| aim_one(graph, physics, node, &mut look)).flatten();
        graph.stores.edit(node, |held| *held = look);
    }
}

fn aim_one(graph: &mut SceneGraph, physics: &Physics, node: NodeId, look: &mut LookAt) -> Option<Quat> {
    let (slot, local) = (node.slot(), graph.nodes.local(node.slot()));
    let direction = (look.goal.locate(graph, physics, slot)?.0 - local.position - local.pivot).try_normalize()?;
    let (mut rotation, from) = (facing(look.forward, direction, look.up), look.last.unwrap_or(local.rotation));
    let turn = short_turn(rotation * from.conjugate());
    if let Some(most) = look.max_speed.map(|speed| speed * graph.time.delta()).filter(|&most| turn.length() > most) {
        rotation = graph.nodes.turned(slot, from, turn.clamp_length_max(most));
    }
    let delta = graph.time.delta();
    targets::constrain(graph, slot, |share| HalfTurn::mix(&mut look.half_turn, local.rotation, rotation, share, delta));
    Some(rotation)
}
