//! Exact contacts with a long side, in 2D.
//!
//! Parry finds those of polygons and segments by an iteration whose rounding grows with the larger shape. On a side of tens of
//! metres its normal and its gap can be far off.

use rapier2d::parry::query::TrackedContact;
use rapier2d::parry::shape::{PackedFeatureId, PolygonalFeature};
use rapier2d::prelude as rp;

/// Corrects a manifold that Parry found, if one shape lies wholly over a side of the other. `pose` is the second shape as
/// the first sees it.
pub(super) fn refine_manifold(
    pose: &rp::Pose,
    [a, b]: [&dyn rp::Shape; 2],
    prediction: f32,
    manifold: &mut rp::ContactManifold,
) {
    _ = try_side(pose, [a, b], prediction, manifold, false)
        .or_else(|| try_side(&pose.inverse(), [b, a], prediction, manifold, true));
}

fn try_side(
    pose: &rp::Pose,
    [long, other]: [&dyn rp::Shape; 2],
    prediction: f32,
    manifold: &mut rp::ContactManifold,
    is_flipped: bool,
) -> Option<()> {
    let ends = long.as_segment().map(|segment| [segment.a, segment.b]);
    let corners = ends.as_ref().map(|ends| &ends[..]).or_else(|| Some(long.as_convex_polygon()?.points()))?;
    let ((features, radius), bounds) = (other.as_polygonal_feature_map()?, other.compute_local_aabb());
    let middle = pose * bounds.center();
    let sides = (0..corners.len()).map(|index| {
        let (origin, end) = (corners[index], corners[(index + 1) % corners.len()]);
        (index, origin, end, (origin - end).perp().normalize_or_zero())
    });
    let (index, origin, end, normal) =
        sides.max_by(|a, b| (middle - a.1).dot(a.3).total_cmp(&(middle - b.1).dot(b.3)))?;
    let (along, length) = (end - origin).normalize_and_length();
    let (place, reach) = ((middle - origin).dot(along), bounds.half_extents().length());
    if place < reach || place > length - reach {
        return None;
    }

    let (back, mut feature) = (pose.rotation.inverse() * -normal, PolygonalFeature::default());
    features.local_support_feature(back, &mut feature);
    let old: smallvec::SmallVec<[_; 2]> = manifold.points.drain(..).collect();
    let side = PackedFeatureId::face(index as u32);
    for (&own, &id) in feature.vertices.iter().zip(&feature.vids).take(feature.num_vertices) {
        let height = (pose * own - origin).dot(normal);
        if height - radius <= prediction {
            let (on_side, own) = (pose * own - normal * height, own + back * radius);
            manifold.points.push(TrackedContact::flipped(on_side, own, side, id, height - radius, is_flipped));
        }
    }
    manifold.match_contacts(&old);
    (manifold.local_n1, manifold.local_n2) = if is_flipped { (back, normal) } else { (normal, back) };
    Some(())
}
