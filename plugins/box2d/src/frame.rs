//! Places and vectors in the plane, between fourfold's types and Box2D's.

use std::ops::Mul;

use box2d_rust as b2;
use fourfold::glam::{DVec2, Vec2, Vec3};
use fourfold::solver::Pose;
use serde::{Deserialize, Serialize};

pub(crate) fn to_b2(Vec2 { x, y }: Vec2) -> b2::Vec2 {
    b2::Vec2 { x, y }
}

pub(crate) fn from_b2(b2::Vec2 { x, y }: b2::Vec2) -> Vec2 {
    Vec2 { x, y }
}

pub(crate) fn from_pos(b2::Pos { x, y }: b2::Pos) -> DVec2 {
    DVec2 { x, y }
}

/// The cosine and the sine of an angle, with the same bits on every platform.
pub(crate) fn turn_of(angle: f64) -> Vec2 {
    let (sine, cosine) = libm::sincos(angle);
    DVec2::new(cosine, sine).as_vec2()
}

/// The angle from one turn to another, the short way round.
pub(crate) fn angle_between(from: Vec2, to: Vec2) -> f64 {
    let (from, to) = (from.as_dvec2(), to.as_dvec2());
    libm::atan2(from.perp_dot(to), from.dot(to))
}

/// A box round some points, which rounding leaves no smaller.
pub(crate) fn aabb(origin: DVec2, [low, high]: [Vec2; 2]) -> b2::Aabb {
    let [low, high] = [low, high].map(|corner| (origin + corner.as_dvec2()).as_vec2());
    b2::Aabb { lower_bound: to_b2(low.map(f32::next_down)), upper_bound: to_b2(high.map(f32::next_up)) }
}

/// How many of a physics world's units of length make a metre.
#[derive(Clone, Copy)]
pub(crate) struct Scale(pub(crate) f32);

impl Scale {
    /// A vector with one length in its unit, such as a velocity or a force, in metres.
    pub(crate) fn vector_in(self, vector: Vec3) -> Vec2 {
        vector.truncate() / self.0
    }

    pub(crate) fn vector_out(self, vector: Vec2) -> Vec3 {
        (vector * self.0).extend(0.0)
    }

    pub(crate) fn point_in(self, point: Vec3) -> DVec2 {
        point.truncate().as_dvec2() / f64::from(self.0)
    }

    pub(crate) fn point_out(self, point: DVec2) -> Vec3 {
        (point * f64::from(self.0)).as_vec2().extend(0.0)
    }

    /// The same for a torque or an inertia, whose unit has two.
    pub(crate) fn moment_in(self, moment: f32) -> f32 {
        moment / self.0 / self.0
    }

    pub(crate) fn moment_out(self, moment: f32) -> f32 {
        moment * self.0 * self.0
    }

    pub(crate) fn frame_in(self, pose: Pose) -> Frame {
        Frame { position: self.point_in(pose.position), turn: pose.turn_in_plane() }
    }

    pub(crate) fn pose_out(self, frame: Frame) -> Pose {
        Pose::in_plane(self.point_out(frame.position).truncate(), frame.turn)
    }
}

/// A position in metres, and a rotation as its cosine and its sine.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Frame {
    pub(crate) position: DVec2,
    pub(crate) turn: Vec2,
}

impl Frame {
    pub(crate) const IDENTITY: Self = Self { position: DVec2::ZERO, turn: Vec2::X };

    pub(crate) fn point(self, local: Vec2) -> DVec2 {
        self.position + self.turn.rotate(local).as_dvec2()
    }

    pub(crate) fn local_vector(self, vector: Vec2) -> Vec2 {
        (self.turn * Vec2::new(1.0, -1.0)).rotate(vector)
    }

    pub(crate) fn local_point(self, point: DVec2) -> Vec2 {
        self.local_vector((point - self.position).as_vec2())
    }

    /// The same, with its position measured from another origin.
    pub(crate) fn seen_from(self, origin: DVec2) -> Self {
        Self { position: self.position - origin, ..self }
    }

    /// With no coordinate beyond a limit, and none that is not a number.
    pub(crate) fn within(self, limit: f64) -> Self {
        Self { position: self.position.map(|it| it.min(limit).max(-limit)), ..self }
    }

    pub(crate) fn pos(self) -> b2::Pos {
        b2::Pos { x: self.position.x, y: self.position.y }
    }

    pub(crate) fn rot(self) -> b2::Rot {
        b2::Rot { c: self.turn.x, s: self.turn.y }
    }

    pub(crate) fn transform(self) -> b2::Transform {
        b2::Transform { p: to_b2(self.position.as_vec2()), q: self.rot() }
    }
}

impl From<b2::WorldTransform> for Frame {
    fn from(b2::WorldTransform { p, q }: b2::WorldTransform) -> Self {
        Self { position: from_pos(p), turn: Vec2::new(q.c, q.s) }
    }
}

impl Mul for Frame {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        Self { position: self.point(inner.position.as_vec2()), turn: self.turn.rotate(inner.turn) }
    }
}
