//! The mass of a link, and how it is spread.

use fourfold_multibody::Pose;
use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

/// A mass with its centre and its inertia, along the axes of a link.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inertial {
    /// In kilograms. It may be zero.
    pub mass: f64,
    /// The centre of mass.
    pub center: DVec3,
    /// The tensor about that.
    pub inertia: DMat3,
}

fn trace(tensor: DMat3) -> f64 {
    tensor.diagonal().element_sum()
}

#[doc(hidden)]
impl Inertial {
    pub const ZERO: Self = Self { mass: 0.0, center: DVec3::ZERO, inertia: DMat3::ZERO };

    /// As a frame sees it in which its own has a pose.
    #[must_use]
    pub fn placed(self, pose: Pose) -> Self {
        let axes = DMat3::from_quat(pose.rotation);
        Self { center: pose * self.center, inertia: axes * self.inertia * axes.transpose(), ..self }
    }

    /// The two as one body.
    #[must_use]
    pub fn joined(self, other: Self) -> Self {
        let (mass, gap) = (self.mass + other.mass, other.center - self.center);
        let share = if mass > 0.0 { other.mass / mass } else { 0.0 };
        let spread = DMat3::IDENTITY * gap.length_squared() - DMat3::from_cols(gap * gap.x, gap * gap.y, gap * gap.z);
        let inertia = self.inertia + other.inertia + spread * (self.mass * share);
        Self { mass, center: self.center + gap * share, inertia }
    }

    /// The least that must be added to each principal moment for none to be over the sum of the other two.
    pub fn shortfall(&self) -> f64 {
        let is_definite =
            |m: DMat3| m.x_axis.x > 0.0 && m.x_axis.x * m.y_axis.y > m.x_axis.y * m.y_axis.x && m.determinant() > 0.0;
        let is_enough =
            |added: f64| is_definite(DMat3::IDENTITY * ((trace(self.inertia) + added) / 2.0) - self.inertia);
        if is_enough(0.0) {
            return 0.0;
        }
        let (mut low, mut high) = (0.0, 4.0 * self.inertia.abs().to_cols_array().iter().sum::<f64>());
        for _ in 0..48 {
            let middle = f64::midpoint(low, high);
            *if is_enough(middle) { &mut high } else { &mut low } = middle;
        }
        high
    }

    /// The sum of its principal moments.
    pub fn trace(&self) -> f64 {
        trace(self.inertia)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_point_masses_have_their_reduced_mass_times_the_square_of_their_distance() {
        let point = |mass, x| Inertial { mass, center: DVec3::X * x, inertia: DMat3::ZERO };
        let pair = point(1.0, 0.0).joined(point(3.0, 2.0));
        assert_eq!((pair.center.x, pair.inertia.diagonal()), (1.5, DVec3::new(0.0, 3.0, 3.0)));
    }

    #[test]
    fn the_shortfall_is_what_the_triangle_inequality_lacks_along_any_axes() {
        let turned = Pose { position: DVec3::ZERO, rotation: fourfold_multibody::exp(DVec3::new(0.3, -1.0, 0.5)) };
        for (moments, lack) in [([1.0, 2.0, 7.0], 4.0), ([-1.0, 2.0, 2.0], 1.0), ([2.0, 2.0, 3.0], 0.0)] {
            let inertial = Inertial { inertia: DMat3::from_diagonal(moments.into()), ..Inertial::ZERO };
            assert!((inertial.placed(turned).shortfall() - lack).abs() < 1e-6, "{moments:?}");
        }
    }
}
