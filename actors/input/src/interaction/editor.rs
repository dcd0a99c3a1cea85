//! The text that is being edited, with its selection and its history. Places are bytes.

use std::ops::Range;
use std::sync::Arc;

use fourfold_core::{NodeId, Rect};
use fourfold_graphics::{Caret, Motion, Paragraph, Text};
use fourfold_ui::{Editing, Theme};

const UNDO_LIMIT: usize = 100;

/// What may be typed of some text. Tabs become spaces, and so do line breaks unless it `has_lines`.
pub(super) fn typable(text: &str, has_lines: bool) -> impl Iterator<Item = char> {
    let letters = if has_lines { text } else { text.trim_end_matches(['\r', '\n']) }.chars();
    let letter = move |letter| match letter {
        '\n' | '\u{2028}' | '\u{2029}' if has_lines => Some('\n'),
        '\n' | '\u{2028}' | '\u{2029}' | '\t' => Some(' '),
        _ => Some(letter).filter(|letter: &char| !letter.is_control()),
    };
    letters.filter_map(letter)
}

#[derive(Clone, Default)]
pub(super) struct Line {
    pub(super) text: String,
    pub(super) anchor: usize,
    pub(super) caret: Caret,
}

impl Line {
    pub(super) fn selection(&self) -> Range<usize> {
        self.anchor.min(self.caret.place)..self.anchor.max(self.caret.place)
    }
}

/// The text, the theme and the width that a paragraph was shaped for.
type ShapingKey = (String, Arc<Theme>, Option<f32>);

pub(super) struct Editor {
    pub(super) node: NodeId,
    pub(super) line: Line,
    /// What an input method has under way. It is shown in place of the selection.
    pub(super) composing: String,
    /// How far the text was moved to the left when it was last shown.
    pub(super) shift: f32,
    /// The width that it wraps at, if it has lines.
    pub(super) wrap: Option<f32>,
    /// Whether it has text that a number field has yet to be given.
    pub(super) is_changed: bool,
    pub(super) theme: Arc<Theme>,
    shaped: Option<(ShapingKey, Paragraph)>,
    /// What can be undone, and what can be redone.
    history: [Vec<Line>; 2],
    /// Whether the last change was a letter of a word, which the next letter is undone together with.
    is_in_word: bool,
}

impl Editor {
    pub(super) fn new(node: NodeId, text: &str, theme: Arc<Theme>) -> Self {
        let (line, (composing, shift, wrap, is_changed, shaped, history, is_in_word)) =
            (Line { text: text.to_owned(), anchor: text.len(), caret: Caret::after(text.len()) }, Default::default());
        Self { node, line, composing, shift, wrap, is_changed, theme, shaped, history, is_in_word }
    }

    /// Takes on text that the application has set.
    pub(super) fn adopt(&mut self, text: &str) {
        let is_at_end = self.line.caret.place == self.line.text.len();
        let caret = if is_at_end { text.len() } else { text.floor_char_boundary(self.line.caret.place) };
        self.line = Line { text: text.to_owned(), anchor: caret, caret: Caret::after(caret) };
    }

    fn shown(&self) -> String {
        let mut text = self.line.text.clone();
        if !self.composing.is_empty() {
            text.replace_range(self.line.selection(), &self.composing);
        }
        text
    }

    /// What is shown, shaped.
    pub(super) fn paragraph(&mut self) -> &Paragraph {
        let key = (self.shown(), self.theme.clone(), self.wrap);
        let paragraph = self.shaped.take().filter(|(known, _)| *known == key).map(|it| it.1).unwrap_or_else(|| {
            let mut paragraph = Paragraph::new(&Text::themed(&key.0, &self.theme));
            self.wrap.into_iter().for_each(|width| paragraph.wrap(Some(width)));
            paragraph
        });
        &self.shaped.insert((key, paragraph)).1
    }

    /// Puts the caret beside the character that ends at a place, which is where the user has just typed.
    pub(super) fn place(&mut self, place: usize, extends: bool) {
        self.move_to(Caret::after(place), extends);
    }

    pub(super) fn move_to(&mut self, caret: Caret, extends: bool) {
        self.line.caret = Caret { place: self.line.text.floor_char_boundary(caret.place), ..caret };
        self.line.anchor = if extends { self.line.anchor } else { self.line.caret.place };
        self.is_in_word = false;
    }

    pub(super) fn step(&mut self, motion: Motion, extends: bool) {
        let Line { anchor, caret, .. } = self.line;
        let paragraph = self.paragraph();
        let next = match motion {
            Motion::Left | Motion::Right if anchor != caret.place && !extends => {
                let anchor = if anchor < caret.place { Caret::before(anchor) } else { Caret::after(anchor) };
                let is_left = match [anchor, caret].map(|it| paragraph.caret_box(it).min) {
                    [first, second] if first.y == second.y => first.x < second.x,
                    [first, second] => first.y < second.y,
                };
                if is_left == (motion == Motion::Left) { anchor } else { caret }
            }
            _ => paragraph.moved(caret, motion),
        };
        self.move_to(next, extends);
    }

    /// Puts text in place of the selection, as far as there is room for this many characters in all.
    pub(super) fn replace(&mut self, text: &str, room: usize) {
        let selection = self.line.selection();
        let others = self.line.text.chars().count() - self.line.text[selection.clone()].chars().count();
        let text: String = typable(text, self.wrap.is_some()).take(room.saturating_sub(others)).collect();
        if text.is_empty() && selection.is_empty() {
            return;
        }
        let is_letter = text.chars().count() == 1 && !text.starts_with([' ', '\n']);
        if !(self.is_in_word && is_letter) {
            let [undoable, redoable] = &mut self.history;
            undoable.drain(..undoable.len().saturating_sub(UNDO_LIMIT - 1));
            undoable.push(self.line.clone());
            redoable.clear();
        }
        self.line.text.replace_range(selection.clone(), &text);
        self.place(selection.start + text.len(), false);
        (self.is_in_word, self.is_changed) = (is_letter, true);
    }

    /// Returns whether there was anything to undo or redo.
    pub(super) fn undo(&mut self, redo: bool) -> bool {
        let Some(line) = self.history[usize::from(redo)].pop() else { return false };
        self.history[usize::from(!redo)].push(std::mem::replace(&mut self.line, line));
        self.is_in_word = false;
        true
    }

    pub(super) fn forget_history(&mut self) {
        self.history = Default::default();
    }

    pub(super) fn select_all(&mut self) {
        self.place(0, false);
        self.place(usize::MAX, true);
    }

    pub(super) fn caret_box(&mut self) -> Rect {
        let end = self.line.selection().start + self.composing.len();
        let caret = if self.composing.is_empty() { self.line.caret } else { Caret::after(end) };
        self.paragraph().caret_box(caret)
    }

    /// As it is to be drawn in a field of this width, with the caret in view.
    pub(super) fn editing(&mut self, width: f32, right_to_left: bool) -> Editing {
        let Line { mut anchor, mut caret, .. } = self.line;
        let composing = self.line.selection().start..self.line.selection().start + self.composing.len();
        if !composing.is_empty() {
            (anchor, caret) = (composing.end, Caret::after(composing.end));
        }
        let caret_box = self.caret_box();
        let (x, excess) = (caret_box.min.x, self.paragraph().size().x - width);
        self.shift = match excess {
            _ if self.wrap.is_some() => 0.0,
            ..=0.0 if right_to_left => excess,
            ..=0.0 => 0.0,
            _ => self.shift.min(excess).max(0.0).min(x).max(x - width),
        };
        Editing {
            node: self.node,
            committed: self.line.text.clone(),
            text: self.shown(),
            composing,
            anchor,
            caret: caret.place,
            caret_box,
            shift: self.shift,
        }
    }
}
