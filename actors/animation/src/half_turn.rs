//! Mixing two rotations that pass half a turn apart.
//!
//! The short way between them changes sides there, and a plain mix would jump. The jump is kept as an offset, which shrinks
//! as the mix goes to either of the two.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

/// Two rotations are watched while the cosine of half their angle is under this.
const NEAR: f32 = 0.7;
/// The radians a second by which an offset shrinks while the share stays the same.
const SETTLING: f32 = 2.0;

/// What a mix of two rotations carries to its next step, while they are near half a turn apart or have lately passed that.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HalfTurn {
    /// The short way from the first to the second.
    apart: Quat,
    share: f32,
    /// What is added to the plain mix, as an axis times an angle.
    offset: Vec3,
}

fn short_way(rotation: Quat) -> Quat {
    if rotation.w < 0.0 { -rotation } else { rotation }
}

impl HalfTurn {
    /// Whether a mix of these two has anything to remember.
    #[inline]
    pub(crate) fn is_near(from: Quat, to: Quat) -> bool {
        from.dot(to).abs() < NEAR
    }

    /// How like its own two rotations these are, up to 1.
    pub(crate) fn similarity(&self, from: Quat, to: Quat) -> f32 {
        self.apart.dot(from.conjugate() * to).abs()
    }

    /// A share of the way from one rotation to another, `delta` seconds after the mix that left `memory`.
    pub fn mix(memory: &mut Option<Self>, from: Quat, to: Quat, share: f32, delta: f32) -> Quat {
        if share >= 1.0 {
            *memory = None;
            return to;
        }
        let (mixed, apart) = (from.slerp(to, share).normalize(), short_way(from.conjugate() * to));
        let mut offset = memory.map_or(Vec3::ZERO, |last| last.offset_at(share, delta));
        if memory.is_some_and(|last| last.apart.w < NEAR && last.apart.dot(apart) < 0.0) {
            let jump = Quat::from_axis_angle(apart.xyz().normalize_or_zero(), -std::f32::consts::TAU * share);
            let whole = short_way(jump * Quat::from_scaled_axis(offset));
            offset = whole.xyz().normalize_or_zero() * 2.0 * libm::atan2f(whole.xyz().length(), whole.w);
        }
        *memory = (apart.w < NEAR || offset != Vec3::ZERO).then_some(Self { apart, share, offset });
        if offset == Vec3::ZERO { mixed } else { (mixed * Quat::from_scaled_axis(offset)).normalize() }
    }

    fn offset_at(&self, share: f32, delta: f32) -> Vec3 {
        if share == self.share {
            self.offset.clamp_length_max((self.offset.length() - SETTLING * delta).max(0.0))
        } else {
            self.offset * (share / self.share).min((1.0 - share) / (1.0 - self.share))
        }
    }
}

/// Which of an animator's mixes one is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MixId {
    pub(crate) channel: usize,
    pub(crate) pass: usize,
    /// The clip that is mixed in. There is none where the pass is laid over those before it.
    pub(crate) clip: Option<usize>,
}

/// The mixes of one animator that have something to remember.
pub type HalfTurns = Vec<(MixId, HalfTurn)>;
