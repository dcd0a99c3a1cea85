//! Coloured points in three dimensions, for wide lines and point clouds.

use std::fmt;
use std::sync::Arc;

use fourfold_core::{Color, Result, content_store, require};
use glam::Vec3;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_64;

use super::Word;

const POINT_LIMIT: usize = 8_000_000;

struct Content {
    id: u64,
    bounds: (Vec3, Vec3),
    words: Vec<Word>,
}

/// A word for each point: its place, and its colour as sRGB bytes. Clones share them.
#[derive(Clone)]
pub struct PointList(Arc<Content>);

fn place([x, y, z, _]: Word) -> Vec3 {
    Vec3::from([x, y, z].map(f32::from_bits))
}

impl PointList {
    pub fn new(points: impl IntoIterator<Item = (Vec3, Color)>) -> Result<Self> {
        let word = |(Vec3 { x, y, z }, color): (Vec3, Color)| {
            let bytes = if color == Color::WHITE { [255; 4] } else { color.to_srgb_bytes() };
            [x.to_bits(), y.to_bits(), z.to_bits(), u32::from_le_bytes(bytes)]
        };
        Self::of_words(points.into_iter().take(POINT_LIMIT + 1).map(word).collect())
    }

    fn of_words(words: Vec<Word>) -> Result<Self> {
        require!(words.len() <= POINT_LIMIT, "there are more than the limit of {POINT_LIMIT} points");
        let mut bounds = [words.first().copied().map_or(Vec3::ZERO, place); 2];
        for (index, point) in words.iter().copied().map(place).enumerate() {
            require!(point.is_finite(), "point {index}, {point}, is not finite");
            bounds = [bounds[0].min(point), bounds[1].max(point)];
        }
        Ok(Self(Arc::new(Content { id: xxh3_64(bytemuck::cast_slice(&words)), bounds: bounds.into(), words })))
    }

    /// A digest of the content.
    pub fn id(&self) -> u64 {
        self.0.id
    }

    pub fn bounds(&self) -> (Vec3, Vec3) {
        self.0.bounds
    }

    pub fn words(&self) -> &[Word] {
        &self.0.words
    }

    pub fn points(&self) -> impl ExactSizeIterator<Item = Vec3> + Clone {
        self.words().iter().copied().map(place)
    }
}

impl PartialEq for PointList {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl fmt::Debug for PointList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} points", self.words().len())
    }
}

impl Serialize for PointList {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        content_store::store_content(self, self.id(), || size_of_val(self.words()), || self.words(), serializer)
    }
}

impl<'de> Deserialize<'de> for PointList {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        content_store::fetch(deserializer, Self::of_words)
    }
}
