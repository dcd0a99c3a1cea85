//! The lift and the drag of a liquid on a body.

use fourfold_core::{NodeId, Result, require};
use fourfold_graph::SceneGraph;
use fourfold_solver::{BodyState, Dimension};
use glam::Vec3;

use super::{Physics, SpaceId};

/// The least distance, in metres, by which the surface is moved to find how fast the lift grows with depth.
const PROBE: f32 = 1e-3;
/// A body that would bob by more than this square of an angle in one step is damped, since it would otherwise be thrown out.
const DAMPED: f32 = 0.05;
/// Past this one its lift is softened too. Such a body sinks a little too deep under a load.
const SOFTENED: f32 = 1.0;
/// How many times its terminal speed a body may gain in one step.
const FASTEST: f32 = 2.5;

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
        let (gravity, rise) = (gravity_at(state.center_of_mass), (state.velocity - velocity).dot(up));
        let lift = -gravity_at(middle) * density * wet;
        // The liquid must get out of its way, so it rises no faster than a bubble of its size. One that is held under keeps its lift.
        let size = if held.settings.dimension == Dimension::Two { wet.sqrt() } else { libm::cbrtf(wet) };
        let (terminal, gain) = ((2.0 * gravity.length() * size).sqrt(), (lift / state.mass + gravity).dot(up) * delta);
        let too_fast = rise + gain - gain.max(terminal).min(FASTEST * terminal);
        let lift =
            if too_fast > 0.0 { lift * (1.0 - too_fast * state.mass / delta / lift.length()).max(0.0) } else { lift };
        // It is damped by how much of its own weight of liquid it displaces, which is all of it when it floats.
        let rate = drag * (density * wet / state.mass).min(1.0);
        let rate = rate / (1.0 + rate * delta);
        let turning = state.pose.rotation.conjugate() * state.angular_velocity;
        let momentum = state.pose.rotation * (held.solver().inertia(node).unwrap_or_default() * turning);
        let force = lift - (state.velocity - velocity) * state.mass * rate;
        let torque = (middle - state.center_of_mass).cross(lift) - momentum * rate;

        // The lift is a spring. Its stiffness is taken over the depth that the body can fall in a step or two, so that it acts just above
        // the surface too.
        let probe = (2.0 * gravity.length() * delta * delta).max(PROBE * held.settings.metre());
        let waterline = (held.solver().displacement(node, surface + up * probe, up).0 - wet) / probe;
        let stiffness = density * gravity.length() * waterline / state.mass * delta * delta;
        if stiffness <= DAMPED {
            return (force, torque);
        }
        // Rocking is up to three times as stiff as bobbing.
        let share = |times: f32, limit: f32| {
            (times * stiffness - limit).max(0.0) / (1.0 + (times * stiffness - limit).max(0.0))
        };
        let lost_force = rise * state.mass / delta * share(1.0, DAMPED)
            + (force + gravity * state.mass).dot(up) * share(1.0, SOFTENED);
        let lost_torque = momentum / delta * share(3.0, DAMPED) + torque * share(3.0, SOFTENED);
        (force - up * lost_force, torque - lost_torque)
    }
}
