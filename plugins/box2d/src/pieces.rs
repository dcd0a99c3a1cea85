//! Cuts a shape into the convex pieces that Box2D takes.

use b2::collision::{Capsule, ChainSegment, Circle, Segment};
use b2::types::ShapeDef;
use b2::world::World;
use box2d_rust as b2;
use fourfold::glam::{Vec2, Vec3};
use fourfold::{Dimension, Mesh, Shape};
use serde::{Deserialize, Serialize};

use crate::convex::{Convex, MOST_CORNERS, area_of};
use crate::frame::{Frame, Scale, to_b2};

/// The least and the most metres that a piece extends.
const EXTENTS: [f32; 2] = [1e-6, 1e6];
/// Box2D refuses a segment of 5 mm or less.
const SHORTEST: f32 = 0.0051;

/// One of Box2D's shapes, in metres.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Piece {
    pub(crate) convex: Convex,
    /// For a link of a chain, which is solid from its right, the points before and after it.
    ghosts: Option<[Vec2; 2]>,
}

impl Piece {
    fn new(points: &[Vec2], radius: f32) -> Self {
        Self { convex: Convex::new(points, radius), ghosts: None }
    }

    pub(crate) fn placed(self, frame: Frame) -> Self {
        let ghosts = self.ghosts.map(|ghosts| ghosts.map(|it| frame.point(it).as_vec2()));
        Self { convex: self.convex.placed(frame), ghosts }
    }

    /// Adds it to a body. Far from its body's origin, rounding may have left nothing of it but a speck.
    pub(crate) fn create(&self, world: &mut World, body: b2::BodyId, def: &ShapeDef) -> b2::ShapeId {
        let (corners, radius) = (self.convex.corners(), self.convex.radius);
        let [point1, point2] = [corners[0], corners[corners.len() - 1]].map(to_b2);
        let segment = Segment { point1, point2 };
        let id = match (corners.len(), self.ghosts.map(|ghosts| ghosts.map(to_b2))) {
            (2, Some([ghost1, ghost2])) => {
                let link = ChainSegment { ghost1, segment, ghost2, ..ChainSegment::default() };
                b2::shape::create_chain_segment_shape(world, body, def, &link)
            }
            (2, None) if radius == 0.0 => b2::shape::create_segment_shape(world, body, def, &segment),
            (2, None) => {
                b2::shape::create_capsule_shape(world, body, def, &Capsule { center1: point1, center2: point2, radius })
            }
            (3.., _) if has_area(corners) => b2::shape::create_polygon_shape(world, body, def, &self.convex.polygon()),
            _ => b2::ShapeId::default(),
        };
        if id.is_non_null() {
            return id;
        }
        b2::shape::create_circle_shape(world, body, def, &Circle { center: point1, radius: radius.max(EXTENTS[0]) })
    }
}

fn has_area(corners: &[Vec2]) -> bool {
    area_of(corners).0 > EXTENTS[0] * EXTENTS[0]
}

/// The pieces of a shape at a scale, in its own space. One that is crushed flat is a speck.
pub(crate) fn pieces(shape: &Shape, scale: Vec3, unit: Scale) -> Vec<Piece> {
    let flat = |point: Vec2| (point * unit.vector_in(scale)).min(Vec2::splat(EXTENTS[1])).max(Vec2::splat(-EXTENTS[1]));
    let round = |radius, axial| {
        (Shape::scaled_radius(radius, scale, axial, Dimension::Two) / unit.0).clamp(EXTENTS[0], EXTENTS[1])
    };
    let mut pieces = match shape {
        Shape::Cuboid { size } => {
            let half = flat(size.truncate() / 2.0).abs().max(Vec2::splat(EXTENTS[0]));
            vec![Piece::new(&[-half, half.with_y(-half.y), half, half.with_x(-half.x)], 0.0)]
        }
        Shape::Sphere { radius } => vec![Piece::new(&[Vec2::ZERO], round(*radius, true))],
        Shape::Capsule { radius, length } => match flat(Vec2::Y * length / 2.0) {
            top if 2.0 * top.length() < SHORTEST => vec![Piece::new(&[Vec2::ZERO], round(*radius, false))],
            top => vec![Piece::new(&[-top, top], round(*radius, false))],
        },
        Shape::ConvexHull { points } => fan(&hull(points.iter().map(|point| flat(point.truncate())).collect())),
        Shape::TriangleMesh { mesh } => fill(mesh, &flat),
        Shape::Polygon { corners } => Mesh::polygon(corners).map_or(Vec::new(), |mesh| fill(&mesh, &flat)),
        Shape::Polyline { points } => thinned(points, &flat).windows(2).map(|ends| Piece::new(ends, 0.0)).collect(),
        Shape::Chain { points, closed } => {
            let mut points = thinned(points, &flat);
            // Our open side is to the left, and a mirror puts it on the other hand.
            if scale.x * scale.y > 0.0 {
                points.reverse();
            }
            chain(points, *closed)
        }
        Shape::Compound { parts } => {
            let placed = parts.iter().flat_map(|part| {
                let (pose, scale) = part.scaled_pose(scale);
                let frame = unit.frame_in(pose).within(EXTENTS[1].into());
                pieces(&part.shape, scale, unit).into_iter().map(move |piece| piece.placed(frame))
            });
            placed.collect()
        }
        _ => unreachable!("a solver is given only the shapes that it has"),
    };
    if pieces.is_empty() {
        pieces.push(Piece::new(&[Vec2::ZERO], EXTENTS[0]));
    }
    pieces
}

/// The points of a line, less those that are too near the one before.
fn thinned(points: &[Vec2], flat: &impl Fn(Vec2) -> Vec2) -> Vec<Vec2> {
    let mut points: Vec<_> = points.iter().copied().map(flat).collect();
    points.dedup_by(|next, kept| next.distance(*kept) < SHORTEST);
    points
}

fn chain(mut points: Vec<Vec2>, closed: bool) -> Vec<Piece> {
    if closed && points[0].distance(points[points.len() - 1]) < SHORTEST {
        points.pop();
    }
    let [first, second, ..] = points[..] else { return Vec::new() };
    let [last_but_one, last] = [2, 1].map(|back| points[points.len() - back]);
    if closed && points.len() > 2 {
        points.insert(0, last);
        points.extend([first, second]);
    } else {
        points.insert(0, 2.0 * first - second);
        points.push(2.0 * last - last_but_one);
    }
    points.windows(4).map(|it| Piece { ghosts: Some([it[0], it[3]]), ..Piece::new(&it[1..3], 0.0) }).collect()
}

/// Andrew's monotone chain. Box2D's hull takes at most eight points.
fn hull(mut points: Vec<Vec2>) -> Vec<Vec2> {
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut corners = Vec::new();
    for _ in 0..2 {
        let start = corners.len();
        for &point in &points {
            while let [.., before, last] = corners[start..]
                && Vec2::perp_dot(last - before, point - last) <= 0.0
            {
                corners.pop();
            }
            corners.push(point);
        }
        corners.pop();
        points.reverse();
    }
    corners
}

/// A convex polygon, in slices that have few enough corners.
fn fan(corners: &[Vec2]) -> Vec<Piece> {
    let starts = (1..corners.len().saturating_sub(1)).step_by(MOST_CORNERS - 2);
    let slices =
        starts.map(|start| [&corners[..1], &corners[start..corners.len().min(start + MOST_CORNERS - 1)]].concat());
    slices.filter(|slice| has_area(slice)).map(|slice| Piece::new(&slice, 0.0)).collect()
}

/// One convex polygon if the triangles make one, and otherwise each of them.
fn fill(mesh: &Mesh, flat: &impl Fn(Vec2) -> Vec2) -> Vec<Piece> {
    let points: Vec<_> = mesh.positions().map(|point| flat(point.truncate())).collect();
    let triangles =
        || mesh.indices().as_chunks::<3>().0.iter().map(|corners| corners.map(|corner| points[corner as usize]));
    let areas = || triangles().map(|corners| area_of(&corners).0);
    // The back of a solid covers what its front does, and would double its mass.
    let is_solid = areas().sum::<f32>().abs() < 1e-3 * areas().map(f32::abs).sum::<f32>();
    let front = triangles().filter(|corners| !is_solid || area_of(corners).0 > 0.0);
    let pieces: Vec<_> = front.flat_map(|corners| fan(&hull(corners.into()))).collect();
    let (area, outline) = (pieces.iter().map(|piece| area_of(piece.convex.corners()).0).sum::<f32>(), hull(points));
    if (area / area_of(&outline).0 - 1.0).abs() < 1e-4 { fan(&outline) } else { pieces }
}
