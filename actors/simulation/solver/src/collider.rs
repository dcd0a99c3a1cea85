//! The collider component.

use fourfold_messages::{Result, require};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// A solid, centred on its node. The sizes mean what those of the mesh with the same name do.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Shape {
    /// A box.
    Cuboid {
        /// Its full side lengths.
        size: Vec3,
    },
    /// A ball.
    Sphere {
        /// Its radius.
        radius: f32,
    },
    /// A cylinder along Y with round ends.
    Capsule {
        /// Its radius.
        radius: f32,
        /// The length of the straight part.
        length: f32,
    },
}

/// A component that makes its node solid, and lets rays and clicks hit it.
///
/// It belongs to the body on its node or on the nearest ancestor, and is static if there is none. It takes its
/// node's world scale; a round shape stays round, and takes the largest.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Collider {
    /// The solid.
    pub shape: Shape,
    /// The coefficient of friction, 0.5 by default. A contact uses the mean of the two.
    pub friction: f32,
    /// The share of speed that a bounce keeps, 0 by default. A contact uses the larger of the two.
    pub restitution: f32,
    /// Mass for each unit of volume, 1 by default.
    pub density: f32,
}

impl Collider {
    /// A collider of a shape.
    pub const fn new(shape: Shape) -> Self {
        Self { shape, friction: 0.5, restitution: 0.0, density: 1.0 }
    }

    /// A box of these full side lengths.
    pub const fn cuboid(width: f32, height: f32, depth: f32) -> Self {
        Self::new(Shape::Cuboid { size: Vec3::new(width, height, depth) })
    }

    /// A ball.
    pub const fn sphere(radius: f32) -> Self {
        Self::new(Shape::Sphere { radius })
    }

    /// A cylinder along Y with round ends. `length` is that of the straight part.
    pub const fn capsule(radius: f32, length: f32) -> Self {
        Self::new(Shape::Capsule { radius, length })
    }

    /// Sets the coefficient of friction.
    #[must_use]
    pub const fn friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Sets the share of speed that a bounce keeps.
    #[must_use]
    pub const fn restitution(self, restitution: f32) -> Self {
        Self { restitution, ..self }
    }

    /// Sets the density.
    #[must_use]
    pub const fn density(self, density: f32) -> Self {
        Self { density, ..self }
    }

    #[doc(hidden)]
    #[must_use]
    pub fn scaled(self, scale: Vec3) -> Self {
        let scale = scale.abs();
        let shape = match self.shape {
            Shape::Cuboid { size } => Shape::Cuboid { size: size * scale },
            Shape::Sphere { radius } => Shape::Sphere { radius: radius * scale.max_element() },
            Shape::Capsule { radius, length } => {
                Shape::Capsule { radius: radius * scale.x.max(scale.z), length: length * scale.y }
            }
        };
        Self { shape, ..self }
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        let positive = |value: f32| value > 0.0 && value.is_finite();
        let Self { shape, friction, restitution, density } = *self;
        let solid = match shape {
            Shape::Cuboid { size } => size.to_array().into_iter().all(positive),
            Shape::Sphere { radius } => positive(radius),
            Shape::Capsule { radius, length } => positive(radius) && (length == 0.0 || positive(length)),
        };
        require!(solid, "the collider's sizes must be positive and finite, and it is a {shape:?}");
        require!(friction == 0.0 || positive(friction), "the collider's friction {friction} is negative or not finite");
        require!((0.0..=1.0).contains(&restitution), "the collider's restitution {restitution} is not between 0 and 1");
        require!(positive(density), "the collider's density must be positive, not {density}");
        Ok(())
    }
}
