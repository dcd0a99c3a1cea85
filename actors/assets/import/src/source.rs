//! Where files come from.

use std::fmt;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::ros_package::{self, Layout};

/// A tree of files, such as a folder, an archive or a server. A path has `/` between its parts, and has no `..`.
pub trait Source: Send + Sync + 'static {
    /// Opens a file. An error of a kind that may pass, such as `TimedOut`, is one that a loader retries.
    fn open(&self, path: &str) -> io::Result<Stream<'_>>;

    /// A number that changes when the file does, for hot reload. It is asked for a few times a second.
    fn stamp(&self, _path: &str) -> Option<u64> {
        None
    }

    /// The file as messages name it.
    fn describe(&self, path: &str) -> String {
        path.to_owned()
    }

    /// The file on disk that a path stands for, with no link in it. A scene that holds another names that file if it can.
    fn file(&self, _path: &str) -> Option<PathBuf> {
        None
    }
}

/// A file that is open.
pub struct Stream<'a> {
    pub(crate) reader: Box<dyn Read + 'a>,
    pub(crate) length: Option<u64>,
}

impl<'a> Stream<'a> {
    /// With its length, if that is known. One that ends short of it is retried.
    pub fn new(reader: impl Read + 'a, length: impl Into<Option<u64>>) -> Self {
        Self { reader: Box::new(reader), length: length.into() }
    }
}

impl fmt::Debug for Stream<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").field("length", &self.length).finish_non_exhaustive()
    }
}

/// The regular files in a folder and below it. A link that leads out of it is refused. A name that is not there is looked for in
/// another case.
#[derive(Clone, Debug)]
pub struct Folder {
    root: PathBuf,
    /// A file that the user chose, by its path here. It may be a link to anywhere.
    chosen: Option<(String, PathBuf)>,
    /// If there are some, it has only what is in these folders.
    parts: Vec<PathBuf>,
}

impl Folder {
    /// The folder at a path.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), chosen: None, parts: Vec::new() }
    }

    /// The folder that a file is in, and the file's path there. For a URDF file it has that file's ROS packages, and nothing else of
    /// the folder that holds them.
    pub fn of(file: impl AsRef<Path>) -> (Self, String) {
        let file = file.as_ref();
        let is_urdf =
            file.extension().is_some_and(|it| it.eq_ignore_ascii_case("urdf") || it.eq_ignore_ascii_case("xacro"));
        if let Some(Layout { root, path, packages }) = is_urdf.then(|| ros_package::layout_of(file)).flatten() {
            return (Self { root, chosen: Some((path.clone(), file.into())), parts: packages }, path);
        }
        // A backslash parts a path on every platform, though a name may have one on some.
        let name = file.file_name().map_or("-".into(), |name| name.to_string_lossy().replace('\\', "_"));
        (
            Self {
                root: file.parent().unwrap_or(file).into(),
                chosen: Some((name.clone(), file.into())),
                parts: Vec::new(),
            },
            name,
        )
    }

    fn chosen(&self, path: &str) -> Option<&PathBuf> {
        self.chosen.as_ref().filter(|(name, _)| name == path).map(|(_, file)| file)
    }

    fn locate(&self, path: &str) -> io::Result<PathBuf> {
        if let Some(file) = self.chosen(path) {
            return Ok(file.clone());
        }
        let root = fs::canonicalize(Path::new(".").join(&self.root))?;
        let file = Some(fs::canonicalize(in_any_case(&root, path))?).filter(|file| file.starts_with(&root));
        let denied = |why| io::Error::new(io::ErrorKind::PermissionDenied, crate::rejection(why));
        let file = file.ok_or_else(|| denied("it is a link out of the asset root"))?;
        let is_had = self.parts.is_empty() || self.parts.iter().any(|part| file.starts_with(part));
        is_had.then_some(file).ok_or_else(|| denied("it is in none of the packages that make the asset root"))
    }
}

/// A path below a folder. Files that were made on Windows or macOS often name others in the wrong case.
fn in_any_case(root: &Path, path: &str) -> PathBuf {
    path.split('/').fold(root.into(), |folder: PathBuf, name| {
        let exact = folder.join(name);
        if exact.exists() {
            return exact;
        }
        let (entries, wanted) = (fs::read_dir(&folder).into_iter().flatten().flatten(), name.to_lowercase());
        let alike = entries.filter(|entry| entry.file_name().to_string_lossy().to_lowercase() == wanted);
        alike.map(|entry| entry.path()).min().unwrap_or(exact)
    })
}

impl Source for Folder {
    fn open(&self, path: &str) -> io::Result<Stream<'_>> {
        let file = self.locate(path)?;
        let about = fs::metadata(&file)?;
        // A device or a pipe may never end.
        if !about.is_file() {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a regular file"));
        }
        Ok(Stream::new(File::open(file)?, about.len()))
    }

    fn stamp(&self, path: &str) -> Option<u64> {
        let (about, mut hasher) = (self.locate(path).and_then(fs::metadata).ok()?, DefaultHasher::new());
        (about.len(), about.modified().ok()).hash(&mut hasher);
        Some(hasher.finish())
    }

    fn describe(&self, path: &str) -> String {
        self.chosen(path).cloned().unwrap_or_else(|| self.root.join(path)).display().to_string()
    }

    fn file(&self, path: &str) -> Option<PathBuf> {
        self.chosen(path).cloned().unwrap_or_else(|| self.root.join(path)).canonicalize().ok()
    }
}
