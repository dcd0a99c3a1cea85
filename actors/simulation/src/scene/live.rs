//! Live meshes and point clouds on nodes.

use fourfold_graphics::LivePoints;
use fourfold_messages::{Art, LiveContent, LiveMesh, Mesh, NodeId, Result};

use super::dressing;
use crate::World;

dressing! {
    LiveMesh IS_LIVE => |_, _, _| Ok(());
    LivePoints IS_LIVE => |_, _, _| Ok(());
}

impl World {
    pub(super) fn live_content(&self, slot: u32) -> Option<Box<LiveContent>> {
        let material = || self.stores.component(slot).cloned().unwrap_or_default();
        let mesh = self.stores.component(slot).map(|LiveMesh(mesh)| (mesh.clone(), material()));
        let points = self.stores.component(slot).map(|LivePoints(points)| (points.clone(), self.stored_art(slot)));
        (mesh.is_some() || points.is_some()).then(|| Box::new(LiveContent { mesh, points }))
    }

    pub(crate) fn is_live(&self, slot: u32) -> bool {
        self.stores.component::<LiveMesh>(slot).is_some() || self.stores.component::<LivePoints>(slot).is_some()
    }

    /// The mesh that a node shows now.
    pub(crate) fn mesh(&self, slot: u32) -> Option<Mesh> {
        self.stores.component(slot).map_or_else(|| self.stores.component(slot).cloned(), |LiveMesh(mesh)| mesh.get())
    }

    /// The marks that a node shows now.
    pub(crate) fn art(&self, slot: u32) -> Option<Art> {
        Art::joined(self.stored_art(slot), self.stores.component(slot).and_then(|LivePoints(points)| points.get()))
    }
}
