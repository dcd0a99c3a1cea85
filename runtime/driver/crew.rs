//! The stations that share a thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use fourfold_messages::panic_message;

use super::{Bell, Shared};
use crate::{Error, ErrorCode, Result};

/// An actor with its channels.
pub(super) trait Station: Send {
    /// The actor, as errors name it.
    fn name(&self) -> &'static str;

    /// Does what is due without waiting for a message, and returns when more will be.
    fn poll(&mut self, shared: &Shared) -> Result<Option<Duration>>;
}

pub(super) struct Crew {
    pub(super) bell: Arc<Bell>,
    pub(super) stations: Vec<Box<dyn Station>>,
}

impl Crew {
    /// Gives each station a turn, and returns the earliest deadline. A failure stops the whole runtime.
    pub(super) fn poll(&mut self, shared: &Shared) -> Option<Instant> {
        self.bell.begin_work();
        let mut deadline = None;
        for station in self.stations.iter_mut().take_while(|_| !shared.is_stopped()) {
            let panicked = |message: &str| Error::new(ErrorCode::Panicked, format!("panicked: {message}"));
            let outcome = catch_unwind(AssertUnwindSafe(|| station.poll(shared)));
            match outcome.unwrap_or_else(|panic| Err(panicked(panic_message(&*panic)))) {
                Ok(due) => deadline = deadline.into_iter().chain(due).min(),
                Err(error) => shared.stop(Some(error.context(format_args!("in the {} actor", station.name())))),
            }
        }
        if shared.is_stopped() {
            self.dismiss();
        }
        if self.bell.end_work() { Some(Instant::now()) } else { deadline.map(|due| shared.instant(due)) }
    }

    /// The life of one of our threads.
    pub(super) fn work(mut self, shared: &Shared) {
        while !self.stations.is_empty() {
            let deadline = self.poll(shared);
            if !shared.is_stopped() {
                self.bell.wait(deadline);
            }
        }
    }

    /// Drops the stations, and with them their channels and whatever waits in those.
    pub(super) fn dismiss(&mut self) {
        self.stations.clear();
    }
}
