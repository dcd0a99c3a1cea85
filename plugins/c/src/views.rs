//! Views, and what they give their host.

use std::ffi::{CString, c_char};
use std::ptr::null;
use std::sync::Arc;

use fourfold::{Modifiers, Pixels, Result, Screenshot, Size, Target, ViewId, ViewMut, rwh_06};

use crate::boundary::{FourfoldStatus, Output, c_string, guarded};
use crate::handles::{FourfoldNode, FourfoldRuntime, FourfoldView, Instance, optional_node_id, stale};
use crate::window::{FourfoldWindow, NativeWindow};

/// What a view has for its host.
#[repr(C)]
pub struct FourfoldOutput {
    /// A new frame, or null. It is rows of red, green, blue and straight alpha bytes in sRGB, from the top down and with no gaps.
    /// It lasts until another is given, or the view is removed.
    pub pixels: *const u8,
    pub width: u32,
    pub height: u32,
    /// What the user has cut or copied since the last call, or null. It lasts until the next call.
    pub copied: *const c_char,
    /// Whether a text input has the keyboard. Allow an input method then.
    pub has_caret: bool,
    /// The caret's x, y, width and height.
    pub caret: [f32; 4],
    /// When this changes, reset the input method.
    pub compositions_ended: u32,
    /// Whether the pointer is over text that can be edited.
    pub over_text: bool,
}

/// What is kept of a view between calls.
pub(crate) struct View {
    id: ViewId,
    pixels: Option<Pixels>,
    /// What the host has been given pointers to.
    lent: (Option<Screenshot>, Option<CString>),
    /// What the host last said was held.
    pub(crate) buttons: u32,
    pub(crate) modifiers: Modifiers,
}

/// The body of a call on a view.
pub(crate) fn on_view(
    view: FourfoldView,
    call: impl FnOnce(&mut ViewMut<'_>, &mut View) -> Result<()>,
) -> FourfoldStatus {
    guarded(|| {
        Instance::of_view(view)?.on_host(|host| {
            let own = host.views.get_mut(&view).ok_or_else(|| stale("view", view))?;
            call(&mut host.runtime.view(own.id)?, own)
        })
    })
}

/// Adds a view that draws into a window. If `window` is null, it hands over its pixels through `fourfold_take_output`. Its size,
/// and every place in it, is in physical pixels. Host's thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fourfold_add_view(
    runtime: FourfoldRuntime,
    window: *const FourfoldWindow,
    width: u32,
    height: u32,
    view: *mut FourfoldView,
) -> FourfoldStatus {
    guarded(|| {
        let (instance, output) = (Instance::of(runtime)?, Output::of(view, "view")?);
        let (target, pixels) = match unsafe { window.as_ref() } {
            Some(&window) => (rwh_06::window(Arc::new(NativeWindow::of(window)?)), None),
            None => {
                let (target, pixels) = Target::pixels();
                (target, Some(pixels))
            }
        };
        instance.on_host(|host| {
            let (id, number) = (host.runtime.add_view(target, Size::new(width, height))?, instance.add_view());
            host.views
                .insert(number, View { id, pixels, lent: (None, None), buttons: 0, modifiers: Modifiers::default() });
            unsafe { output.put([number]) };
            Ok(())
        })
    })
}

/// Removes a view, and waits until it has let go of its window. Host's thread.
#[unsafe(no_mangle)]
pub extern "C" fn fourfold_remove_view(view: FourfoldView) -> FourfoldStatus {
    guarded(|| {
        Instance::of_view(view)?.on_host(|host| {
            let own = host.views.remove(&view).ok_or_else(|| stale("view", view))?;
            Instance::forget_view(view);
            host.runtime.remove_view(own.id)
        })
    })
}

/// Sets a view's size, and how many physical pixels a logical one is. It draws again, so call it too when the window is uncovered.
/// While the window is hidden, give it a size of 0: nothing is then drawn, and steps go on. Host's thread.
#[unsafe(no_mangle)]
pub extern "C" fn fourfold_resize(view: FourfoldView, width: u32, height: u32, scale_factor: f32) -> FourfoldStatus {
    on_view(view, |view, _| view.set_scale_factor(scale_factor).map(|()| view.resize(Size::new(width, height))))
}

/// Has a view look through a node's camera, or with 0 through the world's. Host's thread.
#[unsafe(no_mangle)]
pub extern "C" fn fourfold_set_camera(view: FourfoldView, camera: FourfoldNode) -> FourfoldStatus {
    on_view(view, |view, _| view.set_camera(optional_node_id(camera)?))
}

/// Takes what a view has for its host. Call it after each `fourfold_advance`. It never waits. Host's thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fourfold_take_output(view: FourfoldView, output: *mut FourfoldOutput) -> FourfoldStatus {
    on_view(view, |view, own| {
        let (output, wishes) = (Output::of(output, "output")?, view.wishes());
        let frame = own.pixels.as_ref().and_then(Pixels::take).map(|frame| &*own.lent.0.insert(frame));
        let Size { width, height } = frame.map_or(Size::new(0, 0), Screenshot::size);
        own.lent.1 = view.take_copied().map(|text| c_string(&text));
        let taken = FourfoldOutput {
            pixels: frame.map_or(null(), |frame| frame.rgba().as_ptr()),
            width,
            height,
            copied: own.lent.1.as_ref().map_or(null(), |text| text.as_ptr()),
            has_caret: wishes.caret.is_some(),
            caret: wishes.caret.map_or([0.0; 4], |it| [it.min.x, it.min.y, it.max.x - it.min.x, it.max.y - it.min.y]),
            compositions_ended: wishes.compositions_ended,
            over_text: wishes.over_text,
        };
        unsafe { output.put([taken]) };
        Ok(())
    })
}
