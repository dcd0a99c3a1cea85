//! A captured picture.

use std::path::Path;

use fourfold_import::write_whole;

use crate::{Result, Size, Texture};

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
        write_whole(path.as_ref(), &Texture::from_rgba(self.size, self.rgba.clone())?.file()?)
    }
}

impl std::fmt::Debug for Screenshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Screenshot({})", self.size)
    }
}
