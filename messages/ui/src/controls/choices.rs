//! Controls that are pressed or chosen from.

use std::sync::Arc;

use fourfold_core::setters;
use serde::{Deserialize, Serialize};

/// A control that emits `Activated` when it is clicked, or on Space or Enter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Button {
    /// Its text.
    pub label: String,
    /// Whether it has the accent colour.
    pub primary: bool,
}

impl Button {
    /// With this text.
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), primary: false }
    }

    setters! {
        /// Sets whether it has the accent colour.
        primary: bool;
    }
}

macro_rules! switches {
    ($($(#[$doc:meta])* $kind:ident $flag:ident)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[non_exhaustive]
        #[must_use]
        pub struct $kind {
            /// The text beside it.
            pub label: String,
            /// Whether it is on.
            pub $flag: bool,
        }

        impl $kind {
            /// One that is off, with this text beside it.
            pub fn new(label: impl Into<String>) -> Self {
                Self { label: label.into(), $flag: false }
            }

            setters! {
                /// Sets whether it is on.
                $flag: bool;
            }
        }
    )*};
}
switches! {
    /// A control that slides on and off, and emits `Toggled`.
    Toggle on
    /// A control with a box to tick, which emits `Toggled`.
    Checkbox checked
    /// One of the choices under a parent. When the user picks it, its siblings go off, and each that changes emits
    /// `Toggled`. The arrow keys move among them.
    Radio selected
}

/// A control with rows of text to choose from, which emits `Selected`, and `Activated` on Enter or a double click.
///
/// Only the rows in view are shaped and drawn, so it may have millions. For rows of other widgets, use a
/// [`ScrollView`](super::ScrollView).
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct List {
    /// Its rows.
    pub items: Arc<[String]>,
    /// The chosen row.
    pub selected: Option<usize>,
    /// How far it is scrolled, in logical pixels.
    pub offset: f64,
}

/// Rows that are shared are not read, since there may be millions.
impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        (self.selected, self.offset) == (other.selected, other.offset)
            && (Arc::ptr_eq(&self.items, &other.items) || self.items == other.items)
    }
}

impl List {
    /// With these rows, and none chosen.
    pub fn new(items: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { items: items.into_iter().map(Into::into).collect(), selected: None, offset: 0.0 }
    }

    setters! {
        /// Chooses a row.
        selected: usize => Some;
    }
}

/// A control that drops down its items, and emits `Selected` for the one that is picked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Menu {
    /// Its name, which it shows unless it has a choice to show.
    pub label: String,
    /// Its items.
    pub items: Arc<[String]>,
    /// If there is one, it keeps and shows the item that was last picked. Otherwise its items are commands.
    pub selected: Option<usize>,
}

impl Menu {
    /// A menu of commands.
    pub fn new(label: impl Into<String>, items: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { label: label.into(), items: items.into_iter().map(Into::into).collect(), selected: None }
    }

    setters! {
        /// Has it keep and show a choice, starting with this one.
        selected: usize => Some;
    }
}
