//! What a view needs of its window besides a surface: the clipboard, the input method, the cursor and the monitor.

use std::collections::BTreeMap;
use std::sync::Arc;

use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::keyboard::{ModifiersState, PhysicalKey};
use winit::window::{CursorGrabMode, CursorIcon, Fullscreen, Window};

use super::clipboard::Clipboard;
use super::monitor::MonitorWatch;
use crate::driver::{HostOutputs, Shared, WindowChange};
use crate::{InputEvent, Key, PlatformOutput, Warning, WarningCode};

pub(crate) struct WindowServices {
    pub(super) window: Arc<Window>,
    pub(super) modifiers: ModifiersState,
    pub(super) granted: PlatformOutput,
    /// What the input method has under way.
    pub(super) composition: String,
    /// What each key went down as.
    pressed: BTreeMap<PhysicalKey, Key>,
    given_title: String,
    clipboard: Clipboard,
    monitor: MonitorWatch,
}

fn degrade(shared: &Shared, message: String) {
    shared.warn(&Warning::new(WarningCode::Degraded, None, message));
}

/// There, switching input methods off clears only winit's copy of their text.
#[cfg(target_os = "macos")]
#[expect(unsafe_code)]
fn discard_marked_text(window: &Window) {
    use objc2::msg_send;
    use objc2::runtime::AnyObject;
    use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};

    let Ok(RawWindowHandle::AppKit(handle)) = window.window_handle().map(|handle| handle.as_raw()) else { return };
    // SAFETY: winit gives the handle only on the main thread. It is a live `NSView`, whose input context may be nil.
    unsafe {
        let context: *mut AnyObject = msg_send![handle.ns_view.cast::<AnyObject>().as_ref(), inputContext];
        if let Some(context) = context.as_ref() {
            let () = msg_send![context, discardMarkedText];
        }
    }
}

impl WindowServices {
    pub(crate) fn new(window: Arc<Window>) -> Self {
        #[cfg(windows)]
        super::modal_loop::watch(&window);
        let (modifiers, granted, composition, pressed, given_title, monitor) = Default::default();
        Self {
            clipboard: Clipboard::of(&window),
            window,
            modifiers,
            granted,
            composition,
            pressed,
            given_title,
            monitor,
        }
    }

    /// Has a key come up as what it went down as. Shift and Num Lock change the meaning of the numeric keypad's.
    pub(super) fn pair_release(&mut self, place: PhysicalKey, input: &mut InputEvent) {
        match input {
            InputEvent::KeyPressed(key) => _ = self.pressed.insert(place, *key),
            InputEvent::KeyReleased(key) => *key = self.pressed.remove(&place).unwrap_or(*key),
            _ => {}
        }
    }

    /// The refresh rate of its monitor, if that has changed.
    pub(crate) fn take_refresh_rate(&mut self) -> Option<f64> {
        self.monitor.poll(&self.window)
    }

    /// On X11, winit cannot read it back.
    #[cfg_attr(not(feature = "accessibility"), expect(dead_code))]
    pub(super) fn title(&self) -> String {
        Some(self.window.title()).filter(|title| !title.is_empty()).unwrap_or_else(|| self.given_title.clone())
    }

    pub(crate) fn change(&mut self, WindowChange { title, fullscreen }: WindowChange) {
        if let Some(title) = title {
            self.window.set_title(&title);
            self.given_title = title;
        }
        fullscreen
            .into_iter()
            .for_each(|fills| self.window.set_fullscreen(fills.then_some(Fullscreen::Borderless(None))));
    }

    /// The clipboard's text, if a text input has the keyboard.
    pub(super) fn paste(&mut self) -> Option<String> {
        self.granted.caret.and_then(|_| self.clipboard.text())
    }

    pub(crate) fn serve(&mut self, board: &HostOutputs, shared: &Shared) {
        let mut notices = board.read();
        let (wishes, copied) = (notices.wishes, notices.copied.take());
        drop(notices);
        if let Some(Err(error)) = copied.map(|text| self.clipboard.set_text(text)) {
            degrade(shared, format!("the text was not copied: {error}"));
        }
        let (mut before, window) = (std::mem::replace(&mut self.granted, wishes), &self.window);
        if wishes.compositions_ended != before.compositions_ended {
            self.composition.clear();
            #[cfg(target_os = "macos")]
            discard_marked_text(window);
            // winit has no other way to make an input method forget its text.
            before.caret.take().into_iter().for_each(|_| window.set_ime_allowed(false));
        }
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
