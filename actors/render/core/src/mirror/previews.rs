//! Showing nodes where a gizmo has put them, before the scene has heard of that.

use fourfold_core::{Cluster, NodeId, SlotSet, Transform};
use fourfold_ui::GizmoTarget;
use rustc_hash::FxHashMap;

use super::Mirror;

#[derive(Default)]
pub(super) struct Previews {
    pub(super) slots: SlotSet,
    pub(super) transforms: FxHashMap<u32, Transform>,
}

impl Mirror {
    fn set_preview(&mut self, slot: u32, transform: Option<Transform>) {
        let Previews { slots, transforms } = &mut self.previews;
        let old = match transform {
            Some(new) => transforms.insert(slot, new),
            None => transforms.remove(&slot),
        };
        slots.set(slot, transform.is_some());
        if old != transform && self.records.live.contains(slot) {
            self.unplaced.insert(slot);
            self.gpu_placing.note_change(Cluster::of(slot).index);
        }
    }

    /// Replaces one view's previews, whose slots it keeps in `own`.
    #[cfg_attr(not(feature = "ui"), expect(dead_code))]
    pub(crate) fn preview(&mut self, own: &mut Vec<u32>, transforms: &[(NodeId, Transform)]) {
        if !own.iter().copied().eq(transforms.iter().map(|(node, _)| node.slot())) {
            own.drain(..).for_each(|slot| self.set_preview(slot, None));
            own.extend(transforms.iter().map(|(node, _)| node.slot()));
        }
        for &(node, transform) in transforms {
            self.set_preview(node.slot(), self.contains(node).then_some(transform));
        }
    }

    /// For when a view goes, perhaps in the middle of a drag.
    pub(crate) fn end_previews(&mut self) {
        self.previews.slots.clone().for_each(|slot| self.set_preview(slot, None));
    }

    /// A node as a gizmo takes hold of it, if its transform is what places it.
    #[cfg_attr(not(feature = "ui"), expect(dead_code))]
    pub(crate) fn gizmo_target(&self, node: NodeId) -> Option<GizmoTarget> {
        let slot = self.contains(node).then_some(node.slot())?;
        let is_plain = !(self.records.with_matrix.contains(slot) || self.floating_origin.frame_slots.contains(slot));
        let parent = Some(self.parent_placement(node)).filter(|parent| parent.inverse().is_finite());
        let between = || match self.moving.contains(slot) {
            true => self.poses.previous(slot).lerp(&self.poses.current(slot), self.alpha),
            false => self.poses.current(slot),
        };
        let transform = self.previews.transforms.get(&slot).copied().unwrap_or_else(between);
        parent.filter(|_| is_plain && self.setting(slot).overlay.is_none()).map(|parent| GizmoTarget {
            node,
            transform,
            parent,
        })
    }
}
