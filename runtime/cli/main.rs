//! The `fourfold` command.

mod clean;
mod content;
mod convert;
mod inspect;
mod reading;
mod stage;
mod view;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use fourfold::Options;

use reading::Reading;

const INPUTS: &str = "A .four.json, .four, .gltf, .glb, .obj, .stl, .ply, .dae, .svg or .svgz file";

/// Views, inspects, converts and tidies scenes, models and drawings.
#[derive(Parser)]
#[command(name = "fourfold", version)]
enum Command {
    /// Run a scene, or open a drawing, or a model, framed and lit and playing its first clip
    #[command(after_help = view::CONTROLS)]
    View {
        #[arg(help = INPUTS)]
        file: PathBuf,
        #[command(flatten)]
        options: Options,
        #[command(flatten)]
        reading: Reading,
    },
    /// Say what a file holds once it is imported
    Inspect {
        #[arg(help = INPUTS)]
        file: PathBuf,
        /// Print one line of JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        reading: Reading,
    },
    /// Write a file as a scene, its 3D content as glTF, or its 2D content as SVG
    Convert {
        #[arg(help = INPUTS)]
        input: PathBuf,
        /// A .four.json, .four, .glb or .svg file
        #[arg(value_parser = convert::output())]
        output: PathBuf,
        #[command(flatten)]
        reading: Reading,
    },
    /// Remove the assets that saves have left in a folder, and that none of its scenes uses
    Clean {
        /// The folder that holds the scenes and their folder `assets`
        folder: PathBuf,
        /// List them, and remove nothing
        #[arg(long)]
        dry_run: bool,
    },
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::View { file, options, reading } => view::run(&file, options, reading),
        Command::Inspect { file, json, reading } => {
            reading.load(&file).and_then(|content| inspect::print(&content, json))
        }
        Command::Convert { input, output, reading } => {
            reading.load(&input).and_then(|content| convert::write(&content, &output))
        }
        Command::Clean { folder, dry_run } => clean::run(&folder, dry_run),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {}", reading::with_hint(&format!("{error:#}")));
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
