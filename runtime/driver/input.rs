//! The input actor's station.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use crossbeam_channel::Receiver;
use fourfold_input::InputActor;
use fourfold_messages::{Overlay, View};
use fourfold_profiling::{Plot, Zone, plot};

use super::crew::Station;
use super::simulation::Feed;
use super::{Latest, Mailbox, Request, Shared};
use crate::{InputEvent, Result, ViewId, Warning, WarningCode};

/// How soon to try again when the simulation's queue is full.
const RETRY: Duration = Duration::from_millis(1);
/// With this many of the host's requests held up, the host is made to wait.
const HELD_LIMIT: usize = 1024;

pub(super) enum FromHost {
    /// With the time of its arrival.
    Event(Option<ViewId>, InputEvent, Duration),
    Request(Request),
    OpenView(ViewId, Sightline, Feed),
    CloseView(ViewId),
}

/// What passes between the input actor and one view's renderer.
pub(super) struct Sightline {
    pub(super) view: Latest<Option<View>>,
    pub(super) overlay: Latest<Overlay>,
}

pub(super) struct InputStation {
    pub(super) actor: InputActor,
    pub(super) inbox: Receiver<FromHost>,
    pub(super) sightlines: BTreeMap<ViewId, Sightline>,
    pub(super) simulation: Mailbox<Request>,
    /// What found no room in the simulation's queue, in order. All of it is older than what the actor holds.
    pub(super) held: VecDeque<Request>,
}

impl InputStation {
    fn handle(&mut self, id: Option<ViewId>, event: InputEvent, stamp: Duration) {
        let Some((&id, sightline)) = id.and_then(|id| self.sightlines.get_key_value(&id)) else {
            return self.actor.handle(None, event, stamp);
        };
        sightline.view.take().into_iter().for_each(|view| self.actor.see(id, view));
        self.actor.handle(Some(id), event, stamp);
        if let Some(newest) = self.actor.take_overlay(id) {
            // The stamp of an overlay that the renderer has not taken stays, so that latency is not understated.
            let stamp = |old: Option<Overlay>| old.map_or(newest.stamp, |old| old.stamp);
            sightline.overlay.update(|old| *old = Some(Overlay { stamp: stamp(*old), ..newest }));
        }
    }

    fn hold(&mut self, request: Request) {
        let earlier = std::iter::from_fn(|| self.actor.outbox.pop()).map(Request::Input);
        self.held.extend(earlier.chain([request]));
    }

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
                FromHost::Event(view, event, stamp) => self.handle(view, event, stamp),
                FromHost::Request(request) => self.hold(request),
                FromHost::OpenView(id, sightline, feed) => {
                    self.sightlines.insert(id, sightline);
                    self.hold(Request::OpenView(id, Box::new(feed)));
                }
                FromHost::CloseView(id) => {
                    self.sightlines.remove(&id);
                    self.actor.forget(id);
                    self.hold(Request::CloseView(id));
                }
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
