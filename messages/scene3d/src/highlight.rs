//! Outlines round meshes.

use fourfold_core::{Color, Result, require};
use serde::{Deserialize, Serialize};

/// A component that outlines the meshes on and below its node, as a selection is shown. The outline shows through what
/// is in front.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Highlight {
    /// The outline's colour.
    pub color: Color,
}

impl Highlight {
    /// An outline of a colour, two and a half logical pixels wide.
    pub const fn new(color: Color) -> Self {
        Self { color }
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        require!(self.color.is_valid(), "the highlight's {:?} is negative or not finite", self.color);
        Ok(())
    }
}
