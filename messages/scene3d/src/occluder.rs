//! Boxes that spare the renderer what is behind them.

use fourfold_core::{Result, require};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// A component that says that nothing can be seen through a box about its node's origin. Meshes that are wholly behind it are
/// then not drawn, though they still cast shadows. It draws nothing itself, so keep it within a wall, a hill or a building.
///
/// It hides nothing while its node is hidden, faded or under a [`Section`](crate::Section).
///
/// A camera uses the 16 that are largest in its picture. Each counts by itself, so one long box hides more than two short ones.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Occluder {
    /// Its width, height and depth.
    pub size: Vec3,
}

impl Occluder {
    /// A box of these sides. One may be zero.
    pub const fn cuboid(width: f32, height: f32, depth: f32) -> Self {
        Self { size: Vec3::new(width, height, depth) }
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        require!(
            self.size.is_finite() && self.size.min_element() >= 0.0,
            "the occluder's size {} is negative or not finite",
            self.size
        );
        Ok(())
    }
}
