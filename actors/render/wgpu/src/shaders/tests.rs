//! Translates every shader as each of wgpu's back ends would, since only two of those can run on one machine.

use fourfold_core::Size;
use fourfold_scene3d::shader::{DataBuffer, Expr, Uniform};
use fourfold_texture::Texture;
use glam::Vec3;
use naga::back::pipeline_constants::process_overrides;
use naga::back::{PipelineConstants, glsl, hlsl, msl, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::*;
use crate::BUILT_IN_FEATURES;
use crate::built_in::{OUTLINE, simulate_source};
use crate::feature::Factory;

/// Each entry point of a module, with every switch off and with every switch on.
fn translate(name: &str, source: &str) {
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
    assert!(!module.entry_points.is_empty(), "{name} has no entry point");
    for (entry, value) in module.entry_points.iter().flat_map(|entry| [(entry, 0.0), (entry, 1.0)]) {
        let (shader_stage, entry_point) = (entry.stage, entry.name.clone());
        let constants: PipelineConstants =
            module.overrides.iter().filter_map(|(_, it)| Some((it.name.clone()?, value))).collect();
        let (module, info) = process_overrides(&module, &info, Some((shader_stage, &entry_point)), &constants).unwrap();
        let failed =
            |language: &str, error: &dyn std::fmt::Debug| panic!("{name}, {entry_point}, {language}: {error:?}");
        let chosen = Some((shader_stage, entry_point.clone()));

        // macOS 10.15 has this version.
        let options = msl::Options { lang_version: (2, 2), ..Default::default() };
        let pipeline = msl::PipelineOptions { entry_point: chosen.clone(), ..Default::default() };
        match msl::write_string(&module, &info, &options, &pipeline) {
            Ok((_, found)) => {
                found.entry_point_names.iter().for_each(|it| _ = it.as_ref().map_err(|error| failed("MSL", error)))
            }
            Err(error) => failed("MSL", &error),
        }

        // The older of DirectX's two compilers stops at this model.
        let options = hlsl::Options { shader_model: hlsl::ShaderModel::V5_1, ..Default::default() };
        let pipeline = hlsl::PipelineOptions { entry_point: chosen };
        match hlsl::Writer::new(&mut String::new(), &options, &pipeline).write(&module, &info, None) {
            Ok(found) => {
                found.entry_point_names.iter().for_each(|it| _ = it.as_ref().map_err(|error| failed("HLSL", error)))
            }
            Err(error) => failed("HLSL", &error),
        }

        let pipeline = spv::PipelineOptions { shader_stage, entry_point: entry_point.clone() };
        _ = spv::write_vec(&module, &info, &Default::default(), Some(&pipeline))
            .map_err(|error| failed("SPIR-V", &error));

        let options = glsl::Options { version: glsl::Version::new_gles(310), ..Default::default() };
        let pipeline = glsl::PipelineOptions { shader_stage, entry_point: entry_point.clone(), multiview: None };
        let writer = glsl::Writer::new(String::new(), &module, &info, &options, &pipeline, Default::default());
        _ = writer.and_then(|mut writer| writer.write()).map_err(|error| failed("GLSL", &error));
    }
}

#[test]
fn every_variant_of_the_meshes_shader_translates_to_msl_hlsl_spirv_and_glsl() -> fourfold_core::Result<()> {
    let sample = Expr::sample(&Texture::from_rgba(Size::new(1, 1), vec![0; 4])?, Expr::uv()).xyz();
    let index = Uniform::<f32>::at::<0>().expr();
    let offset = index.less_than(1.0).select(Expr::<Vec3>::normal(), DataBuffer::new(&[Vec3::X])?.at(&index));
    let graph = ShaderGraph::surface().emissive(sample.clone() * sample.noise()).offset(offset, 1.0).build()?;
    let layered = Streams { mapped: true, extended: true, overflows: true, ..Streams::default() };
    translate("meshes with ten maps", &Module::Meshes(layered, 0).source(Addition::None, &[]));
    for bits in 0..32 {
        let [morphed, skinned, detailed, copied, instanced] = [1, 2, 4, 8, 16].map(|bit| bits & bit != 0);
        // Particles have no morph targets, and are the copies themselves.
        if !(instanced && (morphed || copied)) {
            let module = Module::Meshes(
                Streams {
                    morphed,
                    skinned,
                    detailed,
                    copied,
                    instanced,
                    impostor: detailed && !instanced,
                    mapped: true,
                    eight: skinned && !(copied || instanced),
                    lines: !detailed,
                    extended: morphed,
                    overflows: false,
                },
                0,
            );
            let shaders = BUILT_IN_FEATURES.iter().filter_map(|info| Factory::in_info(info).mesh_shader).enumerate();
            let features: Vec<_> =
                shaders.filter(|(_, it)| instanced || it.scope() == fourfold_render::MeshScope::Subtree).collect();
            translate(&format!("meshes {bits:05b}"), &module.source(Addition::None, &features));
            translate(&format!("meshes {bits:05b} with a graph"), &module.source(Addition::Graph(&graph), &features));
        }
    }
    Ok(())
}

#[test]
fn every_other_shader_translates_to_msl_hlsl_spirv_and_glsl() -> fourfold_core::Result<()> {
    let uv = Expr::screen_uv;
    let effect = ShaderGraph::screen(Expr::picture(uv()) * Expr::distance(uv()))?;
    let pixel = "fn pixel(uv: vec2f) -> vec4f { return first_input(uv) * uniform_value(0) * vec4f(scene_normal(uv), scene_distance(uv)); }";
    let own = PassCode { text: pixel.into(), checked: Default::default() };
    translate("covers", &Module::FullScreen.source(Addition::None, &[]));
    translate("an effect", &Module::FullScreen.source(Addition::Graph(&effect), &[]));
    translate("2D content", &Module::Primitives.source(Addition::None, &[]));
    let sample = Expr::sample(&Texture::from_rgba(Size::new(1, 1), vec![0; 4])?, Expr::uv());
    let paint = ShaderGraph::paint(sample * Expr::position().noise() * Uniform::<f32>::at::<0>().expr())?;
    translate("a paint", &Module::Primitives.source(Addition::Graph(&paint), &[]));
    translate("lit sprites", &Module::LitSprites.source(Addition::None, &[]));
    translate("a pass of the application's", &Module::Own.source(Addition::Code(&own), &[]));
    translate("grids", &feature_source(crate::built_in::GRID, false));
    translate("outlines", &feature_source(OUTLINE, false));
    let lit = "@fragment fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
        return fogged(vec4f(shade_surface(lit_surface(at.xyz, vec3f(1.0), vec3f(1.0)), at.xy), 1.0), at.xyz) + reflection_at(at.xy);
    }";
    translate("a lit feature", &feature_source(lit, true));
    translate("meshes with no feature", &Module::Meshes(Streams::default(), 0).source(Addition::None, &[]));
    for (name, source) in [
        ("particles", simulate_source(&["return position * time;"]).as_str()),
        ("placing", PLACING),
        ("culling", CULLING),
        ("scatter", SCATTER),
        ("mipmaps", MIPS),
        ("alpha", TRANSLUCENT),
    ] {
        translate(name, source);
    }
    Ok(())
}
