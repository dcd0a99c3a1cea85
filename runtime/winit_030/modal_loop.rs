//! Keeps a runtime going while Windows runs an event loop of its own, to move or resize a window or to show a menu. That loop
//! still delivers timers and paint messages, and winit passes the latter on.

#![expect(unsafe_code)]

use std::cell::Cell;
use std::ptr::null;

use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, WPARAM};
use windows_sys::Win32::Graphics::Gdi::{RDW_INTERNALPAINT, RedrawWindow};
use windows_sys::Win32::UI::Shell::{DefSubclassProc, SetWindowSubclass};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    KillTimer, SetTimer, USER_TIMER_MINIMUM, WM_ENTERMENULOOP, WM_ENTERSIZEMOVE, WM_EXITMENULOOP, WM_EXITSIZEMOVE,
    WM_TIMER,
};
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::Window;

/// Tells the subclass and the timer from the host's own.
const ID: usize = 0x4f01d;

thread_local! {
    static IS_RUNNING: Cell<bool> = const { Cell::new(false) };
}

pub(super) fn is_running() -> bool {
    IS_RUNNING.get()
}

/// Has the window painted every few milliseconds during such a loop.
pub(super) fn watch(window: &Window) {
    if let Ok(RawWindowHandle::Win32(handle)) = window.window_handle().map(|handle| handle.as_raw()) {
        // SAFETY: winit gives the handle only on the window's own thread. The procedure keeps no data, and goes with the window.
        unsafe { SetWindowSubclass(handle.hwnd.get(), Some(procedure), ID, 0) };
    }
}

unsafe extern "system" fn procedure(
    window: HWND,
    message: u32,
    first: WPARAM,
    second: LPARAM,
    _: usize,
    _: usize,
) -> LRESULT {
    // SAFETY: Windows calls this on the window's thread while the window exists, and the message is passed on unchanged.
    unsafe {
        match message {
            WM_ENTERSIZEMOVE | WM_ENTERMENULOOP => {
                IS_RUNNING.set(true);
                SetTimer(window, ID, USER_TIMER_MINIMUM, None);
            }
            WM_EXITSIZEMOVE | WM_EXITMENULOOP => {
                IS_RUNNING.set(false);
                KillTimer(window, ID);
            }
            WM_TIMER if first == ID => _ = RedrawWindow(window, null(), 0, RDW_INTERNALPAINT),
            _ => {}
        }
        DefSubclassProc(window, message, first, second)
    }
}
