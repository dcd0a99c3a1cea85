//! What can be loaded, and the assets that need no importer of their own.

use std::path::Path;
use std::sync::Arc;

use fourfold_core::Result;
use fourfold_scene2d::Font;
use fourfold_scene3d::Panorama;
use fourfold_texture::{PictureFile, Texture};

use serde::de::DeserializeOwned;

use crate::{Folder, Import, Importer, refusal};

/// Something that is read from a file. Its clones should share their data.
pub trait Asset: Clone + Send + Sync + 'static {
    /// Reads it, from a file for which no [`Format`] has been added.
    fn import(import: &Import<'_>) -> Result<Self>;

    /// Reads a file on this thread, within the default limits. The asset root is the one that [`Folder::of`] gives.
    ///
    /// # Errors
    ///
    /// The file, or one that it names, is missing, damaged or past a limit.
    fn load(file: impl AsRef<Path>) -> Result<Self> {
        let (folder, path) = Folder::of(file);
        Importer::new(folder).load(&path)
    }
}

/// One more kind of file that an asset can be read from. [`Importer::format`] adds it.
pub trait Format: Send + Sync + 'static {
    /// What it makes.
    type Asset: Asset;

    /// How the names of its files end, without the dot. Case does not matter. With none, it reads every file.
    const EXTENSIONS: &'static [&'static str];

    /// Reads one.
    fn import(&self, import: &Import<'_>) -> Result<Self::Asset>;
}

impl Import<'_> {
    /// Decodes a picture that is inside the file, within the limits.
    pub fn texture(&self, bytes: impl Into<crate::Bytes>) -> Result<Texture> {
        self.picture(bytes.into(), 4)?.texture()
    }

    #[doc(hidden)]
    pub fn picture(&self, bytes: crate::Bytes, pixel_bytes: u64) -> Result<PictureFile> {
        let file = PictureFile::open(bytes, self.limits())?;
        self.reserve(file.pixels().saturating_mul(pixel_bytes)).map(|()| file)
    }

    fn own_picture(&self, pixel_bytes: u64) -> Result<PictureFile> {
        let open = if self.has_extension("tga") { PictureFile::open_tga } else { PictureFile::open };
        let file = open(self.bytes()?, self.limits())?;
        self.reserve(file.pixels().saturating_mul(pixel_bytes)).map(|()| file)
    }
}

/// From a PNG, JPEG, WebP, GIF, BMP, TGA, KTX2, Basis, OpenEXR or Radiance file.
impl Asset for Texture {
    fn import(import: &Import<'_>) -> Result<Self> {
        import.own_picture(4)?.texture()
    }
}

/// From an equirectangular Radiance `.hdr` or OpenEXR file, or a PNG, JPEG or WebP.
impl Asset for Panorama {
    fn import(import: &Import<'_>) -> Result<Self> {
        Self::of_picture(import.picture(import.bytes()?, 12)?)
    }
}

/// From a TrueType, OpenType, WOFF or WOFF2 file.
impl Asset for Font {
    fn import(import: &Import<'_>) -> Result<Self> {
        Self::from_bytes(import.bytes()?.to_vec())
    }
}

/// The content of a JSON file, as any type that serde reads, or as a `serde_json::Value`. It may nest 128 deep.
#[derive(Debug, PartialEq, Eq)]
pub struct Json<T>(pub Arc<T>);

impl<T> Clone for Json<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: DeserializeOwned + Send + Sync + 'static> Asset for Json<T> {
    fn import(import: &Import<'_>) -> Result<Self> {
        serde_json::from_str(&crate::decode_text(&import.bytes()?))
            .map(|value| Self(Arc::new(value)))
            .map_err(|error| refusal("it is not the JSON that is expected").caused_by(error))
    }
}
