//! Moving a caret through shaped text.

use std::ops::Range;

use parley::{Affinity, Cluster, Cursor, Selection};

use super::{Caret, Motion, Paragraph};

impl Caret {
    fn of(cursor: Cursor) -> Self {
        Self { place: cursor.index(), is_upstream: cursor.affinity() == Affinity::Upstream }
    }
}

impl Paragraph {
    fn cursor(&self, Caret { place, is_upstream }: Caret) -> Cursor {
        Cursor::from_byte_index(
            &self.layout,
            place,
            if is_upstream { Affinity::Upstream } else { Affinity::Downstream },
        )
    }

    /// How far from the left a caret is.
    pub fn caret_x(&self, caret: Caret) -> f32 {
        self.cursor(caret).geometry(&self.layout, 0.0).x0 as f32 * self.unit
    }

    /// The nearest caret to a distance from the left.
    pub fn caret_at(&self, x: f32) -> Caret {
        Caret::of(Cursor::from_point(&self.layout, x / self.unit, 1.0))
    }

    /// The word at a distance from the left.
    pub fn word_at(&self, x: f32) -> Range<usize> {
        Selection::word_from_point(&self.layout, x / self.unit, 1.0).text_range()
    }

    /// From left to right, each stretch that some of the text covers. Where directions mix there are several.
    pub fn stretches(&self, range: Range<usize>) -> impl Iterator<Item = Range<f32>> {
        let boxes = Selection::new(self.cursor(Caret::before(range.start)), self.cursor(Caret::before(range.end)))
            .geometry(&self.layout);
        boxes.into_iter().map(|(area, _)| area.x0 as f32 * self.unit..area.x1 as f32 * self.unit)
    }

    /// Where a caret goes.
    pub fn moved(&self, caret: Caret, motion: Motion) -> Caret {
        let (cursor, layout) = (self.cursor(caret), &self.layout);
        let cluster = |at: Option<usize>| Some(Cluster::from_byte_index(layout, at?)?.text_range());
        match motion {
            Motion::Left => Caret::of(cursor.previous_visual(layout)),
            Motion::Right => Caret::of(cursor.next_visual(layout)),
            Motion::WordLeft => Caret::of(cursor.previous_visual_word(layout)),
            Motion::WordRight => Caret::of(cursor.next_visual_word(layout)),
            Motion::Back => cluster(caret.place.checked_sub(1)).map_or(caret, |range| Caret::before(range.start)),
            Motion::Forward => cluster(Some(caret.place)).map_or(caret, |range| Caret::after(range.end)),
            Motion::WordBack => Caret::of(cursor.previous_logical_word(layout)),
            Motion::WordForward => Caret::of(cursor.next_logical_word(layout)),
        }
    }
}
