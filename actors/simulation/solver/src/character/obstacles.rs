//! What is in a character's way: sweeps and contacts of its shape, which heed one-way platforms and one-sided chains.

use fourfold_core::NodeId;
use glam::Vec3;

use super::{CRACK, CharacterHit, CharacterScene, FACING, FOOTHOLD, Obstacle};

/// A cast ends within this share of the character's size from what it meets, or after so many advances.
const NEAR: f32 = 5e-4;
const ADVANCES: u32 = 12;
/// It stops at most this many skins short of what it meets at a glancing angle.
const GLANCE: f32 = 4.0;

#[derive(Clone, Copy)]
pub(super) struct Obstacles<'a> {
    pub(super) scene: &'a dyn CharacterScene,
    /// The longest side of the character.
    pub(super) size: f32,
    /// A body that is left out, since it moves along with the character.
    pub(super) ignored: Option<NodeId>,
}

/// The gap between a part and the character at a position, if it is within reach, and where on the part that is.
fn gap(part: &Obstacle<'_>, position: Vec3, reach: f32) -> Option<(f32, CharacterHit)> {
    let (gap, point, normal) = part.shape.gap(position, reach)?;
    normal.is_normalized().then_some((gap, CharacterHit { collider: part.collider, body: part.body, point, normal }))
}

impl Obstacles<'_> {
    fn visit(&self, bounds: [Vec3; 2], visit: &mut dyn FnMut(&Obstacle<'_>)) {
        self.scene.visit(bounds, &mut |part| {
            if self.ignored.is_none() || part.body != self.ignored {
                visit(part);
            }
        });
    }

    /// How far the character can go along a direction and stay `skin` from everything, and what stops it, if that is within
    /// `length`. It is negative if the character is too near already.
    pub(super) fn clearance(&self, from: Vec3, direction: Vec3, length: f32, skin: f32) -> Option<(f32, CharacterHit)> {
        let reach = length + GLANCE * skin;
        let ([low, high], way, mut first) = (self.scene.bounds(from), direction * reach, None::<(f32, CharacterHit)>);
        self.visit([low.min(low + way), high.max(high + way)], &mut |part| {
            let Some((distance, bump)) = self.cast(part, from, direction, reach) else { return };
            let is_solid = part.side.is_none_or(|side| {
                let facing = bump.normal.dot(side);
                distance > 0.0 && facing > FACING && (facing > 0.9999 || !self.is_on_passed_seam(bump, from))
            });
            let clear = distance - skin / (-direction.dot(bump.normal)).max(GLANCE.recip());
            if is_solid && first.map_or(clear <= length, |(known, _)| clear < known) {
                first = Some((clear, bump));
            }
        });
        first
    }

    /// Whether a bump is where a one-way platform meets another, which the character is part of the way through.
    fn is_on_passed_seam(&self, bump: CharacterHit, position: Vec3) -> bool {
        let ([low, high], mut found) = (self.scene.bounds(position), false);
        let crack = CRACK * self.scene.metre() + NEAR * self.size;
        self.visit([low.min(bump.point), high.max(bump.point)], &mut |part| {
            found |= part.side.is_some()
                && part.collider != bump.collider
                && part.shape.distance_to(bump.point) <= crack
                && gap(part, position, 0.0).is_some();
        });
        found
    }

    /// How far along a direction the character would meet a part, if that is within reach. It goes on by the gap that is left
    /// each time. The engines' own casts are out by up to a centimetre.
    fn cast(&self, part: &Obstacle<'_>, from: Vec3, direction: Vec3, reach: f32) -> Option<(f32, CharacterHit)> {
        let (near, mut distance) = (NEAR * self.size, 0.0);
        for left in (0..ADVANCES).rev() {
            let (gap, bump) = gap(part, from + direction * distance, reach - distance + near)?;
            let closing = Some(-direction.dot(bump.normal)).filter(|&closing| closing > 1e-3)?;
            if gap <= near * closing || left == 0 {
                return Some(((distance + gap / closing).max(0.0), bump));
            }
            distance = Some(distance + gap / closing - near / 2.0).filter(|&distance| distance <= reach)?;
        }
        None
    }

    /// Where the character is once it is `clearance` from all that is nearer than `least`, or has moved into it. The solver
    /// moves dynamic bodies out of its way. `way` is its move in this step, which lasts `delta`.
    pub(super) fn free(&self, [least, clearance]: [f32; 2], way: Vec3, delta: f32) -> Vec3 {
        let ([low, high], mut position) = (self.scene.bounds(Vec3::ZERO), Vec3::ZERO);
        self.visit([low - clearance, high + clearance], &mut |part| {
            if part.is_dynamic {
                return;
            }
            let Some((gap, bump @ CharacterHit { normal, .. })) = gap(part, position, least) else { return };
            // A platform that has risen into its feet lifts it. One that it is passing through does not.
            let is_solid = part.side.is_none_or(|side| {
                let rise = part.velocity.dot(side).max(0.0) * delta;
                let depth = rise + FOOTHOLD * self.scene.metre();
                normal.dot(side) > 0.7
                    && way.dot(side) <= rise
                    && gap > -depth
                    && (normal.dot(side) > 0.9999 || !self.is_on_passed_seam(bump, position))
            });
            if is_solid {
                position += normal * (clearance - gap);
            }
        });
        position
    }
}
