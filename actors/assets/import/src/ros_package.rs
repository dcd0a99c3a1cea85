//! The packages that a URDF file names, as ROS lays them out on disk.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::decode_xml;

/// Where a package may be below a folder: beside its siblings, in a workspace's sources, or installed. `*` is its name.
#[doc(hidden)]
pub const PACKAGE_FOLDERS: [&str; 4] = ["*", "src/*", "share/*", "*/share/*"];
/// How many folders above a file its asset root may be, and how much of the file is searched for how many packages.
const HEIGHT_LIMIT: usize = 6;
const BYTE_LIMIT: u64 = 16 << 20;
const PACKAGE_LIMIT: usize = 32;
const PREFIXES: [&str; 3] = ["package://", "model://", "$(find "];

/// The package that a mesh's name begins with, and the path within that.
#[doc(hidden)]
pub fn package_of(name: &str) -> Option<(&str, &str)> {
    let name = name.strip_prefix("file://").unwrap_or(name);
    let rest = PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix))?;
    let (package, path) = rest.trim_start_matches('/').split_once(['/', '\\'])?;
    Some((package.trim_end_matches(')').trim(), path))
}

/// The lowest folder that holds a URDF file's own package and those that it names, and the file's path there. It is never the user's
/// home or above that.
pub(crate) fn root_of(file: &Path) -> Option<(PathBuf, String)> {
    let (file, mut bytes) = (file.canonicalize().ok().filter(|file| file.is_file())?, Vec::new());
    File::open(&file).ok()?.take(BYTE_LIMIT).read_to_end(&mut bytes).ok()?;
    let text = decode_xml(&bytes);
    let named = text.split(['"', '\'']).filter_map(|value| Some(package_of(value.trim())?.0));
    let packages = BTreeSet::from_iter(named.filter(|name| !matches!(*name, "" | "." | "..")));

    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok()).unwrap_or_default();
    let is_allowed = |folder: &&Path| folder.parent().is_some() && !home.starts_with(folder);
    let above: Vec<_> = file.ancestors().skip(1).take(HEIGHT_LIMIT + 1).take_while(is_allowed).collect();
    let is_package = |folder: &Path| folder.join("package.xml").is_file();
    let is_named = |folder: &Path, name: &str| folder.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name));
    let height_of = |name: &&str| {
        let holds = |folder: &Path| PACKAGE_FOLDERS.iter().any(|it| is_package(&folder.join(it.replace('*', name))));
        above.iter().position(|folder| is_named(folder, name) || holds(folder))
    };
    // Without a manifest, the meshes of `robot/urdf/arm.urdf` are still in `robot`.
    let is_inner = |folder: &&Path| ["urdf", "urdfs", "robots", "xacro"].iter().any(|name| is_named(folder, name));
    let own = above.iter().position(|folder| is_package(folder));
    let own = own.or_else(|| above.iter().take(2).position(is_inner).map(|height| height + 1));
    let height = packages.iter().take(PACKAGE_LIMIT).filter_map(height_of).chain(own).max()?;
    let root = above.get(height)?;
    let parts = file.strip_prefix(root).ok()?.iter().map(|part| part.to_str().filter(|part| !part.contains('\\')));
    Some((root.into(), parts.collect::<Option<Vec<_>>>()?.join("/")))
}
