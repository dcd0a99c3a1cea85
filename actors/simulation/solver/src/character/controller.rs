//! One move of a character: walking, climbing, falling and riding a floor.

use fourfold_scene3d::Ray;
use glam::Vec3;

use super::obstacles::Obstacles;
use super::{CharacterHit, CharacterHits, CharacterMove, CharacterScene, MoveRequest};

/// The gap that a character keeps, as a share of its size.
const SKIN: f32 = 0.005;
/// How many surfaces one move may slide along.
const SLIDES: usize = 4;
/// A move along the ground is made in pieces of at most this share of its width, so that each meets one stair.
const PIECE: f32 = 0.25;
const PIECE_LIMIT: f32 = 64.0;

#[derive(Clone, Copy)]
struct CharacterController<'a> {
    obstacles: Obstacles<'a>,
    stride: &'a MoveRequest,
    skin: f32,
    /// The upward part of the normal of the steepest floor.
    level: f32,
}

impl CharacterController<'_> {
    /// The share of a straight move that it can make, and what stopped it.
    fn sweep(&self, from: Vec3, way: Vec3) -> (f32, Option<CharacterHit>) {
        let (direction, length) = way.normalize_and_length();
        match (length > 0.0).then(|| self.obstacles.clearance(from, direction, length, self.skin)).flatten() {
            Some((clear, bump)) => (clear.max(0.0) / length, Some(bump)),
            None => (1.0, None),
        }
    }

    fn sweep_to(&self, from: Vec3, way: Vec3) -> (Vec3, Option<CharacterHit>) {
        let (share, bump) = self.sweep(from, way);
        (from + way * share, bump)
    }

    /// A round foot on the edge of a floor meets it at a slant, so the surface just beyond the edge is asked.
    fn is_floor(&self, bump: CharacterHit) -> bool {
        let (up, upward) = (self.stride.up, bump.normal.dot(self.stride.up));
        if upward >= self.level || upward < 0.05 {
            return upward >= self.level;
        }
        let beyond = bump.point - bump.normal.reject_from_normalized(up).normalize_or_zero() * self.skin;
        let normal =
            self.obstacles.scene.normal_along(bump.collider, Ray::new(beyond + up * self.skin, -up), 2.0 * self.skin);
        normal.is_some_and(|normal| normal.dot(up) >= self.level)
    }

    /// Where it would stand on a floor that is straight down and within reach. That is higher if it is now too near.
    fn floor_below(&self, from: Vec3, reach: f32) -> Option<(Vec3, CharacterHit)> {
        let (down, reach) = (-self.stride.up, reach + self.skin);
        let (clear, bump) = self.obstacles.clearance(from, down, reach, self.skin)?;
        self.is_floor(bump).then_some((from + down * clear, bump))
    }

    /// Up, across and down again onto what stopped it, if that is a floor no higher than a step. A move that is too short
    /// to cross its skin is made long enough.
    fn climb(&self, from: Vec3, way: Vec3, stop: CharacterHit) -> Option<Vec3> {
        let MoveRequest { up, step_height, .. } = *self.stride;
        let (raised, _) = self.sweep_to(from, up * step_height);
        let land = |way: Vec3| {
            let (share, _) = self.sweep(raised, way);
            let (landed, floor) = self.floor_below(raised + way * share, (raised - from).dot(up))?;
            let is_on_top = (floor.point - stop.point).dot(up) > -self.skin / 2.0;
            (share > 0.0 && is_on_top && floor.point.dot(up) - self.obstacles.scene.lowest(from, up) <= step_height)
                .then_some(landed)
        };
        let inwards = -stop.normal.reject_from_normalized(up).normalize_or_zero();
        let lacking = 1.25 * self.skin - way.dot(inwards);
        land(way).or_else(|| (lacking > 0.0 && way.dot(inwards) > 0.0).then(|| land(way + inwards * lacking)).flatten())
    }

    /// Makes a level move. A floor only lifts it, so that seen from above its heading and its speed stay the same.
    fn walk(&self, mut position: Vec3, mut way: Vec3, is_grounded: bool, bumps: &mut CharacterHits) -> Vec3 {
        let (up, wanted, mut ground) = (self.stride.up, way, self.stride.up);
        for _ in 0..SLIDES {
            let sloped = way - up * (way.dot(ground) / up.dot(ground)).min(0.0);
            let (share, bump) = self.sweep(position, sloped);
            (position, way) = (position + sloped * share, way * (1.0 - share));
            let Some(bump) = bump else { break };
            if bump.normal.dot(up) >= self.level.max(0.05) {
                ground = bump.normal;
            } else if let Some(landed) = is_grounded.then(|| self.climb(position, way, bump)).flatten() {
                return landed;
            } else {
                // What is too steep is a wall, and sliding along it must not lift the character.
                let wall = bump.normal.reject_from_normalized(up).normalize_or(-way.normalize_or_zero());
                way -= wall * way.dot(wall);
                if bumps.iter().all(|known| known.collider != bump.collider) {
                    bumps.push(CharacterHit { normal: wall, ..bump });
                }
            }
            if way.dot(wanted) <= 0.0 {
                break;
            }
        }
        position
    }

    /// Returns where it ends, and the floor or the ceiling that stopped it.
    fn fall(&self, mut position: Vec3, mut way: Vec3) -> (Vec3, Option<CharacterHit>) {
        let (up, mut slid_on) = (self.stride.up, None::<Vec3>);
        for _ in 0..SLIDES {
            let (share, bump) = self.sweep(position, way);
            (position, way) = (position + way * share, way * (1.0 - share));
            let Some(bump) = bump.filter(|&bump| !self.is_floor(bump) && bump.normal.dot(up) > -self.level) else {
                return (position, bump);
            };
            // Two steep slopes that it is wedged between are a floor, if the line where they meet is not steep too.
            let crease = slid_on
                .filter(|other| other.dot(bump.normal) < 0.9)
                .and_then(|other| other.cross(bump.normal).try_normalize());
            let across = crease
                .map(|crease| up.reject_from_normalized(crease))
                .filter(|_| self.stride.translation.dot(up) <= 0.0);
            if let Some(across) = across.filter(|across| across.length() >= self.level && bump.normal.dot(up) >= 0.0) {
                return (position, Some(CharacterHit { normal: across.normalize(), ..bump }));
            }
            // It must veer from what it only grazes, or it would graze that again.
            let veer =
                if way.dot(bump.normal) > -0.1 * way.length() { (0.05 * way.length()).min(self.skin) } else { 0.0 };
            (way, slid_on) = (way.reject_from_normalized(bump.normal) + bump.normal * veer, Some(bump.normal));
        }
        (position, None)
    }

    /// Where it would stand on a floor that is within reach, straight down or by sliding past what is steep.
    fn standing_place(&self, from: Vec3, reach: f32) -> Option<(Vec3, CharacterHit)> {
        let (down, reach) = (-self.stride.up, reach + self.skin);
        let (clear, bump) = self.obstacles.clearance(from, down, reach, self.skin)?;
        if self.is_floor(bump) {
            return Some((from + down * clear, bump));
        }
        let (end, stop) = self.fall(from, down * reach);
        Some((end, stop.filter(|&stop| self.is_floor(stop))?))
    }

    /// Makes a level move from a floor, which it keeps to while it can. Returns where it ends, and its floor if it has one.
    fn walk_on_floor(&self, mut position: Vec3, way: Vec3, bumps: &mut CharacterHits) -> (Vec3, Option<CharacterHit>) {
        let width = self.obstacles.scene.widths()[0];
        let pieces = (way.length() / (PIECE * width)).ceil().clamp(1.0, PIECE_LIMIT);
        let (piece, steepest) = (way / pieces, (1.0 - self.level * self.level).sqrt() / self.level.max(0.2));
        let reach = if self.stride.snaps { self.stride.step_height.max(piece.length() * steepest) } else { 0.0 };
        let mut floor = None;
        for left in (0..pieces as u32).rev() {
            position = self.walk(position, piece, true, bumps);
            let Some((landed, below)) = self.standing_place(position, reach) else {
                return (self.walk(position, piece * left as f32, false, bumps), None);
            };
            (position, floor) = (landed, Some(below));
        }
        (position, floor)
    }

    fn go(&self, bumps: &mut CharacterHits) -> CharacterMove {
        let MoveRequest { up, translation, delta, .. } = *self.stride;
        let (rise, level_way) = (translation.dot(up), translation.reject_from_normalized(up));
        let start = self.obstacles.free([0.15 * self.skin, self.skin], translation, delta);
        // A floor that it stood on is sought a little further, since rounding may have left it just clear of an edge.
        let reach = if self.stride.was_grounded && self.stride.snaps { self.stride.step_height } else { 0.0 };
        let (walked, floor) = match rise <= 0.0 && self.standing_place(start, reach).is_some() {
            true => self.walk_on_floor(start, level_way, bumps),
            false => (self.walk(start, level_way, false, bumps), None),
        };

        let (mut end, stop) = if floor.is_some() { (walked, floor) } else { self.fall(walked, up * rise) };
        let Some(floor) = stop.filter(|stop| stop.normal.dot(up) > 0.0) else {
            return CharacterMove { translation: end, hit_ceiling: stop.is_some(), ..CharacterMove::default() };
        };
        // Rounding must not keep a character that stands still, and so the solver and the picture, at work.
        if level_way == Vec3::ZERO
            && end.length() < self.skin / 200.0 + self.stride.pose.position.length() * f32::EPSILON
        {
            end = Vec3::ZERO;
        }
        let (carried, turn) =
            self.obstacles.scene.carried(floor, end + (floor.point - end).project_onto_normalized(up));
        // In the step in which it lands, its drift may already have taken it as far as the floor goes.
        let level = carried.reject_from_normalized(up);
        let heading = level.normalize_or_zero();
        let owed = carried - heading * self.stride.drift.dot(heading).max(0.0).min(level.length());
        if owed != Vec3::ZERO {
            let (rider, lift) = (
                Self { obstacles: Obstacles { ignored: floor.body, ..self.obstacles }, ..*self },
                carried.project_onto_normalized(up),
            );
            end = rider.walk(end + lift, owed - lift, true, &mut CharacterHits::new());
        }
        let (floor_velocity, turn) = (carried / delta, turn.project_onto_normalized(up));
        CharacterMove { translation: end, turn, floor_velocity, grounded: true, hit_ceiling: false }
    }
}

/// Works out a character's move. Returns it with the walls that it met, whose bodies the solver is then to push.
pub fn slide(scene: &dyn CharacterScene, request: &MoveRequest) -> (CharacterMove, CharacterHits) {
    let (obstacles, mut hits) = (Obstacles { scene, size: scene.widths()[1], ignored: None }, CharacterHits::new());
    let (skin, level) = (obstacles.size * SKIN, libm::cosf(request.max_slope) - 1e-3);
    (CharacterController { obstacles, stride: request, skin, level }.go(&mut hits), hits)
}
