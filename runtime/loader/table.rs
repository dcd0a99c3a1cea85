//! What a loader knows of each asset.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use fourfold_import::Tracker;

use crate::{Asset, ContentHash, Error, ErrorCode, Handle, Importer, LoadProgress, Result};

pub(super) type Key = (String, TypeId);
pub(super) type AnyAsset = Arc<dyn Any + Send + Sync>;
pub(super) type Hashes = BTreeMap<String, ContentHash>;
pub(super) type Stamps = BTreeMap<String, Option<u64>>;
pub(super) type Read = fn(&Importer, &str, &Tracker) -> Result<(AnyAsset, Hashes)>;
pub(super) type Post = Arc<dyn Fn(&Handle, &dyn Any) -> Result<()> + Send + Sync>;

pub(super) struct Attempt {
    pub(super) tracker: Arc<Tracker>,
    /// `None` while it waits its turn.
    pub(super) began: Option<Instant>,
}

pub(super) struct Delivery {
    pub(super) post: Post,
    /// Lives while the `Loading` that asked for it does.
    pub(super) token: Weak<()>,
    /// The counts of versions and of failures that it has passed on.
    pub(super) told: (u64, u64),
}

pub(super) struct Slot {
    pub(super) read: Read,
    pub(super) holders: usize,
    pub(super) attempt: Option<Attempt>,
    pub(super) progress: LoadProgress,
    pub(super) asset: Option<AnyAsset>,
    pub(super) files: Hashes,
    pub(super) version: u64,
    /// That of the latest attempt.
    pub(super) error: Option<Error>,
    pub(super) failures: u64,
    /// As the latest attempt found them, and as the latest look did.
    pub(super) stamps: Stamps,
    pub(super) seen: Stamps,
    pub(super) deliveries: Vec<Delivery>,
    pub(super) waiters: Vec<flume::Sender<()>>,
}

fn read<A: Asset>(importer: &Importer, path: &str, tracker: &Tracker) -> Result<(AnyAsset, Hashes)> {
    let loaded = importer.track::<A>(path, tracker)?;
    Ok((
        Arc::new(loaded.asset),
        loaded.files.into_iter().map(|(path, bytes)| (path, ContentHash::of(&bytes))).collect(),
    ))
}

impl Slot {
    pub(super) fn new<A: Asset>() -> Self {
        let (holders, attempt, progress, asset, files, version) = Default::default();
        let (error, failures, stamps, seen, deliveries, waiters) = Default::default();
        let read = read::<A>;
        Self {
            read,
            holders,
            attempt,
            progress,
            asset,
            files,
            version,
            error,
            failures,
            stamps,
            seen,
            deliveries,
            waiters,
        }
    }

    pub(super) fn is_running(&self) -> bool {
        self.attempt.as_ref().is_some_and(|attempt| attempt.began.is_some())
    }

    pub(super) fn has_finished(&self) -> bool {
        self.deliveries.iter().any(|delivery| delivery.told != (self.version, self.failures))
    }

    /// Whether anything holds it, or is owed its outcome.
    fn is_wanted(&self) -> bool {
        self.holders > 0 || !self.deliveries.is_empty()
    }
}

pub(super) struct AssetTable {
    pub(super) slots: BTreeMap<Key, Slot>,
    pub(super) queue: VecDeque<Key>,
    /// The attempts that run, and the threads, which count those that have yet to notice that they were stopped.
    pub(super) running: usize,
    pub(super) threads: usize,
    pub(super) has_delivery_thread: bool,
    /// Whether a slot may have something for its deliveries.
    pub(super) has_news: bool,
    pub(super) handle: Option<Handle>,
    pub(super) retries: u32,
    pub(super) timeout: Option<Duration>,
    pub(super) reloads: bool,
    pub(super) rubbish: Vec<Box<dyn Send>>,
}

impl AssetTable {
    pub(super) fn new() -> Self {
        let (slots, queue, running, threads, has_delivery_thread, has_news, handle, timeout, reloads, rubbish) =
            Default::default();
        Self {
            slots,
            queue,
            running,
            threads,
            has_delivery_thread,
            has_news,
            handle,
            retries: 2,
            timeout,
            reloads,
            rubbish,
        }
    }

    /// Queues an attempt, in place of any that is under way.
    pub(super) fn request(&mut self, key: &Key) {
        let Some(slot) = self.slots.get_mut(key) else { return };
        self.running -= usize::from(slot.is_running());
        let old = slot.attempt.replace(Attempt { tracker: Arc::default(), began: None });
        old.into_iter().for_each(|old| old.tracker.stop(cancellation("a newer load took its place")));
        self.queue.push_back(key.clone());
    }

    /// Ends the attempt, if there is one.
    pub(super) fn settle(&mut self, key: &Key, outcome: Result<(AnyAsset, Hashes)>) {
        let Some(slot) = self.slots.get_mut(key) else { return };
        self.running -= usize::from(slot.is_running());
        let Some(Attempt { tracker, .. }) = slot.attempt.take() else { return };
        // One that failed may not have come to all its files.
        slot.stamps.retain(|_, _| outcome.is_err());
        slot.stamps.extend(tracker.stamps());
        (slot.progress, slot.seen) = (tracker.progress(), slot.stamps.clone());
        match outcome {
            Ok((asset, files)) if files == slot.files && slot.asset.is_some() && slot.error.is_none() => {
                self.rubbish.push(Box::new(asset));
            }
            Ok((asset, files)) => {
                self.rubbish.push(Box::new(slot.asset.replace(asset)));
                (slot.files, slot.error, slot.version) = (files, None, slot.version + 1);
            }
            Err(error) if error.code() == ErrorCode::Cancelled && slot.asset.is_some() => tracker.stop(error),
            Err(error) => {
                tracker.stop(error.clone());
                // One that is stopped on purpose is no failure to warn of.
                slot.failures += u64::from(error.code() != ErrorCode::Cancelled);
                slot.error = Some(error);
            }
        }
        slot.waiters.clear();
        self.has_news = true;
        self.sweep(key);
    }

    /// Lets go of an asset that nothing wants.
    pub(super) fn sweep(&mut self, key: &Key) {
        if let Some(Slot { deliveries, version, failures, attempt, .. }) = self.slots.get_mut(key) {
            let is_served = |told: (u64, u64)| told.0 > 0 || attempt.is_none() && told == (*version, *failures);
            let spent =
                deliveries.extract_if(.., |delivery| delivery.token.strong_count() == 0 && is_served(delivery.told));
            self.rubbish.push(Box::new(spent.collect::<Vec<_>>()));
        }
        if let Some(slot) =
            self.slots.get(key).is_some_and(|slot| !slot.is_wanted()).then(|| self.slots.remove(key)).flatten()
        {
            self.running -= usize::from(slot.is_running());
            slot.attempt.iter().for_each(|attempt| attempt.tracker.stop(cancellation("nothing wants it")));
            self.rubbish.push(Box::new(slot));
        }
    }
}

pub(super) fn cancellation(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::Cancelled, message)
}
