//! Comparisons, and choices by them.

use std::ops::{BitAnd, BitOr, Not};

use super::expr::call;
use super::{Expr, Function, Lanes, Operand};

/// What is true or false at each vertex or pixel. `&`, `|` and `!` combine them.
///
/// ```
/// # use {fourfold_scene3d::shader::*, glam::Vec3};
/// let height = Expr::position().y();
/// let in_band = height.greater_than(0.2) & height.less_than(0.4);
/// let graph = ShaderGraph::surface().color(in_band.select(Vec3::X, Vec3::ONE)).build()?;
/// # Ok::<(), fourfold_core::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Condition(Expr<f32>);

impl Expr<f32> {
    /// Whether it is under another.
    pub fn less_than(&self, other: impl Operand<f32>) -> Condition {
        !Condition(self.step(other))
    }

    /// Whether it is over another.
    pub fn greater_than(&self, other: impl Operand<f32>) -> Condition {
        other.operand().less_than(self)
    }
}

impl Condition {
    /// The first value where it holds, and the second elsewhere. Both are worked out, but the other cannot spoil the result, even
    /// if it divides by zero.
    pub fn select<T: Lanes>(&self, then: impl Into<Expr<T>>, otherwise: impl Into<Expr<T>>) -> Expr<T> {
        call(Function::Select, vec![self.0.clone().into_term(), then.into().into_term(), otherwise.into().into_term()])
    }
}

impl BitAnd for Condition {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }
}

impl BitOr for Condition {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }
}

impl Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        Self(1.0 - self.0)
    }
}
