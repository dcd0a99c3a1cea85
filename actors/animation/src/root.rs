//! Root motion: taking a figure's travel over the ground out of its clips.

use glam::{Quat, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use crate::{Channel, Clip, Play, Track};

/// The target whose travel is taken out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Root {
    pub target: usize,
    /// Of unit length, in the space of its parent. Its rise and fall stay in the pose.
    pub up: Vec3,
    /// Whether its turning about that is taken out too.
    pub turns: bool,
}

/// A turn about the origin of the root's parent, and then a shift.
#[derive(Clone, Copy, Debug, Default)]
pub struct RootDelta {
    pub turn: Quat,
    pub shift: Vec3,
}

impl RootDelta {
    fn then(self, next: Self) -> Self {
        Self { turn: self.turn * next.turn, shift: self.shift + self.turn * next.shift }
    }

    fn undone(self) -> Self {
        Self { turn: self.turn.conjugate(), shift: self.turn.conjugate() * -self.shift }
    }

    fn repeated(self, count: u32) -> Self {
        let half = if count > 1 { self.then(self).repeated(count / 2) } else { Self::default() };
        if count % 2 == 1 { half.then(self) } else { half }
    }
}

impl Root {
    fn heading(&self, track: &Track, value: Vec4) -> Quat {
        let turn = Quat::from_vec4(value) * Quat::from_vec4(track.key(0)).conjugate();
        Quat::from_vec4(turn.xyz().project_onto_normalized(self.up).extend(turn.w).normalize_or(Vec4::W))
    }

    fn travel(&self, track: &Track, value: Vec4) -> Vec3 {
        (value - track.key(0)).truncate().reject_from_normalized(self.up)
    }

    /// What is left of a track's value without the travel, if the track is one that has any.
    pub(crate) fn pin(&self, track: &Track, value: Vec4) -> Option<Vec4> {
        match track.channel() {
            (target, _) if target != self.target => None,
            (_, Channel::Position) => Some(value - self.travel(track, value).extend(0.0)),
            (_, Channel::Rotation) if self.turns => {
                Some((self.heading(track, value).conjugate() * Quat::from_vec4(value)).into())
            }
            _ => None,
        }
    }

    /// What carries the pinned pose to the clip's own. `rest` is the root's place if the clip gives it none.
    fn root_offset(&self, clip: &Clip, time: f32, rest: Vec3) -> RootDelta {
        let find = |channel| clip.tracks().iter().find(|track| track.channel() == (self.target, channel));
        let rotation = find(Channel::Rotation).filter(|_| self.turns);
        let turn = rotation.map_or(Quat::IDENTITY, |track| self.heading(track, track.sample(time)));
        let (start, travel) = find(Channel::Position)
            .map_or((rest, Vec3::ZERO), |track| (track.key(0).truncate(), self.travel(track, track.sample(time))));
        RootDelta { turn, shift: start + travel - turn * start }
    }

    /// How far one step of a play takes the figure.
    pub fn stride(&self, clip: &Clip, play: &Play, rest: Vec3) -> RootDelta {
        let mut stride = self.root_offset(clip, play.previous, rest).undone();
        if play.laps != 0 {
            let lap = self.root_offset(clip, clip.duration(), rest);
            stride = stride.then(if play.laps > 0 { lap } else { lap.undone() }.repeated(play.laps.unsigned_abs()));
        }
        stride.then(self.root_offset(clip, play.time, rest))
    }
}
