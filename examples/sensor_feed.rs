//! A thread feeds readings at 1 kHz into nodes under network authority, through a command of its own.
//!
//! Which reading a step sees depends on the clock, so unlike the other examples this one ends differently each time.

use std::thread;
use std::time::{Duration, Instant};

use fourfold::prelude::*;
use fourfold::{Handle, Result};
use serde::{Deserialize, Serialize};

const GAUGES: usize = 16;
const SPACING: f32 = 0.5;

/// One sample of every sensor.
#[derive(Serialize, Deserialize)]
struct Readings([(NodeId, f32); GAUGES]);

impl Command for Readings {
    const NAME: &'static str = "Readings";

    fn apply(self, world: &mut World) -> Result<()> {
        for (gauge, height) in self.0 {
            let mut transform = world.transform(gauge)?;
            (transform.position.y, transform.scale.y) = (height / 2.0, height);
            world.drive(gauge, Authority::Network, transform)?;
        }
        Ok(())
    }
}

/// Ends when the runtime does, since sending then fails.
fn feed(handle: &Handle, gauges: [NodeId; GAUGES]) -> Result<()> {
    let began = Instant::now();
    loop {
        let time = began.elapsed().as_secs_f32();
        let reading =
            |index: usize| 1.6 + (3.0 * time - 0.45 * index as f32).sin() + 0.2 * (11.0 * time + index as f32).sin();
        handle.send(Readings(std::array::from_fn(|index| (gauges[index], reading(index)))))?;
        thread::sleep(
            Duration::from_millis(1) - Duration::from_micros(u64::from(began.elapsed().subsec_micros() % 1000)),
        );
    }
}

fn main() -> Result<()> {
    let mut world = World::new();
    world.spawn((Camera::perspective(), Orbit::around(Vec3::Y).distance(9.0)))?;
    world.spawn(Light::sun())?;
    world.spawn((Transform::at(0.0, -0.1, 0.0), Mesh::cuboid(9.5, 0.2, 3.0)))?;
    let mut gauges = Vec::new();
    for index in 0..GAUGES {
        let along = index as f32 / (GAUGES - 1) as f32;
        let place = Transform::at((along - 0.5) * SPACING * GAUGES as f32, 0.5, 0.0);
        let paint = Material::new(Color::srgb(0.2 + 0.8 * along, 0.75 - 0.35 * along, 1.0 - 0.7 * along));
        gauges.push(world.spawn((place, Mesh::cuboid(0.4, 1.0, 0.4), paint, Authority::Network))?);
    }
    let gauges = std::array::from_fn(|index| gauges[index]);
    let builder = Runtime::builder(world).title("Sensor feed").options(Options::from_args());
    builder.on_build(move |handle| _ = thread::spawn(move || feed(&handle, gauges))).run()
}
