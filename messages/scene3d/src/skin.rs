//! The joints that bend a mesh.

use std::sync::Arc;

use fourfold_core::{NodeId, Result, require};
use glam::Affine3A;
use serde::{Deserialize, Serialize};

/// A component that bends its node's mesh to follow other nodes, the joints.
///
/// The joints alone place the mesh: its own node's transform does not. While the skin has fewer joints than the
/// mesh names, or one of them has been despawned, the mesh is drawn rigid at its own node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skin {
    joints: Arc<[NodeId]>,
    inverse_binds: Arc<[Affine3A]>,
}

impl Skin {
    /// The most joints that it may have.
    pub const JOINT_LIMIT: usize = 1 << 16;

    /// A skin whose every joint has a matrix from the mesh's space to its own space in the pose that the mesh was
    /// modelled in.
    pub fn new(joints: impl Into<Arc<[NodeId]>>, inverse_binds: impl Into<Arc<[Affine3A]>>) -> Self {
        Self { joints: joints.into(), inverse_binds: inverse_binds.into() }
    }

    /// The joints, in the order that the mesh numbers them.
    pub fn joints(&self) -> &[NodeId] {
        &self.joints
    }

    /// For each joint, the matrix from the mesh's space to its own.
    pub fn inverse_binds(&self) -> &[Affine3A] {
        &self.inverse_binds
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        let (joints, matrices) = (self.joints.len(), self.inverse_binds.len());
        require!(joints <= Self::JOINT_LIMIT, "the skin's {joints} joints are over the limit of {}", Self::JOINT_LIMIT);
        require!(joints == matrices, "the skin has {joints} joints but {matrices} inverse bind matrices");
        require!(self.inverse_binds.iter().all(Affine3A::is_finite), "an inverse bind matrix is not finite");
        Ok(())
    }
}
