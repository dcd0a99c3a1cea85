//! The snapshots and patches of a history, and keeping them within its budget.

use std::collections::VecDeque;
use std::sync::Arc;

use fourfold_graph::Footprint;
use rustc_hash::FxHashMap;

use super::{History, Visit};
use crate::world::changes::WorldPatch;
use crate::world::snapshot::Keyframe;

/// A snapshot is taken early once the patches since the last hold this share of the budget, so that the oldest part of the
/// history can be dropped without the rest.
const SEGMENT_SHARE: usize = 8;
/// Snapshots are thinned until they are this share of the history or of its budget apart.
const WIDEST_GAP_SHARE: u64 = 4;
/// What a patch takes in the list, and in the allocator.
const PATCH_OVERHEAD: usize = size_of::<WorldPatch>() + 128;

/// The world as a step began, after the patches for that step.
#[derive(Clone)]
struct Kept {
    step: u64,
    keyframe: Keyframe,
    /// Whether the steps and patches before it would not have led to it.
    is_news: bool,
    footprint: Arc<Footprint>,
    /// What the patches since the snapshot before it hold.
    segment_bytes: usize,
}

/// The sum of many footprints, in which what they share counts once.
#[derive(Clone, Default)]
struct MemoryAccount {
    bytes: usize,
    /// How many footprints have each shared part, and the size that it was entered with.
    holders: FxHashMap<u64, (u32, usize)>,
}

impl MemoryAccount {
    fn add(&mut self, own: usize, shared: &[(u64, usize)]) {
        self.bytes += own;
        for &(id, bytes) in shared {
            let (count, _) = self.holders.entry(id).or_insert((0, bytes));
            self.bytes += if *count == 0 { bytes } else { 0 };
            *count += 1;
        }
    }

    fn remove(&mut self, own: usize, shared: &[(u64, usize)]) {
        self.bytes -= own;
        for (id, _) in shared {
            let Some((count, bytes)) = self.holders.get_mut(id) else { continue };
            *count -= 1;
            if *count == 0 {
                self.bytes -= *bytes;
                self.holders.remove(id);
            }
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Past {
    /// Both are in the order of their steps. No patch is older than the first snapshot.
    keyframes: VecDeque<Kept>,
    patches: VecDeque<(u64, Arc<WorldPatch>)>,
    /// The snapshots' and the patches' own memory, and that of the meshes, textures and clips in either.
    ledgers: [MemoryAccount; 3],
    /// What the history has grown by since the latest snapshot.
    segment_bytes: usize,
    /// The size of the meshes, textures and clips in the latest snapshot.
    present_asset_bytes: usize,
    has_warned: bool,
    pub(super) visit: Option<Box<Visit>>,
    /// In the present, whether the world has changed in a way that no patch can hold. In the past, whether it has changed.
    pub(crate) is_disturbed: bool,
}

const KEYFRAMES: usize = 0;
const PATCHES: usize = 1;
const ASSETS: usize = 2;

impl Past {
    pub(super) fn first_step(&self) -> Option<u64> {
        self.keyframes.front().map(|kept| kept.step)
    }

    pub(super) fn bytes(&self) -> usize {
        self.ledgers.iter().map(|ledger| ledger.bytes).sum::<usize>().saturating_sub(self.present_asset_bytes)
    }

    fn latest_at(&self, step: u64) -> Option<&Kept> {
        self.keyframes.get(self.keyframes.partition_point(|kept| kept.step <= step).checked_sub(1)?)
    }

    pub(super) fn keyframe_before(&self, step: u64) -> Option<(u64, Keyframe)> {
        self.latest_at(step).map(|kept| (kept.step, kept.keyframe.clone()))
    }

    /// If a step has a snapshot, whether that is news.
    pub(super) fn keyframe_at(&self, step: u64) -> Option<bool> {
        self.latest_at(step).filter(|kept| kept.step == step).map(|kept| kept.is_news)
    }

    pub(super) fn patches_at(&self, step: u64) -> Vec<Arc<WorldPatch>> {
        let from = self.patches.range(self.patches.partition_point(|&(at, _)| at < step)..);
        from.take_while(|&&(at, _)| at == step).map(|(_, patch)| patch.clone()).collect()
    }

    /// Whether more than input came before a step.
    pub(super) fn has_edits_at(&self, step: u64) -> bool {
        self.keyframe_at(step) == Some(true) || self.patches_at(step).iter().any(|patch| !patch.is_input_alone)
    }

    fn enter(&mut self, ledger: usize, overhead: usize, footprint: &Footprint) {
        self.ledgers[ledger].add(footprint.own() + overhead, &footprint.shared);
        self.ledgers[ASSETS].add(0, footprint.assets());
    }

    fn release(&mut self, ledger: usize, overhead: usize, footprint: &Footprint) {
        self.ledgers[ledger].remove(footprint.own() + overhead, &footprint.shared);
        self.ledgers[ASSETS].remove(0, footprint.assets());
    }

    pub(super) fn add_patch(&mut self, step: u64, patch: WorldPatch) {
        if patch.writes.is_empty() {
            return;
        }
        let before = self.bytes();
        self.enter(PATCHES, PATCH_OVERHEAD, &patch.writes.footprint);
        self.segment_bytes += self.bytes() - before;
        self.patches.push_back((step, Arc::new(patch)));
    }

    /// It takes the place of one for the same step, which a patch has put out of date.
    pub(super) fn add_keyframe(&mut self, step: u64, keyframe: Keyframe, mut is_news: bool) {
        let mut segment_bytes = self.segment_bytes;
        if let Some(old) = self.keyframes.back().filter(|old| old.step == step) {
            (is_news, segment_bytes) = (is_news || old.is_news, segment_bytes + old.segment_bytes);
            self.remove_keyframe(self.keyframes.len() - 1);
        }
        let footprint = Arc::new(keyframe.0.world().footprint());
        self.enter(KEYFRAMES, 0, &footprint);
        (self.segment_bytes, self.present_asset_bytes) = (0, footprint.assets().iter().map(|&(_, bytes)| bytes).sum());
        self.keyframes.push_back(Kept { step, keyframe, is_news, footprint, segment_bytes });
    }

    pub(super) fn wants_keyframe(&self, history: &History, step: u64) -> bool {
        match self.keyframe_at(step) {
            Some(_) => self.segment_bytes > 0,
            None => step.is_multiple_of(history.interval) || self.segment_bytes > history.budget / SEGMENT_SHARE,
        }
    }

    fn remove_keyframe(&mut self, place: usize) {
        self.keyframes.remove(place).into_iter().for_each(|kept| self.release(KEYFRAMES, 0, &kept.footprint));
    }

    pub(super) fn forget_from(&mut self, step: u64) {
        while self.keyframes.back().is_some_and(|kept| kept.step >= step) {
            self.remove_keyframe(self.keyframes.len() - 1);
        }
        while let Some((_, patch)) = self.patches.pop_back_if(|&mut (at, _)| at >= step) {
            self.release(PATCHES, PATCH_OVERHEAD, &patch.writes.footprint);
        }
    }

    fn forget_oldest(&mut self) {
        self.remove_keyframe(0);
        let first = self.first_step().unwrap_or(u64::MAX);
        while let Some((_, patch)) = self.patches.pop_front_if(|&mut (at, _)| at <= first) {
            self.release(PATCHES, PATCH_OVERHEAD, &patch.writes.footprint);
        }
    }

    /// The snapshot whose loss would leave the narrowest gap, unless that is too wide or has too many patches to drop at once.
    /// Steps lead to it all the same.
    fn spare_keyframe(&self, history: &History) -> Option<usize> {
        let all = &self.keyframes;
        let inner = (1..all.len().saturating_sub(1)).filter(|&place| {
            !all[place].is_news
                && all[place].segment_bytes + all[place + 1].segment_bytes <= history.budget / WIDEST_GAP_SHARE as usize
        });
        let (gap, place) = inner.map(|place| (all[place + 1].step - all[place - 1].step, place)).min()?;
        (gap <= history.steps / WIDEST_GAP_SHARE).then_some(place)
    }

    /// Drops what is too old, and what the budget has no room for. The first time that this leaves it shorter than it was asked
    /// to be, it returns how far it reaches.
    pub(super) fn trim(&mut self, history: &History, now: u64) -> Option<u64> {
        while self.keyframes.len() > history.snapshot_limit
            || self.keyframes.get(1).is_some_and(|second| now - second.step >= history.steps)
        {
            self.forget_oldest();
        }
        let mut is_short = false;
        while self.bytes() > history.budget && self.keyframes.len() > 2 {
            let can_thin = self.ledgers[KEYFRAMES].bytes > history.budget / 4;
            match self.spare_keyframe(history).filter(|_| can_thin) {
                Some(place) => {
                    self.keyframes[place + 1].segment_bytes += self.keyframes[place].segment_bytes;
                    self.remove_keyframe(place);
                }
                None => {
                    self.forget_oldest();
                    is_short = true;
                }
            }
        }
        let reach = now - self.first_step()?;
        (is_short && reach < history.steps && !std::mem::replace(&mut self.has_warned, true)).then_some(reach)
    }
}
