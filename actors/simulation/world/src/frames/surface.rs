//! Floors that a ray can pick, in double precision.

use std::cmp::Reverse;

use fourfold_core::{NodeId, Result, require};
use fourfold_graph::SceneGraph;
use fourfold_motion::ReferenceFrame;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::relation::{carry_point, carry_vector, slot_or_world};
use crate::component::{Descriptor, Site, defaults};
use crate::physics::Physics;

/// A component that makes a rectangle of its node's XZ plane a floor for [`World::pick_surface`](crate::World::pick_surface). It reaches from the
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

impl Descriptor for Surface {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "Surface";

    defaults! { Surface = Surface::new(1.0, 1.0), needs width depth; }

    fn acts_on_state(&self) -> bool {
        true
    }

    fn validate(&self, _: &SceneGraph, _: &(), _: Site) -> Result<()> {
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

pub(crate) fn pick_surface(
    graph: &SceneGraph,
    physics: &Physics,
    space: impl Into<Option<NodeId>>,
    origin: DVec3,
    direction: DVec3,
) -> Result<Option<SurfaceHit>> {
    let (space, heading) = (slot_or_world(graph, space.into())?, direction.normalize_or_zero());
    require!(
        origin.is_finite() && heading != DVec3::ZERO,
        "the ray from {origin} along {direction} is not finite, or has no direction"
    );
    let hit = |(node, surface): (NodeId, &Surface)| {
        let own = Some(node.slot());
        let (from, along) =
            (carry_point(graph, physics, origin, space, own), carry_vector(graph, physics, heading, space, own));
        let distance = -from.y / along.y;
        let point = (from + along * distance).with_y(0.0);
        let is_within = (0.0..=surface.width).contains(&point.x) && (0.0..=surface.depth).contains(&point.z);
        (along.y < 0.0 && distance >= 0.0 && is_within)
            .then_some((SurfaceHit { node, point, distance }, surface.priority))
    };
    let hits: Vec<_> = graph.iter::<Surface>().filter_map(hit).collect();
    let nearest = hits.iter().map(|(hit, _)| hit.distance).fold(f64::INFINITY, f64::min);
    let rank = |&(SurfaceHit { node, .. }, priority): &(SurfaceHit, i32)| {
        let frames = graph
            .nodes
            .hierarchy
            .lineage(node.slot())
            .filter(|&slot| graph.stores.component::<ReferenceFrame>(slot).is_some());
        let id = graph.stable_id(node).ok().flatten();
        (Reverse(priority), Reverse(frames.count()), id.is_none(), id, node)
    };
    Ok(hits.into_iter().filter(|(hit, _)| hit.distance <= nearest + Surface::TIE).min_by_key(rank).map(|(hit, _)| hit))
}
