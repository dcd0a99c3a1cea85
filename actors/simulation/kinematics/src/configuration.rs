//! A robot at some positions: where its links are, and how they move with its joints.

use fourfold_core::{Result, Transform};
use fourfold_multibody::Pose;
use glam::DVec3;

use crate::{JointValues, Kinematics, RobotJoint, RobotJointKind, transform_of};

/// The highest speed on a curve of least jerk, as a multiple of its mean.
const PEAK_SPEED: f64 = 1.875;

/// A robot with a position for each joint, in some frame and under some gravity.
///
/// A joint that mimics another has a column and an effort of its own, as if nothing tied the two. Inverse kinematics keeps the tie.
#[derive(Clone, Debug)]
pub struct Configuration<'a> {
    pub(crate) tree: &'a Kinematics,
    pub(crate) gravity: DVec3,
    /// These two are by link.
    pub(crate) positions: Vec<f64>,
    pub(crate) poses: Vec<Pose>,
}

impl Kinematics {
    /// The robot at some positions, in the frame of its file. The root is at the origin, and gravity is 9.81 m/s² along -Z.
    ///
    /// A joint that is not named is at zero, or where the one that it mimics puts it. Limits are not applied.
    pub fn at(&self, positions: impl Into<JointValues>) -> Result<Configuration<'_>> {
        let offset = |joint: &RobotJoint| joint.mimic.map(|mimic| mimic.offset);
        let zeros = self.links.iter().map(|link| link.joint.as_ref().and_then(offset).unwrap_or(0.0)).collect();
        self.placed(zeros, |_| None, DVec3::NEG_Z * 9.81).with(positions)
    }

    /// `base` may give the pose of the root, and of each link with a floating joint.
    #[doc(hidden)]
    pub fn placed(
        &self,
        positions: Vec<f64>,
        base: impl Fn(usize) -> Option<Pose>,
        gravity: DVec3,
    ) -> Configuration<'_> {
        let mut poses: Vec<Pose> = Vec::with_capacity(self.links.len());
        for (index, link) in self.links.iter().enumerate() {
            let is_base = link.joint.as_ref().is_none_or(|joint| joint.kind == RobotJointKind::Floating);
            let jointed = || link.joint.as_ref().map(|joint| poses[joint.parent] * joint.pose(positions[index]));
            poses.push(is_base.then(|| base(index)).flatten().or_else(jointed).unwrap_or_default());
        }
        Configuration { tree: self, gravity, positions, poses }
    }
}

impl<'a> Configuration<'a> {
    /// Its links and joints.
    pub fn kinematics(&self) -> &'a Kinematics {
        self.tree
    }

    /// The same robot with some joints at other positions. Limits are not applied.
    pub fn with(&self, positions: impl Into<JointValues>) -> Result<Self> {
        let mut all = self.positions.clone();
        self.tree.assign(&mut all, &self.tree.resolve(&positions.into())?, true);
        Ok(self.moved(all))
    }

    pub(crate) fn moved(&self, positions: Vec<f64>) -> Self {
        self.tree.placed(positions, |link| Some(self.poses[link]), self.gravity)
    }

    /// The seconds that a smooth move from here to some positions takes, if no joint is to pass its highest speed.
    pub fn least_time_to(&self, positions: impl Into<JointValues>) -> Result<f64> {
        let goals = self.tree.resolve(&positions.into())?.into_iter().filter(|(_, joint, _)| joint.mimic.is_none());
        let times = goals.filter_map(|(link, joint, goal)| {
            Some(PEAK_SPEED * (goal - self.positions[link]).abs() / joint.max_speed?)
        });
        Ok(times.fold(0.0, f64::max))
    }

    /// The position of each joint.
    pub fn positions(&self) -> JointValues {
        self.tree.named(|link| self.positions[link])
    }

    /// Where a link's frame is.
    pub fn link_pose(&self, link: &str) -> Result<Transform> {
        Ok(transform_of(self.poses[self.tree.link_index(link)?]))
    }

    /// The same for each link, in 64 bits: x, y and z, and a quaternion's x, y, z and w.
    pub fn link_poses(&self) -> impl Iterator<Item = (&'a str, [f64; 7])> {
        let named = self.tree.links.iter().zip(&self.poses).filter(|(link, _)| !link.name.is_empty());
        named.map(|(link, Pose { position: p, rotation: r })| (&*link.name, [p.x, p.y, p.z, r.x, r.y, r.z, r.w]))
    }

    /// The centre of mass of all its links.
    pub fn center_of_mass(&self) -> DVec3 {
        let placed = self.tree.links.iter().zip(&self.poses).map(|(link, &pose)| link.inertial.placed(pose));
        placed.reduce(crate::Inertial::joined).map_or(DVec3::ZERO, |sum| sum.center)
    }

    /// A column for each of the [joints](Kinematics::joints). It is the velocity of a link's origin and then the link's angular
    /// velocity, for a unit of that joint's speed, along the axes that poses are given in.
    pub fn jacobian(&self, link: &str) -> Result<Vec<[f64; 6]>> {
        let link = self.tree.link_index(link)?;
        let mut columns = vec![[0.0; 6]; self.poses.len()];
        self.tree.moving(link).for_each(|(index, joint)| columns[index] = self.column(index, joint, link));
        Ok(self.tree.movable().map(|(index, _)| columns[index]).collect())
    }

    pub(crate) fn column(&self, index: usize, joint: &RobotJoint, link: usize) -> [f64; 6] {
        let axis = self.poses[index].rotation * joint.axis;
        let (v, w) = match joint.kind {
            RobotJointKind::Revolute => (axis.cross(self.poses[link].position - self.poses[index].position), axis),
            _ => (axis, DVec3::ZERO),
        };
        [v.x, v.y, v.z, w.x, w.y, w.z]
    }

    #[doc(hidden)]
    pub fn poses(&self) -> &[Pose] {
        &self.poses
    }
}
