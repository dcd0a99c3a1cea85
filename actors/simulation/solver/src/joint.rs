//! The joint component.

use std::f32::consts::{PI, TAU};

use fourfold_core::{NodeId, Result, require};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::{Dimension, PhysicsFeature, PhysicsWorld, Pose, is_non_negative, is_positive};

/// What a joint allows. Points and axes are in the space of the physics world, with the bodies as they stand when the
/// joint is added or these are changed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum JointKind {
    /// Nothing. Its load is measured at `anchor`.
    Fixed {
        /// Where the two are joined.
        anchor: Vec3,
    },
    /// Turning about an axis through `anchor`. Its position is the angle, which counts whole turns.
    Hinge {
        /// Where the two are joined.
        anchor: Vec3,
        /// The position grows anticlockwise, seen from its tip.
        axis: Vec3,
    },
    /// Sliding along an axis. Its position is the distance slid.
    Slider {
        /// Where the two are joined.
        anchor: Vec3,
        /// The direction in which the position grows.
        axis: Vec3,
    },
    /// Turning about `anchor`, with `axis` kept within `cone` radians of where it began. Its position is the twist
    /// about that axis.
    Ball {
        /// Where the two are joined.
        anchor: Vec3,
        /// The position grows anticlockwise, seen from its tip.
        axis: Vec3,
        /// The most that it swings, if there is a limit.
        cone: Option<f32>,
    },
    /// Anything that keeps a point on the base and one on the body `length` apart. Its position is their distance.
    Distance {
        /// The point on the base.
        from: Vec3,
        /// The point on the body.
        to: Vec3,
        /// The distance that it keeps.
        length: f32,
    },
    /// Anything that keeps the two points at most `length` apart.
    Rope {
        /// The point on the base.
        from: Vec3,
        /// The point on the body.
        to: Vec3,
        /// The greatest distance.
        length: f32,
    },
    /// Anything, against a spring between the two points.
    Spring {
        /// The point on the base.
        from: Vec3,
        /// The point on the body.
        to: Vec3,
    },
    /// Any motion of two hinges or sliders in which the second moves `ratio` times as far as the first.
    Gear {
        /// It is negative if they move opposite ways.
        ratio: f32,
    },
}

/// Drives a hinge or a slider.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Motor {
    /// The speed that it tries for. At zero it is a brake.
    pub speed: f32,
    /// The most torque, or for a slider force, that it gives.
    pub max_effort: f32,
}

/// Pulls a joint towards a position.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spring {
    /// The force or torque for each unit of distance or angle.
    pub stiffness: f32,
    /// The force or torque for each unit of speed.
    pub damping: f32,
    /// The position at which it is relaxed.
    pub rest: f32,
}

/// A component that ties two bodies together. It can be on any node, and acts while that and both bodies are enabled.
///
/// It describes how `body` may move relative to `base`, or with no base relative to the physics world. When it
/// breaks it is removed from its node.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Joint {
    /// What it allows.
    pub kind: JointKind,
    /// The node of the body that it is measured from. For a gear, that of the first joint.
    pub base: Option<NodeId>,
    /// The node of the other body. For a gear, that of the second joint.
    pub body: NodeId,
    /// The lowest and the highest position of a hinge, a slider or a ball joint. Only a hinge's may be a turn or more apart.
    pub limits: Option<[f32; 2]>,
    /// The spring of a hinge, a slider, a ball joint or a spring joint. It turns a ball joint, or a hinge with no
    /// limits, the short way round.
    pub spring: Option<Spring>,
    /// The motor of a hinge or a slider.
    pub motor: Option<Motor>,
    /// It breaks if the size of [`JointStatus::force`] passes this.
    pub break_force: Option<f32>,
    /// It breaks if the size of [`JointStatus::torque`] passes this.
    pub break_torque: Option<f32>,
    /// Whether its two bodies collide with each other. The default is false.
    pub collides: bool,
    /// Up to 64 more substeps for all that is joined to it, which follow fast vibration more closely.
    pub extra_iterations: u32,
    /// The position of a hinge, a slider or a ball joint as its bodies stand when it is added. Changing it moves the zero
    /// by the difference, and not the bodies.
    #[serde(default)]
    pub initial_position: f32,
    /// A torque, or for a slider a force, that drives a hinge or a slider in every step, beside its motor.
    #[serde(default)]
    pub effort: f32,
    /// The torque or force with which a hinge, a slider or a ball joint resists moving at any speed, and holds still.
    #[serde(default)]
    pub friction: f32,
    /// The torque or force with which it resists for each unit of speed.
    #[serde(default)]
    pub damping: f32,
    /// The inertia, or for a slider the mass, that a hinge's or a slider's drive adds to it. For a geared motor that is
    /// its rotor's, times the square of the ratio.
    #[serde(default)]
    pub rotor_inertia: f32,
}

/// How a joint stood, and what it did to its `body`, in the latest step. The base had the opposite.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct JointStatus {
    /// The angle or the distance that its kind describes. For a gear, how far the second joint is out of step.
    pub position: f32,
    /// How fast that changes.
    pub speed: f32,
    /// The whole force, that of its motor, spring and limits included.
    pub force: Vec3,
    /// The whole torque about its anchor.
    pub torque: Vec3,
    /// The torque or force of its motor, with its [`effort`](Joint::effort).
    pub motor_effort: f32,
}

/// What a joint has to move, as of the latest step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JointLoad {
    /// The inertia of all that it carries. It is zero until the joint has taken a step.
    pub inertia: f32,
    /// The effort that would hold that still.
    pub holding_effort: f32,
}

/// A joint as a solver takes it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct JointSpec {
    /// Its anchors and axes are already in the frames.
    pub joint: Joint,
    /// On the base and on the body, with X along the axis.
    pub frames: [Pose; 2],
}

impl Joint {
    fn new(kind: JointKind, base: Option<NodeId>, body: NodeId) -> Self {
        let (limits, spring, motor, break_force, break_torque) = Default::default();
        Self {
            kind,
            base,
            body,
            limits,
            spring,
            motor,
            break_force,
            break_torque,
            collides: false,
            extra_iterations: 0,
            initial_position: 0.0,
            effort: 0.0,
            friction: 0.0,
            damping: 0.0,
            rotor_inertia: 0.0,
        }
    }

    /// A weld at a point.
    pub fn fixed(base: impl Into<Option<NodeId>>, body: NodeId, anchor: Vec3) -> Self {
        Self::new(JointKind::Fixed { anchor }, base.into(), body)
    }

    /// A hinge through a point. In 2D its axis is `Vec3::Z`.
    pub fn hinge(base: impl Into<Option<NodeId>>, body: NodeId, anchor: Vec3, axis: Vec3) -> Self {
        Self::new(JointKind::Hinge { anchor, axis }, base.into(), body)
    }

    /// A slider along a line through a point.
    pub fn slider(base: impl Into<Option<NodeId>>, body: NodeId, anchor: Vec3, axis: Vec3) -> Self {
        Self::new(JointKind::Slider { anchor, axis }, base.into(), body)
    }

    /// A ball and socket at a point, in 3D.
    pub fn ball(base: impl Into<Option<NodeId>>, body: NodeId, anchor: Vec3) -> Self {
        Self::new(JointKind::Ball { anchor, axis: Vec3::Y, cone: None }, base.into(), body)
    }

    /// A ball and socket that lets `axis` swing by `cone` radians at most. [`limits`](Self::limits()) hold its twist.
    pub fn ball_in_cone(base: impl Into<Option<NodeId>>, body: NodeId, anchor: Vec3, axis: Vec3, cone: f32) -> Self {
        Self::new(JointKind::Ball { anchor, axis, cone: Some(cone) }, base.into(), body)
    }

    /// A rod from a point on the base to one on the body.
    pub fn distance(base: impl Into<Option<NodeId>>, body: NodeId, from: Vec3, to: Vec3) -> Self {
        Self::new(JointKind::Distance { from, to, length: from.distance(to) }, base.into(), body)
    }

    /// A rope with no mass from a point on the base to one on the body.
    pub fn rope(base: impl Into<Option<NodeId>>, body: NodeId, from: Vec3, to: Vec3, length: f32) -> Self {
        Self::new(JointKind::Rope { from, to, length }, base.into(), body)
    }

    /// A spring from a point on the base to one on the body, which is relaxed as it stands.
    pub fn spring(
        base: impl Into<Option<NodeId>>,
        body: NodeId,
        from: Vec3,
        to: Vec3,
        stiffness: f32,
        damping: f32,
    ) -> Self {
        Self::new(JointKind::Spring { from, to }, base.into(), body).sprung(stiffness, damping, from.distance(to))
    }

    /// Couples the hinges or sliders on two nodes. Wheels that mesh turn opposite ways, so their ratio is negative.
    pub fn gear(first: NodeId, second: NodeId, ratio: f32) -> Self {
        Self::new(JointKind::Gear { ratio }, Some(first), second)
    }

    /// Sets the lowest and the highest position.
    #[must_use]
    pub const fn limits(self, lowest: f32, highest: f32) -> Self {
        Self { limits: Some([lowest, highest]), ..self }
    }

    /// Gives it a spring that is relaxed at the position `rest`.
    #[must_use]
    pub const fn sprung(self, stiffness: f32, damping: f32, rest: f32) -> Self {
        Self { spring: Some(Spring { stiffness, damping, rest }), ..self }
    }

    /// Gives it a motor that tries for a speed with at most this torque or force.
    #[must_use]
    pub const fn motor(self, speed: f32, max_effort: f32) -> Self {
        Self { motor: Some(Motor { speed, max_effort }), ..self }
    }

    /// Says that it is at this position, and not at zero, as its bodies now stand.
    #[must_use]
    pub const fn initial_position(self, initial_position: f32) -> Self {
        Self { initial_position, ..self }
    }

    /// Sets the torque or force that drives it.
    #[must_use]
    pub const fn effort(self, effort: f32) -> Self {
        Self { effort, ..self }
    }

    /// Sets its dry friction, as a torque or a force.
    #[must_use]
    pub const fn friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Sets the torque or force with which it resists for each unit of speed.
    #[must_use]
    pub const fn damping(self, damping: f32) -> Self {
        Self { damping, ..self }
    }

    /// Sets the inertia that its drive adds.
    #[must_use]
    pub const fn rotor_inertia(self, rotor_inertia: f32) -> Self {
        Self { rotor_inertia, ..self }
    }

    /// Sets the force that breaks it.
    #[must_use]
    pub const fn break_force(self, force: f32) -> Self {
        Self { break_force: Some(force), ..self }
    }

    /// Sets the torque that breaks it.
    #[must_use]
    pub const fn break_torque(self, torque: f32) -> Self {
        Self { break_torque: Some(torque), ..self }
    }

    /// Sets whether its two bodies collide with each other.
    #[must_use]
    pub const fn collides(self, collides: bool) -> Self {
        Self { collides, ..self }
    }

    /// Asks for more substeps.
    #[must_use]
    pub const fn extra_iterations(self, extra_iterations: u32) -> Self {
        Self { extra_iterations, ..self }
    }

    /// What a solver needs for it.
    pub fn feature(&self) -> PhysicsFeature {
        match self.kind {
            JointKind::Fixed { .. } => PhysicsFeature::FixedJoint,
            JointKind::Hinge { .. } => PhysicsFeature::HingeJoint,
            JointKind::Slider { .. } => PhysicsFeature::SliderJoint,
            JointKind::Ball { .. } => PhysicsFeature::BallJoint,
            JointKind::Distance { .. } => PhysicsFeature::DistanceJoint,
            JointKind::Rope { .. } => PhysicsFeature::RopeJoint,
            JointKind::Spring { .. } => PhysicsFeature::SpringJoint,
            JointKind::Gear { .. } => PhysicsFeature::GearJoint,
        }
    }

    /// As a solver of that dimension takes it. In 2D, a length that was measured from its ends loses its depth.
    #[doc(hidden)]
    #[must_use]
    pub fn seen_in(mut self, dimension: Dimension) -> Self {
        let [from, to] = self.ends(Dimension::Three).map(|end| end.position);
        let length = match (&mut self.kind, &mut self.spring) {
            (JointKind::Distance { length, .. }, _) => length,
            (JointKind::Spring { .. }, Some(spring)) => &mut spring.rest,
            _ => return self,
        };
        if dimension == Dimension::Two && *length == from.distance(to) {
            *length = (to - from).truncate().length();
        }
        self
    }

    /// Its two ends in the physics world, as it was given.
    #[doc(hidden)]
    pub fn ends(&self, dimension: Dimension) -> [Pose; 2] {
        let flat = |vector: Vec3| if dimension == Dimension::Two { vector.with_z(0.0) } else { vector };
        let pose = |at: Vec3, axis: Vec3| {
            let axis = flat(axis).normalize_or(Vec3::X);
            // A half turn must be about Z, or it would leave the plane.
            let half_turn = Quat::from_xyzw(0.0, 0.0, 1.0, 0.0);
            let turn = |to| Quat::from_rotation_arc(Vec3::X, to);
            Pose { position: flat(at), rotation: if axis.x < 0.0 { turn(-axis) * half_turn } else { turn(axis) } }
        };
        match self.kind {
            JointKind::Fixed { anchor } => [pose(anchor, Vec3::X); 2],
            JointKind::Hinge { anchor, axis }
            | JointKind::Slider { anchor, axis }
            | JointKind::Ball { anchor, axis, .. } => [pose(anchor, axis); 2],
            JointKind::Distance { from, to, .. }
            | JointKind::Rope { from, to, .. }
            | JointKind::Spring { from, to } => [pose(from, Vec3::X), pose(to, Vec3::X)],
            JointKind::Gear { .. } => [Pose::IDENTITY; 2],
        }
    }

    /// Where its body's frame is in its base's when its position is `position`.
    #[doc(hidden)]
    pub fn displacement(&self, position: f32, dimension: Dimension) -> Pose {
        let axis = if dimension == Dimension::Two { Vec3::Z } else { Vec3::X };
        let (sine, cosine) = libm::sincosf(position / 2.0);
        match self.kind {
            JointKind::Slider { .. } => Pose { position: Vec3::X * position, ..Pose::IDENTITY },
            _ => Pose { rotation: Quat::from_vec4((axis * sine).extend(cosine)), ..Pose::IDENTITY },
        }
    }

    #[doc(hidden)]
    pub fn check(&self, world: &PhysicsWorld) -> Result<()> {
        use PhysicsFeature::{BallJoint, HingeJoint, SliderJoint, SpringJoint};

        let (kind, flat) = (self.feature(), world.dimension == Dimension::Two);
        world.capabilities().require(kind)?;
        if self.rotor_inertia != 0.0 {
            world.capabilities().require(PhysicsFeature::RotorInertia)?;
        }
        require!(
            self.ends(world.dimension).iter().all(|end| end.position.is_finite()),
            "the joint's anchor is not finite"
        );
        match self.kind {
            JointKind::Hinge { axis, .. } if flat => {
                require!(axis.normalize_or_zero().z > 0.999, "in 2D a hinge's axis must be +Z, not {axis}");
            }
            JointKind::Slider { axis, .. } if flat => {
                require!(
                    axis.truncate().try_normalize().is_some(),
                    "in 2D a slider's axis must be in the plane, not {axis}"
                );
            }
            JointKind::Hinge { axis, .. } | JointKind::Slider { axis, .. } | JointKind::Ball { axis, .. } => {
                require!(axis.try_normalize().is_some(), "the joint's axis {axis} has no direction");
            }
            JointKind::Distance { length, .. } | JointKind::Rope { length, .. } => {
                require!(is_positive(length), "the joint's length must be positive, not {length}");
            }
            JointKind::Gear { ratio } => {
                require!(ratio.is_normal(), "the gear's ratio {ratio} is zero or not finite");
            }
            JointKind::Fixed { .. } | JointKind::Spring { .. } => {}
        }
        if let JointKind::Ball { cone: Some(cone), .. } = self.kind {
            require!((0.0..PI).contains(&cone), "the joint's cone {cone} is not from 0 to under pi radians");
        }
        if let Some([lowest, highest]) = self.limits {
            require!(matches!(kind, HingeJoint | SliderJoint | BallJoint), "{kind} take no limits");
            require!(
                is_non_negative(highest - lowest),
                "the limits {lowest} to {highest} are out of order or not finite"
            );
            require!(
                kind != BallJoint || highest - lowest < TAU,
                "a ball joint's twist must be limited to under a turn"
            );
        }
        require!(self.spring.is_some() || kind != SpringJoint, "a spring joint needs its spring");
        if let Some(Spring { stiffness, damping, rest }) = self.spring {
            require!(matches!(kind, HingeJoint | SliderJoint | BallJoint | SpringJoint), "{kind} take no spring");
            require!(
                is_non_negative(stiffness) && is_non_negative(damping) && stiffness + damping > 0.0 && rest.is_finite(),
                "a spring needs a stiffness or a damping, and its numbers must be finite and not negative"
            );
        }
        if let Some(Motor { speed, max_effort }) = self.motor {
            require!(matches!(kind, HingeJoint | SliderJoint), "{kind} take no motor");
            require!(
                speed.is_finite() && max_effort >= 0.0,
                "the motor's speed is not finite, or its effort is negative"
            );
        }
        for (name, value, has_sign, suits_ball) in [
            ("initial position", self.initial_position, true, true),
            ("effort", self.effort, true, false),
            ("friction", self.friction, false, true),
            ("damping", self.damping, false, true),
            ("rotor inertia", self.rotor_inertia, false, false),
        ] {
            let is_taken = matches!(kind, HingeJoint | SliderJoint) || (kind == BallJoint && suits_ball);
            require!(value == 0.0 || is_taken, "{kind} take no {name}");
            require!((value * value).is_finite(), "the joint's {name} {value} is too large or not finite");
            require!(has_sign || value >= 0.0, "the joint's {name} {value} is negative");
        }
        for load in self.break_force.into_iter().chain(self.break_torque) {
            require!(is_positive(load), "the load that breaks a joint must be positive, not {load}");
        }
        require!(self.extra_iterations <= 64, "{} extra iterations is over the limit of 64", self.extra_iterations);
        Ok(())
    }
}
