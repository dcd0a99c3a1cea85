//! A 3D yard with cloth, rope, jelly and water, and in the same scene a 2D world on a leaning board.

mod board;
mod yard;

use std::sync::Mutex;

use fourfold::Result;
use fourfold::prelude::*;

const CONTROLS: &str =
    "click: push   K: keep   R: go back   B: Box2D or Rapier   D: debug lines   space: pause   S: slow";
const PALETTE: [u32; 5] = [0xff6b4a, 0xffc145, 0x35c9a5, 0x3f9bff, 0xb07cff];

fn push(world: &mut World, click: &Click) -> Result<()> {
    if world.has::<SoftBody>(click.node) {
        let push = click.ray.direction * 5.0 + Vec3::Y * 6.0;
        return world.kick_soft_body(click.node, |point| push / (1.0 + 2.0 * point.distance_squared(click.point)));
    }
    let Some(body) = click.body else { return Ok(()) };
    // Up is +Y in either world, and the 2D one ignores the rest.
    let push = (click.ray.direction.with_y(0.0) * 3.0 + Vec3::Y * 6.0) * world.body(body)?.mass;
    world.body_mut(body)?.apply_impulse(push)
}

fn main() -> Result<()> {
    let mut world = World::new();
    world.install_plugins(&[&fourfold_box2d::Box2dPlugin])?;
    world.spawn((
        Camera::perspective().fov(0.6),
        Orbit::around(Vec3::new(0.0, 1.9, 0.0)).distance(19.0).angles(0.12, 0.33),
    ))?;
    world.spawn(Light::sun().direction(Vec3::new(0.45, -0.8, -0.55)))?;
    yard::spawn(&mut world)?;
    board::spawn(
        &mut world,
        Transform::at(5.3, 0.2, -2.6).rotation(Quat::from_rotation_y(-0.35) * Quat::from_rotation_x(-0.15)),
    )?;
    world.on_any(push);

    // A snapshot holds the handlers too, so one that is taken in here can be gone back to again and again.
    let kept = Mutex::new(None);
    world.on_any(move |world, pressed: &KeyPressed| {
        match (pressed.key, &mut *kept.lock().expect("a panic ends the run")) {
            (Key::K, kept) => *kept = Some(world.snapshot()?),
            (Key::R, Some(kept)) => world.restore(kept)?,
            (Key::D, _) => world.set_debug_draw(if world.debug_draw() == DebugDraw::NONE {
                DebugDraw::PHYSICS
            } else {
                DebugDraw::NONE
            }),
            (Key::S, _) => world.set_time_scale(if world.time_scale() == 1.0 { 0.15 } else { 1.0 })?,
            (Key::Space, _) => world.set_paused(!world.is_paused()),
            (Key::Escape, _) => world.exit(),
            _ => {}
        }
        Ok(())
    });
    Runtime::builder(world).title(format!("Physics playground   |   {CONTROLS}")).options(Options::from_args()).run()
}
