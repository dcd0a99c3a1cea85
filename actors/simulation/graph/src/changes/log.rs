//! A log of the keys that have been written.

use std::hash::Hash;

use fourfold_core::{Cluster, NodeId, slots};
use rustc_hash::FxHashSet;

use crate::digest::SlotDigests;

/// What a part of the state is looked up by.
pub trait LogKey: Copy + Ord + Hash + Send + Sync + 'static {
    /// The node that it belongs to.
    fn node(self) -> Option<NodeId> {
        None
    }

    #[inline]
    fn slot(self) -> Option<u32> {
        self.node().map(NodeId::slot)
    }

    fn is_transient(self) -> bool {
        self.slot().is_some_and(slots::is_transient)
    }
}

/// A slot.
impl LogKey for u32 {
    #[inline]
    fn slot(self) -> Option<u32> {
        Some(self)
    }
}

impl LogKey for &'static str {}

impl LogKey for NodeId {
    fn node(self) -> Option<NodeId> {
        Some(self)
    }
}

impl<T: Copy + Ord + Hash + Send + Sync + 'static> LogKey for (NodeId, T) {
    fn node(self) -> Option<NodeId> {
        Some(self.0)
    }
}

impl LogKey for (Option<NodeId>, u64) {
    fn node(self) -> Option<NodeId> {
        self.0
    }
}

/// Adds a number to a running digest.
pub fn mix(digest: u64, number: u64) -> u64 {
    (digest.rotate_left(23) ^ number).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// The keys that have been written while it was open, less those of transient nodes. A clone is closed and empty.
pub struct ChangeLog<K> {
    /// They hear of every write, whether it is open or not.
    pub(crate) digests: SlotDigests,
    is_open: bool,
    keys: FxHashSet<K>,
    writes: u64,
}

impl<K: LogKey> ChangeLog<K> {
    /// Empties it, and opens or closes it.
    pub fn reset(&mut self, is_open: bool) {
        (self.is_open, self.writes) = (is_open, 0);
        if !self.keys.is_empty() {
            let used = self.keys.len();
            self.keys.clear();
            self.keys.shrink_to(used * 2);
        }
    }

    #[inline]
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    #[inline]
    pub fn note(&mut self, key: K) {
        if self.is_open || self.digests.are_kept() {
            self.insert(key);
        }
    }

    #[cold]
    fn insert(&mut self, key: K) {
        key.slot().into_iter().for_each(|slot| self.digests.mark_stale(Cluster::of(slot)));
        if self.is_open && !key.is_transient() {
            self.keys.insert(key);
            self.writes += 1;
        }
    }

    pub fn writes(&self) -> u64 {
        self.writes
    }

    pub fn contains(&self, key: K) -> bool {
        self.keys.contains(&key)
    }

    pub fn sorted(&self) -> Vec<K> {
        let mut keys: Vec<K> = self.keys.iter().copied().collect();
        keys.sort_unstable();
        keys
    }
}

impl ChangeLog<u32> {
    pub(crate) fn note_cluster(&mut self, slots: Cluster) {
        if self.is_open { slots.for_each(|slot| self.insert(slot)) } else { self.digests.mark_stale(slots) }
    }
}

impl<K> Default for ChangeLog<K> {
    fn default() -> Self {
        Self { digests: SlotDigests::default(), is_open: false, keys: FxHashSet::default(), writes: 0 }
    }
}

impl<K> Clone for ChangeLog<K> {
    fn clone(&self) -> Self {
        Self::default()
    }
}
