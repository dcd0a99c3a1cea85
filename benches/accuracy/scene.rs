//! A mechanism in terms that both engines have, and what is measured of it.

use fourfold::glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

pub(crate) const RATE: usize = 60;
pub(crate) const G: f64 = 9.81;

#[derive(Clone, Copy, Serialize)]
pub(crate) enum Form {
    Cuboid(DVec3),
    Sphere(f64),
    /// Its radius and its length, along Z.
    Wheel(f64, f64),
}

/// A body of even density, which starts unturned.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Part {
    pub(crate) form: Form,
    pub(crate) position: DVec3,
    /// It is zero for one that is fixed.
    pub(crate) mass: f64,
    pub(crate) velocity: DVec3,
    pub(crate) spin: DVec3,
    pub(crate) friction: f64,
    pub(crate) is_elastic: bool,
    pub(crate) collides: bool,
    pub(crate) surface_velocity: DVec3,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub(crate) enum Kind {
    Weld,
    Hinge,
    Slider,
    Ball,
}

#[derive(Clone, Serialize)]
pub(crate) enum Drive {
    None,
    Effort(f64),
    Motor {
        speed: f64,
        max_effort: f64,
    },
    /// The position that it should have after each step, from none.
    Servo {
        goals: Vec<f64>,
        max_effort: f64,
    },
}

/// The first joint of each body is the one that it hangs from. A later one closes a loop, and must be a hinge.
#[derive(Clone, Serialize)]
pub(crate) struct Link {
    pub(crate) kind: Kind,
    pub(crate) base: Option<usize>,
    pub(crate) body: usize,
    pub(crate) anchor: DVec3,
    pub(crate) axis: DVec3,
    pub(crate) drive: Drive,
    pub(crate) friction: f64,
    pub(crate) damping: f64,
    pub(crate) rotor_inertia: f64,
}

#[derive(Clone, Serialize)]
pub(crate) struct Scene {
    pub(crate) steps: usize,
    pub(crate) gravity: DVec3,
    pub(crate) parts: Vec<Part>,
    pub(crate) links: Vec<Link>,
}

/// A part after a step.
#[derive(Clone, Copy, Deserialize)]
pub(crate) struct PartState {
    pub(crate) position: DVec3,
    pub(crate) rotation: DQuat,
    pub(crate) velocity: DVec3,
    pub(crate) spin: DVec3,
}

/// A scene after a step, with the position and the motor's effort of each joint.
#[derive(Deserialize)]
pub(crate) struct Frame {
    pub(crate) parts: Vec<PartState>,
    pub(crate) joints: Vec<[f64; 2]>,
}

impl Part {
    pub(crate) fn new(form: Form, position: DVec3, mass: f64) -> Self {
        let (velocity, spin, surface_velocity) = Default::default();
        Self {
            form,
            position,
            mass,
            velocity,
            spin,
            friction: 0.5,
            is_elastic: false,
            collides: true,
            surface_velocity,
        }
    }

    /// A box that touches nothing.
    pub(crate) fn bar(size: DVec3, position: DVec3, mass: f64) -> Self {
        Self { collides: false, ..Self::new(Form::Cuboid(size), position, mass) }
    }

    /// Its top is at y = 0.
    pub(crate) fn ground() -> Self {
        Self::new(Form::Cuboid(DVec3::new(200.0, 1.0, 200.0)), DVec3::NEG_Y / 2.0, 0.0)
    }

    /// The kinetic and potential energy of a box.
    pub(crate) fn energy(&self, state: &PartState, gravity: DVec3) -> f64 {
        let Form::Cuboid(size) = self.form else { panic!("only boxes have their energy measured") };
        let (moments, spin) = ((size.length_squared() - size * size) / 12.0, state.rotation.inverse() * state.spin);
        self.mass * ((state.velocity.length_squared() + spin.dot(moments * spin)) / 2.0 - gravity.dot(state.position))
    }
}

impl Link {
    pub(crate) fn new(kind: Kind, base: Option<usize>, body: usize, anchor: DVec3, axis: DVec3) -> Self {
        Self { kind, base, body, anchor, axis, drive: Drive::None, friction: 0.0, damping: 0.0, rotor_inertia: 0.0 }
    }

    /// About Z.
    pub(crate) fn hinge(base: Option<usize>, body: usize, anchor: DVec3) -> Self {
        Self::new(Kind::Hinge, base, body, anchor, DVec3::Z)
    }

    pub(crate) fn driven(self, drive: Drive) -> Self {
        Self { drive, ..self }
    }
}

impl Scene {
    pub(crate) fn new(seconds: usize, parts: impl Into<Vec<Part>>, links: impl Into<Vec<Link>>) -> Self {
        Self { steps: seconds * RATE, gravity: DVec3::NEG_Y * G, parts: parts.into(), links: links.into() }
    }

    pub(crate) fn gravity(self, gravity: DVec3) -> Self {
        Self { gravity, ..self }
    }
}
