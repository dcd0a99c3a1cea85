//! Commands to a joint's motor.

use fourfold_messages::{NodeId, Result, require};
use fourfold_motion::Limits;
use fourfold_solver::{Joint, JointKind};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::scene::{Behaviour, Site};
use crate::{AnyComponent, World};

/// How near, in radians or metres, a joint must be to have arrived.
const TOLERANCE: f32 = 1e-3;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Order {
    Position(f32),
    Speed(f32),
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
}

impl JointCommand {
    const fn new(order: Order, speed: f32) -> Self {
        Self { order, limits: Limits { speed, acceleration: None }, max_effort: f32::MAX, speed: None, arrived: false }
    }

    /// To an angle or a distance, at most this fast.
    pub const fn position(position: f32, max_speed: f32) -> Self {
        Self::new(Order::Position(position), max_speed)
    }

    /// To a speed.
    pub const fn speed(speed: f32) -> Self {
        Self::new(Order::Speed(speed), 1e18)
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
}

fn has_motor(joint: &Joint) -> bool {
    matches!(joint.kind, JointKind::Hinge { .. } | JointKind::Slider { .. })
}

impl AnyComponent for JointCommand {}

impl Behaviour for JointCommand {
    const TYPE_NAME: &'static str = "JointCommand";
    const REPLACEABLE: bool = true;

    fn validate(&self, world: &World, site: Site) -> Result<()> {
        let (Order::Position(goal) | Order::Speed(goal)) = self.order;
        require!((goal * goal).is_finite(), "the command's goal {goal} is too large or not finite");
        require!(self.max_effort >= 0.0, "the command's effort {} is negative or not a number", self.max_effort);
        let joint = site.node.and_then(|node| world.get::<Joint>(node).ok());
        fourfold_messages::require_related!(
            joint.is_some_and(has_motor),
            "a joint command needs a node that already has a hinge or a slider"
        );
        self.limits.check()
    }
}

impl World {
    pub(super) fn command_joints(&mut self) {
        for index in 0.. {
            let Some((node, &mut command)) = self.stores.nth_mut::<JointCommand>(index) else { break };
            if let Some(command) =
                self.nodes.is_active(node.slot()).then(|| self.command_joint(node, command)).flatten()
            {
                self.stores.edit(node, |held| *held = command);
            }
        }
    }

    fn command_joint(&mut self, node: NodeId, mut command: JointCommand) -> Option<JointCommand> {
        let (joint, status) = (*self.get::<Joint>(node).ok().filter(|joint| has_motor(joint))?, self.joint(node).ok()?);
        let metre = self.physics_settings(joint.body.slot()).metre();
        let tolerance = TOLERANCE * if matches!(joint.kind, JointKind::Slider { .. }) { metre } else { 1.0 };
        let (before, delta) = (Vec3::X * command.speed.unwrap_or(status.speed), self.time.delta());
        let (wanted, is_there) = match command.order {
            Order::Speed(speed) => (Vec3::X * speed, (status.speed - speed).abs() <= tolerance.max(0.01 * speed.abs())),
            Order::Position(goal) => {
                let gap = joint.limits.map_or(goal, |[lowest, highest]| goal.clamp(lowest, highest)) - status.position;
                // A motor that is asked for nothing lets its bodies sleep.
                let gap = if gap.abs() < tolerance / 10.0 { 0.0 } else { gap };
                (command.limits.closing(Vec3::X * gap, delta), gap.abs() <= tolerance)
            }
        };
        let speed = command.limits.towards(before, wanted, delta).x;
        self.stores.edit(node, |joint: &mut Joint| *joint = joint.motor(speed, command.max_effort));
        if is_there && speed == wanted.x && !std::mem::replace(&mut command.arrived, true) {
            self.announce_arrival::<JointCommand>(node);
        }
        Some(JointCommand { speed: Some(speed), ..command })
    }
}
