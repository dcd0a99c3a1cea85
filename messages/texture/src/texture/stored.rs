//! A texture in a scene file, a snapshot or a recording.

use std::sync::Arc;

use fourfold_core::scene_names;
use fourfold_core::scene_names::{TextOr, refusal};
use fourfold_core::{Size, content_store, two_forms};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_bytes::ByteBuf;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{ColorSpace, Feed, Filter, LiveTexture, Mipmaps, PictureFile, Pixels, Sampling, Texture, Wrap};

#[derive(Serialize, Deserialize)]
#[serde(remote = "Texture")]
struct Plain {
    #[serde(serialize_with = "store_content", deserialize_with = "fetch")]
    pixels: Arc<Pixels>,
    sampling: Sampling,
    color_space: Option<ColorSpace>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    width: u32,
    height: u32,
    rgba: ByteBuf,
    feed: Option<Feed>,
    /// Whether the bytes are the picture of a live texture.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_live: bool,
    /// In place of the bytes, the file of a picture that they cannot stand in for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    file: Option<ByteBuf>,
}

fn store_content<S: Serializer>(pixels: &Arc<Pixels>, serializer: S) -> Result<S::Ok, S::Error> {
    let Size { width, height } = pixels.size;
    let picture = pixels
        .live_pixels
        .as_ref()
        .filter(|_| content_store::keeps_live_pictures())
        .and_then(|live_pixels| live_pixels.picture());
    // Which live texture it is must not reach the state.
    let blank = u64::from(width) << 32 | u64::from(height);
    let id = match &picture {
        Some(rgba) => xxh3_64_with_seed(rgba, blank),
        None if pixels.live_pixels.is_some() => blank,
        None => pixels.id,
    };
    let size = || {
        pixels.rgba.get().filter(|_| pixels.blocks.is_none()).map_or(0, Vec::len)
            + pixels.file.as_ref().map_or(0, |file| file.len())
    };
    let content = || {
        let file = pixels.file.as_deref().filter(|_| pixels.needs_file).map(|file| ByteBuf::from(file.clone()));
        let own = || pixels.rgba.get().filter(|_| file.is_none()).cloned().unwrap_or_default();
        let (is_live, rgba) = (picture.is_some(), picture.unwrap_or_else(own));
        Stored { width, height, rgba: rgba.into(), feed: pixels.feed, is_live, file }
    };
    content_store::store_content(pixels, id, size, content, serializer)
}

fn fetch<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<Pixels>, D::Error> {
    let texture = content_store::fetch(deserializer, |Stored { width, height, rgba, feed, is_live, file }| {
        if let Some(file) = file {
            return PictureFile::trusted(Arc::new(file.into_vec()))?.texture();
        }
        let size = Size::new(width, height);
        match feed {
            Some(feed) => Texture::of_feed(feed, size),
            None if rgba.is_empty() => LiveTexture::with_limit(size, usize::MAX).map(|live| live.texture()),
            None if is_live => {
                let (still, live) =
                    (Texture::from_rgba(size, rgba.into_vec())?, LiveTexture::with_limit(size, usize::MAX)?);
                live.paint(|bytes| bytes.copy_from_slice(still.rgba()));
                Ok(live.texture())
            }
            None => Texture::from_rgba(size, rgba.into_vec()),
        }
    });
    Ok(texture?.pixels)
}

/// A picture that is no file.
#[derive(Serialize, Deserialize)]
enum Made {
    Camera { size: Size, feed: Feed },
    Live { size: Size },
}

#[derive(Serialize, Deserialize)]
struct Written {
    image: TextOr<Made>,
    #[serde(skip_serializing_if = "Option::is_none")]
    wrap: Option<[Wrap; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    filter: Option<Filter>,
    #[serde(skip_serializing_if = "Option::is_none")]
    anisotropy: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    color_space: Option<ColorSpace>,
    #[serde(skip_serializing_if = "Option::is_none")]
    min_filter: Option<Filter>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mipmaps: Option<Mipmaps>,
}

fn write(texture: &Texture) -> TextOr<Written> {
    let (pixels, size, color_space) = (&texture.pixels, texture.size(), texture.color_space);
    let image = match pixels.feed {
        Some(feed) => TextOr::Or(Made::Camera { size, feed }),
        None if pixels.live_pixels.as_ref().is_some_and(|live| !live.is_painted())
            && !scene_names::name(|naming| naming.keeps_live_content()) =>
        {
            TextOr::Or(Made::Live { size })
        }
        None => TextOr::Text(scene_names::name(|naming| {
            naming.asset(pixels.id, &Texture { sampling: Sampling::default(), color_space: None, ..texture.clone() })
        })),
    };
    let (Sampling { wrap, filter, anisotropy, min_filter, mipmaps }, usual) = (texture.sampling, Sampling::default());
    match image {
        TextOr::Text(key) if texture.sampling == usual && color_space.is_none() => TextOr::Text(key),
        image => TextOr::Or(Written {
            image,
            wrap: (wrap != usual.wrap).then_some(wrap),
            filter: (filter != usual.filter).then_some(filter),
            anisotropy: (anisotropy != usual.anisotropy).then_some(anisotropy),
            color_space,
            min_filter: (min_filter != usual.min_filter).then_some(min_filter),
            mipmaps: (mipmaps != usual.mipmaps).then_some(mipmaps),
        }),
    }
}

fn read<E: de::Error>(written: TextOr<Written>) -> Result<Texture, E> {
    let Written { image, wrap, filter, anisotropy, color_space, min_filter, mipmaps } = match written {
        TextOr::Text(key) => return scene_names::asset(&key),
        TextOr::Or(written) => written,
    };
    if let TextOr::Or(Made::Camera { size, .. } | Made::Live { size }) = image {
        scene_names::look_up(|meaning| meaning.blank(size))?;
    }
    let texture = match image {
        TextOr::Text(key) => scene_names::asset(&key)?,
        TextOr::Or(Made::Camera { size, feed }) => Texture::of_feed(feed, size).map_err(refusal)?,
        TextOr::Or(Made::Live { size }) => LiveTexture::with_limit(size, usize::MAX).map_err(refusal)?.texture(),
    };
    let [u, v] = wrap.unwrap_or_default();
    let texture = texture.min_filter(min_filter.unwrap_or_default(), mipmaps.unwrap_or_default());
    Ok(Texture {
        color_space: color_space.or(texture.color_space),
        ..texture.wrap(u, v).filter(filter.unwrap_or_default()).anisotropy(anisotropy.unwrap_or(1))
    })
}

two_forms!(Texture, Plain, write, read);
