//! `fourfold clean`.

use std::io::{self, Write};
use std::path::Path;

use fourfold::{Error, ErrorCode, Result, Scene};

/// Prints the path of each asset that is removed, or that would be.
pub(crate) fn run(folder: &Path, dry_run: bool) -> Result<()> {
    let unused = if dry_run { Scene::unused_assets(folder) } else { Scene::remove_unused_assets(folder) }?;
    let printed = unused.iter().try_for_each(|path| writeln!(io::stdout(), "{}", path.display()));
    printed.map_err(|error| Error::new(ErrorCode::Io, "cannot print the list").caused_by(error))
}
