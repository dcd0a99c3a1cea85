//! Ray casts.

use std::fmt;

use fourfold_messages::{Layers, NodeId, Ray, Result, require};
use glam::Vec3;

use crate::World;

/// Where a ray met a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The node with the collider.
    pub node: NodeId,
    /// The node with the body that the collider belongs to.
    pub body: Option<NodeId>,
    /// How far along the ray. It is zero for a ray that starts inside.
    pub distance: f32,
    /// The place, in world space.
    pub point: Vec3,
    /// The surface's outward normal there, or zero for a ray that starts inside.
    pub normal: Vec3,
}

/// What a ray may hit. By default that is any collider, however far.
#[derive(Clone, Copy)]
#[must_use]
pub struct RayOptions<'a> {
    reach: f32,
    layers: Layers,
    filter: Option<&'a (dyn Fn(NodeId) -> bool + Sync)>,
}

impl<'a> RayOptions<'a> {
    /// Any collider, however far.
    pub const fn new() -> Self {
        Self { reach: f32::MAX, layers: Layers::ALL, filter: None }
    }

    /// Only within this distance.
    pub const fn reach(self, reach: f32) -> Self {
        Self { reach, ..self }
    }

    /// Only nodes on one of these layers.
    pub const fn layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    /// Only nodes for which `filter` is true.
    pub const fn filter(self, filter: &'a (dyn Fn(NodeId) -> bool + Sync)) -> Self {
        Self { filter: Some(filter), ..self }
    }
}

impl Default for RayOptions<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for RayOptions<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RayOptions").field("reach", &self.reach).field("layers", &self.layers).finish_non_exhaustive()
    }
}

impl World {
    /// The first collider along a ray. One that was just added or moved is found where it now is.
    pub fn cast_ray(&self, ray: Ray) -> Result<Option<RayHit>> {
        self.cast_ray_with(ray, RayOptions::new())
    }

    /// The first collider along a ray that the options let through.
    pub fn cast_ray_with(&self, ray: Ray, options: RayOptions<'_>) -> Result<Option<RayHit>> {
        let ray = Ray::new(ray.origin, ray.direction.normalize_or_zero());
        require!(
            ray.origin.is_finite() && ray.direction != Vec3::ZERO,
            "the ray is too large or not finite, or has no direction"
        );
        require!(options.reach >= 0.0, "the ray's reach {} is negative or not a number", options.reach);
        let admit = |node: NodeId| {
            self.nodes
                .live(node)
                .is_some_and(|found| options.layers == Layers::ALL || found.layers.intersects(options.layers))
                && options.filter.is_none_or(|filter| filter(node))
        };
        Ok(self.physics.solver.cast_ray(ray, options.reach.min(f32::MAX), &admit).map(|impact| RayHit {
            node: impact.collider,
            body: self.physics.body_of(impact.collider),
            distance: impact.distance,
            point: ray.origin + ray.direction * impact.distance,
            normal: impact.normal,
        }))
    }
}
