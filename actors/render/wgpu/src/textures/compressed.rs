//! Textures that stay compressed on the GPU.

use fourfold_texture::{BlockFormat, Texture};
use wgpu::util::{DeviceExt, TextureDataOrder};
use wgpu::{AstcBlock, AstcChannel, Features, TextureFormat};

use super::Role;
use crate::device::Gpu;

/// From the best.
const FORMATS: [(Features, BlockFormat, TextureFormat); 3] = [
    (Features::TEXTURE_COMPRESSION_BC, BlockFormat::Bc7, TextureFormat::Bc7RgbaUnorm),
    (
        Features::TEXTURE_COMPRESSION_ASTC,
        BlockFormat::Astc,
        TextureFormat::Astc { block: AstcBlock::B4x4, channel: AstcChannel::Unorm },
    ),
    (Features::TEXTURE_COMPRESSION_ETC2, BlockFormat::Etc2, TextureFormat::Etc2Rgba8Unorm),
];

/// It gives `None` for one that must go as plain bytes: one that is not compressed, is not whole blocks, or must be multiplied by its
/// alpha.
pub(super) fn upload(gpu: &Gpu, source: &Texture, role: Role) -> Option<wgpu::Texture> {
    let (_, blocks, format) = FORMATS.into_iter().find(|(feature, ..)| gpu.device.features().contains(*feature))?;
    let fits = |side: u32| side.is_multiple_of(4) && side <= gpu.side_limit();
    let size = Some(source.size()).filter(|size| fits(size.width) && fits(size.height))?;
    let format = match role {
        Role::Color => format.add_srgb_suffix(),
        Role::Data => format,
        Role::Picture | Role::LinearPicture => return None,
    };
    let blocks = source.blocks(blocks)?;
    let descriptor = wgpu::TextureDescriptor {
        label: Some("map"),
        size: wgpu::Extent3d { width: size.width, height: size.height, depth_or_array_layers: 1 },
        mip_level_count: blocks.levels,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    Some(gpu.device.create_texture_with_data(&gpu.queue, &descriptor, TextureDataOrder::MipMajor, &blocks.bytes))
}
