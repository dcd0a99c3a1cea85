//! Pipelines, each made when a draw first needs it.

use std::cell::OnceCell;

use fourfold_messages::{Blending, Influence, Topology, Vertex};
use fourfold_render::{BatchKey, Coverage, MarkStyle};
use rustc_hash::FxHashMap;
use wgpu::{BlendState, CompareFunction, PrimitiveTopology, TextureFormat, vertex_attr_array};

use crate::device::Gpu;
use crate::layouts::Layouts;

pub(crate) const DEPTH: TextureFormat = TextureFormat::Depth32Float;

const MESH_SOURCE: &str = concat!(
    include_str!("passes/globals.wgsl"),
    include_str!("passes/color.wgsl"),
    include_str!("passes/scene.wgsl"),
    include_str!("passes/lighting.wgsl"),
    include_str!("passes/forward.wgsl"),
    include_str!("passes/shadow.wgsl"),
    include_str!("passes/background.wgsl"),
    include_str!("passes/decode.wgsl"),
    include_str!("passes/guides.wgsl"),
);

const MARK_SOURCE: &str = concat!(
    include_str!("passes/globals.wgsl"),
    include_str!("passes/color.wgsl"),
    include_str!("passes/coverage.wgsl"),
    include_str!("passes/paints.wgsl"),
    include_str!("passes/marks.wgsl"),
    include_str!("passes/strands.wgsl"),
);

const VERTEX_BUFFERS: [Option<wgpu::VertexBufferLayout>; 3] = [
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<u32>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &vertex_attr_array![0 => Uint32],
    }),
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &vertex_attr_array![1 => Float32x3, 2 => Float32x3, 3 => Float32x2, 4 => Unorm16x4],
    }),
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Influence>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &vertex_attr_array![5 => Uint16x4, 6 => Float32x4],
    }),
];

const GUIDE_BUFFERS: [Option<wgpu::VertexBufferLayout>; 1] = [Some(wgpu::VertexBufferLayout {
    array_stride: size_of::<[f32; 6]>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &vertex_attr_array![0 => Float32x3, 1 => Float32x3],
})];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct MeshStyle {
    pub(crate) casts_shadow: bool,
    pub(crate) tested: bool,
    pub(crate) mirrored: bool,
    coverage: Coverage,
    skinned: bool,
    morphed: bool,
    textured: bool,
    double_sided: bool,
    unlit: bool,
    lines: bool,
}

impl MeshStyle {
    pub(crate) fn of(key: &BatchKey) -> Self {
        let BatchKey { coverage, skinned, double_sided, unlit, tested, .. } = *key;
        let (lines, morphed) = (key.mesh.topology() == Topology::Lines, key.mesh.morph_target_count() > 0);
        let (casts_shadow, mirrored, textured) = (false, false, key.maps.is_some());
        Self { casts_shadow, tested, mirrored, coverage, skinned, morphed, textured, double_sided, unlit, lines }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Variant {
    Mesh(MeshStyle),
    Marks(MarkStyle),
    Background,
    /// Clears depth, and leaves colour.
    Wipe,
    Guides,
    Decode,
}

/// All that pipelines differ in.
struct Recipe<'a> {
    module: &'a wgpu::ShaderModule,
    groups: Vec<Option<&'a wgpu::BindGroupLayout>>,
    vertex: &'static str,
    fragment: Option<&'static str>,
    switches: Vec<(&'static str, bool)>,
    buffers: &'static [Option<wgpu::VertexBufferLayout<'static>>],
    primitive: wgpu::PrimitiveState,
    target: Option<wgpu::ColorTargetState>,
    multisampled: bool,
    has_depth: bool,
    tests_depth: bool,
    writes_depth: bool,
    bias: wgpu::DepthBiasState,
}

pub(crate) struct Pipelines {
    pub(crate) format: TextureFormat,
    pub(crate) samples: u32,
    pub(crate) layouts: Layouts,
    mesh_shader: wgpu::ShaderModule,
    mark_shader: OnceCell<wgpu::ShaderModule>,
    variants: FxHashMap<(Variant, Blending), wgpu::RenderPipeline>,
}

fn compile(gpu: &Gpu, source: &'static str) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(source.into());
    gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("fourfold"), source })
}

impl Pipelines {
    pub(crate) fn new(gpu: &Gpu, format: TextureFormat, samples: u32) -> Self {
        let (mark_shader, variants) = Default::default();
        Self {
            format,
            samples,
            layouts: Layouts::new(gpu),
            mesh_shader: compile(gpu, MESH_SOURCE),
            mark_shader,
            variants,
        }
    }

    pub(crate) fn variant(&mut self, gpu: &Gpu, variant: Variant, blending: Blending) -> &wgpu::RenderPipeline {
        if !self.variants.contains_key(&(variant, blending)) {
            let _zone = fourfold_profiling::Zone::new("build_pipeline");
            let mut recipe = self.recipe(gpu, variant);
            recipe.switches.push(("ENCODED", blending == Blending::Srgb));
            recipe.target.iter_mut().for_each(|target| target.format = self.format_for(blending));
            self.variants.insert((variant, blending), self.build(gpu, recipe));
        }
        &self.variants[&(variant, blending)]
    }

    pub(crate) fn format_for(&self, blending: Blending) -> TextureFormat {
        if blending == Blending::Srgb { self.format.remove_srgb_suffix() } else { self.format }
    }

    fn recipe(&self, gpu: &Gpu, variant: Variant) -> Recipe<'_> {
        let background = Recipe {
            module: &self.mesh_shader,
            groups: vec![Some(&self.layouts.scene)],
            vertex: "background_vertex",
            fragment: Some("background_fragment"),
            switches: Vec::new(),
            buffers: &[],
            primitive: Default::default(),
            target: Some(self.format.into()),
            multisampled: true,
            has_depth: true,
            tests_depth: true,
            writes_depth: false,
            bias: Default::default(),
        };
        match variant {
            Variant::Background => background,
            Variant::Wipe => Recipe {
                target: Some(wgpu::ColorTargetState { write_mask: wgpu::ColorWrites::empty(), ..self.format.into() }),
                tests_depth: false,
                writes_depth: true,
                ..background
            },
            Variant::Guides => Recipe {
                vertex: "guide_vertex",
                fragment: Some("guide_fragment"),
                buffers: &GUIDE_BUFFERS,
                primitive: wgpu::PrimitiveState { topology: PrimitiveTopology::LineList, ..Default::default() },
                tests_depth: false,
                ..background
            },
            Variant::Decode => Recipe {
                groups: vec![Some(&self.layouts.encoded)],
                fragment: Some("decode_fragment"),
                multisampled: false,
                has_depth: false,
                ..background
            },
            Variant::Mesh(style) => self.mesh_recipe(style),
            Variant::Marks(style) => Recipe {
                module: self.mark_shader.get_or_init(|| compile(gpu, MARK_SOURCE)),
                groups: vec![Some(&self.layouts.marks), Some(&self.layouts.images)],
                vertex: if style.strand { "strand_vertex" } else { "mark_vertex" },
                fragment: Some(if style.strand { "strand_fragment" } else { "mark_fragment" }),
                switches: vec![("TEXTURED", style.textured), ("CURVED", style.curved), ("MASKED", style.masked)],
                buffers: &VERTEX_BUFFERS[..1],
                target: Some(self.blending(Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING))),
                tests_depth: style.tested,
                writes_depth: style.solid,
                // So that a mark that lies on a mesh is over it.
                bias: wgpu::DepthBiasState { constant: 32, slope_scale: 0.5, clamp: 0.0 },
                ..background
            },
        }
    }

    fn blending(&self, blend: Option<BlendState>) -> wgpu::ColorTargetState {
        wgpu::ColorTargetState { blend, ..self.format.into() }
    }

    fn mesh_recipe(&self, style: MeshStyle) -> Recipe<'_> {
        let MeshStyle { casts_shadow, coverage, skinned, morphed, lines, .. } = style;
        let (forward, blended, layouts) = (!casts_shadow, coverage == Coverage::Blended, &self.layouts);
        let mut groups =
            vec![Some(&layouts.scene), Some(&layouts.maps), forward.then_some(&layouts.shadow), Some(&layouts.shifts)];
        groups.truncate(if morphed { 4 } else { 2 + usize::from(forward) });
        Recipe {
            module: &self.mesh_shader,
            groups,
            vertex: match (skinned, morphed) {
                (false, false) => "rigid_vertex",
                (false, true) => "morphed_vertex",
                (true, false) => "skinned_vertex",
                (true, true) => "morphed_skinned_vertex",
            },
            fragment: if forward {
                Some("forward_fragment")
            } else {
                (coverage != Coverage::Opaque).then_some("shadow_fragment")
            },
            switches: vec![
                ("TEXTURED", style.textured),
                ("CUT_OUT", coverage != Coverage::Opaque),
                ("UNLIT", style.unlit),
                ("SHADOW_PASS", casts_shadow),
            ],
            buffers: &VERTEX_BUFFERS[..if skinned { 3 } else { 2 }],
            primitive: wgpu::PrimitiveState {
                topology: if lines { PrimitiveTopology::LineList } else { PrimitiveTopology::TriangleList },
                front_face: if style.mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
                // An open surface casts a shadow from either side.
                cull_mode: (forward && !style.double_sided && !lines).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            target: forward.then(|| self.blending(blended.then_some(BlendState::ALPHA_BLENDING))),
            multisampled: forward,
            has_depth: true,
            tests_depth: style.tested,
            writes_depth: !blended,
            bias: wgpu::DepthBiasState { slope_scale: if forward { 0.0 } else { -2.0 }, ..Default::default() },
        }
    }

    fn build(&self, gpu: &Gpu, recipe: Recipe<'_>) -> wgpu::RenderPipeline {
        let Recipe { module, groups, vertex, fragment, switches, buffers, primitive, target, bias, .. } = recipe;
        let constants: Vec<_> = switches.into_iter().map(|(name, on)| (name, f64::from(u8::from(on)))).collect();
        let options = || wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &groups, ..Default::default() };
        let targets = [target];
        let targets = if targets[0].is_some() { &targets[..] } else { &[] };
        let count = if recipe.multisampled { self.samples } else { 1 };
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(vertex),
            layout: Some(&gpu.device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState { module, entry_point: Some(vertex), compilation_options: options(), buffers },
            fragment: fragment.map(|name| wgpu::FragmentState {
                module,
                entry_point: Some(name),
                compilation_options: options(),
                targets,
            }),
            primitive,
            depth_stencil: recipe.has_depth.then_some(wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(recipe.writes_depth),
                depth_compare: Some(if recipe.tests_depth {
                    CompareFunction::GreaterEqual
                } else {
                    CompareFunction::Always
                }),
                stencil: Default::default(),
                bias,
            }),
            multisample: wgpu::MultisampleState { count, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}
