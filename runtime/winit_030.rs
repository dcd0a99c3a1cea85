//! For hosts whose event loop is winit 0.30's. `examples/embed_winit.rs` is a whole one.

#[cfg(feature = "accessibility")]
mod accessibility;
mod clipboard;
mod events;
#[cfg(windows)]
mod modal_loop;
mod monitor;
mod services;

use std::sync::Arc;

use glam::Vec2;
pub use winit;
use winit::dpi::PhysicalSize;
use winit::event::{DeviceEvent, Ime, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::{Window, WindowId};

use crate::{Builder, InputEvent, Result, Runtime, Size, Target, ViewId, rwh_06};
#[cfg(feature = "accessibility")]
pub use accessibility::Accessibility;
pub(crate) use services::WindowServices;

/// How long the platform may take to tell its preferences.
#[cfg(feature = "accessibility")]
const PREFERENCES_TIMEOUT: std::time::Duration = std::time::Duration::from_millis(250);

/// Gives a builder the window of its first view, with its size and scale factor.
pub fn attach(builder: Builder, window: Arc<Window>) -> Builder {
    builder.size(size_of(&window)).scale_factor(window.scale_factor() as f32).target(target(window))
}

/// Adds a view in a window. Remove it when that window is closed.
pub fn add_view(runtime: &mut Runtime, window: Arc<Window>) -> Result<ViewId> {
    let view = runtime.add_view(target(window.clone()), size_of(&window))?;
    runtime.view(view)?.set_scale_factor(window.scale_factor() as f32).map(|()| view)
}

/// A window as a target, whose events [`forward`] will know. Unless a frame rate was set, it has that of the monitor
/// that it is on.
/// The runtime sees to its clipboard, its input method and its cursor as it advances.
pub fn target(window: Arc<Window>) -> Target {
    let mut target = rwh_06::window(window.clone());
    target.refresh_rate = window.current_monitor().as_ref().and_then(monitor::refresh_rate);
    target.window = Some(window);
    target
}

/// The view that is drawn in a window, if there is one.
pub fn view_of(runtime: &Runtime, window: WindowId) -> Option<ViewId> {
    runtime.driver.windows().find(|(_, services)| services.window.id() == window).map(|(view, _)| view)
}

fn size_of(window: &Window) -> Size {
    let PhysicalSize { width, height } = window.inner_size();
    Size::new(width, height)
}

/// Passes on an event to the view in its window: input, or a change of size, scale or visibility. The events of the host's
/// other windows are ignored, and closing is left to the host.
///
/// Windows does not reach `about_to_wait` while the user moves or resizes a window, so this advances the runtime then.
pub fn forward(runtime: &mut Runtime, window: WindowId, event: &WindowEvent) -> Result<()> {
    let Some(view) = view_of(runtime, window) else { return Ok(()) };
    let Some(services) = runtime.driver.services(view) else { return Ok(()) };
    let mut inputs = events::translate(event, services.window.scale_factor() as f32);
    if let (WindowEvent::KeyboardInput { event, .. }, Some(input)) = (event, &mut inputs[0]) {
        services.pair_release(event.physical_key, input);
    }
    match event {
        WindowEvent::ModifiersChanged(modifiers) => services.modifiers = modifiers.state(),
        WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state.is_pressed() => {
            inputs[1] = events::typed(event, services.modifiers, || services.paste());
        }
        WindowEvent::Ime(Ime::Preedit(text, _)) => services.composition.clone_from(text),
        // An input method that is switched off, as when the window loses the keyboard, may not have committed its text.
        WindowEvent::Ime(Ime::Disabled) if !services.composition.is_empty() => {
            inputs[1] = Some(InputEvent::Text(std::mem::take(&mut services.composition)));
        }
        _ => {}
    }
    let mut view = runtime.view(view)?;
    match *event {
        WindowEvent::Resized(PhysicalSize { width, height }) => view.resize(Size::new(width, height)),
        WindowEvent::Occluded(occluded) => view.set_visible(!occluded),
        WindowEvent::RedrawRequested => view.redraw(),
        WindowEvent::ScaleFactorChanged { scale_factor, .. } => view.set_scale_factor(scale_factor as f32)?,
        _ => {}
    }
    inputs.into_iter().flatten().try_for_each(|input| view.input(input))?;
    #[cfg(windows)]
    if *event == WindowEvent::RedrawRequested && modal_loop::is_running() {
        runtime.advance()?;
    }
    Ok(())
}

/// For `device_event`: passes on the mouse's own motion to a view that has locked the pointer.
pub fn forward_device(runtime: &mut Runtime, event: &DeviceEvent) -> Result<()> {
    let locked = runtime.driver.windows().find(|(_, services)| services.granted.lock_pointer).map(|(view, _)| view);
    let (DeviceEvent::MouseMotion { delta: (x, y) }, Some(view)) = (event, locked) else { return Ok(()) };
    runtime.view(view)?.input(InputEvent::MouseMoved(Vec2::new(*x as f32, *y as f32)))
}

/// Passes on whether the user wants less motion or more contrast, as input, now and whenever that changes. Call it once, on the
/// event loop's thread.
#[cfg(feature = "accessibility")]
pub fn forward_preferences(runtime: &mut Runtime) -> Result<()> {
    let interest = mundy::Interest::ReducedMotion | mundy::Interest::Contrast;
    let events = |preferences: mundy::Preferences| {
        [
            InputEvent::PrefersReducedMotion(preferences.reduced_motion == mundy::ReducedMotion::Reduce),
            InputEvent::PrefersHighContrast(preferences.contrast == mundy::Contrast::More),
        ]
    };
    let first = mundy::Preferences::once_blocking(interest, PREFERENCES_TIMEOUT).unwrap_or_default();
    events(first).into_iter().try_for_each(|event| runtime.input(event))?;
    let (send, latest) = (runtime.driver.input_sender(), parking_lot::Mutex::new(events(first)));
    runtime.driver.preferences = Some(mundy::Preferences::subscribe(interest, move |preferences| {
        let before = std::mem::replace(&mut *latest.lock(), events(preferences));
        events(preferences).into_iter().filter(|event| !before.contains(event)).for_each(&send);
    }));
    Ok(())
}

/// For `about_to_wait`: advances the runtime, and has the loop sleep until it is next needed. A host with deadlines
/// of its own, or with several runtimes, calls [`Runtime::advance`] and takes the earliest.
pub fn advance(runtime: &mut Runtime, event_loop: &ActiveEventLoop) -> Result<()> {
    event_loop.set_control_flow(runtime.advance()?.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    Ok(())
}
