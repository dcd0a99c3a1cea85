//! A state's bytes as their difference from an earlier state's.

use fastcdc::v2020::FastCDC;
use fourfold_core::{Result, codec};
use fourfold_graph::damaged;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use xxhash_rust::xxh3::xxh3_64;

use super::ENTRY_LIMIT;

#[derive(Serialize, Deserialize)]
enum Piece {
    /// The start and the end of some of the earlier bytes.
    Old(usize, usize),
    New(ByteBuf),
}

/// Where bytes are cut depends on what they are, so an insertion moves no later cut.
fn chunks(bytes: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    FastCDC::new(bytes, 64, 256, 1024).map(|chunk| (chunk.offset, &bytes[chunk.offset..][..chunk.length]))
}

/// The earlier state.
#[derive(Default)]
pub(crate) struct Base {
    bytes: Vec<u8>,
    /// Where each chunk begins, by its digest. It is filled when it is first needed.
    starts: FxHashMap<u64, usize>,
}

impl Base {
    pub(crate) fn new(bytes: Vec<u8>) -> Self {
        Self { bytes, starts: FxHashMap::default() }
    }

    pub(crate) fn len(&self) -> usize {
        self.bytes.len()
    }

    pub(crate) fn difference(&mut self, state: &[u8]) -> Result<Vec<u8>> {
        if self.starts.is_empty() {
            self.starts = chunks(&self.bytes).map(|(start, chunk)| (xxh3_64(chunk), start)).collect();
        }
        let mut pieces = Vec::new();
        for (_, chunk) in chunks(state) {
            let is_at = |&start: &usize| self.bytes[start..].starts_with(chunk);
            let next = if let Some(&Piece::Old(_, end)) = pieces.last() { Some(end) } else { None };
            let found = next.filter(is_at).or_else(|| self.starts.get(&xxh3_64(chunk)).copied().filter(is_at));
            match (found, pieces.last_mut()) {
                (Some(start), Some(Piece::Old(_, end))) if start == *end => *end += chunk.len(),
                (Some(start), _) => pieces.push(Piece::Old(start, start + chunk.len())),
                (None, Some(Piece::New(bytes))) => bytes.extend(chunk),
                (None, _) => pieces.push(Piece::New(chunk.to_vec().into())),
            }
        }
        codec::encode(&pieces)
    }

    pub(crate) fn restore(&self, difference: &[u8]) -> Result<Vec<u8>> {
        let pieces: Vec<Piece> = codec::decode(difference)?;
        let parts = pieces.iter().map(|piece| match piece {
            Piece::Old(start, end) => self.bytes.get(*start..*end),
            Piece::New(bytes) => Some(&bytes[..]),
        });
        let parts: Option<Vec<_>> = parts.collect();
        let fits = |parts: &Vec<&[u8]>| parts.iter().map(|part| part.len()).sum::<usize>() <= ENTRY_LIMIT;
        parts.filter(fits).map(|parts| parts.concat()).ok_or_else(|| damaged("a state does not fit its snapshot"))
    }
}
