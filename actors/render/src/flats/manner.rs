//! What many nodes' marks have in common, kept once, so that culling reads little and can tell like from like at a glance.

use std::sync::Arc;

use fourfold_messages::{Layers, Setting, Tier};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::MarkStyle;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Manner {
    /// The innermost mask on all of its marks and that on any, if they and those above are rectangles.
    pub(super) windows: Option<[u32; 2]>,
    /// Those of its masks too.
    pub(crate) images: SmallVec<[u32; 4]>,
    pub(crate) layers: Layers,
    pub(crate) setting: Setting,
    pub(crate) tier: Tier,
    pub(crate) style: MarkStyle,
    pub(crate) has_strands: bool,
}

#[derive(Default)]
pub(super) struct Manners {
    known: FxHashSet<Arc<Manner>>,
    /// How many were in use when the rest were last dropped.
    in_use: usize,
}

impl Manners {
    pub(super) fn share(&mut self, manner: Manner) -> Arc<Manner> {
        if let Some(known) = self.known.get(&manner) {
            return known.clone();
        }
        if self.known.len() > 2 * self.in_use + 64 {
            self.known.retain(|known| Arc::strong_count(known) > 1);
            self.in_use = self.known.len();
        }
        let manner = Arc::new(manner);
        self.known.insert(manner.clone());
        manner
    }
}
