//! Tells which colliders began or ceased to touch. Box2D's own events are of shapes, and come while those are still 2 cm apart.

use std::collections::BTreeSet;

use b2::collision::ManifoldPoint;
use b2::contact::{ContactSim, contact_flags, get_contact_sim_ref};
use b2::types::BodyType;
use box2d_rust as b2;
use fourfold::glam::{DVec2, Vec3};
use fourfold::solver::{ContactChange, ContactReporting, Detail, Outcome, Phase, Touch};
use fourfold::{ContactPoint, NodeId};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::bodies::Velocity;
use crate::frame::from_b2;
use crate::solver::Box2d;
use crate::surfaces::PASSING_GAP;

/// The gap, in metres, within which two colliders that do not press on each other still touch.
const GRAZE: f32 = 1e-4;

/// Two colliders, the lower id first, and whether one is a sensor.
type Pair = (NodeId, NodeId, bool);

/// The pairs that have begun to touch and have yet to part. They are kept only while somebody will hear.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct OpenContacts {
    /// Sorted.
    pairs: Vec<Pair>,
    /// The colliders that have been removed since the last step.
    removed: BTreeSet<NodeId>,
    /// Whether anybody heard of the last step, and whether one of them was in the world.
    were_heard: bool,
    were_binding: bool,
}

fn ended((a, b, sensed): Pair) -> ContactChange {
    ContactChange { a, b, phase: Phase::Ended, sensed, touch: Touch::default() }
}

impl OpenContacts {
    pub(crate) fn note_removal(&mut self, node: NodeId) {
        self.removed.extend((!self.pairs.is_empty()).then_some(node));
    }

    pub(crate) fn ends(&self) -> Vec<ContactChange> {
        self.pairs.iter().copied().map(ended).collect()
    }
}

/// The contacts of one step.
#[derive(Default)]
pub(crate) struct ContactLog {
    detail: Detail,
    /// Each pair that touches now, with one of its contacts.
    found: Vec<(Pair, i32)>,
    /// Where in the outcome each pair that began or stayed is.
    reported: FxHashMap<Pair, usize>,
    /// By index, each awake body's centre and velocity as Box2D's latest step began.
    before: FxHashMap<i32, (DVec2, Velocity)>,
}

fn points_of(contact: &ContactSim) -> &[ManifoldPoint] {
    &contact.manifold.points[..contact.manifold.point_count as usize]
}

impl Box2d {
    pub(crate) fn touching(&self) -> impl Iterator<Item = &ContactSim> {
        let all = self
            .world
            .contacts
            .iter()
            .filter(|it| it.contact_id != b2::core::NULL_INDEX && it.flags & contact_flags::TOUCHING != 0);
        all.map(|it| get_contact_sim_ref(&self.world, it.contact_id))
            .filter(|it| it.manifold.points[0].base_separation != PASSING_GAP)
    }

    fn start_of(&self, body: i32) -> (DVec2, Velocity) {
        self.log.before.get(&body).copied().unwrap_or((self.center(body), Velocity::default()))
    }

    /// As its second shape has them.
    pub(crate) fn points(&self, contact: &ContactSim) -> impl Iterator<Item = ContactPoint> {
        let (scale, center, normal) =
            (self.scale(), self.start_of(contact.body_id_a).0, from_b2(contact.manifold.normal).extend(0.0));
        let place = move |point: &ManifoldPoint| scale.point_out(center + from_b2(point.anchor_a).as_dvec2());
        points_of(contact).iter().map(move |point| ContactPoint::new(place(point), normal, -point.separation * scale.0))
    }

    fn pair_of(&self, shapes: [i32; 2], sensed: bool) -> Pair {
        let [a, b] = shapes.map(|shape| self.state.surfaces.node(shape));
        (a.min(b), a.max(b), sensed)
    }

    fn find_pairs(&self, found: &mut Vec<(Pair, i32)>) {
        found.clear();
        found.extend(self.touching().map(|it| (self.pair_of([it.shape_id_a, it.shape_id_b], false), it.contact_id)));
        let shape = |index: i32| &self.world.shapes[index as usize];
        let moves = |index: i32| self.kind(shape(index).body_id) != BodyType::Static;
        for sensor in &self.world.sensors {
            let is_there = |it: &&b2::sensor::Visitor| {
                shape(it.shape_id).id == it.shape_id && shape(it.shape_id).generation == it.generation
            };
            let visitors =
                sensor.overlaps2.iter().filter(is_there).filter(|it| moves(it.shape_id) || moves(sensor.shape_id));
            found.extend(visitors.map(|it| (self.pair_of([sensor.shape_id, it.shape_id], true), b2::core::NULL_INDEX)));
        }
        found.sort_unstable();
    }

    pub(crate) fn begin_reporting(&mut self, reporting: ContactReporting, outcome: &mut Outcome) {
        let (mut found, is_heard) = (std::mem::take(&mut self.log.found), reporting.detail != Detail::None);
        // What was gathered for those outside the world must not reach its own listeners.
        if is_heard && (!self.state.open.were_heard || (reporting.is_binding && !self.state.open.were_binding)) {
            self.find_pairs(&mut found);
            self.state.open.pairs = found.chunk_by(|a, b| a.0 == b.0).map(|pair| pair[0].0).collect();
            self.state.open.removed.clear();
        }
        let OpenContacts { pairs, removed, were_heard, were_binding } = &mut self.state.open;
        (*were_heard, *were_binding, self.log.detail, self.log.found) =
            (is_heard, reporting.is_binding, reporting.detail, found);
        if !is_heard {
            pairs.clear();
        }
        outcome
            .contacts
            .extend(pairs.extract_if(.., |pair| removed.contains(&pair.0) || removed.contains(&pair.1)).map(ended));
        removed.clear();
    }

    /// Notes how the bodies move before one of Box2D's steps.
    pub(crate) fn note_approaches(&mut self) {
        if self.log.detail != Detail::None {
            let mut before = std::mem::take(&mut self.log.before);
            before.extend(
                self.awake().iter().map(|sim| (sim.body_id, (self.center(sim.body_id), self.velocity(sim.body_id)))),
            );
            self.log.before = before;
        }
    }

    /// A pair's contacts as its second collider has them, with no impulse.
    fn touch(&self, (_, second, _): Pair, contacts: &[(Pair, i32)]) -> Touch {
        let mut touch = Touch::default();
        for contact in contacts.iter().map(|&(_, id)| get_contact_sim_ref(&self.world, id)) {
            let sign = if self.state.surfaces.node(contact.shape_id_b) == second { 1.0 } else { -1.0 };
            touch.points.extend(self.points(contact).map(|it| ContactPoint::new(it.point, it.normal * sign, it.depth)));
            touch.point = touch.points.iter().map(|it| it.point).sum::<Vec3>() / touch.points.len() as f32;
            let [a, b] = [contact.body_id_a, contact.body_id_b].map(|body| {
                let (center, velocity) = self.start_of(body);
                velocity.at((self.scale().point_in(touch.point) - center).as_vec2())
            });
            (touch.normal, touch.relative_velocity) = (touch.points[0].normal, self.scale().vector_out((b - a) * sign));
        }
        touch
    }

    /// Along the normals, on a pair's second collider, in Box2D's latest step.
    fn impulse(&self, (_, second, _): Pair, contacts: &[(Pair, i32)]) -> Vec3 {
        let each = contacts.iter().map(|&(_, id)| get_contact_sim_ref(&self.world, id)).map(|contact| {
            let sign = if self.state.surfaces.node(contact.shape_id_b) == second { 1.0 } else { -1.0 };
            from_b2(contact.manifold.normal)
                * sign
                * points_of(contact).iter().map(|it| it.total_normal_impulse).sum::<f32>()
        });
        self.scale().vector_out(each.sum())
    }

    /// The news of a pair that has not begun, if it presses or lies together and is not about to press.
    fn meeting(&self, pair: Pair, contacts: &[(Pair, i32)]) -> Option<Touch> {
        let (touch, graze) = (self.touch(pair, contacts), GRAZE * self.scale().0);
        let lies = touch.points.iter().any(|it| it.depth >= -graze) && touch.relative_velocity.dot(touch.normal) >= 0.0;
        (lies || self.impulse(pair, contacts) != Vec3::ZERO).then_some(touch)
    }

    /// Takes in the contacts of one of Box2D's steps.
    pub(crate) fn report_contacts(&mut self, outcome: &mut Outcome) {
        if self.log.detail == Detail::None {
            return;
        }
        let (mut found, mut reported) = (std::mem::take(&mut self.log.found), std::mem::take(&mut self.log.reported));
        self.find_pairs(&mut found);
        let (known, mut open) = (&self.state.open.pairs, Vec::with_capacity(found.len()));
        for contacts in found.chunk_by(|a, b| a.0 == b.0) {
            let (pair @ (a, b, sensed), first) = contacts[0];
            let is_awake = || {
                let contact = get_contact_sim_ref(&self.world, first);
                [contact.body_id_a, contact.body_id_b].into_iter().any(|body| self.is_awake(body))
            };
            let news = match known.binary_search(&pair) {
                Err(_) if sensed => Some((Phase::Began, Touch::default())),
                Err(_) => {
                    let Some(touch) = self.meeting(pair, contacts) else { continue };
                    Some((Phase::Began, touch))
                }
                Ok(_) if sensed || self.log.detail != Detail::All || reported.contains_key(&pair) || !is_awake() => {
                    None
                }
                Ok(_) => Some((Phase::Stayed, self.touch(pair, contacts))),
            };
            if let Some((phase, touch)) = news {
                reported.insert(pair, outcome.contacts.len());
                outcome.contacts.push(ContactChange { a, b, phase, sensed, touch });
            }
            if let Some(&place) = reported.get(&pair).filter(|_| !sensed) {
                outcome.contacts[place].touch.impulse += self.impulse(pair, contacts);
            }
            open.push(pair);
        }
        outcome.contacts.extend(known.iter().copied().filter(|pair| open.binary_search(pair).is_err()).map(ended));
        (self.state.open.pairs, self.log.found, self.log.reported) = (open, found, reported);
        self.log.before.clear();
    }

    /// The heavier and the lighter of the most unequal pair of awake bodies that touch, and their ratio.
    fn most_unequal(&self) -> Option<(NodeId, NodeId, f32)> {
        let awake = self.world.constraint_graph.colors.iter().flat_map(|color| &color.contact_sims);
        let pairs =
            awake.filter(|it| it.inv_mass_a.min(it.inv_mass_b) > 0.0).map(|it| match it.inv_mass_b / it.inv_mass_a {
                ratio if ratio >= 1.0 => (it.body_id_a, it.body_id_b, ratio),
                ratio => (it.body_id_b, it.body_id_a, ratio.recip()),
            });
        let (heavy, light, ratio) = pairs.max_by(|a, b| a.2.total_cmp(&b.2))?;
        Some((self.state.slots[heavy as usize].node?, self.state.slots[light as usize].node?, ratio))
    }

    pub(crate) fn end_reporting(&mut self, outcome: &mut Outcome) {
        outcome.lopsided = self.most_unequal();
        outcome.contacts.sort_by_key(|change| (change.a, change.b));
        self.log.reported.clear();
    }
}
