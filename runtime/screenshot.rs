//! A captured picture.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use fourfold_core::require;
use fourfold_import::{replace_file, write_whole};

use crate::{Error, ErrorCode, Result, Size, Texture};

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
    ///
    /// # Errors
    ///
    /// The file cannot be written, or one is there that is a PNG neither by its name nor by its content.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        let (path, mut old) = (path.as_ref(), Vec::new());
        if path.is_file() && !path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("png")) {
            _ = File::open(path).and_then(|file| file.take(4).read_to_end(&mut old));
            require!(b"\x89PNG".starts_with(&old), "{} is not a picture, and would be lost", path.display());
        }
        write_whole(path, &self.png()?)
    }

    /// For one of many in a folder, which is not searched for unfinished files each time.
    pub(crate) fn save_frame(&self, path: &Path) -> Result<()> {
        replace_file(path, &self.png()?)
    }

    fn png(&self) -> Result<Vec<u8>> {
        Ok(Texture::from_rgba(self.size, self.rgba.clone())?.file()?.to_vec())
    }
}

/// A picture that has been asked for with [`ViewMut::request_screenshot`](crate::ViewMut::request_screenshot).
#[derive(Debug)]
#[must_use]
pub struct ScreenshotRequest(pub(crate) flume::Receiver<Result<Screenshot>>);

fn never_comes() -> Error {
    Error::new(ErrorCode::StaleHandle, "the picture has been taken already, or its view has gone")
}

impl ScreenshotRequest {
    /// The picture, if it is ready. This never waits.
    pub fn try_take(&mut self) -> Result<Option<Screenshot>> {
        match self.0.try_recv() {
            Ok(picture) => picture.map(Some),
            Err(flume::TryRecvError::Empty) => Ok(None),
            Err(flume::TryRecvError::Disconnected) => Err(never_comes()),
        }
    }

    /// The picture once it is ready, for a task.
    pub async fn take_async(self) -> Result<Screenshot> {
        self.0.recv_async().await.unwrap_or_else(|_| Err(never_comes()))
    }
}

impl std::fmt::Debug for Screenshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Screenshot({})", self.size)
    }
}
