//! Which faces and which samples a mesh covers, in a picture and in a shadow.

use fourfold::shader::{Expr, ShaderGraph};
use fourfold::{AlphaMode, Instances, Shadows};

use super::*;

#[test]
fn alpha_to_coverage_smooths_the_edge_of_a_hole_and_keeps_its_area() -> Result<()> {
    let disc = ShaderGraph::surface().alpha(2.0 - Expr::position().length()).build()?;
    for (antialias, smooths) in [(true, true), (true, false), (false, true)] {
        let material =
            Material::unlit(RED).graph(disc.clone()).alpha_mode(AlphaMode::Mask(0.5)).alpha_to_coverage(smooths);
        let picture = Studio::antialiased(antialias)?.shoot(|world| {
            world.spawn(card(4.0, [0.0; 3], material))?;
            world.spawn(card(5.0, [0.0, 0.0, -1.0], Material::unlit(BLUE))).map(drop)
        })?;
        let (area, partial) =
            (reds(&picture).sum::<f32>() / 256.0, reds(&picture).filter(|red| (0.1..0.9).contains(red)).count());
        assert!((area / (std::f32::consts::PI * 2.25) - 1.0).abs() < 0.015, "{area}");
        assert!(if antialias && smooths { partial > 80 } else { partial == 0 }, "{partial}");
        assert_sees(&picture, [1.8, 1.8], [0.0, 0.0, 1.0]);
        assert!(picture.rgba().chunks(4).all(|pixel| pixel[3] == 255));
    }
    Ok(())
}

#[test]
fn a_blended_mesh_lets_its_share_of_the_light_through_and_two_multiply() -> Result<()> {
    let mut studio = Studio::new()?;
    for (alphas, casts, share) in
        [(&[0.25][..], true, 0.75), (&[0.8], true, 0.2), (&[0.5, 0.5], true, 0.25), (&[0.8], false, 1.0)]
    {
        let picture = studio.shoot(move |world| {
            world.spawn(
                Light::directional(3.0).direction(Vec3::new(1.0, 0.0, -1.0)).shadows(Shadows::new().reach(20.0)),
            )?;
            world.spawn(card(4.0, [0.0; 3], Material::lambert(Color::WHITE)))?;
            (0..).zip(alphas).try_for_each(|(index, &alpha)| {
                let (out, glass) = (4.0 + index as f32, Material::new(RED.alpha(alpha)).blended_shadows(casts));
                world.spawn(card(2.0, [-out, 0.0, out], glass)).map(drop)
            })
        })?;
        let shaded = (0..400)
            .map(|at| seen(&picture, (at % 20 - 10) as f32 / 16.0, (at / 20 - 10) as f32 / 16.0).x)
            .sum::<f32>()
            / 400.0;
        let found = shaded / seen(&picture, 1.7, 1.7).x;
        assert!((found - share).abs() < 0.04, "{alphas:?} let {found} through");
    }
    Ok(())
}

#[test]
fn mirrored_instances_show_their_fronts_among_others_and_under_a_mirrored_node() -> Result<()> {
    let (mut studio, flip) = (Studio::new()?, Vec3::new(-1.0, 1.0, 1.0));
    let turned = Transform::at(0.0, -1.0, 0.0).rotation(Quat::from_rotation_y(3.0)).scale(flip);
    let copies = Instances::new([Transform::at(-1.0, 0.0, 0.0), Transform::at(1.0, 0.0, 0.0).scale(flip), turned])?;
    for scale in [Vec3::ONE, flip] {
        let looks = (
            Mesh::rectangle(0.8, 0.8),
            Material::lambert(Color::WHITE),
            copies.clone(),
            Transform::IDENTITY.scale(scale),
        );
        let picture = studio.shoot(|world| {
            world.spawn(Light::directional(2.0).direction(Vec3::NEG_Z)).and(world.spawn(looks)).map(drop)
        })?;
        [-1.0, 1.0].into_iter().for_each(|x| assert_grey(&picture, [x, 0.0], 2.0 / std::f32::consts::PI));
        assert_grey(&picture, [0.0, -1.0], 0.0);
        assert!(studio.runtime.main_view()?.pick(Vec2::new(48.0, 32.0))?.is_some());
    }
    Ok(())
}

#[test]
fn with_alpha_to_coverage_a_far_fence_and_its_shadow_are_as_dense_as_its_wires() -> Result<()> {
    let wires = (0..256 * 256).flat_map(|texel| [255, 0, 0, if texel % 3 == 0 { 255 } else { 0 }]).collect();
    let wires = fourfold::TextureMap::new(Texture::from_rgba(Size::new(256, 256), wires)?)
        .transform(fourfold::glam::Affine2::from_scale(Vec2::splat(16.0)));
    let fence = Material::unlit(Color::WHITE)
        .color_map(wires)
        .alpha_mode(AlphaMode::Mask(0.5))
        .alpha_to_coverage(true)
        .casts_shadows(true);
    let picture = Studio::antialiased(true)?.shoot(|world| {
        let sun = Light::directional(3.0).color(BLUE).direction(Vec3::new(1.0, 0.0, -1.0));
        world.spawn(sun.shadows(Shadows::new().reach(20.0)))?;
        world.spawn(card(4.0, [0.0; 3], Material::lambert(Color::WHITE)))?;
        world.spawn(card(1.8, [-1.0, 0.0, 2.0], fence)).map(drop)
    })?;
    let mean = |x: f32| {
        (0..400).map(|at| seen(&picture, x + (at % 20 - 10) as f32 / 16.0, (at / 20 - 10) as f32 / 16.0)).sum::<Vec3>()
            / 400.0
    };
    let (dense, shaded) = (mean(-1.0).x, 1.0 - mean(1.0).z / seen(&picture, 1.0, 1.7).z);
    assert!((dense - 1.0 / 3.0).abs() < 0.05 && (shaded - 1.0 / 3.0).abs() < 0.05, "{dense} and {shaded}");
    Ok(())
}
