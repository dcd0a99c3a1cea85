//! Making a region, and the frames of the example `flight`.

#[path = "../../examples/flight/aircraft.rs"]
mod aircraft;
#[path = "../../examples/flight/scene.rs"]
mod scene;
#[path = "../../examples/flight/sky.rs"]
mod sky;

use std::time::Instant;

use fourfold::{Options, Result, World};
use fourfold_outdoors::Terrain;
use serde_json::Value;

use crate::measure;

/// The time to make the default region and to give it its colliders, for each of some seeds.
pub(crate) fn region(seeds: usize) -> Result<Value> {
    let time = |seed| {
        let (mut world, began) = (World::new(), Instant::now());
        world.spawn(Terrain::region(seed as u64)).map(|_| began.elapsed())
    };
    (0..seeds).map(time).collect::<Result<Vec<_>>>().map(measure::spread)
}

pub(crate) fn flight(options: &Options) -> Result<Value> {
    measure::frames(scene::build(&sky::Choices { seed: 7, hour: 16.5, weather: "fair".into() })?, options)
}
