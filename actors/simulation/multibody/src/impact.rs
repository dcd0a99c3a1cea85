//! Bounces. A substep ends where two bodies meet, and they part in a blow that takes no time.
//!
//! A blow is solved in rounds. Each stops only the contacts that are closing, and then gives them their restitution
//! times the impulse that this took. That is Poisson's law, and the rounds pass a blow along a row of balls one at a time.

use glam::DVec3;

use crate::constraint::{Bounds, ContactPart, Source};
use crate::stage::Stage;
use crate::{Contact, Island};

/// The least speed of a bounce, in metres a second.
const SLOWEST_BOUNCE: f64 = 1e-3;

/// What the contacts ask of the coming substep.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ContactForecast {
    /// It can be this long.
    Clear(f64),
    /// Something bounces first.
    Impact,
}

impl Island {
    /// Whether a contact closes fast enough for its bounce to last longer than a substep.
    fn bounces(&self, contact: &Contact) -> bool {
        if contact.surface.restitution == 0.0 {
            return false;
        }
        let falls = contact.bodies.map(|body| self.bodies[body].free_acceleration().dot(contact.normal).abs());
        let least = falls[0].max(falls[1]) * self.substep + SLOWEST_BOUNCE * self.settings.metre;
        -contact.relative_velocity(&self.bodies).dot(contact.normal) * contact.surface.restitution > least
    }

    /// Marks the contacts that are about to bounce, and finds how much of `time` can pass before one does. It also stops
    /// short of a surface that a body is passing fast, whose normal will have changed by the time they meet. If the step
    /// may be cut no further, a bounce comes early instead.
    pub(crate) fn look_ahead(&mut self, time: f64, owed: f64, may_cut: bool) -> ContactForecast {
        let (mut clear, mut strikes, touching) = (time, false, self.linear_reference().touching());
        for index in 0..self.contacts.len() {
            let contact = &self.contacts[index];
            let is_bouncing = contact.pressure() == 0.0 && self.bounces(contact);
            if is_bouncing || (may_cut && contact.gap > 0.02 * contact.surface.size) {
                let [first, second] = contact.bodies.map(|body| self.bodies[body].free_acceleration());
                let (velocity, fall) = (contact.relative_velocity(&self.bodies), (first - second).dot(contact.normal));
                let closing = fall * owed - velocity.dot(contact.normal);
                let root = (closing * closing + 2.0 * fall * contact.gap).max(0.0).sqrt();
                let arrival = if closing > 0.0 { 2.0 * contact.gap / (closing + root) } else { f64::INFINITY };
                let passes =
                    velocity.reject_from_normalized(contact.normal).length() * time > 0.1 * contact.surface.size;
                if is_bouncing && (contact.gap <= touching || arrival < if may_cut { 1e-4 * time } else { time }) {
                    self.contacts[index].gap = self.contacts[index].gap.min(0.0);
                    strikes = true;
                } else if may_cut && (is_bouncing || passes) {
                    clear = clear.min(arrival);
                }
            }
            self.contacts[index].is_bouncing = is_bouncing;
        }
        if strikes { ContactForecast::Impact } else { ContactForecast::Clear(clear) }
    }

    /// Solves the blow of the contacts that are bouncing, which the velocities of this instant must be known for.
    pub(crate) fn solve_impacts(&mut self) {
        let touching = self.linear_reference().touching();
        for _ in 0..(8 * self.contacts.len()).clamp(16, 128) {
            let mut strikes = false;
            for index in 0..self.contacts.len() {
                let contact = &self.contacts[index];
                let is_struck = self.bounces(contact) && (contact.gap <= touching || contact.pressure() > 0.0);
                // An elastic contact that is not closing waits for its own round.
                let waits = contact.surface.restitution > 0.0 && !is_struck;
                (self.contacts[index].is_bouncing, strikes) = (waits, strikes || is_struck);
            }
            if !strikes {
                break;
            }
            self.prepare(Stage::Impact);
            self.solve(Stage::Impact);
            self.rebounds.clear();
            self.rebounds.extend(self.constraints.all.iter().map(|constraint| match constraint.source {
                Source::Contact(index, ContactPart::Normal) => {
                    constraint.impulse.x.max(0.0) * self.contacts[index].surface.restitution
                }
                _ => 0.0,
            }));
            self.find_reactions();
            self.accept_velocities(Stage::Impact);

            self.prepare(Stage::Impact);
            for (constraint, &rebound) in self.constraints.all.iter_mut().zip(&self.rebounds).filter(|it| *it.1 > 0.0) {
                (constraint.law.bounds, constraint.impulse) =
                    (Bounds::Between(rebound, f64::INFINITY), DVec3::X * rebound);
            }
            self.solve(Stage::Impact);
            self.find_reactions();
            self.accept_velocities(Stage::Impact);
        }
        self.contacts.iter_mut().for_each(|contact| contact.is_bouncing = false);
    }
}
