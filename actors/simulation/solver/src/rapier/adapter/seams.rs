//! Seams between flush shapes, on which nothing may catch.
//!
//! Two tiles side by side each have an edge at their seam, and a contact with that edge leans against the way that a body
//! is going. So a contact point is dropped if it lies on a neighbouring shape, and its own shape does not rise above the
//! plane in which that neighbour holds the body. Neighbours are the parts of one compound, the colliders of one dynamic
//! body, and all the colliders that nothing pushes.

use std::sync::Arc;

use fourfold_core::Layers;
use rustc_hash::FxHashMap;

use super::engine::parry::bounding_volume::BoundingVolume;
use super::engine::parry::query::{DefaultQueryDispatcher, PersistentQueryDispatcher};
use super::{Rapier, rp};
use crate::character::{CRACK, FACING, FOOTHOLD};

const LIP: f32 = 1e-4;
const HEADROOM: f32 = 0.1;
/// The share of its size by which Parry may misplace a point on the rim of a cylinder or a cone.
const RIM_ERROR: f32 = 0.02;

/// A dynamic body, or none for all else.
type Owner = Option<rp::RigidBodyHandle>;

#[derive(Clone)]
struct Member {
    /// On its owner.
    pose: rp::Pose,
    shape: rp::SharedShape,
    groups: [Layers; 2],
    one_way: Option<rp::Vector>,
}

/// Colliders that keep their places relative to each other.
#[derive(Clone, Default)]
struct Group {
    tree: rp::Bvh,
    members: Vec<Option<Member>>,
    vacant: Vec<u32>,
}

/// Finds a collider's neighbours from its shape, which is all that Rapier's narrow phase tells of it.
#[derive(Clone, Default)]
pub(super) struct Neighbours {
    groups: FxHashMap<Owner, Group>,
    /// By the address of a shape.
    places: FxHashMap<usize, (Owner, u32)>,
    addresses: FxHashMap<rp::ColliderHandle, usize>,
}

/// The neighbours, and the colliders that have changed since they were brought up to date. They follow from the rest of
/// the solver, so they are not saved.
#[derive(Clone, Default)]
pub(super) struct Seams {
    pub(super) neighbours: Arc<Neighbours>,
    /// None until the neighbours have been built.
    marked: Option<Vec<rp::ColliderHandle>>,
}

pub(super) fn address(shape: &dyn rp::Shape) -> usize {
    std::ptr::from_ref(shape).addr()
}

impl Seams {
    pub(super) fn mark(&mut self, collider: rp::ColliderHandle) {
        self.marked.take_if(|marked| marked.len() > 4 * self.neighbours.addresses.len() + 4096);
        self.marked.iter_mut().for_each(|marked| marked.push(collider));
    }
}

impl Rapier {
    pub(super) fn update_seams(&mut self) {
        let mut marked = self.seams.marked.take().unwrap_or_else(|| {
            self.seams.neighbours = Arc::default();
            self.world.colliders.iter().map(|(handle, _)| handle).collect()
        });
        marked.sort_unstable_by_key(|handle| handle.into_raw_parts());
        marked.dedup();
        while let Some(handle) = marked.pop() {
            let held = self.world.colliders.get(handle);
            let body = held.and_then(rp::Collider::parent).filter(|&body| self.world.bodies[body].is_dynamic());
            let siblings = body.map_or(&[][..], |body| self.world.bodies[body].colliders());
            let is_alone = siblings.len() == 1;
            let member = held.zip(self.entry_of(handle)).filter(|(held, _)| {
                !is_alone && !held.is_sensor() && self.is_in_range(super::dim::widen(held.translation()))
            });
            let member = member.map(|(held, entry)| Member {
                pose: *held.position_wrt_parent().filter(|_| body.is_some()).unwrap_or(held.position()),
                shape: held.shared_shape().clone(),
                groups: entry.groups,
                one_way: entry.one_way,
            });
            if member.is_some() && !self.seams.neighbours.groups.contains_key(&body) {
                marked.extend(siblings);
            }
            if member.is_some() || self.seams.neighbours.addresses.contains_key(&handle) {
                Arc::make_mut(&mut self.seams.neighbours).replace(handle, body, member);
            }
        }
        self.seams.marked = Some(marked);
    }
}

impl Neighbours {
    fn replace(&mut self, handle: rp::ColliderHandle, owner: Owner, member: Option<Member>) {
        if let Some((old_owner, slot)) = self.addresses.remove(&handle).and_then(|address| self.places.remove(&address))
            && let Some(group) = self.groups.get_mut(&old_owner)
        {
            group.tree.remove(slot);
            group.members[slot as usize] = None;
            group.vacant.push(slot);
            if group.vacant.len() == group.members.len() && (member.is_none() || owner != old_owner) {
                self.groups.remove(&old_owner);
            }
        }
        let Some(member) = member else { return };
        let group = self.groups.entry(owner).or_default();
        let slot = group.vacant.pop().unwrap_or(group.members.len() as u32);
        group.members.resize(group.members.len().max(slot as usize + 1), None);
        group.tree.insert(member.shape.compute_aabb(&member.pose), slot);
        self.addresses.insert(handle, address(&*member.shape));
        self.places.insert(address(&*member.shape), (owner, slot));
        group.members[slot as usize] = Some(member);
    }

    /// The group of a collider's shape and its slot in that, unless it is alone there.
    fn place_of(&self, shape: &dyn rp::Shape) -> Option<(&Group, u32)> {
        let place = self.places.get(&address(shape)).map(|(owner, slot)| (&self.groups[owner], *slot));
        place.filter(|(group, _)| group.members.len() - group.vacant.len() > 1)
    }

    /// Whether a collider's shape may have a seam.
    pub(super) fn has_any(&self, shape: &dyn rp::Shape) -> bool {
        has_parts(shape)
            || self.place_of(shape).is_some_and(|(group, slot)| {
                let Some(this) = &group.members[slot as usize] else { return false };
                let bounds = this.shape.compute_aabb(&this.pose);
                let bounds = bounds.loosened(1e-2 * bounds.extents().min_element());
                let meets = |other: &Member| other.shape.compute_aabb(&other.pose).intersects(&bounds);
                let mut others = group.tree.intersect_aabb(&bounds).filter(|&other| other != slot);
                others.any(|other| group.members[other as usize].as_ref().is_some_and(meets))
            })
    }

    /// Drops the points of a pair's manifolds that are on seams of one of its two shapes.
    pub(super) fn drop_ghosts(&self, pair: &Pair<'_>, side: usize, manifolds: &mut [rp::ContactManifold]) {
        let own = pair.shapes[side];
        let (group, has_parts) = (self.place_of(own), has_parts(own));
        if group.is_none() && !has_parts {
            return;
        }
        for manifold in manifolds.iter_mut().filter(|manifold| !manifold.points.is_empty()) {
            let (part, part_pose) = match side {
                0 => (manifold.subshape1, manifold.subshape_pos1()),
                _ => (manifold.subshape2, manifold.subshape_pos2()),
            };
            let part_pose = part_pose.copied().unwrap_or(rp::Pose::IDENTITY);
            let points = manifold.points.iter().map(|point| part_pose * [point.local_p1, point.local_p2][side]);
            let width = pair.seam_width(side, manifold);
            let bounds = rp::Aabb::from_points(points).loosened(width);
            if has_parts {
                visit_parts(own, &bounds, &mut |index, pose, shape| {
                    if index != part {
                        pair.drop_points_on(
                            side,
                            manifold,
                            &Neighbour { pose, shape, one_way: None, rounding: 0.0 },
                            width,
                        );
                    }
                });
            }
            let Some((group, slot, Some(this))) =
                group.map(|(group, slot)| (group, slot, &group.members[slot as usize]))
            else {
                continue;
            };
            let around = bounds.transform_by(&this.pose);
            let others = group.tree.intersect_aabb(&around).filter(|&other| other != slot);
            for other in
                others.filter_map(|other| group.members[other as usize].as_ref()).filter(|it| it.groups == this.groups)
            {
                let offset = this.pose.inv_mul(&other.pose);
                let rounding = 4.0 * f32::EPSILON * (this.pose.translation.length() + other.pose.translation.length());
                visit_parts(&*other.shape, &bounds.transform_by(&offset.inverse()), &mut |_, pose, shape| {
                    let one_way = other.one_way.map(|side| offset.rotation * side);
                    pair.drop_points_on(
                        side,
                        manifold,
                        &Neighbour { pose: offset * pose, shape, one_way, rounding },
                        width,
                    );
                });
            }
        }
    }
}

/// A convex shape beside one side of a pair, in that side's space.
struct Neighbour<'a> {
    pose: rp::Pose,
    shape: &'a dyn rp::Shape,
    one_way: Option<rp::Vector>,
    /// How far rounding may have put it off.
    rounding: f32,
}

/// Two shapes whose contacts are being found.
pub(super) struct Pair<'a> {
    pub(super) shapes: [&'a dyn rp::Shape; 2],
    /// The second as the first sees it.
    pub(super) pose: rp::Pose,
    pub(super) prediction: f32,
    pub(super) metre: f32,
}

impl Pair<'_> {
    /// How near to a neighbour of one side a point must be to count as on their seam.
    fn seam_width(&self, side: usize, manifold: &rp::ContactManifold) -> f32 {
        let mut error = 0.0;
        with_part(self.shapes[1 - side], [manifold.subshape2, manifold.subshape1][side], &mut |shape| {
            if super::dim::has_rim(shape) {
                error = RIM_ERROR * shape.compute_local_aabb().extents().max_element();
            }
        });
        CRACK * self.metre + error
    }

    /// Drops the points that lie on a neighbour of one side, if that holds the other side clear of them.
    fn drop_points_on(&self, side: usize, manifold: &mut rp::ContactManifold, neighbour: &Neighbour<'_>, width: f32) {
        let Neighbour { pose: neighbour_pose, shape: neighbour, one_way, rounding } = *neighbour;
        let parts = [manifold.subshape1, manifold.subshape2];
        let poses = [manifold.subshape_pos1(), manifold.subshape_pos2()]
            .map(|pose| pose.copied().unwrap_or(rp::Pose::IDENTITY));
        let place = |point: &rp::Contact| poses[side] * [point.local_p1, point.local_p2][side];
        let is_on_seam =
            |point: &rp::Contact| neighbour.distance_to_point(&neighbour_pose, place(point), true) <= width + rounding;
        if !manifold.points.iter().any(is_on_seam) {
            return;
        }
        let (mut held, other) = (rp::ContactManifold::new(), 1 - side);
        let visitor = neighbour_pose.inv_mul(&(if side == 0 { self.pose } else { self.pose.inverse() } * poses[other]));
        with_part(self.shapes[other], parts[other], &mut |shape| {
            _ = DefaultQueryDispatcher.contact_manifold_convex_convex(
                &visitor,
                neighbour,
                shape,
                None,
                None,
                self.prediction,
                &mut held,
            );
            super::dim::refine_manifold(&visitor, [neighbour, shape], self.prediction, &mut held);
        });
        let (Some(support), Some(own)) = (held.find_deepest_contact(), manifold.find_deepest_contact()) else { return };
        let (up, level) = (neighbour_pose.rotation * held.local_n1, neighbour_pose * support.local_p1);
        let agreement = up.dot(poses[side].rotation * [manifold.local_n1, manifold.local_n2][side]);
        if one_way.is_some_and(|side| up.dot(side) < FACING || support.dist < -FOOTHOLD * self.metre) {
            return;
        }
        // Over a crack each side holds the body, and the nearer one must stay.
        if agreement > 1.0 - 1e-6 || (agreement > 0.9 && own.dist <= support.dist) {
            return;
        }
        let (headroom, lip) = (HEADROOM * self.metre, LIP * self.metre + rounding);
        manifold.points.retain(|point| {
            let above =
                poses[side].inverse_transform_point(place(point) + up * ((level - place(point)).dot(up) + headroom));
            let mut clearance = 0.0;
            with_part(self.shapes[side], parts[side], &mut |shape| {
                clearance = shape.distance_to_local_point(above, true)
            });
            !(is_on_seam(point) && clearance >= headroom - lip)
        });
    }
}

/// Whether a shape has seams of its own that Parry does not smooth.
fn has_parts(shape: &dyn rp::Shape) -> bool {
    matches!(shape.shape_type(), rp::ShapeType::Compound | rp::ShapeType::Polyline)
}

/// Calls `visit` with one part of a shape, or with the whole of a shape that has no list of parts.
pub(super) fn with_part(shape: &dyn rp::Shape, part: u32, visit: &mut dyn FnMut(&dyn rp::Shape)) {
    match shape.as_composite_shape() {
        Some(composite) => composite.map_part_at(part, &mut |_, shape, _| visit(shape)),
        None => match shape.as_heightfield() {
            Some(field) => super::dim::with_cell(field, part, visit),
            None => visit(shape),
        },
    }
}

/// Calls `visit` with the index, the pose and the shape of each convex part of a shape that may be in a box.
pub(super) fn visit_parts(
    shape: &dyn rp::Shape,
    bounds: &rp::Aabb,
    visit: &mut dyn FnMut(u32, rp::Pose, &dyn rp::Shape),
) {
    if let Some(composite) = shape.as_composite_shape() {
        for part in composite.bvh().intersect_aabb(bounds) {
            composite.map_part_at(part, &mut |pose, shape, _| {
                visit(part, pose.copied().unwrap_or(rp::Pose::IDENTITY), shape)
            });
        }
    } else if let Some(field) = shape.as_heightfield() {
        field.map_elements_in_local_aabb(bounds, &mut |part, shape| visit(part, rp::Pose::IDENTITY, shape));
    } else {
        visit(0, rp::Pose::IDENTITY, shape);
    }
}
