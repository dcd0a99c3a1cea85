//! The world's calls for the selection.

use fourfold_core::{NodeId, Result};
use fourfold_protocol::Zoom;
use glam::Vec3;

use super::World;
use crate::selection::SelectionChanged;

/// The selection is outlined, and a `Gizmo` can follow it. It is [transient](crate::Transient), and forgets a node that is despawned.
impl World {
    /// The selected nodes, in the order in which they were given.
    pub fn selection(&self) -> impl Iterator<Item = NodeId> {
        self.graph.nodes.transient.note_use();
        self.selection.nodes.iter().copied().filter(|&node| self.contains(node))
    }

    /// Replaces the selection, and emits `SelectionChanged` if that changes it.
    pub fn set_selection(&mut self, nodes: impl IntoIterator<Item = NodeId>) -> Result<()> {
        let nodes: Vec<_> = nodes.into_iter().collect();
        nodes.iter().try_for_each(|&node| self.graph.nodes.slot(node).map(drop))?;
        self.graph.nodes.transient.note_use();
        let before = self.selection.nodes.clone();
        self.selection.set(nodes.into_iter());
        if before == self.selection.nodes || self.is_replaying() { Ok(()) } else { self.emit(None, SelectionChanged) }
    }

    /// Has each view steer its `Orbit`, `Trackball` or `Fly` until some nodes fill its picture, from the side that it is on. As with
    /// the user's steering, the scene does not change. Where they draw nothing, it goes to their origins.
    pub fn zoom_to(&mut self, nodes: impl IntoIterator<Item = NodeId>) -> Result<()> {
        let mut whole: Option<(Vec3, Vec3)> = None;
        for node in nodes {
            let origin = Vec3::from(self.world_matrix(node)?.translation);
            let (low, high) = self.bounds_of(node)?.unwrap_or((origin, origin));
            whole = Some(whole.map_or((low, high), |whole| (whole.0.min(low), whole.1.max(high))));
        }
        if let Some((low, high)) = whole {
            let radius = Some(low.distance(high) / 2.0).filter(|radius| radius.is_normal());
            let serial = self.selection.zoom.map_or(0, |zoom| zoom.serial + 1);
            let radius = radius.unwrap_or_else(|| self.physics().metre());
            self.selection.zoom = Some(Zoom { serial, center: low.midpoint(high), radius });
        }
        Ok(())
    }
}
