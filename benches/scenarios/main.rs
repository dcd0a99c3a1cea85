//! The benchmark scenarios. Each prints one line of JSON. `docs/performance.md` has the method.

mod files;
mod flat;
mod growth;
mod inspector;
mod measure;
#[path = "../../tests/no_op.rs"]
mod no_op;
mod outdoors;
mod overlap;
mod physics;
mod players;
mod rollback;
mod scenes;
mod smoothness;

use clap::{Parser, ValueEnum};
use fourfold::{Options, Result};
use serde_json::{Value, json};

#[derive(Clone, Copy, ValueEnum)]
enum Scenario {
    Tree,
    TreeIdle,
    Bodies,
    BodiesCloth,
    Arms,
    Heap,
    Pyramid,
    PyramidBox2d,
    Tumbler,
    TumblerBox2d,

    Pendulums,
    Fields,
    Worlds,
    Compound,
    Listeners,
    Rollback,
    SceneFile,
    Cubes,
    CubesIdle,
    CubesFew,
    CubesScattered,
    CubesFrame,
    CubesViews,
    CubesRealTime,
    Churn,
    Chain,
    Materials,
    Overlap,
    Foxes,
    Sprites,
    Shapes,
    Strokes,
    Clips,
    Glyphs,
    Widgets,
    Inspector,
    Particles,
    ParticlesGpu,
    Tweens,
    Timelines,
    Flock,
    Region,
    Flight,
    Stall,
    StallCrowd,
    Jitter,
}

/// Runs a scenario, or all of them. With --screenshot, a drawn one uses a real adapter.
#[derive(Parser)]
struct Arguments {
    scenario: Option<Scenario>,
    count: Option<usize>,
    #[command(flatten)]
    options: Options,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn run(scenario: Scenario, count: Option<usize>, options: &Options) -> Result<(usize, Value)> {
    let count = count.unwrap_or(match scenario {
        Scenario::Tree | Scenario::TreeIdle => 111_111,
        Scenario::Bodies | Scenario::Overlap | Scenario::Flock | Scenario::Widgets => 5_000,
        Scenario::Tweens | Scenario::Timelines | Scenario::Glyphs => 20_000,
        Scenario::Shapes => 50_000,
        Scenario::SceneFile
        | Scenario::Cubes
        | Scenario::CubesScattered
        | Scenario::CubesFrame
        | Scenario::CubesViews
        | Scenario::CubesRealTime
        | Scenario::CubesIdle
        | Scenario::Sprites
        | Scenario::Inspector
        | Scenario::Particles => 100_000,
        Scenario::ParticlesGpu | Scenario::CubesFew => 1_000_000,
        Scenario::Churn | Scenario::Chain => 10_000,
        Scenario::Foxes | Scenario::Materials | Scenario::BodiesCloth | Scenario::Rollback => 1_000,
        Scenario::Stall => smoothness::PACKED_BOXES,
        Scenario::StallCrowd => smoothness::LOOSE_BOXES,
        Scenario::Heap => 32,
        Scenario::Pyramid | Scenario::PyramidBox2d => 100,
        Scenario::Tumbler | Scenario::TumblerBox2d => 2_000,
        Scenario::Strokes => 100,
        Scenario::Clips => 400,
        Scenario::Worlds => 100,
        Scenario::Pendulums | Scenario::Fields => 1_000,
        Scenario::Compound | Scenario::Listeners => 10_000,
        Scenario::Region => 9,
        Scenario::Arms | Scenario::Jitter | Scenario::Flight => 1,
    });
    let figures = match scenario {
        Scenario::Tree => measure::steps(scenes::spinning(scenes::tree(count)?), options),
        Scenario::TreeIdle => measure::steps(scenes::tree(count)?, options),
        Scenario::Bodies => measure::steps(scenes::pile(count)?, options),
        Scenario::BodiesCloth => measure::steps(scenes::with_cloth(scenes::pile(count)?)?, options),
        Scenario::Arms => measure::steps(physics::arms(count)?, options),
        Scenario::Heap => measure::steps(physics::heap(count)?, options),
        Scenario::Pyramid => measure::steps(physics::pyramid(count, "rapier2d")?, options),
        Scenario::PyramidBox2d => measure::steps(physics::pyramid(count, "box2d")?, options),
        Scenario::Tumbler => measure::steps(physics::tumbler(count, "rapier2d")?, options),
        Scenario::TumblerBox2d => measure::steps(physics::tumbler(count, "box2d")?, options),
        Scenario::Pendulums => measure::steps(physics::pendulums(count)?, options),
        Scenario::Fields => measure::steps(physics::fields(count)?, options),
        Scenario::Worlds => measure::steps(physics::worlds(count)?, options),
        Scenario::Compound => physics::compound(count),
        Scenario::Listeners => physics::listeners(count),
        Scenario::Rollback => rollback::rollback(scenes::pile(count)?, options),
        Scenario::SceneFile => files::save_and_open(&scenes::cubes(count)?),
        Scenario::Cubes => measure::frames(scenes::spinning(scenes::cubes(count)?), options),
        Scenario::CubesIdle => measure::frames(scenes::cubes(count)?, options),
        Scenario::CubesFew => measure::frames(growth::few_moving(count)?, options),
        Scenario::CubesScattered => measure::frames(growth::scattered(count)?, options),
        Scenario::CubesFrame => measure::frames(scenes::spinning(growth::with_frame(scenes::cubes(count)?)?), options),
        Scenario::CubesViews => measure::two_views(scenes::spinning(scenes::cubes(count)?), options),
        Scenario::CubesRealTime => smoothness::frame_cost(scenes::spinning(scenes::cubes(count)?), options),
        Scenario::Churn => measure::frames(growth::churn(count)?, options),
        Scenario::Chain => measure::frames(growth::chain(count)?, options),
        Scenario::Materials => measure::frames(growth::materials(count)?, options),
        Scenario::Overlap => overlap::overlap(count, options),
        Scenario::Foxes => measure::frames(scenes::foxes(count)?, options),
        Scenario::Sprites => measure::frames(flat::sprites(count)?, options),
        Scenario::Shapes => measure::frames(flat::shapes(count)?, options),
        Scenario::Strokes => measure::frames(flat::strokes(count)?, options),
        Scenario::Clips => measure::frames(flat::clips(count)?, options),
        Scenario::Glyphs => measure::frames(flat::glyphs(count)?, options),
        Scenario::Widgets => flat::widgets(count, options),
        Scenario::Inspector => inspector::inspector(count, options),
        Scenario::Particles => measure::frames(scenes::particles(count, false)?, options),
        Scenario::ParticlesGpu => measure::frames(scenes::particles(count, true)?, options),
        Scenario::Tweens => measure::steps(players::clips(count)?, options),
        Scenario::Timelines => measure::steps(players::timelines(count)?, options),
        Scenario::Flock => measure::steps(players::flock(count)?, options),
        Scenario::Region => outdoors::region(count),
        Scenario::Flight => outdoors::flight(options),
        Scenario::Stall => smoothness::stall(count, 1.0, options),
        Scenario::StallCrowd => smoothness::stall(count, 1.4, options),
        Scenario::Jitter => smoothness::jitter(options),
    };
    Ok((count, figures?))
}

fn main() -> Result<()> {
    let Arguments { scenario, count, options, .. } = Arguments::parse();
    for &scenario in scenario.as_ref().map_or(Scenario::value_variants(), std::slice::from_ref) {
        let (count, mut line) = run(scenario, count, &options)?;
        line["engine"] = json!("fourfold");
        line["scenario"] = json!(scenario.to_possible_value().as_ref().map(|value| value.get_name()));
        line["count"] = json!(count);
        println!("{line}");
    }
    Ok(())
}
