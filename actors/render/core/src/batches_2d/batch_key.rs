//! What many nodes' primitives have in common, kept once, so that culling reads little and can tell like from like at a glance.

use std::sync::Arc;

use fourfold_core::Layers;
use fourfold_scene2d::{ResolvedSpace, Tier};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::PrimitiveStyle;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct BatchKey2d {
    /// The innermost mask on all of its primitives and that on any, if it has masks.
    pub(super) masks: Option<[u32; 2]>,
    /// Those of its masks too.
    pub(crate) images: SmallVec<[u32; 4]>,
    pub(crate) layers: Layers,
    pub(crate) setting: ResolvedSpace,
    pub(crate) tier: Tier,
    pub(crate) style: PrimitiveStyle,
    pub(crate) has_strands: bool,
    /// Whether any of its primitives needs a pipeline that the others cannot share.
    pub(crate) is_drawn_singly: bool,
}

#[derive(Default)]
pub(super) struct BatchKeys2d {
    known: FxHashSet<Arc<BatchKey2d>>,
    /// How many were in use when the rest were last dropped.
    in_use: usize,
}

impl BatchKeys2d {
    pub(super) fn share(&mut self, batch_key: BatchKey2d) -> Arc<BatchKey2d> {
        if let Some(known) = self.known.get(&batch_key) {
            return known.clone();
        }
        if self.known.len() > 2 * self.in_use + 64 {
            self.known.retain(|known| Arc::strong_count(known) > 1);
            self.in_use = self.known.len();
        }
        let batch_key = Arc::new(batch_key);
        self.known.insert(batch_key.clone());
        batch_key
    }
}
