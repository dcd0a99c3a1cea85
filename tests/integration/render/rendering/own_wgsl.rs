//! The application's own passes and compute shaders.

use fourfold::gpu::{Compute, PassInput, RenderGraph, RenderPass};
use fourfold::shader::Uniform;
use fourfold::{ErrorCode, GpuApi, Result};

use super::*;
use crate::support::assert_refused;

fn pass(name: &'static str, color: &str) -> RenderPass {
    RenderPass::new(name, format!("fn pixel(uv: vec2f) -> vec4f {{\n    return {color};\n}}"))
}

impl Studio {
    fn through(&mut self, graph: impl Into<Option<RenderGraph>>) -> Result<Screenshot> {
        self.runtime.main_view()?.set_render_graph(self.camera, graph)?;
        self.runtime.screenshot()
    }
}

#[test]
fn own_passes_run_in_the_order_of_their_inputs_and_can_be_switched_off() -> Result<()> {
    let mut studio = Studio::new()?;
    let plain = studio.shoot(|world| {
        world.spawn(card(4.0, [0.0, 0.0, 6.0], Material::unlit(Color::linear(0.1, 3.0, 0.0)))).map(drop)
    })?;
    for (mut graph, green) in [(RenderGraph::new(), 0.25), (RenderGraph::before_tone_mapping(), 0.75)] {
        let scaled = graph.add(pass("scale", "first_input(uv) * uniform_value(2u)").shrink(4));
        let depth =
            graph.add(pass("depth", "vec4f(first_input(uv).rg, scene_distance(uv) * scene_normal(uv).z / 10.0, 1.0)"));
        graph.add(
            pass("sum", "vec4f(first_input(uv).rgb + second_input(uv).rgb * vec3f(1.0, 0.0, 0.0), 1.0)")
                .inputs([scaled.into(), PassInput::Picture]),
        );
        let first = graph.pass_mut(scaled).unwrap();
        first.inputs = vec![depth.into()];
        first.set_uniform(Uniform::at::<2>(), Vec3::new(2.0, 0.25, 1.0));
        assert_sees(&studio.through(graph.clone())?, [0.0, 0.0], [0.3, green, 0.4]);
        graph.pass_mut(depth).unwrap().enabled = false;
        assert_sees(&studio.through(graph)?, [0.0, 0.0], [0.3, green, 0.0]);
    }
    assert!(studio.through(None)? == plain);
    Ok(())
}

#[test]
fn a_graph_stays_with_the_camera_that_has_its_id_when_a_scene_is_opened() -> Result<()> {
    let (mut studio, mut graph) = (Studio::new()?, RenderGraph::new());
    let camera = studio.camera;
    studio.runtime.edit(move |world| world.insert(camera, StableId::new("eye")))??;
    graph.add(pass("ramp", "vec4f(uv, 0.0, 1.0)"));
    let picture = studio.through(graph)?;
    studio.runtime.edit(|world| world.open_scene(&world.to_scene()?))??;
    assert!(studio.runtime.screenshot()? == picture);
    Ok(())
}

#[test]
fn a_faulty_graph_is_refused_with_its_cause_and_the_view_keeps_the_one_before() -> Result<()> {
    let (mut studio, mut sound) = (Studio::new()?, RenderGraph::new());
    let first = sound.add(pass("ramp", "vec4f(uv, picture_size().x / 128.0 + scene_time(), 1.0)"));
    let picture = studio.through(sound.clone())?;
    assert_sees(&picture, [1.0, 1.0], [48.5 / 64.0, 16.5 / 64.0, 0.5]);
    let mut cyclic = sound.clone();
    let second = cyclic.add(pass("echo", "first_input(uv)").inputs([first]));
    cyclic.pass_mut(first).unwrap().inputs = vec![second.into()];
    assert_refused(studio.through(cyclic), ErrorCode::InvalidRenderGraph, "cycle: the pass `ramp`");
    let (wgsl, wiring) = (ErrorCode::ShaderCompilationFailed, ErrorCode::InvalidRenderGraph);
    for (faulty, code, words) in [
        (pass("typo", "frist_input(uv)"), wgsl, "typo:2:12"),
        (pass("narrow", "uv"), wgsl, "`narrow` is not valid"),
        (RenderPass::new("empty", ""), wgsl, "pixel"),
        (
            RenderPass::new(
                "greedy",
                "@group(1) @binding(0) var<uniform> mine: vec4f; fn pixel(uv: vec2f) -> vec4f { return mine; }",
            ),
            wiring,
            "`mine`",
        ),
        (pass("stray", "vec4f()").inputs([second]), wiring, "another graph"),
        (pass("tiny", "vec4f()").shrink(0), wiring, "shrinks by 0"),
    ] {
        let mut graph = RenderGraph::new();
        graph.add(faulty);
        assert_refused(studio.through(graph), code, words);
    }
    assert!(studio.runtime.screenshot()? == picture);
    Ok(())
}

const SAXPY: &str = "
    @group(0) @binding(0) var<uniform> factor: f32;
    @group(0) @binding(1) var<storage> given: array<f32>;
    @group(0) @binding(2) var<storage, read_write> sums: array<f32>;
    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) id: vec3u) {
        if id.x < arrayLength(&sums) { sums[id.x] += factor * given[id.x]; }
    }";

#[test]
fn a_compute_pass_runs_in_order_with_writes_and_is_read_back_on_either_api() -> Result<()> {
    for api in [GpuApi::Vulkan, GpuApi::Gl] {
        let compute = Compute::with_api(api)?;
        let given: Vec<f32> = (0..1000).map(|index| index as f32).collect();
        let [factor, given, sums] = [&[2.0][..], &given, &[1.0; 1000]].map(|values| compute.buffer(values).unwrap());
        let (saxpy, bindings) =
            (compute.pass("saxpy", SAXPY)?, [&factor, &given, &sums].map(|buffer| buffer.binding()));
        saxpy.dispatch([16, 1, 1], &bindings)?;
        factor.write(0, &[3.0])?;
        saxpy.dispatch([16, 1, 1], &bindings)?;

        assert_refused(saxpy.dispatch([16, 1, 1], &bindings[..2]), ErrorCode::InvalidValue, "has 3 bindings");
        assert_refused(saxpy.dispatch([70_000, 1, 1], &bindings), ErrorCode::InvalidValue, "65535");
        assert_refused(saxpy.dispatch([1; 3], &[sums.binding(); 3]), ErrorCode::InvalidValue, "cannot run `saxpy`");
        assert_refused(sums.write(999, &[0.0; 2]), ErrorCode::InvalidValue, "pass the buffer's 1000");
        assert_refused(compute.buffer::<f32>(&[]), ErrorCode::InvalidValue, "0 bytes");
        assert_refused(compute.pass("typo", &SAXPY.replace("+=", "=+")), ErrorCode::ShaderCompilationFailed, "typo:7");
        assert_refused(
            compute.pass("gap", &SAXPY.replace("binding(2)", "binding(5)")),
            ErrorCode::InvalidValue,
            "binding 5",
        );
        assert_refused(compute.pass("wide", &SAXPY.replace("(64)", "(4096)")), ErrorCode::InvalidValue, "`wide`");

        let read = std::thread::spawn(move || sums.read()).join().unwrap()?;
        assert_eq!(read, (0..1000).map(|index| 1.0 + 5.0 * index as f32).collect::<Vec<_>>());
    }
    Ok(())
}

#[test]
fn a_pass_reads_the_geometry_that_a_feature_has_drawn() -> Result<()> {
    use super::features::patch::Patch;

    let (mut studio, mut graph) = (Studio::new()?, RenderGraph::new());
    graph.add(pass("swap", "vec4f(first_input(uv).brg, 1.0)").inputs([PassInput::Feature("patches")]));
    assert_grey(&studio.through(graph)?, [0.0, 0.0], 0.0);
    let picture = studio.shoot(|world| {
        world.spawn(card(4.0, [0.0, 0.0, 1.0], Material::unlit(BLUE)))?;
        world.spawn(Patch { color: RED, side: 1.0 }).map(drop)
    })?;
    assert_sees(&picture, [0.0, 0.0], [0.0, 1.0, 0.0]);
    assert_grey(&picture, [1.0, 0.0], 0.0);
    Ok(())
}
