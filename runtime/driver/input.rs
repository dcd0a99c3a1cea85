//! The input actor's runner.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use crossbeam_channel::Receiver;
use fourfold_input::InputActor;
use fourfold_profiling::{Plot, Zone, plot};
use fourfold_protocol::{Overlay, ShownFrame};

use super::notices::HostOutputs;
use super::simulation::Feed;
use super::thread_group::Runner;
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
    OpenView(ViewId, ViewChannels, Feed),
    CloseView(ViewId),
}

/// What passes between the input actor and one view's renderer and host.
pub(super) struct ViewChannels {
    pub(super) seen: Latest<ShownFrame>,
    pub(super) notices: HostOutputs,
    pub(super) overlay: Latest<Overlay>,
}

pub(super) struct InputRunner {
    pub(super) actor: InputActor,
    pub(super) inbox: Receiver<FromHost>,
    pub(super) view_channels: BTreeMap<ViewId, ViewChannels>,
    pub(super) simulation: Mailbox<Request>,
    /// What found no room in the simulation's queue, in order. All of it is older than what the actor holds.
    pub(super) held: VecDeque<Request>,
}

impl InputRunner {
    /// Takes in what the views have shown since it last looked.
    fn look(&mut self, shared: &Shared) {
        while let Some((id, seen)) = self.view_channels.iter().find_map(|(id, line)| Some((*id, line.seen.take()?))) {
            self.actor.see(id, seen, shared.now());
            self.tell(id);
        }
    }

    /// Passes on what the actor has for a view's renderer and host.
    fn tell(&mut self, id: ViewId) {
        let Some(channels) = self.view_channels.get(&id) else { return };
        let view_input = self.actor.view_input(id);
        if let Some(newest) = view_input.take_overlay() {
            // The stamp of an overlay that the renderer has not taken stays, so that latency is not understated.
            channels
                .overlay
                .update(|old| *old = Some(Overlay { stamp: old.as_ref().unwrap_or(&newest).stamp, ..newest }));
        }
        channels.notices.post(view_input);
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

impl Runner for InputRunner {
    fn name(&self) -> &'static str {
        "input"
    }

    fn is_relay(&self) -> bool {
        true
    }

    fn poll(&mut self, shared: &Shared) -> Result<Option<Duration>> {
        let (waiting, began) = (self.inbox.len(), shared.now());
        self.look(shared);
        self.forward();
        while self.held.len() < HELD_LIMIT
            && let Ok(message) = self.inbox.try_recv()
        {
            let _zone = Zone::new("input").step(shared.next_step());
            self.look(shared);
            match message {
                FromHost::Event(view, event, stamp) => {
                    self.actor.handle(view.filter(|id| self.view_channels.contains_key(id)), event, stamp);
                    view.into_iter().for_each(|id| self.tell(id));
                }
                FromHost::Request(request) => self.hold(request),
                FromHost::OpenView(id, channels, feed) => {
                    self.view_channels.insert(id, channels);
                    self.hold(Request::OpenView(id, Box::new(feed)));
                }
                FromHost::CloseView(id) => {
                    self.view_channels.remove(&id);
                    self.actor.forget(id);
                    self.hold(Request::CloseView(id));
                }
            }
            self.forward();
        }
        if waiting > 0 {
            plot(Plot::InputQueue, waiting as f64);
            let time = shared.now() - began;
            shared.update_stats(|stats| (stats.input_queue, stats.input_time) = (waiting, time));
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
