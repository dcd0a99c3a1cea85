//! The file format of snapshots, recordings and packages: a signature, a version, and then entries that are each checked on
//! their own, so that a file which was cut short can be told from one that is damaged.

mod package;
mod recording;
mod state;

use fourfold_messages::shelf::Shelf;
use fourfold_messages::{Error, ErrorCode, ResolvedInput, Result, codec};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use xxhash_rust::xxh3::xxh3_64;

pub(crate) use package::{read_package, write_package};
pub use recording::Recording;
pub(crate) use recording::SIZE_LIMIT;
pub(crate) use state::{Code, Loaded, unpack};

use crate::World;

const VERSION: u32 = 1;
/// The most that one entry may hold, once it is unpacked.
const ENTRY_LIMIT: usize = 2 << 30;
/// How each signature begins.
pub(crate) const SIGNATURE_STEM: &[u8] = b"4FOLD";
const HEADING: usize = 12;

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
pub(crate) enum Cause {
    Input(ResolvedInput),
    Command { name: String, bytes: ByteBuf },
}

/// The controls as handlers and systems could read them.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pace {
    pub(crate) paused: bool,
    pub(crate) time_scale: f64,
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
    Cause(Cause),
    Pace(Pace),
    /// The world was changed in a way that is not in the file.
    Edit,
    Step(Digests),
    End(Digests),
    /// One of the files that a package carries.
    File {
        path: String,
        packed: ByteBuf,
    },
    /// The last entry of a package: the text of its scene.
    Scene(ByteBuf),
}

pub(crate) fn damaged(what: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::InvalidData, format!("it is damaged: {what}"))
}

fn pack(bytes: &[u8]) -> Result<ByteBuf> {
    fourfold_messages::require!(
        bytes.len() <= ENTRY_LIMIT,
        "its state or one of its assets is over the limit of 2 GiB"
    );
    Ok(lz4_flex::compress_prepend_size(bytes).into())
}

fn inflate(packed: &[u8]) -> Result<Vec<u8>> {
    if claimed_size(packed)? > ENTRY_LIMIT.min(packed.len().saturating_mul(256)) as u64 {
        return Err(damaged("an entry claims more than it can hold"));
    }
    lz4_flex::decompress_size_prepended(packed).map_err(damaged)
}

pub(crate) struct Writer {
    bytes: Vec<u8>,
    pub(crate) shelf: Shelf,
    /// How many bytes have been taken.
    pub(crate) taken: u64,
}

impl Writer {
    pub(crate) fn new(kind: Kind) -> Self {
        let mut writer = Self::bare(kind);
        let solvers =
            [fourfold_solver::Dimension::Two, fourfold_solver::Dimension::Three].map(fourfold_solver::capabilities);
        let solvers = solvers.iter().map(|solver| format!("{} {}", solver.name, solver.version)).collect();
        writer
            .write(&Entry::Origin { fourfold: env!("CARGO_PKG_VERSION").into(), solvers })
            .expect("text can be written");
        writer
    }

    fn bare(kind: Kind) -> Self {
        Self { bytes: [&kind.signature()[..], &VERSION.to_le_bytes()].concat(), shelf: Shelf::default(), taken: 0 }
    }

    /// An entry is its length, a check of that, a check of its content, and the content.
    pub(crate) fn write(&mut self, entry: &Entry) -> Result<()> {
        let content = codec::encode(entry)?;
        let length = (content.len() as u32).to_le_bytes();
        let checks = [&length[..], &content].map(|bytes| (xxh3_64(bytes) as u32).to_le_bytes());
        [&length[..], &checks[0], &checks[1], &content].into_iter().for_each(|part| self.bytes.extend(part));
        Ok(())
    }

    /// Writes what `make` gives, after whatever content it is the first to refer to.
    pub(crate) fn write_with(&mut self, make: impl FnOnce() -> Result<Entry>) -> Result<()> {
        let entry = self.shelf.lend(make);
        for (id, content) in self.shelf.take_fresh().collect::<Vec<_>>() {
            self.write(&Entry::Content { id, packed: pack(&content)? })?;
        }
        self.write(&entry?)
    }

    pub(crate) fn snapshot(&mut self, world: &World) -> Result<()> {
        self.write_with(|| Ok(Entry::Snapshot(pack(&state::encode(world)?)?)))
    }

    /// What has been written since the last call.
    pub(crate) fn take(&mut self) -> Vec<u8> {
        self.taken += self.bytes.len() as u64;
        std::mem::take(&mut self.bytes)
    }
}

/// Gives `take` each whole entry but content, which goes on the shelf that is returned.
fn read(bytes: &[u8], kind: Kind, mut take: impl FnMut(Entry)) -> Result<Shelf> {
    let mut shelf = Shelf::default();
    walk(bytes, kind, |entry| match entry {
        Entry::Content { id, packed } => inflate(&packed).map(|content| shelf.stock(id, &content)),
        entry => {
            take(entry);
            Ok(())
        }
    })?;
    Ok(shelf)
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
    if bytes.len() < HEADING && kind.signature().iter().zip(bytes).all(|(a, b)| a == b) {
        return Err(damaged(if bytes.is_empty() { "it is empty" } else { "it is cut off" }));
    }
    let Some((version, mut rest)) = bytes.strip_prefix(kind.signature()).and_then(<[u8]>::split_first_chunk) else {
        let other = [Kind::Snapshot, Kind::Recording, Kind::Package]
            .into_iter()
            .find(|&other| other != kind && bytes.starts_with(other.signature()));
        let found = other.map(|other| format!(", but a {}", other.name())).unwrap_or_default();
        return Err(Error::new(ErrorCode::InvalidData, format!("it is not a fourfold {}{found}", kind.name())));
    };
    match u32::from_le_bytes(*version) {
        VERSION => {}
        0 => return Err(damaged("its version is 0")),
        newer => {
            let message = format!("it is in format {newer}, and this version of fourfold reads up to {VERSION}");
            return Err(Error::new(ErrorCode::UnsupportedVersion, message));
        }
    }
    while let Some((heading, after)) = rest.split_first_chunk::<HEADING>() {
        let ([length, of_length, of_content], _) = heading.as_chunks::<4>() else { break };
        let check = |part: &[u8], expected: &[u8; 4]| {
            let agrees = xxh3_64(part) as u32 == u32::from_le_bytes(*expected);
            agrees
                .then_some(())
                .ok_or_else(|| damaged(format_args!("the entry at byte {} fails its check", bytes.len() - rest.len())))
        };
        check(length, of_length)?;
        let Some((content, after)) = after.split_at_checked(u32::from_le_bytes(*length) as usize) else { break };
        check(content, of_content)?;
        take(codec::decode(content)?)?;
        rest = after;
    }
    Ok(())
}

pub(crate) fn read_snapshot(bytes: &[u8]) -> Result<(Shelf, ByteBuf)> {
    let mut found = None;
    let shelf = read(bytes, Kind::Snapshot, |entry| {
        if let Entry::Snapshot(packed) = entry {
            found = Some(packed);
        }
    })?;
    Ok((shelf, found.ok_or_else(|| damaged("it is cut short"))?))
}
