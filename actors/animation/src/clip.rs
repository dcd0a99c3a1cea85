//! Named sets of tracks.

use std::sync::Arc;

use serde::{Serialize, Serializer};
use xxhash_rust::xxh3::Xxh3;

use crate::Track;

#[derive(Debug)]
struct Content {
    id: u64,
    name: String,
    duration: f32,
    tracks: Vec<Track>,
}

/// Tracks that play together. It is immutable, and clones share the keys.
#[derive(Clone, Debug)]
pub struct Clip(Arc<Content>);

impl Clip {
    /// A clip that lasts until its latest key.
    pub fn new(name: impl Into<String>, tracks: impl IntoIterator<Item = Track>) -> Self {
        Self::lasting(0.0, name.into(), tracks.into_iter().collect())
    }

    /// A clip that lasts at least `duration`, for files whose longest track is one that is not played.
    #[doc(hidden)]
    pub fn lasting(duration: f32, name: String, tracks: Vec<Track>) -> Self {
        let duration = tracks.iter().map(Track::end).fold(duration, f32::max);
        let mut digest = Xxh3::with_seed(duration.to_bits().into());
        digest.update(name.as_bytes());
        tracks.iter().for_each(|track| track.digest(&mut digest));
        Self(Arc::new(Content { id: digest.digest(), name, duration, tracks }))
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its length in seconds.
    pub fn duration(&self) -> f32 {
        self.0.duration
    }

    /// Its tracks.
    pub fn tracks(&self) -> &[Track] {
        &self.0.tracks
    }
}

/// Writes a reference, the digest of the content, and not the content itself.
impl Serialize for Clip {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.id.serialize(serializer)
    }
}
