//! The host's end of each view, and the channels that join a view to the three actors that it concerns.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use fourfold_core::{Extent, require};
use fourfold_render::{Cadence, HostDispatcher};

use super::gpu::Gpu;
use super::input::{FromHost, ViewChannels};
use super::simulation::Feed;
use super::view_renderer::{InputLink, ViewChange, ViewRenderer};
use super::{Driver, HostOutputs, Latest, Mailbox, Opened, Opener, PATIENCE, Reply, Shared, Waker};
use crate::target::Quality;
#[cfg(feature = "winit")]
use crate::winit_030::WindowServices;
use crate::{Error, ErrorCode, Result, Size, Target, ViewId};

/// Each window has a GPU device of its own.
const VIEW_LIMIT: usize = 64;
const NO_WINDOW: &str = "the main view is not in a winit window, so it has no title and cannot fill a monitor";

struct Link {
    changes: Latest<ViewChange>,
    /// Keeps the window until the renderer has let go of it.
    opener: Opener,
    notices: HostOutputs,
    #[cfg(feature = "winit")]
    services: Option<WindowServices>,
    on_hosts_device: bool,
    /// Whether its [`ViewGuard`] has been dropped. The rest of the view then goes in the host's next call.
    is_dropped: Arc<AtomicBool>,
}

/// Closes a view when it is dropped, without the runtime at hand.
#[cfg(feature = "egui")]
pub(crate) struct ViewGuard {
    changes: Latest<ViewChange>,
    is_dropped: Arc<AtomicBool>,
    host_waker: Arc<Waker>,
}

#[cfg(feature = "egui")]
impl Drop for ViewGuard {
    fn drop(&mut self) {
        self.is_dropped.store(true, Ordering::Release);
        self.changes.update(|pending| pending.get_or_insert_default().close = Some(Reply::new(None).0));
        self.host_waker.wake();
    }
}

impl Link {
    fn is_dropped(&self) -> bool {
        self.is_dropped.load(Ordering::Acquire)
    }
}

pub(super) struct Views {
    pub(super) quality: Quality,
    pub(super) settings: fourfold_render::Settings,
    pub(super) cadence: Cadence,
    pub(super) host_waker: Arc<Waker>,
    pub(super) input_waker: Arc<Waker>,

    pub(super) render_waker: Arc<Waker>,
    pub(super) dispatcher: HostDispatcher,
    /// Views on their way to the render runner.
    pub(super) arrivals: Latest<Vec<ViewRenderer>>,
    pub(super) links: Links,
}

#[derive(Default)]
pub(super) struct Links {
    open: BTreeMap<ViewId, Link>,
    issued: u64,
    /// Those of targets that have been replaced or removed, until the renderer has let go of them.
    retired: Vec<Opener>,
}

impl Views {
    /// Makes a view's three ends.
    pub(super) fn wire(
        &mut self,
        mut target: Opened,
        extent: Extent,
        shared: &Shared,
    ) -> (ViewRenderer, ViewChannels, Feed) {
        let id = ViewId::nth(self.links.issued);
        self.links.issued += 1;
        let render = &self.render_waker;
        let (to_settle, settles) = Mailbox::new(1, render);
        let (overlay, changes, seen) = (Latest::new(Some(render)), Latest::new(Some(render)), Latest::new(None));

        let notices = HostOutputs::new(self.host_waker.clone());
        self.link(id, (changes.clone(), notices.clone()), &mut target, shared);
        let channels = ViewChannels { seen: seen.clone(), notices, overlay: overlay.clone() };
        let interval = target.frame_rate.map(|rate| Duration::from_secs_f64(rate.recip()));
        let frame_interval = interval.unwrap_or(self.settings.frame_interval);
        let screen = ViewRenderer {
            id,
            settings: fourfold_render::Settings { extent, frame_interval, ..self.settings },
            gpu: Gpu::new(id, target, self.dispatcher.clone(), Latest::new(Some(&self.render_waker)), shared),
            visible: true,
            size: extent.size,
            refused_since: None,
            held_since: None,
            settles,
            settling: None,
            is_blocked: false,
            captures: Vec::new(),
            played: 0,
            changes,
            overlay,
            to_input: InputLink { seen, input_waker: self.input_waker.clone(), told: Default::default() },
        };
        (screen, channels, Feed { settles: to_settle, settling: None })
    }

    fn link(
        &mut self,
        id: ViewId,
        (changes, notices): (Latest<ViewChange>, HostOutputs),
        target: &mut Opened,
        shared: &Shared,
    ) {
        let link = Link {
            changes,
            notices,
            opener: target.opener.clone(),
            #[cfg(feature = "winit")]
            services: target.window.take().map(WindowServices::new),
            on_hosts_device: target.kind == super::TargetKind::HostsDevice,
            is_dropped: self.links.open.get(&id).map(|old| old.is_dropped.clone()).unwrap_or_default(),
        };
        self.links.retired.extend(self.links.open.insert(id, link).map(|old| old.opener));
        self.note_dependence(shared);
    }

    fn unlink(&mut self, id: ViewId, shared: &Shared) {
        self.links.retired.extend(self.links.open.remove(&id).map(|link| link.opener));
        self.note_dependence(shared);
    }

    /// Drops the windows that nothing else has, here on the host's thread.
    pub(super) fn sweep(&mut self) {
        self.links.retired.retain(|opener| Arc::strong_count(opener) > 1);
    }

    fn note_dependence(&self, shared: &Shared) {
        let lockstep = self.cadence == Cadence::EveryStep;
        let host_draws = self.render_waker.is_hosts();
        shared.set_steps_need_host(lockstep && self.links.open.values().any(|link| host_draws || link.on_hosts_device));
    }
}

impl Driver {
    /// Oldest first.
    pub(crate) fn views(&self) -> impl Iterator<Item = ViewId> {
        self.views.links.open.iter().filter(|(_, link)| !link.is_dropped()).map(|(&id, _)| id)
    }

    /// For a view that exists.
    #[cfg(feature = "egui")]
    pub(crate) fn guard_view(&self, id: ViewId) -> ViewGuard {
        let Link { changes, is_dropped, .. } = &self.views.links.open[&id];
        ViewGuard {
            changes: changes.clone(),
            is_dropped: is_dropped.clone(),
            host_waker: self.views.host_waker.clone(),
        }
    }

    /// Takes each view whose guard has been dropped out of the input actor and the simulation.
    pub(super) fn forget_dropped_views(&mut self) -> Result<()> {
        while let Some((&id, _)) = self.views.links.open.iter().find(|(_, link)| link.is_dropped()) {
            self.views.unlink(id, &self.shared);
            self.post(FromHost::CloseView(id))?;
        }
        Ok(())
    }

    #[cfg(feature = "winit")]
    pub(crate) fn windows(&self) -> impl Iterator<Item = (ViewId, &WindowServices)> {
        self.views.links.open.iter().filter_map(|(id, link)| Some((*id, link.services.as_ref()?)))
    }

    #[cfg(feature = "winit")]
    pub(crate) fn services(&mut self, id: ViewId) -> Option<&mut WindowServices> {
        self.views.links.open.get_mut(&id)?.services.as_mut()
    }

    /// Has each of winit's windows do what its view wants.
    #[cfg(feature = "winit")]
    pub(super) fn serve_windows(&mut self) {
        let follows_monitor = self.views.quality.frame_rate.is_none();
        for Link { services, notices, changes, .. } in self.views.links.open.values_mut() {
            let Some(services) = services else { continue };
            services.serve(notices, &self.shared);
            if follows_monitor && let Some(rate) = services.take_refresh_rate() {
                changes.update(|pending| pending.get_or_insert_default().frame_rate = Some(rate));
            }
        }
        // A host may add its first view after the start.
        let Some(main) = self.views.links.open.values_mut().next() else { return };
        match (self.shared.take_window_change(), &mut main.services) {
            (Some(change), Some(services)) => services.change(change),
            (Some(_), None) => self.shared.ignore(NO_WINDOW.into()),
            (None, _) => {}
        }
    }

    #[cfg(not(feature = "winit"))]
    pub(super) fn serve_windows(&mut self) {
        self.shared.take_window_change().into_iter().for_each(|_| self.shared.ignore(NO_WINDOW.into()));
    }

    /// Those of a view that exists.
    pub(crate) fn notices(&self, id: ViewId) -> &HostOutputs {
        &self.views.links.open[&id].notices
    }

    pub(crate) fn check_view(&self, id: ViewId) -> Result<()> {
        let stale = || Error::new(ErrorCode::StaleHandle, format!("{id} was removed, or never existed here"));
        self.views.links.open.get(&id).filter(|link| !link.is_dropped()).map(drop).ok_or_else(stale)
    }

    pub(crate) fn change_view(&self, id: ViewId, change: impl FnOnce(&mut ViewChange)) {
        if let Some(link) = self.views.links.open.get(&id) {
            link.changes.update(|pending| change(pending.get_or_insert_default()));
        }
    }

    fn open(&self, target: Target, size: Size) -> Result<Opened> {
        self.shared.check()?;
        let opened = target.open(&self.views.quality, size, |warning| self.shared.warn(warning))?;
        opened.ok_or_else(|| Error::new(ErrorCode::InvalidValue, "a view needs a target other than `Target::none`"))
    }

    pub(crate) fn add_view(&mut self, target: Target, size: Size) -> Result<ViewId> {
        require!(self.views().count() < VIEW_LIMIT, "a runtime has at most {VIEW_LIMIT} views");
        let target = self.open(target, size)?;
        let (screen, channels, feed) = self.views.wire(target, Extent { size, scale_factor: 1.0 }, &self.shared);
        let id = screen.id;
        self.views.arrivals.update(|arrivals| arrivals.get_or_insert_default().push(screen));
        self.post(FromHost::OpenView(id, channels, feed)).map(|()| id)
    }

    pub(crate) fn retarget(&mut self, id: ViewId, target: Target) -> Result<()> {
        let mut target = self.open(target, Size::new(1, 1))?;
        let Link { changes, notices, .. } = &self.views.links.open[&id];
        self.views.link(id, (changes.clone(), notices.clone()), &mut target, &self.shared);
        self.change_view(id, |view| (view.target, view.visible) = (Some(target), Some(true)));
        Ok(())
    }

    pub(crate) fn remove_view(&mut self, id: ViewId) -> Result<()> {
        self.check_view(id)?;
        self.post(FromHost::CloseView(id))?;
        let (reply, closed) = Reply::new(Some(self.thread_group.waker.clone()));
        self.change_view(id, |view| view.close = Some(reply));
        self.views.unlink(id, &self.shared);
        if self.drive_until(Some(Instant::now() + PATIENCE), |_| closed.try_recv().ok())?.is_none() {
            let message = format!("the renderer did not let go of {id} within {PATIENCE:?}");
            return Err(Error::new(ErrorCode::InvalidApplicationState, message));
        }
        self.views.sweep();
        Ok(())
    }
}
