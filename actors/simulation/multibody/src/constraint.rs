//! Constraints, which are all that acts on an island apart from its trees and its steady forces.
//!
//! Each has one to three rows. Its impulse is `preload - stiffness * error`, held within its bounds, where the error is the
//! speed along its rows less its target. That one law makes contacts, friction, motors, limits, springs and loops.

use std::ops::Range;

use glam::DVec3;

use crate::Vec6;

/// What an impulse is held within.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Bounds {
    /// For one row.
    Between(f64, f64),
    /// A length.
    Within(f64),
    /// A length of `coefficient` times the impulse of the constraint `normal`.
    Friction { coefficient: f64, normal: usize },
}

impl Bounds {
    pub(crate) const NONE: Self = Self::Within(f64::INFINITY);
    pub(crate) const PUSHING: Self = Self::Between(0.0, f64::INFINITY);
}

/// How a constraint's impulse follows from its speed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ConstraintModel {
    pub(crate) target: DVec3,
    pub(crate) preload: DVec3,
    pub(crate) stiffness: f64,
    pub(crate) bounds: Bounds,
    /// The impulse that the solve starts from.
    pub(crate) guess: DVec3,
}

impl ConstraintModel {
    /// Resists any motion, as an inertia of `stiffness` would.
    pub(crate) fn still(stiffness: f64) -> Self {
        Self::holding(0.0, stiffness)
    }

    /// Resists any departure of one row from a speed, as an inertia of `stiffness` would.
    pub(crate) fn holding(speed: f64, stiffness: f64) -> Self {
        Self { target: DVec3::X * speed, preload: DVec3::ZERO, stiffness, bounds: Bounds::NONE, guess: DVec3::ZERO }
    }

    /// Starts from an impulse, and gives that one when there is no error. A load that lasts then causes no creep.
    pub(crate) fn remembering(self, impulse: DVec3, bounds: Bounds) -> Self {
        Self { preload: impulse, guess: impulse, bounds, ..self }
    }
}

/// What a constraint stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Source {
    Joint(usize, JointPart),
    Gear(usize),
    Contact(usize, ContactPart),
    Body,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum JointPart {
    /// One of the six motions that a joint which closes a loop may forbid.
    Lock(usize),
    /// The length of a rod or a rope.
    Length,
    /// The lower limit or the upper one.
    Limit(usize),
    Cone,
    Motor,
    Friction,
    Spring,
    Armature,
    /// Damping of what the substeps are too long to follow.
    Stabiliser,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ContactPart {
    Normal,
    Sliding,
    Spinning,
    Rolling,
}

/// A constraint's law near its present impulse, as a linear one: `constant - stiffness * error`, where the part of the
/// error along `free` does not count.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tangent {
    pub(crate) constant: DVec3,
    pub(crate) stiffness: f64,
    /// The direction of an impulse that is at its bound, and otherwise zero.
    pub(crate) free: DVec3,
}

impl Tangent {
    #[inline]
    pub(crate) fn resistance(&self, error: DVec3) -> DVec3 {
        (error - self.free * self.free.dot(error)) * self.stiffness
    }

    #[inline]
    pub(crate) fn impulse(&self, error: DVec3) -> DVec3 {
        self.constant - self.resistance(error)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Constraint {
    pub(crate) source: Source,
    pub(crate) law: ConstraintModel,
    /// From one to three.
    pub(crate) rows: usize,
    terms: Range<usize>,
    /// The speed along its rows that bodies which are not dynamic give.
    pub(crate) carried: DVec3,
    /// The speed that the curve of its path adds over a substep.
    pub(crate) curvature: DVec3,
    /// About the inertia that its rows meet.
    pub(crate) mass: f64,
    /// The length that turns the speed of its rows into that of a point: 1 unless they are angular.
    pub(crate) lever: f64,
    /// The present length of bounds that are one.
    pub(crate) radius: f64,
    pub(crate) impulse: DVec3,
    pub(crate) tangent: Tangent,
}

impl Constraint {
    /// The part of its error that no variable gives.
    #[inline]
    pub(crate) fn offset(&self) -> DVec3 {
        self.carried + self.curvature - self.law.target
    }

    /// The nearest impulse that is within its bounds.
    #[inline]
    pub(crate) fn bounded(&self, impulse: DVec3) -> DVec3 {
        match self.law.bounds {
            Bounds::Between(lowest, highest) => DVec3::X * impulse.x.max(lowest).min(highest),
            _ if impulse.length_squared() > self.radius * self.radius => impulse * (self.radius / impulse.length()),
            _ => impulse,
        }
    }

    /// The impulse that its law gives.
    #[inline]
    pub(crate) fn impulse_for(&self, error: DVec3) -> DVec3 {
        self.bounded(self.law.preload - error * self.law.stiffness)
    }
}

/// What one variable adds to a constraint's rows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Term {
    pub(crate) variable: usize,
    pub(crate) rows: [Vec6; 3],
}

impl Term {
    /// The impulse on its variable that impulses along its rows add up to.
    #[inline]
    pub(crate) fn impulse(&self, rows: usize, impulse: DVec3) -> Vec6 {
        let first = self.rows[0] * impulse.x;
        if rows == 1 { first } else { first + self.rows[1] * impulse.y + self.rows[2] * impulse.z }
    }
}

/// The constraints of one solve.
#[derive(Default)]
pub(crate) struct Constraints {
    pub(crate) all: Vec<Constraint>,
    terms: Vec<Term>,
    /// Where the terms of the next constraint begin.
    open: usize,
}

impl Constraints {
    pub(crate) fn clear(&mut self) {
        self.all.clear();
        self.terms.clear();
        self.open = 0;
    }

    /// Adds a term to the next constraint.
    pub(crate) fn add_term(&mut self, term: Term) {
        match self.terms[self.open..].iter_mut().find(|known| known.variable == term.variable) {
            Some(known) => (0..3).for_each(|row| known.rows[row] += term.rows[row]),
            None => self.terms.push(term),
        }
    }

    /// The terms that the next constraint has so far.
    pub(crate) fn open_terms(&self) -> &[Term] {
        &self.terms[self.open..]
    }

    /// Drops the terms that were given since the last constraint.
    pub(crate) fn abandon(&mut self) {
        self.terms.truncate(self.open);
    }

    /// Adds a constraint with the terms that were given since the last one.
    pub(crate) fn close(
        &mut self,
        source: Source,
        rows: usize,
        law: ConstraintModel,
        carried: DVec3,
        [mass, lever]: [f64; 2],
    ) {
        self.all.push(Constraint {
            source,
            law,
            rows,
            terms: std::mem::replace(&mut self.open, self.terms.len())..self.terms.len(),
            carried,
            curvature: DVec3::ZERO,
            mass,
            lever,
            radius: if let Bounds::Within(radius) = law.bounds { radius } else { 0.0 },
            impulse: law.guess,
            tangent: Tangent::default(),
        });
    }

    #[inline]
    pub(crate) fn terms(&self, constraint: &Constraint) -> &[Term] {
        &self.terms[constraint.terms.clone()]
    }

    /// The speed along a constraint's rows that the variables give.
    #[inline]
    pub(crate) fn speed(&self, constraint: &Constraint, variables: &[Vec6]) -> DVec3 {
        let mut speed = DVec3::ZERO;
        for Term { variable, rows } in self.terms(constraint) {
            let velocity = variables[*variable];
            speed.x += rows[0].dot(velocity);
            if constraint.rows > 1 {
                speed += DVec3::new(0.0, rows[1].dot(velocity), rows[2].dot(velocity));
            }
        }
        speed
    }

    #[inline]
    pub(crate) fn error(&self, constraint: &Constraint, variables: &[Vec6]) -> DVec3 {
        self.speed(constraint, variables) + constraint.offset()
    }

    /// Adds an impulse along a constraint's rows to those on the variables.
    #[inline]
    pub(crate) fn apply(&self, constraint: &Constraint, impulse: DVec3, impulses: &mut [Vec6]) {
        self.terms(constraint)
            .iter()
            .for_each(|term| impulses[term.variable] += term.impulse(constraint.rows, impulse));
    }

    /// Moves the bound of a constraint of friction by a share of the way to what its contact's impulse allows.
    #[inline]
    pub(crate) fn follow_pressure(&mut self, index: usize, share: f64) {
        if let Bounds::Friction { coefficient, normal } = self.all[index].law.bounds {
            let pressure = self.all[normal].impulse.x.max(0.0);
            let radius = &mut self.all[index].radius;
            *radius = *radius * (1.0 - share) + coefficient * pressure * share;
        }
    }

    /// The pairs of variables that the chosen constraints couple.
    pub(crate) fn pairs(&self, is_chosen: impl Fn(&Constraint) -> bool) -> impl Iterator<Item = [usize; 2]> {
        let chosen = self.all.iter().filter(move |constraint| constraint.terms.len() > 1 && is_chosen(constraint));
        chosen.map(|constraint| self.terms(constraint)).flat_map(|terms| {
            (1..terms.len()).flat_map(move |a| (0..a).map(move |b| [terms[a].variable, terms[b].variable]))
        })
    }
}
