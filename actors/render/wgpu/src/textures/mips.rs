//! Mipmaps, made on the GPU. wgpu's `TextureBlitter` will not do: it shrinks by the nearest texel, whatever its filter.

use wgpu::{BindingResource, FilterMode, TextureFormat};

use crate::device::Gpu;
use crate::shaders;

/// For textures of one format.
pub(super) struct Downsampler {
    pipeline: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
}

impl Downsampler {
    pub(super) fn new(gpu: &Gpu, format: TextureFormat) -> Self {
        let pipeline = gpu.full_screen_pipeline("mipmaps", shaders::MIPS, format);
        let (mag_filter, min_filter) = (FilterMode::Linear, FilterMode::Linear);
        let sampler =
            gpu.device.create_sampler(&wgpu::SamplerDescriptor { mag_filter, min_filter, ..Default::default() });
        Self { pipeline, sampler }
    }

    /// Makes every level but the first.
    pub(super) fn fill(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, texture: &wgpu::Texture) {
        let level = |base_mip_level| {
            let one = wgpu::TextureViewDescriptor { base_mip_level, mip_level_count: Some(1), ..Default::default() };
            texture.create_view(&one)
        };
        for next in 1..texture.mip_level_count() {
            let (larger, view) = (level(next - 1), &level(next));
            let resources = [BindingResource::TextureView(&larger), BindingResource::Sampler(&self.sampler)];
            gpu.full_screen(encoder, &self.pipeline, resources, view);
        }
    }
}
