//! What the pointer does to widgets.

use std::time::Duration;

use fourfold_core::NodeId;
use fourfold_protocol::PointerButton;
use fourfold_ui::{Action, Control, Popup, Value, WidgetBox, WidgetMap};
use glam::{DVec2, Vec2};

use super::{EditModifiers, TOOLTIP_DELAY, WidgetInteraction};

/// What a press has taken hold of.
#[derive(Clone, Copy)]
pub(super) struct PressCapture {
    pub(super) node: NodeId,
    pub(super) grip: CaptureKind,
}

#[derive(Clone, Copy)]
pub(super) enum CaptureKind {
    /// It acts if the button comes up over it.
    Click,
    /// With how far from its middle the knob was taken.
    Knob(f32),
    Text,
    /// An open menu, which a finger took at this height while this item was first.
    Items(f32, usize),
    /// The content goes this far for each unit from the origin, starting at this offset.
    Scroll {
        origin: Vec2,
        gearing: DVec2,
        start: DVec2,
    },
}

/// The widget that answers for one that may only be its label or its icon.
fn worked<'a>(map: &'a WidgetMap, spot: &'a WidgetBox) -> Option<&'a WidgetBox> {
    map.lineage(spot)
        .find(|it| it.widget.takes_focus() || it.widget.control.as_ref().is_some_and(|it| !it.is_passive()))
}

fn shows_scene(spot: &WidgetBox) -> bool {
    !spot.disabled && matches!(spot.widget.control, Some(Control::Viewport(_)))
}

/// Where a pixel is in a widget, as if that ran from left to right.
pub(super) fn within(spot: &WidgetBox, pixel: Vec2) -> Option<Vec2> {
    spot.locate(pixel).map(|point| if spot.right_to_left { point.with_x(-point.x) } else { point })
}

impl WidgetInteraction {
    /// An open menu has all of the view, so that a click outside it only closes it.
    pub(crate) fn at(&self, pixel: Vec2) -> Option<&WidgetBox> {
        self.feedback.popup.map_or_else(|| self.map.at(pixel), |popup| self.map.find(popup.node))
    }

    /// Whether a widget keeps the pointer at a pixel from steering.
    pub(crate) fn covers(&self, pixel: Vec2) -> bool {
        let spot = self.at(pixel).and_then(|spot| worked(&self.map, spot));
        spot.is_some_and(|spot| !shows_scene(spot))
    }

    /// The widget at a pixel, or the viewport that it is only a caption on.
    pub(crate) fn aimed_at(&self, pixel: Vec2) -> Option<NodeId> {
        let spot = self.at(pixel)?;
        Some(worked(&self.map, spot).filter(|it| shows_scene(it)).unwrap_or(spot).node)
    }

    pub(crate) fn is_over_text(&self) -> bool {
        let hovered = self.feedback.hovered.and_then(|(node, _)| self.map.find(node));
        hovered.is_some_and(|spot| matches!(spot.widget.control, Some(Control::TextInput(_))))
    }

    /// The item of a list or of an open menu that a pixel is on.
    fn row_at(&self, spot: &WidgetBox, pixel: Vec2) -> Option<usize> {
        let (metrics, control, point) = (self.map.metrics(), spot.widget.control.as_ref()?, spot.locate(pixel)?);
        let (body, hidden) = match self.feedback.popup.filter(|popup| popup.node == spot.node) {
            Some(popup) => (
                metrics.popup(spot, self.map.screen).0.grown(-metrics.gap / 2.0),
                popup.first as f64 * f64::from(metrics.row),
            ),
            None if matches!(control, Control::List(_)) => (metrics.list_body(spot.size), self.offset(spot).y),
            None => return None,
        };
        let row = ((f64::from(point.y - body.min.y) + hidden) / f64::from(metrics.row)) as usize;
        (body.contains(point) && row < control.items().len()).then_some(row)
    }

    pub(crate) fn hover(&mut self, pixel: Option<Vec2>, now: Duration) {
        let map = self.map.clone();
        if let Some(popup) = self.feedback.popup {
            let row = pixel.zip(map.find(popup.node)).and_then(|(pixel, spot)| self.row_at(spot, pixel));
            // A row that the keys chose stays, until the pointer is on another.
            if self.feedback.hovered.replace((popup.node, row)) != Some((popup.node, row)) && row.is_some() {
                self.feedback.popup = Some(Popup { highlighted: row, ..popup });
            }
            return;
        }
        let spot = pixel.and_then(|pixel| map.at(pixel));
        let target =
            spot.and_then(|spot| worked(&map, spot)).filter(|spot| !spot.disabled && spot.widget.takes_focus());
        let target = target.filter(|spot| self.hold.is_none_or(|hold| hold.node == spot.node));
        self.feedback.hovered = target.zip(pixel).map(|(spot, pixel)| (spot.node, self.row_at(spot, pixel)));
        if let Some(PressCapture { node, grip: CaptureKind::Click }) = self.hold {
            self.feedback.pressed = target.map(|_| node);
        }
        let tipped =
            spot.and_then(|spot| map.lineage(spot).find(|it| it.widget.tooltip.is_some())).map(|spot| spot.node);
        if std::mem::replace(&mut self.resting_on, tipped) != tipped {
            self.feedback.tooltip = tipped.filter(|_| self.hold.is_none()).map(|node| (node, now + TOOLTIP_DELAY));
        }
    }

    /// Returns whether a widget has taken the press.
    pub(crate) fn press(&mut self, pixel: Vec2, button: PointerButton, double: bool, modifiers: EditModifiers) -> bool {
        let (map, covers) = (self.map.clone(), self.covers(pixel));
        (self.feedback.tooltip, self.feedback.ring) = (None, false);
        if let Some(spot) = self.feedback.popup.and_then(|popup| map.find(popup.node)) {
            match self.row_at(spot, pixel).filter(|_| button == PointerButton::Primary) {
                Some(_) => self.hold = Some(PressCapture { node: spot.node, grip: CaptureKind::Click }),
                None => self.feedback.popup = None,
            }
            return true;
        }
        let hit = map.at(pixel);
        if button != PointerButton::Primary || hit.is_some_and(|spot| spot.disabled) {
            return covers;
        }
        let bar = hit.and_then(|spot| map.lineage(spot).find_map(|spot| self.grip_bar(spot, pixel)));
        if let Some(hold) = bar {
            (self.hold, self.feedback.pressed) = (Some(hold), Some(hold.node));
            self.drag(pixel);
            return true;
        }
        let Some(spot) = hit.and_then(|spot| worked(&map, spot)).filter(|spot| spot.widget.takes_focus()) else {
            // A focus that the application gave to a node of the scene is the application's to take away.
            self.set_focus(self.focus().filter(|&node| map.find(node).is_none()));
            return covers;
        };
        self.set_focus(Some(spot.node));
        let grip = match self.control(spot) {
            Some(Control::Slider(slider)) => {
                let (metrics, point) = (map.metrics(), within(spot, pixel).unwrap_or_default());
                let track = metrics.track(spot.size, !slider.label.is_empty());
                let beside = point.x - track.min.lerp(track.max, slider.share()).x;
                CaptureKind::Knob(if beside.abs() <= metrics.knob / 2.0 { beside } else { 0.0 })
            }
            Some(Control::TextInput(_)) => {
                self.point_in_text(spot, pixel, modifiers.shift, double);
                self.hold = Some(PressCapture { node: spot.node, grip: CaptureKind::Text }).filter(|_| !double);
                return true;
            }
            Some(Control::ScrollView(_) | Control::Canvas(_)) => return true,
            _ => CaptureKind::Click,
        };
        (self.hold, self.feedback.pressed) = (Some(PressCapture { node: spot.node, grip }), Some(spot.node));
        if !matches!(grip, CaptureKind::Knob(beside) if beside != 0.0) {
            self.drag(pixel);
        }
        true
    }

    pub(crate) fn drag(&mut self, pixel: Vec2) {
        let map = self.map.clone();
        let Some((grip, spot)) = self.hold.and_then(|hold| Some((hold.grip, map.find(hold.node)?))) else { return };
        match (grip, &spot.widget.control, within(spot, pixel).filter(|_| !spot.disabled)) {
            (CaptureKind::Knob(beside), Some(Control::Slider(slider)), Some(point)) => {
                let track = map.metrics().track(spot.size, !slider.label.is_empty());
                let share = ((point.x - beside - track.min.x) / track.size().x).clamp(0.0, 1.0);
                self.set(spot, Value::Number(slider.min * (1.0 - share) + slider.max * share));
            }
            (CaptureKind::Items(from, first), _, Some(point)) => {
                self.scroll_popup(spot, first, ((from - point.y) / map.metrics().row).round());
            }
            (CaptureKind::Text, _, Some(_)) => self.point_in_text(spot, pixel, true, false),
            (CaptureKind::Scroll { origin, gearing, start }, _, Some(point)) => {
                self.scroll_to(spot, start + (point - origin).as_dvec2() * gearing);
            }
            _ => {}
        }
    }

    /// With no pixel, the press was cancelled.
    pub(crate) fn release(&mut self, pixel: Option<Vec2>, double: bool) {
        self.feedback.pressed = None;
        let (map, Some(PressCapture { node, grip: CaptureKind::Click }), Some(pixel)) =
            (self.map.clone(), self.hold.take(), pixel)
        else {
            return;
        };
        let is_over = self.at(pixel).and_then(|spot| worked(&map, spot)).is_some_and(|spot| spot.node == node);
        let Some(spot) = map.find(node).filter(|spot| is_over && !spot.disabled) else { return };
        let is_list = matches!(spot.widget.control, Some(Control::List(_)));
        match self.row_at(spot, pixel) {
            Some(row) => {
                self.choose(spot, row);
                self.unsent.extend((is_list && double).then_some(Action::Activate(node)));
            }
            None if is_list || self.feedback.popup.is_some() => {}
            None => self.activate(spot),
        }
    }
}
