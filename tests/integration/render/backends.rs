//! The choice of back end, and the one that needs no GPU.

use std::process::Command;

use fourfold::prelude::*;
use fourfold::{ErrorCode, Path, Requirement, Result, Target, TextureFormat, WarningCode};

use super::pictures::{builder, dark_world, tile};
use crate::support::assert_refused;

/// Runs other tests of this program, with these variables set.
fn run_again(arguments: &[&str], variables: &[(&str, &str)], at_least: usize) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    let output = command.args(arguments).envs(variables.iter().copied()).output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && report.matches(" ... ok").count() >= at_least, "{report}");
}

#[test]
fn the_cpu_passes_the_tests_of_2d_content_and_widgets() {
    // These draw meshes, or name a graphics API.
    let skipped =
        ["a_blended_mesh_goes", "content_is_layered_by", "alike_on_vulkan", "shapes_or_meshes", "of_a_pentagram"];
    let mut arguments = vec!["render::flat", "render::paths", "render::spaces", "input::widgets"];
    arguments.extend(skipped.into_iter().flat_map(|name| ["--skip", name]));
    run_again(&arguments, &[("FOURFOLD_BACKEND", "cpu")], 60);
}

#[test]
#[ignore = "reads the public test files"]
fn the_cpu_draws_the_public_svg_pictures() {
    run_again(&["--ignored", "flat::svg"], &[("FOURFOLD_BACKEND", "cpu")], 1);
}

#[cfg(target_os = "linux")]
fn mixed_world() -> Result<World> {
    let mut world = dark_world();
    world.spawn((tile(1.0, -1.0, 0.0, 0.0), Material::unlit(Color::WHITE)))?;
    let square = Shape2d::filled(Path::rectangle(1.0, 1.0)?, Color::linear(0.0, 0.5, 0.0));
    world.spawn((square, Transform::at(1.0, 0.0, 0.0)))?;
    Ok(world)
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_adapter_the_cpu_draws_and_one_warning_names_what_it_leaves_out() -> Result<()> {
    let no_drivers =
        ["VK_ICD_FILENAMES", "VK_DRIVER_FILES", "__EGL_VENDOR_LIBRARY_FILENAMES"].map(|it| (it, "/none.json"));
    if std::env::var(no_drivers[0].0).as_deref() != Ok(no_drivers[0].1) {
        run_again(&["with_no_adapter_the_cpu_draws"], &no_drivers, 1);
        return Ok(());
    }
    let automatic = || Ok::<_, fourfold::Error>(builder(mixed_world()?).backend("auto"));
    for &mode in Mode::ALL {
        let (tell, told) = std::sync::mpsc::channel();
        let mut runtime = automatic()?.mode(mode).on_warning(move |warning| _ = tell.send(warning.clone())).start()?;
        let picture = runtime.screenshot()?;
        super::pictures::assert_sees(&picture, [1.0, 0.0], [0.0, 0.5, 0.0]);
        super::pictures::assert_sees(&picture, [-1.0, 0.0], [0.0; 3]);
        assert!(runtime.main_view()?.capabilities().is_some_and(|found| found.fallback && !found.meshes));
        runtime.step(3).and_then(|()| runtime.screenshot()).and(runtime.finish())?;
        let warnings: Vec<_> = told.try_iter().collect();
        assert!(matches!(&*warnings, [only] if only.message.contains("leaves out Mesh on 1 node")), "{warnings:?}");
    }
    let refused = automatic()?.require(&[Requirement::Meshes]).build();
    assert_eq!(refused.unwrap_err().code(), ErrorCode::RendererInitializationFailed);
    Ok(())
}

#[test]
fn what_a_program_requires_and_a_back_end_lacks_is_refused_by_name() -> Result<()> {
    let modest = [Requirement::Meshes, Requirement::Samples(4), Requirement::TextureFormat(TextureFormat::Rgba16Float)];
    let found = builder(dark_world()).require(&modest).build()?.main_view()?.capabilities().unwrap();
    // WebGPU promises these of any adapter.
    assert!(found.float_targets && found.shader_float_bits.contains(&32) && found.max_uniform_bytes >= 16_384);
    assert!(found.storage_buffers >= 4 && found.max_bindings >= 16 && found.max_joints >= 256);

    let refused = builder(dark_world()).backend("cpu").require(&[Requirement::Compute, Requirement::Meshes]).build();
    assert_refused(refused, ErrorCode::UnsupportedGpuFeature, "lacks compute shaders, the drawing of meshes");
    let refused = builder(dark_world()).require(&[Requirement::TextureSide(1 << 20)]).build();
    assert!(format!("{:#}", refused.unwrap_err()).contains("textures of 1048576 pixels a side"));
    let refused = Runtime::builder(World::new()).backend("metal").target(Target::offscreen()).build();
    assert_refused(refused, ErrorCode::RendererInitializationFailed, "no back end named \"metal\"");

    let (tell, told) = std::sync::mpsc::channel();
    let builder = builder(dark_world()).backend("cpu").prefer(&[Requirement::GpuTiming]);
    builder.on_warning(move |warning| _ = tell.send(warning.clone())).build()?;
    assert!(
        told.try_recv().is_ok_and(|it| it.code == WarningCode::Degraded && it.message.contains("timestamp queries"))
    );
    Ok(())
}
