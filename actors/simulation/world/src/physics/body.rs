//! Reading and pushing a body.

use std::fmt;

use fourfold_core::{NodeId, Result, require};
use fourfold_graph::SceneGraph;
use fourfold_solver::{Body, BodyKind, BodyState, Push};
use glam::{Mat3, Vec3};

use super::Physics;
use super::liquid::Liquid;

/// How a body is moving, in the space of its physics world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyStatus {
    /// The velocity of its centre of mass.
    pub velocity: Vec3,
    /// The axis times the radians turned in a second.
    pub angular_velocity: Vec3,
    /// Its mass, as it was given or from those of its colliders that are enabled.
    pub mass: f32,
    /// Where its centre of mass is.
    pub center_of_mass: Vec3,
    /// Its inertia tensor about that, along its own axes.
    pub inertia: Mat3,
    /// Whether it is not being simulated.
    pub sleeping: bool,
}

impl BodyStatus {
    /// The velocity of the part of it that is at a point.
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + self.angular_velocity.cross(point - self.center_of_mass)
    }
}

/// A body to push. Vectors are in the space of its physics world, and each push wakes the body.
///
/// An impulse or a velocity takes effect at once. A force acts throughout the coming solve and then ends, so a system
/// applies it in every step. Both move only dynamic bodies, and velocities also velocity-driven ones. A disabled body
/// takes only velocities.
pub struct BodyMut<'a> {
    graph: &'a SceneGraph,
    physics: &'a mut Physics,
    node: NodeId,
}

impl fmt::Debug for BodyMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BodyMut").field("node", &self.node).finish_non_exhaustive()
    }
}

impl Physics {
    pub(crate) fn body_mut<'a>(&'a mut self, graph: &'a SceneGraph, node: NodeId) -> Result<BodyMut<'a>> {
        graph.nodes.slot(node)?;
        self.links.bodies.get(&node).ok_or_else(|| graph.lacks(node, "Body"))?;
        Ok(BodyMut { graph, physics: self, node })
    }
}

impl BodyMut<'_> {
    fn push(&mut self, vectors: &[Vec3], push: Push) -> Result<()> {
        let finite = vectors.iter().all(|vector| vector.length_squared().is_finite());
        require!(finite, "{}: {push:?} is too large or not finite", self.graph.describe(self.node));
        // A disabled body has given up its colliders, and with them its mass.
        let applies = matches!(push, Push::Velocity(_) | Push::AngularVelocity(_))
            || self.graph.nodes.is_active(self.node.slot());
        require!(
            applies,
            "{}: a disabled body takes no impulse or force. Enable it first",
            self.graph.describe(self.node)
        );
        let is_driven = self
            .graph
            .stores
            .component(self.node.slot())
            .is_some_and(|it: &Body| it.kind == BodyKind::KinematicPosition);
        let is_force = matches!(push, Push::Force(_) | Push::ForceAt { .. } | Push::Torque(_));
        if is_driven
            && !is_force
            && self.physics.ignored_pushes.last() != Some(&self.node)
            && self.physics.ignored_pushes.len() < 64
        {
            self.physics.ignored_pushes.push(self.node);
        }
        self.send(push);
        Ok(())
    }

    fn send(&mut self, push: Push) {
        self.physics.push(self.node, push);
    }

    /// Pushes it through its centre of mass.
    pub fn apply_force(&mut self, force: Vec3) -> Result<()> {
        self.push(&[force], Push::Force(force))
    }

    /// Lifts and slows it for one step as a liquid does, and has it drift with that. It suits a surface that is not one
    /// plane, such as waves or a river: give the plane that the surface has at the body. A body that it holds up stays
    /// awake. For a still pool, use [`Field::buoyancy`](crate::Field::buoyancy).
    pub fn float(&mut self, liquid: Liquid) -> Result<()> {
        liquid.check().map_err(|error| error.context(self.graph.describe(self.node)))?;
        let is_free = |state: &BodyState| state.mass > 0.0 && self.graph.nodes.is_active(self.node.slot());
        let Some(state) = self.physics.body(self.node).filter(is_free) else { return Ok(()) };
        let (liquid, space) =
            (Liquid { normal: liquid.normal.normalize(), ..liquid }, self.physics.links.bodies[&self.node].space);
        let (force, torque) = liquid.push(self.graph, self.physics, (self.node, space), &state);
        // One that lies on the bottom may sleep.
        let weight = self.physics.gravity_at(self.graph, space, state.center_of_mass, 1.0) * state.mass;
        if force.dot(liquid.normal) > 0.98 * weight.length() {
            self.send(Push::Wake);
        } else if state.sleeping {
            return Ok(());
        }
        self.push(&[force, torque], Push::Nudge { force, torque })
    }

    /// Pushes it at a point, which also turns it.
    pub fn apply_force_at(&mut self, force: Vec3, point: Vec3) -> Result<()> {
        self.push(&[force, point], Push::ForceAt { force, point })
    }

    /// Turns it.
    pub fn apply_torque(&mut self, torque: Vec3) -> Result<()> {
        self.push(&[torque], Push::Torque(torque))
    }

    /// Has it simulated again, with all that it touches.
    pub fn wake(&mut self) {
        self.send(Push::Wake);
    }

    /// Stops a dynamic body where it is, until something that is awake touches it or it is woken.
    pub fn sleep(&mut self) {
        self.send(Push::Sleep);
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

impl Physics {
    /// A node's body with its present velocities as its initial ones, if the solver has changed them.
    pub(crate) fn body_as_moving(&self, graph: &SceneGraph, node: NodeId) -> Option<Body> {
        let body = *graph.stores.component::<Body>(node.slot()).filter(|_| self.moves(node))?;
        let state = self.body(node)?;
        let moving = body.velocity(state.velocity).angular_velocity(state.angular_velocity);
        (moving != body && (state.velocity.length_squared() + state.angular_velocity.length_squared()).is_finite())
            .then_some(moving)
    }

    pub(crate) fn body_status(&self, graph: &SceneGraph, node: NodeId) -> Result<BodyStatus> {
        graph.nodes.slot(node)?;
        let state = self.body(node).ok_or_else(|| graph.lacks(node, "Body"))?;
        let BodyState { velocity, angular_velocity, mass, center_of_mass, sleeping, .. } = state;
        let solver = self.spaces[&self.links.bodies[&node].space].solver();
        let inertia = solver.inertia(node).unwrap_or(Mat3::ZERO);
        Ok(BodyStatus { velocity, angular_velocity, mass, center_of_mass, inertia, sleeping })
    }
}
