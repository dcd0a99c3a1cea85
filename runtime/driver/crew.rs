//! The stations that share a thread.

use std::sync::Arc;
use std::time::{Duration, Instant};

use fourfold_messages::catching;

use super::{Bell, Shared};
use crate::Result;

/// An actor with its channels.
pub(super) trait Station: Send {
    /// The actor, as errors name it.
    fn name(&self) -> &'static str;

    /// Whether its turn is always short, and runs none of the application's systems or handlers.
    fn is_relay(&self) -> bool {
        false
    }

    /// Does what is due without waiting for a message, and returns when more will be.
    fn poll(&mut self, shared: &Shared) -> Result<Option<Duration>>;
}

pub(super) struct Crew {
    pub(super) bell: Arc<Bell>,
    pub(super) stations: Vec<Box<dyn Station>>,
}

fn take_turn(station: &mut dyn Station, shared: &Shared) -> Option<Duration> {
    let outcome = catching(|| station.poll(shared));
    outcome.map_err(|error| shared.stop(Some(error.context(format_args!("in the {} actor", station.name()))))).ok()?
}

impl Crew {
    /// Gives each station a turn, and returns the earliest deadline. A failure stops the whole runtime.
    pub(super) fn poll(&mut self, shared: &Shared) -> Option<Instant> {
        self.bell.begin_work();
        let mut deadline = None;
        for station in self.stations.iter_mut().take_while(|_| !shared.is_stopped()) {
            deadline = deadline.into_iter().chain(take_turn(&mut **station, shared)).min();
        }
        if shared.is_stopped() {
            self.dismiss();
        }
        if self.bell.end_work() { Some(Instant::now()) } else { deadline.map(|due| shared.instant(due)) }
    }

    /// Gives a turn to the stations that only pass things on. The bell stays rung, so their deadlines are not lost.
    pub(super) fn poll_relays(&mut self, shared: &Shared) {
        for station in self.stations.iter_mut().filter(|station| station.is_relay()) {
            take_turn(&mut **station, shared);
        }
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
