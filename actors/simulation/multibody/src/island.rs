//! An island of bodies, and its step.

use glam::DVec3;

use crate::body::{SUBSTEP_LIMIT, SUBSTEP_TURN, rotated};
use crate::constraint::Constraints;
use crate::elimination::System;
use crate::impact::ContactForecast;
use crate::scale::Scale;
use crate::stage::{Stage, Work};
use crate::tree::Forest;
use crate::{Body, Contact, Detector, Gear, Joint, Vec6};

/// The most times that bounces and near misses may cut a step.
const CUT_LIMIT: usize = 64;
/// The most substeps that the tension in a chain asks for. What they cannot follow is damped.
const TENSION_SUBSTEPS: f64 = 32.0;
/// The products that one factorisation may take: in any island, and for each of its bodies.
const BUDGET: [usize; 2] = [20_000, 120];
/// A heap is an island with over so many bodies more than it has joints. While one tumbles, Newton's method takes hundreds
/// of factorisations in a step, so it gives way to iteration once their count times its bodies is over this work.
const HEAP_BODIES: usize = 40;
const HEAP_WORK: usize = 8000;

/// How an island is stepped.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// The length of the step.
    pub delta: f64,
    /// The fewest substeps. Fast turning and bounces add more.
    pub substeps: u32,
    /// A metre, in the unit of length.
    pub metre: f64,
    /// Whether the bodies are in the XY plane. Each must then have the other three motions locked.
    pub is_planar: bool,
    /// Whether to solve by iteration in any case. That is less exact, and copes with numbers of any size.
    pub is_cautious: bool,
}

/// Bodies that are solved together, with all that acts between them. It can be emptied and filled again, and then
/// allocates nothing.
#[derive(Default)]
pub struct Island {
    /// One at least must be dynamic.
    pub bodies: Vec<Body>,
    pub joints: Vec<Joint>,
    pub gears: Vec<Gear>,
    /// After a step, the last that were found.
    pub contacts: Vec<Contact>,

    pub(crate) settings: Settings,
    /// The length that substeps have unless they are cut.
    pub(crate) substep: f64,
    /// Whether it is too tangled to factor.
    pub(crate) is_iterative: bool,
    /// The kinetic energy that the work done so far accounts for.
    pub(crate) energy: f64,
    pub(crate) forest: Forest,
    pub(crate) scale: Scale,
    pub(crate) system: System,
    pub(crate) constraints: Constraints,
    pub(crate) work: Work,
    /// By body, its velocity as the step began, which the locked parts keep.
    pub(crate) locked_velocities: Vec<Vec6>,
    /// By joint, its impulse in the latest solve.
    pub(crate) reactions: Vec<Vec6>,
    /// Room for single passes.
    pub(crate) stiffnesses: Vec<f64>,
    pub(crate) rebounds: Vec<f64>,
    pub(crate) errors: Vec<[DVec3; 2]>,
    pub(crate) stashed: Vec<Vec6>,
}

impl Island {
    pub fn clear(&mut self) {
        self.bodies.clear();
        self.joints.clear();
        self.gears.clear();
        self.contacts.clear();
    }

    /// Finds the trees and the scale, and puts the links where their joints say.
    pub(crate) fn begin(&mut self, settings: Settings) {
        (self.settings, self.substep) = (settings, settings.delta / f64::from(settings.substeps));
        self.limit_mass_ratios();
        self.forest.grow(&self.bodies, &self.joints);
        self.forest.assemble(&mut self.bodies, &mut self.joints, settings.metre);
        for gear in &mut self.gears {
            let [first, second] = gear.joints.map(|joint| self.joints[joint].state.position);
            gear.state.phase.get_or_insert(second - gear.ratio * first);
        }
        self.measure_scale();
        self.locked_velocities.clear();
        self.locked_velocities.extend(self.bodies.iter().map(|body| body.velocity));
        (self.is_iterative, self.work.accelerated, self.work.factorisations) = (settings.is_cautious, 0.0, 0);
        self.system.reset();
    }

    /// Leaves the joints to iterations if the loops and the contacts would make factoring too slow.
    fn choose_method(&mut self) {
        let (bodies, joints) = (&self.bodies, &self.joints);
        let loops = joints.iter().zip(&self.forest.link_of).filter(|(_, link)| link.is_none()).map(|(it, _)| it.bodies);
        let margin = 10.0 * self.linear_reference().give;
        let near = self.contacts.iter().filter(|contact| contact.gap < margin);
        let pairs = loops.chain(near.map(|contact| contact.bodies));
        let mut pairs = pairs.filter(|pair| pair.iter().all(|&body| bodies[body].is_dynamic())).peekable();
        if !self.is_iterative && pairs.peek().is_some() {
            self.is_iterative = !self.system.analyse(&self.forest, pairs, BUDGET[0] + BUDGET[1] * bodies.len());
            self.system.reset();
        }
        if self.is_iterative {
            self.begin_iterating();
        }
    }

    fn begin_iterating(&mut self) {
        self.is_iterative = true;
        self.forest.flatten(&self.bodies, &self.joints);
        self.joints.iter_mut().for_each(|joint| joint.state.is_assembled = false);
    }

    fn is_heap(&self) -> bool {
        self.bodies.len() > self.joints.len() + HEAP_BODIES
    }

    /// Whether it is a heap that has had its share of factorisations in this step.
    pub(crate) fn is_over_budget(&self) -> bool {
        self.is_heap() && self.work.factorisations * self.bodies.len() > HEAP_WORK
    }

    /// Whether it is a heap that its latest step could not solve exactly.
    pub fn is_too_tangled(&self) -> bool {
        self.is_heap() && self.is_iterative
    }

    /// The most radians a second that its shortest substeps can follow.
    pub(crate) fn spin_limit(&self) -> f64 {
        2.0 * SUBSTEP_LIMIT.max(f64::from(self.settings.substeps)) / self.settings.delta
    }

    fn top_spin(velocities: impl Iterator<Item = Vec6>) -> f64 {
        velocities.map(|velocity| velocity.angular().length_squared()).fold(0.0, f64::max).sqrt()
    }

    /// Whether its poses and its velocities are numbers that 32 bits can square. If a step leaves them otherwise, it
    /// stopped there.
    pub fn is_finite(&self) -> bool {
        let is_sound = |body: &Body| {
            let size = body.pose.position.length() + body.velocity.speed_within(1.0) + body.pose.rotation.length();
            size < 1e15
        };
        self.bodies.iter().filter(|body| body.is_dynamic()).all(is_sound)
    }

    /// Takes a step. The bodies that are not dynamic move on at their velocities and accelerations.
    pub fn step(&mut self, settings: Settings, detector: &mut dyn Detector) {
        self.begin(settings);
        detector.detect(&self.bodies, self.substep, &mut self.contacts);
        self.choose_method();
        if self.recover() {
            if !self.is_finite() {
                return;
            }
            detector.detect(&self.bodies, self.substep, &mut self.contacts);
        }
        self.work.momenta.clear();
        self.work.momenta.extend(self.bodies.iter().map(|body| {
            let turning = rotated(body.inertia, body.pose.rotation) * body.velocity.angular();
            Vec6::new(body.velocity.linear() * body.mass, turning)
        }));

        let (mut left, mut owed, mut cuts) = (settings.delta, 0.0, 0);
        let (mut has_struck, mut is_even) = (false, true);
        self.energy = self.kinetic_energy();
        while left > 0.0 {
            if !self.is_iterative && self.is_over_budget() {
                // These have not settled, and iteration could not take back a blow from them.
                self.contacts.iter_mut().for_each(|contact| contact.force = Vec6::ZERO);
                self.begin_iterating();
            }
            let time = self.next_substep(left);
            match self.look_ahead(time, owed, cuts < CUT_LIMIT) {
                ContactForecast::Impact if !has_struck => {
                    self.synchronise(std::mem::take(&mut owed));
                    self.energy -= self.kinetic_energy();
                    self.solve_impacts();
                    self.energy += self.kinetic_energy();
                    has_struck = true;
                }
                forecast => {
                    let clear = if let ContactForecast::Clear(clear) = forecast {
                        clear
                    } else {
                        // The blow did not end in its rounds, and what is still closing does not bounce.
                        self.contacts.iter_mut().for_each(|contact| contact.is_bouncing = false);
                        time
                    };
                    cuts += usize::from(clear < time);
                    let taken = self.advance(clear, owed);
                    is_even &= taken * f64::from(settings.substeps) > 0.999 * settings.delta;
                    is_even &= self.joints.iter().all(|joint| joint.state.excess_stiffness == [0.0; 2]);
                    left = if taken < left * (1.0 - 1e-9) { left - taken } else { 0.0 };
                    (owed, has_struck) = (taken / 2.0, false);
                }
            }
            if !self.is_finite() {
                return;
            }
            detector.detect(&self.bodies, self.substep, &mut self.contacts);
        }
        self.look_ahead(self.substep, owed, true);
        self.synchronise(owed);
        if !is_even && !self.joints.is_empty() {
            self.restore_energy(self.energy);
        }
        self.conclude();
        self.measure_drive_inertia();
    }

    /// Cuts what is left of the step into equal parts, in which no body turns too far and no taut link rings.
    fn next_substep(&mut self, left: f64) -> f64 {
        let (delta, least) = (self.settings.delta, f64::from(self.settings.substeps));
        let spin = Self::top_spin(self.bodies.iter().map(|body| body.velocity));
        let rate = self.joints.iter().map(|joint| joint.state.wanted_rate).fold(0.0, f64::max);
        let least = if self.is_iterative { least } else { least.max((rate * delta).ceil().min(TENSION_SUBSTEPS)) };
        self.substep = delta / (spin * delta / SUBSTEP_TURN).ceil().min(SUBSTEP_LIMIT).max(least);
        left / (left / self.substep - 1e-6).ceil().max(1.0)
    }

    /// Moves the bodies on by `time`, or by less if they come to turn too fast for that. Returns the time taken.
    fn advance(&mut self, mut time: f64, owed: f64) -> f64 {
        let (shortest, mut retries) = (self.settings.delta / SUBSTEP_LIMIT, 2);
        loop {
            let stage = Stage::Motion { time, owed };
            self.prepare(stage);
            let is_found = self.solve(stage);
            let turn = Self::top_spin(self.forest.order.iter().map(|&body| self.work.variables[body])) * time;
            if time > shortest && !(is_found && turn < 2.0 * SUBSTEP_TURN) {
                time = (time * (SUBSTEP_TURN / turn).min(0.5)).max(shortest);
                continue;
            }
            self.find_reactions();
            if self.find_excess_stiffness(stage) && retries > 0 {
                retries -= 1;
                continue;
            }
            let excess = turn / (self.spin_limit() * time);
            if excess > 1.0 {
                self.work.variables.iter_mut().for_each(|variable| *variable = *variable * excess.recip());
                self.work.inertias.iter_mut().for_each(|inertia| inertia.gyroscopic = DVec3::ZERO);
            }
            self.accept_velocities(stage);
            self.drift(time);
            return time;
        }
    }

    /// Gives the bodies the forces that they are owed, which makes their velocities those of this instant.
    fn synchronise(&mut self, owed: f64) {
        if owed > 0.0 {
            let stage = Stage::Motion { time: 0.0, owed };
            self.prepare(stage);
            self.solve(stage);
            self.find_reactions();
            self.accept_velocities(stage);
        }
    }

    /// Turns the step's impulses into mean forces.
    fn conclude(&mut self) {
        let rate = self.settings.delta.recip();
        for joint in &mut self.joints {
            let most = joint.motor.map_or(0.0, |motor| motor.max_effort);
            (joint.load, joint.motor_effort) =
                (joint.load * rate, (joint.motor_effort * rate).clamp(-most, most) + joint.effort);
        }
        self.gears.iter_mut().for_each(|gear| gear.load = gear.load * rate);
        for (body, kept) in self.bodies.iter_mut().zip(&self.locked_velocities) {
            (0..6).filter(|&axis| body.locked[axis]).for_each(|axis| body.velocity.0[axis] = kept.0[axis]);
        }
    }
}
