//! Penner's easing curves, and a spring.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use serde::{Deserialize, Serialize};

/// How a tween's progress follows its time. `In` starts gently, `Out` ends gently, and `InOut` does both.
///
/// `Back`, `Elastic` and `Spring` pass beyond the ends on the way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Easing {
    /// An even pace.
    #[default]
    Linear,
    /// The square of the time, at the start.
    QuadraticIn,
    /// The square of the time, at the end.
    QuadraticOut,
    /// The square of the time, at both ends.
    QuadraticInOut,
    /// The time's cube, at the start.
    CubicIn,
    /// The time's cube, at the end.
    CubicOut,
    /// The time's cube, at both ends.
    CubicInOut,
    /// The time's fourth power, at the start.
    QuarticIn,
    /// The time's fourth power, at the end.
    QuarticOut,
    /// The time's fourth power, at both ends.
    QuarticInOut,
    /// The time's fifth power, at the start.
    QuinticIn,
    /// The time's fifth power, at the end.
    QuinticOut,
    /// The time's fifth power, at both ends.
    QuinticInOut,
    /// A quarter of a sine wave, at the start.
    SineIn,
    /// A quarter of a sine wave, at the end.
    SineOut,
    /// A quarter of a sine wave, at both ends.
    SineInOut,
    /// An exponential, at the start.
    ExponentialIn,
    /// An exponential, at the end.
    ExponentialOut,
    /// An exponential, at both ends.
    ExponentialInOut,
    /// A quarter of a circle, at the start.
    CircularIn,
    /// A quarter of a circle, at the end.
    CircularOut,
    /// A quarter of a circle, at both ends.
    CircularInOut,
    /// An overshoot, at the start.
    BackIn,
    /// An overshoot, at the end.
    BackOut,
    /// An overshoot, at both ends.
    BackInOut,
    /// Bounces that die away, at the start.
    BounceIn,
    /// Bounces that die away, at the end.
    BounceOut,
    /// Bounces that die away, at both ends.
    BounceInOut,
    /// A long, quick ringing, at the start.
    ElasticIn,
    /// A long, quick ringing, at the end.
    ElasticOut,
    /// A long, quick ringing, at both ends.
    ElasticInOut,
    /// A damped spring, at the start.
    SpringIn,
    /// A damped spring, at the end.
    SpringOut,
    /// A damped spring, at both ends.
    SpringInOut,
}

/// A family's `In` curve, given a time and whether it is to be half of an `InOut`.
type Family = fn(f64, bool) -> f64;

/// In the order of the variants.
const FAMILIES: [Family; 11] = [
    |t, _| t * t,
    |t, _| t * t * t,
    |t, _| t * t * t * t,
    |t, _| t * t * t * t * t,
    |t, _| 1.0 - libm::cos(t * FRAC_PI_2),
    |t, _| libm::exp2(10.0 * (t - 1.0)),
    |t, _| 1.0 - (1.0 - t * t).sqrt(),
    back,
    |t, _| 1.0 - bounce_out(1.0 - t),
    elastic,
    |t, _| 1.0 - spring_out(1.0 - t),
];

fn back(t: f64, halved: bool) -> f64 {
    let overshoot = 1.70158 * if halved { 1.525 } else { 1.0 };
    t * t * ((overshoot + 1.0) * t - overshoot)
}

fn elastic(t: f64, halved: bool) -> f64 {
    let period = if halved { 0.45 } else { 0.3 };
    libm::exp2(10.0 * (t - 1.0)) * libm::cos((t - 1.0) * TAU / period)
}

/// A fall and three bounces, each a quarter as high as the one before.
fn bounce_out(t: f64) -> f64 {
    let (apex, height) = match t * 2.75 {
        ..1.0 => (0.0, 1.0),
        ..2.0 => (1.5, 0.25),
        ..2.5 => (2.25, 0.0625),
        _ => (2.625, 0.015625),
    };
    1.0 - height + (t * 2.75 - apex) * (t * 2.75 - apex)
}

fn spring_out(t: f64) -> f64 {
    const RATIO: f64 = 0.35;
    let (beat, lead) = (4.0 * PI, RATIO / (1.0 - RATIO * RATIO).sqrt());
    let (sin, cos) = libm::sincos(beat * t);
    (1.0 - libm::exp(-lead * beat * t) * (cos + lead * sin)) / (1.0 - libm::exp(-lead * beat))
}

impl Easing {
    /// Every easing.
    #[rustfmt::skip]
    pub const ALL: &[Self] = &[
        Self::Linear,
        Self::QuadraticIn, Self::QuadraticOut, Self::QuadraticInOut,
        Self::CubicIn, Self::CubicOut, Self::CubicInOut,
        Self::QuarticIn, Self::QuarticOut, Self::QuarticInOut,
        Self::QuinticIn, Self::QuinticOut, Self::QuinticInOut,
        Self::SineIn, Self::SineOut, Self::SineInOut,
        Self::ExponentialIn, Self::ExponentialOut, Self::ExponentialInOut,
        Self::CircularIn, Self::CircularOut, Self::CircularInOut,
        Self::BackIn, Self::BackOut, Self::BackInOut,
        Self::BounceIn, Self::BounceOut, Self::BounceInOut,
        Self::ElasticIn, Self::ElasticOut, Self::ElasticInOut,
        Self::SpringIn, Self::SpringOut, Self::SpringInOut,
    ];

    /// The progress at a share of the time. It is exactly 0 up to 0, and exactly 1 from 1 on.
    #[inline]
    pub fn apply(self, share: f32) -> f32 {
        let Some(index) = (self as usize).checked_sub(1).filter(|_| share > 0.0 && share < 1.0) else {
            return share.clamp(0.0, 1.0);
        };
        let (curve, t) = (FAMILIES[index / 3], f64::from(share));
        (match index % 3 {
            0 => curve(t, false),
            1 => 1.0 - curve(1.0 - t, false),
            _ if t < 0.5 => curve(2.0 * t, true) / 2.0,
            _ => 1.0 - curve(2.0 - 2.0 * t, true) / 2.0,
        }) as f32
    }
}
