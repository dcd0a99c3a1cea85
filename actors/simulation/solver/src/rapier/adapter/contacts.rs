//! Collects Rapier's collision events, which come from any of its threads in any order, and reports them sorted.

use std::collections::BTreeMap;

use fourfold_messages::NodeId;
use glam::Vec3;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::dim::{self, narrow, narrow_spin, widen, widen_spin};
use super::{Rapier, rp, unpack};
use crate::{ContactChange, ContactPoint, Detail, Hearing, Outcome, Phase, Touch};

type Pair = (rp::ColliderHandle, rp::ColliderHandle);

/// The gap, in metres, within which two colliders that do not press on each other still touch.
const GRAZE: f32 = 1e-4;

/// The pairs that Rapier has found, from 2 cm apart, and that have yet to touch. Looking at them in each step costs time, so
/// they are kept only while somebody will hear.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Approaches {
    /// Each with its latest relative velocity.
    pairs: BTreeMap<[(u32, u32); 2], Vec3>,
    were_binding: bool,
}

impl Approaches {
    /// What was gathered for those outside the world must not reach its own listeners.
    pub(super) fn begin_step(&mut self, hearing: Hearing) {
        if hearing.detail == Detail::None || (hearing.is_binding && !self.were_binding) {
            self.pairs.clear();
        }
        self.were_binding = hearing.is_binding;
    }
}

fn key((first, second): Pair) -> [(u32, u32); 2] {
    [first, second].map(rp::ColliderHandle::into_raw_parts)
}

/// The contacts of one step, which may be several of Rapier's.
#[derive(Default)]
pub(super) struct Log {
    pub(super) detail: Detail,
    events: Mutex<Vec<(rp::CollisionEvent, Option<Box<Touch>>)>>,
    /// Where in the outcome each pair that began or stayed is, and whether its sides were swapped.
    open: FxHashMap<Pair, (usize, bool)>,
}

/// As the second collider has them.
pub(super) fn points(pair: &rp::ContactPair, bodies: &rp::RigidBodySet) -> impl Iterator<Item = ContactPoint> {
    pair.solver_manifolds().iter().map(|manifold| &manifold.data).flat_map(move |data| {
        data.solver_contacts.iter().map(move |contact| {
            let (on_first, on_second) = data.solver_contact_world_points(contact, bodies);
            let depth = (on_first - on_second).dot(data.normal);
            ContactPoint { point: widen(on_first.midpoint(on_second)), normal: widen(data.normal), depth }
        })
    })
}

fn touch(pair: &rp::ContactPair, bodies: &rp::RigidBodySet, colliders: &rp::ColliderSet) -> Touch {
    let mut touch = Touch { points: points(pair, bodies).collect(), ..Touch::default() };
    let [first, second] = [pair.collider1, pair.collider2].map(|handle| &colliders[handle]);
    (touch.point, touch.normal) = match touch.points.first() {
        Some(one) => (touch.points.iter().map(|each| each.point).sum::<Vec3>() / touch.points.len() as f32, one.normal),
        // Rapier does not say where a soft body is touched.
        None => {
            let [from, to] = [first, second].map(|collider| widen(collider.translation()));
            (
                if first.parent().is_some_and(|body| bodies[body].is_soft_frame()) { to } else { from },
                (to - from).normalize_or_zero(),
            )
        }
    };
    let velocity = |collider: &rp::Collider| {
        collider.parent().map_or(Vec3::ZERO, |body| widen(bodies[body].velocity_at_point(narrow(touch.point))))
    };
    touch.relative_velocity = velocity(second) - velocity(first);
    touch
}

impl rp::EventHandler for Log {
    fn handle_collision_event(
        &self,
        bodies: &rp::RigidBodySet,
        colliders: &rp::ColliderSet,
        event: rp::CollisionEvent,
        pair: Option<&rp::ContactPair>,
    ) {
        // This is before the solve, so the velocity is that of the approach.
        let pair = pair.filter(|_| self.detail > Detail::None && event.started());
        let touch = pair.map(|pair| Box::new(touch(pair, bodies, colliders)));
        self.events.lock().push((event, touch));
    }

    fn handle_contact_force_event(
        &self,
        _: f32,
        _: &rp::RigidBodySet,
        _: &rp::ColliderSet,
        _: &rp::ContactPair,
        _: f32,
    ) {
    }

    fn handle_soft_body_tear_event(&self, _: &rp::SoftBodySet, _: &rp::SoftBodyTearEvent) {}
}

impl Rapier {
    fn node_of(&self, collider: rp::ColliderHandle) -> Option<NodeId> {
        let held = self.world.colliders.get(collider).map(|collider| unpack(collider.user_data));
        held.or_else(|| self.book.removed.get(&collider).copied())
    }

    fn report(&mut self, pair: Pair, phase: Phase, sensed: bool, mut touch: Touch, outcome: &mut Outcome) {
        let (Some(a), Some(b)) = (self.node_of(pair.0), self.node_of(pair.1)) else { return };
        if b < a {
            touch.flip();
        }
        if phase == Phase::Ended {
            self.log.open.remove(&pair);
        } else if !sensed {
            self.log.open.insert(pair, (outcome.contacts.len(), b < a));
        }
        outcome.contacts.push(ContactChange { a: a.min(b), b: a.max(b), phase, sensed, touch });
    }

    /// Takes in what one of Rapier's steps did.
    pub(super) fn gather_contacts(&mut self, outcome: &mut Outcome) {
        let mut events = std::mem::take(self.log.events.get_mut());
        // A pair of nodes has two changes at once only when a collider was replaced, and then the end came first.
        events.sort_unstable_by_key(|(event, _)| event.started());
        for (event, touch) in events.drain(..) {
            let pair = (event.collider1(), event.collider2());
            if !event.sensor() {
                self.book.touching = self.book.touching.saturating_add_signed(if event.started() { 1 } else { -1 });
            }
            if event.started() && !event.sensor() {
                let [a, b] = [pair.0, pair.1].map(|handle| self.world.colliders.get(handle)?.parent());
                a.zip(b).into_iter().for_each(|(a, b)| self.compare_masses(a, b, outcome));
            }
            if self.log.detail > Detail::None && self.book.approaches.pairs.remove(&key(pair)).is_none() {
                let (phase, touch) =
                    (if event.started() { Phase::Began } else { Phase::Ended }, touch.unwrap_or_default());
                if phase == Phase::Began && !event.sensor() && !self.has_met(pair, &touch) {
                    self.book.approaches.pairs.insert(key(pair), touch.relative_velocity);
                } else {
                    self.report(pair, phase, event.sensor(), *touch, outcome);
                }
            }
        }
        *self.log.events.get_mut() = events;
        self.report_arrivals(outcome);
        if self.log.detail == Detail::All {
            self.report_lasting(outcome);
        }
        for (&(first, second), &(place, swapped)) in &self.log.open {
            if let Some(pair) = self.world.contact_pair(first, second) {
                let sign: f32 = if swapped == (pair.collider1 == first) { -1.0 } else { 1.0 };
                outcome.contacts[place].touch.impulse += widen(pair.total_impulse()) * sign;
            }
        }
    }

    /// Whether they press on each other, or lie together and are not about to. A soft body does not say, and counts.
    fn has_met(&self, (first, second): Pair, touch: &Touch) -> bool {
        let is_close = |point: &ContactPoint| point.depth >= -GRAZE * self.book.settings.metre();
        self.world.contact_pair(first, second).is_none_or(|pair| pair.total_impulse_magnitude() > 0.0)
            || touch.points.is_empty()
            || (touch.points.iter().any(is_close) && touch.relative_velocity.dot(touch.normal) >= 0.0)
    }

    fn report_arrivals(&mut self, outcome: &mut Outcome) {
        let mut pairs = std::mem::take(&mut self.book.approaches.pairs);
        pairs.retain(|parts, velocity| {
            let [first, second] =
                parts.map(|(index, generation)| rp::ColliderHandle::from_raw_parts(index, generation));
            let Some(found) = self.world.contact_pair(first, second) else { return false };
            let (pair, mut now) =
                ((found.collider1, found.collider2), touch(found, &self.world.bodies, &self.world.colliders));
            let has_met = self.has_met(pair, &now);
            std::mem::swap(velocity, &mut now.relative_velocity);
            if has_met {
                self.report(pair, Phase::Began, false, now, outcome);
            }
            !has_met
        });
        self.book.approaches.pairs = pairs;
    }

    fn report_lasting(&mut self, outcome: &mut Outcome) {
        let (bodies, colliders) = (&self.world.bodies, &self.world.colliders);
        let is_awake = |handle: rp::ColliderHandle| {
            colliders[handle].parent().is_some_and(|body| !bodies[body].is_fixed() && !bodies[body].is_sleeping())
        };
        let lasting: Vec<_> = (self.world.narrow_phase.contact_pairs())
            .filter(|pair| pair.has_any_active_contact() && (is_awake(pair.collider1) || is_awake(pair.collider2)))
            .filter(|pair| !self.log.open.contains_key(&(pair.collider1, pair.collider2)))
            .filter(|pair| !self.book.approaches.pairs.contains_key(&key((pair.collider1, pair.collider2))))
            .map(|pair| ((pair.collider1, pair.collider2), touch(pair, bodies, colliders)))
            .collect();
        lasting.into_iter().for_each(|(pair, touch)| self.report(pair, Phase::Stayed, false, touch, outcome));
    }

    pub(super) fn close_contacts(&mut self, outcome: &mut Outcome) {
        outcome.contacts.sort_by_key(|change| (change.a, change.b));
        self.log.open.clear();
        self.book.removed.clear();
    }

    pub(super) fn compare_masses(&self, a: rp::RigidBodyHandle, b: rp::RigidBodyHandle, outcome: &mut Outcome) {
        let [a, b] = [a, b].map(|handle| &self.world.bodies[handle]);
        if [a, b].iter().all(|body| body.is_dynamic() && !body.is_soft_frame()) {
            let (heavy, light) = if a.mass() > b.mass() { (a, b) } else { (b, a) };
            let found = (unpack(heavy.user_data), unpack(light.user_data), heavy.mass() / light.mass());
            if outcome.lopsided.is_none_or(|known| (known.2, known.0, known.1) < (found.2, found.0, found.1)) {
                outcome.lopsided = Some(found);
            }
        }
    }

    /// Takes from the relative spin of what touches a collider that resists it, by as much as the contact's
    /// impulse allows.
    pub(super) fn resist_rolling(&mut self) {
        let (world, book) = (&mut self.world, &self.book);
        for node in &book.rollers {
            let entry = &book.colliders[node];
            for pair in world.narrow_phase.contact_pairs_with(entry.handle).filter(|pair| pair.has_any_active_contact())
            {
                let sides = [pair.collider1, pair.collider2].map(|handle| &world.colliders[handle]);
                let other = unpack(sides[usize::from(pair.collider1 == entry.handle)].user_data);
                let free = |body: &rp::RigidBody| body.is_dynamic() && !body.is_sleeping() && !body.is_soft_frame();
                let bodies = sides.map(|side| side.parent().map(|handle| (handle, &world.bodies[handle])));
                // A pair of two such colliders is met twice.
                if (other < *node && book.rollers.contains(&other))
                    || !bodies.iter().flatten().any(|(_, body)| free(body))
                {
                    continue;
                }
                let (ours, theirs) =
                    (entry.material, book.colliders.get(&other).map_or(entry.material, |other| other.material));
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
