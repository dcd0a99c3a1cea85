//! Basis Universal pictures, in KTX2 or `.basis` files.

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use fourfold_core::{Error, ErrorCode, Result, Size};

use super::{BlockFormat, Blocks};

fn damaged(error: basisu::Error) -> Error {
    Error::new(
        ErrorCode::AssetLoadFailed,
        format!("it is not a sound Basis Universal picture of ordinary range: {error:?}"),
    )
}

pub(super) fn size(file: &[u8]) -> Result<Size> {
    let (width, height) = Transcoder::new(file).map_err(damaged)?.base_dimensions();
    Ok(Size::new(width, height))
}

pub(super) fn decode(file: &[u8]) -> Result<Vec<u8>> {
    Transcoder::new(file)
        .and_then(|picture| picture.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE))
        .map_err(damaged)
}

pub(super) fn transcode(file: &[u8], format: BlockFormat) -> Result<Blocks> {
    let picture = Transcoder::new(file).map_err(damaged)?;
    let target = match format {
        BlockFormat::Bc7 => TargetFormat::Bc7Rgba,
        BlockFormat::Astc => TargetFormat::Astc4x4Rgba,
        BlockFormat::Etc2 => TargetFormat::Etc2Rgba,
    };
    let ((width, height), mut bytes) = (picture.base_dimensions(), Vec::new());
    let levels = picture.level_count().clamp(1, width.max(height).max(1).ilog2() + 1);
    for level in 0..levels {
        let blocks: usize = [width, height].map(|side| (side >> level).max(1).div_ceil(4) as usize).iter().product();
        let start = bytes.len();
        bytes.resize(start + 16 * blocks, 0);
        picture.transcode_into(level, target, DecodeFlags::NONE, &mut bytes[start..]).map_err(damaged)?;
    }
    Ok(Blocks { levels, bytes: bytes.into() })
}
