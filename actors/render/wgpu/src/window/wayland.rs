//! Asks a Wayland compositor when it wants a frame, so that nothing waits inside a driver for a window that is not shown.

use std::sync::Arc;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use wayland_client::backend::{Backend, ObjectId};
use wayland_client::protocol::wl_callback::{self, WlCallback};
use wayland_client::protocol::wl_surface::WlSurface;
use wayland_client::{Connection, Dispatch, EventQueue, Proxy, QueueHandle};
use wgpu::rwh::{RawDisplayHandle, RawWindowHandle};

use super::Throttle;
use fourfold_render::Window;

/// A present that fails leaves its callback unsent, and wgpu does not say so. One more frame goes after this many refusals.
const REFUSALS_BEFORE_REPEAT: u32 = 100;

struct Pending(bool);

impl Dispatch<WlCallback, ()> for Pending {
    fn event(
        pending: &mut Self,
        _: &WlCallback,
        _: wl_callback::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        pending.0 = false;
    }
}

/// The frame callbacks of one window, on an event queue of their own.
pub(super) struct FrameCallbacks {
    queue: EventQueue<Pending>,
    surface: WlSurface,
    connection: Connection,
    pending: Pending,
    /// Whether the driver would wait for the callback if it were given a frame sooner.
    driver_waits: bool,
    refusals: u32,
    /// Whether a frame is to go without its callback.
    owes_frame: bool,
    /// Last, since it keeps the display and the surface alive.
    _window: Arc<dyn Window>,
}

impl FrameCallbacks {
    /// There are none for a window that is not on Wayland.
    #[expect(unsafe_code)]
    pub(super) fn new(window: &Arc<dyn Window>, driver_waits: bool) -> Option<Self> {
        let handles = (window.display_handle().ok()?.as_raw(), window.window_handle().ok()?.as_raw());
        let (RawDisplayHandle::Wayland(display), RawWindowHandle::Wayland(surface)) = handles else { return None };
        // SAFETY: The window vouches for both pointers for as long as it lives, and it is dropped after all that is made of them.
        let (backend, id) = unsafe {
            (
                Backend::from_foreign_display(display.display.as_ptr().cast()),
                ObjectId::from_ptr(WlSurface::interface(), surface.surface.as_ptr().cast()).ok()?,
            )
        };
        let connection = Connection::from_backend(backend);
        let (queue, surface) = (connection.new_event_queue(), WlSurface::from_id(&connection, id).ok()?);
        Some(Self {
            queue,
            surface,
            connection,
            pending: Pending(false),
            driver_waits,
            refusals: 0,
            owes_frame: false,
            _window: window.clone(),
        })
    }

    /// The host's event loop may not be turning, so this reads the socket too. It does not wait for it.
    fn take_events(&mut self) {
        if let Some(guard) = self.queue.prepare_read()
            && poll(&mut [PollFd::new(&guard.connection_fd(), PollFlags::IN)], Some(&Timespec::default())) == Ok(1)
        {
            _ = guard.read();
        }
        // If the connection is broken, the surface says so when it is next used.
        if self.queue.dispatch_pending(&mut self.pending).is_err() {
            self.pending.0 = false;
        }
    }
}

impl Throttle for FrameCallbacks {
    /// A compositor may wait for a frame of the new size before it shows the window.
    fn allows_frame(&mut self, is_resized: bool) -> bool {
        if self.pending.0 {
            _ = self.connection.flush();
            self.take_events();
        }
        self.refusals = if self.pending.0 { self.refusals.saturating_add(1) } else { 0 };
        self.owes_frame |= !self.driver_waits && (is_resized || self.refusals == REFUSALS_BEFORE_REPEAT);
        !self.pending.0 || self.owes_frame
    }

    fn before_present(&mut self) {
        self.owes_frame = false;
        if !std::mem::replace(&mut self.pending.0, true) {
            self.surface.frame(&self.queue.handle(), ());
        }
    }
}
