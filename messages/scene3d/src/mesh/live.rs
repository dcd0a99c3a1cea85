//! A mesh that any thread replaces as the scene runs.

use fourfold_core::Live;
use serde::{Deserialize, Serialize};

use crate::Mesh;

/// A component that draws whichever mesh any thread last gave it, in its node's material. Clones share it.
///
/// A new mesh asks for a frame, also during a pause or a slow step. Its node is transient, and is picked by the latest mesh.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LiveMesh(#[doc(hidden)] pub Live<Mesh>);

impl LiveMesh {
    /// One that draws nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces the mesh, or with `None` draws nothing. It never waits for a step or a frame.
    pub fn set(&self, mesh: impl Into<Option<Mesh>>) {
        self.0.set(mesh.into());
    }
}
