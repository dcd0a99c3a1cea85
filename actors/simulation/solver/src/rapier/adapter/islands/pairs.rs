//! Finds an island's contacts at each substep, with Parry. A pair that has not moved keeps its points, so what rests has
//! steady forces.

use std::ops::Range;

use fourfold_multibody::{self as mb, Contact, Surface, Vec6};
use glam::DVec3;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::super::dim::{narrow_pose, widen, widen_pose};
use super::super::engine::parry::bounding_volume::BoundingVolume;
use super::super::hooks::combine;
use super::super::motion::{centring, normalized, precise, rounded};
use super::super::{Rapier, rp};
use super::Solved;
use crate::{ContactPoint, Detail, Touch};

/// In metres: how far two shapes may move before their points are found again, and how near a point must be to count even
/// if nothing is moving.
const DRIFT: f64 = 1e-5;
const MARGIN: f64 = 0.01;
/// How many radians a round shape may roll before its points are found again. A point that lags behind drives it on.
const ROLL: f64 = 1e-6;
/// More points than this with one normal are thinned out.
const PATCH_POINTS: usize = 8;
/// What a hull of twenty corners takes.
const INTRICATE_BYTES: u64 = 2000;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Point {
    /// On each shape, in its own space. The normal is in the first's.
    anchors: [DVec3; 2],
    normal: DVec3,
    gap: f64,
    force: Vec6,
}

/// A pair's points as they were last found.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in super::super) struct Cache {
    /// The second shape as the first saw it.
    pose: mb::Pose,
    /// How far apart points were looked for.
    margin: f64,
    points: Vec<Point>,
    /// Whether the shapes were measured to be that far apart.
    is_apart: bool,
}

impl Cache {
    pub(super) fn is_empty(&self) -> bool {
        self.points.is_empty() && !self.is_apart
    }
}

/// Two colliders that may touch in this step. The first is the larger, in whose space rounding is the least.
pub(super) struct Pair {
    pub(super) colliders: [rp::ColliderHandle; 2],
    bodies: [usize; 2],
    /// Each one's pose on its body of the island.
    offsets: [mb::Pose; 2],
    /// How far the second extends from its origin, and how far it swings as it turns.
    reach: f64,
    swing: f64,
    /// Whether either can roll.
    is_round: bool,
    /// Whether they are solids whose points are costly to find.
    is_intricate: bool,
    /// The velocity in it is the first's, along its own axes.
    surface: Surface,
    second_velocity: DVec3,
    pub(super) cache: Cache,
    /// The contacts that were last made of its points.
    contacts: Range<usize>,
    /// The second's velocity at them, less the first's, before they were solved.
    approach: DVec3,
    pub(super) solved: Solved,
}

impl Pair {
    pub(super) fn new(solver: &Rapier, mut colliders: [rp::ColliderHandle; 2], mut bodies: [usize; 2]) -> Option<Self> {
        let reach = |collider: rp::ColliderHandle| {
            let sphere = solver.world.colliders[collider].shape().compute_local_bounding_sphere();
            f64::from(sphere.center.length() + sphere.radius)
        };
        let reaches = colliders.map(reach);
        if reaches[1] > reaches[0] {
            colliders.reverse();
            bodies.reverse();
        }
        let [first, second] = [solver.entry_of(colliders[0])?, solver.entry_of(colliders[1])?];
        let offsets = [0, 1].map(|side| {
            let held = &solver.world.colliders[colliders[side]];
            match held.parent().zip(held.position_wrt_parent()).filter(|_| bodies[side] != 0) {
                Some((body, offset)) => {
                    centring(&solver.world.bodies[body]).inverse() * normalized(precise(widen_pose(offset)))
                }
                None => normalized(precise(widen_pose(held.position()))),
            }
        });
        let ((friction, restitution), [a, b]) =
            (combine(&first.material, &second.material), [&first.material, &second.material]);
        let surface = Surface {
            friction: friction.into(),
            restitution: restitution.into(),
            rolling_friction: a.rolling_friction.max(b.rolling_friction).into(),
            spinning_friction: a.spinning_friction.max(b.spinning_friction).into(),
            velocity: widen(first.surface_velocity).as_dvec3(),
            size: f64::from(second.thickness).max(reaches[0].min(reaches[1]) / 10.0),
        };
        let (reach, is_ball) =
            (reaches[0].min(reaches[1]), solver.world.colliders[colliders[1]].shape().as_ball().is_some());
        let is_solid = |collider: rp::ColliderHandle| {
            let shape = solver.world.colliders[collider].shape();
            shape.is_convex() || shape.as_compound().is_some()
        };
        Some(Self {
            colliders,
            bodies,
            offsets,
            reach,
            swing: if is_ball { 0.0 } else { reach },
            is_round: first.is_round || second.is_round,
            is_intricate: first.bytes + second.bytes > INTRICATE_BYTES && colliders.into_iter().all(is_solid),
            surface,
            second_velocity: widen(second.surface_velocity).as_dvec3(),
            cache: Cache::default(),
            contacts: 0..0,
            approach: DVec3::ZERO,
            solved: Solved::default(),
        })
    }

    /// Forgets all that has been found for it.
    pub(super) fn reset(&mut self) {
        (self.cache, self.contacts, self.solved) = Default::default();
    }

    /// Whether it drags what it touches along.
    pub(super) fn is_conveyor(&self) -> bool {
        self.surface.velocity != DVec3::ZERO || self.second_velocity != DVec3::ZERO
    }

    pub(super) fn bodies(&self) -> [usize; 2] {
        self.bodies
    }
}

pub(super) struct Detector<'a> {
    pub(super) solver: &'a Rapier,
    pub(super) handles: &'a [Option<rp::RigidBodyHandle>],
    pub(super) leashes: &'a mut [(f64, mb::Pose)],
    pub(super) pairs: &'a mut Vec<Pair>,
    pub(super) manifolds: &'a mut Vec<rp::ContactManifold>,
}

/// The most that a point within `reach` of an origin has moved between two poses.
fn drift(from: mb::Pose, to: mb::Pose, reach: f64) -> f64 {
    from.position.distance(to.position) + 2.0 * (from.rotation.conjugate() * to.rotation).xyz().length() * reach
}

impl Detector<'_> {
    /// Keeps the forces of the contacts that were last found, and adds up their impulses.
    pub(super) fn take_in(&mut self, contacts: &[Contact]) {
        for pair in self.pairs.iter_mut() {
            let own = &contacts[std::mem::take(&mut pair.contacts)];
            pair.cache.points.iter_mut().zip(own).for_each(|(point, contact)| point.force = contact.force);
            let impulse: DVec3 = own.iter().map(|contact| contact.normal * contact.impulse).sum();
            if impulse != DVec3::ZERO && pair.solved.meeting.is_none() && self.solver.log.detail > Detail::None {
                let pressed = own.iter().filter(|contact| contact.impulse > 0.0);
                let point = |it: &Contact| ContactPoint {
                    point: it.point.as_vec3(),
                    normal: it.normal.as_vec3(),
                    depth: -it.gap as f32,
                };
                let points: SmallVec<[ContactPoint; 4]> = pressed.map(point).collect();
                let point = points.iter().map(|it| it.point).sum::<glam::Vec3>() / points.len() as f32;
                let (normal, relative_velocity) = (impulse.normalize().as_vec3(), pair.approach.as_vec3());
                pair.solved.meeting = Some(Touch { points, point, normal, relative_velocity, ..Touch::default() });
            }
            pair.solved.impulse += impulse.as_vec3();
        }
    }

    /// A body that has been struck may go further than was looked. This finds what is fixed in its new way.
    fn look_further(&mut self, bodies: &[mb::Body], time: f64) {
        let solver = self.solver;
        for (index, (leash, from)) in self.leashes.iter_mut().enumerate() {
            let body = &bodies[index];
            let Some(handle) = self.handles[index].filter(|_| body.is_dynamic()) else { continue };
            let ahead = |time: f64| {
                body.velocity.linear().length() * time + (body.velocity.angular().length() * time).min(2.0) * body.reach
            };
            if drift(*from, body.pose, body.reach) + ahead(time) <= *leash
                || *leash
                    > 2.0 * body.reach
                        + from.position.distance(body.pose.position)
                        + body.velocity.linear().length() * time
            {
                continue;
            }
            (*leash, *from) =
                (ahead(solver.book.delta.into()) + MARGIN * f64::from(solver.book.settings.metre()), body.pose);
            let (held, first) = (&solver.world.bodies[handle], self.pairs.len());
            let origin = narrow_pose(rounded(body.pose * centring(held).inverse()));
            for &own in held.colliders() {
                let collider = &solver.world.colliders[own];
                let pose = collider.position_wrt_parent().map_or(origin, |offset| origin * offset);
                solver.within(own, collider.shape().compute_aabb(&pose).loosened(*leash as f32), &mut |other| {
                    let is_fixed =
                        solver.world.colliders[other].parent().is_none_or(|body| solver.world.bodies[body].is_fixed());
                    let is_known = |pair: &Pair| pair.colliders == [own, other] || pair.colliders == [other, own];
                    if is_fixed && !self.pairs.iter().any(is_known) && solver.is_solid([own, other]) {
                        self.pairs.extend(Pair::new(solver, [own, other], [index, 0]));
                    }
                });
            }
            self.pairs[first..].sort_unstable_by_key(|pair| pair.colliders.map(rp::ColliderHandle::into_raw_parts));
        }
    }

    /// Finds a pair's points again. Each takes the force of the nearest old one.
    fn refresh(&mut self, index: usize, pose: mb::Pose, margin: f64) {
        let (pair, world) = (&mut self.pairs[index], &self.solver.world);
        let [first, second] = pair.colliders.map(|collider| world.colliders[collider].shape());
        self.manifolds.clear();
        let (dispatcher, seen) = (world.narrow_phase.query_dispatcher(), narrow_pose(rounded(pose)));
        // Two that are well apart need not be looked at again until they could have closed the gap.
        let is_measured = pair.is_intricate && pair.cache.points.is_empty();
        let distance = is_measured.then(|| dispatcher.distance(&seen, first, second).ok()).flatten();
        let clearance = distance.map_or(0.0, |it| 0.95 * f64::from(it.distance));
        pair.cache.is_apart = clearance > margin;
        if pair.cache.is_apart {
            (pair.cache.pose, pair.cache.margin) = (pose, clearance);
            return;
        }
        _ = dispatcher.contact_manifolds(&seen, first, second, margin as f32, self.manifolds, &mut None);

        let points = &mut pair.cache.points;
        let old = points.len();
        for manifold in self.manifolds.iter() {
            let parts = [manifold.subshape_pos1(), manifold.subshape_pos2()]
                .map(|part| part.copied().unwrap_or(rp::Pose::IDENTITY));
            let normal = widen(parts[0].rotation * manifold.local_n1).as_dvec3().normalize_or_zero();
            for contact in manifold.points.iter().filter(|it| f64::from(it.dist) < margin && normal != DVec3::ZERO) {
                // The point on the larger shape is the less precise, so it is put across the gap from the other.
                let (anchor, gap) = (widen(parts[1] * contact.local_p2).as_dvec3(), f64::from(contact.dist));
                points.push(Point { anchors: [pose * anchor - normal * gap, anchor], normal, gap, force: Vec6::ZERO });
            }
        }
        let kept = thin_out(&mut points[old..], pair.surface.size);
        points.truncate(old + kept);
        let (before, now) = points.split_at_mut(old);
        now.sort_unstable_by(|a, b| a.gap.total_cmp(&b.gap));
        for point in before.iter().filter(|point| point.force != Vec6::ZERO) {
            let distance =
                |it: &Point| (0..2).map(|side| it.anchors[side].distance(point.anchors[side])).fold(f64::MAX, f64::min);
            let alike =
                now.iter_mut().filter(|it| it.normal.dot(point.normal) > 0.7 && it.gap < 0.01 * pair.surface.size);
            alike.min_by(|a, b| distance(a).total_cmp(&distance(b))).into_iter().for_each(|it| it.force += point.force);
        }
        points.drain(..old);
        (pair.cache.pose, pair.cache.margin) = (pose, margin);
    }
}

/// Moves to the front the points that are worth solving, and returns how many they are. Of those with one normal, twins go,
/// and if many are left only the deepest and the outermost stay.
fn thin_out(points: &mut [Point], size: f64) -> usize {
    let (mut kept, mut next) = (0, 0);
    while next < points.len() {
        let (normal, mut end) = (points[next].normal, next + 1);
        for index in next + 1..points.len() {
            if points[index].normal.dot(normal) > 0.9999 {
                points.swap(end, index);
                end += 1;
            }
        }
        let (along, across) = normal.any_orthonormal_pair();
        let (start, is_crowded) = (kept, end - next > PATCH_POINTS);
        for round in 0..if is_crowded { 2 * PATCH_POINTS + 1 } else { end - next } {
            let (sine, cosine) = if is_crowded && round > 0 {
                libm::sincos(0.3 + round as f64 * std::f64::consts::FRAC_PI_4)
            } else {
                (0.0, 0.0)
            };
            // First come the outermost of those that touch, and then of those that may swing down.
            let weight = if round <= PATCH_POINTS { 20.0 } else { 1.0 };
            let score = |it: &Point| it.anchors[0].dot(along * cosine + across * sine) - weight * it.gap;
            let Some(best) = (next..end).max_by(|&a, &b| score(&points[a]).total_cmp(&score(&points[b]))) else {
                break;
            };
            let point = points[best];
            let is_twin =
                |it: &Point| (it.anchors[0] - point.anchors[0]).reject_from_normalized(normal).length() < 0.01 * size;
            let is_new =
                !points[start..kept].iter().any(|it| is_twin(it) || (is_crowded && score(it) >= score(&point)));
            // In a crowded patch, one that is passed over may yet be the outermost in another direction.
            if is_new || !is_crowded {
                points.swap(next, best);
                next += 1;
            }
            if is_new {
                points[kept] = point;
                kept += 1;
            }
        }
        next = end;
    }
    kept
}

impl mb::Detector for Detector<'_> {
    fn detect(&mut self, bodies: &[mb::Body], time: f64, contacts: &mut Vec<Contact>) {
        self.take_in(contacts);
        contacts.clear();
        self.look_further(bodies, time);
        let metre = f64::from(self.solver.book.settings.metre());
        for index in 0..self.pairs.len() {
            let pair = &self.pairs[index];
            let poses = [0, 1].map(|side| bodies[pair.bodies[side]].pose * pair.offsets[side]);
            let [first, second] = pair
                .bodies
                .map(|body| bodies[body].velocity.velocity_at(poses[1].position - bodies[body].pose.position));
            let (pose, velocity) = (poses[0].inverse() * poses[1], second - first);
            let needed = 1.5 * velocity.speed_within(pair.swing) * time + (MARGIN * metre).min(pair.surface.size / 2.0);
            let clearance = pair.cache.points.first().map_or(pair.cache.margin, |point| point.gap);
            if clearance - drift(pair.cache.pose, pose, pair.swing) > needed {
                continue;
            }
            let lever = if pair.is_round { pair.reach.max(DRIFT * metre / ROLL) } else { pair.reach };
            if needed > pair.cache.margin || drift(pair.cache.pose, pose, lever) > DRIFT * metre {
                self.refresh(index, pose, 1.5 * needed);
            }
            let (pair, start) = (&mut self.pairs[index], contacts.len());
            let running = poses[0].rotation * pair.surface.velocity - poses[1].rotation * pair.second_velocity;
            contacts.extend(pair.cache.points.iter().take_while(|point| point.gap < needed).map(|point| {
                let (normal, ends) =
                    (poses[0].rotation * point.normal, [0, 1].map(|side| poses[side] * point.anchors[side]));
                // A point across a gap must be on the body that turns, or its lever would be too long.
                let point_at = if bodies[pair.bodies[0]].is_dynamic() { ends[0].midpoint(ends[1]) } else { ends[1] };
                let (gap, surface) = ((ends[1] - ends[0]).dot(normal), Surface { velocity: running, ..pair.surface });
                Contact {
                    bodies: pair.bodies,
                    point: point_at,
                    normal,
                    gap,
                    surface,
                    force: point.force,
                    ..Contact::default()
                }
            }));
            pair.contacts = start..contacts.len();
            pair.approach = contacts.get(start).map_or(DVec3::ZERO, |contact| contact.relative_velocity(bodies));
        }
    }
}
