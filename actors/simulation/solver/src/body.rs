//! The rigid body component.

use std::ops::BitOr;

use fourfold_core::{Result, require};
use glam::{Mat3, Vec3};
use serde::{Deserialize, Serialize};

use crate::{Dimension, PhysicsFeature, PhysicsWorld, is_non_negative, is_positive};

/// What moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum BodyKind {
    /// Nothing. It stays with its node, and jumps if the node is moved.
    Static,
    /// Gravity, forces, joints and collisions.
    Dynamic,
    /// Its node. It travels to wherever the node is put, and pushes dynamic bodies on the way.
    KinematicPosition,
    /// Its velocity, which nothing but the application changes.
    KinematicVelocity,
}

impl BodyKind {
    /// Whether the solver moves the node, and not the other way round.
    #[doc(hidden)]
    pub fn moves_its_node(self) -> bool {
        matches!(self, Self::Dynamic | Self::KinematicVelocity)
    }
}

/// How a fast body is kept from passing through other bodies. None passes through what is static.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Ccd {
    /// It is not.
    #[default]
    Off,
    /// It looks for contacts as far ahead as it will move. This is cheap, and may be turned by a near miss.
    Speculative,
    /// Its path is swept, and it stops at the first body that is not itself swept.
    Swept,
}

/// A set of the three axes. `|` joins them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Axes(u8);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Axes")]
struct PlainAxes(u8);

fourfold_core::two_forms!(Axes, PlainAxes, Axes::letters, Axes::of_letters);

impl Axes {
    fn letters(&self) -> String {
        "XYZ".char_indices().filter(|(bit, _)| self.0 >> bit & 1 == 1).map(|(_, letter)| letter).collect()
    }

    fn of_letters<E: serde::de::Error>(letters: String) -> Result<Self, E> {
        let bit = |letter: char| "XYZ".find(letter.to_ascii_uppercase());
        let axes = letters.chars().try_fold(0, |bits, letter| Some(bits | 1 << bit(letter)?));
        axes.map(Self).ok_or_else(|| E::custom(format_args!("{letters:?} is not some of the letters XYZ")))
    }

    /// No axis.
    pub const NONE: Self = Self(0);
    /// The X axis.
    pub const X: Self = Self(1);
    /// The Y axis.
    pub const Y: Self = Self(2);
    /// The Z axis.
    pub const Z: Self = Self(4);
    /// All three.
    pub const ALL: Self = Self(7);

    /// Whether it has all of another's axes.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub(crate) const fn bits(self) -> u8 {
        self.0
    }
}

impl BitOr for Axes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A component that makes its node a rigid body.
///
/// Its shape and mass come from the colliders on its node and below it. If they have no volume, it is as heavy
/// and as hard to turn as a ball of 1 kg and 1 m across. Vectors are in the space of its physics world.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Body {
    /// What moves it.
    pub kind: BodyKind,
    /// The velocity that it starts with. A change to either initial velocity applies at once.
    pub initial_velocity: Vec3,
    /// The angular velocity that it starts with, in radians a second.
    pub initial_angular_velocity: Vec3,
    /// Whether it stops being simulated while it lies still. The default is true.
    pub can_sleep: bool,
    /// A mass that takes the place of its colliders'. Their inertia is scaled to suit it.
    pub mass: Option<f32>,
    /// A centre of mass that takes the place of its colliders', along its node's axes and unscaled.
    pub center_of_mass: Option<Vec3>,
    /// An inertia tensor about the centre of mass, along its node's axes. In 2D only the entry for Z counts.
    pub inertia: Option<Mat3>,
    /// How fast its velocity dies away, per second.
    pub damping: f32,
    /// How fast its angular velocity dies away, per second.
    pub angular_damping: f32,
    /// What gravity is multiplied by, 1 by default.
    pub gravity_scale: f32,
    /// The axes of its physics world along which nothing can push it.
    pub locked_translation: Axes,
    /// The axes about which nothing can turn it.
    pub locked_rotation: Axes,
    /// How it is kept from passing through other bodies.
    pub ccd: Ccd,
}

impl Body {
    /// A body of a kind, at rest.
    pub const fn new(kind: BodyKind) -> Self {
        Self {
            kind,
            initial_velocity: Vec3::ZERO,
            initial_angular_velocity: Vec3::ZERO,
            can_sleep: true,
            mass: None,
            center_of_mass: None,
            inertia: None,
            damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            locked_translation: Axes::NONE,
            locked_rotation: Axes::NONE,
            ccd: Ccd::Off,
        }
    }

    /// A body that falls and collides.
    pub const fn dynamic() -> Self {
        Self::new(BodyKind::Dynamic)
    }

    /// A static body.
    pub const fn fixed() -> Self {
        Self::new(BodyKind::Static)
    }

    /// A body that follows its node.
    pub const fn kinematic_position() -> Self {
        Self::new(BodyKind::KinematicPosition)
    }

    /// A body that keeps the velocity that it is given.
    pub const fn kinematic_velocity() -> Self {
        Self::new(BodyKind::KinematicVelocity)
    }

    /// Sets what moves it.
    #[must_use]
    pub const fn kind(self, kind: BodyKind) -> Self {
        Self { kind, ..self }
    }

    /// Sets the velocity that it starts with.
    #[must_use]
    pub const fn velocity(self, initial_velocity: Vec3) -> Self {
        Self { initial_velocity, ..self }
    }

    /// Sets the angular velocity that it starts with.
    #[must_use]
    pub const fn angular_velocity(self, initial_angular_velocity: Vec3) -> Self {
        Self { initial_angular_velocity, ..self }
    }

    /// Sets whether it may sleep.
    #[must_use]
    pub const fn can_sleep(self, can_sleep: bool) -> Self {
        Self { can_sleep, ..self }
    }

    /// Sets the mass.
    #[must_use]
    pub const fn mass(self, mass: f32) -> Self {
        Self { mass: Some(mass), ..self }
    }

    /// Sets the centre of mass.
    #[must_use]
    pub const fn center_of_mass(self, center_of_mass: Vec3) -> Self {
        Self { center_of_mass: Some(center_of_mass), ..self }
    }

    /// Sets the inertia tensor.
    #[must_use]
    pub const fn inertia(self, inertia: Mat3) -> Self {
        Self { inertia: Some(inertia), ..self }
    }

    /// Sets how fast its velocity dies away.
    #[must_use]
    pub const fn damping(self, damping: f32) -> Self {
        Self { damping, ..self }
    }

    /// Sets how fast its angular velocity dies away.
    #[must_use]
    pub const fn angular_damping(self, angular_damping: f32) -> Self {
        Self { angular_damping, ..self }
    }

    /// Sets what gravity is multiplied by.
    #[must_use]
    pub const fn gravity_scale(self, gravity_scale: f32) -> Self {
        Self { gravity_scale, ..self }
    }

    /// Sets how it is kept from passing through other bodies.
    #[must_use]
    pub const fn ccd(self, ccd: Ccd) -> Self {
        Self { ccd, ..self }
    }

    /// Sets the axes along which nothing can push it.
    #[must_use]
    pub const fn lock_translation(self, axes: Axes) -> Self {
        Self { locked_translation: axes, ..self }
    }

    /// Sets the axes about which nothing can turn it.
    #[must_use]
    pub const fn lock_rotation(self, axes: Axes) -> Self {
        Self { locked_rotation: axes, ..self }
    }

    #[doc(hidden)]
    pub fn check(&self, world: &PhysicsWorld) -> Result<()> {
        let mass = self.mass.unwrap_or(1.0);
        require!(mass > 0.0 && mass.is_normal(), "the body's mass must be positive and finite, not {mass}");
        require!(self.center_of_mass.is_none_or(Vec3::is_finite), "the body's centre of mass is not finite");
        if let Some(inertia) = self.inertia {
            require!(is_possible(inertia, world.dimension), "no body can have the inertia tensor {inertia}");
        }
        for damping in [self.damping, self.angular_damping] {
            require!(is_non_negative(damping), "the body's damping {damping} is negative or not finite");
        }
        require!(self.gravity_scale.is_finite(), "the body's gravity scale is not finite");
        match self.ccd {
            Ccd::Off => world.capabilities().require_solver()?,
            Ccd::Speculative => world.capabilities().require(PhysicsFeature::SpeculativeCcd)?,
            Ccd::Swept => world.capabilities().require(PhysicsFeature::SweptCcd)?,
        }
        for velocity in [self.initial_velocity, self.initial_angular_velocity] {
            require!(
                velocity.length_squared().is_finite(),
                "the body's velocity {velocity} is too large or not finite"
            );
        }
        Ok(())
    }
}

/// A real tensor is symmetric, and each of its principal moments is positive and at most the sum of the others.
fn is_possible(inertia: Mat3, dimension: Dimension) -> bool {
    if dimension == Dimension::Two {
        return is_positive(inertia.z_axis.z);
    }
    let definite =
        |m: glam::DMat3| m.x_axis.x > 0.0 && m.x_axis.x * m.y_axis.y > m.x_axis.y * m.y_axis.x && m.determinant() > 0.0;
    let tensor = inertia.as_dmat3();
    let trace = tensor.x_axis.x + tensor.y_axis.y + tensor.z_axis.z;
    // A flat plate is on the boundary, and a data sheet rounds its figures.
    let spread = glam::DMat3::IDENTITY * (trace * 0.505) - tensor;
    tensor.abs_diff_eq(tensor.transpose(), 1e-4 * trace) && definite(tensor) && definite(spread)
}
