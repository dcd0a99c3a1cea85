//! Carets and selections in one line of text. A place is a byte of that text.

use std::ops::Range;

use parley::{Affinity, Cluster, Cursor, Selection};

use super::Paragraph;

/// A way that a caret moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Motion {
    Left,
    Right,
    WordLeft,
    WordRight,
    /// These go by the order of the text, and not by how it is shown.
    Back,
    Forward,
    WordBack,
    WordForward,
}

impl Paragraph {
    fn cursor(&self, place: usize) -> Cursor {
        Cursor::from_byte_index(&self.layout, place, Affinity::Downstream)
    }

    /// How far from the left a caret is.
    pub fn caret_x(&self, place: usize) -> f32 {
        self.cursor(place).geometry(&self.layout, 0.0).x0 as f32 * self.unit
    }

    /// The nearest place to a distance from the left.
    pub fn place_at(&self, x: f32) -> usize {
        Cursor::from_point(&self.layout, x / self.unit, 1.0).index()
    }

    /// The word at a distance from the left.
    pub fn word_at(&self, x: f32) -> Range<usize> {
        Selection::word_from_point(&self.layout, x / self.unit, 1.0).text_range()
    }

    /// From left to right, each stretch that some of the text covers. Where directions mix there are several.
    pub fn stretches(&self, range: Range<usize>) -> impl Iterator<Item = Range<f32>> {
        let boxes = Selection::new(self.cursor(range.start), self.cursor(range.end)).geometry(&self.layout);
        boxes.into_iter().map(|(area, _)| area.x0 as f32 * self.unit..area.x1 as f32 * self.unit)
    }

    /// Where a caret goes from a place.
    pub fn moved(&self, place: usize, motion: Motion) -> usize {
        let (cursor, layout) = (self.cursor(place), &self.layout);
        let cluster = |at: Option<usize>| Some(Cluster::from_byte_index(layout, at?)?.text_range());
        // Where directions meet, one place is shown at two, and a step between them gets nowhere.
        let visually = |step: fn(&Cursor, &parley::Layout<usize>) -> Cursor| {
            let next = step(&cursor, layout);
            if next.index() == place { step(&next, layout) } else { next }.index()
        };
        match motion {
            Motion::Left => visually(Cursor::previous_visual),
            Motion::Right => visually(Cursor::next_visual),
            Motion::WordLeft => visually(Cursor::previous_visual_word),
            Motion::WordRight => visually(Cursor::next_visual_word),
            Motion::Back => cluster(place.checked_sub(1)).map_or(place, |range| range.start),
            Motion::Forward => cluster(Some(place)).map_or(place, |range| range.end),
            Motion::WordBack => cursor.previous_logical_word(layout).index(),
            Motion::WordForward => cursor.next_logical_word(layout).index(),
        }
    }
}
