//! Images that materials sample.

#[cfg_attr(not(feature = "avif"), path = "texture/no_avif.rs")]
mod avif;
#[cfg_attr(not(feature = "basis"), path = "texture/no_basis.rs")]
mod basis;
mod file;
mod live;
mod stack;
mod stored;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use fourfold_core::{Color, FileLimits, NodeId, Result, Size, require};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub use file::PictureFile;
use live::LivePixels;
pub use live::LiveTexture;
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

/// How a texture is read between its texels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Filter {
    /// Smooth.
    #[default]
    Linear,
    /// Square texels.
    Nearest,
}

/// How a texture's smaller copies are read where it is drawn small.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Mipmaps {
    /// The two that are nearest in size are mixed.
    #[default]
    Linear,
    /// Only the one that is nearest in size is read.
    Nearest,
    /// None is read, so fine detail shimmers.
    Off,
}

/// A way in which GPUs hold each square of 16 texels in 16 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockFormat {
    Bc7,
    Astc,
    Etc2,
}

/// A compressed texture's levels, from the largest.
#[derive(Clone)]
pub struct Blocks {
    pub levels: u32,
    pub bytes: Arc<Vec<u8>>,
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
    #[serde(default)]
    pub min_filter: Filter,
    #[serde(default)]
    pub mipmaps: Mipmaps,
}

impl Default for Sampling {
    fn default() -> Self {
        let (wrap, filter, min_filter, mipmaps) = Default::default();
        Self { wrap, filter, anisotropy: 1, min_filter, mipmaps }
    }
}

impl Sampling {
    /// How many samples it takes at a slant. That is one unless every filter is linear.
    pub fn taps(&self) -> u8 {
        let is_smooth = (self.filter, self.min_filter, self.mipmaps) == Default::default();
        if is_smooth { self.anisotropy.clamp(1, 16) } else { 1 }
    }
}

pub fn check_pixels(what: &str, size: Size) -> Result<()> {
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
    live_pixels: Option<Arc<LivePixels>>,
    size: Size,
    /// Those of a compressed texture are decoded when they are first asked for.
    rgba: OnceLock<Vec<u8>>,
    /// A compressed texture as BC7, which desktop GPUs read.
    blocks: Option<Blocks>,
    /// What they were decoded from, which is what a saved scene holds.
    file: Option<Arc<Vec<u8>>>,
    /// Whether the bytes cannot stand in for that file, since it is compressed for the GPU or has over eight bits in a channel.
    needs_file: bool,
}

/// An immutable image and the way to sample it. Clones share the pixels.
///
/// Unless it is given a colour space, the bytes are sRGB where it is used as a colour, and linear elsewhere.
#[derive(Clone)]
pub struct Texture {
    pixels: Arc<Pixels>,
    sampling: Sampling,
    color_space: Option<ColorSpace>,
}

impl Texture {
    /// The most pixels that a side may have.
    pub const SIDE_LIMIT: u32 = 16_384;

    /// From the bytes of a picture's file. `Asset::load` reads the file itself.
    ///
    /// # Errors
    ///
    /// The picture is damaged, or is past the default [`FileLimits`].
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        PictureFile::open(Arc::new(bytes.to_vec()), &FileLimits::default())?.texture()
    }

    /// From rows of red, green, blue and alpha bytes, top row first.
    pub fn from_rgba(size: Size, rgba: Vec<u8>) -> Result<Self> {
        Self::decoded(size, rgba, None, false)
    }

    fn decoded(size: Size, rgba: Vec<u8>, file: Option<Arc<Vec<u8>>>, needs_file: bool) -> Result<Self> {
        check_pixels("a texture", size)?;
        let expected = u128::from(size.width) * u128::from(size.height) * 4;
        require!(rgba.len() as u128 == expected, "a texture of {size} takes {expected} bytes, not {}", rgba.len());
        let id = xxh3_64_with_seed(file.as_deref().filter(|_| needs_file).unwrap_or(&rgba), size.width.into());
        Ok(Self::of(Pixels {
            id,
            feed: None,
            live_pixels: None,
            size,
            rgba: rgba.into(),
            blocks: None,
            file,
            needs_file,
        }))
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
        require!(feed.scale_factor > 0.0 && feed.scale_factor.is_finite(), "a picture's scale factor must be positive");
        let id = xxh3_64_with_seed(&fourfold_core::codec::encode(&(feed, size))?, 0);
        Ok(Self::of(Pixels {
            id,
            feed: Some(feed),
            live_pixels: None,
            size,
            rgba: OnceLock::new(),
            blocks: None,
            file: None,
            needs_file: false,
        })
        .wrap(Wrap::Clamp, Wrap::Clamp))
    }

    fn of(pixels: Pixels) -> Self {
        Self { pixels: Arc::new(pixels), sampling: Sampling::default(), color_space: None }
    }

    #[doc(hidden)]
    pub fn live_pixels(&self) -> Option<&LivePixels> {
        self.pixels.live_pixels.as_deref()
    }

    /// A live texture's present picture, unless it is not live or has never been painted.
    #[doc(hidden)]
    pub fn still(&self) -> Option<Self> {
        Self::from_rgba(self.size(), self.live_pixels()?.picture()?).ok()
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

    /// Sets how it looks when it is drawn smaller than it is. By default both are linear.
    #[must_use]
    pub fn min_filter(self, min_filter: Filter, mipmaps: Mipmaps) -> Self {
        Self { sampling: Sampling { min_filter, mipmaps, ..self.sampling }, ..self }
    }

    /// Keeps it sharp when it is seen at a slant, with up to this many samples, which is clamped between 1 and 16. The
    /// default is 1. It applies while all of its filters are linear.
    #[must_use]
    pub fn anisotropy(self, samples: u8) -> Self {
        Self { sampling: Sampling { anisotropy: samples.clamp(1, 16), ..self.sampling }, ..self }
    }

    /// Says what its bytes mean, wherever it is used.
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
        self.pixels.rgba.get_or_init(|| {
            // Making its blocks has read the whole file.
            let clear = |_| vec![0; self.byte_count()];
            self.compressed_file().map_or_else(Vec::new, |file| basis::decode(file).unwrap_or_else(clear))
        })
    }

    /// How many bytes [`rgba`](Self::rgba) gives, without decoding them.
    #[doc(hidden)]
    pub fn byte_count(&self) -> usize {
        let Pixels { size, feed, live_pixels, .. } = &*self.pixels;
        if feed.is_some() || live_pixels.is_some() { 0 } else { size.width as usize * size.height as usize * 4 }
    }

    /// The address of what its clones share.
    #[doc(hidden)]
    pub fn address(&self) -> usize {
        Arc::as_ptr(&self.pixels).addr()
    }

    /// Whether it has any clone.
    #[doc(hidden)]
    pub fn is_shared(&self) -> bool {
        Arc::strong_count(&self.pixels) > 1
    }

    fn compressed_file(&self) -> Option<&[u8]> {
        self.pixels.blocks.as_ref().and(self.pixels.file.as_deref()).map(Vec::as_slice)
    }

    /// It in a GPU's format, if it is compressed.
    #[doc(hidden)]
    pub fn blocks(&self, format: BlockFormat) -> Option<Blocks> {
        match format {
            BlockFormat::Bc7 => self.pixels.blocks.clone(),
            other => basis::transcode(self.compressed_file()?, other).ok(),
        }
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

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Texture({})", self.size())
    }
}
