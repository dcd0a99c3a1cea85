//! One file as it is being read, and the load that it is part of.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Read};
use std::iter::successors;
use std::sync::Arc;

use fourfold_messages::{Error, ErrorCode, FileLimits, Result, catching};
use parking_lot::Mutex;

use crate::{Asset, Importer, Tracker, refusal};

/// What any load may decompress, however little it has read.
const FREE_EXPANSION: u64 = 64 << 20;
/// How deep assets may load each other.
const CHAIN_LIMIT: usize = 16;
/// Progress is told, and a stop is noticed, after each this many bytes.
const CHUNK: u64 = 1 << 20;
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

pub(crate) struct Session<'a> {
    importer: &'a Importer,
    tracker: &'a Tracker,
    /// All that has been unpacked, and how much of that was decompressed.
    unpacked: Mutex<[u64; 2]>,
}

/// A file that is being read as an asset. Whatever else the importer needs, it asks for here.
pub struct Import<'a> {
    session: &'a Session<'a>,
    tree: &'a Tree,
    path: String,
    above: Option<&'a Import<'a>>,
    used: Mutex<Files>,
}

fn unreadable(error: io::Error) -> Error {
    use io::ErrorKind::*;
    let lasts = matches!(
        error.kind(),
        NotFound
            | PermissionDenied
            | InvalidInput
            | InvalidData
            | InvalidFilename
            | NotADirectory
            | OutOfMemory
            | Unsupported
    );
    Error::new(if lasts { ErrorCode::AssetLoadFailed } else { ErrorCode::Io }, "the file cannot be read")
        .caused_by(error)
}

/// The path with each `.` and `..` worked out.
fn normalise<'a>(parts: impl Iterator<Item = &'a str>) -> Result<String> {
    let mut kept = Vec::new();
    for part in parts.filter(|part| !matches!(*part, "" | ".")) {
        match part {
            ".." => _ = kept.pop().ok_or_else(|| refusal("it is outside the asset root"))?,
            part => kept.push(part),
        }
    }
    Ok(kept.join("/"))
}

impl<'a> Session<'a> {
    pub(crate) fn new(importer: &'a Importer, tracker: &'a Tracker) -> Self {
        Self { importer, tracker, unpacked: Mutex::default() }
    }

    pub(crate) fn load<A: Asset>(&self, path: &str) -> Result<Imported<A>> {
        let (tree, path) = (Tree::default(), Import::tidy(path)?);
        let loaded = Import { session: self, tree: &tree, path, above: None, used: Mutex::default() }.finish()?;
        self.tracker.reach(1.0).map(|()| loaded)
    }

    /// `weight` is the share of the progress that the file's last byte reaches.
    fn read(&self, path: &str, limit: u64, weight: f32) -> Result<Vec<u8>> {
        let (source, tracker, mut bytes) = (&self.importer.source, self.tracker, Vec::new());
        let too_large = || refusal(format!("it is over the limit of {limit} bytes"));
        tracker.check()?;
        let stamp = source.stamp(path);
        tracker.stamps.lock().insert(path.into(), stamp);
        let mut stream = source.open(path).map_err(unreadable)?;
        let length = Some(stream.length.unwrap_or(0)).filter(|&length| length <= limit).ok_or_else(too_large)?;
        bytes.try_reserve_exact(length as usize).map_err(|error| unreadable(error.into()))?;
        tracker.progress.lock().bytes_known += length;
        loop {
            let count = stream.reader.by_ref().take(CHUNK).read_to_end(&mut bytes).map_err(unreadable)? as u64;
            let (mut progress, so_far) = (tracker.progress.lock(), bytes.len() as u64);
            progress.bytes_read += count;
            progress.bytes_known = progress.bytes_known.max(progress.bytes_read);
            drop(progress);
            tracker.reach(weight * so_far.min(length) as f32 / length.max(1) as f32)?;
            match count {
                _ if so_far > limit => return Err(too_large()),
                0 if so_far < length => return Err(unreadable(io::ErrorKind::UnexpectedEof.into())),
                0 => return Ok(bytes),
                _ => {}
            }
        }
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
        let (total, limit) = (&mut self.session.unpacked.lock()[0], self.limits().unpacked_bytes);
        let past = || refusal(format!("it unpacks to more than the limit of {limit} bytes"));
        *total = total.checked_add(bytes).filter(|&total| total <= limit).ok_or_else(past)?;
        self.session.tracker.check()
    }

    /// How many more bytes may be decompressed.
    #[doc(hidden)]
    pub fn room(&self) -> u64 {
        let ([total, expanded], limits) = (*self.session.unpacked.lock(), self.limits());
        let earned = self.session.tracker.progress().bytes_read.saturating_mul(limits.expansion.into());
        (earned.saturating_add(FREE_EXPANSION) - expanded).min(limits.unpacked_bytes - total)
    }

    /// Accounts for bytes that are about to be decompressed.
    #[doc(hidden)]
    pub fn expand(&self, bytes: u64) -> Result<()> {
        if bytes > self.room() {
            return Err(refusal(format!(
                "it unpacks to {bytes} bytes, which is past the limit for a file of this size"
            )));
        }
        self.session.unpacked.lock()[1] += bytes;
        self.reserve(bytes)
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

    #[doc(hidden)]
    pub fn tidy(path: &str) -> Result<String> {
        normalise(path.split('/'))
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
            return Err(refusal("it is not a path relative to the file that names it"));
        }
        normalise(self.path.split('/').chain([".."]).chain(name.split(['/', '\\'])))
    }

    fn fetch(&self, path: String, limit: u64, weight: f32) -> Result<Bytes> {
        let known = self.tree.files.lock().get(&path).cloned();
        let bytes = match known {
            Some(bytes) if bytes.len() as u64 > limit => {
                return Err(refusal(format!("it is over the limit of {limit} bytes")));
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
            return Err(refusal(format!("files load each other more than the limit of {CHAIN_LIMIT} deep")));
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
