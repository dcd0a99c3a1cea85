//! Reading a robot.

mod build;
mod control;

use std::fmt;
use std::ops::Deref;

use fourfold_core::{NodeId, Result};
use fourfold_kinematics::{Configuration, JointValues, Pose};
use fourfold_solver::JointStatus;

use super::World;
use crate::robots::{KinematicMotion, Robot, RobotPhysics};
pub use control::RobotMut;

/// A robot as it now is. It has the methods of its [`Configuration`], which work in the space of its physics world and under that
/// world's gravity.
pub struct RobotRef<'a> {
    world: &'a World,
    node: NodeId,
    robot: &'a Robot,
    configuration: Configuration<'a>,
}

impl fmt::Debug for RobotRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RobotRef")
            .field("node", &self.node)
            .field("positions", &self.positions())
            .finish_non_exhaustive()
    }
}

impl<'a> Deref for RobotRef<'a> {
    type Target = Configuration<'a>;

    fn deref(&self) -> &Configuration<'a> {
        &self.configuration
    }
}

impl World {
    /// The robot on a node, to read and to work out its kinematics and dynamics.
    pub fn robot(&self, node: NodeId) -> Result<RobotRef<'_>> {
        let (robot, graph, physics) = (self.get::<Robot>(node)?, &self.graph, &self.physics);
        let base = |link: usize| {
            let placement = physics.placement_in_space(graph, graph.nodes.slot(robot.links[link]).ok()?);
            let (_, rotation, position) = placement.to_scale_rotation_translation();
            Some(Pose { position: position.as_dvec3(), rotation: rotation.as_dquat().normalize() })
        };
        let origin = base(0).unwrap_or_default().position.as_vec3();
        let gravity = physics.gravity_at(graph, physics.space_under(graph, Some(node.slot())), origin, 1.0);
        let configuration = robot.kinematics.placed(robot.positions(graph, physics), base, gravity.as_dvec3());
        Ok(RobotRef { world: self, node, robot, configuration })
    }
}

impl RobotRef<'_> {
    /// The node of a link.
    pub fn link(&self, name: &str) -> Result<NodeId> {
        self.robot.link(name)
    }

    /// The node with the body that a link is part of, as [`Robot::body`] gives it.
    pub fn body(&self, link: &str) -> Result<NodeId> {
        self.robot.body(link)
    }

    /// The node of a joint, as [`Robot::joint`] gives it.
    pub fn joint(&self, name: &str) -> Result<NodeId> {
        self.robot.joint(name)
    }

    fn read(&self, part: impl Fn(JointStatus) -> f32) -> JointValues {
        let status = |link: usize| self.world.joint(self.robot.joints[link]?).ok();
        self.robot.kinematics.named(|link| status(link).map_or(0.0, &part).into())
    }

    /// The speed of each joint.
    pub fn velocities(&self) -> JointValues {
        let is_kinematic = RobotPhysics::of(&self.world.graph, self.node) == RobotPhysics::Kinematic;
        match self.world.get::<KinematicMotion>(self.node) {
            Ok(motion) if is_kinematic => {
                self.robot.kinematics.named(|link| motion.velocities.get(link).copied().unwrap_or(0.0))
            }
            _ => self.read(|status| status.speed),
        }
    }

    /// The torque or force of each joint's motor, as a mean over the latest step. A joint that mimics another has no motor.
    pub fn efforts(&self) -> JointValues {
        self.read(|status| status.motor_effort)
    }

    /// Whether any of its joints has yet to come to the end of a trajectory.
    pub fn is_following(&self) -> bool {
        self.robot.is_following(&self.world.graph)
    }
}
