//! Writing `.glb` files. `scripts/check-export` gives them to Khronos's validator.

use fourfold::prelude::*;
use fourfold::{MapKind, Result, TextureMap};

use crate::assets::gltf::load;
use crate::render::page_2d::quarters;
use crate::support::*;

#[test]
fn a_subtree_reopens_with_its_places_materials_lights_and_clips() -> Result<()> {
    let mut world = World::new();
    world.spawn((Name::new("floor"), Mesh::plane(9.0, 9.0)))?;
    let lamp = world.spawn((Name::new("lamp \"é\""), Transform::at(0.0, 2.0, 0.0), Light::point(40.0)))?;
    let glass =
        Material::glass().thickness(0.5).clearcoat(1.0, 0.25).with_map(MapKind::Color, TextureMap::from(quarters()));
    let shade = world.spawn((Name::new("shade"), Parent(lamp), Mesh::cuboid(1.0, 2.0, 3.0), glass.clone()))?;
    world.insert(lamp, Animator::new([shade], [slide()]))?;
    let export = world.export_glb(lamp)?;
    let model = load(&export.bytes)?;
    assert_eq!([export.omissions.concat(), model.omissions().concat()], ["", ""]);
    assert_eq!(model.nodes().iter().map(|it| it.name.as_deref().unwrap()).collect::<Vec<_>>(), ["lamp \"é\"", "shade"]);
    assert_eq!(model.bounds(), Some((Vec3::new(-0.5, 1.0, -1.5), Vec3::new(0.5, 3.0, 1.5))));
    let (found, track) = (&model.nodes()[1].parts[0].1, &model.clips()[0].tracks()[0]);
    assert_eq!(
        (found.extensions(), found.map(MapKind::Color).unwrap().texture.rgba()),
        (glass.extensions(), quarters().rgba())
    );
    assert_eq!((track.target(), track.times(), model.nodes()[0].light.unwrap().intensity), (1, &[0.0, 1.0][..], 40.0));
    Ok(())
}

#[test]
#[ignore = "needs FOURFOLD_CORPUS"]
fn public_models_reopen_with_their_triangles_skins_clips_and_bounds() -> Result<()> {
    let facts = |it: &Model| {
        (it.triangle_count(), it.joints_per_skin().collect::<Vec<_>>(), it.clips().len(), it.variant_names().count())
    };
    for name in [
        "gltf/Fox/Fox.glb",
        "gltf/AnimatedMorphCube/AnimatedMorphCube.gltf",
        "gltf-extensions/GlamVelvetSofa/GlamVelvetSofa.glb",
        "gltf-extensions/SimpleInstancing/SimpleInstancing.glb",
        "gltf-extensions/AnimatedColorsCube/AnimatedColorsCube.glb",
    ] {
        let (before, mut world) = (Model::load(corpus_file(name))?, World::new());
        world.spawn_model(&before, ())?;
        let after = load(world.export_glb(None)?.bytes)?;
        assert_eq!(facts(&after), facts(&before), "{name}");
        assert_near(after.bounds().unwrap().1, before.bounds().unwrap().1, 1e-3);
    }
    Ok(())
}
