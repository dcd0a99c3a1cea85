//! An animator's clips, laid out for blending.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Channel, Clip};

#[derive(Debug)]
struct Layout {
    clips: Vec<Clip>,
    channels: Vec<(usize, Channel)>,
    places: Vec<Box<[u32]>>,
}

/// Clips, and one list of all that any of them animates. Clones share it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Vec<Clip>", into = "Vec<Clip>")]
pub struct ClipSet(Arc<Layout>);

impl From<Vec<Clip>> for ClipSet {
    fn from(clips: Vec<Clip>) -> Self {
        let mut channels: Vec<_> = clips.iter().flat_map(Clip::tracks).map(|track| track.channel()).collect();
        channels.sort_unstable();
        channels.dedup();
        let place = |wanted| channels.partition_point(|&channel| channel < wanted) as u32;
        let places = clips.iter().map(|clip| clip.tracks().iter().map(|track| place(track.channel())).collect());
        Self(Arc::new(Layout { places: places.collect(), clips, channels }))
    }
}

impl From<ClipSet> for Vec<Clip> {
    fn from(repertoire: ClipSet) -> Self {
        repertoire.clips().to_vec()
    }
}

impl ClipSet {
    #[inline]
    pub fn clips(&self) -> &[Clip] {
        &self.0.clips
    }

    /// Each target's index with a property of it, in order, so that those of a target are together.
    #[inline]
    pub fn channels(&self) -> &[(usize, Channel)] {
        &self.0.channels
    }

    /// For each track of a clip, its place among the channels.
    #[inline]
    pub fn places(&self, clip: usize) -> &[u32] {
        &self.0.places[clip]
    }
}
