//! Named sets of tracks.

use std::sync::Arc;

use fourfold_messages::shelf;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xxhash_rust::xxh3::Xxh3;

use crate::Track;
use crate::track::StoredTrack;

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

#[derive(Serialize, Deserialize)]
struct Stored {
    name: String,
    duration: f32,
    tracks: Vec<StoredTrack>,
}

/// Writes a reference, the digest of the content. A snapshot or a recording holds the content itself once.
impl Serialize for Clip {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Content { id, name, duration, tracks } = &*self.0;
        let tracks = || tracks.iter().map(StoredTrack::of).collect();
        shelf::shelve(*id, || Stored { name: name.clone(), duration: *duration, tracks: tracks() }, serializer)
    }
}

impl<'de> Deserialize<'de> for Clip {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        shelf::fetch(deserializer, |Stored { name, duration, tracks }| {
            Ok(Self::lasting(duration, name, tracks.into_iter().map(StoredTrack::checked).collect::<Result<_, _>>()?))
        })
    }
}
