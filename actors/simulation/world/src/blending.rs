//! Moving blends on, and handing nodes from one owner to another.

mod handover;
mod pull;
mod ragdoll;
mod show;

pub(crate) use handover::{hand_over, set_blend, set_pose_stiffness};
pub use ragdoll::Ragdoll;
pub(crate) use ragdoll::ragdoll_parts;
pub(crate) use show::{advance_blends, show_blends, show_targets};
