//! Chooses the bodies that islands grow from. While few are awake, that is each one that may touch something. Among many,
//! it is only those whose step Rapier gets badly wrong.

use super::super::dim::widen;
use super::super::engine::parry::bounding_volume::BoundingVolume;
use super::super::engine::parry::query::contact;
use super::super::hooks::combine;
use super::super::motion::{Motion, mean_velocity};
use super::super::seams::visit_parts;
use super::super::{Rapier, rp};
use super::body_scan::turns_fast;
use super::{BURIED_LIMIT, Claim, Islands, LOAD_LIMIT, LOOSE_LIMIT};

/// Under a body that is more times as heavy than this, another sinks into what it rests on.
const HEAVY: f32 = 8.0;
/// In Rapier each layer of a stack sinks by a millimetre or more. That shows on bodies under so many metres thick.
const THIN: f32 = 0.1;
/// Slower than this many radians a second, a kinematic body's turning is only rounding.
const SLOWEST_TURN: f64 = 1e-3;

impl Rapier {
    pub(super) fn gather_islands(&self, islands: &mut Islands) {
        self.gather_mechanisms(islands);
        if self.dynamic.len() > LOOSE_LIMIT {
            self.gather_fast_bodies(islands);
            self.gather_riders(islands);
            self.gather_bounces(islands);
            return self.gather_stacks(islands);
        }
        for &handle in &self.dynamic {
            if islands.claim_of(handle) == Claim::None && self.is_near_anything(islands, handle) {
                self.gather(islands, handle, LOOSE_LIMIT);
            }
        }
    }

    fn gather_mechanisms(&self, islands: &mut Islands) {
        let pile_of = |body| self.world.islands.persistent_island_of(&self.world.bodies, body);
        let jointed = std::mem::take(&mut islands.body_scan.jointed);
        islands.piles.clear();
        if !jointed.is_empty() && self.dynamic.len() - jointed.len() > LOAD_LIMIT {
            let loose = self.dynamic.iter().filter(|&&body| self.motion(body).joints == 0);
            islands.piles.extend(loose.filter_map(|&body| pile_of(body)));
            islands.piles.sort_unstable();
        }
        for &seed in &jointed {
            if islands.claim_of(seed) == Claim::None {
                let is_buried = self.joints_of(seed).any(|(_, entry)| entry.is_buried)
                    || pile_of(seed).is_some_and(|pile| {
                        let first = islands.piles.partition_point(|&other| other < pile);
                        islands.piles.get(first + LOAD_LIMIT) == Some(&pile)
                    });
                self.gather(islands, seed, if is_buried { BURIED_LIMIT } else { LOAD_LIMIT });
            }
        }
        islands.body_scan.jointed = jointed;
    }

    fn gather_fast_bodies(&self, islands: &mut Islands) {
        for place in 0..islands.body_scan.fast.len() {
            let handle = islands.body_scan.fast[place];
            if islands.claim_of(handle) == Claim::None && (self.slips_fast(handle) || self.may_tunnel(handle)) {
                self.gather_unless_crowded(islands, handle, |_| true);
            }
        }
    }

    /// In Rapier, what rides on a body that turns creeps outwards until it is thrown off, and what rides on one that is put
    /// a little further in each step is left behind.
    fn gather_riders(&self, islands: &mut Islands) {
        for &handle in &self.kinematic {
            let velocity = mean_velocity(&self.world.bodies[handle], self.motion(handle), self.book.delta.into());
            let is_placed = self.world.bodies[handle].body_type() == rp::RigidBodyType::KinematicPositionBased;
            if velocity.angular().length() > SLOWEST_TURN
                || (is_placed && self.is_near_rounding(self.motion(handle).pose.position, velocity.linear()))
            {
                for rider in self.touching(handle).filter_map(|(_, other)| other.parent()) {
                    let held = &self.world.bodies[rider];
                    if held.is_dynamic() && !held.is_sleeping() && !held.is_soft_frame() {
                        self.gather_unless_crowded(islands, rider, |_| true);
                    }
                }
            }
        }
    }

    /// Asks each moving body or each elastic collider, whichever are fewer.
    fn gather_bounces(&self, islands: &mut Islands) {
        let (movers, slowest) = (islands.body_scan.movers, islands.body_scan.slowest);
        if movers < self.book.bouncy.len() {
            for &handle in &self.dynamic {
                if islands.claim_of(handle) == Claim::None && self.may_bounce(islands, handle) {
                    self.gather_unless_crowded(islands, handle, |_| true);
                }
            }
            return;
        }
        let mut seeds = std::mem::take(&mut islands.seeds);
        for collider in self.book.bouncy.iter().map(|key| key.handle()) {
            let body = self.world.colliders[collider].parent();
            if body.is_none_or(|body| islands.claim_of(body) == Claim::None) {
                let moving = body.filter(|&body| self.world.bodies[body].is_dynamic());
                self.near(collider, self.travel(body) + self.travel_around(&islands.body_scan, moving), &mut |other| {
                    let ends = [body, self.world.colliders[other].parent()].into_iter().flatten();
                    let seed = ends.filter(|&end| self.world.bodies[end].is_dynamic()).last();
                    let seed = seed.filter(|&seed| islands.claim_of(seed) == Claim::None);
                    seeds.extend(seed.filter(|_| self.is_about_to_bounce([collider, other], slowest)));
                });
            }
            for seed in seeds.drain(..) {
                self.gather_unless_crowded(islands, seed, |_| true);
            }
        }
        islands.seeds = seeds;
    }

    /// It comes last, since what it passes over can join no other island.
    fn gather_stacks(&self, islands: &mut Islands) {
        let thin = THIN * self.book.settings.metre();
        if self.dynamic.len() <= LOAD_LIMIT && self.book.thinnest < thin {
            for &handle in self.dynamic.iter().filter(|&&handle| self.motion(handle).thickness < thin) {
                if islands.claim_of(handle) == Claim::None && self.is_stacked(handle) {
                    self.gather_unless_crowded(islands, handle, |_| true);
                }
            }
        }
        let [least, greatest] = islands.body_scan.masses;
        let is_uneven = |pile: &[rp::RigidBodyHandle]| {
            let masses = || pile.iter().map(|&body| self.motion(body).mass);
            masses().fold(0.0, f32::max) > HEAVY * masses().fold(f32::MAX, f32::min)
        };
        if greatest > HEAVY * least {
            for &handle in self.dynamic.iter().filter(|&&handle| self.motion(handle).mass > HEAVY * least) {
                self.gather_unless_crowded(islands, handle, is_uneven);
            }
        }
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

    fn is_near_anything(&self, islands: &Islands, handle: rp::RigidBodyHandle) -> bool {
        let mut found = self.touching(handle).next().is_some();
        let reach = self.travel(Some(handle)) + self.travel_around(&islands.body_scan, Some(handle));
        for &own in self.world.bodies[handle].colliders() {
            if !found {
                self.near(own, reach, &mut |_| found = true);
            }
        }
        found
    }

    /// Whether a fast body touches something while it turns fast, or touches something that has seams.
    fn slips_fast(&self, handle: rp::RigidBodyHandle) -> bool {
        let turns = turns_fast(self.motion(handle), self.book.delta.into());
        self.touching(handle).any(|(_, other)| turns || self.seams.neighbours.has_any(other.shape()))
    }

    /// Whether a body is about to cross a mesh or a height field, by more than Rapier could push it back from.
    fn may_tunnel(&self, handle: rp::RigidBodyHandle) -> bool {
        let (reach, mut found) = (self.travel(Some(handle)), false);
        if !self.book.sheets.is_empty() && 2.0 * reach > self.motion(handle).thickness {
            for &own in self.world.bodies[handle].colliders() {
                self.near(own, reach, &mut |other| {
                    if !found && self.book.sheets.contains(&other.into()) {
                        let seen = self.starting_pose(other).inv_mul(&self.starting_pose(own));
                        let bounds = self.world.colliders[own].shape().compute_aabb(&seen).loosened(reach);
                        visit_parts(self.world.colliders[other].shape(), &bounds, &mut |_, _, _| found = true);
                    }
                });
            }
        }
        found
    }

    /// Whether a body lies on another dynamic one, or under it.
    fn is_stacked(&self, handle: rp::RigidBodyHandle) -> bool {
        let down = self.world.gravity.normalize_or_zero();
        self.touching(handle).any(|(pair, other)| {
            other.parent().is_some_and(|other| self.world.bodies[other].is_dynamic())
                && pair.find_deepest_contact().is_some_and(|(manifold, _)| manifold.data.normal.dot(down).abs() > 0.5)
        })
    }

    fn may_bounce(&self, islands: &Islands, handle: rp::RigidBodyHandle) -> bool {
        let (motion, slowest, mut found) = (self.motion(handle), islands.body_scan.slowest, false);
        if motion.velocity.speed_within(motion.reach.into()) > slowest {
            let reach = self.travel(Some(handle)) + self.travel_around(&islands.body_scan, Some(handle));
            for &own in self.world.bodies[handle].colliders() {
                self.near(own, reach, &mut |other| {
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
        let swing = |(motion, held): (&Motion, &rp::Collider)| {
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

    /// Walks Rapier's contacts first, which is far cheaper than gathering, and marks a pile that is too large or is not
    /// wanted, so that it is walked once.
    fn gather_unless_crowded(
        &self,
        islands: &mut Islands,
        seed: rp::RigidBodyHandle,
        is_wanted: impl Fn(&[rp::RigidBodyHandle]) -> bool,
    ) {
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
        let is_left = is_crowded || !is_wanted(&found);
        found.drain(..).filter(|_| is_left).for_each(|body| islands.claim(body, Claim::Crowded));
        islands.queue = found;
        if !is_left {
            self.gather(islands, seed, LOOSE_LIMIT);
        }
    }
}
