//! Keeps the energy of a mechanism whose substeps change in length.
//!
//! With substeps of one length the integrator's error in energy stays small. Each change of length lets it wander, and a
//! whipping chain would gain or lose without end. So the work of all that acts is added up, and what the bodies have gained
//! beyond that is scaled away.

use glam::DVec3;

use crate::body::rotated;
use crate::constraint::{JointPart, Source};
use crate::spatial::Mat6;
use crate::stage::Stage;
use crate::{Body, Island, JointKind, Vec6};

/// The least and the most that speeds are scaled by in a step.
const SCALES: [f64; 2] = [0.5, 1.1];

fn kinetic_energy(body: &Body, velocity: Vec6) -> f64 {
    let spin = body.pose.rotation.conjugate() * velocity.angular();
    (body.mass * velocity.linear().length_squared() + spin.dot(body.inertia * spin)) / 2.0
}

impl Island {
    pub(crate) fn kinetic_energy(&self) -> f64 {
        self.forest.order.iter().map(|&body| kinetic_energy(&self.bodies[body], self.bodies[body].velocity)).sum()
    }

    /// The work that is done in a solve of motion. Joints that only hold bodies together do none.
    pub(crate) fn work_done(&self, stage: Stage) -> f64 {
        let (work, mut sum) = (&self.work, 0.0);
        for constraint in self.constraints.all.iter().filter(|constraint| constraint.impulse != DVec3::ZERO) {
            let holds = match constraint.source {
                // A rope that snaps taut takes energy.
                Source::Joint(joint, JointPart::Length) => {
                    matches!(self.joints[joint].kind, JointKind::Rod { .. })
                        || constraint.law.target == DVec3::ZERO && constraint.law.guess != DVec3::ZERO
                }
                // What the stabiliser takes from the whipping of links goes back to the whole.
                Source::Joint(_, JointPart::Lock(_) | JointPart::Stabiliser) | Source::Gear(_) => true,
                _ => false,
            };
            if !holds {
                let speeds =
                    [&work.start, &work.variables].map(|variables| self.constraints.speed(constraint, variables));
                sum += constraint.impulse.dot(speeds[0].midpoint(speeds[1]));
            }
        }
        for &index in &self.forest.order {
            let (body, velocity) = (&self.bodies[index], work.variables[index]);
            sum += body.force.dot(velocity) * stage.time();
            if body.damping != [0.0; 2] {
                let (inertia, mean) = (&work.inertias[index], (velocity + work.start[index]) * 0.5);
                let [linear, angular] = body.damping.map(|rate| 1.0 - (1.0 + rate * stage.kick()).recip());
                let momentum = inertia.times(velocity);
                sum -= Vec6::new(momentum.linear() * linear, momentum.angular() * angular).dot(mean);
            }
        }
        sum
    }

    /// Scales the bodies' motion so that their kinetic energy is `wanted`, and keeps the momentum of an island that is free.
    pub(crate) fn restore_energy(&mut self, wanted: f64) {
        let ends = || self.joints.iter().flat_map(|joint| joint.bodies).map(|body| &self.bodies[body]);
        if self.is_iterative || ends().any(|body| !body.is_dynamic() && body.velocity != Vec6::ZERO) {
            return;
        }
        let middle = self.bodies[self.forest.order[0]].pose.position;
        let common = if ends().all(Body::is_dynamic) { self.common_velocity(middle) } else { Vec6::ZERO };
        let carried = |body: &Body| common.velocity_at(body.pose.position - middle);
        let members = || self.forest.order.iter().map(|&body| &self.bodies[body]);
        let own: f64 = members().map(|body| kinetic_energy(body, body.velocity - carried(body))).sum();
        let (whole, excess) = (self.kinetic_energy(), self.kinetic_energy() - wanted);
        if own > 1e-4 * whole && excess.abs() > 1e-6 * whole {
            let scale = (1.0 - excess / own).max(0.0).sqrt().clamp(SCALES[0], SCALES[1]);
            for body in self.bodies.iter_mut().filter(|body| body.is_dynamic()) {
                body.velocity = carried(body) + (body.velocity - carried(body)) * scale;
            }
            self.joints.iter_mut().for_each(|joint| joint.state.speed *= scale);
        }
    }

    /// The velocity at a point that the island would have if it were suddenly made rigid.
    fn common_velocity(&self, point: DVec3) -> Vec6 {
        let (mut inertia, mut momentum) = (Mat6::ZERO, Vec6::ZERO);
        for body in self.forest.order.iter().map(|&body| &self.bodies[body]) {
            let (own, arm) =
                (Mat6::inertia(body.mass, rotated(body.inertia, body.pose.rotation)), body.pose.position - point);
            inertia += &own.inertia_from(arm);
            momentum += own.transposed_times(body.velocity).force_from(arm);
        }
        crate::elimination::solve_dense(&inertia, momentum)
    }
}
