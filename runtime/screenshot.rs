//! A captured picture.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use crate::{Error, ErrorCode, Result, Size};

/// A picture in memory.
#[derive(Clone, PartialEq, Eq)]
pub struct Screenshot {
    pub(crate) size: Size,
    pub(crate) rgba: Vec<u8>,
}

impl Screenshot {
    /// Its size.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Rows of sRGB and alpha bytes, top row first.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }

    /// The pixel `x` from the left and `y` from the top, if there is one.
    pub fn pixel(&self, x: u32, y: u32) -> Option<[u8; 4]> {
        let index = y as usize * self.size.width as usize + x as usize;
        self.rgba.as_chunks().0.get(index).copied().filter(|_| x < self.size.width)
    }

    /// Writes a PNG file. If that fails, a file that was already there is left as it was.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let failed = |error| Error::new(ErrorCode::Io, format!("cannot write {}", path.display())).caused_by(error);
        self.write_png(path).map_err(failed)
    }

    fn write_png(&self, path: &Path) -> io::Result<()> {
        let folder = path.parent().unwrap_or(Path::new("."));
        // Made by hand so that it gets the usual permissions, and not a temporary file's.
        let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        let mut writer = BufWriter::new(&mut draft);
        let Size { width, height } = self.size;
        PngEncoder::new(&mut writer)
            .write_image(&self.rgba, width, height, ExtendedColorType::Rgba8)
            .map_err(io::Error::other)?;
        writer.flush()?;
        drop(writer);
        draft.persist(path).map(drop).map_err(|failure| failure.error)
    }
}

impl std::fmt::Debug for Screenshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Screenshot({})", self.size)
    }
}
