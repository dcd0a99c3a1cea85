//! Exact contacts of a round shape or a hull with a flat face, in 3D.
//!
//! Parry finds them by an iteration whose rounding grows with the larger shape. On a wide slab its normal can be several
//! degrees off, which throws a fast wheel into the air, and where two shapes just touch it may find nothing. It also takes
//! any two edges of about 2 cm as parallel, and misses where they cross, so small faces are magnified for it.

use rapier3d::parry::query::details::contact_manifold_cuboid_cuboid;
use rapier3d::parry::query::{DefaultQueryDispatcher, PersistentQueryDispatcher, TrackedContact};
use rapier3d::parry::shape::{PolygonalFeature, ShapeType};
use rapier3d::prelude as rp;

/// A face is taken if the cosine between its normal and the one that Parry found is over this.
const ALIKE: f32 = 0.9;
/// An edge or a face lies flat on a face if its slope is under this.
const FLAT: f32 = 0.02;
/// Two boxes are magnified if the product of their sizes is under this.
const SMALL: f32 = 0.04;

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

fn size(shape: &dyn rp::Shape) -> f32 {
    shape.compute_local_aabb().extents().max_element()
}

/// The factor that brings two shapes to a size at which Parry's tolerances do no harm. It is a power of two, so it rounds
/// nothing.
fn magnification(a: &dyn rp::Shape, b: &dyn rp::Shape) -> f32 {
    ((4.0 / (size(a) * size(b)).sqrt()).min(1e9) as u32).next_power_of_two() as f32
}

/// Brings points that were found between magnified shapes back to their true size.
fn shrink(manifold: &mut rp::ContactManifold, factor: f32) {
    for point in &mut manifold.points {
        (point.local_p1, point.local_p2) = (point.local_p1 / factor, point.local_p2 / factor);
        point.dist /= factor;
    }
}

/// Corrects a manifold that Parry found. `pose` is the second shape as the first sees it.
pub(super) fn refine_manifold(
    pose: &rp::Pose,
    [a, b]: [&dyn rp::Shape; 2],
    prediction: f32,
    manifold: &mut rp::ContactManifold,
) {
    if let Some((first, second)) = a.as_cuboid().zip(b.as_cuboid()) {
        if 4.0 * first.half_extents.max_element() * second.half_extents.max_element() < SMALL {
            let (factor, old) = (magnification(a, b), std::mem::take(&mut manifold.points));
            let [first, second] = [first, second].map(|cuboid| rp::Cuboid::new(cuboid.half_extents * factor));
            let pose = rp::Pose::from_parts(pose.translation * factor, pose.rotation);
            contact_manifold_cuboid_cuboid(&pose, &first, &second, prediction * factor, manifold);
            shrink(manifold, factor);
            manifold.match_contacts(&old);
        }
        return;
    }
    if (is_plain(a) && is_plain(b)) || [a, b].iter().any(|shape| shape.as_polygonal_feature_map().is_none()) {
        return;
    }
    let is_refined = [size(b) > size(a), size(b) <= size(a)].into_iter().any(|is_flipped| {
        let pair = match is_flipped {
            true if is_faceted(b) => Pair { pose: pose.inverse(), faceted: b, other: a, is_flipped, prediction },
            false if is_faceted(a) => Pair { pose: *pose, faceted: a, other: b, is_flipped, prediction },
            _ => return false,
        };
        let found = if is_flipped { manifold.local_n2 } else { manifold.local_n1 };
        let middle = pair.pose * pair.other.compute_local_aabb().center();
        let outwards = middle - pair.faceted.project_local_point(middle, true).point;
        pair.try_face(outwards, manifold).or_else(|| pair.try_face(found, manifold)).is_some()
    });
    // Parry clears the normal when its iteration fails.
    if !is_refined && manifold.points.is_empty() && manifold.local_n1 == rp::Vector::ZERO {
        let nudge = pose.translation.normalize_or_zero() * (2e-4 * size(a).min(size(b)));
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
    /// Whether the faceted shape is the manifold's second.
    is_flipped: bool,
    prediction: f32,
}

impl Pair<'_> {
    /// Puts the manifold on the face that looks most along a direction, if that is where the two meet.
    fn try_face(&self, direction: rp::Vector, manifold: &mut rp::ContactManifold) -> Option<()> {
        let Self { pose, faceted, other, is_flipped, prediction } = *self;
        let (direction, (features, radius)) = (direction.try_normalize()?, other.as_polygonal_feature_map()?);
        let (mut face, mut feature) = (PolygonalFeature::default(), PolygonalFeature::default());
        faceted.as_polygonal_feature_map()?.0.local_support_feature(direction, &mut face);
        let [origin, second, third, _] = face.vertices;
        let normal = (second - origin).cross(third - origin).try_normalize().filter(|_| face.num_vertices > 2)?;
        let normal = normal * normal.dot(direction).signum();
        let back = pose.rotation.inverse() * -normal;
        features.local_support_feature(back, &mut feature);

        let corners = feature.vertices.map(|corner| pose * corner);
        let corners = &corners[..feature.num_vertices];
        let height = |corner: &rp::Vector| (corner - origin).dot(normal);
        let (rounding, slack) = (4.0 * f32::EPSILON * size(faceted), 1e-3 * size(other).min(size(faceted)));
        let is_over =
            |corner: &rp::Vector| faceted.distance_to_local_point(corner - normal * height(corner), true) <= rounding;
        let (lowest, is_within) = (corners.iter().map(height).fold(f32::MAX, f32::min), corners.iter().all(is_over));
        let overhangs = || corners.iter().any(|corner| height(corner) <= lowest + slack && is_over(corner));
        let clipped = if is_within { rp::ContactManifold::new() } else { self.clip(&face, &feature, normal) };
        let span = corners.iter().map(|corner| corner.distance(corners[0])).fold(0.0, f32::max);
        // A rod between two pads has neither end over them.
        let is_flat = corners.iter().all(|corner| height(corner) <= lowest + FLAT * span);
        let crossing = clipped.find_deepest_contact().map(|point| point.dist).filter(|_| is_flat);
        let is_upon = is_within || overhangs();
        let lowest = crossing.filter(|_| !is_upon).unwrap_or(lowest);
        // Across a gap the face is the nearest part. Within an overlap, another may be a shorter way out.
        let found = if is_flipped { manifold.local_n2 } else { manifold.local_n1 };
        let is_nearest = lowest - radius > -10.0 * slack || (!manifold.points.is_empty() && normal.dot(found) > ALIKE);
        // At an inner edge of a mesh Parry turns the normal upright, but keeps a point that is not under the shape.
        let is_beside = is_plain(faceted) && corners.len() <= 2 && normal.dot(found) > 0.9999;
        if !(is_nearest && (is_upon || is_beside || crossing.is_some())) {
            return None;
        }

        let old = std::mem::replace(&mut manifold.points, clipped.points);
        manifold.points.extend(corners.iter().enumerate().filter(|(_, corner)| is_over(corner)).map(
            |(index, corner)| {
                let (on_face, own) = (corner - normal * height(corner), feature.vertices[index]);
                TrackedContact::flipped(on_face, own, face.fid, feature.vids[index], height(corner), is_flipped)
            },
        ));
        for point in &mut manifold.points {
            *if is_flipped { &mut point.local_p1 } else { &mut point.local_p2 } += back * radius;
            point.dist -= radius;
        }
        manifold.points.retain(|point| point.dist <= prediction);
        manifold.match_contacts(&old);
        (manifold.local_n1, manifold.local_n2) = if is_flipped { (back, normal) } else { (normal, back) };
        Some(())
    }

    /// Where the edges of the face cross those of the other shape's feature, and the face's corners that are under that.
    fn clip(&self, face: &PolygonalFeature, feature: &PolygonalFeature, normal: rp::Vector) -> rp::ContactManifold {
        let (factor, mut found) = (magnification(self.faceted, self.other), rp::ContactManifold::new());
        let [face, feature] =
            [face, feature].map(|it| PolygonalFeature { vertices: it.vertices.map(|corner| corner * factor), ..*it });
        let pose = rp::Pose::from_parts(self.pose.translation * factor, self.pose.rotation);
        let back = pose.rotation.inverse() * -normal;
        PolygonalFeature::contacts(&pose, &pose.inverse(), normal, back, &face, &feature, &mut found, self.is_flipped);
        shrink(&mut found, factor);
        // Parry takes a round face as a square, so it cannot tell which corners of the other shape are over one.
        found.points.retain(|point| !if self.is_flipped { point.fid1 } else { point.fid2 }.is_vertex());
        found
    }
}
