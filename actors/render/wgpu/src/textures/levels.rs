//! Smaller copies of pixels, made on the CPU: for stacks, which GL cannot draw from one layer at a time, and for a texture
//! that is larger than the GPU takes.

use fourfold_texture::{StackKind, TextureStack};
use wgpu::util::{DeviceExt, TextureDataOrder};
use wgpu::{Extent3d, TextureDimension, TextureFormat};

use crate::device::Gpu;

/// Layers of RGBA bytes.
pub(super) struct Level {
    pub(super) size: Extent3d,
    pub(super) rgba: Vec<u8>,
}

impl Level {
    /// sRGB is taken as the square root of light.
    fn halved(&self, dimension: TextureDimension, format: TextureFormat) -> Self {
        let size = self.size.mip_level_size(1, dimension);
        let [from, to] =
            [self.size, size].map(|it| [it.width, it.height, it.depth_or_array_layers].map(|it| it as usize));
        let texel = |index: usize| {
            let (at, mut sums) = ([index % to[0], index / to[0] % to[1], index / to[0] / to[1]], [[0.0; 2]; 4]);
            for corner in 0..8 {
                let [x, y, z] = [0, 1, 2]
                    .map(|axis| if from[axis] == to[axis] { at[axis] } else { 2 * at[axis] + (corner >> axis & 1) });
                for (sum, &byte) in sums.iter_mut().zip(&self.rgba[4 * (x + from[0] * (y + from[1] * z))..]) {
                    *sum = [sum[0] + f32::from(byte) / 8.0, sum[1] + f32::from(byte) * f32::from(byte) / 8.0];
                }
            }
            [0, 1, 2, 3]
                .map(|it| if format.is_srgb() && it < 3 { sums[it][1].sqrt() } else { sums[it][0] }.round() as u8)
        };
        Self { size, rgba: (0..to.iter().product()).flat_map(texel).collect() }
    }

    pub(super) fn fitted(mut self, gpu: &Gpu, format: TextureFormat) -> Self {
        while self.size.width.max(self.size.height) > gpu.side_limit() {
            self = self.halved(TextureDimension::D2, format);
        }
        self
    }
}

pub(super) fn upload_stack(gpu: &Gpu, stack: &TextureStack, format: TextureFormat) -> wgpu::Texture {
    let mut layers: Vec<&[u8]> = stack.layers().iter().map(|layer| layer.rgba()).collect();
    // GL takes one layer for a plain texture, and a multiple of six for cubes.
    if stack.kind() == StackKind::Array && (layers.len() == 1 || layers.len().is_multiple_of(6)) {
        layers.extend_from_within(layers.len() - 1..);
    }
    let dimension = if stack.kind() == StackKind::Volume { TextureDimension::D3 } else { TextureDimension::D2 };
    let (each, depth_or_array_layers) = (stack.layers()[0].size(), layers.len() as u32);
    let size = Extent3d { width: each.width, height: each.height, depth_or_array_layers };
    let mut level = Level { size, rgba: layers.concat() }.fitted(gpu, format);
    let descriptor = wgpu::TextureDescriptor {
        label: Some("stack"),
        size: level.size,
        mip_level_count: level.size.max_mips(dimension),
        sample_count: 1,
        dimension,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let mut all = level.rgba.clone();
    for _ in 1..descriptor.mip_level_count {
        level = level.halved(dimension, format);
        all.extend(&level.rgba);
    }
    gpu.device.create_texture_with_data(&gpu.queue, &descriptor, TextureDataOrder::MipMajor, &all)
}
