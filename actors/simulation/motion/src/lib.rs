//! The mathematics of motion. Nothing here knows of a scene.

#![warn(missing_docs)]

mod frame;
mod integrator;
mod limits;
mod neighbours;
mod pid;
mod planner;
pub mod predict;
mod spring;
mod trajectory;
mod turns;

pub use frame::ReferenceFrame;
pub use integrator::Integrator;
pub use limits::Limits;
pub use neighbours::Neighbours;
pub use pid::Pid;
pub use planner::{GridPlanner, PathPlanner};
pub use spring::SpringDamper;
pub use trajectory::Trajectory;
pub use turns::{short_turn, smooth};
