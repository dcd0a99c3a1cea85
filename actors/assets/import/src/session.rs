//! One load, of however many files: its reading, its progress, and the memory that it may take.

use std::io::{self, Read};

use fourfold_core::{Error, ErrorCode, Result};
use parking_lot::Mutex;

use crate::{Importer, Tracker, rejection};

/// What any load may decompress, however little it has read.
const FREE_EXPANSION: u64 = 64 << 20;
/// Progress is told, and a stop is noticed, after each this many bytes.
const CHUNK: u64 = 1 << 20;

pub(crate) struct Session<'a> {
    pub(crate) importer: &'a Importer,
    pub(crate) tracker: &'a Tracker,
    /// All that has been unpacked, and how much of that was decompressed.
    unpacked: Mutex<[u64; 2]>,
}

fn unreadable(error: io::Error) -> Error {
    use io::ErrorKind::*;
    // A source may give one of our own errors, with its code.
    let error = match error.downcast() {
        Ok(own) => return own,
        Err(error) => error,
    };
    let lasts = matches!(
        error.kind(),
        NotFound
            | PermissionDenied
            | InvalidInput
            | InvalidData
            | InvalidFilename
            | NotADirectory
            | OutOfMemory
            | Unsupported
    );
    Error::new(if lasts { ErrorCode::AssetLoadFailed } else { ErrorCode::Io }, "the file cannot be read")
        .caused_by(error)
}

impl<'a> Session<'a> {
    pub(crate) fn new(importer: &'a Importer, tracker: &'a Tracker) -> Self {
        Self { importer, tracker, unpacked: Mutex::default() }
    }

    /// `weight` is the share of the progress that the file's last byte reaches.
    pub(crate) fn read(&self, path: &str, limit: u64, weight: f32) -> Result<Vec<u8>> {
        let (source, tracker, mut bytes) = (&self.importer.source, self.tracker, Vec::new());
        let too_large = || rejection(format!("it is over the limit of {limit} bytes"));
        tracker.check()?;
        let stamp = source.stamp(path);
        tracker.stamps.lock().insert(path.into(), stamp);
        let mut stream = source.open(path).map_err(unreadable)?;
        let length = Some(stream.length.unwrap_or(0)).filter(|&length| length <= limit).ok_or_else(too_large)?;
        bytes.try_reserve_exact(length as usize).map_err(|error| unreadable(error.into()))?;
        tracker.progress.lock().bytes_known += length;
        loop {
            let count = stream.reader.by_ref().take(CHUNK).read_to_end(&mut bytes).map_err(unreadable)? as u64;
            let (mut progress, so_far) = (tracker.progress.lock(), bytes.len() as u64);
            progress.bytes_read += count;
            progress.bytes_known = progress.bytes_known.max(progress.bytes_read);
            drop(progress);
            tracker.reach(weight * so_far.min(length) as f32 / length.max(1) as f32)?;
            match count {
                _ if so_far > limit => return Err(too_large()),
                0 if so_far < length => return Err(unreadable(io::ErrorKind::UnexpectedEof.into())),
                0 => return Ok(bytes),
                _ => {}
            }
        }
    }

    pub(crate) fn reserve(&self, bytes: u64) -> Result<()> {
        let (total, limit) = (&mut self.unpacked.lock()[0], self.importer.limits.unpacked_bytes);
        let past = || rejection(format!("it unpacks to more than the limit of {limit} bytes"));
        *total = total.checked_add(bytes).filter(|&total| total <= limit).ok_or_else(past)?;
        self.tracker.check()
    }

    pub(crate) fn room(&self) -> u64 {
        let ([total, expanded], limits) = (*self.unpacked.lock(), &self.importer.limits);
        let earned = self.tracker.progress().bytes_read.saturating_mul(limits.expansion.into());
        (earned.saturating_add(FREE_EXPANSION) - expanded).min(limits.unpacked_bytes - total)
    }

    pub(crate) fn expand(&self, bytes: u64) -> Result<()> {
        if bytes > self.room() {
            return Err(rejection(format!(
                "it unpacks to {bytes} bytes, which is past the limit for a file of this size"
            )));
        }
        self.unpacked.lock()[1] += bytes;
        self.reserve(bytes)
    }
}
