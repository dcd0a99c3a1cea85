//! Reading SVG files as nodes, and writing 2D content as SVG.

#![warn(missing_docs)]

mod drawing;
mod export;
#[cfg(feature = "svg")]
mod import;

pub use drawing::{Drawing, DrawingNode};
pub use export::{Content, Holder, Item, SvgExport, SvgWriter};
