//! The files that hold a running world: snapshots and recordings.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use fourfold::{Error, ErrorCode, Recording, RecordingReader, Result, Snapshot, World};

use crate::reading::Reading;

/// Any file, as far as it is a world.
pub(crate) enum Stored {
    Scene(Box<World>),
    Snapshot(Snapshot),
    Recording(Box<RecordingReader>),
}

/// The first bytes of a file. One that cannot be read has none, and whatever loads it says why.
fn signature(file: &Path) -> [u8; 8] {
    let mut start = [0; 8];
    _ = File::open(file).and_then(|mut file| file.read_exact(&mut start));
    start
}

pub(crate) fn is_recording(file: &Path) -> bool {
    Recording::has_signature(&signature(file))
}

pub(crate) fn is_snapshot(file: &Path) -> bool {
    Snapshot::has_signature(&signature(file))
}

pub(crate) fn read_recording(file: &Path) -> Result<RecordingReader> {
    let reader = RecordingReader::new(Recording::load(file)?, &World::new());
    reader.map_err(|error| error.context(format_args!("cannot open {}", file.display())))
}

impl Stored {
    pub(crate) fn load(file: &Path, reading: &Reading) -> Result<Self> {
        if is_recording(file) {
            return read_recording(file).map(|reader| Self::Recording(Box::new(reader)));
        }
        if !is_snapshot(file) {
            return reading.load(file)?.world().map(|world| Self::Scene(Box::new(world)));
        }
        let bytes =
            std::fs::read(file).map_err(|error| Error::new(ErrorCode::Io, "it cannot be read").caused_by(error));
        let snapshot = bytes.and_then(|bytes| World::new().read_snapshot(&bytes));
        snapshot.map(Self::Snapshot).map_err(|error| error.context(format_args!("cannot open {}", file.display())))
    }

    /// For a recording, it is that at the step which its reader has got to.
    pub(crate) fn sought_world(&self) -> &World {
        if let Self::Recording(reader) = self { reader.world() } else { self.world() }
    }

    /// For a recording, it is that at its start.
    pub(crate) fn world(&self) -> &World {
        match self {
            Self::Scene(world) => world,
            Self::Snapshot(snapshot) => snapshot.world(),
            Self::Recording(reader) => reader.start(),
        }
    }
}
