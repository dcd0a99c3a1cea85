//! Keys for one property of one node, and the curve through them.

use fourfold_core::{Result, require};
use glam::{Quat, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use crate::{Animatable, Channel, Property, ValueKind};

/// How a track passes from one key to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Interpolation {
    /// Each key holds until the next. It is the only one for discrete values.
    Step,
    /// A straight line, or for rotations the short arc at a steady speed.
    Linear,
    /// A smooth curve, whose tangent at each key is the slope between its neighbours.
    Cubic,
    /// glTF's cubic spline. Each key has three values: its in-tangent, its value and its out-tangent, with tangents
    /// in units per second.
    Hermite,
}

/// Keys for one property of one node. Before the first key and after the last, the value holds.
///
/// `target` is an index into the nodes that an animator is given, so one clip can move many copies of a figure.
#[derive(Clone, Debug)]
pub struct Track {
    target: usize,
    channel: Channel,
    /// A cubic track is kept as a Hermite one.
    interpolation: Interpolation,
    times: Box<[f32]>,
    values: Box<[Vec4]>,
}

/// A track in a snapshot or a recording.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Track")]
struct Fields {
    target: usize,
    channel: Channel,
    interpolation: Interpolation,
    times: Box<[f32]>,
    values: Box<[Vec4]>,
}

/// A track that may have come from a file, and has yet to be checked.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredTrack(#[serde(with = "Fields")] pub(crate) Track);

impl Track {
    pub(crate) fn key_bytes(&self) -> usize {
        size_of_val(&*self.times) + size_of_val(&*self.values)
    }

    /// A track of a property's values at `times`, in seconds.
    ///
    /// # Errors
    ///
    /// There are no keys, the times are negative or out of order, a number is not finite, or the counts do not match.
    pub fn new<T: Animatable>(
        target: usize,
        property: Property<T>,
        interpolation: Interpolation,
        times: &[f32],
        values: &[T],
    ) -> Result<Self> {
        let (channel, values) = (property.channel(), values.iter().map(|value| value.to_parts()).collect());
        let mut track = Self { target, channel, interpolation, times: times.into(), values };
        track.check()?;
        if channel.kind() == ValueKind::Rotation {
            let per_key = track.per_key();
            track.values.chunks_mut(per_key).for_each(|key| key[per_key / 2] = key[per_key / 2].normalize());
        }
        if interpolation == Interpolation::Cubic {
            track.find_tangents();
            track.check()?;
        }
        Ok(track)
    }

    /// A track of positions.
    pub fn position(target: usize, interpolation: Interpolation, times: &[f32], values: &[Vec3]) -> Result<Self> {
        Self::new(target, Property::POSITION, interpolation, times, values)
    }

    /// A track of rotations.
    pub fn rotation(target: usize, interpolation: Interpolation, times: &[f32], values: &[Quat]) -> Result<Self> {
        Self::new(target, Property::ROTATION, interpolation, times, values)
    }

    /// A track of scales.
    pub fn scale(target: usize, interpolation: Interpolation, times: &[f32], values: &[Vec3]) -> Result<Self> {
        Self::new(target, Property::SCALE, interpolation, times, values)
    }

    /// The index of its node among an animator's.
    pub fn target(&self) -> usize {
        self.target
    }

    /// The same keys for another node, as when a clip is moved to another skeleton.
    #[must_use]
    pub fn retargeted(&self, target: usize) -> Self {
        Self { target, ..self.clone() }
    }

    /// How it passes between its keys. One that was made as `Cubic` is `Hermite`.
    pub fn interpolation(&self) -> Interpolation {
        self.interpolation
    }

    /// The times of its keys, in seconds.
    pub fn times(&self) -> &[f32] {
        &self.times
    }

    /// Its values as [`new`](Self::new) takes them, if this is the property that it animates.
    pub fn values<T: Animatable>(&self, property: Property<T>) -> Option<Vec<T>> {
        (property.channel() == self.channel).then(|| self.values.iter().map(|&parts| T::from_parts(parts)).collect())
    }

    /// Its value at a time, if this is the property that it animates.
    pub fn value_at<T: Animatable>(&self, property: Property<T>, time: f32) -> Option<T> {
        (property.channel() == self.channel).then(|| T::from_parts(self.sample(time)))
    }

    fn per_key(&self) -> usize {
        if self.interpolation == Interpolation::Hermite { 3 } else { 1 }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let (interpolation, kind, per_key) = (self.interpolation, self.channel.kind(), self.per_key());
        let (keys, found) = (self.times.len(), self.values.len());
        require!(keys > 0, "the track has no keys");
        require!(found == keys * per_key, "{keys} {interpolation:?} keys take {} values, not {found}", keys * per_key);
        require!(
            kind != ValueKind::Discrete || self.is_stepped(),
            "discrete values take Step keys, not {interpolation:?}"
        );
        let mut before = 0.0;
        for (key, (&time, values)) in self.times.iter().zip(self.values.chunks(per_key)).enumerate() {
            require!(
                time.is_finite() && time >= before,
                "key {key}'s time {time} is negative, out of order or not finite"
            );
            require!(values.iter().all(|value| value.is_finite()), "key {key}'s value is not finite");
            require!(
                kind != ValueKind::Rotation || values[per_key / 2].length_squared().is_normal(),
                "key {key}'s rotation is zero"
            );
            before = time;
        }
        Ok(())
    }

    fn find_tangents(&mut self) {
        let (times, values) = (&self.times, &mut self.values);
        for key in (1..times.len()).filter(|_| self.channel.kind() == ValueKind::Rotation) {
            values[key] *= values[key].dot(values[key - 1]).signum();
        }
        let keys = (0..times.len()).flat_map(|key| {
            // Two keys at one time are a jump, which no slope crosses.
            let neighbour = |other: usize| if times[other] == times[key] { key } else { other };
            let (before, after) = (neighbour(key.saturating_sub(1)), neighbour((key + 1).min(times.len() - 1)));
            let span = times[after] - times[before];
            let slope = if span > 0.0 { (values[after] - values[before]) / span } else { Vec4::ZERO };
            [slope, values[key], slope]
        });
        (self.values, self.interpolation) = (keys.collect(), Interpolation::Hermite);
    }

    #[doc(hidden)]
    pub fn channel(&self) -> (usize, Channel) {
        (self.target, self.channel)
    }

    pub(crate) fn end(&self) -> f32 {
        self.times[self.times.len() - 1]
    }

    #[inline]
    pub(crate) fn key(&self, key: usize) -> Vec4 {
        self.values[if self.interpolation == Interpolation::Hermite { key * 3 + 1 } else { key }]
    }

    /// Whether the value jumps when a loop passes from the end to the start.
    pub(crate) fn jumps_at_wrap(&self) -> bool {
        let (first, last) = (self.key(0), self.key(self.times.len() - 1));
        let tolerance = 1e-3 * first.abs().max_element().max(1e-3);
        let same_turn = self.channel.kind() == ValueKind::Rotation && first.abs_diff_eq(-last, tolerance);
        !same_turn && !first.abs_diff_eq(last, tolerance)
    }

    pub(crate) fn is_stepped(&self) -> bool {
        self.interpolation == Interpolation::Step
    }

    /// The two keys around a time, or the one that holds then. A curve between them is not kept.
    #[inline]
    pub(crate) fn segment(&self, time: f32) -> (Segment, Option<usize>) {
        let next = self.times.partition_point(|&key| key <= time);
        let (previous, is_held) = (next.saturating_sub(1), next == 0 || next == self.times.len() || self.is_stepped());
        let start = if next == 0 { f32::NEG_INFINITY } else { self.times[previous] };
        let end = self.times.get(next).copied().unwrap_or(f32::INFINITY);
        let (from, to) = (self.key(previous), self.key(if is_held { previous } else { next }));
        let curve = (!is_held && self.interpolation == Interpolation::Hermite).then_some(previous);
        (Segment { from, to, start, end, mixing: (!is_held).then(|| self.channel.kind()) }, curve)
    }

    #[inline]
    pub(crate) fn sample(&self, time: f32) -> Vec4 {
        let (segment, curve) = self.segment(time);
        let (Segment { from, to, start, end, mixing }, Some(key)) = (segment, curve) else {
            return segment.value(time);
        };
        let (span, t) = (end - start, (time - start) / (end - start));
        let (leaving, arriving) = (self.values[key * 3 + 2] * span, self.values[key * 3 + 3] * span);
        let value =
            from + (to - from) * (t * t * (3.0 - 2.0 * t)) + (leaving * (1.0 - t) - arriving * t) * (t * (1.0 - t));
        if mixing == Some(ValueKind::Rotation) { value.normalize_or(from) } else { value }
    }
}

/// A straight or still stretch of a track. The default holds no time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Segment {
    from: Vec4,
    to: Vec4,
    start: f32,
    end: f32,
    mixing: Option<ValueKind>,
}

impl Segment {
    #[inline]
    pub(crate) fn holds(&self, time: f32) -> bool {
        self.start <= time && time < self.end
    }

    #[inline(always)]
    pub(crate) fn value(&self, time: f32) -> Vec4 {
        let Some(kind) = self.mixing else { return self.from };
        kind.mix(self.from, self.to, (time - self.start) / (self.end - self.start))
    }
}
