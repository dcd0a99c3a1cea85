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
const MESH_FOLDERS: [&str; 9] = ["meshes", "mesh", "materials", "textures", "models", "assets", "stl", "dae", "obj"];
const PREFIXES: [&str; 3] = ["package://", "model://", "$(find "];

/// The package that a mesh's name begins with, and the path within that.
#[doc(hidden)]
pub fn package_of(name: &str) -> Option<(&str, &str)> {
    let name = name.strip_prefix("file://").unwrap_or(name);
    let rest = PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix))?;
    let (package, path) = rest.trim_start_matches('/').split_once(['/', '\\'])?;
    Some((package.trim_end_matches(')').trim(), path))
}

/// Where a URDF file and what it may name are.
pub(crate) struct Layout {
    /// The lowest folder that holds its own package and those that it names. It is never the user's home or above that.
    pub(crate) root: PathBuf,
    /// The file's path there.
    pub(crate) path: String,
    /// Those packages. The rest of the root is none of the file's business.
    pub(crate) packages: Vec<PathBuf>,
}

fn is_named(folder: &Path, names: &[&str]) -> bool {
    folder.file_name().is_some_and(|own| names.iter().any(|name| own.eq_ignore_ascii_case(name)))
}

fn is_package(folder: &Path) -> bool {
    folder.join("package.xml").is_file()
}

/// What counts of the folder at a height above a file. With no manifest, that is the branch that has the file, and those for meshes.
fn parts_of(above: &[&Path], height: usize) -> Vec<PathBuf> {
    if height == 0 || is_package(above[height]) {
        return vec![above[height].into()];
    }
    let entries = above[height].read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    entries.filter(|entry| entry == above[height - 1] || is_named(entry, &MESH_FOLDERS)).collect()
}

pub(crate) fn layout_of(file: &Path) -> Option<Layout> {
    let (file, mut bytes) = (file.canonicalize().ok().filter(|file| file.is_file())?, Vec::new());
    File::open(&file).ok()?.take(BYTE_LIMIT).read_to_end(&mut bytes).ok()?;
    let text = decode_xml(&bytes);
    let named = text.split(['"', '\'']).filter_map(|value| Some(package_of(value.trim())?.0));
    let packages = BTreeSet::from_iter(named.filter(|name| !matches!(*name, "" | "." | "..")));

    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok()).unwrap_or_default();
    let is_allowed = |folder: &&Path| folder.parent().is_some() && !home.starts_with(folder);
    let above: Vec<_> = file.ancestors().skip(1).take(HEIGHT_LIMIT + 1).take_while(is_allowed).collect();
    let find = |name: &&str| {
        above.iter().enumerate().find_map(|(height, folder)| {
            let mut below = PACKAGE_FOLDERS.iter().map(|it| folder.join(it.replace('*', name)));
            let named = is_named(folder, &[name]).then(|| parts_of(&above, height));
            Some((height, named.or_else(|| below.find(|it| is_package(it)).map(|it| vec![it]))?))
        })
    };
    // Without a manifest, the meshes of `robot/urdf/arm.urdf` are still in `robot`.
    let inner =
        || above.iter().take(2).position(|it| is_named(it, &["urdf", "urdfs", "robots", "xacro"])).map(|it| it + 1);
    let own = above.iter().position(|folder| is_package(folder)).or_else(inner).filter(|&it| it < above.len());
    let own = own.or((!above.is_empty()).then_some(0)).map(|height| (height, parts_of(&above, height)));
    let (heights, found): (Vec<_>, Vec<_>) = packages.iter().take(PACKAGE_LIMIT).filter_map(find).chain(own).unzip();

    let root = above[heights.into_iter().max()?];
    let parts = file.strip_prefix(root).ok()?.iter().map(|part| part.to_str().filter(|part| !part.contains('\\')));
    let packages = found.concat().iter().filter_map(|folder| folder.canonicalize().ok()).collect();
    Some(Layout { root: root.into(), path: parts.collect::<Option<Vec<_>>>()?.join("/"), packages })
}
