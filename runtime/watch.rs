//! Reading the world without waiting for it.

use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::World;
use crate::driver::Request;

/// The latest answer to a question that the simulation answers after each step, from [`Handle::watch`](crate::Handle::watch).
/// Clones share it, and it ends when the last is dropped.
pub struct Watch<T>(Arc<Mutex<Latest<T>>>);

struct Latest<T> {
    value: Option<Arc<T>>,
    /// Whether it has been asked for since it was stored. If not, nobody needs to hear of the next.
    is_read: bool,
}

impl<T: Send + Sync + 'static> Watch<T> {
    /// The reading end, and the request that has the simulation fill it. `wake` is called when an answer that was read is replaced.
    pub(crate) fn new(
        mut read: impl FnMut(&World) -> T + Send + 'static,
        wake: impl Fn() + Send + 'static,
    ) -> (Self, Request) {
        let watch = Self(Arc::new(Mutex::new(Latest { value: None, is_read: true })));
        let cell = Arc::downgrade(&watch.0);
        let refresh = move |world: &World| {
            let Some(cell) = cell.upgrade() else { return false };
            let new = Latest { value: Some(Arc::new(read(world))), is_read: false };
            // The old value is dropped after the lock.
            let old = std::mem::replace(&mut *cell.lock(), new);
            if old.is_read {
                wake();
            }
            true
        };
        (watch, Request::Watch(Box::new(refresh)))
    }

    /// The answer for the latest finished step, or `None` until the simulation has first come to it. This never waits.
    pub fn latest(&self) -> Option<Arc<T>> {
        let mut latest = self.0.lock();
        latest.is_read = true;
        latest.value.clone()
    }
}

impl<T> Clone for Watch<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> fmt::Debug for Watch<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watch").finish_non_exhaustive()
    }
}
