//! Scrolling of scroll views, lists and open menus.

use fourfold_core::Rect;
use fourfold_ui::{Control, Popup, Value, WidgetBox};
use glam::{DVec2, Vec2};

use super::WidgetInteraction;
use super::pointing::{CaptureKind, PressCapture, within};

const ROWS_IN_A_NOTCH: f32 = 2.0;

/// How far a window must move to take in a stretch, or at least its start.
pub(super) fn shortfall(window: [f64; 2], wanted: [f64; 2]) -> f64 {
    (wanted[1] - window[1]).max(0.0).min(wanted[0] - window[0])
}

impl WidgetInteraction {
    pub(super) fn range(&self, spot: &WidgetBox) -> DVec2 {
        if spot.disabled { DVec2::ZERO } else { spot.range(self.map.metrics(), self.control(spot).as_ref()) }
    }

    pub(super) fn offset(&self, spot: &WidgetBox) -> DVec2 {
        let offset = match self.control(spot) {
            Some(Control::ScrollView(view)) => view.offset.as_dvec2(),
            Some(Control::TextArea(area)) => DVec2::Y * f64::from(area.offset),
            control => DVec2::Y * control.as_ref().and_then(Control::rows).map_or(0.0, |rows| rows.offset),
        };
        offset.clamp(DVec2::ZERO, self.range(spot))
    }

    /// Returns whether it moved.
    pub(super) fn scroll_to(&mut self, spot: &WidgetBox, offset: DVec2) -> bool {
        let offset = offset.clamp(DVec2::ZERO, self.range(spot));
        let moves = offset != self.offset(spot);
        if moves {
            self.set(spot, Value::Scroll(offset));
        }
        moves
    }

    /// Scrolls the nearest that can go that way, of a widget and those above it. Returns whether any scrolls at all.
    pub(super) fn scroll_near(&mut self, spot: &WidgetBox, way: impl Fn(&WidgetBox) -> Vec2) -> bool {
        let (map, mut any) = (self.map.clone(), false);
        for spot in map.lineage(spot) {
            let way = way(spot).as_dvec2() * DVec2::new(if spot.right_to_left { -1.0 } else { 1.0 }, 1.0);
            any |= self.range(spot) * way != DVec2::ZERO;
            if self.scroll_to(spot, self.offset(spot) + way) {
                break;
            }
        }
        any
    }

    pub(super) fn scroll_popup(&mut self, menu: &WidgetBox, from: usize, rows: f32) {
        let count = menu.widget.control.as_ref().map_or(0, |control| control.items().len());
        let first =
            from.saturating_add_signed(rows as isize).min(count - self.map.metrics().popup(menu, self.map.screen).1);
        self.feedback.popup = self.feedback.popup.map(|popup| Popup { first, ..popup });
    }

    /// Returns whether a widget has used it.
    pub(crate) fn wheel(&mut self, pixel: Vec2, notches: Vec2) -> bool {
        let (map, rows) = (self.map.clone(), -notches * ROWS_IN_A_NOTCH);
        if let Some((popup, spot)) = self.feedback.popup.and_then(|popup| Some((popup, map.find(popup.node)?))) {
            self.scroll_popup(spot, popup.first, rows.y.abs().ceil().copysign(rows.y));
            return true;
        }
        map.at(pixel).is_some_and(|spot| self.scroll_near(spot, |_| rows * map.metrics().row))
    }

    /// Takes hold of a scroll bar, if one is at the pixel. A press beside its thumb brings the thumb there.
    pub(super) fn grip_bar(&self, spot: &WidgetBox, pixel: Vec2) -> Option<PressCapture> {
        let (point, start) = (within(spot, pixel)?, self.offset(spot));
        let thumb = self.map.metrics().thumbs(spot.size, self.range(spot), start).find(|it| it.lane.contains(point))?;
        let origin = if thumb.rect.contains(point) { point } else { thumb.rect.center() };
        Some(PressCapture {
            node: spot.node,
            grip: CaptureKind::Scroll { origin, gearing: DVec2::AXES[thumb.axis] * thumb.gearing, start },
        })
    }

    /// A finger that drags what would have been a click scrolls instead.
    pub(crate) fn begin_swipe(&mut self, pixel: Vec2) {
        if let Some(Popup { node, first, .. }) = self.feedback.popup {
            let point = self.map.find(node).and_then(|menu| menu.locate(pixel));
            self.hold = point.map(|point| PressCapture { node, grip: CaptureKind::Items(point.y, first) });
            return;
        }
        let is_free = self.hold.is_none_or(|hold| matches!(hold.grip, CaptureKind::Click));
        let above = self.map.at(pixel).filter(|_| is_free).into_iter().flat_map(|spot| self.map.lineage(spot));
        let scroller =
            above.filter(|spot| self.range(spot) != DVec2::ZERO).find_map(|spot| Some((spot, within(spot, pixel)?)));
        if let Some((spot, origin)) = scroller {
            let grip = CaptureKind::Scroll { origin, gearing: DVec2::NEG_ONE, start: self.offset(spot) };
            (self.hold, self.feedback.pressed) = (Some(PressCapture { node: spot.node, grip }), None);
        }
    }

    /// Scrolls whatever a widget is in, until it can be seen.
    pub(super) fn reveal(&mut self, spot: &WidgetBox) {
        let (map, margin) = (self.map.clone(), self.map.metrics().gap / 2.0);
        let mut wanted = spot.pixels(spot.rect().grown(margin));
        for above in map.lineage(spot).skip(1).filter(|above| above.overflow != Vec2::ZERO) {
            let Some(rect) = Rect::enclosing([wanted.min, wanted.max].into_iter().filter_map(|it| within(above, it)))
            else {
                return;
            };
            let ends = |rect: Rect, axis: usize| [rect.min[axis], rect.max[axis]].map(f64::from);
            let way = DVec2::from([0, 1].map(|axis| shortfall(ends(above.rect(), axis), ends(rect, axis))));
            self.scroll_to(above, above.scroll.as_dvec2() + way);
            wanted = above.pixels(above.mirrored(Rect::around(rect.center() - way.as_vec2(), rect.size())));
        }
    }

    pub(super) fn reveal_row(&mut self, spot: &WidgetBox, row: usize) {
        let (metrics, top, control) = (self.map.metrics(), self.offset(spot).y, self.control(spot));
        let Some(rows) = control.as_ref().and_then(Control::rows) else { return };
        let Some(index) = rows.position(row) else { return };
        let [row, height] = [metrics.row, metrics.list_body(spot.size, &rows).size().y].map(f64::from);
        self.scroll_to(
            spot,
            DVec2::Y * (top + shortfall([top, top + height], [index as f64 * row, (index as f64 + 1.0) * row])),
        );
    }

    /// Lights an item of the open menu, and brings it into view.
    pub(super) fn highlight(&mut self, spot: &WidgetBox, index: usize) {
        let rows = self.map.metrics().popup(spot, self.map.screen).1;
        if let Some(popup) = &mut self.feedback.popup {
            (popup.highlighted, popup.first) =
                (Some(index), popup.first.max((index + 1).saturating_sub(rows)).min(index));
        }
    }
}
