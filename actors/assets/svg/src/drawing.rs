//! An imported SVG, ready to be spawned any number of times.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use fourfold_graphics::{Mask, Shape2d};
use fourfold_messages::{Error, ErrorCode, Result};
use glam::{Affine2, Vec2};

use crate::import;

/// One node of a drawing.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct DrawingNode {
    pub name: Option<String>,
    /// An earlier node.
    pub parent: Option<usize>,
    pub transform: Affine2,
    pub opacity: f32,
    pub mask: Option<Mask>,
    pub shape: Option<Shape2d>,
}

/// The shapes of an SVG file. Its copies in a scene share their paths and images.
#[derive(Clone, Debug)]
pub struct Drawing {
    pub(crate) size: Vec2,
    pub(crate) nodes: Vec<DrawingNode>,
    pub(crate) omissions: Vec<String>,
}

impl Drawing {
    /// Reads a file of up to 64 MiB. Images that it names are read if they are in its folder or below.
    ///
    /// # Errors
    ///
    /// The file is missing, too large or not SVG in UTF-8, nests more than 256 deep, or makes over a million nodes.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let (path, mut text) = (path.as_ref(), String::new());
        let read = File::open(path).and_then(|file| file.take(import::BYTE_LIMIT as u64 + 1).read_to_string(&mut text));
        read.map_err(|error| {
            Error::new(ErrorCode::AssetLoadFailed, "it cannot be read as uncompressed text").caused_by(error)
        })
        .and_then(|_| import::import(&text, path.parent()))
        .map_err(|error| error.context(format_args!("cannot load {}", path.display())))
    }

    /// Reads the text of such a file, which can then name no other.
    pub fn from_svg(text: &str) -> Result<Self> {
        import::import(text, None).map_err(|error| error.context("cannot read the SVG"))
    }

    /// Its width and height. A unit is one of its pixels.
    pub fn size(&self) -> Vec2 {
        self.size
    }

    /// How many nodes a copy has.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// What the file has that is left out or drawn differently.
    pub fn omissions(&self) -> &[String] {
        &self.omissions
    }

    #[doc(hidden)]
    pub fn nodes(&self) -> &[DrawingNode] {
        &self.nodes
    }
}
