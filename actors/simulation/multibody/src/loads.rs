//! The loads that a solve puts on joints, and the stiffness that tension gives them.

use crate::constraint::{JointPart, Source};
use crate::stage::Stage;
use crate::tree::refill;
use crate::{Island, JointKind, Vec6};

impl Island {
    /// Works out the impulse of each joint on its body, about its anchor. That of a tree's joint is what all below it
    /// lack for their change of momentum.
    pub(crate) fn find_reactions(&mut self) {
        let work = &mut self.work;
        refill(&mut self.reactions, self.joints.len(), Vec6::ZERO);
        refill(&mut work.impulses, work.variables.len(), Vec6::ZERO);
        for constraint in self.constraints.all.iter().filter(|_| !self.joints.is_empty()) {
            self.constraints.apply(constraint, -constraint.impulse, &mut work.impulses);
            if let Source::Joint(index, _) = constraint.source
                && self.forest.link_of[index].is_none()
            {
                let term = self.constraints.terms(constraint)[0];
                let arm = self.bodies[term.variable].pose.position - work.frames[index].anchor();
                let sign = if term.variable == self.joints[index].bodies[1] { 1.0 } else { -1.0 };
                self.reactions[index] += term.impulse(constraint.rows, constraint.impulse).force_from(arm) * sign;
            }
        }
        for &body in self.forest.order.iter().rev() {
            let (link, inertia) = (&self.forest.links[body], &work.inertias[body]);
            let Some(edge) = link.edge else { continue };
            let lack = work.impulses[body] + inertia.times(work.variables[body]) - inertia.free_impulse();
            work.impulses[edge.parent] += lack.force_from(link.shift);
            let arm = self.bodies[body].pose.position - work.frames[edge.joint].anchor();
            self.reactions[edge.joint] = lack.force_from(arm) * if edge.side == 1 { 1.0 } else { -1.0 };
        }
    }

    /// Adds the solve's impulses to the step's loads, and keeps its forces for the next solve to start from.
    pub(crate) fn gather_loads(&mut self, stage: Stage) {
        let kick = stage.kick();
        for (joint, &reaction) in self.joints.iter_mut().zip(&self.reactions) {
            joint.load += reaction;
            if kick > 0.0 {
                joint.state.forces = Default::default();
            }
        }
        for constraint in &self.constraints.all {
            let (impulse, mut unused) = (constraint.bounded(constraint.impulse), Default::default());
            let force = impulse / kick;
            match constraint.source {
                Source::Gear(index) => {
                    let gear = &mut self.gears[index];
                    gear.load +=
                        self.work.frames[gear.joints[1]].gradient(self.joints[gear.joints[1]].kind) * impulse.x;
                    gear.state.force = if kick > 0.0 { force.x } else { gear.state.force };
                }
                Source::Joint(index, part) => {
                    let joint = &mut self.joints[index];
                    joint.motor_effort += if part == JointPart::Motor { impulse.x } else { 0.0 };
                    let forces = if kick > 0.0 { &mut joint.state.forces } else { &mut unused };
                    match part {
                        JointPart::Lock(axis) => forces.locks[axis] = force.x,
                        JointPart::Length => forces.tension = force.x,
                        JointPart::Limit(end) => forces.limits[end] = force.x,
                        JointPart::Cone => forces.limits[2] = force.x,
                        JointPart::Motor => forces.motor = force.x,
                        JointPart::Friction => forces.friction = force,
                        JointPart::Spring | JointPart::Armature | JointPart::Stabiliser => {}
                    }
                }
                Source::Body | Source::Contact(..) => break,
            }
        }
    }

    /// A pull on a link straightens it as a spring would. This finds how much of that stiffness is beyond what a substep
    /// can follow, and returns whether any joint had far more of it than the solve damped.
    pub(crate) fn find_excess_stiffness(&mut self, stage: Stage) -> bool {
        let (kick, square) = (stage.kick(), self.substep * self.substep);
        refill(&mut self.stiffnesses, self.bodies.len(), 0.0);
        for (index, joint) in self.joints.iter().enumerate() {
            for (side, body) in joint.bodies.into_iter().enumerate() {
                let pivot = match self.forest.links[body].edge {
                    Some(edge) => self.work.frames[edge.joint].anchor(),
                    None => self.bodies[body].pose.position,
                };
                let arm = self.work.frames[index].0[side].position - pivot;
                self.stiffnesses[body] += self.reactions[index].linear().dot(arm).abs() / kick;
            }
        }
        let mut was_too_stiff = false;
        for (index, joint) in self.joints.iter_mut().enumerate() {
            let is_root = |body: &usize| self.bodies[*body].is_dynamic() && self.forest.links[*body].edge.is_none();
            let roots = joint.bodies.into_iter().filter(is_root);
            let [old_turning, old_sideways] = joint.state.excess_stiffness;
            let (mut turning, mut sideways) = ([0.0; 2], [0.0; 2]);
            let mut rate = 0.0f64;
            let mut weigh = |worst: &mut [f64; 2], stiffness: f64, inertia: f64| {
                rate = rate.max(3.0 * stiffness / inertia);
                let bearable = inertia / (2.0 * square);
                *worst = if stiffness - bearable > worst[0] { [stiffness - bearable, bearable] } else { *worst };
            };
            for body in roots.clone() {
                let tensor = self.work.inertias[body].tensor;
                weigh(
                    &mut turning,
                    self.stiffnesses[body],
                    (tensor.x_axis.x + tensor.y_axis.y + tensor.z_axis.z) / 2.0,
                );
            }
            if let Some(link) = self.forest.link_of[index].filter(|_| joint.kind.turns()) {
                let (axes, spread) = if joint.kind == JointKind::Hinge { (1.0, 1.0) } else { (3.0, 2.0) };
                let own = self.system.inertia_of(link) - axes * old_turning * self.substep * kick;
                weigh(&mut turning, self.stiffnesses[link], own.max(0.0) / spread);
            }
            let mobility: f64 = roots.map(|body| self.bodies[body].mass.recip()).sum();
            if !joint.kind.articulates() && joint.state.position > 0.0 && mobility > 0.0 {
                let pull = self.reactions[index].linear().length() / kick;
                weigh(&mut sideways, pull / joint.state.position, 2.0 / mobility);
            }
            was_too_stiff |=
                turning[0] > 2.0 * old_turning + turning[1] || sideways[0] > 2.0 * old_sideways + sideways[1];
            (joint.state.excess_stiffness, joint.state.wanted_rate) = ([turning[0], sideways[0]], rate.sqrt());
        }
        was_too_stiff
    }
}
