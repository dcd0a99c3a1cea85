//! Checks a feature's WGSL, and finds what it declares.

use fourfold_core::{Error, ErrorCode, Result, require};

use wgpu::naga::{
    AddressSpace, GlobalVariable, ImageClass, ImageDimension, Module, ScalarKind, ShaderStage, Span, StorageAccess,
    TypeInner,
};
use wgpu::{BindingType, BufferBindingType, SamplerBindingType, ShaderStages, TextureSampleType, TextureViewDimension};

use crate::device::Gpu;
use crate::layouts::{self, Entry};
use crate::own_code;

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

/// What a feature's WGSL declares.
#[derive(Default)]
pub(super) struct Declared {
    /// The entries of its own bind group, each for the stages that use it.
    pub(super) bindings: Vec<Entry>,
    /// The names of its functions, variables, constants and types.
    pub(super) names: Vec<String>,
    pub(super) stages: Vec<(ShaderStage, String)>,
}

impl Declared {
    /// `source` begins with `own_bytes` of the feature's, whose bindings must all be in `group`.
    pub(super) fn in_source(source: &str, own_bytes: usize, feature: &str, group: Option<u32>) -> Result<Self> {
        let module = own_code::parse_module(source, own_bytes, feature)?;
        let is_own = |span: Span| span.to_range().is_some_and(|span| span.start < own_bytes);
        let own =
            module.global_variables.iter().filter(|(handle, _)| is_own(module.global_variables.get_span(*handle)));
        let mut bound: Vec<_> = own.filter_map(|(handle, global)| Some((global.binding?, handle, global))).collect();
        bound.sort_by_key(|(binding, ..)| binding.binding);
        for (expected, (found, _, global)) in (0..).zip(&bound) {
            let name = global.name.as_deref().unwrap_or_default();
            let group = group
                .ok_or_else(|| invalid(format!("`{name}` is a binding, and a shader for a subtree may have none")))?;
            require!(
                (found.group, found.binding) == (group, expected),
                "`{name}` must be `@group({group}) @binding({expected})`, since a feature has that group and numbers it in order"
            );
        }

        let info = own_code::validate(&module, source, feature)?;
        let mut declared = Self::default();
        for (_, handle, global) in bound {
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
            let name = global.name.as_deref().unwrap_or_default();
            let unsupported = || invalid(format!("`{name}` is not a buffer, a sampled texture or a filtering sampler"));
            declared.bindings.push((stages.collect(), binding_type(&module, global).ok_or_else(unsupported)?));
        }
        macro_rules! add_names {
            ($($arena:ident)*) => {$(
                let own = module.$arena.iter().filter(|(handle, _)| is_own(module.$arena.get_span(*handle)));
                declared.names.extend(own.filter_map(|(_, item)| item.name.clone()));
            )*};
        }
        add_names!(functions global_variables constants overrides types);
        declared.stages = module.entry_points.iter().map(|entry| (entry.stage, entry.name.clone())).collect();
        // A stage has no span of its own.
        let own_text = &source[..own_bytes];
        let own_stages = declared.stages.iter().filter(|(_, name)| own_text.contains(&format!("fn {name}(")));
        declared.names.extend(own_stages.map(|(_, name)| name.clone()));
        Ok(declared)
    }

    pub(super) fn has_stage(&self, stage: ShaderStage, name: &str) -> bool {
        self.stages.iter().any(|(own, own_name)| (*own, &**own_name) == (stage, name))
    }

    /// The layout of its own bind group. Errors of wgpu's know it by the feature's name.
    pub(super) fn layout(&self, gpu: &Gpu, feature: &str) -> wgpu::BindGroupLayout {
        layouts::labelled(gpu, Some(feature), &self.bindings)
    }
}

fn invalid(message: String) -> Error {
    Error::new(ErrorCode::InvalidValue, message)
}
