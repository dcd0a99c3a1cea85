//! The reduced-motion policy.

use serde::{Deserialize, Serialize};

use super::World;

/// Whether to spare the user motion that is only for show: camera shake, and the timelines and animators that are
/// marked as decorative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ReducedMotion {
    /// As the platform prefers. That arrives as input, so a recording holds it.
    #[default]
    Auto,
    /// Reduced, whatever the platform prefers.
    On,
    /// Not reduced, whatever the platform prefers.
    Off,
}

impl World {
    /// Sets the reduced-motion policy.
    pub fn set_reduced_motion(&mut self, policy: ReducedMotion) {
        self.presentation.reduced_motion = policy;
    }

    /// Whether motion that is only for show should be left out.
    pub fn is_motion_reduced(&self) -> bool {
        match self.presentation.reduced_motion {
            ReducedMotion::Auto => self.input.prefers_reduced_motion,
            policy => policy == ReducedMotion::On,
        }
    }
}
