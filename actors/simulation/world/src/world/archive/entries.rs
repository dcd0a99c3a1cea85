//! Reading the entries of a file in turn.

use std::io;
use std::io::{BufRead, Read};

use fourfold_core::{Error, ErrorCode, Result, codec};
use fourfold_graph::damaged;
use xxhash_rust::xxh3::xxh3_64;

use super::{Entry, Kind};

/// The bytes of a file's signature and version, and those of an entry's length and checks.
const HEADING: usize = 12;

pub(super) fn unreadable(error: io::Error) -> Error {
    Error::new(ErrorCode::Io, "it cannot be read").caused_by(error)
}

pub(super) struct Entries<R> {
    reader: R,
    /// Where in the file the next entry begins.
    pub(super) offset: u64,
    buffer: Vec<u8>,
}

impl<R: BufRead> Entries<R> {
    /// Checks the signature and the version.
    pub(super) fn open(reader: R, kind: Kind) -> Result<Self> {
        let mut entries = Self::resume(reader, HEADING as u64);
        entries.fill(HEADING as u64)?;
        check_heading(&entries.buffer, kind).map(|()| entries)
    }

    /// For a reader that is at the start of an entry.
    pub(super) fn resume(reader: R, offset: u64) -> Self {
        Self { reader, offset, buffer: Vec::new() }
    }

    /// Reads so many bytes into the buffer, and returns whether the file had them.
    fn fill(&mut self, count: u64) -> Result<bool> {
        self.buffer.clear();
        self.buffer.shrink_to(1 << 16);
        Ok(self.reader.by_ref().take(count).read_to_end(&mut self.buffer).map_err(unreadable)? as u64 == count)
    }

    /// The next entry, or `None` where the file ends, was cut off, or has only zeros left, as after a power cut.
    pub(super) fn next(&mut self) -> Result<Option<Entry>> {
        if !self.fill(HEADING as u64)? {
            return Ok(None);
        }
        let [length, of_length, of_content] = [0, 1, 2].map(|part| self.buffer.as_chunks::<4>().0[part]);
        let agrees = |part: &[u8], expected| xxh3_64(part) as u32 == u32::from_le_bytes(expected);
        if !agrees(&length, of_length) {
            return self.end_at_zeros();
        }
        let length = u64::from(u32::from_le_bytes(length));
        if !self.fill(length)? {
            return Ok(None);
        }
        if !agrees(&self.buffer, of_content) {
            return self.end_at_zeros();
        }
        self.offset += HEADING as u64 + length;
        codec::decode(&self.buffer).map(Some)
    }

    /// What is in the buffer has failed its check. That is damage, unless zeros run from within it to the end of the file.
    fn end_at_zeros(&mut self) -> Result<Option<Entry>> {
        let mut is_zeros = self.buffer.last() == Some(&0);
        while is_zeros {
            let has_more = self.fill(1 << 16)?;
            is_zeros = self.buffer.iter().all(|&byte| byte == 0);
            if is_zeros && !has_more {
                return Ok(None);
            }
        }
        Err(damaged(format_args!("the entry at byte {} fails its check", self.offset)))
    }
}

fn check_heading(bytes: &[u8], kind: Kind) -> Result<()> {
    if bytes.len() < HEADING && kind.signature().iter().zip(bytes).all(|(a, b)| a == b) {
        return Err(damaged(if bytes.is_empty() { "it is empty" } else { "it is cut off" }));
    }
    let Some(version) = bytes.strip_prefix(kind.signature()).and_then(<[u8]>::first_chunk) else {
        let other = [Kind::Snapshot, Kind::Recording, Kind::Package]
            .into_iter()
            .find(|&other| other != kind && bytes.starts_with(other.signature()));
        let found = other.map(|other| format!(", but a {}", other.name())).unwrap_or_default();
        return Err(Error::new(ErrorCode::InvalidData, format!("it is not a fourfold {}{found}", kind.name())));
    };
    match (u32::from_le_bytes(*version), kind.version()) {
        (0, _) => Err(damaged("its version is 0")),
        (newer, ours) if newer > ours => {
            let message = format!("it is in format {newer}, and this version of fourfold reads up to {ours}");
            Err(Error::new(ErrorCode::UnsupportedVersion, message))
        }
        _ => Ok(()),
    }
}
