//! One load, as another thread sees it.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use fourfold_core::{Error, Result};
use parking_lot::Mutex;

/// How far a load has come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LoadProgress {
    /// The bytes that have been read.
    pub bytes_read: u64,
    /// The bytes in the files that it has opened so far.
    pub bytes_known: u64,
    /// From 0 to 1, counting reading and decoding. It never falls during a load.
    pub share: f32,
}

#[derive(Default)]
#[allow(missing_docs)]
pub struct Tracker {
    pub(crate) progress: Mutex<LoadProgress>,
    stopped: OnceLock<Error>,
    /// Each file that it tried to read, with the stamp that that had just before.
    pub(crate) stamps: Mutex<BTreeMap<String, Option<u64>>>,
}

#[allow(missing_docs)]
impl Tracker {
    pub fn progress(&self) -> LoadProgress {
        *self.progress.lock()
    }

    /// For another attempt.
    pub fn forget_bytes(&self) {
        let mut progress = self.progress.lock();
        (progress.bytes_read, progress.bytes_known) = (0, 0);
    }

    pub fn stamps(&self) -> BTreeMap<String, Option<u64>> {
        self.stamps.lock().clone()
    }

    /// Has the load end with this error, when it next reads or advances.
    pub fn stop(&self, cause: Error) {
        self.stopped.get_or_init(|| cause);
    }

    pub fn check(&self) -> Result<()> {
        self.stopped.get().cloned().map_or(Ok(()), Err)
    }

    pub(crate) fn reach(&self, share: f32) -> Result<()> {
        let mut progress = self.progress.lock();
        progress.share = progress.share.max(share);
        self.check()
    }
}
