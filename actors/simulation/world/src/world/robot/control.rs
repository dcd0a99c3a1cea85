//! Commanding a robot.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use fourfold_core::{NodeId, Result, require};
use fourfold_kinematics::{JointTrajectory, JointValues, RobotJoint, RobotJointKind};
use fourfold_solver::{Body, Collider, Joint, Push};
use glam::Vec3;

use super::build::{effort_limit, servo, weighed};
use crate::component::{Components, Descriptor};
use crate::movers::JointCommand;
use crate::physics::StabilityWarning;
use crate::robots::{JointPath, Robot, RobotPhysics};
use crate::world::World;

/// A robot to command. Each call takes values for some joints by their names, and leaves the others as they were. A command to a
/// joint ends its part in a trajectory.
///
/// A call that fails changes nothing. A joint that mimics another has no motor, so a command to it is passed over if that one has one too,
/// and is otherwise refused.
pub struct RobotMut<'a> {
    world: &'a mut World,
    node: NodeId,
    robot: Robot,
}

impl fmt::Debug for RobotMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RobotMut").field("node", &self.node).finish_non_exhaustive()
    }
}

impl World {
    /// The robot on a node, to command.
    pub fn robot_mut(&mut self, node: NodeId) -> Result<RobotMut<'_>> {
        Ok(RobotMut { robot: self.get::<Robot>(node)?.clone(), world: self, node })
    }

    /// A real robot often reports joints that its model lacks. They are passed over, with one warning in a run.
    pub(in crate::world) fn take_encoder_readings(&mut self, node: NodeId, readings: &JointValues) -> Result<()> {
        let tree = self.get::<Robot>(node)?.kinematics.clone();
        let (known, others): (Vec<_>, Vec<_>) =
            readings.iter().partition(|(name, _)| tree.joints().any(|it| *it.name == **name));
        if let Some((name, _)) = others.first() {
            let message =
                format_args!("it has no joint {name:?} that moves. Positions for such joints are passed over");
            self.physics.warn_once(&mut self.graph, StabilityWarning::UnknownJoint, node, message);
        }
        self.robot_mut(node)?.set_positions(known)
    }
}

/// A value for a joint, with the index of its link.
type Given<'a, T> = (usize, &'a RobotJoint, T);

impl RobotMut<'_> {
    fn is_kinematic(&self) -> bool {
        RobotPhysics::of(&self.world.graph, self.node) == RobotPhysics::Kinematic
    }

    /// The values for the joints that have motors, with their nodes.
    fn driven<'a, T>(&self, values: Vec<Given<'a, T>>) -> Result<Vec<(NodeId, &'a RobotJoint, T)>> {
        let (named, mut driven) = (Vec::from_iter(values.iter().map(|&(link, ..)| link)), Vec::new());
        for (_, joint, value) in values {
            let (name, node) = (&joint.name, self.robot.joint(&joint.name)?);
            let is_there = self.world.get::<Joint>(node).is_ok_and(|it| it.takes_motor() == Some(true));
            require!(is_there, "the joint {name:?} has been removed, or has broken");
            match joint.mimic.map(|mimic| (mimic.leader, &self.robot.kinematics.links()[mimic.leader].joint)) {
                Some((link, Some(leader))) => {
                    require!(named.contains(&link), "the joint {name:?} mimics {:?}, so command that one", leader.name);
                }
                _ => driven.push((node, joint, value)),
            }
        }
        Ok(driven)
    }

    /// Gives a joint a command, with the limit on its effort that it had.
    fn put(&mut self, node: NodeId, joint: &RobotJoint, command: JointCommand) {
        let limit = self.world.get(node).map_or_else(|_| effort_limit(joint), JointCommand::effort_limit);
        self.world.put(node, command.max_effort(limit));
        self.world.graph.take_with::<JointPath>(&mut (), node);
    }

    fn command(&mut self, values: JointValues, command: fn(&RobotJoint, f64) -> JointCommand) -> Result<()> {
        let tree = self.robot.kinematics.clone();
        for (node, joint, value) in self.driven(tree.resolve(&values)?)? {
            self.put(node, joint, command(joint, value));
        }
        Ok(())
    }

    /// Has joints go to positions and hold them, each as fast as its limits allow. One beyond a limit is taken as that limit.
    pub fn command_positions(&mut self, positions: impl Into<JointValues>) -> Result<()> {
        self.command(positions.into(), servo)
    }

    /// Has joints hold speeds, within their limits.
    pub fn command_velocities(&mut self, velocities: impl Into<JointValues>) -> Result<()> {
        self.command(velocities.into(), |joint, speed| {
            JointCommand::speed(joint.max_speed.map_or(speed, |most| speed.clamp(-most, most)) as f32)
        })
    }

    /// Has joints apply torques or forces, within their limits, until they are given others. With zero a joint swings freely. That of
    /// a joint which mimics another is added to that one's, through their ratio.
    ///
    /// # Errors
    ///
    /// The robot is [kinematic](RobotPhysics::Kinematic).
    pub fn command_efforts(&mut self, efforts: impl Into<JointValues>) -> Result<()> {
        require!(!self.is_kinematic(), "a kinematic robot has no dynamics, so it takes no efforts");
        let (tree, efforts) = (self.robot.kinematics.clone(), efforts.into());
        let given = tree.resolve(&efforts)?;
        let with_followers = |&(link, joint, effort): &Given<'_, f64>| {
            let share = |&(_, other, effort): &Given<'_, f64>| {
                Some(other.mimic.filter(|it| it.leader == link)?.multiplier * effort)
            };
            (joint.name.clone(), effort + given.iter().filter_map(share).sum::<f64>())
        };
        self.command(given.iter().map(with_followers).collect(), |_, effort| JointCommand::effort(effort as f32))
    }

    /// Sets the most torque or force that joints use from now on, in place of the file's. It sets the force of a grip.
    pub fn set_effort_limits(&mut self, limits: impl Into<JointValues>) -> Result<()> {
        let (tree, limits) = (self.robot.kinematics.clone(), limits.into());
        require!(limits.values().all(|limit| limit >= 0.0), "a limit on effort is negative or not a number");
        for (node, _, limit) in self.driven(tree.resolve(&limits)?)? {
            let command = self.world.get(node).copied().unwrap_or(JointCommand::effort(0.0));
            self.world.put(node, command.max_effort(limit as f32));
        }
        Ok(())
    }

    /// Has joints follow a trajectory from now, and hold its last positions. [`TrajectoryFinished`](crate::TrajectoryFinished) tells of
    /// the end. Other joints go on with theirs.
    ///
    /// # Errors
    ///
    /// A waypoint is out of order or outside a joint's limits, or is too far from the one before for the joint's highest speed.
    pub fn follow(&mut self, trajectory: &JointTrajectory) -> Result<()> {
        let (tree, start) = (self.robot.kinematics.clone(), self.world.time().elapsed());
        let present = |link: usize| {
            let Some(node) = self.robot.joints[link] else { return [0.0; 2] };
            let status = self.world.joint(node).unwrap_or_default();
            let planned = self.world.get::<JointPath>(node).map(|path| path.spline.sample(start - path.start)[1]);
            let has_stopped =
                self.world.get::<JointCommand>(node).is_ok_and(|it| it.holds_position() && it.has_arrived());
            [status.position.into(), planned.unwrap_or(if has_stopped { 0.0 } else { status.speed.into() })]
        };
        let splines = trajectory.splines(&tree, present)?.into_iter();
        let splines = splines.filter_map(|(link, spline)| Some((link, tree.links()[link].joint.as_ref()?, spline)));
        for (node, joint, spline) in self.driven(splines.collect())? {
            self.put(node, joint, servo(joint, spline.sample(0.0)[0]));
            self.world.put(node, JointPath { robot: self.node, spline, start });
        }
        Ok(())
    }

    /// Moves joints smoothly to positions, so that they arrive together. It takes so many seconds, or longer if a joint's highest
    /// speed demands it. Returns the time that it will take.
    pub fn move_to(&mut self, positions: impl Into<JointValues>, seconds: f64) -> Result<f64> {
        require!((0.0..1e12).contains(&seconds), "a move cannot take {seconds} seconds");
        let positions = positions.into();
        let least = self.world.robot(self.node)?.least_time_to(&positions)?;
        let seconds = seconds.max(least).max(self.world.time().fixed_step());
        self.follow(&JointTrajectory::new().waypoint(seconds, positions)).map(|()| seconds)
    }

    /// Puts joints at positions at once, and stops the robot's links. A servo that held a position holds the new one, and other
    /// commands go on.
    ///
    /// A [kinematic](RobotPhysics::Kinematic) robot takes positions beyond its limits too, and its links are drawn on the way and
    /// push what they meet.
    pub fn set_positions(&mut self, positions: impl Into<JointValues>) -> Result<()> {
        let (robot, is_kinematic) = (self.robot.clone(), self.is_kinematic());
        let mut values = robot.kinematics.resolve(&positions.into())?;
        if !is_kinematic {
            self.driven(values.clone())?;
            values.retain(|(_, joint, _)| joint.mimic.is_none());
            values.iter().try_for_each(|(_, joint, position)| joint.check_within_limits(*position))?;
        }
        let old = robot.positions(&self.world.graph, &self.world.physics);
        let mut new = old.clone();
        robot.kinematics.assign(&mut new, &values, true);
        robot.place(&mut self.world.graph, &mut self.world.physics, [&old, &new], !is_kinematic);
        for (link, joint, position) in values {
            let is_held = |&node: &NodeId| self.world.get::<JointCommand>(node).is_ok_and(JointCommand::holds_position);
            robot.joints[link]
                .filter(is_held)
                .into_iter()
                .for_each(|node| self.put(node, joint, servo(joint, position)));
        }
        self.world.sync();
        for &link in robot.links.iter().filter(|_| !is_kinematic) {
            [Push::Velocity, Push::AngularVelocity]
                .into_iter()
                .for_each(|push| self.world.physics.push(link, push(Vec3::ZERO)));
        }
        Ok(())
    }

    /// Lets some links pass through each other, for a file whose shapes are too rough for the joints' ranges.
    pub fn ignore_collisions<'a>(&mut self, links: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let links = links.into_iter().map(|link| self.robot.link(link)).collect::<Result<Vec<_>>>()?;
        let mut holders = Vec::new();
        for link in links {
            let parts = self.world.children(link)?.filter(|child| !self.robot.links.contains(child));
            holders.extend(parts.chain([link]).filter(|&part| self.world.has::<Collider>(part)));
        }
        for (index, &holder) in holders.iter().enumerate() {
            self.world.modify(holder, |it: &mut Collider| {
                it.ignored =
                    BTreeSet::from_iter(it.ignored.iter().chain(&holders[..index])).into_iter().copied().collect();
            })?;
        }
        Ok(())
    }

    /// Lets all its links pass through each other.
    pub fn ignore_self_collisions(&mut self) -> Result<()> {
        let tree = self.robot.kinematics.clone();
        self.ignore_collisions(tree.links().iter().map(|link| &*link.name).filter(|name| !name.is_empty()))
    }

    /// Makes the two sides of a fixed joint into two bodies with a [`Joint`] between them, and returns its node. A
    /// [`ForceSensor`](crate::ForceSensor) can then read it, or it can be given a load at which it breaks.
    ///
    /// For a joint that has a node already, it only returns that.
    pub fn separate(&mut self, joint: &str) -> Result<NodeId> {
        let (mut robot, physics) = (self.robot.clone(), RobotPhysics::of(&self.world.graph, self.node));
        let tree = robot.kinematics.clone();
        let (link, fixed) = tree.find_joint(joint)?;
        if let Some(node) = robot.joints[link] {
            return self.world.graph.nodes.slot(node).map(|_| node);
        }
        require!(fixed.kind == RobotJointKind::Fixed, "the joint {joint:?} is floating, so it bears no load");
        let groups = tree.rigid_groups(|other| other == link || robot.joints[other].is_some());
        let (base, world) = (groups[fixed.parent].0, &mut *self.world);
        let (before, positions) =
            (*world.get::<Body>(robot.links[base])?, robot.positions(&world.graph, &world.physics));
        world.graph.nodes.slot(robot.links[link])?;

        let motion = world.body(robot.links[base])?;
        world.modify(robot.links[base], |body: &mut Body| *body = weighed(*body, &tree, &groups, base))?;
        world.insert(robot.links[link], weighed(before.kind(physics.body_kind(link)), &tree, &groups, link))?;
        for body in [base, link].map(|it| robot.links[it]) {
            let velocity = motion.velocity_at(world.body(body)?.center_of_mass);
            world.physics.push(body, Push::Velocity(velocity));
            world.physics.push(body, Push::AngularVelocity(motion.angular_velocity));
        }
        for (below, carried) in tree.all_joints().filter(|(_, it)| groups[it.parent].0 == link) {
            let Some(node) = robot.joints[below].filter(|&node| world.has::<Joint>(node)) else { continue };
            world.modify(node, |it: &mut Joint| it.base = Some(robot.links[link]))?;
            world.seat_robot_joint(node, &groups, carried, positions[below]);
        }
        let node = world.spawn_robot_joint(&robot.links, &groups, (link, fixed), 0.0)?;
        world.set_enabled(node, physics != RobotPhysics::Kinematic)?;
        Arc::make_mut(&mut robot.joints)[link] = Some(node);
        world.put(self.node, robot.clone());
        self.robot = robot;
        Ok(node)
    }
}
