//! Snapshots of the part of a recording that has just been played, so that a step back is quick.

use std::collections::BTreeMap;

use fourfold_graph::Footprint;
use rustc_hash::FxHashSet;

use crate::world::{Bookmark, Keyframe};

/// A step back replays at most this many steps, once that part has been played.
pub(super) const INTERVAL: u64 = 60;
const COUNT_LIMIT: usize = 32;
const BYTE_LIMIT: usize = 64 << 20;

/// By the count of steps before each. The starting world and the newest are always kept.
#[derive(Default)]
pub(super) struct Keyframes(BTreeMap<u64, (Keyframe, Bookmark, Footprint)>);

impl Keyframes {
    pub(super) fn wants(&self, position: u64) -> bool {
        position.is_multiple_of(INTERVAL) && !self.0.contains_key(&position)
    }

    pub(super) fn before(&self, position: u64) -> Option<(u64, &Keyframe, Bookmark)> {
        self.0.range(..=position).next_back().map(|(&at, (keyframe, bookmark, _))| (at, keyframe, *bookmark))
    }

    /// Drops those that are farthest from it, until the rest are within the limits.
    pub(super) fn insert(&mut self, position: u64, keyframe: Keyframe, bookmark: Bookmark) {
        let footprint = keyframe.0.world().footprint();
        self.0.insert(position, (keyframe, bookmark, footprint));
        while self.0.len() > 2 && (self.0.len() > COUNT_LIMIT || self.bytes_beyond(position) > BYTE_LIMIT) {
            let farthest = self.0.keys().skip(1).copied().max_by_key(|at| at.abs_diff(position));
            farthest.and_then(|at| self.0.remove(&at));
        }
    }

    /// What the others hold that the two which are always kept do not.
    fn bytes_beyond(&self, newest: u64) -> usize {
        let (kept, others): (Vec<_>, Vec<_>) = self.0.iter().partition(|&(&at, _)| at == 0 || at == newest);
        let parts = |all: &[(&u64, &(_, _, Footprint))]| -> Vec<(u64, usize)> {
            all.iter().flat_map(|(_, (.., it))| it.shared.iter().chain(it.assets())).copied().collect()
        };
        let mut seen: FxHashSet<u64> = parts(&kept).into_iter().map(|(id, _)| id).collect();
        let shared = parts(&others).into_iter().filter(|&(id, _)| seen.insert(id)).map(|(_, bytes)| bytes);
        shared.chain(others.iter().map(|(_, (.., footprint))| footprint.own())).sum()
    }
}
