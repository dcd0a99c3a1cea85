//! Lights in physical units, surroundings and shadows.

use std::f32::consts::PI;

use fourfold::glam::Affine3A;
use fourfold::prelude::*;
use fourfold::{ErrorCode, MorphWeights, Panorama, Result, Shadows};

use super::*;
use crate::support::{assert_refused, corpus_file};

fn wall() -> impl Bundle {
    card(4.0, [0.0; 3], Material::lambert(Color::WHITE))
}

/// The middle of the pixel at the origin.
const MIDDLE: Vec3 = Vec3::new(1.0 / 32.0, -1.0 / 32.0, 0.0);

#[test]
fn in_a_white_furnace_a_white_ball_of_any_finish_cannot_be_seen() -> Result<()> {
    let (mut studio, half) = (Studio::new()?, Color::linear(0.5, 0.5, 0.5));
    let panorama = Panorama::from_pixels(Size::new(8, 4), vec![Vec3::splat(0.5); 32])?;
    for environment in [Environment::default().ambient(half, half), Environment::default().panorama(panorama)] {
        let picture = studio.shoot(move |world| {
            for cell in 0..16 {
                let material =
                    Material::new(Color::WHITE).metallic((cell / 4) as f32 / 3.0).roughness((cell % 4) as f32 / 3.0);
                world.spawn((
                    Mesh::sphere(0.45),
                    material,
                    Transform::at((cell % 4) as f32 - 1.5, (cell / 4) as f32 - 1.5, 0.0),
                ))?;
            }
            world.set_environment(environment.backdrop(0.0))
        })?;
        assert!(reds(&picture).all(|red| (red - 0.5).abs() < 0.012));
    }
    Ok(())
}

#[test]
fn a_point_falls_with_the_square_of_distance_and_exposure_scales_it() -> Result<()> {
    let mut studio = Studio::new()?;
    for height in [1.0, 2.0, 4.0] {
        let picture = studio.shoot(move |world| {
            world.spawn((Light::point(0.8 * PI), Transform::from(MIDDLE.with_z(height))))?;
            world.spawn(wall()).map(drop)
        })?;
        assert_grey(&picture, [0.0, 0.0], 0.8 / (height * height));
        assert_grey(&picture, [1.0, 0.0], 0.8 * height / (height * height + 1.0).powf(1.5));
    }
    let camera = studio.camera;
    assert_grey(
        &studio.change(move |world| world.modify(camera, |it: &mut Camera| it.exposure = 8.0))?,
        [0.0, 0.0],
        0.4,
    );
    Ok(())
}

#[test]
fn each_kind_of_light_gives_what_its_unit_says_on_its_own_layers() -> Result<()> {
    let mut studio = Studio::new()?;
    let mut lit = |light: Light| {
        studio.shoot(move |world| {
            world.spawn((light, Transform::from(MIDDLE + Vec3::Z))).and_then(|_| world.spawn(wall())).map(drop)
        })
    };
    assert_grey(&lit(Light::ambient(0.3))?, [0.0, 0.0], 0.3);
    assert_sees(&lit(Light::hemisphere(RED, BLUE))?, [0.0, 0.0], [0.5, 0.0, 0.5]);
    assert_grey(&lit(Light::directional(PI).direction(Vec3::new(3f32.sqrt(), 0.0, -1.0)))?, [0.0, 0.0], 0.5);
    let spot = lit(Light::spot(0.5 * PI, 0.5, 0.7))?;
    assert_grey(&spot, [0.5, 0.0], 0.5 / 1.25f32.powf(1.5));
    assert_grey(&spot, [0.9, 0.0], 0.0);
    // The form factor of a square of side 2 at a distance of 1.
    assert_grey(&lit(Light::rectangle(1.0, 2.0, 2.0))?, [0.0, 0.0], 4.0 / PI * 0.5f32.sqrt() * 0.5f32.sqrt().atan());
    assert_grey(&lit(Light::rectangle(1.0, 2.0, 2.0).direction(Vec3::Z))?, [0.0, 0.0], 0.0);
    assert_grey(&lit(Light::point(PI).range(0.9))?, [0.0, 0.0], 0.0);
    for light in [Light::ambient(1.0), Light::directional(1.0), Light::point(1.0)] {
        assert_grey(&lit(light.layers(Layers::NONE))?, [0.0, 0.0], 0.0);
    }
    Ok(())
}

#[test]
fn hundreds_of_lights_each_reach_their_own_patch() -> Result<()> {
    let place = |cell: i32| Vec2::new((cell % 16) as f32, (cell / 16) as f32) / 4.0 - 1.875;
    let picture = Studio::new()?.shoot(move |world| {
        for cell in 0..256 {
            let light = Light::point(0.005 * PI).range(0.2).color([RED, GREEN, BLUE][cell as usize % 3]);
            world.spawn((light, Transform::from(MIDDLE + place(cell).extend(0.1))))?;
        }
        world.spawn(wall()).map(drop)
    })?;
    for cell in 0..256 {
        let expected = Vec3::AXES[cell as usize % 3] * 0.5 * (1.0 - 0.5f32.powi(4));
        assert_sees(&picture, place(cell).into(), expected.into());
    }
    Ok(())
}

#[test]
fn a_shadows_edge_falls_where_the_line_from_the_light_puts_it_whatever_casts_it() -> Result<()> {
    let mut studio = Studio::new()?;
    let slant = Vec3::new(1.0, 0.0, -1.0);
    // The caster's right edge is at x = -2.5 and z = 2, out of view.
    for (light, edge) in [
        (Light::directional(3.0).direction(slant), -0.5),
        (Light::point(200.0), 1.0),
        (Light::spot(200.0, 0.6, 0.7).direction(Vec3::new(1.5, 0.0, -1.0)), 1.0),
    ] {
        for caster in ["rigid", "morphed", "skinned"] {
            let picture = studio.shoot(move |world| {
                world.spawn((
                    light.shadows(Shadows::new().reach(20.0).resolution(2048)),
                    Transform::at(-6.0, 0.0, 4.0),
                ))?;
                world.spawn(wall())?;
                let corners = [[-1.0, -3.0], [0.0, -3.0], [0.0, 3.0], [-1.0, 3.0]].map(|it| Vec2::from(it).extend(0.0));
                let (mesh, place) =
                    (Mesh::builder(corners.into()).indices(vec![0, 1, 2, 0, 2, 3]), Vec3::new(-2.5, 0.0, 2.0));
                match caster {
                    "rigid" => world.spawn((mesh.build()?, Transform::from(place))),
                    "morphed" => {
                        world.spawn((mesh.morph_target(vec![place; 4], None).build()?, MorphWeights::new([1.0])))
                    }
                    _ => {
                        let skin = Skin::new([world.spawn(Transform::from(place))?], [Affine3A::IDENTITY]);
                        world.spawn((mesh.skinning(vec![[0; 4]; 4], vec![[1.0, 0.0, 0.0, 0.0]; 4]).build()?, skin))
                    }
                }
                .map(drop)
            })?;
            let [dark, lit] = [-0.14, 0.08].map(|offset| seen(&picture, edge + offset, 0.0).x);
            assert!(dark < 0.01 && lit > 0.3, "{light:?} {caster}: {dark} {lit}");
        }
    }
    Ok(())
}

#[test]
fn cascades_keep_their_edges_still_as_the_camera_moves() -> Result<()> {
    let mut studio = Studio::new()?;
    let before = studio.shoot(|world| {
        world.spawn(
            Light::directional(3.0).direction(Vec3::new(0.3, 0.2, -1.0)).shadows(Shadows::new().resolution(256)),
        )?;
        world.spawn(card(900.0, [0.0; 3], Material::lambert(Color::WHITE)))?;
        world.spawn((Mesh::sphere(1.0), Transform::at(-3.6, -2.4, 12.0))).map(drop)
    })?;
    let camera = studio.camera;
    let after = studio.change(move |world| world.teleport(camera, Transform::at(3.0 / 16.0, 0.0, 10.0)))?;
    assert!(reds(&before).filter(|red| *red < 0.1).count() > 300);
    for (x, y) in (0..61).flat_map(|x| (0..64).map(move |y| (x, y))) {
        assert!(after.pixel(x, y).unwrap()[0].abs_diff(before.pixel(x + 3, y).unwrap()[0]) <= 6);
    }
    Ok(())
}

#[test]
fn a_panorama_lights_from_the_side_that_is_bright_and_turns() -> Result<()> {
    let mut studio = Studio::new()?;
    // The right half of a picture is the side of +X.
    let pixels = (0..64 * 32).map(|pixel| if pixel % 64 < 32 { Vec3::Z } else { Vec3::X } * 0.8).collect();
    let environment = Environment::default().panorama(Panorama::from_pixels(Size::new(64, 32), pixels)?);
    let picture = studio.shoot(move |world| {
        world.spawn((Mesh::sphere(1.9), Material::new(Color::WHITE).metallic(1.0).roughness(0.0)))?;
        world.set_environment(environment)
    })?;
    assert!(
        seen(&picture, 1.3, 0.0).distance(Vec3::X * 0.8) < 0.05
            && seen(&picture, -1.3, 0.0).distance(Vec3::Z * 0.8) < 0.05
    );
    let turned = studio.change(|world| world.set_environment(world.environment().rotation(PI)))?;
    assert!(seen(&turned, -1.3, 0.0).distance(Vec3::X * 0.8) < 0.05);
    assert_refused(Panorama::decode(b"#?RADIANCE\n"), ErrorCode::AssetLoadFailed, "Radiance");
    Ok(())
}

#[test]
#[ignore = "needs FOURFOLD_CORPUS"]
fn a_real_hdr_file_has_a_blue_sky_over_sand() -> Result<()> {
    let environment = Environment::default().panorama(Panorama::load(corpus_file("hdr/spiaggia_di_mondello_1k.hdr"))?);
    let picture = Studio::new()?.shoot(move |world| {
        world.spawn((Mesh::sphere(1.9), Material::new(Color::WHITE).metallic(1.0).roughness(0.0)))?;
        world.set_environment(environment.intensity(0.5))
    })?;
    let [sky, sand] = [1.34, -1.34].map(|y| seen(&picture, 0.0, y));
    assert!(sky.z > sky.x * 1.3 && sand.x > sand.z, "{sky} {sand}");
    Ok(())
}
