//! The text input that has the keyboard.

use fourfold_core::Rect;
use fourfold_graphics::Motion;
use fourfold_protocol::{EditCommand, Key};
use fourfold_ui::{Action, Control, Value, WidgetBox};
use glam::Vec2;

use super::editor::{Editor, one_line};
use super::{EditModifiers, WidgetInteraction};

/// No input method has more characters under way.
const COMPOSING_LIMIT: usize = 1024;

impl WidgetInteraction {
    /// Keeps the editor on the text input that has the keyboard, and on its text.
    pub(super) fn follow_focus(&mut self) {
        if self.editor.as_ref().is_some_and(|editor| Some(editor.node) != self.focus()) {
            self.commit_composition();
        }
        let map = self.map.clone();
        let spot = self.focus().and_then(|node| map.find(node)).filter(|spot| !spot.disabled);
        let Some((spot, Some(Control::TextInput(input)))) = spot.map(|spot| (spot, self.control(spot))) else {
            (self.editor, self.feedback.editing) = (None, None);
            return;
        };
        let kept = self.editor.take().filter(|editor| editor.node == spot.node);
        let editor = self.editor.insert(kept.unwrap_or_else(|| Editor::new(spot.node, &input.text, map.theme.clone())));
        editor.theme = map.theme.clone();
        if editor.line.text != input.text {
            editor.adopt(&input.text);
        }
        self.feedback.editing = Some(editor.editing(map.metrics().field(spot.size).size().x, spot.right_to_left));
    }

    /// Where the caret is on the screen.
    pub(crate) fn caret(&self) -> Option<Rect> {
        let editor = self.editor.as_ref()?;
        let spot = self.map.find(editor.node)?;
        let field = self.map.metrics().field(spot.size);
        Some(spot.pixels(Rect::new(field.min.x + editor.caret_x, field.min.y, 1.0, field.size().y)))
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
        let Some(Control::TextInput(input)) = &spot.widget.control else { return false };
        change(editor, input.room());
        let text = editor.line.text.clone();
        self.set(spot, Value::Text(text));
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
                if one_line(text).next().is_some() {
                    editor.replace(text, room);
                }
            })
    }

    pub(crate) fn compose(&mut self, text: &str) {
        self.committed_early.take_if(|_| !text.is_empty());
        self.change(|editor, _| editor.composing = one_line(text).take(COMPOSING_LIMIT).collect());
    }

    pub(crate) fn edit(&mut self, command: EditCommand) {
        let mut copied = None;
        self.change(|editor, room| match command {
            EditCommand::Copy | EditCommand::Cut => {
                copied = Some(editor.line.text[editor.line.selection()].to_owned()).filter(|text| !text.is_empty());
                if command == EditCommand::Cut {
                    editor.replace("", room);
                }
            }
            EditCommand::SelectAll => {
                editor.place(0, false);
                editor.place(usize::MAX, true);
            }
            _ => editor.undo(command == EditCommand::Redo),
        });
        self.copied = copied.or(self.copied.take());
    }

    pub(super) fn point_in_text(&mut self, spot: &WidgetBox, pixel: Vec2, extends: bool, by_word: bool) {
        let Some(point) = spot.locate(pixel) else { return };
        let across = point.x - self.map.metrics().field(spot.size).min.x;
        self.commit_composition();
        self.change(|editor, _| {
            let x = across + editor.shift;
            let (caret, word) = (editor.paragraph().caret_at(x), editor.paragraph().word_at(x));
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
        let mut is_entered = false;
        self.change(|editor, room| match key {
            _ if !editor.composing.is_empty() => {}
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
        self.unsent.extend(is_entered.then_some(Action::Activate(spot.node)));
        let passed = [Key::F1..=Key::F12, Key::ShiftLeft..=Key::SuperRight, Key::CapsLock..=Key::ContextMenu];
        !passed.iter().any(|keys| keys.contains(&key))
    }
}
