//! What the character controller needs to know of Rapier's world.

use std::cell::RefCell;

use fourfold_core::NodeId;
use fourfold_multibody as mb;
use fourfold_scene3d::Ray;
use glam::Vec3;
use smallvec::SmallVec;

use super::dim::{self, narrow, narrow_pose, widen, widen_pose};
use super::engine::parry::bounding_volume::BoundingVolume;
use super::engine::parry::query::{DefaultQueryDispatcher, PersistentQueryDispatcher, QueryDispatcher};
use super::motion::{centring, normalized, precise};
use super::seams::visit_parts;
use super::{Rapier, bodies, rp, unpack};
use crate::character::{self, CharacterHit, CharacterScene, Obstacle, ObstacleShape};
use crate::{CharacterMove, MoveRequest, Pose, Push};

/// The world as one character meets it.
struct Scene<'a> {
    solver: &'a Rapier,
    own: &'a rp::Collider,
    stride: &'a MoveRequest,
    /// Room to work in.
    manifold: &'a RefCell<rp::ContactManifold>,
}

/// A convex part of a collider.
struct Part<'a> {
    scene: &'a Scene<'a>,
    pose: rp::Pose,
    shape: &'a dyn rp::Shape,
}

impl ObstacleShape for Part<'_> {
    fn gap(&self, position: Vec3, reach: f32) -> Option<(f32, Vec3, Vec3)> {
        let (part, scene) = (self, self.scene);
        let (shape, pose) = (scene.own.shape(), part.pose.inv_mul(&scene.pose(position)));
        let mut manifold = scene.manifold.borrow_mut();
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
        (gap <= reach).then(|| (gap, widen(part.pose * point), widen(part.pose.rotation * normal)))
    }

    fn distance_to(&self, point: Vec3) -> f32 {
        self.shape.distance_to_point(&self.pose, narrow(point), true)
    }
}

impl Scene<'_> {
    fn pose(&self, position: Vec3) -> rp::Pose {
        narrow_pose(Pose { position, ..self.stride.pose })
    }

    fn pose_of(&self, collider: &rp::Collider) -> rp::Pose {
        rp::Pose::from_parts(collider.translation() - narrow(self.stride.pose.position), collider.position().rotation)
    }

    fn collider(&self, node: NodeId) -> &rp::Collider {
        &self.solver.world.colliders[self.solver.book.colliders[&node].handle]
    }
}

impl CharacterScene for Scene<'_> {
    fn metre(&self) -> f32 {
        self.solver.book.settings.metre()
    }

    fn widths(&self) -> [f32; 2] {
        let extents = self.own.shape().compute_local_aabb().extents();
        [extents.min_element(), extents.max_element()]
    }

    fn bounds(&self, position: Vec3) -> [Vec3; 2] {
        let bounds = self.own.shape().compute_aabb(&self.pose(position));
        [bounds.mins, bounds.maxs].map(widen)
    }

    fn lowest(&self, position: Vec3, up: Vec3) -> f32 {
        let (shape, pose) = (self.own.shape(), self.pose(position));
        match shape.as_support_map() {
            Some(convex) => widen(convex.support_point(&pose, narrow(-up))).dot(up),
            None => {
                shape.compute_aabb(&pose).vertices().map(|it| widen(it).dot(up)).into_iter().fold(f32::MAX, f32::min)
            }
        }
    }

    fn visit(&self, [low, high]: [Vec3; 2], visit: &mut dyn FnMut(&Obstacle<'_>)) {
        let (solver, own, start, bounds) =
            (self.solver, self.own, self.stride.pose.position, rp::Aabb::new(narrow(low), narrow(high)));
        let (scene, around) = (solver.world.query_pipeline(), bounds.translated(narrow(start)));
        let mut near: SmallVec<[_; 32]> =
            scene.intersect_aabb_conservative(around.loosened(start.abs().max_element() * f32::EPSILON)).collect();
        near.sort_unstable_by_key(|(_, other)| other.user_data);
        for (handle, other) in near {
            let blocks = other.parent() != own.parent()
                && other.is_enabled()
                && !other.is_sensor()
                && solver.book.may_touch(own, other);
            let Some(entry) = solver.entry_of(handle).filter(|_| blocks) else { continue };
            let (pose, whole, held) =
                (self.pose_of(other), other.shape(), other.parent().map(|body| &solver.world.bodies[body]));
            let (collider, is_dynamic) = (unpack(other.user_data), held.is_some_and(rp::RigidBody::is_dynamic));
            let body = held.filter(|body| !body.is_fixed()).map(|body| unpack(body.user_data));
            let velocity = other.parent().map_or(Vec3::ZERO, |body| solver.motion(body).velocity.linear().as_vec3());
            visit_parts(whole, &bounds.transform_by(&pose.inverse()), &mut |_, offset, shape| {
                let side = entry.one_way.or_else(|| dim::is_one_sided(whole).then(|| dim::solid_side(shape)));
                let (side, pose) = (side.map(|side| widen(pose.rotation * side)), pose * offset);
                let mut visit = |pose, shape: &dyn rp::Shape| {
                    visit(&Obstacle {
                        collider,
                        body,
                        is_dynamic,
                        velocity,
                        side,
                        shape: &Part { scene: self, pose, shape },
                    });
                };
                // Rounding grows with the size of a shape, so only the part of a slab or a segment that is near is given.
                let near = || bounds.transform_by(&pose.inverse()).loosened(bounds.extents().max_element());
                if let Some(line) = shape.as_segment() {
                    let Some(line) = near().clip_segment(line.a, line.b) else { return };
                    return visit(
                        pose * rp::Pose::from_translation(line.a),
                        &rp::Segment::new(rp::Vector::ZERO, line.b - line.a),
                    );
                }
                let Some(slab) = shape.as_cuboid() else { return visit(pose, shape) };
                if let Some(near) = slab.local_aabb().intersection(&near()) {
                    visit(pose * rp::Pose::from_translation(near.center()), &rp::Cuboid::new(near.half_extents()));
                }
            });
        }
    }

    fn normal_along(&self, collider: NodeId, ray: Ray, reach: f32) -> Option<Vec3> {
        let (held, ray) = (self.collider(collider), rp::Ray::new(narrow(ray.origin), narrow(ray.direction)));
        // Inside, a hull gives a normal that faces the ray.
        let hit = super::queries::cast_ray_at(held.shape(), &self.pose_of(held), &ray, reach)?;
        (hit.time_of_impact > 0.0).then(|| widen(hit.normal))
    }

    fn carried(&self, floor: CharacterHit, point: Vec3) -> (Vec3, Vec3) {
        let (solver, delta) = (self.solver, self.stride.delta);
        let held = self.collider(floor.collider);
        let belt = widen(held.rotation() * solver.book.colliders[&floor.collider].surface_velocity);
        let belt = belt.reject_from_normalized(floor.normal) * delta;
        let Some(handle) = held.parent() else { return (belt, Vec3::ZERO) };
        let (body, motion) = (&solver.world.bodies[handle], solver.motion(handle));
        let now = motion.centred(body);
        let next = match body.body_type() {
            rp::RigidBodyType::KinematicPositionBased if body.next_position() != body.position() => {
                normalized(precise(widen_pose(body.next_position()))) * centring(body)
            }
            // It makes up the last step's move. The floor has lifted or lowered it already.
            rp::RigidBodyType::KinematicPositionBased if motion.is_late && !body.is_sleeping() => {
                let last =
                    solver.book.trends.get(&unpack(body.user_data)).map_or(mb::Vec6::ZERO, |trend| trend.velocity);
                let level = last.linear().reject_from_normalized(self.stride.up.as_dvec3());
                now.advanced(mb::Vec6::new(level, last.angular()), delta.into())
            }
            rp::RigidBodyType::KinematicVelocityBased => now.advanced(motion.velocity, delta.into()),
            // To follow one that only trembles would keep it awake.
            rp::RigidBodyType::Dynamic if !solver.is_settling(handle) => now.advanced(motion.velocity, delta.into()),
            _ => return (belt, Vec3::ZERO),
        };
        let (turn, arm) = (
            next.rotation * now.rotation.conjugate(),
            point.as_dvec3() + self.stride.pose.position.as_dvec3() - now.position,
        );
        let swing = if next.rotation == now.rotation { glam::DVec3::ZERO } else { turn * arm - arm };
        (belt + (next.position - now.position + swing).as_vec3(), mb::log(turn).as_vec3())
    }
}

pub(super) fn move_character(solver: &mut Rapier, node: NodeId, stride: &MoveRequest) -> CharacterMove {
    solver.update_masses();
    solver.book.have_characters_moved = true;
    let manifold = std::cell::RefCell::new(solver.spare_manifold.take().unwrap_or_default());
    let own = solver.book.colliders.get(&node).map(|entry| &solver.world.colliders[entry.handle]);
    let Some(own) = own.filter(|own| own.is_enabled() && solver.is_in_range(stride.pose.position + stride.translation))
    else {
        return CharacterMove::default();
    };
    let (moved, hits) = character::slide(&Scene { solver, own, stride, manifold: &manifold }, stride);
    solver.spare_manifold = Some(manifold.into_inner());
    for (hit, body) in hits.into_iter().filter_map(|hit| Some((hit, hit.body?))) {
        if let Some(handle) = solver.handle(body).filter(|&handle| solver.world.bodies[handle].is_dynamic()) {
            bodies::push(solver, body, Push::Impulse(hit.impulse_on(&bodies::state(solver, handle), stride, &moved)));
        }
    }
    moved
}
