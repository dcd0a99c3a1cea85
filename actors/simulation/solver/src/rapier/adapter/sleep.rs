//! Sleep.
//!
//! Rapier wakes a body whose pose was set, so one that is solved here would never sleep. Its island keeps its own timers,
//! and once they run out it is parked: held still through Rapier's steps, with nothing written, until Rapier puts it to sleep.

use fourfold_multibody::Vec6;
use serde::{Deserialize, Serialize};

use super::dim::{self, widen_spin};
use super::motion::velocity_of;
use super::{Rapier, rp, unpack};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Parking {
    #[default]
    Free,
    /// It has come to rest.
    Rested,
    /// It was told to sleep.
    Ordered,
}

impl Rapier {
    /// By way of the body, since the islands do not know of one that has yet to take a step.
    pub(super) fn wake(&mut self, handle: rp::RigidBodyHandle) {
        let Some(body) = self.world.bodies.get(handle).filter(|body| !body.is_fixed()) else { return };
        let (dozes, is_ours) =
            (body.is_sleeping() || body.activation().time_since_can_sleep > 0.0, !body.is_soft_frame());
        if dozes {
            self.world.bodies[handle].wake_up(true);
        }
        if is_ours {
            let motion = self.motion_mut(handle);
            (motion.rest, motion.parking) = (0.0, Parking::Free);
        }
    }

    /// Stops a body, and has it held still through the next step.
    pub(super) fn park(&mut self, handle: rp::RigidBodyHandle, parking: Parking) {
        let motion = self.motion_mut(handle);
        (motion.velocity, motion.lag, motion.parking) = (Vec6::ZERO, glam::Vec3::ZERO, parking);
        self.write_velocity(handle);
        self.book.parked.push(handle);
        let body = &mut self.world.bodies[handle];
        if parking == Parking::Ordered {
            body.sleep();
        } else {
            body.activation_mut().time_since_can_sleep = body.activation().time_until_sleep;
        }
    }

    /// Locks the parked bodies for Rapier's step.
    pub(super) fn hold_parked(&mut self) {
        let (bodies, motions) = (&mut self.world.bodies, &self.book.motions);
        self.book.parked.retain(|&handle| {
            bodies.contains(handle) && motions[super::motion::index(handle)].parking != Parking::Free
        });
        self.book.parked.iter().for_each(|&handle| bodies[handle].set_locked_axes(rp::LockedAxes::all(), false));
        std::mem::swap(&mut self.held, &mut self.book.parked);
    }

    pub(super) fn release_parked(&mut self) {
        for &handle in &self.held {
            let body = &mut self.world.bodies[handle];
            let Some(entry) = self.book.bodies.get(&unpack(body.user_data)) else { continue };
            body.set_locked_axes(dim::locked_axes(entry.body.locked_translation, entry.body.locked_rotation), false);
        }
    }

    /// Frees the bodies that were held in this step and that no island has parked again.
    pub(super) fn end_parking(&mut self) {
        while let Some(handle) = self.held.pop() {
            if !self.islands.has_solved(handle) {
                let motion = self.motion_mut(handle);
                motion.rest = 0.0;
                if std::mem::take(&mut motion.parking) == Parking::Ordered {
                    self.world.bodies[handle].sleep();
                }
            }
        }
    }

    /// Whether a body is slow enough to sleep and nothing keeps it from that, so that its pose must be left alone.
    pub(super) fn is_about_to_sleep(&self, handle: rp::RigidBodyHandle) -> bool {
        let body = &self.world.bodies[handle];
        self.is_slow_enough(body, velocity_of(body), 1.0) && !self.is_carried(handle)
    }

    /// Whether a conveyor or a kinematic body moves a body, or something that it touches.
    pub(super) fn is_carried(&self, handle: rp::RigidBodyHandle) -> bool {
        let island = || self.world.islands.persistent_island_of(&self.world.bodies, handle);
        !self.carried.is_empty() && island().is_some_and(|island| self.carried.binary_search(&island).is_ok())
    }

    /// Whether a body is asleep, or is counting the time until it is.
    pub(super) fn is_settling(&self, handle: rp::RigidBodyHandle) -> bool {
        let (body, motion) = (&self.world.bodies[handle], self.motion(handle));
        body.is_sleeping() || motion.rest > 0.0 || body.activation().time_since_can_sleep > 0.0
    }

    /// Whether a body may sleep, and a velocity is under a share of the thresholds for that.
    pub(super) fn is_slow_enough(&self, body: &rp::RigidBody, velocity: Vec6, share: f32) -> bool {
        let is_under =
            |speed: glam::DVec3, limit: f32| speed.length_squared() <= f64::from(limit * limit * share * share);
        body.activation().angular_threshold >= 0.0
            && self.book.settings.sleep.is_some_and(|sleep| {
                is_under(velocity.linear(), sleep.speed) && is_under(velocity.angular(), sleep.angular_speed)
            })
    }

    /// Finds Rapier's islands that a conveyor or a kinematic body moves, however slowly, and keeps them awake.
    pub(super) fn find_carried(&mut self) {
        self.carried.clear();
        let world = &mut self.world;
        for belt in self.book.conveyors.iter() {
            for pair in
                world.narrow_phase.contact_pairs_with(belt.handle()).filter(|pair| pair.has_any_active_contact())
            {
                for body in
                    [pair.collider1, pair.collider2].into_iter().filter_map(|it| world.colliders.get(it)?.parent())
                {
                    if world.bodies[body].is_dynamic() {
                        world.islands.wake_up(&mut world.bodies, body, true);
                        self.carried.extend(world.islands.persistent_island_of(&world.bodies, body));
                    }
                }
            }
        }
        let moves = |body: &rp::RigidBody| body.is_kinematic() && velocity_of(body) != Vec6::ZERO;
        let carriers = self.kinematic.iter().filter(|&&body| moves(&world.bodies[body]));
        self.carried.extend(carriers.filter_map(|&body| world.islands.persistent_island_of(&world.bodies, body)));
        self.carried.sort_unstable();
    }

    /// Enforces the thresholds for sleep, which Rapier's own test is looser than.
    pub(super) fn keep_movers_awake(&mut self) {
        let Some(sleep) = self.book.settings.sleep else { return };
        let moves = |body: &rp::RigidBody| {
            body.activation().time_since_can_sleep > 0.0
                && (body.linvel().length() > sleep.speed || widen_spin(body.angvel()).length() > sleep.angular_speed)
        };
        for &handle in &self.awake {
            if self.world.bodies.get(handle).is_some_and(|body| !body.is_soft_frame() && moves(body)) {
                self.world.bodies[handle].activation_mut().time_since_can_sleep = 0.0;
            }
        }
    }
}
