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
fn check(bytes: &[u8]) -> Result<()> {
    use fourfold_core::{Error, ErrorCode};
    use skrifa::raw::TableProvider;
    use skrifa::{FontRef, MetadataProvider};

    let damaged = |fault: &str| Error::new(ErrorCode::AssetLoadFailed, format!("cannot read the font: {fault}"));
    let font = FontRef::from_index(bytes, 0)
        .map_err(|error| damaged("it is not a TrueType or OpenType file").caused_by(error))?;
    let tables = font.table_directory.table_records();
    if let Some(table) = tables.iter().find(|table| table.offset() as usize + table.length() as usize > bytes.len()) {
        return Err(damaged(&format!("it is cut off in its table {}", table.tag())));
    }
    if !font.head().is_ok_and(|head| head.units_per_em() > 0) || font.hmtx().is_err() {
        return Err(damaged("its metrics are damaged"));
    }
    if font.outline_glyphs().format().is_none() || !font.charmap().has_map() {
        return Err(damaged("it has no outlines, or no map of characters"));
    }
    Ok(())
}

impl Font {
    /// From the bytes of a `.ttf`, `.otf` or `.ttc` file.
    ///
    /// # Errors
    ///
    /// The file is of another kind, is cut off, or has no outlines or no characters.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let bytes = bytes.into();
        // A program without text keeps the file as it is, so that a save loses nothing.
        #[cfg(feature = "text")]
        check(&bytes)?;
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
