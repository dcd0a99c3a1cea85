//! The sum of a digest for each slot, which is brought up to date for the cost of what has changed.

use fourfold_core::{Cluster, SlotSet, slots};
use parking_lot::Mutex;

/// The digests of one column. They are kept from the second time that their sum is asked for, so a world that is hashed only
/// once needs no room for them.
#[derive(Default)]
pub(crate) struct SlotDigests(Mutex<State>);

#[derive(Default)]
struct State {
    was_asked: bool,
    kept: Option<Box<Kept>>,
}

#[derive(Default)]
struct Kept {
    by_slot: Vec<u64>,
    sum: u64,
    stale: SlotSet,
    /// Whether, apart from `stale`, the digests are known to be right.
    are_known: bool,
    /// Those whose digests may change with time alone.
    expiring: SlotSet,
}

impl SlotDigests {
    #[inline]
    pub(crate) fn are_kept(&mut self) -> bool {
        self.0.get_mut().kept.is_some()
    }

    #[inline]
    pub(crate) fn mark_stale(&mut self, slots: Cluster) {
        self.0.get_mut().kept.iter_mut().for_each(|kept| kept.stale.insert_cluster(slots));
    }

    #[inline]
    pub(crate) fn mark_all_stale(&mut self) {
        self.0.get_mut().kept.iter_mut().for_each(|kept| kept.are_known = false);
    }

    /// The sum over the persistent slots. `all` has every one whose digest is not zero. `digest` also says whether a slot's
    /// expires.
    pub(crate) fn sum(&self, all: &mut dyn Iterator<Item = u32>, digest: &dyn Fn(u32) -> (u64, bool)) -> u64 {
        let (state, is_persistent) = (&mut *self.0.lock(), |slot: &u32| !slots::is_transient(*slot));
        if !std::mem::replace(&mut state.was_asked, true) {
            return all.filter(is_persistent).fold(0, |sum, slot| digest(slot).0.wrapping_add(sum));
        }
        let Kept { by_slot, sum, stale, are_known, expiring } = &mut **state.kept.get_or_insert_default();
        if !std::mem::replace(are_known, true) {
            all.for_each(|slot| stale.insert(slot));
        }
        for slot in stale.clusters().flatten().filter(is_persistent) {
            let (index, (new, expires)) = (slot as usize, digest(slot));
            by_slot.resize(by_slot.len().max(index + 1), 0);
            *sum = sum.wrapping_sub(std::mem::replace(&mut by_slot[index], new)).wrapping_add(new);
            if expires {
                expiring.insert(slot);
            }
        }
        stale.clear();
        std::mem::swap(stale, expiring);
        *sum
    }
}
