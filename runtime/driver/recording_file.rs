//! The file that a recording goes to.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use fourfold_import::{check_replaceable, rename};

use crate::{Error, ErrorCode, Recording, Result, Warning, WarningCode};

/// It is not buffered, so a process that is killed loses nothing that it had been given.
pub(super) struct RecordingFile {
    /// `None` while an earlier recording is in its place. That is left as it is until there is something to write.
    file: Option<File>,
    path: PathBuf,
    replaces: bool,
}

fn failed(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| Error::new(ErrorCode::Io, format!("cannot write the recording {}", path.display())).caused_by(error)
}

/// Whether there is an earlier recording at a path. Any other file with something in it is refused.
fn holds_recording(path: &Path) -> Result<bool> {
    let Some(old) = fs::metadata(path).ok().filter(fs::Metadata::is_file) else { return Ok(false) };
    check_replaceable(path)?;
    let mut start = Vec::new();
    File::open(path).and_then(|file| file.take(16).read_to_end(&mut start)).map_err(failed(path))?;
    if old.len() > 0 && !Recording::has_signature(&start) {
        let message = format!("cannot record to {}: that file is not a recording, and would be lost", path.display());
        return Err(Error::new(ErrorCode::InvalidValue, message));
    }
    Ok(old.len() > 0)
}

/// Renames `run.rec` to the first of `run.1.rec`, `run.2.rec` and so on that is free.
fn set_aside(path: &Path) -> io::Result<PathBuf> {
    for number in 1_u64.. {
        let mut ending = std::ffi::OsString::from(number.to_string());
        path.extension().into_iter().for_each(|extension| ending.extend([".".as_ref(), extension]));
        let aside = path.with_extension(ending);
        // Making the file claims the name.
        match File::create_new(&aside).map(drop) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            claimed => return claimed.and_then(|()| rename(path, &aside)).map(|()| aside),
        }
    }
    unreachable!("the numbers do not run out")
}

impl RecordingFile {
    pub(super) fn open(path: PathBuf, replaces: bool) -> Result<Self> {
        let file = if holds_recording(&path)? { None } else { Some(Self::create(&path)?) };
        Ok(Self { file, path, replaces })
    }

    fn create(path: &Path) -> Result<File> {
        File::options().write(true).create(true).truncate(false).open(path).map_err(failed(path))
    }

    /// The warning says where an earlier recording went.
    pub(super) fn write(&mut self, bytes: &[u8], warn: impl FnOnce(&Warning)) -> Result<()> {
        if self.file.is_none() && !bytes.is_empty() {
            self.make_room(warn)?;
            self.file = Some(Self::create(&self.path)?);
        }
        self.file.as_mut().map_or(Ok(()), |file| file.write_all(bytes)).map_err(failed(&self.path))
    }

    /// The old file is never emptied, since a player may have it open.
    fn make_room(&self, warn: impl FnOnce(&Warning)) -> Result<()> {
        if !holds_recording(&self.path)? {
            return Ok(());
        }
        // A link stays a link.
        let old = if self.path.is_symlink() { fs::canonicalize(&self.path) } else { Ok(self.path.clone()) };
        if self.replaces {
            return old.and_then(fs::remove_file).map_err(failed(&self.path));
        }
        let aside = old.and_then(|old| set_aside(&old)).map_err(failed(&self.path))?;
        let message = format!("the earlier recording {} is kept as {}", self.path.display(), aside.display());
        warn(&Warning::new(WarningCode::FileKept, None, message));
        Ok(())
    }
}
