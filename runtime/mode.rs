//! The threading modes.

use std::fmt;
use std::str::FromStr;

use crate::{Error, ErrorCode, Result};

/// Which threads the four actors run on. It changes what waits for what, and never the result.
///
/// In every mode the solver has a pool of threads of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// Everything runs inside the host's calls, so everything waits for a slow step.
    MainThread,
    /// The host's thread has input, and one worker has the rest. The host stays live during a slow step.
    WorkerRendering,
    /// The host's thread has input and rendering, and simulation and animation have a thread each. The picture and
    /// the camera stay live during a slow step.
    SplitSimulation,
    /// Each actor has a thread. The host, the picture and the camera stay live during a slow step.
    #[default]
    Actors,
}

impl Mode {
    /// Every mode.
    pub const ALL: &[Self] = &[Self::MainThread, Self::WorkerRendering, Self::SplitSimulation, Self::Actors];

    /// Its name on the command line.
    pub const fn name(self) -> &'static str {
        match self {
            Self::MainThread => "main-thread",
            Self::WorkerRendering => "worker-rendering",
            Self::SplitSimulation => "split-simulation",
            Self::Actors => "actors",
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Mode {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.iter().copied().find(|mode| mode.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|mode| mode.name()).collect();
            Error::new(ErrorCode::InvalidValue, format!("{name:?} is not a mode. The modes are {}", names.join(", ")))
        })
    }
}
