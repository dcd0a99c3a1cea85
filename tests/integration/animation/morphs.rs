//! Morph targets, in pictures from a real adapter.

use fourfold::glam::Affine3A;
use fourfold::prelude::*;
use fourfold::{ErrorCode, GpuApi, MeshBuilder, MorphWeights, Result};

use crate::render::pictures::{assert_sees, builder, dark_world};
use crate::support::*;

const TARGETS: usize = 100;

/// A square of side 0.5, out of sight at x = -10, each of whose targets but the last moves it right by 0.1. The last
/// lifts it.
fn square() -> MeshBuilder {
    let corners =
        [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, y)| Vec3::new(x / 4.0 - 10.0, y / 4.0, 0.0));
    let mesh = Mesh::builder(corners.into()).indices(vec![0, 1, 2, 0, 2, 3]);
    (0..TARGETS)
        .fold(mesh, |mesh, _| mesh.morph_target(vec![Vec3::X * 0.1; 4], None))
        .morph_target(vec![Vec3::Y; 4], None)
}

fn weights(each: f32, lift: f32) -> MorphWeights {
    MorphWeights::new([vec![each; TARGETS], vec![lift]].concat())
}

#[test]
fn any_number_of_targets_move_each_instance_by_its_own_weights_under_a_skin_too_and_into_view() -> Result<()> {
    for api in [GpuApi::Vulkan, GpuApi::Gl] {
        let (mut world, white) = (dark_world(), Material::unlit(Color::WHITE));
        let own = world.spawn((square().build()?, white.clone(), weights(0.9, 1.0)))?;
        let parent = world.spawn(weights(1.1, 1.0))?;
        world.spawn((Parent(parent), square().build()?, white.clone()))?;
        let joint = world.spawn(Transform::at(0.0, -1.0, 0.0))?;
        let skinned = square().skinning(vec![[0; 4]; 4], vec![[1.0, 0.0, 0.0, 0.0]; 4]).build()?;
        world.spawn((skinned, white, Skin::new([joint], [Affine3A::IDENTITY]), weights(1.0, 0.0)))?;
        world.animate(Tween::to(own, Property::morph_weight(TARGETS as u32), -1.0, 0.5))?;

        let mut runtime = builder(world).gpu_api(api).start()?;
        let first = runtime.screenshot()?;
        [[-1.0, 1.0], [1.0, 1.0], [0.0, -1.0]].into_iter().for_each(|place| assert_sees(&first, place, [1.0; 3]));
        runtime.step(30)?;
        let second = runtime.screenshot()?;
        assert_sees(&second, [-1.0, 1.0], [0.0; 3]);
        assert_sees(&second, [-1.0, -1.0], [1.0; 3]);
    }
    assert_refused(
        square().morph_target(vec![Vec3::X], None).build(),
        ErrorCode::InvalidValue,
        "morph target 101 has 1",
    );
    Ok(())
}

#[test]
fn a_target_turns_normals_too() -> Result<()> {
    let mut world = dark_world();
    world.spawn(Light::sun().color(Color::WHITE).direction(Vec3::NEG_Z).no_shadows())?;
    let turned = square()
        .normals(vec![Vec3::Z; 4])
        .morph_target(vec![Vec3::X * 10.0; 4], Some(vec![Vec3::new(1.0, 0.0, -1.0); 4]));
    world.spawn((
        turned.build()?,
        Material::new(Color::WHITE),
        MorphWeights::new([vec![0.0; TARGETS + 1], vec![1.0]].concat()),
    ))?;
    let facing = square().normals(vec![Vec3::Z; 4]).build()?;
    world.spawn((facing, Material::new(Color::WHITE), weights(1.0, 1.0)))?;
    let picture = builder(world).start()?.screenshot()?;
    assert_sees(&picture, [0.0, 0.0], [0.0; 3]);
    assert!(picture.pixel(32, 16).unwrap()[0] > 200);
    Ok(())
}
