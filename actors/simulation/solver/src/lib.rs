//! The components of physics, the interface that the simulation asks of a solver, and the Rapier adapters behind it.
//!
//! A solver knows nothing of the scene. What it holds is known by the node that it belongs to, and every pose is
//! rigid and in the space of its physics world unless it says otherwise.

// Some helpers serve the adapter of one dimension alone.
#![cfg_attr(not(all(feature = "physics-2d", feature = "physics-3d")), allow(dead_code, unused_imports))]

mod absent;
mod adapters;
mod body;
mod capabilities;
pub mod character;
mod collider;
mod joint;
mod material;
mod outcome;
mod outline;
mod pose;
mod quantity;
mod rapier;
mod settings;
mod shape;

mod soft;
mod solver;
mod units;

pub use adapters::{SolverAdapter, SolverName, SolverRegistry};
pub use body::{Axes, Body, BodyKind, Ccd};
pub use capabilities::{Determinism, PhysicsFeature, PhysicsFeatures, SolverCapabilities};
pub use character::{CharacterMove, MoveRequest};
pub use collider::Collider;
pub use joint::{Joint, JointKind, JointLoad, JointSpec, JointStatus, Motor, Spring};
pub use material::{Combine, PhysicsMaterial};
pub use outcome::{ContactChange, ContactPoint, ContactReporting, Detail, Moved, Outcome, Phase, Touch};
pub use outline::arc;
pub use pose::Pose;
pub use quantity::{Measurement, Quantity};
pub use settings::{Dimension, PhysicsWorld, Sleep};
pub use shape::{Shape, ShapePart};

use fourfold_core::Shared;
pub use soft::{Particle, Pin, SoftBody, SoftForm, SoftShape};
pub use solver::{BodyState, ColliderOwner, Impact, Push, QueryFilter, Solver, SolverStats};
pub use units::{AngleUnit, LengthUnit, MassUnit, TimeUnit, Units};

/// The most metres a second at which anything moves.
pub const SPEED_LIMIT: f32 = 1e5;

fn is_positive(value: f32) -> bool {
    value > 0.0 && value.is_finite()
}

fn is_non_negative(value: f32) -> bool {
    value >= 0.0 && value.is_finite()
}
