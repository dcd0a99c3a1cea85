//! Rolls a ball with a gamepad's left stick, and jumps with its lowest button. Run it with `--features gamepad`.

use fourfold::prelude::*;
use fourfold::ui::{Label, Layout};
use fourfold::{GamepadAxis, GamepadButton, GamepadPressed, Result};

fn main() -> Result<()> {
    let mut world = World::new();
    world.spawn((Camera::perspective(), Orbit::around(Vec3::ZERO).distance(11.0).angles(0.0, 0.6)))?;
    world.spawn(Light::sun())?;
    let hint = if cfg!(feature = "gamepad") {
        "Left stick to roll, lowest button to jump"
    } else {
        "Run this with --features gamepad"
    };
    world.spawn((Label::new(hint), Layout::row().at(16.0, 16.0)))?;
    world.spawn((Mesh::cuboid(10.0, 0.2, 8.0), Collider::cuboid(10.0, 0.2, 8.0)))?;
    let looks = (Mesh::sphere(0.5), Material::new(Color::hex(0x3a86ff)));
    let ball = world.spawn((Transform::at(0.0, 0.6, 0.0), looks, Body::dynamic().mass(1.0), Collider::sphere(0.5)))?;

    // A stick has a position, which each step reads. A press is an event.
    world.add_system("roll", Priority::FORCES, move |world| {
        let [x, y] = [GamepadAxis::LeftX, GamepadAxis::LeftY].map(|axis| world.input().gamepad_axis(0, axis));
        world.body_mut(ball)?.apply_force(Vec3::new(x, 0.0, -y) * 6.0)
    });
    world.on_any(move |world, it: &GamepadPressed| match it.button {
        GamepadButton::South => world.body_mut(ball)?.apply_impulse(Vec3::Y * 4.0),
        _ => Ok(()),
    });
    Runtime::builder(world).options(Options::from_args()).run()
}
