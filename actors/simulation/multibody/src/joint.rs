//! Joints and gears, and the geometry of a joint's two frames.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::{Body, Pose, Vec6, exp, log};

/// What a joint allows. Its axis is the X of its frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JointKind {
    Weld,
    Hinge,
    Slider,
    /// Its position is the twist about its axis, which stays within `cone` of the base's.
    Ball {
        cone: Option<f64>,
    },
    Rod {
        length: f64,
    },
    Rope {
        length: f64,
    },
    /// It allows anything, and only has a spring along the line between its frames.
    Spring,
}

impl JointKind {
    /// Whether it can be an edge of a tree. The others act along the line between their frames.
    pub(crate) fn articulates(self) -> bool {
        matches!(self, Self::Weld | Self::Hinge | Self::Slider | Self::Ball { .. })
    }

    /// Whether its position is an angle.
    pub(crate) fn turns(self) -> bool {
        matches!(self, Self::Hinge | Self::Ball { .. })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Motor {
    pub speed: f64,
    pub max_effort: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Spring {
    pub stiffness: f64,
    pub rest: f64,
}

/// What a joint carries from one step to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JointState {
    /// An angle counts whole turns.
    pub position: f64,
    pub speed: f64,
    /// Whether the position and the rotation place its bodies. If not, they are measured from the bodies.
    pub is_assembled: bool,
    /// The rotation of a ball joint, from the base's frame to the body's.
    pub(crate) rotation: DQuat,
    /// The latest force of each of its constraints, from which the next solve starts.
    pub(crate) forces: Forces,
    /// The stiffness that tension gives it beyond what a substep can follow, against turning and against moving sideways.
    pub(crate) excess_stiffness: [f64; 2],
    /// How many substeps a second would follow all of that stiffness.
    pub(crate) wanted_rate: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Forces {
    pub(crate) motor: f64,
    pub(crate) friction: DVec3,
    /// The lower limit, the upper one and the cone.
    pub(crate) limits: [f64; 3],
    pub(crate) locks: [f64; 6],
    /// The pull along a rod, a rope or a spring.
    pub(crate) tension: f64,
}

/// A joint from a base to a body.
#[derive(Clone, Copy, Debug)]
pub struct Joint {
    pub kind: JointKind,
    /// The base and the body, as indices.
    pub bodies: [usize; 2],
    /// Its frame on each, relative to the body's pose.
    pub frames: [Pose; 2],
    pub limits: Option<[f64; 2]>,
    pub spring: Option<Spring>,
    pub motor: Option<Motor>,
    /// A steady torque or force along its axis.
    pub effort: f64,
    pub friction: f64,
    pub damping: f64,
    pub armature: f64,
    pub state: JointState,
    /// After a step, the mean force on its body and the mean torque about its anchor.
    pub load: Vec6,
    /// After a step, the mean effort of its motor, with the steady one.
    pub motor_effort: f64,
    /// After a step, the inertia that its position moves: its links with their joints held, or if it is more, its whole load.
    pub inertia: f64,
    /// After a step, the effort that would hold that inertia against the forces on it.
    pub holding_effort: f64,
}

impl Joint {
    /// A joint with no limit, spring, motor or loss.
    pub fn new(kind: JointKind, bodies: [usize; 2], frames: [Pose; 2]) -> Self {
        Self {
            kind,
            bodies,
            frames,
            limits: None,
            spring: None,
            motor: None,
            effort: 0.0,
            friction: 0.0,
            damping: 0.0,
            armature: 0.0,
            state: JointState::default(),
            load: Vec6::ZERO,
            motor_effort: 0.0,
            inertia: 0.0,
            holding_effort: 0.0,
        }
    }

    pub(crate) fn frames_at(&self, poses: [Pose; 2]) -> Frames {
        Frames([poses[0] * self.frames[0], poses[1] * self.frames[1]])
    }

    pub(crate) fn frames_on(&self, bodies: &[Body]) -> Frames {
        self.frames_at(self.bodies.map(|body| bodies[body].pose))
    }

    /// The body's velocity less the base's, at the anchor.
    pub(crate) fn relative_velocity(&self, frames: &Frames, bodies: &[Body]) -> Vec6 {
        let at_anchor = |body: &Body| body.velocity.velocity_at(frames.anchor() - body.pose.position);
        at_anchor(&bodies[self.bodies[1]]) - at_anchor(&bodies[self.bodies[0]])
    }

    /// Takes its position from its bodies. An angle is the one nearest to `expected`.
    pub fn measure_position(&mut self, bodies: &[Body], expected: f64) {
        let frames = self.frames_on(bodies);
        (self.state.position, self.state.rotation) = (frames.position(self.kind, expected), frames.rotation());
    }

    /// Takes its speed from its bodies.
    pub fn measure_speed(&mut self, bodies: &[Body]) {
        let frames = self.frames_on(bodies);
        self.state.speed = frames.gradient(self.kind).dot(self.relative_velocity(&frames, bodies));
    }

    /// The part of its load that is along the motion that it allows.
    pub fn axial_load(&self, bodies: &[Body]) -> f64 {
        self.frames_on(bodies).gradient(self.kind).dot(self.load)
    }

    /// The body's frame as the base's sees it, at a position.
    pub(crate) fn displacement(&self, position: f64) -> Pose {
        match self.kind {
            JointKind::Hinge => Pose { rotation: exp(DVec3::X * position), ..Pose::default() },
            JointKind::Slider => Pose { position: DVec3::X * position, ..Pose::default() },
            JointKind::Ball { .. } => Pose { rotation: self.state.rotation, ..Pose::default() },
            _ => Pose::default(),
        }
    }
}

/// A joint's frame on its base and on its body, in the world.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Frames(pub(crate) [Pose; 2]);

impl Frames {
    pub(crate) fn anchor(&self) -> DVec3 {
        self.0[1].position
    }

    pub(crate) fn gap(&self) -> DVec3 {
        self.0[1].position - self.0[0].position
    }

    /// One of the base's axes.
    pub(crate) fn axis(&self, axis: usize) -> DVec3 {
        self.0[0].rotation * DVec3::AXES[axis]
    }

    fn body_axis(&self) -> DVec3 {
        self.0[1].rotation * DVec3::X
    }

    pub(crate) fn rotation(&self) -> DQuat {
        self.0[0].rotation.conjugate() * self.0[1].rotation
    }

    /// The shortest turn from the base's axis to the body's, in the world.
    pub(crate) fn swing(&self) -> DVec3 {
        let across = self.axis(0).cross(self.body_axis());
        across.normalize_or(self.axis(1)) * libm::atan2(across.length(), self.axis(0).dot(self.body_axis()))
    }

    /// An angle is given as the one nearest to `expected`.
    pub(crate) fn position(&self, kind: JointKind, expected: f64) -> f64 {
        match kind {
            JointKind::Weld => 0.0,
            JointKind::Hinge | JointKind::Ball { .. } => {
                let rotation = self.rotation();
                nearest_angle(2.0 * libm::atan2(rotation.x, rotation.w), expected)
            }
            JointKind::Slider => self.gap().dot(self.axis(0)),
            _ => self.gap().length(),
        }
    }

    /// The force at the anchor that does a unit of work for each unit of position.
    pub(crate) fn gradient(&self, kind: JointKind) -> Vec6 {
        match kind {
            JointKind::Weld => Vec6::ZERO,
            JointKind::Hinge => Vec6::from_angular(self.axis(0)),
            JointKind::Ball { .. } => {
                let (base, body) = (self.axis(0), self.body_axis());
                Vec6::from_angular((base + body) / (1.0 + base.dot(body)).max(1e-2))
            }
            JointKind::Slider => Vec6::from_linear(self.axis(0)),
            _ => Vec6::from_linear(self.gap().normalize_or_zero()),
        }
    }

    /// How far the body's frame has left the motion that a joint allows, along and about the base's axes.
    pub(crate) fn error(&self, kind: JointKind) -> Vec6 {
        let inwards = self.0[0].rotation.conjugate();
        let turn = match kind {
            JointKind::Weld | JointKind::Slider => log(self.rotation()),
            _ => inwards * self.swing(),
        };
        Vec6::new(inwards * self.gap(), turn)
    }
}

/// The angle that is a whole number of turns from `angle`, and nearest to `expected`.
pub(crate) fn nearest_angle(angle: f64, expected: f64) -> f64 {
    angle + ((expected - angle) / TAU).round() * TAU
}

/// What a gear carries from one step to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GearState {
    /// The second joint's position when the first's is zero. The first step sets it.
    pub(crate) phase: Option<f64>,
    pub(crate) force: f64,
}

/// A coupling of two hinges or sliders, in which the second moves `ratio` times as far as the first.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gear {
    /// Indices of joints.
    pub joints: [usize; 2],
    pub ratio: f64,
    pub state: GearState,
    /// After a step, the mean force and torque on the second joint's body.
    pub load: Vec6,
}

impl Gear {
    /// How far the second joint is out of step.
    pub fn error(&self, joints: &[Joint]) -> f64 {
        let [first, second] = self.joints.map(|joint| joints[joint].state.position);
        self.state.phase.map_or(0.0, |phase| second - self.ratio * first - phase)
    }
}
