//! One solve of an island's velocities: what it is for, and what it starts from.

use glam::{DMat3, DVec3};

use crate::body::{gyroscopic_momentum, rotated};
use crate::constraint::{ConstraintModel, Source, Term};
use crate::joint::Frames;
use crate::joint_constraints::Travel;
use crate::spatial::Mat6;
use crate::tree::refill;
use crate::{Island, Pose, Vec6};

/// What a solve is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stage {
    /// The velocities that carry the bodies through the next `time`. Forces act for half of that, and for `owed`, which is
    /// the half of the substep before. With no time, they are the velocities at this instant.
    Motion { time: f64, owed: f64 },
    /// The velocities after a blow that takes no time.
    Impact,
    /// The move that takes bodies out of each other, closes loops and brings joints within their limits.
    Recovery,
    /// The move that changes one joint's position by `change`, and the others' as little as it can.
    Placement { joint: usize, change: f64 },
}

impl Stage {
    /// For how long forces act.
    pub(crate) fn kick(self) -> f64 {
        if let Self::Motion { time, owed } = self { owed + time / 2.0 } else { 0.0 }
    }

    /// For how long the bodies then move.
    pub(crate) fn time(self) -> f64 {
        if let Self::Motion { time, .. } = self { time } else { 0.0 }
    }

    /// Whether it finds velocities, and not a move.
    pub(crate) fn is_dynamic(self) -> bool {
        matches!(self, Self::Motion { .. } | Self::Impact)
    }
}

/// A body as one solve has it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Inertia {
    /// These two include the damping.
    pub(crate) mass: f64,
    pub(crate) tensor: DMat3,
    /// Along the world's axes, with nothing along those that are locked.
    inverse_mass: DVec3,
    inverse_tensor: DMat3,
    /// Its momentum with what the steady forces add.
    pub(crate) impulse: Vec6,
    pub(crate) gyroscopic: DVec3,
}

impl Inertia {
    pub(crate) fn matrix(&self) -> Mat6 {
        Mat6::inertia(self.mass, self.tensor)
    }

    #[inline]
    pub(crate) fn times(&self, velocity: Vec6) -> Vec6 {
        Vec6::new(velocity.linear() * self.mass, self.tensor * velocity.angular())
    }

    /// The change of velocity that an impulse makes if nothing holds the body.
    #[inline]
    pub(crate) fn response(&self, impulse: Vec6) -> Vec6 {
        Vec6::new(impulse.linear() * self.inverse_mass, self.inverse_tensor * impulse.angular())
    }

    /// The impulse that its velocity must match when there is no constraint.
    #[inline]
    pub(crate) fn free_impulse(&self) -> Vec6 {
        self.impulse - Vec6::from_angular(self.gyroscopic)
    }
}

/// The working values of a solve. Nothing in them lasts from one step to the next.
#[derive(Default)]
pub(crate) struct Work {
    /// For how long the bodies that are not dynamic have been accelerated in a solve that is not yet accepted.
    pub(crate) accelerated: f64,
    /// How many there have been in this step.
    pub(crate) factorisations: usize,
    /// The greatest speed of one body against another at a contact, as a solve begins.
    pub(crate) contact_speed: f64,
    /// By body.
    pub(crate) inertias: Vec<Inertia>,
    pub(crate) momenta: Vec<Vec6>,
    pub(crate) next: Vec<Pose>,
    /// By variable: the solution, the same with each body's velocity taken from where it will be, what it started from, and room for others.
    pub(crate) variables: Vec<Vec6>,
    pub(crate) chords: Vec<Vec6>,
    pub(crate) start: Vec<Vec6>,
    pub(crate) impulses: Vec<Vec6>,
    pub(crate) trial: Vec<Vec6>,
    pub(crate) fallback: Vec<Vec6>,
    /// By joint.
    pub(crate) frames: Vec<Frames>,
    pub(crate) travels: Vec<Travel>,
}

impl Island {
    /// Sets a solve up from how the bodies stand and move.
    pub(crate) fn prepare(&mut self, stage: Stage) {
        let (work, count) = (&mut self.work, self.bodies.len());
        let driven = self.bodies.iter_mut().filter(|body| !body.is_dynamic());
        driven.for_each(|body| body.velocity += body.acceleration * (stage.kick() - work.accelerated));
        work.accelerated = stage.kick();
        work.frames.clear();
        work.frames.extend(self.joints.iter().map(|joint| joint.frames_on(&self.bodies)));
        work.variables.clear();
        work.variables.extend(self.bodies.iter().map(|body| body.velocity));
        work.variables.resize(2 * count, Vec6::ZERO);
        work.chords.clone_from(&work.variables);
        self.forest.orient(&self.bodies, &self.joints, &work.frames, &mut work.variables[count..]);
        work.start.clone_from(&work.variables);
        work.next.clear();
        let carried = |body: &crate::Body| body.pose.advanced(body.velocity, stage.time());
        work.next.extend(self.bodies.iter().map(|body| if body.is_dynamic() { body.pose } else { carried(body) }));

        refill(&mut work.inertias, count, Inertia::default());
        let weight = if let Stage::Placement { .. } = stage { 1e-3 } else { 1.0 };
        for &index in &self.forest.order {
            let body = &self.bodies[index];
            let [linear, angular] = body.damping.map(|rate| weight * (1.0 + rate * stage.kick()));
            let (mass, tensor) = (body.mass * linear, rotated(body.inertia, body.pose.rotation) * angular);
            let free = Vec6(body.locked.map(|locked| if locked { 0.0 } else { 1.0 }));
            let mask = DMat3::from_diagonal(free.angular());
            let inverse_tensor = mask * (mask * tensor * mask + DMat3::IDENTITY - mask).inverse() * mask;
            let impulse = if stage.is_dynamic() { work.momenta[index] + body.force * stage.kick() } else { Vec6::ZERO };
            let inverse_mass = free.linear() / mass;
            work.inertias[index] =
                Inertia { mass, tensor, inverse_mass, inverse_tensor, impulse, gyroscopic: DVec3::ZERO };
        }

        self.constraints.clear();
        self.constrain_joints(stage);
        self.constrain_locked_links();
        self.constrain_contacts(stage);
    }

    /// A root simply lacks the axes that are locked, and any other link is held along them.
    fn constrain_locked_links(&mut self) {
        for rank in 0..self.forest.order.len() {
            let index = self.forest.order[rank];
            let Some(body) = self.forest.links[index].edge.map(|_| self.bodies[index]) else { continue };
            for axis in (0..6).filter(|&axis| body.locked[axis] && !(self.settings.is_planar && (2..5).contains(&axis)))
            {
                let lever = if axis < 3 { 1.0 } else { self.scale.radius };
                let law = ConstraintModel::holding(
                    self.locked_velocities[index].0[axis],
                    1e7 * self.scale.mass * lever * lever,
                );
                self.constraints.add_term(Term { variable: index, rows: [Vec6::unit(axis), Vec6::ZERO, Vec6::ZERO] });
                self.constraints.close(Source::Body, 1, law, DVec3::ZERO, [body.mass * lever * lever, lever]);
            }
        }
    }

    /// Adds to the next constraint rows that push the second body at a point, and the first the other way. Returns the
    /// speed along them of the bodies that are not dynamic.
    pub(crate) fn add_pair_terms(&mut self, bodies: [usize; 2], point: DVec3, forces: &[Vec6]) -> DVec3 {
        let mut carried = DVec3::ZERO;
        for (variable, sign) in bodies.into_iter().zip([-1.0, 1.0]) {
            let (body, mut rows) = (&self.bodies[variable], [Vec6::ZERO; 3]);
            for (row, force) in rows.iter_mut().zip(forces) {
                *row = force.force_from(point - body.pose.position) * sign;
            }
            if body.is_dynamic() {
                self.constraints.add_term(Term { variable, rows });
            } else {
                carried += DVec3::from_array(rows.map(|row| row.dot(body.velocity)));
            }
        }
        carried
    }

    /// Adds a constraint on bodies with the terms given so far, unless none of the bodies can move along its rows.
    pub(crate) fn close_constraint(
        &mut self,
        source: Source,
        rows: usize,
        law: ConstraintModel,
        carried: DVec3,
        lever: f64,
    ) {
        let mobility = |row: usize| {
            let along = |term: &Term| self.work.inertias[term.variable].response(term.rows[row]).dot(term.rows[row]);
            self.constraints.open_terms().iter().map(along).sum::<f64>()
        };
        let mobility = (0..rows).map(mobility).fold(0.0, f64::max);
        if mobility * self.scale.mass * lever * lever > 1e-16 {
            self.constraints.close(source, rows, law, carried, [mobility.recip(), lever]);
        } else {
            self.constraints.abandon();
        }
    }

    /// Adds a constraint whose rows push the second body at a point, and the first the other way.
    pub(crate) fn constrain_pair(
        &mut self,
        source: Source,
        bodies: [usize; 2],
        point: DVec3,
        forces: &[Vec6],
        law: ConstraintModel,
    ) {
        let carried = self.add_pair_terms(bodies, point, forces);
        self.close_constraint(source, forces.len(), law, carried, self.lever_of(forces[0]));
    }

    pub(crate) fn lever_of(&self, row: Vec6) -> f64 {
        if row.linear() == DVec3::ZERO { self.scale.radius.min(self.settings.metre) } else { 1.0 }
    }

    /// Works out where the present solution takes the bodies, and from that the terms that are not linear in it. Returns
    /// their largest change, as a speed.
    pub(crate) fn follow_solution(&mut self, time: f64) -> f64 {
        let (work, count) = (&mut self.work, self.bodies.len());
        work.chords[count..].copy_from_slice(&work.variables[count..]);
        let (rates, ahead) = (&work.variables[count..], (&mut work.next[..], &mut work.chords[..count]));
        let mut change = self.forest.predict((&self.bodies, &self.joints), (rates, time), ahead);
        for &index in self.forest.order.iter().filter(|_| !self.settings.is_planar) {
            let inertia = &mut work.inertias[index];
            let momentum = gyroscopic_momentum(&inertia.tensor, work.chords[index].angular(), time);
            let difference = momentum - std::mem::replace(&mut inertia.gyroscopic, momentum);
            change = change.max((inertia.inverse_tensor * difference).length() * self.bodies[index].reach);
        }
        change.max(self.follow_joint_curves(time))
    }

    /// Solves what has been prepared. Returns false if the bodies turn too far in it for their paths to be found.
    pub(crate) fn solve(&mut self, stage: Stage) -> bool {
        if self.is_iterative { self.solve_iteratively(stage) } else { self.solve_directly(stage) }
    }

    /// Takes the solution as the bodies' velocities.
    pub(crate) fn accept_velocities(&mut self, stage: Stage) {
        if stage.kick() > 0.0 && !self.joints.is_empty() {
            self.energy += self.work_done(stage);
        }
        self.work.accelerated = 0.0;
        self.gather_loads(stage);
        self.gather_contact_impulses(stage);
        for &index in &self.forest.order {
            let (body, inertia, velocity) =
                (&mut self.bodies[index], &self.work.inertias[index], self.work.variables[index]);
            let (undamped, whole) = (1.0 + body.damping[1] * stage.kick(), inertia.times(velocity).angular());
            self.work.momenta[index] =
                Vec6::new(velocity.linear() * body.mass, (whole + inertia.gyroscopic) / undamped);
            body.velocity = velocity;
        }
        if stage.time() == 0.0 {
            self.joints.iter_mut().for_each(|joint| joint.measure_speed(&self.bodies));
        }
    }

    /// Moves the bodies and the joints by the solution, for a time.
    pub(crate) fn drift(&mut self, time: f64) {
        let (work, count) = (&mut self.work, self.bodies.len());
        let (rates, ahead) = (&work.variables[count..], (&mut work.next[..], &mut work.chords[..count]));
        self.forest.predict((&self.bodies, &self.joints), (rates, time), ahead);
        self.bodies.iter_mut().zip(&work.next).for_each(|(body, &pose)| body.pose = pose);
        for (index, joint) in self.joints.iter_mut().enumerate() {
            let (before, link) = (joint.state.position, self.forest.link_of[index]);
            match (joint.kind, link) {
                (crate::JointKind::Weld, _) => {}
                (crate::JointKind::Hinge | crate::JointKind::Slider, Some(link)) => {
                    joint.state.speed = rates[link].0[0];
                    joint.state.position += joint.state.speed * time;
                }
                _ => {
                    joint.measure_position(&self.bodies, before);
                    joint.state.speed = (joint.state.position - before) / time;
                }
            }
        }
    }
}
