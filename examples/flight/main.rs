//! A small aircraft over a generated island, by keys or a gamepad. It drifts in the wind, and a swept sphere finds what it hits.

mod aircraft;
mod scene;
mod sky;

use clap::Parser;
use fourfold::prelude::*;

/// Fly over an island.
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    sky: sky::Choices,
    #[command(flatten)]
    options: Options,
}

fn main() -> fourfold::Result<()> {
    let Arguments { sky, options } = Arguments::parse();
    Runtime::builder(scene::build(&sky)?).title("Flight").options(options).run()
}
