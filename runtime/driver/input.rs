//! The input actor's station.

use std::collections::VecDeque;
use std::time::Duration;

use crossbeam_channel::Receiver;
use fourfold_input::InputActor;
use fourfold_messages::{Overlay, View};
use fourfold_profiling::{Plot, Zone, plot};

use super::crew::Station;
use super::{Latest, Mailbox, Request, Shared};
use crate::{InputEvent, Result, Warning, WarningCode};

/// How soon to try again when the simulation's queue is full.
const RETRY: Duration = Duration::from_millis(1);
/// With this many of the host's requests held up, the host is made to wait.
const HELD_LIMIT: usize = 1024;

pub(super) enum FromHost {
    /// With the time of its arrival.
    Event(InputEvent, Duration),
    Request(Request),
}

pub(super) struct InputStation {
    pub(super) actor: InputActor,
    pub(super) inbox: Receiver<FromHost>,
    pub(super) view: Latest<Option<View>>,
    pub(super) overlay: Latest<Overlay>,
    pub(super) simulation: Mailbox<Request>,
    /// What found no room in the simulation's queue, in order. All of it is older than what the actor holds.
    pub(super) held: VecDeque<Request>,
}

impl InputStation {
    /// Passes on all that there is room for. It never waits, since the simulation may be on this thread.
    fn forward(&mut self) {
        while let Some(request) = self.held.pop_front().or_else(|| self.actor.outbox.pop().map(Request::Input)) {
            if let Err(refused) = self.simulation.try_send(request) {
                return self.held.push_front(refused.into_inner());
            }
        }
    }
}

impl Station for InputStation {
    fn name(&self) -> &'static str {
        "input"
    }

    fn is_relay(&self) -> bool {
        true
    }

    fn poll(&mut self, shared: &Shared) -> Result<Option<Duration>> {
        if !self.inbox.is_empty() {
            plot(Plot::InputQueue, self.inbox.len() as f64);
        }
        self.forward();
        while self.held.len() < HELD_LIMIT
            && let Ok(message) = self.inbox.try_recv()
        {
            let _zone = Zone::new("input");
            match message {
                FromHost::Event(event, stamp) => {
                    self.view.take().into_iter().for_each(|view| self.actor.see(view));
                    self.actor.handle(event, stamp);
                }
                FromHost::Request(request) => {
                    let earlier = std::iter::from_fn(|| self.actor.outbox.pop()).map(Request::Input);
                    self.held.extend(earlier.chain([request]));
                }
            }
            if let Some(newest) = self.actor.take_overlay() {
                // The stamp of an overlay that the renderer has not taken stays, so that latency is not understated.
                self.overlay
                    .update(|old| *old = Some(Overlay { stamp: old.map_or(newest.stamp, |old| old.stamp), ..newest }));
            }
            self.forward();
        }
        if self.held.is_empty()
            && let dropped @ 1.. = self.actor.outbox.take_dropped()
        {
            let message = format!("{dropped} input events were dropped while the simulation was busy");
            shared.warn(&Warning::new(WarningCode::InputDropped, None, message));
        }
        Ok((!self.held.is_empty()).then(|| shared.now() + RETRY))
    }
}
