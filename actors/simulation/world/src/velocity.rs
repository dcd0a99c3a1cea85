//! Motion by velocity and acceleration, without physics.

use fourfold_core::{Result, Transform, WarningCode, require};
use fourfold_graph::{Authority, Nodes, SceneGraph};
use fourfold_motion::{Integrator, short_turn};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::component::{Descriptor, Site, defaults};
use crate::targets;

/// A component that moves and turns its node, in its parent's axes, and collides with nothing.
///
/// By default, in each step a velocity becomes `(velocity + acceleration * dt) / (1 + damping * dt)`, is held to its
/// limit, and then moves the node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Motion {
    /// In units a second.
    pub velocity: Vec3,
    /// The axis times the radians turned in a second.
    pub angular_velocity: Vec3,
    /// The change of velocity in a second.
    pub acceleration: Vec3,
    /// The change of angular velocity in a second.
    pub angular_acceleration: Vec3,
    /// How fast velocity dies away, per second.
    pub damping: f32,
    /// How fast angular velocity dies away, per second.
    pub angular_damping: f32,
    /// The highest speed.
    pub max_speed: Option<f32>,
    /// The highest angular speed.
    pub max_angular_speed: Option<f32>,
    /// The lowest and the highest corner of a box that the position cannot leave. It stops against the sides.
    pub bounds: Option<[Vec3; 2]>,
    /// How it takes a step.
    pub integrator: Integrator,
    /// What rounding has left out of the velocity and the angular velocity.
    #[serde(default)]
    remainders: [Vec3; 2],
}

impl Motion {
    /// Moving at a velocity.
    pub fn moving(velocity: Vec3) -> Self {
        Self { velocity, ..Self::default() }
    }

    /// Turning at an angular velocity.
    pub fn turning(angular_velocity: Vec3) -> Self {
        Self { angular_velocity, ..Self::default() }
    }

    /// Sets the angular velocity.
    #[must_use]
    pub const fn angular_velocity(self, angular_velocity: Vec3) -> Self {
        Self { angular_velocity, ..self }
    }

    /// Sets the acceleration.
    #[must_use]
    pub const fn acceleration(self, acceleration: Vec3) -> Self {
        Self { acceleration, ..self }
    }

    /// Sets the angular acceleration.
    #[must_use]
    pub const fn angular_acceleration(self, angular_acceleration: Vec3) -> Self {
        Self { angular_acceleration, ..self }
    }

    /// Sets the damping.
    #[must_use]
    pub const fn damping(self, damping: f32) -> Self {
        Self { damping, ..self }
    }

    /// Sets the angular damping.
    #[must_use]
    pub const fn angular_damping(self, angular_damping: f32) -> Self {
        Self { angular_damping, ..self }
    }

    /// Sets the highest speed.
    #[must_use]
    pub const fn max_speed(self, speed: f32) -> Self {
        Self { max_speed: Some(speed), ..self }
    }

    /// Sets the highest angular speed.
    #[must_use]
    pub const fn max_angular_speed(self, speed: f32) -> Self {
        Self { max_angular_speed: Some(speed), ..self }
    }

    /// Sets the box that the position cannot leave.
    #[must_use]
    pub const fn bounds(self, low: Vec3, high: Vec3) -> Self {
        Self { bounds: Some([low, high]), ..self }
    }

    /// Sets how it takes a step.
    #[must_use]
    pub const fn integrator(self, integrator: Integrator) -> Self {
        Self { integrator, ..self }
    }

    /// The transform after a step, and the turn in it. If that is not finite, it stops.
    #[inline]
    fn advance(&mut self, nodes: &mut Nodes, slot: u32, transform: Transform, dt: f32) -> Option<(Transform, Vec3)> {
        let [linear, angular] = &mut self.remainders;
        let moved = Rates { acceleration: self.acceleration, damping: self.damping, limit: self.max_speed }.step(
            self.integrator,
            (&mut self.velocity, linear),
            dt,
        );
        let turn = Rates {
            acceleration: self.angular_acceleration,
            damping: self.angular_damping,
            limit: self.max_angular_speed,
        }
        .step(self.integrator, (&mut self.angular_velocity, angular), dt);
        let mut transform = nodes.advanced(slot, transform, moved, turn);
        if let Some([low, high]) = self.bounds {
            let held = transform.position.clamp(low, high);
            self.velocity = Vec3::select(held.cmpeq(transform.position), self.velocity, Vec3::ZERO);
            transform.position = held;
        }
        transform.checked().map(|transform| (transform, turn)).map_err(|_| *self = Self::default()).ok()
    }
}

/// What changes a velocity, or an angular velocity.
struct Rates {
    acceleration: Vec3,
    damping: f32,
    limit: Option<f32>,
}

impl Rates {
    /// Takes a velocity through a step, and returns the step's move. `remainder` keeps what rounding leaves out of it.
    #[inline]
    fn step(&self, integrator: Integrator, (velocity, remainder): (&mut Vec3, &mut Vec3), dt: f32) -> Vec3 {
        let Self { acceleration, damping, limit } = *self;
        let hold = |vector: Vec3, time: f32| limit.map_or(vector, |limit| vector.clamp_length_max(limit * time));
        if acceleration == Vec3::ZERO && damping == 0.0 {
            *velocity = hold(*velocity, 1.0);
            return *velocity * dt;
        }
        // The step is taken in the frame that has the present velocity, where a small change is not lost.
        let (before, pull) = (*velocity, acceleration - *velocity * damping);
        let (gained, change) = if integrator == Integrator::SemiImplicitEuler {
            (None, pull * (dt / (1.0 + damping * dt)))
        } else {
            let (gained, change) =
                integrator.step((Vec3::ZERO, Vec3::ZERO), 0.0, dt, |_, _, more| pull - more * damping);
            (Some(gained), change)
        };
        let change = change + Vec3::select(remainder.abs().cmple(before.abs() * f32::EPSILON), *remainder, Vec3::ZERO);
        (*velocity, *remainder) = (hold(before + change, 1.0), change - ((before + change) - before));
        gained.map_or(*velocity * dt, |gained| hold(before * dt + gained, dt))
    }
}

impl Descriptor for Motion {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "Motion";
    const CLAIM: Option<Authority> = Some(Authority::Kinematic);

    defaults! { Motion = Motion::default() => runs remainders; }

    fn validate(&self, _: &SceneGraph, _: &(), _: Site) -> Result<()> {
        for vector in [self.velocity, self.angular_velocity, self.acceleration, self.angular_acceleration] {
            require!(vector.is_finite(), "the motion's velocity or acceleration {vector} is not finite");
        }
        for value in
            [self.damping, self.angular_damping].into_iter().chain(self.max_speed).chain(self.max_angular_speed)
        {
            require!(
                value >= 0.0 && value.is_finite(),
                "the motion's damping or limit {value} is negative or not finite"
            );
        }
        let [low, high] = self.bounds.unwrap_or_default();
        require!(low.cmple(high).all(), "the motion's bounds from {low} to {high} are inside out");
        Ok(())
    }
}

pub(crate) fn integrate_motion(graph: &mut SceneGraph, others: &mut Vec<u32>) {
    let Some(store) = graph.stores.get_mut::<Motion>() else { return };
    let (nodes, dt) = (&mut graph.nodes, graph.time.delta());
    let mut overflowed = Vec::new();
    others.clear();
    for (node, motion) in store.iter_mut() {
        let slot = node.slot();
        if !nodes.is_active(slot) {
            continue;
        }
        if !nodes.claim(slot, Authority::Kinematic) {
            others.push(slot);
        } else if let Some((transform, turn)) = motion.advance(nodes, slot, nodes.local(slot), dt) {
            nodes.travel(slot, transform);
            nodes.note_turn(slot, turn);
        } else {
            overflowed.push(node);
        }
    }
    for &slot in others.iter() {
        let Some(target) = targets::begin_write(graph, slot, Authority::Kinematic) else { continue };
        let motion = graph.stores.component_mut::<Motion>(slot);
        match motion.and_then(|motion| motion.advance(&mut graph.nodes, slot, target, dt)) {
            Some((target, _)) => targets::end_write(graph, slot, target, false),
            None => overflowed.push(graph.nodes.id(slot)),
        }
    }

    for node in overflowed {
        graph.warn(WarningCode::NonFinite, Some(node), "its motion left the range of finite numbers, and was stopped");
    }
}

/// The velocity of a node's position and its angular velocity, in its parent's space, unless the solver moves it.
pub(crate) fn own_motion(graph: &SceneGraph, slot: u32) -> (Vec3, Vec3) {
    let (local, delta) = (graph.nodes.local(slot), graph.time.delta());
    let (velocity, spin) = graph.nodes.trail(slot).map_or((Vec3::ZERO, Vec3::ZERO), |trail| {
        let (position, rotation) = trail.pose();
        ((local.position - position) / delta, short_turn(local.rotation * rotation.conjugate()) / delta)
    });
    // A motion knows its own exactly, and its turns may be too fast for two poses to tell.
    let moves = graph.nodes.owner(slot) == Some(Authority::Kinematic) && graph.nodes.is_active(slot);
    let motion = graph.stores.component::<Motion>(slot).copied().filter(|_| moves).unwrap_or_default();
    let or = |known: Vec3, measured: Vec3| if known == Vec3::ZERO { measured } else { known };
    (or(motion.velocity, velocity), or(motion.angular_velocity, spin))
}
