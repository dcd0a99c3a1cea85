//! Ray, shape, overlap and point queries.

use std::fmt;

use fourfold_core::{Layers, NodeId, Result, Transform, Workers, require};
use fourfold_graph::SceneGraph;
use fourfold_scene3d::Ray;
use fourfold_solver::{Dimension, Impact, PhysicsFeature, Pose, Shape, Solver};
use glam::Vec3;
use rustc_hash::FxHashSet;

use super::{Physics, SpaceId, rigid};
use crate::component::Components;

/// How many rays a thread casts at a time.
const RAY_RUN: usize = 512;

/// Where a query met a collider, in the space of its physics world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The node with the collider.
    pub node: NodeId,
    /// The node with the body that the collider belongs to.
    pub body: Option<NodeId>,
    /// How far the ray or the shape went, or how far the point is. It is zero for one that starts inside.
    pub distance: f32,
    /// The place on the collider.
    pub point: Vec3,
    /// The surface's outward normal there, or zero for a ray or a point that starts inside.
    pub normal: Vec3,
}

/// What a query may hit. By default that is any collider of the scene's own physics world but a sensor, however far.
#[derive(Clone, Copy)]
#[must_use]
pub struct QueryOptions<'a> {
    space: SpaceId,
    reach: f32,
    layers: Layers,
    groups: Layers,
    mask: Layers,
    sensors: bool,
    ignored: &'a [NodeId],
    filter: Option<&'a (dyn Fn(NodeId) -> bool + Sync)>,
}

impl<'a> QueryOptions<'a> {
    /// Any collider but a sensor, however far.
    pub const fn new() -> Self {
        let (all, reach) = (Layers::ALL, f32::MAX);
        Self { space: None, reach, layers: all, groups: all, mask: all, sensors: false, ignored: &[], filter: None }
    }

    /// Asks the physics world on this node, and in its space. `None` is the scene's own.
    pub fn within(self, physics_world: impl Into<Option<NodeId>>) -> Self {
        Self { space: physics_world.into(), ..self }
    }

    /// Only within this distance.
    pub const fn reach(self, reach: f32) -> Self {
        Self { reach, ..self }
    }

    /// Only nodes on one of these layers.
    pub const fn layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    /// Only colliders whose masks admit one of these groups.
    pub const fn groups(self, groups: Layers) -> Self {
        Self { groups, ..self }
    }

    /// Only colliders in one of these groups.
    pub const fn mask(self, mask: Layers) -> Self {
        Self { mask, ..self }
    }

    /// Sensors too.
    pub const fn with_sensors(self) -> Self {
        Self { sensors: true, ..self }
    }

    /// Not the colliders on these nodes, nor any of the bodies on them.
    pub const fn ignore(self, ignored: &'a [NodeId]) -> Self {
        Self { ignored, ..self }
    }

    /// Only the colliders for whose nodes `filter` is true.
    pub const fn filter(self, filter: &'a (dyn Fn(NodeId) -> bool + Sync)) -> Self {
        Self { filter: Some(filter), ..self }
    }
}

impl QueryOptions<'_> {
    /// For one straight piece of a longer way.
    pub(crate) fn part(self, covered: f32, length: f32) -> Self {
        self.reach(if self.reach >= 0.0 { (self.reach - covered).clamp(0.0, length) } else { self.reach })
    }
}

impl Default for QueryOptions<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for QueryOptions<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("QueryOptions").field("within", &self.space).field("reach", &self.reach).finish_non_exhaustive()
    }
}

/// A query whose options have been checked.
struct Query<'a> {
    graph: &'a SceneGraph,
    physics: &'a Physics,
    options: QueryOptions<'a>,
    solver: &'a dyn Solver,
    reach: f32,
}

impl Query<'_> {
    fn admits(&self, node: NodeId) -> bool {
        let (options, links) = (&self.options, &self.physics.links);
        let soft = || links.softs.get(&node).map(|link| (link.soft.groups, link.soft.mask, false));
        let part =
            links.colliders.get(&node).map(|link| (link.collider.groups, link.collider.mask, link.collider.sensor));
        let (Some(found), Some((groups, mask, sensor))) = (self.graph.nodes.live(node), part.or_else(soft)) else {
            return false;
        };
        let meets = |asked: Layers, has: Layers| asked == Layers::ALL || asked.intersects(has);
        let is_ignored = |&ignored: &NodeId| ignored == node || Some(ignored) == self.physics.body_of(node);
        self.graph.nodes.is_active(node.slot())
            && meets(options.layers, found.layers)
            && meets(options.mask, groups)
            && meets(options.groups, mask)
            && (options.sensors || !sensor)
            && !options.ignored.iter().any(is_ignored)
            && options.filter.is_none_or(|filter| filter(node))
    }

    fn hit(&self, Impact { collider, distance, point, normal }: Impact) -> Hit {
        Hit { node: collider, body: self.physics.body_of(collider), distance, point, normal }
    }

    fn seen(&self, vector: Vec3) -> Vec3 {
        if self.physics.spaces[&self.options.space].settings.dimension == Dimension::Two {
            vector.with_z(0.0)
        } else {
            vector
        }
    }

    fn point(&self, point: Vec3) -> Result<Vec3> {
        require!(point.length_squared().is_finite(), "the point {point} is too large or not finite");
        Ok(self.seen(point))
    }

    fn direction(&self, direction: Vec3) -> Result<Vec3> {
        let direction = self.seen(direction).normalize_or_zero();
        require!(direction != Vec3::ZERO, "the query has no direction, or one that is too large or not finite");
        Ok(direction)
    }

    fn ray(&self, ray: Ray) -> Result<Ray> {
        Ok(Ray::new(self.point(ray.origin)?, self.direction(ray.direction)?))
    }

    fn nearest_hit(&self, ray: Ray) -> Option<Hit> {
        self.solver.cast_ray(ray, self.reach, &|node| self.admits(node)).map(|found| self.hit(found))
    }

    fn place(&self, shape: &Shape, transform: Transform) -> Result<(Vec3, Pose)> {
        let settings = &self.physics.spaces[&self.options.space].settings;
        shape.check(settings)?;
        let transform = transform.checked()?;
        let position = self.point(transform.matrix().translation.into())?;
        let pose = rigid::seen_in(settings.dimension, Pose { position, rotation: transform.rotation });
        Ok((rigid::solid_scale(transform.scale) * rigid::mirror_between(transform.matrix().matrix3, pose), pose))
    }
}

fn sorted(mut nodes: Vec<NodeId>) -> Vec<NodeId> {
    nodes.sort_unstable();
    nodes
}

impl Physics {
    fn query<'a>(
        &'a self,
        graph: &'a SceneGraph,
        options: QueryOptions<'a>,
        kind: PhysicsFeature,
    ) -> Result<Query<'a>> {
        options.space.map(|node| graph.get::<fourfold_solver::PhysicsWorld>(node)).transpose()?;
        require!(options.reach >= 0.0, "the query's reach {} is negative or not a number", options.reach);
        let solver = self.spaces[&options.space].solver();
        self.spaces[&options.space].settings.capabilities().require(kind)?;
        Ok(Query { graph, physics: self, options, solver, reach: options.reach.min(f32::MAX) })
    }

    pub(crate) fn cast_ray(&self, graph: &SceneGraph, ray: Ray, options: QueryOptions<'_>) -> Result<Option<Hit>> {
        let query = self.query(graph, options, PhysicsFeature::RayCasts)?;
        Ok(query.nearest_hit(query.ray(ray)?))
    }

    pub(crate) fn cast_rays(
        &self,
        graph: &SceneGraph,
        rays: &[Ray],
        options: QueryOptions<'_>,
        workers: &Workers,
    ) -> Result<Vec<Option<Hit>>> {
        let query = self.query(graph, options, PhysicsFeature::RayCasts)?;
        let rays = rays.iter().map(|&ray| query.ray(ray)).collect::<Result<Vec<_>>>()?;
        let mut hits = vec![None; rays.len()];
        workers.for_each(rays.chunks(RAY_RUN).zip(hits.chunks_mut(RAY_RUN)), |(rays, hits)| {
            for (&ray, hit) in rays.iter().zip(hits) {
                *hit = query.nearest_hit(ray);
            }
        });
        Ok(hits)
    }

    pub(crate) fn cast_ray_all(&self, graph: &SceneGraph, ray: Ray, options: QueryOptions<'_>) -> Result<Vec<Hit>> {
        let query = self.query(graph, options, PhysicsFeature::RayCasts)?;
        let mut found = query.solver.cast_ray_through(query.ray(ray)?, query.reach, &|node| query.admits(node));
        found.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then(a.collider.cmp(&b.collider)));
        Ok(found.into_iter().map(|found| query.hit(found)).collect())
    }

    pub(crate) fn cast_shape(
        &self,
        graph: &SceneGraph,
        shape: &Shape,
        from: Transform,
        direction: Vec3,
        options: QueryOptions<'_>,
    ) -> Result<Option<Hit>> {
        Ok(self.sweep(graph, shape, from, direction, options)?.next())
    }

    pub(crate) fn cast_shape_all(
        &self,
        graph: &SceneGraph,
        shape: &Shape,
        from: Transform,
        direction: Vec3,
        options: QueryOptions<'_>,
    ) -> Result<Vec<Hit>> {
        Ok(self.sweep(graph, shape, from, direction, options)?.collect())
    }

    fn sweep<'a>(
        &'a self,
        graph: &'a SceneGraph,
        shape: &'a Shape,
        from: Transform,
        direction: Vec3,
        options: QueryOptions<'a>,
    ) -> Result<impl Iterator<Item = Hit>> {
        let query = self.query(graph, options, PhysicsFeature::ShapeCasts)?;
        let ((scale, pose), direction) = (query.place(shape, from)?, query.direction(direction)?);
        let (mut met, mut latest) = (FxHashSet::default(), None);
        Ok(std::iter::from_fn(move || {
            // It is noted only now, so that asking for the first alone allocates nothing.
            met.extend(latest.take());
            let admit = |node| !met.contains(&node) && query.admits(node);
            let found = query.solver.cast_shape(shape, scale, pose, direction, query.reach, &admit)?;
            latest = Some(found.collider);
            Some(query.hit(found))
        }))
    }

    pub(crate) fn overlap(
        &self,
        graph: &SceneGraph,
        shape: &Shape,
        at: Transform,
        options: QueryOptions<'_>,
    ) -> Result<Vec<NodeId>> {
        let query = self.query(graph, options, PhysicsFeature::Overlaps)?;
        let (scale, pose) = query.place(shape, at)?;
        Ok(sorted(query.solver.overlap(shape, scale, pose, &|node| query.admits(node))))
    }

    pub(crate) fn colliders_at(
        &self,
        graph: &SceneGraph,
        point: Vec3,
        options: QueryOptions<'_>,
    ) -> Result<Vec<NodeId>> {
        let query = self.query(graph, options, PhysicsFeature::PointQueries)?;
        Ok(sorted(query.solver.contain_point(query.point(point)?, &|node| query.admits(node))))
    }

    pub(crate) fn nearest_collider(
        &self,
        graph: &SceneGraph,
        point: Vec3,
        options: QueryOptions<'_>,
    ) -> Result<Option<Hit>> {
        let query = self.query(graph, options, PhysicsFeature::PointQueries)?;
        Ok(query
            .solver
            .nearest(query.point(point)?, query.reach, &|node| query.admits(node))
            .map(|found| query.hit(found)))
    }
}
