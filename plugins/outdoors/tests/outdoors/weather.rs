//! The sun, changes of weather, and the wind.

use fourfold::Stepper;
use fourfold_outdoors::{Conditions, Outdoors, Weather};

use super::*;

#[test]
fn the_sun_rises_in_the_east_stands_at_noon_where_the_latitude_says_and_lights_the_scene() -> Result<()> {
    // At the solstices it is 23.44 degrees from the equator.
    for (latitude, day, elevation, side) in
        [(51.5_f32, 172, 61.94_f32, 1.0), (51.5, 355, 15.06, 1.0), (-33.9, 172, 32.66, -1.0)]
    {
        let sun = Weather::default().located(latitude.to_radians(), day).hour(12.0).sun();
        assert!(
            sun.distance(Vec3::new(0.0, elevation.to_radians().sin(), side * elevation.to_radians().cos())) < 2e-3,
            "{sun}"
        );
    }
    let mut stepper = Stepper::new(World::new());
    let weather = Weather::new(Conditions::CLEAR).located(0.8, 81).hour(0.0).day_length(24.0);
    let node =
        stepper.edit(|world| world.spawn((weather, Transform::IDENTITY.rotation(Quat::from_rotation_y(1.0)))))?;
    let at_night = stepper.world().get::<Light>(node)?.intensity;
    stepper.step(6 * 60)?;
    assert!(stepper.world().get::<Weather>(node)?.sun().distance(Vec3::X) < 0.02);
    stepper.step(6 * 60)?;
    let (light, sun) = (stepper.world().get::<Light>(node)?, stepper.world().get::<Weather>(node)?.sun());
    assert!((Quat::from_rotation_y(1.0) * light.direction).distance(-sun) < 1e-4 && light.intensity > 4.0 * at_night);
    Ok(())
}

#[test]
fn a_front_brings_its_cloud_before_its_rain_and_the_rain_stops_before_the_sky_clears() -> Result<()> {
    let mut stepper = Stepper::new(World::new());
    let node = stepper.edit(|world| world.spawn(Weather::new(Conditions::CLEAR)))?;
    for to in [Conditions::STORM, Conditions::CLEAR] {
        stepper.edit(|world| world.modify(node, |weather: &mut Weather| weather.change_to(to, 10.0)))?;
        for _ in 0..601 {
            let before = stepper.world().get::<Weather>(node)?.conditions;
            stepper.step(1)?;
            let now = stepper.world().get::<Weather>(node)?.conditions;
            assert!(now.rain == 0.0 || now.clouds == 1.0, "{now:?}");
            assert!((now.clouds - before.clouds).abs().max((now.rain - before.rain).abs()) < 0.01);
        }
        assert_eq!(stepper.world().get::<Weather>(node)?.conditions, to);
    }
    Ok(())
}

#[test]
fn one_wind_moves_a_body_particles_and_cloth_and_each_world_has_its_own() -> Result<()> {
    let steppers = [Vec3::X * 9.0, Vec3::NEG_Z * 9.0].map(|wind| {
        let mut world = World::new();
        world.spawn(Weather::new(Conditions::CLEAR.wind(wind, 0.3)))?;
        let balloon =
            world.spawn((Transform::at(0.0, 50.0, 0.0), Body::dynamic().gravity_scale(0.0), Collider::sphere(1.0)))?;
        let smoke = world.spawn(Emitter::new(30.0).speed(0.0..0.0).lifetime(2.0..2.0).gravity_scale(0.0).mass(1e-4))?;
        let pennant =
            world.spawn((Transform::at(0.0, -50.0, 0.0), SoftBody::cloth(0.2, 2.0).mass(0.03).pin(Vec3::Y)))?;
        Ok((Stepper::new(world), wind, [balloon, smoke, pennant]))
    });
    let mut steppers = steppers.into_iter().collect::<Result<Vec<_>>>()?;
    let mut gusts = Vec::new();
    for _ in 0..60 {
        steppers.iter_mut().try_for_each(|(stepper, ..)| stepper.step(20))?;
        gusts.push(steppers[0].0.world().wind().length());
    }
    assert!(
        gusts.iter().all(|speed| (6.3..=11.7).contains(speed))
            && gusts.iter().any(|&it| it < 8.0)
            && gusts.iter().any(|&it| it > 10.0)
    );
    for (stepper, wind, [balloon, smoke, pennant]) in &steppers {
        let (world, mean) = (stepper.world(), |points: Vec<Vec3>| points.iter().sum::<Vec3>() / points.len() as f32);
        let smoke = mean(world.particles(*smoke)?.iter().map(|it| it.velocity).collect());
        let pennant = mean(world.soft_body_points(*pennant)?) - Vec3::Y * -49.0;
        assert!(world.body(*balloon)?.velocity.distance(*wind) < 2.0 && smoke.distance(world.wind()) < 2.0);
        assert!(pennant.dot(wind.normalize()) > 0.7, "{pennant}");
    }
    Ok(())
}

#[test]
fn bad_weather_is_refused_and_removing_it_takes_its_light_its_air_and_its_fog() -> Result<()> {
    let mut world = World::new();
    assert_refused(world.spawn(Weather::default().hour(25.0)), "from 0 to 24");
    assert_refused(world.spawn(Weather::default().located(48.0, 100)), "in radians");
    assert_refused(world.spawn(Weather::new(Conditions::FAIR.rain(2.0))), "rain must be from 0 to 1");
    let node = world.spawn(Weather::default())?;
    assert_refused(world.spawn(Weather::default()), "has one weather");
    assert_refused(world.modify(node, |it: &mut Weather| it.change_to(Conditions::FOG, -1.0)), "negative");
    assert_refused(
        world.modify(node, |it: &mut Weather| it.change_to(Conditions::FOG.wind(Vec3::NAN, 0.0), 1.0)),
        "the wind",
    );
    assert!(world.environment().fog.is_some());
    _ = world.remove::<Weather>(node)?;
    assert!(world.components(node)?.is_empty() && world.environment() == Environment::default());
    Ok(())
}

#[test]
fn fog_lies_on_land_that_is_high_above_the_sea() -> Result<()> {
    let mut world = World::new();
    world.spawn(Weather::new(Conditions::FOG))?;
    let level = |world: &World| world.environment().fog.unwrap().ground_level;
    let at_sea = level(&world);
    world.spawn((plain(200.0, 1800.0), Transform::at(0.0, 30.0, 0.0)))?;
    assert_eq!(level(&world), at_sea + 1830.0);
    Ok(())
}
