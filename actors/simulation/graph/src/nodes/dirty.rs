//! The dirty flags that say who has yet to hear of a change.

use fourfold_core::{Cluster, SlotSet};
use fourfold_protocol::Spin;
use parking_lot::{Mutex, MutexGuard};

/// What a view has yet to be told. Flags are by slot, so no amount of churn outgrows the scene.
#[derive(Clone, Default)]
pub struct DirtyFlags {
    pub records: SlotSet,
    pub poses: SlotSet,
    /// The slots whose scale or pivot has changed.
    pub scalings: SlotSet,
    pub snaps: SlotSet,
}

impl DirtyFlags {
    pub fn clear(&mut self) {
        [&mut self.records, &mut self.poses, &mut self.scalings, &mut self.snaps].into_iter().for_each(SlotSet::clear);
    }
}

/// What has changed since the views were last told.
#[derive(Clone, Default)]
pub struct Unpublished {
    /// Those that have not been passed on to the views.
    pub dirty: DirtyFlags,
    /// Whether a snapshot has been restored, so that steps which have not been published never happened.
    pub rewound: bool,
    /// The latest step's.
    pub spins: Vec<Spin>,
}

/// The roots of the subtrees whose bounds have changed. Nothing is noted until a spatial index first asks.
#[derive(Default)]
pub struct StaleBounds(Mutex<Option<SlotSet>>);

impl StaleBounds {
    #[inline]
    pub(super) fn insert(&mut self, slot: u32) {
        if let Some(stale) = self.0.get_mut() {
            stale.insert(slot);
        }
    }

    pub(super) fn insert_cluster(&mut self, cluster: Cluster) {
        self.0.get_mut().iter_mut().for_each(|stale| stale.insert_cluster(cluster));
    }

    /// The set is `None` if an index must start afresh. Putting a set there starts the noting.
    pub fn lock(&self) -> MutexGuard<'_, Option<SlotSet>> {
        self.0.lock()
    }
}

impl Clone for StaleBounds {
    fn clone(&self) -> Self {
        Self::default()
    }
}
