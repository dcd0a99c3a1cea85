//! Runs of 2D content that culling may take or leave whole.

use std::ops::Range;
use std::sync::Arc;

use fourfold_core::Cluster;
use glam::Vec3A;

use super::{Batches2d, Item2d};

/// Testing fewer nodes one by one is as quick.
const SHORTEST: usize = 4;

/// Neighbours in the tree that are in one cluster and have one key.
pub(crate) struct Run2d {
    /// Where they are in the order.
    pub(crate) places: Range<usize>,

    /// The middle and half the size of a box round the middles of their own boxes.
    pub(crate) middles: (Vec3A, Vec3A),
    /// The greatest among them.
    pub(crate) half: Vec3A,
    pub(crate) squatness: f32,
}

impl Item2d {
    pub(super) fn culls_as(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.batch_key, &other.batch_key) && self.extent == other.extent
    }
}

impl Batches2d {
    pub(super) fn find_runs(&mut self) {
        let (mut runs, mut start) = (std::mem::take(&mut self.runs), 0);
        runs.clear();
        let follows = |&a: &u32, &b: &u32| {
            let (first, second) = (self.at(a), self.at(b));
            Cluster::of(a).index == Cluster::of(b).index && Arc::ptr_eq(&first.batch_key, &second.batch_key)
        };
        for slots in self.order.chunk_by(follows) {
            let (places, first) = (start..start + slots.len(), self.at(slots[0]));
            start = places.end;
            if slots.len() < SHORTEST || first.batch_key.is_drawn_singly || first.batch_key.masks.is_some() {
                continue;
            }
            let (mut low, mut high, mut half, mut squatness) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY, Vec3A::ZERO, 0.0);
            for item in slots.iter().map(|&slot| self.at(slot)) {
                let [middle, own] = item.extent.map(Vec3A::from);
                (low, high, half, squatness) =
                    (low.min(middle), high.max(middle), half.max(own), item.squatness.max(squatness));
            }
            runs.push(Run2d { places, middles: (low.midpoint(high), (high - low) / 2.0), half, squatness });
        }
        (self.runs, self.has_runs) = (runs, true);
    }

    /// In the order of [`Self::in_order`].
    pub(crate) fn runs(&self) -> &[Run2d] {
        &self.runs
    }
}
