//! The character controller, for any solver that can say what is near a shape and how far from it. Rapier's own stalls now and
//! then on level ground and on platforms, and its tolerances do not follow the units.
//!
//! Every point here is measured from where the move begins, so that a short move far from the origin is not lost in rounding.

mod controller;
mod obstacles;

use fourfold_core::NodeId;
use fourfold_scene3d::Ray;
use glam::Vec3;
use smallvec::SmallVec;

use crate::{BodyState, Pose};
pub use controller::slide;

/// How many metres something may have sunk into a one-way platform, and still be on it.
pub const FOOTHOLD: f32 = 0.01;
/// The least share of a normal that is towards the solid side of a one-way platform.
pub const FACING: f32 = 0.1;
/// The widest gap, in metres, between two colliders that lie flush.
pub const CRACK: f32 = 1e-3;

/// A move that a character wants to make.
#[derive(Clone, Copy, Debug)]
pub struct MoveRequest {
    /// Of its collider, in the space of its physics world.
    pub pose: Pose,
    /// How far it wants to go.
    pub translation: Vec3,
    /// The part of that which it keeps from a floor that it has left.
    pub drift: Vec3,
    /// Against gravity.
    pub up: Vec3,
    /// The steepest floor, in radians.
    pub max_slope: f32,
    /// The highest step that it climbs.
    pub step_height: f32,
    /// Whether it keeps to a floor that falls away under it.
    pub snaps: bool,
    /// Whether it stood on a floor at the end of its last move.
    pub was_grounded: bool,
    /// With which it pushes bodies.
    pub mass: f32,
    /// The length of the step.
    pub delta: f32,
}

/// The move that it could make.
#[derive(Clone, Copy, Debug, Default)]
pub struct CharacterMove {
    /// How far it goes.
    pub translation: Vec3,
    /// What its floor turns it by, as an axis times an angle.
    pub turn: Vec3,
    /// The velocity at which its floor carries it.
    pub floor_velocity: Vec3,
    /// Whether it ends on a floor.
    pub grounded: bool,
    /// Whether a ceiling stopped it.
    pub hit_ceiling: bool,
}

/// Where a character meets a collider.
#[derive(Clone, Copy, Debug)]
pub struct CharacterHit {
    /// The collider's node.
    pub collider: NodeId,
    /// Its body, unless that is static.
    pub body: Option<NodeId>,
    /// On the collider.
    pub point: Vec3,
    /// It points at the character.
    pub normal: Vec3,
}

/// The walls that a move met.
pub type CharacterHits = SmallVec<[CharacterHit; 4]>;

impl CharacterHit {
    /// The impulse with which a character that made a move pushes the dynamic body that it met here.
    pub fn impulse_on(&self, body: &BodyState, request: &MoveRequest, moved: &CharacterMove) -> Vec3 {
        let arm = request.pose.position + self.point - body.center_of_mass;
        let velocity = body.velocity + body.angular_velocity.cross(arm) - moved.floor_velocity;
        let closing = (velocity - request.translation / request.delta).dot(self.normal).max(0.0);
        -self.normal * closing * request.mass * body.mass / (request.mass + body.mass)
    }
}

/// A convex part of a collider that may be in a character's way.
pub struct Obstacle<'a> {
    /// The collider's node.
    pub collider: NodeId,
    /// Its body, unless that is static.
    pub body: Option<NodeId>,
    /// Whether that is dynamic.
    pub is_dynamic: bool,
    /// Of that body.
    pub velocity: Vec3,
    /// The side from which it is solid, if it has only one.
    pub side: Option<Vec3>,
    /// What can be measured of it.
    pub shape: &'a dyn ObstacleShape,
}

/// The solid of an [`Obstacle`].
pub trait ObstacleShape {
    /// The gap between it and the character at a position, if that is within reach, with the place on it and the normal that
    /// points at the character. The gap is negative if they overlap.
    fn gap(&self, position: Vec3, reach: f32) -> Option<(f32, Vec3, Vec3)>;
    /// How far a point is from it.
    fn distance_to(&self, point: Vec3) -> f32;
}

/// A solver's world as one character meets it in one move.
pub trait CharacterScene {
    /// A metre, in the world's units.
    fn metre(&self) -> f32;
    /// The shortest and the longest side of the box round the character, along its own axes.
    fn widths(&self) -> [f32; 2];
    /// The least and the greatest corner of a box round the character at a position.
    fn bounds(&self, position: Vec3) -> [Vec3; 2];
    /// The height of the character's lowest point at a position.
    fn lowest(&self, position: Vec3, up: Vec3) -> f32;
    /// Visits all that may be in a box and that the character can touch, in an order that a restored world keeps.
    fn visit(&self, bounds: [Vec3; 2], visit: &mut dyn FnMut(&Obstacle<'_>));
    /// The normal where a ray enters a collider within reach, unless it begins inside.
    fn normal_along(&self, collider: NodeId, ray: Ray, reach: f32) -> Option<Vec3>;
    /// How far a floor will take a point in the coming step, and how far it will turn.
    fn carried(&self, floor: CharacterHit, point: Vec3) -> (Vec3, Vec3);
}
