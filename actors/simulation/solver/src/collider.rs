//! The collider component.

use std::sync::Arc;

use fourfold_core::{Layers, NodeId, Result, require};
use fourfold_scene3d::Mesh;
use glam::{Quat, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::{PhysicsFeature, PhysicsMaterial, PhysicsWorld, Pose, Shape, is_positive};

/// A component that makes its node solid, and lets queries and clicks hit it.
///
/// It belongs to the body on its node or on the nearest ancestor, and is static if there is none. It takes its
/// node's scale, and is mirrored by a negative one. A round shape stays round, and takes the largest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Collider {
    /// The solid.
    pub shape: Shape,
    /// Where the shape is, in its node's space.
    pub offset: Vec3,
    /// How the shape is turned, in its node's space.
    pub rotation: Quat,
    /// How it slides, bounces and weighs.
    pub material: PhysicsMaterial,
    /// A density that takes the place of the material's.
    pub density: Option<f32>,
    /// Whether things pass through it and set off `SensorEntered` and `SensorExited`. A sensor has no mass.
    pub sensor: bool,
    /// The groups that it is in, [`Layers::DEFAULT`] by default.
    pub groups: Layers,
    /// The groups that it touches, all by default. Two colliders touch only if each one's mask admits the other.
    pub mask: Layers,
    /// The velocity at which its surface runs, as a conveyor's does, along its node's axes. Friction carries what touches it.
    #[serde(default)]
    pub surface_velocity: Vec3,
    /// The one side from which it is solid, along its node's axes. Bodies and characters pass through from the others.
    #[serde(default)]
    pub one_way: Option<Vec3>,
    /// It does not touch the colliders on these nodes, nor any of the bodies on them.
    #[serde(default)]
    pub ignored: Arc<[NodeId]>,
}

impl From<Shape> for Collider {
    fn from(shape: Shape) -> Self {
        Self::new(shape)
    }
}

impl Collider {
    /// A collider of a shape.
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            offset: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            material: PhysicsMaterial::default(),
            density: None,
            sensor: false,
            groups: Layers::DEFAULT,
            mask: Layers::ALL,
            surface_velocity: Vec3::ZERO,
            one_way: None,
            ignored: Arc::default(),
        }
    }

    /// [`Shape::cuboid`], as a collider.
    pub fn cuboid(width: f32, height: f32, depth: f32) -> Self {
        Shape::cuboid(width, height, depth).into()
    }

    /// [`Shape::sphere`], as a collider.
    pub fn sphere(radius: f32) -> Self {
        Shape::sphere(radius).into()
    }

    /// [`Shape::capsule`], as a collider.
    pub fn capsule(radius: f32, length: f32) -> Self {
        Shape::capsule(radius, length).into()
    }

    /// [`Shape::cylinder`], as a collider.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        Shape::cylinder(radius, height).into()
    }

    /// [`Shape::cone`], as a collider.
    pub fn cone(radius: f32, height: f32) -> Self {
        Shape::cone(radius, height).into()
    }

    /// [`Shape::rectangle`], as a collider.
    pub fn rectangle(width: f32, height: f32) -> Self {
        Shape::rectangle(width, height).into()
    }

    /// [`Shape::circle`], as a collider.
    pub fn circle(radius: f32) -> Self {
        Shape::circle(radius).into()
    }

    /// [`Shape::polygon`], as a collider.
    pub fn polygon(corners: &[Vec2]) -> Self {
        Shape::polygon(corners).into()
    }

    /// [`Shape::convex_hull`] of a mesh's vertices, as a collider.
    pub fn convex_hull(mesh: &Mesh) -> Self {
        Shape::convex_hull(mesh.positions()).into()
    }

    /// [`Shape::triangle_mesh`], as a collider.
    pub fn triangle_mesh(mesh: &Mesh) -> Self {
        Shape::triangle_mesh(mesh).into()
    }

    /// Moves the shape from its node's origin.
    #[must_use]
    pub fn offset(self, offset: Vec3) -> Self {
        Self { offset, ..self }
    }

    /// Turns the shape.
    #[must_use]
    pub fn rotation(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// Sets the whole material.
    #[must_use]
    pub fn material(self, material: PhysicsMaterial) -> Self {
        Self { material, ..self }
    }

    /// Sets the material's coefficient of friction.
    #[must_use]
    pub fn friction(mut self, friction: f32) -> Self {
        self.material.friction = friction;
        self
    }

    /// Sets the share of speed that the material keeps in a bounce.
    #[must_use]
    pub fn restitution(mut self, restitution: f32) -> Self {
        self.material.restitution = restitution;
        self
    }

    /// Sets the density, whatever the material's.
    #[must_use]
    pub fn density(self, density: f32) -> Self {
        Self { density: Some(density), ..self }
    }

    /// Makes it a sensor.
    #[must_use]
    pub fn sensor(self) -> Self {
        Self { sensor: true, ..self }
    }

    /// Sets the groups that it is in.
    #[must_use]
    pub fn groups(self, groups: Layers) -> Self {
        Self { groups, ..self }
    }

    /// Sets the groups that it touches.
    #[must_use]
    pub fn mask(self, mask: Layers) -> Self {
        Self { mask, ..self }
    }

    /// Has its surface run at a velocity, as a conveyor's does.
    #[must_use]
    pub fn surface_velocity(self, surface_velocity: Vec3) -> Self {
        Self { surface_velocity, ..self }
    }

    /// Makes it solid only from one side. A platform to jump up through has `Vec3::Y`.
    #[must_use]
    pub fn one_way(self, side: Vec3) -> Self {
        Self { one_way: Some(side), ..self }
    }

    /// Has it pass through the colliders on some nodes, and those of the bodies on them.
    #[must_use]
    pub fn ignore(self, nodes: impl IntoIterator<Item = NodeId>) -> Self {
        Self { ignored: nodes.into_iter().collect(), ..self }
    }

    /// Its own density, or else its material's, or else the default of a physics world.
    pub fn density_in(&self, world: &PhysicsWorld) -> f32 {
        self.density.or(self.material.density).unwrap_or(world.default_density())
    }

    /// For a solver: a direction of its node along the axes of its shape, given the shape's scale.
    pub fn direction_on_shape(&self, direction: Vec3, scale: Vec3) -> Vec3 {
        scale.signum() * (self.rotation.normalize().conjugate() * direction)
    }

    /// Where the shape is on a node of this scale, and the scale along its own axes.
    #[doc(hidden)]
    pub fn scaled_pose(&self, scale: Vec3) -> (Pose, Vec3) {
        crate::shape::scaled_pose(self.offset, self.rotation, scale)
    }

    #[doc(hidden)]
    pub fn check(&self, world: &PhysicsWorld) -> Result<()> {
        self.shape.check(world)?;
        self.material.check()?;
        for (is_used, feature) in [
            (self.one_way.is_some(), PhysicsFeature::OneWay),
            (!self.ignored.is_empty(), PhysicsFeature::CollisionExceptions),
            (self.surface_velocity != Vec3::ZERO, PhysicsFeature::Conveyor),
            (self.material.rolling_friction + self.material.spinning_friction > 0.0, PhysicsFeature::RollingFriction),
        ] {
            if is_used {
                world.capabilities().require(feature)?;
            }
        }
        let density = self.density.unwrap_or(1.0);
        require!(is_positive(density), "the collider's density must be positive, not {density}");
        require!(
            self.offset.is_finite() && self.rotation.length_squared().is_normal(),
            "the collider's offset or rotation is not finite, or its rotation is zero"
        );
        let speed = self.surface_velocity.length() / world.metre();
        require!(speed <= crate::SPEED_LIMIT, "the collider's surface velocity is over 100 km/s or not finite");
        if let Some(side) = self.one_way {
            let seen = if world.dimension == crate::Dimension::Two { side.with_z(0.0) } else { side };
            require!(seen.try_normalize().is_some(), "the collider's one solid side {side} has no direction");
        }
        Ok(())
    }
}
