//! Asking and saying who owns a node's transform.

use fourfold_core::{NodeId, Result};
use fourfold_graph::{Authority, Ownership};

use super::World;
use crate::{frames, targets};

impl World {
    /// Who owns a node's transform. A node that nothing has claimed is the application's.
    pub fn authority(&self, node: NodeId) -> Result<Authority> {
        Ok(self.graph.nodes.owner(self.graph.nodes.slot(node)?).unwrap_or(Authority::Manual))
    }

    /// Names the owner of a node's transform, or with `None` leaves it to be claimed. To carry its velocity across, use
    /// [`hand_over`](Self::hand_over).
    pub fn set_authority(&mut self, node: NodeId, authority: impl Into<Option<Authority>>) -> Result<()> {
        let slot = self.graph.nodes.slot(node)?;
        frames::check_not_frame(&self.graph, slot)?;
        self.graph.nodes.name_owner(slot, authority.into());
        self.sync();
        Ok(())
    }

    /// The owner that a scene file must name, since the node's components would not come to it by themselves.
    pub(crate) fn lasting_authority(&self, node: NodeId) -> Option<Authority> {
        let has_body = || self.get::<fourfold_solver::Body>(node).is_ok_and(|body| body.kind.moves_its_node());
        match self.graph.nodes.slots[node.slot() as usize].owner {
            Ownership::Unnamed | Ownership::Claimed(Authority::Physics) | Ownership::Named(Authority::Frame) => None,
            Ownership::Claimed(Authority::Kinematic) if !has_body() => None,
            Ownership::Claimed(Authority::Animation)
                if !has_body() && !self.graph.has_claimant(node.slot(), Authority::Kinematic) =>
            {
                None
            }
            _ => targets::blend_of(&self.graph, node.slot())
                .and_then(|blend| blend.heir)
                .or(self.graph.nodes.owner(node.slot())),
        }
    }
}
