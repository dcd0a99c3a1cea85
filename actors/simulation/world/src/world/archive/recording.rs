//! A recording that is open for reading. Only an index of it is in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::{fmt, io};

use fourfold_core::content_store::ContentStore;
use fourfold_core::{Result, codec};
use fourfold_graph::damaged;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde_bytes::ByteBuf;

use super::entries::{Entries, unreadable};
use super::{Base, Cause, Digests, Entry, Kind, Pace, StepTiming, inflate};

trait Storage: Read + Seek + Send {}

impl<T: Read + Seek + Send> Storage for T {}

/// One of many readers of the same bytes.
#[derive(Clone)]
struct Reader {
    storage: Arc<Mutex<dyn Storage>>,
    offset: u64,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut storage = self.storage.lock();
        storage.seek(SeekFrom::Start(self.offset))?;
        storage.read(buffer).inspect(|&count| self.offset += count as u64)
    }
}

impl Reader {
    fn buffered(&self, offset: u64) -> BufReader<Self> {
        BufReader::with_capacity(1 << 16, Self { offset, ..self.clone() })
    }

    fn entries(&self, offset: u64) -> Entries<BufReader<Self>> {
        Entries::resume(self.buffered(offset), offset)
    }
}

fn changed() -> fourfold_core::Error {
    damaged("the file has changed since it was opened")
}

/// A place between two entries, with the pace there.
#[derive(Clone, Copy)]
pub(crate) struct Bookmark {
    offset: u64,
    pace: Pace,
}

/// What a player acts on.
pub(crate) enum Item {
    Cause(Pace, Box<Cause>),
    /// `base` is the count of steps before the snapshot that it differs from.
    State {
        base: u64,
        packed: ByteBuf,
        waiting: usize,
    },
    Step {
        pace: Pace,
        digests: Digests,
        is_checked: bool,
    },
    End(Digests),
    /// The end of a recording that was not finished.
    Cut,
}

/// Reads items in turn.
pub(crate) struct Cursor {
    index: Arc<Index>,
    entries: Entries<BufReader<Reader>>,
    pace: Pace,
    /// What is left of an entry that has many.
    causes: std::vec::IntoIter<(Pace, Cause)>,
}

impl Cursor {
    /// It is right only after a step.
    pub(crate) fn bookmark(&self) -> Bookmark {
        Bookmark { offset: self.entries.offset, pace: self.pace }
    }

    pub(crate) fn next(&mut self) -> Result<Item> {
        loop {
            if let Some((pace, cause)) = self.causes.next() {
                return Ok(Item::Cause(pace, Box::new(cause)));
            }
            let (pace, offset) = (self.pace, self.entries.offset);
            if offset >= self.index.length {
                return Ok(Item::Cut);
            }
            match self.entries.next()?.ok_or_else(changed)? {
                Entry::Pace(pace) => self.pace = pace,
                Entry::Causes(packed) => self.causes = codec::decode::<Vec<_>>(&inflate(&packed)?)?.into_iter(),
                Entry::Cause(cause) => return Ok(Item::Cause(pace, Box::new(cause))),
                Entry::State { packed, waiting } => {
                    let base = self.index.snapshots.iter().rfind(|(_, bookmark)| bookmark.offset < offset);
                    return Ok(Item::State { base: base.map_or(0, |(&steps, _)| steps), packed, waiting });
                }
                Entry::Step(digests) => return Ok(Item::Step { pace, digests, is_checked: true }),
                Entry::UncheckedStep(digests) => return Ok(Item::Step { pace, digests, is_checked: false }),
                Entry::End(digests) => return Ok(Item::End(digests)),
                _ => {}
            }
        }
    }
}

struct Index {
    reader: Reader,
    /// The version of fourfold that made it.
    version: String,
    solvers: Vec<String>,
    steps: u64,
    /// Where its last whole entry ends.
    length: u64,
    /// By the count of steps before each.
    snapshots: BTreeMap<u64, Bookmark>,
    /// Where those begin that are whole.
    whole_snapshots: BTreeSet<u64>,
    /// Where each mesh, texture and clip is, by its digest.
    contents: FxHashMap<u64, u64>,
    commands: BTreeSet<String>,
    first_edit: Option<u64>,
    /// It has none if it was cut short.
    final_hash: Option<u64>,
    /// They are read when the first is asked for.
    hashes: OnceLock<Vec<Digests>>,
}

/// A recorded run: its starting world, what was done to it before each step, and its digests after each. Clones share
/// it. Steps are counted from the start of the recording.
#[derive(Clone)]
pub struct Recording(Arc<Index>);

impl Recording {
    /// Opens a file of any length, and reads it through once to check it. It stays open, and is read again as it is played.
    /// One whose process was killed, or whose machine lost power, holds the steps that reached the disk.
    ///
    /// # Errors
    ///
    /// The file cannot be read, is damaged, is not a recording, or is in a newer format.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let opened = File::open(path.as_ref()).map_err(unreadable).and_then(Self::index);
        opened.map_err(|error| error.context(format_args!("cannot open {}", path.as_ref().display())))
    }

    /// Reads what such a file holds.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::index(io::Cursor::new(bytes.to_vec()))
    }

    fn index(storage: impl Storage + 'static) -> Result<Self> {
        let reader = Reader { storage: Arc::new(Mutex::new(storage)), offset: 0 };
        let mut entries = Entries::open(reader.buffered(0), Kind::Recording)?;
        let (version, solvers, steps, length, snapshots, contents, commands, first_edit, final_hash, hashes) =
            Default::default();
        let mut index = Index {
            reader,
            version,
            solvers,
            steps,
            length,
            snapshots,
            whole_snapshots: BTreeSet::new(),
            contents,
            commands,
            first_edit,
            final_hash,
            hashes,
        };
        let mut here =
            Bookmark { offset: entries.offset, pace: Pace { paused: false, time_scale: 1.0, history_start: None } };
        while index.final_hash.is_none()
            && let Some(entry) = entries.next()?
        {
            match entry {
                Entry::Origin { fourfold, solvers } => (index.version, index.solvers) = (fourfold, solvers),
                Entry::Content { id, .. } => _ = index.contents.insert(id, here.offset),
                Entry::Snapshot(_) => {
                    index.snapshots.insert(index.steps, here);
                    index.whole_snapshots.insert(here.offset);
                }
                Entry::SnapshotDifference(_) => _ = index.snapshots.insert(index.steps, here),
                Entry::Pace(pace) => here.pace = pace,
                Entry::CommandType(name) | Entry::Cause(Cause::Command { name, .. }) => _ = index.commands.insert(name),
                Entry::Edit => _ = index.first_edit.get_or_insert(index.steps),
                Entry::Step(_) | Entry::UncheckedStep(_) => index.steps += 1,
                Entry::End(digests) => index.final_hash = Some(digests.hash),
                _ => {}
            }
            (here.offset, index.length) = (entries.offset, entries.offset);
        }
        if !index.snapshots.contains_key(&0) {
            return Err(damaged("it is cut short before its starting world"));
        }
        Ok(Self(Arc::new(index)))
    }

    /// Whether a file that begins with these bytes is a recording, of any version.
    #[doc(hidden)]
    pub fn has_signature(start: &[u8]) -> bool {
        start.starts_with(Kind::Recording.signature())
    }

    pub(crate) fn commands(&self) -> impl Iterator<Item = &str> {
        self.0.commands.iter().map(String::as_str)
    }

    /// A content store that reads its meshes, textures and clips as they are asked for.
    pub(crate) fn content_store(&self) -> ContentStore {
        let index = self.0.clone();
        ContentStore::reading_from(Arc::new(move |id| {
            let Some(&offset) = index.contents.get(&id) else { return Ok(None) };
            let Some(Entry::Content { packed, .. }) = index.reader.entries(offset).next()? else {
                return Err(changed());
            };
            inflate(&packed).map(Some)
        }))
    }

    /// The latest snapshot that has at most so many steps before it, with their count.
    pub(crate) fn snapshot_before(&self, steps: u64) -> (u64, Bookmark) {
        let latest = self.0.snapshots.range(..=steps).next_back();
        latest.map(|(&at, &bookmark)| (at, bookmark)).expect("it has a starting world")
    }

    /// The bytes of the state in a snapshot.
    pub(crate) fn state_at(&self, snapshot: Bookmark) -> Result<Vec<u8>> {
        let entry_at = |offset: u64| self.0.reader.entries(offset).next()?.ok_or_else(changed);
        let whole = self.0.whole_snapshots.range(..=snapshot.offset).next_back();
        let &whole = whole.ok_or_else(|| damaged("its starting world is not whole"))?;
        let Entry::Snapshot(packed) = entry_at(whole)? else { return Err(changed()) };
        if whole == snapshot.offset {
            return inflate(&packed);
        }
        let Entry::SnapshotDifference(difference) = entry_at(snapshot.offset)? else { return Err(changed()) };
        Base::new(inflate(&packed)?).restore(&inflate(&difference)?)
    }

    pub(crate) fn cursor(&self, Bookmark { offset, pace }: Bookmark) -> Cursor {
        Cursor { index: self.0.clone(), entries: self.0.reader.entries(offset), pace, causes: Default::default() }
    }

    /// How many steps it holds.
    pub fn steps(&self) -> u64 {
        self.0.steps
    }

    /// The version of fourfold that made it. In any other, a replay follows it as closely as it can.
    pub fn version(&self) -> &str {
        &self.0.version
    }

    /// The solvers that the program which made it had, such as `rapier3d 0.36.1`.
    pub fn solvers(&self) -> impl Iterator<Item = &str> {
        self.0.solvers.iter().map(String::as_str)
    }

    /// Whether the run came to an end, and was not killed or failed.
    pub fn is_complete(&self) -> bool {
        self.0.final_hash.is_some()
    }

    /// The state's hash at its end, after whatever followed the last step, if it is complete.
    pub fn final_hash(&self) -> Option<u64> {
        self.0.final_hash
    }

    /// How many steps had run when an edit first added code, such as a system, which a recording cannot hold. A replay
    /// diverges where that code first changed the state.
    pub fn first_edit(&self) -> Option<u64> {
        self.0.first_edit
    }

    /// The timing of each step in turn, which it reads as it goes. It is all zeros in a recording of format 1.
    pub fn timings(&self) -> impl Iterator<Item = StepTiming> + use<> {
        let (mut entries, mut latest) =
            (self.0.reader.entries(self.snapshot_before(0).1.offset), StepTiming::default());
        let timings = std::iter::from_fn(move || entries.next().ok()?).filter_map(move |entry| {
            if let Entry::Timing(timing) = entry {
                latest = timing;
            }
            matches!(entry, Entry::Step(_) | Entry::UncheckedStep(_)).then_some(latest)
        });
        timings.take(self.steps() as usize)
    }

    /// For each frame that was drawn up to the last step, how many steps had begun since the frame before.
    pub fn steps_per_frame(&self) -> impl Iterator<Item = u64> + use<> {
        let mut steps = 0;
        self.timings().flat_map(move |StepTiming { frames, .. }| {
            let before = steps;
            steps = if frames == 0 { steps + 1 } else { 1 };
            (0..frames).map(move |frame| if frame == 0 { before } else { 0 })
        })
    }

    /// The [`state_hash`](crate::World::state_hash) after a count of steps, from 1 up. The first call reads them all.
    pub fn state_hash(&self, step: u64) -> Option<u64> {
        self.digests(step).map(|digests| digests.hash)
    }

    /// The steps after which it has the whole state, from 0 up.
    pub fn stored_steps(&self) -> impl Iterator<Item = u64> {
        self.0.snapshots.keys().copied()
    }

    /// The first of those that is not before a step.
    pub(crate) fn snapshot_after(&self, step: u64) -> Option<(u64, Bookmark)> {
        self.0.snapshots.range(step..).next().map(|(&at, &bookmark)| (at, bookmark))
    }

    pub(crate) fn digests(&self, step: u64) -> Option<Digests> {
        let read = || {
            let mut entries = self.0.reader.entries(self.snapshot_before(0).1.offset);
            let hashes = std::iter::from_fn(|| entries.next().ok()?).filter_map(|entry| match entry {
                Entry::Step(digests) | Entry::UncheckedStep(digests) => Some(digests),
                _ => None,
            });
            hashes.take(self.steps() as usize).collect()
        };
        self.0.hashes.get_or_init(read).get(usize::try_from(step.checked_sub(1)?).ok()?).copied()
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recording").field("steps", &self.steps()).finish_non_exhaustive()
    }
}
