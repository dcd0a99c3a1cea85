//! The two passes of a frame, and the textures that they draw to on the way.

use fourfold_messages::Size;
use fourfold_render::{Draw, Picture, SHADOW_MAP_SIZE};
use wgpu::{BindingResource, LoadOp, StoreOp, TextureUsages};

use crate::assets::Assets;
use crate::device::{Gpu, TextureShape, texture_bytes};
use crate::pipelines::{DEPTH, Pass, Pipelines, Variant};
use crate::scene::SceneBuffers;

pub(crate) struct Attachments {
    depth: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
    /// One texel until something casts a shadow.
    shadow_map: wgpu::TextureView,
    shadow_group: wgpu::BindGroup,
}

fn size_of_view(view: &wgpu::TextureView) -> Size {
    Size::new(view.texture().width(), view.texture().height())
}

fn frame_textures(gpu: &Gpu, pipelines: &Pipelines, size: Size) -> (wgpu::TextureView, Option<wgpu::TextureView>) {
    let make = |label, format| {
        let shape = TextureShape { samples: pipelines.samples, ..TextureShape::plain(format, TextureUsages::empty()) };
        gpu.texture(label, size, shape).create_view(&Default::default())
    };
    (make("depth", DEPTH), (pipelines.samples > 1).then(|| make("multisampled", pipelines.format)))
}

fn shadow_map(gpu: &Gpu, pipelines: &Pipelines, side: u32) -> (wgpu::TextureView, wgpu::BindGroup) {
    let shape = TextureShape::plain(DEPTH, TextureUsages::TEXTURE_BINDING);
    let view = gpu.texture("shadow map", Size::new(side, side), shape).create_view(&Default::default());
    let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        compare: Some(wgpu::CompareFunction::GreaterEqual),
        ..Default::default()
    });
    let group = gpu.bind_group(
        &pipelines.shadow_layout,
        [BindingResource::TextureView(&view), BindingResource::Sampler(&sampler)],
    );
    (view, group)
}

impl Attachments {
    pub(crate) fn new(gpu: &Gpu, pipelines: &Pipelines) -> Self {
        let (depth, multisampled) = frame_textures(gpu, pipelines, Size::new(1, 1));
        let (shadow_map, shadow_group) = shadow_map(gpu, pipelines, 1);
        Self { depth, multisampled, shadow_map, shadow_group }
    }

    pub(crate) fn update(&mut self, gpu: &Gpu, pipelines: &Pipelines, picture: &Picture<'_>) {
        if size_of_view(&self.depth) != picture.size {
            (self.depth, self.multisampled) = frame_textures(gpu, pipelines, picture.size);
        }
        if picture.shadow.is_some() && size_of_view(&self.shadow_map).width != SHADOW_MAP_SIZE {
            (self.shadow_map, self.shadow_group) = shadow_map(gpu, pipelines, SHADOW_MAP_SIZE);
        }
    }

    pub(crate) fn bytes(&self) -> u64 {
        [&self.depth, &self.shadow_map]
            .into_iter()
            .chain(&self.multisampled)
            .map(|view| texture_bytes(view.texture()))
            .sum()
    }
}

/// Depth is reversed, so it is cleared to zero.
fn depth_attachment(view: &wgpu::TextureView, store: StoreOp) -> Option<wgpu::RenderPassDepthStencilAttachment<'_>> {
    Some(wgpu::RenderPassDepthStencilAttachment {
        view,
        depth_ops: Some(wgpu::Operations { load: LoadOp::Clear(0.0), store }),
        stencil_ops: None,
    })
}

pub(crate) struct Passes<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) picture: &'a Picture<'a>,
    pub(crate) scene: &'a SceneBuffers,
    pub(crate) assets: &'a Assets,
    pub(crate) pipelines: &'a mut Pipelines,
    pub(crate) attachments: &'a Attachments,
    /// Where to write the times of the frame's start and end.
    pub(crate) queries: Option<&'a wgpu::QuerySet>,
}

impl Passes<'_> {
    pub(crate) fn encode(mut self, output: &wgpu::TextureView, encoder: &mut wgpu::CommandEncoder) {
        let Self { picture, attachments, queries, .. } = self;
        let timestamps = |beginning_of_pass_write_index, end_of_pass_write_index| {
            queries.map(|query_set| wgpu::RenderPassTimestampWrites {
                query_set,
                beginning_of_pass_write_index,
                end_of_pass_write_index,
            })
        };
        if picture.shadow.is_some() {
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some("shadow"),
                depth_stencil_attachment: depth_attachment(&attachments.shadow_map, StoreOp::Store),
                timestamp_writes: timestamps(Some(0), None),
                ..Default::default()
            });
            self.draw(&mut pass, Pass::Shadow, picture.shadow_casters);
        }

        let (view, resolve_target, store) = match &attachments.multisampled {
            Some(multisampled) => (multisampled, Some(output), StoreOp::Discard),
            None => (output, None, StoreOp::Store),
        };
        let ops = wgpu::Operations { load: LoadOp::Clear(wgpu::Color::BLACK), store };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("forward"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target,
                ops,
            })],
            depth_stencil_attachment: depth_attachment(&attachments.depth, StoreOp::Discard),
            timestamp_writes: timestamps(picture.shadow.is_none().then_some(0), Some(1)),
            ..Default::default()
        });
        pass.set_bind_group(2, &attachments.shadow_group, &[]);
        self.draw(&mut pass, Pass::Forward, picture.opaque);
        pass.set_pipeline(self.pipelines.background(self.gpu));
        pass.draw(0..3, 0..1);
        self.draw(&mut pass, Pass::Forward, picture.blended);
        if !picture.guides.is_empty() && picture.view.is_some() {
            pass.set_pipeline(self.pipelines.guides(self.gpu));
            pass.set_vertex_buffer(0, self.scene.guides());
            pass.draw(0..picture.guides.len() as u32, 0..1);
        }
    }

    fn draw(&mut self, pass: &mut wgpu::RenderPass<'_>, kind: Pass, draws: &[Draw]) {
        pass.set_bind_group(0, &self.scene.bind_group, &[]);
        pass.set_vertex_buffer(0, self.scene.instances());
        for draw in draws {
            let key = self.picture.key(draw);
            let (mesh, maps) = self.assets.of(key);
            pass.set_pipeline(self.pipelines.variant(self.gpu, Variant::new(kind, key, draw.mirrored)));
            pass.set_bind_group(1, maps, &[]);
            pass.set_vertex_buffer(1, mesh.vertices.slice(..));
            if let Some(influences) = &mesh.influences {
                pass.set_vertex_buffer(2, influences.slice(..));
            }
            if let Some((_, shifts)) = &mesh.shifts {
                pass.set_bind_group(3, shifts, &[]);
            }
            pass.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..key.mesh.indices().len() as u32, 0, draw.instances.clone());
        }
    }
}
