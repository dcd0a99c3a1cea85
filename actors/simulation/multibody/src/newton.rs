//! Solves an island's constraints together, by Newton's method on their exact linear system.
//!
//! Each constraint is either within its bounds or at one. Which it is seldom changes between solves, so whole steps from
//! the last solve's impulses mostly end at once. If they do not, a descent with a line search takes over, which always
//! converges, since with the bounds of friction held the problem is convex.

use glam::DVec3;

use crate::constraint::{Bounds, Constraint, JointPart, Source, Tangent};
use crate::stage::Stage;
use crate::{Island, Vec6};

/// The error of speed, in metres a second, and the share of an impulse, that a solution may have.
const TOLERANCE: [f64; 2] = [1e-6, 1e-4];
/// The share of the bodies' speed by which their paths may be off, while nothing takes energy and otherwise.
const PATH_TOLERANCE: [f64; 2] = [1e-9, 1e-5];
/// The share of the greatest speed at a contact by which that at any may be off.
const CONTACT_TOLERANCE: f64 = 1e-3;
const WHOLE_STEPS: usize = 4;
const PATH_STEPS: usize = 16;
const DESCENTS: usize = 2;
const DESCENT_STEPS: usize = 16;

impl Constraint {
    /// The tangent of its law for an impulse that would be `trial` without bounds. `mass` turned the error into that.
    fn tangent_at(&self, trial: DVec3, mass: f64) -> Tangent {
        let (law, bounded) = (&self.law, self.bounded(trial));
        if bounded == trial && (trial != DVec3::ZERO || self.radius > 0.0) {
            return Tangent { constant: law.preload, stiffness: law.stiffness, free: DVec3::ZERO };
        }
        let excess = trial - bounded;
        let free = match self.rows {
            1 if excess.x > 0.0 => DVec3::X,
            1 => DVec3::NEG_X,
            _ => excess.normalize_or(DVec3::NEG_X),
        };
        if self.rows == 1 || self.radius == 0.0 {
            return Tangent { constant: bounded, stiffness: 0.0, free };
        }
        // An impulse at its bound can still turn, the more easily the faster the slip.
        let share = mass * self.radius / (mass * self.radius + law.stiffness * (trial.length() - self.radius));
        let across = law.preload - free * free.dot(law.preload);
        Tangent { constant: bounded + across * share, stiffness: law.stiffness * share, free }
    }

    /// Takes a new tangent. It keeps the old one's slope if that is near, and returns whether the slope changed.
    fn adopt(&mut self, tangent: Tangent, error: DVec3) -> bool {
        let old = self.tangent;
        let is_near = (tangent.stiffness - old.stiffness).abs() <= 0.1 * old.stiffness.max(0.02 * self.mass)
            && (old.stiffness < 0.02 * self.mass || tangent.free.distance_squared(old.free) < 1e-3)
            && (tangent.free == DVec3::ZERO) == (old.free == DVec3::ZERO);
        if !is_near {
            self.tangent = tangent;
        } else if old.stiffness == 0.0 {
            self.tangent = Tangent { constant: tangent.impulse(error), stiffness: 0.0, free: tangent.free };
        } else if tangent.free != DVec3::ZERO {
            self.tangent.constant = tangent.impulse(error) + old.resistance(error);
        }
        !is_near
    }
}

impl Island {
    pub(crate) fn solve_directly(&mut self, stage: Stage) -> bool {
        let time = stage.time();
        if time > 0.0 {
            self.follow_solution(time);
        }
        self.work.fallback.clone_from(&self.work.start);
        for _ in 0..DESCENTS {
            if let Some(is_found) = self.take_whole_steps(time) {
                return is_found;
            }
            self.descend(0.5);
            self.work.fallback.clone_from(&self.work.variables);
            if self.is_over_budget() {
                return true;
            }
        }
        // Friction that wedges may never settle. With its bounds held, the impulses come to agree with the motion, and so do the loads
        // that joints report.
        if !self.joints.is_empty() {
            self.descend(0.0);
        }
        true
    }

    /// The error of speed that a contact may have. In a heap that is tumbling, more precision would cost much and show nothing.
    fn contact_slack(&self) -> f64 {
        CONTACT_TOLERANCE * self.work.contact_speed.clamp(0.1 * self.settings.metre, 2.0 * self.settings.metre)
    }

    /// Returns whether the paths were found, or `None` if the constraints did not settle.
    fn take_whole_steps(&mut self, time: f64) -> Option<bool> {
        let (mut steps, mut path_steps, mut last_drift) = (0, 0, f64::INFINITY);
        loop {
            let is_first = steps + path_steps == 0;
            let (residual, has_changed) = self.linearise(if steps > 2 { 0.5 } else { 1.0 }, is_first);
            let is_settled = !is_first && residual <= if steps < WHOLE_STEPS { 1.0 } else { 100.0 };
            if is_settled && time == 0.0 {
                return Some(true);
            }
            if time > 0.0 && (is_settled || !(is_first || has_changed)) {
                let (gyroscopic, speed) = (self.take_gyroscopic(), self.top_speed());
                let drift = self.follow_solution(time) / speed;
                let diverges = drift > last_drift && drift > 1e-2;
                if diverges || (is_settled && (drift <= self.path_tolerance() || path_steps >= PATH_STEPS)) {
                    self.restore_gyroscopic(gyroscopic);
                    return Some(drift < 1e-3);
                }
                self.work.trial = gyroscopic;
                last_drift = drift;
            }
            if is_settled {
                path_steps += 1;
            } else if steps >= WHOLE_STEPS {
                self.solve_linear(has_changed);
                return None;
            } else {
                steps += 1;
            }
            self.solve_linear(has_changed || is_first);
        }
    }

    /// The momentum that a solve leaves must be the one that it balanced, and not the next guess.
    fn take_gyroscopic(&mut self) -> Vec<Vec6> {
        let mut stash = std::mem::take(&mut self.work.trial);
        stash.clear();
        stash.extend(self.work.inertias.iter().map(|inertia| Vec6::from_angular(inertia.gyroscopic)));
        stash
    }

    fn restore_gyroscopic(&mut self, stash: Vec<Vec6>) {
        self.work.inertias.iter_mut().zip(&stash).for_each(|(inertia, kept)| inertia.gyroscopic = kept.angular());
        self.work.trial = stash;
    }

    fn top_speed(&self) -> f64 {
        let speeds =
            self.forest.order.iter().map(|&body| self.work.variables[body].speed_within(self.bodies[body].reach));
        speeds.fold(0.1 * self.settings.metre, f64::max)
    }

    fn path_tolerance(&self) -> f64 {
        let takes_energy = |it: &Constraint| it.impulse != DVec3::ZERO && it.radius.is_finite() && !it.is_rope();
        PATH_TOLERANCE[usize::from(self.constraints.all.iter().any(takes_energy))]
    }

    /// Gives each constraint the tangent that its impulse and its error call for. Returns the worst residual, as a multiple
    /// of what is allowed, and whether the matrix must be factored again.
    fn linearise(&mut self, share: f64, is_first: bool) -> (f64, bool) {
        let (mut worst, mut has_changed) = (0.0f64, false);
        let slack = self.contact_slack();
        for index in 0..self.constraints.all.len() {
            self.constraints.follow_pressure(index, share);
            let constraint = &self.constraints.all[index];
            if constraint.radius == f64::INFINITY {
                let law = constraint.law;
                self.constraints.all[index].tangent =
                    Tangent { constant: law.preload, stiffness: law.stiffness, free: DVec3::ZERO };
                continue;
            }
            let error = self.constraints.error(constraint, &self.work.variables);
            let constraint = &mut self.constraints.all[index];
            let (law, impulse, mass) = (constraint.law, constraint.impulse, constraint.mass);
            let trial = impulse - (error + (impulse - law.preload) / law.stiffness) * mass;
            let slack = if matches!(constraint.source, Source::Contact(..)) { slack } else { 0.0 };
            let allowed = (slack + TOLERANCE[0] * self.settings.metre) * mass / constraint.lever
                + TOLERANCE[1] * impulse.length();
            worst = worst.max(constraint.bounded(trial).distance(impulse) / allowed);
            // An impulse that would leap from one bound to the other is tried between them first, or it could leap for ever.
            let leaps = !is_first && constraint.tangent.free.dot(trial - constraint.bounded(trial)) < 0.0;
            let tangent = if leaps && constraint.has_room() {
                Tangent { constant: law.preload, stiffness: law.stiffness, free: DVec3::ZERO }
            } else {
                constraint.tangent_at(trial, mass)
            };
            if is_first {
                constraint.tangent = tangent;
            } else {
                has_changed |= constraint.adopt(tangent, error);
            }
        }
        (worst, has_changed)
    }

    pub(crate) fn factor(&mut self) {
        let (constraints, system) = (&self.constraints, &mut self.system);
        system.analyse(&self.forest, constraints.pairs(|it| it.tangent.stiffness > 0.0), usize::MAX);
        self.work.factorisations += 1;
        system.clear();
        self.forest.order.iter().for_each(|&body| system.diagonal[body] = self.work.inertias[body].matrix());
        for constraint in constraints.all.iter().filter(|constraint| constraint.tangent.stiffness > 0.0) {
            let terms = constraints.terms(constraint);
            for (place, term) in terms.iter().enumerate() {
                for row in 0..constraint.rows {
                    let force = term.impulse(constraint.rows, constraint.tangent.resistance(DVec3::AXES[row]));
                    terms[place..]
                        .iter()
                        .for_each(|other| system.add(term.variable, force, other.variable, other.rows[row]));
                }
            }
        }
        system.factor(&self.forest);
    }

    /// Solves for the variables and the impulses, with each law taken as its tangent.
    fn solve_linear(&mut self, must_factor: bool) {
        if must_factor {
            self.factor();
        }
        let work = &mut self.work;
        work.impulses.clear();
        work.impulses.extend(work.inertias.iter().map(|inertia| inertia.free_impulse()));
        work.impulses.resize(work.variables.len(), Vec6::ZERO);
        for constraint in &self.constraints.all {
            let impulse = constraint.tangent.impulse(constraint.offset());
            if impulse != DVec3::ZERO {
                self.constraints.apply(constraint, impulse, &mut work.impulses);
            }
        }
        self.system.solve(&self.forest, &mut work.impulses, &mut work.variables);
        for index in 0..self.constraints.all.len() {
            let constraint = &self.constraints.all[index];
            self.constraints.all[index].impulse = match constraint.tangent.stiffness {
                0.0 => constraint.tangent.constant,
                _ => constraint.tangent.impulse(self.constraints.error(constraint, &work.variables)),
            };
        }
    }

    /// Lowers the convex cost whose least point is the solution, and has the bounds of friction follow by a share in each step.
    fn descend(&mut self, following: f64) {
        let mut start = std::mem::take(&mut self.work.trial);
        // Whole steps that did not settle may have flung the bodies, and a descent that is cut short would leave them so.
        if self.cost(&self.work.variables) > self.cost(&self.work.fallback) {
            self.work.variables.copy_from_slice(&self.work.fallback);
        }
        for _ in 0..DESCENT_STEPS {
            for index in 0..self.constraints.all.len() {
                self.constraints.follow_pressure(index, following);
                let constraint = &self.constraints.all[index];
                let trial = constraint.law.preload
                    - self.constraints.error(constraint, &self.work.variables) * constraint.law.stiffness;
                self.constraints.all[index].tangent = constraint.tangent_at(trial, constraint.law.stiffness);
            }
            start.clone_from(&self.work.variables);
            self.solve_linear(true);
            let share = self.search_line(&start);
            let (mut step, work) = (0.0f64, &mut self.work);
            for &body in &self.forest.order {
                step = step.max((work.variables[body] - start[body]).speed_within(self.bodies[body].reach));
                for variable in [body, self.bodies.len() + body] {
                    work.variables[variable] = start[variable] + (work.variables[variable] - start[variable]) * share;
                }
            }
            if step <= TOLERANCE[0] * self.settings.metre + self.contact_slack() {
                break;
            }
        }
        self.work.trial = start;
        for constraint in &mut self.constraints.all {
            constraint.impulse = constraint.bounded(constraint.impulse);
        }
    }

    /// What a descent lowers: the kinetic energy of the departure from free motion, and the strain of the constraints.
    fn cost(&self, variables: &[Vec6]) -> f64 {
        let kinetic = |&body: &usize| {
            let inertia = &self.work.inertias[body];
            let excess = inertia.times(variables[body]) - inertia.free_impulse();
            excess.dot(inertia.response(excess))
        };
        let strain = |it: &Constraint| {
            let trial = it.law.preload - self.constraints.error(it, variables) * it.law.stiffness;
            it.bounded(trial).dot(2.0 * trial - it.bounded(trial)) / it.law.stiffness
        };
        let stiff = self.constraints.all.iter().filter(|it| it.law.stiffness > 0.0);
        self.forest.order.iter().map(kinetic).sum::<f64>() + stiff.map(strain).sum::<f64>()
    }

    /// The share of the way from `start` to the variables at which the cost is least.
    fn search_line(&mut self, start: &[Vec6]) -> f64 {
        let (work, constraints) = (&self.work, &self.constraints);
        let (mut slope, mut curvature) = (0.0, 0.0);
        for &body in &self.forest.order {
            let (inertia, step) = (&work.inertias[body], work.variables[body] - start[body]);
            slope += step.dot(inertia.times(start[body]) - inertia.free_impulse());
            curvature += step.dot(inertia.times(step));
        }
        self.errors.clear();
        self.errors
            .extend(constraints.all.iter().map(|it| [start, &work.variables].map(|at| constraints.error(it, at))));
        let slope_at = |share: f64| {
            let power =
                |(it, &[from, to]): (&Constraint, &[DVec3; 2])| it.impulse_for(from.lerp(to, share)).dot(to - from);
            slope + curvature * share - constraints.all.iter().zip(&self.errors).map(power).sum::<f64>()
        };
        let (first, last) = (slope_at(0.0), slope_at(1.0));
        if last <= -1e-3 * first || first >= 0.0 {
            return 1.0;
        }
        let (mut low, mut high) = ((0.0, first), (1.0, last));
        for round in 0..60 {
            // The slope has steep stretches, on which secants alone would crawl.
            let weight = if round % 2 == 0 { low.1 / (low.1 - high.1) } else { 0.5 };
            let share = low.0 + (high.0 - low.0) * weight;
            let slope = slope_at(share);
            if slope.abs() <= -1e-2 * first {
                return share;
            }
            *if slope < 0.0 { &mut low } else { &mut high } = (share, slope);
        }
        high.0
    }
}

impl Constraint {
    /// Whether its bounds leave more than one impulse.
    fn has_room(&self) -> bool {
        if let Bounds::Between(lowest, highest) = self.law.bounds { lowest < highest } else { self.radius > 0.0 }
    }

    fn is_rope(&self) -> bool {
        matches!(self.source, Source::Joint(_, JointPart::Length))
    }
}
