//! The clipboard of the desktop that a window is on.

use std::sync::Arc;

use winit::window::Window;

pub(super) enum Clipboard {
    /// It is opened when it is first used, and then kept, since on X11 what was copied goes with it.
    System(Option<arboard::Clipboard>),
    /// A compositor offers its clipboard only to the client that has the keyboard. The window keeps that connection open.
    #[cfg(all(unix, not(target_vendor = "apple")))]
    Wayland { clipboard: smithay_clipboard::Clipboard, _window: Arc<Window> },
}

fn opened(clipboard: &mut Option<arboard::Clipboard>) -> Result<&mut arboard::Clipboard, arboard::Error> {
    let opened = clipboard.take().map_or_else(arboard::Clipboard::new, Ok)?;
    Ok(clipboard.insert(opened))
}

impl Clipboard {
    #[cfg(all(unix, not(target_vendor = "apple")))]
    #[expect(unsafe_code)]
    pub(super) fn of(window: &Arc<Window>) -> Self {
        use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};

        let Ok(RawDisplayHandle::Wayland(handle)) = window.display_handle().map(|handle| handle.as_raw()) else {
            return Self::System(None);
        };
        // SAFETY: The display lives as long as the window, which is dropped after the clipboard.
        Self::Wayland {
            clipboard: unsafe { smithay_clipboard::Clipboard::new(handle.display.as_ptr()) },
            _window: window.clone(),
        }
    }

    #[cfg(not(all(unix, not(target_vendor = "apple"))))]
    pub(super) fn of(_: &Arc<Window>) -> Self {
        Self::System(None)
    }

    pub(super) fn text(&mut self) -> Option<String> {
        match self {
            Self::System(clipboard) => opened(clipboard).and_then(arboard::Clipboard::get_text).ok(),
            #[cfg(all(unix, not(target_vendor = "apple")))]
            Self::Wayland { clipboard, .. } => clipboard.load().ok(),
        }
    }

    pub(super) fn set_text(&mut self, text: String) -> Result<(), arboard::Error> {
        match self {
            Self::System(clipboard) => opened(clipboard)?.set_text(text),
            #[cfg(all(unix, not(target_vendor = "apple")))]
            Self::Wayland { clipboard, .. } => {
                clipboard.store(text);
                Ok(())
            }
        }
    }
}
