//! The character controller. Rapier's own stalls now and then on level ground and on platforms, and its tolerances
//! do not follow the units, so this one is built on its shape casts.

use fourfold_messages::NodeId;
use glam::Vec3;

use super::dim::{narrow, narrow_pose, widen, widen_pose};
use super::engine::parry::bounding_volume::BoundingVolume;
use super::engine::parry::query::ShapeCastOptions;
use super::{Rapier, rp, unpack};
use crate::{Pose, Stride, Strode};

/// The gap that a character keeps, as a share of its size.
const SKIN: f32 = 0.005;
/// How many surfaces one move may slide along.
const SLIDES: usize = 4;

#[derive(Clone, Copy)]
struct Bump {
    collider: rp::ColliderHandle,
    point: Vec3,
    normal: Vec3,
}

struct Walker<'a> {
    scene: rp::QueryPipeline<'a>,
    shape: &'a dyn rp::Shape,
    stride: &'a Stride,
    skin: f32,
    /// The upward part of the normal of the steepest floor.
    level: f32,
}

impl Walker<'_> {
    fn pose(&self, position: Vec3) -> rp::Pose {
        narrow_pose(Pose { position, ..self.stride.pose })
    }

    /// Where a straight move ends, and what stopped it.
    fn sweep(&self, from: Vec3, way: Vec3) -> (Vec3, Option<Bump>) {
        let Some(direction) = way.try_normalize() else { return (from, None) };
        let reach = way.length() + self.skin;
        let options =
            ShapeCastOptions { stop_at_penetration: false, ..ShapeCastOptions::with_max_time_of_impact(reach) };
        let Some((collider, hit)) = self.scene.cast_shape(&self.pose(from), narrow(direction), self.shape, options)
        else {
            return (from + way, None);
        };
        let bump = Bump { collider, point: widen(hit.witness1), normal: widen(hit.normal1) };
        let short = self.skin / (-direction.dot(bump.normal)).max(0.25);
        (from + direction * (hit.time_of_impact - short).clamp(0.0, way.length()), Some(bump))
    }

    /// A round foot on the edge of a floor meets it at a slant, so the surface just beyond the edge is asked.
    fn is_floor(&self, bump: Bump) -> bool {
        let (up, upward) = (self.stride.up, bump.normal.dot(self.stride.up));
        if upward >= self.level || upward < 0.05 {
            return upward >= self.level;
        }
        let beyond = bump.point - bump.normal.reject_from_normalized(up).normalize_or_zero() * self.skin;
        let (ray, held) =
            (rp::Ray::new(narrow(beyond + up * self.skin), narrow(-up)), &self.scene.colliders[bump.collider]);
        let hit = held.shape().cast_ray_and_get_normal(held.position(), &ray, 2.0 * self.skin, true);
        hit.is_some_and(|hit| widen(hit.normal).dot(up) >= self.level)
    }

    fn floor_below(&self, from: Vec3, reach: f32) -> Option<(Vec3, Bump)> {
        let (end, bump) = self.sweep(from, -self.stride.up * reach);
        Some((end, bump.filter(|&bump| self.is_floor(bump))?))
    }

    /// Gets clear of whatever has moved into it. The solver moves dynamic bodies out of its way.
    fn free(&self, mut position: Vec3) -> Vec3 {
        let around = self.shape.compute_aabb(&self.pose(position)).loosened(self.skin);
        let mut near: smallvec::SmallVec<[_; 32]> = self.scene.intersect_aabb_conservative(around).collect();
        near.retain(|(_, other)| other.parent().is_none_or(|body| !self.scene.bodies[body].is_dynamic()));
        near.sort_unstable_by_key(|(_, other)| other.user_data);
        for (_, other) in near {
            let pose = self.pose(position);
            let contact = self.scene.dispatcher.contact(
                &pose.inv_mul(other.position()),
                self.shape,
                other.shape(),
                self.skin / 2.0,
            );
            if let Ok(Some(contact)) = contact {
                position -= widen(pose.rotation * contact.normal1) * (self.skin - contact.dist);
            }
        }
        position
    }

    /// Up, across and down again, if that ends on a floor that is no higher than a step.
    fn climb(&self, from: Vec3, way: Vec3) -> Option<Vec3> {
        let Stride { up, step_height, .. } = *self.stride;
        let (raised, _) = self.sweep(from, up * step_height);
        let (across, _) = self.sweep(raised, way);
        let (landed, floor) = self.floor_below(across, (raised - from).dot(up))?;
        let sole = self.shape.as_support_map().map_or_else(
            || {
                self.shape
                    .compute_aabb(&self.pose(from))
                    .vertices()
                    .map(|corner| widen(corner).dot(up))
                    .into_iter()
                    .fold(f32::MAX, f32::min)
            },
            |convex| widen(convex.support_point(&self.pose(from), narrow(-up))).dot(up),
        );
        (floor.point.dot(up) - sole <= step_height && across.distance(raised) > way.length() / 2.0).then_some(landed)
    }

    fn walk(&self, mut position: Vec3, mut way: Vec3, grounded: bool, bumps: &mut Vec<Bump>) -> Vec3 {
        let (up, wanted) = (self.stride.up, way);
        for _ in 0..SLIDES {
            let (end, bump) = self.sweep(position, way);
            (way, position) = (way - (end - position), end);
            let Some(bump) = bump else { break };
            if bump.normal.dot(up) >= self.level {
                way = way.reject_from_normalized(bump.normal);
            } else if let Some(landed) = grounded.then(|| self.climb(position, way)).flatten() {
                return landed;
            } else {
                // What is too steep is a wall, and sliding along it must not lift the character.
                let wall = bump.normal.reject_from_normalized(up).normalize_or(bump.normal);
                way = way.reject_from_normalized(wall);
                bumps.push(Bump { normal: wall, ..bump });
            }
            if way.dot(wanted) <= 0.0 {
                break;
            }
        }
        position
    }

    /// Returns where it ends, and the floor or the ceiling that stopped it.
    fn fall(&self, mut position: Vec3, mut way: Vec3) -> (Vec3, Option<Bump>) {
        for _ in 0..SLIDES {
            let (end, bump) = self.sweep(position, way);
            (way, position) = (way - (end - position), end);
            match bump {
                Some(bump) if !self.is_floor(bump) && bump.normal.dot(self.stride.up) > -self.level => {
                    way = way.reject_from_normalized(bump.normal);
                }
                stop => return (position, stop),
            }
        }
        (position, None)
    }

    /// How far a kinematic floor will take what stands on it in the coming step.
    fn carried(&self, floor: Bump) -> Vec3 {
        let Some(body) = self.scene.colliders[floor.collider].parent().map(|body| &self.scene.bodies[body]) else {
            return Vec3::ZERO;
        };
        let next = match body.body_type() {
            rp::RigidBodyType::KinematicPositionBased => *body.next_position(),
            rp::RigidBodyType::KinematicVelocityBased => body.predict_position_using_velocity(self.stride.delta),
            _ => return Vec3::ZERO,
        };
        let now = widen_pose(body.position());
        let local = now.rotation.conjugate() * (floor.point - now.position);
        widen_pose(&next) * local - now * local
    }

    fn go(&self, bumps: &mut Vec<Bump>) -> Strode {
        let Stride { pose, up, translation, snap_distance, .. } = *self.stride;
        let (rise, start) = (translation.dot(up), self.free(pose.position));
        let stood = rise <= 0.0 && self.floor_below(start, self.skin).is_some();
        let walked = self.walk(start, translation - up * rise, stood, bumps);
        let snapped = self.floor_below(walked, snap_distance).filter(|_| stood).map(|(end, floor)| (end, Some(floor)));
        let (mut end, stop) = snapped.unwrap_or_else(|| self.fall(walked, up * rise));
        let floor = stop.filter(|stop| stop.normal.dot(up) > 0.0);
        if let Some(carried) = floor.map(|floor| self.carried(floor)).filter(|&carried| carried != Vec3::ZERO) {
            let lift = carried.project_onto_normalized(up);
            end = self.walk(end, carried - lift, false, &mut Vec::new()) + lift;
        }
        // Rounding must not keep a character that stands still, and so the solver and the picture, at work.
        let moved = Some(end - pose.position).filter(|moved| floor.is_none() || moved.length() > self.skin / 200.0);
        Strode {
            translation: moved.unwrap_or_default(),
            grounded: floor.is_some(),
            hit_ceiling: stop.is_some() && floor.is_none(),
        }
    }
}

pub(super) fn move_character(solver: &mut Rapier, node: NodeId, stride: &Stride) -> Strode {
    let (world, book) = (&solver.world, &solver.book);
    let Some(own) = book.colliders.get(&node).map(|entry| &world.colliders[entry.handle]) else {
        return Strode::default();
    };
    let blocks = |_, other: &rp::Collider| {
        other.parent() != own.parent()
            && book.colliders.contains_key(&unpack(other.user_data))
            && book.may_touch(own, other)
    };
    let scene = world.query_pipeline_with_filter(rp::QueryFilter::new().exclude_sensors().predicate(&blocks));
    let (skin, level) =
        (own.shape().compute_local_aabb().extents().max_element() * SKIN, libm::cosf(stride.max_slope) - 1e-3);
    let mut bumps = Vec::new();
    let strode = Walker { scene, shape: own.shape(), stride, skin, level }.go(&mut bumps);

    for Bump { collider, point, normal } in bumps {
        let Some(handle) =
            solver.world.colliders[collider].parent().filter(|&body| solver.world.bodies[body].is_dynamic())
        else {
            continue;
        };
        let body = &mut solver.world.bodies[handle];
        let closing =
            (widen(body.velocity_at_point(narrow(point))) - stride.translation / stride.delta).dot(normal).max(0.0);
        let reduced = stride.mass * body.mass() / (stride.mass + body.mass());
        body.apply_impulse(narrow(-normal * closing * reduced), true);
    }
    strode
}
