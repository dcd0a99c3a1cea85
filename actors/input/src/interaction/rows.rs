//! What clicks and keys do to lists, trees and tables.

use fourfold_protocol::Key;
use fourfold_ui::{Action, Control, Table, Tree, Value, WidgetBox};
use glam::Vec2;

use super::WidgetInteraction;
use super::keys::item_for;
use super::pointing::within;

impl WidgetInteraction {
    /// `row` is the one under the pixel.
    pub(super) fn click_rows(&mut self, spot: &WidgetBox, pixel: Vec2, row: Option<usize>, double: bool) -> Option<()> {
        let (control, metrics, point) = (self.control(spot)?, self.map.metrics(), within(spot, pixel)?);
        let body = metrics.list_body(spot.size, &control.rows()?);
        let across = point.x - body.min.x;
        match (&control, row) {
            (Control::Table(table), None) if point.y < body.min.y => {
                let column = table.spans().position(|[_, end]| across <= end * (body.size().x - metrics.lane))?;
                self.set(spot, Value::Sorted(column, table.sorting() == Some((column, false))));
            }
            (Control::Tree(tree), Some(row))
                if tree.has_children(row) && across <= metrics.indent(body, tree.depth(row)) + metrics.knob + 2.0 =>
            {
                self.set(spot, Value::Expanded(row, !tree.is_expanded(row)));
            }
            (_, Some(row)) => {
                self.choose(spot, row);
                self.unsent.extend(double.then_some(Action::Activate(spot.node)));
            }
            _ => {}
        }
        Some(())
    }

    /// Returns whether it has taken the key. `inwards` is 1 for the arrow that points the way of reading, and -1 for the other.
    pub(super) fn work_rows(&mut self, spot: &WidgetBox, control: &Control, key: Key, inwards: f32) -> bool {
        match control {
            Control::Tree(tree) if inwards != 0.0 => self.step_in_tree(spot, tree, inwards > 0.0),
            Control::Table(table) if inwards != 0.0 || key == Key::Space => self.sort_by_key(spot, table, inwards),
            _ => {
                let Some(rows) = control.rows() else { return false };
                let page = (self.map.metrics().list_body(spot.size, &rows).size().y / self.map.metrics().row) as usize;
                let next = item_for(key, rows.selected.and_then(|row| rows.position(row)), rows.count(), page.max(1));
                return next.and_then(|position| rows.at(position)).map(|row| self.choose(spot, row)).is_some();
            }
        }
        true
    }

    fn step_in_tree(&mut self, spot: &WidgetBox, tree: &Tree, is_inwards: bool) {
        let Some(row) = tree.selected else { return };
        if tree.has_children(row) && tree.is_expanded(row) != is_inwards {
            return self.set(spot, Value::Expanded(row, is_inwards));
        }
        let next = if is_inwards { tree.has_children(row).then_some(row + 1) } else { tree.parent(row) };
        next.into_iter().for_each(|next| self.choose(spot, next));
    }

    /// The arrows choose the column, and Space reverses the order.
    fn sort_by_key(&mut self, spot: &WidgetBox, table: &Table, inwards: f32) {
        let (column, is_descending) = table.sorting().map_or((0, false), |(column, is_descending)| {
            (column.saturating_add_signed(inwards as isize), is_descending != (inwards == 0.0))
        });
        self.set(spot, Value::Sorted(column, is_descending));
    }
}
