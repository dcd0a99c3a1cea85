//! Pictures from files.

use std::io::Cursor;
use std::path::Path;

use super::check_pixels;
use crate::{Error, ErrorCode, Result, Size};

/// The size is checked before the pixels are decoded.
pub(crate) fn decode(bytes: &[u8]) -> Result<image::DynamicImage> {
    let damaged = |error: image::ImageError| {
        let message = match error {
            image::ImageError::Limits(_) => "its pixels would take more than the limit of 512 MiB",
            _ => "it is not a sound PNG, JPEG, WebP or Radiance picture",
        };
        Error::new(ErrorCode::AssetLoadFailed, message).caused_by(error)
    };
    let format = image::guess_format(bytes).map_err(damaged)?;
    let reader = || image::ImageReader::with_format(Cursor::new(bytes), format);
    let (width, height) = reader().into_dimensions().map_err(damaged)?;
    check_pixels("a picture", Size::new(width, height))?;
    reader().decode().map_err(damaged)
}

pub(crate) fn read<T>(path: &Path, decode: fn(&[u8]) -> Result<T>) -> Result<T> {
    let unreadable = |error| Error::new(ErrorCode::AssetLoadFailed, "the file cannot be read").caused_by(error);
    let decoded = std::fs::read(path).map_err(unreadable).and_then(|bytes| decode(&bytes));
    decoded.map_err(|error| error.context(format_args!("cannot load {}", path.display())))
}
