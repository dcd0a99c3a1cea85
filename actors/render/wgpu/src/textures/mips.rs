//! Mipmaps, made on the GPU. wgpu's `TextureBlitter` will not do: it shrinks by the nearest texel, whatever its filter.

use wgpu::{BindingResource, FilterMode, TextureFormat};

use crate::device::Gpu;

/// For textures of one format.
pub(super) struct Halver {
    pipeline: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
}

impl Halver {
    pub(super) fn new(gpu: &Gpu, format: TextureFormat) -> Self {
        let (module, targets) = (&gpu.module(include_str!("mips.wgsl")), &[Some(format.into())]);
        let options = Default::default;
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("mipmaps"),
            layout: None,
            vertex: wgpu::VertexState { module, entry_point: None, compilation_options: options(), buffers: &[] },
            fragment: Some(wgpu::FragmentState { module, entry_point: None, compilation_options: options(), targets }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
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
            let group = gpu.bind_group(&self.pipeline.get_bind_group_layout(0), resources);
            let onto = wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            };
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some("mipmaps"),
                color_attachments: &[Some(onto)],
                ..Default::default()
            });
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.draw(0..3, 0..1);
        }
    }
}
