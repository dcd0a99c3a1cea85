//! The draw calls of one pass.

use std::ops::Range;

use fourfold_core::Rect;
use fourfold_protocol::DebugTint;
use fourfold_render::{
    BatchKey, Draw, DrawInstance, Instancer, Pass, PassCode, Picture, PrimitiveDraw, PrimitiveStyle, Span, Work,
};
use fourfold_scene2d::Tier;
use fourfold_scene3d::shader::ShaderGraph;
use fourfold_scene3d::{Instances, Shading};
use glam::Vec2;

use crate::MeshPass;
use crate::assets::{Assets, GpuBatch};
use crate::device::Gpu;
use crate::feature::FeatureInstances;
use crate::inputs::Inputs;
use crate::pipelines::{FullScreen, LightingFeatures, MeshStyle, Pipelines, Purpose, TargetFormats, Variant};
use crate::scene::SceneBuffers;
use crate::shaders::Addition;
use crate::uniforms::Globals;
use crate::view_assets::ViewAssets;

/// A pass that has begun, with all that its draws read.
pub(crate) struct Draws<'a> {
    pub(crate) pass: &'a mut wgpu::RenderPass<'static>,
    pub(crate) plan: &'a Pass,
    pub(crate) formats: TargetFormats,
    /// Whether clearing the target has drawn the background.
    pub(crate) is_background_cleared: bool,
    pub(crate) lighting_features: LightingFeatures,
    pub(crate) gpu: &'a Gpu,
    pub(crate) picture: &'a Picture<'a>,
    pub(crate) scene: &'a SceneBuffers,
    pub(crate) assets: &'a Assets,
    pub(crate) view_assets: &'a ViewAssets,
    pub(crate) features: &'a FeatureInstances,
    pub(crate) inputs: &'a Inputs,
    pub(crate) pipelines: &'a mut Pipelines,
    pub(crate) bound: Bound,
}

/// What the last draw left set, if it was of a mesh. Draws are sorted, so the next often needs the same.
#[derive(Default)]
pub(crate) struct Bound {
    /// With the id of its graph.
    pipeline: Option<(Variant, Option<u64>)>,
    mesh: Option<u64>,
    has_instances: bool,
}

/// What a debug tint multiplies a draw by.
fn tint_of(tint: DebugTint, draw: &Draw) -> wgpu::Color {
    let scattered = (draw.batch ^ draw.instances.start << 12).wrapping_add(1).wrapping_mul(0x9e37_79b9).to_be_bytes();
    let [r, g, b] = match tint {
        DebugTint::Overdraw => [0.16, 0.06, 0.02],
        DebugTint::Batches => [0, 1, 2].map(|part| (f64::from(scattered[part]) / 320.0 + 0.2).powi(2)),
        _ => [1.0; 3],
    };
    wgpu::Color { r, g, b, a: 1.0 }
}

impl Draws<'_> {
    /// Returns whether there is a pipeline to draw with.
    pub(crate) fn set(&mut self, variant: Variant, addition: Addition<'_>) -> bool {
        self.bound = Bound::default();
        self.set_pipeline(variant, addition)
    }

    fn set_pipeline(&mut self, variant: Variant, addition: Addition<'_>) -> bool {
        let pipeline = self.pipelines.variant(self.gpu, variant, self.formats, addition);
        pipeline.inspect(|pipeline| self.pass.set_pipeline(pipeline)).is_some()
    }

    /// Has the pipelines built that the world's meshes will need when they come into view.
    pub(crate) fn prepare_meshes(&mut self, purpose: Purpose) {
        if self.pipelines.wants_preparing(purpose, self.formats, self.lighting_features) {
            let keys = self.picture.keys().filter(|key| key.tier == Tier::World);
            let is_drawn = |key: &&BatchKey| match purpose {
                Purpose::Shadow => key.is_shadow_caster(),
                Purpose::Prepass => key.is_opaque(),
                _ => true,
            };
            for key in keys.filter(is_drawn) {
                let variant = self.lit(self.pipelines.mesh_style(key, purpose, false), key.tier);
                self.pipelines.prepare(self.gpu, variant, self.formats, Addition::of(key.graph()));
            }
        }
    }

    pub(crate) fn without_maps(&mut self) {
        self.pass.set_bind_group(1, &self.pipelines.layouts.gap.1, &[]);
    }

    pub(crate) fn own(&mut self, code: &PassCode) {
        self.without_maps();
        if self.set(Variant::Own, Addition::Code(code)) {
            self.pass.draw(0..3, 0..1);
        }
    }

    /// For all but primitives. `globals` is an offset among them.
    pub(crate) fn bind_globals(&mut self, globals: u32) {
        self.pass.set_bind_group(0, &self.scene.bind_groups[0], &[globals]);
    }

    /// Binds the globals and the inputs, as a pass begins and after a feature has drawn.
    pub(crate) fn bind_scene(&mut self, globals: u32) {
        self.bind_globals(globals);
        self.pass.set_bind_group(2, self.inputs.group(self.plan), &[0]);
    }

    pub(crate) fn full_screen(&mut self, cover: FullScreen, graph: Option<&ShaderGraph>) {
        let LightingFeatures { tone, panorama, fog, .. } = self.lighting_features;
        let fog = fog && matches!(cover, FullScreen::Background | FullScreen::Backdrop);
        if graph.is_none() {
            self.without_maps();
        }
        if self.set(
            Variant::FullScreen(cover, LightingFeatures { tone, panorama, fog, ..LightingFeatures::default() }),
            Addition::of(graph),
        ) {
            self.pass.draw(0..3, 0..1);
        }
    }

    pub(crate) fn debug_lines(&mut self, tier: Tier, ends: Range<usize>) {
        if !ends.is_empty() && self.set(Variant::DebugLines, Addition::None) {
            self.bind_globals(Globals::offset(tier));
            self.without_maps();
            self.pass.set_vertex_buffer(0, self.scene.debug_lines.buffer.slice(..));
            self.pass.draw(ends.start as u32..ends.end as u32, 0..1);
        }
    }

    pub(crate) fn primitives(&mut self, tier: Tier, draw: &PrimitiveDraw, tested: bool) {
        let style = PrimitiveStyle { tested: tested && draw.style.tested, graph: None, ..draw.style };
        let variant = match style.lit {
            true => Variant::LitSprites(style, LightingFeatures { occluded: false, ..self.light_in(tier) }),
            false => Variant::Primitives {
                style,
                has_several_images: draw.images.numbers().len() > 1,
                fog: self.light_in(tier).fog,
            },
        };
        if !self.set(variant, Addition::of(draw.style.graph.and_then(|number| self.picture.paint_graph(number)))) {
            return;
        }
        self.pass.set_bind_group(0, &self.scene.bind_groups[1], &[Globals::offset(tier)]);
        self.pass.set_bind_group(1, self.view_assets.images(&draw.images), &[]);
        draw.scissor.into_iter().for_each(|rect| self.set_scissor(rect));
        if draw.style.strand {
            self.pass.set_vertex_buffer(0, self.scene.instances().slice(..));
            self.pass.draw(0..draw.vertices, draw.instances.clone());
        } else {
            // Six vertices do not fill a GPU's group of threads, so quads are one list and not instances.
            self.pass.draw(draw.instances.start * draw.vertices..draw.instances.end * draw.vertices, 0..1);
        }
        if draw.scissor.is_some() {
            self.set_scissor(Rect::around(Vec2::ZERO, Vec2::splat(2.0)));
        }
    }

    /// In a row from the bottom left, each in its own shape.
    pub(crate) fn atlases(&mut self) {
        let (picture, size) = (self.picture, self.picture.extent.size.as_vec2());
        let side = (size.x / picture.shown_atlases().count().max(1) as f32).min(0.4 * size.min_element()).floor();
        for (index, images) in picture.shown_atlases().enumerate() {
            let Some(shape) = picture.image(images.numbers()[0]).map(|image| image.size().as_vec2()) else { continue };
            let shown = (shape * side / shape.max_element()).max(Vec2::ONE);
            if self.set(Variant::Thumbnail, Addition::None) {
                self.pass.set_bind_group(0, &self.scene.bind_groups[1], &[0]);
                self.pass.set_bind_group(1, self.view_assets.images(&images), &[]);
                self.pass.set_viewport(index as f32 * side, size.y - shown.y, shown.x, shown.y, 0.0, 1.0);
                self.pass.draw(0..6, 0..1);
                self.set_least_depth(0.0);
            }
        }
    }

    /// Across the whole picture. With 1, all that is drawn is at the near plane.
    pub(crate) fn set_least_depth(&mut self, depth: f32) {
        let size = self.picture.extent.size.as_vec2();
        self.pass.set_viewport(0.0, 0.0, size.x, size.y, depth, 1.0);
    }

    /// From a rectangle of clip space, with a pixel to spare.
    fn set_scissor(&mut self, Rect { min, max }: Rect) {
        let size = self.picture.extent.size.as_vec2();
        let pixel =
            |x: f32, y: f32, spare: f32| (Vec2::new(1.0 + x, 1.0 - y) / 2.0 * size + spare).max(Vec2::ZERO).min(size);
        let (low, high) = (pixel(min.x, max.y, -1.0).floor().as_uvec2(), pixel(max.x, min.y, 1.0).ceil().as_uvec2());
        self.pass.set_scissor_rect(low.x, low.y, high.x.saturating_sub(low.x), high.y.saturating_sub(low.y));
    }

    /// Unless `tested`, nothing hides them.
    pub(crate) fn meshes(&mut self, draw: &Draw, purpose: Purpose, tested: bool) {
        let key = self.picture.key(draw);
        if key.pipeline_state.lobes.transmits() && self.plan.work == Work::Forward(Span::Refracted) {
            return;
        }
        // The samples that it covers are chosen with its depth, so that the picture's alpha stays whole.
        if purpose == Purpose::Shade && key.pipeline_state.alpha_to_coverage && self.formats.samples > 1 {
            self.meshes(draw, Purpose::Depth, tested);
        }
        let turned_over = (purpose != Purpose::Shadow && self.picture.tiers[key.tier as usize].turned_over)
            != key.copies.as_ref().is_some_and(Instances::is_mirrored);
        let GpuBatch { mesh, maps, copies } = self.assets.batch(draw.batch);
        let (mut style, mut copies) =
            (self.pipelines.mesh_style(key, purpose, draw.mirrored != turned_over), copies.as_ref());
        style.pipeline_state.tested &= tested;
        if let Some(Instancer { feature, slot, .. }) = key.instancer {
            let Some(buffers) = self.picture.node(slot).and_then(|node| self.features.instances(feature, node)) else {
                return;
            };
            self.pass.set_bind_group(3, buffers.bind_group.unwrap_or(&self.pipelines.layouts.gap.1), &[]);
            copies = Some(buffers.instances);
        } else if let Some((_, shifts)) = &mesh.shifts {
            self.pass.set_bind_group(3, shifts, &[]);
        }
        self.pass.set_bind_group(1, maps, &[]);
        if self.bound.mesh.replace(key.mesh.id()) != Some(key.mesh.id()) {
            for (slot, buffer) in (1..).zip([Some(&mesh.vertices), mesh.influences.as_ref(), mesh.details.as_ref()]) {
                buffer.into_iter().for_each(|buffer| self.pass.set_vertex_buffer(slot, buffer.slice(..)));
            }
            self.pass.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
        }
        copies
            .or(mesh.more_influences.as_ref())
            .into_iter()
            .for_each(|it| self.pass.set_vertex_buffer(4, it.slice(..)));
        match (purpose, key.pipeline_state.stencil) {
            (Purpose::Tint(tint), _) => self.pass.set_blend_constant(tint_of(tint, draw)),
            (Purpose::Shade, Some(stencil))
            | (Purpose::Feature(_, MeshPass { stencil: Some([stencil, _]), .. }), _) => {
                self.pass.set_stencil_reference(stencil.reference.into());
            }
            _ => {}
        }
        let is_whole = matches!(purpose, Purpose::Feature(_, pass) if pass.is_whole_mesh);
        self.call(draw, style, if is_whole { 0..key.mesh.indices().len() as u32 } else { key.corners.clone() });
        if purpose == Purpose::Shade {
            self.after_meshes(draw);
        }
    }

    /// A style in the light of this pass.
    fn lit(&self, mut style: MeshStyle, tier: Tier) -> Variant {
        let is_shaded = matches!(
            style.purpose,
            Purpose::Shade | Purpose::Weighted | Purpose::Feature(_, MeshPass { is_lit: true, .. })
        );
        style.pipeline_state.alpha_to_coverage &= match style.purpose {
            Purpose::Shade | Purpose::Depth => self.formats.samples > 1,
            purpose => purpose == Purpose::Shadow,
        };
        let light = if is_shaded { self.light_in(tier) } else { LightingFeatures::default() };
        let unlit = LightingFeatures { fog: light.fog, ..LightingFeatures::default() };
        Variant::Mesh(style, if style.pipeline_state.shading == Shading::Unlit { unlit } else { light })
    }

    fn light_in(&self, tier: Tier) -> LightingFeatures {
        let LightingFeatures { tone, panorama, fog, .. } = self.lighting_features;
        if tier == Tier::Overlay {
            LightingFeatures { tone, panorama, ..LightingFeatures::default() }
        } else {
            LightingFeatures { fog: fog && tier == Tier::World, ..self.lighting_features }
        }
    }

    fn call(&mut self, draw: &Draw, style: MeshStyle, corners: Range<u32>) {
        let (key, instances) = (self.picture.key(draw), self.scene.instances());
        let (variant, addition) = (self.lit(style, key.tier), Addition::of(key.graph()));
        if self.bound.pipeline != Some((variant, addition.id())) {
            if !self.set_pipeline(variant, addition) {
                return;
            }
            self.bound.pipeline = Some((variant, addition.id()));
        }
        if let Some((job, culling)) =
            draw.culling_job.zip(self.scene.culling.as_ref()).filter(|_| corners == key.corners)
        {
            self.bound.has_instances = false;
            return culling.draw(job, self.pass);
        }
        let copies = self.picture.copy_count(key);
        let had_instances = std::mem::replace(&mut self.bound.has_instances, copies.is_none());
        let Some(copies) = copies else {
            if !had_instances {
                self.pass.set_vertex_buffer(0, instances.slice(..));
            }
            return self.pass.draw_indexed(corners, 0, draw.instances.clone());
        };
        for node in draw.instances.clone() {
            self.pass.set_vertex_buffer(0, instances.slice(u64::from(node) * size_of::<DrawInstance>() as u64..));
            self.pass.draw_indexed(corners.clone(), 0, 0..copies);
        }
    }
}
