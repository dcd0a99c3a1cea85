//! The file format of snapshots, recordings and packages: a signature, a version, and then entries that are each checked on
//! their own, so that a file which was cut short can be told from one that is damaged.

mod delta;
mod entries;
mod package;
mod recording;
mod snapshots;
mod state;
mod stored_data;

use fourfold_core::content_store::{ContentStore, Fidelity};
use fourfold_core::{Result, codec};
use fourfold_graph::damaged;
use fourfold_protocol::ResolvedInput;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use xxhash_rust::xxh3::xxh3_64;

use super::World;

use crate::input::{Input, Pointing};
pub(crate) use delta::Base;
use entries::Entries;
pub(crate) use package::{read_package, write_package};
pub use recording::Recording;
pub(crate) use recording::{Bookmark, Cursor, Item};
pub(crate) use state::{Code, Loaded, load, unpack};

/// The most that one entry may hold, once it is unpacked.
const ENTRY_LIMIT: usize = 2 << 30;
/// How each signature begins.
pub(crate) const SIGNATURE_STEM: &[u8] = b"4FOLD";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Snapshot,
    Recording,
    Package,
}

impl Kind {
    fn signature(self) -> &'static [u8; 8] {
        match self {
            Self::Snapshot => b"4FOLDSNP",
            Self::Recording => b"4FOLDREC",
            Self::Package => b"4FOLDPKG",
        }
    }

    /// That of the format which is written.
    fn version(self) -> u32 {
        match self {
            Self::Snapshot | Self::Package => 1,
            Self::Recording => 2,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Snapshot => "snapshot",
            Self::Recording => "recording",
            Self::Package => "package",
        }
    }
}

/// What was done to a world between two steps.
#[derive(Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "the large variant is the usual one")]
pub(crate) enum Cause {
    Input(ResolvedInput),
    Command {
        name: String,
        bytes: ByteBuf,
    },
    /// What was left by input that met something transient, and changed nothing else.
    Held(Box<(Input, Pointing)>),
}

/// The controls as handlers and systems could read them.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pace {
    pub(crate) paused: bool,
    pub(crate) time_scale: f64,
    /// The first step of the world's history. Version 1 lacks it, and has the steps that were run in the past instead.
    #[serde(default)]
    pub(crate) history_start: Option<u64>,
}

impl Pace {
    pub(crate) fn of(world: &World) -> Self {
        let (paused, time_scale) = (world.controls.paused, world.controls.time_scale);
        Self { paused, time_scale, history_start: Some(world.history_start()) }
    }

    pub(crate) fn apply(self, world: &mut World) {
        (world.controls.paused, world.controls.time_scale) = (self.paused, self.time_scale);
        world.recorded_history = self.history_start;
    }
}

/// How a recorded step stood to the clock and to the frames. It does not affect a replay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StepTiming {
    /// How many frames were drawn, in all views, since the step before began.
    pub frames: u32,
    /// The simulated seconds that were given up in that time, because steps could not keep up.
    pub dropped_time: f64,
}

/// A world's two digests.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Digests {
    pub(crate) hash: u64,
    pub(crate) checksum: u32,
}

impl Digests {
    pub(crate) fn of(world: &World) -> Self {
        Self { hash: world.state_hash(), checksum: world.checksum() }
    }
}

#[derive(Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "few are held at once")]
pub(crate) enum Entry {
    /// The first entry: what wrote the file.
    Origin {
        fourfold: String,
        solvers: Vec<String>,
    },
    /// A mesh, a texture or a clip, packed. It comes before the first entry that refers to it.
    Content {
        id: u64,
        packed: ByteBuf,
    },
    Snapshot(ByteBuf),
    /// In a recording, a snapshot as a packed difference from the latest whole one.
    SnapshotDifference(ByteBuf),
    /// In version 1.
    Cause(Cause),
    /// A packed list of causes, each after its pace.
    Causes(ByteBuf),
    /// The name of a type of command, before the first that it has.
    CommandType(String),
    /// The state that an edit or a stay in the past left, as a packed difference from the latest snapshot, and how
    /// much work was waiting for the end of the next step.
    State {
        packed: ByteBuf,
        waiting: usize,
    },
    Pace(Pace),
    /// That of each step from here on.
    Timing(StepTiming),
    /// The world was changed in a way that is not in the file.
    Edit,
    Step(Digests),
    /// A step at whose end the world went into its past. The next state is what came of that.
    UncheckedStep(Digests),
    End(Digests),
    /// One of the files that a package carries.
    File {
        path: String,
        packed: ByteBuf,
    },
    /// The last entry of a package: the text of its scene.
    Scene(ByteBuf),
}

pub(crate) fn pack(bytes: &[u8]) -> Result<ByteBuf> {
    fourfold_core::require!(bytes.len() <= ENTRY_LIMIT, "its state or one of its assets is over the limit of 2 GiB");
    Ok(lz4_flex::compress_prepend_size(bytes).into())
}

pub(crate) fn inflate(packed: &[u8]) -> Result<Vec<u8>> {
    if claimed_size(packed)? > ENTRY_LIMIT.min(packed.len().saturating_mul(256)) as u64 {
        return Err(damaged("an entry claims more than it can hold"));
    }
    lz4_flex::decompress_size_prepended(packed).map_err(damaged)
}

pub(crate) struct Writer {
    bytes: Vec<u8>,
    pub(crate) content_store: ContentStore,
}

impl Writer {
    pub(crate) fn new(kind: Kind, world: &World) -> Self {
        let mut writer = Self::bare(kind);
        let solvers = world.solvers().map(|solver| format!("{} {}", solver.name, solver.version)).collect();
        writer
            .write(&Entry::Origin { fourfold: env!("CARGO_PKG_VERSION").into(), solvers })
            .expect("text can be written");
        writer
    }

    fn bare(kind: Kind) -> Self {
        let mut content_store = ContentStore::default();
        content_store.keeps_live_pictures = kind == Kind::Snapshot;
        Self { bytes: [&kind.signature()[..], &kind.version().to_le_bytes()].concat(), content_store }
    }

    /// An entry is its length, a check of that, a check of its content, and the content.
    pub(crate) fn write(&mut self, entry: &Entry) -> Result<()> {
        let content = codec::encode(entry)?;
        let length = (content.len() as u32).to_le_bytes();
        let checks = [&length[..], &content].map(|bytes| (xxh3_64(bytes) as u32).to_le_bytes());
        [&length[..], &checks[0], &checks[1], &content].into_iter().for_each(|part| self.bytes.extend(part));
        Ok(())
    }

    /// Writes the content that has been serialised with its content store for the first time.
    pub(crate) fn write_content(&mut self) -> Result<()> {
        for (id, content) in self.content_store.take_fresh().collect::<Vec<_>>() {
            self.write(&Entry::Content { id, packed: pack(&content)? })?;
        }
        Ok(())
    }

    /// Writes the content that a world refers to, and gives the bytes of its state.
    pub(crate) fn encode_state(&mut self, world: &World) -> Result<Vec<u8>> {
        let state = self.content_store.lend(|| state::encode(world));
        self.write_content().and(state)
    }

    /// As [`Self::snapshot`], after a check that each of the application's values can be read again.
    pub(crate) fn checked_snapshot(&mut self, world: &World) -> Result<Vec<u8>> {
        world.check_stored(Fidelity::Readable).and_then(|()| self.snapshot(world))
    }

    /// Returns the state as it was before it was packed.
    pub(crate) fn snapshot(&mut self, world: &World) -> Result<Vec<u8>> {
        let state = self.encode_state(world)?;
        self.write(&Entry::Snapshot(pack(&state)?)).map(|()| state)
    }

    /// What has been written since the last call.
    pub(crate) fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.bytes)
    }
}

fn claimed_size(packed: &[u8]) -> Result<u64> {
    Ok(lz4_flex::block::uncompressed_size(packed).map_err(damaged)?.0 as u64)
}

/// How many bytes the entries of a snapshot unpack to.
pub(crate) fn unpacked_size(bytes: &[u8]) -> Result<u64> {
    let mut total = 0;
    walk(bytes, Kind::Snapshot, |entry| match entry {
        Entry::Content { packed, .. } | Entry::Snapshot(packed) => claimed_size(&packed).map(|size| total += size),
        _ => Ok(()),
    })?;
    Ok(total)
}

/// Gives `take` each whole entry.
fn walk(bytes: &[u8], kind: Kind, mut take: impl FnMut(Entry) -> Result<()>) -> Result<()> {
    let mut entries = Entries::open(bytes, kind)?;
    while let Some(entry) = entries.next()? {
        take(entry)?;
    }
    Ok(())
}

pub(crate) fn read_snapshot(bytes: &[u8]) -> Result<(ContentStore, ByteBuf)> {
    let (mut content_store, mut found) = (ContentStore::default(), None);
    walk(bytes, Kind::Snapshot, |entry| {
        match entry {
            Entry::Content { id, packed } => content_store.insert_encoded(id, &inflate(&packed)?),
            Entry::Snapshot(packed) => found = Some(packed),
            _ => {}
        }
        Ok(())
    })?;
    Ok((content_store, found.ok_or_else(|| damaged("it is cut short"))?))
}

impl World {
    /// Refuses one of the application's values that its bytes would not give back.
    pub(crate) fn check_stored(&self, fidelity: Fidelity) -> Result<()> {
        self.graph.stores.all().try_for_each(|store| store.check_stored(fidelity))?;
        self.resources.check_stored(fidelity)
    }
}
