//! Joints: making them, giving them their drives before each of Box2D's steps, and reading their loads after it.
//!
//! Box2D's hinge knows its angle only within half a turn, and its springs take a frequency where ours take a stiffness. So
//! before each step a hinge's zero is put where it stands, and each frequency is worked out for the mass that it then moves.

use std::f32::consts::TAU;

use b2::joint::{get_joint_full_id, get_joint_sim, get_joint_sim_ref, joint_is_valid};
use b2::types::{BodyType, DistanceJointDef, JointDef, PrismaticJointDef, RevoluteJointDef, WeldJointDef};
use box2d_rust as b2;
use fourfold::glam::{DVec2, Vec2, Vec3};
use fourfold::solver::{JointSpec, Outcome};
use fourfold::{Joint, JointKind, JointStatus, NodeId};
use serde::{Deserialize, Serialize};

use crate::frame::{Frame, Scale, angle_between, from_b2};
use crate::solver::Box2d;

/// The most radians from its zero at which a hinge of Box2D's takes a limit or a spring's rest.
const SWING: f32 = 3.0;
/// No length, speed or effort is greater, so that their products stay finite.
const MOST: f32 = 1e12;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct JointEntry {
    pub(crate) joint: Joint,
    /// The indices of its base and its body, and where it is on each.
    pub(crate) bodies: [i32; 2],
    frames: [Frame; 2],
    /// Box2D's joint, and a twin for its friction if the first one's motor is taken.
    pub(crate) ids: Vec<u64>,
    /// In radians or metres. A hinge's counts whole turns.
    pub(crate) position: f64,
    pub(crate) status: JointStatus,
    /// The sum of its loads in this step, and how many those are.
    load: Load,
    samples: u32,
}

/// What a joint holds its body to.
#[derive(Clone, Copy, PartialEq)]
enum Base {
    Body(i32),
    /// A point of the world, where the joint has a static body of its own.
    Fixed(DVec2),
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Load {
    force: Vec2,
    torque: f32,
    motor_effort: f32,
}

/// How a joint stands.
pub(crate) struct Stance {
    pub(crate) ends: [Frame; 2],
    /// The direction of a slider, or that from one end to the other.
    pub(crate) axis: Vec2,
    /// For each body, the torque that a unit of effort gives it.
    arms: [f32; 2],
    pub(crate) position: f64,
    speed: f32,
    inverse_mass: f32,
}

/// What one of Box2D's hinges or sliders is told.
#[derive(Clone, Copy, Default)]
struct Drive {
    limits: Option<[f32; 2]>,
    /// Its frequency, its damping ratio and where it rests.
    spring: Option<[f32; 3]>,
    /// Its speed and its greatest effort.
    motor: Option<[f32; 2]>,
}

impl JointEntry {
    pub(crate) fn is_hinge(&self) -> bool {
        matches!(self.joint.kind, JointKind::Hinge { .. })
    }

    /// What its positions and its efforts are divided by, on their way into Box2D.
    pub(crate) fn units(&self, Scale(metre): Scale) -> (f32, f32) {
        if self.is_hinge() { (1.0, metre * metre) } else { (metre, metre) }
    }

    /// Its motor's speed for one of Box2D's steps, if a limit cuts that short. Box2D's limits are soft, and a strong motor would
    /// push a light body through one.
    fn speed_to_limit(&self, stance: &Stance, scale: Scale, seconds: f32) -> Option<f32> {
        let (length, motor, limits) = (self.units(scale).0, self.joint.motor?, self.joint.limits?);
        let (wanted, ahead) = (motor.speed / length, limits[usize::from(motor.speed > 0.0)] / length);
        let share = (f64::from(ahead) - stance.position) as f32 / (wanted * seconds);
        (wanted != 0.0 && share < 1.0).then(|| wanted * share.max(-1.0))
    }

    fn drive(&self, stance: &Stance, scale: Scale, seconds: f32) -> Drive {
        let (joint, (length, effort)) = (&self.joint, self.units(scale));
        let zero = if self.is_hinge() { stance.position } else { 0.0 };
        let from_zero = |position: f32| ((f64::from(position / length) - zero) as f32).clamp(-MOST, MOST);
        let (mut stiffness, damping, mut rest) = match joint.spring.filter(|spring| spring.stiffness > 0.0) {
            Some(spring) => (spring.stiffness, spring.damping, from_zero(spring.rest)),
            None => (0.0, joint.spring.map_or(0.0, |spring| spring.damping), (stance.position - zero) as f32),
        };
        let mut limits = joint.limits.map(|limits| limits.map(from_zero));
        if self.is_hinge() {
            if limits.is_none() {
                rest -= TAU * (rest / TAU).round();
            }
            stiffness *= (rest.abs() / SWING).max(1.0);
            (rest, limits) = (rest.clamp(-SWING, SWING), limits.map(|limits| limits.map(|it| it.clamp(-SWING, SWING))));
        }
        let [stiffness, damping] =
            [stiffness, damping + joint.damping].map(|it| (it * length / effort).min(1e30) * stance.inverse_mass);
        let rate = stiffness.sqrt().clamp(1e-3, 1e6);
        let spring = (stiffness + damping > 0.0).then(|| [rate / TAU, (damping / (2.0 * rate)).min(MOST), rest]);
        let speed = self.speed_to_limit(stance, scale, seconds);
        let motor = joint.motor.map(|motor| {
            [speed.unwrap_or(motor.speed / length).clamp(-1e6, 1e6), (motor.max_effort / effort).min(1e30)]
        });
        Drive { limits, spring, motor: motor.or(self.brake(scale)) }
    }

    /// The motor that stands for its friction.
    fn brake(&self, scale: Scale) -> Option<[f32; 2]> {
        (self.joint.friction > 0.0).then(|| [0.0, self.joint.friction / self.units(scale).1])
    }

    fn read_status(&mut self, stance: &Stance, load: Load, scale: Scale) {
        let ((length, effort), status) = (self.units(scale), &mut self.status);
        (status.position, status.speed) = ((stance.position * f64::from(length)) as f32, stance.speed * length);
        (status.force, status.torque) = (scale.vector_out(load.force), Vec3::Z * scale.moment_out(load.torque));
        status.motor_effort = load.motor_effort * effort;
    }

    fn mean_load(&self, count: u32) -> Load {
        let (Load { force, torque, motor_effort }, count) = (self.load, count as f32);
        Load { force: force / count, torque: torque / count, motor_effort: motor_effort / count }
    }
}

impl Box2d {
    /// The index of one of Box2D's joints, unless it has gone with its body.
    pub(crate) fn joint_index(&self, id: u64) -> Option<i32> {
        let id = b2::JointId::load(id);
        joint_is_valid(&self.world, id).then(|| get_joint_full_id(&self.world, id))
    }

    fn acts(&self, entry: &JointEntry) -> bool {
        self.joint_index(entry.ids[0])
            .is_some_and(|index| self.world.joints[index as usize].set_index == b2::solver_set::AWAKE_SET)
    }

    /// A hinge is taken to have turned for `elapsed` since its position was last noted.
    pub(crate) fn stance(&self, entry: &JointEntry, elapsed: f32) -> Stance {
        let ends = [0, 1].map(|side| self.frame(entry.bodies[side]) * entry.frames[side]);
        let (span, is_slider) =
            ((ends[1].position - ends[0].position).as_vec2(), matches!(entry.joint.kind, JointKind::Slider { .. }));
        let axis = if entry.is_hinge() {
            Vec2::ZERO
        } else if is_slider {
            ends[0].turn
        } else {
            span.normalize_or_zero()
        };
        let arms = entry.bodies.map(|body| {
            if entry.is_hinge() { 1.0 } else { (ends[1].position - self.center(body)).as_vec2().perp_dot(axis) }
        });
        let [(base_speed, base_inverse), (body_speed, body_inverse)] = [0, 1].map(|side| {
            let (velocity, sim, arm) = (self.velocity(entry.bodies[side]), self.sim(entry.bodies[side]), arms[side]);
            (
                velocity.linear.dot(axis) + velocity.angular * arm,
                sim.inv_mass * axis.length_squared() + sim.inv_inertia * arm * arm,
            )
        });
        let speed = body_speed - base_speed;
        let position = if entry.is_hinge() {
            let (angle, turn) = (angle_between(ends[0].turn, ends[1].turn), std::f64::consts::TAU);
            angle + turn * ((entry.position + f64::from(speed * elapsed) - angle) / turn).round()
        } else {
            span.dot(axis).into()
        };
        Stance { ends, axis, arms, position, speed, inverse_mass: (base_inverse + body_inverse).min(1e30) }
    }

    fn create_joint(&mut self, joint: &Joint, bodies: [i32; 2], frames: [Frame; 2]) -> u64 {
        let base = JointDef {
            body_id_a: self.id(bodies[0]),
            body_id_b: self.id(bodies[1]),
            local_frame_a: frames[0].transform(),
            local_frame_b: frames[1].transform(),
            // Box2D holds this to what its substeps can follow.
            constraint_hertz: f32::MAX,
            collide_connected: joint.collides,
            ..WeldJointDef::default().base
        };
        let (metres, world) = (|length: f32| (length / self.state.settings.metre()).min(MOST), &mut self.world);
        let rod = DistanceJointDef { base, max_length: f32::MAX, ..Default::default() };
        let id = match joint.kind {
            JointKind::Fixed { .. } => {
                b2::joint::create_weld_joint(world, &WeldJointDef { base, ..Default::default() })
            }
            JointKind::Hinge { .. } => {
                b2::joint::create_revolute_joint(world, &RevoluteJointDef { base, ..Default::default() })
            }
            JointKind::Slider { .. } => {
                b2::joint::create_prismatic_joint(world, &PrismaticJointDef { base, ..Default::default() })
            }
            JointKind::Distance { length, .. } => {
                b2::joint::create_distance_joint(world, &DistanceJointDef { length: metres(length), ..rod })
            }
            JointKind::Rope { length, .. } => {
                let rope =
                    DistanceJointDef { enable_spring: true, enable_limit: true, max_length: metres(length), ..rod };
                b2::joint::create_distance_joint(world, &rope)
            }
            JointKind::Spring { .. } => {
                b2::joint::create_distance_joint(world, &DistanceJointDef { enable_spring: true, ..rod })
            }
            _ => unreachable!("a solver is given only the joints that it has"),
        };
        if matches!(joint.kind, JointKind::Rope { .. }) {
            // Box2D's least length would stop a body that falls straight through the rope's other end.
            get_joint_sim(world, get_joint_full_id(world, id)).distance_mut().min_length = -1e6;
        }
        id.store()
    }

    pub(crate) fn put_joint(&mut self, node: NodeId, &JointSpec { joint, frames }: &JointSpec, position: f32) {
        let index = |body: NodeId| self.state.bodies.get(&body).map(|entry| entry.index);
        let (base, Some(body)) = (joint.base.map(index), index(joint.body)) else { return };
        let mut frames = frames.map(|pose| self.scale().frame_in(pose).within(crate::bodies::RANGE));
        // Box2D's frames have 32 bits. One that was far from its body would be too coarse for the joint to come to rest.
        let base = match base {
            Some(None) => return,
            Some(Some(index)) => Base::Body(index),
            None => Base::Fixed(std::mem::take(&mut frames[0].position)),
        };
        let count = 1 + usize::from(joint.motor.is_some() && joint.friction > 0.0);
        let is_kept = self.state.joints.get(&node).is_some_and(|old| {
            (self.base_of(old), old.bodies[1], old.frames, old.ids.len(), old.joint.kind, old.joint.collides)
                == (base, body, frames, count, joint.kind, joint.collides)
                && self.joint_index(old.ids[0]).is_some()
        });
        if !is_kept {
            self.destroy_joint(node);
            let base = match base {
                Base::Body(index) => index,
                Base::Fixed(position) => {
                    self.create_body(None, BodyType::Static, Frame { position, ..Frame::IDENTITY })
                }
            };
            let bodies = [base, body];
            let (ids, (status, load, samples)) =
                ((0..count).map(|_| self.create_joint(&joint, bodies, frames)).collect(), Default::default());
            let mut entry = JointEntry { joint, bodies, frames, ids, position: position.into(), status, load, samples };
            let stance = self.stance(&entry, 0.0);
            entry.read_status(&stance, load, self.scale());
            self.state.joints.insert(node, entry);
        }
        self.state.joints.entry(node).and_modify(|entry| entry.joint = joint);
        self.state.joints[&node].bodies.into_iter().for_each(|body| self.wake(body));
    }

    fn base_of(&self, entry: &JointEntry) -> Base {
        let index = entry.bodies[0];
        if entry.joint.base.is_some() { Base::Body(index) } else { Base::Fixed(self.frame(index).position) }
    }

    pub(crate) fn destroy_joint(&mut self, node: NodeId) {
        let Some(entry) = self.state.joints.remove(&node) else { return };
        self.release(&entry);
        if entry.joint.base.is_none() {
            let id = self.id(entry.bodies[0]);
            b2::body::destroy_body(&mut self.world, id);
        }
    }

    fn release(&mut self, entry: &JointEntry) {
        for &id in &entry.ids {
            if self.joint_index(id).is_some() {
                entry.bodies.into_iter().for_each(|body| self.wake(body));
                b2::joint::destroy_joint(&mut self.world, b2::JointId::load(id), true);
            }
        }
    }

    /// The most extra substeps that a joint which is awake asks for, and whether one may break.
    pub(crate) fn needs_of_joints(&self) -> (u32, bool) {
        let joints = self.state.joints.values().filter(|entry| self.acts(entry)).map(|entry| &entry.joint);
        joints.fold((0, false), |(extra, may_break), it| {
            (extra.max(it.extra_iterations), may_break || it.break_force.or(it.break_torque).is_some())
        })
    }

    pub(crate) fn drive_joints(&mut self, seconds: f32) {
        let (joints, scale) = (std::mem::take(&mut self.state.joints), self.scale());
        for entry in joints.values() {
            let is_driven = matches!(
                entry.joint.kind,
                JointKind::Hinge { .. } | JointKind::Slider { .. } | JointKind::Spring { .. }
            );
            if !is_driven || !self.acts(entry) {
                continue;
            }
            let stance = self.stance(entry, 0.0);
            let drives =
                [entry.drive(&stance, scale, seconds), Drive { motor: entry.brake(scale), ..Drive::default() }];
            entry.ids.iter().zip(drives).for_each(|(&id, drive)| self.tell(entry, id, &stance, drive));
            let effort = entry.joint.effort / entry.units(scale).1;
            for (side, effort) in [-effort, effort].into_iter().enumerate().filter(|(_, effort)| *effort != 0.0) {
                self.add_force(entry.bodies[side], stance.axis * effort, stance.arms[side] * effort);
            }
            if entry.joint.motor.is_some_and(|motor| motor.speed != 0.0) && stance.speed.abs() > 1e-6 {
                entry.bodies.into_iter().for_each(|body| self.wake(body));
            }
        }
        self.state.joints = joints;
    }

    /// Box2D's own setters would forget the impulses of the last step.
    fn tell(&mut self, entry: &JointEntry, id: u64, stance: &Stance, Drive { limits, spring, motor }: Drive) {
        let Some(index) = self.joint_index(id) else { return };
        let zero = Frame { turn: self.frame(entry.bodies[0]).local_vector(stance.ends[1].turn), ..Frame::IDENTITY };
        let sim = get_joint_sim(&mut self.world, index);
        // At Box2D's own 2, a motor on a light link shakes a heavy load ever harder. More than that takes energy from a free joint.
        sim.constraint_damping_ratio = if entry.joint.motor.is_some() { 10.0 } else { 2.0 };
        macro_rules! tell {
            ($joint:expr, $lower:ident, $upper:ident, $rest:ident, $effort:ident) => {{
                let it = $joint;
                (it.enable_limit, it.enable_spring, it.enable_motor) =
                    (limits.is_some(), spring.is_some(), motor.is_some());
                [it.$lower, it.$upper] = limits.unwrap_or_default();
                [it.hertz, it.damping_ratio, it.$rest] = spring.unwrap_or_default();
                [it.motor_speed, it.$effort] = motor.unwrap_or_default();
                [it.lower_impulse, it.upper_impulse] =
                    limits.map_or([0.0; 2], |_| [it.lower_impulse, it.upper_impulse]);
                it.spring_impulse = spring.map_or(0.0, |_| it.spring_impulse);
                it.motor_impulse = motor.map_or(0.0, |_| it.motor_impulse);
            }};
        }
        match entry.joint.kind {
            JointKind::Hinge { .. } => {
                sim.local_frame_a.q = zero.rot();
                tell!(sim.revolute_mut(), lower_angle, upper_angle, target_angle, max_motor_torque);
            }
            JointKind::Slider { .. } => {
                tell!(sim.prismatic_mut(), lower_translation, upper_translation, target_translation, max_motor_force)
            }
            _ => {
                let it = sim.distance_mut();
                [it.hertz, it.damping_ratio, it.length] = spring.unwrap_or_default();
            }
        }
    }

    /// What a joint did to its body in Box2D's latest substep.
    fn load_of(&self, entry: &JointEntry, stance: &Stance) -> Load {
        let effort = entry.joint.effort / entry.units(self.scale()).1;
        let (mut load, mut along) = (Load { motor_effort: effort, ..Load::default() }, effort);
        for (twin, &id) in entry.ids.iter().enumerate() {
            let Some(sim) = self.joint_index(id).map(|index| get_joint_sim_ref(&self.world, index)) else { continue };
            // Box2D's reactions leave out the spring of a hinge or a slider.
            let [spring, motor] = match entry.joint.kind {
                JointKind::Hinge { .. } => [sim.revolute().spring_impulse, sim.revolute().motor_impulse],
                JointKind::Slider { .. } => [sim.prismatic().spring_impulse, sim.prismatic().motor_impulse],
                _ => [0.0; 2],
            };
            along += spring * self.world.inv_h;
            // A motor that a limit has stopped gives all that it has.
            let is_stalled = entry.speed_to_limit(stance, self.scale(), self.world.inv_h.recip()).is_some();
            load.motor_effort += match entry.joint.motor.filter(|_| twin == 0) {
                Some(it) if is_stalled => (it.max_effort / entry.units(self.scale()).1).min(MOST).copysign(it.speed),
                Some(_) => motor * self.world.inv_h,
                None => 0.0,
            };
            load.force += from_b2(b2::joint::joint_get_constraint_force(&self.world, b2::JointId::load(id)));
            load.torque += b2::joint::joint_get_constraint_torque(&self.world, b2::JointId::load(id));
        }
        Load {
            force: load.force + stance.axis * along,
            torque: load.torque + if entry.is_hinge() { along } else { 0.0 },
            ..load
        }
    }

    /// Follows one of so many steps of Box2D's, and breaks each joint whose load has come to more than the whole step allows.
    pub(crate) fn measure_joints(&mut self, elapsed: f32, parts: u32, outcome: &mut Outcome) {
        let (mut joints, scale) = (std::mem::take(&mut self.state.joints), self.scale());
        for (&node, entry) in joints.iter_mut() {
            if !self.acts(entry) {
                entry.status.speed = 0.0;
                continue;
            }
            let stance = self.stance(entry, elapsed);
            let (Load { force, torque, motor_effort }, sum) = (self.load_of(entry, &stance), entry.load);
            entry.load = Load {
                force: sum.force + force,
                torque: sum.torque + torque,
                motor_effort: sum.motor_effort + motor_effort,
            };
            entry.samples += 1;
            if !(stance.position.is_finite() && stance.speed.is_finite()) {
                continue;
            }
            entry.position = stance.position;
            entry.read_status(&stance, entry.mean_load(parts), scale);
            let passes = |limit: Option<f32>, load: Vec3| limit.is_some_and(|limit| load.length() > limit);
            if passes(entry.joint.break_force, entry.status.force)
                || passes(entry.joint.break_torque, entry.status.torque)
            {
                outcome.broken.push((node, entry.status));
                self.release(entry);
            } else {
                entry.read_status(&stance, entry.mean_load(entry.samples), scale);
            }
        }
        self.state.joints = joints;
    }

    pub(crate) fn conclude_joints(&mut self) {
        self.state.joints.values_mut().for_each(|entry| (entry.load, entry.samples) = Default::default());
    }
}
