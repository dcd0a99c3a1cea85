//! A handle to one asset of a loader.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::Loader;
use super::table::{Delivery, Key, Slot, cancellation};
use crate::{Asset, Command, ContentHash, Error, Handle, LoadProgress, Result};

/// An asset that is loading or has loaded. The loader holds it for as long as there is one of these, and dropping the
/// last cancels a load that nothing is to be [sent](Self::send) from.
pub struct Loading<A> {
    loader: Loader,
    key: Key,
    /// Clones share it.
    token: Arc<()>,
    asset: PhantomData<fn() -> A>,
}

impl<A> Loading<A> {
    /// The caller has counted it.
    pub(super) fn new(loader: Loader, key: Key) -> Self {
        Self { loader, key, token: Arc::default(), asset: PhantomData }
    }

    fn slot<R>(&self, touch: impl FnOnce(&mut Slot) -> R) -> R {
        touch(self.loader.0.table.lock().slots.get_mut(&self.key).expect("a slot lasts while it is held"))
    }

    /// Its path in the source.
    pub fn path(&self) -> &str {
        &self.key.0
    }

    /// Whether it is being loaded, for the first time or again, or waits its turn.
    pub fn is_loading(&self) -> bool {
        self.slot(|slot| slot.attempt.is_some())
    }

    /// How far the present load has come, or the last one came.
    pub fn progress(&self) -> LoadProgress {
        self.slot(|slot| slot.attempt.as_ref().map_or(slot.progress, |attempt| attempt.tracker.progress()))
    }

    /// Why the latest load failed, if it did. The asset from an earlier one is kept.
    pub fn error(&self) -> Option<Error> {
        self.slot(|slot| slot.error.clone())
    }

    /// How many times it has arrived. Loading it again counts only if a file has changed, or the last load failed.
    pub fn version(&self) -> u64 {
        self.slot(|slot| slot.version)
    }

    /// The files that it was made from, its own among them, by their paths in the source.
    pub fn files(&self) -> BTreeMap<String, ContentHash> {
        self.slot(|slot| slot.files.clone())
    }

    /// Ends the present load, for all that share it, with [`ErrorCode::Cancelled`](crate::ErrorCode::Cancelled)
    /// unless there is an earlier version to go on with.
    pub fn cancel(&self) {
        let error = cancellation(format!("the load of {} was cancelled", self.path()));
        self.loader.change(|table| table.settle(&self.key, Err(error)));
    }

    /// Loads it again.
    pub fn reload(&self) {
        self.loader.change(|table| table.request(&self.key));
    }

    /// Disconnects when the present load ends.
    fn end(&self) -> flume::Receiver<()> {
        let (waiter, end) = flume::bounded(0);
        self.slot(|slot| {
            slot.waiters.retain(|waiter| !waiter.is_disconnected());
            slot.waiters.extend(slot.attempt.is_some().then_some(waiter));
        });
        end
    }
}

impl<A: Asset> Loading<A> {
    /// The asset, once it has arrived.
    ///
    /// When that is depends on the machine, so a system that acted on this would not replay. [`send`](Self::send) does.
    pub fn get(&self) -> Option<A> {
        self.slot(|slot| slot.asset.clone())?.downcast_ref().cloned()
    }

    /// Waits for the present load to end, and gives its outcome.
    pub fn wait(&self) -> Result<A> {
        _ = self.end().recv();
        self.outcome()
    }

    /// [`wait`](Self::wait), for a task.
    pub async fn wait_async(&self) -> Result<A> {
        _ = self.end().recv_async().await;
        self.outcome()
    }

    fn outcome(&self) -> Result<A> {
        let (error, asset) = self.slot(|slot| (slot.error.clone(), slot.asset.clone()));
        error.map_or_else(|| Ok(asset.and_then(|it| it.downcast_ref().cloned()).expect("a load has ended")), Err)
    }

    /// Sends a command that is made from the asset to the [connected](Loader::connect) runtime: when it arrives, and
    /// after each reload while this or a clone is held. A failure becomes a warning there.
    ///
    /// A recording holds the command, with its asset and its step, so a replay is exact and needs no file.
    pub fn send<C: Command>(&self, command: impl Fn(A) -> C + Send + Sync + 'static) -> &Self {
        let post = move |handle: &Handle, asset: &dyn std::any::Any| {
            asset.downcast_ref::<A>().map_or(Ok(()), |asset| handle.send(command(asset.clone())))
        };
        self.slot(|slot| {
            let failures = slot.failures - u64::from(slot.failures > 0 && slot.attempt.is_none());
            slot.deliveries.push(Delivery {
                post: Arc::new(post),
                token: Arc::downgrade(&self.token),
                told: (0, failures),
            });
        });
        self.loader.change(|table| table.has_news = true);
        self
    }
}

impl<A> Clone for Loading<A> {
    fn clone(&self) -> Self {
        self.slot(|slot| slot.holders += 1);
        Self { loader: self.loader.clone(), key: self.key.clone(), token: self.token.clone(), asset: PhantomData }
    }
}

impl<A> Drop for Loading<A> {
    fn drop(&mut self) {
        self.token = Arc::default();
        self.slot(|slot| slot.holders -= 1);
        self.loader.change(|table| table.sweep(&self.key));
    }
}

impl<A> fmt::Debug for Loading<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loading").field("path", &self.path()).field("version", &self.version()).finish_non_exhaustive()
    }
}
