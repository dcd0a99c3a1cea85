//! What is in a character's way: sweeps and contacts of its shape, which heed one-way platforms and one-sided chains.

use std::cell::RefCell;

use glam::Vec3;
use smallvec::SmallVec;

use super::dim::{self, narrow, narrow_pose, widen};
use super::engine::parry::bounding_volume::BoundingVolume;
use super::engine::parry::query::{DefaultQueryDispatcher, PersistentQueryDispatcher, QueryDispatcher};
use super::hooks::{FACING, FOOTHOLD};
use super::seams::{CRACK, visit_parts};
use super::{Rapier, rp};
use crate::Pose;

/// A cast ends within this share of the character's size from what it meets, or after so many advances.
const NEAR: f32 = 5e-4;
const ADVANCES: u32 = 12;
/// It stops at most this many skins short of what it meets at a glancing angle.
const GLANCE: f32 = 4.0;

/// Where a character meets a collider.
#[derive(Clone, Copy)]
pub(super) struct CharacterHit {
    pub(super) collider: rp::ColliderHandle,
    pub(super) point: Vec3,
    /// It points at the character.
    pub(super) normal: Vec3,
}

/// A convex part of a collider, with the side from which it is solid if it has only one.
struct Part<'a> {
    collider: rp::ColliderHandle,
    pose: rp::Pose,
    shape: &'a dyn rp::Shape,
    side: Option<Vec3>,
}

/// The scene as one character meets it. Points are measured from where its move begins, so that a short one far from the
/// origin is not lost in rounding.
#[derive(Clone, Copy)]
pub(super) struct Obstacles<'a> {
    pub(super) solver: &'a Rapier,
    pub(super) own: &'a rp::Collider,
    pub(super) start: Pose,
    /// Room to work in.
    pub(super) manifold: &'a RefCell<rp::ContactManifold>,
    /// A body that is left out, since it moves along with the character.
    pub(super) ignored: Option<rp::RigidBodyHandle>,
}

impl Obstacles<'_> {
    pub(super) fn pose(&self, position: Vec3) -> rp::Pose {
        narrow_pose(Pose { position, ..self.start })
    }

    pub(super) fn pose_of(&self, collider: rp::ColliderHandle) -> rp::Pose {
        let pose = self.solver.world.colliders[collider].position();
        rp::Pose::from_parts(pose.translation - narrow(self.start.position), pose.rotation)
    }

    /// Calls `visit` with all that may be in a box, in an order that a restored world keeps.
    fn visit(&self, bounds: rp::Aabb, visit: &mut dyn FnMut(&Part<'_>)) {
        let (solver, own) = (self.solver, self.own);
        let rounding = self.start.position.abs().max_element() * f32::EPSILON;
        let (scene, around) = (solver.world.query_pipeline(), bounds.translated(narrow(self.start.position)));
        let mut near: SmallVec<[_; 32]> = scene.intersect_aabb_conservative(around.loosened(rounding)).collect();
        near.sort_unstable_by_key(|(_, other)| other.user_data);
        for (collider, other) in near {
            let is_apart = other.parent() != own.parent() && (self.ignored.is_none() || other.parent() != self.ignored);
            let blocks = is_apart && other.is_enabled() && !other.is_sensor() && solver.book.may_touch(own, other);
            let Some(entry) = solver.entry_of(collider).filter(|_| blocks) else { continue };
            let (pose, whole) = (self.pose_of(collider), other.shape());
            visit_parts(whole, &bounds.transform_by(&pose.inverse()), &mut |_, offset, shape| {
                let side = entry.one_way.or_else(|| dim::is_one_sided(whole).then(|| dim::solid_side(shape)));
                let part =
                    Part { collider, pose: pose * offset, shape, side: side.map(|side| widen(pose.rotation * side)) };
                // Rounding grows with the size of a shape, so only the part of a slab or a segment that is near is given.
                let near = || bounds.transform_by(&part.pose.inverse()).loosened(bounds.extents().max_element());
                if let Some(line) = shape.as_segment() {
                    let Some(line) = near().clip_segment(line.a, line.b) else { return };
                    let pose = part.pose * rp::Pose::from_translation(line.a);
                    return visit(&Part { pose, shape: &rp::Segment::new(rp::Vector::ZERO, line.b - line.a), ..part });
                }
                let Some(slab) = shape.as_cuboid() else { return visit(&part) };
                if let Some(near) = slab.local_aabb().intersection(&near()) {
                    let pose = part.pose * rp::Pose::from_translation(near.center());
                    visit(&Part { pose, shape: &rp::Cuboid::new(near.half_extents()), ..part });
                }
            });
        }
    }

    /// How far the character can go along a direction and stay `skin` from everything, and what stops it, if that is within
    /// `length`. It is negative if the character is too near already.
    pub(super) fn clearance(&self, from: Vec3, direction: Vec3, length: f32, skin: f32) -> Option<(f32, CharacterHit)> {
        let reach = length + GLANCE * skin;
        let (pose, shape, mut first) = (self.pose(from), self.own.shape(), None::<(f32, CharacterHit)>);
        self.visit(shape.compute_swept_aabb(&pose, &self.pose(from + direction * reach)), &mut |part| {
            let Some((distance, bump)) = self.cast(part, from, direction, reach) else { return };
            let is_solid = part.side.is_none_or(|side| {
                let facing = bump.normal.dot(side);
                distance > 0.0 && facing > FACING && (facing > 0.9999 || !self.is_on_passed_seam(bump, from))
            });
            let clear = distance - skin / (-direction.dot(bump.normal)).max(GLANCE.recip());
            if is_solid && first.map_or(clear <= length, |(known, _)| clear < known) {
                first = Some((clear, bump));
            }
        });
        first
    }

    /// Whether a bump is where a one-way platform meets another, which the character is part of the way through.
    fn is_on_passed_seam(&self, bump: CharacterHit, position: Vec3) -> bool {
        let (mut bounds, mut found) = (self.own.shape().compute_aabb(&self.pose(position)), false);
        let crack = CRACK * self.solver.book.settings.metre() + NEAR * bounds.extents().max_element();
        bounds.take_point(narrow(bump.point));
        self.visit(bounds, &mut |part| {
            found |= part.side.is_some()
                && part.collider != bump.collider
                && part.shape.distance_to_point(&part.pose, narrow(bump.point), true) <= crack
                && self.gap(part, position, 0.0).is_some();
        });
        found
    }

    /// The gap between a part and the character at a position, if it is within reach, and where on the part that is.
    fn gap(&self, part: &Part<'_>, position: Vec3, reach: f32) -> Option<(f32, CharacterHit)> {
        let (shape, pose) = (self.own.shape(), part.pose.inv_mul(&self.pose(position)));
        let mut manifold = self.manifold.borrow_mut();
        manifold.clear();
        manifold.local_n1 = rp::Vector::ZERO;
        // A manifold is the more exact, but two boxes have none until they face each other, and a compound has several.
        if DefaultQueryDispatcher
            .contact_manifold_convex_convex(&pose, part.shape, shape, None, None, reach, &mut manifold)
            .is_ok()
        {
            dim::refine_manifold(&pose, [part.shape, shape], reach, &mut manifold);
        }
        let (gap, point, normal) = match manifold.find_deepest_contact() {
            Some(nearest) => (nearest.dist, nearest.local_p1, manifold.local_n1),
            None => {
                let found = DefaultQueryDispatcher.contact(&pose, part.shape, shape, reach).ok()??;
                (found.dist, found.point1, found.normal1)
            }
        };
        let bump = CharacterHit {
            collider: part.collider,
            point: widen(part.pose * point),
            normal: widen(part.pose.rotation * normal),
        };
        (gap <= reach && bump.normal.is_normalized()).then_some((gap, bump))
    }

    /// How far along a direction the character would meet a part, if that is within reach. It goes on by the gap that is left
    /// each time. Parry's own cast takes a miss by a centimetre for a hit, and misses some hits.
    fn cast(&self, part: &Part<'_>, from: Vec3, direction: Vec3, reach: f32) -> Option<(f32, CharacterHit)> {
        let (near, mut distance) = (NEAR * self.own.shape().compute_local_aabb().extents().max_element(), 0.0);
        for left in (0..ADVANCES).rev() {
            let (gap, bump) = self.gap(part, from + direction * distance, reach - distance + near)?;
            let closing = Some(-direction.dot(bump.normal)).filter(|&closing| closing > 1e-3)?;
            if gap <= near * closing || left == 0 {
                return Some(((distance + gap / closing).max(0.0), bump));
            }
            distance = Some(distance + gap / closing - near / 2.0).filter(|&distance| distance <= reach)?;
        }
        None
    }

    /// Where the character is once it is `clearance` from all that is nearer than `least`, or has moved into it. The solver
    /// moves dynamic bodies out of its way. `way` is its move in this step, which lasts `delta`.
    pub(super) fn free(&self, [least, clearance]: [f32; 2], way: Vec3, delta: f32) -> Vec3 {
        let (solver, shape, mut position) = (self.solver, self.own.shape(), Vec3::ZERO);
        self.visit(shape.compute_aabb(&self.pose(position)).loosened(clearance), &mut |part| {
            let body = solver.world.colliders[part.collider].parent();
            if body.is_some_and(|body| solver.world.bodies[body].is_dynamic()) {
                return;
            }
            let Some((gap, bump @ CharacterHit { normal, .. })) = self.gap(part, position, least) else { return };
            // A platform that has risen into its feet lifts it. One that it is passing through does not.
            let is_solid = part.side.is_none_or(|side| {
                let rise =
                    body.map_or(0.0, |body| solver.motion(body).velocity.linear().as_vec3().dot(side).max(0.0)) * delta;
                let depth = rise + FOOTHOLD * solver.book.settings.metre();
                normal.dot(side) > 0.7
                    && way.dot(side) <= rise
                    && gap > -depth
                    && (normal.dot(side) > 0.9999 || !self.is_on_passed_seam(bump, position))
            });
            if is_solid {
                position += normal * (clearance - gap);
            }
        });
        position
    }
}
