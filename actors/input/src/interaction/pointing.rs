//! What the pointer does to widgets.

use std::time::Duration;

use fourfold_core::{NodeId, Rect};
use fourfold_protocol::{EditCommand, PointerButton};
use fourfold_ui::{Control, Handle, Popup, Value, WidgetBox, WidgetMap};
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
    /// A splitter's bar, with how far from its middle it was taken.
    Bar(f32),
    /// One of the parts of a colour picker.
    Swatch(usize),
    Gizmo,
    /// A selection box, from this pixel.
    Corner(Vec2),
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
    let is_splitter = |it: &WidgetBox| matches!(it.widget.control, Some(Control::Splitter(_)));
    map.lineage(spot)
        .filter(|it| it.node == spot.node || !is_splitter(it))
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
        hovered.is_some_and(|spot| spot.widget.control.as_ref().and_then(Control::entry).is_some())
    }

    /// The row, the item, the tab or the handle that a pixel is on.
    fn row_at(&self, spot: &WidgetBox, pixel: Vec2) -> Option<usize> {
        let (metrics, control, point) = (self.map.metrics(), self.control(spot)?, within(spot, pixel)?);
        let position = |body: Rect, hidden: f64| {
            body.contains(point).then(|| ((f64::from(point.y - body.min.y) + hidden) / f64::from(metrics.row)) as usize)
        };
        if let Some(popup) = self.feedback.popup.filter(|popup| popup.node == spot.node) {
            let body = metrics.popup(spot, self.map.screen).0.grown(-metrics.gap / 2.0);
            return position(body, popup.first as f64 * f64::from(metrics.row))
                .filter(|&it| it < control.items().len());
        }
        match &control {
            Control::Tabs(tabs) => {
                let index = ((point.x / spot.size.x + 0.5) * tabs.items.len() as f32) as usize;
                (metrics.tab_bar(spot.size).contains(point) && index < tabs.items.len()).then_some(index)
            }
            Control::Gizmo(_) => spot.gizmo.as_ref()?.handle_at(pixel).map(Handle::number),
            Control::ViewCube(_) => self.cube_part(spot, pixel).map(|(_, number)| number),
            _ => control.rows().and_then(|it| it.at(position(metrics.list_body(spot.size, &it), self.offset(spot).y)?)),
        }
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
        if let Some((hold, drag)) = self.hold.zip(self.gizmo_drag.as_ref()) {
            self.feedback.hovered = Some((hold.node, Some(drag.handle.number())));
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
            self.drag(pixel, modifiers);
            return true;
        }
        let Some(spot) = hit.and_then(|spot| worked(&map, spot)).filter(|spot| spot.widget.takes_focus()) else {
            // A focus that the application gave to a node of the scene is the application's to take away.
            self.set_focus(self.focus().filter(|&node| map.find(node).is_none()));
            return covers || (hit.is_none() && self.begin_box(pixel, modifiers));
        };
        let was_focused = self.focus();
        self.set_focus(Some(spot.node));
        let grip = match self.control(spot) {
            Some(Control::Slider(slider)) => {
                let (metrics, point) = (map.metrics(), within(spot, pixel).unwrap_or_default());
                let track = metrics.track(spot.size, !slider.label.is_empty());
                let beside = point.x - track.min.lerp(track.max, slider.share()).x;
                CaptureKind::Knob(if beside.abs() <= metrics.knob / 2.0 { beside } else { 0.0 })
            }
            Some(Control::Splitter(splitter)) => {
                let (axis, point) = (spot.main_axis(), within(spot, pixel).unwrap_or_default());
                CaptureKind::Bar((point - map.metrics().split_bar(spot.size, axis, splitter.share).center())[axis])
            }
            Some(Control::ColorPicker(picker)) => {
                let (metrics, point) = (map.metrics(), within(spot, pixel).unwrap_or_default());
                let above = metrics.picker_parts(spot.size, picker.has_alpha).skip(1);
                CaptureKind::Swatch(above.filter(|part| point.y > part.min.y - metrics.gap / 2.0).count())
            }
            Some(Control::Gizmo(_)) => {
                self.grip_gizmo(spot, pixel);
                CaptureKind::Gizmo
            }
            Some(Control::NumberField(_)) if was_focused != Some(spot.node) => {
                self.edit(EditCommand::SelectAll);
                return true;
            }
            Some(control) if control.entry().is_some() => {
                self.point_in_text(spot, pixel, modifiers.shift, double);
                self.hold = Some(PressCapture { node: spot.node, grip: CaptureKind::Text }).filter(|_| !double);
                return true;
            }
            Some(Control::ScrollView(_) | Control::Canvas(_)) => return true,
            _ => CaptureKind::Click,
        };
        (self.hold, self.feedback.pressed) = (Some(PressCapture { node: spot.node, grip }), Some(spot.node));
        if !matches!(grip, CaptureKind::Knob(beside) | CaptureKind::Bar(beside) if beside != 0.0) {
            self.drag(pixel, modifiers);
        }
        true
    }

    pub(crate) fn drag(&mut self, pixel: Vec2, modifiers: EditModifiers) {
        let map = self.map.clone();
        let Some((grip, spot)) = self.hold.and_then(|hold| Some((hold.grip, map.find(hold.node)?))) else { return };
        match (grip, &spot.widget.control, within(spot, pixel).filter(|_| !spot.disabled)) {
            (CaptureKind::Knob(beside), Some(Control::Slider(slider)), Some(point)) => {
                let track = map.metrics().track(spot.size, !slider.label.is_empty());
                let share = ((point.x - beside - track.min.x) / track.size().x).clamp(0.0, 1.0);
                self.set(spot, Value::Number(slider.min * (1.0 - share) + slider.max * share));
            }
            (CaptureKind::Bar(beside), _, Some(point)) => {
                let axis = spot.main_axis();
                self.set(spot, Value::Number((point[axis] - beside) / (spot.size[axis] - map.metrics().gap) + 0.5));
            }
            (CaptureKind::Swatch(part), Some(Control::ColorPicker(_)), Some(point)) => {
                let Some(Control::ColorPicker(picker)) = self.control(spot) else { return };
                let Some(area) = map.metrics().picker_parts(spot.size, picker.has_alpha).nth(part) else { return };
                let (at, hsva) = (((point - area.min) / area.size()).clamp(Vec2::ZERO, Vec2::ONE), picker.hsva());
                self.set(
                    spot,
                    Value::Color([hsva.with_y(at.x).with_z(1.0 - at.y), hsva.with_x(at.x), hsva.with_w(at.x)][part]),
                );
            }
            (CaptureKind::Gizmo, ..) => self.drag_gizmo(pixel, modifiers),
            (CaptureKind::Corner(corner), ..) => self.drag_box(spot.node, [corner, pixel]),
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
        self.release_gizmo();
        self.end_box(pixel.is_some());
        let (map, Some(PressCapture { node, grip: CaptureKind::Click }), Some(pixel)) =
            (self.map.clone(), self.hold.take(), pixel)
        else {
            return;
        };
        let is_over = self.at(pixel).and_then(|spot| worked(&map, spot)).is_some_and(|spot| spot.node == node);
        let Some(spot) = map.find(node).filter(|spot| is_over && !spot.disabled) else { return };
        match (&spot.widget.control, self.row_at(spot, pixel)) {
            (Some(Control::ViewCube(_)), _) => self.look_from = self.cube_part(spot, pixel).map(|(way, _)| way),
            (Some(control), row) if control.rows().is_some() => _ = self.click_rows(spot, pixel, row, double),
            (_, Some(item)) => self.choose(spot, item),
            _ if self.feedback.popup.is_some() => {}
            _ => self.activate(spot),
        }
    }
}
