//! The island, the aircraft, the camera that follows it, and its instruments.

use fourfold::prelude::*;
use fourfold::ui::{Label, Layout, Panel};
use fourfold::{Bloom, Effects, Result};
use fourfold_outdoors::{Outdoors, Terrain};

use super::aircraft::{self, Aircraft};
use super::sky;

const KEYS: &str = "arrows: pitch and bank   A, D: rudder   W, S: throttle   R: runway   F: in the air   drag: look";

pub(crate) fn build(choices: &sky::Choices) -> Result<World> {
    let mut world = World::new();
    let terrain = Terrain::region(choices.seed);
    let runway = terrain.land()?.landmarks().expect("a region has them").airfield - Vec3::X * 460.0;
    world.spawn(terrain)?;
    sky::add(&mut world, choices)?;
    let plane = aircraft::spawn(&mut world, runway)?;

    // The camera orbits a mount, which follows the aircraft and turns after it.
    let mount = world.spawn(world.transform(plane)?)?;
    let orbit = Orbit::around(Vec3::Y * 2.2).distance(19.0).angles(0.22, 0.13);
    let camera = Camera::perspective().fov(0.85).clip(0.3, 40_000.0);
    world.spawn((Parent(mount), camera, orbit, Effects::default().bloom(Bloom::default())))?;

    let panel = world.spawn((Panel::new(), Layout::column().anchored(0.5, 1.0).margin(12.0).padding(8.0)))?;
    let readings = world.spawn((Parent(panel), Label::new("")))?;
    world.spawn((Parent(panel), Label::new(KEYS).muted(true).scale(0.85)))?;

    world.add_system("follow", Priority::CONSTRAINTS, move |world| {
        let (own, followed) = (world.transform(mount)?, world.transform(plane)?);
        let heading = Transform::IDENTITY.looking_at((followed.rotation * Vec3::NEG_Z).with_y(0.0), Vec3::Y).rotation;
        if own.position.distance(followed.position) > 20.0 {
            return world.teleport(mount, followed.rotation(heading));
        }
        world.set_transform(mount, followed.rotation(own.rotation.lerp(heading, 2.0 * world.time().delta())))
    });
    world.add_system("instruments", Priority::LAST, move |world| {
        if !world.time().step().is_multiple_of(10) {
            return Ok(());
        }
        let (&Aircraft { velocity, throttle, crashes, .. }, wind) = (world.get(plane)?, world.wind());
        let (height, speed, throttle) =
            (world.transform(plane)?.position.y, velocity.distance(wind) * 3.6, throttle * 100.0);
        let text = format!(
            "{speed:.0} km/h   {height:.0} m   throttle {throttle:.0}%   wind {:.0} m/s   crashes {crashes}",
            wind.length()
        );
        world.set(readings, Label::new(text))
    });
    Ok(world)
}
