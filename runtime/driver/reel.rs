//! The file that a recording goes to.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::{Error, ErrorCode, Result};

/// It is not buffered, so a process that is killed loses nothing that it had been given.
pub(super) struct Reel {
    file: File,
    path: PathBuf,
    /// An older file is left as it is until there is something to take its place.
    holds_older: bool,
}

fn failed(path: &Path, error: io::Error) -> Error {
    Error::new(ErrorCode::Io, format!("cannot write the recording {}", path.display())).caused_by(error)
}

impl Reel {
    pub(super) fn open(path: PathBuf) -> Result<Self> {
        let opened = File::options().write(true).create(true).truncate(false).open(&path);
        let file = opened.map_err(|error| failed(&path, error))?;
        let holds_older = file.metadata().map_err(|error| failed(&path, error))?.len() > 0;
        Ok(Self { file, path, holds_older })
    }

    pub(super) fn write(&mut self, bytes: &[u8]) -> Result<()> {
        if !bytes.is_empty() && std::mem::take(&mut self.holds_older) {
            self.file.set_len(0).map_err(|error| failed(&self.path, error))?;
        }
        self.file.write_all(bytes).map_err(|error| failed(&self.path, error))
    }
}
