//! Small functions of shares and rotations.

use glam::{Quat, Vec3};

/// From 0 to 1, with no slope at either end.
pub fn smooth(share: f32) -> f32 {
    share * share * (3.0 - 2.0 * share)
}

/// A rotation's axis times its angle, the short way round.
pub fn short_turn(turn: Quat) -> Vec3 {
    turn.xyz().normalize_or_zero() * (2.0 * libm::atan2f(turn.xyz().length(), turn.w.abs())).copysign(turn.w)
}
