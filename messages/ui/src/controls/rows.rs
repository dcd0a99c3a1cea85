//! Controls with rows that may be very many: trees and tables.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::fmt::{Display, Write};
use std::sync::{Arc, OnceLock};

use fourfold_core::{Result, require, setters};
use serde::{Deserialize, Serialize, Serializer};

use super::{Control, List};
use crate::{Metrics, Theme};

const COLUMN_LIMIT: usize = 64;

/// Which rows a control shows, in order. It is worked out when it is first needed, and is no part of the control's value.
#[derive(Clone, Debug, Default)]
struct RowOrder(OnceLock<Arc<[u32]>>);

impl PartialEq for RowOrder {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// A tree's labels in one buffer, so that 100,000 of them are two allocations.
#[derive(Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "Vec<(usize, String)>")]
struct TreeRows {
    text: String,
    /// Each one's depth, and where its label ends.
    rows: Vec<(u32, usize)>,
}

impl TreeRows {
    fn of(rows: impl IntoIterator<Item = (usize, impl Display)>) -> Self {
        let mut all = Self::default();
        for (depth, label) in rows {
            let deepest = all.rows.last().map_or(0, |&(above, _)| above + 1);
            _ = write!(all.text, "{label}");
            all.rows.push((depth.min(deepest as usize) as u32, all.text.len()));
        }
        all
    }

    fn label(&self, row: usize) -> &str {
        let start = row.checked_sub(1).and_then(|before| self.rows.get(before)).map_or(0, |&(_, end)| end);
        self.rows.get(row).map_or("", |&(_, end)| &self.text[start..end])
    }
}

impl From<Vec<(usize, String)>> for TreeRows {
    fn from(rows: Vec<(usize, String)>) -> Self {
        Self::of(rows)
    }
}

impl Serialize for TreeRows {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows.iter().enumerate().map(|(row, &(depth, _))| (depth, self.label(row))))
    }
}

/// A control with rows that open to show others. It emits `Selected` and `Expanded`, and `Activated` on Enter or a double click.
///
/// A row is known by its place among all the rows, whether or not it is shown. Only those in view are shaped and drawn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Tree {
    rows: Arc<TreeRows>,
    expanded: Arc<BTreeSet<usize>>,
    /// The chosen row.
    pub selected: Option<usize>,
    /// How far it is scrolled, in logical pixels.
    pub offset: f64,
    #[serde(skip)]
    order: RowOrder,
}

impl Tree {
    /// With these depths and labels, each row before those below it. The top rows have depth 0, and all are closed.
    pub fn new(rows: impl IntoIterator<Item = (usize, impl Display)>) -> Self {
        Self { rows: Arc::new(TreeRows::of(rows)), ..Self::default() }
    }

    setters! {
        /// Chooses a row.
        selected: usize => Some;
    }

    /// Opens some rows.
    pub fn expanded(mut self, rows: impl IntoIterator<Item = usize>) -> Self {
        rows.into_iter().for_each(|row| self.set_expanded(row, true));
        self
    }

    /// How many rows it has, shown or not.
    pub fn len(&self) -> usize {
        self.rows.rows.len()
    }

    /// Whether it has no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A row's text, which is empty beyond the last.
    pub fn label(&self, row: usize) -> &str {
        self.rows.label(row)
    }

    /// How many rows a row is below.
    pub fn depth(&self, row: usize) -> usize {
        self.rows.rows.get(row).map_or(0, |&(depth, _)| depth as usize)
    }

    /// The row that a row is directly below.
    pub fn parent(&self, row: usize) -> Option<usize> {
        let depth = self.depth(row).checked_sub(1)?;
        (0..row).rfind(|&above| self.depth(above) == depth)
    }

    /// Whether any row is below a row.
    pub fn has_children(&self, row: usize) -> bool {
        self.depth(row.saturating_add(1)) > self.depth(row)
    }

    /// Whether a row is open.
    pub fn is_expanded(&self, row: usize) -> bool {
        self.expanded.contains(&row)
    }

    /// Opens or closes a row that has others below it.
    pub fn set_expanded(&mut self, row: usize, is_expanded: bool) {
        if self.has_children(row) && self.is_expanded(row) != is_expanded {
            let expanded = Arc::make_mut(&mut self.expanded);
            _ = if is_expanded { expanded.insert(row) } else { expanded.remove(&row) };
            self.order = RowOrder::default();
        }
    }

    /// Opens the rows above a row, and scrolls until it is near the top.
    pub fn reveal(&mut self, row: usize, theme: &Theme) {
        let mut below = row;
        while let Some(above) = self.parent(below) {
            self.set_expanded(above, true);
            below = above;
        }
        let position = self.shown().partition_point(|&shown| (shown as usize) < row);
        self.offset = position.saturating_sub(2) as f64 * f64::from(Metrics::of(theme).row);
    }

    fn shown(&self) -> &[u32] {
        self.order.0.get_or_init(|| {
            let mut deepest = 0;
            let mut is_shown = |row: usize| {
                let depth = self.depth(row);
                let is_shown = depth <= deepest;
                if is_shown {
                    deepest = depth + usize::from(self.has_children(row) && self.is_expanded(row));
                }
                is_shown
            };
            (0..self.len()).filter(|&row| is_shown(row)).map(|row| row as u32).collect()
        })
    }
}

/// One of a table's columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Column {
    /// Its heading.
    pub title: String,
    /// Its share of the table's width, against those of the others. The default is 1.
    pub share: f32,
}

impl Column {
    /// With this heading.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), share: 1.0 }
    }

    setters! {
        /// Sets its share of the table's width.
        share: f32;
    }
}

impl From<&str> for Column {
    fn from(title: &str) -> Self {
        Self::new(title)
    }
}

/// A control with rows of cells under headings. It emits `Selected`, and `Activated` on Enter or a double click. A click on a
/// heading sorts by its column, with numbers by their values.
///
/// A row is known by its place as it was given, however it is sorted. Only those in view are shaped and drawn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Table {
    columns: Arc<[Column]>,
    rows: Arc<[Vec<String>]>,
    /// The column, and whether the greatest is first.
    sorting: Option<(usize, bool)>,
    /// The chosen row.
    pub selected: Option<usize>,
    /// How far it is scrolled, in logical pixels.
    pub offset: f64,
    #[serde(skip)]
    order: RowOrder,
}

/// A cell as it is sorted: the number that it starts with, if any, and then its text.
fn sort_key(cell: &str) -> (Option<f64>, String) {
    (super::number::split_number(cell).map(|(number, _)| number), cell.to_lowercase())
}

impl Table {
    /// With up to 64 columns, and no rows.
    pub fn new(columns: impl IntoIterator<Item = impl Into<Column>>) -> Self {
        Self { columns: columns.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    setters! {
        /// Chooses a row.
        selected: usize => Some;
    }

    /// Gives it rows.
    pub fn rows(mut self, rows: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<String>>>) -> Self {
        self.set_rows(rows);
        self
    }

    /// Replaces its rows. It stays sorted and scrolled, and its chosen row stays if there are still so many.
    pub fn set_rows(&mut self, rows: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<String>>>) {
        self.rows = rows.into_iter().map(|cells| cells.into_iter().map(Into::into).collect()).collect();
        (self.selected, self.order) = (self.selected.filter(|&row| row < self.len()), RowOrder::default());
    }

    /// Sorts it by a column.
    pub fn sorted_by(mut self, column: usize, is_descending: bool) -> Self {
        self.sort(column, is_descending);
        self
    }

    pub(super) fn sort(&mut self, column: usize, is_descending: bool) {
        if self.sorting.replace((column, is_descending)) != Some((column, is_descending)) {
            self.order = RowOrder::default();
        }
    }

    /// The column that it is sorted by, and whether the greatest is first.
    pub fn sorting(&self) -> Option<(usize, bool)> {
        self.sorting
    }

    /// Its columns.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// How many rows it has.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether it has no rows.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// A cell's text, which is empty if there is no such cell.
    pub fn cell(&self, row: usize, column: usize) -> &str {
        self.rows.get(row).and_then(|cells| cells.get(column)).map_or("", String::as_str)
    }

    /// Where each column starts and ends, as shares of the whole width.
    #[doc(hidden)]
    pub fn spans(&self) -> impl Iterator<Item = [f32; 2]> {
        let whole: f32 = self.columns.iter().map(|column| column.share).sum();
        self.columns.iter().scan(0.0, move |end, it| Some([std::mem::replace(end, *end + it.share / whole), *end]))
    }

    fn shown(&self) -> Option<&[u32]> {
        let (column, is_descending) = self.sorting?;
        Some(self.order.0.get_or_init(|| {
            let keys: Vec<_> = (0..self.len()).map(|row| sort_key(self.cell(row, column))).collect();
            let compare = |a: u32, b: u32| {
                let ((first, first_text), (second, second_text)) = (&keys[a as usize], &keys[b as usize]);
                let by_number = first.zip(*second).map_or(Ordering::Equal, |(a, b)| a.total_cmp(&b));
                first.is_none().cmp(&second.is_none()).then(by_number).then_with(|| first_text.cmp(second_text))
            };
            let mut order: Vec<u32> = (0..self.len() as u32).collect();
            order.sort_by(|&a, &b| if is_descending { compare(b, a) } else { compare(a, b) });
            order.into()
        }))
    }

    pub(super) fn check(&self) -> Result<()> {
        let count = self.columns.len();
        require!(count <= COLUMN_LIMIT, "a table has at most {COLUMN_LIMIT} columns, and this one has {count}");
        let is_sound = |column: &Column| (1e-3..=1e3).contains(&column.share);
        require!(self.columns.iter().all(is_sound), "a column's share is not between 0.001 and 1,000");
        require!(self.sorting.is_none_or(|(column, _)| column < count), "it is sorted by a column that it lacks");
        Ok(())
    }
}

/// What a list, a tree and a table have in common. A position counts the rows that are shown, from the top.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    control: &'a Control,
    /// Those that are shown, unless that is all of them in order.
    order: Option<&'a [u32]>,
    /// How many there are, shown or not.
    pub total: usize,
    pub selected: Option<usize>,
    pub offset: f64,
    pub has_heading: bool,
}

impl<'a> Rows<'a> {
    pub(super) fn of(control: &'a Control) -> Option<Self> {
        let (order, total, selected, offset) = match control {
            Control::List(List { items, selected, offset }) => (None, items.len(), *selected, *offset),
            Control::Tree(tree) => (Some(tree.shown()), tree.len(), tree.selected, tree.offset),
            Control::Table(table) => (table.shown(), table.len(), table.selected, table.offset),
            _ => return None,
        };
        Some(Self { control, order, total, selected, offset, has_heading: matches!(control, Control::Table(_)) })
    }

    /// How many are shown.
    pub fn count(&self) -> usize {
        self.order.map_or(self.total, <[u32]>::len)
    }

    pub fn at(&self, position: usize) -> Option<usize> {
        (position < self.count()).then(|| self.order.map_or(position, |order| order[position] as usize))
    }

    pub fn position(&self, row: usize) -> Option<usize> {
        match self.order {
            Some(order) => order.iter().position(|&shown| shown as usize == row),
            None => (row < self.total).then_some(row),
        }
    }

    /// What a screen reader says of a row.
    pub fn text(&self, row: usize) -> Cow<'a, str> {
        match self.control {
            Control::Tree(tree) => tree.label(row).into(),
            Control::Table(table) => table.rows.get(row).map(|cells| cells.join(", ")).unwrap_or_default().into(),
            list => list.items().get(row).map_or("", String::as_str).into(),
        }
    }
}
