//! How importers get at files. Every read goes through an [`Import`], which keeps it inside the asset root and within
//! the limits, and notes what was read.

#![warn(missing_docs)]

mod asset;
mod hash;
mod import;
mod importer;
mod ros_package;
mod session;
mod source;
mod text;
mod tracker;
mod write;

pub use asset::{Asset, Format, Json};
pub use hash::ContentHash;
pub use import::{Bytes, Files, Import, Imported};
pub use importer::Importer;
pub use ros_package::{PACKAGE_FOLDERS, package_of};
pub use source::{Folder, Source, Stream};
pub use text::{decode_text, decode_xml};
pub use tracker::{LoadProgress, Tracker};
pub use write::{FolderLock, check_replaceable, clear_drafts, rename, replace_file, write_whole};

use fourfold_core::{Error, ErrorCode};

/// The error for a file that is missing or damaged.
pub fn refusal(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::AssetLoadFailed, message)
}

/// The error for a file that is past a limit, or that reaches out of its asset root.
pub fn rejection(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::UntrustedInputRejected, message)
}

#[doc(hidden)]
pub fn too_many_nodes(limit: usize) -> Error {
    rejection(format!("it makes more than the limit of {limit} nodes"))
}

#[doc(hidden)]
pub fn nested_too_deep(limit: u32) -> Error {
    rejection(format!("its elements nest more than the limit of {limit} deep"))
}
