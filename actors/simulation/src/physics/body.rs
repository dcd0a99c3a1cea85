//! Reading and pushing a body.

use fourfold_messages::{NodeId, Result, require};
use fourfold_solver::Push;
use glam::Vec3;

use crate::World;

/// How a body is moving, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyStatus {
    /// The velocity of its centre of mass.
    pub velocity: Vec3,
    /// The axis times the radians turned in a second.
    pub angular_velocity: Vec3,
    /// Its mass, from those of its colliders that are enabled.
    pub mass: f32,
    /// Whether it is not being simulated, having been under 0.01 m/s and 0.01 rad/s for half a second.
    pub sleeping: bool,
}

/// A body to push. Vectors are in world space, and each call takes effect at once and wakes the body.
///
/// Impulses move only dynamic bodies, and velocities also velocity-driven ones. A disabled body refuses impulses.
#[derive(Debug)]
pub struct BodyMut<'a> {
    world: &'a mut World,
    node: NodeId,
}

impl BodyMut<'_> {
    fn push(&mut self, vectors: &[Vec3], push: Push) -> Result<()> {
        let finite = vectors.iter().all(|vector| vector.length_squared().is_finite());
        require!(finite, "{}: {push:?} is too large or not finite", self.world.describe(self.node));
        // A disabled body has given up its colliders, and with them its mass.
        let applies = matches!(push, Push::Velocity(_) | Push::AngularVelocity(_))
            || self.world.nodes.is_active(self.node.slot());
        require!(applies, "{}: a disabled body takes no impulse. Enable it first", self.world.describe(self.node));
        self.world.physics.solver.push_body(self.node, push);
        Ok(())
    }

    /// Changes its momentum.
    pub fn apply_impulse(&mut self, impulse: Vec3) -> Result<()> {
        self.push(&[impulse], Push::Impulse(impulse))
    }

    /// Changes its momentum by a blow at a point, which also turns it.
    pub fn apply_impulse_at(&mut self, impulse: Vec3, point: Vec3) -> Result<()> {
        self.push(&[impulse, point], Push::ImpulseAt { impulse, point })
    }

    /// Changes its angular momentum.
    pub fn apply_angular_impulse(&mut self, impulse: Vec3) -> Result<()> {
        self.push(&[impulse], Push::AngularImpulse(impulse))
    }

    /// Sets its velocity.
    pub fn set_velocity(&mut self, velocity: Vec3) -> Result<()> {
        self.push(&[velocity], Push::Velocity(velocity))
    }

    /// Sets its angular velocity.
    pub fn set_angular_velocity(&mut self, velocity: Vec3) -> Result<()> {
        self.push(&[velocity], Push::AngularVelocity(velocity))
    }
}

impl World {
    /// How a node's body is moving.
    pub fn body(&self, node: NodeId) -> Result<BodyStatus> {
        self.nodes.slot(node)?;
        let state = self.physics.solver.body(node).ok_or_else(|| self.lacks(node, "Body"))?;
        let (velocity, angular_velocity) = (state.velocity, state.angular_velocity);
        Ok(BodyStatus { velocity, angular_velocity, mass: state.mass, sleeping: state.sleeping })
    }

    /// A node's body, to push.
    pub fn body_mut(&mut self, node: NodeId) -> Result<BodyMut<'_>> {
        self.body(node)?;
        Ok(BodyMut { world: self, node })
    }
}
