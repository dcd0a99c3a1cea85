//! Checks the WGSL that the application supplies, before any device sees it.

use std::hash::BuildHasher;

use fourfold_core::{Error, ErrorCode, Result, require};
use fourfold_render::{PassCode, RenderGraph};
use wgpu::naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use wgpu::naga::{Module, ShaderStage, front};

/// The most bytes of source that a pass may have.
const SOURCE_LIMIT: usize = 1 << 20;

/// An error shows the line, and what is wrong there.
pub(crate) fn parse(source: &str, name: &str) -> Result<(Module, ModuleInfo)> {
    let module = parse_module(source, source.len(), name)?;
    validate(&module, source, name).map(|info| (module, info))
}

fn invalid(name: &str, report: &str) -> Error {
    Error::new(ErrorCode::ShaderCompilationFailed, format!("the WGSL of `{name}` is not valid:\n{}", report.trim_end()))
}

/// The source begins with `own_bytes` of the application's, and an error shows no line of the rest.
pub(crate) fn parse_module(source: &str, own_bytes: usize, name: &str) -> Result<Module> {
    require!(source.len() <= SOURCE_LIMIT, "the WGSL of `{name}` is over the limit of {SOURCE_LIMIT} bytes");
    front::wgsl::parse_str(source).map_err(|error| {
        let is_ours = error.location(source).is_some_and(|place| place.offset as usize > own_bytes);
        let report = match error.message() {
            message if is_ours && message.starts_with("redefinition") => {
                format!("{message}, a name that fourfold's own WGSL has")
            }
            message if is_ours => format!("{message}, where fourfold's own WGSL follows it or calls it"),
            _ => error.emit_to_string_with_path(source, name),
        };
        invalid(name, &report)
    })
}

pub(crate) fn validate(module: &Module, source: &str, name: &str) -> Result<ModuleInfo> {
    let info = Validator::new(ValidationFlags::all(), Capabilities::SHADER_FLOAT16_IN_FLOAT32).validate(module);
    let info = info.map_err(|error| invalid(name, &error.emit_to_string_with_path(source, name)))?;
    require!(
        module.overrides.iter().all(|(_, it)| it.init.is_some()),
        "the WGSL of `{name}` has an override with no value"
    );
    Ok(info)
}

/// The application's comes first, so that its line numbers hold.
pub(crate) fn whole(code: &PassCode) -> String {
    [without_bom(&code.text), include_str!("passes/own.wgsl")].concat()
}

pub(crate) fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// Checks a graph and the source of each of its passes.
pub fn check_graph(graph: &RenderGraph) -> Result<()> {
    graph.check()?;
    for (name, code) in
        graph.passes().iter().map(|pass| (pass.name, pass.parts().0)).filter(|it| it.1.checked.get().is_none())
    {
        let (module, info) = parse(&whole(code), name)?;
        let entry = module
            .entry_points
            .iter()
            .position(|it| it.stage == ShaderStage::Fragment && it.name == "fourfold_fragment");
        let mut reads_prepass = false;
        for (handle, global) in module.global_variables.iter().filter(|(_, global)| global.binding.is_some()) {
            let called = global.name.as_deref().unwrap_or_default();
            if !called.starts_with("fourfold_") {
                let message = format!("the pass `{name}` declares the binding `{called}`, and may have none");
                return Err(Error::new(ErrorCode::InvalidRenderGraph, message));
            }
            reads_prepass |= called == "fourfold_prepass"
                && entry.is_some_and(|entry| !info.get_entry_point(entry)[handle].is_empty());
        }
        _ = code.checked.set((rustc_hash::FxBuildHasher.hash_one(&code.text), reads_prepass));
    }
    Ok(())
}
