//! Writing a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use fourfold_messages::{Error, ErrorCode, Result};

/// Writes a file beside its place and then renames it, so that a failure or a kill leaves the old one as it was.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes)
        .map_err(|error| Error::new(ErrorCode::Io, format!("cannot write {}", path.display())).caused_by(error))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A link stays a link.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let old = fs::metadata(&path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    // Made by hand so that it gets the usual permissions, and not a temporary file's.
    let mut draft = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), |path| File::create_new(path))?;
    draft.as_file_mut().write_all(bytes)?;
    old.map(|old| draft.as_file().set_permissions(old.permissions())).transpose()?;
    draft.as_file().sync_all()?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}
