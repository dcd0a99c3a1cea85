//! The three kinds of formula that every trajectory comes down to.

use fourfold_core::{Result, require};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::SpringDamper;

pub(super) const MAX_DEGREE: usize = 31;

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Form {
    /// Pieces of equal duration, each of which shares its last point with the next.
    Bezier {
        degree: usize,
        points: Vec<DVec3>,
    },
    Ellipse {
        center: DVec3,
        first: DVec3,
        second: DVec3,
        rate: f64,
    },
    Spring {
        offset: DVec3,
        velocity: DVec3,
        target: DVec3,
        spring: SpringDamper,
    },
}

impl Form {
    /// The constructors keep these right, and a file may not have.
    pub(super) fn check(&self) -> Result<()> {
        match self {
            Self::Bezier { degree, points } => require!(
                (1..=MAX_DEGREE).contains(degree) && points.len() > 1 && (points.len() - 1).is_multiple_of(*degree),
                "{} points do not make curves of degree {degree}",
                points.len()
            ),
            Self::Ellipse { rate, .. } => require!(rate.is_finite(), "the trajectory's rate is not finite"),
            Self::Spring { .. } => {}
        }
        Ok(())
    }

    /// Cubic pieces through points, each with how far it would go in one piece's time.
    pub(super) fn hermite(knots: impl Iterator<Item = (DVec3, DVec3)>) -> Self {
        let mut points: Vec<_> = knots.flat_map(|(at, pace)| [at - pace / 3.0, at, at + pace / 3.0]).skip(1).collect();
        points.pop();
        Self::Bezier { degree: 3, points }
    }

    pub(super) fn is_finite(&self) -> bool {
        match self {
            Self::Bezier { points, .. } => points.iter().all(|point| point.is_finite()),
            Self::Ellipse { center: a, first: b, second: c, .. }
            | Self::Spring { offset: a, velocity: b, target: c, .. } => (a + b + c).is_finite(),
        }
    }

    pub(super) fn pieces(&self) -> usize {
        if let Self::Bezier { degree, points } = self { (points.len() - 1) / degree } else { 1 }
    }

    /// The position, the velocity and the acceleration.
    pub(super) fn sample(&self, time: f64, duration: f64) -> [DVec3; 3] {
        match *self {
            Self::Bezier { degree, ref points } => {
                let rate = self.pieces() as f64 / duration;
                let piece = ((time * rate) as usize).min(self.pieces() - 1);
                let [at, first, second] =
                    de_casteljau(&points[piece * degree..][..=degree], time * rate - piece as f64);
                [at, first * rate, second * rate * rate]
            }
            Self::Ellipse { center, first, second, rate } => {
                let (sin, cos) = libm::sincos(time * rate);
                let arm = first * cos + second * sin;
                [center + arm, (second * cos - first * sin) * rate, -arm * rate * rate]
            }
            Self::Spring { offset, velocity, target, spring } => {
                let [offset, velocity] = spring.transition(time).map(|[a, b]| offset * a + velocity * b);
                let [stiffness, damping] = spring.gains();
                [target + offset, velocity, offset * stiffness + velocity * damping]
            }
        }
    }
}

/// A Bézier curve's value and first two derivatives.
fn de_casteljau(points: &[DVec3], share: f64) -> [DVec3; 3] {
    let (mut row, mut result) = ([DVec3::ZERO; MAX_DEGREE + 1], [DVec3::ZERO; 3]);
    row[..points.len()].copy_from_slice(points);
    let degree = (points.len() - 1) as f64;
    for left in (1..points.len()).rev() {
        match left {
            2 => result[2] = (row[2] - row[1] * 2.0 + row[0]) * degree * (degree - 1.0),
            1 => result[1] = (row[1] - row[0]) * degree,
            _ => {}
        }
        (0..left).for_each(|index| row[index] = row[index].lerp(row[index + 1], share));
    }
    result[0] = row[0];
    result
}
