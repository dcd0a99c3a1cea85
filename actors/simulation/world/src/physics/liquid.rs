//! The lift and the drag of a liquid on a body.

use fourfold_core::{NodeId, Result, require};
use fourfold_graph::SceneGraph;
use fourfold_solver::BodyState;
use glam::Vec3;

use super::{Physics, SpaceId};

/// The least distance, in metres, by which the surface is moved to find how fast the lift grows with depth.
const PROBE: f32 = 1e-3;
/// A body that would bob by more than this square of an angle in one step is damped, since it would otherwise be thrown out.
const STIFFEST: f32 = 0.05;

/// A liquid as it is at one body, for [`BodyMut::float`](crate::BodyMut::float). It is in the space of the body's physics world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Liquid {
    /// A point on its surface.
    pub surface: Vec3,
    /// The surface's normal, which points out of it.
    pub normal: Vec3,
    /// Its density.
    pub density: f32,
    /// How fast it takes away the motion of what floats in it, per second.
    pub drag: f32,
    /// The velocity of its current.
    pub velocity: Vec3,
}

impl Liquid {
    /// Still water below a plane, in kilograms and metres.
    pub const fn water(surface: Vec3, normal: Vec3) -> Self {
        Self { surface, normal, density: 1000.0, drag: 2.0, velocity: Vec3::ZERO }
    }

    pub(super) fn check(&self) -> Result<()> {
        let Self { surface, normal, density, drag, velocity } = *self;
        require!(
            surface.is_finite() && velocity.is_finite() && normal.try_normalize().is_some(),
            "the liquid's surface or velocity is not finite, or its normal is zero"
        );
        require!(
            [density, drag].iter().all(|it| it.is_finite() && *it >= 0.0),
            "the liquid's density or drag is negative or not finite"
        );
        Ok(())
    }

    /// The force and the torque on a body in this step.
    pub(super) fn push(
        &self,
        graph: &SceneGraph,
        physics: &Physics,
        (node, space): (NodeId, SpaceId),
        state: &BodyState,
    ) -> (Vec3, Vec3) {
        let (Self { surface, normal: up, density, drag, velocity }, delta) = (*self, graph.time.delta());
        let (held, gravity_at) = (&physics.spaces[&space], |at| physics.gravity_at(graph, space, at, 1.0));
        let (wet, middle) = held.solver().displacement(node, surface, up);
        let lift = -gravity_at(middle) * density * wet;
        // It is damped by how much of its own weight of liquid it displaces, which is all of it when it floats.
        let rate = drag * (density * wet / state.mass).min(1.0);
        let rate = rate / (1.0 + rate * delta);
        let turning = state.pose.rotation.conjugate() * state.angular_velocity;
        let momentum = state.pose.rotation * (held.solver().inertia(node).unwrap_or_default() * turning);
        let force = lift - (state.velocity - velocity) * state.mass * rate;
        let torque = (middle - state.center_of_mass).cross(lift) - momentum * rate;

        // The lift is a spring, and one too stiff for the step is solved for the step's end.
        // Its stiffness is taken over the depth that the body can fall in a step or two, so that it acts just above the surface too.
        let gravity = gravity_at(state.center_of_mass);
        let probe = (2.0 * gravity.length() * delta * delta).max(PROBE * held.settings.metre());
        let waterline = (held.solver().displacement(node, surface + up * probe, up).0 - wet) / probe;
        let excess = density * gravity.length() * waterline / state.mass * delta * delta - STIFFEST;
        if excess <= 0.0 {
            return (force, torque);
        }
        let rise = (state.velocity + (force / state.mass + gravity) * delta).dot(up);
        let spin = momentum + torque * delta;
        // Rocking is up to three times as stiff as bobbing.
        let (lost_rise, lost_spin) = (rise * excess / (1.0 + excess), spin * 3.0 * excess / (1.0 + 3.0 * excess));
        (force - up * lost_rise * state.mass / delta, torque - lost_spin / delta)
    }
}
