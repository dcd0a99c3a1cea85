//! No window: the host steps when it likes and reads each frame back as pixels, as a toolkit that only takes images
//! would. Here the "toolkit" is the terminal.

use fourfold::prelude::*;
use fourfold::{Screenshot, Target};

const STEPS_PER_PICTURE: u64 = 30;

/// Prints a picture as text, brighter pixels as denser characters.
fn show(picture: &Screenshot) {
    let (Size { width, height }, columns) = (picture.size(), 72);
    let rows = (columns * height / width / 2).clamp(1, 36);
    for row in 0..rows {
        let pixels = (0..columns).filter_map(|column| picture.pixel(column * width / columns, row * height / rows));
        eprintln!(
            "{}",
            pixels.map(|[_, green, ..]| char::from(b" .:-=+*#"[usize::from(green / 32)])).collect::<String>()
        );
    }
}

fn main() -> fourfold::Result<()> {
    let mut world = World::new();
    world.set_environment(Environment::default().background(Color::BLACK, Color::BLACK))?;
    world.spawn((Camera::perspective(), Orbit::around(Vec3::ZERO).distance(4.5)))?;
    world.spawn(Light::sun())?;
    world.spawn((
        Mesh::cuboid(2.0, 2.0, 2.0),
        Material::new(Color::hex(0x35e0b0)),
        Motion::turning(Vec3::new(0.4, 1.0, 0.0)),
    ))?;
    // Paused from the start, it takes only the steps that it is asked for.
    world.set_paused(true);

    let options = Options::from_args();
    let builder = Runtime::builder(world).target(Target::offscreen()).size(Size::new(640, 360)).step_limit(90);
    let mut runtime = builder.options(options.clone()).start()?;
    while !runtime.is_finished() {
        runtime.step(STEPS_PER_PICTURE)?;
        show(&runtime.screenshot()?);
    }
    runtime.conclude(&options)
}
