//! The text input, text area or number field that has the keyboard.

use fourfold_core::Rect;
use fourfold_graphics::Motion;
use fourfold_protocol::{EditCommand, Key};
use fourfold_ui::{Action, Control, Value, WidgetBox};
use glam::{DVec2, Vec2};

use super::editor::{Editor, typable};
use super::scrolling::shortfall;
use super::{EditModifiers, WidgetInteraction};

/// No input method has more characters under way.
const COMPOSING_LIMIT: usize = 1024;

impl WidgetInteraction {
    /// Keeps the editor on the text input that has the keyboard, and on its text.
    pub(super) fn follow_focus(&mut self) {
        if self.editor.as_ref().is_some_and(|editor| Some(editor.node) != self.focus()) {
            self.commit_composition();
            self.commit_number();
        }
        let map = self.map.clone();
        let spot = self.focus().and_then(|node| map.find(node)).filter(|spot| !spot.disabled);
        let control = spot.and_then(|spot| self.control(spot));
        let Some((spot, input)) = spot.zip(control.as_ref().and_then(Control::entry)) else {
            (self.editor, self.feedback.editing) = (None, None);
            return;
        };
        let kept = self.editor.take().filter(|editor| editor.node == spot.node);
        let editor = self.editor.insert(kept.unwrap_or_else(|| Editor::new(spot.node, &input.text, map.theme.clone())));
        editor.theme = map.theme.clone();
        editor.wrap = input.has_lines.then(|| map.metrics().page(spot.size).size().x);
        let is_number = matches!(control, Some(Control::NumberField(_)));
        if editor.line.text != input.text && !(is_number && editor.is_changed) {
            editor.adopt(&input.text);
            if is_number {
                editor.select_all();
            }
        }
        self.feedback.editing = Some(editor.editing(map.metrics().field(spot.size).size().x, spot.right_to_left));
    }

    /// Where the top left corner of the text that is being edited is, in its widget.
    fn text_corner(&self, spot: &WidgetBox, editor: &Editor) -> Vec2 {
        match editor.wrap {
            Some(_) => self.map.metrics().page(spot.size).min - self.offset(spot).as_vec2(),
            None => self.map.metrics().field(spot.size).min - Vec2::X * editor.shift,
        }
    }

    /// Gives a number field what has been typed into it.
    pub(super) fn commit_number(&mut self) -> Option<()> {
        let (map, editor) = (self.map.clone(), self.editor.as_mut()?);
        let spot = map.find(editor.node)?;
        let Some(Control::NumberField(field)) = &spot.widget.control else { return None };
        editor.forget_history();
        editor.select_all();
        let value = field.parse(&editor.line.text).filter(|_| editor.is_changed);
        editor.is_changed = false;
        value.map(|value| self.set(spot, Value::Real(value)))
    }

    /// Where the caret is on the screen.
    pub(crate) fn caret(&self) -> Option<Rect> {
        let editor = self.editor.as_ref()?;
        let spot = self.map.find(editor.node)?;
        let (corner, caret) = (self.text_corner(spot, editor), self.feedback.editing.as_ref()?.caret_box);
        let height = if editor.wrap.is_some() { caret.size().y } else { self.map.metrics().line };
        Some(spot.pixels(Rect::new(corner.x + caret.min.x, corner.y + caret.min.y.max(0.0), 1.0, height)))
    }

    /// Changes the editor, given the most characters that it may have. Returns whether there is one.
    fn change(&mut self, change: impl FnOnce(&mut Editor, usize)) -> bool {
        self.follow_focus();
        self.change_editor(change)
    }

    fn change_editor(&mut self, change: impl FnOnce(&mut Editor, usize)) -> bool {
        let map = self.map.clone();
        let Some((spot, editor)) = self.editor.as_mut().and_then(|editor| Some((map.find(editor.node)?, editor)))
        else {
            return false;
        };
        let Some(input) = spot.widget.control.as_ref().and_then(Control::entry) else { return false };
        change(editor, input.room);
        let (text, caret) = (editor.line.text.clone(), editor.caret_box());
        self.set(spot, Value::Text(text));
        if let Some(Control::TextArea(area)) = self.control(spot) {
            // The range that the last frame showed may be a line short.
            let (top, height) = (f64::from(area.offset), f64::from(map.metrics().page(spot.size).size().y));
            let way = shortfall([top, top + height], [caret.min.y.max(0.0), caret.max.y].map(f64::from));
            self.set(spot, Value::Scroll(DVec2::Y * (top + way)));
        }
        true
    }

    /// Keeps what an input method has under way, as a browser does when the focus or the caret leaves it.
    pub(super) fn commit_composition(&mut self) {
        let composing = self.editor.as_mut().map(|editor| std::mem::take(&mut editor.composing));
        if let Some(text) = composing.filter(|text| !text.is_empty()) {
            self.change_editor(|editor, room| editor.replace(&text, room));
            (self.committed_early, self.compositions_ended) = (Some(text), self.compositions_ended.wrapping_add(1));
        }
    }

    /// Returns whether a text input has taken it.
    pub(crate) fn type_text(&mut self, text: &str) -> bool {
        self.committed_early.take().is_some_and(|early| early == text)
            || self.change(|editor, room| {
                editor.composing.clear();
                if typable(text, false).next().is_some() {
                    editor.replace(text, room);
                }
            })
    }

    pub(crate) fn compose(&mut self, text: &str) {
        self.committed_early.take_if(|_| !text.is_empty());
        self.change(|editor, _| editor.composing = typable(text, false).take(COMPOSING_LIMIT).collect());
    }

    /// Returns whether a widget has taken it.
    pub(crate) fn edit(&mut self, command: EditCommand) -> bool {
        let (mut copied, mut has_history) = (None, true);
        let is_editing = self.change(|editor, room| match command {
            EditCommand::Copy | EditCommand::Cut => {
                copied = Some(editor.line.text[editor.line.selection()].to_owned()).filter(|text| !text.is_empty());
                if command == EditCommand::Cut {
                    editor.replace("", room);
                }
            }
            EditCommand::SelectAll => editor.select_all(),
            _ => has_history = editor.undo(command == EditCommand::Redo),
        });
        self.copied = copied.or(self.copied.take());
        // A number that has been entered is the application's to undo.
        let control = self.focus().and_then(|node| self.map.find(node)?.widget.control.as_ref());
        self.gizmo_drag.is_some() || (is_editing && (has_history || !matches!(control, Some(Control::NumberField(_)))))
    }

    pub(super) fn point_in_text(&mut self, spot: &WidgetBox, pixel: Vec2, extends: bool, by_word: bool) {
        let Some(point) = spot.locate(pixel) else { return };
        self.commit_composition();
        self.follow_focus();
        let Some(at) = self.editor.as_ref().map(|editor| point - self.text_corner(spot, editor)) else { return };
        self.change(|editor, _| {
            let at = if editor.wrap.is_some() { at } else { at.with_y(1.0) };
            let (caret, word) = (editor.paragraph().caret_at(at), editor.paragraph().word_at(at));
            if by_word {
                editor.place(word.start, false);
                editor.place(word.end, true);
            } else {
                editor.move_to(caret, extends);
            }
        });
    }

    /// It takes every key but the modifiers, the locks and the function keys, so that typing does not steer or play.
    pub(super) fn edit_key(&mut self, spot: &WidgetBox, key: Key, modifiers: EditModifiers, repeats: bool) -> bool {
        let EditModifiers { shift, by_word, by_line } = modifiers;
        let either = |letter, word| if by_word { word } else { letter };
        let (mut is_entered, page) = (false, (spot.size.y / self.map.metrics().line - 1.0).max(1.0) as isize);
        let [lines, strides] = match key {
            Key::ArrowUp => [-1, 1],
            Key::ArrowDown => [1, -1],
            Key::PageUp => [-page, 10],
            Key::PageDown => [page, -10],
            _ => [0, 0],
        };
        self.change(|editor, room| match key {
            _ if !editor.composing.is_empty() => {}
            _ if editor.wrap.is_some() && lines != 0 => editor.step(Motion::Lines(lines), shift),
            Key::Enter if editor.wrap.is_some() && !(by_word || by_line) => editor.replace("\n", room),
            Key::Home if editor.wrap.is_some() && !by_word => editor.step(Motion::LineStart, shift),
            Key::End if editor.wrap.is_some() && !by_word => editor.step(Motion::LineEnd, shift),
            Key::Home => editor.place(0, shift),
            Key::End => editor.place(usize::MAX, shift),
            Key::ArrowLeft | Key::ArrowRight if by_line => {
                editor.place(if key == Key::ArrowLeft { 0 } else { usize::MAX }, shift)
            }
            Key::ArrowLeft => editor.step(either(Motion::Left, Motion::WordLeft), shift),
            Key::ArrowRight => editor.step(either(Motion::Right, Motion::WordRight), shift),
            Key::Backspace | Key::Delete => {
                match (editor.line.selection().is_empty(), key) {
                    (true, Key::Delete) => editor.step(either(Motion::Forward, Motion::WordForward), true),
                    (true, _) => editor.step(either(Motion::Back, Motion::WordBack), true),
                    _ => {}
                }
                editor.replace("", room);
            }
            _ => is_entered = key == Key::Enter && !repeats,
        });
        if is_entered || strides != 0 {
            self.commit_number();
            self.nudge(spot, strides as f32);
        }
        self.unsent.extend(is_entered.then_some(Action::Activate(spot.node)));
        let passed = [Key::F1..=Key::F12, Key::ShiftLeft..=Key::SuperRight, Key::CapsLock..=Key::ContextMenu];
        !passed.iter().any(|keys| keys.contains(&key))
    }
}
