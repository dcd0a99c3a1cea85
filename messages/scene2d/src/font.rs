//! Font files, as data that can be shared and stored.

use std::fmt;
use std::sync::Arc;

use fourfold_core::{Result, content_store};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::{ByteBuf, Bytes};
use xxhash_rust::xxh3::xxh3_64;

/// A TrueType or OpenType font. It is immutable, clones share it, and snapshots carry it.
#[derive(Clone)]
pub struct Font {
    id: u64,
    bytes: Arc<Vec<u8>>,
}

#[cfg(feature = "text")]
fn checked(bytes: Vec<u8>) -> Result<Vec<u8>> {
    use fourfold_core::{Error, ErrorCode};
    use skrifa::raw::TableProvider;
    use skrifa::{FontRef, MetadataProvider};

    let damaged = |fault: &str| Error::new(ErrorCode::AssetLoadFailed, format!("cannot read the font: {fault}"));
    let bytes = match bytes.first_chunk() {
        Some(b"wOF2") => wuff::decompress_woff2(&bytes),
        Some(b"wOFF") => wuff::decompress_woff1(&bytes),
        _ => Ok(bytes),
    };
    let bytes = bytes.map_err(|_| damaged("it is not a sound WOFF file, or unpacks to too much"))?;
    let font = FontRef::from_index(&bytes, 0)
        .map_err(|error| damaged("it is not a TrueType or OpenType file").caused_by(error))?;
    let tables = font.table_directory.table_records();
    if let Some(table) = tables.iter().find(|table| table.offset() as usize + table.length() as usize > bytes.len()) {
        return Err(damaged(&format!("it is cut off in its table {}", table.tag())));
    }
    if !font.head().is_ok_and(|head| head.units_per_em() > 0) || font.hmtx().is_err() {
        return Err(damaged("its metrics are damaged"));
    }
    if (font.outline_glyphs().format().is_none() && font.bitmap_strikes().is_empty()) || !font.charmap().has_map() {
        return Err(damaged("it has no outlines, or no map of characters"));
    }
    Ok(bytes)
}

impl Font {
    /// From the bytes of a `.ttf`, `.otf`, `.ttc`, `.woff` or `.woff2` file.
    ///
    /// # Errors
    ///
    /// The file is of another kind, is cut off, or has no outlines or no characters.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let bytes = bytes.into();
        // A program without text keeps the file as it is, so that a save loses nothing.
        #[cfg(feature = "text")]
        let bytes = checked(bytes)?;
        Ok(Self { id: xxh3_64(&bytes), bytes: Arc::new(bytes) })
    }

    /// A digest of the file.
    #[doc(hidden)]
    pub fn id(&self) -> u64 {
        self.id
    }

    #[doc(hidden)]
    pub fn bytes(&self) -> &Arc<Vec<u8>> {
        &self.bytes
    }
}

impl PartialEq for Font {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl fmt::Debug for Font {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Font({} bytes)", self.bytes.len())
    }
}

impl Serialize for Font {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        content_store::store_content(self, self.id, || self.bytes.len(), || Bytes::new(&self.bytes), serializer)
    }
}

impl<'de> Deserialize<'de> for Font {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        content_store::fetch(deserializer, |bytes: ByteBuf| Self::from_bytes(bytes.into_vec()))
    }
}
