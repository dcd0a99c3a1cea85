//! The back end, and getting another when its device or surface is lost. The renderer keeps all that the new one
//! needs, so the simulation never hears of it.

use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::Receiver;
use fourfold_render::Backend;

use super::crew::Station;
use super::{Latest, Mailbox, Shared};
use crate::{ErrorCode, GpuEvent, Result, Size, Warning, WarningCode};

/// A GPU that is being reset, or is waking from sleep, is asked again this often.
const RETRY: Duration = Duration::from_millis(500);

/// Opens a back end. It holds the window, if there is one, and the driver keeps a clone until its threads have
/// ended, so that no worker drops the window.
pub(crate) type Opener = Arc<dyn Fn(Size) -> Result<Box<dyn Backend>> + Send + Sync>;
pub(crate) type GpuHook = Box<dyn FnMut(&GpuEvent) + Send>;

/// A target that has been opened once.
pub(crate) struct Opened {
    pub(crate) backend: Box<dyn Backend>,
    pub(crate) opener: Opener,
    /// Whether only the host's thread may open it, as is so of a window on macOS and Windows.
    pub(crate) on_host: bool,
}

/// Opens back ends on the host's thread, for the renderer.
pub(super) struct SurfaceStation {
    pub(super) opener: Opener,
    pub(super) wanted: Receiver<Size>,
    pub(super) opened: Latest<Result<Box<dyn Backend>>>,
}

impl Station for SurfaceStation {
    fn name(&self) -> &'static str {
        "render"
    }

    fn poll(&mut self, _: &Shared) -> Result<Option<Duration>> {
        if let Ok(size) = self.wanted.try_recv() {
            let backend = (self.opener)(size);
            self.opened.update(|opened| *opened = Some(backend));
        }
        Ok(None)
    }
}

pub(super) enum Source {
    Here(Opener),
    Host { wanted: Mailbox<Size>, opened: Latest<Result<Box<dyn Backend>>> },
}

pub(super) struct Gpu {
    backend: Option<Box<dyn Backend>>,
    source: Source,
    on_event: GpuHook,
    /// While there is no back end, when to ask for one, or `None` if the host has been asked.
    ask_at: Option<Duration>,
    /// The earliest that it may ask again, so that a GPU which keeps failing is not rebuilt in a tight loop.
    not_before: Duration,
}

impl Gpu {
    pub(super) fn new(backend: Box<dyn Backend>, source: Source, on_event: GpuHook) -> Self {
        Self { backend: Some(backend), source, on_event, ask_at: None, not_before: Duration::ZERO }
    }

    /// Uses the back end. `None` means that it is lost, whether before the call or in it.
    pub(super) fn call<T>(
        &mut self,
        shared: &Shared,
        call: impl FnOnce(&mut dyn Backend) -> Result<T>,
    ) -> Result<Option<T>> {
        match self.backend.as_mut().map(|backend| call(&mut **backend)).transpose() {
            Err(error) if error.code() == ErrorCode::DeviceLost => {
                (self.backend, self.ask_at) = (None, Some(self.not_before));
                shared.set_capabilities(None);
                shared.warn(&Warning::new(
                    WarningCode::Degraded,
                    None,
                    format!("{error:#}. Drawing resumes once it is back"),
                ));
                (self.on_event)(&GpuEvent::Lost(format!("{error:#}")));
                Ok(None)
            }
            outcome => outcome,
        }
    }

    pub(super) fn check_size(&self, size: Size) -> Result<()> {
        self.backend.as_ref().map_or(Ok(()), |backend| backend.check_size(size))
    }

    pub(super) fn break_device(&mut self) {
        self.backend.iter_mut().for_each(|backend| backend.break_device());
    }

    /// Works towards a new back end, and returns whether one has just arrived.
    pub(super) fn restore(&mut self, shared: &Shared) -> bool {
        // The size is checked for each frame, so any that fits will do here.
        let (now, size) = (shared.now(), Size::new(1, 1));
        let asking = self.ask_at.take_if(|at| *at <= now).is_some();
        if asking {
            self.not_before = now + RETRY;
        }
        let answer = match &self.source {
            Source::Here(opener) => asking.then(|| opener(size)),
            Source::Host { wanted, opened } => {
                if asking {
                    wanted.send(size);
                }
                opened.take()
            }
        };
        match answer {
            Some(Ok(backend)) => {
                shared.set_capabilities(Some(backend.capabilities()));
                (self.on_event)(&GpuEvent::Restored(backend.capabilities()));
                self.backend = Some(backend);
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
