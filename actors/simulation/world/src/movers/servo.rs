//! Commands to a joint's motor.

use fourfold_core::{NodeId, Result, require};
use fourfold_graph::SceneGraph;
use fourfold_motion::Limits;
use fourfold_solver::{Joint, JointKind, JointLoad};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::announce_arrival;
use crate::component::{Components, Descriptor, Site, defaults};
use crate::physics::Physics;

/// How near, in radians or metres, a joint must be to have arrived.
const TOLERANCE: f32 = 1e-3;
/// Nearer than this, or than rounding can tell, a motor is asked for nothing, which lets its bodies sleep.
const DEADBAND: f32 = 1e-7;
/// The share of its spare effort that a servo counts on for braking. The rest is for what other joints do to it.
const BRAKING: f32 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Order {
    Position(f32),
    Speed(f32),
    Effort(f32),
}

/// A component that works the motor of its node's hinge or slider, as a servo does. It [says](super::Arrived) when it
/// first gets there, and goes on holding. A new one replaces it without a warning, and without it the motor keeps its
/// last speed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct JointCommand {
    order: Order,
    limits: Limits,
    max_effort: f32,
    /// What it last asked of the motor.
    speed: Option<f32>,
    arrived: bool,
    /// The positions that it, or the commands that it replaced, made for in the last two steps. The latest is first.
    #[serde(default)]
    goals: Option<[f32; 2]>,
}

impl JointCommand {
    const fn new(order: Order, speed: f32) -> Self {
        Self {
            order,
            limits: Limits { speed, acceleration: None },
            max_effort: f32::MAX,
            speed: None,
            arrived: false,
            goals: None,
        }
    }

    /// To an angle or a distance, at most this fast.
    pub const fn position(position: f32, max_speed: f32) -> Self {
        Self::new(Order::Position(position), max_speed)
    }

    /// To a speed.
    pub const fn speed(speed: f32) -> Self {
        Self::new(Order::Speed(speed), 1e18)
    }

    /// With a torque, or for a slider a force, and no motor. It sets the joint's [`effort`](Joint::effort), which goes back
    /// to zero when it is removed, or another kind of command replaces it.
    pub const fn effort(effort: f32) -> Self {
        Self::new(Order::Effort(effort), 1e18)
    }

    /// Has its speed change at most this fast.
    pub const fn max_acceleration(mut self, acceleration: f32) -> Self {
        self.limits.acceleration = Some(acceleration);
        self
    }

    /// Sets the most torque, or for a slider force, that it uses. By default there is no limit.
    pub const fn max_effort(self, max_effort: f32) -> Self {
        Self { max_effort, ..self }
    }

    /// Whether it has got there.
    pub fn has_arrived(&self) -> bool {
        self.arrived
    }

    pub(crate) fn holds_position(&self) -> bool {
        matches!(self.order, Order::Position(_))
    }

    pub(crate) fn effort_limit(&self) -> f32 {
        self.max_effort
    }

    /// Moves its goal, without saying again that it has arrived.
    pub(crate) fn move_goal(&mut self, position: f32) {
        (self.order, self.arrived) = (Order::Position(position), true);
    }

    /// Where it takes a joint in a step, if that has no load.
    pub(crate) fn advanced(&self, position: f32, delta: f32) -> f32 {
        let most = self.limits.speed * delta;
        match self.order {
            Order::Position(goal) => goal.clamp(position - most, position + most),
            Order::Speed(speed) => position + speed * delta,
            Order::Effort(_) => position,
        }
    }

    /// The speed at which its goal is moving. A single jump counts as none.
    fn goal_speed(&self, goal: f32, delta: f32) -> f32 {
        let [last, before] = self.goals.unwrap_or([goal; 2]);
        let (latest, earlier) = (goal - last, last - before);
        latest.clamp(earlier.min(0.0), earlier.max(0.0)) / delta
    }

    /// The highest speed across a gap from which its effort can still stop the load there.
    fn closing_speed(&self, gap: f32, load: JointLoad, delta: f32) -> f32 {
        let spare = (self.max_effort + load.holding_effort * gap.signum()).max(0.05 * self.max_effort);
        let acceleration = Some(BRAKING * spare / load.inertia).filter(|most| most.is_normal() && *most < 1e18);
        Limits { speed: f32::MAX, acceleration }.closing(Vec3::X * gap, delta).x
    }
}

impl Descriptor for JointCommand {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "JointCommand";
    const REPLACEABLE: bool = true;
    const RANK: i32 = 6;

    defaults! { JointCommand = JointCommand::speed(1.0), needs order => runs speed arrived goals; }

    fn acts_on_state(&self) -> bool {
        true
    }

    fn validate(&self, graph: &SceneGraph, _: &(), site: Site) -> Result<()> {
        let (Order::Position(goal) | Order::Speed(goal) | Order::Effort(goal)) = self.order;
        require!((goal * goal).is_finite(), "the command's goal {goal} is too large or not finite");
        require!(self.max_effort >= 0.0, "the command's effort {} is negative or not a number", self.max_effort);
        let is_effort = matches!(self.order, Order::Effort(_));
        require!(!is_effort || self.limits.acceleration.is_none(), "a command of effort takes no highest acceleration");
        let takes_motor = site.takes_motor.or_else(|| graph.get::<Joint>(site.node?).ok()?.takes_motor());
        fourfold_core::require_related!(
            takes_motor == Some(true),
            "a joint command needs a hinge or a slider on its node"
        );
        self.limits.check()
    }

    fn changed(graph: &mut SceneGraph, _: &mut (), node: NodeId, old: Option<&Self>) {
        let Some(old) = old else { return };
        let mut new = graph.stores.component_mut::<Self>(node.slot());
        new.iter_mut().for_each(|new| new.goals = old.goals);
        if matches!(old.order, Order::Effort(_)) && new.is_none_or(|new| !matches!(new.order, Order::Effort(_))) {
            graph.stores.edit(node, |joint: &mut Joint| joint.effort = 0.0);
        }
    }
}

/// A servo holds just short of a limit. On it, the two would share the load in no certain way, and its effort would tell nothing.
fn short_of_limits(goal: f32, [lowest, highest]: [f32; 2], unit: f32) -> f32 {
    let inset = |limit: f32| (10.0 * DEADBAND * unit + 4.0 * f32::EPSILON * limit.abs()).min((highest - lowest) / 4.0);
    goal.max(lowest + inset(lowest)).min(highest - inset(highest))
}

pub(super) fn command_joints(graph: &mut SceneGraph, physics: &Physics) {
    for index in 0.. {
        let Some((node, &mut command)) = graph.stores.nth_mut::<JointCommand>(index) else { break };
        if let Some(command) =
            graph.nodes.is_active(node.slot()).then(|| command_joint(graph, physics, node, command)).flatten()
        {
            graph.stores.edit(node, |held| *held = command);
        }
    }
}

fn command_joint(
    graph: &mut SceneGraph,
    physics: &Physics,
    node: NodeId,
    mut command: JointCommand,
) -> Option<JointCommand> {
    let joint = *graph.get::<Joint>(node).ok().filter(|joint| joint.takes_motor() == Some(true))?;
    let (status, delta) = (physics.joint_status(graph, node).ok()?, graph.time.delta());
    let is_slider = matches!(joint.kind, JointKind::Slider { .. });
    let unit = if is_slider { physics.settings_of(graph, joint.body.slot()).metre() } else { 1.0 };
    let (wanted, is_there, goals) = match command.order {
        Order::Effort(effort) => {
            let effort = effort.clamp(-command.max_effort, command.max_effort);
            graph.stores.edit(node, |joint: &mut Joint| (joint.motor, joint.effort) = (None, effort));
            (status.speed, true, None)
        }
        Order::Speed(speed) => {
            (speed, (status.speed - speed).abs() <= (TOLERANCE * unit).max(0.01 * speed.abs()), None)
        }
        Order::Position(goal) => {
            let goal = joint.limits.map_or(goal, |limits| short_of_limits(goal, limits, unit));
            let (gap, drift) = (goal - status.position, command.goal_speed(goal, delta));
            let is_settled = drift == 0.0 && gap.abs() <= DEADBAND * unit + goal.abs() * f32::EPSILON;
            let allowed = if is_settled { 0.0 } else { command.limits.closing(Vec3::X * gap, delta).x };
            let possible = drift + command.closing_speed(gap - drift * delta, physics.joint_load(node), delta);
            let goals = [goal, command.goals.map_or(goal, |[last, _]| last)];
            (possible.clamp(allowed.min(0.0), allowed.max(0.0)), gap.abs() <= TOLERANCE * unit, Some(goals))
        }
    };
    let before = command.speed.unwrap_or(status.speed);
    let speed = command.limits.towards(Vec3::X * before, Vec3::X * wanted, delta).x;
    if !matches!(command.order, Order::Effort(_)) {
        graph.stores.edit(node, |joint: &mut Joint| *joint = joint.motor(speed, command.max_effort));
    }
    if is_there && speed == wanted && !std::mem::replace(&mut command.arrived, true) {
        announce_arrival::<JointCommand>(graph, node);
    }
    Some(JointCommand { speed: Some(speed), goals, ..command })
}
