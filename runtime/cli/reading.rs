//! The flags that say how a file may be read.

use std::path::{Path, PathBuf};

use fourfold::{Error, ErrorCode, Folder, Importer, Result};

use crate::content::{Content, Contents, Look};

#[derive(Clone, clap::Args)]
#[command(about = None, long_about = None, next_help_heading = "Reading")]
pub(crate) struct Reading {
    /// The folder that the file may name others in. The default is its own
    #[arg(long, value_name = "FOLDER")]
    root: Option<PathBuf>,
    /// The most bytes in one file
    #[arg(long, value_name = "N")]
    max_bytes: Option<u64>,
    /// The most pixels in one picture
    #[arg(long, value_name = "N")]
    max_pixels: Option<u64>,
    /// The most bytes that may be decompressed and decoded
    #[arg(long, value_name = "N")]
    max_unpacked: Option<u64>,
    /// The most nodes
    #[arg(long, value_name = "N")]
    max_nodes: Option<usize>,
    /// How deep JSON and XML may nest, up to 1,024
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=1024))]
    max_nesting: Option<u32>,
    #[command(flatten)]
    look: Look,
}

/// A message, with the flag that helps if it is about the asset root.
pub(crate) fn with_hint(message: &str) -> String {
    format!("{message}{}", if message.contains("the asset root") { ". --root sets another" } else { "" })
}

/// A file's path in a folder, with `/` between its parts.
fn within(root: &Path, file: &Path) -> Result<String> {
    let refusal = |why: &str| Error::new(ErrorCode::AssetLoadFailed, format!("cannot load {}: {why}", file.display()));
    let real = |path: &Path| {
        path.canonicalize().map_err(|error| refusal(&format!("{} cannot be read", path.display())).caused_by(error))
    };
    let (root, file) = (real(root)?, real(file)?);
    let parts = file.strip_prefix(&root).map_err(|_| refusal("it is not in the folder that --root names"))?;
    Ok(parts.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"))
}

impl Reading {
    /// The same for a file from anywhere.
    pub(crate) fn suited_to(&self, file: &Path) -> Self {
        Self { root: self.root.clone().filter(|root| within(root, file).is_ok()), ..self.clone() }
    }

    /// An importer, and the file's path in its source.
    pub(crate) fn importer(&self, file: &Path) -> Result<(Importer, String)> {
        let (folder, path) = match &self.root {
            Some(root) => (Folder::new(root), within(root, file)?),
            None => Folder::of(file),
        };
        let importer = Importer::new(folder).format(Contents(self.look.clone())).limits(|limits| {
            limits.file_bytes = self.max_bytes.unwrap_or(limits.file_bytes);
            limits.svg_bytes = self.max_bytes.unwrap_or(limits.svg_bytes);
            limits.pixels = self.max_pixels.unwrap_or(limits.pixels);
            limits.unpacked_bytes = self.max_unpacked.unwrap_or(limits.unpacked_bytes);
            limits.expansion = self.max_unpacked.map_or(limits.expansion, |_| u32::MAX);
            limits.nodes = self.max_nodes.unwrap_or(limits.nodes);
            limits.nesting = self.max_nesting.unwrap_or(limits.nesting);
        });
        Ok((importer, path))
    }

    pub(crate) fn load(&self, file: &Path) -> Result<Content> {
        let (importer, path) = self.importer(file)?;
        importer.load(&path)
    }
}
