//! Poses, and the six-dimensional vectors and matrices of rigid motion.

use std::array::from_fn;
use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use glam::{DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// A position and a rotation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    pub position: DVec3,
    pub rotation: DQuat,
}

impl Pose {
    #[must_use]
    pub fn inverse(self) -> Self {
        let rotation = self.rotation.conjugate();
        Self { position: rotation * -self.position, rotation }
    }

    /// Where it is after moving at a velocity for a time.
    #[must_use]
    pub fn advanced(self, velocity: Vec6, time: f64) -> Self {
        let turn = velocity.angular() * time;
        let rotation = if turn == DVec3::ZERO { self.rotation } else { (exp(turn) * self.rotation).normalize() };
        Self { position: self.position + velocity.linear() * time, rotation }
    }
}

impl Mul for Pose {
    type Output = Self;

    #[inline]
    fn mul(self, inner: Self) -> Self {
        Self { position: self * inner.position, rotation: self.rotation * inner.rotation }
    }
}

impl Mul<DVec3> for Pose {
    type Output = DVec3;

    #[inline]
    fn mul(self, point: DVec3) -> DVec3 {
        self.position + self.rotation * point
    }
}

/// The rotation about a vector by its length.
pub fn exp(turn: DVec3) -> DQuat {
    let square = turn.length_squared() / 4.0;
    let (sine_over_angle, cosine) = if square < 1e-3 {
        (
            1.0 - square / 6.0 * (1.0 - square / 20.0 * (1.0 - square / 42.0)),
            1.0 - square / 2.0 * (1.0 - square / 12.0 * (1.0 - square / 30.0)),
        )
    } else {
        let (sine, cosine) = libm::sincos(square.sqrt());
        (sine / square.sqrt(), cosine)
    };
    DQuat::from_vec4((turn * (sine_over_angle / 2.0)).extend(cosine))
}

/// A rotation's axis times its angle, the short way round.
pub fn log(rotation: DQuat) -> DVec3 {
    let (axis, square) = (rotation.xyz(), rotation.xyz().length_squared());
    let angle_over_sine = if square < 1e-4 {
        1.0 + square * (1.0 / 6.0 + square * (3.0 / 40.0 + square * 15.0 / 336.0))
    } else {
        libm::atan2(square.sqrt(), rotation.w.abs()) / square.sqrt()
    };
    axis * (2.0 * angle_over_sine).copysign(rotation.w)
}

/// A velocity and an angular velocity, or a force and a torque, along the world's axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Vec6(pub [f64; 6]);

impl Vec6 {
    pub const ZERO: Self = Self([0.0; 6]);

    #[inline]
    pub fn new(linear: DVec3, angular: DVec3) -> Self {
        Self([linear.x, linear.y, linear.z, angular.x, angular.y, angular.z])
    }

    pub(crate) fn from_linear(linear: DVec3) -> Self {
        Self::new(linear, DVec3::ZERO)
    }

    pub(crate) fn from_angular(angular: DVec3) -> Self {
        Self::new(DVec3::ZERO, angular)
    }

    pub(crate) fn unit(axis: usize) -> Self {
        Self(from_fn(|index| if index == axis { 1.0 } else { 0.0 }))
    }

    #[inline]
    pub fn linear(self) -> DVec3 {
        DVec3::new(self.0[0], self.0[1], self.0[2])
    }

    #[inline]
    pub fn angular(self) -> DVec3 {
        DVec3::new(self.0[3], self.0[4], self.0[5])
    }

    #[inline]
    pub(crate) fn dot(self, other: Self) -> f64 {
        let (a, b) = (self.0, other.0);
        (a[0] * b[0] + a[2] * b[2] + a[4] * b[4]) + (a[1] * b[1] + a[3] * b[3] + a[5] * b[5])
    }

    /// Takes this as a velocity, and gives the same motion at a point that is `offset` further on.
    #[inline]
    #[must_use]
    pub fn velocity_at(self, offset: DVec3) -> Self {
        Self::new(self.linear() + self.angular().cross(offset), self.angular())
    }

    /// Takes this as a force that acts at `offset`, and gives the same force about the origin.
    #[inline]
    #[must_use]
    pub fn force_from(self, offset: DVec3) -> Self {
        Self::new(self.linear(), self.angular() + offset.cross(self.linear()))
    }

    /// Takes this as a velocity, and gives the most speed of a point within `reach`.
    #[inline]
    pub fn speed_within(self, reach: f64) -> f64 {
        self.linear().length() + self.angular().length() * reach
    }
}

impl Add for Vec6 {
    type Output = Self;

    #[inline]
    fn add(mut self, other: Self) -> Self {
        self += other;
        self
    }
}

impl Sub for Vec6 {
    type Output = Self;

    #[inline]
    fn sub(mut self, other: Self) -> Self {
        self -= other;
        self
    }
}

impl Neg for Vec6 {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        self * -1.0
    }
}

impl Mul<f64> for Vec6 {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f64) -> Self {
        let a = self.0;
        Self([a[0] * factor, a[1] * factor, a[2] * factor, a[3] * factor, a[4] * factor, a[5] * factor])
    }
}

impl AddAssign for Vec6 {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        let (a, b) = (self.0, other.0);
        self.0 = [a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3], a[4] + b[4], a[5] + b[5]];
    }
}

impl SubAssign for Vec6 {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        let (a, b) = (self.0, other.0);
        self.0 = [a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3], a[4] - b[4], a[5] - b[5]];
    }
}

/// A matrix from velocities to forces, by rows.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mat6(pub(crate) [Vec6; 6]);

impl Mat6 {
    pub(crate) const ZERO: Self = Self([Vec6::ZERO; 6]);

    /// The inertia of a body about its centre of mass.
    pub(crate) fn inertia(mass: f64, tensor: DMat3) -> Self {
        Self(from_fn(|row| if row < 3 { Vec6::unit(row) * mass } else { Vec6::from_angular(tensor.col(row - 3)) }))
    }

    /// Adds the product of a column and a row.
    #[inline]
    pub(crate) fn add_outer(&mut self, column: Vec6, row: Vec6) {
        for index in 0..6 {
            self.0[index] += row * column.0[index];
        }
    }

    #[inline]
    pub(crate) fn transposed(&self) -> Self {
        Self(from_fn(|row| Vec6(from_fn(|column| self.0[column].0[row]))))
    }

    /// The product of its transpose and a vector.
    #[inline]
    pub(crate) fn transposed_times(&self, vector: Vec6) -> Vec6 {
        (0..6).fold(Vec6::ZERO, |sum, row| sum + self.0[row] * vector.0[row])
    }

    /// Applies [`Vec6::force_from`] to the forces that it gives.
    #[inline]
    pub(crate) fn forces_from(&self, offset: DVec3) -> Self {
        let [x, y, z, a, b, c] = self.0;
        Self([
            x,
            y,
            z,
            a + z * offset.y - y * offset.z,
            b + x * offset.z - z * offset.x,
            c + y * offset.x - x * offset.y,
        ])
    }

    /// Takes this as an inertia at `offset`, and gives the same inertia about the origin.
    #[inline]
    pub(crate) fn inertia_from(&self, offset: DVec3) -> Self {
        let rows = self.forces_from(offset).0;
        Self(from_fn(|row| rows[row].force_from(offset)))
    }
}

impl AddAssign<&Self> for Mat6 {
    #[inline]
    fn add_assign(&mut self, other: &Self) {
        for index in 0..6 {
            self.0[index] += other.0[index];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_agrees_with_glam_and_log_undoes_it_on_both_sides_of_the_series() {
        for angle in [1e-9, 0.019, 0.021, 0.063, 0.064, 1.0, 3.1] {
            let turn = DVec3::new(2.0, -3.0, 6.0) / 7.0 * angle;
            assert!(exp(turn).abs_diff_eq(DQuat::from_scaled_axis(turn), 1e-15));
            assert!(
                log(exp(turn)).abs_diff_eq(turn, 1e-14 * angle) && log(-exp(turn)).abs_diff_eq(turn, 1e-14 * angle)
            );
        }
    }

    #[test]
    fn a_moved_inertia_obeys_the_parallel_axis_theorem() {
        let moved = Mat6::inertia(2.0, DMat3::IDENTITY).inertia_from(DVec3::X * 3.0);
        assert_eq!([3, 4, 5].map(|axis| moved.0[axis].0[axis]), [1.0, 19.0, 19.0]);
    }
}
