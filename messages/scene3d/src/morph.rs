//! How much of each of a mesh's morph targets is shown.

use std::sync::Arc;

use fourfold_core::{Result, require};
use serde::{Deserialize, Serialize};

/// A component that mixes the morph targets of its node's mesh, and of those of its children that have no weights of
/// their own. A target without a weight is not shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MorphWeights(Arc<[f32]>);

impl MorphWeights {
    /// One weight for each target, in the mesh's order. At 1 a target is shown whole.
    pub fn new(weights: impl Into<Arc<[f32]>>) -> Self {
        Self(weights.into())
    }

    /// The weights.
    pub fn weights(&self) -> &[f32] {
        &self.0
    }

    /// The weights, to change.
    pub fn weights_mut(&mut self) -> &mut [f32] {
        Arc::make_mut(&mut self.0)
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        require!(self.0.iter().all(|weight| weight.is_finite()), "a morph weight is not finite");
        Ok(())
    }
}
