//! Conditions, data buffers and reflection in shader graphs.

use fourfold::glam::Vec4;
use fourfold::shader::{DataBuffer, Expr, GraphKind, ShaderGraph, Uniform};
use fourfold::{ErrorCode, GpuApi};

use super::*;
use crate::support::assert_refused;

#[test]
fn a_condition_chooses_one_value_whatever_the_other_is() -> Result<()> {
    let (x, y) = (Expr::position().x(), Expr::position().y());
    let holds = (x.greater_than(0.0) & y.greater_than(0.0)) | !x.greater_than(-1.0);
    let spoilt = Expr::from(Vec3::Z) / holds.select::<f32>(0.0, 1.0);
    let material =
        Material::unlit(Color::WHITE).graph(ShaderGraph::surface().color(holds.select(Vec3::X, spoilt)).build()?);
    let picture = Studio::new()?.shoot(|world| world.spawn(card(4.0, [0.0; 3], material)).map(drop))?;
    [[1.0, 1.0], [-1.5, -1.0]].into_iter().for_each(|at| assert_sees(&picture, at, [1.0, 0.0, 0.0]));
    [[1.0, -1.0], [-0.5, 1.0]].into_iter().for_each(|at| assert_sees(&picture, at, [0.0, 0.0, 1.0]));
    Ok(())
}

#[test]
fn a_data_buffer_gives_each_of_a_million_elements_exactly_after_a_save_and_on_either_api() -> Result<()> {
    let readings =
        DataBuffer::new(&Vec::from_iter((0..1_000_000).map(|index| Vec3::new(index as f32 + 0.25, -1e-20, 3e30))))?;
    let index = (Expr::position().x() * 16.0).floor() * 20_000.0 + 500_000.0;
    let (element, held) = (readings.at(&index), index.clamp(0.0, 999_999.0));
    let color = (element.x() - held).extend(element.y() * -0.5e20).extend(element.z() * 0.25e-30);
    let (mut world, mut opened) = (dark_world(), dark_world());
    world.spawn(card(
        4.0,
        [0.0; 3],
        Material::unlit(Color::WHITE).graph(ShaderGraph::surface().color(color).build()?),
    ))?;
    let folder = tempfile::tempdir().unwrap();
    world.to_scene()?.save(folder.path().join("readings.four"))?;
    opened.open_scene(&Scene::load(folder.path().join("readings.four"))?)?;
    for (world, api) in [(world, GpuApi::Vulkan), (opened, GpuApi::Gl)] {
        let picture = builder(world).gpu_api(api).start()?.screenshot()?;
        (-32..32).for_each(|column| assert_sees(&picture, [column as f32 / 16.0, 0.0], [0.25, 0.5, 0.75]));
    }
    assert_refused(DataBuffer::<f32>::new(&[]), ErrorCode::InvalidValue, "not 0");
    assert_refused(
        ShaderGraph::paint(DataBuffer::new(&[Vec4::ONE])?.at(0.0)),
        ErrorCode::InvalidValue,
        "cannot read a DataBuffer",
    );
    Ok(())
}

#[test]
fn a_graph_says_what_it_reads_and_sets() -> Result<()> {
    let glow = Uniform::<Vec3>::at::<3>().expr() * Expr::time().sin() * Expr::uv().x();
    let graph = ShaderGraph::surface().emissive(glow).roughness(Uniform::<f32>::at::<0>().expr()).build()?;
    let found = graph.reflect();
    assert_eq!((graph.kind(), found.uniforms, found.textures), (GraphKind::Surface, [(0, 1), (3, 3)].into(), 0));
    assert!(found.inputs == ["Time", "Uv"] && found.outputs == ["Roughness", "Emissive"]);
    let paint = ShaderGraph::paint(Vec4::ONE.into())?;
    assert_refused(
        World::new().spawn(Material::default().graph(paint)),
        ErrorCode::InvalidValue,
        "ShaderGraph::surface",
    );
    Ok(())
}
