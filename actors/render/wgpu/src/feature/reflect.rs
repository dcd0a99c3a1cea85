//! Works out the layout of a bind group from the WGSL that declares it.

use fourfold_core::{Error, ErrorCode, Result, require};
use wgpu::naga::valid::ModuleInfo;
use wgpu::naga::{
    AddressSpace, GlobalVariable, Handle, ImageClass, ImageDimension, Module, ScalarKind, ShaderStage, StorageAccess,
    TypeInner,
};
use wgpu::{BindingType, BufferBindingType, SamplerBindingType, ShaderStages, TextureSampleType, TextureViewDimension};

use crate::layouts::{self, Entry};

fn binding_type(module: &Module, global: &GlobalVariable) -> Option<BindingType> {
    Some(match (global.space, &module.types[global.ty].inner) {
        (AddressSpace::Uniform, _) => layouts::UNIFORM,
        (AddressSpace::Storage { access }, _) => {
            layouts::buffer(BufferBindingType::Storage { read_only: !access.contains(StorageAccess::STORE) }, false)
        }
        (_, TypeInner::Sampler { comparison: false }) => BindingType::Sampler(SamplerBindingType::Filtering),
        (_, &TypeInner::Image { dim, arrayed, class: ImageClass::Sampled { kind, multi: false } }) => {
            let sample = match kind {
                ScalarKind::Sint => TextureSampleType::Sint,
                ScalarKind::Uint => TextureSampleType::Uint,
                _ => TextureSampleType::Float { filterable: true },
            };
            let dimension = match (dim, arrayed) {
                (ImageDimension::D1, _) => TextureViewDimension::D1,
                (ImageDimension::D2, false) => TextureViewDimension::D2,
                (ImageDimension::D2, true) => TextureViewDimension::D2Array,
                (ImageDimension::D3, _) => TextureViewDimension::D3,
                (ImageDimension::Cube, false) => TextureViewDimension::Cube,
                (ImageDimension::Cube, true) => TextureViewDimension::CubeArray,
            };
            layouts::texture(sample, dimension)
        }
        _ => return None,
    })
}

/// The entries of a feature's own group, each for the stages that use it. `source` begins with `own_bytes` of the feature's, whose
/// bindings must all be in that group.
pub(super) fn group_entries(
    (module, info): &(Module, ModuleInfo),
    own_bytes: usize,
    group: Option<u32>,
) -> Result<Vec<Entry>> {
    let is_own =
        |handle| module.global_variables.get_span(handle).to_range().is_some_and(|span| span.start < own_bytes);
    let mut bound: Vec<_> = module
        .global_variables
        .iter()
        .filter_map(|(handle, global)| Some((global.binding?, handle, global)))
        .filter(|it| is_own(it.1))
        .collect();
    bound.sort_by_key(|(binding, ..)| binding.binding);
    let entry = |(expected, (binding, handle, global)): (u32, (_, Handle<GlobalVariable>, &GlobalVariable))| {
        let (wgpu::naga::ResourceBinding { group: found, binding }, name) =
            (binding, global.name.as_deref().unwrap_or_default());
        let Some(group) = group else {
            return Err(Error::new(
                ErrorCode::InvalidValue,
                format!("`{name}` is a binding, and a shader for a subtree may have none"),
            ));
        };
        require!(
            (found, binding) == (group, expected),
            "`{name}` must be `@group({group}) @binding({expected})`, since a feature has that group and numbers it in order"
        );
        let users = module
            .entry_points
            .iter()
            .enumerate()
            .filter(|&(index, _)| !info.get_entry_point(index)[handle].is_empty());
        let stages = users.map(|(_, entry)| match entry.stage {
            ShaderStage::Vertex => ShaderStages::VERTEX,
            ShaderStage::Fragment => ShaderStages::FRAGMENT,
            _ => ShaderStages::COMPUTE,
        });
        let unsupported = || {
            Error::new(
                ErrorCode::InvalidValue,
                format!("`{name}` is not a buffer, a sampled texture or a filtering sampler"),
            )
        };
        Ok((stages.collect(), binding_type(module, global).ok_or_else(unsupported)?))
    };
    (0..).zip(bound).map(entry).collect()
}
