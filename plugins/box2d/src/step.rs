//! One step: the edits that waited for it, Box2D's own steps, and what came of them.
//!
//! Box2D's constraints are as stiff as its substeps are short, and it finds contacts once in each of its steps. So while few
//! bodies are awake, which costs little, a step is taken as several of Box2D's with shorter substeps.

use b2::types::BodyType;
use box2d_rust as b2;
use fourfold::glam::{Vec2, Vec3};
use fourfold::solver::{ContactReporting, Moved, Outcome};
use fourfold::{BodyKind, NodeId};
use serde::{Deserialize, Serialize};

use crate::bodies::{BodyEntry, SPIN_LIMIT, Velocity, is_in_range};
use crate::frame::{Frame, angle_between, from_b2};
use crate::solver::Box2d;

/// With at most this many bodies awake, a step is cut into so many of Box2D's, each with so many times the substeps.
const FEW_BODIES: usize = 32;
const FINE_PARTS: u32 = 8;
const FINE_SUBSTEPS: u32 = 2;

/// How a position-driven body moves in one step.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Journey {
    mean: Velocity,
    /// How much its mean velocity has changed since the step before.
    change: Vec2,
    /// How much its velocity changes within the step. Were that only between steps, each jolt would make its riders slip.
    ramp: Vec2,
}

impl Journey {
    /// Only what two changes in a row agree on is ramped, so that a sudden start does not overshoot.
    fn followed_by(self, mean: Velocity) -> Self {
        let change = mean.linear - self.mean.linear;
        Self { mean, change, ramp: change.clamp(self.change.min(Vec2::ZERO), self.change.max(Vec2::ZERO)) }
    }
}

impl Box2d {
    pub(crate) fn take_step(&mut self, delta: f32, reporting: ContactReporting, outcome: &mut Outcome) {
        outcome.clear();
        self.state.have_characters_moved = false;
        self.weigh_all();
        self.contain(outcome);
        self.find_seams();
        self.send_travellers(delta);
        self.begin_reporting(reporting, outcome);
        self.moved.append(&mut self.state.stopped);

        let (parts, substeps) = self.plan();
        let part = delta / parts as f32;
        // What Box2D remembers of its impulses is for substeps of the length that it last took.
        self.world.enable_warm_starting =
            std::mem::replace(&mut self.state.substeps, parts * substeps) >= parts * substeps;
        // What only rests must not bounce.
        self.world.restitution_threshold = (2.0 * from_b2(self.world.gravity).length() * part).max(1e-3);
        for left in (0..parts).rev() {
            self.ramp_travellers(0.5 - (left as f32 + 0.5) / parts as f32);
            self.apply_forces();
            self.drive_joints(part);
            self.note_approaches();
            self.advance(part, substeps);
            self.world.enable_warm_starting = true;
            let events = self.world.body_move_events.iter().filter(|event| left == 0 || event.fell_asleep);
            self.moved.extend(events.map(|event| event.body_id.index1 - 1));
            self.measure_joints(part, parts, outcome);
            self.report_contacts(outcome);
        }
        self.ramp_travellers(0.0);
        self.end_reporting(outcome);
        self.conclude_joints();
        self.conclude(delta, outcome);
    }

    /// How many of Box2D's steps to take, and with how many substeps each.
    fn plan(&self) -> (u32, u32) {
        let (extra, may_break) = self.needs_of_joints();
        let substeps = self.state.settings.iterations + extra;
        let (parts, substeps) =
            if self.awake().len() <= FEW_BODIES { (FINE_PARTS, FINE_SUBSTEPS * substeps) } else { (1, substeps) };
        // Box2D tells only the load of its last substep, which would miss a blow.
        if may_break { (parts * substeps, 1) } else { (parts, substeps) }
    }

    fn apply_forces(&mut self) {
        let forces = std::mem::take(&mut self.state.forces);
        forces.iter().for_each(|(node, &(force, torque))| self.add_force(self.state.bodies[node].index, force, torque));
        self.state.forces = forces;
    }

    /// Switches off the bodies that are out of range, or under a force that is not finite.
    fn contain(&mut self, outcome: &mut Outcome) {
        let mut failed = std::mem::take(&mut self.state.strays);
        failed.retain(|node| !is_in_range(self.frame(self.state.bodies[node].index).position));
        failed.extend(
            self.state
                .forces
                .extract_if(.., |_, (force, torque)| !(force.is_finite() && torque.is_finite()))
                .map(|it| it.0),
        );
        failed.into_iter().for_each(|node| self.fail(node, outcome));
    }

    fn fail(&mut self, node: NodeId, outcome: &mut Outcome) {
        let BodyEntry { index, body, .. } = self.state.bodies[&node];
        if b2::body::body_is_enabled(&self.world, self.id(index)) {
            self.set_velocity(index, Velocity::default());
            self.change_body(node, &body, false);
            outcome.failed.push(node);
        }
    }

    /// Gives each position-driven body the velocity that takes it to its target, or stops it if it has none.
    fn send_travellers(&mut self, delta: f32) {
        let before = std::mem::take(&mut self.state.travellers);
        for node in before.keys() {
            if let Some(entry) =
                self.state.bodies.get(node).filter(|entry| entry.body.kind == BodyKind::KinematicPosition)
            {
                self.set_velocity(entry.index, Velocity::default());
            }
        }
        for (node, target) in self.state.targets.clone() {
            let index = self.state.bodies[&node].index;
            let velocity = self.velocity_towards(index, target, delta);
            if velocity != Velocity::default() {
                self.wake(index);
                self.set_velocity(index, velocity);
                self.state
                    .travellers
                    .insert(node, before.get(&node).copied().unwrap_or_default().followed_by(velocity));
            }
        }
    }

    /// Gives each of those its velocity at a share of the step after its middle.
    fn ramp_travellers(&mut self, share: f32) {
        let travellers = std::mem::take(&mut self.state.travellers);
        for (node, &Journey { mean, ramp, .. }) in &travellers {
            self.set_velocity(self.state.bodies[node].index, Velocity { linear: mean.linear + ramp * share, ..mean });
        }
        self.state.travellers = travellers;
    }

    pub(crate) fn velocity_towards(&self, index: i32, target: Frame, delta: f32) -> Velocity {
        let (now, center) = (self.frame(index), from_b2(self.sim(index).local_center));
        let linear = (target.point(center) - now.point(center)).as_vec2() / delta;
        Velocity { linear, angular: angle_between(now.turn, target.turn) as f32 / delta }
    }

    /// Box2D's own delay is fixed, and it has one threshold for both speeds. So the time at rest is counted here.
    fn count_rest(&mut self, index: i32, velocity: Velocity, delta: f32) {
        let body = &self.world.bodies[index as usize];
        let Some(sleep) = self.state.settings.sleep.filter(|_| body.flags & b2::body::body_flags::ENABLE_SLEEP != 0)
        else {
            return;
        };
        // What swings freely is slow at each end of its swing.
        let share = if body.type_ == BodyType::Kinematic {
            0.0
        } else if body.joint_count > 0 && body.contact_count == 0 {
            0.01
        } else {
            1.0
        };
        let is_slow = velocity.linear.length() * self.scale().0 <= sleep.speed * share
            && velocity.angular.abs() <= sleep.angular_speed * share;
        let rest = if is_slow && self.is_awake(index) { self.state.slots[index as usize].rest + delta } else { 0.0 };
        self.state.slots[index as usize].rest = rest;
        self.world.bodies[index as usize].sleep_time =
            if is_slow && rest >= sleep.delay { b2::constants::TIME_TO_SLEEP } else { -f32::MAX };
    }

    fn conclude(&mut self, delta: f32, outcome: &mut Outcome) {
        for (node, target) in std::mem::take(&mut self.state.targets) {
            self.set_frame(self.state.bodies[&node].index, target);
        }
        let (scale, mut moved) = (self.scale(), std::mem::take(&mut self.moved));
        moved.sort_unstable();
        moved.dedup();
        for index in moved.drain(..) {
            let Some(node) = self.state.slots[index as usize].node else { continue };
            let (frame, velocity, is_asleep) = (self.frame(index), self.velocity(index), self.is_asleep(index));
            if !(is_in_range(frame.position) && frame.turn.is_normalized() && velocity.at(frame.turn).is_finite()) {
                self.fail(node, outcome);
                continue;
            }
            if velocity.angular.abs() > SPIN_LIMIT {
                self.set_velocity(index, velocity);
            }
            self.count_rest(index, velocity, delta);
            outcome.moved.push(Moved {
                node,
                pose: scale.pose_out(frame),
                angular_velocity: Vec3::Z * velocity.angular,
            });
            if std::mem::replace(&mut self.state.slots[index as usize].is_asleep, is_asleep) != is_asleep {
                outcome.sleep_changes.push((node, is_asleep));
            }
        }
        self.moved = moved;
        let forces = std::mem::take(&mut self.state.forces).into_iter();
        outcome.forced.extend(
            forces.map(|(node, (force, torque))| (node, scale.vector_out(force), Vec3::Z * scale.moment_out(torque))),
        );
    }
}
