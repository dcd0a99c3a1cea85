//! Controls that share their room among their children.

use std::sync::Arc;

use fourfold_core::setters;
use serde::{Deserialize, Serialize};

/// A control with a row of titles, which shows the child that is in the same place among its children as the chosen title. It emits
/// `Selected`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Tabs {
    /// The titles, up to 64.
    pub items: Arc<[String]>,
    /// The chosen one.
    pub selected: usize,
}

impl Tabs {
    pub(super) const LIMIT: usize = 64;

    /// With these titles, and the first chosen.
    pub fn new(titles: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { items: titles.into_iter().map(Into::into).collect(), selected: 0 }
    }

    setters! {
        /// Chooses a title.
        selected: usize;
    }
}

/// A control with a bar between its two children, which the user drags. It emits `ValueChanged`. The children are side by side if
/// its [`Layout`](crate::Layout) is a row, and otherwise one is over the other. The pointer passes through all of it but the bar.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Splitter {
    /// The first child's share of the room, from 0 to 1.
    pub share: f32,
    /// The least share that the user can leave to either, 0.1 by default.
    pub least: f32,
}

impl Splitter {
    /// With this share for the first child.
    pub const fn new(share: f32) -> Self {
        Self { share, least: 0.1 }
    }

    setters! {
        /// Sets the least share that the user can leave to either child.
        least: f32;
    }
}
