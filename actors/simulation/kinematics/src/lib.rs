//! A robot as a tree of links, and what can be worked out from that alone. It knows nothing of files, shapes or the scene.

#![warn(missing_docs)]

mod configuration;
mod dynamics;
mod inertial;
mod inverse;
mod trajectory;
mod tree;
mod values;

pub use configuration::Configuration;
#[doc(hidden)]
pub use fourfold_multibody::{Pose, exp};
pub use inertial::Inertial;
pub use inverse::IkTarget;
pub use trajectory::{JointSpline, JointTrajectory};
pub use tree::{Kinematics, LINK_LIMIT, Mimic, RobotJoint, RobotJointKind, RobotLink, transform_of};
pub use values::JointValues;
