//! The inertial measurement unit.

use fourfold_core::{NodeId, Result, setters};
use fourfold_graph::SceneGraph;
use glam::{DVec3, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::noise::{Noise, check_deviation};
use crate::component::{Descriptor, Site, defaults};
use crate::frames;
use crate::physics::Physics;

/// A component that reads what an accelerometer and a gyroscope at its node would, along that node's axes. The node may be a body, or
/// be below one, or be moved in any other way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Imu {
    /// The standard deviation of each part of the acceleration.
    pub acceleration_noise: f32,
    /// The standard deviation of each part of the angular velocity.
    pub angular_velocity_noise: f32,
    /// What its noise comes from. With none, each node's is different.
    pub seed: Option<u64>,
    acceleration: Vec3,
    angular_velocity: Vec3,
    orientation: Quat,
    /// Its velocity after so many steps.
    latest: Option<(u64, DVec3)>,
}

impl Imu {
    /// One with no noise.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the standard deviations of the acceleration and of the angular velocity.
    pub const fn noise(self, acceleration_noise: f32, angular_velocity_noise: f32) -> Self {
        Self { acceleration_noise, angular_velocity_noise, ..self }
    }

    setters! {
        /// Sets what its noise comes from.
        seed: u64 => Some;
    }

    /// Its mean acceleration over the latest step, less that of gravity. At rest that is 9.81 m/s² upwards, and in free fall zero.
    pub fn acceleration(&self) -> Vec3 {
        self.acceleration
    }

    /// The axis times the radians that it turns in a second.
    pub fn angular_velocity(&self) -> Vec3 {
        self.angular_velocity
    }

    /// How it is turned in its physics world. This has no noise.
    pub fn orientation(&self) -> Quat {
        self.orientation
    }
}

impl Descriptor for Imu {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "Imu";

    defaults! { Imu = Imu::new() => runs acceleration angular_velocity orientation latest; }

    fn validate(&self, _: &SceneGraph, _: &(), _: Site) -> Result<()> {
        check_deviation(self.acceleration_noise).and(check_deviation(self.angular_velocity_noise))
    }
}

fn units(graph: &SceneGraph) -> Vec<(NodeId, Imu)> {
    graph.iter::<Imu>().map(|(node, imu)| (node, *imu)).collect()
}

/// Notes the velocity of each unit that took no reading in the last step.
pub(crate) fn begin_readings(graph: &mut SceneGraph, physics: &Physics) {
    let step = graph.time.step();
    for (node, _) in units(graph).into_iter().filter(|(_, imu)| imu.latest.is_none_or(|(at, _)| at != step)) {
        let velocity = frames::seen_in_space(graph, physics, node.slot()).velocity;
        graph.stores.edit(node, |imu: &mut Imu| imu.latest = Some((step, velocity)));
    }
}

pub(super) fn take_readings(graph: &mut SceneGraph, physics: &Physics) {
    for (node, mut imu) in units(graph) {
        let (now, delta) = (frames::seen_in_space(graph, physics, node.slot()), graph.time.fixed_step());
        let gravity = physics.gravity_at(graph, physics.space_of(graph, node.slot()), now.origin.as_vec3(), 1.0);
        let felt = imu.latest.map_or(DVec3::ZERO, |(_, before)| (now.velocity - before) / delta) - gravity.as_dvec3();
        // The mean is that of the middle of the step, so it is taken along the axes that the node had then.
        let midway = fourfold_kinematics::exp(now.spin * (-delta / 2.0)) * now.rotation;
        let noise = Noise::new(graph, node, Imu::TYPE_NAME, imu.seed);
        imu.acceleration = (midway.conjugate() * felt).as_vec3() + noise.vector(0, imu.acceleration_noise);
        imu.angular_velocity =
            (now.rotation.conjugate() * now.spin).as_vec3() + noise.vector(1, imu.angular_velocity_noise);
        (imu.orientation, imu.latest) = (now.rotation.as_quat(), Some((graph.time.step() + 1, now.velocity)));
        if (imu.acceleration + imu.angular_velocity).is_finite() && now.velocity.is_finite() {
            graph.stores.edit(node, |held| *held = imu);
        }
    }
}
