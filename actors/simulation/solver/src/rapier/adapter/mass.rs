//! A body's mass, from its colliders and from what it gives for itself. Rapier's colliders have no density.
//!
//! An edit only marks the body, and the sum is taken when it is next needed. Adding many colliders then costs no more than
//! they are many.

use glam::{Mat3, Vec3};

use super::dim::{self, narrow, widen};
use super::{Rapier, rp, unpack};
use crate::Pose;

/// The range of masses, in kilograms, within which Rapier's products stay finite.
const MASSES: [f32; 2] = [1e-12, 1e15];
/// The range of radii of gyration, in metres.
const GYRATIONS: [f32; 2] = [1e-6, 1e7];

impl Rapier {
    /// Marks a body whose colliders or settings have changed, and wakes it.
    pub(super) fn mark_mass(&mut self, handle: rp::RigidBodyHandle) {
        if std::mem::take(&mut self.motion_mut(handle).is_weighed) {
            self.book.unweighed.push(handle);
        }
        self.wake(handle);
    }

    pub(super) fn update_masses(&mut self) {
        while let Some(handle) = self.book.unweighed.pop() {
            self.update_mass(handle);
        }
    }

    /// The colliders of a body that have not been removed, with their entries and their poses on it.
    fn parts(
        &self,
        body: &rp::RigidBody,
    ) -> impl Iterator<Item = (&rp::Collider, &super::colliders::Entry, &rp::Pose)> {
        body.colliders().iter().filter_map(|&handle| {
            let (collider, entry) = (&self.world.colliders[handle], self.entry_of(handle)?);
            Some((collider, entry, collider.position_wrt_parent()?))
        })
    }

    pub(super) fn mass_properties(&self, handle: rp::RigidBodyHandle) -> rp::MassProperties {
        let (held, settings) = (&self.world.bodies[handle], &self.book.settings);
        let entry = self.book.bodies.get(&unpack(held.user_data)).filter(|_| !self.motion(handle).is_weighed);
        let Some(body) = entry.map(|entry| &entry.body) else {
            return match held.mass_properties().additional_local_mprops.as_deref() {
                Some(&rp::RigidBodyAdditionalMassProps::MassProps(given)) => given,
                _ => held.mass_properties().local_mprops,
            };
        };
        let (kilogram, metre) = (settings.kilogram(), settings.metre());
        let mut sum = dim::total_mass(self.parts(held).map(|(_, entry, pose)| entry.mass.transform_by(pose)));
        if !(sum.mass() > MASSES[0] * kilogram && sum.mass().is_finite() && sum.local_com.is_finite()) {
            sum = dim::mass_properties(Vec3::ZERO, kilogram, Mat3::IDENTITY * (0.1 * kilogram * metre * metre));
        }
        let mass = body.mass.unwrap_or(sum.mass()).clamp(MASSES[0] * kilogram, MASSES[1] * kilogram);
        let center = body.center_of_mass.map_or(sum.local_com, |position| {
            narrow(self.held_in_range(Pose { position, ..Pose::IDENTITY }, true).position)
        });
        let (moments, axes) = match body.inertia {
            Some(inertia) => dim::principal_inertia(&dim::mass_properties(widen(center), mass, inertia)),
            None => {
                let (moments, axes) = dim::principal_inertia(&sum);
                (moments * (mass / sum.mass()), axes)
            }
        };
        let [least, most] = GYRATIONS.map(|radius| mass * (radius * metre) * (radius * metre));
        let least = least.max(1e-7 * moments.max_element()).clamp(1e-30, most.min(1e30));
        let moments = moments.to_array().map(|moment| moment.max(least).min(most.min(1e30).max(least)));
        dim::principal_mass_properties(
            center,
            mass,
            moments.into(),
            if axes.is_finite() { axes } else { glam::Quat::IDENTITY },
        )
    }

    /// Rapier adds even a massless collider to a body's inertia if it is off centre, and then finds the principal axes
    /// again with Parry's faulty formula. That happens in the step after any edit, and this undoes it. It also leaves
    /// Rapier without the body's extent, so that it tests the two speeds for sleep separately.
    pub(super) fn mend_inertia(&mut self, handle: rp::RigidBodyHandle) {
        if self.motion(handle).is_misweighed && self.world.bodies[handle].mass_properties().max_extent() > 0.0 {
            self.world.bodies[handle].recompute_mass_properties_from_colliders(&rp::ColliderSet::new());
        }
    }

    /// Gives Rapier a body's mass and its thresholds for sleep, if it is marked.
    pub(super) fn update_mass(&mut self, handle: rp::RigidBodyHandle) {
        let Some(held) = self.world.bodies.get(handle).filter(|_| !self.motion(handle).is_weighed) else { return };
        let Some(entry) = self.book.bodies.get(&unpack(held.user_data)) else { return };
        let (sum, metre) = (self.mass_properties(handle), self.book.settings.metre());
        let sleep = self.book.settings.sleep.filter(|_| entry.body.can_sleep);
        let (mut span, mut reach, mut thickness) = (0.0f32, 0.0f32, f32::MAX);
        for (collider, entry, pose) in self.parts(held) {
            let sphere = collider.shape().compute_bounding_sphere(pose);
            span = span.max(sphere.center.length() + sphere.radius);
            reach = reach.max(sphere.center.distance(sum.local_com) + sphere.radius);
            thickness = if collider.is_sensor() { thickness } else { thickness.min(entry.thickness) };
        }
        let gyration = (dim::principal_inertia(&sum).0.max_element() / sum.mass()).sqrt();
        let motion = self.motion_mut(handle);
        (motion.reach, motion.thickness, motion.is_weighed) = (reach.max(gyration), thickness, true);
        motion.mass = sum.mass();

        let held = &mut self.world.bodies[handle];
        held.set_additional_mass_properties(sum, false);
        held.recompute_mass_properties_from_colliders(&self.world.colliders);
        let (exact, taken) = (dim::inertia(&sum), dim::inertia(&held.mass_properties().local_mprops));
        let is_misweighed = !taken.abs_diff_eq(exact, 1e-4 * dim::principal_inertia(&sum).0.min_element());
        self.motion_mut(handle).is_misweighed = is_misweighed;
        self.mend_inertia(handle);
        let held = &mut self.world.bodies[handle];
        dim::choose_gyroscopic_forces(held);
        if held.is_dynamic() {
            self.book.thinnest = self.book.thinnest.min(thickness);
        }
        // Rapier tests the speed of a body's farthest point, so it is given one that both of our limits allow. A
        // negative threshold means never.
        let activation = held.activation_mut();
        activation.normalized_linear_threshold =
            sleep.map_or(-1.0, |sleep| (sleep.speed + sleep.angular_speed * span) / metre);
        activation.angular_threshold = sleep.map_or(-1.0, |sleep| sleep.angular_speed);
        activation.time_until_sleep = sleep.map_or(f32::MAX, |sleep| sleep.delay.max(f32::MIN_POSITIVE));
    }
}
