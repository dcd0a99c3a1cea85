//! What a moving frame does to what is in it.

use fourfold_messages::{NodeId, Result};
use fourfold_motion::ReferenceFrame;
use fourfold_solver::PhysicsWorld;
use glam::{DVec3, Mat3, Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::scene::Behaviour;
use crate::{AnyComponent, World};

/// Sleeping bodies are woken when what they feel has changed by this many m/s², rad/s or rad/s².
const NOTICED: f32 = 0.005;

/// What something at rest in a reference frame feels, along the frame's own axes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Felt {
    /// How the place where it is accelerates.
    pub acceleration: Vec3,
    /// True gravity, less that.
    pub gravity: Vec3,
    /// The part of that across the frame's floor, its XZ plane.
    pub push: Vec3,
    /// The part of that into the floor.
    pub press: f32,
}

/// How a frame moved in the latest step, as the nearest inertial frame around it saw it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Inertia {
    seen: ReferenceFrame,
    /// These are along its own axes.
    acceleration: Vec3,
    spin: Vec3,
    angular_acceleration: Vec3,
    /// What its bodies felt when they were last woken.
    noticed: [Vec3; 3],
}

impl AnyComponent for Inertia {}

impl Behaviour for Inertia {
    const TYPE_NAME: &'static str = "Inertia";

    fn acts_on_state(&self) -> bool {
        true
    }
}

impl Inertia {
    fn inwards(&self, vector: DVec3) -> Vec3 {
        (self.seen.rotation.conjugate() * vector).as_vec3()
    }

    fn acceleration_at(&self, point: Vec3) -> Vec3 {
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

impl World {
    fn seen_from_rest(&self, slot: u32) -> ReferenceFrame {
        let is_inertial =
            |&slot: &u32| self.stores.component::<ReferenceFrame>(slot).is_some_and(|frame| frame.inertial);
        self.seen_from(Some(slot), self.nodes.hierarchy.lineage(slot).find(is_inertial))
    }

    /// Has the frames on and below a node feel nothing of a jump that it has made.
    pub(crate) fn settle_frames(&mut self, root: u32) {
        let mut walk = Some(root);
        while let Some(slot) = walk {
            let is_frame = self.stores.component::<ReferenceFrame>(slot).is_some();
            if is_frame {
                let (seen, [acceleration, angular_acceleration]) = (self.seen_from_rest(slot), [Vec3::ZERO; 2]);
                let spin = (seen.rotation.conjugate() * seen.spin).as_vec3();
                let inertia = Inertia { seen, acceleration, spin, angular_acceleration, noticed: [Vec3::ZERO; 3] };
                self.put(self.nodes.id(slot), inertia);
            }
            walk = self.nodes.hierarchy.next_in(root, slot, is_frame);
        }
    }

    pub(super) fn measure_frames(&mut self) {
        for index in 0.. {
            let Some((node, &mut before)) = self.stores.nth_mut::<Inertia>(index) else { break };
            if self.nodes.is_active(node.slot()) {
                let (seen, delta) = (self.seen_from_rest(node.slot()), self.time.delta);
                let now = Inertia { seen, ..before };
                let [acceleration, angular_acceleration, spin] =
                    [(seen.velocity - before.seen.velocity) / delta, (seen.spin - before.seen.spin) / delta, seen.spin]
                        .map(|v| now.inwards(v));
                self.stores
                    .edit(node, |inertia| *inertia = Inertia { acceleration, angular_acceleration, spin, ..now });
            }
        }
    }

    /// What something at rest at a point of a reference frame felt in the latest step. A deck that lurches ahead pushes
    /// it back, and one that lists tips its gravity towards the low side.
    ///
    /// True gravity is that of the `PhysicsWorld` on the frame's node, or else the scene's. It is along the axes of the
    /// nearest inertial frame on or above the node, or else the world's.
    pub fn felt_at(&self, frame: NodeId, point: Vec3) -> Result<Felt> {
        self.get::<ReferenceFrame>(frame)?;
        let (inertia, settings) =
            (self.get::<Inertia>(frame)?, self.get::<PhysicsWorld>(frame).copied().unwrap_or(self.physics()));
        let gravity = inertia.gravity_at(point, settings.gravity);
        Ok(Felt { acceleration: inertia.acceleration_at(point), gravity, push: gravity.with_y(0.0), press: -gravity.y })
    }
}
