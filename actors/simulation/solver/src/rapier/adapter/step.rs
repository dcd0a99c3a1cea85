//! One step: the edits that waited for it, Rapier's own step, the islands that are solved here, and what came of it all.

use super::dim::{widen, widen_spin};
use super::motion::{Correction, Motion, index, rounded};
use super::{Rapier, rp, unpack};
use crate::{ContactReporting, Moved, Outcome};

/// Rapier keeps a pair's points until it has moved this far: a share of the thinnest body, and at most so many metres.
const RECYCLING: [f32; 2] = [0.02, 0.02];
/// The fewest bodies that are worth handing to another thread.
const BATCH: usize = 256;

pub(super) fn step(solver: &mut Rapier, delta: f32, reporting: ContactReporting, outcome: &mut Outcome) {
    outcome.clear();
    (solver.book.delta, solver.is_stepping) = (delta, true);
    solver.book.have_characters_moved = false;
    solver.update_masses();
    solver.contain(delta, outcome);
    solver.prepare_softs(delta);
    solver.update_stand_ins();
    solver.flush_removals();
    solver.update_seams();
    solver.awake.clear();
    solver.awake.extend(solver.world.islands.active_bodies());
    solver.keep_movers_awake();
    solver.log.detail = reporting.detail;
    solver.book.approaches.begin_step(reporting);
    outcome.deformed.extend(solver.book.softs.keys().filter(|&&node| !crate::Solver::is_soft_asleep(solver, node)));

    solver.install_dispatcher();
    solver.step_rapier(outcome);
    solver.sort_awake_bodies();
    while let Some(handle) = solver.misweighed.pop() {
        solver.mend_inertia(handle);
    }
    solver.find_carried();
    solver.solve_islands(outcome);
    solver.remove_dispatcher();
    solver.follow_others(outcome);
    solver.end_parking();
    solver.note_supported();
    solver.gather_contacts(outcome);
    solver.drop_unsaved_contacts(&outcome.deformed);
    solver.conclude(outcome);
    solver.islands.reset();
    (solver.book.steps, solver.is_stepping) = (solver.book.steps + 1, false);
}

impl Rapier {
    fn step_rapier(&mut self, outcome: &mut Outcome) {
        let (parameters, settings) = (&mut self.world.integration_parameters, &self.book.settings);
        (parameters.dt, parameters.num_solver_iterations) = (self.book.delta, settings.iterations as usize);
        parameters.normalized_contact_recycle_distance =
            (RECYCLING[0] * self.book.thinnest / settings.metre()).min(RECYCLING[1]);
        self.hold_parked();
        self.world.step_with_events(&self.book, &self.log);
        self.release_parked();
        self.resist_rolling();

        let (world, failed) = (&self.world, self.world.quarantine());
        let softs = failed.soft_bodies().iter().filter_map(|&soft| world.soft_bodies.get(soft));
        outcome.failed.extend(softs.map(|soft| unpack(soft.user_data)));
        for place in 0..self.world.quarantine().bodies().len() {
            let handle = self.world.quarantine().bodies()[place];
            if self.world.bodies.get(handle).is_some_and(|body| !body.is_soft_frame()) {
                self.fail(handle, outcome);
            }
        }
    }

    /// Lists the bodies that took part in Rapier's step.
    fn sort_awake_bodies(&mut self) {
        self.dynamic.clear();
        self.kinematic.clear();
        self.book.thinnest = f32::MAX;
        self.islands.body_scan.begin(self.book.delta, self.book.settings.metre());
        for handle in self.world.islands.active_bodies() {
            match self.world.bodies.get(handle).filter(|body| body.is_enabled()).map(rp::RigidBody::body_type) {
                Some(rp::RigidBodyType::Dynamic) => {
                    self.dynamic.push(handle);
                    let motion = &self.book.motions[index(handle)];
                    self.book.thinnest = self.book.thinnest.min(motion.thickness);
                    self.misweighed.extend(motion.is_misweighed.then_some(handle));
                    self.islands.body_scan.add(handle, motion);
                }
                Some(rp::RigidBodyType::KinematicPositionBased | rp::RigidBodyType::KinematicVelocityBased) => {
                    self.kinematic.push(handle);
                }
                _ => {}
            }
        }
    }

    /// Takes in the step of each body that no island has solved.
    fn follow_others(&mut self, outcome: &mut Outcome) {
        let delta = f64::from(self.book.delta);
        let (mut motions, mut corrections) =
            (std::mem::take(&mut self.book.motions), std::mem::take(&mut self.corrections));
        let unsolved = self.dynamic.iter().filter(|&&handle| !self.islands.has_solved(handle));
        corrections.extend(unsolved.chain(&self.kinematic).map(|&handle| Correction::none(handle)));
        corrections.sort_unstable_by_key(|correction| index(correction.handle));
        for place in 0..self.kinematic.len() {
            self.note_trend(self.kinematic[place], &motions[index(self.kinematic[place])], delta);
        }
        self.follow_steps(&mut corrections, &mut motions, 0);
        self.book.motions = motions;
        corrections.drain(..).for_each(|correction| self.correct(correction, outcome));
        self.corrections = corrections;
        for place in 0..self.kinematic.len() {
            let handle = self.kinematic[place];
            self.world.bodies[handle].colliders().iter().for_each(|&collider| self.seams.mark(collider));
            let is_idle =
                |entry: &super::joints::Entry| entry.bodies.iter().all(|&end| !self.world.bodies[end].is_dynamic());
            let idle = self.joints_of(handle).filter(|(_, entry)| is_idle(entry)).map(|(node, _)| node);
            for node in idle.collect::<smallvec::SmallVec<[_; 8]>>() {
                // A joint between two of them is met twice, and time passes for it once.
                let body = self.book.joints[&node].bodies[1];
                let is_met_again =
                    handle != body && !self.world.bodies[body].is_fixed() && !self.world.bodies[body].is_sleeping();
                if !is_met_again {
                    self.measure_joint(node, delta);
                }
            }
        }
    }

    #[inline]
    pub(super) fn correct(&mut self, correction: Correction, outcome: &mut Outcome) {
        if correction.has_new_pose {
            self.write_pose(correction.handle);
        }
        if correction.has_new_velocity {
            self.write_velocity(correction.handle);
        }
        if correction.has_failed {
            self.fail(correction.handle, outcome);
        }
    }

    /// Follows bodies in parallel. They are sorted by index, and `first` is the index of the first of `motions`.
    fn follow_steps(&self, bodies: &mut [Correction], motions: &mut [Motion], first: usize) {
        if bodies.len() < 2 * BATCH {
            return bodies
                .iter_mut()
                .for_each(|it| *it = self.follow_step(it.handle, &mut motions[index(it.handle) - first]));
        }
        let (low, high) = bodies.split_at_mut(bodies.len() / 2);
        let middle = index(high[0].handle);
        let (below, above) = motions.split_at_mut(middle - first);
        rayon::join(|| self.follow_steps(low, below, first), || self.follow_steps(high, above, middle));
    }

    fn conclude(&mut self, outcome: &mut Outcome) {
        let are_same = self.world.islands.active_bodies().eq(self.awake.iter().copied());
        let has_dozed =
            |handle: &rp::RigidBodyHandle| self.world.bodies.get(*handle).is_some_and(|body| body.is_sleeping());
        self.awake.retain(|handle| !are_same && has_dozed(handle));
        for handle in self.world.islands.active_bodies().chain(self.awake.iter().copied()) {
            let Some(body) = self.world.bodies.get(handle).filter(|body| !body.is_soft_frame()) else { continue };
            let motion = &mut self.book.motions[index(handle)];
            if body.is_sleeping() {
                (motion.velocity, motion.lag) = Default::default();
            }
            let (node, angular_velocity) = (unpack(body.user_data), motion.velocity.angular().as_vec3());
            outcome.moved.push(Moved { node, pose: rounded(motion.pose), angular_velocity });
            if motion.is_asleep != body.is_sleeping() {
                motion.is_asleep = body.is_sleeping();
                outcome.sleep_changes.push((node, motion.is_asleep));
            }
        }

        outcome.failed.sort_unstable();
        outcome.failed.dedup();
        outcome.failed.iter().for_each(|&node| self.fail_soft(node));
        outcome.deformed.extend(self.book.softs.keys().filter(|&&node| !crate::Solver::is_soft_asleep(self, node)));

        for handle in self.book.forced.drain(..) {
            let Some(body) = self.world.bodies.get_mut(handle) else { continue };
            outcome.forced.push((unpack(body.user_data), widen(body.user_force()), widen_spin(body.user_torque())));
            body.reset_forces(false);
            body.reset_torques(false);
        }
    }
}
