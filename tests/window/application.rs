//! The application under test: a red cube on blue, which each click turns green or red again.

use std::process::ExitCode;

use fourfold::prelude::*;

/// The environment variable that makes the test binary be the application.
pub(crate) const MARKER: &str = "FOURFOLD_WINDOW_TEST_APPLICATION";
pub(crate) const TITLE: &str = "fourfold under test";
pub(crate) const RED: u32 = 0xd0_20_20;
pub(crate) const GREEN: u32 = 0x20_d0_20;
pub(crate) const BLUE: u32 = 0x10_20_80;

fn show() -> fourfold::Result<()> {
    let mut world = World::new();
    let (blue, black) = (Color::hex(BLUE), Color::BLACK);
    world.set_environment(Environment::default().background(blue, blue).ambient(black, black))?;
    world.spawn((Camera::orthographic(4.0), Orbit::around(Vec3::ZERO).angles(0.0, 0.0)))?;
    let glow = Material::new(black).emissive(Color::hex(RED));
    let cube = world.spawn((Mesh::cuboid(2.0, 2.0, 2.0), Collider::cuboid(2.0, 2.0, 2.0), glow))?;
    world.on(cube, |world, click: &Click| {
        world.modify(click.node, |material: &mut Material| {
            material.emissive = Color::hex(if material.emissive == Color::hex(RED) { GREEN } else { RED });
        })
    })?;
    world.on_any(|world, pressed: &KeyPressed| {
        if pressed.key == Key::Space {
            world.set_paused(true);
            eprintln!("paused");
        }
        Ok(())
    });
    Runtime::builder(world).title(TITLE).options(Options::from_args()).run()
}

pub(crate) fn run() -> ExitCode {
    show().inspect_err(|error| eprintln!("{error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
