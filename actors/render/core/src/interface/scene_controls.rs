//! Placing the controls that are over the scene, once the camera is posed.

use std::sync::Arc;

use fourfold_ui::{Gizmo, PlacedGizmo, Projector};
use rustc_hash::FxHashSet;

use super::Interface;
use crate::Mirror;

impl Interface {
    /// A node that is below another of its targets goes with that one.
    pub(super) fn place_gizmo(&self, gizmo: &Gizmo, mirror: &Mirror, camera: Projector) -> Option<Arc<PlacedGizmo>> {
        let wanted = gizmo.targets.as_ref().unwrap_or(&self.selection);
        let targets = wanted.iter().filter_map(|&node| mirror.gizmo_target(node));
        let mut targets: Vec<_> = targets.collect();
        let slots: FxHashSet<u32> = targets.iter().map(|target| target.node.slot()).collect();
        targets.retain(|target| mirror.lineage(target.node.slot()).skip(1).all(|above| !slots.contains(&above)));
        PlacedGizmo::new(gizmo, targets, camera, self.density()).map(Arc::new)
    }

    /// Draws them for the map that has just been made.
    pub(crate) fn draw_scene_controls(&mut self, mirror: &mut Mirror) {
        while let Some(slot) = self.undrawn.pop() {
            self.restyle_widget(slot, mirror);
        }
    }
}
