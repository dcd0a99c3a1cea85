//! Rolling and spinning friction, which Rapier lacks.

use glam::Vec3;

use super::dim::{self, narrow_spin, widen, widen_spin};
use super::{Key, Rapier, rp};

impl Rapier {
    /// Takes from the relative spin of what touches a collider that resists it, by as much as the contact's
    /// impulse allows.
    pub(super) fn resist_rolling(&mut self) {
        let (world, book) = (&mut self.world, &self.book);
        for key in book.rollers.iter() {
            let Some(entry) = book.entry_of(key.handle(), &world.colliders) else { continue };
            for pair in world.narrow_phase.contact_pairs_with(entry.handle).filter(|pair| pair.has_any_active_contact())
            {
                let sides = [pair.collider1, pair.collider2].map(|handle| &world.colliders[handle]);
                let other = Key::from(if pair.collider1 == entry.handle { pair.collider2 } else { pair.collider1 });
                let free = |body: &rp::RigidBody| body.is_dynamic() && !body.is_sleeping() && !body.is_soft_frame();
                let bodies = sides.map(|side| side.parent().map(|handle| (handle, &world.bodies[handle])));
                // A pair of two such colliders is met twice.
                if (other < *key && book.rollers.contains(&other))
                    || !bodies.iter().flatten().any(|(_, body)| free(body))
                {
                    continue;
                }
                let (ours, theirs) = (
                    entry.material,
                    book.entry_of(other.handle(), &world.colliders).map_or(entry.material, |other| other.material),
                );
                let pressed = widen(pair.total_impulse());
                let [first, second] = bodies.map(|side| side.map_or(Vec3::ZERO, |(_, body)| widen_spin(body.angvel())));
                let spinning = (second - first).project_onto_normalized(pressed.normalize_or_zero());
                let resist = |spin: Vec3, friction: f32| {
                    let axis = spin.normalize_or_zero();
                    let give: f32 = bodies.iter().flatten().map(|(_, body)| dim::turned_by(body, axis).dot(axis)).sum();
                    axis * (spin.length() / give.max(f32::MIN_POSITIVE)).min(friction * pressed.length())
                };
                let impulse = resist(spinning, ours.spinning_friction.max(theirs.spinning_friction))
                    + resist(second - first - spinning, ours.rolling_friction.max(theirs.rolling_friction));
                let handles = bodies.map(|side| side.filter(|(_, body)| free(body)).map(|(handle, _)| handle));
                for (handle, sign) in handles.into_iter().zip([1.0, -1.0]) {
                    handle
                        .into_iter()
                        .for_each(|body| world.bodies[body].apply_torque_impulse(narrow_spin(impulse * sign), false));
                }
            }
        }
    }
}
