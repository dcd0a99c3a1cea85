//! The `fourfold` command.

mod clean;
mod content;
mod convert;
mod diff;
mod inspect;
mod printing;
mod reading;
mod stage;
mod stored;
mod tree;
mod view;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use fourfold::Options;

use reading::Reading;
use stored::Stored;

const INPUTS: &str = "A .four.json, .four, .gltf, .glb, .obj, .stl, .ply, .dae, .urdf, .svg or .svgz file";

/// Views, inspects, compares, converts and tidies scenes, models, drawings and recordings.
#[derive(Parser)]
#[command(name = "fourfold", version)]
enum Command {
    /// Run a scene, or open a recording, a drawing, or a model, framed and lit and playing its first clip
    #[command(after_help = view::CONTROLS)]
    View {
        #[arg(help = format!("{INPUTS}, or a recording"))]
        file: PathBuf,
        #[command(flatten)]
        options: Box<Options>,
        #[command(flatten)]
        reading: Reading,
    },
    /// Say what a file holds once it is imported
    Inspect {
        #[arg(help = format!("{INPUTS}, a snapshot or a recording"))]
        file: PathBuf,
        /// Print the nodes and their components
        #[arg(long)]
        tree: bool,
        /// Print one line of JSON, or with --tree one for each node, with all its fields
        #[arg(long)]
        json: bool,
        /// The positions at which a robot's links and efforts are given. A joint that is not named is at zero
        #[arg(long, value_name = "NAME=VALUE,...", value_delimiter = ',', value_parser = inspect::joint_value, conflicts_with = "tree")]
        positions: Vec<(String, f64)>,
        #[command(flatten)]
        reading: Reading,
    },
    /// Name the first step, the nodes and the fields in which two scenes, snapshots or recordings differ
    #[command(
        after_help = "The exit status is 0 if they are the same, 1 if they differ, and 2 if they cannot be compared."
    )]
    Diff {
        first: PathBuf,
        second: PathBuf,
        #[command(flatten)]
        output: diff::Output,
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
    let (mut on_success, mut on_failure) = (ExitCode::SUCCESS, ExitCode::FAILURE);
    let outcome = match Command::parse() {
        Command::View { file, options, reading } => view::run(&file, *options, reading),
        Command::Inspect { file, tree: false, json, positions, reading } => {
            inspect::run(&file, json, positions, &reading)
        }
        Command::Inspect { file, tree: true, json, reading, .. } => {
            Stored::load(&file, &reading).and_then(|stored| tree::run(stored.world(), json))
        }
        Command::Diff { first, second, output, reading } => {
            on_failure = ExitCode::from(2);
            diff::run([&first, &second], &output, &reading).map(|is_same| on_success = u8::from(!is_same).into())
        }
        Command::Convert { input, output, reading } => {
            reading.load(&input).and_then(|content| convert::write(&content, &output))
        }
        Command::Clean { folder, dry_run } => clean::run(&folder, dry_run),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {}", reading::with_hint(&format!("{error:#}")));
            on_failure
        },
        |()| on_success,
    )
}
