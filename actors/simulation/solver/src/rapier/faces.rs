//! Exact contacts of a round shape or a hull with a flat face, in 3D.
//!
//! Parry finds them by an iteration whose rounding grows with the larger shape. On a wide slab its normal can be several
//! degrees off, which throws a fast wheel into the air, and where two shapes just touch it may find nothing.

use rapier3d::parry::query::{DefaultQueryDispatcher, PersistentQueryDispatcher, TrackedContact};
use rapier3d::parry::shape::{PackedFeatureId, ShapeType, SupportMap};
use rapier3d::prelude as rp;
use smallvec::SmallVec;

use super::magnify;
use super::polygon::{Overlap, Polygon};

/// A face is taken if the cosine between its normal and the one that Parry found is over this.
const ALIKE: f32 = 0.9;
/// An edge or a face lies flat on a face if its slope is under this.
const FLAT: f32 = 0.02;

fn is_plain(shape: &dyn rp::Shape) -> bool {
    matches!(shape.shape_type(), ShapeType::Cuboid | ShapeType::Triangle)
}

pub(super) fn has_rim(shape: &dyn rp::Shape) -> bool {
    matches!(shape.shape_type(), ShapeType::Cylinder | ShapeType::Cone)
}

/// Whether it has a flat face.
fn is_faceted(shape: &dyn rp::Shape) -> bool {
    is_plain(shape) || has_rim(shape) || shape.shape_type() == ShapeType::ConvexPolyhedron
}

/// Whether Parry found no points for a pair with a hull, and its normal proves that there are none.
fn are_apart(pose: &rp::Pose, shapes: [&dyn rp::Shape; 2], prediction: f32, manifold: &rp::ContactManifold) -> bool {
    let ([Some(a), Some(b)], Some(normal)) = (shapes.map(|it| it.as_support_map()), manifold.local_n1.try_normalize())
    else {
        return false;
    };
    manifold.points.is_empty()
        && shapes.iter().any(|shape| shape.as_convex_polyhedron().is_some())
        && (b.support_point(pose, -normal) - a.local_support_point(normal)).dot(normal) > 0.999 * prediction
}

/// Corrects a manifold that Parry found. `pose` is the second shape as the first sees it.
pub(super) fn refine_manifold(
    pose: &rp::Pose,
    [a, b]: [&dyn rp::Shape; 2],
    prediction: f32,
    manifold: &mut rp::ContactManifold,
) {
    if are_apart(pose, [a, b], prediction, manifold) {
        return;
    }
    // A hull's bounds take a pass over its corners, so they are found once.
    let bounds = [a, b].map(|shape| shape.compute_local_aabb());
    let sizes @ [size_a, size_b] = bounds.map(|it| it.extents().max_element());
    let is_small = magnify::find_again(pose, [a, b], sizes, prediction, manifold);
    let are_plain = is_plain(a) && is_plain(b);
    if (are_plain && !is_small && a.shape_type() == b.shape_type())
        || [a, b].iter().any(|shape| shape.as_polygonal_feature_map().is_none())
    {
        return;
    }
    // Parry chooses well between plain faces, but may have left a triangle unclipped.
    let bears = |shape: &dyn rp::Shape, other: &dyn rp::Shape, is_no_smaller: bool| match are_plain {
        true => shape.as_triangle().is_some() && (other.as_triangle().is_none() || is_no_smaller),
        false => is_faceted(shape),
    };
    let is_refined = [size_b > size_a, size_b <= size_a].into_iter().any(|is_flipped| {
        let pair = match is_flipped {
            true if bears(b, a, size_b >= size_a) => {
                Pair { pose: pose.inverse(), faceted: b, other: a, sizes: [size_b, size_a], is_flipped, prediction }
            }
            false if bears(a, b, size_a >= size_b) => {
                Pair { pose: *pose, faceted: a, other: b, sizes, is_flipped, prediction }
            }
            _ => return false,
        };
        let found = if is_flipped { manifold.local_n2 } else { manifold.local_n1 };
        let middle = pair.pose * bounds[usize::from(!is_flipped)].center();
        let outwards = middle - pair.faceted.project_local_point(middle, true).point;
        pair.try_face(outwards, manifold).or_else(|| pair.try_face(found, manifold)).is_some()
    });
    // Two triangles have no depth, so Parry may part them sideways, by any distance.
    if let Some((first, second)) = a.as_triangle().zip(b.as_triangle()).filter(|_| !is_refined) {
        let (larger, found) = if size_a >= size_b { (first, manifold.local_n1) } else { (second, manifold.local_n2) };
        if larger.normal().is_some_and(|normal| normal.dot(found).abs() < FLAT) {
            manifold.points.clear();
        }
    }
    // Parry clears the normal when its iteration fails.
    if !is_refined && !are_plain && manifold.points.is_empty() && manifold.local_n1 == rp::Vector::ZERO {
        let nudge = pose.translation.normalize_or_zero() * (2e-4 * size_a.min(size_b));
        let nudged = rp::Pose::from_parts(pose.translation + nudge, pose.rotation);
        _ = DefaultQueryDispatcher.contact_manifold_convex_convex(&nudged, a, b, None, None, prediction, manifold);
        let normal = manifold.local_n1;
        manifold.points.iter_mut().for_each(|point| point.dist -= nudge.dot(normal));
    }
}

struct Pair<'a> {
    /// The other shape as the faceted one sees it.
    pose: rp::Pose,
    faceted: &'a dyn rp::Shape,
    other: &'a dyn rp::Shape,
    /// Those of the faceted shape and of the other.
    sizes: [f32; 2],
    /// Whether the faceted shape is the manifold's second.
    is_flipped: bool,
    prediction: f32,
}

impl Pair<'_> {
    /// Puts the manifold on the face that looks most along a direction, if that is where the two meet.
    fn try_face(&self, direction: rp::Vector, manifold: &mut rp::ContactManifold) -> Option<()> {
        let Self { pose, faceted, other, sizes, is_flipped, prediction } = *self;
        let direction = direction.try_normalize()?;
        let (face, _) = Polygon::facing(faceted, direction)?;
        let normal = face.normal().map(|normal| normal * normal.dot(direction).signum())?;
        let back = pose.rotation.inverse() * -normal;
        let (mut feature, radius) = Polygon::facing(other, back)?;
        feature.corners.iter_mut().for_each(|corner| *corner = pose * *corner);

        // A hull's lowest corner need not be on the face that looks most downwards.
        let mut corners = feature.corners.clone();
        let tip = other.as_convex_polyhedron().map(|hull| pose * hull.local_support_point(back));
        corners.extend(tip.filter(|tip| !feature.corners.contains(tip)));
        let height = |point: &rp::Vector| (point - face.corners[0]).dot(normal);
        let (rounding, slack) = (4.0 * f32::EPSILON * sizes[0], 1e-3 * sizes[0].min(sizes[1]));
        let is_over = |corner: &rp::Vector| match has_rim(faceted) {
            true => faceted.distance_to_local_point(corner - normal * height(corner), true) <= rounding,
            false => face.covers(*corner, normal, rounding),
        };
        let (lowest, is_within) = (corners.iter().map(height).fold(f32::MAX, f32::min), corners.iter().all(is_over));
        let is_upon = is_within || corners.iter().any(|corner| height(corner) <= lowest + slack && is_over(corner));
        let mut overlaps = if is_within { SmallVec::new() } else { face.overlaps(&feature, normal) };
        // A rod between two pads has neither end over them.
        let span = corners.iter().map(|corner| corner.distance(corners[0])).fold(0.0, f32::max);
        let is_flat = corners.iter().all(|corner| height(corner) <= lowest + FLAT * span);
        let crossing = overlaps.iter().map(|it| height(&it.point)).reduce(f32::min).filter(|_| is_flat);
        let lowest = crossing.filter(|_| !is_upon).unwrap_or(lowest);
        // Across a gap the face is the nearest part. Within an overlap, another may be a shorter way out.
        let found = if is_flipped { manifold.local_n2 } else { manifold.local_n1 };
        let is_clear = lowest - radius > -10.0 * slack;
        let is_nearest = is_clear || (!manifold.points.is_empty() && normal.dot(found) > ALIKE);
        // At an inner edge of a mesh Parry turns the normal upright, but keeps a point that is not under the shape, and has
        // none for a side that is about to swing down.
        let is_upright = normal.dot(found) > 0.9999;
        let is_beside = match faceted.shape_type() {
            ShapeType::Triangle => is_upright || manifold.points.is_empty() || (is_clear && !overlaps.is_empty()),
            kind => kind == ShapeType::Cuboid && corners.len() <= 2 && is_upright,
        };
        if !(is_nearest && (is_upon || is_beside || crossing.is_some())) {
            return None;
        }

        let over = corners.iter().enumerate().filter(|(_, corner)| is_over(corner));
        overlaps.extend(
            over.map(|(index, &point)| Overlap { point, ids: [face.id, PackedFeatureId::vertex(index as u32)] }),
        );
        let old: SmallVec<[_; 8]> = manifold.points.drain(..).collect();
        for Overlap { point, ids } in overlaps.into_iter().filter(|it| height(&it.point) - radius <= prediction) {
            let (on_face, own) = (point - normal * height(&point), pose.inverse_transform_point(point) + back * radius);
            manifold.points.push(TrackedContact::flipped(
                on_face,
                own,
                ids[0],
                ids[1],
                height(&point) - radius,
                is_flipped,
            ));
        }
        manifold.match_contacts(&old);
        (manifold.local_n1, manifold.local_n2) = if is_flipped { (back, normal) } else { (normal, back) };
        Some(())
    }
}
