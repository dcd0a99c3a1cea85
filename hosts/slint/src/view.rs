//! Joins a runtime to the `FourfoldView` of a window. Copy it, `input.rs` and `view.slint` into your application.

use std::cell::RefCell;
use std::error::Error;
use std::rc::Rc;
use std::time::{Duration, Instant};

use fourfold::glam::Vec2;
use fourfold::wgpu_30::{self, SharedTexture, wgpu};
use fourfold::{Builder, InputEvent, Pixels, Runtime, Size, Target};
use slint::wgpu_30::WGPUConfiguration;
use slint::{BackendSelector, ComponentHandle, Image, SharedPixelBuffer, Timer, TimerMode};

use crate::{App, Fourfold, input};

/// Slint does not say when a minimised window comes back, so a hidden view asks this often.
const HIDDEN_PERIOD: Duration = Duration::from_millis(100);

/// Where the view's frames appear.
pub enum Frames {
    Shared(SharedTexture),
    Copied(Pixels),
}

/// Makes one GPU device for both Slint and fourfold. Call it before making a window.
pub fn on_shared_device() -> Result<(Target, Frames), Box<dyn Error>> {
    let instance = wgpu::Instance::default();
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let required_limits = wgpu_30::required_limits(adapter.limits());
    let (device, queue) =
        pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }))?;
    let (target, texture) = wgpu_30::shared_device(adapter.clone(), device.clone(), queue.clone());
    // Slint would drop the queue as the thread's storage is destroyed, and a debug build of wgpu panics then.
    std::mem::forget(queue.clone());
    // Slint asks for a transparent window, in which Mesa's software driver shows nothing.
    BackendSelector::new()
        .require_wgpu_30(WGPUConfiguration::Manual { instance, adapter, device, queue })
        .with_winit_window_attributes_hook(|window| window.with_transparent(false))
        .select()?;
    Ok((target, Frames::Shared(texture)))
}

/// This way works with any of Slint's renderers, and any version of it.
pub fn as_pixels() -> Result<(Target, Frames), Box<dyn Error>> {
    BackendSelector::new().renderer_name("software".into()).select()?;
    let (target, pixels) = Target::pixels();
    Ok((target, Frames::Copied(pixels)))
}

pub struct View {
    pub runtime: Runtime,
    app: slint::Weak<App>,
    frames: Frames,
    timer: Timer,
    is_hidden: bool,
}

impl View {
    fn advance(&mut self) -> Result<(), Box<dyn Error>> {
        let Some(app) = self.app.upgrade() else { return Ok(()) };
        let element = app.global::<Fourfold>();
        let is_hidden = element.get_hidden() || app.window().is_minimized();
        if std::mem::replace(&mut self.is_hidden, is_hidden) != is_hidden {
            self.runtime.main_view()?.set_visible(!is_hidden);
        }
        let deadline = self.runtime.advance()?.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        if let Some(wait) = deadline.into_iter().chain(is_hidden.then_some(HIDDEN_PERIOD)).min() {
            let app = self.app.clone();
            self.timer.start(TimerMode::SingleShot, wait, move || app.unwrap().global::<Fourfold>().invoke_advance());
        }
        let wishes = self.runtime.main_view()?.wishes();
        element.set_over_text(wishes.over_text);
        element.set_is_typing(wishes.caret.is_some());
        match &self.frames {
            Frames::Copied(pixels) => pixels.take().into_iter().for_each(|frame| {
                let Size { width, height } = frame.size();
                element.set_picture(Image::from_rgba8(SharedPixelBuffer::clone_from_slice(
                    frame.rgba(),
                    width,
                    height,
                )));
            }),
            Frames::Shared(shared) => {
                if let Some(texture) = shared.take_changed() {
                    element.set_picture(texture.try_into()?);
                    app.window().request_redraw();
                }
            }
        }
        Ok(())
    }

    fn resize(&mut self, logical: Vec2) -> fourfold::Result<()> {
        let (scale, mut view) = (self.app.unwrap().window().scale_factor(), self.runtime.main_view()?);
        let [width, height] = (logical * scale).round().as_uvec2().into();
        view.resize(Size::new(width, height));
        view.set_scale_factor(scale)
    }

    /// If this fails the run has ended, which `advance` reports.
    fn input(&mut self, events: impl IntoIterator<Item = InputEvent>) {
        _ = events.into_iter().try_for_each(|event| self.runtime.input(event));
    }
}

/// Starts the runtime. It runs until what this returns is dropped or given to `finish`. The end of the run also ends the event loop.
pub fn attach(app: &App, builder: Builder, frames: Frames) -> fourfold::Result<Rc<RefCell<View>>> {
    let weak = app.as_weak();
    // A timer lets Slint see to input and painting between two calls, however often it is woken.
    let wake = move || {
        _ = weak.upgrade_in_event_loop(|app| {
            Timer::single_shot(Duration::ZERO, move || app.global::<Fourfold>().invoke_advance())
        });
    };
    let runtime = builder.size(Size::new(0, 0)).on_wake(wake).start()?;
    let view =
        Rc::new(RefCell::new(View { runtime, app: app.as_weak(), frames, timer: Timer::default(), is_hidden: false }));

    let element = app.global::<Fourfold>();
    macro_rules! on {
        ($callback:ident, |$view:ident $(, $argument:ident)*| $body:expr) => {
            let weak = Rc::downgrade(&view);
            element.$callback(move |$($argument),*| {
                if let Some(shared) = weak.upgrade() {
                    let $view = &mut *shared.borrow_mut();
                    $body;
                }
            });
        };
    }
    let (weak_view, weak_app) = (Rc::downgrade(&view), app.as_weak());
    element.on_advance(move || {
        let (Some(view), Some(app)) = (weak_view.upgrade(), weak_app.upgrade()) else { return };
        let has_failed = view.borrow_mut().advance().is_err();
        if has_failed || view.borrow().runtime.is_finished() {
            _ = slint::quit_event_loop();
        }
        app.global::<Fourfold>().invoke_advanced();
    });
    on!(on_resized, |view, width, height| _ = view.resize(Vec2::new(width, height)));
    on!(on_pointer, |view, x, y, event| {
        view.input(input::of_pointer(Vec2::new(x, y) * view.app.unwrap().window().scale_factor(), &event))
    });
    on!(on_pointer_left, |view| view.input([InputEvent::PointerLeft]));
    on!(on_scrolled, |view, across, along| view.input(input::of_wheel(across, along)));
    on!(on_key, |view, event, is_down| view.input(input::of_key(&event, is_down)));
    on!(on_focus_lost, |view| view.input([InputEvent::FocusLost]));
    element.invoke_advance();
    Ok(view)
}

/// Ends the run, and gives the error that had ended it, if one did.
pub fn finish(view: Rc<RefCell<View>>) -> Result<(), Box<dyn Error>> {
    let View { runtime, .. } = Rc::into_inner(view).ok_or("a clone of the view is still held")?.into_inner();
    Ok(runtime.finish().map(drop)?)
}
