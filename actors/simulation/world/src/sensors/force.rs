//! The sensor of force and torque at a joint.

use fourfold_core::{NodeId, Result, setters};
use fourfold_graph::SceneGraph;
use fourfold_solver::Joint;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::noise::{Noise, check_deviation};
use crate::component::{Components, Descriptor, Site, defaults};
use crate::frames;
use crate::physics::Physics;

/// A component that reads the load which the body of its node's [`Joint`] puts on that joint's base. A tool that hangs from it gives
/// its weight, downwards.
///
/// A reading is a mean over the latest step. It is along the axes of the joint's body, and the torque is about the joint's anchor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct ForceSensor {
    /// The standard deviation of each part of the force.
    pub force_noise: f32,
    /// The standard deviation of each part of the torque.
    pub torque_noise: f32,
    /// What its noise comes from. With none, each node's is different.
    pub seed: Option<u64>,
    force: Vec3,
    torque: Vec3,
}

impl ForceSensor {
    /// One with no noise.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the standard deviations of the force and of the torque.
    pub const fn noise(self, force_noise: f32, torque_noise: f32) -> Self {
        Self { force_noise, torque_noise, ..self }
    }

    setters! {
        /// Sets what its noise comes from.
        seed: u64 => Some;
    }

    /// The latest force.
    pub fn force(&self) -> Vec3 {
        self.force
    }

    /// The latest torque.
    pub fn torque(&self) -> Vec3 {
        self.torque
    }
}

impl Descriptor for ForceSensor {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "ForceSensor";
    const RANK: i32 = 6;

    defaults! { ForceSensor = ForceSensor::new() => runs force torque; }

    fn acts_on_state(&self) -> bool {
        true
    }

    fn validate(&self, graph: &SceneGraph, _: &(), site: Site) -> Result<()> {
        let has_joint = site.takes_motor.is_some() || site.node.is_some_and(|node| graph.has::<Joint>(node));
        fourfold_core::require_related!(has_joint, "a force sensor needs a `Joint` on its node");
        check_deviation(self.force_noise).and(check_deviation(self.torque_noise))
    }
}

/// One whose joint has broken reads no load.
fn load(graph: &SceneGraph, physics: &Physics, node: NodeId) -> Option<[Vec3; 2]> {
    let (body, status) = (graph.get::<Joint>(node).ok()?.body, physics.joint_status(graph, node).ok()?);
    let inwards = frames::seen_in_space(graph, physics, graph.nodes.slot(body).ok()?).rotation.as_quat().conjugate();
    Some([status.force, status.torque].map(|part| inwards * -part))
}

pub(super) fn take_readings(graph: &mut SceneGraph, physics: &Physics) {
    for (node, mut sensor) in Vec::from_iter(graph.iter::<ForceSensor>().map(|(node, sensor)| (node, *sensor))) {
        let [force, torque] = load(graph, physics, node).unwrap_or_default();
        let noise = Noise::new(graph, node, ForceSensor::TYPE_NAME, sensor.seed);
        (sensor.force, sensor.torque) =
            (force + noise.vector(0, sensor.force_noise), torque + noise.vector(1, sensor.torque_noise));
        graph.stores.edit(node, |held| *held = sensor);
    }
}
