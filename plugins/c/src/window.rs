//! A host's native window.

use std::ffi::c_void;
use std::num::{NonZeroIsize, NonZeroU32};
use std::ptr::NonNull;

use fourfold::Result;
use raw_window_handle::{
    AppKitDisplayHandle, AppKitWindowHandle, DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle,
    RawDisplayHandle, RawWindowHandle, WaylandDisplayHandle, WaylandWindowHandle, Win32WindowHandle, WindowHandle,
    WindowsDisplayHandle, XcbDisplayHandle, XcbWindowHandle, XlibDisplayHandle, XlibWindowHandle,
};

use crate::boundary::invalid;

/// `display` is a `Display *`, opened after `XInitThreads`, and `window` a `Window`.
pub const FOURFOLD_WINDOW_XLIB: u32 = 1;
/// `display` is an `xcb_connection_t *`, and `window` an `xcb_window_t`.
pub const FOURFOLD_WINDOW_XCB: u32 = 2;
/// `display` is a `wl_display *`, and `window` a `wl_surface *`.
pub const FOURFOLD_WINDOW_WAYLAND: u32 = 3;
/// `display` is the `HINSTANCE`, and `window` an `HWND`.
pub const FOURFOLD_WINDOW_WIN32: u32 = 4;
/// `display` is not used, and `window` is an `NSView *`.
pub const FOURFOLD_WINDOW_APPKIT: u32 = 5;

/// A window of yours. It and its display must last until their view is removed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FourfoldWindow {
    /// One of `FOURFOLD_WINDOW_*`.
    pub kind: u32,
    pub display: *mut c_void,
    pub window: usize,
}

#[derive(Debug)]
pub(crate) struct NativeWindow(RawDisplayHandle, RawWindowHandle);

// SAFETY: The runtime makes a window's surface on the host's thread, and these displays may be used from any.
unsafe impl Send for NativeWindow {}
unsafe impl Sync for NativeWindow {}

impl NativeWindow {
    pub(crate) fn of(FourfoldWindow { kind, display, window }: FourfoldWindow) -> Result<Self> {
        let pointer = NonNull::new(window as *mut c_void).ok_or_else(|| invalid("the window is null"))?;
        let connection = || NonNull::new(display).ok_or_else(|| invalid("the window's display is null"));
        let id =
            || u32::try_from(window).ok().and_then(NonZeroU32::new).ok_or_else(|| invalid("the window is no X11 id"));
        Ok(match kind {
            FOURFOLD_WINDOW_XLIB => Self(
                XlibDisplayHandle::new(Some(connection()?), 0).into(),
                XlibWindowHandle::new(id()?.get().into()).into(),
            ),
            FOURFOLD_WINDOW_XCB => {
                Self(XcbDisplayHandle::new(Some(connection()?), 0).into(), XcbWindowHandle::new(id()?).into())
            }
            FOURFOLD_WINDOW_WAYLAND => {
                Self(WaylandDisplayHandle::new(connection()?).into(), WaylandWindowHandle::new(pointer).into())
            }
            FOURFOLD_WINDOW_WIN32 => {
                let mut handle = Win32WindowHandle::new(pointer.addr().cast_signed());
                handle.hinstance = NonZeroIsize::new(connection()?.as_ptr() as isize);
                Self(WindowsDisplayHandle::new().into(), handle.into())
            }
            FOURFOLD_WINDOW_APPKIT => Self(AppKitDisplayHandle::new().into(), AppKitWindowHandle::new(pointer).into()),
            _ => return Err(invalid(format!("there is no kind of window {kind}"))),
        })
    }
}

impl HasDisplayHandle for NativeWindow {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        // SAFETY: The header asks that it lasts as long as its view.
        Ok(unsafe { DisplayHandle::borrow_raw(self.0) })
    }
}

impl HasWindowHandle for NativeWindow {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        // SAFETY: The header asks that it lasts as long as its view.
        Ok(unsafe { WindowHandle::borrow_raw(self.1) })
    }
}
