//! Bind group layouts, and pipelines, each made when a draw first needs it.

use fourfold_messages::{Influence, Topology, Vertex};
use fourfold_render::{BatchKey, Coverage};
use rustc_hash::FxHashMap;
use wgpu::{BindingType, BufferBindingType, ShaderStages, TextureFormat, vertex_attr_array};

use crate::device::Gpu;

pub(crate) const DEPTH: TextureFormat = TextureFormat::Depth32Float;

const SOURCE: &str = concat!(
    include_str!("passes/scene.wgsl"),
    include_str!("passes/lighting.wgsl"),
    include_str!("passes/forward.wgsl"),
    include_str!("passes/shadow.wgsl"),
    include_str!("passes/background.wgsl"),
    include_str!("passes/guides.wgsl"),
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

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Pass {
    Shadow,
    Forward,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pass: Pass,
    coverage: Coverage,
    skinned: bool,
    morphed: bool,
    textured: bool,
    double_sided: bool,
    mirrored: bool,
    unlit: bool,
    lines: bool,
}

impl Variant {
    pub(crate) fn new(pass: Pass, key: &BatchKey, mirrored: bool) -> Self {
        let BatchKey { coverage, skinned, double_sided, unlit, .. } = *key;
        let (lines, morphed) = (key.mesh.topology() == Topology::Lines, key.mesh.morph_target_count() > 0);
        Self { pass, coverage, skinned, morphed, textured: key.maps.is_some(), double_sided, mirrored, unlit, lines }
    }
}

pub(crate) struct Pipelines {
    pub(crate) format: TextureFormat,
    pub(crate) samples: u32,
    pub(crate) scene_layout: wgpu::BindGroupLayout,
    pub(crate) maps_layout: wgpu::BindGroupLayout,
    pub(crate) shadow_layout: wgpu::BindGroupLayout,
    pub(crate) shifts_layout: wgpu::BindGroupLayout,
    shader: wgpu::ShaderModule,
    background: Option<wgpu::RenderPipeline>,
    guides: Option<wgpu::RenderPipeline>,
    variants: FxHashMap<Variant, wgpu::RenderPipeline>,
}

fn group_layout(gpu: &Gpu, visibility: ShaderStages, types: &[BindingType]) -> wgpu::BindGroupLayout {
    let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

fn depth_state(write: bool, compare: wgpu::CompareFunction, slope_scale: f32) -> Option<wgpu::DepthStencilState> {
    Some(wgpu::DepthStencilState {
        format: DEPTH,
        depth_write_enabled: Some(write),
        depth_compare: Some(compare),
        stencil: Default::default(),
        bias: wgpu::DepthBiasState { slope_scale, ..Default::default() },
    })
}

impl Pipelines {
    pub(crate) fn new(gpu: &Gpu, format: TextureFormat, samples: u32) -> Self {
        let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let texture = |sample_type| BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let column = buffer(BufferBindingType::Storage { read_only: true });
        let map = [
            texture(wgpu::TextureSampleType::Float { filterable: true }),
            BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        ];
        let shadow =
            [texture(wgpu::TextureSampleType::Depth), BindingType::Sampler(wgpu::SamplerBindingType::Comparison)];
        let source = wgpu::ShaderSource::Wgsl(SOURCE.into());
        Self {
            format,
            samples,
            scene_layout: group_layout(
                gpu,
                ShaderStages::VERTEX_FRAGMENT,
                &[buffer(BufferBindingType::Uniform), column, column, column, column],
            ),
            maps_layout: group_layout(gpu, ShaderStages::FRAGMENT, &map.repeat(5)),
            shadow_layout: group_layout(gpu, ShaderStages::FRAGMENT, &shadow),
            shifts_layout: group_layout(gpu, ShaderStages::VERTEX, &[column]),
            shader: gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("fourfold"), source }),
            background: None,
            guides: None,
            variants: FxHashMap::default(),
        }
    }

    /// A layout of the first `groups` of the scene, the maps and the shadow map, and perhaps a mesh's morph targets.
    fn layout(&self, gpu: &Gpu, groups: usize, morphed: bool) -> wgpu::PipelineLayout {
        let mut all = [&self.scene_layout, &self.maps_layout, &self.shadow_layout, &self.shifts_layout].map(Some);
        all[groups..3].fill(None);
        gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &all[..if morphed { 4 } else { groups }],
            ..Default::default()
        })
    }

    /// A pipeline that needs only the frame's globals, and leaves depth alone.
    fn plain(
        &self,
        gpu: &Gpu,
        name: &str,
        buffers: &[Option<wgpu::VertexBufferLayout<'_>>],
        topology: wgpu::PrimitiveTopology,
        compare: wgpu::CompareFunction,
    ) -> wgpu::RenderPipeline {
        let (module, compilation_options) = (&self.shader, wgpu::PipelineCompilationOptions::default());
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(name),
            layout: Some(&self.layout(gpu, 1, false)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(&format!("{name}_vertex")),
                compilation_options: compilation_options.clone(),
                buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(&format!("{name}_fragment")),
                compilation_options,
                targets: &[Some(self.format.into())],
            }),
            primitive: wgpu::PrimitiveState { topology, ..Default::default() },
            depth_stencil: depth_state(false, compare, 0.0),
            multisample: wgpu::MultisampleState { count: self.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }

    pub(crate) fn background(&mut self, gpu: &Gpu) -> &wgpu::RenderPipeline {
        let (topology, compare) = (wgpu::PrimitiveTopology::TriangleList, wgpu::CompareFunction::GreaterEqual);
        let pipeline = self.background.take().unwrap_or_else(|| self.plain(gpu, "background", &[], topology, compare));
        self.background.insert(pipeline)
    }

    pub(crate) fn guides(&mut self, gpu: &Gpu) -> &wgpu::RenderPipeline {
        let ends = [Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<[f32; 6]>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &vertex_attr_array![0 => Float32x3, 1 => Float32x3],
        })];
        let (topology, compare) = (wgpu::PrimitiveTopology::LineList, wgpu::CompareFunction::Always);
        let pipeline = self.guides.take().unwrap_or_else(|| self.plain(gpu, "guide", &ends, topology, compare));
        self.guides.insert(pipeline)
    }

    pub(crate) fn variant(&mut self, gpu: &Gpu, variant: Variant) -> &wgpu::RenderPipeline {
        if !self.variants.contains_key(&variant) {
            self.variants.insert(variant, self.build(gpu, variant));
        }
        &self.variants[&variant]
    }

    fn build(&self, gpu: &Gpu, variant: Variant) -> wgpu::RenderPipeline {
        let _zone = fourfold_profiling::Zone::new("build_pipeline");
        let Variant { pass, coverage, skinned, morphed, textured, double_sided, mirrored, unlit, lines } = variant;
        let (forward, blended) = (pass == Pass::Forward, coverage == Coverage::Blended);
        let constants = [
            ("TEXTURED", textured),
            ("CUT_OUT", coverage != Coverage::Opaque),
            ("UNLIT", unlit),
            ("SHADOW_PASS", !forward),
        ]
        .map(|(name, on)| (name, f64::from(u8::from(on))));
        let compilation_options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let blend = blended.then_some(wgpu::BlendState::ALPHA_BLENDING);
        let targets = [Some(wgpu::ColorTargetState { blend, ..self.format.into() })];
        let fragment = |entry_point, targets| wgpu::FragmentState {
            module: &self.shader,
            entry_point: Some(entry_point),
            compilation_options: compilation_options.clone(),
            targets,
        };
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(if forward { "forward" } else { "shadow" }),
            layout: Some(&self.layout(gpu, if forward { 3 } else { 2 }, morphed)),
            vertex: wgpu::VertexState {
                module: &self.shader,
                entry_point: Some(match (skinned, morphed) {
                    (false, false) => "rigid_vertex",
                    (false, true) => "morphed_vertex",
                    (true, false) => "skinned_vertex",
                    (true, true) => "morphed_skinned_vertex",
                }),
                compilation_options: compilation_options.clone(),
                buffers: &VERTEX_BUFFERS[..if skinned { 3 } else { 2 }],
            },
            fragment: match (pass, coverage) {
                (Pass::Forward, _) => Some(fragment("forward_fragment", &targets)),
                (Pass::Shadow, Coverage::Opaque) => None,
                (Pass::Shadow, _) => Some(fragment("shadow_fragment", &[])),
            },
            primitive: wgpu::PrimitiveState {
                topology: if lines { wgpu::PrimitiveTopology::LineList } else { wgpu::PrimitiveTopology::TriangleList },
                front_face: if mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
                // An open surface casts a shadow from either side.
                cull_mode: (forward && !double_sided && !lines).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: depth_state(!blended, wgpu::CompareFunction::GreaterEqual, if forward { 0.0 } else { -2.0 }),
            multisample: wgpu::MultisampleState { count: if forward { self.samples } else { 1 }, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}
