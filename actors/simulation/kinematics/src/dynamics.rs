//! The efforts that a motion takes, by the recursive Newton-Euler method.

use fourfold_core::Result;
use glam::DVec3;

use crate::{Configuration, JointValues, RobotJointKind};

/// How a link's origin moves.
#[derive(Clone, Copy)]
struct LinkMotion {
    spin: DVec3,
    angular_acceleration: DVec3,
    acceleration: DVec3,
}

impl LinkMotion {
    fn acceleration_at(&self, arm: DVec3) -> DVec3 {
        self.acceleration + self.angular_acceleration.cross(arm) + self.spin.cross(self.spin.cross(arm))
    }
}

impl Configuration<'_> {
    /// The efforts that hold it still against gravity, with its base held.
    pub fn holding_efforts(&self) -> JointValues {
        let still = vec![0.0; self.poses.len()];
        let efforts = self.newton_euler(&still, &still, self.gravity);
        self.tree.named(|link| efforts[link])
    }

    /// The efforts that give it some accelerations at some velocities, against gravity and with its base held. A joint that is not
    /// named has none. [`friction_efforts`](Self::friction_efforts) are not included.
    pub fn inverse_dynamics(
        &self,
        velocities: impl Into<JointValues>,
        accelerations: impl Into<JointValues>,
    ) -> Result<JointValues> {
        let efforts =
            self.newton_euler(&self.rates(velocities.into())?, &self.rates(accelerations.into())?, self.gravity);
        Ok(self.tree.named(|link| efforts[link]))
    }

    /// The further efforts that the joints' own friction and damping take at some velocities.
    pub fn friction_efforts(&self, velocities: impl Into<JointValues>) -> Result<JointValues> {
        let speeds = self.rates(velocities.into())?;
        let sliding = |link: usize| if speeds[link] == 0.0 { 0.0 } else { speeds[link].signum() };
        let efforts = self
            .tree
            .movable()
            .map(|(link, it)| (it.name.clone(), it.damping * speeds[link] + it.friction * sliding(link)));
        Ok(efforts.collect())
    }

    /// The rows of its mass matrix, with its base held. They and the columns are in the order of its [joints](crate::Kinematics::joints).
    pub fn mass_matrix(&self) -> Vec<Vec<f64>> {
        let still = vec![0.0; self.poses.len()];
        let row = |(link, _)| {
            let mut accelerations = still.clone();
            accelerations[link] = 1.0;
            let efforts: Vec<f64> = self.newton_euler(&still, &accelerations, DVec3::ZERO);
            self.tree.movable().map(|(other, _)| efforts[other]).collect()
        };
        self.tree.movable().map(row).collect()
    }

    fn rates(&self, values: JointValues) -> Result<Vec<f64>> {
        let mut all = vec![0.0; self.poses.len()];
        self.tree.assign(&mut all, &self.tree.resolve(&values)?, false);
        Ok(all)
    }

    fn newton_euler(&self, speeds: &[f64], accelerations: &[f64], gravity: DVec3) -> Vec<f64> {
        let (count, poses) = (self.poses.len(), &self.poses);
        let held = || self.tree.all_joints().filter(|(_, joint)| joint.kind != RobotJointKind::Floating);
        // Gravity acts as an acceleration of the base upwards does.
        let base = LinkMotion { spin: DVec3::ZERO, angular_acceleration: DVec3::ZERO, acceleration: -gravity };
        // By link, the force on it and the torque about its origin.
        let (mut motions, mut loads) = (vec![base; count], vec![(DVec3::ZERO, DVec3::ZERO); count]);
        for (link, joint) in held() {
            let (above, axis) = (motions[joint.parent], poses[link].rotation * joint.axis);
            let arm = poses[link].position - poses[joint.parent].position;
            let mut own = LinkMotion { acceleration: above.acceleration_at(arm), ..above };
            let (velocity, change) = (axis * speeds[link], axis * accelerations[link]);
            if joint.kind == RobotJointKind::Revolute {
                own.angular_acceleration += change + above.spin.cross(velocity);
                own.spin += velocity;
            } else {
                own.acceleration += change + 2.0 * above.spin.cross(velocity);
            }
            let inertial = self.tree.links[link].inertial.placed(poses[link]);
            let arm = inertial.center - poses[link].position;
            let force = own.acceleration_at(arm) * inertial.mass;
            let torque = inertial.inertia * own.angular_acceleration + own.spin.cross(inertial.inertia * own.spin);
            (motions[link], loads[link]) = (own, (force, torque + arm.cross(force)));
        }
        let mut efforts = vec![0.0; count];
        for (link, joint) in Vec::from_iter(held()).into_iter().rev() {
            let ((force, torque), axis) = (loads[link], poses[link].rotation * joint.axis);
            efforts[link] = axis.dot(if joint.kind == RobotJointKind::Revolute { torque } else { force });
            loads[joint.parent].0 += force;
            loads[joint.parent].1 += torque + (poses[link].position - poses[joint.parent].position).cross(force);
        }
        efforts
    }
}
