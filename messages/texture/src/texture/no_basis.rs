//! A build that reads no Basis Universal pictures.

use fourfold_core::{Error, Result, Size};

use super::{BlockFormat, Blocks};

fn missing<T>() -> Result<T> {
    Err(Error::missing_feature("reading KTX2 and Basis pictures", "gltf"))
}

pub(super) fn size(_: &[u8]) -> Result<Size> {
    missing()
}

pub(super) fn decode(_: &[u8]) -> Result<Vec<u8>> {
    missing()
}

pub(super) fn transcode(_: &[u8], _: BlockFormat) -> Result<Blocks> {
    missing()
}
