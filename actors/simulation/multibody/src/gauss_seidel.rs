//! Solves an island's constraints one at a time, over and over. It is for a net or a heap that is too tangled to factor.
//! Its cost is linear in the constraints, and its joints give a little.

use glam::DVec3;

use crate::stage::Stage;
use crate::{Island, Vec6};

/// The paths are worked out again before each round.
const ROUNDS: usize = 2;
const SWEEPS: usize = 4;

impl Island {
    pub(crate) fn solve_iteratively(&mut self, stage: Stage) -> bool {
        for _ in 0..ROUNDS {
            if stage.time() > 0.0 {
                self.follow_solution(stage.time());
            }
            for &body in &self.forest.order {
                let (inertia, velocity) = (&self.work.inertias[body], self.bodies[body].velocity);
                self.work.variables[body] =
                    velocity + inertia.response(inertia.free_impulse() - inertia.times(velocity));
            }
            (0..self.constraints.all.len()).for_each(|index| self.push(index, self.constraints.all[index].impulse));
            for _ in 0..SWEEPS {
                (0..self.constraints.all.len()).for_each(|index| self.relax(index));
            }
            for &body in &self.forest.order {
                let (link, velocity) = (&self.forest.links[body], self.work.variables[body]);
                let rates =
                    std::array::from_fn(|axis| if axis < link.freedoms { link.axes[axis].dot(velocity) } else { 0.0 });
                self.work.variables[self.bodies.len() + body] = Vec6(rates);
            }
        }
        true
    }

    /// Gives one constraint the impulse that satisfies its law, with the others as they are.
    #[inline]
    fn relax(&mut self, index: usize) {
        self.constraints.follow_pressure(index, 1.0);
        let constraint = &self.constraints.all[index];
        let (law, before) = (&constraint.law, constraint.impulse);
        let wanted = law.preload - self.constraints.error(constraint, &self.work.variables) * law.stiffness;
        let impulse =
            constraint.bounded(before + (wanted - before) * (constraint.mass / (constraint.mass + law.stiffness)));
        self.constraints.all[index].impulse = impulse;
        self.push(index, impulse - before);
    }

    #[inline]
    fn push(&mut self, index: usize, impulse: DVec3) {
        let constraint = &self.constraints.all[index];
        for term in self.constraints.terms(constraint).iter().filter(|_| impulse != DVec3::ZERO) {
            self.work.variables[term.variable] +=
                self.work.inertias[term.variable].response(term.impulse(constraint.rows, impulse));
        }
    }
}
