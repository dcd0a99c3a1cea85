//! Physics, motion and skinned animation in one scene, with the same result in every `--mode`.

mod dancer;
mod mixer;

use fourfold::Result;
use fourfold::prelude::*;

const CONTROLS: &str = "click: push   drag: orbit   space: pause   S: slow   full stop: step   Esc: quit";

fn main() -> Result<()> {
    let mut world = World::new();
    world.spawn((Camera::perspective().fov(0.62), Orbit::around(Vec3::Y * 0.9).distance(21.5).angles(0.35, 0.42)))?;
    world.spawn(Light::sun())?;
    world.spawn(
        Light::sun().color(Color::hex(0x8fb4ff)).intensity(0.8).direction(Vec3::new(-0.6, -0.3, 0.7)).no_shadows(),
    )?;

    mixer::spawn(&mut world)?;
    dancer::spawn(&mut world, Transform::at(0.0, mixer::PODIUM_HEIGHT, 0.0))?;

    // A position-driven body follows its node, so the cube turns by its motion and still knocks things away.
    world.spawn((
        Transform::at(-4.6, 4.2, -1.0).rotation(Quat::from_rotation_arc(Vec3::ONE.normalize(), Vec3::Y)),
        Mesh::cuboid(1.5, 1.5, 1.5),
        Material::new(Color::hex(0xffb82e)).metallic(0.2).roughness(0.3).emissive(Color::hex(0x5a2c00)),
        Motion::turning(Vec3::Y * 1.1),
        Body::kinematic_position(),
        Collider::cuboid(1.5, 1.5, 1.5),
    ))?;

    world.on_any(|world, click: &Click| {
        let Some(body) = click.body else { return Ok(()) };
        let push = (click.ray.direction.with_y(0.0) * 4.0 + Vec3::Y * 9.0) * world.body(body)?.mass;
        world.body_mut(body)?.apply_impulse_at(push, click.point)
    });
    world.on_any(|world, pressed: &KeyPressed| {
        match pressed.key {
            Key::Space => world.set_paused(!world.is_paused()),
            Key::S => world.set_time_scale(if world.time_scale() == 1.0 { 0.15 } else { 1.0 })?,
            Key::Period => world.request_steps(1),
            Key::Escape => world.exit(),
            _ => {}
        }
        Ok(())
    });

    Runtime::builder(world).title(format!("Everything moves   |   {CONTROLS}")).options(Options::from_args()).run()
}
