//! The lidar, which casts rays at colliders.

use std::f32::consts::{FRAC_PI_2, TAU};

use fourfold_core::{Layers, NodeId, Result, Up, Workers, require, setters};
use fourfold_graph::SceneGraph;
use fourfold_scene3d::Ray;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::DepthCamera;
use super::noise::Noise;
use super::scan::{self, ScanGrid, ScanPattern};
use crate::component::{Descriptor, Site, defaults};
use crate::physics::{Physics, QueryOptions};

/// A component that measures the distance to the colliders round its node, and puts a [`RangeScan`](crate::RangeScan) there. It sees
/// through those that the node is inside.
///
/// On a robot, and in a world with Z up, it faces its node's +X and turns about +Z. Elsewhere it faces -Z and turns about +Y.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Lidar {
    /// How many rays a ring has.
    pub columns: u32,
    /// The angles of the first ray and the last, anticlockwise from ahead. The default is a whole turn from behind, whose last ray
    /// stops one short of the first.
    pub azimuths: [f32; 2],
    /// How many rings it has, 1 by default.
    pub rows: u32,
    /// The angles of the lowest ring and the highest, above level.
    pub elevations: [f32; 2],
    /// The least and the greatest distance at which it sees, 0.05 and 100 by default.
    pub range: [f32; 2],
    /// How many scans it takes in a second, 10 by default, and at most one in a step.
    pub rate: f32,
    /// The standard deviation of a range.
    pub noise: f32,
    /// What its noise comes from. With none, each node's is different.
    pub seed: Option<u64>,
    /// The groups of colliders that it sees, all by default.
    pub mask: Layers,
}

impl Lidar {
    /// One level ring of so many rays.
    pub const fn new(columns: u32) -> Self {
        let (azimuths, elevations, range) = ([-TAU / 2.0, TAU / 2.0], [0.0; 2], [0.05, 100.0]);
        Self { columns, azimuths, rows: 1, elevations, range, rate: 10.0, noise: 0.0, seed: None, mask: Layers::ALL }
    }

    /// Sets the angles of its first ray and its last.
    pub const fn azimuths(self, first: f32, last: f32) -> Self {
        Self { azimuths: [first, last], ..self }
    }

    /// Gives it so many rings, evenly from one elevation to another.
    pub const fn rings(self, rows: u32, lowest: f32, highest: f32) -> Self {
        Self { rows, elevations: [lowest, highest], ..self }
    }

    /// Sets the least and the greatest distance at which it sees.
    pub const fn range(self, near: f32, far: f32) -> Self {
        Self { range: [near, far], ..self }
    }

    setters! {
        /// Sets how many scans it takes in a second.
        rate: f32;
        /// Sets the standard deviation of a range.
        noise: f32;
        /// Sets what its noise comes from.
        seed: u64 => Some;
        /// Sets the groups of colliders that it sees.
        mask: Layers;
    }

    fn pattern(&self) -> ScanPattern {
        let first = Vec2::new(self.azimuths[0], self.elevations[0]);
        let span = Vec2::new(self.azimuths[1], self.elevations[1]) - first;
        let gaps = Vec2::new((self.columns - u32::from(span.x < TAU - 1e-4)) as f32, (self.rows - 1) as f32);
        // A single ray is in the middle.
        let middle = Vec2::select(gaps.cmpeq(Vec2::ZERO), span / 2.0, Vec2::ZERO);
        ScanPattern::Fan { first: first + middle, pitch: span / gaps.max(Vec2::ONE) }
    }

    fn ranges(
        &self,
        graph: &SceneGraph,
        physics: &Physics,
        workers: &Workers,
        node: NodeId,
        grid: ScanGrid,
    ) -> Result<Vec<f32>> {
        let (_, rotation, origin) = physics.placement_in_space(graph, node.slot()).to_scale_rotation_translation();
        let ([near, far], options) =
            (self.range, QueryOptions::new().within(physics.space_of(graph, node.slot())).mask(self.mask));
        let housings = physics.colliders_at(graph, origin, options)?;
        let is_seen = |collider: NodeId| !housings.contains(&collider);
        let rays =
            grid.directions().map(|it| rotation * it).map(|direction| Ray::new(origin + direction * near, direction));
        let hits =
            physics.cast_rays(graph, &Vec::from_iter(rays), options.reach(far - near).filter(&is_seen), workers)?;
        Ok(hits.into_iter().map(|hit| hit.map_or(f32::INFINITY, |hit| hit.distance + near)).collect())
    }
}

impl Descriptor for Lidar {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "Lidar";

    defaults! { Lidar = Lidar::new(360); }

    fn validate(&self, graph: &SceneGraph, _: &(), site: Site) -> Result<()> {
        let ([first, last], [lowest, highest]) = (self.azimuths, self.elevations);
        require!(
            (0.0..TAU + 1e-4).contains(&(last - first)),
            "the lidar's azimuths {first} to {last} are not within a turn, in order"
        );
        require!(
            -FRAC_PI_2 <= lowest && lowest <= highest && highest <= FRAC_PI_2,
            "the lidar's elevations {lowest} to {highest} are not within a quarter turn of level, in order"
        );
        require!(
            site.node.is_none_or(|node| !graph.has::<DepthCamera>(node)),
            "a node has one scan, so put the lidar on a child"
        );
        self.check_stored()
    }

    fn check_stored(&self) -> Result<()> {
        scan::check([self.columns, self.rows], self.range, self.rate, self.noise)
    }

    fn changed(graph: &mut SceneGraph, _: &mut (), node: NodeId, _: Option<&Self>) {
        scan::forget(graph, node);
    }
}

pub(super) fn take_scans(graph: &mut SceneGraph, physics: &Physics, workers: &Workers, up: Up) {
    let due = graph.iter::<Lidar>().filter(|&(node, lidar)| scan::is_due(graph, node, lidar.rate));
    for (node, lidar) in Vec::from_iter(due.map(|(node, lidar)| (node, *lidar))) {
        let grid = ScanGrid::new(graph, node, up, [lidar.columns, lidar.rows], lidar.pattern());
        // In a plane, a ray that leaves it has no direction.
        let ranges = lidar.ranges(graph, physics, workers, node, grid).unwrap_or_else(|error| {
            if !graph.has::<scan::RangeScan>(node) {
                graph.warn(
                    fourfold_core::WarningCode::Ignored,
                    Some(node),
                    format_args!("its lidar sees nothing: {error:#}"),
                );
            }
            vec![f32::INFINITY; (lidar.columns * lidar.rows) as usize]
        });
        scan::publish(graph, node, grid, ranges, (Noise::new(graph, node, Lidar::TYPE_NAME, lidar.seed), lidar.noise));
    }
}
