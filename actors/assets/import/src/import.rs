//! One file as it is being read.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::fmt;
use std::iter::successors;
use std::sync::Arc;

use fourfold_core::{FileLimits, Result, catching};
use parking_lot::Mutex;

use crate::session::Session;
use crate::{Asset, refusal, rejection};

/// How deep assets may load each other.
const CHAIN_LIMIT: usize = 16;
/// How much of an asset's progress is the reading of its file.
const READING: f32 = 0.2;

#[allow(missing_docs)]
pub type Bytes = Arc<Vec<u8>>;
/// Files by their paths.
pub type Files = BTreeMap<String, Bytes>;

/// An asset, with the path of its file and all the files that it was made from.
#[derive(Clone)]
#[allow(missing_docs)]
pub struct Imported<A> {
    pub asset: A,
    pub path: String,
    pub files: Files,
}

/// What a load has read and made from one tree of files, so that it does neither twice.
#[derive(Default)]
struct Tree {
    files: Mutex<Files>,
    assets: Mutex<BTreeMap<(String, TypeId), Arc<dyn Any + Send + Sync>>>,
    /// Whether it has all its files already, as a package does.
    is_closed: bool,
}

/// A file that is being read as an asset. Whatever else the importer needs, it asks for here.
pub struct Import<'a> {
    session: &'a Session<'a>,
    tree: &'a Tree,
    path: String,
    above: Option<&'a Import<'a>>,
    used: Mutex<Files>,
}

/// The path with each `.` and `..` worked out.
fn normalise<'a>(parts: impl Iterator<Item = &'a str>) -> Result<String> {
    let mut kept = Vec::new();
    for part in parts.filter(|part| !matches!(*part, "" | ".")) {
        match part {
            ".." => _ = kept.pop().ok_or_else(|| rejection("it is outside the asset root"))?,
            part => kept.push(part),
        }
    }
    Ok(kept.join("/"))
}

impl Session<'_> {
    pub(crate) fn load<A: Asset>(&self, path: &str) -> Result<Imported<A>> {
        let (tree, path) = (Tree::default(), Import::tidy(path)?);
        let loaded = Import { session: self, tree: &tree, path, above: None, used: Mutex::default() }.finish()?;
        self.tracker.reach(1.0).map(|()| loaded)
    }
}

impl Import<'_> {
    /// The file's path in its source.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// How much the file may ask for.
    pub fn limits(&self) -> &FileLimits {
        &self.session.importer.limits
    }

    /// The file's bytes.
    pub fn bytes(&self) -> Result<Arc<Vec<u8>>> {
        self.bytes_within(self.limits().file_bytes)
    }

    /// The bytes of a file that this one names, relative to itself. A change to that file reloads the asset.
    pub fn read(&self, name: &str) -> Result<Arc<Vec<u8>>> {
        let bytes = self.resolve(name).and_then(|path| self.fetch(path, self.limits().file_bytes, 0.0));
        bytes.map_err(|error| error.context(name))
    }

    /// An asset that this file names, relative to itself. A change to its files reloads this one.
    pub fn load<A: Asset>(&self, name: &str) -> Result<A> {
        Ok(self.load_with_files(name)?.asset)
    }

    /// This same file as another type of asset, by the formats that have been added.
    pub fn read_as<A: Asset>(&self) -> Result<A> {
        self.session.importer.read(self)
    }

    /// Says how far decoding has come, from 0 to 1. An importer that takes long should call it often.
    ///
    /// # Errors
    ///
    /// The load has been cancelled, and the importer should return this error.
    pub fn advance(&self, share: f32) -> Result<()> {
        self.session.tracker.reach(if self.above.is_none() {
            READING + (1.0 - READING) * share.clamp(0.0, 1.0)
        } else {
            0.0
        })
    }

    /// Accounts for memory that the importer is about to take, beyond the size of its files.
    ///
    /// # Errors
    ///
    /// That would pass [`FileLimits::unpacked_bytes`].
    pub fn reserve(&self, bytes: u64) -> Result<()> {
        self.session.reserve(bytes)
    }

    /// How many more bytes may be decompressed.
    #[doc(hidden)]
    pub fn room(&self) -> u64 {
        self.session.room()
    }

    /// Accounts for bytes that are about to be decompressed.
    #[doc(hidden)]
    pub fn expand(&self, bytes: u64) -> Result<()> {
        self.session.expand(bytes)
    }

    #[doc(hidden)]
    pub fn bytes_within(&self, limit: u64) -> Result<Bytes> {
        let weight = if self.above.is_none() { READING } else { 0.0 };
        self.fetch(self.path.clone(), limit.min(self.limits().file_bytes), weight)
    }

    /// Whether the file's name ends with a dot and this, in either case.
    pub fn has_extension(&self, extension: &str) -> bool {
        self.path.to_ascii_lowercase().ends_with(&format!(".{}", extension.to_ascii_lowercase()))
    }

    /// The file as messages name it.
    pub fn describe(&self) -> String {
        self.session.importer.source.describe(&self.path)
    }

    /// The file on disk that this is, if it is one.
    #[doc(hidden)]
    pub fn file(&self) -> Option<std::path::PathBuf> {
        self.session.importer.source.file(&self.path).filter(|_| !self.tree.is_closed)
    }

    #[doc(hidden)]
    pub fn tidy(path: &str) -> Result<String> {
        normalise(path.split(['/', '\\']))
    }

    #[doc(hidden)]
    pub fn load_with_files<A: Asset>(&self, name: &str) -> Result<Imported<A>> {
        let loaded = self.resolve(name).and_then(|path| self.nest::<A>(path)).map_err(|error| error.context(name))?;
        self.used.lock().extend(loaded.files.clone());
        Ok(loaded)
    }

    /// Has `read` see only these files, as if this one were at their root.
    #[doc(hidden)]
    pub fn among<R>(&self, files: Files, read: impl FnOnce(&Import<'_>) -> R) -> R {
        let tree = Tree { files: Mutex::new(files), assets: Mutex::default(), is_closed: true };
        let path = self.path.rsplit('/').next().unwrap_or_default().into();
        read(&Import { session: self.session, tree: &tree, path, above: self.above, used: Mutex::default() })
    }

    fn resolve(&self, name: &str) -> Result<String> {
        if name.contains(':') || name.starts_with(['/', '\\']) {
            return Err(rejection("it is not a path relative to the file that names it"));
        }
        normalise(self.path.split('/').chain([".."]).chain(name.split(['/', '\\'])))
    }

    fn fetch(&self, path: String, limit: u64, weight: f32) -> Result<Bytes> {
        let known = self.tree.files.lock().get(&path).cloned();
        let bytes = match known {
            Some(bytes) if bytes.len() as u64 > limit => {
                return Err(rejection(format!("it is over the limit of {limit} bytes")));
            }
            Some(bytes) => bytes,
            None if self.tree.is_closed => return Err(refusal("the package does not hold it")),
            None => Arc::new(self.session.read(&path, limit, weight)?),
        };
        self.tree.files.lock().insert(path.clone(), bytes.clone());
        self.used.lock().insert(path, bytes.clone());
        Ok(bytes)
    }

    fn nest<A: Asset>(&self, path: String) -> Result<Imported<A>> {
        let chain = || successors(Some(self), |import| import.above);
        if chain().any(|import| import.path == path) {
            return Err(refusal("it makes a cycle of files that load each other"));
        }
        if chain().count() == CHAIN_LIMIT {
            return Err(rejection(format!("files load each other more than the limit of {CHAIN_LIMIT} deep")));
        }
        let key = (path.clone(), TypeId::of::<A>());
        if let Some(known) = self.tree.assets.lock().get(&key).and_then(|known| known.downcast_ref().cloned()) {
            return Ok(known);
        }
        let inner = Import { session: self.session, tree: self.tree, path, above: Some(self), used: Mutex::default() };
        let loaded = inner.finish::<A>()?;
        self.tree.assets.lock().insert(key, Arc::new(loaded.clone()));
        Ok(loaded)
    }

    fn finish<A: Asset>(self) -> Result<Imported<A>> {
        let asset = catching(|| self.session.importer.read(&self))?;
        Ok(Imported { asset, path: self.path, files: self.used.into_inner() })
    }
}

impl fmt::Debug for Import<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Import").field("path", &self.path).finish_non_exhaustive()
    }
}
