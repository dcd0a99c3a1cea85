//! Contacts of small shapes in 3D, found between larger copies of them.
//!
//! Parry's tolerances are fixed lengths. It takes any two edges of about 2 cm as parallel, and so misses where they cross, and
//! its normal between a ball and a hull of that size is many degrees off.

use rapier3d::parry::query::details::{contact_manifold_cuboid_cuboid, contact_manifold_pfm_pfm};
use rapier3d::parry::shape::{PolygonalFeature, PolygonalFeatureMap, ShapeType, SupportMap};
use rapier3d::prelude as rp;

/// Two shapes are small if the product of their sizes is under this.
const SMALL: f32 = 0.04;
/// As a share of the smaller shape.
const FAR_OFF: f32 = 0.01;

/// A convex shape without its rounding, times a factor. A ball's is a point.
struct Core<'a> {
    shape: &'a dyn PolygonalFeatureMap,
    radius: f32,
    factor: f32,
}

impl<'a> Core<'a> {
    fn of(shape: &'a dyn rp::Shape, factor: f32) -> Option<Self> {
        static POINT: rp::Segment = rp::Segment { a: rp::Vector::ZERO, b: rp::Vector::ZERO };
        let (shape, radius) = match shape.as_ball() {
            Some(ball) => (&POINT as _, ball.radius),
            None => shape.as_polygonal_feature_map()?,
        };
        Some(Self { shape, radius: radius * factor, factor })
    }
}

impl SupportMap for Core<'_> {
    fn local_support_point(&self, direction: rp::Vector) -> rp::Vector {
        self.shape.local_support_point(direction) * self.factor
    }
}

impl PolygonalFeatureMap for Core<'_> {
    fn local_support_feature(&self, direction: rp::Vector, feature: &mut PolygonalFeature) {
        self.local_support_feature_toward(direction, direction, feature);
    }

    fn local_support_feature_toward(&self, direction: rp::Vector, hint: rp::Vector, feature: &mut PolygonalFeature) {
        self.shape.local_support_feature_toward(direction, hint / self.factor, feature);
        feature.vertices.iter_mut().for_each(|corner| *corner *= self.factor);
    }
}

/// Finds a manifold again if its shapes are small, and returns whether they are. One with a triangle stays unless its depth is
/// far off, since only Parry knows which normals its mesh allows.
pub(super) fn find_again(
    pose: &rp::Pose,
    [a, b]: [&dyn rp::Shape; 2],
    [size_a, size_b]: [f32; 2],
    prediction: f32,
    manifold: &mut rp::ContactManifold,
) -> bool {
    if size_a * size_b >= SMALL {
        return false;
    }
    // A power of two rounds nothing.
    let factor = ((4.0 / (size_a * size_b).sqrt()).min(1e9) as u32).next_power_of_two() as f32;
    let has = |kind| a.shape_type() == kind || b.shape_type() == kind;
    let is_exact = if has(ShapeType::Ball) {
        !has(ShapeType::ConvexPolyhedron)
    } else {
        a.as_capsule().and(b.as_capsule()).is_some()
    };
    let Some((first, second)) = Core::of(a, factor).zip(Core::of(b, factor)).filter(|_| !is_exact) else {
        return true;
    };
    let (pose, prediction) = (rp::Pose::from_parts(pose.translation * factor, pose.rotation), prediction * factor);
    let (old, normals) = (std::mem::take(&mut manifold.points), (manifold.local_n1, manifold.local_n2));
    if let Some((a, b)) = a.as_cuboid().zip(b.as_cuboid()) {
        let [a, b] = [a, b].map(|cuboid| rp::Cuboid::new(cuboid.half_extents * factor));
        contact_manifold_cuboid_cuboid(&pose, &a, &b, prediction, manifold);
    } else {
        contact_manifold_pfm_pfm(&pose, &first, first.radius, None, &second, second.radius, None, prediction, manifold);
        // The last point is the nearest, and the others come of taking a ball's centre for an edge.
        if has(ShapeType::Ball) {
            manifold.points.drain(..manifold.points.len().saturating_sub(1));
        }
    }
    for point in &mut manifold.points {
        (point.local_p1, point.local_p2) = (point.local_p1 / factor, point.local_p2 / factor);
        point.dist /= factor;
    }
    let depth = |points: &[rp::Contact]| points.iter().map(|point| -point.dist).fold(0.0, f32::max);
    if has(ShapeType::Triangle) && (depth(&old) - depth(&manifold.points)).abs() < FAR_OFF * size_a.min(size_b) {
        (manifold.points, (manifold.local_n1, manifold.local_n2)) = (old, normals);
    } else {
        manifold.match_contacts(&old);
    }
    true
}
