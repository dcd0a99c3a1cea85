//! Keys for one property of one node, and the curve through them.

use fourfold_messages::{Result, Transform, require};
use glam::{Quat, Vec3, Vec4};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

/// How a track passes from one key to the next, as in glTF.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Interpolation {
    /// Each key holds until the next.
    Step,
    /// A straight line, or the short arc for rotations.
    Linear,
    /// A Hermite spline. Each key has three values: its in-tangent, its value and its out-tangent, with tangents
    /// in units per second.
    Cubic,
}

/// The part of a transform that a track moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Property {
    Position,
    Rotation,
    Scale,
}

impl Property {
    #[inline]
    pub fn write(self, value: Vec4, transform: &mut Transform) {
        match self {
            Self::Position => transform.position = value.truncate(),
            Self::Rotation => transform.rotation = Quat::from_vec4(value),
            Self::Scale => transform.scale = value.truncate(),
        }
    }
}

/// Keys for one property of one node. Before the first key and after the last, the value holds.
///
/// `target` is an index into the nodes that an animator is given, so one clip can move many copies of a figure.
#[derive(Clone, Debug)]
pub struct Track {
    target: usize,
    property: Property,
    interpolation: Interpolation,
    times: Vec<f32>,
    values: Vec<Vec4>,
}

/// A track in a snapshot or a recording.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredTrack {
    target: usize,
    property: Property,
    interpolation: Interpolation,
    times: Vec<f32>,
    values: Vec<Vec4>,
}

impl StoredTrack {
    pub(crate) fn of(track: &Track) -> Self {
        let Track { target, property, interpolation, times, values } = track.clone();
        Self { target, property, interpolation, times, values }
    }

    /// The values are kept as they are, since normalising a rotation a second time can change its last bit.
    pub(crate) fn checked(self) -> Result<Track> {
        let checked = Track::new(self.target, self.property, self.interpolation, &self.times, self.values.clone())?;
        Ok(Track { values: self.values, ..checked })
    }
}

impl Track {
    /// A track of positions at `times`, in seconds.
    pub fn position(target: usize, interpolation: Interpolation, times: &[f32], values: &[Vec3]) -> Result<Self> {
        Self::new(target, Property::Position, interpolation, times, values.iter().map(|v| v.extend(0.0)).collect())
    }

    /// A track of rotations at `times`, in seconds.
    pub fn rotation(target: usize, interpolation: Interpolation, times: &[f32], values: &[Quat]) -> Result<Self> {
        Self::new(target, Property::Rotation, interpolation, times, values.iter().map(|&q| q.into()).collect())
    }

    /// A track of scales at `times`, in seconds.
    pub fn scale(target: usize, interpolation: Interpolation, times: &[f32], values: &[Vec3]) -> Result<Self> {
        Self::new(target, Property::Scale, interpolation, times, values.iter().map(|v| v.extend(0.0)).collect())
    }

    fn new(
        target: usize,
        property: Property,
        interpolation: Interpolation,
        times: &[f32],
        mut values: Vec<Vec4>,
    ) -> Result<Self> {
        let per_key = if interpolation == Interpolation::Cubic { 3 } else { 1 };
        let (keys, found) = (times.len(), values.len());
        require!(keys > 0, "the track has no keys");
        require!(found == keys * per_key, "{keys} {interpolation:?} keys take {} values, not {found}", keys * per_key);
        let mut before = 0.0;
        for (key, (&time, values)) in times.iter().zip(values.chunks_mut(per_key)).enumerate() {
            require!(
                time.is_finite() && time >= before,
                "key {key}'s time {time} is negative, out of order or not finite"
            );
            require!(values.iter().all(|value| value.is_finite()), "key {key}'s value is not finite");
            before = time;
            if property == Property::Rotation {
                let value = &mut values[per_key / 2];
                require!(value.length_squared().is_normal(), "key {key}'s rotation is zero");
                *value = value.normalize();
            }
        }
        Ok(Self { target, property, interpolation, times: times.to_vec(), values })
    }

    #[doc(hidden)]
    #[inline]
    pub fn channel(&self) -> (usize, Property) {
        (self.target, self.property)
    }

    pub(crate) fn end(&self) -> f32 {
        self.times[self.times.len() - 1]
    }

    pub(crate) fn digest(&self, digest: &mut Xxh3) {
        let shape = [self.target, self.property as usize, self.interpolation as usize, self.times.len()];
        digest.update(bytemuck::cast_slice(&shape.map(|number| number as u64)));
        digest.update(bytemuck::cast_slice(&self.times));
        digest.update(bytemuck::cast_slice(&self.values));
    }

    fn key(&self, key: usize) -> Vec4 {
        self.values[if self.interpolation == Interpolation::Cubic { key * 3 + 1 } else { key }]
    }

    /// Whether the value jumps when a loop passes from the end to the start.
    pub(crate) fn jumps_at_wrap(&self) -> bool {
        let (first, last) = (self.key(0), self.key(self.times.len() - 1));
        let tolerance = 1e-3 * first.abs().max_element().max(1e-3);
        let same_turn = self.property == Property::Rotation && first.abs_diff_eq(-last, tolerance);
        !same_turn && !first.abs_diff_eq(last, tolerance)
    }

    pub(crate) fn is_stepped(&self) -> bool {
        self.interpolation == Interpolation::Step
    }

    pub(crate) fn sample(&self, time: f32) -> Vec4 {
        let next = self.times.partition_point(|&key| key <= time);
        let previous = next.saturating_sub(1);
        if next == 0 || next == self.times.len() || self.is_stepped() {
            return self.key(previous);
        }
        let span = self.times[next] - self.times[previous];
        let t = (time - self.times[previous]) / span;
        let (from, to) = (self.key(previous), self.key(next));
        let rotates = self.property == Property::Rotation;
        if self.interpolation == Interpolation::Linear {
            return if rotates {
                Quat::from_vec4(from).slerp(Quat::from_vec4(to), t).normalize().into()
            } else {
                from + (to - from) * t
            };
        }
        let (leaving, arriving) = (self.values[previous * 3 + 2] * span, self.values[next * 3] * span);
        let value =
            from + (to - from) * (t * t * (3.0 - 2.0 * t)) + (leaving * (1.0 - t) - arriving * t) * (t * (1.0 - t));
        if rotates { value.normalize_or(from) } else { value }
    }
}
