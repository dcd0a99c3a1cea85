//! A window of our own. It is a host like any other, and uses only the runtime's public calls.

use std::sync::Arc;

use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize};
use winit::error::EventLoopError;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy};
use winit::window::{Fullscreen, Icon, Window, WindowAttributes, WindowId};

use crate::builder::DEFAULT_SIZE;
use crate::{Builder, Error, ErrorCode, Options, Result, Runtime, Size, Texture, winit_030};

fn failed(message: &str, cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::new(ErrorCode::WindowFailed, message).caused_by(cause)
}

/// The event loop, or why there is no display for one.
pub(crate) fn open_display() -> Result<Result<EventLoop<()>, &'static str>> {
    match EventLoop::new() {
        Ok(event_loop) => Ok(Ok(event_loop)),
        Err(EventLoopError::Os(_) | EventLoopError::NotSupported(_)) => {
            Ok(Err("there is no display to open a window on"))
        }
        Err(error) => Err(failed("the event loop could not be made", error)),
    }
}

pub(crate) fn run(event_loop: EventLoop<()>, mut builder: Builder) -> Result<()> {
    let (options, proxy) = (std::mem::take(&mut builder.options), event_loop.create_proxy());
    builder.options.replace_recording = options.replace_recording;
    // A script that has asked for a result must get it. A person may want to go back.
    builder.waits_after_replay = !(options.json || options.screenshot.is_some() || builder.step_limit.is_some());
    let mut host = Host {
        builder: Some(builder),
        options,
        proxy,
        #[cfg(feature = "accessibility")]
        accessibility: None,
        runtime: None,
        window: None,
        outcome: Ok(()),
    };
    let looped = event_loop.run_app(&mut host).map_err(|error| match error {
        // On X11 and Wayland, winit sets an exit code only when it can no longer read or write the display's socket.
        EventLoopError::ExitFailure(_) if cfg!(unix) => failed("the connection to the display was lost", error),
        _ => failed("the event loop failed", error),
    });
    host.outcome.and(looped)
}

fn icon(texture: &Texture) -> Result<Icon> {
    let Size { width, height } = texture.size();
    Icon::from_rgba(texture.rgba().to_vec(), width, height)
        .map_err(|error| failed("the icon is not a still picture", error))
}

/// A Wayland desktop finds a window's icon in the `.desktop` file of this name. On X11, winit names it so itself.
#[cfg(all(unix, not(target_vendor = "apple")))]
fn for_platform(attributes: WindowAttributes, _: &mut Builder) -> WindowAttributes {
    let program = std::env::current_exe().unwrap_or_default();
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, &*name, &*name)
}

/// DirectX 12 draws a transparent picture over the window's own bitmap, which is white. Vulkan may need that bitmap.
#[cfg(all(windows, feature = "render"))]
fn for_platform(attributes: WindowAttributes, builder: &mut Builder) -> WindowAttributes {
    let settings = &mut builder.quality.gpu;
    let has_no_bitmap = settings.transparent
        && match wgpu::Backends::from_env() {
            Some(named) => named == wgpu::Backends::DX12,
            None => *settings.api.get_or_insert(crate::GpuApi::Dx12) == crate::GpuApi::Dx12,
        };
    winit::platform::windows::WindowAttributesExtWindows::with_no_redirection_bitmap(attributes, has_no_bitmap)
}

#[cfg(any(target_vendor = "apple", all(windows, not(feature = "render"))))]
fn for_platform(attributes: WindowAttributes, _: &mut Builder) -> WindowAttributes {
    attributes
}

struct Host {
    builder: Option<Builder>,
    options: Options,
    proxy: EventLoopProxy<()>,
    #[cfg(feature = "accessibility")]
    accessibility: Option<winit_030::Accessibility>,
    runtime: Option<Runtime>,
    /// After the runtime, so that the renderer never holds the last reference and drops it on a worker.
    window: Option<Arc<Window>>,
    outcome: Result<()>,
}

impl Host {
    fn open(&mut self, event_loop: &ActiveEventLoop, mut builder: Builder) -> Result<()> {
        let attributes = Window::default_attributes()
            .with_title(&builder.title)
            .with_window_icon(builder.icon.take().as_ref().map(icon).transpose()?)
            .with_fullscreen(std::mem::take(&mut builder.fullscreen).then_some(Fullscreen::Borderless(None)))
            .with_transparent(builder.quality.gpu.transparent)
            .with_visible(false);
        let attributes = for_platform(attributes, &mut builder);
        let attributes = match builder.size {
            Some(size) => attributes.with_inner_size(PhysicalSize::new(size.width, size.height)),
            None => attributes.with_inner_size(LogicalSize::new(DEFAULT_SIZE.width, DEFAULT_SIZE.height)),
        };
        let window =
            event_loop.create_window(attributes).map_err(|error| failed("the window could not be made", error))?;
        let window = self.window.insert(Arc::new(window));
        let (builder, proxy) = (winit_030::attach(builder, window.clone()), self.proxy.clone());
        let title = builder.title.clone();
        let runtime = self.runtime.insert(builder.on_wake(move || _ = proxy.send_event(())).build()?);
        runtime.driver.shared.change_window(|change| _ = change.title.get_or_insert(title));
        #[cfg(feature = "accessibility")]
        {
            self.accessibility = Some(winit_030::Accessibility::new(runtime, event_loop, window.clone())?);
        }
        window.set_visible(true);
        #[cfg(feature = "accessibility")]
        winit_030::forward_preferences(runtime)?;
        #[cfg(feature = "gamepad")]
        runtime.listen_to_gamepads()?;
        runtime.start()
    }

    fn check(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            (self.runtime, self.outcome) = (None, outcome);
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for Host {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(builder) = self.builder.take() {
            let opened = self.open(event_loop, builder);
            self.check(event_loop, opened);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        let Some(runtime) = &mut self.runtime else { return };
        if matches!(event, WindowEvent::CloseRequested | WindowEvent::Destroyed) {
            event_loop.exit();
        }
        #[cfg(feature = "accessibility")]
        self.accessibility.iter_mut().for_each(|accessibility| accessibility.forward(&event));
        let forwarded = winit_030::forward(runtime, window, &event);
        self.check(event_loop, forwarded);
    }

    fn device_event(&mut self, event_loop: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        let forwarded = self.runtime.as_mut().map_or(Ok(()), |runtime| winit_030::forward_device(runtime, &event));
        self.check(event_loop, forwarded);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(runtime) = &mut self.runtime else { return };
        let advanced = winit_030::advance(runtime, event_loop);
        #[cfg(feature = "accessibility")]
        let advanced = advanced
            .and_then(|()| self.accessibility.iter_mut().try_for_each(|accessibility| accessibility.update(runtime)));
        if runtime.is_finished() {
            event_loop.exit();
        }
        self.check(event_loop, advanced);
    }

    /// The surface must go while the display is still connected.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(mut runtime) = self.runtime.take() {
            _ = runtime.main_view().map(|mut view| view.set_visible(false));
            self.outcome = runtime.conclude(&self.options);
        }
        #[cfg(feature = "accessibility")]
        drop(self.accessibility.take());
        self.window = None;
    }
}
