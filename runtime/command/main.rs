//! The `fourfold` command.

mod inspect;
mod view;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use fourfold::{Drawing, Model, Options, Result};

/// Views and inspects models and drawings.
#[derive(Parser)]
#[command(name = "fourfold", version)]
enum Command {
    /// Open a drawing, or a model, framed and lit and playing its first clip
    #[command(after_help = view::CONTROLS)]
    View {
        /// A .gltf, .glb or .svg file
        file: PathBuf,
        #[command(flatten)]
        options: Options,
    },
    /// Say what a file holds once it is imported
    Inspect {
        /// A .gltf, .glb or .svg file
        file: PathBuf,
        /// Print one line of JSON
        #[arg(long)]
        json: bool,
    },
}

enum Content {
    Model(Model),
    Drawing(Drawing),
}

impl Content {
    fn load(file: &Path) -> Result<Self> {
        let is_svg = file
            .extension()
            .is_some_and(|extension| ["svg", "svgz"].iter().any(|it| extension.eq_ignore_ascii_case(it)));
        let content = if is_svg { Self::Drawing(Drawing::load(file)?) } else { Self::Model(Model::load(file)?) };
        let omissions = match &content {
            Self::Model(model) => model.omissions(),
            Self::Drawing(drawing) => drawing.omissions(),
        };
        omissions.iter().for_each(|omission| eprintln!("warning: {}: {omission}", file.display()));
        Ok(content)
    }
}

fn main() -> ExitCode {
    let command = Command::parse();
    let (Command::View { file, .. } | Command::Inspect { file, .. }) = &command;
    let outcome = Content::load(file).and_then(|content| match &command {
        Command::View { options, .. } => view::run(&content, file, options.clone()),
        Command::Inspect { json, .. } => inspect::print(&content, *json),
    });
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
