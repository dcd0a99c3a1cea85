//! Rigid bodies with joints and contacts, solved to convergence in 64 bits.
//!
//! The caller fills an [`Island`] with bodies, joints and gears, and steps it with a [`Detector`] that finds contacts. The
//! crate knows nothing of shapes, of the scene, or of any other engine.
//!
//! Joints that form a tree are solved in reduced coordinates, so they cannot come apart. Everything else is a
//! constraint: loops, gears, motors, limits, springs and contacts. Time is stepped by a variational integrator of
//! the RATTLE family, which keeps momentum exactly and lets energy wander only within a small bound.

mod body;
mod constraint;
mod contact;
mod drives;
mod elimination;
mod energy;
mod gauss_seidel;
mod impact;
mod island;
mod joint;
mod joint_constraints;
mod loads;
mod newton;
mod placement;
mod scale;
mod spatial;
mod stage;
mod tree;

pub use body::{Body, tumble};
pub use contact::{Contact, Detector, Surface};
pub use island::{Island, Settings};
pub use joint::{Gear, GearState, Joint, JointKind, JointState, Motor, Spring};
pub use spatial::{Pose, Vec6, exp, log};
