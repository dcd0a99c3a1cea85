//! The flags that every program can take.

use std::path::PathBuf;

use clap::Parser;
use clap::builder::{ArgPredicate, PossibleValuesParser, TypedValueParser};
use fourfold_core::require;

use crate::{Mode, Size, Target};

// The comments on the fields are their help text.
/// Command-line options for [`Builder::options`](crate::Builder::options). A host can flatten them into its own
/// clap parser.
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct Options {
    /// Which threads the actors run on
    #[arg(long, env = "FOURFOLD_MODE", value_parser = mode_parser())]
    pub mode: Option<Mode>,

    /// What draws: auto, gpu, cpu, or a back end of the application's
    #[arg(long, value_name = "NAME", env = "FOURFOLD_BACKEND")]
    pub backend: Option<String>,

    /// Open no window, and step as fast as possible
    #[arg(long, default_value_ifs = ["frames", "video"].map(|flag| (flag, ArgPredicate::IsPresent, Some("true"))))]
    pub headless: bool,
    /// Draws exactly one frame for each step, as fast as it can
    #[arg(long)]
    pub lockstep: bool,

    /// Stop after exactly N fixed steps
    #[arg(long, value_name = "N")]
    pub steps: Option<u64>,

    /// The size of the picture, in physical pixels
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<Size>,

    /// Save a picture of the state after the last step
    #[arg(long, value_name = "FILE.png")]
    pub screenshot: Option<PathBuf>,

    /// Save the run as numbered pictures in a folder, with no window
    #[arg(long, value_name = "FOLDER", conflicts_with = "lockstep")]
    pub frames: Option<PathBuf>,

    /// Save the run as a video through ffmpeg, with no window
    #[arg(long, value_name = "FILE", conflicts_with = "lockstep")]
    pub video: Option<PathBuf>,

    /// With --frames or --video, the pictures for each simulated second. The default is one for each step
    #[arg(long, value_name = "N")]
    pub fps: Option<f64>,

    /// Record the run to a file. An earlier recording there is kept under a numbered name
    #[arg(long, value_name = "FILE", conflicts_with = "replay")]
    pub record: Option<PathBuf>,

    /// With --record, replace an earlier recording and do not keep it
    #[arg(long, requires = "record")]
    pub replace_recording: bool,

    /// With --record, store the whole state every N steps. The default is 600
    #[arg(long, value_name = "N", requires = "record")]
    pub snapshot_interval: Option<u64>,

    /// Play a recording to its end, and fail at the first step that differs
    #[arg(long, value_name = "FILE")]
    pub replay: Option<PathBuf>,

    /// Open the inspector, which F12 closes and opens again
    #[arg(long)]
    pub inspect: bool,

    /// Warn of leaks, waste, stale references and singular transforms
    #[arg(long)]
    pub check: bool,
    /// At exit, print one line of JSON about the run
    #[arg(long)]
    pub json: bool,
}

impl Options {
    /// Reads the program's arguments. On wrong usage this prints why, and exits with status 2.
    pub fn from_args() -> Self {
        #[derive(Parser)]
        struct Arguments {
            #[command(flatten)]
            options: Options,
        }
        Arguments::parse().options
    }

    pub(crate) fn wants_frames(&self) -> bool {
        self.frames.is_some() || self.video.is_some()
    }

    pub(crate) fn check_target(&self, target: &Target) -> crate::Result<()> {
        require!(!(self.headless && target.is_window()), "`--headless` was given, and the application opened a window");
        Ok(())
    }
}

fn mode_parser() -> impl TypedValueParser<Value = Mode> {
    PossibleValuesParser::new(Mode::ALL.iter().map(|mode| mode.name())).try_map(|name| name.parse::<Mode>())
}

fn parse_size(text: &str) -> Result<Size, &'static str> {
    let sides = text.split_once(['x', 'X']).and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
    match sides.map(|(width, height)| Size::new(width, height)) {
        Some(size) if size.is_empty() => Err("a window needs at least one pixel each way"),
        Some(size) => Ok(size),
        None => Err("expected a width and a height, such as 1280x720"),
    }
}
