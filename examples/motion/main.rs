//! Motion without physics: tweens, a path, orbits, a flock, a planned route, inverse kinematics and a morph.

mod arm;
mod fountain;
mod maze;
mod sky;

use fourfold::prelude::*;
use fourfold::{Result, Trackball};

const CONTROLS: &str = "click the maze: send the beetle   C: next camera   R: reverse the fountain   space: pause";

fn paint(color: u32) -> Material {
    Material::new(Color::hex(color)).roughness(0.45)
}

fn main() -> Result<()> {
    let mut world = World::new();
    world.spawn(Light::sun())?;
    world.spawn(
        Light::sun().color(Color::hex(0x8fb4ff)).intensity(0.7).direction(Vec3::new(-0.6, -0.3, 0.7)).no_shadows(),
    )?;
    world.spawn((Transform::at(0.0, -0.25, 0.0), Mesh::cylinder(12.5, 0.5), paint(0xdfe4ee)))?;

    let fountain = fountain::spawn(&mut world, Vec3::new(0.0, 0.0, -3.5))?;
    let beetle = maze::spawn(&mut world, Vec3::new(-5.2, 0.0, 4.4))?;
    arm::spawn(&mut world, Vec3::new(6.2, 0.0, 3.6))?;
    let plane = sky::spawn(&mut world)?;

    let lens = Camera::perspective().fov(0.68);
    let chase =
        Follow::new(plane).local_offset(Vec3::new(0.0, -5.0, -1.5)).spring(fourfold::SpringDamper::trailing(0.25)?);
    let tour = FollowPath::orbit(Vec3::Y * 7.0, 13.0, Vec3::Y, 30.0)?;
    let cameras = [
        world.spawn((lens, Orbit::around(Vec3::new(0.0, 1.4, 0.6)).distance(27.0).angles(0.0, 0.46)))?,
        world.spawn((lens, chase, LookAt::new(plane)))?,
        world.spawn((lens, tour, LookAt::new(beetle)))?,
        world.spawn((lens, Fly::at(Vec3::new(0.0, 3.0, 16.0))))?,
        world.spawn((lens, Trackball::around(Vec3::Y).distance(24.0)))?,
    ];
    world.on_any(move |world, pressed: &KeyPressed| {
        match pressed.key {
            Key::C => {
                let present = cameras.iter().position(|&camera| world.camera() == Some(camera)).unwrap_or(0);
                world.set_camera(cameras[(present + 1) % cameras.len()])?;
            }
            Key::R => _ = world.timeline_mut(fountain)?.reverse()?,
            Key::Space => world.set_paused(!world.is_paused()),
            Key::Escape => world.exit(),
            _ => {}
        }
        Ok(())
    });

    Runtime::builder(world).title(format!("Motion   |   {CONTROLS}")).options(Options::from_args()).run()
}
