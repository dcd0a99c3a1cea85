//! A window of our own. It is a host like any other, and uses only the runtime's public calls.

mod events;

use std::sync::Arc;

use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize};
use winit::error::EventLoopError;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{Window, WindowId};

use crate::builder::DEFAULT_SIZE;
use crate::{Builder, Error, ErrorCode, Options, Result, Runtime, Size, rwh_06};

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

pub(crate) fn run(event_loop: EventLoop<()>, builder: Builder) -> Result<()> {
    let (options, proxy) = (builder.options.clone(), event_loop.create_proxy());
    let mut host = Host { builder: Some(builder), options, proxy, runtime: None, window: None, outcome: Ok(()) };
    let looped = event_loop.run_app(&mut host);
    host.outcome.and(looped.map_err(|error| failed("the event loop failed", error)))
}

struct Host {
    builder: Option<Builder>,
    options: Options,
    proxy: EventLoopProxy<()>,
    runtime: Option<Runtime>,
    /// After the runtime, so that the renderer never holds the last reference and drops it on a worker.
    window: Option<Arc<Window>>,
    outcome: Result<()>,
}

impl Host {
    fn open(&mut self, event_loop: &ActiveEventLoop, mut builder: Builder) -> Result<()> {
        let attributes = Window::default_attributes().with_title(&builder.title);
        let attributes = match builder.size {
            Some(size) => attributes.with_inner_size(PhysicalSize::new(size.width, size.height)),
            None => attributes.with_inner_size(LogicalSize::new(DEFAULT_SIZE.width, DEFAULT_SIZE.height)),
        };
        let window =
            event_loop.create_window(attributes).map_err(|error| failed("the window could not be made", error))?;
        let window = self.window.insert(Arc::new(window));

        let refresh_rate = window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        let refresh_rate = refresh_rate.map(|rate| f64::from(rate) / 1e3).filter(|rate| (20.0..=1000.0).contains(rate));
        builder.frame_rate = builder.frame_rate.or(refresh_rate);
        let (PhysicalSize { width, height }, proxy) = (window.inner_size(), self.proxy.clone());
        let builder = builder.target(rwh_06::window(window.clone())).size(Size::new(width, height));
        self.runtime = Some(builder.on_wake(move || _ = proxy.send_event(())).start()?);
        Ok(())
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

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(runtime) = &mut self.runtime else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::Resized(PhysicalSize { width, height }) => runtime.resize(Size::new(width, height)),
            WindowEvent::Occluded(occluded) => runtime.set_visible(!occluded),
            WindowEvent::RedrawRequested => runtime.redraw(),
            event => {
                let sent = events::translate(&event).map_or(Ok(()), |event| runtime.input(event));
                self.check(event_loop, sent);
            }
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(runtime) = &mut self.runtime else { return };
        let advanced = runtime.advance();
        if runtime.is_finished() {
            event_loop.exit();
        }
        let paced =
            advanced.map(|next| event_loop.set_control_flow(next.map_or(ControlFlow::Wait, ControlFlow::WaitUntil)));
        self.check(event_loop, paced);
    }

    /// The surface must go while the display is still connected.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(mut runtime) = self.runtime.take() {
            runtime.set_visible(false);
            self.outcome = crate::run::conclude(runtime, &self.options);
        }
        self.window = None;
    }
}
