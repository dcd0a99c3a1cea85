//! The back end, and getting another when its device or surface is lost. The renderer keeps all that the new one
//! needs, so the simulation never hears of it.

use std::sync::Arc;
use std::time::Duration;

use fourfold_core::catching;
use fourfold_render::{Backend, HostDispatcher};

use super::{Latest, Shared};
use crate::{Capabilities, ErrorCode, GpuEvent, Result, Size, ViewId, Warning, WarningCode};

/// A GPU that is being reset, or is waking from sleep, is asked again this often.
const RETRY: Duration = Duration::from_millis(500);

/// Opens a back end. It holds the window, if there is one, and the driver keeps a clone until its threads have
/// ended, so that no worker drops the window.
pub(crate) type Opener = Arc<dyn Fn() -> Result<Box<dyn Backend>> + Send + Sync>;

/// What a target draws to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TargetKind {
    Offscreen,
    /// Only the host's thread may open it, as is so on macOS and Windows. On X11, the driver shares its connection with the host's
    /// event loop.
    Window {
        on_x11: bool,
    },
    HostsDevice,
}

/// A target that has been opened once.
pub(crate) struct Opened {
    pub(crate) backend: Box<dyn Backend>,
    pub(crate) opener: Opener,
    pub(crate) kind: TargetKind,
    #[cfg(feature = "winit")]
    pub(crate) window: Option<Arc<winit::window::Window>>,
    pub(crate) frame_rate: Option<f64>,
}

pub(super) struct Gpu {
    view: ViewId,
    kind: TargetKind,
    backend: Option<Box<dyn Backend>>,
    dispatcher: HostDispatcher,
    opened: Latest<Result<Box<dyn Backend>>>,
    /// What the host has yet to be told.
    pub(super) events: Vec<GpuEvent>,
    /// While there is no back end, when to ask for one, or `None` if that is under way.
    ask_at: Option<Duration>,
    /// The earliest that it may ask again, so that a GPU which keeps failing is not rebuilt in a tight loop.
    not_before: Duration,
    /// Last, since its going tells the host that no surface is left on the window.
    opener: Opener,
}

impl Gpu {
    pub(super) fn new(
        view: ViewId,
        target: Opened,
        dispatcher: HostDispatcher,
        opened: Latest<Result<Box<dyn Backend>>>,
        shared: &Shared,
    ) -> Self {
        let Opened { backend, opener, kind, .. } = target;
        let mut gpu = Self {
            view,
            kind,
            backend: None,
            opener,
            dispatcher,
            opened,
            events: Vec::new(),
            ask_at: None,
            not_before: Duration::ZERO,
        };
        gpu.take_on(backend, shared);
        gpu
    }

    fn take_on(&mut self, mut backend: Box<dyn Backend>, shared: &Shared) -> Capabilities {
        let capabilities = backend.capabilities();
        backend.set_dispatcher(self.dispatcher.clone());
        shared.set_capabilities(self.view, capabilities.clone());
        (self.backend, self.ask_at) = (Some(backend), None);
        capabilities
    }

    /// Takes on a back end after the first, and tells the host.
    fn resume_on(&mut self, backend: Box<dyn Backend>, shared: &Shared) {
        let restored = GpuEvent::Restored(self.take_on(backend, shared));
        self.events.push(restored);
    }

    /// Moves to another target.
    pub(super) fn replace(&mut self, target: Opened, shared: &Shared) {
        self.resume_on(target.backend, shared);
        // The old opener may hold the last reference to a window.
        let old = std::mem::replace(&mut self.opener, target.opener);
        self.dispatcher.post(move || drop(old));
        self.kind = target.kind;
    }

    /// Uses the back end. `None` means that it is lost, whether before the call or in it.
    pub(super) fn call<T>(
        &mut self,
        shared: &Shared,
        call: impl FnOnce(&mut dyn Backend) -> Result<T>,
    ) -> Result<Option<T>> {
        let outcome = self.backend.as_mut().map(|backend| call(&mut **backend)).transpose();
        if self.kind == (TargetKind::Window { on_x11: true }) {
            // While the driver waits for a reply, it moves the host's input events from the socket to a queue. An event loop
            // that sleeps on the socket would not see them until the next one came.
            shared.wake_host();
        }
        match outcome {
            Err(error) if error.code() == ErrorCode::DeviceLost => {
                (self.backend, self.ask_at) = (None, Some(self.not_before));
                shared.forget_gpu(self.view);
                shared.warn(&Warning::new(
                    WarningCode::Degraded,
                    None,
                    format!("{error:#}. Drawing resumes once it is back"),
                ));
                self.events.push(GpuEvent::Lost(format!("{error:#}")));
                Ok(None)
            }
            outcome => outcome,
        }
    }

    pub(super) fn check_size(&self, size: Size) -> Result<()> {
        self.backend.as_ref().map_or(Ok(()), |backend| backend.check_size(size))
    }

    pub(super) fn backend(&self) -> Option<&dyn Backend> {
        self.backend.as_deref()
    }

    pub(super) fn is_lost(&self) -> bool {
        self.backend.is_none()
    }

    /// Whether a refused frame may be there in a moment, once a compositor has asked for it or a swapchain is ready.
    pub(super) fn is_awaiting_window(&self) -> bool {
        matches!(self.kind, TargetKind::Window { .. }) && !self.is_lost()
    }

    /// Whether a refused frame means only that the host has yet to submit those before it.
    pub(super) fn is_awaiting_host(&self) -> bool {
        self.kind == TargetKind::HostsDevice && !self.is_lost()
    }

    pub(super) fn break_device(&mut self) {
        self.backend.iter_mut().for_each(|backend| backend.break_device());
    }

    /// Works towards a new back end, and returns whether one has just arrived.
    pub(super) fn restore(&mut self, shared: &Shared) -> bool {
        let now = shared.now();
        if self.ask_at.take_if(|at| *at <= now).is_some() {
            self.not_before = now + RETRY;
            let (opener, opened) = (self.opener.clone(), self.opened.clone());
            let open = move || {
                // Drivers panic on a window that has been destroyed.
                let backend = catching(|| opener());
                opened.update(|opened| *opened = Some(backend));
            };
            if matches!(self.kind, TargetKind::Window { .. }) { self.dispatcher.post(open) } else { open() }
        }
        match self.opened.take().filter(|_| self.backend.is_none()) {
            Some(Ok(backend)) => {
                self.resume_on(backend, shared);
                return true;
            }
            Some(Err(_)) => self.ask_at = Some(self.not_before),
            None => {}
        }
        false
    }

    pub(super) fn deadline(&self) -> Option<Duration> {
        self.ask_at
    }
}
