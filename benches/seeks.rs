//! Opens a recording of the example `sensor_feed`, and times seeks to random steps of it. `scripts/long-run` runs this.

#[allow(dead_code)]
#[path = "../examples/sensor_feed/yard.rs"]
mod yard;

use std::time::Instant;

use fourfold::prelude::*;
use fourfold::{Random, Recording, Result};

const SEEKS: usize = 21;

fn main() -> Result<()> {
    let Some(path) = std::env::args().skip(1).find(|argument| !argument.starts_with("--")) else {
        println!("Give a recording of sensor_feed.");
        return Ok(());
    };
    let began = Instant::now();
    let (recording, mut world, mut random) = (Recording::load(path)?, yard::build()?.world, Random::seeded(1));
    world.set_paused(true);
    let mut runtime = Runtime::builder(world).replay(recording.clone()).start()?;
    println!("It opens in {:.2} s.", began.elapsed().as_secs_f64());
    let mut times = Vec::new();
    for _ in 0..SEEKS {
        let began = Instant::now();
        runtime.seek(random.index(recording.steps() as usize) as u64)?;
        times.push(began.elapsed().as_secs_f64());
    }
    times.sort_by(f64::total_cmp);
    println!("A seek takes {:.2} s at the median of {SEEKS}, and {:.2} s at most.", times[SEEKS / 2], times[SEEKS - 1]);
    runtime.finish().map(drop)
}
