//! Values as stored bytes: MessagePack with named fields, so that a later version can add fields and still read them.

mod fingerprint;
mod reader;
mod writer;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, ErrorCode, Result};
pub use fingerprint::Fingerprint;

const DEPTH_LIMIT: u32 = 1024;
/// An extension of one byte, which comes before the content of a `Some` that would otherwise be read as `None`.
const SOME: [u8; 3] = [0xd4, 1, 0];

/// Has a type serialise sequences and structs, through its methods `key`, `add` and `close`.
macro_rules! compound {
    ($parts:ident) => {
        super::compound!($parts: SerializeSeq serialize_element(), SerializeTuple serialize_element());
        super::compound!($parts: SerializeTupleStruct serialize_field(), SerializeTupleVariant serialize_field());
        super::compound!($parts: SerializeStruct serialize_field(key), SerializeStructVariant serialize_field(key));
    };
    ($parts:ident: $($kind:ident $method:ident($($key:ident)?)),*) => {$(
        impl ser::$kind for $parts<'_> {
            type Ok = ();
            type Error = Error;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Result {
                $(self.key($key)?;)?
                self.add(value)
            }

            fn end(self) -> Result {
                self.close()
            }
        }
    )*};
}

use compound;

pub fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut writer = writer::Writer::default();
    let written = value.serialize(&mut writer).map(|()| writer.bytes);
    written.map_err(|error| Error::new(ErrorCode::InvalidValue, "it cannot be serialised").caused_by(error))
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    T::deserialize(&mut reader::Reader::new(bytes))
        .map_err(|error| Error::new(ErrorCode::InvalidData, "it is not in the expected form").caused_by(error))
}

/// Reads a value back, to learn the sizes of its parts.
pub(crate) fn note_sizes<T: Serialize + DeserializeOwned>(value: &T) {
    let bytes = encode(value).unwrap_or_default();
    let mut reader = reader::Reader::new(&bytes);
    reader.notes_sizes = true;
    _ = T::deserialize(&mut reader);
}
