//! Gives the solver what an island came to, and decides whether it has come to rest.

use fourfold_core::NodeId;
use fourfold_multibody::{self as mb, Vec6};
use glam::Vec3;

use super::super::motion::{Motion, centring};
use super::super::sleep::Parking;
use super::super::{Key, Rapier, rp, unpack};
use super::{Region, Solved};
use crate::{JointLoad, Outcome};

/// The share of the sleep speeds that a mechanism must be under, if it may creep or vibrate for ever.
const SMOOTH_SHARE: f32 = 0.01;

impl Region {
    /// Whether it is a mechanism that no contact brings to a dead stop, or that has a damper.
    fn runs_smoothly(&self) -> bool {
        let joints = &self.island.joints;
        let is_clear = || self.pairs.iter().all(|pair| pair.solved.impulse == Vec3::ZERO);
        !joints.is_empty() && (joints.iter().any(|joint| joint.damping > 0.0) || is_clear())
    }

    /// Its dynamic bodies.
    fn members(&self) -> impl Iterator<Item = (rp::RigidBodyHandle, &mb::Body)> {
        let all = self.handles.iter().zip(&self.island.bodies).filter(|(_, body)| body.is_dynamic());
        all.filter_map(|(handle, body)| Some(((*handle)?, body)))
    }
}

impl Rapier {
    pub(super) fn take_results(
        &mut self,
        region: &mut Region,
        solved: &mut Vec<([Key; 2], Solved)>,
        outcome: &mut Outcome,
    ) {
        let is_sound = region.island.is_finite();
        if region.is_stopped {
            region.members().for_each(|(handle, _)| self.park(handle, Parking::Ordered));
        } else if is_sound {
            self.take_motion(region, outcome);
        } else {
            // What only touched the mechanism keeps Rapier's step.
            for (handle, _) in region.members() {
                if self.motion(handle).joints == 0 {
                    let mut motion = *self.motion(handle);
                    let correction = self.follow_step(handle, &mut motion);
                    *self.motion_mut(handle) = motion;
                    self.correct(correction, outcome);
                } else {
                    self.write_pose(handle);
                    self.fail(handle, outcome);
                }
            }
        }
        for pair in region.pairs.drain(..) {
            let (mut key, mut result) = (pair.colliders.map(Key::from), pair.solved);
            if !pair.cache.is_empty() && is_sound {
                self.book.caches.push((key, pair.cache));
            }
            if key[1] < key[0] {
                key.reverse();
                result.impulse = -result.impulse;
                result.meeting.iter_mut().for_each(crate::Touch::flip);
            }
            solved.push((key, result));
        }
    }

    /// Whether a motor, a conveyor or a kinematic body is moving an island, however slowly.
    fn is_driven(&self, region: &Region) -> bool {
        let bodies = &region.island.bodies;
        let carries =
            |ends: [usize; 2]| ends.iter().any(|&end| !bodies[end].is_dynamic() && bodies[end].velocity != Vec6::ZERO);
        let mut pressed = region.pairs.iter().filter(|pair| pair.solved.impulse != Vec3::ZERO);
        region.joints.iter().any(|node| self.book.joints[node].is_driving())
            || region.island.joints.iter().any(|joint| carries(joint.bodies))
            || pressed.any(|pair| pair.is_conveyor() || carries(pair.bodies()))
    }

    fn take_motion(&mut self, region: &Region, outcome: &mut Outcome) {
        let (delta, delay) = (self.book.delta, self.book.settings.sleep.map_or(f32::MAX, |sleep| sleep.delay));
        let (is_driven, mut is_due, mut was_parked) = (self.is_driven(region), true, true);
        let share = if region.runs_smoothly() { SMOOTH_SHARE } else { 1.0 };
        for (handle, body) in region.members() {
            // One that is parked starts each step from rest, so it must gain speed too slowly to have stayed awake.
            let is_parked = self.motion(handle).parking != Parking::Free;
            let share = share * if is_parked { (delta / delay).clamp(0.02, 1.0) } else { 1.0 };
            let is_slow = !is_driven && self.is_slow_enough(&self.world.bodies[handle], body.velocity, share);
            let motion = self.motion_mut(handle);
            motion.rest = if is_slow { motion.rest + delta } else { 0.0 };
            (is_due, was_parked) = (is_due && is_slow && motion.rest >= delay, was_parked && is_parked);
        }
        let stays = is_due && was_parked;
        for (handle, body) in region.members() {
            if !stays {
                self.take_body(handle, body);
                self.world.islands.wake_up(&mut self.world.bodies, handle, true);
            }
            if !self.is_in_range(body.pose.position.as_vec3()) {
                self.fail(handle, outcome);
            } else if is_due {
                self.park(handle, Parking::Rested);
            }
        }
        for (node, joint) in region.joints.iter().zip(&region.island.joints) {
            let Some(entry) = self.book.joints.get_mut(node) else { continue };
            let mut state = if stays { entry.state } else { joint.state };
            state.speed = if is_due { 0.0 } else { state.speed };
            entry.keep(state);
            (entry.status.force, entry.status.torque) = (joint.load.linear().as_vec3(), joint.load.angular().as_vec3());
            (entry.status.motor_effort, entry.axial_load) =
                (joint.motor_effort as f32, joint.axial_load(&region.island.bodies) as f32);
            entry.load = JointLoad { inertia: joint.inertia as f32, holding_effort: joint.holding_effort as f32 };
            entry.is_buried = region.island.is_too_tangled() || (entry.is_buried && region.is_coupled);
            if std::mem::replace(&mut entry.is_coupled, region.is_coupled) || region.is_coupled {
                self.book.recoupled.push(*node);
            }
            outcome.broken.extend(entry.breaks_under(joint.load).then_some((*node, entry.status)));
        }
        for (node, gear) in region.gears.iter().zip(&region.island.gears) {
            let Some(entry) = self.book.joints.get_mut(node) else { continue };
            let [first, second] = gear.joints.map(|joint| region.island.joints[joint].state.speed);
            (entry.mesh, entry.status.position) = (gear.state, gear.error(&region.island.joints) as f32);
            entry.status.speed = (second - gear.ratio * first) as f32;
            (entry.status.force, entry.status.torque) = (gear.load.linear().as_vec3(), gear.load.angular().as_vec3());
            outcome.broken.extend(entry.breaks_under(gear.load).then_some((*node, entry.status)));
        }
    }

    fn take_body(&mut self, handle: rp::RigidBodyHandle, body: &mb::Body) {
        let pose = body.pose * centring(&self.world.bodies[handle]).inverse();
        let top_speed = f64::from(crate::SPEED_LIMIT * self.book.settings.metre());
        let velocity = Vec6::new(body.velocity.linear().clamp_length_max(top_speed), body.velocity.angular());
        let motion = self.motion_mut(handle);
        *motion = Motion {
            pose,
            velocity,
            lag: Vec3::ZERO,
            is_exact: true,
            jumped: false,
            restarted: false,
            parking: Parking::Free,
            ..*motion
        };
        self.write_pose(handle);
        self.write_velocity(handle);
    }

    /// Takes the poses and the positions of an island whose joint has been placed, and returns its bodies.
    pub(super) fn take_placement(&mut self, region: &Region) -> Vec<NodeId> {
        for (node, joint) in region.joints.iter().zip(&region.island.joints) {
            self.book.joints.entry(*node).and_modify(|entry| entry.keep(joint.state));
        }
        for (node, gear) in region.gears.iter().zip(&region.island.gears) {
            self.book.joints.entry(*node).and_modify(|entry| entry.mesh = gear.state);
        }
        let place = |(handle, body)| {
            self.take_body(handle, body);
            self.disturb(handle);
            unpack(self.world.bodies[handle].user_data)
        };
        region.members().map(place).collect()
    }
}
