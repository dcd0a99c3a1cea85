//! Robots in the scene: the nodes of their links and joints, how their bodies move, and the trajectories that they follow.

mod kinematic;
mod path;

use std::sync::Arc;

use fourfold_core::{Error, ErrorCode, NodeId, Result, require};
use fourfold_graph::SceneGraph;
use fourfold_kinematics::{Kinematics, RobotJoint, transform_of};
use fourfold_solver::{Body, BodyKind};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::component::{Components, Descriptor, Site};
use crate::physics::Physics;
pub(crate) use kinematic::KinematicMotion;
pub(crate) use path::JointPath;
pub use path::TrajectoryFinished;

/// A scale that has been through a matrix is off by less than this share.
const SCALE_TOLERANCE: f32 = 1e-4;

/// The component of a node that has a robot below it. [`World::robot`](crate::World::robot) reads the robot, and
/// [`World::robot_mut`](crate::World::robot_mut) commands it.
///
/// Each link is a node below its parent link. Links that are fixed to each other are one body. Each joint that moves is a node below
/// its link, with a [`Joint`](fourfold_solver::Joint) and a [`JointCommand`](crate::JointCommand).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Robot {
    pub(crate) kinematics: Arc<Kinematics>,
    /// These two are by link.
    pub(crate) links: Arc<[NodeId]>,
    pub(crate) joints: Arc<[Option<NodeId>]>,
}

impl Robot {
    /// Its links and joints, as its file has them.
    pub fn kinematics(&self) -> &Kinematics {
        &self.kinematics
    }

    /// The node of a link.
    pub fn link(&self, name: &str) -> Result<NodeId> {
        Ok(self.links[self.kinematics.link_index(name)?])
    }

    /// The node with the body that a link is part of. That is its own, unless it is fixed to its parent.
    pub fn body(&self, link: &str) -> Result<NodeId> {
        let groups = self.kinematics.rigid_groups(|link| self.joints[link].is_some());
        Ok(self.links[groups[self.kinematics.link_index(link)?].0])
    }

    /// The node of a joint.
    ///
    /// # Errors
    ///
    /// It has no such joint, or that is floating, or is fixed and has not been [separated](crate::RobotMut::separate).
    pub fn joint(&self, name: &str) -> Result<NodeId> {
        self.joints[self.kinematics.find_joint(name)?.0].ok_or_else(|| {
            let message = format!("the joint {name:?} is fixed or floating, so it has no node. `RobotMut::separate` gives a fixed one a node");
            Error::new(ErrorCode::NotFound, message)
        })
    }

    /// Each joint that has a position, with its link's index and its node.
    pub(crate) fn movable(&self) -> impl Iterator<Item = (usize, &RobotJoint, NodeId)> {
        self.kinematics.movable().filter_map(|(link, joint)| Some((link, joint, self.joints[link]?)))
    }

    /// By link.
    pub(crate) fn positions(&self, graph: &SceneGraph, physics: &Physics) -> Vec<f64> {
        let position = |node: &Option<NodeId>| Some(physics.joint_status(graph, (*node)?).ok()?.position.into());
        self.joints.iter().map(|node| position(node).unwrap_or(0.0)).collect()
    }

    /// Puts the links whose joints have new positions there. If they `jump`, they push nothing and are not drawn on the way.
    pub(crate) fn place(&self, graph: &mut SceneGraph, physics: &mut Physics, [old, new]: [&[f64]; 2], jump: bool) {
        for (link, joint, node) in self.movable().filter(|&(link, ..)| old[link] != new[link]) {
            let Ok(slot) = graph.nodes.slot(self.links[link]) else { continue };
            let Ok(transform) = transform_of(joint.pose(new[link])).checked() else { continue };
            if !jump {
                graph.nodes.leave_trail(slot);
            }
            graph.nodes.write(slot, transform);
            if jump {
                graph.nodes.snap(slot);
            }
            physics.restart_joint(node, new[link] as f32);
        }
    }

    /// Changes the kind of each body that has the one which `old` gave it, and switches the joints on or off.
    fn change_physics(&self, graph: &mut SceneGraph, physics: &mut Physics, [old, new]: [RobotPhysics; 2]) {
        for (index, &link) in self.links.iter().enumerate().filter(|_| old != new) {
            if let Some(&body) = graph.get::<Body>(link).ok().filter(|body| body.kind == old.body_kind(index)) {
                graph.put_with(physics, link, body.kind(new.body_kind(index)));
            }
        }
        let (was_dynamic, is_dynamic) = (old != RobotPhysics::Kinematic, new != RobotPhysics::Kinematic);
        // Encoders may have put a joint out of step with the one that it mimics, and a gear would keep it so.
        if is_dynamic && !was_dynamic {
            let old = self.positions(graph, physics);
            let leaders = self.movable().filter(|(_, joint, _)| joint.mimic.is_none());
            let mut new = old.clone();
            self.kinematics.assign(&mut new, &Vec::from_iter(leaders.map(|(link, it, _)| (link, it, old[link]))), true);
            self.place(graph, physics, [&old, &new], true);
        }
        for &joint in self.joints.iter().flatten().filter(|_| was_dynamic != is_dynamic) {
            if let Ok(record) = graph.nodes.edit_record(joint) {
                record.enabled = is_dynamic;
                graph.nodes.refresh_active(joint.slot());
            }
        }
    }
}

impl Descriptor for Robot {
    type Subsystem = Physics;

    const TYPE_NAME: &'static str = "Robot";
    const RANK: i32 = 7;

    fn acts_on_state(&self) -> bool {
        true
    }

    fn validate(&self, _: &SceneGraph, _: &Physics, _: Site) -> Result<()> {
        self.check_stored()
    }

    fn check_stored(&self) -> Result<()> {
        let count = self.kinematics.links().len();
        require!(
            [self.links.len(), self.joints.len()] == [count; 2],
            "a robot needs a node for each of its {count} links"
        );
        self.kinematics.check()
    }

    fn changed(graph: &mut SceneGraph, physics: &mut Physics, node: NodeId, old: Option<&Self>) {
        if let Some(robot) = graph.get::<Self>(node).ok().filter(|_| old.is_none()).cloned() {
            robot.change_physics(graph, physics, [RobotPhysics::FixedBase, RobotPhysics::of(graph, node)]);
        }
    }
}

/// A component that says how the [`Robot`] on its node is simulated. It can be changed at any time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum RobotPhysics {
    /// Its root link stays with the node. This is the default.
    #[default]
    FixedBase,
    /// Its root link falls, and is moved by what the robot does.
    FreeBase,
    /// It has no dynamics. Its joints are where they are put or commanded to be, and its links push what they meet.
    Kinematic,
}

impl RobotPhysics {
    pub(crate) fn of(graph: &SceneGraph, node: NodeId) -> Self {
        graph.get(node).copied().unwrap_or_default()
    }

    pub(crate) fn body_kind(self, link: usize) -> BodyKind {
        match self {
            Self::Kinematic => BodyKind::KinematicPosition,
            Self::FixedBase if link == 0 => BodyKind::Static,
            Self::FixedBase | Self::FreeBase => BodyKind::Dynamic,
        }
    }
}

impl Descriptor for RobotPhysics {
    type Subsystem = Physics;

    const TYPE_NAME: &'static str = "RobotPhysics";
    const REPLACEABLE: bool = true;
    const RANK: i32 = 8;

    fn acts_on_state(&self) -> bool {
        true
    }

    fn changed(graph: &mut SceneGraph, physics: &mut Physics, node: NodeId, old: Option<&Self>) {
        if let Ok(robot) = graph.get::<Robot>(node).cloned() {
            robot.change_physics(graph, physics, [old.copied().unwrap_or_default(), Self::of(graph, node)]);
        }
    }
}

/// Refuses a new scale for a node that carries a robot's links, since their masses and joints would not follow.
#[inline]
pub(crate) fn check_scale_kept(graph: &SceneGraph, physics: &Physics, slot: u32, scale: Vec3) -> Result<()> {
    if graph.nodes.slots[slot as usize].physical == 0 {
        return Ok(());
    }
    let (node, old) = (graph.nodes.id(slot), graph.nodes.local(slot).scale);
    if (scale / old).abs_diff_eq(Vec3::ONE, SCALE_TOLERANCE) {
        return Ok(());
    }
    let is_carried = |robot: &Robot| {
        let Ok(root) = graph.nodes.slot(robot.links[0]) else { return false };
        let space = physics.space_of(graph, root).map(NodeId::slot);
        let mut carriers = graph.nodes.hierarchy.lineage(root).take_while(|&above| Some(above) != space);
        // One that a new parent has scaled may be put right.
        (robot.links.contains(&node) || carriers.any(|above| above == slot))
            && check_unscaled(graph, physics, root).is_ok()
    };
    require!(!graph.iter().any(|(_, robot)| is_carried(robot)), "{}: {}", graph.describe(node), scaling_refusal(scale));
    Ok(())
}

/// Refuses a root link that has any scale in its physics world.
pub(crate) fn check_unscaled(graph: &SceneGraph, physics: &Physics, root: u32) -> Result<()> {
    let (scale, ..) = physics.placement_in_space(graph, root).to_scale_rotation_translation();
    require!(scale.abs_diff_eq(Vec3::ONE, SCALE_TOLERANCE), "{}", scaling_refusal(scale));
    Ok(())
}

fn scaling_refusal(scale: Vec3) -> String {
    format!("a robot cannot be scaled by {scale}. Scale a `PhysicsWorld` that holds it")
}

/// Comes before the joints' commands are carried out.
pub(crate) fn advance_robots(graph: &mut SceneGraph, physics: &mut Physics) {
    path::follow_paths(graph);
    let is_kinematic = |(node, physics): (NodeId, &RobotPhysics)| (*physics == RobotPhysics::Kinematic).then_some(node);
    for node in Vec::from_iter(graph.iter().filter_map(is_kinematic)) {
        graph
            .get::<Robot>(node)
            .cloned()
            .into_iter()
            .for_each(|robot| kinematic::advance(graph, physics, node, &robot));
    }
}
