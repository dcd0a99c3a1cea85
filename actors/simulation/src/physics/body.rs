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
    /// Its mass.
    pub mass: f32,
    /// Whether it has come to rest, and is not being simulated.
    pub sleeping: bool,
}

/// A body to push. Vectors are in world space, and each call takes effect at once and wakes the body.
///
/// Impulses move only dynamic bodies, and velocities also velocity-driven ones.
#[derive(Debug)]
pub struct BodyMut<'a> {
    world: &'a mut World,
    node: NodeId,
}

impl BodyMut<'_> {
    fn push(&mut self, vectors: &[Vec3], push: Push) -> Result<()> {
        let finite = vectors.iter().all(|vector| vector.length_squared().is_finite());
        require!(finite, "{}: {push:?} is not finite", self.world.describe(self.node));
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
