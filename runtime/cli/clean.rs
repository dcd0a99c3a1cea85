//! `fourfold clean`.

use std::path::Path;

use fourfold::{Result, Scene};

/// Prints the path of each asset that is removed, or that would be.
pub(crate) fn run(folder: &Path, dry_run: bool) -> Result<()> {
    let unused = if dry_run { Scene::unused_assets(folder) } else { Scene::remove_unused_assets(folder) }?;
    crate::printing::print(|out| unused.iter().try_for_each(|path| writeln!(out, "{}", path.display())))
}
