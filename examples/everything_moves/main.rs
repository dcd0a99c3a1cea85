//! 3D, 2D, physics, animation and widgets in one scene, with the same result in every `--mode`.

mod dancer;
mod exhibits;
mod mixer;
mod panel;

use fourfold::Result;
use fourfold::prelude::*;

fn main() -> Result<()> {
    let mut world = World::new();
    let orbit = Orbit::around(Vec3::new(-2.0, 1.3, 0.7)).distance(25.0).angles(0.35, 0.38);
    world.spawn((Camera::perspective().fov(0.62), orbit))?;
    world.spawn(Light::sun())?;
    world.spawn(
        Light::sun().color(Color::hex(0x8fb4ff)).intensity(0.8).direction(Vec3::new(-0.6, -0.3, 0.7)).no_shadows(),
    )?;

    let motor = mixer::spawn(&mut world)?;
    dancer::spawn(&mut world, Transform::at(0.0, mixer::PODIUM_HEIGHT, 0.0))?;
    let timeline = exhibits::orrery(&mut world, Vec3::new(-4.2, 4.2, -4.0))?;
    exhibits::pendulum(&mut world, Vec3::new(7.2, 0.0, -7.2))?;
    let ball = exhibits::bouncer(&mut world, Vec3::new(6.6, 0.0, 6.6))?;
    panel::spawn(&mut world, motor, timeline, ball)?;

    world.on_any(|world, click: &Click| {
        let Some(body) = click.body else { return Ok(()) };
        let push = (click.ray.direction.with_y(0.0) * 4.0 + Vec3::Y * 9.0) * world.body(body)?.mass;
        world.body_mut(body)?.apply_impulse_at(push, click.point)
    });
    Runtime::builder(world).title("Everything moves").options(Options::from_args()).run()
}
