//! Named sets of tracks.

use std::sync::{Arc, OnceLock};

use fourfold_core::{Result, codec, content_store, require};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_64;

use crate::Track;
use crate::track::StoredTrack;

#[derive(Clone, Debug)]
struct Content {
    id: OnceLock<u64>,
    name: String,
    duration: f32,
    tracks: Vec<Track>,
    /// In order of time.
    markers: Vec<(f32, Arc<str>)>,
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
        Self(Arc::new(Content { id: OnceLock::new(), name, duration, tracks, markers: Vec::new() }))
    }

    /// This clip with an event, such as a footfall, at a time within it. An animator emits `MarkerReached` each time
    /// that it plays forwards past it, unless it is in a blend tree and another clip there is heavier.
    pub fn marker(mut self, time: f32, name: &str) -> Result<Self> {
        let duration = self.duration();
        require!(
            (0.0..=duration).contains(&time),
            "the marker {name:?} at {time} s is outside the clip's {duration} s"
        );
        let Content { id, markers, .. } = Arc::make_mut(&mut self.0);
        markers.insert(markers.partition_point(|(other, _)| *other <= time), (time, name.into()));
        id.take();
        Ok(self)
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its length in seconds.
    #[inline]
    pub fn duration(&self) -> f32 {
        self.0.duration
    }

    /// Its tracks.
    #[inline]
    pub fn tracks(&self) -> &[Track] {
        &self.0.tracks
    }

    #[doc(hidden)]
    #[inline]
    pub fn markers(&self) -> &[(f32, Arc<str>)] {
        &self.0.markers
    }

    /// A digest of the content.
    #[doc(hidden)]
    pub fn id(&self) -> u64 {
        let digest = || xxh3_64(&codec::encode(&self.stored()).expect("plain numbers and text can be encoded"));
        *self.0.id.get_or_init(digest)
    }

    fn key_bytes(&self) -> usize {
        self.tracks().iter().map(Track::key_bytes).sum()
    }

    fn stored(&self) -> Stored {
        let Content { name, duration, tracks, markers, .. } = (*self.0).clone();
        Stored { name, duration, tracks: tracks.into_iter().map(StoredTrack).collect(), markers }
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    name: String,
    duration: f32,
    tracks: Vec<StoredTrack>,
    markers: Vec<(f32, Arc<str>)>,
}

/// Writes a reference, the digest of the content. A snapshot or a recording holds the content itself once.
impl Serialize for Clip {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        content_store::store_content(self, self.id(), || self.key_bytes(), || self.stored(), serializer)
    }
}

impl<'de> Deserialize<'de> for Clip {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        content_store::fetch(deserializer, |Stored { name, duration, tracks, markers }| {
            let tracks = tracks.into_iter().map(|StoredTrack(track)| track.check().map(|()| track));
            let clip = Self::lasting(duration, name, tracks.collect::<Result<_>>()?);
            markers.iter().try_fold(clip, |clip, (time, name)| clip.marker(*time, name))
        })
    }
}
