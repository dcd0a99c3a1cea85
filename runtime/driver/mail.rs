//! The three ways in which a message crosses: a bounded queue, a latest value, and a single reply.

use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender, TrySendError, bounded};
use parking_lot::Mutex;

use super::Waker;
use crate::Result;

/// The sending end of a bounded queue, which wakes the thread that reads it. A reader that has gone is a normal
/// stop, so what is sent to one is dropped.
pub(super) struct Mailbox<T> {
    sender: Sender<T>,
    waker: Arc<Waker>,
}

impl<T> Clone for Mailbox<T> {
    fn clone(&self) -> Self {
        Self { sender: self.sender.clone(), waker: self.waker.clone() }
    }
}

impl<T> Mailbox<T> {
    pub(super) fn new(capacity: usize, waker: &Arc<Waker>) -> (Self, Receiver<T>) {
        let (sender, receiver) = bounded(capacity);
        (Self { sender, waker: waker.clone() }, receiver)
    }

    /// Waits for room. Actors use it only on queues that have room for all that can be in flight.
    pub(super) fn send(&self, message: T) {
        _ = self.sender.send(message);
        self.waker.wake();
    }

    pub(super) fn try_send(&self, message: T) -> Result<(), TrySendError<T>> {
        self.sender.try_send(message).inspect(|()| self.waker.wake())
    }
}

/// A value of which only the newest matters.
pub(super) struct Latest<T> {
    value: Arc<Mutex<Option<T>>>,
    waker: Option<Arc<Waker>>,
}

impl<T> Clone for Latest<T> {
    fn clone(&self) -> Self {
        Self { value: self.value.clone(), waker: self.waker.clone() }
    }
}

impl<T> Latest<T> {
    /// With no waker, the reader finds the value when it next has other work.
    pub(super) fn new(waker: Option<&Arc<Waker>>) -> Self {
        Self { value: Arc::default(), waker: waker.cloned() }
    }

    pub(super) fn update(&self, change: impl FnOnce(&mut Option<T>)) {
        change(&mut self.value.lock());
        self.waker.iter().for_each(|waker| waker.wake());
    }

    pub(super) fn take(&self) -> Option<T> {
        self.value.lock().take()
    }
}

/// Where one answer goes.
pub(crate) struct Reply<T> {
    sender: flume::Sender<Result<T>>,
    waker: Option<Arc<Waker>>,
}

impl<T> Reply<T> {
    pub(crate) fn new(waker: Option<Arc<Waker>>) -> (Self, flume::Receiver<Result<T>>) {
        let (sender, receiver) = flume::bounded(1);
        (Self { sender, waker }, receiver)
    }

    pub(crate) fn send(self, answer: Result<T>) {
        _ = self.sender.send(answer);
        self.waker.iter().for_each(|waker| waker.wake());
    }
}
