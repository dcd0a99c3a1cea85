//! What a view needs of its window besides a surface: the clipboard, the input method and the cursor.

use std::sync::Arc;

use arboard::Clipboard;
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::keyboard::ModifiersState;
use winit::window::{CursorGrabMode, CursorIcon, Window};

use crate::driver::{Noticeboard, Shared};
use crate::{Warning, WarningCode, Wishes};

pub(crate) struct Pane {
    pub(super) window: Arc<Window>,
    pub(super) modifiers: ModifiersState,
    pub(super) granted: Wishes,
    /// Opened when it is first used, and then kept, since on X11 what was copied goes with it.
    clipboard: Option<Clipboard>,
}

fn degrade(shared: &Shared, message: String) {
    shared.warn(&Warning::new(WarningCode::Degraded, None, message));
}

impl Pane {
    pub(crate) fn new(window: Arc<Window>) -> Self {
        Self { window, modifiers: ModifiersState::empty(), granted: Wishes::default(), clipboard: None }
    }

    fn clipboard(&mut self) -> Result<&mut Clipboard, arboard::Error> {
        let clipboard = self.clipboard.take().map_or_else(Clipboard::new, Ok)?;
        Ok(self.clipboard.insert(clipboard))
    }

    /// The clipboard's text, if a text input has the keyboard.
    pub(super) fn paste(&mut self) -> Option<String> {
        self.granted.caret.and_then(|_| self.clipboard().and_then(Clipboard::get_text).ok())
    }

    pub(crate) fn serve(&mut self, board: &Noticeboard, shared: &Shared) {
        let mut notices = board.read();
        let (wishes, copied) = (notices.wishes, notices.copied.take());
        drop(notices);
        if let Some(Err(error)) = copied.map(|text| self.clipboard()?.set_text(text)) {
            degrade(shared, format!("the text was not copied: {error}"));
        }
        let (before, window) = (std::mem::replace(&mut self.granted, wishes), &self.window);
        if wishes.caret.is_some() != before.caret.is_some() {
            window.set_ime_allowed(wishes.caret.is_some());
        }
        if let Some(caret) = wishes.caret.filter(|_| wishes.caret != before.caret) {
            window.set_ime_cursor_area(
                PhysicalPosition::new(caret.min.x, caret.min.y),
                PhysicalSize::new(1.0, caret.size().y),
            );
        }
        if wishes.over_text != before.over_text {
            window.set_cursor(if wishes.over_text { CursorIcon::Text } else { CursorIcon::Default });
        }
        if wishes.lock_pointer != before.lock_pointer {
            window.set_cursor_visible(!wishes.lock_pointer);
            // Each platform has only one of the two ways to hold it.
            let modes = if wishes.lock_pointer {
                [CursorGrabMode::Locked, CursorGrabMode::Confined]
            } else {
                [CursorGrabMode::None; 2]
            };
            if let Err(error) = window.set_cursor_grab(modes[0]).or_else(|_| window.set_cursor_grab(modes[1])) {
                degrade(shared, format!("the pointer is not locked: {error}"));
            }
        }
    }
}
