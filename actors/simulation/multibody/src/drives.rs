//! The load that a motor moves through gears, loops and contacts, which a servo must know to brake in time.

use glam::DVec3;

use crate::constraint::{JointPart, Source};
use crate::{Island, Joint, Vec6};

/// The most motors that are weighed in an island. Each takes a solve.
const MOTOR_LIMIT: usize = 64;
/// A load counts unless its inertia is under this share of that of the links that hang from the joint, which are then too
/// loose to tell anything.
const RIGID: f64 = 0.99;

fn is_moving_with_limit(joint: &Joint) -> bool {
    joint.motor.is_some_and(|motor| motor.speed != 0.0 && motor.max_effort < crate::scale::UNLIMITED)
}

impl Island {
    /// Raises the inertia of each joint whose motor runs to what it moves while all other joints are free. It follows the
    /// step's last solve, and uses that up.
    pub(crate) fn measure_drive_inertia(&mut self) {
        let is_bound = self.constraints.all.iter().any(|it| match it.source {
            Source::Joint(_, part) => matches!(part, JointPart::Lock(_) | JointPart::Length),
            _ => it.impulse != DVec3::ZERO || matches!(it.source, Source::Gear(_)),
        });
        if self.is_iterative || !is_bound || !self.joints.iter().any(is_moving_with_limit) {
            return;
        }
        for constraint in &mut self.constraints.all {
            if let Source::Joint(_, part) = constraint.source
                && !matches!(part, JointPart::Lock(_) | JointPart::Length | JointPart::Armature)
            {
                constraint.tangent.stiffness = 0.0;
            }
        }
        self.factor();
        self.forest.links.iter_mut().for_each(|link| link.bias = Vec6::ZERO);
        let work = &mut self.work;
        work.impulses.clear();
        work.impulses.extend(self.bodies.iter().map(|body| body.force));
        work.impulses.resize(work.variables.len(), Vec6::ZERO);
        self.system.solve(&self.forest, &mut work.impulses, &mut work.chords);

        let motors = self.constraints.all.iter().filter_map(|it| match it.source {
            Source::Joint(index, JointPart::Motor) => Some((index, it)),
            _ => None,
        });
        let mut left = MOTOR_LIMIT;
        for (index, motor) in motors {
            if left == 0 || !is_moving_with_limit(&self.joints[index]) {
                continue;
            }
            left -= 1;
            work.impulses.fill(Vec6::ZERO);
            self.constraints.apply(motor, DVec3::X, &mut work.impulses);
            self.system.solve(&self.forest, &mut work.impulses, &mut work.variables);
            let (joint, inertia) = (&mut self.joints[index], self.constraints.speed(motor, &work.variables).x.recip());
            if inertia.is_finite() && inertia > RIGID * joint.inertia {
                (joint.inertia, joint.holding_effort) =
                    (inertia, -inertia * self.constraints.speed(motor, &work.chords).x);
            }
        }
    }
}
