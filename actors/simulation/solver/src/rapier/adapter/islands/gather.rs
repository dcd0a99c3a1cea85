//! Fills an island from a seed, with the bodies as they were when the step began.

use fourfold_core::NodeId;
use fourfold_multibody::{self as mb, Vec6};

use super::super::dim::{self, narrow, narrow_pose, widen};
use super::super::engine::parry::bounding_volume::BoundingVolume;
use super::super::engine::parry::query::contact;
use super::super::hooks::Side;
use super::super::motion::{mean_velocity, rounded, tensor};
use super::super::sleep::Parking;
use super::super::{Rapier, rp, unpack};
use super::pairs::Pair;
use super::{Claim, Islands, Region};
use crate::JointKind;

/// How many metres beyond its travel a body looks for what it may touch.
const MARGIN: f32 = 0.03;

impl Rapier {
    /// How far a point of a body may go in this step, if nothing strikes it.
    pub(super) fn travel(&self, body: Option<rp::RigidBodyHandle>) -> f32 {
        let Some(motion) = body.map(|body| self.motion(body)) else { return 0.0 };
        let (velocity, delta) = (motion.velocity, self.book.delta);
        let swing = (velocity.angular().length() as f32 * delta).min(2.0) * motion.reach;
        (velocity.linear().length() as f32 + self.world.gravity.length() * delta) * delta + swing
    }

    /// Where a collider was when the step began.
    pub(super) fn starting_pose(&self, collider: rp::ColliderHandle) -> rp::Pose {
        let held = &self.world.colliders[collider];
        match held.parent().zip(held.position_wrt_parent()) {
            Some((body, offset)) => narrow_pose(rounded(self.motion(body).pose)) * offset,
            None => *held.position(),
        }
    }

    /// Calls `visit` with each rigid collider that may collide with one, and may be within `reach` of where that began.
    pub(super) fn near(&self, collider: rp::ColliderHandle, reach: f32, visit: &mut dyn FnMut(rp::ColliderHandle)) {
        let bounds = self.world.colliders[collider].shape().compute_aabb(&self.starting_pose(collider));
        self.within(collider, bounds.loosened(reach), visit);
    }

    pub(in super::super) fn within(
        &self,
        collider: rp::ColliderHandle,
        bounds: rp::Aabb,
        visit: &mut dyn FnMut(rp::ColliderHandle),
    ) {
        let own = &self.world.colliders[collider];
        let is_solid =
            |held: &rp::Collider| held.is_enabled() && !held.is_sensor() && held.deformable_mesh_ref().is_none();
        if !is_solid(own) {
            return;
        }
        let scene = self.world.query_pipeline();
        for (handle, other) in scene.intersect_aabb_conservative(bounds) {
            let collides = other.parent() != own.parent()
                && is_solid(other)
                && own.collision_groups().test(other.collision_groups())
                && ((own.active_hooks() | other.active_hooks()).is_empty() || self.book.may_touch(own, other))
                && own.parent().zip(other.parent()).is_none_or(|(a, b)| {
                    self.world.impulse_joints.joints_between(a, b).all(|(_, joint)| joint.data.contacts_enabled)
                });
            if collides {
                visit(handle);
            }
        }
    }

    pub(super) fn open_region(&self, islands: &mut Islands, region: &mut Region) {
        islands.obstacles.clear();
        islands.joint_indices.clear();
        region.island.clear();
        region.island.bodies.push(mb::Body::default());
        region.handles.clear();
        region.handles.push(None);
        region.leashes.clear();
        region.joints.clear();
        region.gears.clear();
        region.pairs.clear();
        region.extra_substeps = 0;
    }

    /// Makes an island of a seed and all that it may touch, with `room` for so many loose bodies, or leaves them to Rapier.
    pub(super) fn gather(&self, islands: &mut Islands, seed: rp::RigidBodyHandle, room: usize) {
        islands.regions.resize_with(islands.regions.len().max(islands.count + 1), Region::default);
        let mut region = std::mem::take(&mut islands.regions[islands.count]);
        self.open_region(islands, &mut region);
        self.add_mechanism(islands, &mut region, seed);
        let is_whole = self.add_neighbours(islands, &mut region, room);
        region.is_coupled = self.add_boundary_forces(islands, &mut region);
        if region.joints.is_empty() && (region.is_coupled || !is_whole) {
            let members = region.handles.iter().flatten().filter(|&&body| self.world.bodies[body].is_dynamic());
            members.for_each(|&body| islands.claim(body, Claim::Crowded));
            islands.regions[islands.count] = region;
            return islands.candidates.clear();
        }
        self.add_pairs(islands, &mut region);
        let mut members = region.handles.iter().flatten().filter(|&&body| self.world.bodies[body].is_dynamic());
        region.is_stopped = members.all(|&body| self.motion(body).parking == Parking::Ordered);
        islands.regions[islands.count] = region;
        islands.count += 1;
    }

    /// Adds a dynamic body and all that joints and gears tie it to.
    pub(super) fn add_mechanism(&self, islands: &mut Islands, region: &mut Region, seed: rp::RigidBodyHandle) {
        let (mut next_body, mut next_joint) = (region.handles.len(), region.joints.len());
        self.index_in(islands, region, seed);
        while next_body < region.handles.len() || next_joint < region.joints.len() {
            if let Some(&joint) = region.joints.get(next_joint) {
                next_joint += 1;
                self.gears_of(joint).for_each(|gear| self.add_gear(islands, region, gear, joint));
                continue;
            }
            let body = region.handles[next_body].filter(|_| region.island.bodies[next_body].is_dynamic());
            next_body += 1;
            for (node, _) in
                body.filter(|&body| self.motion(body).joints > 0).into_iter().flat_map(|body| self.joints_of(body))
            {
                self.add_joint(islands, region, node);
            }
        }
    }

    fn add_joint(&self, islands: &mut Islands, region: &mut Region, node: NodeId) -> Option<usize> {
        if let Some(&known) = islands.joint_indices.get(&node) {
            return Some(known);
        }
        let entry = self.book.joints.get(&node)?;
        if !entry.bodies.iter().all(|&body| self.world.bodies.get(body).is_some_and(rp::RigidBody::is_enabled)) {
            return None;
        }
        let mut joint = self.island_joint(entry, entry.bodies.map(|body| self.index_in(islands, region, body)));
        if entry.bodies.iter().any(|&body| self.motion(body).restarted) {
            joint.measure_speed(&region.island.bodies);
        }
        region.extra_substeps = region.extra_substeps.max(entry.spec.joint.extra_iterations);
        islands.joint_indices.insert(node, region.joints.len());
        region.joints.push(node);
        region.island.joints.push(joint);
        Some(region.joints.len() - 1)
    }

    /// Each of a gear's joints comes to it. The first to do so brings in the other, and the second joint adds the gear.
    fn add_gear(&self, islands: &mut Islands, region: &mut Region, node: NodeId, from: NodeId) {
        let entry = &self.book.joints[&node];
        let (joint, JointKind::Gear { ratio }) = (&entry.spec.joint, entry.spec.joint.kind) else { return };
        let ends = [joint.base, Some(joint.body)].map(|end| self.add_joint(islands, region, end?));
        if let ([Some(first), Some(second)], true) = (ends, from == joint.body) {
            let gear =
                mb::Gear { joints: [first, second], ratio: ratio.into(), state: entry.mesh, ..Default::default() };
            region.extra_substeps = region.extra_substeps.max(joint.extra_iterations);
            region.island.gears.push(gear);
            region.gears.push(node);
        }
    }

    /// The index of a body in the island, which it is added to if need be.
    fn index_in(&self, islands: &mut Islands, region: &mut Region, handle: rp::RigidBodyHandle) -> usize {
        let (held, motion, place) = (&self.world.bodies[handle], self.motion(handle), region.handles.len());
        if let Claim::Member { body, .. } = islands.claim_of(handle) {
            return body as usize;
        }
        let (pose, velocity, reach) = (motion.centred(held), motion.velocity, motion.reach.into());
        let mut body = mb::Body { pose, velocity, reach, jumped: motion.jumped, ..Default::default() };
        if held.is_dynamic() {
            islands.claim(handle, Claim::Member { region: islands.count as u32, body: place as u32 });
            (body.mass, body.inertia, body.force) = (held.mass().into(), tensor(held), self.force_on(held));
            (body.damping, body.locked) =
                ([held.linear_damping(), held.angular_damping()].map(f64::from), dim::locks(held));
        } else if *islands.obstacles.entry(handle).or_insert(place) != place {
            return islands.obstacles[&handle];
        } else if held.is_kinematic() && self.is_stepping {
            let (delta, trend) = (f64::from(self.book.delta), self.book.trends.get(&unpack(held.user_data)));
            let mean = mean_velocity(held, motion, delta);
            let change = trend.map_or(Vec6::ZERO, |trend| trend.change_at(mean));
            (body.velocity, body.acceleration) = (mean - change * 0.5, change * delta.recip());
        }
        region.handles.push(Some(handle));
        region.island.bodies.push(body);
        place
    }

    /// Adds the dynamic bodies that those of the island may touch, breadth first, and notes the pairs that may form.
    /// Returns whether there was room for all.
    fn add_neighbours(&self, islands: &mut Islands, region: &mut Region, room: usize) -> bool {
        let (mut loose, mut is_whole, mut next) = (usize::from(region.joints.is_empty()), true, 0);
        while let Some(&handle) = region.handles.get(next) {
            let leash = self.travel(handle) + MARGIN * self.book.settings.metre();
            region.leashes.push((leash.into(), region.island.bodies[next].pose));
            let body = handle.filter(|_| region.island.bodies[next].is_dynamic());
            next += 1;
            let first = islands.candidates.len();
            let reach = body.map_or(0.0, |body| leash + self.travel_around(&islands.body_scan, Some(body)));
            for &own in body.map_or(&[][..], |body| self.world.bodies[body].colliders()) {
                self.near(own, reach, &mut |other| islands.candidates.push([own, other]));
            }
            // The index is in an order that a restored world does not keep.
            islands.candidates[first..].sort_unstable_by_key(|pair| pair.map(rp::ColliderHandle::into_raw_parts));
            for place in first..islands.candidates.len() {
                let pair = islands.candidates[place];
                let Some(other) = self.world.colliders[pair[1]].parent() else { continue };
                let claim = islands.claim_of(other);
                let is_ours = matches!(claim, Claim::Member { region, .. } if region as usize == islands.count);
                let is_loose = self.motion(other).joints == 0;
                let is_refused = claim != Claim::None || (is_loose && loose >= room);
                if is_ours
                    || !self.world.bodies[other].is_dynamic()
                    || (is_refused && !is_whole)
                    || !self.may_meet(pair)
                {
                    continue;
                }
                if is_refused {
                    is_whole = false;
                } else {
                    loose += usize::from(is_loose);
                    self.add_mechanism(islands, region, other);
                }
            }
        }
        is_whole
    }

    /// Whether the colliders of two dynamic bodies are within Rapier's margin, or can close their gap in this step.
    fn may_meet(&self, pair: [rp::ColliderHandle; 2]) -> bool {
        if self.world.contact_pair(pair[0], pair[1]).is_some_and(rp::ContactPair::has_any_active_contact) {
            return true;
        }
        let held = pair.map(|collider| &self.world.colliders[collider]);
        let reach = self.travel(held[0].parent()) + self.travel(held[1].parent());
        let poses = pair.map(|collider| self.starting_pose(collider));
        reach > self.world.integration_parameters.prediction_distance()
            && held[0]
                .shape()
                .compute_aabb(&poses[0])
                .loosened(reach)
                .intersects(&held[1].shape().compute_aabb(&poses[1]))
            && !matches!(contact(&poses[0], held[0].shape(), &poses[1], held[1].shape(), reach), Ok(None))
    }

    /// Whether a pair is not one that a one-way platform lets through.
    pub(super) fn is_solid(&self, pair: [rp::ColliderHandle; 2]) -> bool {
        self.book.platforms.is_empty()
            || self.book.is_solid(&pair.map(|handle| {
                let held = &self.world.colliders[handle];
                let velocity = held.parent().map_or(Vec6::ZERO, |body| self.motion(body).velocity).linear();
                let one_way = self.entry_of(handle).and_then(|entry| entry.one_way);
                Side {
                    handle,
                    shape: held.shape(),
                    pose: self.starting_pose(handle),
                    velocity: narrow(velocity.as_vec3()),
                    one_way,
                }
            }))
    }

    fn add_pairs(&self, islands: &mut Islands, region: &mut Region) {
        let mut candidates = std::mem::take(&mut islands.candidates);
        let here = islands.count as u32;
        let member = |islands: &Islands, body| match islands.claim_of(body) {
            Claim::Member { region, body } if region == here => Some(body as usize),
            _ => None,
        };
        let is_dynamic = |collider: rp::ColliderHandle| {
            self.world.colliders[collider].parent().is_some_and(|body| self.world.bodies[body].is_dynamic())
        };
        for pair in candidates.iter_mut().filter(|pair| is_dynamic(pair[1])) {
            pair.sort_unstable_by_key(|collider| collider.into_raw_parts());
        }
        candidates.sort_unstable_by_key(|pair| pair.map(rp::ColliderHandle::into_raw_parts));
        candidates.dedup();
        for colliders in candidates.drain(..) {
            let bodies = colliders.map(|collider| self.world.colliders[collider].parent());
            let reach = self.travel(bodies[0]) + self.travel(bodies[1]) + MARGIN * self.book.settings.metre();
            let is_far = || {
                let [a, b] = colliders.map(|it| self.world.colliders[it].shape().compute_aabb(&self.starting_pose(it)));
                let end = widen(
                    self.world.colliders[colliders[1]].translation() - self.starting_pose(colliders[1]).translation,
                );
                !a.loosened(reach + end.length()).intersects(&b)
            };
            let is_outside =
                |body: &rp::RigidBodyHandle| self.world.bodies[*body].is_dynamic() && member(islands, *body).is_none();
            if bodies.iter().flatten().any(is_outside)
                || (!is_dynamic(colliders[1]) && is_far())
                || !self.is_solid(colliders)
            {
                continue;
            }
            let indices = bodies.map(|body| body.filter(|&body| !self.world.bodies[body].is_fixed()));
            let indices = indices.map(|body| body.map_or(0, |body| self.index_in(islands, region, body)));
            region.pairs.extend(Pair::new(self, colliders, indices));
        }
        islands.candidates = candidates;
    }
}
