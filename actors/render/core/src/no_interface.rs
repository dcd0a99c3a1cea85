//! The widgets of a view, in a program that was built without them. Its world refuses every widget, so there are none.

use std::sync::Arc;
use std::time::Duration;

use fourfold_core::{Extent, SlotSet, Warning};
use fourfold_protocol::View;
use fourfold_scene2d::{DrawList2d, Stencil};
use fourfold_ui::{Feedback, WidgetMap};

use crate::Mirror;

pub(crate) struct WidgetLook {
    pub(crate) under: DrawList2d,
    pub(crate) clip: Option<Stencil>,
    pub(crate) within: DrawList2d,
}

#[derive(Default)]
pub(crate) struct Interface {
    map: Arc<WidgetMap>,
    pub(crate) warnings: Vec<Warning>,
}

impl Interface {
    pub(crate) fn set_feedback(&mut self, _: Arc<Feedback>) {}

    pub(crate) fn update(&mut self, _: &mut Mirror, _: Extent) {}

    pub(crate) fn note_placed(&mut self, _: &SlotSet) {}

    pub(crate) fn note_shown(&mut self, _: u32) {}

    pub(crate) fn skin(&self, _: u32) -> Option<&WidgetLook> {
        None
    }

    pub(crate) fn map(&self) -> Arc<WidgetMap> {
        self.map.clone()
    }

    pub(crate) fn map_widgets(&mut self, _: &Mirror, _: Option<&View>, _: Duration) -> Option<Vec<(u32, DrawList2d)>> {
        None
    }

    pub(crate) fn draw_scene_controls(&mut self, _: &mut Mirror) {}

    pub(crate) fn due(&self, _: Duration) -> Option<Duration> {
        None
    }
}
