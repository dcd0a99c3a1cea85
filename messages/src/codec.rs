//! Values as stored bytes: MessagePack with named fields, so that a later version can add fields and still read them.

mod reader;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, ErrorCode, Result};

pub fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    rmp_serde::to_vec_named(value)
        .map_err(|error| Error::new(ErrorCode::InvalidValue, "it cannot be serialised").caused_by(error))
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    T::deserialize(&mut reader::Reader::new(bytes))
        .map_err(|error| Error::new(ErrorCode::InvalidData, "it is not in the expected form").caused_by(error))
}
