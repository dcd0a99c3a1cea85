//! Prints a table of `docs/accuracy.md`. `benches/accuracy/run` gives it a Python that has MuJoCo.

mod bodies;
mod mechanisms;
mod ours;
mod robots;
mod scene;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use clap::Parser;
use serde::Serialize;
use serde::de::DeserializeOwned;

use scene::{Frame, Scene};

/// A scene, and one number that is measured of it.
struct Situation {
    /// It ends with what the number is.
    name: &'static str,
    unit: &'static str,
    decimals: usize,
    exact: f64,
    scene: Scene,
    measure: fn(&Scene, &[Frame]) -> f64,
}

/// The greatest of some reading over the frames.
fn most(frames: &[Frame], read: impl Fn(&Frame) -> f64) -> f64 {
    frames.iter().map(read).fold(f64::MIN, f64::max)
}

fn last(frames: &[Frame]) -> &Frame {
    &frames[frames.len() - 1]
}

#[derive(Parser)]
struct Arguments {
    /// Runs only the situations whose names contain this.
    filter: Option<String>,
    /// A Python that can import MuJoCo. Without one, its columns are empty.
    #[arg(long)]
    python: Option<PathBuf>,
    /// Runs the public robots that are in this folder, in place of the situations.
    #[arg(long, value_name = "FOLDER")]
    robots: Option<PathBuf>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

/// Gives a job to one of the scripts in this folder, and reads its answer.
fn run_peer<T: DeserializeOwned>(
    python: &Path,
    [script, argument]: [&str; 2],
    job: &impl Serialize,
) -> Result<T, Box<dyn Error>> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/accuracy").join(script);
    let mut peer =
        Command::new(python).arg(script).arg(argument).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    serde_json::to_writer(peer.stdin.take().ok_or("the peer takes no input")?, job)?;
    Ok(serde_json::from_slice(&peer.wait_with_output()?.stdout)?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let Arguments { filter, python, robots, .. } = Arguments::parse();
    if let Some(folder) = robots {
        return robots::compare(&folder, python.as_deref(), filter.as_deref().unwrap_or_default());
    }
    println!("| Situation | Unit | Exact | fourfold | MuJoCo | MuJoCo, tuned |\n| --- | --- | --- | --- | --- | --- |");
    for Situation { name, unit, decimals, exact, scene, measure } in mechanisms::all().into_iter().chain(bodies::all())
    {
        if name.contains(filter.as_deref().unwrap_or_default()) {
            let shown = |frames: Vec<Frame>| match frames.len() > scene.steps {
                true => format!("{:.decimals$}", measure(&scene, &frames)),
                false => "unstable".to_owned(),
            };
            let theirs = |settings| {
                python.as_ref().map(|python| run_peer(python, ["peer.py", settings], &scene).map(shown)).transpose()
            };
            let [plain, tuned] = [theirs("plain")?, theirs("tuned")?].map(Option::unwrap_or_default);
            println!("| {name} | {unit} | {exact:.decimals$} | {} | {plain} | {tuned} |", shown(ours::run(&scene)?));
        }
    }
    Ok(())
}
