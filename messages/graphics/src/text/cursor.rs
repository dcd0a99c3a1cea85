//! Moving a caret through shaped text.

use std::ops::Range;

use fourfold_core::Rect;
use glam::Vec2;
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

    fn rect(&self, area: parley::BoundingBox) -> Rect {
        let [min, max] = [[area.x0, area.y0], [area.x1, area.y1]].map(|at| Vec2::from(at.map(|it| it as f32)));
        Rect { min: min * self.unit, max: max * self.unit }
    }

    /// Where a caret is, with the height of its line and no width.
    pub fn caret_box(&self, caret: Caret) -> Rect {
        self.rect(self.cursor(caret).geometry(&self.layout, 0.0))
    }

    /// The nearest caret to a point.
    pub fn caret_at(&self, point: Vec2) -> Caret {
        Caret::of(Cursor::from_point(&self.layout, point.x / self.unit, point.y / self.unit))
    }

    /// The word at a point.
    pub fn word_at(&self, point: Vec2) -> Range<usize> {
        Selection::word_from_point(&self.layout, point.x / self.unit, point.y / self.unit).text_range()
    }

    /// Each stretch that some of the text covers. There is one for each line, and several where directions mix.
    pub fn stretches(&self, range: Range<usize>) -> impl Iterator<Item = Rect> {
        let boxes = Selection::new(self.cursor(Caret::before(range.start)), self.cursor(Caret::before(range.end)))
            .geometry(&self.layout);
        boxes.into_iter().map(|(area, _)| self.rect(area))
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
            Motion::Lines(count) => Caret::of(Selection::from(cursor).move_lines(layout, count, false).focus()),
            Motion::LineStart => Caret::of(Selection::from(cursor).line_start(layout, false).focus()),
            Motion::LineEnd => Caret::of(Selection::from(cursor).line_end(layout, false).focus()),
            Motion::Back => cluster(caret.place.checked_sub(1)).map_or(caret, |range| Caret::before(range.start)),
            Motion::Forward => cluster(Some(caret.place)).map_or(caret, |range| Caret::after(range.end)),
            Motion::WordBack => Caret::of(cursor.previous_logical_word(layout)),
            Motion::WordForward => Caret::of(cursor.next_logical_word(layout)),
        }
    }
}
