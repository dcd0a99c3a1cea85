//! Which axis is up.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

/// The axis of a world that points up. Both are right-handed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Up {
    /// As in glTF. This is the default.
    #[default]
    Y,
    /// As in CAD and ROS.
    Z,
}

impl Up {
    /// The direction.
    pub const fn axis(self) -> Vec3 {
        match self {
            Self::Y => Vec3::Y,
            Self::Z => Vec3::Z,
        }
    }

    /// What stands something that was made with +Y up, such as a glTF model, upright in such a world.
    pub const fn rotation(self) -> Quat {
        match self {
            Self::Y => Quat::IDENTITY,
            Self::Z => Quat::from_xyzw(FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2),
        }
    }

    #[doc(hidden)]
    pub fn is_y(&self) -> bool {
        *self == Self::Y
    }
}
