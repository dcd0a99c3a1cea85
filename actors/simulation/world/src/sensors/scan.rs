//! What lidars and depth cameras share: a grid of ranges, and when it is taken.

use std::sync::Arc;

use fourfold_core::{NodeId, Result, Up, require};
use fourfold_graph::{Event, SceneGraph};
use glam::{Quat, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::noise::{Noise, check_deviation};
use crate::component::{Components, Descriptor, Exposure, Site};
use crate::robots::Robot;

/// The most ranges in a scan.
const RANGE_LIMIT: u64 = 1 << 22;

/// A lidar or a depth camera has a new [`RangeScan`]. It is emitted on the sensor's node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scanned {
    /// The node with the sensor and its scan.
    pub node: NodeId,
}

impl Event for Scanned {}

/// The lines of sight of a scan, with +X ahead, +Y to the left and +Z up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum ScanPattern {
    /// The first azimuth and elevation, and the angles from one column and one row to the next.
    Fan { first: Vec2, pitch: Vec2 },
    /// The focal length in pixels.
    Pinhole { focal: f32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ScanGrid {
    pub(super) columns: u32,
    pub(super) rows: u32,
    pub(super) pattern: ScanPattern,
    /// From the pattern's axes to the node's.
    pub(super) axes: Quat,
}

impl ScanGrid {
    /// A robot's links have the axes of ROS, as does a world with Z up. Any other node looks along -Z with +Y up, as a camera does.
    pub(super) fn new(
        graph: &SceneGraph,
        node: NodeId,
        up: Up,
        [columns, rows]: [u32; 2],
        pattern: ScanPattern,
    ) -> Self {
        let mut above = graph.nodes.hierarchy.lineage(node.slot()).skip(1);
        let is_ros = up == Up::Z || above.any(|slot| graph.stores.component::<Robot>(slot).is_some());
        Self {
            columns,
            rows,
            pattern,
            axes: if is_ros { Quat::IDENTITY } else { Quat::from_xyzw(-0.5, 0.5, 0.5, 0.5) },
        }
    }

    /// Where each range of one would be, in the node's space.
    pub(super) fn directions(self) -> impl Iterator<Item = Vec3> {
        let cells = (0..self.rows)
            .flat_map(move |row| (0..self.columns).map(move |column| Vec2::new(column as f32, row as f32)));
        cells.map(move |cell| {
            self.axes
                * match self.pattern {
                    ScanPattern::Fan { first, pitch } => {
                        let [(left, ahead), (up, level)] = (first + pitch * cell).to_array().map(libm::sincosf);
                        Vec3::new(ahead * level, left * level, up)
                    }
                    ScanPattern::Pinhole { focal } => {
                        let across = (Vec2::new(self.columns as f32, self.rows as f32) / 2.0 - cell - 0.5) / focal;
                        Vec3::new(1.0, across.x, across.y)
                    }
                }
        })
    }
}

/// The latest scan of the [`Lidar`](crate::Lidar) or the [`DepthCamera`](crate::DepthCamera) on its node. The sensor adds this
/// component in its first step, and replaces it with each scan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RangeScan {
    grid: ScanGrid,
    ranges: Arc<[f32]>,
    step: u64,
}

impl RangeScan {
    /// How many ranges a row has.
    pub fn columns(&self) -> usize {
        self.grid.columns as usize
    }

    /// How many rows it has.
    pub fn rows(&self) -> usize {
        self.grid.rows as usize
    }

    /// The rows, one after another. A range is infinite where nothing was seen.
    ///
    /// A lidar's are distances, from its right to its left and from the lowest row up. A depth camera's are depths along its axis, from
    /// the top left of its picture.
    pub fn ranges(&self) -> &[f32] {
        &self.ranges
    }

    /// Each place that was seen, in the space of the sensor's node.
    pub fn points(&self) -> impl Iterator<Item = Vec3> {
        let seen = self.grid.directions().zip(self.ranges()).filter(|(_, range)| range.is_finite());
        seen.map(|(direction, &range)| direction * range)
    }

    /// The count of steps at the end of the one in which it was taken.
    pub fn step(&self) -> u64 {
        self.step
    }
}

impl Descriptor for RangeScan {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "RangeScan";
    const EXPOSURE: Exposure = Exposure::Derived;
    const REPLACEABLE: bool = true;

    fn validate(&self, _: &SceneGraph, _: &(), _: Site) -> Result<()> {
        self.check_stored()
    }

    fn check_stored(&self) -> Result<()> {
        require!(self.ranges.len() == self.columns() * self.rows(), "the scan's ranges do not fill its rows");
        Ok(())
    }
}

pub(super) fn check([columns, rows]: [u32; 2], [near, far]: [f32; 2], rate: f32, noise: f32) -> Result<()> {
    let count = u64::from(columns) * u64::from(rows);
    require!(
        (1..=RANGE_LIMIT).contains(&count),
        "a scan has from 1 to {RANGE_LIMIT} ranges, and not {columns} by {rows}"
    );
    require!(
        0.0 < near && near < far && far < 1e15,
        "the sensor's range {near} to {far} is not positive, finite and in order"
    );
    require!(rate > 0.0 && rate.is_finite(), "the sensor's rate must be positive, not {rate}");
    check_deviation(noise)
}

/// Whether the sensor has no scan yet, or a whole number of its periods ends in this step.
pub(super) fn is_due(graph: &SceneGraph, node: NodeId, rate: f32) -> bool {
    let periods = |steps: u64| (steps as f64 * graph.time.fixed_step() * f64::from(rate) + 1e-6).floor();
    !graph.has::<RangeScan>(node) || periods(graph.time.step() + 1) > periods(graph.time.step())
}

/// Adds noise to what was seen, and puts the scan on its node.
pub(super) fn publish(
    graph: &mut SceneGraph,
    node: NodeId,
    grid: ScanGrid,
    ranges: Vec<f32>,
    (noise, deviation): (Noise, f32),
) {
    let ranges =
        ranges.into_iter().enumerate().map(|(place, range)| (range + noise.at(place, deviation)).max(0.0)).collect();
    graph.put(node, RangeScan { grid, ranges, step: graph.time.step() + 1 });
    graph.events.post(Some(node), || Scanned { node });
}

/// A sensor that has been changed or removed has no scan, until it takes another.
pub(super) fn forget(graph: &mut SceneGraph, node: NodeId) {
    graph.take_with::<RangeScan>(&mut (), node);
}
