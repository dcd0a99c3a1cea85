//! Bind group layouts.

use fourfold_render::IMAGE_LIMIT;
use fourfold_scene3d::MapKind;
use fourfold_scene3d::shader::{ShaderGraph, Source};
use fourfold_texture::StackKind;
use wgpu::{BindGroupLayout, BindingType, BufferBindingType, ShaderStages, TextureSampleType, TextureViewDimension};

use crate::device::Gpu;

pub(crate) type Entry = (ShaderStages, BindingType);

const BOTH: ShaderStages = ShaderStages::VERTEX_FRAGMENT;
const FLOAT: TextureSampleType = TextureSampleType::Float { filterable: true };
pub(crate) const STORAGE: BindingType = buffer(BufferBindingType::Storage { read_only: true }, false);
pub(crate) const WRITTEN: BindingType = buffer(BufferBindingType::Storage { read_only: false }, false);
pub(crate) const UNIFORM: BindingType = buffer(BufferBindingType::Uniform, false);
/// One of several blocks in a buffer.
pub(crate) const BLOCK: BindingType = buffer(BufferBindingType::Uniform, true);
const SAMPLER: BindingType = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
const IMAGE: BindingType = texture(FLOAT, TextureViewDimension::D2);

pub(crate) const fn buffer(ty: BufferBindingType, has_dynamic_offset: bool) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None }
}

pub(crate) const fn texture(sample_type: TextureSampleType, view_dimension: TextureViewDimension) -> BindingType {
    BindingType::Texture { sample_type, view_dimension, multisampled: false }
}

pub(crate) fn seen_by(stages: ShaderStages, types: &[BindingType]) -> Vec<Entry> {
    types.iter().map(|&ty| (stages, ty)).collect()
}

/// Its bindings are numbered in order.
pub(crate) fn layout(gpu: &Gpu, entries: &[Entry]) -> BindGroupLayout {
    labelled(gpu, None, entries)
}

pub(crate) fn labelled(gpu: &Gpu, label: Option<&str>, entries: &[Entry]) -> BindGroupLayout {
    let entry = |(binding, &(visibility, ty))| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(entries).map(entry).collect();
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries })
}

pub(crate) fn dimension(source: &Source) -> TextureViewDimension {
    match source {
        Source::Flat(_) => TextureViewDimension::D2,
        Source::Stack(stack) => match stack.kind() {
            StackKind::Cube => TextureViewDimension::Cube,
            StackKind::Array => TextureViewDimension::D2Array,
            StackKind::Volume => TextureViewDimension::D3,
        },
    }
}

/// Each map costs time in every draw, so unless a material `is_mapped` it has a slot only for that of its colour.
pub(crate) fn map_slots(is_mapped: bool, overflows: bool) -> usize {
    if is_mapped { MapKind::BASIC * (1 + usize::from(overflows)) } else { 1 }
}

/// A material's transforms and maps, and then its graph's textures. wgpu gives equal layouts one identity.
pub(crate) fn maps(gpu: &Gpu, slots: usize, graph: Option<&ShaderGraph>) -> BindGroupLayout {
    let mut entries = seen_by(ShaderStages::FRAGMENT, &[vec![UNIFORM], [IMAGE, SAMPLER].repeat(slots)].concat());
    for source in graph.iter().flat_map(|graph| &graph.wiring().textures) {
        entries.extend([(BOTH, texture(FLOAT, dimension(source))), (BOTH, SAMPLER)]);
    }
    layout(gpu, &entries)
}

pub(crate) struct Layouts {
    pub(crate) scene: BindGroupLayout,
    pub(crate) inputs: BindGroupLayout,
    pub(crate) shifts: BindGroupLayout,
    /// The globals and the matrices alone, and a texture with its sampler, for a feature's own geometry.
    pub(crate) nodes: BindGroupLayout,
    pub(crate) offscreen: BindGroupLayout,
    pub(crate) primitives: BindGroupLayout,
    pub(crate) images: BindGroupLayout,
    /// For a number that a pipeline skips. wgpu does not bind the groups after a gap again when the layout changes.
    pub(crate) gap: (BindGroupLayout, wgpu::BindGroup),
}

impl Layouts {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let scene = [vec![(BOTH, BLOCK)], seen_by(ShaderStages::VERTEX, &[STORAGE; 4]), vec![(BOTH, STORAGE)]];
        let inputs = [
            &[UNIFORM, BLOCK, STORAGE, STORAGE, STORAGE][..],
            &[BindingType::Sampler(wgpu::SamplerBindingType::Comparison), SAMPLER],
            &[texture(TextureSampleType::Depth, TextureViewDimension::D2), texture(FLOAT, TextureViewDimension::Cube)],
            &[texture(TextureSampleType::Uint, TextureViewDimension::D2), IMAGE, IMAGE, IMAGE],
        ];
        let images = [[IMAGE, SAMPLER].repeat(IMAGE_LIMIT), vec![UNIFORM]];
        let gap = labelled(gpu, Some("no bind group was set"), &[]);
        Self {
            gap: (gap.clone(), gpu.bind_group(&gap, [])),
            scene: layout(gpu, &scene.concat()),
            inputs: layout(gpu, &seen_by(ShaderStages::FRAGMENT, &inputs.concat())),
            shifts: layout(gpu, &[(ShaderStages::VERTEX, STORAGE)]),
            nodes: layout(gpu, &seen_by(BOTH, &[BLOCK, STORAGE])),
            offscreen: layout(gpu, &seen_by(ShaderStages::FRAGMENT, &[IMAGE, SAMPLER])),
            primitives: layout(
                gpu,
                &seen_by(
                    BOTH,
                    &[BLOCK, STORAGE, STORAGE, STORAGE, texture(TextureSampleType::Uint, TextureViewDimension::D2)],
                ),
            ),
            images: layout(gpu, &seen_by(ShaderStages::FRAGMENT, &images.concat())),
        }
    }
}
