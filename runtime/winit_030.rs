//! For hosts whose event loop is winit 0.30's. `examples/embed_winit.rs` is a whole one.

use std::sync::Arc;
use std::time::Duration;

use glam::Vec2;
pub use winit;
use winit::dpi::PhysicalSize;
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{Window, WindowId};

use crate::{Builder, Button, InputEvent, Key, Result, Runtime, Size, Target, ViewId, rwh_06};

/// How far a touchpad scrolls for one notch of a wheel.
const PIXELS_IN_A_NOTCH: f64 = 50.0;

/// How long the platform may take to tell its preferences.
const PREFERENCES_TIMEOUT: Duration = Duration::from_millis(250);

/// Gives a builder the window of its first view, with its size.
pub fn attach(mut builder: Builder, window: Arc<Window>) -> Builder {
    // The window has the last word on its size.
    builder.options.size = None;
    builder.size(size_of(&window)).target(target(window))
}

/// Adds a view in a window. Remove it when that window is closed.
pub fn add_view(runtime: &mut Runtime, window: Arc<Window>) -> Result<ViewId> {
    let size = size_of(&window);
    runtime.add_view(target(window), size)
}

/// A window as a target, whose events [`forward`] will know. Unless a frame rate was set, it has its monitor's.
pub fn target(window: Arc<Window>) -> Target {
    let (id, monitor) = (window.id(), window.current_monitor());
    let refresh_rate = monitor.and_then(|monitor| monitor.refresh_rate_millihertz()).map(|rate| f64::from(rate) / 1e3);
    let mut target = rwh_06::window(window);
    target.window = Some(id.into());
    target.refresh_rate = refresh_rate.filter(|rate| (20.0..=1000.0).contains(rate));
    target
}

/// The view that is drawn in a window, if there is one.
pub fn view_of(runtime: &Runtime, window: WindowId) -> Option<ViewId> {
    runtime.driver.view_of_window(window.into())
}

fn size_of(window: &Window) -> Size {
    let PhysicalSize { width, height } = window.inner_size();
    Size::new(width, height)
}

/// Passes on an event to the view in its window: input, or a change of size or visibility. The events of the host's
/// other windows are ignored, and closing is left to the host.
pub fn forward(runtime: &mut Runtime, window: WindowId, event: &WindowEvent) -> Result<()> {
    let Some(view) = view_of(runtime, window) else { return Ok(()) };
    let mut view = runtime.view(view)?;
    match *event {
        WindowEvent::Resized(PhysicalSize { width, height }) => view.resize(Size::new(width, height)),
        WindowEvent::Occluded(occluded) => view.set_visible(!occluded),
        WindowEvent::RedrawRequested => view.redraw(),
        _ => return translate(event).map_or(Ok(()), |event| view.input(event)),
    }
    Ok(())
}

/// Asks the platform whether the user wants less motion, and passes that on as input. Call it on the event loop's
/// thread.
pub fn forward_preferences(runtime: &mut Runtime) -> Result<()> {
    let preferences = mundy::Preferences::once_blocking(mundy::Interest::ReducedMotion, PREFERENCES_TIMEOUT);
    let reduces = preferences.is_some_and(|preferences| preferences.reduced_motion == mundy::ReducedMotion::Reduce);
    runtime.input(InputEvent::PrefersReducedMotion(reduces))
}

/// For `about_to_wait`: advances the runtime, and has the loop sleep until it is next needed. A host with deadlines
/// of its own, or with several runtimes, calls [`Runtime::advance`] and takes the earliest.
pub fn advance(runtime: &mut Runtime, event_loop: &ActiveEventLoop) -> Result<()> {
    event_loop.set_control_flow(runtime.advance()?.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    Ok(())
}

fn translate(event: &WindowEvent) -> Option<InputEvent> {
    Some(match *event {
        WindowEvent::CursorMoved { position, .. } => {
            InputEvent::PointerMoved(Vec2::new(position.x as f32, position.y as f32))
        }
        WindowEvent::CursorLeft { .. } => InputEvent::PointerLeft,
        WindowEvent::MouseInput { state, button: which, .. } => match state {
            ElementState::Pressed => InputEvent::PointerPressed(button(which)?),
            ElementState::Released => InputEvent::PointerReleased(button(which)?),
        },
        WindowEvent::MouseWheel { delta, .. } => InputEvent::Scrolled(match delta {
            MouseScrollDelta::LineDelta(_, lines) => lines,
            MouseScrollDelta::PixelDelta(pixels) => (pixels.y / PIXELS_IN_A_NOTCH) as f32,
        }),
        // A key that was already down when the window gained focus was not pressed at it.
        WindowEvent::KeyboardInput {
            event: KeyEvent { physical_key: PhysicalKey::Code(code), state, repeat: false, .. },
            is_synthetic: false,
            ..
        } => match state {
            ElementState::Pressed => InputEvent::KeyPressed(key(code)?),
            ElementState::Released => InputEvent::KeyReleased(key(code)?),
        },
        WindowEvent::Focused(false) => InputEvent::FocusLost,
        _ => return None,
    })
}

fn button(button: MouseButton) -> Option<Button> {
    match button {
        MouseButton::Left => Some(Button::Primary),
        MouseButton::Right => Some(Button::Secondary),
        MouseButton::Middle => Some(Button::Middle),
        _ => None,
    }
}

fn key(code: KeyCode) -> Option<Key> {
    macro_rules! keys {
        ($($code:ident $letter:ident)*; $($same:ident)*) => {
            match code {
                $(KeyCode::$code => Some(Key::$letter),)*
                $(KeyCode::$same => Some(Key::$same),)*
                _ => None,
            }
        };
    }
    keys! {
        KeyA A KeyB B KeyC C KeyD D KeyE E KeyF F KeyG G KeyH H KeyI I KeyJ J KeyK K KeyL L KeyM M
        KeyN N KeyO O KeyP P KeyQ Q KeyR R KeyS S KeyT T KeyU U KeyV V KeyW W KeyX X KeyY Y KeyZ Z;
        Digit0 Digit1 Digit2 Digit3 Digit4 Digit5 Digit6 Digit7 Digit8 Digit9
        F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12
        ArrowLeft ArrowRight ArrowUp ArrowDown Home End PageUp PageDown Insert Delete
        Space Enter Escape Tab Backspace
        Backquote Minus Equal BracketLeft BracketRight Backslash Semicolon Quote Comma Period Slash
        ShiftLeft ShiftRight ControlLeft ControlRight AltLeft AltRight SuperLeft SuperRight
    }
}
