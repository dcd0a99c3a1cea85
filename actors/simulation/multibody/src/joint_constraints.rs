//! The constraints that joints and gears put on a solve.

use glam::DVec3;

use crate::constraint::{Bounds, ConstraintModel, JointPart, Source, Term};
use crate::joint::{Frames, nearest_angle};
use crate::scale::Reference;
use crate::stage::Stage;
use crate::tree::{joint_axes, refill};
use crate::{Island, Joint, JointKind, Motor, Vec6, exp, log};

/// A cone that is narrower than this is taken as no swing at all.
const NARROW_CONE: f64 = 1e-3;

/// The coordinates of a joint that constraints act on, or how much they change over a substep.
#[derive(Clone, Copy, Default)]
pub(crate) struct Travel {
    position: f64,
    swing: f64,
    error: Vec6,
}

impl Travel {
    fn of(joint: &Joint, frames: &Frames, is_locked: bool) -> Self {
        Self {
            position: frames.position(joint.kind, joint.state.position),
            swing: if matches!(joint.kind, JointKind::Ball { cone: Some(_) }) { frames.swing().length() } else { 0.0 },
            error: if is_locked { frames.error(joint.kind) } else { Vec6::ZERO },
        }
    }

    /// The coordinate that a constraint of one row keeps, with the sign of that row.
    fn along(&self, part: JointPart) -> f64 {
        match part {
            JointPart::Lock(axis) => self.error.0[axis],
            JointPart::Length | JointPart::Limit(1) => -self.position,
            JointPart::Cone => -self.swing,
            _ => self.position,
        }
    }
}

impl Island {
    pub(crate) fn constrain_joints(&mut self, stage: Stage) {
        for index in 0..self.joints.len() {
            self.constrain_locks(index, stage);
            self.constrain_limits(index, stage);
            self.constrain_drive(index, stage);
            if let Stage::Motion { time, owed } = stage {
                self.constrain_spring(index, time, owed);
                self.stabilise(index, stage);
            }
        }
        (0..self.gears.len()).for_each(|index| self.constrain_gear(index, stage));
    }

    /// Adds a constraint whose rows are forces on a joint's body at its anchor. On a link of a tree they act on its rates.
    fn constrain_joint(&mut self, index: usize, part: JointPart, forces: &[Vec6], law: ConstraintModel) {
        let (joint, frames, source) = (&self.joints[index], &self.work.frames[index], Source::Joint(index, part));
        let Some(link) = self.forest.link_of[index] else {
            return self.constrain_pair(source, joint.bodies, frames.anchor(), forces, law);
        };
        let ((axes, freedoms), mut rows) = (joint_axes(joint.kind, frames), [Vec6::ZERO; 3]);
        for (row, force) in rows.iter_mut().zip(forces) {
            (0..freedoms).for_each(|axis| row.0[axis] = axes[axis].dot(*force));
        }
        let measures = [self.least_inertia(index, forces[0]), self.lever_of(forces[0])];
        self.constraints.add_term(Term { variable: self.bodies.len() + link, rows });
        self.constraints.close(source, forces.len(), law, DVec3::ZERO, measures);
    }

    /// The inertia along a row of a joint's two bodies alone.
    fn least_inertia(&self, index: usize, row: Vec6) -> f64 {
        let (joint, anchor) = (&self.joints[index], self.work.frames[index].anchor());
        let mobility = |body: usize| {
            let motion = row.velocity_at(self.bodies[body].pose.position - anchor);
            self.work.inertias[body].times(motion).dot(motion).recip()
        };
        let dynamic = joint.bodies.into_iter().filter(|&body| self.bodies[body].is_dynamic());
        dynamic.map(mobility).sum::<f64>().recip() + joint.armature
    }

    /// The motions of a joint that constraints must forbid, since its tree does not.
    pub(crate) fn locks(&self, index: usize) -> &'static [usize] {
        match (self.joints[index].kind, self.forest.link_of[index]) {
            (JointKind::Ball { cone: Some(..NARROW_CONE) }, Some(_)) => &[4, 5],
            (_, Some(_)) => &[],
            (JointKind::Weld, _) => &[0, 1, 2, 3, 4, 5],
            (JointKind::Hinge | JointKind::Ball { cone: Some(..NARROW_CONE) }, _) => &[0, 1, 2, 4, 5],
            (JointKind::Slider, _) => &[1, 2, 3, 4, 5],
            (JointKind::Ball { .. }, _) => &[0, 1, 2],
            _ => &[],
        }
    }

    pub(crate) fn lock_reference(&self, axis: usize) -> Reference {
        if axis < 3 { self.linear_reference() } else { self.angular_reference(self.scale.radius) }
    }

    fn constrain_locks(&mut self, index: usize, stage: Stage) {
        let (Joint { kind, state, .. }, frames) = (self.joints[index], self.work.frames[index]);
        let error = if self.locks(index).is_empty() { Vec6::ZERO } else { frames.error(kind) };
        for &axis in self.locks(index) {
            let force = if axis < 3 { Vec6::from_linear } else { Vec6::from_angular }(frames.axis(axis % 3));
            let guess = DVec3::X * state.forces.locks[axis] * stage.kick();
            let law = ConstraintModel { guess, ..self.lock_reference(axis).locking(stage, error.0[axis]) };
            self.constrain_joint(index, JointPart::Lock(axis), &[force], law);
        }
        let (reference, tension) = (self.linear_reference().times(4.0), state.forces.tension);
        let law = match kind {
            JointKind::Rod { length } => {
                let law = reference.locking(stage, length - state.position);
                Some(ConstraintModel { guess: DVec3::X * tension * stage.kick(), ..law })
            }
            JointKind::Rope { length } => reference.separating(stage, length - state.position, tension),
            _ => None,
        };
        law.into_iter().for_each(|law| self.constrain_joint(index, JointPart::Length, &[-frames.gradient(kind)], law));
    }

    /// A limit on a link's own rates costs no precision, so it can be stiffer than one in a loop.
    pub(crate) fn limit_reference(&self, index: usize) -> Reference {
        self.joint_reference(index).times(if self.forest.link_of[index].is_some() { 100.0 } else { 1.0 })
    }

    /// How far a joint is from its lower limit, from its upper one and from its cone.
    pub(crate) fn limit_gaps(&self, index: usize, frames: &Frames) -> [Option<f64>; 3] {
        let Joint { kind, limits, state, .. } = &self.joints[index];
        let cone = if let JointKind::Ball { cone } = *kind { cone.filter(|&cone| cone >= NARROW_CONE) } else { None };
        [
            limits.map(|[lowest, _]| state.position - lowest),
            limits.map(|[_, highest]| highest - state.position),
            cone.map(|cone| cone - frames.swing().length()),
        ]
    }

    fn constrain_limits(&mut self, index: usize, stage: Stage) {
        let (frames, reference) = (self.work.frames[index], self.limit_reference(index));
        for (end, gap) in self.limit_gaps(index, &frames).into_iter().enumerate() {
            let joint = &self.joints[index];
            let Some(law) = gap.and_then(|gap| reference.separating(stage, gap, joint.state.forces.limits[end])) else {
                continue;
            };
            let (part, force) = match end {
                0 => (JointPart::Limit(0), frames.gradient(joint.kind)),
                1 => (JointPart::Limit(1), -frames.gradient(joint.kind)),
                _ => (JointPart::Cone, Vec6::from_angular(-frames.swing().normalize_or(frames.axis(1)))),
            };
            self.constrain_joint(index, part, &[force], law);
        }
    }

    /// The motor, the friction and the rotor.
    fn constrain_drive(&mut self, index: usize, stage: Stage) {
        let Joint { kind, motor, friction, armature, inertia, state, .. } = self.joints[index];
        let ((axes, freedoms), kick) = (joint_axes(kind, &self.work.frames[index]), stage.kick());
        let (axes, reference) = (&axes[..freedoms], self.joint_reference(index).inertia);
        let law = match (stage, motor) {
            (Stage::Placement { joint, change }, _) if joint == index => {
                Some(ConstraintModel::holding(change, 1e9 * reference))
            }
            (Stage::Placement { .. }, _) if kind.articulates() && freedoms > 0 => {
                Some(ConstraintModel::still(reference * if motor.is_some() { 1e3 } else { 1.0 }))
            }
            (Stage::Recovery, Some(_)) => Some(ConstraintModel::still(1e2 * reference)),
            (Stage::Motion { .. } | Stage::Impact, Some(motor)) => {
                // A blow is taken to last a substep, in which a motor resists it.
                let (speed, time) =
                    if stage == Stage::Impact { (state.speed, self.substep) } else { (motor.speed, kick) };
                let speed = if kind.turns() { speed.clamp(-self.spin_limit(), self.spin_limit()) } else { speed };
                let stall = self.stall_effort(index) * time + inertia * (speed - state.speed).abs();
                let most = stall.min(motor.max_effort * time);
                let guess = DVec3::X * (state.forces.motor * kick).clamp(-most, most);
                Some(ConstraintModel::holding(speed, 1e5 * reference).remembering(guess, Bounds::Between(-most, most)))
            }
            _ => None,
        };
        law.into_iter().for_each(|law| self.constrain_joint(index, JointPart::Motor, axes, law));
        if friction > 0.0 && kick > 0.0 {
            // A motor that holds still takes over what friction bore, if it can. Its effort then does not depend on how it came there.
            let load = (state.forces.motor + state.forces.friction.x).abs();
            let takes_over = |it: Motor| it.speed == 0.0 && load < it.max_effort;
            let borne = if motor.is_some_and(takes_over) { DVec3::ZERO } else { state.forces.friction };
            let guess = borne.clamp_length_max(friction) * kick;
            let law = ConstraintModel::still(1e3 * reference).remembering(guess, Bounds::Within(friction * kick));
            self.constrain_joint(index, JointPart::Friction, axes, law);
        }
        if armature > 0.0 && stage.is_dynamic() {
            self.constrain_joint(index, JointPart::Armature, axes, ConstraintModel::holding(state.speed, armature));
        }
    }

    /// The spring, the damper and the steady effort. A spring pulls as it does halfway through each substep, which keeps
    /// its energy at any stiffness.
    fn constrain_spring(&mut self, index: usize, time: f64, owed: f64) {
        let Joint { kind, spring, limits, effort, mut damping, state, .. } = self.joints[index];
        if spring.is_none() && effort == 0.0 && damping == 0.0 {
            return;
        }
        let (frames, rest) = (self.work.frames[index], spring.map_or(0.0, |spring| spring.rest));
        let ((axes, freedoms), stiffness) = (joint_axes(kind, &frames), spring.map_or(0.0, |spring| spring.stiffness));
        let (stretch, speed) = match kind {
            JointKind::Ball { .. } => (
                frames.0[0].rotation * log(frames.rotation() * exp(DVec3::X * -rest)),
                self.joints[index].relative_velocity(&frames, &self.bodies).angular(),
            ),
            JointKind::Hinge if limits.is_none() => {
                (DVec3::X * nearest_angle(state.position - rest, 0.0), DVec3::X * state.speed)
            }
            _ => (DVec3::X * (state.position - rest), DVec3::X * state.speed),
        };
        // A spring that rings faster than the substeps come is damped, and a damper that strong is taken implicitly.
        let (substep, inertia) = (self.substep, self.least_inertia(index, axes[0]));
        let ringing = stiffness * substep * substep / (4.0 * inertia);
        let unresolved = ringing * ringing * ringing;
        damping += stiffness * substep * (1.0 - (1.0 + unresolved).recip());
        let explicit = (1.0 + damping * substep / inertia).recip();

        let before = (stretch - speed * owed) * stiffness + speed * damping * explicit;
        let preload = (DVec3::X * effort) * (owed + time / 2.0) - before * owed - stretch * (stiffness * time / 2.0);
        let resistance = stiffness * time * time / 4.0 + damping * (time / 2.0 + owed * (1.0 - explicit));
        let law = ConstraintModel::still(resistance).remembering(preload, Bounds::NONE);
        self.constrain_joint(index, JointPart::Spring, &axes[..freedoms], law);
    }

    /// Damps the whipping of light links under a heavy pull, which a substep could not follow. It acts on relative
    /// motion alone, so it keeps momentum.
    fn stabilise(&mut self, index: usize, stage: Stage) {
        let [turning, sideways] = self.joints[index].state.excess_stiffness.map(|it| it * self.substep * stage.kick());
        if turning > 0.0 {
            self.constrain_joint(
                index,
                JointPart::Stabiliser,
                &DVec3::AXES.map(Vec6::from_angular),
                ConstraintModel::still(turning),
            );
        }
        if sideways > 0.0 {
            let across = self.work.frames[index].gap().normalize_or(DVec3::X).any_orthonormal_pair();
            let forces = [across.0, across.1].map(Vec6::from_linear);
            self.constrain_joint(index, JointPart::Stabiliser, &forces, ConstraintModel::still(sideways));
        }
    }

    pub(crate) fn gear_reference(&self, index: usize) -> Reference {
        let (gear, [first, second]) = (&self.gears[index], self.gears[index].joints.map(|it| self.joint_reference(it)));
        Reference { inertia: 10.0 * second.inertia.max(first.inertia / (gear.ratio * gear.ratio)), ..second }
    }

    fn constrain_gear(&mut self, index: usize, stage: Stage) {
        let (gear, mut carried, mut lever) = (self.gears[index], DVec3::ZERO, 1.0);
        for (joint, weight) in gear.joints.into_iter().zip([-gear.ratio, 1.0]) {
            let (Joint { kind, bodies, .. }, frames) = (self.joints[joint], self.work.frames[joint]);
            carried += self.add_pair_terms(bodies, frames.anchor(), &[frames.gradient(kind) * weight]);
            lever = self.lever_of(frames.gradient(kind));
        }
        let guess = DVec3::X * gear.state.force * stage.kick();
        let law = ConstraintModel { guess, ..self.gear_reference(index).locking(stage, gear.error(&self.joints)) };
        self.close_constraint(Source::Gear(index), 1, law, carried, lever);
    }

    /// Sets the curvature of each joint's constraints, so that they bind where the joint will really be. Returns the
    /// largest change, as a speed.
    pub(crate) fn follow_joint_curves(&mut self, time: f64) -> f64 {
        let mut travels = std::mem::take(&mut self.work.travels);
        refill(&mut travels, self.joints.len(), Travel::default());
        let is_straight = |index: usize| {
            let joint = &self.joints[index];
            let is_limited = joint.limits.is_some() || matches!(joint.kind, JointKind::Ball { cone: Some(_) });
            self.forest.link_of[index].is_some() && !(matches!(joint.kind, JointKind::Ball { .. }) && is_limited)
        };
        for (index, (joint, travel)) in self.joints.iter().zip(&mut travels).enumerate() {
            if let Some(link) = self.forest.link_of[index].filter(|_| is_straight(index)) {
                travel.position = self.work.chords[self.bodies.len() + link].0[0] * time;
                continue;
            }
            let ahead = joint.frames_at(joint.bodies.map(|body| self.work.next[body]));
            let [now, then] =
                [&self.work.frames[index], &ahead].map(|it| Travel::of(joint, it, !self.locks(index).is_empty()));
            *travel = Travel {
                position: then.position - now.position,
                swing: then.swing - now.swing,
                error: then.error - now.error,
            };
        }
        let mut change = 0.0f64;
        for index in 0..self.constraints.all.len() {
            let constraint = &self.constraints.all[index];
            let travel = match constraint.source {
                Source::Joint(joint, part) if constraint.rows == 1 && !is_straight(joint) => travels[joint].along(part),
                Source::Gear(gear) => {
                    let [first, second] = self.gears[gear].joints.map(|joint| travels[joint].position);
                    second - self.gears[gear].ratio * first
                }
                Source::Joint(..) => continue,
                Source::Body | Source::Contact(..) => break,
            };
            let curvature =
                travel / time - (self.constraints.speed(constraint, &self.work.chords) + constraint.carried).x;
            let constraint = &mut self.constraints.all[index];
            let difference = curvature - std::mem::replace(&mut constraint.curvature.x, curvature);
            // A limit that is far off does not act, so its curvature does not matter yet.
            let is_idle = constraint.impulse == DVec3::ZERO && constraint.law.target.x < -10.0 * difference.abs();
            change = change.max(if is_idle { 0.0 } else { difference.abs() * constraint.lever });
        }
        self.work.travels = travels;
        change
    }
}
