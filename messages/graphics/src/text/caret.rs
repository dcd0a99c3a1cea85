//! Carets in one line of text. A place is a byte of that text.

/// A way that a caret moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Motion {
    Left,
    Right,
    WordLeft,
    WordRight,
    /// Down by so many, or up if that is negative.
    Lines(isize),
    LineStart,
    LineEnd,
    /// These go by the order of the text, and not by how it is shown.
    Back,
    Forward,
    WordBack,
    WordForward,
}

/// Where a caret is. Where directions meet, one place is shown at two, and `is_upstream` says which.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Caret {
    /// A byte of the text.
    pub place: usize,
    /// Whether it is beside the character before its place, and not the one after.
    pub is_upstream: bool,
}

impl Caret {
    /// Beside the character that starts at a place.
    pub fn before(place: usize) -> Self {
        Self { place, is_upstream: false }
    }

    /// Beside the character that ends at a place.
    pub fn after(place: usize) -> Self {
        Self { place, is_upstream: true }
    }
}
