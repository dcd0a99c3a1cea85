//! What views are told of each node, and of the scene as a whole.

use fourfold_core::NodeId;
use fourfold_motion::ReferenceFrame;
use fourfold_protocol::{NodeRecord, SceneSettings, Viewpoint};
use fourfold_scene3d::Camera;

use super::World;
use crate::cameras;

impl World {
    pub(crate) fn scene_settings(&self, camera: Option<NodeId>) -> SceneSettings {
        let main = camera.filter(|&node| self.can_see(node)).or_else(|| self.camera());
        let viewpoint = |node: NodeId| {
            let slot = node.slot();
            Some(Viewpoint {
                node,
                stable_id: self.stable_id(node).ok()?.map(|id| xxhash_rust::xxh3::xxh3_64(id.as_bytes())),
                camera: *self.graph.stores.component(slot)?,
                rig: cameras::camera_rig(&self.graph, slot).map(|rig| rig.upright(self.up())),
                rig_version: self.rigs.version(slot),
                offset: cameras::camera_offset(&self.graph, self.is_motion_reduced(), slot),
            })
        };
        let others = self.iter::<Camera>().map(|(node, _)| node).filter(|&node| Some(node) != main);
        SceneSettings {
            viewpoint: main.and_then(viewpoint),
            cameras: others.filter_map(viewpoint).collect(),
            environment: self.environment(),
            debug_lines: self.debug_lines.lines.clone(),
            overlays: self.debug_lines.wanted.overlays(),
            theme: self.shown_theme(),
            focus: self.focus(),
            acknowledged: self.presentation.acknowledged,
            selection: self.selection.nodes.clone(),
            zoom: self.selection.zoom,
            pointer_held: self.input.is_pointer_held(&self.graph),
        }
    }

    pub(crate) fn record(&self, slot: u32) -> Option<NodeRecord> {
        let id = self.graph.nodes.occupant(slot)?;
        let node = &self.graph.nodes.slots[slot as usize];
        Some(NodeRecord {
            id,
            parent: self.graph.nodes.hierarchy.parent(slot),
            arrival: node.arrival,
            shown: node.visible && node.enabled,
            opacity: node.opacity,
            layers: node.layers,
            matrix: self.graph.nodes.matrix(slot).copied().map(Box::new),
            is_frame: self.has::<ReferenceFrame>(id),
        })
    }
}
