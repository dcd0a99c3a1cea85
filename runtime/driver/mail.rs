//! The three ways in which a message crosses: a bounded queue, a latest value, and a single reply.

use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender, TrySendError, bounded};
use parking_lot::Mutex;

use super::Bell;
use crate::Result;

/// The sending end of a bounded queue, which wakes the thread that reads it. A reader that has gone is a normal
/// stop, so what is sent to one is dropped.
pub(super) struct Mailbox<T> {
    sender: Sender<T>,
    bell: Arc<Bell>,
}

impl<T> Clone for Mailbox<T> {
    fn clone(&self) -> Self {
        Self { sender: self.sender.clone(), bell: self.bell.clone() }
    }
}

impl<T> Mailbox<T> {
    pub(super) fn new(capacity: usize, bell: &Arc<Bell>) -> (Self, Receiver<T>) {
        let (sender, receiver) = bounded(capacity);
        (Self { sender, bell: bell.clone() }, receiver)
    }

    /// Waits for room. Actors use it only on queues that have room for all that can be in flight.
    pub(super) fn send(&self, message: T) {
        _ = self.sender.send(message);
        self.bell.ring();
    }

    pub(super) fn try_send(&self, message: T) -> Result<(), TrySendError<T>> {
        self.sender.try_send(message).inspect(|()| self.bell.ring())
    }
}

/// A value of which only the newest matters.
pub(super) struct Latest<T> {
    value: Arc<Mutex<Option<T>>>,
    bell: Option<Arc<Bell>>,
}

impl<T> Clone for Latest<T> {
    fn clone(&self) -> Self {
        Self { value: self.value.clone(), bell: self.bell.clone() }
    }
}

impl<T> Latest<T> {
    /// With no bell, the reader finds the value when it next has other work.
    pub(super) fn new(bell: Option<&Arc<Bell>>) -> Self {
        Self { value: Arc::default(), bell: bell.cloned() }
    }

    pub(super) fn update(&self, change: impl FnOnce(&mut Option<T>)) {
        change(&mut self.value.lock());
        self.bell.iter().for_each(|bell| bell.ring());
    }

    pub(super) fn take(&self) -> Option<T> {
        self.value.lock().take()
    }
}

/// Where one answer goes.
pub(crate) struct Reply<T> {
    sender: flume::Sender<Result<T>>,
    bell: Option<Arc<Bell>>,
}

impl<T> Reply<T> {
    pub(crate) fn new(bell: Option<Arc<Bell>>) -> (Self, flume::Receiver<Result<T>>) {
        let (sender, receiver) = flume::bounded(1);
        (Self { sender, bell }, receiver)
    }

    pub(super) fn send(self, answer: Result<T>) {
        _ = self.sender.send(answer);
        self.bell.iter().for_each(|bell| bell.ring());
    }
}
