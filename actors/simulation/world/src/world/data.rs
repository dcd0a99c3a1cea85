//! Components and resources as JSON data, which scene files and reflection share.

mod content;
pub(super) mod defaults;
mod exact;
mod readers;
pub(super) mod schema;

pub(crate) use content::Content;
pub(crate) use defaults::written;
pub(crate) use exact::written_exactly;
pub(crate) use readers::{Installer, Read, Reader, component_reader};
