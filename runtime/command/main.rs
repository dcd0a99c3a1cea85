//! The `fourfold` command.

mod inspect;
mod view;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use fourfold::{Model, Options};

/// Views and inspects models.
#[derive(Parser)]
#[command(name = "fourfold", version)]
enum Command {
    /// Open a model, framed and lit, and play its first clip
    #[command(after_help = view::CONTROLS)]
    View {
        /// A .gltf or .glb file
        file: PathBuf,
        #[command(flatten)]
        options: Options,
    },
    /// Say what a model holds once it is imported
    Inspect {
        /// A .gltf or .glb file
        file: PathBuf,
        /// Print one line of JSON
        #[arg(long)]
        json: bool,
    },
}

fn main() -> ExitCode {
    let command = Command::parse();
    let (Command::View { file, .. } | Command::Inspect { file, .. }) = &command;
    let outcome = Model::load(file).and_then(|model| {
        for omission in model.omissions() {
            eprintln!("warning: {}: {omission}", file.display());
        }
        match &command {
            Command::View { options, .. } => view::run(&model, file, options.clone()),
            Command::Inspect { json, .. } => inspect::print(&model, *json),
        }
    });
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
