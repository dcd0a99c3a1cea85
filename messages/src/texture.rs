//! Images that materials sample.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Color, NodeId, Result, Size, require, shelf};

/// What a texture shows outside 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Wrap {
    /// It tiles.
    #[default]
    Repeat,
    /// It tiles, with every other copy flipped.
    Mirror,
    /// Its edge goes on.
    Clamp,
}

/// How a texture looks when it is magnified.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Filter {
    /// Smooth.
    #[default]
    Linear,
    /// Square texels.
    Nearest,
}

/// A camera's picture, which takes the place of pixels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Feed {
    pub camera: NodeId,
    pub scale_factor: f32,
    /// In place of the environment's.
    pub background: Option<Color>,
}

struct Pixels {
    id: u64,
    feed: Option<Feed>,
    size: Size,
    rgba: Vec<u8>,
}

/// An immutable image and the way to sample it. Clones share the pixels.
///
/// The bytes are sRGB where a material uses it as a colour, and linear elsewhere.
#[derive(Clone, Serialize, Deserialize)]
pub struct Texture {
    #[serde(serialize_with = "shelve", deserialize_with = "fetch")]
    pixels: Arc<Pixels>,
    wrap: [Wrap; 2],
    filter: Filter,
}

impl Texture {
    /// From rows of red, green, blue and alpha bytes, top row first.
    pub fn from_rgba(size: Size, rgba: Vec<u8>) -> Result<Self> {
        require!(!size.is_empty(), "a texture of {size} has no pixels");
        let expected = u128::from(size.width) * u128::from(size.height) * 4;
        require!(rgba.len() as u128 == expected, "a texture of {size} takes {expected} bytes, not {}", rgba.len());
        let id = xxh3_64_with_seed(&rgba, size.width.into());
        Ok(Self {
            pixels: Arc::new(Pixels { id, feed: None, size, rgba }),
            wrap: Default::default(),
            filter: Filter::Linear,
        })
    }

    /// What a node's camera sees, drawn afresh for each frame in which anything shows it. It has no bytes to read.
    ///
    /// What shows it is left out of the camera's own picture. While the node has no enabled camera, it shows the
    /// background.
    pub fn of_camera(camera: NodeId, size: Size) -> Result<Self> {
        Self::of_feed(Feed { camera, scale_factor: 1.0, background: None }, size)
    }

    #[doc(hidden)]
    pub fn of_feed(feed: Feed, size: Size) -> Result<Self> {
        require!(!size.is_empty(), "a texture of {size} has no pixels");
        let id = xxh3_64_with_seed(&crate::codec::encode(&(feed, size))?, 0);
        let pixels = Arc::new(Pixels { id, feed: Some(feed), size, rgba: Vec::new() });
        Ok(Self { pixels, wrap: [Wrap::Clamp; 2], filter: Filter::Linear })
    }

    #[doc(hidden)]
    pub fn feed(&self) -> Option<Feed> {
        self.pixels.feed
    }

    /// Sets what it shows beyond its edges, across and down.
    #[must_use]
    pub fn wrap(self, u: Wrap, v: Wrap) -> Self {
        Self { wrap: [u, v], ..self }
    }

    /// Sets how it looks when it is magnified.
    #[must_use]
    pub fn filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// Its size.
    pub fn size(&self) -> Size {
        self.pixels.size
    }

    /// Its bytes.
    pub fn rgba(&self) -> &[u8] {
        &self.pixels.rgba
    }

    /// A digest of the pixels.
    #[doc(hidden)]
    pub fn id(&self) -> u64 {
        self.pixels.id
    }

    #[doc(hidden)]
    pub fn sampling(&self) -> ([Wrap; 2], Filter) {
        (self.wrap, self.filter)
    }
}

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        (self.id(), self.sampling()) == (other.id(), other.sampling())
    }
}

impl Eq for Texture {}

impl Hash for Texture {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.id(), self.sampling()).hash(state);
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    width: u32,
    height: u32,
    rgba: ByteBuf,
    feed: Option<Feed>,
}

fn shelve<S: Serializer>(pixels: &Arc<Pixels>, serializer: S) -> Result<S::Ok, S::Error> {
    let Size { width, height } = pixels.size;
    shelf::shelve(
        pixels.id,
        || Stored { width, height, rgba: pixels.rgba.clone().into(), feed: pixels.feed },
        serializer,
    )
}

fn fetch<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<Pixels>, D::Error> {
    shelf::fetch(deserializer, |Stored { width, height, rgba, feed }| {
        let size = Size::new(width, height);
        Ok(feed.map_or_else(|| Texture::from_rgba(size, rgba.into_vec()), |feed| Texture::of_feed(feed, size))?.pixels)
    })
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Texture({})", self.size())
    }
}
