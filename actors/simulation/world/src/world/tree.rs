//! The hierarchy, and the switches that pass down it.

use fourfold_core::{Error, ErrorCode, NodeId, Result, require};
use fourfold_motion::ReferenceFrame;

use super::World;
use crate::{frames, particles};

/// In a bundle, puts the node under another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parent(pub NodeId);

impl World {
    /// Makes a node the last child of `parent`, or a root. It keeps its local transform, where
    /// [`reparent`](Self::reparent) keeps its place in the world.
    ///
    /// # Errors
    ///
    /// The parent is the node itself or is below it, or is in a physics world that could not take what would move, or
    /// the node is a reference frame and the parent is not.
    pub fn set_parent(&mut self, node: NodeId, parent: impl Into<Option<NodeId>>) -> Result<()> {
        let (slot, parent) = (self.graph.nodes.slot(node)?, parent.into());
        self.check_new_parent(node, parent)?;
        self.graph.nodes.set_parent(slot, parent.map(NodeId::slot));
        particles::reset_emitter_motion(&mut self.graph, slot);
        frames::settle_frames(&mut self.graph, &self.physics, slot);
        self.sync();
        Ok(())
    }

    pub(crate) fn check_new_parent(&self, node: NodeId, parent: Option<NodeId>) -> Result<()> {
        let checked = parent.map_or_else(
            || self.physics.check_reparent(&self.graph, node.slot(), None),
            |parent| self.check_parent(Some(node), parent),
        );
        checked.map_err(|error| error.context(self.graph.describe(node)))
    }

    pub(super) fn check_parent(&self, node: Option<NodeId>, parent: NodeId) -> Result<()> {
        let mut lineage = self.graph.nodes.hierarchy.lineage(self.graph.nodes.slot(parent)?);
        let Some(slot) = node.map(NodeId::slot) else { return Ok(()) };
        let is_allowed = !parent.is_transient() || node.is_some_and(NodeId::is_transient);
        require!(is_allowed, "only a transient node can go under {}, which is transient", self.graph.describe(parent));
        // A leaf can only be its own parent, which keeps the building of a long chain linear.
        let is_leaf = self.graph.nodes.hierarchy.children(slot).next().is_none();
        if slot == parent.slot() || (!is_leaf && lineage.any(|above| above == slot)) {
            let message = format!("putting it under {} would make a cycle", self.graph.describe(parent));
            return Err(Error::new(ErrorCode::InvalidSceneGraph, message));
        }
        if self.graph.stores.component::<ReferenceFrame>(slot).is_some() {
            frames::check_frame_parent(&self.graph, Some(parent.slot()))?;
        }
        self.physics.check_reparent(&self.graph, slot, Some(parent.slot()))
    }

    /// A node's parent, unless it is a root.
    pub fn parent(&self, node: NodeId) -> Result<Option<NodeId>> {
        Ok(self.graph.nodes.hierarchy.parent(self.graph.nodes.slot(node)?).map(|slot| self.graph.nodes.id(slot)))
    }

    /// Shows or hides a node and all below it. Hidden nodes still move and collide, but cannot be clicked.
    pub fn set_visible(&mut self, node: NodeId, visible: bool) -> Result<()> {
        if self.is_visible(node)? != visible {
            self.graph.nodes.edit_record(node)?.visible = visible;
        }
        Ok(())
    }

    /// The node's own setting, whatever its ancestors' are.
    pub fn is_visible(&self, node: NodeId) -> Result<bool> {
        Ok(self.graph.nodes.get(node)?.visible)
    }

    /// Switches a node and all below it on or off. Disabled nodes are not drawn, moved, collided with or iterated
    /// over, and carry on where they left off when they are enabled again.
    pub fn set_enabled(&mut self, node: NodeId, enabled: bool) -> Result<()> {
        if self.is_enabled(node)? == enabled {
            return Ok(());
        }
        self.graph.nodes.edit_record(node)?.enabled = enabled;
        self.graph.nodes.refresh_active(node.slot());
        self.graph.nodes.unsynced.insert(node.slot());
        self.graph.nodes.jumped.insert(node.slot());
        self.sync();
        Ok(())
    }

    /// The node's own setting, whatever its ancestors' are.
    pub fn is_enabled(&self, node: NodeId) -> Result<bool> {
        Ok(self.graph.nodes.get(node)?.enabled)
    }

    /// Fades a node and all below it, from 0 for clear to 1 for solid. Opacities multiply down the tree, and
    /// a faded mesh casts no shadow.
    pub fn set_opacity(&mut self, node: NodeId, opacity: f32) -> Result<()> {
        require!(
            (0.0..=1.0).contains(&opacity),
            "{}: the opacity {opacity} is not between 0 and 1",
            self.graph.describe(node)
        );
        if self.opacity(node)? != opacity {
            self.graph.nodes.edit_record(node)?.opacity = opacity;
        }
        Ok(())
    }

    /// The node's own opacity, whatever its ancestors' are.
    pub fn opacity(&self, node: NodeId) -> Result<f32> {
        Ok(self.graph.nodes.get(node)?.opacity)
    }

    /// A node's children, in the order in which they were put there.
    pub fn children(&self, node: NodeId) -> Result<impl Iterator<Item = NodeId>> {
        self.graph.children(node)
    }

    /// A node and then its ancestors, nearest first. There are none if it has been despawned.
    pub fn lineage(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self.contains(node).then_some(node), |&node| self.parent(node).ok()?)
    }

    /// Despawns all that is below a node.
    pub fn despawn_children(&mut self, node: NodeId) -> Result<()> {
        let children: Vec<_> = self.children(node)?.collect();
        children.into_iter().try_for_each(|child| self.despawn(child))
    }

    /// A node and all below it, depth first, with parents before their children.
    pub fn traverse(&self, node: NodeId) -> Result<impl Iterator<Item = NodeId>> {
        self.graph.traverse(node)
    }
}
