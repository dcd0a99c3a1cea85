//! Hashing the exact bits of values.

mod graph;
mod slots;

use std::io;

use fourfold_core::codec;
use serde::Serialize;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

pub(crate) use slots::SlotDigests;

const SHORT: usize = 256;

/// A hash of the exact bits of whatever can be serialised.
pub struct Digest {
    /// The latest bytes. Most inputs fit here, and are hashed in one go.
    buffer: [u8; SHORT],
    used: usize,
    /// The bytes before those.
    earlier: Option<Xxh3>,
}

impl Default for Digest {
    #[inline]
    fn default() -> Self {
        Self { buffer: [0; SHORT], used: 0, earlier: None }
    }
}

impl io::Write for Digest {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.add_bytes(bytes);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Digest {
    pub fn of(value: &impl Serialize) -> u64 {
        let mut digest = Self::default();
        digest.add(value);
        digest.finish()
    }

    pub fn finish(&mut self) -> u64 {
        if self.earlier.is_none() { xxh3_64(&self.buffer[..self.used]) } else { self.spill(&[]).digest() }
    }

    #[inline]
    fn add_bytes(&mut self, bytes: &[u8]) {
        match self.buffer.get_mut(self.used..self.used + bytes.len()) {
            Some(room) => {
                room.copy_from_slice(bytes);
                self.used += bytes.len();
            }
            None => _ = self.spill(bytes),
        }
    }

    #[inline(never)]
    fn spill(&mut self, more: &[u8]) -> &Xxh3 {
        let earlier = self.earlier.get_or_insert_default();
        earlier.update(&self.buffer[..std::mem::take(&mut self.used)]);
        earlier.update(more);
        earlier
    }

    pub fn add(&mut self, value: &impl Serialize) {
        // The compact format refuses what does not state its length up front, such as a flattened struct.
        if postcard::to_io(value, &mut *self).is_err() {
            self.add_bytes(&codec::encode(value).unwrap_or_default());
        }
    }

    /// For one of the application's values, which may hold a hash map.
    pub fn add_own<T: Serialize>(&mut self, value: &T) {
        self.add_bytes(&codec::Fingerprint::of(value).digest.to_le_bytes());
    }
}
