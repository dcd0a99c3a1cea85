//! Where polygons lie flush. Box2D finds the contacts of each polygon alone, so what slides from one to the next would strike
//! the edge between them. Those contacts are dropped.

use b2::types::BodyType;
use box2d_rust as b2;
use fourfold::glam::Vec2;
use fourfold::solver::character::CRACK;
use serde::{Deserialize, Serialize};

use crate::convex::Convex;
use crate::solver::Box2d;

/// How many metres of an edge, from its end, a neighbour must cover. A contact's point is no further than this from a corner
/// that it is at.
const COVERED: f32 = 0.012;

/// Two bits for each edge of a polygon, which say whether a neighbour lies against each of its ends.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Seams(u16);

/// Each end of each edge, with the way along that edge as far as must be covered, and its outward normal.
fn ends(convex: &Convex) -> impl Iterator<Item = (Vec2, Vec2, Vec2)> {
    convex.edges().flat_map(|([a, b], normal)| {
        [(a, b), (b, a)].map(|(end, other)| (end, ((other - end) / 2.0).clamp_length_max(COVERED), normal))
    })
}

impl Seams {
    /// Whether a contact pushes out through a seam.
    pub(crate) fn hide(self, convex: &Convex, point: Vec2, push: Vec2) -> bool {
        let is_face = || convex.edges().any(|(_, normal)| normal.dot(push) > 0.9999);
        ends(convex).enumerate().any(|(bit, (end, along, normal))| {
            let is_there = (point - end - along).dot(along) <= 0.0 && (point - end).dot(normal) >= -COVERED;
            self.0 >> bit & 1 == 1 && is_there && push.dot(normal) > 1e-3 && (push.dot(normal) > 0.9999 || !is_face())
        })
    }
}

impl Box2d {
    /// The solid polygons near one that cannot move relative to it, and that touch what it does.
    fn neighbours(&self, index: i32) -> Vec<i32> {
        let (shape, mut found) = (&self.world.shapes[index as usize], Vec::new());
        let (kind, body) = (self.kind(shape.body_id), &self.world.bodies[shape.body_id as usize]);
        let is_solid = |it: &b2::shape::Shape| {
            it.shape_type() == b2::collision::ShapeType::Polygon && it.sensor_index == b2::core::NULL_INDEX
        };
        if is_solid(shape) && (kind == BodyType::Static || body.shape_count > 1) {
            self.world.broad_phase.trees[kind as usize].query_all(shape.aabb, |_, other| {
                let other = &self.world.shapes[other as usize];
                let is_kin =
                    (kind == BodyType::Static || other.body_id == shape.body_id) && other.filter == shape.filter;
                found.extend((other.id != index && is_kin && is_solid(other)).then_some(other.id));
                true
            });
        }
        found
    }

    /// Marks a shape that has come, moved or is about to go, with its neighbours.
    pub(crate) fn mark_seams(&mut self, shape: i32) {
        let neighbours = self.neighbours(shape);
        self.state.unseamed.extend(neighbours.into_iter().chain([shape]));
    }

    pub(crate) fn find_seams(&mut self) {
        while let Some(index) = self.state.unseamed.pop_first() {
            let shape = &self.world.shapes[index as usize];
            let (own, frame, mut seams) = (Convex::of(shape), self.frame(shape.body_id), Seams::default());
            for other in self.neighbours(index) {
                let other = &self.world.shapes[other as usize];
                let (convex, there) = (Convex::of(other), self.frame(other.body_id));
                let gap = |point| {
                    convex.distance_to(if other.body_id == shape.body_id {
                        point
                    } else {
                        there.local_point(frame.point(point))
                    })
                };
                for (bit, (end, along, normal)) in ends(&own).enumerate() {
                    seams.0 |= u16::from(gap(end) <= CRACK && gap(end + along + normal * 1.1 * CRACK) <= 0.0) << bit;
                }
            }
            let body = shape.body_id;
            self.set_surface(index, seams);
            if seams != Seams::default() {
                self.refresh_contacts(body, index);
            }
        }
    }
}
