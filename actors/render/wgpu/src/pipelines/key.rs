//! All that pipelines differ in.

use fourfold_render::{DrawInstance, FeatureSet, Filter, Phase, PrimitiveStyle};
use fourfold_scene3d::{Shading, ToneMapping};
use wgpu::{BlendState, CompareFunction, PrimitiveTopology, VertexBufferLayout, VertexStepMode, vertex_attr_array};

use super::{FullScreen, LightingFeatures, TargetFormats, Variant};
use crate::Pipeline;
use crate::device::{Gpu, PREPASS};
use crate::shaders::{Addition, Module};

/// What each instance of a mesh or of a primitive is.
pub(super) const INSTANCES: VertexBufferLayout<'static> =
    stream::<DrawInstance>(VertexStepMode::Instance, &vertex_attr_array![0 => Uint32x2]);
const DEBUG_LINES: VertexBufferLayout<'static> =
    stream::<[f32; 6]>(VertexStepMode::Vertex, &vertex_attr_array![0 => Float32x3, 1 => Float32x3]);

pub(super) const SHADOW_BIAS: wgpu::DepthBiasState =
    wgpu::DepthBiasState { constant: 0, slope_scale: -1.5, clamp: 0.0 };

/// For a fragment whose alpha chooses its samples, and must not make the picture translucent.
const KEEPING_ALPHA: BlendState = BlendState {
    color: wgpu::BlendComponent::REPLACE,
    alpha: wgpu::BlendComponent {
        src_factor: wgpu::BlendFactor::One,
        dst_factor: wgpu::BlendFactor::One,
        operation: wgpu::BlendOperation::Max,
    },
};

pub(super) const fn stream<T>(
    step_mode: VertexStepMode,
    attributes: &[wgpu::VertexAttribute],
) -> VertexBufferLayout<'_> {
    VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes }
}

/// All that a wgpu pipeline is built from, but for its module's source and its targets.
pub(super) struct PipelineKey {
    pub(super) module: Module,
    pub(super) vertex: &'static str,
    pub(super) fragment: Option<&'static str>,
    pub(super) switches: Vec<(&'static str, u8)>,
    /// Those whose WGSL its module has.
    pub(super) features: FeatureSet,
    pub(super) buffers: Vec<Option<VertexBufferLayout<'static>>>,
    pub(super) primitive: wgpu::PrimitiveState,
    pub(super) blend: Option<BlendState>,
    pub(super) writes_color: bool,
    pub(super) tests_depth: bool,
    pub(super) writes_depth: bool,
    /// Whether it is drawn only where the depth is already its own.
    pub(super) matches_depth: bool,
    pub(super) alpha_to_coverage: bool,
    pub(super) stencil: wgpu::StencilState,
    pub(super) bias: wgpu::DepthBiasState,
}

impl LightingFeatures {
    /// Those that every module with an environment has.
    pub(super) fn switches(self) -> Vec<(&'static str, u8)> {
        vec![self.tone_switch(), self.fog_switch(), ("PANORAMA", self.panorama.into())]
    }

    /// Those of the modules that shade.
    pub(super) fn light_switches(self) -> [(&'static str, u8); 4] {
        [
            ("SHADOWED", self.shadowed),
            ("FOURFOLD_CONTACT", self.contact),
            ("LOCAL_LIGHTS", self.local_lights),
            ("RECTANGLES", self.rectangles),
        ]
        .map(|(name, on)| (name, on.into()))
    }

    fn fog_switch(self) -> (&'static str, u8) {
        ("FOURFOLD_FOG", self.fog.into())
    }

    /// Those of a feature's own pipeline.
    fn feature_switches(self, shading: Shading) -> Vec<(&'static str, u8)> {
        if shading == Shading::Unlit {
            return vec![self.tone_switch(), self.fog_switch()];
        }
        let own = [("GLOSSY", shading == Shading::Physical), ("FOURFOLD_OCCLUDED", self.occluded)];
        self.switches()
            .into_iter()
            .chain(self.light_switches())
            .chain(own.map(|(name, on)| (name, on.into())))
            .collect()
    }

    fn tone_switch(self) -> (&'static str, u8) {
        let tone = match self.tone {
            None => 4,
            Some(ToneMapping::None) => 3,
            Some(ToneMapping::Aces) => 2,
            Some(ToneMapping::Neutral) => 1,
            Some(_) => 0,
        };
        ("TONE", tone)
    }
}

fn entry_of(filter: Filter) -> &'static str {
    match filter {
        Filter::Occlusion => "occlusion_fragment",
        Filter::OcclusionBlur => "occlusion_blur_fragment",
        Filter::ResolveWeighted => "resolve_weighted_fragment",
        Filter::MotionTiles => "motion_tiles_fragment",
        Filter::MotionBlur => "motion_blur_fragment",
        Filter::Lens => "lens_fragment",
        Filter::Distortion => "distortion_fragment",
        Filter::BloomThreshold => "bloom_threshold_fragment",
        Filter::BloomDown => "bloom_down_fragment",
        Filter::BloomUp => "bloom_up_fragment",
        Filter::ToneMap => "post_process_fragment",
        Filter::Fxaa => "fxaa_fragment",
        Filter::Custom(_) => "custom_fragment",
        Filter::Decode => "decode_fragment",
    }
}

impl PipelineKey {
    /// It replaces colour, whatever the depth.
    pub(super) fn plain(module: Module, vertex: &'static str, fragment: &'static str) -> Self {
        let (switches, features, buffers, primitive, stencil, bias) = Default::default();
        let (fragment, blend, writes_color, tests_depth, writes_depth) = (Some(fragment), None, true, false, false);
        Self {
            module,
            vertex,
            fragment,
            switches,
            features,
            buffers,
            primitive,
            blend,
            writes_color,
            tests_depth,
            writes_depth,
            matches_depth: false,
            alpha_to_coverage: false,
            stencil,
            bias,
        }
    }

    pub(super) fn of(variant: Variant, formats: TargetFormats, addition: Addition<'_>) -> Self {
        match variant {
            Variant::Feature(phase, lighting_features) => {
                let Addition::Pipeline(pipeline) = addition else { unreachable!("a feature draws with its pipeline") };
                let switches = lighting_features.feature_switches(pipeline.state.shading);
                Self { switches, ..Self::feature(pipeline, phase, formats) }
            }
            Variant::Mesh(style, lighting_features) => style.key(lighting_features),
            Variant::FullScreen(cover, lighting_features) => {
                Self { switches: lighting_features.switches(), ..Self::full_screen(cover, formats) }
            }
            Variant::Primitives { style, has_several_images, fog } => {
                let mut key = Self::primitives(style, has_several_images, formats);
                key.switches.push(LightingFeatures { fog, ..LightingFeatures::default() }.fog_switch());
                key
            }
            Variant::LitSprites(style, lighting_features) => {
                let mut key = Self::primitives(style, true, formats);
                key.switches.extend(
                    lighting_features
                        .switches()
                        .into_iter()
                        .chain(lighting_features.light_switches())
                        .chain([("GLOSSY", 0)]),
                );
                Self {
                    module: Module::LitSprites,
                    vertex: "lit_sprite_vertex",
                    fragment: Some("lit_sprite_fragment"),
                    ..key
                }
            }
            Variant::Thumbnail => Self::plain(Module::Primitives, "thumbnail_vertex", "thumbnail_fragment"),
            Variant::Own => Self::plain(Module::Own, "fourfold_vertex", "fourfold_fragment"),
            Variant::DebugLines => Self {
                buffers: vec![Some(DEBUG_LINES)],
                primitive: wgpu::PrimitiveState { topology: PrimitiveTopology::LineList, ..Default::default() },
                ..Self::plain(Module::FullScreen, "debug_line_vertex", "debug_line_fragment")
            },
        }
    }

    fn full_screen(cover: FullScreen, formats: TargetFormats) -> Self {
        let plain = |fragment| Self::plain(Module::FullScreen, "full_screen_vertex", fragment);
        let over = |fragment| Self { blend: Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING), ..plain(fragment) };
        match cover {
            FullScreen::Background => Self { tests_depth: true, ..plain("background_fragment") },
            FullScreen::Backdrop => Self { tests_depth: true, ..plain("backdrop_fragment") },
            FullScreen::Under => plain("under_fragment"),

            FullScreen::Atlas => over("atlas_fragment"),
            FullScreen::ClearDepth => {
                let fragment =
                    if formats.colors[0] == Some(PREPASS) { "empty_prepass_fragment" } else { "background_fragment" };
                Self { writes_color: false, writes_depth: true, ..plain(fragment) }
            }
            FullScreen::Filter(filter) => plain(entry_of(filter)),
        }
    }

    fn feature(pipeline: &Pipeline, phase: Phase, formats: TargetFormats) -> Self {
        let state = &pipeline.state;
        let base = Self {
            buffers: state.buffers.iter().cloned().map(Some).collect(),
            primitive: state.primitive,
            blend: state.blend,
            ..Self::plain(Module::Feature, state.vertex, state.fragment)
        };
        let (solid, over) = (
            |base| Self { tests_depth: true, writes_depth: true, ..base },
            state.blend.or(Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING)),
        );
        let shadow = pipeline.has_shadow_stage.then_some(state.shadow);
        match phase {
            Phase::Shadow
                if matches!(
                    state.primitive.topology,
                    PrimitiveTopology::TriangleList | PrimitiveTopology::TriangleStrip
                ) =>
            {
                Self { fragment: shadow, bias: SHADOW_BIAS, ..solid(base) }
            }
            Phase::Shadow => Self { fragment: shadow, ..solid(base) },
            Phase::Prepass => Self { fragment: Some(state.prepass), blend: None, ..solid(base) },
            Phase::Opaque if state.alpha_to_coverage => {
                Self { alpha_to_coverage: formats.samples > 1, blend: Some(KEEPING_ALPHA), ..solid(base) }
            }
            Phase::Opaque => solid(base),
            Phase::Transparent => Self { tests_depth: true, blend: over, ..base },
            Phase::Overlay => Self { blend: over, ..base },
            _ => base,
        }
    }

    fn primitives(style: PrimitiveStyle, has_several_images: bool, formats: TargetFormats) -> Self {
        let (vertex, fragment) = match style {
            _ if style.strand => ("strand_vertex", "strand_fragment"),
            _ if style.is_sprites() => ("sprite_vertex", "sprite_fragment"),
            _ => ("primitive_vertex", "primitive_fragment"),
        };
        let switches = [
            ("TEXTURED", style.textured),
            ("SEVERAL_IMAGES", has_several_images),
            ("FRAMES", style.framed),
            ("OUTLINES", style.outlined),
            ("GRADIENTS", style.graded),
            ("MASKED", style.masked),
            ("MULTISAMPLED", formats.samples > 1),
        ];
        Self {
            switches: switches.map(|(name, on)| (name, on.into())).into(),
            buffers: if style.strand { vec![Some(INSTANCES)] } else { Vec::new() },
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
        label: &str,
        module: &wgpu::ShaderModule,
        groups: &[Option<&wgpu::BindGroupLayout>],
        formats: TargetFormats,
    ) -> wgpu::RenderPipeline {
        let switches = self.switches.into_iter().chain(formats.encoded.then_some(("ENCODED", 1)));
        let variants: Vec<_> =
            self.features.iter().map(|(place, variant)| (format!("VARIANT_{place}"), variant)).collect();
        let named = variants.iter().map(|(name, variant)| (&**name, f64::from(*variant)));
        let constants: Vec<_> = named.chain(switches.map(|(name, value)| (name, f64::from(value)))).collect();
        let options = || wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: groups, ..Default::default() };
        let write_mask = if self.writes_color { wgpu::ColorWrites::ALL } else { wgpu::ColorWrites::empty() };
        let target = |format| Some(wgpu::ColorTargetState { format, blend: self.blend, write_mask });
        let targets: Vec<_> = formats.colors.into_iter().flatten().map(target).collect();
        let (entry_point, buffers) = (Some(self.vertex), &self.buffers[..]);
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(label),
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
                depth_compare: Some(match self.tests_depth {
                    true if self.matches_depth => CompareFunction::Equal,
                    true => CompareFunction::GreaterEqual,
                    false => CompareFunction::Always,
                }),
                stencil: if format.has_stencil_aspect() { self.stencil } else { Default::default() },
                bias: self.bias,
            }),
            multisample: wgpu::MultisampleState {
                count: formats.samples,
                alpha_to_coverage_enabled: self.alpha_to_coverage,
                ..Default::default()
            },
            multiview_mask: None,
            cache: None,
        })
    }
}
