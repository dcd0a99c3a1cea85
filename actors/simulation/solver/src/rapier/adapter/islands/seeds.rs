//! Chooses the bodies that islands grow from. While few are awake, that is each one that may touch something. Among many,
//! it is only those whose step Rapier gets badly wrong.

use super::super::dim::widen;
use super::super::engine::parry::query::contact;
use super::super::hooks::combine;
use super::super::{Rapier, rp};
use super::{Claim, Islands, LOOSE_LIMIT};

/// Rapier follows a contact's points as if they were fixed to the body, so one that turns by more radians than this in a
/// step sinks and leaps.
const FAST_TURN: f64 = 0.1;
/// Under a body that is more times as heavy than this, another sinks into what it rests on.
const HEAVY: f32 = 8.0;
/// Slower than this many metres a second, nothing bounces.
const SLOWEST_BOUNCE: f64 = 1e-3;

impl Rapier {
    pub(super) fn gather_islands(&self, islands: &mut Islands) {
        let (delta, slowest) = (f64::from(self.book.delta), SLOWEST_BOUNCE * f64::from(self.book.settings.metre()));
        let mut seeds = std::mem::take(&mut islands.seeds);
        let (mut top_speed, mut masses, mut movers) = (0.0f64, [f32::MAX, 0.0f32], 0);
        for &handle in &self.dynamic {
            let motion = self.motion(handle);
            let speed = motion.velocity.speed_within(motion.reach.into());
            (top_speed, movers) = (top_speed.max(speed), movers + usize::from(speed > slowest));
            masses = [masses[0].min(motion.mass), masses[1].max(motion.mass)];
            seeds.extend((motion.joints > 0).then_some(handle));
        }
        islands.top_travel = ((top_speed * delta) as f32).min(self.book.settings.metre());
        for seed in seeds.drain(..) {
            if islands.claim_of(seed) == Claim::None {
                self.gather(islands, seed);
            }
        }

        if self.dynamic.len() <= LOOSE_LIMIT {
            for &handle in &self.dynamic {
                if islands.claim_of(handle) == Claim::None && self.is_near_anything(handle, islands.top_travel) {
                    self.gather(islands, handle);
                }
            }
            islands.seeds = seeds;
            return;
        }

        let asks_each_mover = movers < self.book.bouncy.len();
        for &handle in &self.dynamic {
            let is_heavy = masses[1] > HEAVY * masses[0] && self.motion(handle).mass > HEAVY * masses[0];
            let is_seed = islands.claim_of(handle) == Claim::None
                && (self.slips_fast(handle)
                    || (is_heavy && self.presses_light_body(handle))
                    || (asks_each_mover && self.may_bounce(handle, slowest, islands.top_travel)));
            if is_seed {
                self.gather_unless_crowded(islands, handle);
            }
        }
        for collider in self.book.bouncy.iter().filter(|_| !asks_each_mover && movers > 0).map(|key| key.handle()) {
            let body = self.world.colliders[collider].parent();
            if body.is_none_or(|body| islands.claim_of(body) == Claim::None) {
                self.near(collider, self.travel(body) + islands.top_travel, &mut |other| {
                    let ends = [body, self.world.colliders[other].parent()].into_iter().flatten();
                    let seed = ends.filter(|&end| self.world.bodies[end].is_dynamic()).last();
                    let seed = seed.filter(|&seed| islands.claim_of(seed) == Claim::None);
                    seeds.extend(seed.filter(|_| self.is_about_to_bounce([collider, other], slowest)));
                });
            }
            for seed in seeds.drain(..) {
                self.gather_unless_crowded(islands, seed);
            }
        }
        islands.seeds = seeds;
    }

    /// The pairs of a body that Rapier found within its margin.
    pub(super) fn touching(
        &self,
        body: rp::RigidBodyHandle,
    ) -> impl Iterator<Item = (&rp::ContactPair, &rp::Collider)> {
        self.world.bodies[body].colliders().iter().flat_map(move |&own| {
            let active = self.world.contact_pairs_with(own).filter(|pair| pair.has_any_active_contact());
            active.map(move |pair| {
                (pair, &self.world.colliders[if pair.collider1 == own { pair.collider2 } else { pair.collider1 }])
            })
        })
    }

    fn is_near_anything(&self, handle: rp::RigidBodyHandle, top_travel: f32) -> bool {
        let mut found = self.touching(handle).next().is_some();
        for &own in self.world.bodies[handle].colliders() {
            if !found {
                self.near(own, self.travel(Some(handle)) + top_travel, &mut |_| found = true);
            }
        }
        found
    }

    /// Whether a body touches something while it turns fast, or passes seams so fast that Rapier's sweep would stop at them.
    fn slips_fast(&self, handle: rp::RigidBodyHandle) -> bool {
        let (motion, delta) = (self.motion(handle), f64::from(self.book.delta));
        let turns = motion.velocity.angular().length_squared() * delta * delta > FAST_TURN * FAST_TURN;
        let darts = motion.velocity.linear().length_squared() * delta * delta
            > f64::from(motion.thickness * motion.thickness) / 25.0;
        (turns || darts)
            && self.touching(handle).any(|(_, other)| turns || self.seams.neighbours.has_any(other.shape()))
    }

    fn presses_light_body(&self, handle: rp::RigidBodyHandle) -> bool {
        let light = self.world.bodies[handle].mass() / HEAVY;
        let mut others = self.touching(handle).filter_map(|(_, other)| Some(&self.world.bodies[other.parent()?]));
        others.any(|other| other.body_type() == rp::RigidBodyType::Dynamic && other.mass() < light)
    }

    fn may_bounce(&self, handle: rp::RigidBodyHandle, slowest: f64, top_travel: f32) -> bool {
        let (motion, mut found) = (self.motion(handle), false);
        if motion.velocity.speed_within(motion.reach.into()) > slowest {
            for &own in self.world.bodies[handle].colliders() {
                self.near(own, self.travel(Some(handle)) + top_travel, &mut |other| {
                    found = found || self.is_about_to_bounce([own, other], slowest);
                });
            }
        }
        found
    }

    /// Whether two elastic colliders may meet in this step, faster than something that rests.
    fn is_about_to_bounce(&self, colliders: [rp::ColliderHandle; 2], slowest: f64) -> bool {
        let [Some(first), Some(second)] = colliders.map(|collider| self.entry_of(collider)) else { return false };
        let restitution = f64::from(combine(&first.material, &second.material).1);
        let held = colliders.map(|collider| &self.world.colliders[collider]);
        let [a, b] = held.map(|collider| collider.parent().map(|body| *self.motion(body)).unwrap_or_default());
        let (velocity, delta) = (b.velocity.linear() - a.velocity.linear(), f64::from(self.book.delta));
        let swing = |(motion, held): (&super::super::motion::Motion, &rp::Collider)| {
            let is_round = held.shape().as_ball().is_some() && motion.reach < 0.51 * motion.thickness;
            if is_round { 0.0 } else { motion.velocity.angular().length() * f64::from(motion.reach) }
        };
        let swing: f64 = [(&a, held[0]), (&b, held[1])].into_iter().map(swing).sum();
        if (velocity.length() + swing) * restitution <= slowest {
            return false;
        }
        let fall = f64::from(self.world.gravity.length()) * delta;
        let reach = (velocity.length() + swing + fall) * delta;
        let poses = colliders.map(|collider| self.starting_pose(collider));
        contact(&poses[0], held[0].shape(), &poses[1], held[1].shape(), reach as f32).ok().flatten().is_some_and(
            |found| {
                let normal = widen(found.normal1).as_dvec3();
                let (closing, fall) =
                    (swing - velocity.dot(normal), widen(self.world.gravity).as_dvec3().dot(normal).abs() * delta);
                (closing + fall) * delta >= f64::from(found.dist) && closing * restitution > slowest + fall / 8.0
            },
        )
    }

    /// Walks Rapier's contacts first, which is far cheaper than gathering, and marks a crowd so that it is walked once.
    fn gather_unless_crowded(&self, islands: &mut Islands, seed: rp::RigidBodyHandle) {
        if islands.claim_of(seed) != Claim::None {
            return;
        }
        let mut found = std::mem::take(&mut islands.queue);
        found.push(seed);
        let (mut next, mut is_crowded) = (0, false);
        while let Some(&body) = found.get(next).filter(|_| !is_crowded) {
            for other in self.touching(body).filter_map(|(_, other)| other.parent()) {
                let held = &self.world.bodies[other];
                if held.is_soft_frame() || (held.is_dynamic() && !found.contains(&other)) {
                    is_crowded |=
                        held.is_soft_frame() || islands.claim_of(other) != Claim::None || found.len() == LOOSE_LIMIT;
                    found.extend((!is_crowded).then_some(other));
                }
            }
            next += 1;
        }
        found.drain(..).filter(|_| is_crowded).for_each(|body| islands.claim(body, Claim::Crowded));
        islands.queue = found;
        if !is_crowded {
            self.gather(islands, seed);
        }
    }
}
