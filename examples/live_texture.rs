//! Paints a texture from another thread, as a video or a sonar would. Only the rows that are painted are uploaded.

use std::time::Duration;

use fourfold::prelude::*;
use fourfold::{LiveTexture, Result};

const SIDE: u32 = 256;

fn scan(screen: &LiveTexture, line: u32) -> Result<()> {
    screen.paint_rows(line % SIDE..line % SIDE + 1, |row| {
        for (x, pixel) in row.chunks_mut(4).enumerate() {
            let echo = ((x as f32 * 0.05).sin() * 2.0 + line as f32 * 0.045).sin() * 0.5 + 0.5;
            pixel.copy_from_slice(&Color::hex(0x06204a).mix(Color::hex(0x5cffd0), echo.powi(4)).to_srgb_bytes());
        }
    })
}

fn main() -> Result<()> {
    let screen = LiveTexture::new(Size::new(SIDE, SIDE))?;
    (0..SIDE).try_for_each(|line| scan(&screen, line))?;

    let mut world = World::new();
    world.spawn((Camera::perspective(), Orbit::around(Vec3::ZERO).distance(5.0).angles(0.4, 0.2)))?;
    world.spawn((Mesh::cuboid(3.2, 2.4, 0.2), Transform::at(0.0, 0.0, -0.11), Material::new(Color::hex(0x30343c))))?;
    world.spawn((Mesh::rectangle(3.0, 2.2), Material::unlit(Color::WHITE).color_map(screen.texture())))?;

    std::thread::spawn(move || {
        (SIDE..).try_for_each(|line| {
            std::thread::sleep(Duration::from_millis(10));
            scan(&screen, line)
        })
    });
    Runtime::builder(world).options(Options::from_args()).run()
}
