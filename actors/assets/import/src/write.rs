//! Writing a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use fourfold_core::{Error, ErrorCode, Result};

/// How the name of a file that is being written begins and ends.
const DRAFT: [&str; 2] = [".fourfold-", ".tmp"];
const RENAME_PATIENCE: Duration = Duration::from_secs(3);

fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| Error::new(ErrorCode::Io, format!("cannot write {}", path.display())).caused_by(error)
}

/// Writes a file beside its place and then renames it, so that a failure or a kill leaves the old one as it was. It first
/// clears what earlier kills left in the folder.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    resolved(path).iter().filter_map(|path| path.parent()).for_each(clear_drafts);
    replace_file(path, bytes)
}

/// As [`write_whole`], for one of many files in a folder that has been cleared already.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<()> {
    check_replaceable(path)?;
    replace(path, bytes).map_err(unwritable(path))
}

/// Refuses a path at which there is a read-only file, or something that is no file. A rename would replace either.
pub fn check_replaceable(path: &Path) -> Result<()> {
    let Ok(old) = fs::metadata(path) else { return Ok(()) };
    if !old.is_file() {
        return Err(unwritable(path)(io::Error::other("it is not a regular file")));
    }
    let is_denied = |error: io::Error| error.kind() == io::ErrorKind::PermissionDenied;
    if old.permissions().readonly() || File::options().write(true).open(path).is_err_and(is_denied) {
        return Err(unwritable(path)(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only")));
    }
    Ok(())
}

/// Removes the unfinished files that killed processes left in a folder. One that is still being written is locked.
pub fn clear_drafts(folder: &Path) {
    let is_draft = |name: &str| name.starts_with(DRAFT[0]) && name.ends_with(DRAFT[1]);
    for entry in fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(is_draft)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(draft) = File::open(entry.path())
            && draft.try_lock().is_ok()
        {
            // The save that follows does not depend on it.
            _ = fs::remove_file(entry.path());
        }
    }
}

/// A link stays a link.
fn resolved(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).or_else(|_| std::path::absolute(path))
}

/// On Windows, hot reload, a virus scanner or an indexer may have either file open for a moment, and that refuses a rename.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let is_busy =
        |error: &io::Error| cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION));
    let began = Instant::now();
    loop {
        match fs::rename(from, to) {
            Err(error) if is_busy(&error) && began.elapsed() < RENAME_PATIENCE => {
                std::thread::sleep(Duration::from_millis(3))
            }
            outcome => return outcome,
        }
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = resolved(path)?;
    let (old, folder) = (fs::metadata(&path).ok(), path.parent().unwrap_or(&path));
    let mut draft = loop {
        // Made by hand so that it gets the usual permissions, and not a temporary file's.
        let draft = tempfile::Builder::new()
            .prefix(DRAFT[0])
            .suffix(DRAFT[1])
            .make_in(folder, |path| File::create_new(path))?;
        // Where there are no locks, nothing is cleared either. Another save may have cleared it just before the lock.
        if draft.as_file().lock().is_err() || draft.path().exists() {
            break draft;
        }
    };
    draft.as_file_mut().write_all(bytes)?;
    old.map(|old| draft.as_file().set_permissions(old.permissions())).transpose()?;
    draft.as_file().sync_all()?;
    // `persist` would be refused by any reader on Windows. The standard library's rename is not, where the disk allows it.
    rename(draft.path(), &path)?;
    draft.disable_cleanup(true);
    drop(draft);
    // The new name then outlasts a power cut. Not every system can open a folder.
    _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// Keeps saves into a folder and the removal of its assets apart, where the system can lock a folder.
pub struct FolderLock {
    _folder: Option<File>,
}

impl FolderLock {
    /// For a save.
    pub fn shared(folder: &Path) -> Self {
        Self::take(folder, File::lock_shared)
    }

    /// For a removal.
    pub fn exclusive(folder: &Path) -> Self {
        Self::take(folder, File::lock)
    }

    fn take(folder: &Path, lock: fn(&File) -> io::Result<()>) -> Self {
        Self { _folder: File::open(Path::new(".").join(folder)).ok().filter(|folder| lock(folder).is_ok()) }
    }
}
