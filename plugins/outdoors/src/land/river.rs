//! A river: a ribbon that descends along +Z. Each of its cross-sections is level, and lies along X.

use fourfold::glam::{Vec2, Vec3};

use crate::mix;

/// A cross-section of a river.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RiverPoint {
    /// The middle of its surface.
    pub position: Vec3,
    /// The velocity of its water.
    pub velocity: Vec3,
    /// How far the ribbon reaches each way along X. Its edges are under its banks.
    pub(crate) reach: f32,
}

pub(crate) struct River {
    /// They are evenly spaced along Z.
    pub(crate) points: Vec<RiverPoint>,
}

impl River {
    /// Through some points, with banks that are `reach` from its middle.
    pub(super) fn through(positions: &[Vec3], reach: f32) -> Self {
        let point = |index: usize| {
            let way =
                (positions[(index + 1).min(positions.len() - 1)] - positions[index.saturating_sub(1)]).normalize();
            let speed = 0.5 + 6.0 * (-way.y).max(0.0).sqrt();
            RiverPoint {
                position: positions[index],
                velocity: way * speed,
                reach: reach * way.with_y(0.0).length() / way.z,
            }
        };
        Self { points: (0..positions.len()).map(point).collect() }
    }

    /// The cross-section through a place, if the ribbon is over that, and the slope of its surface along Z.
    pub(crate) fn at(&self, place: Vec2) -> Option<(RiverPoint, f32)> {
        let (first, last) = (self.points[0].position.z, self.points[self.points.len() - 1].position.z);
        let along = Some((place.y - first) / (last - first)).filter(|it| (0.0..1.0).contains(it))?
            * (self.points.len() - 1) as f32;
        let index = (along as usize).min(self.points.len() - 2);
        let ([from, to], share) = ([self.points[index], self.points[index + 1]], along - index as f32);
        let (position, velocity) = (from.position.lerp(to.position, share), from.velocity.lerp(to.velocity, share));
        let (reach, step) = (mix(from.reach, to.reach, share), to.position - from.position);
        ((place.x - position.x).abs() <= reach).then_some((RiverPoint { position, velocity, reach }, step.y / step.z))
    }
}
