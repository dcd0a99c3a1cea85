//! Bind group layouts.

use fourfold_render::IMAGE_LIMIT;
use wgpu::{BindGroupLayout, BindingType, BufferBindingType, ShaderStages};

use crate::device::Gpu;

pub(crate) struct Layouts {
    pub(crate) scene: BindGroupLayout,
    pub(crate) maps: BindGroupLayout,
    pub(crate) shadow: BindGroupLayout,
    pub(crate) shifts: BindGroupLayout,
    pub(crate) marks: BindGroupLayout,
    pub(crate) images: BindGroupLayout,
    pub(crate) encoded: BindGroupLayout,
}

impl Layouts {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let group = |visibility, types: &[BindingType]| {
            let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            let entries: Vec<_> = (0..).zip(types).map(entry).collect();
            gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let buffer = |ty, has_dynamic_offset| BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
        let texture = |sample_type| BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let [globals, numbers] = [true, false].map(|moves| buffer(BufferBindingType::Uniform, moves));
        let column = buffer(BufferBindingType::Storage { read_only: true }, false);
        let map = [
            texture(wgpu::TextureSampleType::Float { filterable: true }),
            BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        ];
        let shadow =
            [texture(wgpu::TextureSampleType::Depth), BindingType::Sampler(wgpu::SamplerBindingType::Comparison)];
        Self {
            scene: group(ShaderStages::VERTEX_FRAGMENT, &[globals, column, column, column, column]),
            maps: group(ShaderStages::FRAGMENT, &map.repeat(5)),
            shadow: group(ShaderStages::FRAGMENT, &shadow),
            shifts: group(ShaderStages::VERTEX, &[column]),
            marks: group(ShaderStages::VERTEX_FRAGMENT, &[globals, column, column, column]),
            images: group(ShaderStages::FRAGMENT, &[map.repeat(IMAGE_LIMIT), vec![numbers]].concat()),
            encoded: group(ShaderStages::FRAGMENT, &map[..1]),
        }
    }
}
