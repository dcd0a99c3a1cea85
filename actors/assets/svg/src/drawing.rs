//! An imported SVG, ready to be spawned any number of times.

use std::io;
use std::sync::Arc;

use fourfold_core::Result;
use fourfold_graphics::{Mask, Shape2d};
use fourfold_import::{Asset, Import, Importer, Source, Stream};
use fourfold_scene2d::Group2d;
use glam::{Affine2, Vec2};
use serde::{Deserialize, Serialize};

/// One node of a drawing.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct DrawingNode {
    pub name: Option<String>,
    /// An earlier node.
    pub parent: Option<usize>,
    pub transform: Affine2,
    pub opacity: f32,
    pub mask: Option<Mask>,
    pub shape: Option<Shape2d>,
    #[serde(default)]
    pub group: Option<Group2d>,
}

/// The shapes of an SVG file. Its copies in a scene share their paths and images.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Drawing {
    pub(crate) size: Vec2,
    pub(crate) nodes: Arc<Vec<DrawingNode>>,
    pub(crate) omissions: Vec<String>,
}

/// From an SVG file, which may be compressed.
impl Asset for Drawing {
    #[cfg(not(feature = "svg"))]
    fn import(_: &Import<'_>) -> Result<Self> {
        Err(fourfold_core::Error::missing_feature("reading SVG", "svg"))
    }

    #[cfg(feature = "svg")]
    fn import(import: &Import<'_>) -> Result<Self> {
        let bytes = import.bytes_within(import.limits().svg_bytes)?;
        crate::import::import(&fourfold_import::decode_xml(&crate::import::unzipped(bytes, import)?), import)
    }
}

/// A source with one file.
struct Text(String);

impl Text {
    const PATH: &str = "the SVG";
}

impl Source for Text {
    fn open(&self, path: &str) -> io::Result<Stream<'_>> {
        let bytes = Some(self.0.as_bytes()).filter(|_| path == Self::PATH).ok_or(io::ErrorKind::NotFound)?;
        Ok(Stream::new(bytes, bytes.len() as u64))
    }
}

impl Drawing {
    /// Reads the text of an SVG file, which can then name no other. `Asset::load` reads the file itself.
    pub fn from_svg(text: &str) -> Result<Self> {
        // The mark says that it is UTF-8, whatever it declares.
        Importer::new(Text(format!("\u{feff}{}", text.trim_start_matches('\u{feff}')))).load(Text::PATH)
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
