//! A recording that has been read.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use fourfold_messages::shelf::Shelf;
use fourfold_messages::{Error, ErrorCode, Result};
use serde_bytes::ByteBuf;

use super::{Cause, Digests, Entry, Kind, Pace, damaged, read};

pub(crate) const SIZE_LIMIT: u64 = 4 << 30;

pub(crate) struct Step {
    /// What came before it.
    pub(crate) causes: Range<usize>,
    pub(crate) pace: Pace,
    pub(crate) digests: Digests,
}

#[derive(Default)]
pub(crate) struct Content {
    /// The version of fourfold that made it.
    pub(crate) version: String,
    solvers: Vec<String>,
    pub(crate) shelf: Shelf,
    /// By the count of steps before each.
    pub(crate) snapshots: BTreeMap<u64, ByteBuf>,
    pub(crate) causes: Vec<(Pace, Cause)>,
    pub(crate) steps: Vec<Step>,
    pub(crate) commands: BTreeSet<String>,
    pub(crate) first_edit: Option<u64>,
    pub(crate) end: Option<Digests>,
}

/// A recorded run: its starting world, what was done to it before each step, and its digests after each. Clones share
/// it. Steps are counted from the start of the recording.
#[derive(Clone)]
pub struct Recording(pub(crate) Arc<Content>);

impl Recording {
    /// Reads a file, or the first 4 GiB of it. One whose process was killed holds the steps up to the kill.
    ///
    /// # Errors
    ///
    /// The file cannot be read, is damaged, is not a recording, or is in a newer format.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        let unreadable = |error| Error::new(ErrorCode::Io, "it cannot be read").caused_by(error);
        let opened = std::fs::File::open(path).map_err(unreadable).and_then(|mut file| {
            // The signature first, so that a large file of another kind is refused at once.
            file.by_ref().take(12).read_to_end(&mut bytes).map_err(unreadable)?;
            read(&bytes, Kind::Recording, drop)?;
            file.take(SIZE_LIMIT).read_to_end(&mut bytes).map_err(unreadable)?;
            Self::from_bytes(&bytes)
        });
        opened.map_err(|error| error.context(format_args!("cannot open {}", path.display())))
    }

    /// Reads what such a file holds.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (mut content, mut pace) = (Content::default(), Pace { paused: false, time_scale: 1.0 });
        content.shelf = read(bytes, Kind::Recording, |entry| {
            let played = content.steps.len() as u64;
            match entry {
                Entry::Origin { fourfold, solvers } => (content.version, content.solvers) = (fourfold, solvers),
                Entry::Snapshot(packed) => _ = content.snapshots.insert(played, packed),
                Entry::Pace(new) => pace = new,
                Entry::Cause(cause) => {
                    if let Cause::Command { name, .. } = &cause {
                        content.commands.insert(name.clone());
                    }
                    content.causes.push((pace, cause));
                }
                Entry::Edit => _ = content.first_edit.get_or_insert(played),
                Entry::Step(digests) => {
                    let causes = content.steps.last().map_or(0, |step| step.causes.end)..content.causes.len();
                    content.steps.push(Step { causes, pace, digests });
                }
                Entry::End(digests) => content.end = Some(digests),
                Entry::Content { .. } | Entry::File { .. } | Entry::Scene(_) => {}
            }
        })?;
        if !content.snapshots.contains_key(&0) {
            return Err(damaged("it is cut short before its starting world"));
        }
        Ok(Self(Arc::new(content)))
    }

    /// How many steps it holds.
    pub fn steps(&self) -> u64 {
        self.0.steps.len() as u64
    }

    /// The version of fourfold that made it. In any other, a replay follows it as closely as it can.
    pub fn version(&self) -> &str {
        &self.0.version
    }

    /// The solvers that it was made with, such as `rapier3d 0.36.1`.
    pub fn solvers(&self) -> impl Iterator<Item = &str> {
        self.0.solvers.iter().map(String::as_str)
    }

    /// Whether the run came to an end, and was not killed or failed.
    pub fn is_complete(&self) -> bool {
        self.0.end.is_some()
    }

    /// How many steps had run when the world was first changed by an edit, which a recording cannot hold. Unless that
    /// changed no state, a replay diverges there.
    pub fn first_edit(&self) -> Option<u64> {
        self.0.first_edit
    }

    /// The [`state_hash`](crate::World::state_hash) after a count of steps, from 1 up.
    pub fn state_hash(&self, step: u64) -> Option<u64> {
        Some(self.0.steps.get(usize::try_from(step.checked_sub(1)?).ok()?)?.digests.hash)
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recording").field("steps", &self.steps()).finish_non_exhaustive()
    }
}
