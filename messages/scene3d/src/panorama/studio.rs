//! The built-in surroundings: a photographer's room.

use glam::{Vec2, Vec3A};

/// The way to each soft lamp, half its size at a distance of one, and its light.
const LAMPS: [(Vec3A, Vec2, Vec3A); 4] = [
    (Vec3A::new(-0.55, 0.62, 0.56), Vec2::new(0.36, 0.26), Vec3A::new(2.7, 2.6, 2.45)),
    (Vec3A::new(0.88, 0.3, 0.36), Vec2::new(0.14, 0.42), Vec3A::new(1.5, 1.65, 1.9)),
    (Vec3A::new(0.15, 0.42, -0.9), Vec2::new(0.5, 0.1), Vec3A::new(1.6, 1.7, 1.85)),
    (Vec3A::new(0.05, 1.0, -0.1), Vec2::new(0.22, 0.22), Vec3A::splat(1.0)),
];
const FLOOR: Vec3A = Vec3A::new(0.14, 0.13, 0.12);
const WALL: Vec3A = Vec3A::new(0.27, 0.29, 0.33);
const CEILING: Vec3A = Vec3A::new(0.17, 0.2, 0.26);

fn ease(from: f32, to: f32, at: f32) -> f32 {
    let share = ((at - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

pub(super) fn light(way: Vec3A) -> Vec3A {
    let room = FLOOR.lerp(WALL, ease(-0.25, 0.05, way.y)).lerp(CEILING, ease(0.1, 0.8, way.y));
    let lamps = LAMPS.into_iter().filter(|(middle, ..)| middle.dot(way) > 0.5).map(|(middle, half, light)| {
        let (middle, right) = (middle.normalize(), middle.cross(Vec3A::Y).normalize());
        let across = Vec2::new(way.dot(right), way.dot(right.cross(middle))).abs() / way.dot(middle);
        light * ease(0.07, 0.02, (across - half + 0.05).max(Vec2::ZERO).length())
    });
    room + lamps.sum::<Vec3A>()
}
