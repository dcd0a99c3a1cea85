//! The faces and edges of convex shapes in 3D, and where two of them overlap.
//!
//! Parry's own have at most four corners, which is only part of a hull's face, and its clipping misses short edges.

use rapier3d::parry::shape::{PackedFeatureId, PolygonalFeature};
use rapier3d::prelude as rp;
use smallvec::SmallVec;

/// Of a face with more corners than this, evenly spaced ones are taken.
const CORNER_LIMIT: usize = 32;

/// A convex face, an edge or a point.
pub(super) struct Polygon {
    pub(super) id: PackedFeatureId,
    /// In order round it, either way.
    pub(super) corners: SmallVec<[rp::Vector; 8]>,
}

/// A point at which two polygons overlap, on the second, with the part of each that it is on.
pub(super) struct Overlap {
    pub(super) point: rp::Vector,
    pub(super) ids: [PackedFeatureId; 2],
}

impl Polygon {
    /// The part of a shape that looks most along a direction, and the radius by which the shape is rounded beyond it. A round
    /// face is taken as a square.
    pub(super) fn facing(shape: &dyn rp::Shape, direction: rp::Vector) -> Option<(Self, f32)> {
        let Some(hull) = shape.as_convex_polyhedron() else {
            let ((features, radius), mut feature) = (shape.as_polygonal_feature_map()?, PolygonalFeature::default());
            features.local_support_feature(direction, &mut feature);
            return Some((Self { id: feature.fid, corners: feature.vertices[..feature.num_vertices].into() }, radius));
        };
        let (mut index, mut most) = (0, f32::MIN);
        for (other, face) in hull.faces().iter().enumerate() {
            let along = face.normal.dot(direction);
            if along >= most {
                (index, most) = (other, along);
            }
        }
        let face = hull.faces().get(index)?;
        let (first, count) = (face.first_vertex_or_edge as usize, face.num_vertices_or_edges as usize);
        let corners =
            hull.vertices_adj_to_face()[first..first + count].iter().step_by(count.div_ceil(CORNER_LIMIT).max(1));
        let corners = corners.map(|&corner| hull.points()[corner as usize]).collect();
        Some((Self { id: PackedFeatureId::face(index as u32), corners }, 0.0))
    }

    /// One way or the other. An edge has none.
    pub(super) fn normal(&self) -> Option<rp::Vector> {
        let origin = *self.corners.first()?;
        self.edges().map(|[from, to]| (from - origin).cross(to - origin)).sum::<rp::Vector>().try_normalize()
    }

    fn edges(&self) -> impl Iterator<Item = [rp::Vector; 2]> {
        let count = self.corners.len();
        let edge = move |index: usize| [self.corners[index], self.corners[(index + 1) % count]];
        (0..if count > 2 { count } else { count.saturating_sub(1) }).map(edge)
    }

    /// Whether a point is within `slack` of being inside, as seen along a direction.
    pub(super) fn covers(&self, point: rp::Vector, direction: rp::Vector, slack: f32) -> bool {
        let sides =
            || self.edges().map(|[from, to]| (to - from).normalize_or_zero().cross(point - from).dot(direction));
        self.corners.len() > 2 && (sides().all(|side| side >= -slack) || sides().all(|side| side <= slack))
    }

    /// Where this face's edges cross another polygon's, and its corners that the other covers, as seen along its normal.
    pub(super) fn overlaps(&self, other: &Self, normal: rp::Vector) -> SmallVec<[Overlap; 8]> {
        let mut found = SmallVec::new();
        for (first, [from, to]) in self.edges().enumerate() {
            for (second, [start, end]) in other.edges().enumerate() {
                let area = |a: rp::Vector, b: rp::Vector| a.cross(b).dot(normal);
                let whole = area(to - from, end - start);
                let shares = [end - start, to - from].map(|edge| area(start - from, edge) / whole);
                if shares.iter().all(|share| (0.0..=1.0).contains(share)) {
                    let ids = [first, second].map(|edge| PackedFeatureId::edge(edge as u32));
                    found.push(Overlap { point: start.lerp(end, shares[1]), ids });
                }
            }
        }
        let Some(slant) = other.normal().filter(|slant| slant.dot(normal).abs() > 0.1) else { return found };
        for (index, &corner) in
            self.corners.iter().enumerate().filter(|(_, corner)| other.covers(**corner, normal, 0.0))
        {
            let point = corner + normal * ((other.corners[0] - corner).dot(slant) / normal.dot(slant));
            found.push(Overlap { point, ids: [PackedFeatureId::vertex(index as u32), other.id] });
        }
        found
    }
}
