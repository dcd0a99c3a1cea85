//! Collects Rapier's collision events, which come from any of its threads in any order, and reports them sorted.

use std::collections::{BTreeMap, BTreeSet};

use fourfold_core::NodeId;
use glam::Vec3;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::dim::{narrow, widen};
use super::islands::Solved;
use super::{Key, Rapier, rp, unpack};
use crate::{ContactChange, ContactPoint, ContactReporting, Detail, Outcome, Phase, Touch};

type Pair = (rp::ColliderHandle, rp::ColliderHandle);

/// The gap, in metres, within which two colliders that do not press on each other still touch.
const GRAZE: f32 = 1e-4;

/// The pairs that Rapier has found, from 2 cm apart, and that have yet to touch. Looking at them in each step costs time, so
/// they are kept only while somebody will hear.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Approaches {
    /// Each with its latest relative velocity.
    pairs: BTreeMap<[Key; 2], Vec3>,
    /// The pairs that met in an island in the last step, from too far apart for Rapier to have found them.
    early: BTreeSet<[Key; 2]>,
    were_binding: bool,
}

impl Approaches {
    /// What was gathered for those outside the world must not reach its own listeners.
    pub(super) fn begin_step(&mut self, reporting: ContactReporting) {
        if reporting.detail == Detail::None || (reporting.is_binding && !self.were_binding) {
            self.pairs.clear();
            self.early.clear();
        }
        self.were_binding = reporting.is_binding;
    }
}

fn key((first, second): Pair) -> [Key; 2] {
    let [first, second] = [first, second].map(Key::from);
    [first.min(second), first.max(second)]
}

/// The contacts of one step.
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
        held.or_else(|| self.book.removed.get(&collider.into()).copied())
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

    pub(super) fn list_open_contacts(&self) -> Vec<ContactChange> {
        let (pairs, approaches) = (&self.world.narrow_phase, &self.book.approaches);
        let found = pairs.contact_pairs().filter(|pair| pair.has_any_active_contact());
        let met =
            found.map(|pair| key((pair.collider1, pair.collider2))).filter(|key| !approaches.pairs.contains_key(key));
        let solid = met.chain(approaches.early.iter().copied()).map(|[a, b]| (a.handle(), b.handle(), false));
        let mut ends: Vec<_> = (solid.chain(pairs.intersection_pairs().filter(|&(.., overlaps)| overlaps)))
            .filter_map(|(a, b, sensed)| {
                let (a, b) = (self.node_of(a)?, self.node_of(b)?);
                Some(ContactChange { a: a.min(b), b: a.max(b), phase: Phase::Ended, sensed, touch: Touch::default() })
            })
            .collect();
        ends.sort_by_key(|end| (end.a, end.b));
        ends.dedup_by_key(|end| (end.a, end.b));
        ends
    }

    /// What an island found for a pair, if it was in one.
    fn solved(&self, pair: Pair) -> Option<&Solved> {
        let solved = &self.islands.solved;
        Some(&solved[solved.binary_search_by_key(&key(pair), |(key, _)| *key).ok()?].1)
    }

    /// The impulse along its normals on a pair's second collider in this step.
    pub(super) fn impulse_of(&self, pair: &rp::ContactPair) -> Vec3 {
        self.impulse_on((pair.collider1, pair.collider2))
    }

    fn impulse_on(&self, (first, second): Pair) -> Vec3 {
        match (self.solved((first, second)), self.world.contact_pair(first, second)) {
            (Some(solved), _) => solved.impulse * if Key::from(first) < Key::from(second) { 1.0 } else { -1.0 },
            (_, Some(pair)) => widen(pair.total_impulse()) * if pair.collider1 == first { 1.0 } else { -1.0 },
            _ => Vec3::ZERO,
        }
    }

    /// Takes in the contacts of the step.
    pub(super) fn gather_contacts(&mut self, outcome: &mut Outcome) {
        let (mut events, mut early) =
            (std::mem::take(self.log.events.get_mut()), std::mem::take(&mut self.book.approaches.early));
        // A pair of nodes has two changes at once only when a collider was replaced, and then the end came first.
        events.sort_unstable_by_key(|(event, _)| event.started());
        early.retain(|&[first, second]| {
            let pair = (first.handle(), second.handle());
            let goes_on = self.world.contact_pair(pair.0, pair.1).is_some_and(rp::ContactPair::has_any_active_contact);
            if !goes_on {
                self.report(pair, Phase::Ended, false, Touch::default(), outcome);
            }
            goes_on
        });
        for (event, touch) in events.drain(..) {
            let pair = (event.collider1(), event.collider2());
            if !event.sensor() {
                self.book.touching = self.book.touching.saturating_add_signed(if event.started() { 1 } else { -1 });
            }
            if event.started() && !event.sensor() {
                let [a, b] = [pair.0, pair.1].map(|handle| self.world.colliders.get(handle)?.parent());
                a.zip(b).into_iter().for_each(|(a, b)| self.compare_masses(a, b, outcome));
            }
            let is_known = early.remove(&key(pair)) || self.book.approaches.pairs.remove(&key(pair)).is_some();
            if self.log.detail > Detail::None && !is_known {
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
        self.report_early_meetings(outcome);
        if self.log.detail == Detail::All {
            self.report_lasting(outcome);
        }
        for (&pair, &(place, swapped)) in &self.log.open {
            outcome.contacts[place].touch.impulse += self.impulse_on(pair) * if swapped { -1.0 } else { 1.0 };
        }
        outcome.contacts.sort_by_key(|change| (change.a, change.b));
        self.log.open.clear();
        self.book.removed.clear();
    }

    /// Whether they press on each other, or lie together and are not about to. A soft body does not say, and counts.
    fn has_met(&self, pair: Pair, touch: &Touch) -> bool {
        let is_close = |point: &ContactPoint| point.depth >= -GRAZE * self.book.settings.metre();
        let presses = match (self.solved(pair), self.world.contact_pair(pair.0, pair.1)) {
            (Some(solved), _) => solved.impulse != Vec3::ZERO,
            (_, found) => found.is_none_or(|pair| pair.total_impulse_magnitude() > 0.0),
        };
        presses
            || touch.points.is_empty()
            || (touch.points.iter().any(is_close) && touch.relative_velocity.dot(touch.normal) >= 0.0)
    }

    fn report_arrivals(&mut self, outcome: &mut Outcome) {
        let mut pairs = std::mem::take(&mut self.book.approaches.pairs);
        pairs.retain(|[first, second], velocity| {
            let Some(found) = self.world.contact_pair(first.handle(), second.handle()) else { return false };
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

    fn report_early_meetings(&mut self, outcome: &mut Outcome) {
        for place in 0..self.islands.solved.len() {
            let (key, solved) = &mut self.islands.solved[place];
            let (key, pair) = (*key, (key[0].handle(), key[1].handle()));
            let is_found =
                || self.world.contact_pair(pair.0, pair.1).is_some_and(rp::ContactPair::has_any_active_contact);
            if let Some(touch) = solved.meeting.take().filter(|_| !is_found()) {
                self.book.approaches.early.insert(key);
                self.report(pair, Phase::Began, false, touch, outcome);
            }
        }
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

    /// Notes the most unequal pair of those that Rapier solves.
    fn compare_masses(&self, a: rp::RigidBodyHandle, b: rp::RigidBodyHandle, outcome: &mut Outcome) {
        if self.islands.has_solved(a) && self.islands.has_solved(b) {
            return;
        }
        let [a, b] = [a, b].map(|handle| &self.world.bodies[handle]);
        if [a, b].iter().all(|body| body.is_dynamic() && !body.is_soft_frame()) {
            let (heavy, light) = if a.mass() > b.mass() { (a, b) } else { (b, a) };
            let found = (unpack(heavy.user_data), unpack(light.user_data), heavy.mass() / light.mass());
            if outcome.lopsided.is_none_or(|known| (known.2, known.0, known.1) < (found.2, found.0, found.1)) {
                outcome.lopsided = Some(found);
            }
        }
    }
}
