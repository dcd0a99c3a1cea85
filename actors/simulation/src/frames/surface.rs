//! Floors that a ray can pick, in double precision.

use std::cmp::Reverse;

use fourfold_messages::{NodeId, Result, require};
use fourfold_motion::ReferenceFrame;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::scene::{Behaviour, Site};
use crate::{AnyComponent, World};

/// A component that makes a rectangle of its node's XZ plane a floor for [`World::pick_surface`]. It reaches from the
/// node's origin along +X and +Z, and faces +Y. To put one elsewhere in a frame, give it a node of its own there.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Surface {
    /// Its size along X.
    pub width: f64,
    /// Its size along Z.
    pub depth: f64,
    /// Of surfaces that are flush, the highest is picked. The default is 0.
    pub priority: i32,
}

impl Surface {
    /// Hits this near to the nearest are taken to be flush with it.
    pub const TIE: f64 = 1e-6;

    /// A rectangle of this size.
    pub const fn new(width: f64, depth: f64) -> Self {
        Self { width, depth, priority: 0 }
    }

    /// Sets the priority.
    pub const fn priority(self, priority: i32) -> Self {
        Self { priority, ..self }
    }
}

impl AnyComponent for Surface {}

impl Behaviour for Surface {
    const TYPE_NAME: &'static str = "Surface";

    fn acts_on_state(&self) -> bool {
        true
    }

    fn validate(&self, _: &World, _: Site) -> Result<()> {
        let Self { width, depth, .. } = *self;
        require!(
            width > 0.0 && depth > 0.0 && (width + depth).is_finite(),
            "a surface's size must be positive, not {width} by {depth}"
        );
        Ok(())
    }
}

/// Where a ray met a [`Surface`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SurfaceHit {
    /// The surface's node.
    pub node: NodeId,
    /// The place, in that node's space.
    pub point: DVec3,
    /// How far the ray went.
    pub distance: f64,
}

impl World {
    /// The nearest enabled surface that a ray meets from the front. The ray is in the space of a node, or with `None`
    /// the world's.
    ///
    /// Of hits within [`Surface::TIE`] of the nearest, it picks the highest priority, then the one in the innermost
    /// frame, then the lowest `StableId`, and only then the lowest `NodeId`. So a lift's floor that is flush with its
    /// deck is the lift's, whichever was made first.
    pub fn pick_surface(
        &self,
        space: impl Into<Option<NodeId>>,
        origin: DVec3,
        direction: DVec3,
    ) -> Result<Option<SurfaceHit>> {
        let (space, heading) = (self.slot_or_world(space.into())?, direction.normalize_or_zero());
        require!(
            origin.is_finite() && heading != DVec3::ZERO,
            "the ray from {origin} along {direction} is not finite, or has no direction"
        );
        let hit = |(node, surface): (NodeId, &Surface)| {
            let own = Some(node.slot());
            let (from, along) = (self.carry_point(origin, space, own), self.carry_vector(heading, space, own));
            let distance = -from.y / along.y;
            let point = (from + along * distance).with_y(0.0);
            let is_within = (0.0..=surface.width).contains(&point.x) && (0.0..=surface.depth).contains(&point.z);
            (along.y < 0.0 && distance >= 0.0 && is_within)
                .then_some((SurfaceHit { node, point, distance }, surface.priority))
        };
        let hits: Vec<_> = self.iter::<Surface>().filter_map(hit).collect();
        let nearest = hits.iter().map(|(hit, _)| hit.distance).fold(f64::INFINITY, f64::min);
        let rank = |&(SurfaceHit { node, .. }, priority): &(SurfaceHit, i32)| {
            let frames = self
                .nodes
                .hierarchy
                .lineage(node.slot())
                .filter(|&slot| self.stores.component::<ReferenceFrame>(slot).is_some());
            let id = self.stable_id(node).ok().flatten();
            (Reverse(priority), Reverse(frames.count()), id.is_none(), id, node)
        };
        Ok(hits
            .into_iter()
            .filter(|(hit, _)| hit.distance <= nearest + Surface::TIE)
            .min_by_key(rank)
            .map(|(hit, _)| hit))
    }
}
