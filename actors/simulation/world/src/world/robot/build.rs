//! Gives a robot's links their bodies, colliders and joints.

use fourfold_core::{NodeId, Result, require};
use fourfold_kinematics::{Kinematics, Pose, RobotJoint, RobotJointKind};
use fourfold_models::RobotParts;
use fourfold_solver::{Body, Dimension, Joint};
use glam::{DMat3, DQuat, DVec3};

use crate::movers::JointCommand;
use crate::robots::{Robot, RobotPhysics, check_unscaled};
use crate::world::World;
use crate::world::labels::Name;
use crate::world::tree::Parent;

/// The least share of a robot's mass that one of its bodies has, and the least radius of gyration in metres.
const LEAST_MASS: f64 = 1e-6;
const LEAST_GYRATION: f64 = 1e-4;
/// The radius of gyration of a body with no mass of its own.
const EMPTY_GYRATION: f64 = 0.05;

/// The links that are bodies, as [`Kinematics::rigid_groups`] gives them.
type Groups = [(usize, Pose)];

fn rounded(pose: Pose) -> fourfold_solver::Pose {
    fourfold_solver::Pose { position: pose.position.as_vec3(), rotation: pose.rotation.normalize().as_quat() }
}

/// A body with the mass of a group of links. If no link has any, its colliders decide.
pub(super) fn weighed(body: Body, tree: &Kinematics, groups: &Groups, link: usize) -> Body {
    let (inertial, least) = (tree.group_inertial(groups, link), LEAST_MASS * tree.mass());
    if least == 0.0 {
        return body;
    }
    let mass = inertial.mass.max(least);
    // The last term keeps a rod's tensor a possible one when it is rounded.
    let added = (mass - inertial.mass) * EMPTY_GYRATION * EMPTY_GYRATION + 1e-6 * inertial.trace();
    let inertia =
        inertial.inertia + DMat3::IDENTITY * added.max(mass * LEAST_GYRATION * LEAST_GYRATION - inertial.trace());
    body.mass(mass as f32).center_of_mass(inertial.center.as_vec3()).inertia(inertia.as_mat3())
}

/// A servo that goes to a position within a joint's limit of speed.
pub(super) fn servo(joint: &RobotJoint, position: f64) -> JointCommand {
    JointCommand::position(position as f32, joint.max_speed.map_or(1e18, |speed| (speed as f32).max(f32::MIN_POSITIVE)))
}

pub(super) fn effort_limit(joint: &RobotJoint) -> f32 {
    joint.max_effort.map_or(f32::MAX, |effort| effort as f32)
}

impl World {
    /// `nodes` begin with the links, which stand at their rest positions.
    pub(in crate::world) fn build_robot(&mut self, parts: &RobotParts, root: NodeId, nodes: &[NodeId]) -> Result<()> {
        let (tree, settings) = (&*parts.kinematics, self.physics.settings_of(&self.graph, nodes[0].slot()));
        let is_si = settings.dimension == Dimension::Three && [settings.metre(), settings.kilogram()] == [1.0; 2];
        require!(is_si, "a robot needs a 3D physics world in metres and kilograms");
        check_unscaled(&self.graph, &self.physics, nodes[0].slot())?;
        let (links, groups) = (&nodes[..tree.links().len()], tree.rigid_groups(|_| false));
        // A model stands with +Y up.
        let upright = self.transform(links[0])?;
        self.teleport(links[0], upright.rotation((self.up().rotation() * upright.rotation).normalize()))?;

        for link in (0..links.len()).filter(|&link| groups[link].0 == link) {
            self.insert(links[link], weighed(Body::new(RobotPhysics::FixedBase.body_kind(link)), tree, &groups, link))?;
        }
        let mut holders: Vec<NodeId> = Vec::new();
        for part in &parts.colliders {
            let (link, collider) =
                (links[part.link], part.collider.clone().ignore(part.ignored.iter().map(|&it| holders[it])));
            holders.push(match self.has::<fourfold_solver::Collider>(link) {
                true => self.spawn((Parent(link), collider))?,
                false => self.insert(link, collider).map(|()| link)?,
            });
        }
        let mut joints = vec![None; links.len()];
        for ((link, joint), position) in tree.movable().zip(tree.rest_positions().values()) {
            let node = self.spawn_robot_joint(links, &groups, (link, joint), position)?;
            let is_driven = joint.mimic.is_none_or(|mimic| !(mimic.multiplier as f32).is_normal());
            self.insert(node, is_driven.then(|| servo(joint, position).max_effort(effort_limit(joint))))?;
            joints[link] = Some(node);
        }
        for (link, mimic) in tree.movable().filter_map(|(link, joint)| Some((link, joint.mimic?))) {
            let ends = joints[mimic.leader].zip(joints[link]).filter(|_| (mimic.multiplier as f32).is_normal());
            let Some((leader, own)) = ends else { continue };
            self.spawn((Parent(own), Joint::gear(leader, own, mimic.multiplier as f32)))?;
        }
        self.insert(root, Robot { kinematics: parts.kinematics.clone(), links: links.into(), joints: joints.into() })
    }

    pub(super) fn spawn_robot_joint(
        &mut self,
        links: &[NodeId],
        groups: &Groups,
        (link, joint): (usize, &RobotJoint),
        position: f64,
    ) -> Result<NodeId> {
        let (base, body) = (links[groups[joint.parent].0], links[link]);
        let placement = self.physics.placement_in_space(&self.graph, self.graph.nodes.slot(body)?);
        let (anchor, axis) = (placement.translation.into(), placement.transform_vector3(joint.axis.as_vec3()));
        let mut made = match joint.kind {
            RobotJointKind::Revolute => Joint::hinge(base, body, anchor, axis),
            RobotJointKind::Prismatic => Joint::slider(base, body, anchor, axis),
            _ => Joint::fixed(base, body, anchor),
        };
        // The limits of the joint that it mimics hold it, and files often give it others that contradict those.
        made.limits = joint.limits.filter(|_| joint.mimic.is_none()).map(|limits| limits.map(|limit| limit as f32));
        let made = made.damping(joint.damping as f32).friction(joint.friction as f32).initial_position(position as f32);
        let node = self.spawn((Parent(body), Name::new(&*joint.name), made))?;
        self.seat_robot_joint(node, groups, joint, position);
        Ok(node)
    }

    /// Gives a joint its frames from the file's numbers. Those that its anchor gave have the rounding of where the robot is.
    pub(super) fn seat_robot_joint(&mut self, node: NodeId, groups: &Groups, joint: &RobotJoint, position: f64) {
        let along = Pose { rotation: DQuat::from_rotation_arc(DVec3::X, joint.axis), ..Pose::default() };
        let on_base = groups[joint.parent].1 * joint.pose(0.0) * along;
        self.physics.set_joint_frames(node, [on_base, along].map(rounded), position as f32);
    }
}
