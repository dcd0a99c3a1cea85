//! Puts the actors on threads and joins them with channels. A runner is an actor with its channels, and a thread group is
//! the runners of one thread. All of fourfold's threads, channels and clocks are here.

mod animation;
mod background;
pub(crate) mod blocking;
#[cfg(feature = "gamepad")]
mod gamepads;
mod gpu;
mod input;
mod mail;
mod notices;
mod pools;
mod recording_file;
mod render;
mod request;
mod shared;
mod simulation;
mod stream;
mod tasks;
#[cfg(test)]
mod tests;
mod thread_group;
mod threads;
mod view_renderer;
mod views;
mod waker;
mod watchers;
mod wiring;

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::TrySendError;

pub(crate) use gpu::{Opened, Opener, TargetKind};
pub(crate) use mail::Reply;
pub(crate) use notices::HostOutputs;
pub(crate) use request::{Intent, Request};
#[cfg(feature = "winit")]
pub(crate) use shared::WindowChange;
pub(crate) use shared::{RuntimeLink, Shared};
pub(crate) use view_renderer::Settle;
#[cfg(feature = "egui")]
pub(crate) use views::ViewGuard;
pub(crate) use waker::Waker;
pub(crate) use watchers::Watcher;
pub(crate) use wiring::{Hooks, Plan, RecordOrReplay};

use crate::{Error, ErrorCode, Handle, InputEvent, Result, ViewId};
use input::FromHost;
use mail::{Latest, Mailbox};
use thread_group::ThreadGroup;
use threads::Threads;
use views::Views;

/// How long the host waits for an actor that is stuck in the application's code or in a GPU driver.
const PATIENCE: Duration = Duration::from_secs(15);
/// The same at the end of a run that a software driver draws, which compiles shaders slowly and as it draws.
const SOFTWARE_PATIENCE: Duration = Duration::from_secs(120);
/// After that, how long the others get.
const GRACE: Duration = Duration::from_secs(1);

/// The host's end of a running set of actors.
pub(crate) struct Driver {
    pub(crate) shared: Arc<Shared>,
    thread_group: ThreadGroup,
    input: Mailbox<FromHost>,
    pub(crate) handle: Handle,
    /// Keeps the windows until the threads have ended.
    views: Views,
    /// The platform reports changes to the user's preferences for as long as this is kept.
    #[cfg(feature = "accessibility")]
    pub(crate) preferences: Option<mundy::Subscription>,
}

impl Driver {
    pub(crate) fn advance(&mut self) -> Result<Option<Instant>> {
        self.shared.host_here();
        self.forget_dropped_views()?;
        let deadline = self.thread_group.poll(&self.shared);
        self.views.sweep();
        self.serve_windows();
        self.shared.check().map(|()| deadline)
    }

    pub(crate) fn input(&mut self, view: Option<ViewId>, event: InputEvent) -> Result<()> {
        self.post(FromHost::Event(view, event, self.shared.now()))
    }

    /// A way to send input that belongs to no view, from any thread.
    #[cfg(any(feature = "gamepad", feature = "accessibility"))]
    pub(crate) fn input_sender(&self) -> impl Fn(InputEvent) + Send + Sync + use<> {
        let (shared, input) = (self.shared.clone(), self.input.clone());
        move |event| input.send(FromHost::Event(None, event, shared.now()))
    }

    /// Sends a request by way of the input actor, so that it cannot overtake input.
    pub(crate) fn request(&mut self, request: Request) -> Result<()> {
        self.post(FromHost::Request(request))
    }

    fn post(&mut self, mut message: FromHost) -> Result<()> {
        self.shared.check()?;
        let began = Instant::now();
        while let Err(TrySendError::Full(returned)) = self.input.try_send(message) {
            if began.elapsed() > PATIENCE {
                let message = format!("the simulation has taken nothing from its full queue for {PATIENCE:?}");
                return Err(Error::new(ErrorCode::QueueFull, message));
            }
            message = returned;
            self.advance()?;
            self.thread_group.waker.wait(Some(Instant::now() + Duration::from_micros(100)));
        }
        // The host may not call again for a long time, and what it has sent must not wait for that.
        self.thread_group.poll_relays(&self.shared);
        self.shared.check()
    }

    /// Where an answer goes that wakes the host, and where it comes out.
    pub(crate) fn reply<T>(&self) -> (Reply<T>, flume::Receiver<Result<T>>) {
        Reply::new(Some(self.thread_group.waker.clone()))
    }

    /// Sends a request, and does the host's work until the answer comes.
    pub(crate) fn call<T>(&mut self, request: impl FnOnce(Reply<T>) -> Request) -> Result<T> {
        self.call_until(None, request)
    }

    /// As [`Self::call`], for a run that is ending. If the answer is too long in coming, it stops the threads.
    pub(crate) fn last_call<T>(&mut self, request: impl FnOnce(Reply<T>) -> Request) -> Result<T> {
        self.call_until(Some(self.patience()), request)
    }

    fn patience(&self) -> Duration {
        if self.shared.draws_in_software() { SOFTWARE_PATIENCE } else { PATIENCE }
    }

    fn call_until<T>(&mut self, patience: Option<Duration>, request: impl FnOnce(Reply<T>) -> Request) -> Result<T> {
        let deadline = patience.map(|patience| Instant::now() + patience);
        let (reply, answer) = self.reply();
        self.request(request(reply))?;
        self.drive_until(deadline, |_| answer.try_recv().ok())?.unwrap_or_else(|| {
            self.stop_within(GRACE)?;
            let message = format!("the run did not end within {:?}", patience.unwrap_or_default());
            Err(Error::new(ErrorCode::InvalidApplicationState, message))
        })
    }

    /// Does the host's work until `done` gives a value or the deadline passes.
    pub(crate) fn drive_until<T>(
        &mut self,
        deadline: Option<Instant>,
        done: impl Fn(&Shared) -> Option<T>,
    ) -> Result<Option<T>> {
        loop {
            let next = self.advance()?;
            let outcome = done(&self.shared);
            if outcome.is_some() || deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                // The host has not seen the deadline that this call was given.
                if next.is_some() {
                    self.thread_group.waker.call_waker();
                }
                return Ok(outcome);
            }
            self.thread_group.waker.wait(next.into_iter().chain(deadline).min());
        }
    }

    pub(crate) fn shut_down(&mut self) -> Result<()> {
        self.stop_within(self.patience())
    }

    fn stop_within(&mut self, patience: Duration) -> Result<()> {
        self.shared.stop(None);
        self.thread_group.dismiss();
        self.shared.join_threads(Instant::now() + patience)
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // There is nobody to tell of a thread that would not stop. `Runtime::finish` reports one.
        _ = self.shut_down();
    }
}
