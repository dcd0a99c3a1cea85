//! Fog against Beer and Lambert's law, and the seams between shadow cascades.

use std::f32::consts::PI;

use fourfold::prelude::*;
use fourfold::{BlendMode, ErrorCode, Fog, Path, Result, Shadows};

use super::{BLUE, RED, Studio, card};
use crate::render::pictures::{assert_sees, seen};
use crate::support::assert_refused;

fn fogged(world: &mut World, fog: Fog) -> Result<()> {
    world.set_environment(world.environment().fog(fog))
}

#[test]
fn everything_in_the_world_fades_by_its_distance_and_the_background_by_the_far_plane() -> Result<()> {
    let mut studio = Studio::new()?;
    // A twentieth is left at 20, so its root is at the cards, which are 10 away.
    let (left, camera) = (0.05_f32.sqrt(), studio.camera);
    let picture = studio.shoot(|world| {
        world.spawn(Light::directional(PI))?;
        world.spawn(card(0.8, [-1.5, 1.0, 0.0], Material::lambert(RED)))?;
        world.spawn(card(0.8, [-0.5, 1.0, 0.0], Material::unlit(RED)))?;
        world.spawn((Shape2d::filled(Path::circle(0.4)?, RED), Transform::at(0.5, 1.0, 0.0)))?;
        world.spawn(card(0.8, [1.5, 1.0, 0.0], Material::unlit(RED).blend_mode(BlendMode::Add)))?;
        world.spawn(card(0.8, [-1.5, -1.0, -10.0], Material::unlit(RED)))?;
        fogged(world, Fog::new(BLUE, 20.0))
    })?;
    for x in [-1.5, -0.5, 0.5] {
        assert_sees(&picture, [x, 1.0], [left, 0.0, 1.0 - left]);
    }
    assert_sees(&picture, [1.5, 1.0], [left, 0.0, 1.0]);
    assert_sees(&picture, [-1.5, -1.0], [0.05, 0.0, 0.95]);
    assert_sees(&picture, [1.0, -1.0], [0.0, 0.0, 1.0]);
    // With perspective the distance is along the line of sight.
    let picture =
        studio.change(move |world| world.modify(camera, |it: &mut Camera| *it = it.fov(2.0 * 0.2_f32.atan())))?;
    for x in [-1.5_f32, 0.5] {
        let left = 0.05_f32.powf(Vec3::new(x, 1.0, 10.0).length() / 20.0);
        assert_sees(&picture, [x, 1.0], [left, 0.0, 1.0 - left]);
    }
    Ok(())
}

#[test]
fn a_layer_on_the_ground_hides_by_the_integral_of_its_density() -> Result<()> {
    let mut studio = Studio::new()?;
    let camera = studio.camera;
    let fog = Fog::new(BLUE, f32::INFINITY).ground(20.0, 0.0, 2.0);
    let picture = studio
        .shoot(move |world| world.spawn(card(9.0, [0.0; 3], Material::unlit(RED))).and_then(|_| fogged(world, fog)))?;
    // Level rays, below the layer's level and above it.
    for (y, share) in [(-1.0, 1.0), (1.47, (-1.47_f32 / 2.0).exp())] {
        let left = 0.05_f32.powf(share * 10.0 / 20.0);
        assert_sees(&picture, [0.0, y], [left, 0.0, 1.0 - left]);
    }
    // From far above, there is one falloff of it over its level, and 3 more down to the floor.
    let picture = studio.shoot(move |world| {
        world.spawn((Mesh::plane(9.0, 9.0), Transform::at(0.0, -3.0, 0.0), Material::unlit(RED)))?;
        world.teleport(camera, Transform::at(0.0, 500.0, 0.0).looking_at(Vec3::ZERO, Vec3::NEG_Z))
    })?;
    let left = 0.05_f32.powf(5.0 / 20.0);
    assert_sees(&picture, [0.0, 0.0], [left, 0.0, 1.0 - left]);
    assert_refused(
        fogged(&mut World::new(), Fog::new(BLUE, 0.0)),
        ErrorCode::InvalidValue,
        "visibility must be positive",
    );
    Ok(())
}

#[test]
fn a_shadow_changes_gradually_from_one_cascade_to_the_next_and_fades_out_at_its_reach() -> Result<()> {
    let mut studio = Studio::new()?;
    let camera = studio.camera;
    studio.shoot(|world| {
        world.spawn(Light::directional(PI).shadows(Shadows::new().reach(64.0).resolution(256).softness(4.0)))?;
        world.spawn(card(900.0, [0.0; 3], Material::lambert(Color::WHITE)))?;
        // A bar that is thinner than the filter of the farther cascades, behind the camera.
        world.spawn((Mesh::cuboid(0.3, 900.0, 0.1), Transform::at(0.03, 0.0, 80.0))).map(drop)
    })?;
    let mut shade_from = |distance: f32| {
        studio
            .change(move |world| world.teleport(camera, Transform::at(0.0, 0.0, distance)))
            .map(|picture| seen(&picture, 0.0, 0.0).x)
    };
    // The first cascade ends at a sixteenth of the reach.
    let shades = (0..16).map(|step| shade_from(2.4 + 0.11 * step as f32)).collect::<Result<Vec<_>>>()?;
    let (whole, largest) =
        (shades[15] - shades[0], shades.windows(2).map(|it| (it[1] - it[0]).abs()).fold(0.0, f32::max));
    assert!(whole > 0.1 && largest < whole / 4.0, "{shades:?}");
    let [within, fading, beyond] = [50.0, 59.2, 65.0].map(|distance| shade_from(distance).unwrap());
    assert!(within < fading && fading < beyond && beyond > 0.99, "{within}, {fading}, {beyond}");
    Ok(())
}
