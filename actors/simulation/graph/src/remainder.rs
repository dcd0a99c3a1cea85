//! The part of each node's travel that rounding has left out of its transform.
//!
//! At 20 m from the origin, neighbouring positions are two microns apart, and a shorter step would be lost whole. It is
//! kept here and added to the next.

use fourfold_core::Transform;
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::nodes::Nodes;

/// Rounding is a negligible share of a turn of more radians than this.
const SMALL_TURN: f32 = 0.01;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Remainder {
    position: Vec3,
    /// An axis of the parent's, times an angle.
    turn: Vec3,
}

impl Nodes {
    #[inline]
    pub fn remainder(&self, slot: u32) -> Remainder {
        self.remainders.get(slot as usize).copied().unwrap_or_default()
    }

    #[inline]
    pub(crate) fn set_remainder(&mut self, slot: u32, remainder: Remainder) {
        self.slots.log.note(slot);
        if let Some(kept) = self.remainders.get_mut(slot as usize) {
            *kept = remainder;
        } else if remainder != Remainder::default() {
            self.remainders.resize(slot as usize, Remainder::default());
            self.remainders.push(remainder);
        }
    }

    /// How far a node truly is from its position. One that has since been put nearer to the origin has no such error.
    #[inline]
    pub fn position_remainder(&self, slot: u32, position: Vec3) -> Vec3 {
        let kept = self.remainder(slot).position;
        Vec3::select(kept.abs().cmple(position.abs() * f32::EPSILON), kept, Vec3::ZERO)
    }

    /// A node's position after a move. What that cannot show is kept for its next move.
    #[inline]
    pub fn shifted(&mut self, slot: u32, position: Vec3, shift: Vec3) -> Vec3 {
        if shift == Vec3::ZERO {
            return position;
        }
        let shift = shift + self.position_remainder(slot, position);
        let moved = position + shift;
        let left = Some(shift - (moved - position)).filter(|left| left.is_finite()).unwrap_or_default();
        self.set_remainder(slot, Remainder { position: left, ..self.remainder(slot) });
        moved
    }

    /// A node's rotation after a turn about an axis of its parent's. What that cannot show is kept for its next turn.
    #[inline]
    pub fn turned(&mut self, slot: u32, rotation: Quat, turn: Vec3) -> Quat {
        if turn == Vec3::ZERO {
            return rotation;
        }
        if turn.length_squared() < SMALL_TURN * SMALL_TURN {
            return self.turned_slightly(slot, rotation, turn);
        }
        (Quat::from_scaled_axis(turn) * rotation).normalize()
    }

    fn turned_slightly(&mut self, slot: u32, rotation: Quat, turn: Vec3) -> Quat {
        let (kept, from) = (self.remainder(slot), rotation.as_dquat());
        let turn = turn.as_dvec3() + kept.turn.as_dvec3();
        // These series are exact in 32 bits for so small an angle.
        let half = (turn * (0.5 + turn.length_squared() / 24.0)).extend(1.0);
        let turned = (glam::DQuat::from_vec4(half) * from).normalize().as_quat();
        let made = turned.as_dquat() * from.conjugate();
        let tangent = made.xyz() / made.w;
        let left = turn - tangent * (2.0 - tangent.length_squared() / 1.5);
        self.set_remainder(slot, Remainder { turn: left.as_vec3(), ..kept });
        turned
    }

    /// A node's transform after a move and a turn.
    #[inline]
    pub fn advanced(&mut self, slot: u32, mut transform: Transform, shift: Vec3, turn: Vec3) -> Transform {
        transform.position = self.shifted(slot, transform.position, shift);
        transform.rotation(self.turned(slot, transform.rotation, turn))
    }
}
