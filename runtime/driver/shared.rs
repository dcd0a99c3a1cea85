//! What every thread of a runtime can see: the clock, the figures, and whether and why it has stopped.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{Bell, Threads};
use crate::{Capabilities, Error, ErrorCode, Result, Stats, Warning};

pub(crate) struct Shared {
    epoch: Instant,
    stats: Mutex<Stats>,
    capabilities: Mutex<Option<Capabilities>>,
    /// Set once, by the first failure or by the host.
    stopped: OnceLock<Error>,
    finished: AtomicBool,
    halted: AtomicBool,
    simulation_thread: Mutex<Option<ThreadId>>,
    threads: Mutex<Threads>,
    /// The host's is first.
    bells: Vec<Arc<Bell>>,
    on_warning: Box<dyn Fn(&Warning) + Send + Sync>,
}

fn stopped_by_host() -> Error {
    Error::new(ErrorCode::InvalidApplicationState, "the runtime has stopped")
}

impl Shared {
    pub(super) fn new(
        threads: Threads,
        bells: Vec<Arc<Bell>>,
        on_warning: Box<dyn Fn(&Warning) + Send + Sync>,
    ) -> Self {
        let (stats, capabilities, stopped, finished, halted, simulation_thread) = Default::default();
        Self {
            epoch: Instant::now(),
            stats,
            capabilities,
            stopped,
            finished,
            halted,
            simulation_thread,
            threads: Mutex::new(threads),
            bells,
            on_warning,
        }
    }

    /// The time as actors count it.
    pub(super) fn now(&self) -> Duration {
        self.epoch.elapsed()
    }

    pub(super) fn instant(&self, time: Duration) -> Instant {
        self.epoch + time
    }

    pub(crate) fn stats(&self) -> Stats {
        Stats { real_time: self.now(), ..*self.stats.lock() }
    }

    pub(super) fn update_stats(&self, update: impl FnOnce(&mut Stats)) {
        update(&mut self.stats.lock());
    }

    pub(crate) fn capabilities(&self) -> Option<Capabilities> {
        self.capabilities.lock().clone()
    }

    pub(super) fn set_capabilities(&self, capabilities: Option<Capabilities>) {
        *self.capabilities.lock() = capabilities;
    }

    pub(crate) fn warn(&self, warning: &Warning) {
        (self.on_warning)(warning);
    }

    /// Starts a thread that stopping will wait for.
    pub(crate) fn spawn(&self, name: &str, work: impl FnOnce() + Send + 'static) -> Result<()> {
        let mut threads = self.threads.lock();
        self.check()?;
        threads.spawn(name, work)
    }

    pub(super) fn join_threads(&self, deadline: Instant) -> Result<()> {
        let mut threads = std::mem::take(&mut *self.threads.lock());
        threads.join(deadline)
    }

    /// Tells every thread to stop. Only the first cause is kept, since later ones follow from it.
    pub(super) fn stop(&self, failure: Option<Error>) {
        if self.stopped.set(failure.unwrap_or_else(stopped_by_host)).is_ok() {
            self.bells.iter().for_each(|bell| bell.ring());
        }
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.stopped.get().is_some()
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.stopped.get().cloned().map_or(Ok(()), Err)
    }

    pub(crate) fn cause_of_stop(&self) -> Error {
        self.stopped.get().cloned().unwrap_or_else(stopped_by_host)
    }

    pub(super) fn set_progress(&self, finished: bool, halted: bool) {
        let before = (self.finished.swap(finished, Ordering::AcqRel), self.halted.swap(halted, Ordering::AcqRel));
        if before != (finished, halted) {
            self.bells[0].ring();
        }
    }

    /// Whether steps have ceased, for good or until a message says otherwise.
    pub(crate) fn is_halted(&self) -> bool {
        self.halted.load(Ordering::Acquire)
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.finished.load(Ordering::Acquire)
    }

    pub(super) fn simulate_here(&self) {
        *self.simulation_thread.lock() = Some(thread::current().id());
    }

    /// Refuses a wait for the simulation that would never end.
    pub(crate) fn check_may_wait(&self) -> Result<()> {
        self.check()?;
        if *self.simulation_thread.lock() == Some(thread::current().id()) {
            let message = "a handle cannot wait for the simulation on the thread that runs the simulation";
            return Err(Error::new(ErrorCode::InvalidApplicationState, message));
        }
        Ok(())
    }
}
