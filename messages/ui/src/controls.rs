//! The controls. Each is a component, and a node has at most one.

mod chart;
mod choices;
mod displays;
mod entries;

use fourfold_core::{Result, require};

use super::Value;
pub use chart::{Axis, AxisRange, Chart, Series};
pub use choices::{Button, Checkbox, List, Menu, Radio, Toggle};
pub use displays::{Canvas, Image, Label, Panel, Progress, ScrollView, Viewport};
pub use entries::{Slider, TextInput};

/// The most bytes of text that a control may show.
const TEXT_LIMIT: usize = 1 << 16;

/// Calls a macro with the name of each control.
#[macro_export]
#[doc(hidden)]
macro_rules! with_controls {
    ($call:ident) => {
        $call!(
            Button Canvas Chart Checkbox Image Label List Menu Panel Progress Radio ScrollView Slider TextInput Toggle
            Viewport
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
            | Self::TextInput(TextInput { placeholder: label, .. }) => label,
            _ => "",
        }
    }

    pub fn items(&self) -> &[String] {
        match self {
            Self::List(List { items, .. }) | Self::Menu(Menu { items, .. }) => items,
            _ => &[],
        }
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
        matches!(self, Self::Label(_) | Self::Image(_) | Self::Progress(_) | Self::Chart(_))
    }

    pub fn takes_focus(&self) -> bool {
        !self.is_passive() && !matches!(self, Self::Panel(_) | Self::Viewport(_))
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
            (Self::TextInput(input), Value::Text(text)) if text.len() <= TEXT_LIMIT => input.text.clone_from(text),
            (
                Self::List(List { selected, items, .. }) | Self::Menu(Menu { selected: selected @ Some(_), items, .. }),
                Value::Choice(index),
            ) if *index < items.len() => *selected = Some(*index),
            (Self::ScrollView(view), Value::Scroll(offset)) if offset.is_finite() => view.offset = offset.as_vec2(),
            (Self::List(list), Value::Scroll(offset)) if offset.is_finite() => list.offset = offset.y,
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
            Self::List(list) => {
                require!(list.offset.is_finite(), "the list's offset is not finite");
                selected = list.selected;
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
        let count = self.items().len();
        require!(selected.is_none_or(|index| index < count), "the selection is beyond the {count} items");
        require!(self.label().len().max(other.len()) <= TEXT_LIMIT, "a widget's text is over {TEXT_LIMIT} bytes");
        Ok(())
    }
}
