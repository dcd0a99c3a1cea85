//! Pictures from files, and into them.

use std::io::Cursor;
use std::sync::Arc;

use fourfold_core::{Color, Error, ErrorCode, FileLimits, Result, Size, require};
use image::codecs::png::PngEncoder;
use image::{DynamicImage, ExtendedColorType, ImageEncoder, ImageFormat, ImageReader};
use xxhash_rust::xxh3::xxh3_64;

use super::{BlockFormat, ColorSpace, Pixels, Texture, avif, basis, check_pixels};

/// A picture whose size is known and within the limit, and whose pixels have yet to be decoded.
pub struct PictureFile {
    pub bytes: Arc<Vec<u8>>,
    /// `None` for Basis Universal.
    format: Option<ImageFormat>,
    size: Size,
}

fn damaged(error: image::ImageError) -> Error {
    let message = "it is not a sound PNG, JPEG, WebP, GIF, BMP, TGA, KTX2, OpenEXR or Radiance picture";
    Error::new(ErrorCode::AssetLoadFailed, message).caused_by(error)
}

/// The ending for the name of a Basis Universal file.
fn basis_extension(bytes: &[u8]) -> Option<&'static str> {
    [(&b"\xabKTX 20"[..], "ktx2"), (b"sB", "basis")].into_iter().find(|it| bytes.starts_with(it.0)).map(|it| it.1)
}

/// Linear light as sRGB bytes.
fn encoded(image: DynamicImage) -> Vec<u8> {
    let image = image.into_rgba32f();
    image.pixels().flat_map(|pixel| Color::from(pixel.0).to_srgb_bytes()).collect()
}

impl PictureFile {
    pub fn open(bytes: Arc<Vec<u8>>, limits: &FileLimits) -> Result<Self> {
        let format = basis_extension(&bytes).is_none().then(|| image::guess_format(&bytes).map_err(damaged));
        Self::of_format(bytes, format.transpose()?, limits)
    }

    /// A TGA file has no signature, so only its name tells what it is.
    pub fn open_tga(bytes: Arc<Vec<u8>>, limits: &FileLimits) -> Result<Self> {
        Self::of_format(bytes, Some(ImageFormat::Tga), limits)
    }

    fn of_format(bytes: Arc<Vec<u8>>, format: Option<ImageFormat>, limits: &FileLimits) -> Result<Self> {
        let size = match format {
            None => basis::size(&bytes)?,
            Some(ImageFormat::Avif) => avif::size(&bytes)?,
            Some(format) => {
                let (width, height) =
                    ImageReader::with_format(Cursor::new(&**bytes), format).into_dimensions().map_err(damaged)?;
                Size::new(width, height)
            }
        };
        let file = Self { bytes, format, size };
        if file.pixels() > limits.pixels {
            let message = format!("a picture of {} is over the limit of {} pixels", file.size, limits.pixels);
            return Err(Error::new(ErrorCode::UntrustedInputRejected, message));
        }
        Ok(file)
    }

    /// For a file that has been within some limits before.
    pub(super) fn trusted(bytes: Arc<Vec<u8>>) -> Result<Self> {
        let mut limits = FileLimits::default();
        limits.pixels = u64::from(Texture::SIDE_LIMIT).pow(2);
        Self::open(bytes, &limits)
    }

    pub fn pixels(&self) -> u64 {
        u64::from(self.size.width) * u64::from(self.size.height)
    }

    fn image(&self) -> Result<DynamicImage> {
        let of_rgba =
            |rgba| image::RgbaImage::from_raw(self.size.width, self.size.height, rgba).expect("it is whole").into();
        let format = match self.format {
            None => return basis::decode(&self.bytes).map(of_rgba),
            Some(ImageFormat::Avif) => return avif::decode(&self.bytes, self.size).map(of_rgba),
            Some(format) => format,
        };
        let (mut reader, mut limits) =
            (ImageReader::with_format(Cursor::new(&**self.bytes), format), image::Limits::default());
        // The widest pixels, and what a decoder needs beside them.
        limits.max_alloc = Some(self.pixels().saturating_mul(16).saturating_add(64 << 20));
        reader.limits(limits);
        reader.decode().map_err(damaged)
    }

    pub fn decode(&self) -> Result<DynamicImage> {
        check_pixels("a picture", self.size).and_then(|()| self.image())
    }

    pub fn texture(self) -> Result<Texture> {
        let Some(format) = self.format else { return self.compressed_texture() };
        let (image, size) = (self.decode()?, self.size);
        let is_deep = image.color().bytes_per_pixel() > image.color().channel_count();
        match format {
            ImageFormat::Tga => Texture::from_rgba(size, image.into_rgba8().into_raw()),
            ImageFormat::OpenExr | ImageFormat::Hdr => {
                Ok(Texture::decoded(size, encoded(image), Some(self.bytes), true)?.color_space(ColorSpace::Srgb))
            }
            _ => Texture::decoded(size, image.into_rgba8().into_raw(), Some(self.bytes), is_deep),
        }
    }

    fn compressed_texture(self) -> Result<Texture> {
        let Self { bytes, size, .. } = self;
        check_pixels("a picture", size)?;
        let (id, blocks) = (xxh3_64(&bytes), Some(basis::transcode(&bytes, BlockFormat::Bc7)?));
        let (feed, live_pixels, rgba) = Default::default();
        Ok(Texture::of(Pixels { id, feed, live_pixels, size, rgba, blocks, file: Some(bytes), needs_file: true }))
    }

    /// The texture, shrunk if it has a side of over `side`.
    pub fn texture_within(self, side: u32) -> Result<Texture> {
        if self.size.width.max(self.size.height) <= side {
            return self.texture();
        }
        let image = self.image()?.thumbnail(side, side);
        Texture::from_rgba(Size::new(image.width(), image.height()), image.into_rgba8().into_raw())
    }

    /// The ending for the name of a picture's file.
    pub fn extension(bytes: &[u8]) -> Option<&'static str> {
        basis_extension(bytes).or_else(|| image::guess_format(bytes).ok()?.extensions_str().first().copied())
    }
}

impl Texture {
    /// Each pixel's red or grey, from 0 to 1 and top row first, as the file has it: a 16-bit PNG gives all its 65,536 steps.
    /// It suits a picture of heights.
    ///
    /// # Errors
    ///
    /// It is live, or is a camera's picture.
    pub fn levels(&self) -> Result<Vec<f32>> {
        require!(!self.rgba().is_empty(), "a live texture or a camera's picture has no levels to read");
        let Some(file) = self.pixels.file.clone().filter(|_| self.pixels.needs_file) else {
            return Ok(self.rgba().iter().step_by(4).map(|&red| f32::from(red) / 255.0).collect());
        };
        let image = PictureFile::trusted(file)?.decode()?.into_rgb16();
        Ok(image.pixels().map(|pixel| f32::from(pixel[0]) / 65_535.0).collect())
    }

    /// The file that it was decoded from, or else a PNG.
    #[doc(hidden)]
    pub fn file(&self) -> Result<Arc<Vec<u8>>> {
        if let Some(file) = &self.pixels.file {
            return Ok(file.clone());
        }
        self.png().map(Arc::new)
    }

    #[doc(hidden)]
    pub fn png(&self) -> Result<Vec<u8>> {
        let (mut png, Size { width, height }) = (Vec::new(), self.size());
        PngEncoder::new(&mut png)
            .write_image(self.rgba(), width, height, ExtendedColorType::Rgba8)
            .map_err(|error| Error::new(ErrorCode::InvalidValue, "the texture cannot be encoded").caused_by(error))?;
        Ok(png)
    }
}
