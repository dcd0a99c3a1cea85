//! The widgets of one view: where they go, how they look, and where that puts them on the screen. It is the renderer's
//! work, so that a resized window or a hovered button never waits for a step.

mod boxes;
mod content;
mod look;
mod painter;
mod placing;
mod scene_controls;
mod style;
mod widget_map;

use std::sync::Arc;
use std::time::Duration;

use fourfold_core::{Extent, NodeId, SlotSet, Warning};
use fourfold_profiling::Zone;
use fourfold_protocol::View;
use fourfold_ui::{Control, Feedback, Theme, WidgetMap};

use crate::Mirror;
use boxes::Boxes;
pub(crate) use look::WidgetLook;

#[derive(Default)]
pub(crate) struct Interface {
    boxes: Boxes,
    theme: Arc<Theme>,
    extent: Option<Extent>,
    feedback: Arc<Feedback>,
    /// The scene's focus and its latest action, and the focus as the user has left it with whether that has a ring.
    published: (Option<NodeId>, u64),
    focus: Option<(NodeId, bool)>,
    /// Whether the boxes must be placed again, though none has changed size.
    scrolled: bool,
    unstyled: SlotSet,
    map: Arc<WidgetMap>,
    /// What the map was made for, unless a widget has changed since.
    mapped: Option<Option<View>>,
    /// Whether any widget is where the camera puts it.
    follows_camera: bool,
    /// The slots of the controls over the scene, if the map has changed since they were drawn.
    undrawn: Vec<u32>,
    /// Whether a tooltip was due when what floats was drawn, unless that is out of date.
    floated: Option<bool>,
    is_floating: bool,
    /// The nodes that the gizmos in the map hold, and those that it has the mirror show where the user has dragged them.
    gizmo_targets: SlotSet,
    previewed: Vec<u32>,
    selection: Arc<[NodeId]>,
    pub(crate) warnings: Vec<Warning>,
}

impl Interface {
    pub(crate) fn set_feedback(&mut self, feedback: Arc<Feedback>) {
        if feedback != self.feedback {
            self.scrolled |= feedback.pending != self.feedback.pending;
            feedback.nodes().chain(self.feedback.nodes()).for_each(|node| self.unstyled.insert(node.slot()));
            (self.feedback, self.floated) = (feedback, None);
        }
    }

    /// Lays out and draws whatever has changed.
    pub(crate) fn update(&mut self, mirror: &mut Mirror, extent: Extent) {
        let scene_settings = mirror.scene_settings();
        let published = (scene_settings.focus, scene_settings.acknowledged);
        if std::mem::replace(&mut self.published, published) != published {
            self.feedback.nodes().for_each(|node| self.unstyled.insert(node.slot()));
            (self.scrolled, self.mapped) = (self.scrolled || !self.feedback.pending.is_empty(), None);
        }
        let focus = self.feedback.focus(published.0, published.1).map(|node| (node, self.feedback.ring));
        if focus != self.focus {
            let before = std::mem::replace(&mut self.focus, focus);
            before.into_iter().chain(focus).for_each(|(node, _)| self.unstyled.insert(node.slot()));
        }
        if scene_settings.selection != self.selection {
            (self.selection, self.mapped) = (scene_settings.selection.clone(), None);
        }
        let is_rethemed = scene_settings.theme != self.theme;
        self.theme = scene_settings.theme.clone();
        let before = self.extent.replace(extent);
        if is_rethemed || before.is_none_or(|before| before.scale_factor != extent.scale_factor) {
            self.boxes.retheme(&self.theme, &mut self.unstyled);
        }
        if is_rethemed || before != Some(extent) {
            self.boxes.resize(extent.logical() / self.theme.scale);
            self.mapped = None;
        }
        mirror.preview(&mut self.previewed, self.feedback.carried(published.1));
        // Tabs and splitters are laid out as the user has left them.
        let arranges =
            |slot: &u32| self.boxes.get(*slot).and_then(|it| it.widget.control.as_ref()).is_some_and(Control::arranges);
        self.unstyled.clusters().flatten().filter(arranges).for_each(|slot| mirror.view.changed_widgets.insert(slot));
        while let Some(slot) = mirror.view.changed_widgets.pop() {
            self.boxes.follow(slot, mirror, &self.theme, (&self.feedback, published.1));
            self.unstyled.insert(slot);
            (self.scrolled, self.mapped) = (true, None);
        }
        if self.boxes.is_empty() {
            return self.unstyled.clear();
        }

        let _zone = Zone::new("layout");
        self.warnings.extend(self.boxes.link(mirror, &mut self.unstyled));
        if self.boxes.lay_out(&mut self.warnings) | std::mem::take(&mut self.scrolled) {
            self.place(mirror);
            self.mapped = None;
        }
        while let Some(slot) = self.unstyled.pop() {
            self.restyle_widget(slot, mirror);
        }
    }

    /// Physical pixels for each unit of the layout on the screen.
    fn density(&self) -> f32 {
        self.extent.map_or(1.0, |extent| extent.scale_factor) * self.theme.scale
    }

    pub(crate) fn skin(&self, slot: u32) -> Option<&WidgetLook> {
        self.boxes.get(slot).map(|item| &item.skin)
    }

    pub(crate) fn note_placed(&mut self, placed: &SlotSet) {
        if placed.intersects(&self.boxes.slots) || placed.intersects(&self.gizmo_targets) {
            self.mapped = None;
        }
    }

    /// Hears that a node may have been shown or hidden.
    #[inline]
    pub(crate) fn note_shown(&mut self, slot: u32) {
        if self.boxes.get(slot).is_some() || self.gizmo_targets.contains(slot) {
            self.mapped = None;
        }
    }

    pub(crate) fn map(&self) -> Arc<WidgetMap> {
        self.map.clone()
    }

    /// When a tooltip that is yet to appear will.
    pub(crate) fn due(&self, now: Duration) -> Option<Duration> {
        self.feedback.tooltip.map(|(_, due)| due).filter(|due| *due > now)
    }
}
