//! Finding and removing the assets that saves have left behind.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use fourfold_core::{Error, ErrorCode, Result};
use fourfold_import::FolderLock;

use super::Scene;
use super::save::{DIGITS, FOLDER};

fn failed(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| Error::new(ErrorCode::Io, format!("cannot {verb} {}", path.display())).caused_by(error)
}

fn listing(folder: &Path) -> Result<Vec<fs::DirEntry>> {
    fs::read_dir(folder).and_then(Iterator::collect).map_err(failed("list", folder))
}

fn is_hash(word: &[u8]) -> bool {
    word.len() == DIGITS && word.iter().all(u8::is_ascii_hexdigit)
}

/// Every word that could name an asset, in each JSON file in a folder or below it. No file is parsed, so one that is damaged
/// or is from a later version keeps its assets too.
fn names_in_use(folder: &Path) -> Result<BTreeSet<Vec<u8>>> {
    let (mut names, mut folders) = (BTreeSet::new(), vec![folder.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in listing(&folder)? {
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().to_lowercase());
            if entry.file_type().map_err(failed("read", &path))?.is_dir() {
                folders.push(path);
            } else if (name.contains(".json") || name.ends_with(".gltf")) && path.is_file() {
                let text = fs::read(&path).map_err(failed("read", &path))?;
                let words = text.split(|byte| !byte.is_ascii_alphanumeric());
                names.extend(words.filter(|word| is_hash(word)).map(<[u8]>::to_ascii_lowercase));
            }
        }
    }
    Ok(names)
}

impl Scene {
    /// The files and folders that saves have put in a folder's `assets`, and that no scene in the folder or below it names.
    /// Whatever a save did not name by its hash is never among them.
    ///
    /// # Errors
    ///
    /// The folder, or a scene in it, cannot be read.
    pub fn unused_assets(folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
        let folder = Path::new(".").join(folder);
        let (used, assets) = (names_in_use(&folder)?, folder.strip_prefix(".").unwrap_or(&folder).join(FOLDER));
        if !assets.is_dir() || assets.is_symlink() {
            return Ok(Vec::new());
        }
        let is_unused = |path: &PathBuf| {
            let stem = path.file_stem().unwrap_or_default().as_encoded_bytes();
            is_hash(stem) && !used.contains(&stem.to_ascii_lowercase()) && !path.is_symlink()
        };
        let mut unused: Vec<_> = listing(&assets)?.iter().map(fs::DirEntry::path).filter(is_unused).collect();
        unused.sort();
        Ok(unused)
    }

    /// Removes the [`unused_assets`](Self::unused_assets), and returns their paths. It waits for any save into the folder.
    ///
    /// # Errors
    ///
    /// As well as those of `unused_assets`, which remove nothing, one of them cannot be removed.
    pub fn remove_unused_assets(folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
        let _lock = FolderLock::exclusive(folder.as_ref());
        let unused = Self::unused_assets(folder)?;
        for path in &unused {
            if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
                .map_err(failed("remove", path))?;
        }
        Ok(unused)
    }
}
