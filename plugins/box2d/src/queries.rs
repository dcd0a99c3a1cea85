//! Questions about where things are. Box2D's own need its world to be mutable, and its casts stop 5 mm short.

use b2::collision::RayCastInput;
use b2::dynamic_tree::BoxCastInput;
use box2d_rust as b2;
use fourfold::glam::{DVec2, Vec2, Vec3};
use fourfold::solver::{Impact, Pose, QueryFilter};
use fourfold::{NodeId, Ray, Shape};

use crate::convex::{Convex, Gap};
use crate::frame::{Frame, aabb, from_b2, to_b2};
use crate::pieces::pieces;
use crate::solver::Box2d;

/// A cast ends within this many metres of what it meets, or after so many advances.
const NEAR: f32 = 1e-5;
const ADVANCES: u32 = 32;

/// What a query is made with. Its parts are measured from its origin, so that they are exact however far out that is.
pub(crate) struct Probe {
    pub(crate) origin: DVec2,
    pub(crate) parts: Vec<Convex>,
}

impl Probe {
    pub(crate) fn bounds(&self) -> [Vec2; 2] {
        Convex::bounds(self.parts.iter().copied())
    }

    /// Between something and the nearest of its parts, once those have been moved.
    pub(crate) fn gap(&self, to: &Convex, shift: Vec2) -> Option<Gap> {
        self.parts.iter().map(|part| to.gap(&part.shifted(shift))).min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}

/// How far a part can go in a direction before it meets another, if that is within reach.
fn cast(part: &Convex, direction: Vec2, reach: f32, other: &Convex) -> Option<(f32, Gap)> {
    let mut distance = 0.0;
    for left in (0..ADVANCES).rev() {
        let gap = other.gap(&part.shifted(direction * distance));
        let closing = -direction.dot(gap.normal);
        if gap.distance <= 0.0 || (closing > 0.0 && (gap.distance <= NEAR + distance * 1e-6 || left == 0)) {
            return Some((distance, gap));
        }
        distance =
            Some(distance + (gap.distance - NEAR / 2.0) / closing).filter(|&next| closing > 0.0 && next <= reach)?;
    }
    None
}

impl Box2d {
    pub(crate) fn probe(&self, shape: &Shape, scale: Vec3, pose: Pose) -> Probe {
        let Frame { position: origin, turn } = self.scale().frame_in(pose);
        let pieces = pieces(shape, scale, self.scale()).into_iter();
        Probe { origin, parts: pieces.map(|piece| piece.convex.placed(Frame { turn, ..Frame::IDENTITY })).collect() }
    }

    pub(crate) fn point_probe(&self, point: Vec3) -> Probe {
        Probe { origin: self.scale().point_in(point), parts: vec![Convex::new(&[Vec2::ZERO], 0.0)] }
    }

    /// One of Box2D's shapes, measured from an origin.
    pub(crate) fn convex_from(&self, shape: i32, origin: DVec2) -> Convex {
        let shape = &self.world.shapes[shape as usize];
        Convex::of(shape).placed(self.frame(shape.body_id).seen_from(origin))
    }

    /// The shapes that may be in a box, in the order of their nodes.
    pub(crate) fn shapes_in(&self, origin: DVec2, bounds: [Vec2; 2]) -> Vec<(NodeId, i32)> {
        let mut found = Vec::new();
        for tree in &self.world.broad_phase.trees {
            tree.query_all(aabb(origin, bounds), |_, shape| {
                found.push((self.state.surfaces.node(shape as i32), shape as i32));
                true
            });
        }
        found.sort_unstable();
        found
    }

    /// A reach in metres, less what is beyond everything.
    fn useful_reach(&self, origin: DVec2, [low, high]: [Vec2; 2], reach: f32) -> f32 {
        let (all, origin) = (b2::world::compute_world_bounds(&self.world).0, origin.as_vec2());
        let farthest =
            (from_b2(all.upper_bound) - origin - low).abs().max((from_b2(all.lower_bound) - origin - high).abs());
        (reach / self.scale().0).min(farthest.element_sum() + 1.0).min(1e18)
    }

    fn impact(&self, collider: NodeId, distance: f32, point: DVec2, normal: Vec2) -> Impact {
        Impact {
            collider,
            distance: distance * self.scale().0,
            point: self.scale().point_out(point),
            normal: normal.extend(0.0),
        }
    }

    /// Where a ray enters a shape, and the normal there. Unlike Box2D's, it also meets a chain from behind.
    pub(crate) fn ray_on(&self, shape: i32, origin: DVec2, direction: Vec2, reach: f32) -> Option<(f32, Vec2)> {
        let shape = &self.world.shapes[shape as usize];
        let frame = self.frame(shape.body_id);
        let input = RayCastInput {
            origin: to_b2(frame.local_point(origin)),
            translation: to_b2(frame.local_vector(direction) * reach),
            max_fraction: 1.0,
        };
        let hit = match &shape.geometry {
            b2::collision::ShapeGeometry::ChainSegment(link) => {
                b2::geometry::ray_cast_segment(&link.segment, &input, false)
            }
            _ => b2::shape::ray_cast_shape(&input, shape, b2::math_functions::TRANSFORM_IDENTITY),
        };
        hit.hit.then(|| (hit.fraction * reach, frame.turn.rotate(from_b2(hit.normal))))
    }

    /// Where a ray enters each collider, nearest first. If only the first is wanted, some of the rest are left out.
    pub(crate) fn trace(&self, ray: Ray, reach: f32, admit: QueryFilter<'_>, first_only: bool) -> Vec<Impact> {
        let (origin, direction, mut hits) = (self.scale().point_in(ray.origin), ray.direction.truncate(), Vec::new());
        let reach = self.useful_reach(origin, [Vec2::ZERO; 2], reach);
        let mut input =
            RayCastInput { origin: to_b2(origin.as_vec2()), translation: to_b2(direction * reach), max_fraction: 1.0 };
        for tree in &self.world.broad_phase.trees {
            tree.ray_cast(&input.clone(), u64::MAX, |_, _, shape| {
                let node = self.state.surfaces.node(shape as i32);
                if let Some((distance, normal)) =
                    self.ray_on(shape as i32, origin, direction, reach).filter(|_| admit(node))
                {
                    hits.push(self.impact(node, distance, origin + (direction * distance).as_dvec2(), normal));
                    if first_only {
                        input.max_fraction = input.max_fraction.min((distance / reach).max(f32::MIN_POSITIVE));
                    }
                }
                input.max_fraction
            });
        }
        hits.sort_by(|a, b| a.collider.cmp(&b.collider).then(a.distance.total_cmp(&b.distance)));
        hits.dedup_by_key(|hit| hit.collider);
        hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        hits
    }

    pub(crate) fn sweep(&self, probe: &Probe, direction: Vec2, reach: f32, admit: QueryFilter<'_>) -> Option<Impact> {
        let (reach, mut first) = (self.useful_reach(probe.origin, probe.bounds(), reach), None::<(f32, NodeId, Gap)>);
        let mut input = BoxCastInput {
            box_: aabb(probe.origin, probe.bounds()),
            translation: to_b2(direction * reach),
            max_fraction: 1.0,
        };
        for tree in &self.world.broad_phase.trees {
            tree.box_cast(&input.clone(), u64::MAX, |_, _, shape| {
                let (node, convex) =
                    (self.state.surfaces.node(shape as i32), self.convex_from(shape as i32, probe.origin));
                for (distance, gap) in probe.parts.iter().filter_map(|part| cast(part, direction, reach, &convex)) {
                    if first.is_none_or(|known| (distance, node) < (known.0, known.1)) && admit(node) {
                        first = Some((distance, node, gap));
                        input.max_fraction = (distance / reach).max(f32::MIN_POSITIVE);
                    }
                }
                input.max_fraction
            });
        }
        first.map(|(distance, node, gap)| self.impact(node, distance, probe.origin + gap.point.as_dvec2(), gap.normal))
    }

    pub(crate) fn overlapping(&self, probe: &Probe, admit: QueryFilter<'_>) -> Vec<NodeId> {
        let touches = |shape| {
            probe.gap(&self.convex_from(shape, probe.origin), Vec2::ZERO).is_some_and(|gap| gap.distance <= 0.0)
        };
        let near = self.shapes_in(probe.origin, probe.bounds()).into_iter();
        let mut nodes: Vec<_> =
            near.filter(|&(node, shape)| touches(shape) && admit(node)).map(|(node, _)| node).collect();
        nodes.dedup();
        nodes
    }

    /// It looks in a box that doubles until the nearest that it holds is nearer than its sides.
    pub(crate) fn closest(&self, point: Vec3, reach: f32, admit: QueryFilter<'_>) -> Option<Impact> {
        let probe = self.point_probe(point);
        let (reach, mut radius) = (self.useful_reach(probe.origin, probe.bounds(), reach), 0.25f32);
        loop {
            radius = (2.0 * radius).min(reach);
            let near = self
                .shapes_in(probe.origin, [-radius, radius].map(Vec2::splat))
                .into_iter()
                .filter(|&(node, _)| admit(node));
            let gaps = near.filter_map(|(node, shape)| {
                Some((node, probe.gap(&self.convex_from(shape, probe.origin), Vec2::ZERO)?))
            });
            match gaps.min_by(|a, b| a.1.distance.max(0.0).total_cmp(&b.1.distance.max(0.0))) {
                Some((node, gap)) if gap.distance <= 0.0 => {
                    return Some(self.impact(node, 0.0, probe.origin, Vec2::ZERO));
                }
                Some((node, gap)) if gap.distance <= radius => {
                    return Some(self.impact(node, gap.distance, probe.origin + gap.point.as_dvec2(), gap.normal));
                }
                _ if radius >= reach => return None,
                _ => {}
            }
        }
    }
}
