//! What views are told of each node, and of the scene as a whole.

use std::sync::Arc;

use fourfold_core::NodeId;
use fourfold_graphics::Mask;
use fourfold_motion::ReferenceFrame;
use fourfold_protocol::{Drawable, Dressing, Fittings, Husks, NodeRecord, SceneSettings, Viewpoint};
use fourfold_scene3d::{Camera, Material, Mesh};
use fourfold_ui::Disabled;

use super::World;

use crate::picking::HitTest;
use crate::{cameras, particles, visuals, widgets};

impl World {
    pub(crate) fn scenery(&self, camera: Option<NodeId>) -> SceneSettings {
        let main = camera.filter(|&node| self.can_see(node)).or_else(|| self.camera());
        let viewpoint = |node: NodeId| {
            let slot = node.slot();
            Some(Viewpoint {
                node,
                stable_id: self.stable_id(node).ok()?.map(|id| xxhash_rust::xxh3::xxh3_64(id.as_bytes())),
                camera: *self.graph.stores.component(slot)?,
                rig: cameras::camera_rig(&self.graph, slot),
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
            theme: self.presentation.theme.clone(),
            focus: self.focus(),
            acknowledged: self.presentation.acknowledged,
            pointer_held: self.input.is_pointer_held(&self.graph),
        }
    }

    pub(crate) fn record(&self, slot: u32, husks: &mut Husks) -> Option<NodeRecord> {
        let id = self.graph.nodes.occupant(slot)?;
        let node = &self.graph.nodes.slots[slot as usize];
        let drawable = node
            .dressed
            .then(|| particles::particle_drawable(&self.graph, slot))
            .flatten()
            .or_else(|| self.drawable(id));
        Some(NodeRecord {
            id,
            parent: self.graph.nodes.hierarchy.parent(slot),
            arrival: node.arrival,
            shown: node.visible && node.enabled,
            opacity: node.opacity,
            layers: node.layers,
            matrix: self.graph.nodes.matrix(slot).copied().map(Box::new),
            is_frame: self.has::<ReferenceFrame>(id),
            drawable: drawable.map(|drawable| husks.drawables.fill(drawable)),
            dressing: self.dressing(slot, husks),
        })
    }

    fn drawable(&self, node: NodeId) -> Option<Drawable> {
        let (slot, soft) = (node.slot(), self.physics.soft_mesh(&self.graph, node));
        let mut material: Material = self.graph.stores.component(slot).cloned().unwrap_or_default();
        material.double_sided |= soft.is_some();
        let mesh: Mesh = soft.or_else(|| self.graph.stores.component(slot).cloned())?;
        let morph = visuals::morph_weights(&self.graph, slot, &mesh).cloned();
        Some(Drawable { mesh, material, skin: self.graph.stores.component(slot).cloned(), morph })
    }

    pub(super) fn fittings(&self, slot: u32, husks: &mut Husks) -> Option<Box<Fittings>> {
        let fittings = Fittings {
            light: self.graph.stores.component(slot).copied(),
            effects: self.graph.stores.component(slot).cloned().map(Arc::new),
            highlight: self.graph.stores.component(slot).copied(),
            section: self.graph.stores.component(slot).cloned(),
            materials: self.graph.stores.component(slot).cloned(),
            levels: self.graph.stores.component(slot).cloned(),
            instances: self.graph.stores.component(slot).cloned(),
            particle_buffer: particles::particle_buffer_of(&self.graph, &self.physics, slot)
                .map(|particle_buffer| husks.particle_buffers.fill(particle_buffer)),
            live: visuals::live_content(&self.graph, slot),
        };
        (fittings != Fittings::default()).then(|| husks.fittings.fill(fittings))
    }

    pub(super) fn dressing(&self, slot: u32, husks: &mut Husks) -> Option<Box<Dressing>> {
        self.graph.nodes.slots[slot as usize].dressed.then(|| {
            let (space_override, mask) =
                (visuals::space_override(&self.graph, slot), self.graph.stores.component(slot).map(Mask::stencil));
            let widget = space_override.is_widget.then(|| Arc::new(widgets::widget_of(&self.graph, slot)));
            let disabled = self.graph.stores.component::<Disabled>(slot).is_some();
            let intangible = self.graph.stores.component(slot).map(|test: &HitTest| *test == HitTest::None);
            let fittings = self.fittings(slot, husks);
            husks.dressings.fill(Dressing {
                space_override,
                art: visuals::shown_art(&self.graph, slot),
                mask,
                widget,
                disabled,
                intangible,
                fittings,
            })
        })
    }
}
