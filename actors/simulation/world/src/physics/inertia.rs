//! How a moving frame accelerates and turns, which is what the bodies in it feel.

use fourfold_motion::ReferenceFrame;
use fourfold_solver::PhysicsWorld;
use glam::{DVec3, Mat3, Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::component::{Descriptor, Exposure};

/// Sleeping bodies are woken when what they feel has changed by this many m/s², rad/s or rad/s².
const NOTICED: f32 = 0.005;

/// How a frame moved in the latest step, as the nearest inertial frame around it saw it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Inertia {
    pub(crate) seen: ReferenceFrame,
    /// These are along its own axes.
    pub(crate) acceleration: Vec3,
    pub(crate) spin: Vec3,
    pub(crate) angular_acceleration: Vec3,
    /// What its bodies felt when they were last woken.
    pub(crate) noticed: [Vec3; 3],
}

impl Descriptor for Inertia {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "Inertia";
    const EXPOSURE: Exposure = Exposure::Derived;

    fn acts_on_state(&self) -> bool {
        true
    }
}

impl Inertia {
    pub(crate) fn inwards(&self, vector: DVec3) -> Vec3 {
        (self.seen.rotation.conjugate() * vector).as_vec3()
    }

    pub(crate) fn acceleration_at(&self, point: Vec3) -> Vec3 {
        self.acceleration + self.angular_acceleration.cross(point) + self.spin.cross(self.spin.cross(point))
    }

    /// The acceleration of what rests at a point, given true gravity along the inertial frame's axes.
    pub(crate) fn gravity_at(&self, point: Vec3, gravity: Vec3) -> Vec3 {
        self.inwards(gravity.as_dvec3()) - self.acceleration_at(point)
    }

    /// The same, without what the frame's speeding up adds.
    pub(crate) fn steady_gravity_at(&self, point: Vec3, gravity: Vec3) -> Vec3 {
        self.inwards(gravity.as_dvec3()) - self.spin.cross(self.spin.cross(point))
    }

    /// The Coriolis acceleration, as the turn that it gives a velocity in one step, so that it adds no speed.
    pub(crate) fn deflection(&self, velocity: Vec3, delta: f32) -> Vec3 {
        (Quat::from_scaled_axis(self.spin * -2.0 * delta) * velocity - velocity) / delta
    }

    /// The torque on a body with this inertia tensor and angular velocity, both along the frame's axes.
    pub(crate) fn torque(&self, tensor: Mat3, own: Vec3) -> Vec3 {
        let spin = self.spin;
        -(tensor * (self.angular_acceleration + spin.cross(own))
            + spin.cross(tensor * (spin + own))
            + own.cross(tensor * spin))
    }

    /// Whether sleeping bodies would feel that things are not as they were.
    pub(crate) fn notice(&mut self, settings: &PhysicsWorld) -> bool {
        let now =
            [self.gravity_at(Vec3::ZERO, settings.gravity) / settings.metre(), self.spin, self.angular_acceleration];
        let is_new = now.iter().zip(self.noticed).any(|(now, then)| now.distance(then) > NOTICED);
        if is_new {
            self.noticed = now;
        }
        is_new
    }
}
