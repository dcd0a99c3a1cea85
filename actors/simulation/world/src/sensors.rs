//! Sensors, which take their readings in each step after the solve. A reading is part of the state.

mod depth;
mod force;
mod imu;
mod lidar;
mod noise;
mod scan;

use fourfold_core::{Up, Workers};
use fourfold_graph::SceneGraph;

use crate::physics::Physics;
pub use depth::DepthCamera;
pub use force::ForceSensor;
pub use imu::Imu;
pub(crate) use imu::begin_readings;
pub use lidar::Lidar;
pub use scan::{RangeScan, Scanned};

pub(crate) fn take_readings(graph: &mut SceneGraph, physics: &Physics, workers: &Workers, up: Up) {
    force::take_readings(graph, physics);
    imu::take_readings(graph, physics);
    lidar::take_scans(graph, physics, workers, up);
    depth::take_scans(graph, up);
}
