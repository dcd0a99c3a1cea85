//! AVIF pictures, in a program that was built without them.

use fourfold_core::{Error, Result, Size};

pub(super) fn size(_: &[u8]) -> Result<Size> {
    Err(Error::missing_feature("an AVIF picture", "avif"))
}

pub(super) fn decode(bytes: &[u8], _: Size) -> Result<Vec<u8>> {
    size(bytes).map(|_| Vec::new())
}
