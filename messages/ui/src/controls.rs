//! The controls. Each is a component, and a node has at most one.

mod chart;
mod choices;
mod color;
mod containers;
mod displays;
mod entries;
mod number;
mod rows;
mod scene;

use fourfold_core::{Result, require};

use super::Value;
pub use chart::{Axis, AxisRange, Chart, Series, SeriesPoints};
pub use choices::{Button, Checkbox, List, Menu, Radio, Toggle};
pub use color::ColorPicker;
pub use containers::{Splitter, Tabs};
pub use displays::{Canvas, Image, Label, Panel, Progress, ScrollView, Viewport};
pub use entries::{Entry, Slider, TextArea, TextInput};
pub use number::NumberField;
pub use rows::{Column, Rows, Table, Tree};
pub use scene::{Gizmo, GizmoMode, Ruler, SelectionBox, ViewCube};

/// The most bytes of text that a control may show.
const TEXT_LIMIT: usize = 1 << 16;
/// The most characters that are sure to fit in that.
const CHARACTER_LIMIT: usize = TEXT_LIMIT / 4;

/// Calls a macro with the name of each control.
#[macro_export]
#[doc(hidden)]
macro_rules! with_controls {
    ($call:ident) => {
        $call!(
            Button Canvas Chart Checkbox ColorPicker Gizmo Image Label List Menu NumberField Panel Progress Radio Ruler
            ScrollView SelectionBox Slider Splitter Table Tabs TextArea TextInput Toggle Tree ViewCube Viewport
        );
    };
}

macro_rules! controls {
    ($($kind:ident)*) => {
        #[derive(Clone, Debug, PartialEq)]
        pub enum Control {
            $($kind($kind),)*
        }
    };
}
with_controls!(controls);

impl Control {
    pub fn label(&self) -> &str {
        match self {
            Self::Label(Label { text: label, .. })
            | Self::Button(Button { label, .. })
            | Self::Chart(Chart { label, .. })
            | Self::Toggle(Toggle { label, .. })
            | Self::Checkbox(Checkbox { label, .. })
            | Self::Radio(Radio { label, .. })
            | Self::Slider(Slider { label, .. })
            | Self::Menu(Menu { label, .. })
            | Self::ColorPicker(ColorPicker { label, .. })
            | Self::NumberField(NumberField { label, .. })
            | Self::TextArea(TextArea { placeholder: label, .. })
            | Self::TextInput(TextInput { placeholder: label, .. }) => label,
            Self::Gizmo(_) => "Gizmo",
            Self::ViewCube(_) => "View cube",
            _ => "",
        }
    }

    pub fn items(&self) -> &[String] {
        match self {
            Self::List(List { items, .. }) | Self::Menu(Menu { items, .. }) | Self::Tabs(Tabs { items, .. }) => items,
            _ => &[],
        }
    }

    /// Those of a list, a tree or a table.
    pub fn rows(&self) -> Option<Rows<'_>> {
        Rows::of(self)
    }

    /// Its text, if it is typed into.
    pub fn entry(&self) -> Option<Entry<'_>> {
        Entry::of(self)
    }

    /// Whether its look depends on the camera.
    pub fn follows_camera(&self) -> bool {
        matches!(self, Self::Gizmo(_) | Self::Ruler(_) | Self::SelectionBox(_) | Self::ViewCube(_))
    }

    /// Whether its value places its children.
    pub fn arranges(&self) -> bool {
        matches!(self, Self::Splitter(_) | Self::Tabs(_))
    }

    /// Whether it is on, if it is a switch.
    pub fn flag(&self) -> Option<bool> {
        match *self {
            Self::Toggle(Toggle { on, .. })
            | Self::Checkbox(Checkbox { checked: on, .. })
            | Self::Radio(Radio { selected: on, .. }) => Some(on),
            _ => None,
        }
    }

    /// Whether it only shows something, so that a drag over it may still steer the camera.
    pub fn is_passive(&self) -> bool {
        matches!(self, Self::Label(_) | Self::Image(_) | Self::Progress(_) | Self::Chart(_) | Self::Ruler(_))
    }

    pub fn takes_focus(&self) -> bool {
        !self.is_passive() && !matches!(self, Self::Panel(_) | Self::SelectionBox(_) | Self::Viewport(_))
    }

    /// Takes a value from the user. One that does not suit it is ignored.
    pub fn set(&mut self, value: &Value) {
        match (self, value) {
            (
                Self::Toggle(Toggle { on, .. })
                | Self::Checkbox(Checkbox { checked: on, .. })
                | Self::Radio(Radio { selected: on, .. }),
                Value::Flag(flag),
            ) => *on = *flag,
            (Self::Slider(slider), Value::Number(number)) if number.is_finite() => slider.value = slider.fit(*number),
            (Self::Splitter(it), Value::Number(share)) if share.is_finite() => {
                it.share = share.clamp(it.least, 1.0 - it.least);
            }
            (Self::NumberField(field), Value::Real(number)) if number.is_finite() => field.value = field.fit(*number),
            (Self::ColorPicker(picker), Value::Color(hsva)) if hsva.is_finite() => picker.choose(*hsva),
            (Self::TextInput(TextInput { text, .. }) | Self::TextArea(TextArea { text, .. }), Value::Text(new))
                if new.len() <= TEXT_LIMIT =>
            {
                text.clone_from(new)
            }
            (Self::Tabs(tabs), Value::Choice(index)) if *index < tabs.items.len() => tabs.selected = *index,
            (Self::Tree(tree), Value::Choice(row)) if *row < tree.len() => tree.selected = Some(*row),
            (Self::Table(table), Value::Choice(row)) if *row < table.len() => table.selected = Some(*row),
            (Self::Tree(tree), Value::Expanded(row, is_expanded)) => tree.set_expanded(*row, *is_expanded),
            (Self::Table(table), Value::Sorted(column, is_descending)) if *column < table.columns().len() => {
                table.sort(*column, *is_descending);
            }
            (
                Self::List(List { selected, items, .. }) | Self::Menu(Menu { selected: selected @ Some(_), items, .. }),
                Value::Choice(index),
            ) if *index < items.len() => *selected = Some(*index),
            (Self::ScrollView(view), Value::Scroll(offset)) if offset.is_finite() => view.offset = offset.as_vec2(),
            (Self::TextArea(area), Value::Scroll(offset)) if offset.is_finite() => area.offset = offset.y as f32,
            (
                Self::List(List { offset, .. }) | Self::Tree(Tree { offset, .. }) | Self::Table(Table { offset, .. }),
                Value::Scroll(new),
            ) if new.is_finite() => *offset = new.y,
            _ => {}
        }
    }

    pub fn check(&self) -> Result<()> {
        let (mut selected, mut other) = (None, "");
        match self {
            Self::Label(label) => label.check()?,
            Self::Slider(slider) => slider.check()?,
            Self::Chart(chart) => {
                chart.check()?;
                other = chart.texts().max_by_key(|text| text.len()).map_or("", String::as_str);
            }
            Self::TextInput(input) => other = &input.text,
            Self::Menu(menu) => selected = menu.selected,
            Self::TextArea(area) => {
                require!(area.offset.is_finite(), "the text area's offset is not finite");
                other = &area.text;
            }
            Self::NumberField(field) => other = field.check().map(|()| &field.unit)?,
            Self::ColorPicker(picker) => require!(picker.is_sound(), "the picker's colour is negative or not finite"),
            Self::Table(table) => table.check()?,
            Self::Tabs(tabs) => {
                require!(tabs.items.len() <= Tabs::LIMIT, "there are more than {} tabs", Tabs::LIMIT);
                selected = Some(tabs.selected).filter(|&index| index > 0);
            }
            Self::Splitter(Splitter { share, least }) => require!(
                (0.0..=1.0).contains(share) && (0.0..=0.5).contains(least),
                "the splitter's share {share} is not between 0 and 1, or its least {least} between 0 and 0.5"
            ),
            Self::Gizmo(gizmo) => gizmo.check()?,
            Self::Ruler(ruler) => {
                require!((ruler.to - ruler.from).is_finite(), "the ruler's ends are not finite");
                other = &ruler.unit;
            }
            Self::Progress(Progress { value }) => {
                require!((0.0..=1.0).contains(value), "the progress {value} is not between 0 and 1");
            }
            Self::ScrollView(view) => {
                require!(view.offset.is_finite(), "the scroll view's offset is not finite");
            }
            Self::Panel(Panel { color }) | Self::Viewport(Viewport { background: color, .. }) => {
                require!(color.is_none_or(|color| color.is_valid()), "the widget's colour is negative or not finite");
            }
            _ => {}
        }
        let mut count = self.items().len();
        if let Some(rows) = self.rows() {
            require!(rows.offset.is_finite(), "the list's offset is not finite");
            (selected, count) = (rows.selected, rows.total);
        }
        require!(selected.is_none_or(|index| index < count), "the selection is beyond the {count} items");
        require!(self.label().len().max(other.len()) <= TEXT_LIMIT, "a widget's text is over {TEXT_LIMIT} bytes");
        Ok(())
    }
}
