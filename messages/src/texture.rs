//! Images that materials sample.

mod file;
mod live;
mod stack;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Color, NodeId, Result, Size, require, shelf};
pub(crate) use file::{decode, read};
use live::Easel;
pub use live::{Alarm, LiveTexture};
pub use stack::{StackKind, TextureStack};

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

/// What a texture's bytes mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ColorSpace {
    /// They are colours as a display takes them, and are decoded to light.
    Srgb,
    /// They are used as they are.
    Linear,
}

/// How a texture is read between its texels and beyond its edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sampling {
    pub wrap: [Wrap; 2],
    pub filter: Filter,
    pub anisotropy: u8,
}

impl Default for Sampling {
    fn default() -> Self {
        Self { wrap: Default::default(), filter: Filter::Linear, anisotropy: 1 }
    }
}

pub(crate) fn check_pixels(what: &str, size: Size) -> Result<()> {
    let limit = Texture::SIDE_LIMIT;
    require!(!size.is_empty(), "{what} of {size} has no pixels");
    require!(size.width.max(size.height) <= limit, "{what} of {size} is over the limit of {limit} pixels a side");
    Ok(())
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
    easel: Option<Arc<Easel>>,
    size: Size,
    rgba: Vec<u8>,
}

/// An immutable image and the way to sample it. Clones share the pixels.
///
/// Unless it is given a colour space, the bytes are sRGB where it is used as a colour, and linear elsewhere.
#[derive(Clone, Serialize, Deserialize)]
pub struct Texture {
    #[serde(serialize_with = "shelve", deserialize_with = "fetch")]
    pixels: Arc<Pixels>,
    sampling: Sampling,
    color_space: Option<ColorSpace>,
}

impl Texture {
    /// The most pixels that a side may have.
    pub const SIDE_LIMIT: u32 = 16_384;

    /// Reads a PNG, a JPEG or a WebP picture.
    ///
    /// # Errors
    ///
    /// The file is missing or damaged, or the picture is too large.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        read(path.as_ref(), Self::decode)
    }

    /// The same, from a file's bytes.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let image = decode(bytes)?;
        Self::from_rgba(Size::new(image.width(), image.height()), image.into_rgba8().into_raw())
    }

    /// From rows of red, green, blue and alpha bytes, top row first.
    pub fn from_rgba(size: Size, rgba: Vec<u8>) -> Result<Self> {
        check_pixels("a texture", size)?;
        let expected = u128::from(size.width) * u128::from(size.height) * 4;
        require!(rgba.len() as u128 == expected, "a texture of {size} takes {expected} bytes, not {}", rgba.len());
        let id = xxh3_64_with_seed(&rgba, size.width.into());
        Ok(Self::of(Pixels { id, feed: None, easel: None, size, rgba }))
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
        check_pixels("a texture", size)?;
        let id = xxh3_64_with_seed(&crate::codec::encode(&(feed, size))?, 0);
        Ok(Self::of(Pixels { id, feed: Some(feed), easel: None, size, rgba: Vec::new() })
            .wrap(Wrap::Clamp, Wrap::Clamp))
    }

    fn of(pixels: Pixels) -> Self {
        Self { pixels: Arc::new(pixels), sampling: Sampling::default(), color_space: None }
    }

    #[doc(hidden)]
    pub fn easel(&self) -> Option<&Easel> {
        self.pixels.easel.as_deref()
    }

    #[doc(hidden)]
    pub fn feed(&self) -> Option<Feed> {
        self.pixels.feed
    }

    /// Sets what it shows beyond its edges, across and down.
    #[must_use]
    pub fn wrap(self, u: Wrap, v: Wrap) -> Self {
        Self { sampling: Sampling { wrap: [u, v], ..self.sampling }, ..self }
    }

    /// Sets how it looks when it is magnified.
    #[must_use]
    pub fn filter(self, filter: Filter) -> Self {
        Self { sampling: Sampling { filter, ..self.sampling }, ..self }
    }

    /// Keeps it sharp when it is seen at a slant, with up to this many samples, which is clamped between 1 and 16. The
    /// default is 1. It applies with [`Filter::Linear`].
    #[must_use]
    pub fn anisotropy(self, samples: u8) -> Self {
        Self { sampling: Sampling { anisotropy: samples.clamp(1, 16), ..self.sampling }, ..self }
    }

    /// Says what its bytes mean to a material, wherever that uses it.
    #[must_use]
    pub fn color_space(self, space: ColorSpace) -> Self {
        Self { color_space: Some(space), ..self }
    }

    #[doc(hidden)]
    pub fn declared_space(&self) -> Option<ColorSpace> {
        self.color_space
    }

    /// Its size.
    pub fn size(&self) -> Size {
        self.pixels.size
    }

    /// Its bytes. A live texture and a camera's picture have none.
    pub fn rgba(&self) -> &[u8] {
        &self.pixels.rgba
    }

    /// A digest of the pixels.
    #[doc(hidden)]
    pub fn id(&self) -> u64 {
        self.pixels.id
    }

    #[doc(hidden)]
    pub fn sampling(&self) -> Sampling {
        self.sampling
    }
}

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        (self.id(), self.sampling, self.color_space) == (other.id(), other.sampling, other.color_space)
    }
}

impl Eq for Texture {}

impl Hash for Texture {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.id(), self.sampling, self.color_space).hash(state);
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
    // Which live texture it is must not reach the state.
    let id = if pixels.easel.is_some() { u64::from(width) << 32 | u64::from(height) } else { pixels.id };
    shelf::shelve(id, || Stored { width, height, rgba: pixels.rgba.clone().into(), feed: pixels.feed }, serializer)
}

fn fetch<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<Pixels>, D::Error> {
    shelf::fetch(deserializer, |Stored { width, height, rgba, feed }| {
        let size = Size::new(width, height);
        let texture = match feed {
            Some(feed) => Texture::of_feed(feed, size),
            None if rgba.is_empty() => LiveTexture::new(size).map(|live| live.texture()),
            None => Texture::from_rgba(size, rgba.into_vec()),
        };
        Ok(texture?.pixels)
    })
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Texture({})", self.size())
    }
}
