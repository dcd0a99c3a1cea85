//! Events carried out of the world to a reader that may be slow.

use std::fmt;
use std::sync::Arc;

use flume::{TryRecvError, TrySendError};
use fourfold_core::require;
use fourfold_profiling::Zone;
use parking_lot::Mutex;

use crate::driver::Request;
use crate::{Event, Handle, Result, World};

/// What a [`Subscription`] gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Delivery<E> {
    /// An event.
    Event {
        /// The count of steps that had finished when it was emitted.
        step: u64,
        /// The event.
        event: E,
    },
    /// This many events found no room, at this place in the stream.
    Missed(u64),
}

/// A stream of one type of event. The simulation never waits for it, and dropping it ends it.
///
/// Once the runtime has stopped and the events that were left have been read, reading gives the cause of the stop.
pub struct Subscription<E> {
    /// Each with the count of those missed just before it.
    events: flume::Receiver<(u64, Delivery<E>)>,
    /// Missed since the last that found room. Its lock is held over each look at the queue, so that the two agree.
    missed: Arc<Mutex<u64>>,
    after_gap: Option<Delivery<E>>,
    /// The world goes on forwarding for as long as this lasts.
    _token: Arc<()>,
    handle: Handle,
}

impl<E: Event + Clone> Subscription<E> {
    /// The reading end, and the request that has the world forward to it.
    pub(crate) fn new(handle: Handle, capacity: usize) -> Result<(Self, Request)> {
        require!(capacity > 0, "a subscription needs room for at least one event");
        let ((sender, events), missed) = (flume::bounded(capacity), Arc::new(Mutex::new(0)));
        let (gap, token) = (missed.clone(), Arc::new(()));
        let lasts = Arc::downgrade(&token);
        let forward = move |world: &World, event: &E| {
            let delivery = Delivery::Event { step: world.time().step(), event: event.clone() };
            let mut gap = gap.lock();
            match sender.try_send((*gap, delivery)) {
                Err(TrySendError::Full(_)) => *gap += 1,
                _ => *gap = 0,
            }
        };
        let listen = Request::control(move |world| world.observe(lasts, forward));
        Ok((Self { events, missed, after_gap: None, _token: token, handle }, listen))
    }

    /// The next delivery, if one is ready.
    pub fn try_recv(&mut self) -> Result<Option<Delivery<E>>> {
        if let Some(delivery) = self.after_gap.take() {
            return Ok(Some(delivery));
        }
        // Read first: a subscription that the simulation never got to is not closed by it.
        let stopped = self.handle.shared.is_stopped();
        let mut missed = self.missed.lock();
        let closed = match self.events.try_recv() {
            Ok(queued) => {
                drop(missed);
                return self.unpack(Some(queued)).map(Some);
            }
            Err(error) => stopped || error == TryRecvError::Disconnected,
        };
        match std::mem::take(&mut *missed) {
            0 if closed => Err(self.handle.shared.cause_of_stop()),
            0 => Ok(None),
            missed => Ok(Some(Delivery::Missed(missed))),
        }
    }

    /// Waits for the next delivery. Having to wait is an error on the thread that runs the simulation, and in
    /// lockstep on a host's thread that draws or submits the frames.
    pub fn recv(&mut self) -> Result<Delivery<E>> {
        if let Some(ready) = self.try_recv()? {
            return Ok(ready);
        }
        self.handle.shared.check_may_wait_for_steps()?;
        let _zone = Zone::new("wait_event");
        self.unpack(crate::driver::blocking::receive(&self.events))
    }

    /// [`recv`](Self::recv), for a task.
    pub async fn recv_async(&mut self) -> Result<Delivery<E>> {
        if let Some(ready) = self.try_recv()? {
            return Ok(ready);
        }
        let queued = self.events.recv_async().await.ok();
        self.unpack(queued)
    }

    fn unpack(&mut self, queued: Option<(u64, Delivery<E>)>) -> Result<Delivery<E>> {
        let (missed, delivery) = queued.ok_or_else(|| self.handle.shared.cause_of_stop())?;
        if missed == 0 {
            return Ok(delivery);
        }
        self.after_gap = Some(delivery);
        Ok(Delivery::Missed(missed))
    }
}

impl<E> fmt::Debug for Subscription<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Subscription").field("waiting", &self.events.len()).finish_non_exhaustive()
    }
}
