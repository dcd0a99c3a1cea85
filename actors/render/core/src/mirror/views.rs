//! What the mirror keeps apart for each view. One view is selected at a time, and the mirror is then as that view sees it.

use std::sync::Arc;

use fourfold_core::{SlotSet, Transform, ViewId};
use fourfold_protocol::SceneSettings;
use fourfold_ui::{OnlyIn, Widget};
use glam::Vec2;
use rustc_hash::FxHashMap;

use super::Mirror;

/// One view's share of a mirror.
#[derive(Default)]
pub(crate) struct MirrorView {
    /// `None` for the one that stands in while there is no view.
    id: Option<ViewId>,
    pub(super) scene_settings: SceneSettings,
    /// The camera's previous offset, if that is changing.
    pub(super) offset_before: Option<Transform>,
    /// By slot, where layout has put a widget's middle, and the scale that it gives it.
    pub(super) boxes: FxHashMap<u32, (Vec2, f32)>,
    /// The slots that have changed, of those that are widgets or were.
    pub(crate) changed_widgets: SlotSet,
    /// Whether a node has been shown, hidden, enabled or disabled, in a way that widgets may inherit.
    pub(crate) regrouped: bool,
    /// The slots that have been styled, and those that have been placed, since this view last took them in.
    pub(crate) styled: SlotSet,
    pub(crate) placed: SlotSet,
}

impl Mirror {
    pub(super) fn views_mut(&mut self) -> impl Iterator<Item = &mut MirrorView> {
        self.other_views.iter_mut().chain([&mut self.view])
    }

    pub(super) fn views(&self) -> impl Iterator<Item = &MirrorView> {
        self.other_views.iter().chain([&self.view])
    }

    /// Whether a snapshot has brought a view's settings.
    pub fn has_view(&self, id: ViewId) -> bool {
        self.views().any(|view| view.id == Some(id))
    }

    /// That of the selected view.
    pub(crate) fn view_id(&self) -> Option<ViewId> {
        self.view.id
    }

    /// Whether a slot's own component keeps it to a view that is not the selected one.
    pub(crate) fn is_for_another_view(&self, slot: u32) -> bool {
        self.column::<OnlyIn>().get(slot).is_some_and(|only| Some(only.0) != self.view.id)
    }

    /// Gives a test of whether a slot or an ancestor is kept to a view that is not the selected one.
    pub(crate) fn other_views_test(&self) -> impl Fn(u32) -> bool + Copy {
        let has_any = self.column::<OnlyIn>().iter().next().is_some();
        move |slot| has_any && self.lineage(slot).any(|above| self.is_for_another_view(above))
    }

    /// Has it be as a view sees it, if it has that view.
    pub(crate) fn select(&mut self, id: ViewId) {
        if let Some(place) = self.other_views.iter().position(|view| view.id == Some(id)) {
            let old = self.replace_view(place);
            self.other_views.push(old);
        }
    }

    /// Selects one of the other views, and returns the one that was selected. What the two lay out differently must be placed again.
    fn replace_view(&mut self, place: usize) -> MirrorView {
        let old = std::mem::replace(&mut self.view, self.other_views.swap_remove(place));
        for (own, other) in [(&old.boxes, &self.view.boxes), (&self.view.boxes, &old.boxes)] {
            let different = own.iter().filter(|&(slot, place)| other.get(slot) != Some(place));
            different.for_each(|(&slot, _)| self.unplaced.insert(slot));
        }
        self.floating_origin.is_outdated = true;
        old
    }

    /// Takes in the settings of all the views that there now are.
    pub(super) fn apply_settings(&mut self, all: &mut Vec<(ViewId, SceneSettings)>, stepped: bool) {
        for &(id, _) in &*all {
            if !self.has_view(id) {
                let mut view = MirrorView { id: Some(id), styled: self.records.live.clone(), ..MirrorView::default() };
                self.column::<Arc<Widget>>().iter().for_each(|(slot, _)| view.changed_widgets.insert(slot));
                self.other_views.push(view);
            }
        }
        let is_open = |view: &MirrorView| all.iter().any(|&(id, _)| view.id == Some(id));
        self.other_views.retain(is_open);
        if !is_open(&self.view) && !self.other_views.is_empty() {
            self.replace_view(0);
        }
        for (id, new) in all.drain(..) {
            let Some(view) = self.views_mut().find(|view| view.id == Some(id)) else { continue };
            let both =
                view.scene_settings.viewpoint.zip(new.viewpoint).filter(|(old, new)| stepped && old.node == new.node);
            view.offset_before = both.filter(|(old, new)| old.offset != new.offset).map(|(old, _)| old.offset);
            view.scene_settings = new;
        }
    }
}
