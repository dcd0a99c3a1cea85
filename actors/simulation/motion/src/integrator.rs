//! Five ways to take one step of a second-order equation.

use std::ops::{Add, Div, Mul};

use serde::{Deserialize, Serialize};

/// How a position and a velocity are carried over a step.
///
/// ```
/// # use fourfold_motion::Integrator;
/// // A mass on a spring, for one second.
/// let mut state = (1.0_f64, 0.0);
/// for step in 0..100 {
///     state = Integrator::Rk4.step(state, f64::from(step) * 0.01, 0.01, |_, position, _| -position);
/// }
/// assert!((state.0 - 0.540_302_306).abs() < 1e-8);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Integrator {
    /// First order. An oscillation gains energy.
    ExplicitEuler,
    /// First order, with the velocity changed first. It is cheap and stable, and suits real time.
    #[default]
    SemiImplicitEuler,
    /// Second order. It keeps the energy of a system whose forces depend on position alone.
    VelocityVerlet,
    /// Second order, by the midpoint.
    Rk2,
    /// Fourth order, for smooth systems where accuracy matters more than cost.
    Rk4,
}

impl Integrator {
    /// The position and the velocity `delta` seconds after `time`. They may be numbers or vectors, of `f32` or `f64`.
    /// `acceleration` is given a time, a position and a velocity.
    #[inline]
    pub fn step<T, V>(self, state: (V, V), time: T, delta: T, mut acceleration: impl FnMut(T, V, V) -> V) -> (V, V)
    where
        T: Copy + From<f32> + Add<Output = T> + Div<Output = T>,
        V: Copy + Add<Output = V> + Mul<T, Output = V>,
    {
        let ((x, v), half) = (state, delta / T::from(2.0));
        let a = acceleration(time, x, v);
        match self {
            Self::ExplicitEuler => (x + v * delta, v + a * delta),
            Self::SemiImplicitEuler => (x + (v + a * delta) * delta, v + a * delta),
            Self::VelocityVerlet => {
                let end = x + (v + a * half) * delta;
                (end, v + (a + acceleration(time + delta, end, v + a * delta)) * half)
            }
            Self::Rk2 => {
                let middle = v + a * half;
                (x + middle * delta, v + acceleration(time + half, x + v * half, middle) * delta)
            }
            Self::Rk4 => {
                let v2 = v + a * half;
                let a2 = acceleration(time + half, x + v * half, v2);
                let v3 = v + a2 * half;
                let a3 = acceleration(time + half, x + v2 * half, v3);
                let v4 = v + a3 * delta;
                let a4 = acceleration(time + delta, x + v3 * delta, v4);
                let (two, sixth) = (T::from(2.0), delta / T::from(6.0));
                (x + (v + (v2 + v3) * two + v4) * sixth, v + (a + (a2 + a3) * two + a4) * sixth)
            }
        }
    }
}
