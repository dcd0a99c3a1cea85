//! A value that any thread replaces as the scene runs. Views read it directly, so it waits for no step.

use std::fmt;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Asks a view for a frame.
pub type WakeFn = dyn Fn() + Send + Sync;

/// The views to wake when something live changes.
#[derive(Default)]
pub struct Wakers(Mutex<Vec<Weak<WakeFn>>>);

impl Wakers {
    /// Keeps a waker for as long as it lives.
    pub fn add(&self, waker: &Arc<WakeFn>) {
        let mut wakers = self.0.lock();
        wakers.retain(|old| old.upgrade().is_some_and(|old| !Arc::ptr_eq(&old, waker)));
        wakers.push(Arc::downgrade(waker));
    }

    pub fn wake(&self) {
        let wakers: Vec<_> = self.0.lock().iter().filter_map(Weak::upgrade).collect();
        wakers.iter().for_each(|wake| wake());
    }
}

/// The latest of a stream of values. Clones share it, and are equal.
pub struct Live<T>(Arc<(Mutex<Option<T>>, Wakers)>);

impl<T: Clone> Live<T> {
    pub fn set(&self, value: Option<T>) {
        let old = std::mem::replace(&mut *self.0.0.lock(), value);
        self.0.1.wake();
        drop(old);
    }

    pub fn get(&self) -> Option<T> {
        self.0.0.lock().clone()
    }

    /// Calls `waker` at each new value, for as long as it lives.
    pub fn watch(&self, waker: &Arc<WakeFn>) {
        self.0.1.add(waker);
    }
}

impl<T> Default for Live<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T> Clone for Live<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Live<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> fmt::Debug for Live<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Live")
    }
}

/// Its value is no part of the state, so nothing is written.
impl<T> Serialize for Live<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_unit()
    }
}

impl<'de, T> Deserialize<'de> for Live<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <()>::deserialize(deserializer).map(|()| Self::default())
    }
}
