//! A robot's links and joints.

use std::sync::Arc;

use fourfold_core::{Error, ErrorCode, Result, Transform, require};
use fourfold_multibody::{Pose, exp};
use fourfold_notation::nearest;
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::{Inertial, JointValues};

/// The most links in a robot.
pub const LINK_LIMIT: usize = 1024;

/// How a link may move on its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum RobotJointKind {
    /// Not at all.
    Fixed,
    /// It turns about the axis. With no limits it is continuous.
    Revolute,
    /// It slides along the axis.
    Prismatic,
    /// In any way, as a body of its own.
    Floating,
}

/// Ties a joint's position to `multiplier` times another's, plus `offset`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mimic {
    /// The index of the link whose joint it follows. That one follows no other.
    pub leader: usize,
    /// How far it moves for each unit of the leader's motion.
    pub multiplier: f64,
    /// Its position when the leader's is zero.
    pub offset: f64,
}

/// What holds a link to its parent. For a prismatic one, read metres and newtons.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RobotJoint {
    /// Its name.
    pub name: Arc<str>,
    /// What it allows.
    pub kind: RobotJointKind,
    /// The index of the parent, which is an earlier link.
    pub parent: usize,
    /// Where the link is on its parent, at a position of zero.
    pub origin: DVec3,
    /// How it is turned there.
    pub rotation: DQuat,
    /// A unit vector in the link's frame.
    pub axis: DVec3,
    /// Its lowest and highest positions, in radians.
    pub limits: Option<[f64; 2]>,
    /// In radians a second.
    pub max_speed: Option<f64>,
    /// In newton metres.
    pub max_effort: Option<f64>,
    /// The torque with which it resists for each unit of speed.
    pub damping: f64,
    /// The torque with which it resists at any speed.
    pub friction: f64,
    /// The joint that it follows.
    pub mimic: Option<Mimic>,
}

impl RobotJoint {
    /// Whether it has a position.
    pub fn is_movable(&self) -> bool {
        matches!(self.kind, RobotJointKind::Revolute | RobotJointKind::Prismatic)
    }

    #[doc(hidden)]
    pub fn new(name: Arc<str>, kind: RobotJointKind, parent: usize, origin: Pose, axis: DVec3) -> Self {
        let (limits, max_speed, max_effort, damping, friction, mimic) = Default::default();
        let Pose { position: origin, rotation } = origin;
        Self { name, kind, parent, origin, rotation, axis, limits, max_speed, max_effort, damping, friction, mimic }
    }

    /// The link's pose on its parent, at a position.
    #[doc(hidden)]
    pub fn pose(&self, position: f64) -> Pose {
        let (origin, motion) = (Pose { position: self.origin, rotation: self.rotation }, self.axis * position);
        match self.kind {
            RobotJointKind::Revolute => origin * Pose { rotation: exp(motion), ..Pose::default() },
            RobotJointKind::Prismatic => origin * Pose { position: motion, ..Pose::default() },
            RobotJointKind::Fixed | RobotJointKind::Floating => origin,
        }
    }

    /// The nearest position that is within its limits.
    pub fn clamp(&self, position: f64) -> f64 {
        self.limits.map_or(position, |[lowest, highest]| position.clamp(lowest, highest))
    }

    /// Rounding may take a position that was read from the robot a little past a limit.
    #[doc(hidden)]
    pub fn check_within_limits(&self, position: f64) -> Result<()> {
        let (name, [lowest, highest]) = (&self.name, self.limits.unwrap_or_default());
        let is_within = (self.clamp(position) - position).abs() <= 1e-4;
        require!(is_within, "{position} is outside the limits of the joint {name:?}, {lowest} to {highest}");
        Ok(())
    }

    fn check(&self, index: usize, links: &[RobotLink]) -> Result<()> {
        require!(self.parent < index, "its parent is not an earlier link");
        let is_placed = self.origin.length() < 1e9 && self.rotation.is_normalized();
        require!(is_placed && self.axis.is_normalized(), "its origin or its axis is not sound");
        require!(self.limits.is_none_or(|[low, high]| low <= high), "its limits are out of order");
        require!(
            self.max_speed.iter().chain(&self.max_effort).all(|&it| it > 0.0),
            "it can have no speed or no effort"
        );
        require!(self.damping >= 0.0 && self.friction >= 0.0, "its damping or its friction is negative");
        let can_follow = |Mimic { leader, multiplier, offset }: Mimic| {
            let leader = links.get(leader).and_then(|link| link.joint.as_ref());
            leader.is_some_and(|it| it.is_movable() && it.mimic.is_none())
                && self.is_movable()
                && (multiplier + offset).is_finite()
        };
        require!(self.mimic.is_none_or(can_follow), "it cannot follow the joint that it mimics");
        Ok(())
    }
}

/// A rigid part of a robot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RobotLink {
    /// It is empty for a link within a planar or a spherical joint.
    pub name: Arc<str>,
    /// Its own mass, without that of the links that are fixed to it.
    pub inertial: Inertial,
    /// Only the root has none.
    pub joint: Option<RobotJoint>,
}

impl RobotLink {
    #[doc(hidden)]
    pub fn new(name: Arc<str>, inertial: Inertial, joint: Option<RobotJoint>) -> Self {
        Self { name, inertial, joint }
    }
}

/// A robot's tree of links, with their masses and joints. [`at`](Self::at) poses it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kinematics {
    pub(crate) links: Vec<RobotLink>,
}

impl Kinematics {
    /// Its links, with the root first and each parent before its children.
    pub fn links(&self) -> &[RobotLink] {
        &self.links
    }

    /// Its revolute and prismatic joints, in the order of their links. That is the order of a Jacobian's columns.
    pub fn joints(&self) -> impl Iterator<Item = &RobotJoint> {
        self.movable().map(|(_, joint)| joint)
    }

    /// Those that move a link, from the root outwards.
    pub fn chain(&self, link: &str) -> Result<Vec<&RobotJoint>> {
        let mut chain = Vec::from_iter(self.moving(self.link_index(link)?).map(|(_, joint)| joint));
        chain.reverse();
        Ok(chain)
    }

    /// The sum of its links' masses.
    pub fn mass(&self) -> f64 {
        self.links.iter().map(|link| link.inertial.mass).sum()
    }

    /// The positions that it is spawned with. Each is zero, or the limit that is nearest to that.
    pub fn rest_positions(&self) -> JointValues {
        let rest = |joint: &RobotJoint| match joint.mimic {
            Some(mimic) => {
                self.links[mimic.leader].joint.iter().map(|it| it.clamp(0.0)).sum::<f64>() * mimic.multiplier
                    + mimic.offset
            }
            None => joint.clamp(0.0),
        };
        self.joints().map(|joint| (joint.name.clone(), rest(joint))).collect()
    }

    /// The movable joints above a link, nearest first, as far as the body that it hangs from.
    pub(crate) fn moving(&self, link: usize) -> impl Iterator<Item = (usize, &RobotJoint)> {
        let joint = |link: usize| Some((link, self.links[link].joint.as_ref()?));
        let above = std::iter::successors(joint(link), move |(_, own)| joint(own.parent));
        above.take_while(|(_, it)| it.kind != RobotJointKind::Floating).filter(|(_, it)| it.is_movable())
    }
}

/// Within fourfold, a joint is known by the index of its link, and a list of positions has one for each link.
#[doc(hidden)]
impl Kinematics {
    pub fn new(links: Vec<RobotLink>) -> Result<Self> {
        let kinematics = Self { links };
        kinematics.check().map(|()| kinematics)
    }

    pub fn check(&self) -> Result<()> {
        require!((1..=LINK_LIMIT).contains(&self.links.len()), "a robot has from 1 to {LINK_LIMIT} links");
        for (index, RobotLink { name, inertial, joint }) in self.links.iter().enumerate() {
            require!(joint.is_some() == (index > 0), "the link {name:?} must have a joint unless it is the first");
            let is_finite = inertial.center.length() < 1e9 && inertial.inertia.as_mat3().is_finite();
            require!(
                (0.0..1e15).contains(&inertial.mass) && is_finite,
                "the link {name:?} has a mass that is not sound"
            );
            if let Some(joint) = joint {
                let place = |error: Error| error.context(format_args!("the joint {:?}", joint.name));
                joint.check(index, &self.links).map_err(place)?;
            }
        }
        Ok(())
    }

    pub fn all_joints(&self) -> impl Iterator<Item = (usize, &RobotJoint)> {
        self.links.iter().enumerate().filter_map(|(index, link)| Some((index, link.joint.as_ref()?)))
    }

    pub fn movable(&self) -> impl Iterator<Item = (usize, &RobotJoint)> {
        self.all_joints().filter(|(_, joint)| joint.is_movable())
    }

    pub fn link_index(&self, name: &str) -> Result<usize> {
        let names = || self.links.iter().map(|link| &*link.name);
        let found = names().position(|known| known == name && !name.is_empty());
        found.ok_or_else(|| lacking("link", name, names()))
    }

    pub fn find_joint(&self, name: &str) -> Result<(usize, &RobotJoint)> {
        let found = self.all_joints().find(|(_, joint)| *joint.name == *name);
        found.ok_or_else(|| lacking("joint", name, self.all_joints().map(|(_, joint)| &*joint.name)))
    }

    /// Each value with its joint, which must be movable.
    pub fn resolve(&self, values: &JointValues) -> Result<Vec<(usize, &RobotJoint, f64)>> {
        let resolve = |(name, value): (&str, f64)| {
            let (index, joint) = self.find_joint(name)?;
            require!(joint.is_movable(), "the joint {name:?} has no position, since it is fixed or floating");
            require!(value.abs() < 1e15, "the value {value} for the joint {name:?} is too large or not finite");
            Ok((index, joint, value))
        };
        values.iter().map(resolve).collect()
    }

    /// Writes values into a list. A joint that mimics one of them follows it, unless it has a value of its own. Its offset counts
    /// if they are positions.
    pub fn assign(&self, all: &mut [f64], values: &[(usize, &RobotJoint, f64)], are_positions: bool) {
        for (index, mimic) in self.movable().filter_map(|(index, joint)| Some((index, joint.mimic?))) {
            if let Some((.., value)) = values.iter().rfind(|(given, ..)| *given == mimic.leader) {
                all[index] = value * mimic.multiplier + if are_positions { mimic.offset } else { 0.0 };
            }
        }
        values.iter().for_each(|&(index, _, value)| all[index] = value);
    }

    pub fn named(&self, value: impl Fn(usize) -> f64) -> JointValues {
        self.movable().map(|(index, joint)| (joint.name.clone(), value(index))).collect()
    }

    /// By link, the one above it or itself for which `is_body` is first true, with the link's pose on that.
    pub fn rigid_groups(&self, is_body: impl Fn(usize) -> bool) -> Vec<(usize, Pose)> {
        let mut groups: Vec<(usize, Pose)> = Vec::with_capacity(self.links.len());
        for (index, link) in self.links.iter().enumerate() {
            let carried = link.joint.as_ref().filter(|joint| joint.kind == RobotJointKind::Fixed && !is_body(index));
            let on_body = |joint: &RobotJoint| (groups[joint.parent].0, groups[joint.parent].1 * joint.pose(0.0));
            groups.push(carried.map_or((index, Pose::default()), on_body));
        }
        groups
    }

    /// The mass of one of those groups, along the axes of its first link.
    pub fn group_inertial(&self, groups: &[(usize, Pose)], body: usize) -> Inertial {
        let members = self.links.iter().zip(groups).filter(|(_, (of, _))| *of == body);
        members.fold(Inertial::ZERO, |sum, (link, &(_, pose))| sum.joined(link.inertial.placed(pose)))
    }
}

fn lacking<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Error {
    Error::new(ErrorCode::NotFound, format!("the robot has no {what} {name:?}{}", nearest(name, known)))
}

#[doc(hidden)]
pub fn transform_of(pose: Pose) -> Transform {
    Transform::from(pose.position.as_vec3()).rotation(pose.rotation.normalize().as_quat())
}
