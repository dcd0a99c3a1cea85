//! One step.
//!
//! Rapier tells only of the last of its substeps, and lets nothing run between them. While there is a motor, a gear or a
//! joint that can break, each substep is therefore a whole step of Rapier's, which repeats its collision detection.

use super::dim::{narrow_pose, widen, widen_pose, widen_spin};
use super::{Rapier, joints, rp, unpack};
use crate::{Hearing, Moved, Outcome, Pose};

pub(super) fn step(solver: &mut Rapier, delta: f32, hearing: Hearing, outcome: &mut Outcome) {
    outcome.clear();
    for handle in std::mem::take(&mut solver.book.doomed_bodies) {
        solver.world.remove_body(handle);
    }
    solver.prepare_softs(delta);
    solver.awake.clear();
    solver.awake.extend(solver.world.islands.active_bodies());
    solver.keep_movers_awake();
    let (mut drives, mut journeys) = (std::mem::take(&mut solver.drives), std::mem::take(&mut solver.journeys));
    drives.extend(solver.drives());
    solver.keep_motors_awake(&drives);
    solver.log.detail = hearing.detail;
    solver.book.approaches.begin_step(hearing);
    outcome.deformed.extend(solver.book.softs.keys().filter(|&&node| !crate::Solver::is_soft_asleep(solver, node)));

    solver.remesh_gears();
    let breakable = |entry: &joints::Entry| entry.spec.joint.break_force.or(entry.spec.joint.break_torque).is_some();
    let iterations = solver.book.settings.iterations;
    let passes = if !drives.is_empty() || solver.book.joints.values().any(breakable) { iterations } else { 1 };
    let (pass_time, substep) = (delta / passes as f32, delta / iterations as f32);
    let parameters = &mut solver.world.integration_parameters;
    (parameters.dt, parameters.num_solver_iterations) = (pass_time, (iterations / passes) as usize);

    journeys.extend(solver.journeys().take_while(|_| passes > 1));
    solver.book.travelling.clear();
    for count in 1..=passes {
        solver.travel(&journeys, count as f32 / passes as f32);
        solver.warm_start_drives(&drives, substep);
        solver.world.step_with_events(&solver.book, &solver.log);
        solver.measure_joints(pass_time, substep, count);
        solver.solve_drives(&drives, substep, count);
        solver.resist_rolling();
        solver.gather_contacts(outcome);
        let (world, failed) = (&solver.world, solver.world.quarantine());
        outcome.failed.extend(
            failed.bodies().iter().filter_map(|&body| world.bodies.get(body)).map(|body| unpack(body.user_data)),
        );
        outcome.failed.extend(
            failed
                .soft_bodies()
                .iter()
                .filter_map(|&soft| world.soft_bodies.get(soft))
                .map(|soft| unpack(soft.user_data)),
        );
    }
    drives.clear();
    journeys.clear();
    (solver.drives, solver.journeys) = (drives, journeys);
    solver.close_contacts(outcome);
    solver.drop_unsaved_contacts(&outcome.deformed);
    solver.conclude(outcome);
}

pub(super) type Journey = (rp::RigidBodyHandle, Pose, rp::Pose);

impl Rapier {
    /// Where each position-driven body is and is going, so that it can be led there pass by pass.
    fn journeys(&self) -> impl Iterator<Item = Journey> {
        let journey = |handle| {
            let body: &rp::RigidBody = &self.world.bodies[handle];
            (handle, widen_pose(body.position()), *body.next_position())
        };
        self.book.travelling.iter().filter_map(|&node| self.handle(node)).map(journey)
    }

    fn travel(&mut self, journeys: &[Journey], share: f32) {
        for &(handle, from, end) in journeys {
            let to = widen_pose(&end);
            let (position, rotation) =
                (from.position.lerp(to.position, share), from.rotation.slerp(to.rotation, share));
            let next = if share < 1.0 { narrow_pose(Pose { position, rotation }) } else { end };
            self.world.bodies[handle].set_next_kinematic_position(next);
        }
    }

    fn conclude(&mut self, outcome: &mut Outcome) {
        let bodies = &self.world.bodies;
        let active = self.world.islands.active_bodies().filter_map(|handle| bodies.get(handle));
        let are_same = self.world.islands.active_bodies().eq(self.awake.iter().copied());
        let before = if are_same { &[][..] } else { &self.awake };
        let dozed = before.iter().filter_map(|&handle| bodies.get(handle)).filter(|body| body.is_sleeping());
        active.chain(dozed).filter(|body| !body.is_soft_frame()).for_each(|body| {
            let (node, pose) = (unpack(body.user_data), widen_pose(body.position()));
            outcome.moved.push(Moved { node, pose, angular_velocity: widen_spin(body.angvel()) });
        });
        outcome.failed.sort_unstable();
        outcome.failed.iter().for_each(|&node| _ = self.book.softs.entry(node).and_modify(|soft| soft.enabled = false));
        outcome.deformed.extend(self.book.softs.keys().filter(|&&node| !crate::Solver::is_soft_asleep(self, node)));

        for handle in self.book.forced.drain(..) {
            let Some(body) = self.world.bodies.get_mut(handle) else { continue };
            outcome.forced.push((unpack(body.user_data), widen(body.user_force()), widen_spin(body.user_torque())));
            body.reset_forces(false);
            body.reset_torques(false);
        }
        let mut newly_joined = Vec::new();
        for (&node, entry) in &mut self.book.joints {
            let (joint, status) = (&entry.spec.joint, entry.status);
            if joint.break_force.is_some_and(|limit| status.force.length() > limit)
                || joint.break_torque.is_some_and(|limit| status.torque.length() > limit)
            {
                outcome.broken.push((node, status));
            }
            newly_joined.extend(std::mem::take(&mut entry.is_new).then_some(entry.bodies));
        }
        newly_joined.into_iter().for_each(|[a, b]| self.compare_masses(a, b, outcome));
    }
}
