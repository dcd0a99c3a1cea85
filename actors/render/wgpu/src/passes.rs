//! Encodes the passes of one picture.

use fourfold_messages::{Blending, Tier};
use fourfold_render::{Draw, Layered, MarkDraw, MarkStyle, Picture, TierDraws};
use wgpu::{LoadOp, RenderPass, StoreOp};

use crate::assets::Assets;
use crate::device::Gpu;
use crate::globals::Globals;
use crate::pipelines::{MeshStyle, Pipelines, Variant};
use crate::scene::SceneBuffers;

/// What a forward pass draws to and reads.
pub(crate) struct Attachments<'a> {
    pub(crate) output: &'a wgpu::TextureView,
    pub(crate) samples: Option<&'a wgpu::TextureView>,
    pub(crate) depth: Option<&'a wgpu::TextureView>,
    pub(crate) shadows: Option<&'a wgpu::BindGroup>,
}

/// Depth is reversed, so it is cleared to zero.
fn depth_attachment(view: &wgpu::TextureView, store: StoreOp) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let depth_ops = Some(wgpu::Operations { load: LoadOp::Clear(0.0), store });
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
}

fn color_attachment<'a>(
    output: &'a wgpu::TextureView,
    samples: Option<&'a wgpu::TextureView>,
) -> wgpu::RenderPassColorAttachment<'a> {
    let (view, resolve_target, store) = match samples {
        Some(samples) => (samples, Some(output), StoreOp::Discard),
        None => (output, None, StoreOp::Store),
    };
    let ops = wgpu::Operations { load: LoadOp::Clear(wgpu::Color::BLACK), store };
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops }
}

fn writes_depth(draws: &TierDraws) -> bool {
    !draws.opaque.is_empty() || draws.layered.iter().any(|draw| matches!(draw, Layered::Marks(it) if it.style.solid))
}

pub(crate) struct Passes<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) picture: &'a Picture<'a>,
    pub(crate) scene: &'a SceneBuffers,
    pub(crate) assets: &'a Assets,
    pub(crate) pipelines: &'a mut Pipelines,
}

impl Passes<'_> {
    pub(crate) fn shadow(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        map: Option<&wgpu::TextureView>,
        timestamp_writes: Option<wgpu::RenderPassTimestampWrites<'_>>,
    ) {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("shadow"),
            depth_stencil_attachment: map.map(|map| depth_attachment(map, StoreOp::Store)),
            timestamp_writes,
            ..Default::default()
        });
        self.bind(&mut pass, Tier::World, false);
        for draw in self.picture.shadow_casters {
            self.meshes(&mut pass, draw, |style| style.casts_shadow = true);
        }
    }

    pub(crate) fn forward(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        attachments: &Attachments<'_>,
        timestamp_writes: Option<wgpu::RenderPassTimestampWrites<'_>>,
    ) {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("forward"),
            color_attachments: &[Some(color_attachment(attachments.output, attachments.samples))],
            depth_stencil_attachment: attachments.depth.map(|depth| depth_attachment(depth, StoreOp::Discard)),
            timestamp_writes,
            ..Default::default()
        });
        pass.set_bind_group(2, attachments.shadows, &[]);
        let (picture, mut has_background, mut has_depth) = (self.picture, false, false);
        for (tier, draws) in Tier::ALL.into_iter().zip(picture.tiers) {
            if tier == Tier::Overlay && picture.view.is_some() && !picture.guides.is_empty() {
                self.bind(&mut pass, Tier::World, false);
                self.set_variant(&mut pass, Variant::Guides);
                pass.set_vertex_buffer(0, self.scene.guides());
                pass.draw(0..picture.guides.len() as u32, 0..1);
            }
            if draws.opaque.is_empty() && draws.layered.is_empty() && (has_background || tier < Tier::World) {
                continue;
            }
            // A tier that writes no depth has nothing to be hidden by, so it skips the test and needs no wipe.
            let tested = writes_depth(draws);
            self.bind(&mut pass, tier, false);
            if tested && std::mem::replace(&mut has_depth, true) {
                self.cover(&mut pass, Variant::Wipe);
            }
            let adjust = |style: &mut MeshStyle| {
                style.mirrored ^= draws.turned_over;
                style.tested &= tested;
            };
            draws.opaque.iter().for_each(|draw| self.meshes(&mut pass, draw, adjust));
            if !std::mem::replace(&mut has_background, true) {
                self.cover(&mut pass, Variant::Background);
            }
            for draw in &draws.layered {
                self.bind(&mut pass, tier, matches!(draw, Layered::Marks(_)));
                match draw {
                    Layered::Meshes(draw) => self.meshes(&mut pass, draw, adjust),
                    Layered::Marks(draw) => self.marks(&mut pass, draw, tested),
                }
            }
        }
    }

    pub(crate) fn decode(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        encoded: Option<&wgpu::BindGroup>,
        output: &wgpu::TextureView,
        timestamp_writes: Option<wgpu::RenderPassTimestampWrites<'_>>,
    ) {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("decode"),
            color_attachments: &[Some(color_attachment(output, None))],
            timestamp_writes,
            ..Default::default()
        });
        pass.set_bind_group(0, encoded, &[]);
        pass.set_pipeline(self.pipelines.variant(self.gpu, Variant::Decode, Blending::Linear));
        pass.draw(0..3, 0..1);
    }

    fn set_variant(&mut self, pass: &mut RenderPass<'_>, variant: Variant) {
        pass.set_pipeline(self.pipelines.variant(self.gpu, variant, self.picture.environment.blending));
    }

    fn bind(&self, pass: &mut RenderPass<'_>, tier: Tier, for_marks: bool) {
        pass.set_bind_group(0, &self.scene.bind_groups[usize::from(for_marks)], &[Globals::offset(tier)]);
        pass.set_vertex_buffer(0, self.scene.instances());
    }

    fn cover(&mut self, pass: &mut RenderPass<'_>, variant: Variant) {
        self.set_variant(pass, variant);
        pass.draw(0..3, 0..1);
    }

    fn meshes(&mut self, pass: &mut RenderPass<'_>, draw: &Draw, adjust: impl Fn(&mut MeshStyle)) {
        let key = self.picture.key(draw);
        let ((mesh, maps), mut style) = (self.assets.of(key), MeshStyle::of(key));
        style.mirrored = draw.mirrored;
        adjust(&mut style);
        self.set_variant(pass, Variant::Mesh(style));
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

    fn marks(&mut self, pass: &mut RenderPass<'_>, draw: &MarkDraw, tested: bool) {
        self.set_variant(pass, Variant::Marks(MarkStyle { tested: tested && draw.style.tested, ..draw.style }));
        pass.set_bind_group(1, self.assets.images(&draw.images), &[]);
        pass.draw(0..draw.vertices, draw.instances.clone());
    }
}
