//! Gathers what a node draws from the mirror's columns, as it is at this point of the step.

use std::sync::Arc;

use fourfold_protocol::{ColumnRef, MaterialRef, SoftMesh};
use fourfold_scene2d::{DrawList2d, Group2d, Stencil};
use fourfold_scene3d::{Instances, LevelsOfDetail, Material, Materials, Mesh, MorphWeights, Skin};
use fourfold_ui::Widget;
use glam::Vec4;

use crate::Mirror;
use crate::interface::WidgetLook;
use crate::mirror::ShownNode;

/// A node's mesh, with all that says how to draw it.
pub(crate) struct Renderable<'a> {
    pub(crate) mesh: Mesh,
    pub(crate) is_soft: bool,
    /// The materials of the mesh's groups.
    pub(crate) groups: Option<&'a Materials>,
    pub(crate) levels: Option<&'a LevelsOfDetail>,
    pub(crate) instances: Option<&'a Instances>,
    pub(crate) skin: Option<&'a Skin>,
    pub(crate) morph: Option<&'a MorphWeights>,
    /// The morph weights that it is leaving, and how far it has come from them.
    pub(crate) morph_before: Option<(&'a MorphWeights, f32)>,
}

/// A node's 2D content, its mask and its widget.
pub(crate) struct Renderable2d<'a> {
    pub(crate) node: ShownNode,
    pub(crate) mask: Option<&'a Stencil>,
    pub(crate) art: Option<DrawList2d>,
    /// The art whose colours it is leaving, and how far it has come from them.
    pub(crate) art_before: Option<(&'a DrawList2d, f32)>,
    pub(crate) widget: Option<&'a WidgetLook>,
}

/// The columns that those are made from, looked up once for many nodes.
pub(crate) struct Renderables<'a> {
    mirror: &'a Mirror,
    meshes: ColumnRef<'a, Mesh>,
    soft_meshes: ColumnRef<'a, SoftMesh>,
    materials: ColumnRef<'a, MaterialRef>,
    groups: ColumnRef<'a, Materials>,
    levels: ColumnRef<'a, LevelsOfDetail>,
    instances: ColumnRef<'a, Instances>,
    skins: ColumnRef<'a, Skin>,
    morphs: ColumnRef<'a, MorphWeights>,
    masks: ColumnRef<'a, Stencil>,
    arts: ColumnRef<'a, DrawList2d>,
    pub(crate) groups_2d: ColumnRef<'a, Group2d>,
    widgets: ColumnRef<'a, Arc<Widget>>,
}

impl<'a> Renderables<'a> {
    pub(crate) fn of(mirror: &'a Mirror) -> Self {
        Self {
            mirror,
            meshes: mirror.column(),
            soft_meshes: mirror.column(),
            materials: mirror.column(),
            groups: mirror.column(),
            levels: mirror.column(),
            instances: mirror.column(),
            skins: mirror.column(),
            morphs: mirror.column(),
            masks: mirror.column(),
            arts: mirror.column(),
            groups_2d: mirror.column(),
            widgets: mirror.column(),
        }
    }

    /// A node's shared material, and its own colour.
    #[inline]
    pub(crate) fn material(&self, slot: u32) -> Option<(&'a Material, Vec4)> {
        let own = self.materials.get(slot)?;
        let blend = |before: &MaterialRef| Vec4::from(before.color).lerp(own.color.into(), self.mirror.alpha());
        Some((self.mirror.material(own), self.materials.previous(slot).map_or(own.color.into(), blend)))
    }

    /// A live mesh takes the place of a soft body's, and that of the node's own.
    #[inline]
    pub(crate) fn mesh(&self, slot: u32) -> Option<Renderable<'a>> {
        let alpha = self.mirror.alpha();
        let (live, soft) = (self.mirror.live.meshes.get(&slot), self.soft_meshes.get(slot));
        let (before, mesh) = match (live, soft) {
            (Some((_, mesh)), _) => (None, mesh.as_ref()?),
            (_, Some(SoftMesh(mesh))) => (self.soft_meshes.previous(slot).map(|before| &before.0), mesh),
            _ => (self.meshes.previous(slot), self.meshes.get(slot)?),
        };
        // The weights may be the parent's.
        let mut family = self.mirror.lineage(slot).take(if mesh.morph_target_count() > 0 { 2 } else { 0 });
        let weighted = family.find(|&slot| live.is_none() && self.morphs.get(slot).is_some());
        Some(Renderable {
            mesh: before.map_or_else(|| mesh.clone(), |before| before.towards(mesh, alpha)),
            is_soft: soft.is_some(),
            groups: self.groups.get(slot),
            levels: self.levels.get(slot),
            instances: self.instances.get(slot),
            skin: self.skins.get(slot).filter(|_| live.is_none()),
            morph: weighted.and_then(|slot| self.morphs.get(slot)),
            morph_before: weighted.and_then(|slot| Some((self.morphs.previous(slot)?, alpha))),
        })
    }

    /// Whether a node has 2D content, a mask, a widget or a group.
    #[inline]
    pub(crate) fn is_2d(&self, slot: u32) -> bool {
        self.arts.get(slot).is_some()
            || self.masks.get(slot).is_some()
            || self.widgets.get(slot).is_some()
            || self.groups_2d.get(slot).is_some()
            || self.mirror.live.points.contains_key(&slot)
    }

    #[inline]
    pub(crate) fn content_2d(&self, node: ShownNode, widget: Option<&'a WidgetLook>) -> Option<Renderable2d<'a>> {
        let slot = node.id.slot();
        let points = self.mirror.live.points.get(&slot).and_then(|(_, points)| points.clone());
        let art_before =
            self.arts.previous(slot).filter(|_| points.is_none()).map(|before| (before, self.mirror.alpha()));
        let (mask, art) = (self.masks.get(slot), DrawList2d::joined(self.arts.get(slot).cloned(), points));
        (mask.is_some() || art.is_some() || widget.is_some() || self.groups_2d.get(slot).is_some())
            .then_some(Renderable2d { node, mask, art, art_before, widget })
    }
}
