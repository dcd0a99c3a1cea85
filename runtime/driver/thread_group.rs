//! The runners that share a thread.

use std::sync::Arc;
use std::time::{Duration, Instant};

use fourfold_core::catching;

use super::{Shared, Waker};
use crate::Result;

/// An actor with its channels.
pub(super) trait Runner: Send {
    /// The actor, as errors name it.
    fn name(&self) -> &'static str;

    /// Whether its turn is always short, and runs none of the application's systems or handlers.
    fn is_relay(&self) -> bool {
        false
    }

    /// Does what is due without waiting for a message, and returns when more will be.
    fn poll(&mut self, shared: &Shared) -> Result<Option<Duration>>;
}

pub(super) struct ThreadGroup {
    pub(super) waker: Arc<Waker>,
    pub(super) runners: Vec<Box<dyn Runner>>,
}

fn take_turn(runner: &mut dyn Runner, shared: &Shared) -> Option<Duration> {
    let outcome = catching(|| runner.poll(shared));
    outcome.map_err(|error| shared.stop(Some(error.context(format_args!("in the {} actor", runner.name()))))).ok()?
}

impl ThreadGroup {
    /// Gives each runner a turn, and returns the earliest deadline. A failure stops the whole runtime.
    pub(super) fn poll(&mut self, shared: &Shared) -> Option<Instant> {
        self.waker.begin_work();
        let mut deadline = None;
        for runner in self.runners.iter_mut().take_while(|_| !shared.is_stopped()) {
            deadline = deadline.into_iter().chain(take_turn(&mut **runner, shared)).min();
        }
        if shared.is_stopped() {
            self.dismiss();
        }
        if self.waker.end_work() { Some(Instant::now()) } else { deadline.map(|due| shared.instant(due)) }
    }

    /// Gives a turn to the runners that only pass things on. The wake-up stays pending, so their deadlines are not lost.
    pub(super) fn poll_relays(&mut self, shared: &Shared) {
        for runner in self.runners.iter_mut().filter(|runner| runner.is_relay()) {
            take_turn(&mut **runner, shared);
        }
    }

    /// The life of one of our threads.
    pub(super) fn work(mut self, shared: &Shared) {
        while !self.runners.is_empty() {
            let deadline = self.poll(shared);
            if !shared.is_stopped() {
                self.waker.wait(deadline);
            }
        }
    }

    /// Drops the runners, and with them their channels and whatever waits in those.
    pub(super) fn dismiss(&mut self) {
        self.runners.clear();
    }
}
