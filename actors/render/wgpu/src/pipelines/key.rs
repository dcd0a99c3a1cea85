//! All that pipelines differ in.

use fourfold_render::{Filter, PrimitiveStyle};
use fourfold_scene3d::ToneMapping;
use wgpu::{BlendState, CompareFunction, PrimitiveTopology, VertexBufferLayout, VertexStepMode, vertex_attr_array};

use super::{Cover, LightingFeatures, TargetFormats, Variant};
use crate::device::{Gpu, PREPASS};
use crate::shaders::Module;

/// What each instance of a mesh or of a primitive is.
pub(super) const INSTANCES: VertexBufferLayout<'static> =
    stream::<u32>(VertexStepMode::Instance, &vertex_attr_array![0 => Uint32]);
const DEBUG_LINES: VertexBufferLayout<'static> =
    stream::<[f32; 6]>(VertexStepMode::Vertex, &vertex_attr_array![0 => Float32x3, 1 => Float32x3]);

pub(super) const fn stream<T>(
    step_mode: VertexStepMode,
    attributes: &[wgpu::VertexAttribute],
) -> VertexBufferLayout<'_> {
    VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes }
}

pub(super) struct PipelineKey {
    pub(super) module: Module,
    pub(super) vertex: &'static str,
    pub(super) fragment: Option<&'static str>,
    pub(super) switches: Vec<(&'static str, u8)>,
    pub(super) buffers: Vec<Option<VertexBufferLayout<'static>>>,
    pub(super) primitive: wgpu::PrimitiveState,
    pub(super) blend: Option<BlendState>,
    pub(super) writes_color: bool,
    pub(super) tests_depth: bool,
    pub(super) writes_depth: bool,
    pub(super) stencil: wgpu::StencilState,
    pub(super) bias: wgpu::DepthBiasState,
}

impl LightingFeatures {
    /// Those that every module with surroundings has.
    pub(super) fn switches(self) -> Vec<(&'static str, u8)> {
        let tone = match self.tone {
            None => 4,
            Some(ToneMapping::None) => 3,
            Some(ToneMapping::Aces) => 2,
            Some(ToneMapping::Neutral) => 1,
            Some(_) => 0,
        };
        vec![("TONE", tone), ("PANORAMA", self.panorama.into())]
    }
}

fn entry_of(filter: Filter) -> &'static str {
    match filter {
        Filter::Occlusion => "occlusion_fragment",
        Filter::OcclusionBlur => "occlusion_blur_fragment",
        Filter::Unweigh => "unweigh_fragment",
        Filter::MotionTiles => "motion_tiles_fragment",
        Filter::MotionBlur => "motion_blur_fragment",
        Filter::Lens => "lens_fragment",
        Filter::BloomThreshold => "bloom_threshold_fragment",
        Filter::BloomDown => "bloom_down_fragment",
        Filter::BloomUp => "bloom_up_fragment",
        Filter::Develop => "post_process_fragment",
        Filter::Fxaa => "fxaa_fragment",
        Filter::Custom(_) => "custom_fragment",
        Filter::Decode => "decode_fragment",
    }
}

impl PipelineKey {
    /// It replaces colour, whatever the depth.
    pub(super) fn plain(module: Module, vertex: &'static str, fragment: &'static str) -> Self {
        let (switches, buffers, primitive, stencil, bias) = Default::default();
        let (fragment, blend, writes_color, tests_depth, writes_depth) = (Some(fragment), None, true, false, false);
        Self {
            module,
            vertex,
            fragment,
            switches,
            buffers,
            primitive,
            blend,
            writes_color,
            tests_depth,
            writes_depth,
            stencil,
            bias,
        }
    }

    pub(super) fn of(variant: Variant, formats: TargetFormats) -> Self {
        match variant {
            Variant::Mesh(style, lighting_features) => style.recipe(lighting_features),
            Variant::Cover(cover, lighting_features) => {
                Self { switches: lighting_features.switches(), ..Self::cover(cover, formats) }
            }
            Variant::Primitives(style) => Self::primitives(style),
            Variant::Own => Self::plain(Module::Own, "fourfold_vertex", "fourfold_fragment"),
            Variant::DebugLines => Self {
                buffers: vec![Some(DEBUG_LINES)],
                primitive: wgpu::PrimitiveState { topology: PrimitiveTopology::LineList, ..Default::default() },
                ..Self::plain(Module::Covers, "guide_vertex", "guide_fragment")
            },
        }
    }

    fn cover(cover: Cover, formats: TargetFormats) -> Self {
        let plain = |fragment| Self::plain(Module::Covers, "cover_vertex", fragment);
        let over = |fragment| Self { blend: Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING), ..plain(fragment) };
        match cover {
            Cover::Background => Self { tests_depth: true, ..plain("background_fragment") },
            Cover::Backdrop => Self { tests_depth: true, ..plain("backdrop_fragment") },
            Cover::Under => plain("under_fragment"),
            Cover::Outline => over("outline_fragment"),
            Cover::Atlas => over("atlas_fragment"),
            Cover::Wipe => {
                let fragment =
                    if formats.colors[0] == Some(PREPASS) { "unsurveyed_fragment" } else { "background_fragment" };
                Self { writes_color: false, writes_depth: true, ..plain(fragment) }
            }
            Cover::Filter(filter) => plain(entry_of(filter)),
        }
    }

    fn primitives(style: PrimitiveStyle) -> Self {
        let (vertex, fragment) = if style.strand {
            ("strand_vertex", "strand_fragment")
        } else {
            ("primitive_vertex", "primitive_fragment")
        };
        let switches = [("TEXTURED", style.textured), ("CURVED", style.curved), ("MASKED", style.masked)];
        Self {
            switches: switches.map(|(name, on)| (name, on.into())).into(),
            buffers: vec![Some(INSTANCES)],
            blend: Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            tests_depth: style.tested,
            writes_depth: style.solid,
            // So that a primitive that lies on a mesh is over it.
            bias: wgpu::DepthBiasState { constant: 32, slope_scale: 0.5, clamp: 0.0 },
            ..Self::plain(Module::Primitives, vertex, fragment)
        }
    }

    pub(super) fn build(
        self,
        gpu: &Gpu,
        module: &wgpu::ShaderModule,
        groups: &[Option<&wgpu::BindGroupLayout>],
        formats: TargetFormats,
    ) -> wgpu::RenderPipeline {
        let switches = self.switches.into_iter().chain(formats.encoded.then_some(("ENCODED", 1)));
        let constants: Vec<_> = switches.map(|(name, value)| (name, f64::from(value))).collect();
        let options = || wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: groups, ..Default::default() };
        let write_mask = if self.writes_color { wgpu::ColorWrites::ALL } else { wgpu::ColorWrites::empty() };
        let target = |format| Some(wgpu::ColorTargetState { format, blend: self.blend, write_mask });
        let targets: Vec<_> = formats.colors.into_iter().flatten().map(target).collect();
        let (entry_point, buffers) = (Some(self.vertex), &self.buffers[..]);
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: self.fragment.or(entry_point),
            layout: Some(&gpu.device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState { module, entry_point, compilation_options: options(), buffers },
            fragment: self.fragment.map(|name| wgpu::FragmentState {
                module,
                entry_point: Some(name),
                compilation_options: options(),
                targets: &targets,
            }),
            primitive: self.primitive,
            depth_stencil: formats.depth.map(|format| wgpu::DepthStencilState {
                format,
                depth_write_enabled: Some(self.writes_depth),
                depth_compare: Some(if self.tests_depth {
                    CompareFunction::GreaterEqual
                } else {
                    CompareFunction::Always
                }),
                stencil: self.stencil,
                bias: self.bias,
            }),
            multisample: wgpu::MultisampleState { count: formats.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}
