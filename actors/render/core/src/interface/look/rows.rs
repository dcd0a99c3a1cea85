//! How lists, menus and scroll bars look. Only the rows in view are shaped, so a list may be very long.

use fourfold_core::Rect;
use fourfold_graphics::Paragraph;
use fourfold_scene2d::DrawList2d;
use fourfold_ui::{List, Menu, Popup};
use glam::{DVec2, Vec2};

use super::WidgetState;
use crate::interface::content::shape;
use crate::interface::painter::{Painter, tone};

/// No more of an item is shaped, since no row is wide enough for more.
const ITEM_LIMIT: usize = 512;
/// Nor is any list taller than this many rows.
const ROW_LIMIT: usize = 1000;

impl Painter<'_> {
    fn item(&self, item: &str) -> Paragraph {
        shape(item[..item.floor_char_boundary(ITEM_LIMIT)].lines().next().unwrap_or_default(), self.theme)
    }

    fn row(&mut self, rect: Rect, item: &str, selected: bool, hovered: bool) {
        let (theme, radius) = (self.theme, (self.theme.radius - 2.0).max(0.0));
        if selected || hovered {
            self.fill(rect, radius, if selected { theme.accent } else { tone(theme.surface, theme.text, 0.12) });
        }
        let area = Rect::around(rect.center(), rect.size() - Vec2::X * (2.0 * self.metrics.inset - self.metrics.gap));
        self.text(&self.item(item), area, 0.0, if selected { theme.on_accent } else { theme.text });
    }

    /// Returns what the bars leave of an area.
    pub(super) fn scroll_bars(&mut self, mut area: Rect, range: DVec2, offset: DVec2, handling: WidgetState) -> Rect {
        let color = self.handled(tone(self.theme.border, self.theme.muted, 0.3), handling);
        for thumb in self.metrics.thumbs(self.rect.size(), range, offset) {
            self.fill(thumb.rect.grown(-(self.metrics.lane / 4.0).round()), self.metrics.lane, color);
            area.max[1 - thumb.axis] = area.max[1 - thumb.axis].min(thumb.lane.min[1 - thumb.axis]);
        }
        area
    }

    /// Returns its rows, and where they are to be clipped.
    pub(super) fn list(&mut self, list: &List, handling: WidgetState) -> (Rect, DrawList2d) {
        let (theme, size, row) = (self.theme, self.rect.size(), f64::from(self.metrics.row));
        self.plate(self.rect, theme.radius, theme.sunken, theme.border);
        let range = self.metrics.list_range(size, list.items.len());
        let offset = list.offset.clamp(0.0, range);
        let body = self.scroll_bars(self.metrics.list_body(size), DVec2::Y * range, DVec2::Y * offset, handling);
        let under = std::mem::take(&mut self.primitives);
        for (index, item) in list.items.iter().enumerate().skip((offset / row) as usize).take(ROW_LIMIT) {
            let top = body.min.y + (index as f64 * row - offset) as f32;
            if top >= body.max.y {
                break;
            }
            let rect = Rect::new(body.min.x, top, body.size().x, self.metrics.row);
            self.row(rect, item, list.selected == Some(index), handling.hovered == Some(Some(index)));
        }
        (body, std::mem::replace(&mut self.primitives, under).into_iter().collect())
    }

    /// Returns its text, and where that is to be clipped.
    pub(super) fn menu(&mut self, menu: &Menu, label: Option<&Paragraph>, handling: WidgetState) -> (Rect, DrawList2d) {
        let (theme, metrics, Rect { min, max }) = (self.theme, self.metrics, self.rect);
        let area = Rect { min: min + Vec2::X * metrics.inset, max: max - Vec2::X * (metrics.inset + metrics.knob) };
        let chosen = menu.selected.map(|index| self.item(&menu.items[index]));
        chosen.as_ref().or(label).into_iter().for_each(|text| self.text(text, area, 0.0, theme.text));
        let within = self.take();
        self.button(theme.raised, handling);
        let middle = Vec2::X * (max.x - metrics.inset - metrics.knob / 3.0);
        self.strokes(middle, &[[-3.5, -1.5], [0.0, 2.0], [3.5, -1.5]], theme.muted);
        (area.grown(2.0), within)
    }

    pub(in crate::interface) fn popup(&mut self, menu: &Menu, popup: Popup, (rect, rows): (Rect, usize)) {
        let (metrics, count) = (self.metrics, menu.items.len());
        self.sheet(rect, self.theme.radius, self.theme.surface.alpha(1.0));
        let mut body = rect.grown(-metrics.gap / 2.0);
        if rows < count {
            let height = (body.size().y * rows as f32 / count as f32).max(metrics.lane);
            let top = body.min.y + (body.size().y - height) * (popup.first as f32 / (count - rows) as f32).min(1.0);
            self.fill(
                Rect::new(body.max.x - metrics.gap / 2.0, top, metrics.gap / 2.0, height),
                metrics.gap,
                self.theme.muted,
            );
            body.max.x -= metrics.gap;
        }
        for (shown, (index, item)) in menu.items.iter().enumerate().skip(popup.first).take(rows).enumerate() {
            let rect = Rect::new(body.min.x, body.min.y + shown as f32 * metrics.row, body.size().x, metrics.row);
            self.row(rect, item, popup.highlighted == Some(index), false);
        }
    }
}
