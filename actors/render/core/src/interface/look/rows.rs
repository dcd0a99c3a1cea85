//! How lists, trees, tables, menus and scroll bars look. Only the rows in view are shaped, so a list may be very long.

use fourfold_core::{Color, Rect};
use fourfold_graphics::Paragraph;
use fourfold_scene2d::DrawList2d;
use fourfold_ui::{Control, Menu, Popup, Table, Tree};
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
        if !item.is_empty() {
            self.text(&self.item(item), area, 0.0, if selected { theme.on_accent } else { theme.text });
        }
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

    /// As much of a text as fits in a width, with an ellipsis if that is not all.
    pub(super) fn fitted(&self, text: &str, width: f32) -> Paragraph {
        let whole = self.item(text);
        if whole.size().x <= width {
            return whole;
        }
        let end = whole.caret_at(Vec2::new((width - 1.3 * self.theme.text_size).max(0.0), 1.0)).place;
        self.item(&format!("{}…", &text[..text.floor_char_boundary(end)]))
    }

    /// Returns the rows of a list, a tree or a table, and where they are to be clipped.
    pub(super) fn rows(&mut self, control: &Control, handling: WidgetState) -> (Rect, DrawList2d) {
        let (theme, metrics, size) = (self.theme, self.metrics, self.rect.size());
        let Some(rows) = control.rows() else { return (self.rect, DrawList2d::default()) };
        self.plate(self.rect, theme.radius, theme.sunken, theme.border);
        let (range, whole, height) =
            (metrics.list_range(size, &rows), metrics.list_body(size, &rows), f64::from(metrics.row));
        let (offset, width) = (rows.offset.clamp(0.0, range), whole.size().x - metrics.lane);
        if let Control::Table(table) = control {
            self.heading(table, Rect::new(whole.min.x, whole.min.y - metrics.row, width, metrics.row));
        }
        let body = self.scroll_bars(whole, DVec2::Y * range, DVec2::Y * offset, handling);
        let under = std::mem::take(&mut self.primitives);
        for position in ((offset / height) as usize..).take(ROW_LIMIT) {
            let top = body.min.y + (position as f64 * height - offset) as f32;
            let Some(row) = rows.at(position).filter(|_| top < body.max.y) else { break };
            let (rect, selected) = (Rect::new(body.min.x, top, body.size().x, metrics.row), rows.selected == Some(row));
            let ink = if selected { theme.on_accent } else { theme.text };
            self.row(
                rect,
                control.items().get(row).map_or("", String::as_str),
                selected,
                handling.hovered == Some(Some(row)),
            );
            match control {
                Control::Tree(tree) => self.branch(tree, row, rect, metrics.indent(whole, tree.depth(row)), ink),
                Control::Table(table) => {
                    self.cells(table, Rect::new(rect.min.x, top, width, metrics.row), ink, |column| {
                        table.cell(row, column)
                    })
                }
                _ => {}
            }
        }
        (body, std::mem::replace(&mut self.primitives, under).into_iter().collect())
    }

    fn branch(&mut self, tree: &Tree, row: usize, mut rect: Rect, indent: f32, ink: Color) {
        let middle = Vec2::new(rect.min.x + indent + self.metrics.knob * 0.6, rect.center().y);
        let tip = if self.mirrored { -1.75 } else { 1.75 };
        match (tree.has_children(row), tree.is_expanded(row)) {
            (true, true) => self.strokes(middle, &[[-3.5, -1.75], [0.0, 1.75], [3.5, -1.75]], ink),
            (true, false) => self.strokes(middle, &[[-tip, -3.5], [tip, 0.0], [-tip, 3.5]], ink),
            _ => {}
        }
        rect.min.x += indent + self.metrics.knob + 4.0;
        self.text(&self.fitted(tree.label(row), rect.size().x), rect, 0.0, ink);
    }

    fn cells<'a>(&mut self, table: &Table, row: Rect, ink: Color, text: impl Fn(usize) -> &'a str) {
        for (column, span) in table.spans().enumerate() {
            let [start, end] = span.map(|share| row.min.x + share * row.size().x);
            let cell = Rect { min: row.min.with_x(start + self.metrics.inset * 0.6), max: row.max.with_x(end) };
            self.text(&self.fitted(text(column), cell.size().x), cell, 0.0, ink);
        }
    }

    fn heading(&mut self, table: &Table, row: Rect) {
        let theme = self.theme;
        self.cells(table, row, theme.muted, |column| &table.columns()[column].title);
        self.fill(Rect::new(row.min.x, row.max.y - 1.0, row.size().x + self.metrics.lane, 1.0), 0.0, theme.border);
        let sorted =
            table.sorting().and_then(|(column, is_descending)| Some((table.spans().nth(column)?, is_descending)));
        if let Some(([_, end], is_descending)) = sorted {
            let middle = Vec2::new(row.min.x + end * row.size().x - self.metrics.knob / 3.0, row.center().y);
            let tip = if is_descending { 1.5 } else { -1.5 };
            self.strokes(middle, &[[-3.0, -tip], [0.0, tip], [3.0, -tip]], theme.text);
        }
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
