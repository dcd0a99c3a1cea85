//! Pictures from files, and into them.

use std::io::Cursor;
use std::sync::Arc;

use fourfold_core::{Error, ErrorCode, FileLimits, Result, Size, require};
use image::codecs::png::PngEncoder;
use image::{DynamicImage, ExtendedColorType, ImageEncoder, ImageFormat, ImageReader};

use super::{Texture, avif, check_pixels};

/// A picture whose size is known and within the limit, and whose pixels have yet to be decoded.
pub struct PictureFile {
    pub bytes: Arc<Vec<u8>>,
    format: ImageFormat,
    size: Size,
}

fn damaged(error: image::ImageError) -> Error {
    Error::new(ErrorCode::AssetLoadFailed, "it is not a sound PNG, JPEG, WebP or Radiance picture").caused_by(error)
}

impl PictureFile {
    pub fn open(bytes: Arc<Vec<u8>>, limits: &FileLimits) -> Result<Self> {
        let format = image::guess_format(&bytes).map_err(damaged)?;
        let size = if format == ImageFormat::Avif {
            avif::size(&bytes)?
        } else {
            let (width, height) =
                ImageReader::with_format(Cursor::new(&**bytes), format).into_dimensions().map_err(damaged)?;
            Size::new(width, height)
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
        if self.format == ImageFormat::Avif {
            let image =
                image::RgbaImage::from_raw(self.size.width, self.size.height, avif::decode(&self.bytes, self.size)?);
            return Ok(image.expect("it has each of its pixels").into());
        }
        let (mut reader, mut limits) =
            (ImageReader::with_format(Cursor::new(&**self.bytes), self.format), image::Limits::default());
        // The widest pixels, and what a decoder needs beside them.
        limits.max_alloc = Some(self.pixels().saturating_mul(16).saturating_add(64 << 20));
        reader.limits(limits);
        reader.decode().map_err(damaged)
    }

    pub fn decode(&self) -> Result<DynamicImage> {
        check_pixels("a picture", self.size).and_then(|()| self.image())
    }

    pub fn texture(self) -> Result<Texture> {
        let image = self.decode()?;
        let is_deep = image.color().bytes_per_pixel() > image.color().channel_count();
        Texture::decoded(self.size, image.into_rgba8().into_raw(), Some(self.bytes), is_deep)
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
        image::guess_format(bytes).ok()?.extensions_str().first().copied()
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
        let Some(file) = self.pixels.file.clone().filter(|_| self.pixels.is_deep) else {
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
        let (mut png, Size { width, height }) = (Vec::new(), self.size());
        PngEncoder::new(&mut png)
            .write_image(self.rgba(), width, height, ExtendedColorType::Rgba8)
            .map_err(|error| Error::new(ErrorCode::InvalidValue, "the texture cannot be encoded").caused_by(error))?;
        Ok(Arc::new(png))
    }
}
